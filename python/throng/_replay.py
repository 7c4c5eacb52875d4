"""The trajectories of a simulation that was stepped, from making its run again."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy

from . import _throng
from .errors import InputError, ThrongWarning

Change: TypeAlias = Callable[[_throng.Simulation], object]


def replayed(
    original: _throng.Simulation, changes: Sequence[tuple[int, Change]], steps: int, floor: str | None, fps: float
) -> tuple[Any, Any]:
    """PedPy's `TrajectoryData` and `WalkableArea` for the first `steps`. Each change comes with its step."""
    import pandas
    import pedpy
    import shapely

    areas = dict(original.walkable_areas())
    if floor not in areas and (floor is not None or len(areas) > 1):
        raise InputError(f"floor={floor!r} names no floor, and PedPy takes one\n  give one of: {', '.join(areas)}")
    if not 0.001 <= fps <= 1000:
        raise InputError(f"fps={fps} is out of range\n  give 0.001 to 1000")
    time_step = original.progress()[2]
    apart = max(1, round(1 / (fps * time_step)))
    due = defaultdict(list)
    for step, change in changes:
        due[step].append(change)

    native, done, frames = original.again(), 0, []
    for step in sorted({*range(0, steps + 1, apart), *due}):
        native.step(step - done)
        done = step
        for change in due[step]:
            with warnings.catch_warnings(action="ignore", category=ThrongWarning):
                change(native)
        if step % apart == 0:
            ids, positions, _ = native.motion()
            rows = numpy.column_stack([numpy.frombuffer(ids, numpy.uint32), numpy.frombuffer(positions).reshape(-1, 2)])
            rows = rows[numpy.array(native.labels()[1], dtype=str) == floor] if len(areas) > 1 else rows
            frames.append(numpy.insert(rows, 1, step // apart, axis=1))
    table = pandas.DataFrame(numpy.concatenate(frames), columns=["id", "frame", "x", "y"])
    table = table.astype({"id": "int64", "frame": "int64"}).sort_values(["id", "frame"], ignore_index=True)
    ground = shapely.from_wkt(areas[floor] if floor is not None else next(iter(areas.values())))
    return pedpy.TrajectoryData(data=table, frame_rate=1 / (apart * time_step)), pedpy.WalkableArea(ground)
