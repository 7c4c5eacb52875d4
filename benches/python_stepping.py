"""Sets stepping from Python, with positions read ten times a simulated second, beside `throng run`."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import throng

READS_PER_S = 10


def scenario(people: int, duration_s: int) -> str:
    """One person to 2 m2 on a square, bound for its far side."""
    side = round(math.sqrt(2 * people))
    return f"""duration = {duration_s}
        floors = [{{ area = [0, 0, {side + 50}, {side}] }}]
        exits = [{{ area = [{side + 49}, 0, {side + 50}, {side}] }}]
        crowds = [{{ count = {people}, area = [0, 0, {side}, {side}], profile = 'adults' }}]"""


def by_command(file: Path) -> float:
    subprocess.run([sys.executable, "-m", "throng", "run", file, "--out", file.parent], check=True, capture_output=True)
    return float(json.loads(file.with_name("summary.json").read_bytes())["timing"]["stepping_s"])


def by_python(file: Path, duration_s: int) -> float:
    simulation = throng.Simulation(file)
    began = time.perf_counter()
    for _ in range(READS_PER_S * duration_s):
        simulation.advance(1 / READS_PER_S)
        simulation.positions.mean()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=100_000)
    parser.add_argument("--duration", type=int, default=10, help="simulated seconds")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "square.toml"
        file.write_text(scenario(arguments.people, arguments.duration))
        pairs = [(by_command(file), by_python(file, arguments.duration)) for _ in range(3)]
    for command_s, python_s in pairs:
        print(f"command {command_s:.2f} s, Python {python_s:.2f} s")
    print(f"Python keeps {statistics.median(a / b for a, b in pairs):.0%} of the command's speed")


if __name__ == "__main__":
    main()
