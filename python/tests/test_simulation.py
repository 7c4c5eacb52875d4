import os
import signal
import threading
import time

import numpy
import pytest
import shapely

import throng


def test_stepping_gives_what_a_run_does(hall):
    simulation = throng.Simulation(hall, seed=2)
    before = simulation.positions
    simulation.advance(2)
    assert simulation.time == pytest.approx(2) and simulation.positions.shape == simulation.velocities.shape == (30, 2)
    assert (simulation.positions - before)[:, 0].mean() > 1.5 and not before.flags.writeable
    assert simulation.finish() == "complete" and simulation.positions.shape == (0, 2)
    assert simulation.summary["exits"] == throng.run(hall, seed=2).summary["exits"]


def test_people_are_added_removed_and_sent_and_exits_shut(hall):
    simulation = throng.Simulation(hall)
    added = simulation.add("guests", [shapely.Point(15, 2), shapely.Point(15, 8)])
    assert added.tolist() == [31, 32] and simulation.add("guests", (15, 5)).tolist() == [33]
    simulation.remove(simulation.ids[:3])
    simulation.set_goal(added, "west")
    simulation.shut("east")
    simulation.advance(20)
    assert len(simulation.ids) == 28 and set(simulation.crowds) == {"guests"}
    simulation.open("east")
    simulation.finish()
    assert {name: exit["count"] for name, exit in simulation.summary["exits"].items()} == {"west": 2, "east": 28}


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda simulation: simulation.remove(99), "nobody with the id 99"),
        (lambda simulation: simulation.remove(simulation.positions[:, 0] > 9), "not ids"),
        (lambda simulation: simulation.add("gusts", [[1, 1]]), "guests"),
        (lambda simulation: simulation.add("guests", [1, 2, 3]), "rows of x and y"),
        (lambda simulation: simulation.add("guests", [[numpy.nan, 1]]), "position"),
        (lambda simulation: simulation.shut("north"), "no exit or door"),
        (lambda simulation: simulation.step(-1), "forwards"),
    ],
)
def test_a_bad_call_changes_nothing(hall, call, cause):
    simulation = throng.Simulation(hall)
    with pytest.raises(throng.InputError, match=cause):
        call(simulation)
    assert len(simulation.ids) == 30 and simulation.step() == "running"


@pytest.fixture
def heeds_ctrl_c():
    """A shell starts its background jobs with SIGINT ignored, and Python leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_another_thread_runs_meanwhile_and_ctrl_c_stops_a_long_step(hall, heeds_ctrl_c):
    hall["crowds"].append({"count": 5, "speed": 0})
    simulation, is_stepping = throng.Simulation(hall, duration=1e6), threading.Event()

    def interrupt():
        is_stepping.wait()
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        is_stepping.set()
        simulation.advance(900_000)
    stopped = simulation.time
    simulation.step()
    assert stopped < simulation.time < 900_000


def test_time_does_not_drift_between_steps(hall):
    simulation = throng.Simulation(hall)
    for _ in range(30):
        simulation.advance(1 / 30)
    assert simulation.time == pytest.approx(1)
