//! A city's daily life: who lives where, their daily schedules, and the kernels that move them.

mod circles;
mod communities;
mod daily_schedules;
pub(crate) mod demand;
mod friends;
mod graph_file;
pub(crate) mod keys;
pub mod meetings;
pub(crate) mod network;
mod outliers;
mod people;
mod records;
pub(crate) mod results;
mod routing;
pub(crate) mod run;
pub(crate) mod runner;
mod safety;
mod simulation;
mod stepper;
mod tables;

use std::path::PathBuf;

pub(crate) use self::communities::Communities;
pub use self::daily_schedules::Activity;
pub(crate) use self::daily_schedules::{DailySchedules, Life, Visit};
pub(crate) use self::friends::Friendships;
use self::keys::{CitySpec, District, HOUR_S, Mode};
use self::network::Network;
pub(crate) use self::people::{Citizen, Places};
pub(crate) use self::records::{IN_STREET, IN_TRANSIT, PersonSnapshot};
use self::safety::Safety;
pub use self::simulation::{Census, CitySimulation, Resident};
use crate::error::{Diagnostics, Fault, Result};
use crate::geometry::Rectangle;
use crate::import::{Projection, read_map, warn_of};
use crate::scenario::Provenance;
use crate::scenario::{Entry, Origins, Scenario};

/// A city without a map gets a grid of streets that reaches this many standard deviations from each district's centre.
const BUILT_UP: f64 = 4.0;
/// A route is seldom more than this many times as long as the straight line between its ends.
const DETOUR: f64 = 1.5;

/// A checked scenario with a `[city]` table: its streets, and its people with their homes and friends.
pub struct City {
    pub(crate) spec: CitySpec,
    pub(crate) origins: Origins,
    pub(crate) provenance: Provenance,
    pub(crate) network: Network,
    /// The distributions from which homes and offices are drawn, in that order.
    pub(crate) places: [Places; 2],
    pub(crate) people: Vec<Citizen>,
    pub(crate) friendships: Friendships,
    pub(crate) communities: Communities,
    pub(crate) safety: Option<Safety>,
    warnings: Vec<Fault>,
}

impl City {
    /// Checks a scenario and prepares it, which needs no GPU.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let diagnostics = Diagnostics::default();
        let spec = Entry::root(&scenario.root, &keys::CITY_SCENARIO, &diagnostics).table(CitySpec::read);
        // Faults in the keys are reported first, since the map is slow to read.
        let (spec, _) = diagnostics.conclude(spec)?;
        let diagnostics = Diagnostics::default();
        let city = diagnostics.keep(Self::prepare(scenario, spec, &diagnostics));
        let (city, warnings) = diagnostics.conclude(city)?;
        Ok(Self { warnings, ..city })
    }

    fn prepare(scenario: &Scenario, mut spec: CitySpec, diagnostics: &Diagnostics) -> Result<Self, Fault> {
        let (folder, mut projection) = (&scenario.folder, Projection::new(spec.crs.as_ref())?);
        let mut districts = spec
            .districts
            .each_ref()
            .map(|items| Vec::from_iter(items.iter().map(|item| (item.value, item.label.clone()))));
        let mut network = if let Some(file) = &spec.map {
            let mut notes = Vec::new();
            let (map, inventories) = read_map(file, spec.buildings.as_ref(), folder, &mut projection, &mut notes)?;
            for (inventory, named) in inventories.iter().zip([file].into_iter().chain(&spec.buildings)) {
                inventory.warnings(&named.label).into_iter().for_each(|warning| diagnostics.warn(warning));
            }
            warn_of(notes, &file.label, diagnostics);
            Network::new(map, &file.label)?
        } else {
            for (given, usual) in districts.iter_mut().zip([District::HOMES, District::OFFICES]) {
                given.extend(given.is_empty().then(|| (usual, spec.label.clone())));
            }
            let corners = districts
                .iter()
                .flatten()
                .flat_map(|(one, _)| [-BUILT_UP, BUILT_UP].map(|far| one.centre + far * one.sd_m));
            Network::of_blocks(Rectangle::around(corners), &spec.label)?
        };
        let named = spec.map.as_ref().map_or(&spec.label, |map| &map.label);
        network.check(named)?;
        if !network.cut_off.is_empty() {
            diagnostics.warn(network.stranded(named, "unreachable.csv among the results"));
        }
        network.add_transit(spec.transit.iter().map(|line| &line.value))?;

        let longest_trip_s = DETOUR * network.map.bounds().size().length() / spec.speeds[0].middle();
        spec.lead_s = (longest_trip_s / HOUR_S).ceil().min(12.0) * HOUR_S;
        spec.doubts().into_iter().for_each(|doubt| diagnostics.warn(doubt));
        if spec.shares[Mode::Car as usize] > 0.0 && network.streets.links.iter().all(|link| link.street.lanes == [0; 2])
        {
            diagnostics.warn(
                spec.label.fault("has drivers, and its map has no road, so they walk", "give `modes` without `car`"),
            );
        }

        let mut inputs =
            Vec::from_iter(spec.map.iter().map(|map| (folder.join(&map.value.name), network.map.fingerprint.clone())));
        inputs.extend(spec.buildings.iter().map(|file| (folder.join(&file.value.name), String::new())));
        let places = Places::both(&network, districts);
        let friendships = Friendships::new(&spec, folder, &mut inputs, diagnostics)?;
        let safety = spec
            .evacuation
            .as_ref()
            .map(|evacuation| Safety::new(evacuation, &network, folder, &mut projection, &mut inputs, diagnostics));
        Ok(Self {
            safety: safety.transpose()?,
            people: people::populate(&spec, &network, &places, &friendships)?,
            communities: Communities::of(&friendships),
            origins: Origins { crs: projection.in_use(), credit: network.map.credit.clone() },
            provenance: Provenance::new(scenario, inputs),
            warnings: Vec::new(),
            spec,
            network,
            places,
            friendships,
        })
    }

    /// The activities that the scenario can lead to.
    pub(crate) fn activities(&self) -> Vec<Activity> {
        let can_be = |activity: &Activity| match activity {
            Activity::Out => self.spec.outliers.is_some(),
            Activity::Fleeing | Activity::Safe => self.spec.evacuation.is_some(),
            _ => true,
        };
        Activity::ALL.into_iter().filter(can_be).collect()
    }

    /// The scenario's `name`, which may be empty.
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    /// The number of people.
    pub fn head_count(&self) -> usize {
        self.people.len()
    }

    /// The number of buildings that people can reach.
    pub fn buildings(&self) -> usize {
        self.network.buildings.len()
    }

    /// When the city's run begins and when it ends at the latest, in s from the first midnight. With several alarms,
    /// these are the times of the first alarm's run.
    pub fn span_s(&self) -> [f64; 2] {
        let period = self.spec.periods()[0];
        [period.start_s, period.end_s]
    }

    /// The scenario's own file and the files that it names. Empty if the scenario was parsed from text.
    pub fn files(&self) -> &[PathBuf] {
        &self.provenance.files
    }

    /// What was odd about the scenario, and what was done about it.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }
}
