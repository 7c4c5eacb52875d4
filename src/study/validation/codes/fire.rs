//! ISO's tests of speed in smoke and of incapacitation.

use super::{Test, covered, near};
use crate::error::Result;
use crate::report::Summary;

const SPEEDS_M_PER_S: [f64; 5] = [1.25, 1.0, 0.75, 0.5, 0.25];
const EXTINCTIONS_PER_M: [f64; 5] = [1.0, 0.5, 3.0, 7.5, 10.0];

/// One corridor for each speed, all in the same smoke.
fn corridors(speeds: &[f64], extinction: f64, law: &str) -> String {
    let souths = || (0..speeds.len()).map(|lane| 3.0 * lane as f64);
    let each = |entry: &dyn Fn(f64, f64) -> String| {
        String::from_iter(souths().zip(speeds).map(|(y, &speed)| entry(y, speed) + ","))
    };
    format!(
        "floors = [{{ name = 'all', area = {} }}]\nexits = [{}]\nlines = [{}]\ncrowds = [{}]
        fire = {{ speed_law = '{law}', zones = [{{ zone = 'all', timetable = [{{ extinction = {extinction} }}] }}] }}",
        covered(souths().map(|y| [-1.5, y, 100.2, y + 2.0])),
        each(&|y, _| format!("{{ area = [100, {}, 100.2, {}] }}", y + 0.5, y + 1.5)),
        each(&|y, _| format!("{{ from = [0, {y}], to = [0, {}] }}", y + 2.0)),
        each(&|y, speed| format!("{{ positions = [[-1, {}]], speed = {speed}, profile = 'design' }}", y + 1.0)),
    )
}

fn time_s(run: &Summary, lane: usize) -> Option<f64> {
    let name = (lane + 1).to_string();
    Some(run.exits[&name].last_s? - run.lines[&name].first_s?)
}

/// Nothing here is drawn by chance, so each case is run once.
pub fn speed_in_smoke(test: &mut Test<'_, '_>) -> Result<()> {
    let mut scenarios =
        Vec::from(EXTINCTIONS_PER_M.map(|extinction| corridors(&SPEEDS_M_PER_S, extinction, "fridolf")));
    scenarios.push(corridors(&[1.25], 1.0, "frantzich-nilsson"));
    let runs = Vec::from_iter(test.trial.repeated(&scenarios, 1)?.into_iter().flatten());
    for (law, run, by_hand_s) in [("Fridolf", &runs[0], 109.89), ("Frantzich and Nilsson", &runs[5], 87.03)] {
        test.note(
            &format!("100 m in smoke of 1/m, by {law}"),
            "time, s",
            Some(by_hand_s),
            near(0.01, by_hand_s),
            vec![time_s(run, 0)],
        );
    }
    for (run, extinction) in runs.iter().zip(EXTINCTIONS_PER_M) {
        let by_hand_s = |speed: f64| 100.0 / speed.min((speed - 0.34 * (3.0 - 2.0 / extinction)).max(0.2));
        let mut errors = (0..)
            .zip(SPEEDS_M_PER_S)
            .map(|(lane, speed)| Some(100.0 * (time_s(run, lane)? / by_hand_s(speed) - 1.0).abs()));
        let largest = errors.try_fold(0.0, |most, own| Some(own?.max(most)));
        test.note(
            &format!("five speeds in smoke of {extinction}/m"),
            "largest error, %",
            Some(0.0),
            0.0..=1.0,
            vec![largest],
        );
    }
    Ok(())
}

/// The person is held by a delay of 1,000,000 s, which is the longest that a scenario can give.
pub fn incapacitation(test: &mut Test<'_, '_>) -> Result<()> {
    let cases = [
        ("CO, CO2 and too little O2", "co2 = 2, co = 1000, o2 = 15", 981.6),
        ("too little O2", "o2 = 12", 1666.3),
        ("CO", "co = 1000, o2 = 21", 1692.7),
        ("CO and CO2", "co2 = 3.43, co = 1000, o2 = 21", 846.5),
        ("air of 120 C", "temperature = 120", 60.0 * 4.1e8 * 120f64.powf(-3.61)),
        ("radiant heat of 3 kW/m2", "radiation = 3", 60.0 * 4.2 * 3f64.powf(-1.9)),
    ];
    let scenarios = cases.map(|(_, air, by_hand_s)| {
        format!(
            "duration = {}\nfloors = [{{ name = 'room', area = [0, 0, 10, 10] }}]\nexits = [{{ area = [0, 0, 0.2, 1] }}]
            crowds = [{{ positions = [[5, 5]], delay = 1000000, profile = 'design' }}]
            fire = {{ zones = [{{ zone = 'room', timetable = [{{ {air} }}] }}] }}",
            f64::ceil(1.02 * by_hand_s)
        )
    });
    for ((name, _, by_hand_s), runs) in cases.into_iter().zip(test.trial.repeated(&scenarios, 1)?) {
        let times = runs.iter().map(|run| run.fire.as_ref()?.first_incapacitated_s).collect();
        test.note(name, "time to a dose of 1, s", Some(by_hand_s), near(0.005, by_hand_s), times);
    }
    Ok(())
}
