//! ISO's tests of one person on long stairs, in a lift and on an escalator.

use super::{ANY, Runs, Test, near, turned, turned_spot};
use crate::engine::Status;
use crate::error::Result;

/// One person and a flight of this length at 30 degrees, which is turned in plan. `keys` are added to the stairs.
fn climb(length_m: f64, goes_up: bool, degrees: f64, keys: &str) -> String {
    let (run, spot, level) = (length_m * 0.75f64.sqrt(), turned_spot(degrees), 0.75f64.sqrt());
    let ends = [("start", 0.0), ("goal", run)]
        .map(|(floor, x)| format!("{{ floor = '{floor}', from = {:?}, to = {:?} }}", spot(x, 0.0), spot(x, 2.0)));
    let (bottom, top, elevation) =
        if goes_up { (&ends[0], &ends[1], length_m / 2.0) } else { (&ends[1], &ends[0], -length_m / 2.0) };
    let [start, goal, exit] = [[-3.0, 0.0], [run, run + 3.0], [run + 2.5, run + 3.0]]
        .map(|[west, east]| turned(degrees, [west, 0.0, east, 2.0]));
    format!(
        "floors = [{{ name = 'start', area = {start} }}, {{ name = 'goal', area = {goal}, elevation = {elevation} }}]
        stairs = [{{ bottom = {bottom}, top = {top}{keys} }}]
        exits = [{{ floor = 'goal', area = {exit} }}]
        profiles = [{{ name = 'set', like = 'design', speed = 1, speed_up = {level}, speed_down = {level} }}]
        crowds = [{{ floor = 'start', positions = [{:?}], profile = 'set' }}]",
        spot(-2.5, 1.0)
    )
}

/// For each scenario, how long its person is between the two floors, in s.
fn times_between(test: &Test<'_, '_>, scenarios: &[String], rise_m: f64) -> Result<Vec<Runs>> {
    const INTERVAL_S: f64 = 0.2;
    let all = test.trial.watch(scenarios, [INTERVAL_S, 300.0], |time_s: &mut f64, scene, _, people| {
        let count = people.iter().filter(|person| (1e-6..rise_m - 1e-6).contains(&person.elevation.abs())).count();
        *time_s += count as f64 * scene.clock.seconds(scene.clock.period(INTERVAL_S));
    })?;
    Ok(all
        .iter()
        .map(|runs| runs.iter().map(|run| (run.status == Status::Complete).then_some(run.seen)).collect())
        .collect())
}

pub fn long_stairs(test: &mut Test<'_, '_>) -> Result<()> {
    let cases = [("up", true, 0.0), ("down", false, 0.0), ("up, turned", true, 45.0), ("down, turned", false, 45.0)];
    let all = times_between(test, &cases.map(|(_, goes_up, degrees)| climb(100.0, goes_up, degrees, "")), 50.0)?;
    for ((way, ..), times) in cases.into_iter().zip(all) {
        test.note(&format!("100 m of stairs {way}"), "time, s", Some(100.0), near(0.02, 100.0), times);
    }
    Ok(())
}

/// ISO's own set-up is not known, so the ride is only reported.
pub fn escalator(test: &mut Test<'_, '_>) -> Result<()> {
    let times = times_between(test, &[climb(10.0, true, 0.0, ", escalator = 'up', speed = 0.5")], 5.0)?.remove(0);
    test.note("10 m of escalator at 0.5 m/s, a stand-in", "time, s", Some(20.0), ANY, times);
    Ok(())
}

pub fn lift(test: &mut Test<'_, '_>) -> Result<()> {
    let scenario =
        "floors = [{ name = 'lower', area = [0, 0, 10, 4] }, { name = 'upper', area = [0, 0, 10, 4], elevation = 3.5 }]
        lifts = [{ name = 'lift', area = [0, 1, 2, 3], travel_time = 4, door_time = 3 }]
        exits = [{ floor = 'lower', area = [9.8, 1.5, 10, 2.5] }]
        crowds = [{ floor = 'upper', positions = [[9, 2]], speed = 1, profile = 'design' }]";
    let riders = test.figures(scenario, |run| Some(run.lifts["lift"].count.min(run.people.left).into()))?;
    test.note("a lift", "people who ride and leave", Some(1.0), 1.0..=1.0, riders);
    // 8 m to the cabin's middle, a storey up and down, the doors opening twice and closing once, their wait of 4 s for
    // others, and 8.8 m to the exit.
    let times = test.figures(scenario, |run| run.evacuation_time_s)?;
    test.note(
        "a lift, against a hand calculation",
        "time, s",
        Some(8.0 + 2.0 * 4.0 + 3.0 * 3.0 + 4.0 + 8.8),
        ANY,
        times,
    );
    Ok(())
}
