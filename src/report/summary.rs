//! `summary.json`: the answers of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::behaviour::{ContactSummary, ErrandSummary, ExposureSummary, GroupSummary};
use super::circulation::Circulation;
use super::clearance::{FloorSummary, RoomSummary, Timeliness};
use super::figures::{ExitSummary, LineSummary, Travel, ZoneSummary};
use super::fire::FireSummary;
use super::fittings::{GateSummary, StandSummary, TrainSummary};
use super::hand_calculation::HandCalculation;
use super::operation::{Operation, WindowSummary};
use super::safety::{AlarmSummary, RefugeSummary, RequiredTime};
use super::states::StateSummary;
use super::usage::{LiftSummary, PlaceSummary, ServiceSummary};
use super::usage::{by_name, in_natural_order};
use crate::engine::{Replica, Simulation, Status, Stuck, Totals};
use crate::error::{Result, Writing, excerpt};
use crate::measures::{Jam, Outburst, Spread, States, Usage};
use crate::models::{MODELS, learned};
use crate::scenario::{DEFAULT_PROFILE, Floor, Item};
use crate::scene::World;

/// The version of the results' format.
pub const FORMAT: u32 = 1;

/// The answers of a run, as `summary.json` holds them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of the results' format.
    pub format: u32,
    /// The version of Throng.
    pub version: String,
    /// The scenario's `name`.
    pub name: String,
    /// A hash of the scenario, its overrides and the files that it names.
    pub inputs_sha256: String,
    /// The attribution that the map's licence requires wherever these results are shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<String>,
    /// How the run ended.
    pub status: Status,
    /// The seed of all random draws.
    pub seed: u64,
    /// The movement model.
    pub model: String,
    /// The model's variant, if it has several.
    pub variant: Option<String>,
    /// By crowd, the name of its model and then of any behaviour. Empty if all crowds use one model and no behaviour.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub crowd_models: BTreeMap<String, Vec<String>>,
    /// The time step, in s. Models with longer time steps decide every few steps.
    pub time_step_s: f64,
    /// The adapter's name.
    pub device: String,
    /// The time at the end of the run, in s.
    pub simulated_s: f64,
    /// When the last person left or came to a refuge, in s. `None` unless the run is complete, and in normal operation.
    pub evacuation_time_s: Option<f64>,
    /// The parts of that time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub required_time: Option<RequiredTime>,
    /// The same time by the hydraulic method.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hand_calculation: Option<HandCalculation>,
    /// Journey times, waits and peak flows, if the study is of normal operation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<Operation>,
    /// The figures of the scenario's `window`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowSummary>,
    /// The gate lines, one for each direction, and the laid-out queues, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub gates: BTreeMap<String, GateSummary>,
    /// The trains, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub trains: BTreeMap<String, TrainSummary>,
    /// The stands, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub stands: BTreeMap<String, StandSummary>,
    /// The margins, the doses and the verdict, if the scenario has a `[fire]`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fire: Option<FireSummary>,
    /// The alarms, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub alarms: BTreeMap<String, AlarmSummary>,
    /// The refuges, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub refuges: BTreeMap<String, RefugeSummary>,
    /// The number of people whom helpers moved, if the scenario has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub helped: Option<u32>,
    /// How people moved, if nobody is meant to leave: on a periodic floor, or where all roam.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub circulation: Option<Circulation>,
    /// The numbers of people who entered, left, are still inside or are yet to enter.
    pub people: HeadCounts,
    /// By profile, the number of people who entered with that profile.
    pub profiles: BTreeMap<String, u32>,
    /// Travel times, distances and delays.
    pub travel: Travel,
    /// The exits, by name.
    pub exits: BTreeMap<String, ExitSummary>,
    /// The counting lines, by name.
    pub lines: BTreeMap<String, LineSummary>,
    /// The zones, by name.
    pub zones: BTreeMap<String, ZoneSummary>,
    /// The rooms, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rooms: BTreeMap<String, RoomSummary>,
    /// The profile of people for whom the scenario names none.
    /// `None` if that is the usual `design`; it differs in a run resumed from a checkpoint of format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_profile: Option<String>,
    /// The floors, by name.
    #[serde(default)]
    pub floors: BTreeMap<String, FloorSummary>,
    /// The stairs, by name. Each is counted like a line across it, with the way up as `forward`.
    pub stairs: BTreeMap<String, LineSummary>,
    /// The lifts, by name.
    pub lifts: BTreeMap<String, LiftSummary>,
    /// The doors, by name. Each is counted like a line.
    pub doors: BTreeMap<String, LineSummary>,
    /// The services, by name.
    pub services: BTreeMap<String, ServiceSummary>,
    /// The places, by name.
    pub places: BTreeMap<String, PlaceSummary>,
    /// The groups of companions, by their size from "2" to "4".
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub groups: BTreeMap<String, GroupSummary>,
    /// How many errands people had and how many they completed, if any crowd runs errands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub errands: Option<ErrandSummary>,
    /// The contacts between people, if the scenario has `[contacts]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contacts: Option<ContactSummary>,
    /// What people breathed in, if the scenario has `[air]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exposure: Option<ExposureSummary>,
    /// The named states, by name. Empty unless a model or a behaviour names its states.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub states: BTreeMap<String, StateSummary>,
    /// The spells in which over 5 % of people were in the named state that the results map, such as `rioting`, earliest
    /// first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outbursts: Vec<Outburst>,
    /// The figures of features that have no field of their own here, by the name of the feature.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub features: BTreeMap<String, serde_json::Value>,
    /// The longest-lasting jams, longest first. Only [`run`](crate::run) fills this list.
    pub jams: Vec<Jam>,
    /// Who is stuck where, if the run has stalled.
    pub stalled: Vec<Stuck>,
    /// How long the run took, which is all that varies between identical runs. Only [`run`](crate::run) fills it.
    pub timing: Timing,
}

/// Numbers of people. `entered` is always `left` plus `present`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeadCounts {
    /// People who entered, including those who were there at the start.
    pub entered: u32,
    /// People who left through an exit, or by [`Simulation::remove`].
    pub left: u32,
    /// People who are still inside.
    pub present: u32,
    /// People who are not yet due to enter, or have found no room to enter.
    pub waiting: u32,
}

/// How long a run took on the clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    /// The wall-clock time from uploading the scene to writing the summary, in s.
    pub wall_s: f64,
    /// The part of `wall_s` that was spent stepping, in s.
    pub stepping_s: f64,
    /// Agent-steps (one time step of one person) per second of stepping.
    pub agent_steps_per_s: f64,
    /// Simulated seconds per second of stepping.
    pub real_time_factor: f64,
}

impl Summary {
    /// The summary of a simulation so far, read back from the device.
    pub fn of(simulation: &Simulation) -> Result<Self> {
        Ok(Self::from_totals(simulation.lead(), &simulation.totals()?))
    }

    pub(crate) fn from_totals(replica: &Replica, totals: &Totals) -> Self {
        let (scene, progress) = (&replica.scene, replica.progress());
        let (setting, measures) = (&scene.setting(), &totals.measures);
        let mut counts = vec![0; setting.profiles.len()];
        measures.journeys.iter().for_each(|journey| counts[journey.profile as usize] += 1);
        let profiles = setting.profiles.iter().map(|&name| name.into()).zip(counts).filter(|&(_, count)| count > 0);
        let Usage { doors, stairs, lifts, visits, waits_s, .. } = &measures.usage;
        let service = |(&count, waits_s): (&u32, &Vec<f64>)| ServiceSummary {
            count,
            wait_s: Spread::of(waits_s.iter().copied()),
        };
        let floor = |(floor, &clearing): (&Item<Option<Floor>>, _)| {
            let available_s = floor.value.as_ref().and_then(|floor| floor.available_s);
            (floor.name.clone(), FloorSummary::of(clearing, available_s, measures))
        };
        let is_safe = |id: &&i64| measures.journey(**id).exit.is_some() || measures.safety.is_in_refuge(**id);
        let (entered, left, exits) = (progress.entered, progress.left, ExitSummary::all(setting, measures));
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            name: scene.name.clone(),
            inputs_sha256: scene.provenance.sha256.clone(),
            credit: scene.origins.credit.clone(),
            status: replica.status(),
            seed: scene.seed,
            model: scene.model().into(),
            variant: scene.model_table.lead().variant().map(String::from),
            crowd_models: crowd_models(scene),
            time_step_s: scene.time_step_s(),
            device: replica.device_name(),
            simulated_s: progress.time_s,
            evacuation_time_s: totals.evacuation_time_s,
            required_time: totals.evacuation_time_s.and_then(|_| RequiredTime::of(scene, measures)),
            hand_calculation: totals
                .evacuation_time_s
                .and_then(|_| HandCalculation::of(scene, setting, measures, |exit| exits[exit].opening)),
            operation: Operation::of(scene, measures),
            window: WindowSummary::of(scene, measures),
            gates: GateSummary::all(scene, measures),
            trains: TrainSummary::all(scene, measures),
            stands: StandSummary::all(scene, measures),
            fire: FireSummary::of(scene, measures),
            alarms: AlarmSummary::all(scene, measures),
            refuges: RefugeSummary::all(scene, measures),
            helped: scene
                .spec
                .crowds
                .iter()
                .any(|crowd| crowd.helps.is_some())
                .then(|| measures.safety.helped_s.keys().filter(is_safe).count() as u32),
            circulation: Circulation::of(scene, totals, progress.time_s),
            people: HeadCounts { entered, left, present: totals.present.len() as u32, waiting: totals.waiting },
            profiles: profiles.collect(),
            travel: Travel::of(measures),
            exits,
            lines: LineSummary::all(setting, measures),
            zones: ZoneSummary::all(setting, measures),
            rooms: RoomSummary::all(scene, measures),
            default_profile: Some(scene.provenance.scenario.defaults.profile)
                .filter(|&name| name != DEFAULT_PROFILE)
                .map(String::from),
            floors: scene.spec.building.floors.iter().zip(&measures.floors).map(floor).collect(),
            stairs: by_name(
                &scene.site.stairs,
                stairs
                    .iter()
                    .zip(scene.site.stairs.iter().map(|stairs| stairs.shape.width_m()))
                    .map(LineSummary::through),
            ),
            lifts: by_name(
                &scene.site.lifts,
                lifts.iter().map(|&[count, trips, peak_load]| LiftSummary { count, trips, peak_load }),
            ),
            doors: by_name(setting.doors, doors.iter().zip(scene.door_widths_m()).map(LineSummary::through)),
            services: by_name(setting.services, visits.iter().zip(waits_s).map(service)),
            places: by_name(setting.places, visits[waits_s.len()..].iter().map(|&count| PlaceSummary { count })),
            groups: GroupSummary::by_size(measures),
            errands: ErrandSummary::of(measures),
            contacts: ContactSummary::of(measures),
            exposure: ExposureSummary::of(measures),
            states: measures.behaviour.states.as_ref().map(StateSummary::all).unwrap_or_default(),
            outbursts: measures.behaviour.states.as_ref().map(States::outbursts).unwrap_or_default(),
            features: measures.behaviour.summaries.clone(),
            jams: Vec::new(),
            stalled: replica.stuck.clone(),
            timing: Timing::default(),
        }
    }

    /// The label of each zone, floor and room, as in "zone foyer", with its clearance time and verdict.
    pub fn clearances(&self) -> impl Iterator<Item = (String, FloorSummary)> {
        let zones = in_natural_order(&self.zones).map(|(name, zone)| (format!("zone {name}"), zone.clearance()));
        let rooms = in_natural_order(&self.rooms).map(|(name, room)| (format!("room {name}"), room.clearance));
        zones.chain(in_natural_order(&self.floors).map(|(name, floor)| (format!("floor {name}"), *floor))).chain(rooms)
    }

    /// The worst verdict of the fire and of any zone, floor or room. `None` with no fire and no available time.
    pub fn verdict(&self) -> Option<Timeliness> {
        self.clearances().filter_map(|(_, one)| one.verdict).chain(self.fire.as_ref().map(|fire| fire.verdict)).max()
    }

    /// Whether the run ended as it was meant to. One with no evacuation in it may do so at its time limit.
    pub(crate) fn is_finished(&self) -> bool {
        let has_no_end = self.circulation.is_some() || self.operation.is_some();
        self.status == Status::Complete || (has_no_end && self.status == Status::TimeLimit)
    }

    /// The number of people who are in refuges at the end.
    pub fn sheltered(&self) -> u32 {
        self.refuges.values().map(|refuge| refuge.count).sum()
    }

    /// A warning for each model in these runs whose flows can be far off, and for learned walkers who fell back on their
    /// rule.
    pub fn uncalibrated<'a>(runs: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let runs = Vec::from_iter(runs);
        let names = runs.iter().flat_map(|run| run.crowd_models.values().flatten().chain([&run.model]));
        let others = BTreeSet::from_iter(names.filter(|&name| name != MODELS[0].name));
        let [trusting, unsure] = ["trusting", "unsure"].map(|state| {
            runs.iter().filter_map(|run| Some(run.states.get(state)?.mean? * run.simulated_s)).sum::<f64>()
        });
        let percent = 100.0 * unsure / (trusting + unsure);
        let fallback = (percent >= 0.5 && others.iter().any(|name| *name == learned::MODEL.name)).then(|| {
            format!(
                "For {percent:.0} % of their time, learned walkers found nothing like their situation in the library, and \
                 fell back on a plain rule. Learn from recordings of scenes like this one."
            )
        });
        let caution = |name: &String| {
            let (name, default) = (excerpt(name), MODELS[0].name);
            format!("The model “{name}” is not calibrated as “{default}” is, and its flows can be far off.")
        };
        others.into_iter().map(caution).chain(fallback).collect()
    }

    /// One sentence on how the run ended, and on whether any zone or floor missed its available time.
    pub fn headline(&self) -> String {
        let is_late = self.clearances().any(|(_, one)| one.verdict == Some(Timeliness::TooLate));
        let fire = match self.fire.as_ref().map(|fire| fire.verdict) {
            Some(Timeliness::TooLate) => "; TOO LATE for the fire",
            Some(Timeliness::Undecided) => "; NOT SHOWN TO BE SAFE from the fire",
            Some(Timeliness::InTime) | None => "",
        };
        self.ending() + if is_late { "; TOO LATE for an available time" } else { "" } + fire
    }

    fn happenings(
        &self,
        Circulation { mean_speed_m_per_s, density_per_m2, watched_state, .. }: &Circulation,
    ) -> String {
        let [speed, density] = [mean_speed_m_per_s, density_per_m2].map(|mean| mean.unwrap_or(0.0));
        let watched = watched_state.as_ref().and_then(|name| {
            let outbursts = match self.outbursts.len() {
                0 => "no outburst".into(),
                1 => "1 outburst".into(),
                count => format!("{count} outbursts"),
            };
            Some(format!("{outbursts} and at most {} {}", self.states.get(name)?.peak, excerpt(name)))
        });
        watched.map_or(format!("at {speed:.2} m/s and {density:.2} per m2"), |watched| format!("with {watched}"))
    }

    fn ending(&self) -> String {
        let HeadCounts { entered, left, present, .. } = self.people;
        let (time, people) =
            (self.evacuation_time_s.unwrap_or(self.simulated_s), if entered == 1 { "person" } else { "people" });
        if let Some(circulation) = self.circulation.as_ref().filter(|_| self.status == Status::TimeLimit) {
            return format!("Finished: {entered} {people} over {time:.1} s, {}", self.happenings(circulation));
        }
        if let Some(all) = self.operation.as_ref().filter(|_| self.is_finished() || self.status == Status::Stalled) {
            let (count, mean) = all
                .journey_time_s
                .map_or((0, String::new()), |time| (time.count, format!(", of {:.0} s on average", time.mean)));
            let left_behind: u32 = self.trains.values().map(|train| train.left_behind).sum();
            let others = [(left_behind, "left behind by a train"), (all.unfinished, "short of their goal")];
            let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!("; {count} {fate}"));
            let state = if self.status == Status::Stalled { "Stalled" } else { "Normal operation" };
            return format!("{state}: {count} journeys in {time:.0} s{mean}{}", String::from_iter(others));
        }
        let (sheltered, fallen) = (self.sheltered(), self.fire.as_ref().map_or(0, |fire| fire.fallen));
        let state = match self.status {
            Status::Complete if present == 0 => return format!("Complete: {left} {people} left in {time:.1} s"),
            Status::Complete if sheltered + fallen > 0 => {
                let fates = [
                    (sheltered, "in refuges"),
                    (fallen.min(present.saturating_sub(sheltered)), "fallen"),
                    (present.saturating_sub(sheltered + fallen), "standing"),
                ];
                let fates = fates.iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!("{count} {fate}"));
                return format!(
                    "Complete in {time:.1} s: {left} of {entered} {people} left, {}",
                    Vec::from_iter(fates).join(", ")
                );
            }
            Status::Complete => {
                return format!(
                    "Complete: {left} of {entered} {people} left in {time:.1} s, and the rest stand still or have no goal"
                );
            }
            Status::Stalled => "Stalled",
            Status::TimeLimit => "Time limit reached",
            Status::Interrupted => "Interrupted",
            Status::Running => "Running",
        };
        format!("{state} at {time:.1} s: {left} of {entered} {people} left, {present} still inside")
    }
}

fn crowd_models(World { spec, model_table, .. }: &World) -> BTreeMap<String, Vec<String>> {
    let names = |levels: [Option<usize>; 2]| {
        levels.into_iter().flatten().map(|index| model_table.settings[index].name.clone()).collect()
    };
    let crowds = spec.crowds.iter().filter(|_| model_table.in_use().count() > 1);
    crowds.map(|crowd| (crowd.name.clone(), names([Some(crowd.model), crowd.behaviour]))).collect()
}

pub fn write_json(path: &Path, summary: &impl Serialize) -> Result<()> {
    std::fs::write(path, serde_json::to_string_pretty(summary).writing(path)? + "\n").writing(path)
}
