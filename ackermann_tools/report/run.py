"""The report of one run."""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs import run_measures
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.report.blocks import Block, Figures, Plot, Series, Table
from ackermann_tools.report.map_scene import backdrop
from ackermann_tools.report.playback import playback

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
    path: NDArray[np.float64] | None = None,
    map_log: MapLog | None = None,
) -> list[Block]:
    """`path` is a reference to draw, as rows of x and y."""
    reference = np.empty((0, 2)) if path is None else path
    paths = [
        Series("reference", reference[:, 0], reference[:, 1], "wide"),
        Series("true", log["x"], log["y"]),
        Series("odometry", log["odom_x"], log["odom_y"], "dashed"),
    ]
    walls, plots = None, _against_time(vehicle, log)
    if map_log and map_log.least_clearance < math.inf:
        walls, nearest = backdrop(vehicle, map_log), [map_log.nearest_row]
        time, clearances = log["time"], np.array(map_log.clearances)
        paths.append(Series("least clearance", log["x"][nearest], log["y"][nearest], "marked"))
        series = [
            Series("from the outline to the nearest wall", time, clearances),
            Series("least", time[nearest], clearances[nearest], "marked"),
        ]
        plots.insert(0, Plot("Clearance", "time (s)", "m", series, follows_playback=True))
    return [
        headline(run_figures(log, map_log)),
        *playback(vehicle, log, path, map_log=map_log),
        Plot("Path", "x (m)", "y (m)", paths, equal_axes=True, backdrop=walls),
        *plots,
        vehicle_table(vehicle),
    ]


def run_figures(log: RunLog, map_log: MapLog | None = None) -> dict[str, float | None]:
    """In SI units, and None where the log does not tell."""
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


def headline(figures: dict[str, float | None]) -> Figures:
    known = [(*_FIGURES[name], value) for name, value in figures.items() if value is not None]
    return Figures([(label, form.format(value)) for label, form, value in known])


def vehicle_table(vehicle: Vehicle) -> Table:
    size, steering, limits = vehicle.geometry, vehicle.steering, vehicle.limits
    cells = {
        "Wheelbase": f"{size.wheelbase:g} m",
        "Tracks, front and rear": f"{size.front_track:g} m, {size.rear_track:g} m",
        "Wheel radius": f"{size.wheel_radius:g} m",
        "Full lock": f"{math.degrees(steering.max_angle):.1f}°",
        "Steering rate": f"{steering.max_rate:g} rad/s",
        "Ackermann": f"{steering.ackermann_percent:g}%",
        "Speed limit": f"{limits.max_speed:g} m/s",
        "Lateral limit": f"{vehicle.max_lateral_accel:.3g} m/s²",
    }
    return Table("Vehicle", list(cells), [list(cells.values())])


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
    errors = run_measures.odometry_errors(log)
    return [
        plot(
            "Speed",
            "m/s",
            Series("asked", time, log["asked_speed"], "wide"),
            Series("sent", time, log["speed"]),
            measured,
        ),
        plot(
            "Steering",
            "degrees, of the equivalent bicycle",
            Series("asked", time, np.degrees(log["asked_steering"]), "wide"),
            Series("sent", time, np.degrees(log["steering"])),
            Series(
                "measured", time, np.degrees(run_measures.measured_steering(vehicle, log)), "dashed"
            ),
        ),
        plot(
            "Odometry error",
            "m",
            Series("from the true position", time, errors),
            Series("slip reported", time, np.where(log["slipping"] == 1, errors, np.nan), "wide"),
        ),
    ]


def _peak(values: NDArray[np.float64]) -> float:
    known = abs(values[np.isfinite(values)])
    return float(known.max()) if known.size else math.nan
