"""A simulation under the caller's control."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _throng
from ._replay import Change, replayed
from ._scenario import Source, plain, read
from .errors import InputError

T = TypeVar("T")


def _ids(ids: ArrayLike) -> list[int]:
    numbers = numpy.ravel(ids)
    if numbers.size and (numbers.dtype.kind not in "iu" or numbers.min() < 0 or numbers.max() >= 2**32):
        raise InputError("these are not ids\n  give some of `ids`, as in simulation.ids[mask]")
    return [int(number) for number in numbers]


class Simulation:
    """A plan or a city that advances only when told to. The other arguments are those of `run`.

    Its arrays have a row for each person who is present, in the order of `ids`. They are read-only, and do not change
    when the simulation goes on. Long calls release the GIL and answer Ctrl-C, after which it can go on.

    Args:
        goals: The exits that `set_goal` may name. By default they are all, if there are no more than eight.
    """

    def __init__(
        self,
        scenario: Source,
        *,
        seed: int | None = None,
        model: str | None = None,
        duration: float | None = None,
        set: Mapping[str, Any] | None = None,
        goals: Iterable[str] | None = None,
        device: str | None = None,
        allow_sql: bool = False,
    ) -> None:
        names = [goals] if isinstance(goals, str) else None if goals is None else list(goals)
        given = read(scenario, seed, model, duration, set, allow_sql)
        self._native: _throng.Simulation | _throng.CitySimulation = (
            _throng.CitySimulation(given, device) if given.is_city() else _throng.Simulation(given, names, device)
        )
        self._changes: list[tuple[int, Change]] = []
        self._motion: list[bytes] | None = None
        self._bodies: list[bytes] | None = None
        self._owed_s = 0.0

    def _plan(self) -> _throng.Simulation:
        if isinstance(self._native, _throng.CitySimulation):
            raise InputError(
                "a city does not have this\n"
                "  it can be stepped, and has ids, positions, velocities, headings, states, groups and modes"
            )
        return self._native

    def _change(self, change: Callable[[_throng.Simulation], T]) -> T:
        """Makes a change, and notes it for `to_pedpy` once it has been taken."""
        self._motion = self._bodies = None
        outcome = change(self._plan())
        self._changes.append((self._steps_done(), change))
        return outcome

    def _steps_done(self) -> int:
        return round(self.time / self.time_step)

    def _read(self, column: int) -> bytes:
        self._motion = motion = self._motion or self._native.motion()
        return motion[column]

    def _read_bodies(self, column: int) -> bytes:
        self._bodies = bodies = self._bodies or self._plan().bodies()
        return bodies[column]

    def step(self, steps: int = 1) -> str:
        """Advances by exactly so many time steps, also past the end of the run. Returns `status`."""
        if not 0 <= steps < 2**32:
            raise InputError(f"{steps} steps are out of range\n  a simulation only goes forwards")
        self._motion = self._bodies = None
        self._native.step(steps)
        return self.status

    def advance(self, seconds: float) -> str:
        """The same for the nearest whole number of steps. What is left over counts in the next call."""
        if not 0 <= seconds < math.inf:
            raise InputError(f"{seconds} s are out of range\n  a simulation only goes forwards, by a finite time")
        steps, rest = divmod(self._owed_s + seconds + self.time_step / 2, self.time_step)
        self._owed_s = rest - self.time_step / 2
        return self.step(int(steps))

    def finish(self) -> str:
        """Advances until the run completes, stalls or reaches its time limit. Returns `status`."""
        self._motion = self._bodies = None
        self._native.step(None)
        return self.status

    @property
    def status(self) -> str:
        """One of "running", "complete", "stalled" and "time-limit"."""
        return self._native.progress()[0]

    @property
    def time(self) -> float:
        """In s, and in a city from the first midnight."""
        return self._native.progress()[1]

    @property
    def time_step(self) -> float:
        """In s."""
        return self._native.progress()[2]

    @property
    def ids(self) -> NDArray[numpy.uint32]:
        """From 1, ascending."""
        return numpy.frombuffer(self._read(0), numpy.uint32)

    @property
    def positions(self) -> NDArray[numpy.float64]:
        """Rows of x and y, in m."""
        return numpy.frombuffer(self._read(1), numpy.float64).reshape(-1, 2)

    @property
    def velocities(self) -> NDArray[numpy.float32]:
        """Rows of x and y, in m/s."""
        return numpy.frombuffer(self._read(2), numpy.float32).reshape(-1, 2)

    @property
    def headings(self) -> NDArray[numpy.float32]:
        """Unit vectors in the way that each one faces. In a city that is the way they move, or zero if they do not."""
        if isinstance(self._native, _throng.CitySimulation):
            speeds = numpy.linalg.norm(self.velocities, axis=1, keepdims=True)
            return numpy.asarray(self.velocities / numpy.maximum(speeds, 1e-6), numpy.float32)
        return numpy.frombuffer(self._read_bodies(0), numpy.float32).reshape(-1, 2)

    @property
    def radii(self) -> NDArray[numpy.float32]:
        """Of the bodies, in m."""
        return numpy.frombuffer(self._read_bodies(1), numpy.float32)

    @property
    def groups(self) -> NDArray[numpy.uint32]:
        """The number of each one's group, or in a city of their community. It is 0 for those who have none."""
        if isinstance(self._native, _throng.CitySimulation):
            return numpy.array(self._native.communities(), numpy.uint32)
        return numpy.frombuffer(self._read_bodies(2), numpy.uint32)

    @property
    def states(self) -> NDArray[numpy.str_]:
        """The state that each one's behaviour or model names, or else "". In a city, what they are doing."""
        return numpy.array(self._native.states(), dtype=str)

    @property
    def modes(self) -> NDArray[numpy.str_]:
        """In a city "foot", "bicycle", "car" or "transit", or "" for those indoors. On a plan, all are "foot"."""
        modes = self._native.modes() if isinstance(self._native, _throng.CitySimulation) else ["foot"] * len(self.ids)
        return numpy.array(modes, dtype=str)

    @property
    def crowds(self) -> NDArray[numpy.str_]:
        """The name of each one's crowd. It is slower to read than the positions."""
        return numpy.array(self._plan().labels()[0], dtype=str)

    @property
    def floors(self) -> NDArray[numpy.str_]:
        """The same for their floor."""
        return numpy.array(self._plan().labels()[1], dtype=str)

    @property
    def summary(self) -> dict[str, Any]:
        """The answers so far, as `summary.json` would hold them, but for the jams and the timing."""
        summary: dict[str, Any] = json.loads(self._plan().summary())
        return summary

    def add(self, crowd: str, positions: Any) -> NDArray[numpy.uint32]:
        """Adds people of one of the scenario's crowds, which may have `count = 0`, and returns their ids.

        `positions` are rows of x and y, one such row, or shapely points. Each call waits for the device,
        so add many at once.
        """
        rows = numpy.asarray(plain(positions, "positions"), dtype=float)
        if rows.size and (rows.shape[-1:] != (2,) or rows.ndim > 2):
            raise InputError(f"positions have the shape {rows.shape}\n  give rows of x and y")
        listed = rows.reshape(-1, 2).tolist()
        first = self._change(lambda native: native.add(crowd, listed))
        return numpy.arange(first, first + rows.size // 2, dtype=numpy.uint32)

    def remove(self, ids: ArrayLike) -> None:
        """Takes people out. They count as having left, but at no exit. Nobody can be taken from a queue or a lift."""
        chosen = _ids(ids)
        self._change(lambda native: native.remove(chosen))

    def set_goal(self, ids: ArrayLike, exit: Any) -> None:
        """Sends people and their companions straight to an exit, or to a point of their floor, where they wait.

        `exit` is an exit's name, or x and y, or a shapely point. `None` lets those who were sent to a point go on.
        """
        chosen = _ids(ids)
        if isinstance(exit, str):
            return self._change(lambda native: native.set_goal(chosen, exit))
        point = None if exit is None else numpy.ravel(numpy.asarray(plain(exit, "the goal"), dtype=float)).tolist()
        if point is not None and len(point) != 2:
            raise InputError(f"the goal has {len(point)} numbers\n  give an exit's name, or one point as x and y")
        self._change(lambda native: native.set_goal_point(chosen, point))

    def set_speed(self, ids: ArrayLike, speed: float) -> None:
        """Gives people another free speed, in m/s. With 0 they stand until they are given another."""
        if numpy.ndim(speed):
            raise InputError("there are several speeds\n  give one number, and call set_speed once for each speed")
        chosen, value = _ids(ids), float(speed)
        self._change(lambda native: native.set_speed(chosen, value))

    def to_pedpy(self, floor: str | None = None, fps: float = 10) -> tuple[Any, Any]:
        """PedPy's `TrajectoryData` and `WalkableArea`, from the start until now.

        Nothing is recorded while stepping. The run is made again with all that was done to it, and comes out the same.

        Args:
            floor: Of several, the one to take, with the stairs that lead down from it.
            fps: The frames per second, which are rounded to a whole number of steps apart.
        """
        return replayed(self._plan(), self._changes, self._steps_done(), floor, fps)

    def open(self, name: str) -> None:
        """Opens an exit or a door."""
        self._change(lambda native: native.set_open(name, True))

    def shut(self, name: str) -> None:
        """Shuts an exit or a door, and everyone finds another way."""
        self._change(lambda native: native.set_open(name, False))

    def __repr__(self) -> str:
        status, time, _, entered, left = self._native.progress()
        return f"<Simulation: {status} at {time:.2f} s, {entered - left} inside, {left} left>"
