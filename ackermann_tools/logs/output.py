"""Writes results: all files or none, and never over a file that the user made or edited."""

import atexit
import contextlib
import hashlib
import itertools
import os
import uuid
from collections.abc import Mapping
from pathlib import Path

from ackermann_kinematics.errors import AckermannError

_LEDGER = ".ackermann-written"
"""The digests of the files that we wrote in a folder. Only those may be replaced."""

_claims: dict[Path, contextlib.ExitStack] = {}
"""For each folder that `output_folder` made, what removes it if nothing is written into it."""


def output_folder(out: Path | None, verb: str) -> Path:
    """The folder that was asked for, or the first free one of runs/VERB-1, runs/VERB-2, ...

    A numbered folder is made at once, so that runs which start together get different ones.
    """
    if out:
        return out
    runs, undo = Path("runs"), contextlib.ExitStack()
    atexit.register(undo.close)
    try:
        _make(runs, undo)
        numbered = (runs / f"{verb}-{number}" for number in itertools.count(1))
        folder = next(each for each in numbered if _make(each, undo))
    except OSError as error:
        raise AckermannError(f"{runs}: {error.strerror}; nothing was written") from None
    _claims[folder] = undo
    return folder


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    """Write all the files or none. After a failure, such as a full disk, nothing has changed."""
    ledger = folder / _LEDGER
    ours = set(ledger.read_text("ascii").split()) if ledger.exists() else set()
    contents = {folder / name: text.encode() for name, text in files.items()}
    for path in filter(Path.exists, contents):
        if _digest(path.read_bytes()) not in ours:
            raise AckermannError(
                f"{path}: is a file of yours, or has been edited; move it, or choose another --out"
            )
    digests = "\n".join(sorted(ours.union(map(_digest, contents.values()))))
    # The ledger is replaced first, so that whatever follows it counts as ours.
    with _claims.pop(folder, contextlib.nullcontext()):
        _replace({ledger: digests.encode(), **contents})


def write_new(path: Path, text: str) -> None:
    """Write a file that is not there yet, whole or not at all."""
    if os.path.lexists(path):
        raise AckermannError(f"{path}: already exists; choose another name")
    path.parent.resolve(strict=True)  # A mistyped folder is not made.
    _replace({path: text.encode()})


def _replace(contents: Mapping[Path, bytes]) -> None:
    """Write a draft beside each file, and rename them once all are on the disk."""
    drafts = {}
    with contextlib.ExitStack() as undo:
        try:
            for path, content in contents.items():
                target = path.resolve()
                for folder in reversed(target.parents):
                    if not folder.exists():
                        _make(folder, undo)
                drafts[path] = target.with_name(f".ackermann-draft-{uuid.uuid4().hex}")
                with drafts[path].open("xb") as file:
                    undo.callback(drafts[path].unlink, missing_ok=True)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            place = path.parent if path.name == _LEDGER else path
            raise AckermannError(f"{place}: {error.strerror}; nothing was written") from None
        for path, draft in drafts.items():
            draft.replace(path.resolve())
        undo.pop_all()


def _make(folder: Path, undo: contextlib.ExitStack) -> bool:
    """Make the folder, and say whether it is new."""
    try:
        folder.mkdir()
    except FileExistsError:
        return False
    undo.callback(_remove_if_empty, folder.resolve())
    return True


def _remove_if_empty(folder: Path) -> None:
    """Remove the folder, unless another run has begun to use it."""
    with contextlib.suppress(OSError):
        folder.rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
