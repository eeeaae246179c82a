"""A full disk or a signal leaves nothing half done, and a long run shows that it is alive."""

import contextlib
import os
import pty
import re
import resource
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from support import ROOT, ackermann

COMMAND = [sys.executable, "-m", "ackermann_tools"]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT), "TERM": "xterm"}


@contextlib.contextmanager
def no_file_over(size):
    """To its writer, this is a disk that fills up within a file."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize(
    "arguments",
    [
        "drive go.csv --out earlier --vehicle racer",
        "drive go.csv",
        "prove straight --out deep/down",
        "new car.yaml",
    ],
)
def test_on_a_full_disk_nothing_is_written_and_a_second_try_works(arguments):
    Path("go.csv").write_text("time,speed,steering\n0,0,0\n")
    ackermann("drive", "go.csv", "--out", "earlier")
    before = everything()
    # There is room for the new run.csv, but not for its report.
    with no_file_over(10_000):
        said = ackermann(*arguments.split(), status=2)
    assert said.endswith("File too large; nothing was written\n")
    assert everything() == before
    ackermann(*arguments.split())
    assert everything() != before


def test_a_result_that_cannot_be_printed_is_one_line():
    with Path("/dev/full").open("w") as full:
        wheels = [*COMMAND, "wheels", "--speed", "1", "--steering", "0"]
        ended = subprocess.run(wheels, env=ENVIRONMENT, stdout=full, stderr=subprocess.PIPE)
    assert ended.returncode
    assert ended.stderr.startswith(b"Error: No space left on device\n")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name)
def test_a_sweep_shows_progress_on_a_terminal_and_takes_its_workers_with_it(ending):
    screen, terminal = pty.openpty()
    sweep = subprocess.Popen(
        [*COMMAND, "prove", "--sweep", "steering.ackermann_percent=60,70,80,90,100"],
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=terminal,
        start_new_session=True,
    )
    os.close(terminal)
    try:
        shown = b""
        while not re.search(rb"Driving.* [1-9]\d?%", shown):
            shown += os.read(screen, 4096)
        sweep.send_signal(ending)
        # Workers share the pipe, so it closes only when the last of them has gone.
        assert sweep.communicate(timeout=60)[0] == b""
    finally:
        os.close(screen)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(sweep.pid, signal.SIGKILL)
    assert not everything()


def a_worker_is_importing(sweep):
    with contextlib.suppress(psutil.NoSuchProcess):
        workers = (each for each in sweep.children() if "--multiprocessing-fork" in each.cmdline())
        return any("numpy" in part.path for each in workers for part in each.memory_maps())


def test_ctrl_c_while_a_sweeps_workers_start_prints_no_traceback():
    sweep = psutil.Popen(
        ["env", "--default-signal=INT", *COMMAND, "prove", "--sweep", "limits.max_speed=1,2"],
        env=ENVIRONMENT,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    while not a_worker_is_importing(sweep):
        assert sweep.poll() is None
    os.killpg(sweep.pid, signal.SIGINT)
    assert b"Traceback" not in sweep.communicate(timeout=60)[1]
    assert sweep.returncode
