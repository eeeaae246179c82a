"""Several stops, their heartbeats, and publishers that cannot be told apart."""

import pytest

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.supervisor import Supervisor

TICK = 0.02
RADIO = {"e_stops.radio.topic": "radio/e_stop", "e_stops.radio.heartbeat": 0.3}


class Bench:
    def __init__(self, changes={}):
        self.supervisor = Supervisor(load_vehicle("default", {"lidar.enabled": False, **changes}))
        self.now = 0.0

    def run(self, seconds, publishers={}, **stops):
        """Drive, while each of these stops says its state at every tick."""
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            for name, count in publishers.items():
                self.supervisor.on_e_stop_publishers(count, self.now, name)
            for name, pressed in stops.items():
                self.supervisor.on_e_stop(pressed, self.now, name)
            self.supervisor.on_command("drive", Command(1, steering=0), self.now)
            decision = self.supervisor.tick(self.now)
        return decision

    def refusal(self):
        try:
            self.supervisor.release(self.now)
        except AckermannError as error:
            return str(error)
        assert not self.supervisor.halted
        return ""


def test_a_heartbeat_is_awaited_and_another_stop_cannot_feed_it():
    bench = Bench(RADIO)
    waiting = bench.run(1, e_stop=False)
    assert (waiting.sent.speed, waiting.stopping) == (
        0,
        "waiting for the heartbeat on radio/e_stop",
    )
    assert not bench.supervisor.halted
    assert bench.run(1.1, e_stop=False, radio=False).sent.speed == 1
    assert bench.run(0.28, e_stop=False).sent.speed == 1
    assert bench.run(0.04, e_stop=False).emergency
    assert bench.refusal() == "there is no heartbeat on radio/e_stop"
    assert bench.run(1, radio=False).sent.speed == 0
    assert bench.supervisor.halted == "emergency stop: the heartbeat was lost on radio/e_stop"
    assert not bench.refusal()


def test_a_gap_in_the_heartbeat_latches_even_if_no_tick_fell_in_it():
    bench = Bench(RADIO)
    bench.run(0.1, radio=False)
    bench.now += 1
    assert "heartbeat was lost" in bench.run(0.1, radio=False).stopping


def test_each_stop_must_be_let_go_by_itself():
    bench = Bench()
    assert bench.run(0.1, gamepad=True).stopping == "emergency stop on gamepad/e_stop"
    bench.run(1, e_stop=False)
    assert bench.refusal().startswith("gamepad/e_stop is still true")
    bench.run(TICK, gamepad=False)
    assert not bench.refusal()


def test_two_publishers_on_one_topic_do_not_release_each_other():
    bench = Bench()
    bench.run(TICK, {"e_stop": 2}, e_stop=True)
    bench.run(1, {"e_stop": 2}, e_stop=False)
    assert "e_stop has more than one publisher" in bench.refusal()
    bench.run(0.1, {"e_stop": 1}, e_stop=False)  # the last words of the one that has left
    bench.run(1, {"e_stop": 1})
    assert "still true" in bench.refusal()
    bench.run(TICK, {"e_stop": 1}, e_stop=False)
    assert not bench.refusal()


@pytest.mark.parametrize(("seen_after", "released"), [(0.1, False), (0.4, True)])
def test_a_false_may_come_before_the_news_of_its_publisher(seen_after, released):
    bench = Bench()
    bench.run(1, e_stop=True)
    bench.run(seen_after, e_stop=False)
    bench.run(TICK, {"e_stop": 2})
    assert bool(bench.refusal()) != released


def test_two_publishers_do_not_share_a_heartbeat():
    bench = Bench(RADIO)
    last = bench.run(1, {"radio": 2}, radio=False)
    assert last.sent.speed == 0
    assert last.stopping.startswith("radio/e_stop has more than one publisher")
    assert "more than one publisher" in bench.refusal()


def test_a_stop_whose_publisher_has_gone_is_not_down():
    bench = Bench()
    bench.run(0.1, e_stop=True)
    assert bench.run(0.1, {"e_stop": 0}).emergency
    assert not bench.refusal()
    assert bench.supervisor.e_stops.pressed == []


def test_a_restart_remembers_a_button_that_is_still_down():
    before, bench = Bench(), Bench()
    before.run(0.1, gamepad=True)
    bench.supervisor.e_stops.restore([*before.supervisor.e_stops.pressed, "one that was removed"])
    assert bench.run(1, e_stop=False).stopping == "emergency stop, from before the restart"
    assert "gamepad/e_stop is still true" in bench.refusal()
    bench.run(TICK, gamepad=False)
    assert not bench.refusal()


def test_nothing_releases_a_shutdown():
    bench = Bench()
    bench.run(1)
    bench.supervisor.shut_down()
    bench.supervisor.release(bench.now)
    last = bench.run(1)
    assert (last.sent.speed, last.emergency) == (0, True)
    assert last.stopping == "the supervisor is shutting down"
