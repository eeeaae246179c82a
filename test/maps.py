"""Maps for tests, drawn from boxes whose geometry the tests know."""

from pathlib import Path

import numpy as np
from PIL import Image


def save_map(pixels, name="map", image="pgm", **keys):
    """`pixels` is an image, or its array with the top row first. A key of None is left out."""
    picture = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
    picture.save(f"{name}.{image}")
    keys = {
        "image": f"{Path(name).name}.{image}",
        "resolution": 0.05,
        "origin": [0, 0, 0],
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    } | keys
    path = Path(f"{name}.yaml").resolve()
    path.write_text("".join(f"{key}: {keys[key]}\n" for key in keys if keys[key] is not None))
    return path


def yard(half_x=4, half_y=3, yaw=0.0, name="map"):
    """Walls 0.1 m thick, whose inner faces are at ±half_x and ±half_y, all turned by `yaw`."""
    pixels = np.zeros((round(40 * half_y) + 4, round(40 * half_x) + 4))
    pixels[2:-2, 2:-2] = 254
    corner = complex(-half_x - 0.1, -half_y - 0.1) * np.exp(1j * yaw)
    return save_map(pixels, name, origin=[float(corner.real), float(corner.imag), yaw])


def ranges_in_yard(x, y, angles, half_x=4, half_y=3):
    """From a point in the yard's own frame, along directions in that frame."""
    cos, sin = np.cos(angles), np.sin(angles)
    with np.errstate(divide="ignore"):
        to_x, to_y = (half_x - x * np.sign(cos)) / abs(cos), (half_y - y * np.sign(sin)) / abs(sin)
    return np.minimum(to_x, to_y)
