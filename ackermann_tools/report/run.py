"""The report of one run."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs import run_measures
from ackermann_tools.logs.gps_log import GpsLog
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.report.blocks import Block, Figures, Mark, Plot, Series
from ackermann_tools.report.gps import gps_figures, gps_plots
from ackermann_tools.report.map_scene import backdrop
from ackermann_tools.report.playback import playback
from ackermann_tools.report.reference import ReferencePath, mark_at

_FIGURES = {
    "duration": ("Duration", "{:.1f} s"),
    "distance": ("Distance", "{:.2f} m"),
    "top_speed": ("Top speed", "{:.2f} m/s"),
    "peak_lateral_accel": ("Peak lateral acceleration", "{:.2f} m/s²"),
    "worst_odometry_error": ("Worst odometry error", "{:.3f} m"),
    "least_clearance": ("Least clearance", "{:.3f} m"),
}


def run_blocks(
    vehicle: Vehicle,
    log: RunLog,
    reference: ReferencePath | None = None,
    map_log: MapLog | None = None,
    more: Sequence[Block] = (),
    gps_log: GpsLog | None = None,
) -> list[Block]:
    """The blocks of a run's report. `more` comes first, except plots that are not `leading`."""
    last = [each for each in more if isinstance(each, Plot) and not each.leading]
    points = reference.points if reference else np.empty((0, 2))
    paths = [
        Series("reference path", points[:, 0], points[:, 1], "route"),
        Series("true", log["x"], log["y"]),
        Series("odometry", log["odom_x"], log["odom_y"], "dashed"),
    ]
    walls, marks, plots = None, [], []
    if reference:
        marks.append(reference.worst(log))
        plots.append(reference.plot(log))
    if map_log and (nearest := _nearest(log, map_log)):
        walls = backdrop(vehicle, map_log)
        marks.append(nearest)
        thing = "wall, car or walker" if map_log.others else "wall"
        series = [
            Series(f"from the footprint to the nearest {thing}", log["time"], map_log.clearances)
        ]
        least = nearest._replace(x=log["time"][map_log.nearest_row], y=map_log.least_clearance)
        plots.append(
            Plot("Clearance", "time (s)", "m", series, follows_playback=True, marks=[least])
        )
    return [
        *(each for each in more if not isinstance(each, Plot) or each.leading),
        *gps_figures(gps_log),
        headline(log, map_log),
        *playback(vehicle, log, reference, map_log, marks),
        Plot("Path", "x (m)", "y (m)", paths, equal_axes=True, backdrop=walls, marks=marks),
        *plots,
        *(gps_plots(vehicle, gps_log, reference) if gps_log else ()),
        *_against_time(vehicle, log),
        *last,
    ]


def run_figures(log: RunLog, map_log: MapLog | None = None) -> dict[str, float | None]:
    """The headline figures, in SI units. A figure is None if the log lacks its data."""
    figures = {
        "duration": _peak(log["time"] - log["time"][:1]),
        "distance": run_measures.distance(log, "" if run_measures.has_true_pose(log) else "odom_"),
        "top_speed": _peak(log["true_speed"]),
        "peak_lateral_accel": _peak(log["true_speed"] * log["true_yaw_rate"]),
        "worst_odometry_error": _peak(run_measures.odometry_errors(log)),
    }
    if map_log:
        figures["least_clearance"] = map_log.least_clearance
    return {name: value if math.isfinite(value) else None for name, value in figures.items()}


def headline(log: RunLog, map_log: MapLog | None = None) -> Figures:
    figures = run_figures(log, map_log).items()
    known = [(*_FIGURES[name], value) for name, value in figures if value is not None]
    nearest = _nearest(log, map_log) if map_log else None
    return Figures(
        [(label, form.format(value)) for label, form, value in known],
        {nearest.label: nearest} if nearest else {},
    )


def _nearest(log: RunLog, map_log: MapLog) -> Mark | None:
    if map_log.least_clearance == math.inf:
        return None
    return mark_at(_FIGURES["least_clearance"][0], log, map_log.nearest_row)


def _against_time(vehicle: Vehicle, log: RunLog) -> list[Plot]:
    def plot(heading: str, unit: str, *series: Series) -> Plot:
        return Plot(heading, "time (s)", unit, series, follows_playback=True)

    time = log["time"]
    rim_speed = (
        (log["left_wheel_speed"] + log["right_wheel_speed"]) / 2 * vehicle.geometry.wheel_radius
    )
    measured = Series("measured", time, log["true_speed"], "dashed")
    if not np.isfinite(log["true_speed"]).any():
        measured = Series("measured at the wheels", time, rim_speed, "dashed")
    at_wheel = Series(
        "measured at the steered wheel", time, run_measures.ruling_speeds(vehicle, log)
    )
    errors = run_measures.odometry_errors(log)
    return [
        plot(
            "Speed",
            "m/s",
            Series("asked", time, log["asked_speed"], "wide"),
            Series("sent", time, log["speed"]),
            measured,
            *([at_wheel] if vehicle.geometry.ruling_x else []),
        ),
        plot(
            "Steering",
            "steering angle (degrees)",
            Series("asked", time, np.degrees(log["asked_steering"]), "wide"),
            Series("sent", time, np.degrees(log["steering"])),
            *_measured_steering(vehicle, log),
        ),
        plot(
            "Odometry error",
            "m",
            Series("from the true position", time, errors),
            Series("slip reported", time, np.where(log["slipping"] == 1, errors, np.nan), "wide"),
        ),
    ]


def _measured_steering(vehicle: Vehicle, log: RunLog) -> list[Series]:
    time, wheels = log["time"], np.degrees(run_measures.measured_steering(vehicle, log))
    if not vehicle.vehicle_model.understeer:
        return [Series("measured", time, wheels, "dashed")]
    effective = np.degrees(run_measures.steering_less_understeer(vehicle, log))
    return [
        Series("measured, without the understeer", time, effective, "dashed"),
        Series("measured at the wheels", time, wheels),
    ]


def _peak(values: NDArray[np.float64]) -> float:
    known = abs(values[np.isfinite(values)])
    return float(known.max()) if known.size else math.nan
