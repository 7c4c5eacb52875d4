"""Buildings that IfcOpenShell writes import with their true levels, exits, stairs and rooms, and empty.

THRONG_BIN names the binary.
"""

import csv
import json
import math
import os
import subprocess
import tempfile
import tomllib
import unittest
from pathlib import Path

import ifcopenshell.api as api
import shapely
from ifc_builder import Building, flight, office, spiral
from shapely import box

FAR = (512_345.678, 5_412_345.678, 312.4)


class WriteModels(unittest.TestCase):
    def setUp(self):
        self.folder = Path(os.environ.get("KEEP") or self.enterContext(tempfile.TemporaryDirectory()))

    def throng(self, *arguments):
        done = subprocess.run([os.environ["THRONG_BIN"], *arguments], cwd=self.here, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotRegex(done.stderr, "warning|left to do", done.stdout)
        return done.stdout

    def imported(self, building, levels, exits, risers):
        """Checks the heights of the levels, the places of the exits and the stairs' risers. Returns the rooms."""
        self.here = Path(tempfile.mkdtemp(prefix=self._testMethodName, dir=self.folder))
        building.save(self.here / "a.ifc")
        said = self.throng("import", "a.ifc", "--to", "a.toml")
        self.throng("check", "a.toml")
        self.scenario = tomllib.loads((self.here / "a.toml").read_text())
        with open(self.here / "a.plans/to-confirm.csv") as file:
            rows = [row for row in csv.DictReader(file) if row["used"] == "true"]
        found = sorted(round(floor["elevation"] - building.origin[2], 2) for floor in self.scenario["floors"])
        self.assertEqual(found, levels, said)
        spots = [(float(row["x"]), float(row["y"])) for row in rows if row["kind"] == "exit"]
        self.assertEqual(len(spots), len(exits), said)
        for wanted in exits:
            self.assertLess(min(math.dist(building.world(*wanted), spot) for spot in spots), 0.15, said)
        self.assertEqual(
            sorted(round(float(row["riser_m"]), 2) for row in rows if row["kind"] == "stairs"), risers, said
        )
        self.rows = rows
        return [row for row in rows if row["kind"] == "room"]

    def empties(self):
        self.throng("run", "a.toml", "--out", "out")
        summary = json.loads((self.here / "out/summary.json").read_text())
        self.assertEqual(summary["status"], "complete")
        self.assertGreater(summary["people"]["left"], 0)
        return summary

    def test_units_schemas_and_placements_change_nothing(self):
        times = []
        for options in [
            {},
            {"schema": "IFC2X3", "unit": "mm", "turn_deg": 31, "origin": FAR},
            {"schema": "IFC4X3", "unit": "ft", "turn_deg": -117, "origin": (-9000.0, 7000.0, 0.0)},
        ]:
            with self.subTest(options):
                rooms = self.imported(office(**options), [0, 3.06], [(0, 5), (20, 5)], [0.18])
                areas = sorted(round(float(room["area_m2"])) for room in rooms)
                self.assertEqual(areas, [37, 37, 37, 37, 51, 52, 52, 59])
                widths = sorted(round(float(row["width_m"]), 1) for row in self.rows if row["width_m"])
                self.assertEqual(widths, [0.9] * 8 + [1.2, 1.5])
                summary = self.empties()
                self.assertEqual((summary["people"]["left"], summary["stairs"]["S1"]["count"]), (54, 44))
                times.append(summary["evacuation_time_s"])
        self.assertLess(max(times), 1.15 * min(times))

    def test_neither_names_nor_spaces_nor_slabs_are_needed(self):
        for options in [{"named": False}, {"without": ["IfcSpace"]}, {"without": ["IfcSlab"]}]:
            with self.subTest(options):
                rooms = self.imported(office(turn_deg=10, **options), [0, 3.06], [(0, 5), (20, 5)], [0.18])
                self.assertEqual(sorted(room["use"] for room in rooms).count("circulation"), 2)
                self.assertEqual(len(rooms), 8)
                self.empties()

    def test_split_levels_and_a_ramp(self):
        b = Building(unit="mm", turn_deg=45)
        b.storey("Only", 0)
        b.walls(0, 0, 24, 6, -1, height=6, west=[("In", 3, 1.2, 1)])
        for x0, x1, z in [(0, 6, 0), (7.96, 14, 1.44), (20, 24, 1.94)]:
            b.slab(box(x0, 0, x1, 6), z)
            b.space(f"Office {x0}", box(x0 + 0.1, 0.1, x1 - 0.1, 5.9), z)
        b.stairs(flight(6, 2, 3.5, 7), 0, 0.18)
        b.add("IfcRamp", [b.sheared([(14, 2, 1.44), (20, 2, 1.94), (20, 3.5, 1.94), (14, 3.5, 1.44)], 0.2)])
        self.imported(b, [0, 1.44, 1.94], [(0, 3)], [0.18])
        self.assertEqual([stairs.get("ramp", False) for stairs in self.scenario["stairs"]], [False, True])
        self.assertEqual(self.empties()["people"]["left"], 8)

    def tower(self, treads, well, riser, storeys=3, **options):
        """One room of 10 by 8 m on each storey."""
        b, height = Building(**options), riser * (len(treads) + 1)
        for storey in range(storeys):
            z = storey * height
            b.storey(f"Level {storey}", z)
            b.slab(box(0, 0, 10, 8) - well if storey else box(0, 0, 10, 8), z)
            b.walls(0, 0, 10, 8, z, height=height, west=[] if storey else [("In", 6, 1.2)])
            b.space(f"Office {storey}", box(0.1, 0.1, 9.9, 7.9), z)
            if storey:
                b.stairs(treads, z - height, riser)
        return b

    def test_stacked_winders_and_spirals(self):
        corner = [
            [(6, 1.3), (6, 0.1), (6.69, 0.1)],
            [(6, 1.3), (6.69, 0.1), (7.2, 0.1), (7.2, 0.61)],
            [(6, 1.3), (7.2, 0.61), (7.2, 1.3)],
        ]
        upper = [box(6, 1.3 + 0.28 * step, 7.2, 1.58 + 0.28 * step) for step in range(6)]
        winder = [*flight(4.04, 0.1, 1.3, 7), *map(shapely.Polygon, corner), *upper]
        for treads in [winder, spiral(6, 4, (0.15, 1.3), 0, -17, 16)]:
            well = shapely.union_all([tread.buffer(0.01, join_style="mitre") for tread in treads])
            self.imported(
                self.tower(treads, well, 0.18, unit="ft", turn_deg=200), [0, 3.06, 6.12], [(0, 6)], [0.18] * 2
            )
            self.assertEqual(self.empties()["stairs"]["S1"]["count"], 12)

    def test_a_handrail_along_the_middle_divides_a_flight(self):
        treads = [*flight(2, 0.1, 2.5, 8), box(4.24, 0.1, 6.5, 2.5), *flight(6.5, 0.1, 2.5, 7)]
        b = self.tower(treads, box(2, 0, 8.46, 2.5), 0.18, storeys=2, turn_deg=70)
        for x0, z0, x1, z1 in [(2, 1.1, 4.24, 2.54), (6.5, 2.72, 8.46, 3.98)]:
            b.add("IfcRailing", [b.sheared([(x0, 1.28, z0), (x1, 1.28, z1), (x1, 1.32, z1), (x0, 1.32, z0)], 0.04)])
        self.imported(b, [0, 1.62, 3.06], [(0, 6)], [0.18] * 4)
        self.assertEqual({round(float(row["width_m"]), 1) for row in self.rows if row["kind"] == "stairs"}, {1.2})
        # The 61 m2 upstairs hold five people, who each take two flights.
        self.assertEqual(sum(stairs["count"] for stairs in self.empties()["stairs"].values()), 2 * 5)

    def test_stairs_that_pass_over_themselves(self):
        there, back = flight(5, 0.1, 1.3, 7), flight(6.96, 1.4, 2.6, 7, -0.28)
        east, west = box(6.96, 0.1, 8.2, 2.6), box(3.8, 0.1, 5, 2.6)
        treads = [*there, east, *back, west, *there, east, *back]
        self.imported(self.tower(treads, box(5, 0, 8.2, 2.6), 0.17), [0, 2.72, 5.44, 8.16, 10.88], [(0, 6)], [0.17] * 4)
        self.empties()
        treads = spiral(6, 4, (0.15, 1.3), 0, 22.5, 18)
        well = shapely.union_all([tread.buffer(0.01, join_style="mitre") for tread in treads[6:]])
        self.imported(self.tower(treads, well, 0.2, storeys=2), [0, 3.8], [(0, 6)], [0.2])
        self.empties()

    def test_stacked_spirals_of_more_than_a_turn(self):
        treads = spiral(6, 4, (0.15, 1.3), 0, 22.5, 19)
        landing = shapely.union_all(spiral(6, 4, (0.15, 1.5), 67.5, 22.5, 3))
        well = shapely.Point(6, 4).buffer(1.32) - landing
        b = self.tower(treads, well, 0.2, storeys=2)
        b.storey("Top", 8)
        b.slab(box(0, 0, 10, 8) - shapely.affinity.rotate(well, 135, origin=(6, 4)), 8)
        b.walls(0, 0, 10, 8, 8)
        b.space("Office 2", box(0.1, 0.1, 9.9, 7.9), 8)
        b.stairs(spiral(6, 4, (0.15, 1.3), 135, 22.5, 19), 4, 0.2)
        self.imported(b, [0, 2, 4, 6, 8], [(0, 6)], [0.2] * 4)
        self.assertEqual(self.empties()["people"]["left"], 18)

    def test_a_curved_ramp(self):
        b = Building(unit="mm", turn_deg=25)
        b.walls(0, 0, 16, 16, 0, height=6, west=[("In", 2, 1.2)])
        b.slab(box(0, 0, 16, 16), 0)
        b.slab(box(0, 10, 8, 16), 1.5)
        b.space("Office", box(0.1, 10, 8, 15.9), 1.5)
        corners = [tread.exterior.coords[:4] for tread in spiral(8, 7.5, (4, 5.5), -90, 7.5, 24)]
        heights = [[1.5 * (piece + up) / 24 for up in (0, 0, 1, 1)] for piece in range(24)]
        pieces = [[(*xy, z) for xy, z in zip(*piece, strict=True)] for piece in zip(corners, heights, strict=True)]
        b.add("IfcRamp", [b.sheared(piece, 0.2) for piece in pieces])
        self.imported(b, [0, 1.5], [(0, 2)], [])
        self.assertEqual(
            [(row["kind"], round(float(row["width_m"]), 1)) for row in self.rows if row["width_m"]],
            [("exit", 1.1), ("ramp", 1.5)],
        )
        self.assertEqual(self.empties()["stairs"]["ramp 1"]["count"], 4)

    def test_an_escalator_is_closed(self):
        b = self.tower(flight(2, 0.1, 1.3, 16), box(2, 0, 6.48, 1.3) | box(2, 3.4, 7.6, 4.6), 0.18, storeys=2)
        b.stairs(flight(2, 3.5, 4.5, 14, 0.4), 0, 3.06 / 15, kind="IfcTransportElement")
        self.imported(b, [0, 3.06], [(0, 6)], [0.18])
        self.assertEqual(
            [(one.get("escalator"), one.get("open")) for one in self.scenario["stairs"]],
            [(None, None), ("down", False)],
        )
        self.assertEqual([stairs["count"] for stairs in self.empties()["stairs"].values()], [5, 0])

    def test_outside_stairs_a_lift_and_a_bare_opening(self):
        b, shaft = Building(), box(0.1, 0.1, 2.1, 2.1)
        for z in [0, 3.06]:
            b.storey(f"At {z}", z)
            b.slab(box(0, 0, 10, 8) - shaft, z)
            b.walls(0, 0, 10, 8, z, north=[("Escape", 3, 1.0)] if z else [], west=[] if z else [(None, 5, 2.0)])
            b.wall((0, 2.2), (2.2, 2.2), z, [(f"Lift {z}", 1.1, 1.0)])
            b.wall((2.2, 0), (2.2, 2.2), z)
            b.space(f"Office {z}", box(0.1, 0.1, 9.9, 7.9) - box(0, 0, 2.3, 2.3), z)
        b.slab(box(2, 8, 4, 9.4), 3.06)
        b.stairs(flight(8.48, 8.2, 9.4, 16, -0.28), 0, 0.18)
        self.imported(b, [0, 3.06], [(0, 5), (9.58, 8.8)], [0.18])
        self.assertEqual([len(lift["floors"]) for lift in self.scenario["lifts"]], [2])
        self.assertEqual(self.empties()["stairs"]["S1"]["count"], 6)

    def test_a_porch_is_left_by_its_steps_and_a_gap_is_a_way_out(self):
        b = Building(turn_deg=17)
        b.slab(box(0, 0, 10, 8) | box(10, 2, 12, 5), 0)
        b.wall((10, 0), (10, 8), 0, [("Main", 3.5, 1.9)])
        for start, end in [((0, 0), (10, 0)), ((0, 8), (10, 8)), ((0, 0), (0, 2.9)), ((0, 5.1), (0, 8))]:
            b.wall(start, end, 0)
        b.space("Shop", box(0.1, 0.1, 9.9, 7.9), 0)
        b.stairs(flight(13.4, 3, 4.1, 5, -0.28), -1.02, 0.17)
        self.imported(b, [-1.02, 0], [(0, 4), (14.5, 3.55)], [0.17])
        self.assertEqual(self.empties()["people"]["left"], 14)

    def test_round_handrails_and_many_windows_on_a_turned_building(self):
        b = office(turn_deg=17)
        b.wall((0, -5), (60, -5), 0, [(None, 1 + 1.9 * index, 1.0, 0.6) for index in range(30)], height=3)
        for y, ends in [(1.25, [(16.3, 1.08), (18.6, 2.5)]), (1.45, [(18.6, 2.7), (16.6, 3.96)])]:
            path = [(x, y, z) for x, z in ends]
            shape = api.run("geometry.add_railing_representation", b.file, context=b.body, railing_path=path)
            shape = b.file.createIfcProductDefinitionShape(None, None, [shape])
            b.entity("IfcRailing", ObjectPlacement=b.placement(0), Representation=shape)
        self.imported(b, [0, 3.06], [(0, 5), (20, 5)], [0.18])
        self.empties()

    def test_the_tutorial_has_this_model(self):
        self.here = self.folder
        office(unit="mm").save(self.here / "office.ifc")
        kept = Path(__file__).parents[2] / "docs/tutorial/office.ifc"
        self.assertEqual(*[path.read_text().split("DATA;")[1] for path in (self.here / "office.ifc", kept)])


if __name__ == "__main__":
    unittest.main()
