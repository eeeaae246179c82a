"""What is remembered of obstacles, and which rays clear it."""

import math
from dataclasses import replace

import numpy as np
import pytest
from rig import AHEAD, DEGREE, FOOTPRINT, LEFT, LIDAR, on_ray, scan, view

from ackermann_kinematics.lidar import Lidar3d
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.supervisor.obstacles.memory import ObstacleMemory
from ackermann_kinematics.supervisor.obstacles.plane import Box
from ackermann_kinematics.supervisor.obstacles.readings import AGREEMENT, ScanReader
from ackermann_kinematics.supervisor.obstacles.view import View

POST, AROUND = (179, 181), (170, 190)  # rays
AT_THE_NOSE = replace(LIDAR, x=1.0, min_range=0.5)


class Memory(ObstacleMemory):
    def __init__(self, lidar=LIDAR):
        super().__init__()
        self.lidar, self.readers = lidar, {}

    def see(
        self, spans={}, x=0.0, yaw=0.0, speed=0.0, radius=20, lidar=None, doubt=Twist(), **fields
    ):
        lidar, pose = lidar or self.lidar, Pose(x, 0, yaw)
        taken, reader = (
            scan(spans, lidar=lidar, **fields),
            self.readers.setdefault(lidar, ScanReader(lidar)),
        )
        seen = View(reader.read(taken, FOOTPRINT, 0), pose, pose, speed, 0)
        self.add(seen, taken, lidar, FOOTPRINT, radius, doubt)
        return self

    @property
    def ahead(self):
        """The x of each point that is straight ahead."""
        return sorted(
            round(each.real, 4) for each in self.points if abs(each.imag) < 1e-9 < each.real
        )


class TestHits:
    @pytest.mark.parametrize(("doubt", "known"), [(Twist(left=1), 0.1), (Twist(turn=0.1), 0.04)])
    @pytest.mark.parametrize("beyond", [-0.002, 0.002])
    def test_a_lone_one_is_seen_again_within_the_doubt_of_the_dead_reckoning(
        self, doubt, known, beyond
    ):
        moved = AGREEMENT + 4 * DEGREE + known + beyond
        memory = Memory().see({AHEAD: 4 + moved}).see({AHEAD: 4}, time=0.1, doubt=doubt)
        assert memory.ahead == ([4.5] if beyond < 0 else [])

    def test_they_are_kept_in_the_fixed_frame(self):
        expected = [3 + 1j * on_ray(ray, 2) for ray in (179, 180, 181)]
        assert Memory().see({POST: 2}, x=3, yaw=math.pi / 2).points == pytest.approx(expected)

    @pytest.mark.parametrize(("ray", "count"), [(AHEAD, 1), (0, 1), (359, 1), ((180, 181), 2)])
    def test_a_lone_one_counts_once_the_next_scan_has_it_too(self, ray, count):
        memory = Memory().see({ray: 2})
        assert len(memory.points) == (0 if count == 1 else 2)
        assert len(memory.see({ray: 2}).points) == count

    @pytest.mark.parametrize(("again", "ahead"), [(2.07, [2.57]), (2.08, [])])
    def test_it_may_have_moved_by_four_centimetres_and_the_gap_between_rays(self, again, ahead):
        assert Memory().see({AHEAD: 2, LEFT: 3}).see({AHEAD: again, 50: 3}).ahead == ahead

    def test_each_lone_hit_is_confirmed_by_itself(self):
        assert Memory().see({AHEAD: 2}).see({50: 3, AHEAD: 2}).points == pytest.approx([2.5])

    def test_a_scan_in_between_or_another_lidar_does_not_confirm_it(self):
        assert Memory().see({AHEAD: 2}).see().see({AHEAD: 2}).ahead == []
        assert Memory().see({AHEAD: 2}).see({AHEAD: 2}, lidar=replace(LIDAR, z=0.3)).ahead == []

    def test_a_known_obstacle_confirms_it(self):
        assert Memory().see({POST: 2}).see({AHEAD: 2.01}).ahead == [2.51]

    @pytest.mark.parametrize(("reading", "ahead"), [(1.96, 2.5), (1.95, 2.45), (5, 2.5)])
    def test_noise_and_a_dropout_in_a_wall_are_smoothed_but_not_a_post_before_it(
        self, reading, ahead
    ):
        spans = {AROUND: 2, AHEAD: reading}
        assert Memory().see(spans).see(spans).ahead[0] == ahead


class TestClearing:
    @pytest.mark.parametrize(
        ("reading", "ahead"),
        [(math.inf, []), (3, [3.5]), (1.97, [2.47]), (1.95, [2.45, 2.5]), (math.nan, [2.5])],
    )
    def test_a_point_stays_until_a_ray_passes_it_or_sees_it_again(self, reading, ahead):
        assert Memory().see({POST: 2}).see({AROUND: reading}).ahead == ahead

    @pytest.mark.parametrize(("reading", "ahead"), [(1.81, [2.31]), (1.79, [2.29, 2.5])])
    def test_a_noisy_lidar_sees_it_again_within_four_deviations(self, reading, ahead):
        memory = Memory(replace(LIDAR, noise=0.05))
        assert memory.see({POST: 2}).see({AROUND: reading}).ahead == ahead

    def test_a_point_at_the_end_of_the_range_stays(self):
        assert Memory().see({POST: 2}).see(range_max=2).ahead == [2.5]

    def test_a_point_outside_the_field_of_view_stays_however_near(self):
        assert Memory().see({POST: 0.6}).see(count=90).ahead == [1.1]

    @pytest.mark.parametrize(("radius", "ahead"), [(2.1, [2.5]), (2, [])])
    def test_only_what_is_within_the_radius_is_remembered(self, radius, ahead):
        assert Memory().see({POST: 2}).see(rest=math.nan, radius=radius).ahead == ahead

    @pytest.mark.parametrize(("height", "ahead"), [(0.3, [2.5]), (0.1, [])])
    def test_a_lidar_does_not_clear_what_is_lower_than_its_rays(self, height, ahead):
        assert Memory().see({POST: 2}).see(lidar=replace(LIDAR, z=height)).ahead == ahead

    @pytest.mark.parametrize(
        ("measured", "now_at", "stays"),
        [
            (1, 0.3, True),
            (1, 0.53, True),
            (1, 0.55, False),
            (0.52, 0.52, False),
            (0.52, 0.51, True),
            (0.3, 0.3, True),
        ],
    )
    def test_silence_does_not_clear_what_may_have_come_too_near(self, measured, now_at, stays):
        memory = Memory(AT_THE_NOSE).see({POST: measured}).see(x=measured - now_at)
        assert bool(memory.ahead) == stays

    @pytest.mark.parametrize(("height", "ahead"), [(0.1, [2.5]), (0.3, [])])
    def test_a_3d_lidar_does_not_clear_what_is_under_its_lowest_layer(self, height, ahead):
        layered = Lidar3d(x=0.5, z=0.4, lowest_angle=-0.1)  # That layer is 0.2 m high there.
        assert Memory(replace(LIDAR, z=height)).see({POST: 2}).see(lidar=layered).ahead == ahead

    def test_a_ray_with_a_return_clears_even_the_nearest_point(self):
        assert Memory(AT_THE_NOSE).see({POST: 1}).see({AROUND: 3}, x=0.98).ahead == [4.98]

    def test_a_box_is_forgotten_in_the_frame_of_a_pose(self):
        memory = Memory().see({POST: 2, (269, 271): 2})
        memory.forget(Box(0.9, 1.1, -0.1, 0.1), Pose(0.5, 1, math.pi / 2))
        assert (len(memory.points), memory.ahead) == (3, [2.5])

    @pytest.mark.parametrize(("rays", "left"), [(2000, range(2000, 2001)), (2001, range(250, 350))])
    def test_over_2000_points_are_thinned_to_a_quarter_of_the_margin(self, rays, left):
        memory = Memory().see(rest=2, count=rays, angle_increment=math.tau / rays)
        # A circle of 4 m crosses about 4 × 80 cells of 5 cm.
        assert len(memory.see(rest=math.nan).points) in left


class TestADriverWithoutInf:
    def after(self, times, distance=2, lidar=LIDAR, **fields):
        """Whether a post is still known when its rays have had no reading at these times."""
        memory = Memory(lidar).see({POST: distance}, rest=9, time=10)
        for time in times:
            memory.see({(175, 185): 0}, rest=9, time=10 + time, **fields)
        return lidar.x + distance in memory.ahead

    def test_rays_that_miss_a_point_for_half_a_second_clear_it(self):
        assert self.after([0.125, 0.25, 0.375, 0.49])
        assert not self.after([0.125, 0.25, 0.375, 0.5])

    def test_they_never_do_if_the_driver_has_sent_inf(self):
        memory = Memory().see({POST: 2})
        for time in range(5):
            memory.see({AROUND: 0}, time=time)
        assert memory.ahead == [2.5]

    def test_a_pause_between_scans_counts_for_a_fifth_of_a_second(self):
        assert self.after([5, 10])
        assert not self.after([5, 10, 15])

    @pytest.mark.parametrize(("distance", "stays"), [(0.54, True), (0.55, False)])
    def test_they_clear_nothing_that_is_nearly_too_near(self, distance, stays):
        assert self.after([1, 2, 3], distance, AT_THE_NOSE) == stays

    def test_they_clear_nothing_beyond_their_range_or_reach_or_view(self):
        assert self.after([1, 2, 3], distance=10, range_max=10)
        assert self.after([1, 2, 3], mount=LIDAR.mount._replace(pitch=-0.2))
        assert self.after([1, 2, 3], distance=0.75, count=90)


class TestTooNear:
    def test_it_is_taken_to_touch_the_padding(self):
        assert Memory(AT_THE_NOSE).see({POST: -math.inf}).ahead == [1.0808]

    def test_it_is_no_obstacle_if_it_must_be_within_the_car(self):
        assert Memory().see({POST: -math.inf, (269, 271): 2}).points == pytest.approx(
            [on_ray(ray, 2) for ray in (269, 270, 271)]
        )

    @pytest.mark.parametrize(("now_at", "explained"), [(0.3, True), (0.53, True), (0.55, False)])
    def test_a_known_obstacle_within_the_minimum_range_explains_it(self, now_at, explained):
        x = 1 - now_at
        memory = Memory(AT_THE_NOSE).see({POST: 1}).see({POST: -math.inf}, x=x)
        assert memory.ahead == pytest.approx([2] if explained else [x + 1.0808, 2])

    @pytest.mark.parametrize(("first", "explained"), [(185, True), (187, False), (0, False)])
    def test_that_obstacle_must_be_within_four_centimetres_of_the_ray(self, first, explained):
        lidar = replace(AT_THE_NOSE, x=1.5 if first == 0 else 1)
        memory = Memory(lidar).see({(first, first + 20): 0.4}, yaw=90 * DEGREE)
        memory.see({(175, 181): -math.inf}, yaw=90 * DEGREE)
        touching = np.isclose(memory.points, 1j * max(lidar.x, 1.0808), atol=1e-4)
        assert touching.any() != explained

    def test_it_explains_only_the_rays_that_point_at_it(self):
        memory = Memory(AT_THE_NOSE).see({POST: 0.3}).see({POST: -math.inf, (224, 226): -math.inf})
        assert (memory.ahead, len(memory.points)) == ([1.3], 6)

    def test_it_explains_them_even_if_it_is_nearer_than_the_padding(self):
        assert Memory(AT_THE_NOSE).see({POST: 0.05}).see({POST: -math.inf}).ahead == [1.05]


class TestADriveThatMayLag:
    def seen_at_2_m_s(self):
        return Memory().see({POST: 2}, speed=2)

    def test_a_point_may_be_off_by_the_change_of_speed_times_the_lag_along_the_old_heading(self):
        memory = Memory().see({POST: 2}, yaw=math.pi / 2, speed=2)
        expected = [*memory.points, *(memory.points - 0.3j)]
        assert memory.possible_points(speed=0.5, lag=0.2) == pytest.approx(expected)

    @pytest.mark.parametrize(("speed", "count"), [(2, 3), (2.09, 3), (2.11, 6)])
    def test_under_a_centimetre_is_neglected(self, speed, count):
        assert len(self.seen_at_2_m_s().possible_points(speed, lag=0.1)) == count

    @pytest.mark.parametrize(
        ("later", "x", "ruled_out"),
        [
            (scan({AROUND: 1.75}), 0, True),
            (scan({AROUND: 1.74}), 0, False),
            (scan(rest=math.nan), 0, False),
            (scan(count=90), 1.5, False),
            (scan(range_min=1.65), 0, True),
            (scan(range_min=1.67), 0, False),
            (scan(rest=3), 1.67, True),
        ],
    )
    def test_a_ray_through_the_other_place_rules_it_out(self, later, x, ruled_out):
        memory = self.seen_at_2_m_s()  # The other place is 1.7 m from the lidar.
        memory.rule_out_lag(view(later, Pose(x), speed=0.5), LIDAR, lag=0.2)
        assert len(memory.possible_points(0.5, 0.2)) == (3 if ruled_out else 6)
        assert len(memory.possible_points(2, 0.2)) == (6 if ruled_out else 3)

    @pytest.mark.parametrize(("lowest_angle", "ruled_out"), [(-0.1, False), (-0.15, True)])
    def test_but_not_a_ray_that_passes_over_it(self, lowest_angle, ruled_out):
        memory, layered = self.seen_at_2_m_s(), Lidar3d(x=0.5, z=0.4, lowest_angle=lowest_angle)
        memory.rule_out_lag(view(scan(), speed=0.5), layered, lag=0.2)
        assert len(memory.possible_points(0.5, 0.2)) == (3 if ruled_out else 6)
