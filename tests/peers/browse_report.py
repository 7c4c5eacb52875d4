"""The report works in headless Chromium: offline, with its replay, in print, and with hostile names.

THRONG_BIN names the binary. `chromium` must be on the path.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import sync_playwright

NAME = "</script></title><img src=x onerror=alert(1)>& \"{{ 7 * 7 }}'"
SCENARIO = """
name = NAME
floors = [{ area = [0, 0, 12, 8], obstacles = [[6, 0, 6.2, 3.6], [6, 4.4, 6.2, 8]] }]
exits = [{ name = NAME, area = [11.5, 0, 12, 8] }]
profiles = [{ name = NAME, like = "adults" }]
crowds = [{ name = NAME, count = 60, area = [0, 0, 5, 8], profile = NAME }]
lines = [{ name = NAME, from = [6.1, 3], to = [6.1, 5] }]
zones = [{ name = NAME, area = [4, 3, 6, 5] }]
""".replace("NAME", json.dumps(NAME))
TWO_FLOORS = """
floors = [{ name = "ground", area = [0, 0, 20, 6] }, { name = "first", area = [0, 0, 20, 6], elevation = 3 }]
exits = [{ floor = "ground", area = [0, 0, 0.5, 6] }]
crowds = [{ floor = "ground", count = 3, area = [2, 0, 8, 6] }, { floor = "first", count = 20 }]
[[stairs]]
bottom = { floor = "ground", from = [10, 0], to = [10, 2] }
top = { floor = "first", from = [15, 0], to = [15, 2] }
"""
# The mean x of the pixels in the first crowd's colour, as a share of the width, or null without any.
CROWD_CENTRE = """canvas => {
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    let count = 0, sum = 0;
    for (let at = 0; at < pixels.length; at += 4) {
        if (pixels[at] === 31 && pixels[at + 1] === 104 && pixels[at + 2] === 190) {
            count += 1;
            sum += (at / 4) % canvas.width;
        }
    }
    return count ? sum / count / canvas.width : null;
}"""


def throng(*arguments):
    subprocess.run([os.environ["THRONG_BIN"], *arguments], check=True, capture_output=True)


class BrowseReport(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (cls.folder / "door.toml").write_text(SCENARIO, encoding="utf-8")
        throng("run", cls.folder / "door.toml", "--trajectories", "txt", "--out", cls.folder / "run")
        cls.summary = json.loads((cls.folder / "run" / "summary.json").read_bytes())
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

    def open(self, folder):
        """Opens a copy of the report with nothing beside it, and fails the test on any error or request."""
        alone = Path(self.enterContext(tempfile.TemporaryDirectory())) / "report.html"
        shutil.copy(self.folder / folder / "report.html", alone)
        page = self.browser.new_context(offline=True).new_page()
        events = []
        for kind in ["pageerror", "dialog"]:
            page.on(kind, lambda event: events.append(event))
        page.on("console", lambda message: message.type != "error" or events.append(message))
        page.on("request", lambda request: request.url == alone.as_uri() or events.append(request))
        page.goto(alone.as_uri())
        self.addCleanup(lambda: self.assertEqual(events, []))
        self.assertTrue(page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"))
        return page

    def test_it_opens_with_the_verdict(self):
        page = self.open("run")
        self.assertEqual(page.inner_text("h1"), NAME)
        self.assertIn(f"{self.summary['evacuation_time_s']:.1f} s", page.inner_text(".facts"))
        self.assertIn("“design”", page.inner_text(".cautions"))
        self.assertEqual(page.locator("caption").all_inner_texts()[:2], ["Exit use", "Worst jams"])
        self.assertEqual(page.locator("h2").all_inner_texts(), ["Curves", "Measures", "Maps", "Replay", "Inputs"])
        self.assertEqual([page.locator(tag).count() for tag in ["svg", "img", "script"]], [7, 8, 3])
        self.assertEqual(page.inner_text("pre").strip(), SCENARIO.strip())

    def test_the_slider_moves_the_crowd_to_the_door_and_out(self):
        page = self.open("run")
        centres = []
        for time_s in [0, 15, self.summary["simulated_s"]]:
            page.locator("input").fill(f"{time_s:g}")
            centres.append(page.locator("canvas").evaluate(CROWD_CENTRE))
        self.assertLess(centres[0], 0.3)
        self.assertGreater(centres[1], 0.4)
        self.assertEqual(page.inner_text("output").split()[0], f"{self.summary['simulated_s']:.1f}")
        self.assertTrue(centres[2] is None or centres[2] > 0.85, centres)

    def test_play_runs_to_the_end_and_the_view_can_change(self):
        page = self.open("run")
        whole = page.locator("canvas").evaluate(CROWD_CENTRE)
        page.locator("canvas").click(position={"x": 100, "y": 300})
        self.assertGreater(page.locator("canvas").evaluate(CROWD_CENTRE), whole + 0.1)
        page.select_option("[name=colour]", "speed")
        self.assertIsNone(page.locator("canvas").evaluate(CROWD_CENTRE))
        page.select_option("[name=pace]", "64")
        page.click("button")
        page.locator("output", has_text=f"{self.summary['simulated_s']:.1f} s").wait_for()
        page.locator("button", has_text="Play").wait_for()

    def test_it_prints_on_a_few_pages_and_fits_a_phone(self):
        page = self.open("run")
        self.assertIn(page.pdf(format="A4").count(b"/Type /Page\n"), range(3, 8))
        page.set_viewport_size({"width": 400, "height": 800})
        self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), 400)
        page.emulate_media(media="print")
        self.assertFalse(page.locator("canvas").is_visible())

    def test_the_replay_shows_one_floor_at_a_time(self):
        (self.folder / "floors.toml").write_text(TWO_FLOORS, encoding="utf-8")
        throng("run", self.folder / "floors.toml", "--out", self.folder / "floors")
        page = self.open("floors")
        shown = {}
        for floor in ["ground", "first"]:
            page.select_option("[name=floor]", floor)
            shown[floor] = page.inner_text("output")
        self.assertEqual(shown, {"ground": "0.0 s, 3 shown", "first": "0.0 s, 20 shown"})

    def test_recordings_and_their_comparison_have_reports_too(self):
        paths = shutil.copy(self.folder / "run" / "trajectories.txt", self.folder / "<b>paths.txt")
        throng("analyze", paths, paths, "--scenario", self.folder / "door.toml", "--out", self.folder / "both")
        page = self.open("both")
        self.assertEqual(page.inner_text("h1"), "<b>paths.txt (1) and <b>paths.txt (2)")
        self.assertEqual(page.locator("img").count(), 12)
        self.assertEqual(self.open("both/1").inner_text("output"), "0.0 s, 60 shown")


if __name__ == "__main__":
    unittest.main()
