"""PedPy and JuPedSim load Throng's trajectories of a real building, and find in them what the summary says.

THRONG_BIN names the binary, and THRONG_DATA the folder of the plans.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import jupedsim
import numpy
import pandas
import pedpy

DOOR = [(30.0, 11.0), (32.0, 11.0)]


class LoadTrajectories(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        text = (Path(__file__).parent.parent / "plans" / "university.toml").read_text(encoding="utf-8")
        text = text.replace("$THRONG_DATA", os.environ["THRONG_DATA"])
        text += f"[[lines]]\nname = 'door'\nfrom = {list(DOOR[0])}\nto = {list(DOOR[1])}\n"
        (folder / "plan.toml").write_text(text, encoding="utf-8")
        for kind in ["txt", "sqlite", "parquet"]:
            command = [
                "run",
                folder / "plan.toml",
                "--trajectories",
                kind,
                "--out",
                folder / kind,
                "--set",
                "profile=adults",
            ]
            subprocess.run([os.environ["THRONG_BIN"], *command], check=True)
        cls.summary = json.loads((folder / "txt" / "summary.json").read_bytes())
        cls.database = folder / "sqlite" / "trajectories.sqlite"
        cls.parquet = pandas.read_parquet(folder / "parquet" / "trajectories.parquet")
        cls.txt = pedpy.load_trajectory_from_txt(trajectory_file=folder / "txt" / "trajectories.txt")
        cls.sqlite = pedpy.load_trajectory_from_jupedsim_sqlite(trajectory_file=cls.database)

    def test_all_formats_hold_the_same_positions_of_everyone(self):
        self.assertEqual([self.txt.frame_rate, self.sqlite.frame_rate], [10, 10])
        self.assertEqual(self.txt.data.id.nunique(), 1000)
        columns = ["frame", "id", "x", "y"]
        tables = [self.txt.data, self.sqlite.data, self.parquet]
        txt, *others = [table[columns].sort_values(columns).to_numpy() for table in tables]
        for other in others:
            numpy.testing.assert_allclose(txt, other, rtol=0, atol=1e-9)

    def test_everyone_stays_on_the_stored_plan(self):
        ground = pedpy.load_walkable_area_from_jupedsim_sqlite(trajectory_file=self.database)
        self.assertAlmostEqual(ground.area, 1377.57, places=1)
        self.assertTrue(pedpy.is_trajectory_valid(traj_data=self.sqlite, walkable_area=ground))

    def test_pedpy_counts_the_same_people_over_a_line(self):
        _, crossings = pedpy.compute_n_t(traj_data=self.txt, measurement_line=pedpy.MeasurementLine(DOOR))
        self.assertGreater(len(crossings), 100)
        # PedPy takes a frame within 0.01 mm past the line to be on it, and then misses that crossing.
        rows = self.txt.data
        on_line = rows[((rows.y - DOOR[0][1]).abs() < 1.5e-5) & rows.x.between(DOOR[0][0], DOOR[1][0])]
        self.assertEqual(len({*crossings.id, *on_line.id}), self.summary["lines"]["door"]["count"])

    def test_jupedsim_replays_the_database(self):
        recording = jupedsim.Recording(str(self.database))
        self.assertEqual(recording.fps, 10)
        self.assertEqual(recording.num_frames, int(self.summary["simulated_s"] * 10 + 1e-6) + 1)
        self.assertEqual(len(recording.frame(0).agents), 1000)
        self.assertAlmostEqual(recording.geometry().area, 1377.57, places=1)
        self.assertEqual([recording.bounds().xmin, recording.bounds().ymax], [8.48, 40.51])


if __name__ == "__main__":
    unittest.main()
