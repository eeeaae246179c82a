"""A sign of life on the terminal, while long work goes on."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TimeElapsedColumn


@contextlib.contextmanager
def progress(doing: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with how much of `total` is done. Pipes and logs get nothing."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield lambda _: None
        return
    measure = (BarColumn(), "{task.percentage:.0f}%") if total else ()
    with Progress(
        doing, *measure, TimeElapsedColumn(), console=console, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total or 1)
        yield lambda done: bar.update(task, completed=done)
