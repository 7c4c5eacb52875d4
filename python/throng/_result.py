"""The results of a run or a study."""

import base64
import contextlib
import csv
import html
import io
import json
import os
import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from .errors import InputError, ThrongError

Table = dict[str, NDArray[Any]]

# Their values stay text even where they look like numbers, as the default names do.
_NAMES = {"crowd", "exit", "profile", "name", "zone", "floor", "home", "office", "building"}


class Folder:
    """The user's folder for results, or a temporary one that goes with this object."""

    def __init__(self, out: str | os.PathLike[str] | None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="throng-") if out is None else out).expanduser().absolute()
        if out is None:
            weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def _written_by_run(folder: Path) -> list[str]:
    """The names of a run's files, among which the user may keep others."""
    record = json.loads((folder / ".throng-files.json").read_bytes())
    return [name for name, entry in record["files"].items() if entry["command"] == "run"]


def _column(name: str, cells: tuple[str, ...]) -> NDArray[Any]:
    if name not in _NAMES:
        if cells and set(cells) <= {"true", "false"}:
            return numpy.array([cell == "true" for cell in cells])
        for kind in (int, float):
            try:
                return numpy.array([kind(cell or "nan") for cell in cells])
            except ValueError:
                continue
    # The files keep a spreadsheet from running a name by an apostrophe in front of it.
    guarded = [cell.startswith("'") and cell[1:].lstrip().startswith(tuple("=+-@")) for cell in cells]
    return numpy.array([cell[1:] if guard else cell for cell, guard in zip(cells, guarded, strict=True)], dtype=str)


class _Tables(Mapping[str, Table]):
    """The files are read at once, since a later run may replace them, and parsed when they are asked for."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self._files = {Path(name).stem: (folder / name).read_bytes() for name in names if name.endswith(".csv")}

    def __getitem__(self, name: str) -> Table:
        if name not in self._files:
            raise KeyError(f"there is no table {name!r}; the choices are: {', '.join(self)}")
        rows = csv.reader(io.StringIO(self._files[name].decode(), newline=""))
        return {column[0]: _column(column[0], column[1:]) for column in zip(*rows, strict=True)}

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"<tables {', '.join(self)}>"


class Result:
    """What `run` and `study` return. It can be pickled, without its files.

    Attributes:
        headline: One sentence on how it ended.
        summary: `summary.json` as a dict.
        tables: Each CSV file by its name, such as "people", as a dict of numpy columns. Empty numbers are NaN.
        folder: Where the files are. A temporary one lasts as long as this object.
    """

    def __init__(self, folder: Folder, headline: str, record: Callable[[], "Result"]) -> None:
        self.headline = headline
        self.folder = folder.path
        self._written = (folder.path / "summary.json").read_bytes()
        self.summary: dict[str, Any] = json.loads(self._written)
        names = _written_by_run(folder.path)
        self.tables: Mapping[str, Table] = _Tables(folder.path, names)
        self._picture = (folder.path / ("overview.png" if "model" in self.summary else "flows.png")).read_bytes()
        self._has_trajectories = "trajectories.sqlite" in names
        self._keep = folder
        self._record: Callable[[], Result] | None = record
        self._working_folder = Path.cwd()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_record": None}

    def _with_trajectories(self) -> "Result":
        is_there = self._has_trajectories and (self.folder / "trajectories.sqlite").exists()
        if is_there and (self.folder / "summary.json").read_bytes() == self._written:
            return self
        if self._record is not None:
            with contextlib.chdir(self._working_folder):
                again = self._record()
            if all(again.summary[key] == self.summary[key] for key in ("inputs_sha256", "device")):
                return again
        raise ThrongError("it has no trajectories, and its files or its device have changed\n  make the run again")

    def to_pedpy(self, floor: str | None = None) -> tuple[Any, Any]:
        """PedPy's `TrajectoryData` and `WalkableArea`, of the first run if there are several.

        Unless it was run with `trajectories="sqlite"`, it is run again with them, which gives the same walks.

        Args:
            floor: Of several, the one to take, with the stairs that lead down from it. PedPy knows no heights.
        """
        import pedpy

        floors = list(self.summary.get("floors", {}))
        if floor not in floors and (floor is not None or len(floors) > 1):
            raise InputError(f"floor={floor!r} names no floor, and PedPy takes one\n  give one of: {', '.join(floors)}")
        recorded = self._with_trajectories()
        with tempfile.TemporaryDirectory(prefix="throng-") as scratch:
            file = recorded.folder / "trajectories.sqlite"
            if len(floors) > 1:
                file = Path(shutil.copy(file, scratch))
                with contextlib.closing(sqlite3.connect(file)) as database, database:
                    database.execute("DELETE FROM trajectory_data WHERE floor != ?", [floor])
                    database.execute("DELETE FROM geometry WHERE floor != ?", [floor])
            return (
                pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=file),
                pedpy.load_walkable_area_from_jupedsim_sqlite(trajectory_file=file),
            )

    def __repr__(self) -> str:
        return f"<Result: {self.headline}>"

    def _repr_html_(self) -> str:
        parts = [f"<p><strong>{html.escape(self.headline)}</strong></p>"]
        if "variants" in self.summary:
            columns = ("Variant", "Mean evacuation time, s", "95th percentile, s", "Verdict")
            parts.append("<table><tr>" + "".join(f"<th>{column}</th>" for column in columns) + "</tr>")
            for variant in self.summary["variants"]:
                label = ", ".join(f"{key} = {value}" for key, value in variant["sweep"].items()) or "all runs"
                times, bounds = variant["evacuation_time_s"], variant.get("evacuation_bounds_s")
                cells = [
                    f"{times[key]:.1f}" if times else f"at least {bounds[key][0]:.1f}" if bounds else "none"
                    for key in ("mean", "p95")
                ]
                row = [html.escape(label), *cells, variant["verdict"] or ""]
                parts.append("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>")
            parts.append("</table>")
        encoded = base64.b64encode(self._picture).decode()
        parts.append(f'<img alt="The paths" width="720" src="data:image/png;base64,{encoded}">')
        return "".join(parts)
