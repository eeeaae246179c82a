"""How short each drivetrain stops, and whether random cars stay in control with it."""

from random_cars import drive_random_car, stopping_distance

CARS = 30

METHOD = f"""\
On MuJoCo. The `racer` brakes from 4 m/s as hard as the supervisor lets it, on a friction of 0.5,
where no car could stop in under 1.63 m. The random cars are the first {CARS} of
`benchmarks/grip.py`, driven and judged in the same way.

| `drivetrain.driven` | Stopping distance | Random cars in control | Stopped by the feedback monitor |
|---|---|---|---|"""  # noqa: E501


def row(driven):
    outcomes = [drive_random_car(seed, {"drivetrain.driven": driven}) for seed in range(CARS)]
    return (
        f"| `{driven}` | {stopping_distance(driven):.2f} m"
        f" | {sum(each.severity < 1 for each in outcomes)} of {CARS}"
        f" | {sum(bool(each.false_alarm) for each in outcomes)} |"
    )


def measure():
    return "\n".join([METHOD, *map(row, ("rear", "front", "all"))])
