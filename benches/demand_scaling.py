"""Times `throng demand` on 1, 10 and 100 copies of a table of photos, each with its own users and moved by about 20 m.

cargo build --release
python benches/demand_scaling.py dresden_photos.csv.gz
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy
import pandas

JITTER_DEGREES = 2e-4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path, help="a table with the columns user, lat and lng")
    parser.add_argument("--throng", type=Path, default=Path("target/release/throng"), help="the binary")
    arguments = parser.parse_args()
    photos, random = pandas.read_csv(arguments.photos), numpy.random.default_rng(1)
    for copies in [1, 10, 100]:
        rows = pandas.concat(photos.assign(user=photos.user.astype(str) + f"-{copy}") for copy in range(copies))
        rows[["lat", "lng"]] += random.normal(0, JITTER_DEGREES, (len(rows), 2))
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder) / "photos.csv"
            rows.to_csv(table, index=False)
            began = time.perf_counter()
            subprocess.run([arguments.throng, "demand", table, "--out", folder], check=True, capture_output=True)
            print(f"{len(rows)} rows: {time.perf_counter() - began:.1f} s", flush=True)


if __name__ == "__main__":
    main()
