"""The `ackermann` command. Exit status: 0 done, 1 a check failed, 2 bad input."""

import errno
import importlib
import pkgutil
import shlex
import signal
import sys
from typing import Any

import click

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.cli import verbs

_ONLY_FROM_PIP = {"mujoco", "numba", "rosbags"}


class _BadInput(click.ClickException):
    exit_code = 2


class _Verbs(click.Group):
    """A group that loads only the requested verb, and turns bad input into a short message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(verbs.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        verb: click.Command = getattr(
            importlib.import_module(f"{verbs.__name__}.{cmd_name}"), cmd_name
        )
        return verb

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["command"] = shlex.join(["ackermann", *args])
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # Unwind as on Ctrl-C, so that drafts are removed and workers are ended.
        before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        ctx.call_on_close(lambda: signal.signal(signal.SIGTERM, before))
        try:
            return super().invoke(ctx)
        except AckermannError as error:
            raise _BadInput(str(error)) from None
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            raise _BadInput(f"{error.format_message()} See `{command} --help`.") from None
        except OSError as error:
            if error.errno in (None, errno.EPIPE):  # Click ends quietly on a closed pipe.
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise _BadInput(f"{place}{error.strerror}") from None
        except ModuleNotFoundError as error:
            package = (error.name or "").partition(".")[0]
            if package not in _ONLY_FROM_PIP:
                raise
            raise _BadInput(
                f"this needs {package}, which only pip has: run `make setup` in the source folder,"
                " and use .venv/bin/ackermann"
            ) from None


@click.group("ackermann", cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Describe, simulate, check and calibrate a car-like robot."""
