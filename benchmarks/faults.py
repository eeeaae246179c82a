"""The whole fault campaign, of which the tests run a share."""

from fault_campaign import LENGTH, campaign

FIRST_SEED, SEQUENCES = 200_000, 10_000
ROWS = {
    "stall": "Stalls of up to 3 s, with messages queued meanwhile",
    "e-stop": "Emergency stops",
    "release": "Releases",
    "change": "Live changes",
    "sensor fault": "Faults of a sensor, the motor or the steering",
    "rise": "Rises of the hardware's speed, each judged",
    "braking": "Steps in which the car had to stop, each judged",
}


def measure():
    seen, failures = campaign(range(FIRST_SEED, FIRST_SEED + SEQUENCES))
    for seed, failure in failures.items():
        print(f"seed {seed}: {failure}")
    rows = "\n".join(f"| {label} | {seen[key]:,} |" for key, label in ROWS.items())
    return f"""
{SEQUENCES:,} seeded sequences of {LENGTH:g} s, on the supervisor without ROS, against an
independent model of the controller or a motor board, with its timeout. A sequence fails if the
speed that the hardware is told rises faster than the limit, or without a fresh command. Hardware
that has timed out may be taken over at the speed that its wheels had within the last 0.12 s.
It also fails if, in an emergency stop or without a fresh command, the speed falls more slowly than
the limits say, or over two ticks late.

| | |
|---|---|
{rows}
| **Sequences that failed** | **{len(failures)}** |
"""
