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

BASEMENT = """
[[floors]]
file = "{files}_Space.geojson"
where = {{ category = ["B029", "B021", "B025"] }}
obstacles = [{{ file = "{files}_Fixture.geojson" }}]

[[exits]]
area = [-12189.9, -34372.8, -12188.9, -34371.8]

[[crowds]]
count = 2000
area = [-12180, -34420, -12100, -34340]
"""
CROWD_LABEL, ACCENT = (0, 114, 178), (0, 98, 168)


def selection(sheet: Picture) -> Picture:
    return np.asarray(sheet[:, :, 0] == ACCENT[0], np.uint8)


def latency_ms(window: Window, sheet: Picture, to: tuple[int, int]) -> float:
    """It includes starting xdotool."""
    before = selection(sheet)
    began = time.perf_counter()
    window.mouse(*to)
    wait_for("the answer", lambda: not np.array_equal(selection(sheet), before), 0.001)
    return 1e3 * (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throng", default="target/release/throng")
    parser.add_argument("--drags", type=int, default=12)
    arguments = parser.parse_args()
    random.seed(1)
    files = Path(os.environ["THRONG_DATA"]).resolve() / "plans/geojson/ShinjukuTerminal_B1"
    with tempfile.TemporaryDirectory() as folder, open_desktop() as desktop:
        (Path(folder) / "basement.toml").write_text(BASEMENT.format(files=files.as_posix()))
        with desktop.start(arguments.throng, Path(folder), "edit", "basement.toml") as window:
            whole = window.pixels()
            wait_for("the plan", lambda: (whole[90:760, 190:960] == 255).all(axis=2).sum() > 5000)
            time.sleep(1)
            window.press("ctrl+a")
            time.sleep(1)
            print(np.argwhere((whole[90:760, 190:960] == ACCENT).all(axis=2)).mean(axis=0))


if __name__ == "__main__":
    main()
