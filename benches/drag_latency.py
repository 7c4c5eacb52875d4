"""Times how long `throng edit` takes from a move of the pointer to the pixels that answer it, under Xvfb.

It drags a crowd over the basement of Shinjuku station. A change before each drag starts a check.
"""

import argparse
import functools
import itertools
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from desktop import Picture, Window, open_desktop, wait_for
from numpy.typing import NDArray

BASEMENT = """
[[floors]]
file = "{files}_Space.geojson"
where = {{ category = ["B029", "B021", "B025"] }}
obstacles = [{{ file = "{files}_Fixture.geojson" }}]

[[exits]]
area = [-12160, -34385, -12156, -34381]

[[crowds]]
count = 2000
area = [-12180, -34420, -12100, -34340]
"""
MOVES = 6
# Snapping keeps the crowd within this many pixels of the pointer.
SNAP_PX = 10


class Move(NamedTuple):
    latency_ms: float
    was_checking: bool


def outline(picture: Picture) -> NDArray[np.intp]:
    """The columns that have some of the selection's outline, from the left."""
    return np.flatnonzero(((picture[:, :, 0] == 0) & (picture[:, :, 1] == 98)).any(axis=0))


def has_edge_at(row: Picture, column: int) -> bool:
    return bool((abs(outline(row)[:1] - column) <= SNAP_PX).any())


def is_checking(window: Window) -> bool:
    """Only the threads that check have the idle policy."""
    states = subprocess.check_output(["ps", "-Lo", "state=,cls=", str(window.process.pid)], text=True)
    return ["R", "IDL"] in map(str.split, states.splitlines())


def drag(window: Window, start: tuple[float, float], step: int, button: int, is_steady: bool) -> Iterator[Move]:
    """Drags to and fro, and back to the start. In a steady drag each timed move ends a run of others."""
    x, y = start
    row = window.pixels()[round(y) - 2 : round(y) + 3, 190:960]
    edge = int(outline(row)[0])
    window.mouse(x, y, "mousedown", button)
    for move in range(MOVES):
        for lead in range(random.randint(4, 9) if is_steady else 0):
            window.mouse(x - step * (1 + lead / 4), y, "sleep", 0.01)
        shift, began = step * (2 - move % 2), time.perf_counter()
        window.mouse(x + shift, y)
        wait_for("the answer", functools.partial(has_edge_at, row, edge + shift), 0.001)
        yield Move(1e3 * (time.perf_counter() - began), is_checking(window))
        time.sleep(random.uniform(0.05, 0.1))
    # Letting go would snap the crowd elsewhere, and it would drift from under the pointer.
    window.mouse(x, y, "key", "Escape", "mouseup", button)
    wait_for("the way back", functools.partial(has_edge_at, row, edge))
    time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throng", default="target/release/throng")
    parser.add_argument("--drags", type=int, default=10)
    parser.add_argument("--zoom", type=int, default=0, help="notches of the wheel; beyond 6 the outline is out of view")
    arguments = parser.parse_args()
    random.seed(1)
    files = Path(os.environ["THRONG_DATA"]).resolve() / "plans/geojson/ShinjukuTerminal_B1"
    with tempfile.TemporaryDirectory() as folder, open_desktop() as desktop:
        (Path(folder) / "basement.toml").write_text(BASEMENT.format(files=files.as_posix()))
        with desktop.start(arguments.throng, Path(folder), "edit", "basement.toml") as window:
            sheet = window.pixels()[90:760, 190:960]

            def crowd() -> NDArray[np.intp]:
                return np.argwhere(sheet[:, :, 2].astype(int) - sheet[:, :, 0] > 100)

            wait_for("the crowd", lambda: len(crowd()) > 100)
            y, x = crowd().mean(axis=0) + [90 + 25, 190 - 20]
            window.mouse(x, y, "click", 1)
            wait_for("the selection", lambda: outline(sheet).size)
            window.mouse(x, y, *["click", 4] * arguments.zoom)
            time.sleep(1)
            wait_for("the people", lambda: not is_checking(window))
            for (name, button), is_steady in itertools.product([("the crowd", 1), ("the sheet", 3)], [False, True]):
                moves: list[Move] = []
                for number in range(arguments.drags):
                    step = -24 if number % 2 else 24
                    # Moving the crowd by a key starts a check.
                    window.press("Down" if number % 2 else "Up")
                    moves += drag(window, (x, y), step, button, is_steady)
                times_ms = sorted(move.latency_ms for move in moves)
                usual, slow = statistics.median(times_ms), times_ms[int(0.95 * len(times_ms))]
                case = f"{name}, {'steadily' if is_steady else 'by single moves'}"
                print(f"{case}: median {usual:.0f} ms, 95 % {slow:.0f} ms, longest {times_ms[-1]:.0f} ms", end="; ")
                print(f"{sum(move.was_checking for move in moves)} of {len(moves)} moves during a check")


if __name__ == "__main__":
    main()
