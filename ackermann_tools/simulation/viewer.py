"""MuJoCo's own window, following the car in real time."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import glfw
import mujoco.viewer

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.simulation.mujoco_car import MujocoCar

_CLOSING = 10.0  # s


@contextmanager
def watching(car: MujocoCar, vehicle: Vehicle) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each tick. Once the window is closed, it returns at once."""
    glfw.ERROR_REPORTING = "ignore"
    if not glfw.init():  # MuJoCo would end the process.
        raise AckermannError("--view needs a display; without it, report.html has a replay")
    others = set(threading.enumerate())
    with mujoco.viewer.launch_passive(car.model, car.data) as window:
        window.cam.type = mujoco.mjtCamera.mjCAMERA_TRACKING
        window.cam.trackbodyid = car.model.body("base_link").id
        window.cam.distance, window.cam.elevation = 5 * vehicle.geometry.wheelbase, -25
        began = time.monotonic() - car.data.time

        def show() -> None:
            if window.is_running() and (ahead := began + car.data.time - time.monotonic()) > 0:
                time.sleep(ahead)
                window.sync()

        yield show
    # The window's thread is still closing it, and would crash if Python ended first.
    for thread in set(threading.enumerate()) - others:
        thread.join(_CLOSING)
