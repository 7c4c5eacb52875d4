//! A scenario that has passed every check and is ready to upload.

mod advice;
mod crowd;
mod packing;
mod placement;
mod population;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

pub(crate) use self::crowd::{Crowd, Entrant};
pub(crate) use self::packing::Occupancy;
pub(crate) use self::placement::Ground;
use self::population::Arrival;
use super::clock::Clock;
use super::ranges::Ranges;
use super::tables::Tables;
use crate::analysis::Setting;
use crate::error::{Fault, Findings, Place, Result};
use crate::limits;
use crate::models::{Extremes, Settings};
use crate::route::{Field, Mesh, NODES_PER_TILE, Planner, Route};
use crate::scenario::{self, Area, Entry, Event, Labelled, Profile, Scenario, Spec};
use crate::site::geometry::Segment;
use crate::site::tiles::Tiles;
use crate::site::{Named, Region, Site};

/// A checked scenario with its routes planned and its people placed. Making one needs no GPU.
#[derive(Clone)]
pub struct Scene {
    pub(crate) name: String,
    /// The scenario as a whole, for faults that only a device can find.
    pub(crate) place: Place,
    pub(crate) seed: u64,
    pub(crate) inputs_sha256: String,
    /// The scenario's text, then each override.
    pub(crate) texts: Vec<String>,
    /// If the scenario came from a file: that, and then the files that it names.
    files: Vec<PathBuf>,
    pub(crate) settings: Settings,
    pub(crate) clock: Clock,
    pub(crate) duration_ticks: u32,
    pub(crate) stall_ticks: u32,
    pub(crate) ranges: Ranges,

    pub(crate) site: Site,
    pub(crate) tiles: Tiles,
    pub(crate) exits: Vec<Named<Region>>,
    pub(crate) lines: Vec<Named<Segment>>,
    pub(crate) zones: Vec<Named<Region>>,
    /// In the order of their times.
    pub(crate) events: Vec<Event>,

    mesh: Mesh,
    pub(crate) routes: Vec<Route>,
    /// One for each route, with all exits open.
    pub(crate) fields: Vec<Arc<Field>>,

    pub(crate) profiles: Vec<Profile>,
    pub(crate) crowds: Vec<Crowd>,
    /// Everyone, in the order of their numbers.
    pub(crate) entrants: Vec<Entrant>,
    /// Those who are not there at the start, in the order in which they are due.
    pub(crate) arrivals: Vec<Arrival>,

    pub(crate) tables: Tables,
    warnings: Vec<Fault>,
}

impl Scene {
    /// Checks a scenario and prepares it. An [`Error::Input`](crate::Error::Input) lists every fault.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let findings = Findings::default();
        let read = Entry::root(&scenario.root, &findings).table(|top| {
            let settings = Settings::read(top.get("model"));
            let spec = Spec::read(top, |profile| settings.read_overrides(profile));
            Some((settings.with_profiles(&spec.profiles), spec))
        });
        let scene = read.and_then(|(settings, spec)| Self::prepare(scenario, &spec, settings, &findings));
        let (scene, warnings) = findings.conclude(scene)?;
        Ok(Self { warnings, ..scene })
    }

    /// The scenario's `name`, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the movement model.
    pub fn model(&self) -> &str {
        self.settings.model.name
    }

    /// The length of one step, in s.
    pub fn time_step_s(&self) -> f64 {
        self.clock.tick_s
    }

    /// The time limit, in s.
    pub fn duration_s(&self) -> f64 {
        self.clock.seconds(self.duration_ticks)
    }

    /// The number of people, with those who enter later.
    pub fn head_count(&self) -> usize {
        self.entrants.len()
    }

    /// The walkable area, in m2.
    pub fn area_m2(&self) -> f64 {
        self.site.ground.area_m2()
    }

    /// The file that the scenario was loaded from and those that it names, or none if it was parsed from text.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What was odd about the scenario, and what was done about it.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// Goes as far as the faults allow, to find the rest of them. The result is whole only if none is found.
    fn prepare(scenario: &Scenario, spec: &Spec, settings: Settings, findings: &Findings) -> Option<Self> {
        let mut inputs = scenario.texts.clone();
        let site = findings.keep(Site::load(spec.floor.as_ref()?, &scenario.folder, &mut inputs, findings))?;
        let exits = clip_regions(&spec.exits, |area| findings.keep(site.clip_exit(area, findings)));
        let zones = clip_regions(&spec.zones, |area| findings.keep(site.clip(area, findings)));
        let lines = spec.lines.iter().filter_map(|line| {
            Some(Named { name: line.name.clone(), shape: findings.keep(site.clip_line(&line.ends))? })
        });
        let lines = lines.collect();

        let largest = |of: fn(&scenario::Crowd) -> f64| spec.crowds.iter().map(of).fold(0.0, f64::max);
        let extremes = Extremes { radius: largest(scenario::Crowd::widest), speed: largest(scenario::Crowd::fastest) };
        let ranges = Ranges::new(&settings, extremes, site.ring.is_some());
        findings.keep(site.check_period(ranges.longest_search()))?;
        let tiles = findings.keep(site.tiles(exits.iter().map(|exit| &exit.shape), extremes.radius))?;
        let (routes, crowds) = crowd::share_routes(spec, exits.len() == spec.exits.len(), findings);
        let place = scenario.root.place.clone();
        findings.keep(check_field_memory(routes.len(), &tiles, &place))?;

        let clock = Clock { tick_s: settings.time_step_s };
        let mut scene = Self {
            name: spec.name.clone(),
            place,
            seed: spec.seed,
            inputs_sha256: hash(&inputs),
            texts: scenario.texts.clone(),
            files: scenario.files(spec),
            duration_ticks: clock.ticks(spec.duration_s),
            stall_ticks: clock.ticks(spec.stall_after_s),
            ranges,
            profiles: spec.profiles.clone(),
            mesh: Mesh::new(&tiles, &site.walls, Mesh::clearance_range(extremes.radius)),
            events: timetable(spec, findings),
            fields: Vec::new(),
            entrants: Vec::new(),
            arrivals: Vec::new(),
            tables: Tables::default(),
            warnings: Vec::new(),
            settings,
            clock,
            site,
            tiles,
            exits,
            lines,
            zones,
            routes,
            crowds,
        };
        scene.fields = scene.solve(&scene.routes);
        population::populate(&mut scene, spec, findings);
        advice::advise(&scene, spec, findings);
        scene.tables = findings.keep(Tables::new(&scene))?;
        Some(scene)
    }

    pub(crate) fn setting(&self) -> Setting<'_> {
        Setting {
            site: &self.site,
            exits: &self.exits,
            lines: &self.lines,
            zones: &self.zones,
            crowds: self.crowds.iter().map(|crowd| crowd.name.as_str()).collect(),
            profiles: self.profiles.iter().map(|profile| profile.name.as_str()).collect(),
        }
    }

    pub(crate) fn solve(&self, routes: &[Route]) -> Vec<Arc<Field>> {
        let exits: Vec<&Region> = match &self.site.ring {
            Some(ring) => ring.ends.iter().collect(),
            None => self.exits.iter().map(|exit| &exit.shape).collect(),
        };
        let planner = Planner { site: &self.site, tiles: &self.tiles, mesh: &self.mesh, exits: &exits };
        routes.par_iter().map(|route| planner.solve(route).into()).collect()
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Scene");
        fields.field("name", &self.name).field("model", &self.model()).field("people", &self.head_count());
        fields.finish_non_exhaustive()
    }
}

fn clip_regions(regions: &[scenario::Region], clip: impl Fn(&Labelled<Area>) -> Option<Region>) -> Vec<Named<Region>> {
    regions
        .iter()
        .filter_map(|region| Some(Named { name: region.name.clone(), shape: clip(region.area.as_ref()?)? }))
        .collect()
}

fn check_field_memory(routes: usize, tiles: &Tiles, place: &Place) -> Result<(), Fault> {
    let bytes = routes * tiles.all.len() * NODES_PER_TILE * 4;
    if bytes > limits::FIELD_BYTES {
        return Err(place.fault(
            format!(
                "the crowds' {routes} routes need {} MiB, and the limit is {} MiB",
                bytes >> 20,
                limits::FIELD_BYTES >> 20
            ),
            "let more crowds share one `goal` and one `radius`, or cut the plan down",
        ));
    }
    Ok(())
}

/// The events in the order of their times. Those at one time keep the order of the file.
fn timetable(spec: &Spec, findings: &Findings) -> Vec<Event> {
    let mut events = spec.events.clone();
    events.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
    let mut is_open = vec![true; spec.exits.len()];
    for event in &events {
        if event.opens && event.exits.iter().all(|&exit| is_open[exit]) {
            findings.warn(
                event.label.fault("opens what is already open", "exits start open; close it with an event at = 0"),
            );
        }
        event.exits.iter().for_each(|&exit| is_open[exit] = event.opens);
    }
    events
}

/// Line ends do not count, so that a scenario has one hash on every system.
fn hash(inputs: &[String]) -> String {
    let mut hasher = Sha256::new();
    for input in inputs {
        input.lines().for_each(|line| hasher.update([line, "\n"].concat()));
        hasher.update([0]);
    }
    hex::encode(hasher.finalize())
}
