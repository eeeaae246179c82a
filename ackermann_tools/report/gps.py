"""What a report shows of a GPS: the fixes by their quality, and the pose's uncertainty."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.gps.fix import FLOAT_NOISE
from ackermann_tools.logs.gps_log import GpsLog
from ackermann_tools.report.blocks import Figures, Plot, Series
from ackermann_tools.report.reference import ReferencePath


def gps_plots(vehicle: Vehicle, log: GpsLog, reference: ReferencePath | None) -> list[Plot]:
    route = reference.points if reference else np.empty((0, 2))
    time, used, missing = log["time"], log["used"] == 1, np.isnan(log["fix_x"])
    precise = log["noise"] < FLOAT_NOISE

    def points(rows: NDArray[np.bool_], prefix: str = "fix_") -> tuple[ArrayLike, ArrayLike]:
        return log[f"{prefix}x"][rows], log[f"{prefix}y"][rows]

    fixes = [
        Series("route", route[:, 0], route[:, 1], "wide"),
        Series("precise (RTK fixed)", *points(used & precise), "dots"),
        Series("rough (RTK float)", *points(used & ~precise), "dots"),
        Series("no fix: the estimate", *points(missing, ""), "dots"),
        Series("rejected", *points(~used & ~missing), "failed"),
    ]
    bound = np.full(len(time), vehicle.tracking.max_uncertainty)
    errors = [
        Series("tracking.max_uncertainty", time, 100 * bound, "wide"),
        Series("uncertainty, at 95%", time, 100 * log["uncertainty"]),
        Series("true error", time, 100 * log["error"]),
    ]
    return [
        Plot("GPS fixes", "east (m)", "north (m)", fixes, equal_axes=True),
        Plot("Position by GPS", "time (s)", "cm", errors, follows_playback=True),
    ]


def gps_figures(log: GpsLog | None) -> list[Figures]:
    if not log or not (known := ~np.isnan(log["error"])).any():
        return []
    labels = {
        "error": "Worst error of the GPS pose",
        "uncertainty": "Largest uncertainty of the GPS pose",
    }
    tiles = [(label, f"{100 * log[name][known].max():.1f} cm") for name, label in labels.items()]
    return [Figures(tiles)]
