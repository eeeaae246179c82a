"""Writing results without ever writing over a file of the user's."""

import hashlib
import itertools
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
    """Write all the files, or none."""
    ledger = folder / _LEDGER
    ours = set(ledger.read_text("ascii").split()) if ledger.exists() else set()
    contents = {folder / name: text.encode() for name, text in files.items()}
    for path in filter(Path.exists, contents):
        if _digest(path.read_bytes()) not in ours:
            raise AckermannError(
                f"{path}: is a file of yours, or has been edited; move it, or choose another --out"
            )
    folder.mkdir(parents=True, exist_ok=True)
    ledger.write_text("\n".join(sorted(ours.union(map(_digest, contents.values())))), "ascii")
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
