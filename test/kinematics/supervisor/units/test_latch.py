"""The emergency stops' latch, to the instant. News of a publisher may be 0.25 s late."""

import pytest

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.supervisor.emergency_stops import EmergencyStops
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.settings import EStop

BUTTON, RADIO = {"button": EStop("red")}, {"radio": EStop("air", heartbeat=0.5)}
STILL_TRUE = "red is still true; its publisher must say false, or end"
SHARED = (
    "{} has more than one publisher, and one may still be true or silent;"
    " end the others, or give each its own entry under e_stops"
)


def refusal(stops, now):
    try:
        stops.release(now)
    except AckermannError as error:
        return str(error)
    assert (stops.inhibit(now), stops.pressed) == (None, [])
    return None


def pressed():
    stops = EmergencyStops(BUTTON)
    stops.on_message("button", True, 0)
    return stops


def test_a_press_latches_until_it_is_let_go_and_released():
    assert EmergencyStops(BUTTON).inhibit(0) is None
    stops = pressed()
    assert (stops.pressed, refusal(stops, 0)) == (["button"], STILL_TRUE)
    stops.on_message("button", False, 1)
    assert stops.inhibit(1) == Cause.EMERGENCY_STOP("red")
    assert refusal(stops, 1) is None


@pytest.mark.parametrize(("count", "why"), [(0, None), (1, STILL_TRUE), (2, SHARED.format("red"))])
def test_a_stop_is_down_for_as_long_as_it_has_a_publisher(count, why):
    stops = pressed()
    stops.on_publisher_count("button", count, 1)
    assert refusal(stops, 1) == why


def test_a_shared_topic_that_was_never_pressed_does_not_refuse_a_release():
    stops = EmergencyStops(BUTTON)
    stops.on_publisher_count("button", 2, 1)
    assert refusal(stops, 1) is None


@pytest.mark.parametrize(("now", "down"), [(1.24, ["button"]), (1.25, [])])
def test_false_does_not_count_just_after_a_second_publisher_or_just_before(now, down):
    after, before = pressed(), pressed()
    after.on_publisher_count("button", 2, 1)
    after.on_publisher_count("button", 1, 1.1)
    after.on_message("button", False, now)
    before.on_message("button", False, 1)
    before.on_publisher_count("button", 2, now)
    assert after.pressed == before.pressed == down


def test_a_topic_stays_shared_until_its_publishers_are_counted_again():
    stops = pressed()
    stops.on_publisher_count("button", 2, 1)
    stops.on_message("button", False, 9)
    assert refusal(stops, 9) == SHARED.format("red")


def test_a_newcomer_does_not_press_a_stop_that_has_been_released():
    stops = pressed()
    stops.on_message("button", False, 1)
    stops.release(1)
    stops.on_publisher_count("button", 2, 1.1)
    assert stops.pressed == []


def test_a_heartbeat_is_awaited_and_its_loss_latches():
    stops = EmergencyStops(BUTTON | RADIO)
    assert (stops.inhibit(0), stops.latched) == (Cause.NO_HEARTBEAT("air"), None)
    stops.on_message("radio", False, 1)
    assert stops.inhibit(1.5) is None
    assert refusal(stops, 1.51) == "there is no heartbeat on air"
    stops.on_message("radio", False, 1.51)
    assert stops.inhibit(1.51) == Cause.HEARTBEAT_LOST("air")


def test_a_lost_heartbeat_does_not_hide_a_press():
    stops = EmergencyStops(BUTTON | RADIO)
    stops.on_message("radio", False, 0)
    stops.on_message("button", True, 0)
    assert stops.inhibit(1) == Cause.EMERGENCY_STOP("red")


def test_a_shared_heartbeat_does_not_count():
    stops = EmergencyStops(RADIO)
    stops.on_publisher_count("radio", 2, 0)
    stops.on_message("radio", False, 0)
    assert (stops.inhibit(0), refusal(stops, 0)) == (
        Cause.SHARED_HEARTBEAT("air"),
        SHARED.format("air"),
    )


def test_a_restart_restores_the_latch_and_those_stops_that_still_exist():
    stops = EmergencyStops(BUTTON | RADIO)
    stops.restore(["button", "removed"])
    assert (stops.inhibit(0), stops.pressed) == (Cause.STILL_LATCHED(), ["button"])
