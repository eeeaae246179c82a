"""Where results are written."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ROOT

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.output import output_folder, write_files


def test_runs_that_start_together_each_keep_their_own_folder():
    with ThreadPoolExecutor(8) as pool:
        folders = list(pool.map(lambda _: output_folder(None, "demo"), range(8)))
    assert set(folders) == {Path(f"runs/demo-{number}") for number in range(1, 9)}
    for number, folder in enumerate(folders):
        write_files(folder, {"run.csv": str(number)})
    assert [(folder / "run.csv").read_text() for folder in folders] == list("01234567")


def test_a_run_that_writes_nothing_leaves_no_folder():
    code = "from ackermann_tools.logs.output import *; assert output_folder(None, 'x').is_dir()"
    subprocess.run(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True
    )
    assert not Path("runs").exists()


def test_a_file_in_the_way_is_named():
    Path("runs").touch()
    with pytest.raises(AckermannError, match="runs: Not a directory"):
        output_folder(None, "demo")
