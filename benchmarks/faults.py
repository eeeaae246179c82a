"""The whole fault campaign. The tests run a small part of it."""

from fault_campaign import LENGTH, campaign
from publishing import seeds, table

SEQUENCES = 6000
ROWS = {
    "stall": "Stalls of the supervisor for up to 3 s, with messages queued meanwhile",
    "e-stop": "Emergency stops",
    "release": "Releases",
    "change": "Live changes of a setting",
    "sensor fault": "Faults of a sensor, the motor or the steering",
    "rise": "Checked increases of the hardware's speed",
    "braking": "Checked steps in which the car had to stop",
}

METHOD = f"""\
The supervisor runs without ROS through random sequences of commands and faults, each {LENGTH:g} s
long. It drives an independent model of the controller or of a motor board, with its timeout.

A sequence fails if the speed that the hardware receives rises faster than the limit, or rises
without a fresh command. There is one exception: hardware that has timed out may restart at a speed
that its wheels had within the last 0.12 s. In an emergency stop or without a fresh command, the
speed must fall. A sequence also fails if it falls more slowly than the limits say, or begins to
fall more than two ticks late."""


def measure():
    seen, failures = campaign(seeds(SEQUENCES))
    rows = [[label, f"{seen[key]:,}"] for key, label in ROWS.items()]
    rows.append(["**Sequences that failed**", f"**{len(failures)}** of {SEQUENCES:,}"])
    failed = (f"- Seed {seed} failed: {it.splitlines()[0]}." for seed, it in failures.items())
    return "\n\n".join([METHOD, table("Event|Count", rows), "\n".join(failed)])
