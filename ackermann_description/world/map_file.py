"""Reads and writes a map's YAML file and image, with the rules of Nav2's `map_server`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from ackermann_description.platforms import HUMBLE, Platform, sourced_platform
from ackermann_description.world.occupancy_map import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from ackermann_description.yaml_text import read_yaml, yaml_text
from ackermann_kinematics.errors import AckermannError, SettingError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.settings import Section, Setting, setting

MAX_CELLS = 64_000_000
_REQUIRED = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_COORDINATE = Setting(0.0, "A coordinate of the origin", "", -1e8, 1e8)
_BINARY_WITH_CRLF = re.compile(rb"P[456]\r\n")
_WHITE, _GREY, _WHITE_16_BIT = 255, 205, 65535
_DEPTH_RATIO = _WHITE_16_BIT // _WHITE
_LUMA = (299, 587, 114)  # Rec. 601's weights of red, green and blue, in thousandths


@dataclass(frozen=True)
class _Description(Section):
    """The keys of a map's YAML file, except `origin`."""

    image: str = setting("", "Its path, from the YAML file's folder")
    resolution: float = setting(0.05, "The side of a cell", "m", 0.0001, 10)
    negate: bool = setting(False, "Whether white is occupied")
    occupied_thresh: float = setting(0.65, "The occupancy above which a cell is a wall", "", 0, 1)
    free_thresh: float = setting(0.196, "The occupancy below which a cell is free", "", 0, 1)
    mode: str = setting("trinary", "What a shade means", choices=("trinary", "scale", "raw"))


def is_map_file(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def read_map(path: str | Path, platform: Platform | None = None) -> OccupancyMap:
    """Return the grid that `map_server` would publish.

    By default, the sourced ROS's rules apply.
    """
    # The embedded simulator also runs in the shell of a ROS that the launch files refuse.
    platform = platform or sourced_platform(otherwise=HUMBLE)
    path = Path(path).expanduser()
    given = read_yaml(path) if is_map_file(path) else None
    if not isinstance(given, dict) or not given.keys() & set(_REQUIRED):
        raise AckermannError(
            f"{path}: is not a map's YAML file, which names the map's image;"
            " docs/worlds.md shows how to write one"
        )
    try:
        description, origin = _parse(given)
    except SettingError as error:
        raise AckermannError(f"{path}: {error}") from None
    image_path = path.parent / description.image
    try:
        with image_path.open("rb") as file, Image.open(image_path) as image:
            if image.width * image.height > MAX_CELLS:
                raise ValueError(f"it has over {MAX_CELLS:,} cells")
            if image.mode == "F":
                raise ValueError("its shades are floating-point numbers; save it with 8 bits")
            if _BINARY_WITH_CRLF.match(file.read(4)):
                raise ValueError(
                    "its line ends were changed as if it were text, which shifts its cells;"
                    " copy it again as a binary file"
                )
            rule = _luminance_cells if platform.map_by_luminance else _mean_cells
            cells = rule(description, image)
    except UnidentifiedImageError:
        raise AckermannError(
            f"{path}: cannot read its image {image_path}; save it as PNG, or as binary (raw) PGM"
        ) from None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise AckermannError(f"{path}: cannot read its image {image_path}: {cause}") from None
    return OccupancyMap(cells[::-1], description.resolution, origin)


def write_map(grid: OccupancyMap, path: Path) -> Path:
    """Write the YAML file `path`, and a trinary PGM image beside it."""
    shades = np.select([grid.occupied, grid.cells == UNKNOWN], [0, _GREY], _WHITE)
    image = path.with_suffix(".pgm")
    Image.fromarray(shades[::-1].astype(np.uint8)).save(image)
    description = {
        "image": image.name,
        "resolution": float(grid.resolution),
        "origin": [float(each) for each in grid.origin],
        "negate": 0,
        "occupied_thresh": _Description.occupied_thresh,
        "free_thresh": _Description.free_thresh,
    }
    path.write_text(yaml_text(description), "utf-8")
    return path


def _parse(given: dict[str, Any]) -> tuple[_Description, Pose]:
    for key in _REQUIRED:
        if given.get(key) is None:
            raise SettingError(key, f"is missing; a map needs {', '.join(_REQUIRED)}")
    if not isinstance(given["origin"], list) or len(given["origin"]) != len(Pose._fields):
        raise SettingError("origin", "must be [x, y, yaw]")
    origin = Pose(*(float(_COORDINATE.checked("origin", each)) for each in given["origin"]))
    values = {key: given[key] for key in _Description.declared() if given.get(key) is not None}
    if str(values["negate"]).isdecimal():
        values["negate"] = bool(int(values["negate"]))
    return _Description(**values), origin


def _shade_and_alpha(image: Image.Image) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
    """Return the mean of the colour channels, and the opacity if there is one. Both are 0 to 1."""
    if image.mode.startswith("I"):
        return np.asarray(image) / _WHITE_16_BIT, None
    pixels = np.asarray(image.convert("RGBA"))
    shade = (pixels[..., 0].astype(np.uint16) + pixels[..., 1] + pixels[..., 2]) / (3 * _WHITE)
    if image.mode == "LA":  # map_server finds an alpha channel in these, but reads it as opaque.
        return shade, np.ones_like(shade)
    has_alpha = image.mode == "RGBA" or "transparency" in image.info
    return shade, pixels[..., 3] / _WHITE if has_alpha else None


def _mean_cells(description: _Description, image: Image.Image) -> NDArray[np.int8]:
    """Convert an image to occupancies with Humble's rules."""
    shade, alpha = _shade_and_alpha(image)
    if description.mode == "raw":
        percent = np.rint(shade * _WHITE)
        return np.where(percent <= OCCUPIED, percent, UNKNOWN).astype(np.int8)
    if description.mode == "trinary" and alpha is not None:
        # map_server averages it in, as a fourth channel. Rounding keeps a tie with a threshold.
        shade = np.rint(_WHITE * (3 * shade + alpha)) / (4 * _WHITE)
    occupancy = shade if description.negate else 1 - shade
    free, occupied = description.free_thresh, description.occupied_thresh
    cells = np.full(shade.shape, UNKNOWN, np.int8)
    if description.mode == "scale" and occupied > free:
        cells[:] = np.rint(OCCUPIED * np.clip((occupancy - free) / (occupied - free), 0, 1))
    cells[occupancy < free] = FREE
    cells[occupancy > occupied] = OCCUPIED
    if description.mode == "scale" and alpha is not None:
        cells[alpha < 1] = UNKNOWN
    return cells


def _luminance_cells(description: _Description, image: Image.Image) -> NDArray[np.int8]:
    """Convert an image to occupancies with Jazzy's rules.

    They use single precision, which decides the side of a shade that is on a threshold.
    """
    if image.mode.startswith("I"):
        grey, opaque = np.asarray(image) // _DEPTH_RATIO, np.True_
    else:
        pixels = np.asarray(image.convert("RGBA"))
        # GraphicsMagick rounds the luminance to 16 bits, and then cuts it to 8.
        luminance = np.einsum("...c,c", pixels[..., :3], _DEPTH_RATIO * np.array(_LUMA, np.uint32))
        grey, opaque = (luminance + 500) // (1000 * _DEPTH_RATIO), pixels[..., 3] == _WHITE
    if description.mode == "raw":
        return np.where(grey <= OCCUPIED, grey.astype(np.int8), np.int8(UNKNOWN))
    shade = grey.astype(np.float32) / np.float32(_WHITE)
    occupancy = shade if description.negate else 1 - shade
    free, occupied = np.float32(description.free_thresh), np.float32(description.occupied_thresh)
    cells = np.full(shade.shape, UNKNOWN, np.int8)
    if description.mode == "scale" and occupied > free:
        span = np.float32(description.occupied_thresh - description.free_thresh)
        cells[:] = np.floor(OCCUPIED * np.clip((occupancy - free) / span, 0, 1) + 0.5)
    cells[occupancy >= occupied] = OCCUPIED
    cells[occupancy <= free] = FREE
    return np.where(opaque, cells, np.int8(UNKNOWN))
