"""MuJoCo's own window, following the car in real time."""

import atexit
import math
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

import glfw
import mujoco.viewer
import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.occupancy_map import OccupancyMap, rectangles
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.simulation.mujoco_car import MujocoCar

_CLOSING = 10.0  # s
_LONGEST_FRAME = 0.1  # s
_WALL_COLOUR = (0.4, 0.45, 0.5, 1.0)


def open_window(
    car: MujocoCar, vehicle: Vehicle, grid: OccupancyMap | None, closing: ExitStack
) -> Callable[[], None]:
    """Open the window until `closing` is closed, or Python ends.

    Returns a function to call after each tick, which waits for real time while the window is open.
    """
    glfw.ERROR_REPORTING = "ignore"
    if not glfw.init():  # MuJoCo would end the process.
        raise AckermannError("--view needs a display; without it, report.html has a replay")
    others = set(threading.enumerate())
    window = mujoco.viewer.launch_passive(car.model, car.data)
    # The window's thread would crash if Python ended while it is still closing the window.
    for thread in set(threading.enumerate()) - others:
        closing.callback(thread.join, _CLOSING)
    closing.callback(window.close)
    atexit.register(closing.close)
    window.cam.type = mujoco.mjtCamera.mjCAMERA_TRACKING
    window.cam.trackbodyid = car.model.body("base_link").id
    window.cam.distance, window.cam.elevation = 5 * vehicle.geometry.wheelbase, -25
    if grid:
        _draw_walls(window.user_scn, grid, vehicle.scanner.z)
    began = shown_at = time.monotonic() - car.data.time

    def show() -> None:
        nonlocal shown_at
        now = time.monotonic()
        ahead = began + car.data.time - now
        # A run that has fallen behind skips frames, to catch up.
        if window.is_running() and (ahead > 0 or now > shown_at + _LONGEST_FRAME):
            time.sleep(max(0.0, ahead))
            window.sync()
            shown_at = time.monotonic()

    return show


def _draw_walls(scene: mujoco.MjvScene, grid: OccupancyMap, height: float) -> None:
    """Draw the walls. They are only for the eye: the physics does not have them."""
    columns, rows, widths, depths = rectangles(grid.occupied)[: scene.maxgeom].T
    middles = grid.to_world(columns + widths / 2, rows + depths / 2)
    cos, sin = math.cos(grid.origin.yaw), math.sin(grid.origin.yaw)
    turn = np.array([cos, -sin, 0, sin, cos, 0, 0, 0, 1])
    for geom, middle, width, depth in zip(scene.geoms, middles, widths, depths, strict=False):
        size = np.array([width * grid.resolution, depth * grid.resolution, height])
        place = np.array([middle.real, middle.imag, height / 2])
        colour = np.array(_WALL_COLOUR, np.float32)
        mujoco.mjv_initGeom(geom, mujoco.mjtGeom.mjGEOM_BOX, size / 2, place, turn, colour)
    scene.ngeom = len(middles)
