from fault_campaign import EVENTS, campaign

from ackermann_kinematics.car import Car

ONCE_FAILED = (690, 4546, 5795, 5830, 7658, 9354, 9625, 9642, 104494, 104590, 108012)


def test_on_no_bad_day_does_the_hardware_speed_up_wrongly_or_stop_late():
    seen, failures = campaign([*range(120), *ONCE_FAILED])
    assert not failures
    assert min(seen[event] for event in EVENTS) > 40
    assert seen["rise"] > 5000
    assert seen["braking"] > 800


def test_the_campaign_fails_with_weak_brakes(monkeypatch):
    braking = Car.braking
    monkeypatch.setattr(Car, "braking", lambda *state: braking(*state) / 2)
    _, failures = campaign(range(30))
    assert sum("must stop" in each for each in failures.values()) >= 8
