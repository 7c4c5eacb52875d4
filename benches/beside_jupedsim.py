"""Times `throng run` and JuPedSim 1.4.2 on the same open square, in one run.

Both get the same plan, exit, positions, radius, speed and social-force step of 0.01 s.
Throng's time is that of the whole command: reading, planning, simulating and writing its
default outputs. JuPedSim's is that of its steps alone, with no output.

    pip install jupedsim==1.4.2
    cargo build --release
    python benches/beside_jupedsim.py
"""

import argparse
import json
import math
import random
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import jupedsim

TIME_STEP_S = 0.01
RADIUS_M = 0.3
SPEED_M_PER_S = 1.34

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]


@dataclass(frozen=True)
class Square:
    """One person per m2, and enough ground before the exit that nobody leaves."""

    floor: Rectangle
    exit: Rectangle
    positions: list[Point]


def make_square(agents: int, steps: int) -> Square:
    side = math.ceil(math.sqrt(agents))
    jitter = random.Random(1)
    positions = [
        (
            round(index % side + 0.5 + jitter.uniform(-0.18, 0.18), 3),
            round(index // side + 0.5 + jitter.uniform(-0.18, 0.18), 3),
        )
        for index in range(agents)
    ]
    east = side + 5 + 2 * SPEED_M_PER_S * TIME_STEP_S * steps
    return Square((-1, -1, east, side + 1), (east - 1, -1, east, side + 1), positions)


def time_throng(binary: Path, square: Square, steps: int) -> tuple[float, str]:
    """Seconds for the whole command, and the adapter's name."""
    scenario = f"""
        model = {{ kind = "social-force", time_step = {TIME_STEP_S} }}
        duration = {steps * TIME_STEP_S}
        floors = [{{ area = {list(square.floor)} }}]
        exits = [{{ area = {list(square.exit)} }}]
        [[crowds]]
        radius = {RADIUS_M}
        speed = {SPEED_M_PER_S}
        positions = {json.dumps(square.positions)}
    """
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "square.toml").write_text(scenario, encoding="utf-8")
        began = time.perf_counter()
        subprocess.run([binary.resolve(), "run", "square.toml"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - began
        summary = json.loads(Path(folder, "square-results", "summary.json").read_bytes())
    if summary["people"]["present"] != len(square.positions) or round(summary["simulated_s"] / TIME_STEP_S) != steps:
        raise RuntimeError("Throng did not move everyone for all the steps")
    return seconds, summary["device"]


def corners(rectangle: Rectangle) -> list[Point]:
    west, south, east, north = rectangle
    return [(west, south), (east, south), (east, north), (west, north)]


def time_jupedsim(square: Square, steps: int) -> float:
    """Seconds for the steps alone."""
    simulation = jupedsim.Simulation(model=jupedsim.SocialForceModel(), geometry=corners(square.floor), dt=TIME_STEP_S)
    stage = simulation.add_exit_stage(corners(square.exit))
    journey = simulation.add_journey(jupedsim.JourneyDescription([stage]))
    for position in square.positions:
        simulation.add_agent(
            jupedsim.SocialForceModelAgentParameters(
                position=position,
                orientation=(1.0, 0.0),
                journey_id=journey,
                stage_id=stage,
                desired_speed=SPEED_M_PER_S,
                radius=RADIUS_M,
            )
        )
    began = time.perf_counter()
    simulation.iterate(steps)
    seconds = time.perf_counter() - began
    if simulation.agent_count() != len(square.positions):
        raise RuntimeError("JuPedSim did not move everyone for all the steps")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--throng", type=Path, default=Path("target/release/throng"), help="the binary")
    parser.add_argument("--agents", type=int, nargs="+", default=[10_000, 100_000], help="crowd sizes")
    parser.add_argument("--steps", type=int, default=500, help="steps of 0.01 s")
    arguments = parser.parse_args()

    # The driver compiles the shaders once per machine, and keeps them.
    _, device = time_throng(arguments.throng, make_square(100, 10), 10)
    print(f"Agent-steps per second over {arguments.steps} steps; Throng on {device}")
    print(f"{'agents':>10} {'Throng':>12} {'JuPedSim':>12} {'ratio':>7}")
    for agents in arguments.agents:
        square = make_square(agents, arguments.steps)
        ours, _ = time_throng(arguments.throng, square, arguments.steps)
        theirs = time_jupedsim(square, arguments.steps)
        work = agents * arguments.steps
        print(f"{agents:>10,} {work / ours:>12,.0f} {work / theirs:>12,.0f} {theirs / ours:>7.1f}", flush=True)


if __name__ == "__main__":
    main()
