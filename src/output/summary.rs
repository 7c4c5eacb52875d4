//! `summary.json`: the answers of a run.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::engine::{Simulation, Status, Stuck, Totals};
use crate::error::{Result, Writing};

/// The version of the results' format.
const FORMAT: u32 = 1;
/// With fewer people over a line, a flow means little.
const LEAST_FOR_FLOW: usize = 10;

/// The answers of a run, as `summary.json` holds them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of the results' format.
    pub format: u32,
    /// The version of Throng.
    pub version: String,
    /// The scenario's `name`.
    pub name: String,
    /// A hash of the scenario, its overrides and its plan.
    pub inputs_sha256: String,
    /// How the run ended.
    pub status: Status,
    /// The seed of all random draws.
    pub seed: u64,
    /// The movement model.
    pub model: String,
    /// Its variant, if it has several.
    pub variant: Option<String>,
    /// Its time step, in s.
    pub time_step_s: f64,
    /// The adapter's name.
    pub device: String,
    /// The time at the end of the run, in s.
    pub simulated_s: f64,
    /// When the last person left, in s. `None` unless the run is complete.
    pub evacuation_time_s: Option<f64>,
    /// How many came and went.
    pub people: HeadCounts,
    /// By name.
    pub exits: BTreeMap<String, ExitSummary>,
    /// By name.
    pub lines: BTreeMap<String, LineSummary>,
    /// By name.
    pub zones: BTreeMap<String, ZoneSummary>,
    /// Who is stuck where, if the run has stalled.
    pub stalled: Vec<Stuck>,
    /// All that varies between identical runs. Only [`run`](crate::run) fills it.
    pub timing: Timing,
}

/// Numbers of people. `entered` is always `left` plus `present`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct HeadCounts {
    /// With those who were there at the start.
    pub entered: u32,
    /// Through an exit.
    pub left: u32,
    /// Still inside.
    pub present: u32,
    /// Not yet due to enter, or without room to.
    pub waiting: u32,
}

/// The use of one exit.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExitSummary {
    /// People who left through it.
    pub count: u32,
    /// When the last of them did, in s.
    pub last_s: Option<f64>,
}

/// The crossings of one line.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LineSummary {
    /// Distinct people who crossed.
    pub count: u32,
    /// Passages from left to right, as seen from `from` towards `to`.
    pub forward: u32,
    /// Passages from right to left.
    pub backward: u32,
    /// People per second between the 10 % and the 90 % crossing. `None` below ten people.
    pub flow_per_s: Option<f64>,
}

/// Means over the whole run in one zone.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ZoneSummary {
    /// Its walkable area, in m2.
    pub area_m2: f64,
    /// People per m2. `None` if no time has passed.
    pub mean_density_per_m2: Option<f64>,
    /// The distance walked in it over the time spent in it, in m/s. `None` if nobody was there.
    pub mean_speed_m_per_s: Option<f64>,
}

/// How long a run took on the clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// From uploading the scene to writing the summary, in s.
    pub wall_s: f64,
    /// The part of that spent stepping, in s.
    pub stepping_s: f64,
    /// People moved by one step, per second of stepping.
    pub agent_steps_per_s: f64,
    /// Simulated seconds per second of stepping.
    pub real_time_factor: f64,
}

impl Summary {
    /// Reads back the answers so far.
    pub fn of(simulation: &Simulation) -> Result<Self> {
        Ok(Self::from_totals(simulation, &simulation.totals()?))
    }

    pub(crate) fn from_totals(simulation: &Simulation, totals: &Totals) -> Self {
        let (scene, progress) = (simulation.scene(), simulation.progress());
        let mut exits = vec![ExitSummary::default(); scene.exits.len()];
        for (end_s, exit) in totals.journeys.iter().filter_map(|journey| journey.end) {
            let exit = &mut exits[exit as usize];
            *exit =
                ExitSummary { count: exit.count + 1, last_s: Some(exit.last_s.map_or(end_s, |last| last.max(end_s))) };
        }
        let lines = totals.lines.iter().map(|line| LineSummary {
            count: line.first_crossings_s.len() as u32,
            forward: line.forward,
            backward: line.backward,
            flow_per_s: flow(&line.first_crossings_s),
        });
        let zones = scene.zones.iter().zip(&totals.zones).map(|(zone, spent)| ZoneSummary {
            area_m2: crate::error::rounded(zone.shape.area_m2()),
            mean_density_per_m2: ratio(spent.person_seconds, progress.time_s * zone.shape.area_m2()),
            mean_speed_m_per_s: ratio(spent.distance_m, spent.person_seconds),
        });
        let (entered, left) = (progress.entered, progress.left);
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name: scene.name.clone(),
            inputs_sha256: scene.inputs_sha256.clone(),
            status: simulation.status(),
            seed: scene.seed,
            model: scene.model().into(),
            variant: scene.settings.variant().map(String::from),
            time_step_s: scene.time_step_s(),
            device: simulation.device_name(),
            simulated_s: progress.time_s,
            evacuation_time_s: totals.evacuation_time_s,
            people: HeadCounts { entered, left, present: totals.present.len() as u32, waiting: totals.waiting },
            exits: scene.exits.iter().map(|exit| exit.name.clone()).zip(exits).collect(),
            lines: scene.lines.iter().map(|line| line.name.clone()).zip(lines).collect(),
            zones: scene.zones.iter().map(|zone| zone.name.clone()).zip(zones).collect(),
            stalled: simulation.stuck().to_vec(),
            timing: Timing::default(),
        }
    }

    /// One sentence on how the run ended.
    pub fn headline(&self) -> String {
        let HeadCounts { entered, left, present, .. } = self.people;
        let (time, people) =
            (self.evacuation_time_s.unwrap_or(self.simulated_s), if entered == 1 { "person" } else { "people" });
        let state = match self.status {
            Status::Complete if present == 0 => return format!("Complete: {left} {people} left in {time:.1} s"),
            Status::Complete => {
                return format!("Complete: {left} of {entered} {people} left in {time:.1} s, and the rest stand still");
            }
            Status::Stalled => "Stalled",
            Status::TimeLimit => "Time limit reached",
            Status::Interrupted => "Interrupted",
            Status::Running => "Running",
        };
        format!("{state} at {time:.1} s: {left} of {entered} {people} left, {present} still inside")
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        std::fs::write(path, serde_json::to_string_pretty(self).writing(path)? + "\n").writing(path)
    }
}

/// To six decimals, which is finer than any model is true.
fn ratio(amount: f64, per: f64) -> Option<f64> {
    (per > 0.0).then(|| (amount / per * 1e6).round() / 1e6)
}

/// As experiments report it: from crossing number ceil(0.1 N) to number ceil(0.9 N).
fn flow(times_s: &[f64]) -> Option<f64> {
    let count = Some(times_s.len()).filter(|&count| count >= LEAST_FOR_FLOW)?;
    let (first, last) = (count.div_ceil(10), (9 * count).div_ceil(10));
    ratio((last - first) as f64, times_s[last - 1] - times_s[first - 1])
}

#[cfg(test)]
mod tests {
    use super::flow;

    #[test]
    fn flow_leaves_out_the_first_and_last_tenth() {
        let mut times: Vec<f64> = (0..20).map(|index| 10.0 + 0.5 * f64::from(index)).collect();
        (times[0], times[18], times[19]) = (0.0, 90.0, 99.0);
        assert_eq!(flow(&times), Some(2.0));
    }

    #[test]
    fn too_few_people_or_no_time_give_no_flow() {
        assert_eq!(flow(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]), None);
        assert_eq!(flow(&[4.0; 12]), None);
    }
}
