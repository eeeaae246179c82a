"""A program that a test starts, with all that it starts in turn."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil

TIMEOUT = 90.0


class Process:
    """A command in a session of its own, with its output kept."""

    def __init__(self, command, environment, **options):
        self._log = Path(tempfile.mkstemp(prefix="ackermann-test-")[1])
        with self._log.open("w") as log:
            self.popen = subprocess.Popen(
                # Under nohup or in the background, these would be ignored.
                ["env", "--default-signal=INT,HUP", *map(str, command)],
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, **options},
                env=environment,
                start_new_session=True,
            )
        self._family = {psutil.Process(self.popen.pid)}

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def living(self):
        """It and all that it has been seen to start, as far as they still run."""
        alive = []
        for process in list(self._family):
            with contextlib.suppress(psutil.NoSuchProcess):
                self._family.update(process.children(recursive=True))
        for process in self._family:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    def child(self, executable):
        [found] = [
            process
            for process in self.living()
            if any(word.endswith(f"/{executable}") for word in process.cmdline()[:2])
        ]
        return found

    def ctrl_c(self):
        self.living()
        os.killpg(self.popen.pid, signal.SIGINT)

    def warnings(self):
        """The lines in which the launch, or a node of ours, warns or reports an error."""
        ours = r"^\[(?:(?:supervisor|odometry)-\d+\] \[)?(?:WARN|WARNING|ERROR)\].*"
        return re.findall(ours, self.output, re.M)

    def wait(self):
        return self.popen.wait(TIMEOUT)

    def close(self):
        if not self._log.exists():  # A test has closed it early.
            return
        for process in self.living():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.popen.wait()
        print(self.output)
        self._log.unlink()
