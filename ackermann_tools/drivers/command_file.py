"""A file of commands: one row is one message."""

from pathlib import Path

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_tools.logs.table import read_table
from ackermann_tools.simulation.embedded import check_duration

MOST_COMMANDS = 1_000_000
_DATE = 1e8  # s; a later time is read as a date, and counted from the first row


def read_commands(path: Path) -> list[tuple[float, Command]]:
    """The messages, from columns `time`, `speed`, and `yaw_rate` or `steering`."""
    table = read_table(path, MOST_COMMANDS)
    times, speeds = table.column("time"), table.column("speed")
    for line in table.lines[~np.isfinite(times)]:
        raise AckermannError(f"{path}:{line}: time is not finite; remove the row")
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
        raise AckermannError(
            f"{path}: needs a column yaw_rate or steering; its columns are {', '.join(table.names)}"
        )
    turns = {kind: table.column(kind, gaps=len(kinds) == 2) for kind in kinds}
    messages = []
    for row, (time, speed) in enumerate(zip(times.tolist(), speeds.tolist(), strict=True)):
        given = [kind for kind in kinds if len(kinds) == 1 or not np.isnan(turns[kind][row])]
        if len(given) != 1:
            raise AckermannError(f"{path}:{table.lines[row]}: give one of yaw_rate and steering")
        messages.append((time, Command(speed, **{given[0]: float(turns[given[0]][row])})))
    return messages
