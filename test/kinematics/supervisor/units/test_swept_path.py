"""The way to a stop: its shape, the room on it, and how far it is seen."""

import cmath
import math
from types import SimpleNamespace

import numpy as np
import pytest
from rig import FOOTPRINT, close_to, coverage, scan, view

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.swept_path import FreeDistance, SweptPath

CLEAR = FreeDistance(math.inf, math.inf, None)


def arc(curvature=0.0, direction=1):
    return SweptPath(FOOTPRINT, direction, 0.0, curvature, curvature)


def carried(point, *arcs):
    """Where a point of the car is after these arcs, each a signed length and a curvature."""
    for length, curvature in reversed(arcs):
        centre = 1j / curvature if curvature else None
        point = (
            centre + (point - centre) * cmath.rect(1, length * curvature)
            if centre
            else point + length
        )
    return point


def room(sweep, *points, horizon=4.0, allowance=0.0):
    return sweep.free_distance(np.array(points, complex), horizon, allowance)


class TestShape:
    @pytest.mark.parametrize("way", [1, -1])
    @pytest.mark.parametrize(("travel", "first", "second"), [(0.3, 0.3, 0), (2, 0.5, 1.5)])
    def test_the_car_keeps_its_old_arc_until_the_wheels_catch_up(self, way, travel, first, second):
        sweep, arcs = (
            SweptPath(FOOTPRINT, way, 0.5, 0.8, -0.4),
            [(way * first, 0.8), (way * second, -0.4)],
        )
        end = carried(0, *arcs)
        assert sweep.pose_at(travel) == pytest.approx(
            (end.real, end.imag, way * (0.8 * first - 0.4 * second))
        )
        back, front = (-0.25, 1.2) if way > 0 else (-0.45, 1)
        corners = [back - 0.4j, front - 0.4j, front + 0.4j, back + 0.4j]
        assert sweep.footprints(travel)[-1] == pytest.approx(
            [carried(each, *arcs) for each in corners]
        )

    def test_ten_outlines_are_spread_evenly(self):
        tails = [outline[0] for outline in arc().footprints(1.8)]
        assert tails == close_to([-0.25 - 0.4j + 0.2 * step for step in range(10)])

    @pytest.mark.parametrize(
        ("sweep", "travel", "box"),
        [
            (arc(), 2, (-0.25, 3.2, -0.42, 0.42)),
            (arc(direction=-1), 2, (-2.45, 1, -0.42, 0.42)),
            # A turn of 0.5 rad takes a corner 0.2 m farther, and the sides spread to 0.422 m.
            (arc(0.25), 2, (-0.45, 3.4, -0.422 - 0.25 / 2, 0.422 + 2.2 / 2)),
            (arc(-0.25), 2, (-0.45, 3.4, -0.422 - 2.2 / 2, 0.422 + 0.25 / 2)),
            (arc(0.25, -1), 2, (-2.65, 1.2, -0.422 - 1 / 2, 0.422 + 1.45 / 2)),
            (arc(0.75), 2, (-0.85, 3.8, -0.426 - 0.25 * 1.5, 0.426 + 2.2 * 1.5)),
            # Beyond a quarter turn, the car comes back.
            (arc(0.8), 2, (-3.84, 3.84, -0.4264 - 0.25 * 1.6, 0.4264 + 2.2 * 1.6)),
            # Wheels that swing by 0.2 rad spread it by 0.1 more, and it may turn either way.
            (SweptPath(FOOTPRINT, 1, 0.4, 0.25, -0.25), 2, (-0.45, 3.4, -0.642 - 1.1, 0.642 + 1.1)),
            (SweptPath(FOOTPRINT, 1, 0.4, -0.25, 0.25), 2, (-0.45, 3.4, -0.642 - 1.1, 0.642 + 1.1)),
        ],
    )
    def test_the_bounds_hold_every_outline_and_little_more(self, sweep, travel, box):
        assert sweep.bounds(travel) == pytest.approx(box)
        assert sweep.bounds(travel).grown(1e-6).contains(np.array(sweep.footprints(travel))).all()


class TestRoom:
    @pytest.mark.parametrize(("direction", "point"), [(1, 3), (-1, -2.25)])
    def test_it_ends_a_margin_short_of_the_first_obstacle(self, direction, point):
        assert room(arc(0, direction), point, 1.5 * point, 2j) == close_to((1.8, 1.92, 2))

    def test_nothing_counts_beyond_the_horizon_or_off_the_way(self):
        assert room(arc(), 3, horizon=1.79) == CLEAR
        assert room(arc(), 3, horizon=1.81).free == close_to(1.8)
        assert room(arc(), 3 + 0.425j, -1, 0.5) == CLEAR

    def test_what_the_margin_touches_already_counts_at_any_horizon(self):
        assert room(arc(), 1.1, horizon=0).free == 0

    def test_the_way_widens_by_a_centimetre_for_each_metre(self):
        assert room(arc(), 3 + 0.415j).free == close_to(1.8)

    def test_a_near_miss_leaves_room_to_pass_slowly(self):
        assert room(arc(), 1.1 + 0.37j, allowance=0.3) == close_to(
            (0.3, math.inf, abs(0.1 + 0.12j))
        )
        assert room(arc(direction=-1), -0.3 + 0.37j, allowance=0.3).free == 0.3

    def test_that_room_ends_a_car_length_before_a_touch_even_beyond_the_horizon(self):
        assert room(arc(), 1.1 + 0.37j, 2.5, horizon=0.4, allowance=0.3).free == close_to(
            1.42 - 1.25
        )

    def test_what_is_beside_the_car_blocks_only_a_turn_into_it(self):
        assert room(arc(), 0.9 + 0.37j, -0.2 - 0.3j) == CLEAR
        assert room(arc(0.5), 0.9 + 0.37j).free == 0

    @pytest.mark.parametrize(("direction", "x"), [(1, 1), (-1, -0.25)])
    def test_what_is_level_with_the_leading_end_is_not_yet_beside_it(self, direction, x):
        assert room(arc(0, direction), x + 0.37j, allowance=0.3).free == 0.3

    def test_the_gap_is_to_the_nearest_part_of_what_ends_the_way(self):
        assert room(arc(), 3 + 0.39j, 3.002, 1.5 + 0.44j).gap == pytest.approx(2.002)

    @pytest.mark.parametrize(
        ("lag", "bend", "arcs"),
        [
            (0.5, 0.8, [(0.3, 0.8)]),
            (0.5, 0.8, [(0.5, 0.8), (1, 0)]),
            (0.2, 0.02, [(0.2, 0.02), (1.3, 0)]),
        ],
    )
    def test_it_is_measured_along_both_arcs(self, lag, bend, arcs):
        found = room(SweptPath(FOOTPRINT, 1, lag, bend, 0), carried(1.2 + 0.3j, *arcs), horizon=2)
        assert found.free == close_to(sum(length for length, _ in arcs))


def lidar_that(sees, watches=np.isfinite):
    """One that looks now where it `watches`, and on the way here has seen what it `sees`."""
    now = SimpleNamespace(covers=lambda points: (watches(points), np.zeros(len(points), bool)))
    before = SimpleNamespace(covers=lambda points: (sees(points), sees(points)))
    return [SimpleNamespace(latest=[now], earlier=[before])]


class TestSeenDistance:
    """The way and the margin are tried in 24 steps. It ends a margin before the last good one."""

    @pytest.mark.parametrize(
        ("direction", "driven", "horizon", "seen"),
        [
            (1, 0, 2.8, 2.375 - 0.2),
            (1, 1, 2.8, 1.375 - 0.2),
            (-1, 0, 2.8, 2.125 - 0.2),
            (1, 0, 2.2, math.inf),
        ],
    )
    def test_it_ends_where_a_corner_leaves_the_lidars_range(self, direction, driven, horizon, seen):
        lidars = [coverage(view(scan(range_max=3), Pose(1, 2, math.pi / 2)))]
        pose = Pose(1, 2 + driven, math.pi / 2)
        assert arc(0, direction).seen_distance(horizon, pose, lidars) == pytest.approx(seen)

    def test_without_a_lidar_it_is_zero(self):
        assert arc().seen_distance(2.2, Pose(), []) == 0

    def test_the_nose_must_not_swing_into_unseen_space_in_reverse(self):
        lidars = lidar_that(sees=lambda points: points.imag > -0.5)  # It gets there after 0.32 m.
        assert arc(1, -1).seen_distance(2.2, Pose(), lidars) == pytest.approx(0.3 - 0.2)

    def test_the_inner_rear_wheel_must_not_cut_through_unseen_space(self):
        lidars = lidar_that(sees=lambda points: abs(points - 1j) > 0.76)
        # It circles at 0.75 m, and leaves the place where the padded car stood after 0.47 m.
        assert arc(1).seen_distance(2.2, Pose(), lidars) == pytest.approx(0.4 - 0.2)

    @pytest.mark.parametrize(("direction", "seen"), [(1, 0.9 - 0.2), (-1, 1.7 - 0.2)])
    def test_only_the_middle_of_the_leading_end_must_be_watched_now(self, direction, seen):
        lidars = lidar_that(
            sees=np.isfinite, watches=lambda points: (abs(points.imag) < 0.1) & (abs(points) < 1.99)
        )
        assert arc(0, direction).seen_distance(2.2, Pose(), lidars) == pytest.approx(seen)
