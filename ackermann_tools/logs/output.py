"""Writing results: all or nothing, and never over a file of the user's."""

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


def output_folder(out: Path | None, verb: str) -> Path:
    """The folder that was asked for, or the first free one of runs/VERB-1, runs/VERB-2, ..."""
    numbered = (Path("runs", f"{verb}-{number}") for number in itertools.count(1))
    return out or next(folder for folder in numbered if not folder.exists())


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    """Write all the files, or none: even on a full disk, the folder is then as it was."""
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
                        folder.mkdir(exist_ok=True)
                        undo.callback(_remove_if_empty, folder)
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


def _remove_if_empty(folder: Path) -> None:
    """Another run may have begun to use it."""
    with contextlib.suppress(OSError):
        folder.rmdir()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
