"""Times Throng and JuPedSim 1.4.2 from a plan to an answer, each with its default model.

`building` is 1,000 people in BUW.wkt for 60 simulated seconds, from the same positions.
`seeds` is 100 seeds of 100 people who leave a room by a door of 1 m, with JuPedSim on all cores.
Throng's time is that of the whole command with its default outputs. JuPedSim writes nothing.

    pip install jupedsim==1.4.2
    cargo build --release
    python benches/time_to_answer.py seeds
    python benches/time_to_answer.py building --plan BUW.wkt
"""

import argparse
import json
import multiprocessing
import subprocess
import tempfile
import time
from pathlib import Path

import jupedsim
import shapely

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]

BUILDING_EXITS = [(30.0, 8.5, 32.1, 8.8), (58.2, 26.8, 58.5, 28.9), (24.0, 40.2, 27.0, 40.5)]
BUILDING_START = (11.8, 11.8, 55.2, 37.2)
ROOM = "POLYGON ((0 0, 10 0, 10 4.5, 11 4.5, 11 5.5, 10 5.5, 10 10, 0 10, 0 0))"
ROOM_EXIT = (10.5, 4.5, 11.0, 5.5)
ROOM_START = (0.0, 0.0, 10.0, 10.0)
ROOM_LIMIT_S = 300


def scatter(ground: shapely.Polygon, area: Rectangle, count: int, seed: int) -> list[Point]:
    piece = max(shapely.get_parts(ground & shapely.box(*area)), key=lambda part: part.area)
    return list(
        jupedsim.distribute_by_number(
            polygon=piece, number_of_agents=count, distance_to_agents=0.45, distance_to_polygon=0.25, seed=seed
        )
    )


def time_throng(binary: Path, plan: str, exits: list[Rectangle], crowd: str, flags: list[str]) -> float:
    """Seconds for the whole command, with the shaders in the driver's cache."""
    areas = ", ".join(f"{{ area = {list(area)} }}" for area in exits)
    scenario = f"floors = [{{ area = {json.dumps(plan)} }}]\nexits = [{areas}]\ncrowds = [{{ {crowd} }}]"
    scenario += "\nprofile = 'adults'"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "plan.toml").write_text(scenario, encoding="utf-8")
        command = [str(binary.resolve()), "run", "plan.toml", *flags]
        subprocess.run([*command, "--set", "duration=2"], cwd=folder, check=True, capture_output=True)
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True)
        return time.perf_counter() - began


def simulate(ground: shapely.Polygon, exits: list[Rectangle], positions: list[Point], limit_s: float) -> int:
    """Runs JuPedSim with everyone bound for the nearest exit, and returns how many have not left."""
    simulation = jupedsim.Simulation(model=jupedsim.CollisionFreeSpeedModel(), geometry=ground)
    shapes = [(ground & shapely.box(*area)).convex_hull for area in exits]
    stages = [simulation.add_exit_stage(shape) for shape in shapes]
    journeys = [simulation.add_journey(jupedsim.JourneyDescription([stage])) for stage in stages]
    for position in positions:
        nearest = int(shapely.distance(shapes, shapely.Point(position)).argmin())
        simulation.add_agent(
            jupedsim.CollisionFreeSpeedModelAgentParameters(
                position=position, journey_id=journeys[nearest], stage_id=stages[nearest]
            )
        )
    while simulation.agent_count() > 0 and simulation.elapsed_time() < limit_s:
        simulation.iterate(10)
    return int(simulation.agent_count())


def leave_room(seed: int) -> int:
    ground = shapely.from_wkt(ROOM)
    return simulate(ground, [ROOM_EXIT], scatter(ground, ROOM_START, 100, seed), ROOM_LIMIT_S)


def time_seeds(binary: Path) -> tuple[float, float]:
    ours = time_throng(binary, ROOM, [ROOM_EXIT], f"count = 100, area = {list(ROOM_START)}", ["--seeds", "100"])
    began = time.perf_counter()
    with multiprocessing.Pool() as pool:
        inside = pool.map(leave_room, range(1, 101), chunksize=1)
    print(f"JuPedSim had not emptied the room after {ROOM_LIMIT_S} s with {sum(map(bool, inside))} seeds")
    return ours, time.perf_counter() - began


def time_building(binary: Path, plan: Path) -> tuple[float, float]:
    ground = shapely.union_all(shapely.from_wkt(plan.read_text(encoding="utf-8")))
    positions = scatter(ground, BUILDING_START, 1000, 1)
    ours = time_throng(binary, ground.wkt, BUILDING_EXITS, f"positions = {json.dumps(positions)}", ["--duration", "60"])
    began = time.perf_counter()
    print(f"JuPedSim has {simulate(ground, BUILDING_EXITS, positions, 60)} people inside after 60 s")
    return ours, time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("case", choices=["building", "seeds"])
    parser.add_argument("--throng", type=Path, default=Path("target/release/throng"), help="the binary")
    parser.add_argument("--plan", type=Path, default=Path("BUW.wkt"), help="from JuPedSim's examples")
    arguments = parser.parse_args()
    if arguments.case == "seeds":
        ours, theirs = time_seeds(arguments.throng)
    else:
        ours, theirs = time_building(arguments.throng, arguments.plan)
    print(f"Throng {ours:.1f} s, JuPedSim {theirs:.1f} s, ratio {theirs / ours:.1f}")


if __name__ == "__main__":
    main()
