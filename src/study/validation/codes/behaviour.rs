//! ISO's tests of impaired mobility, of groups, and of the choice of exits.

use super::{ABOVE_ONE, ANY, Test, ratios};
use crate::engine::Status;
use crate::error::Result;

/// After so many runs, one more changes an exit's share by under 1 %.
const REPETITIONS: u64 = 100;
const TWO_EXITS: &str = "floors = [{ area = [0, 0, 10, 15] }]
    exits = [{ name = 'west', area = [0, 11.5, 0.2, 12.5] }, { name = 'east', area = [9.8, 11.5, 10, 12.5] }]\n";

pub fn impaired_mobility(test: &mut Test<'_, '_>) -> Result<()> {
    let mut both = Vec::new();
    for last in ["slow", "usual"] {
        let scenario = format!(
            "floors = [{{ name = 'upper', area = [0, 0, 5, 4], elevation = 1 }}, {{ name = 'lower', area = [7, 0, 12, 4] }}]
            stairs = [{{ ramp = true, bottom = {{ floor = 'lower', from = [7, 1.25], to = [7, 2.75] }}, top = {{ floor = 'upper', from = [5, 1.25], to = [5, 2.75] }} }}]
            exits = [{{ floor = 'lower', area = [11.8, 1.5, 12, 2.5] }}]
            profiles = [
                {{ name = 'usual', like = 'design', speed = 1.25 }},
                {{ name = 'slow', like = 'design', speed = 0.8, speed_down = 0.4, radius = 0.38 }},
            ]
            crowds = [{{ floor = 'upper', positions = [[4.5, 2]], profile = '{last}' }}, {{ floor = 'upper', count = 24, area = [0, 0, 4, 4], profile = 'usual' }}]"
        );
        both.push(test.trial.each_seed(&scenario, |mut simulation| {
            while simulation.step(100)? == Status::Running {}
            let journeys = simulation.totals()?.measures.journeys;
            Ok(journeys.iter().filter(|one| one.crowd == 1).try_fold(0.0, |last_s, one| Some(one.end_s?.max(last_s))))
        })?);
    }
    test.note("24 behind one who is slow", "their time over that without", None, ABOVE_ONE, ratios(&both[0], &both[1]));
    Ok(())
}

pub fn closing_exit(test: &mut Test<'_, '_>) -> Result<()> {
    // The person starts a little nearer to the exit that closes, or the test could pass by chance.
    let open = format!("{TWO_EXITS}crowds = [{{ positions = [[4.9, 1]], speed = 1, profile = 'design' }}]\n");
    for (name, scenario, count) in [
        ("an exit closes", format!("{open}events = [{{ at = 1, close = 'west' }}]"), 0.0),
        ("it stays open", open, 1.0),
    ] {
        let counts = test.figures(&scenario, |run| Some(run.exits["west"].count.into()))?;
        test.note(name, "people who take it", Some(count), count..=count, counts);
    }
    Ok(())
}

pub fn group(test: &mut Test<'_, '_>) -> Result<()> {
    let scenario = "floors = [{ area = [0, 0, 15, 20] }]
        exits = [{ area = [7, 19.8, 8, 20] }]
        profiles = [{ name = 'fast', like = 'design', speed = 1.25 }, { name = 'slow', like = 'design', speed = 0.5 }]
        crowds = [
            { count = 5, area = [5.5, 0, 9.5, 3], profile = { fast = 0.8, slow = 0.2 }, groups = { size = 5, split = false } },
            { count = 10, area = [0, 8, 15, 12], speed = 0.2, profile = 'design' },
        ]";
    let spans = test.trial.each_seed(scenario, |mut simulation| {
        while simulation.step(100)? == Status::Running {}
        let journeys = simulation.totals()?.measures.journeys;
        let ends_s: Option<Vec<f64>> = journeys.iter().filter(|one| one.crowd == 0).map(|one| one.end_s).collect();
        Ok(ends_s.map(|ends_s| {
            ends_s.iter().copied().fold(0.0, f64::max) - ends_s.into_iter().fold(f64::INFINITY, f64::min)
        }))
    })?;
    test.note("a group of five, one of them slow", "first to last out, s", None, 0.0..=10.0, spans);
    Ok(())
}

/// How often someone who knows no exit takes the east one: alone, and then with `knowledge` and beside `others`.
/// All who are in `others` are sent there.
fn east_shares(test: &mut Test<'_, '_>, name: &str, knowledge: &str, others: &str) -> Result<()> {
    let scenario = |knowledge: &str, others: &str| {
        format!(
            "{TWO_EXITS}crowds = [{{ positions = [[5, 1]], speed = 1, profile = 'design', knowledge = {{ {knowledge} }} }}, {others}]"
        )
    };
    let all = test.trial.repeated(&[scenario("", ""), scenario(knowledge, others)], REPETITIONS)?;
    let [before, after] = [&all[0], &all[1]].map(|runs| {
        let takes =
            runs.iter().map(|run| (run.status == Status::Complete).then(|| f64::from(1 - run.exits["west"].count)));
        vec![takes.sum::<Option<f64>>().map(|count| 100.0 * count / REPETITIONS as f64)]
    });
    test.note("alone, knowing no exit", "take the east exit, %", None, ANY, before.clone());
    test.note(name, "that share over the one before", None, ABOVE_ONE, ratios(&after, &before));
    Ok(())
}

pub fn social_influence(test: &mut Test<'_, '_>) -> Result<()> {
    east_shares(
        test,
        "behind someone who goes east",
        "",
        "{ positions = [[5, 2]], speed = 1, profile = 'design', goal = 'east' }",
    )
}

pub fn familiar_exit(test: &mut Test<'_, '_>) -> Result<()> {
    east_shares(test, "knowing the east exit; the choice is predicted", "knows = 'east'", "")
}
