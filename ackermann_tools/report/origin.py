"""The part of a report that says how it was made: the command and the vehicle."""

import math
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.report.blocks import Table


class Origin(NamedTuple):
    vehicle: Vehicle
    command: str = ""
    """The command as it was typed. By default, it is that of this Python process."""
    vehicle_name: str = ""
    true_car: str = ""
    """How the simulated car differed from the vehicle."""

    @property
    def lines(self) -> dict[str, str]:
        program = [Path(sys.executable).name, *sys.orig_argv[1:]]
        lines = {
            "Command": self.command or shlex.join(program),
            "Vehicle": self.vehicle_name,
            "True car": self.true_car,
        }
        return {label: text for label, text in lines.items() if text}

    @property
    def tables(self) -> list[Table]:
        """The vehicle's settings during the run, because its file may change later."""
        usual = load_vehicle().settings()
        changed = [
            (key, f"{value:.6g}" if isinstance(value, float) else str(value))
            for key, value in self.vehicle.settings().items()
            if value != usual.get(key)
        ]
        heading = "Settings that differ from the default preset"
        settings = [Table(heading, ("Setting", "Value"), changed, folded=True)] if changed else []
        return [_vehicle_table(self.vehicle), *settings]


def _vehicle_table(vehicle: Vehicle) -> Table:
    size, steering, limits = vehicle.geometry, vehicle.steering, vehicle.limits
    steered = " and ".join(axle.name for axle in size.steered_axles)
    tracks = (f"{axle.track:g} m" if axle.track else "one wheel" for axle in size.axles)
    cells = {
        "Steered axle": steered,
        "Driven wheels": vehicle.drivetrain.driven,
        "Wheelbase": f"{size.wheelbase:g} m",
        "Tracks, front and rear": ", ".join(tracks),
        "Wheel radius": f"{size.wheel_radius:g} m",
        "Full lock": f"{math.degrees(steering.max_angle):.1f}°",
        "Steering rate": f"{steering.max_rate:g} rad/s",
        "Ackermann": f"{steering.ackermann_percent:g}%",
        "Speed limit": f"{limits.max_speed:g} m/s",
        "Lateral limit": f"{vehicle.max_lateral_accel:.3g} m/s²",
    }
    if len(size.steered_wheels) == 1:
        del cells["Ackermann"]
    return Table("Vehicle", list(cells), [list(cells.values())])
