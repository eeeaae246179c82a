from fault_campaign import EVENTS, campaign


def test_on_no_bad_day_does_the_hardware_speed_up_wrongly():
    seen, failures = campaign(range(150))
    assert not failures
    assert min(seen[event] for event in EVENTS) > 50
    assert seen["rise"] > 5000
