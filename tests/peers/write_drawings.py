"""Drawings that ezdxf writes, as text and binary, have the areas that it and shapely give them.

THRONG_BIN names the binary.
"""

import csv
import math
import os
import re
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

import ezdxf
import ezdxf.path
import shapely
from ezdxf import xclip, xref
from ezdxf.math import OCS

# Large, since `check` gives whole square metres.
HALL = [(0, 0), (200, 0), (200, 100), (0, 100)]


def box(x0, y0, x1, y1):
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def enclosed(entity):
    return shapely.Polygon([point.vec2 for point in ezdxf.path.make_path(entity).flattening(0.001, 32)]).area


def on(layer, **more):
    return {"dxfattribs": {"layer": layer, **more}}


class WriteDrawings(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.start()

    def start(self, release="R2018", units=6, ground=HALL):
        self.document = ezdxf.new(release, units=units)
        self.model = self.document.modelspace()
        if ground:
            self.model.add_polyline2d(ground, close=True, **on("walkablearea"))

    def throng(self, *arguments):
        done = subprocess.run([os.environ["THRONG_BIN"], *arguments], cwd=self.folder, capture_output=True)
        return (done.stdout + done.stderr).decode()

    def has_area(self, area, keys="", slack=1.0):
        (self.folder / "a.toml").write_text(f"floors = [{{ file = 'a.dxf', {keys} }}]", encoding="utf-8")
        for form in ["bin", "asc"]:
            self.document.saveas(self.folder / "a.dxf", fmt=form)
            said = self.throng("check", "a.toml")
            self.assertRegex(said, r"on \d+ m2")
            self.assertAlmostEqual(int(re.search(r"on (\d+) m2", said)[1]), area, delta=slack, msg=f"{form}: {said}")
        return said

    def imported(self):
        self.document.saveas(self.folder / "a.dxf")
        return self.throng("import", "a.dxf", "--to", "b.toml")

    def test_widths_that_taper_bend_and_close(self):
        self.model.add_lwpolyline([(10, 10, 2, 6), (40, 10, 0, 0)], **on("A-WALL"))
        self.model.add_lwpolyline([(50, 10), (80, 10), (80, 40)], **on("A-WALL", const_width=2))
        self.model.add_lwpolyline([(100, 50, 0, 0, 1), (120, 50, 0, 0, 0)], **on("A-WALL", const_width=2))
        self.model.add_polyline2d([(10, 80), (60, 80)], **on("obstacles", default_start_width=3, default_end_width=3))
        self.model.add_lwpolyline(box(150, 10, 160, 20), close=True, **on("obstacles", const_width=2))
        self.has_area(20000 - 120 - 120 - 20 * math.pi - 150 - 144)

    def test_off_frozen_and_invisible(self):
        self.document.layers.add("dark").off()
        self.document.layers.add("cold").freeze()
        block = self.document.blocks.new("core")
        block.add_lwpolyline(box(0, 0, 10, 10), close=True, **on("obstacles"))
        block.add_lwpolyline(box(10, 0, 30, 10), close=True)
        for x, layer, invisible in [(10, "dark", 0), (50, "cold", 0), (90, "obstacles", 0), (130, "obstacles", 1)]:
            self.model.add_blockref("core", (x, 10), **on(layer, invisible=invisible))
        self.assertIn('"cold"', self.has_area(20000 - 100 - 300))

    def test_splines_through_points(self):
        points = [(60, 50), (75, 85), (130, 70), (140, 30), (90, 15), (60, 50)]
        for tangents in [{}, {"start_tangent": (0, 1, 0), "end_tangent": (-0.6, 0.8, 0)}]:
            self.start()
            spline = self.model.add_spline(points, **on("obstacles", **tangents))
            self.has_area(20000 - enclosed(spline), slack=3)
        self.start()
        circle = [
            (100 + 30 * math.cos(turn * math.pi / 6), 50 + 30 * math.sin(turn * math.pi / 6)) for turn in range(12)
        ]
        self.model.add_spline(circle, **on("obstacles")).closed = True
        self.has_area(20000 - 900 * math.pi, slack=3)

    def test_planes_that_are_turned_over_or_tilted(self):
        block = self.document.blocks.new("pier")
        block.add_lwpolyline(box(0, 0, 20, 10), close=True)
        self.model.add_blockref("pier", (-30, 10), **on("obstacles", extrusion=(0, 0, -1)))
        normal = (0.6, 0, 0.8)
        circle = self.model.add_circle(OCS(normal).from_wcs((200, 50, 40)), 20, **on("obstacles", extrusion=normal))
        self.model.add_ellipse((100, 0), (30, 0, 0), 0.5, **on("obstacles", extrusion=(0, 0.6, 0.8)))
        self.has_area(20000 - 200 - enclosed(circle) / 2 - math.pi * 30 * 12 / 2, slack=2)

    def test_clipped_blocks_and_references(self):
        self.document.blocks.new("core", base_point=(5, 5)).add_lwpolyline(box(5, 5, 25, 25), close=True)
        insert = self.model.add_blockref("core", (50, 20), **on("obstacles", xscale=2, yscale=2, rotation=90))
        xclip.XClip(insert).set_wcs_clipping_path(box(30, 0, 100, 35))
        xref.attach(self.document, block_name="wing", filename="wing.dwg")
        self.assertIn("wing.dwg", self.has_area(20000 - 20 * 15))

    def test_hatches_and_solids(self):
        ring = self.model.add_hatch(**on("A-WALL-PATT"))
        ring.set_pattern_fill("ANSI31")
        ring.paths.add_polyline_path(box(10, 10, 50, 50))
        ring.paths.add_polyline_path(box(20, 20, 40, 40), flags=16)
        edges = self.model.add_hatch(**on("Stützen")).paths.add_edge_path()
        edges.add_line((100, 50), (100, 70))
        edges.add_arc((100, 50), 20, 0, 90, ccw=False)
        edges.add_line((120, 50), (100, 50))
        oval = self.model.add_hatch(**on("obstacles")).paths.add_edge_path()
        oval.add_ellipse((160, 30), (20, 0), 0.5, 0, 180)
        oval.add_line((140, 30), (180, 30))
        self.model.add_solid([(60, 80), (80, 80), (60, 90), (80, 90)], **on("Wände"))
        self.has_area(20000 - 1200 - 100 * math.pi - 100 * math.pi - 200, slack=2)

    def test_code_pages(self):
        for release, encoding, name in [
            ("R12", "cp1250", "Překážky"),
            ("R2000", "cp932", "障害物"),
            ("R2004", "cp1252", "Столы"),
        ]:
            self.start(release)
            self.document.encoding = encoding
            self.model.add_polyline2d(box(10, 10, 20, 20), close=True, **on(name))
            self.has_area(19900, f"layers = {{ obstacles = '{name}' }}")

    def test_every_unit(self):
        survey_foot = 1200 / 3937
        metres = {1: 0.0254, 2: 0.3048, 3: 1609.344, 4: 1e-3, 5: 0.01, 7: 1e3, 8: 2.54e-8, 9: 2.54e-5, 10: 0.9144}
        metres |= {13: 1e-6, 14: 0.1, 15: 10, 16: 100, 17: 1e9}
        metres |= {21: survey_foot, 22: survey_foot / 12, 23: 3 * survey_foot, 24: 5280 * survey_foot}
        for code, unit in metres.items():
            self.start(units=code, ground=[(x / unit, y / unit) for x, y in HALL])
            self.has_area(20000)

    def draw_house(self, x, scale=1.0):
        """Inside 12 x 8 m, with a window, a column, and a door of 1 m as a block on the walls' layer."""

        def scaled(points):
            return [((x + a) * scale, b * scale) for a, b in points]

        west = [(4, 0), (0, 0), (0, 8), (12, 8), (12, 4), (12.3, 4), (12.3, 8.3), (-0.3, 8.3), (-0.3, -0.3), (4, -0.3)]
        east = [(7, 0), (12, 0), (12, 3), (12.3, 3), (12.3, -0.3), (7, -0.3)]
        for ring in map(scaled, [west, east]):
            for start, end in zip(ring, ring[1:] + ring[:1], strict=True):
                self.model.add_line(start, end, **on("Außenwand"))
        self.model.add_lwpolyline(scaled([(4, 0), (7, 0)]), **on("Fenster"))
        self.model.add_lwpolyline(scaled(box(3, 3, 7, 6)), close=True, **on("S-COLS"))
        self.model.add_lwpolyline(scaled(box(11, 2, 13, 5)), close=True, **on("A-WALL-DEMO"))
        if "D1" not in self.document.blocks:
            door = self.document.blocks.new("D1")
            door.add_arc((0, 0), scale, 90, 180)
            door.add_lwpolyline([(a * scale, b * scale) for a, b in box(-1, -0.04, 0, 0)], close=True)
        self.model.add_blockref("D1", scaled([(12, 3)])[0], **on("Außenwand"))

    def test_a_house_runs_with_its_door_as_the_exit(self):
        self.start(units=4, ground=None)
        self.draw_house(0, scale=1000)
        self.has_area(96 - 12, slack=0.5)
        self.assertIn("exits: 1", self.imported())
        text = (self.folder / "b.toml").read_text(encoding="utf-8")
        self.assertIn("area = [12.2, 3.0, 12.4, 4.0]", text)
        (self.folder / "b.toml").write_text(text + "[[crowds]]\ncount = 20", encoding="utf-8")
        self.assertRegex(self.throng("run", "b.toml"), r"(?s)Complete: 20 people.*through 1.00 m")

    def test_a_wrong_header_is_questioned(self):
        for units, scale, fitting in [(6, 100, "cm"), (4, 100, "cm"), (0, 1 / 0.0254, "in"), (5, 1, "m")]:
            self.start(units=units, ground=None)
            self.draw_house(0, scale)
            self.assertRegex(self.imported(), f'\n  (units = "[a-z]+" [^;]*; )?units = "{fitting}" makes it 12.6 m')

    def test_storeys_follow_their_titles(self):
        self.start(ground=None)
        for x, title in [(0, "1. OG"), (20, "Grundriss EG 1:100"), (40, "Keller")]:
            self.draw_house(x)
            self.model.add_mtext("{\\fArial|b1;" + title + "}").set_location((x, -2))
        self.assertIn("from the lowest up: Keller, Grundriss EG 1:100, 1. OG", self.imported())
        text = (self.folder / "b.toml").read_text(encoding="utf-8")
        self.assertEqual(re.findall(r"elevation = (.*)", text), ["-3.0", "0.0", "3.0"])
        self.assertEqual(re.findall(r"offset = \[(.*),", text), ["-20.0", "0.0", "20.0"])
        self.assertEqual(text.count("\n[[exits]]"), 1)

    def test_storeys_with_no_number(self):
        self.start(ground=None)
        for x, title in enumerate(["MEZZANINE PLAN", "SECOND FLOOR", "", "LOWER GROUND FLOOR", "FIRST FLOOR"]):
            self.draw_house(20 * x)
            self.model.add_text(title).set_placement((20 * x, -2))
            self.model.add_text("UP TO LEVEL 7").set_placement((20 * x + 1, 1))
        self.assertIn("up: LOWER GROUND FLOOR, FIRST FLOOR, MEZZANINE PLAN, SECOND FLOOR, floor 3", self.imported())

    def test_multilines(self):
        for closed, area in [(False, 2 * 80), (True, 32 * 22 - 28 * 18)]:
            self.start()
            self.model.add_mline(box(10, 10, 40, 30), close=closed, **on("A-WALL", scale_factor=2, justification=1))
            self.has_area(20000 - area)

    def door_widths(self, walls, swings, more=()):
        """Of the exits that `import` finds in a hall of 20 x 10 m, whose wall along y = 0 is given."""
        self.start(ground=None)
        (self.folder / "b.toml").unlink(missing_ok=True)
        for line in [[(0, 0), (0, 10), (20, 10), (20, 0)], *walls]:
            self.model.add_lwpolyline(line, **on("A-WALL"))
        for (x, y), layer in swings:
            self.model.add_arc((x, y), 1, 0, 90, **on(layer))
            self.model.add_line((x, y), (x, y + 1), **on(layer))
        for ring in more:
            self.model.add_lwpolyline(ring, close=True, **on("A-DOOR"))
        said = self.imported()
        exits = re.findall(r"\narea = \[([^,]*),[^,]*,([^,]*),", (self.folder / "b.toml").read_text(encoding="utf-8"))
        return [round(float(east) - float(west), 2) for west, east in exits], said

    def test_what_stands_beside_a_door(self):
        def wall(west, east):
            return [[(0, 0), (west, 0), (west, 0.2)], [(east, 0.2), (east, 0), (20, 0)]]

        door, side_lights = ((9, 0), "A-DOOR"), [box(8, 0.05, 9, 0.1), box(10, 0.05, 11, 0.1)]
        self.assertEqual(self.door_widths(wall(8, 11), [door], side_lights)[0], [1])
        self.assertEqual(self.door_widths(wall(9, 13), [((x, 0), "A-DOOR") for x in range(9, 13)])[0], [4])
        recess = [[(0, 0), (8, 0), (8, 2), (9, 2)], [(10, 2), (11, 2), (11, 0), (20, 0)]]
        self.assertEqual(self.door_widths(recess, [((9, 2), "A-DOOR")])[0], [3])
        self.assertIn("a door with no gap in its wall", self.door_widths(wall(2, 3), [door])[1])
        self.assertIn("may be doors or windows", self.door_widths(wall(9, 10), [((9, 0), "A-GLAZ")])[1])

    def storey(self, x, title, outlines, door=5):
        """Two rooms of 10 by 8 m with a door between them, and dog-leg stairs in the eastern one."""
        gap = [[(0, 3), (0, 0), (20, 0), (20, 8), (0, 8), (0, 4)]] if x == 0 else [[*box(0, 0, 20, 8), (0, 0)]]
        for wall in [*gap, [(10, 0), (10, door)], [(10, door + 1), (10, 8)]]:
            self.model.add_lwpolyline([(x + east, north) for east, north in wall], **on("A-WALL"))
        for hinge in [(10, door), (0, 3)][: 1 if x else 2]:
            self.model.add_arc((x + hinge[0], hinge[1]), 1, 0, 90, **on("A-DOOR"))
        for south, count in [(0.1, 9), (1.4, 8)]:
            for east in [x + 18.6 - 0.28 * step for step in range(count)]:
                self.model.add_line((east, south), (east, south + 1.2), **on("A-FLOR-STRS"))
        texts = [(title, 8, -1.5), ("Meeting room", 3, 4), ("78 m2", 3, 3), ("Office", 13, 5)]
        for text, east, north in [*texts, ("DN", 16.2, 2) if x else ("UP", 16, 0.7)]:
            self.model.add_text(text, **on("A-AREA-IDEN", insert=(x + east, north)))
        for west in [0, 10] if outlines else []:
            self.model.add_lwpolyline(box(x + west + 0.1, 0.1, x + west + 9.9, 7.9), close=True, **on("A-AREA"))

    def test_doors_stairs_and_rooms(self):
        for outlines in [True, False]:
            self.start(ground=None)
            self.storey(0, "Ground floor", outlines)
            self.storey(30, "First floor", outlines)
            (self.folder / "b.toml").unlink(missing_ok=True)
            said = self.imported()
            scenario = tomllib.loads((self.folder / "b.toml").read_text(encoding="utf-8"))
            self.assertEqual(
                [sorted([door["from"], door["to"]]) for door in scenario["doors"]], [[[10, 5], [10, 6]]] * 2
            )
            [stairs] = scenario["stairs"]
            self.assertEqual(
                (len(stairs["steps"]), len(stairs["landings"]), stairs["bottom"]["from"][0]), (15, 1, 16.36)
            )
            names = [room["name"] for room in scenario["rooms"]]
            self.assertEqual(names, ["Meeting room", "Office", "Meeting room (2)", "Office (2)"], said)
            uses = [room.get("use") for room in scenario["rooms"]]
            self.assertEqual(uses, ["meeting", "office"] * 2 if outlines else [None] * 4)
            if outlines:
                self.assertIn("Complete: 122 people", self.throng("run", "b.toml"))

    def test_a_revised_drawing_keeps_the_edits(self):
        def imported(doors):
            self.start(ground=None)
            for x, title, door in zip([0, 30], ["Ground floor", "First floor"], doors, strict=True):
                self.storey(x, title, True, door)
            return self.imported()

        self.assertIn("b.plans has a picture of each floor", imported([5, 5]))
        with open(self.folder / "b.plans/to-confirm.csv", encoding="utf-8") as file:
            rows = [
                (row["kind"], round(float(row["width_m"] or 0), 2), bool(row["number"])) for row in csv.DictReader(file)
            ]
        self.assertEqual(rows[:3], [("exit", 1, True), ("door", 1, False), ("stairs", 1.2, True)])
        self.assertEqual(
            sorted(path.name for path in self.folder.glob("b.plans/*.png")),
            ["floor-first-floor.png", "floor-ground-floor.png"],
        )
        path = self.folder / "b.toml"
        text = path.read_text(encoding="utf-8").replace('"D1"', '"fire door"\nmax_flow = 0.8')
        path.write_text(
            text.replace('"First floor"', '"upstairs"').replace('use = "meeting"', "people = 3"), encoding="utf-8"
        )
        self.assertIn("Nothing has changed", imported([5, 5]))
        # One door moves a little, and is the same. The other moves far, and is another.
        said = imported([5.5, 3])
        self.assertRegex(
            said, r'(?s)door "fire door" has changed its `from` and `to`.*door "D2" is gone.*door "D3" is new'
        )
        doors = tomllib.loads(path.read_text(encoding="utf-8"))["doors"]
        found = [(door["floor"], door["from"], door.get("max_flow")) for door in doors]
        self.assertEqual(found, [("Ground floor", [10, 5.5], 0.8), ("upstairs", [10, 3], None)])
        self.assertIn("Complete: 18 people", self.throng("run", "b.toml"))
        self.start(ground=None)
        self.draw_house(100)
        self.assertIn("is of another plan", self.imported())

    def test_storeys_above_each_other_are_named(self):
        self.model.add_lwpolyline(HALL, close=True, **on("walkablearea", elevation=3))
        self.assertIn("several levels", self.has_area(20000))


if __name__ == "__main__":
    unittest.main()
