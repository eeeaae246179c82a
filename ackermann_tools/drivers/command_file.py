"""Reads the file of `ackermann drive`, in which each row is one command."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, clamp
from ackermann_tools.logs.table import read_table
from ackermann_tools.report.blocks import Note
from ackermann_tools.simulation.embedded import check_duration

_MAX_COMMANDS = 1_000_000
_ROUNDING = 1e-3  # s or rad
_WIDEST_STEERING = math.pi / 2 + _ROUNDING
_FAR_TOO_FAST = 2  # times the top speed
_DATE = 1e8  # s; a later time is read as a date, and counted from the first row


def read_commands(path: Path) -> list[tuple[float, Command]]:
    """The messages, from columns `time`, `speed`, and `yaw_rate` or `steering`."""
    table = read_table(path, _MAX_COMMANDS)
    times, speeds = table.column("time"), table.column("speed")
    if (lines := table.lines[~np.isfinite(times)]).size:
        raise AckermannError(f"{path}:{lines[0]}: time is not finite; remove the row")
    if times[0] > _DATE:
        times = times - times[0]
    disordered = np.flatnonzero(~(np.diff(times, prepend=0) >= 0))
    if disordered.size:
        raise AckermannError(
            f"{path}:{table.lines[disordered[0]]}: time is negative or goes back; sort the rows"
        )
    check_duration(times[-1], f"{path}: with time in seconds, the run")

    kinds = [name for name in ("yaw_rate", "steering") if table.find(name) is not None]
    if not kinds:
        table.refuse_other_units("yaw_rate", "steering")
        raise AckermannError(
            f"{path}: needs a column yaw_rate or steering; its columns are {', '.join(table.names)}"
        )
    turns = {kind: table.column(kind, gaps=len(kinds) == 2) for kind in kinds}
    angles = turns.get("steering", np.empty(0))
    if (too_wide := np.isfinite(angles) & (np.abs(angles) > _WIDEST_STEERING)).any():
        row = int(too_wide.argmax())
        raise AckermannError(
            f"{path}:{table.lines[row]}: a steering of {angles[row]:g} looks like degrees;"
            f" give radians, here {math.radians(angles[row]):.4f}"
        )
    messages = []
    for row, (time, speed) in enumerate(zip(times.tolist(), speeds.tolist(), strict=True)):
        given = [kind for kind in kinds if len(kinds) == 1 or not np.isnan(turns[kind][row])]
        if len(given) != 1:
            raise AckermannError(f"{path}:{table.lines[row]}: give one of yaw_rate and steering")
        messages.append((time, Command(speed, **{given[0]: float(turns[given[0]][row])})))
    return messages


def surprises(messages: Sequence[tuple[float, Command]], vehicle: Vehicle) -> list[Note]:
    """A note for each way in which the car will not do what the file seems to say."""
    notes, lock = [], vehicle.steering.max_angle
    beyond = [(time, each) for time, each in messages if abs(each.steering or 0) > lock + _ROUNDING]
    if beyond:
        time, command = beyond[0]
        text = (
            f"{command.steering:g} rad at {time:.2f} s is more than the car's {lock:g} rad, so it"
            " steers at full lock. If the file has degrees, convert them to radians."
        )
        notes.append(Note("Beyond full lock", text, time=time))
    notes += _wheel_too_fast(messages, vehicle)
    silences = []
    for (time, command), (following, _) in itertools.pairwise(messages):
        source = vehicle.sources["cmd_vel" if command.steering is None else "drive"]
        timeout = source.timeout or vehicle.commands.timeout
        moves = command.speed or (vehicle.turns_in_place and command.yaw_rate)
        if moves and following - time > timeout + _ROUNDING:
            silences.append((time, following, timeout))
    if silences:
        time, following, timeout = silences[0]
        others = f", and in {len(silences) - 1} more" if len(silences) > 1 else ""
        text = (
            f"the watchdog brakes the car in the gap from {time:g} s to {following:g} s{others}."
            f" A row holds for {timeout:g} s, so repeat it more often than that."
        )
        notes.append(Note("Rows too far apart", text, time=time + timeout))
    return notes


def _wheel_too_fast(messages: Sequence[tuple[float, Command]], vehicle: Vehicle) -> list[Note]:
    """A note if a single wheel near 90° would have to turn much too fast for a row's speed."""
    for time, command in messages:
        top = vehicle.limits.top_speed(command.speed)
        advance = vehicle.geometry.advance(clamp(command.steering or 0, vehicle.steering.max_angle))
        if _FAR_TOO_FAST * top * advance < abs(command.speed) <= top:
            text = (
                f"A row's speed is that of the base frame. At {time:.2f} s, {command.speed:g} m/s"
                f" at {command.steering:g} rad needs {abs(command.speed) / advance:.3g} m/s at the"
                " steered wheel, so the car turns as fast as its limits allow."
                " For a slower turn, give the wheel's speed times cos(steering)."
            )
            return [Note("The wheel would be too fast", text, time=time)]
    return []
