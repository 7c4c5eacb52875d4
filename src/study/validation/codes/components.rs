//! The tests that check one thing at a time, on level ground.

use std::ops::RangeInclusive;

use glam::{DVec2, Vec2};

use super::{Test, turned};
use crate::engine::{Simulation, Status};
use crate::error::Result;
use crate::study::validation::within;

/// Someone who is faster than this has set off, in m/s.
const SET_OFF: f32 = 0.2;

pub fn corridor(test: &mut Test<'_, '_>, speed: f64, accepted: RangeInclusive<f64>) -> Result<()> {
    let scenario = format!(
        "floors = [{{ area = [-3, 0, 43, 2] }}]
        exits = [{{ area = [42.5, 0, 43, 2] }}]
        crowds = [{{ positions = [[-2.5, 1]], speed = {speed}, profile = 'design' }}]
        lines = [{{ from = [0, 0], to = [0, 2] }}, {{ from = [40, 0], to = [40, 2] }}]"
    );
    let times = test.figures(&scenario, |run| Some(run.lines["2"].first_s? - run.lines["1"].first_s?))?;
    test.note(&format!("40 m of corridor at {speed} m/s"), "time, s", Some(40.0 / speed), accepted, times);
    Ok(())
}

pub fn pre_movement(test: &mut Test<'_, '_>) -> Result<()> {
    let scenario = "floors = [{ area = [0, 0, 8, 5] }]
        exits = [{ area = [7.8, 2, 8, 3] }]
        crowds = [{ count = 10, area = [0, 0, 7, 5], delay = { min = 10, max = 100 }, profile = 'design' }]";
    let errors = test.trial.each_seed(scenario, |mut simulation| {
        let mut started_s = [f64::INFINITY; 10];
        while simulation.step(1)? == Status::Running {
            for person in simulation.people()?.iter().filter(|person| Vec2::from(person.velocity).length() > SET_OFF) {
                let started_s = &mut started_s[person.id as usize - 1];
                *started_s = started_s.min(simulation.progress().time_s);
            }
        }
        let journeys = simulation.totals()?.measures.journeys;
        let errors = journeys
            .iter()
            .zip(started_s)
            .filter_map(|(journey, started_s)| Some((started_s - journey.pre_movement_s?).abs()));
        Ok(errors.reduce(f64::max))
    })?;
    test.note("pre-movement times", "largest error, s", Some(0.0), 0.0..=0.5, errors);
    Ok(())
}

pub fn turned_corridor(test: &mut Test<'_, '_>) -> Result<()> {
    let ([ground, exit], spot) =
        ([[-3.0, 0.0, 43.0, 2.0], [42.5, 0.0, 43.0, 2.0]].map(|area| turned(45.0, area)), super::turned_spot(45.0));
    let [first, last] = [0.0, 40.0].map(|x| format!("{{ from = {:?}, to = {:?} }}", spot(x, 0.0), spot(x, 2.0)));
    let scenario = format!(
        "floors = [{{ area = {ground} }}]\nexits = [{{ area = {exit} }}]\nlines = [{first}, {last}]
        crowds = [{{ positions = [{:?}], speed = 1, profile = 'design' }}]",
        spot(-2.5, 1.0)
    );
    let times = test.figures(&scenario, |run| Some(run.lines["2"].first_s? - run.lines["1"].first_s?))?;
    test.note("the same, turned by 45 degrees", "time, s", Some(40.0), 39.5..=40.5, times);
    Ok(())
}

/// Compares the delays of 1,000 people with each kind of distribution, as its textbook gives it.
pub fn distributions(test: &mut Test<'_, '_>) -> Result<()> {
    use statrs::distribution::{ContinuousCDF, LogNormal, Normal, Triangular, Uniform, Weibull};
    const SOUND: &str = "the parameters are in range";
    type Kind = (&'static str, &'static str, fn(f64) -> f64);
    let kinds: [Kind; 8] = [
        ("uniform", "{ min = 10, max = 100 }", |x| Uniform::new(10.0, 100.0).expect(SOUND).cdf(x)),
        ("normal", "{ mean = 60, sd = 10 }", |x| Normal::new(60.0, 10.0).expect(SOUND).cdf(x)),
        ("bounded normal", "{ mean = 60, sd = 10, min = 60 }", |x| {
            2.0 * Normal::new(60.0, 10.0).expect(SOUND).cdf(x) - 1.0
        }),
        ("log-normal", "{ median = 60, sigma = 0.5 }", |x| LogNormal::new(60f64.ln(), 0.5).expect(SOUND).cdf(x)),
        ("triangular", "{ min = 10, mode = 30, max = 100 }", |x| {
            Triangular::new(10.0, 100.0, 30.0).expect(SOUND).cdf(x)
        }),
        ("Weibull", "{ scale = 60, shape = 2 }", |x| Weibull::new(2.0, 60.0).expect(SOUND).cdf(x)),
        ("tabulated", "{ table = [[0, 0], [20, 0.8], [120, 1]] }", |x| (x / 25.0).min(0.76 + x / 500.0)),
        ("PD 7974-6", "'pd7974-a-m1'", |x| LogNormal::new(2700f64.ln() / 2.0, 3f64.ln() / 4.653).expect(SOUND).cdf(x)),
    ];
    for (name, delay, share_below) in kinds {
        let scenario = format!(
            "floors = [{{ area = [0, 0, 30, 30] }}]\nexits = [{{ area = [0, 0, 1, 1] }}]\ncrowds = [{{ count = 1000, delay = {delay} }}]"
        );
        let distances = test.trial.each_scene(&scenario, |scene| {
            let mut shares = Vec::from_iter(
                scene.population.spawns.iter().map(|spawn| share_below(scene.clock.seconds(spawn.delay_ticks))),
            );
            shares.sort_by(f64::total_cmp);
            (0..)
                .zip(shares)
                .map(|(rank, share)| (share - (f64::from(rank) + 0.5) / 1e3).abs() + 0.5 / 1e3)
                .reduce(f64::max)
        })?;
        // The critical value of Kolmogorov and Smirnov's test at 5 %.
        test.note(&format!("{name} delays"), "KS distance", None, 0.0..=1.358 / 1e3f64.sqrt(), distances);
    }
    Ok(())
}

pub fn corner(test: &mut Test<'_, '_>, crowd: &str) -> Result<()> {
    let scenario = "floors = [{ area = 'POLYGON ((0 0, 12 0, 12 12, 10 12, 10 2, 0 2, 0 0))' }]
        exits = [{ area = [10, 11.8, 12, 12] }]
        "
    .to_string()
        + &format!("crowds = [{{ count = 20, {crowd}, profile = 'design' }}]");
    let is_inside =
        |DVec2 { x, y }: DVec2| (0.0..12.0).contains(&x) && (0.0..12.0).contains(&y) && (x > 10.0 || y < 2.0);
    let strays = test.trial.each_seed(&scenario, |mut simulation| {
        let mut strays = 0;
        while simulation.step(1)? == Status::Running {
            strays += simulation.people()?.iter().filter(|person| !is_inside(person.position.into())).count();
        }
        Ok((simulation.status() == Status::Complete).then_some(strays as f64))
    })?;
    test.note("round a corner", "steps within a wall", Some(0.0), 0.0..=0.0, strays);
    Ok(())
}

pub fn speeds_by_age(test: &mut Test<'_, '_>) -> Result<()> {
    let ages = [(10, 1.62), (10, 1.54), (10, 1.48), (10, 1.41), (5, 1.27), (5, 1.07)];
    let mean = ages.iter().map(|&(count, speed)| f64::from(count) * speed).sum::<f64>() / 50.0;
    speeds(test, "speeds by age", &ages.map(|(count, speed)| (count, speed.to_string())), mean)
}

pub fn uniform_speeds(test: &mut Test<'_, '_>) -> Result<()> {
    speeds(test, "speeds from 0.97 to 1.62 m/s", &[(50, "{ min = 0.97, max = 1.62 }".into())], 1.295)
}

pub fn normal_speeds(test: &mut Test<'_, '_>) -> Result<()> {
    speeds(test, "normal speeds of 1.2 m/s, SD 0.2", &[(100, "{ mean = 1.2, sd = 0.2 }".into())], 1.2)
}

/// Checks that people, each in a lane of their own, walk at their free speeds. Each of `groups` is a head count and
/// a speed as TOML. `mean` is the expected mean speed, in m/s.
fn speeds(test: &mut Test<'_, '_>, name: &str, groups: &[(u32, String)], mean: f64) -> Result<()> {
    let mut lanes = (1..).map(|lane| [1, 2 * lane]);
    let crowd = |(count, speed): &(u32, String)| {
        let positions: Vec<_> = lanes.by_ref().take(*count as usize).collect();
        format!("{{ positions = {positions:?}, speed = {speed}, profile = 'design' }},")
    };
    let crowds: String = groups.iter().map(crowd).collect();
    let count: u32 = groups.iter().map(|(count, _)| count).sum();
    let north = 2 * count + 2;
    let scenario = format!(
        "floors = [{{ area = [0, 0, 60, {north}] }}]\nexits = [{{ area = [59, 0, 60, {north}] }}]\ncrowds = [{crowds}]"
    );
    let runs = test.trial.each_seed(&scenario, |mut simulation: Simulation| {
        let (clock, mut places) = (simulation.scene().clock, Vec::new());
        for _ in 0..2 {
            simulation.step(clock.ticks(10.0))?;
            places.push(simulation.people()?.iter().map(|person| DVec2::from(person.position)).collect::<Vec<_>>());
        }
        let walked = places[0].iter().zip(&places[1]).map(|(from, to)| from.distance(*to) / 10.0);
        let errors = walked
            .clone()
            .zip(&simulation.scene().population.spawns)
            .map(|(walked, spawn)| (walked / f64::from(spawn.speed) - 1.0).abs());
        Ok([walked.sum::<f64>() / f64::from(count), 100.0 * errors.fold(0.0, f64::max)])
    })?;
    // The tolerance of 4 % is two standard errors of the mean of 50 drawn speeds.
    let [least, most] = within(0.04, mean);
    test.note(name, "mean speed, m/s", Some(mean), least..=most, runs.iter().map(|run| Some(run[0])).collect());
    test.note(name, "largest error of one, %", Some(0.0), 0.0..=5.0, runs.iter().map(|run| Some(run[1])).collect());
    Ok(())
}
