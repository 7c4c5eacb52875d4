"""Times how long `throng view` takes from a key press to the pixels that answer it, under Xvfb."""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from desktop import Picture, Window, open_desktop, wait_for

SQUARE = """
floors = [{{ area = [0, 0, {length}, {side}] }}]
exits = [{{ area = [{exit}, 0, {length}, {side}] }}]
crowds = [{{ count = {agents}, area = [0, 0, {side}, {side}], profile = 'adults' }}]
"""
CASES = {
    "paused": ["--paused"],
    "real time": [],
    "full speed": ["--speed", "max"],
    "full speed, density overlay": ["--speed", "max", "--overlay", "density"],
    "full speed, trails": ["--speed", "max", "--overlay", "trails"],
    "full speed, following someone": ["--speed", "max", "--follow", "1"],
}


def latency_ms(window: Window, buttons: Picture) -> float:
    """It includes starting xdotool. The key turns the arrows on or off, which lights their button."""
    before = buttons.copy()
    began = time.perf_counter()
    window.press("a")
    wait_for("the answer", lambda: not np.array_equal(buttons, before), 0.001)
    return 1e3 * (time.perf_counter() - began)


def latencies_ms(window: Window, presses: int) -> list[float]:
    buttons = window.pixels()[130:200:4, -270:-10:4]
    times_ms = []
    for _ in range(presses + 2):
        time.sleep(random.uniform(0.05, 0.15))
        times_ms.append(latency_ms(window, buttons))
    # The driver compiles a shader when it is first used.
    return times_ms[2:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--throng", default="target/release/throng")
    parser.add_argument("--agents", type=int, default=10_000)
    parser.add_argument("--presses", type=int, default=60)
    arguments = parser.parse_args()
    random.seed(1)
    side = arguments.agents**0.5
    with tempfile.TemporaryDirectory() as folder, open_desktop() as desktop:
        scenario = SQUARE.format(agents=arguments.agents, side=side, length=2 * side, exit=2 * side - 1)
        (Path(folder) / "square.toml").write_text(scenario)
        for name, flags in CASES.items():
            with desktop.view(arguments.throng, Path(folder), "square.toml", *flags) as window:
                times_ms = sorted(latencies_ms(window, arguments.presses))
                ending = window.close().splitlines()[0]
            usual, slow = statistics.median(times_ms), times_ms[int(0.95 * len(times_ms))]
            print(f"{name}: median {usual:.0f} ms, 95 % {slow:.0f} ms, longest {times_ms[-1]:.0f} ms ({ending})")


if __name__ == "__main__":
    main()
