"""Drives the demo's tour and films it, for the README.

pip install pillow
MUJOCO_GL=osmesa python docs/make_picture.py    # with a display, leave MUJOCO_GL out
"""

import itertools
import math
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.car import Car
from ackermann_tools.drivers.tour import tour
from ackermann_tools.logs.run_measures import measured_steering
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.mujoco_model import build_model
from ackermann_tools.simulation.true_car import TrueCar

WIDTH, HEIGHT = 720, 340
OVERSAMPLING = 2
TICKS_A_FRAME = 10
PACE = 2.5  # times real time
BLUE, INK = (0.12, 0.44, 0.92, 1), (0.15, 0.18, 0.25, 1)


def main() -> None:
    vehicle = load_vehicle()
    log = simulate(vehicle, tour(vehicle))
    model = build_model(vehicle, TrueCar(), visuals=True)
    data = mujoco.MjData(model)
    model.vis.global_.offwidth, model.vis.global_.offheight = size = (
        OVERSAMPLING * WIDTH,
        OVERSAMPLING * HEIGHT,
    )
    model.vis.quality.offsamples, model.vis.quality.shadowsize = 0, 1024
    camera = mujoco.MjvCamera()
    camera.distance, camera.azimuth, camera.elevation = 2.15, 125, -33
    curvatures = np.tan(measured_steering(vehicle, log)) / vehicle.geometry.wheelbase
    rolled = np.cumsum(log["true_speed"]) * vehicle.tick / vehicle.geometry.wheel_radius
    trail = np.c_[log["x"], log["y"], np.zeros(len(log))]

    frames = []
    with mujoco.Renderer(model, size[1], size[0]) as renderer:
        for row in range(0, len(log), TICKS_A_FRAME):
            yaw = log["yaw"][row]
            data.qpos[:7] = [*trail[row], math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)]
            for joint, side in zip(Car().steering_joints, ("left", "right"), strict=True):
                data.joint(joint).qpos = log[f"{side}_steering"][row]
            for joint in Car().wheel_joints:
                data.joint(joint).qpos = rolled[row]
            mujoco.mj_forward(model, data)

            left = np.array([-math.sin(yaw), math.cos(yaw), 0])
            camera.lookat = data.body("base_link").xpos + 0.6 * curvatures[row] * left
            renderer.update_scene(data, camera)
            for start, end in itertools.pairwise(trail[: row + 1 : TICKS_A_FRAME // 2]):
                add_line(renderer.scene, start, end, 0.011, BLUE)
            if abs(curvatures[row]) > 0.1:
                centre = trail[row] + left / curvatures[row]
                add_line(renderer.scene, centre, centre + np.array([0, 0, 0.001]), 0.028, INK)
                for wheel in ("front_left_wheel", "front_right_wheel", "rear_left_wheel"):
                    add_line(renderer.scene, data.body(wheel).xpos * [1, 1, 0], centre, 0.003, INK)
            frames.append(Image.fromarray(renderer.render()).reduce(OVERSAMPLING))
    save(frames, 1000 * TICKS_A_FRAME * vehicle.tick / PACE)


def add_line(scene, start, end, radius, colour) -> None:
    geom, capsule = scene.geoms[scene.ngeom], mujoco.mjtGeom.mjGEOM_CAPSULE
    mujoco.mjv_initGeom(geom, capsule, np.zeros(3), np.zeros(3), np.zeros(9), np.float32(colour))
    mujoco.mjv_connector(geom, capsule, radius, start, end)
    geom.category = mujoco.mjtCatBit.mjCAT_DECOR  # It casts no shadow.
    scene.ngeom += 1


def save(frames: list[Image.Image], milliseconds: float) -> None:
    """One small palette and no dithering keep the file small."""
    samples = Image.fromarray(np.concatenate(frames[::10]))
    palette = samples.quantize(48, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    path = Path(__file__).with_name("demo.gif")
    first.save(path, save_all=True, append_images=others, duration=milliseconds, loop=0)


if __name__ == "__main__":
    main()
