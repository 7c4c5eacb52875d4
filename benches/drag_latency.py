"""Times how long `throng edit` takes from a move of the pointer to the pixels that answer it, under Xvfb.

It drags a crowd over the basement of Shinjuku station. Each drop starts a check, which runs during the next drag.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from pathlib import Path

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


def latency_ms(window: Window, sheet: Picture, to: tuple[float, float]) -> float:
    """The time until a row of pixels across the dragged thing changes. It includes starting xdotool."""
    before = sheet.copy()
    began = time.perf_counter()
    window.mouse(*to)
    wait_for("the answer", lambda: not np.array_equal(sheet, before), 0.001)
    return 1e3 * (time.perf_counter() - began)


def drag(window: Window, start: tuple[float, float], step: int, button: int) -> list[float]:
    """Drags to and fro, and lets go one step from the start."""
    x, y = start
    row = window.pixels()[round(y) - 2 : round(y) + 3, 190:960]
    window.mouse(x, y, "mousedown", button)
    times_ms = []
    for move in range(MOVES):
        time.sleep(random.uniform(0.15, 0.2))
        times_ms.append(latency_ms(window, row, (x + step * (2 - move % 2), y)))
    window.mouse(x + step, y, "mouseup", button)
    return times_ms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throng", default="target/release/throng")
    parser.add_argument("--drags", type=int, default=10)
    arguments = parser.parse_args()
    random.seed(1)
    files = Path(os.environ["THRONG_DATA"]).resolve() / "plans/geojson/ShinjukuTerminal_B1"
    with tempfile.TemporaryDirectory() as folder, open_desktop() as desktop:
        (Path(folder) / "basement.toml").write_text(BASEMENT.format(files=files.as_posix()))
        with desktop.start(arguments.throng, Path(folder), "edit", "basement.toml") as window:
            sheet = window.pixels()[90:760, 190:960]

            def people() -> NDArray[np.intp]:
                return np.argwhere(sheet[:, :, 2].astype(int) - sheet[:, :, 0] > 100)

            wait_for("the people", lambda: len(people()) > 100)
            y, x = people().mean(axis=0) + [90 + 25, 190 - 20]
            for name, button in [("the crowd", 1), ("the sheet", 3)]:
                times_ms: list[float] = []
                for number in range(arguments.drags):
                    step = -24 if number % 2 else 24
                    # Moving the crowd by a key starts a check also while the sheet is dragged.
                    window.press("Down" if number % 2 else "Up")
                    times_ms += drag(window, (x, y), step, button)
                    x += step
                times_ms.sort()
                usual, slow = statistics.median(times_ms), times_ms[int(0.95 * len(times_ms))]
                print(f"dragging {name}: median {usual:.0f} ms, 95 % {slow:.0f} ms, longest {times_ms[-1]:.0f} ms")


if __name__ == "__main__":
    main()
