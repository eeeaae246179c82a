"""MuJoCo's own window, following the car in real time."""

import atexit
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

import glfw
import mujoco.viewer

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.simulation.mujoco_car import MujocoCar

_CLOSING = 10.0  # s


def open_window(car: MujocoCar, vehicle: Vehicle, closing: ExitStack) -> Callable[[], None]:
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
    began = time.monotonic() - car.data.time

    def show() -> None:
        if window.is_running() and (ahead := began + car.data.time - time.monotonic()) > 0:
            time.sleep(ahead)
            window.sync()

    return show
