"""The file of a route that is being taught. At every moment, it holds a whole route."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.paths.csv_path import csv_of
from ackermann_tools.paths.given_path import GivenPath


class RouteFile:
    """Creates the file, and refuses one that exists."""

    def __init__(self, file: Path) -> None:
        self.file = file
        if file.suffix.lower() != ".csv":
            raise AckermannError(f"{file}: a route is written as CSV, so end its name with .csv")
        try:
            file.touch(exist_ok=False)
        except FileExistsError:
            raise AckermannError(f"{file}: already exists; give another name") from None

    def write(self, path: GivenPath) -> None:
        """Replace all that was written, in one step."""
        with NamedTemporaryFile("w", dir=self.file.parent, suffix=".part", delete=False) as draft:
            draft.write(csv_of(path))
            draft.flush()
            os.fsync(draft.fileno())
        Path(draft.name).chmod(self.file.stat().st_mode)
        Path(draft.name).replace(self.file)

    def append(self, path: GivenPath) -> None:
        """Add the points of a path that has the same columns. A power cut loses none of them."""
        rows = csv_of(path).splitlines(keepends=True)[-len(path.points) :]
        with self.file.open("a") as file:
            file.writelines(rows)
            file.flush()
            os.fsync(file.fileno())
