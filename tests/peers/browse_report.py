"""Reports work in headless Chromium: offline, with their replay, in print, on a phone, and with hostile names.

THRONG_BIN names the binary. `chromium` and `pdftotext` must be on the path.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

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
GAP = """
floors = [{ area = [0, 0, 8, 5], obstacles = [[4, 0, 4.2, 1.9], [4, 3.1, 4.2, 5]] }]
exits = [{ area = [7.5, 0, 8, 5] }]
crowds = [{ count = 20, area = [0, 0, 3.5, 5] }]
lines = [{ name = "gap", from = [4.1, 1.9], to = [4.1, 3.1] }]
"""
PICTURE = "canvas => canvas.toDataURL()"
# The mean x of the pixels in one colour, as a share of the width, or null without any.
CENTRE = """canvas => {
    const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    let count = 0, sum = 0;
    for (let at = 0; at < pixels.length; at += 4) {
        if (pixels.subarray(at, at + 3).join() === "COLOUR") {
            count += 1;
            sum += (at / 4) % canvas.width;
        }
    }
    return count ? sum / count / canvas.width : null;
}"""
CROWD_CENTRE, JAM_CENTRE = (CENTRE.replace("COLOUR", colour) for colour in ["31,104,190", "192,0,95"])

MEAN_RED = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    .reduce((sum, value, at) => (at % 4 ? sum : sum + value), 0) / canvas.width / canvas.height"""
# The captions of the tables that reach past the window, or past their own frame.
CUT_TABLES = """() => [...document.querySelectorAll("table")].filter(table =>
    table.getBoundingClientRect().right > Math.min(innerWidth, table.parentNode.getBoundingClientRect().right) + 1
).map(table => table.caption.textContent)"""
# The 178 mm that the margins leave of A4, in CSS pixels.
A4_WIDTH = 672
PHONE_WIDTH = 390
MODELS = "walker,social-force,vision,learned,bearing,anticipation,steering,step-choice,orca,collision-free-speed"
# Twelve people go from one sight to another.
PHOTOS = "user,time,lat,lon\n" + "".join(
    f"{user},2012-04-03T1{sight}:00:00Z,51.05{sight},13.741\n" for user in range(12) for sight in [1, 2]
)
# The command that makes each kind of report. The second and third read what the first has written.
COMMANDS = {
    "run": "run door.toml --trajectories txt",
    "recording": "analyze run/trajectories.txt --scenario door.toml",
    "recordings": "analyze run/trajectories.txt run/trajectories.txt --scenario door.toml",
    "models": f"compare gap.toml --models {MODELS}",
    "ensemble": "run floors.toml --seeds 3 --sweep crowds.1.count=3,6",
    "case": "run office.toml --set crowds.staff.count=20 --seeds 2",
    "city": "run commuting.toml --set city.people=100",
    "demand": "demand photos.csv --scales 200,50 --min-points 5 --people 30 --duration 10",
    "calibration": "calibrate gap.toml --fit specific_flow --target lines.gap.flow_per_s=1.1",
}


class Browser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name, text in [("door.toml", SCENARIO), ("floors.toml", TWO_FLOORS)]:
            (cls.folder / name).write_text(text, encoding="utf-8")
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

    @classmethod
    def throng(cls, command):
        done = subprocess.run([os.environ["THRONG_BIN"], *command.split()], cwd=cls.folder, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()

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


class BrowseRun(Browser):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.throng(f"{COMMANDS['run']} --out run")
        cls.throng("run floors.toml --out floors")
        cls.summary = json.loads((cls.folder / "run" / "summary.json").read_bytes())

    def test_it_opens_with_the_verdict(self):
        page = self.open("run")
        self.assertEqual(page.inner_text("h1"), NAME)
        self.assertIn(f"{self.summary['evacuation_time_s']:.1f} s", page.inner_text(".facts"))
        self.assertIn("“design”", page.inner_text(".cautions"))
        self.assertEqual(page.locator("caption").all_inner_texts()[:2], ["Exit use", "Worst jams"])
        self.assertEqual(page.locator("h2").all_inner_texts(), ["Curves", "Measures", "Maps", "Replay", "Inputs"])
        self.assertEqual([page.locator(tag).count() for tag in ["svg", "img", "script"]], [7, 8, 4])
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

    def test_dragging_pans_the_view_and_does_not_zoom_out(self):
        page = self.open("run")
        canvas = page.locator("canvas")
        canvas.click(position={"x": 200, "y": 300})
        before, box = canvas.evaluate(PICTURE), canvas.bounding_box()
        for start, end, is_back in [(300, 200, False), (200, 300, True)]:
            page.mouse.move(box["x"] + start, box["y"] + 300)
            page.mouse.down()
            page.mouse.move(box["x"] + end, box["y"] + 300, steps=4)
            page.mouse.up()
            self.assertEqual(canvas.evaluate(PICTURE) == before, is_back)

    def test_it_jumps_to_a_jam_and_marks_it_while_it_lasts(self):
        page, jam = self.open("run"), self.summary["jams"][0]
        page.locator("input").fill(page.get_attribute("input", "max"))
        self.assertIsNone(page.locator("canvas").evaluate(JAM_CENTRE))
        page.select_option("[name=jam]", index=1)
        self.assertAlmostEqual(float(page.input_value("input")), (jam["from_s"] + jam["to_s"]) / 2, delta=0.1)
        self.assertAlmostEqual(page.locator("canvas").evaluate(JAM_CENTRE), jam["x"] / 12, delta=0.1)

    def test_it_prints_on_a_few_pages_without_the_replay(self):
        page = self.open("run")
        self.assertIn(page.pdf(format="A4").count(b"/Type /Page\n"), range(3, 8))
        page.emulate_media(media="print")
        self.assertFalse(page.locator("canvas").is_visible())

    def test_the_replay_shows_one_floor_at_a_time_and_stairs_from_both(self):
        page = self.open("floors")

        def counts(floor):
            page.select_option("[name=floor]", floor)
            return [int(count) for count in re.findall(r" (\d+) ", page.inner_text("output"))]

        self.assertEqual([counts("ground"), counts("first")], [[3], [20]])
        page.locator("input").fill("12")
        [everyone], below, above = counts("All floors"), counts("ground"), counts("first")
        self.assertEqual(below[0] + above[0], everyone)
        self.assertIn(below[1], range(1, above[0] + 1))

    def test_the_replay_agrees_with_its_controls_after_back(self):
        page = self.open("floors")
        page.select_option("[name=floor]", "first")
        page.locator("input").fill("12")
        before = [page.inner_text("output"), page.locator("canvas").evaluate(PICTURE)]
        page.goto("about:blank")
        page.go_back()
        self.assertEqual([page.input_value("input"), page.input_value("[name=floor]")], ["12", "first"])
        expect(page.locator("output")).to_have_text(before[0])
        self.assertEqual(page.locator("canvas").evaluate(PICTURE), before[1])

    def test_recordings_and_their_comparison_have_reports_too(self):
        shutil.copy(self.folder / "run" / "trajectories.txt", self.folder / "<b>paths.txt")
        self.throng("analyze <b>paths.txt <b>paths.txt --scenario door.toml --out both")
        page = self.open("both")
        self.assertEqual(page.inner_text("h1"), "<b>paths.txt (1) and <b>paths.txt (2)")
        self.assertEqual(page.locator("img").count(), 12)
        self.assertEqual(self.open("both/1").inner_text("output"), "0.0 s, 60 shown")


class BrowseEveryKind(Browser):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for name, text in [("photos.csv", PHOTOS), ("gap.toml", GAP)]:
            (cls.folder / name).write_text(text, encoding="utf-8")
        for example in ["office", "commuting"]:
            cls.throng(f"new {example}")
        for kind, command in COMMANDS.items():
            cls.throng(f"{command} --out {kind}")

    def test_no_table_loses_columns_in_print(self):
        for kind in COMMANDS:
            with self.subTest(kind):
                page = self.open(kind)
                page.emulate_media(media="print")
                page.set_viewport_size({"width": A4_WIDTH, "height": 1000})
                self.assertEqual(page.evaluate(CUT_TABLES), [])
                self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), A4_WIDTH)
                self.assertEqual(page.locator(".cue:visible").count(), 0)
                if kind == "models":
                    self.assertLessEqual(set(MODELS.split(",")), set(page.locator("th").all_text_contents()))

    def test_on_a_phone_each_cut_table_has_a_cue_and_scrolls_by_keyboard(self):
        scrolled = []
        for kind in COMMANDS:
            with self.subTest(kind):
                page = self.open(kind)
                page.set_viewport_size({"width": PHONE_WIDTH, "height": 800})
                cut = page.evaluate(CUT_TABLES)
                expect(page.locator(".cue:visible")).to_have_count(len(cut))
                self.assertEqual(page.locator("[tabindex='0']:has(+ .cue:visible) caption").all_text_contents(), cut)
                self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), PHONE_WIDTH)
                if cut:
                    page.locator(".cut").first.press("ArrowRight")
                    expect(page.locator(".cut").first).not_to_have_js_property("scrollLeft", 0)
                    scrolled.append(kind)
        self.assertIn("models", scrolled)

    def test_each_replay_is_reached_zoomed_panned_and_played_by_keyboard(self):
        pages = {kind: self.open(kind) for kind in COMMANDS}
        pages = {kind: page for kind, page in pages.items() if page.locator("canvas").count()}
        self.assertEqual(list(pages), ["run", "recording", "ensemble", "case"])
        for kind, page in pages.items():
            with self.subTest(kind):
                page.locator(".controls select:visible").last.press("Tab")
                expect(page.locator("canvas")).to_be_focused()
                pictures = []
                for key in ["0", "+", "ArrowLeft", "ArrowUp", "-"]:
                    page.keyboard.press(key)
                    pictures.append(page.locator("canvas").evaluate(PICTURE))
                self.assertEqual([pictures.index(picture) for picture in pictures], [0, 1, 2, 3, 0])
                page.keyboard.press(" ")
                expect(page.locator("button")).to_have_text("Pause")

    def test_smoke_darkens_the_replay(self):
        page = self.open("case")
        greys = []
        for time_s in [0, 120]:
            page.locator("input").fill(f"{time_s}")
            greys.append(page.locator("canvas").evaluate(MEAN_RED))
        self.assertLess(greys[1], greys[0] - 2)

    def test_a_safety_case_has_one_verdict_on_its_first_page_and_a_page_for_each_floor(self):
        printed = subprocess.run(["pdftotext", "-", "-"], input=self.open("case").pdf(format="A4"), capture_output=True)
        first, *others = [" ".join(page.split()) for page in printed.stdout.decode().split("\f")]
        self.assertIn("In time: every criterion is met in all 2 runs, on all 3 floors.", first)
        self.assertIn("Contents", first)
        self.assertNotIn("seeds to know", first)
        sheets = [re.match(r"\d+\. Floor: (ground|level \d)", page) for page in others]
        self.assertEqual([sheet[1] for sheet in sheets if sheet], ["ground", "level 1", "level 2"])


if __name__ == "__main__":
    unittest.main()
