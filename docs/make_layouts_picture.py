"""Draws the presets that do not steer like a car, each in a left turn, for the manual.

pip install pillow
MUJOCO_GL=osmesa python docs/make_layouts_picture.py    # with a display, leave MUJOCO_GL out
"""

from pathlib import Path

import mujoco
import numpy as np
from make_picture import INK, OVERSAMPLING, add_line
from PIL import Image

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.simulation.mujoco_model import build_model
from ackermann_tools.simulation.true_car import TrueCar

WIDTH, HEIGHT = 320, 270
# The steering in rad, and the camera's distance and aim, in lengths of the vehicle.
VIEWS = {"forklift": (0.7, 1.6, 0.25), "tugger": (0.8, 1.8, 0.22), "rover": (0.45, 1.9, 0.08)}


def picture(preset: str, steering: float, distance: float, height: float) -> Image.Image:
    vehicle = load_vehicle(preset)
    size, (tail, nose, _) = vehicle.geometry, vehicle.footprint
    model = build_model(vehicle, TrueCar(), visuals=True)
    model.vis.global_.offwidth, model.vis.global_.offheight = pixels = (
        OVERSAMPLING * WIDTH,
        OVERSAMPLING * HEIGHT,
    )
    data = mujoco.MjData(model)
    for joint, angle in zip(vehicle.steering_joints, size.wheel_angles(steering), strict=True):
        data.joint(joint).qpos = angle
    mujoco.mj_forward(model, data)

    length, centre = nose - tail, np.array([0, 1 / size.curvature(steering), 0])
    camera = mujoco.MjvCamera()
    camera.distance, camera.azimuth, camera.elevation = distance * length, -112, -24
    camera.lookat = [(nose + tail) / 2, 0.3 * centre[1], height * length]
    with mujoco.Renderer(model, pixels[1], pixels[0]) as renderer:
        renderer.update_scene(data, camera)
        add_line(renderer.scene, centre, centre + np.array([0, 0, 0.001]), 0.02 * length, INK)
        for wheel in size.wheels:
            add_line(renderer.scene, np.array([wheel.x, wheel.y, 0]), centre, 0.003 * length, INK)
        return Image.fromarray(renderer.render()).reduce(OVERSAMPLING)


def main() -> None:
    row = Image.fromarray(np.hstack([picture(name, *view) for name, view in VIEWS.items()]))
    small = row.quantize(96, Image.Quantize.MAXCOVERAGE, kmeans=3, dither=Image.Dither.NONE)
    small.save(Path(__file__).parent / "pictures" / "layouts.png", optimize=True)


if __name__ == "__main__":
    main()
