"""A city's communities are those that networkx finds in the same graph.

THRONG_BIN names the binary, and THRONG_DATA the data.
"""

import csv
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import networkx

PEOPLE = Path(os.environ["THRONG_DATA"]) / "people"


class CompareCommunities(unittest.TestCase):
    def compare(self, file):
        # Some files list an edge twice, which networkx takes only in a multigraph.
        text = file.read_text().replace("[", "[ multigraph 1", 1)
        graph = networkx.Graph(networkx.parse_gml(text, label="id"))
        expected = networkx.community.greedy_modularity_communities(graph)

        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        scenario = f"duration = 1\ncity.people = {len(graph)}\nfriends.file = '{file.resolve()}'"
        (folder / "city.toml").write_text(scenario)
        subprocess.run([os.environ["THRONG_BIN"], "run", folder / "city.toml", "--out", folder], check=True)
        found = {}
        for node, row in zip(
            sorted(graph), csv.DictReader((folder / "people.csv").read_text().splitlines()), strict=True
        ):
            found.setdefault(row["community"], set()).add(node)
        self.assertEqual({frozenset(members) for members in found.values()}, set(expected))
        modularity = json.loads((folder / "summary.json").read_bytes())["friends"]["modularity"]
        self.assertAlmostEqual(modularity, networkx.community.modularity(graph, expected, weight=None))

    def test_karate_club(self):
        self.compare(PEOPLE / "karate.gml")

    def test_college_football(self):
        self.compare(PEOPLE / "football.gml")


if __name__ == "__main__":
    unittest.main()
