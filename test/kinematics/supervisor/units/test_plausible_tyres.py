"""Where the car goes on the most extreme tyres, against the steady turns of the textbook."""

import cmath
import math

import pytest
from cars import changed
from rig import CAR

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.obstacles.braking import BrakingModel
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate
from ackermann_kinematics.supervisor.obstacles.plausible_tyres import (
    PlausibleTyres,
    TyreSet,
    extreme_tyres,
    loaded_model,
)
from ackermann_kinematics.tyres import Tyres

G, WHEELBASE, TICK = 9.81, 0.5, 0.02
TALL = changed(CAR, body={"centre_of_mass_height": 0.05 * G * WHEELBASE / 2})
"""Each m/s² of braking moves a twentieth of an axle's load, which counts as a tenth."""
TIGHT = changed(CAR, obstacles={"margin": 0.005})
"""No slip is negligible."""


def stated(front, rear, car=TIGHT):
    return changed(
        car, tyres={"cornering_stiffness_front": front, "cornering_stiffness_rear": rear}
    )


def turning(speed, curvature):
    return Motion(speed, math.atan(WHEELBASE * curvature))


def after(*stretches, car=TIGHT, made_for=None):
    """Each stretch is a number of ticks and a motion. The last ends at time zero."""
    motion = MotionEstimate(car)
    tyres, steps = (
        PlausibleTyres(made_for or car, motion),
        [it for n, it in stretches for _ in range(n)],
    )
    motion.now = -TICK * len(steps)
    for tick, sent in enumerate(steps, 1 - len(steps)):
        motion.advance(car, tick * TICK, sent, *sent)
        tyres.update(car, sent.speed)
    return tyres


def steady_offsets(speed, curvature, time, front, rear, leading):
    """Of the rear axle and the leading end, when the wheels stand for `curvature` at a crawl."""
    turn = speed * curvature / (1 + (front - rear) * speed * abs(speed) / (G * WHEELBASE))
    velocity = complex(speed, -rear * abs(speed) * speed * turn / G)
    heading = cmath.rect(1, turn * time)
    axle = velocity * (heading - 1) / (1j * turn)
    ends = (axle, 0), (axle + leading * heading, leading)
    return [end.imag - curvature * (abs(end) ** 2 - x**2) / 2 for end, x in ends]


def test_unknown_tyres_are_anything_from_a_road_cars_to_the_softest():
    assert extreme_tyres(Tyres()) == [
        (0.25, 0, False),
        (0.25, 0.25, False),
        (0.05, 0.05, True),
        (0.25, 0.25, True),
    ]


def test_a_stated_stiffness_may_be_three_tenths_wrong():
    found = [(1 / front, 1 / rear, load) for front, rear, load in extreme_tyres(Tyres(1, 10, 20))]
    expected = [(7, 20, False), (7, 14, False), (13, 20, True), (10, 14, True)]
    assert found == [pytest.approx(each) for each in expected]


@pytest.mark.parametrize(
    ("slowing", "load_sensitive", "front", "rear"),
    [(2, True, 12, 16), (-2, True, 8, 24), (9, True, 17, 6), (2, False, 10, 20)],
)
def test_a_tyre_is_as_stiff_as_it_is_loaded(slowing, load_sensitive, front, rear):
    model = loaded_model(TALL, TyreSet(1 / 10, 1 / 20, load_sensitive), slowing)
    assert (1 / model.front_compliance, 1 / model.rear_compliance) == pytest.approx((front, rear))


@pytest.mark.parametrize("side", [1, -1])
def test_the_doubt_is_the_most_sideslip_and_the_most_understeer(side):
    doubt = after((200, turning(3, 0.2 * side))).twist_error
    widening = 1 + 0.25 * 9 / (G * WHEELBASE)
    assert doubt == pytest.approx((0, 3 * 0.25 * 1.8 / G, 0.6 - 0.6 / widening))


def test_with_stated_tyres_it_is_beside_their_own_turn_and_a_new_car_counts_at_once():
    doubt = after((200, turning(2, 0.2)), car=stated(10, 10), made_for=CAR).twist_error
    oversteering = 0.4 / (1 - (1 / 7 - 1 / 10) * 4 / (G * WHEELBASE))
    slides = [4 * turn / stiffness / G for turn, stiffness in ((oversteering, 7), (0.4, 10))]
    assert doubt == pytest.approx((0, slides[0] - slides[1], oversteering - 0.4))


def test_a_car_that_brakes_may_turn_in_and_one_that_speeds_up_may_run_wide():
    def yaw_rates(change):
        ramp = [(1, turning(3 - change * TICK * tick, 0.2)) for tick in range(20, -1, -1)]
        tyres = after((100, ramp[0][1]), *ramp, car=changed(TALL, obstacles={"margin": 0.005}))
        return [each.twist.turn for each in tyres._histories]

    # The firm tyres follow quickly, and the last speeds are averaged.
    for change, gradient in (-2, 0.05 / 1.2 - 0.05 / 0.8), (2, 0.05 / 0.8 - 0.05 / 1.2):
        speed = 3 - change * TICK / 2
        steady = 0.2 * speed / (1 + gradient * speed**2 / (G * WHEELBASE))
        assert yaw_rates(change)[2] == pytest.approx(steady, rel=0.012)


@pytest.mark.parametrize(("speed", "leading"), [(3, 1), (-1.5, -0.25)])
@pytest.mark.parametrize("curvature", [0.2, -0.2])
def test_until_the_brakes_answer_the_fan_spans_the_steady_turns(speed, leading, curvature):
    step = turning(speed, curvature)
    fan = after((200, step)).fan(step, BrakingModel(2, 0.3, 0), hardest=4, seen_at=0)
    spanned = [
        offset
        for front, rear, _ in extreme_tyres(Tyres())
        for offset in steady_offsets(speed, curvature, 0.3, front, rear, leading)
    ]
    assert (fan.curvature, fan.length) == pytest.approx((curvature, 1.25))
    assert fan.rightmost[:2] == pytest.approx([0, min(spanned)])
    assert fan.leftmost[:2] == pytest.approx([0, max(spanned)])


def test_the_fan_begins_where_the_obstacles_were_seen():
    step = turning(3, 0.2)
    tyres = after((200, step))
    late = tyres.fan(step, BrakingModel(2, 0.1, 0), 4, seen_at=-0.2)
    fresh = tyres.fan(step, BrakingModel(2, 0.3, 0), 4, seen_at=0)
    assert late.rightmost[1] == pytest.approx(fresh.rightmost[1])
    assert late.rightmost[0] < -0.01


@pytest.mark.parametrize("way", [1, -1])
def test_it_reaches_to_the_end_of_the_stop_of_a_car_that_is_too_fast(way):
    step = turning(2 * way, 0.2)
    fan = after((9, step)).fan(step, BrakingModel(0.5, 0.1, 0.4), 4, 0)
    assert fan.travels == pytest.approx([0, 0.24, 2.34, 3.84, 4.74, 5.04])


@pytest.mark.parametrize(("way", "leading"), [(1, 1), (-1, -0.25)])
def test_braking_turns_firm_tyres_in_by_the_load_that_it_moves(way, leading):
    """So slow a stop is a row of steady turns, and so slight a turn has linear offsets."""
    step, car = turning(2 * way, 1e-4), stated(100, 100, changed(TALL, obstacles={"margin": 0.005}))
    fan = after((200, step), car=car).fan(step, BrakingModel(0.02, 0.1, 0), hardest=5, seen_at=0)
    front, rear = 1 / 100 / (1 + 0.5 * way), 1 / 70 / (1 - 0.5 * way)
    if way < 0:
        front = 1 / 100 / 0.5
    expected = max(steady_offsets(1.75 * way, 1e-4, 25, front, rear, leading))
    assert fan.leftmost[2] == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(
    ("lag", "delay", "on_old_arc"), [(0, 0, (0, 0)), (0.05, 0, (0.5, 0)), (0.1, 0.1, (1, 0.4))]
)
def test_the_wheels_come_late_to_a_new_steering(lag, delay, on_old_arc):
    car = changed(TIGHT, steering={"lag": lag}, calibration={"steering_delay": delay})
    phases = after((200, Motion(2, 0.3)), car=car)._phases(
        Motion(2, 0.1), BrakingModel(2, 0.1, 0), 4
    )
    angles = [0.1 + 0.2 * share for share in (*on_old_arc, 0, 0, 0)]
    assert [each.angle for each in phases] == pytest.approx(angles)


def test_stated_understeer_is_steered_against_at_each_speed_of_the_stop():
    step, car = turning(4, 0.1), stated(5, 10)
    phases = after((9, step), car=car)._phases(step, BrakingModel(2, 0.1, 0), 4)
    widenings = [1 + 0.1 * speed**2 / (G * WHEELBASE) for speed in (4, 3.5, 2.5, 1.5, 0.5)]
    assert [math.tan(each.angle) for each in phases] == pytest.approx(
        [0.05 * it for it in widenings]
    )


@pytest.mark.parametrize(("share", "fans"), [(0.99, False), (1.01, True)])
@pytest.mark.parametrize(("car", "softest"), [(CAR, 0.25), (stated(20, 10, CAR), 1 / 7)])
def test_slip_of_under_a_quarter_of_the_margin_has_no_fan(car, softest, share, fans):
    # At 2 m/s the stop and the car reach 2.45 m.
    curvature = share * 0.05 / (2.45 + 2.45**2) * G / softest / 4
    stop, step = BrakingModel(1.5, 0.1, 0.5), turning(-1.5, -curvature)
    assert bool(after((9, Motion(-1.5, 0)), car=car).fan(step, stop, 4, 0)) == fans


@pytest.mark.parametrize("side", [1, -1])
def test_a_turn_that_has_just_ended_still_has_one(side):
    assert after((99, turning(3, 0.2 * side)), car=CAR).fan(
        Motion(3, 0), BrakingModel(2, 0.1, 0), 4, 0
    )


def test_an_error_of_the_steering_widens_the_fan_with_the_square_of_the_way_since_the_scan():
    step, car = turning(2, 0), changed(TIGHT, odometry={"steering_error": 0.002})
    fan = after((200, step), car=car).fan(step, BrakingModel(2, 0.1, 0), hardest=2, seen_at=-0.25)
    way = 2 * 0.25 + 2 * 0.1 + 1
    aside = 0.006 / WHEELBASE * way**2 / 2
    assert (fan.rightmost[-1], fan.leftmost[-1]) == pytest.approx((-aside, aside), rel=1e-3)
