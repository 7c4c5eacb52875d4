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


def test_bodies_groups_and_states_are_what_the_window_shows(hall):
    hall["crowds"] = [
        {"count": 4, "area": [6, 0, 9, 10], "goal": "east", "groups": {"size": 2}, "radius": 0.2},
        {"positions": [[15, 5]], "goal": "west"},
    ]
    simulation = throng.Simulation(hall)
    simulation.advance(3)
    assert simulation.groups.tolist() == [1, 1, 2, 2, 0] and simulation.states.tolist() == [""] * 5
    assert simulation.radii.tolist() == pytest.approx([0.2] * 4 + [0.15])
    assert simulation.headings[4] == pytest.approx([-1, 0], abs=0.1)


def test_states_are_those_that_the_results_count(command):
    command("new", "unrest")
    simulation = throng.Simulation("unrest.toml", duration=2)
    # A census counts what people decide in the step that starts at its time.
    simulation.advance(1 + simulation.time_step)
    counts = throng.run("unrest.toml", duration=2).tables["state-counts"]
    names, found = numpy.unique(simulation.states, return_counts=True)
    row = counts["time_s"].tolist().index(1)
    assert len(names) > 1 and [counts[name][row] for name in names] == found.tolist()


def test_one_person_is_stopped_slowed_and_sent_round_a_wall_to_a_point(hall):
    hall["floors"][0]["obstacles"] = [[4, 2, 4.2, 10]]
    hall["crowds"] = [{"positions": [[8, 8], [8, 5], [8, 1]], "goal": "east"}]
    simulation = throng.Simulation(hall)
    simulation.set_goal(1, shapely.Point(1, 8))
    simulation.set_speed(2, 0.5)
    simulation.set_speed(3, 0)
    simulation.advance(20)
    assert simulation.positions == pytest.approx(numpy.array([[1, 8], [17.8, 5], [8, 1]]), abs=0.25)
    assert numpy.linalg.norm(simulation.velocities, axis=1) == pytest.approx([0, 0.5, 0], abs=0.02)
    for call, cause in [
        (lambda: simulation.set_goal(1, (50, 5)), "lies outside"),
        (lambda: simulation.set_goal(1, (float("nan"), 5)), "lies outside"),
        (lambda: simulation.set_speed(1, 9), "out of range"),
    ]:
        with pytest.raises(throng.InputError, match=cause):
            call()

    trajectories, area = simulation.to_pedpy(fps=5)
    last = trajectories.data[trajectories.data.frame == 100]
    assert trajectories.frame_rate == pytest.approx(5) and area.area == pytest.approx(198.4)
    assert numpy.array_equal(last[["x", "y"]], simulation.positions)
    simulation.set_goal(1, None)
    simulation.set_speed(3, 1.4)
    assert simulation.finish() == "complete" and simulation.summary["exits"]["east"]["count"] == 3


def test_a_group_keeps_to_the_speed_that_its_slowest_member_has_now(hall):
    def pace(speed, change):
        hall["crowds"] = [{"positions": [[2, 4.3], [2, 5], [2, 5.7]], "speed": speed, "groups": {"size": 3}}]
        hall["crowds"][0]["goal"] = "east"
        simulation = throng.Simulation(hall)
        change(simulation)
        simulation.advance(7)
        return simulation.velocities[:, 0].mean()

    assert pace(1, lambda run: run.set_speed(run.ids, 2)) == pytest.approx(pace(2, lambda _: None), rel=0.02)
    assert pace(2, lambda run: run.set_speed(2, 1)) == pytest.approx(1, abs=0.15)
    assert pace(2, lambda run: (run.set_speed(2, 1), run.remove(2))) > 1.7


@pytest.mark.parametrize("crowd", [{"count": 3, "groups": {"size": 3}}, {"count": 20}])
def test_those_who_are_sent_to_one_point_come_to_rest_round_it(hall, crowd):
    hall["crowds"] = [{"area": [2, 2, 8, 8], **crowd}]
    simulation = throng.Simulation(hall)
    simulation.set_goal(1, (14, 9))
    simulation.set_goal(simulation.ids, (14, 9))
    simulation.advance(40)
    walked = 0
    for _ in range(20):
        before = simulation.positions
        simulation.advance(0.5)
        walked += numpy.linalg.norm(simulation.positions - before, axis=1)
    distances = numpy.linalg.norm(simulation.positions - [14, 9], axis=1)
    assert walked.max() < 0.2 and distances.min() < 0.3 and distances.max() < 0.8 * crowd["count"] ** 0.5


def test_a_city_is_stepped():
    day = throng.Simulation({"city": {"people": 40}})
    assert set(day.states) == {"asleep"} and day.positions.shape == (40, 2)
    while "travelling" not in day.states:
        day.advance(300)
    before, is_under_way = day.time, day.states == "travelling"
    assert set(day.modes[is_under_way]) <= {"foot", "bicycle", "car"} and "" not in day.modes[is_under_way]
    assert day.step(3) == "running" and day.time - before == pytest.approx(3 * day.time_step)
    with pytest.raises(throng.InputError, match="a city does not have this"):
        day.remove(1)
