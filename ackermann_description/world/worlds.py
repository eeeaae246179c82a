"""Turns the launch argument `world:=` into the SDF file that Gazebo runs."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.hillside import HILLSIDE, write_hillside
from ackermann_description.world.map_file import is_map_file, read_map
from ackermann_description.world.map_world import EMPTY_WORLD, wall_height, write_map_world
from ackermann_description.world.sdf_world import complete_world, locate_world, platform_world
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose


def world_to_run(
    name: str,
    cars: Sequence[tuple[Vehicle, Pose]],
    folder: Path,
    renders: Callable[[], bool],
    platform: Platform = HUMBLE,
) -> tuple[Path, list[str]]:
    """Return the SDF file, and notes for the user.

    `name` is `empty`, `hillside`, a map's YAML file or an SDF file. `cars` pairs each vehicle with
    its start. New files go into `folder`. `renders()` says whether Gazebo can render.
    """
    world, notes = _world(name, cars, folder, renders, platform)
    for vehicle, _ in sorted(cars, key=lambda car: not car[0].gps.enabled):
        # The user's own files may have a GPS too.
        if vehicle.gps.enabled or vehicle.model.urdf or vehicle.model.extra:
            world, more = locate_world(world, folder, vehicle.gps)
            notes += more
    return platform_world(world, folder, platform), notes


def _world(
    name: str,
    cars: Sequence[tuple[Vehicle, Pose]],
    folder: Path,
    renders: Callable[[], bool],
    platform: Platform,
) -> tuple[Path, list[str]]:
    if name == HILLSIDE:
        return write_hillside(folder / f"{HILLSIDE}.sdf"), []
    path = EMPTY_WORLD if name == EMPTY_WORLD.stem else Path(name).expanduser()
    if not path.is_file():
        raise AckermannError(
            f"{name}: no such world file; give a map's YAML file, an SDF file, empty or {HILLSIDE}"
        )
    if not is_map_file(path):
        return complete_world(path.absolute(), folder, renders)
    grid = read_map(path, platform)
    for vehicle, start in cars:
        grid.check_start(vehicle, start, "try x:={x} y:={y}")
    height = max(wall_height(vehicle) for vehicle, _ in cars)
    return write_map_world(grid, height, folder / "map.sdf"), []
