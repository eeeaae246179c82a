"""How quickly each drivetrain stops, and whether random cars stay in control with it."""

from publishing import seeds, table
from random_cars import drive_random_car, stopping_distance

from ackermann_kinematics.limits import GRAVITY

CARS = 20
SPEED, FRICTION = 4.0, 0.5
HEADING = (
    "`drivetrain.driven`|Stopping distance|Random cars in control|Stopped by the feedback monitor"
)

METHOD = f"""\
On MuJoCo, the `racer` brakes from {SPEED:g} m/s as hard as the supervisor allows, on a friction of
{FRICTION:g}. The physical minimum for that stop is {SPEED**2 / (2 * FRICTION * GRAVITY):.2f} m. The
random cars are drawn, driven and judged as in [Staying in control](#staying-in-control)."""


def row(driven):
    outcomes = [drive_random_car(seed, {"drivetrain.driven": driven}) for seed in seeds(CARS)]
    return [
        f"`{driven}`",
        f"{stopping_distance(driven, SPEED, FRICTION):.2f} m",
        f"{sum(each.severity < 1 for each in outcomes)} of {CARS}",
        sum(bool(each.false_alarm) for each in outcomes),
    ]


def measure():
    return f"{METHOD}\n\n{table(HEADING, map(row, ('rear', 'front', 'all')))}"
