"""The files of `throng animate` pass the Khronos glTF validator without an error or a warning.

THRONG_BIN names the binary, THRONG_DATA the data, and NODE_PATH a folder that holds the npm package `gltf-validator`.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

THRONG = os.path.abspath(os.environ["THRONG_BIN"])
CLIP = Path(os.environ["THRONG_DATA"]).absolute() / "people" / "cmu_131_01.bvh.gz"
VALIDATE = """require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[1])))
    .then((report) => console.log(JSON.stringify(report)))"""


class ValidateGltf(unittest.TestCase):
    def validate(self, example, name, *options):
        folder = self.enterContext(tempfile.TemporaryDirectory())

        def run(*command):
            return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout

        run(THRONG, "new", example)
        run(THRONG, "animate", f"{example}.toml", "--to", name, *options)
        report = json.loads(run("node", "--eval", VALIDATE, name))
        self.assertEqual(report["issues"]["messages"], [])
        self.assertEqual((report["info"]["animationCount"], report["info"]["hasSkins"]), (1, True))

    def test_people_who_come_and_go_by_stairs_and_in_wheelchairs(self):
        self.validate("station", "station.glb", "--until", "45", "--frame-rate", "10")

    def test_motion_capture_as_text(self):
        self.validate("room", "room.gltf", "--people", "1-5", "--mocap", CLIP)

    def test_a_single_frame(self):
        self.validate("room", "still.glb", "--at", "1", "--until", "1")

    def test_a_town_with_bicycles_and_cars(self):
        self.validate("commuting", "town.glb", "--people", "1-600", "--at", "08:00", "--until", "28805")


if __name__ == "__main__":
    unittest.main()
