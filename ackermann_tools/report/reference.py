"""The path that a run is compared with."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import best_poses
from ackermann_tools.report.blocks import Mark, Plot, Series


class ReferencePath(NamedTuple):
    """Rows of x and y, and the car's distance from them at each row of the log, in m."""

    points: NDArray[np.float64]
    errors: NDArray[np.float64]
    errors_from_smoothed: NDArray[np.float64] | None = None

    def worst(self, log: RunLog) -> Mark:
        return mark_at("Worst error", log, int(np.nanargmax(self.errors)))

    def results(self, log: RunLog) -> dict[str, object]:
        worst = self.worst(log)
        return {
            "max_cross_track": np.nanmax(self.errors),
            "rms_cross_track": np.sqrt(np.nanmean(self.errors**2)),
            "worst_place": {"time": worst.time, "x": worst.x, "y": worst.y},
        }

    def plot(self, log: RunLog) -> Plot:
        time, row = log["time"], np.nanargmax(self.errors)
        series = [Series("from the path", time, 100 * self.errors)]
        if self.errors_from_smoothed is not None:
            series.append(Series("from the smoothed path", time, 100 * self.errors_from_smoothed))
        worst = self.worst(log)._replace(x=time[row], y=100 * self.errors[row])
        return Plot(
            "Cross-track error", "time (s)", "cm", series, follows_playback=True, marks=[worst]
        )


def mark_at(label: str, log: RunLog, row: int) -> Mark:
    """A mark at the place and time of one row of the log."""
    x, y, _ = best_poses(log)[row].tolist()
    return Mark(label, x, y, float(log["time"][row]))
