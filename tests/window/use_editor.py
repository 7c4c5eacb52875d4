"""`throng edit` in a real window under Xvfb, with real clicks and keys.

THRONG_BIN names the binary. If THRONG_SCREENSHOT names a file, the finished drawing is saved there.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

sys.path.append(str(Path(__file__).parents[2] / "benches"))
from desktop import open_desktop, wait_for  # noqa: E402

THRONG = os.path.abspath(os.environ["THRONG_BIN"])
ROOM = """# A room
[[floors]]
area = [0, 0, 10, 8]

[[exits]]
area = [9.7, 3, 10, 5]

[[crowds]]
count = 20  # guests
area = [0, 0, 6, 8]
"""
WALLS = [[(0, 5), (7, 5), (7, 0)], [(0, 9), (24, 9)], [(8, 9), (8, 14)], [(16, 9), (16, 14)]]
DOORS = [(7, 3.5), (4, 9), (12, 9), (20, 9)]
EXITS = [(24, 7), (0, 3.5)]
DESKS = [((x, 5), (x + 2.5, 3.5)) for x in (10, 14, 18)]
INK, READY = (24, 29, 37), (0, 122, 94)
SHEET, VERDICT, CLOCK = np.s_[86:766, 188:968], np.s_[-40:, -300:], np.s_[:40, -112:]
OPEN_PICTURE, COPY_ABOVE = (40, 469), (132, 529)


def draw_scan(path):
    """An architect's drawing of 24 x 14 m, with a purple mark at each end of its long dimension."""
    picture = Image.new("RGB", (1500, 1000), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(24)

    def at(x, y):
        return 150 + 50 * x, 820 - 50 * y

    pen.rectangle([at(-0.3, 14.3), at(24.3, -0.3)], outline="#333", width=15)
    for wall in WALLS:
        pen.line([at(*corner) for corner in wall], "#333", 10)
    for name, spot in [("Meeting", (4, 13)), ("Office", (12, 13)), ("Kitchen", (20, 13)), ("Open plan", (15.5, 8.2))]:
        pen.text(at(*spot), name, "#333", font, "mm")
    for corner, opposite in DESKS:
        pen.rectangle([at(*corner), at(*opposite)], outline="#777", width=2)
    pen.line([at(0, -1.5), at(24, -1.5)], "#333", 2)
    pen.text(at(12, -2), "24.00", "#333", font, "mm")
    for x in (0, 24):
        pen.line([at(x, 0), at(x, -1.8)], "#333", 2)
        pen.circle(at(x, 0), 5, "#c0f")
    picture.save(path)


class Editing(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.desktop = cls.enterClassContext(open_desktop())

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, *arguments):
        self.window = self.enterContext(self.desktop.start(THRONG, self.folder, *arguments))
        return self.window

    def until(self, what, condition):
        wait_for(what, lambda: condition(self.window.pixels().copy()))

    def until_titled(self, title):
        wait_for(title, lambda: self.window.do("getwindowname") == f"{title} - Throng")

    def until_it_ends(self):
        self.until("the banner", lambda shot: (shot[44:70, 400:600] == INK).all(axis=2).sum() > 1000)

    def marks(self):
        """The pixels of the picture's two marks, once it has come to rest."""
        found = []
        self.window.mouse(600, 20)

        def have_settled(shot):
            red, green, blue = np.moveaxis(shot[SHEET].astype(int), 2, 0)
            spots = np.argwhere((blue > green + 70) & (red > green + 50))[:, ::-1] + [188.5, 86.5]
            ends = [spots[spots[:, 0] < 578], spots[spots[:, 0] >= 578]]
            found.append([end.mean(axis=0).tolist() for end in ends if len(end)])
            return len(found[-1]) == 2 and found[-6:] == found[-1:] * 6

        self.until("the picture", have_settled)
        return np.array(found[-1])

    def click(self, spot):
        self.window.mouse(*self.pixel(spot), "click", 1)

    def drag(self, start, end):
        self.window.mouse(*self.pixel(start), "mousedown", 1)
        self.window.mouse(*self.pixel(end), "mouseup", 1)

    def headless(self, *arguments):
        run = [THRONG, "run", *arguments]
        printed = subprocess.run(run, cwd=self.folder, capture_output=True, text=True, check=True).stdout
        return [line.split() for line in printed.splitlines() if "jam" not in line and "Results" not in line]

    def test_a_building_is_traced_from_an_empty_sheet_and_runs_as_it_does_headless(self):
        draw_scan(self.folder / "scan.png")
        window = self.start("edit")
        window.mouse(*OPEN_PICTURE, "click", 1)
        window.write("scan.png\n")
        for mark in self.marks():
            window.mouse(*mark, "click", 1)
        window.write("24\n")
        wait_for("the scale", lambda: "width = 30 " not in (self.folder / ".untitled.toml.unsaved").read_text())
        origin, end = self.marks()
        self.pixel = lambda spot: origin + np.array([spot[0], -spot[1]]) * (end[0] - origin[0]) / 24

        self.drag((0, 0), (24, 14))
        window.write("w")
        for wall in WALLS:
            for corner in wall:
                self.click(corner)
            window.press("Return")
        for key, spots in [("d", DOORS), ("x", EXITS)]:
            window.write(key)
            for spot in spots:
                self.click(spot)
        window.write("o")
        for desk in DESKS:
            self.drag(*desk)
        window.mouse(*COPY_ABOVE, "click", 1)
        window.write("s")
        self.drag((1, 1), (6, 1))
        window.write("o")
        self.drag((6, 0), (8, 5))
        window.press("ctrl+z", "c")
        self.drag((8, 1.5), (22, 7.5))
        window.press("Prior", "ctrl+c", "Next", "ctrl+v", "a", "ctrl+s")
        window.write("house\n")
        self.until_titled("house.toml")
        self.until("the verdict", lambda shot: (shot[VERDICT] == READY).all(axis=2).any())
        if "THRONG_SCREENSHOT" in os.environ:
            Image.fromarray(window.pixels().copy()).save(os.environ["THRONG_SCREENSHOT"])

        house = tomllib.loads((self.folder / "house.toml").read_text())
        self.assertEqual([floor["area"] for floor in house["floors"]], [[0, 0, 24, 14]] * 2)
        self.assertEqual([len(floor["obstacles"]) for floor in house["floors"]], [8, 8])
        self.assertEqual([exit["area"] for exit in house["exits"]], [[23.7, 6.4, 24, 7.6], [0, 2.9, 0.3, 4.1]])
        self.assertEqual([len(house[name]) for name in ("doors", "stairs", "crowds")], [8, 1, 2])
        self.assertAlmostEqual(house["floors"][0]["backdrop"]["width"], 30, delta=0.1)

        window.press("e")
        self.until("the run", lambda shot: (shot[770:790, 20:70] != shot[0, 0]).any())
        window.press(*["Up"] * 9)
        self.until_it_ends()
        viewed = [line.split() for line in window.close().splitlines()]
        self.assertEqual(viewed[0][:4], ["Complete:", "100", "people", "left"])
        self.assertEqual(viewed, self.headless("house.toml"))
        self.assertEqual(sorted(os.listdir(self.folder)), ["house-results", "house.toml", "scan.png"])

    def test_a_killed_window_loses_no_work_and_a_text_editors_change_is_kept(self):
        scenario = self.folder / "room.toml"
        scenario.write_text(ROOM)
        window = self.start("view", "room.toml", "--paused")
        window.press("e")
        self.until_titled("room.toml")
        self.until("the verdict", lambda shot: (shot[VERDICT] == READY).all(axis=2).any())
        window.write("o7,1\n1x2\n")
        self.until_titled("room.toml (unsaved)")
        # With the pointer off the sheet, what is pasted goes where it was cut.
        window.mouse(600, 20, "key", "ctrl+x")
        self.until_titled("room.toml")
        window.press("ctrl+v")
        self.until_titled("room.toml (unsaved)")
        window.process.send_signal(signal.SIGKILL)
        window.process.wait()
        wait_for("the window to go", lambda: not window.do("getwindowname"))
        self.assertEqual(scenario.read_text(), ROOM)

        window = self.start("edit", "room.toml")
        scenario.write_text(ROOM.replace("20", "25"))
        window.press("alt+F4")
        self.until("the question", lambda shot: shot[20, 600].max() < 200)
        window.press("Return")
        self.assertEqual(window.process.wait(timeout=60), 0)
        obstacles = "obstacles = [\n    [7, 1, 8, 3],\n]\n\n[[exits]]"
        self.assertEqual(scenario.read_text(), ROOM.replace("20", "25").replace("\n[[exits]]", obstacles))

    def test_another_model_is_tried_and_its_report_opened(self):
        (self.folder / "room.toml").write_text(ROOM)
        opener = self.folder / "xdg-open"
        opener.write_text('#!/bin/sh\necho "$1" > "$(dirname "$0")/opened"\n')
        opener.chmod(0o755)
        self.addCleanup(self.desktop.environment.update, PATH=self.desktop.environment["PATH"])
        self.desktop.environment["PATH"] = f"{self.folder}:{os.environ['PATH']}"
        window = self.start("view", "room.toml", "--speed", "max")
        self.until_it_ends()
        ended = window.pixels()[CLOCK].copy()
        window.mouse(1130, 590, "click", 1)
        self.until("the list", lambda shot: (shot[150:550, 1020:1100] == (0, 98, 168)).all(axis=2).sum() > 1200)
        window.mouse(1100, 250, "click", 1)
        self.until("another time", lambda shot: not np.array_equal(shot[CLOCK], ended))
        self.until_it_ends()
        window.mouse(1070, 726, "click", 1)
        wait_for("the browser", (self.folder / "opened").exists)
        *figures, tried = window.close().splitlines()
        model = tried.split("--model ")[1]
        self.assertEqual([line.split() for line in figures], self.headless("room.toml", "--model", model))
        page = Path((self.folder / "opened").read_text().strip())
        self.assertEqual(page, (self.folder / "room-window-results" / "report.html").resolve())
        reported, headless = (
            json.loads((self.folder / name / "summary.json").read_text()) for name in (page.parent, "room-results")
        )
        self.assertEqual((reported["inputs_sha256"], reported["exits"]), (headless["inputs_sha256"], headless["exits"]))


if __name__ == "__main__":
    unittest.main()
