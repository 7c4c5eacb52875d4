"""What people meet in real output of FDS is what fdsreader reads there.

THRONG_BIN names the binary, and THRONG_DATA the data folder.
"""

import gzip
import logging
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import fdsreader
import numpy
import pandas

SAMPLES = Path(os.environ["THRONG_DATA"]).resolve() / "fire"
# Throng reads the fire in the middles of squares of 0.25 m, so this offset puts FDS's nodes where it reads.
ASIDE = 0.125
JUNCTION = "POLYGON ((0.5 10.5, 17.5 10.5, 17.5 0.5, 23 0.5, 23 10.5, 30 10.5, 30 13, 0.5 13, 0.5 10.5))"


def nodes(part):
    """The coordinates of a slice's nodes in one mesh, along x, y and z."""
    return [part.get_coordinates()[axis].astype(float) for axis in "xyz"]


class CompareFds(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def read(self, sample):
        """fdsreader needs the files unpacked, and logs each that the sample leaves out."""
        copy = shutil.copytree(SAMPLES / sample, self.folder / sample)
        for packed in copy.glob("*.gz"):
            packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
        fdsreader.settings.ENABLE_CACHING = False
        logging.disable(logging.WARNING)
        return fdsreader.Simulation(str(copy)).slices[0]

    def run_throng(self, text):
        (self.folder / "case.toml").write_text(text, encoding="utf-8")
        subprocess.run([os.environ["THRONG_BIN"], "run", "case.toml"], cwd=self.folder, check=True, capture_output=True)
        return [pandas.read_csv(self.folder / "case-results" / name) for name in ["people.csv", "maps.csv"]]

    def test_extinction_and_available_times_in_four_meshes(self):
        smoke = self.read("t-junction")
        courses = {
            (x, y): part.data[:, i, j]
            for part in smoke.subslices
            for i, x in enumerate(nodes(part)[0])
            for j, y in enumerate(nodes(part)[1])
        }
        spots = [(x, y) for x in range(1, 30) for y in range(1, 13) if y > 10 or 18 <= x <= 22]
        for frame in [0, 25, 60, 200]:
            people, cells = self.run_throng(f"""
                duration = 0.1
                floors = [{{ area = "{JUNCTION}" }}]
                crowds = [{{ positions = {[[x + ASIDE, y + ASIDE] for x, y in spots]}, delay = 1000, goal = false }}]
                [fire]
                fds = '{SAMPLES / "t-junction/t_junction.smv"}'
                offset = [{ASIDE}, {ASIDE}]
                start = {float(smoke.times[frame])}""")
            expected = [courses[spot][frame] for spot in spots]
            numpy.testing.assert_allclose(people["extinction_per_m"], expected, rtol=1e-4, atol=1e-4)
            if frame == 0:
                self.assertGreaterEqual(len(cells), len(spots))
                for cell in cells.itertuples():
                    corners = [courses[cell.x - dx, cell.y - dy] for dx in (0, 0.25) for dy in (0, 0.25)]
                    first = numpy.argmax(numpy.max(corners, axis=0) >= 0.3)
                    span = slice(first - 1, first + 1)
                    first_s = min(
                        numpy.interp(0.3, one[span], smoke.times[span]) for one in corners if one[first] >= 0.3
                    )
                    self.assertAlmostEqual(cell.available_s, first_s, delta=0.002)

    def test_temperatures_of_a_volume_whose_cells_are_stretched(self):
        parts = self.read("stretched").subslices
        part = next(part for part in parts if part.extent.x_start == -180 and part.extent.y_end == 180)
        (xs, ys, zs), (i, j), levels = nodes(part), (30, 10), range(1, 10)
        floors = [f"{{ name = 'z{k}', area = [-2, -2, 2, 2], elevation = {zs[k] - zs[0] - 2} }}" for k in levels]
        # The last frame holds after the case's end, and five minutes of it give a dose that tells the temperature.
        people, _ = self.run_throng(f"""
            duration = 300
            floors = [{", ".join(floors)}]
            [[crowds]]
            floor = {[f"z{k}" for k in levels]}
            positions = [[{ASIDE}, {ASIDE}]]
            delay = 1000
            goal = false
            [fire]
            fds = '{SAMPLES / "stretched/stretched_mesh_example.smv"}'
            offset = {[float(ASIDE - xs[i]), float(ASIDE - ys[j]), float(-zs[0])]}
            start = 9.999""")
        temperatures = (people["heat_dose"] / 5 * 4.1e8) ** (1 / 3.61)
        numpy.testing.assert_allclose(temperatures, part.data[-1, i, j, levels], atol=0.01)


if __name__ == "__main__":
    unittest.main()
