"""The regions of `throng demand` are the clusters that scikit-learn's OPTICS finds in the same points.

THRONG_BIN names the binary, and THRONG_DATA the data. With THRONG_FULL_SIZE=1 all rows count, and otherwise a sample.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy
import pandas
from sklearn.cluster import OPTICS, cluster_optics_dbscan

PEOPLE = Path(os.environ["THRONG_DATA"]) / "people"


class CompareRegions(unittest.TestCase):
    def compare(self, points):
        if os.environ.get("THRONG_FULL_SIZE") != "1":
            points = points.sample(2000, random_state=1)
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        # With a user to each row, nothing is a duplicate and the order stays.
        points.assign(user=range(len(points)), time="2012-04-03").to_csv(folder / "points.csv", index=False)
        command = [os.environ["THRONG_BIN"], "demand", folder / "points.csv", "--min-users", "1", "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
        scales = json.loads((folder / "summary.json").read_bytes())["scales"]

        lat, lon = numpy.radians(points.lat), numpy.radians(points.lon)
        on_sphere = [numpy.cos(lat) * numpy.cos(lon), numpy.cos(lat) * numpy.sin(lon), numpy.sin(lat)]
        optics = OPTICS(min_samples=10, max_eps=2000, cluster_method="dbscan")
        optics.fit(6_371_000 * numpy.column_stack(on_sphere))
        self.assertEqual(len(scales), 8)
        for scale in scales:
            labels = cluster_optics_dbscan(
                reachability=optics.reachability_,
                core_distances=optics.core_distances_,
                ordering=optics.ordering_,
                eps=scale["scale_m"],
            )
            sizes = sorted(numpy.bincount(labels[labels >= 0]).tolist(), reverse=True)
            self.assertEqual([region["points"] for region in scale["regions"]], sizes, scale["scale_m"])

    def test_photos_of_dresden(self):
        self.compare(pandas.read_csv(PEOPLE / "dresden_photos.csv.gz").rename(columns={"lng": "lon"})[["lat", "lon"]])

    def test_visits_in_melbourne(self):
        places = pandas.read_csv(PEOPLE / "melbourne_pois.csv").rename(columns={"poiLat": "lat", "poiLon": "lon"})
        self.compare(pandas.read_csv(PEOPLE / "melbourne_visits.csv.gz").merge(places)[["lat", "lon"]])


if __name__ == "__main__":
    unittest.main()
