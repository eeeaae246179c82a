from fault_campaign import EVENTS, campaign

ONCE_FAILED = (690, 4546, 5795, 5830, 7658, 9354, 9625, 9642)


def test_on_no_bad_day_does_the_hardware_speed_up_wrongly():
    seen, failures = campaign([*range(120), *ONCE_FAILED])
    assert not failures
    assert min(seen[event] for event in EVENTS) > 40
    assert seen["rise"] > 5000
