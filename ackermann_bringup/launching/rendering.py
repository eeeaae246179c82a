"""Finds a render engine that works on this computer, for Gazebo's server and its window."""

import contextlib
import functools
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterator
from typing import IO

from launch.logging import get_logger

from ackermann_bringup.launching.arguments import ENGINES
from ackermann_bringup.launching.processes import scratch_folder
from ackermann_description.platforms import sourced_platform
from ackermann_description.world.map_world import EMPTY_WORLD
from ackermann_description.world.sdf_world import platform_world

_PROBE = EMPTY_WORLD.with_name("_render_probe.sdf")
_WALL = 2.0  # m from the probe's lidar
_PROBE_TIMEOUT = "40"  # s
_LINES_SHOWN = 6


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY"))


def server_flags() -> list[str]:
    return ["-s", "-r"] if has_display() else ["-s", "-r", "--headless-rendering"]


class Renderer:
    """Chooses the first render engine that works. It tries none until something needs one."""

    def __init__(self, choice: str) -> None:
        self._untried = [choice] if choice in ENGINES else list(ENGINES)
        self.engine = choice if choice in ENGINES else ""
        self._works = False

    def works(self) -> bool:
        while self._untried and not self._works:
            engine = self._untried.pop(0)
            if fault := _fault(engine):
                then = f", so it tries {self._untried[0]}" if self._untried else ""
                get_logger("launch.user").info(f"Gazebo cannot render with {engine}{then}: {fault}")
            else:
                self.engine, self._works = engine, True
                get_logger("launch.user").info(f"Gazebo renders with {engine}.")
        return self._works

    @property
    def flags(self) -> list[str]:
        return ["--render-engine", self.engine] if self.engine else []


@functools.cache
def renderer(choice: str) -> Renderer:
    """The renderer for `render_engine:=choice`, which all included launch files use too."""
    return Renderer(choice)


def _fault(engine: str) -> str:
    """What is wrong with this engine, or nothing if it works.

    A test lidar runs in a separate Gazebo, because a Gazebo that cannot render crashes. The scan
    must be read, since Gazebo renders only for a subscriber, and some drivers give false ranges.
    """
    platform = sourced_platform()
    world = platform_world(_PROBE, scratch_folder(), platform)
    serve = [*platform.gazebo_command, *server_flags(), "--render-engine", engine, str(world)]
    listen = [platform.gazebo_command[0], "topic", "--echo", "--topic", "/probe", "--num", "3"]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with _running(serve, log) as server, _running(listen, log) as listener:
            while server.poll() is None and listener.poll() is None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    listener.wait(0.1)
        log.seek(0)
        output = re.sub(r"\x1b\[[\d;]*m", "", log.read())
    if ranges := re.findall(r"^ranges: (\S+)$", output, re.M):
        if any(abs(float(each) / _WALL - 1) < 0.1 for each in ranges):
            return ""
        return f"its lidar reads {ranges[len(ranges) // 2]} m to a wall at {_WALL:g} m."
    said = [line for line in output.partition("Stack trace")[0].splitlines() if line.strip()]
    return "\n    ".join(["its lidar gave no scan.", *said[-_LINES_SHOWN:]])


@contextlib.contextmanager
def _running(command: list[str], log: IO[str]) -> Iterator["subprocess.Popen[bytes]"]:
    partition = {sourced_platform().variable("PARTITION"): f"render_probe_{os.getpid()}"}
    with subprocess.Popen(
        ["timeout", "--signal=KILL", _PROBE_TIMEOUT, *command],
        env=os.environ | partition,
        stdout=log,
        stderr=log,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
