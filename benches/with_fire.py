"""Times whole runs of the same scenes with a fire and without, in turns, so that a machine's drift cancels."""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SCENARIOS = Path(__file__).parent.parent / "scenarios"
JUNCTION = """
floors = [{ area = "POLYGON ((0.5 10.5, 17.5 10.5, 17.5 0.5, 23 0.5, 23 10.5, 30 10.5, 30 13, 0.5 13, 0.5 10.5))" }]
exits = [{ area = [0.5, 11, 0.7, 12] }, { area = [29.8, 11, 30, 12] }]
crowds = [{ count = 300 }]
"""


def smoke(places: str) -> str:
    """Smoke that thickens throughout the run, so that routes are planned again and again."""
    rows = "{ extinction = 0, temperature = 20, co = 0 }, { at = 300, extinction = 1, temperature = 80, co = 500 }"
    return f"\n[[fire.zones]]\nzone = {places}\ntimetable = [{rows}]\n"


def seconds(binary: Path, scenario: str, duration_s: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.toml").write_text(scenario, encoding="utf-8")
        began = time.perf_counter()
        command = [str(binary.resolve()), "run", "a.toml", "--duration", str(duration_s)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throng", type=Path, default=Path("target/release/throng"))
    parser.add_argument("--other", type=Path, help="another build, which is timed without a fire")
    parser.add_argument("--junction", type=Path, help="t_junction.smv, the FDS case of a T-junction")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()

    venue, tower = ((SCENARIOS / f"{name}.toml").read_text(encoding="utf-8") for name in ["venue", "tower"])
    # Each run ends at its time limit, so that both simulate the same span of time.
    cases = [
        ("venue", venue + "\n[[zones]]\nname = 'smoke'\narea = [0, 0, 30, 30]\n", smoke("'smoke'"), 150),
        ("tower", tower, smoke("['level 3', 'level 4']"), 300),
    ]
    if given.junction:
        cases.append(("junction", JUNCTION, f"[fire]\nfds = '{given.junction.resolve()}'", 150))
    for name, scene, fire, duration_s in cases:
        runs = {"no fire": (given.throng, scene), "fire": (given.throng, scene + fire)}
        runs |= {"the other build": (given.other, scene)} if given.other else {}
        # The first round lets the driver compile and cache its shaders.
        _, *rounds = [[seconds(*run, duration_s) for run in runs.values()] for _ in range(1 + given.rounds)]
        ratios = {kind: statistics.median(row[index] / row[0] for row in rounds) for index, kind in enumerate(runs)}
        plain_s = statistics.median(row[0] for row in rounds)
        print(f"{name}, {plain_s:.1f} s:", ", ".join(f"{kind} {ratio:.2f}" for kind, ratio in ratios.items()))


if __name__ == "__main__":
    main()
