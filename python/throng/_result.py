"""The results of a run or a study."""

import base64
import csv
import html
import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy
from numpy.typing import NDArray

from .errors import ThrongError

Table = dict[str, NDArray[Any]]

# Their values stay text even where they look like numbers, as the default names do.
_NAMES = {"crowd", "exit", "profile", "name", "zone", "floor", "home", "office", "building"}


class Folder:
    """The user's folder for results, or a temporary one that goes with this object."""

    def __init__(self, out: str | os.PathLike[str] | None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="throng-") if out is None else out).absolute()
        if out is None:
            weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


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
    """Each is read when it is asked for."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._names = sorted(path.stem for path in folder.path.glob("*.csv"))

    def __getitem__(self, name: str) -> Table:
        if name not in self._names:
            raise KeyError(f"there is no table {name!r}; the choices are: {', '.join(self._names)}")
        with (self._folder.path / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            columns = list(zip(*csv.reader(file), strict=True))
        return {column[0]: _column(column[0], column[1:]) for column in columns}

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<tables {', '.join(self._names)}>"


class Result:
    """What `run` and `study` return.

    Attributes:
        headline: One sentence on how it ended.
        summary: `summary.json` as a dict.
        tables: Each CSV file by its name, such as "people", as a dict of numpy columns. Empty numbers are NaN.
        folder: Where the files are. A temporary one lasts as long as this object.
    """

    def __init__(self, folder: Folder, headline: str, record: Callable[[], "Result"]) -> None:
        self.headline = headline
        self.folder = folder.path
        self.summary: dict[str, Any] = json.loads((folder.path / "summary.json").read_bytes())
        self.tables: Mapping[str, Table] = _Tables(folder)
        self._record = record
        self._recorded: Result | None = None

    def to_pedpy(self) -> tuple[Any, Any]:
        """PedPy's `TrajectoryData` and `WalkableArea`, of the first run if there are several.

        Unless it was run with `trajectories="sqlite"`, it is run again with them, which gives the same walks.
        """
        import pedpy

        file = self.folder / "trajectories.sqlite"
        if not file.exists():
            self._recorded = self._recorded or self._record()
            if (
                self._recorded.summary["people"] != self.summary["people"]
                or self._recorded.summary["simulated_s"] != self.summary["simulated_s"]
            ):
                raise ThrongError('the run did not repeat, so its inputs have changed\n  give it trajectories="sqlite"')
            file = self._recorded.folder / file.name
        return (
            pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=file),
            pedpy.load_walkable_area_from_jupedsim_sqlite(trajectory_file=file),
        )

    def __repr__(self) -> str:
        return f"<Result: {self.headline}>"

    def _repr_html_(self) -> str:
        parts = [f"<p><strong>{html.escape(self.headline)}</strong></p>"]
        if "variants" in self.summary:
            parts.append("<table><tr><th>Variant</th><th>Mean evacuation time, s</th><th>95th percentile, s</th></tr>")
            for variant in self.summary["variants"]:
                label = ", ".join(f"{key} = {value}" for key, value in variant["sweep"].items()) or "all runs"
                times = variant["evacuation_time_s"]
                cells = "".join(
                    f"<td>{times[key]:.1f}</td>" if times else "<td>unfinished</td>" for key in ("mean", "p95")
                )
                parts.append(f"<tr><td>{html.escape(label)}</td>{cells}</tr>")
            parts.append("</table>")
        picture = self.folder / ("overview.png" if "model" in self.summary else "flows.png")
        encoded = base64.b64encode(picture.read_bytes()).decode()
        parts.append(f'<img alt="The paths" width="720" src="data:image/png;base64,{encoded}">')
        return "".join(parts)
