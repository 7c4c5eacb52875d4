//! A scenario that has passed every check: its site, its routes and its people. Nothing here is packed for the device.

mod advice;
mod bands;
mod clock;
mod companions;
mod crowd;
#[cfg(feature = "view")]
mod cut_off;
mod fields;
mod fixtures;
mod navigation;
mod packing;
mod placement;
mod platforms;
mod population;
mod ranges;
mod reach;
mod seats;
mod stages;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::clock::{Clock, LAST_TICK, NEVER};
pub use self::companions::{Group, are_companions};
pub use self::crowd::{Crowd, SpawnRecord, deal};
use self::fields::Routing;
pub use self::fixtures::{Pace, Surface, Walking};
pub use self::packing::Occupancy;
pub use self::placement::{FARTHEST_MOVE, Ground, LEAST_SEPARATION};
pub use self::platforms::Alighting;
pub use self::population::Capacity;
use self::population::Population;
pub use self::ranges::{EXIT_SIGHT, LEAST_TOP_SPEED, MOST_DRIFT, Ranges, TOP_SPEED_FACTOR};
pub use self::stages::Stage;
use self::stages::Stages;
use crate::error::{Diagnostics, Fault, Place};
use crate::fire::Fire;
use crate::geometry::Segment;
use crate::measures::Setting;
use crate::models::{self, Extremes, FASTEST_WISH, ModelTable};
use crate::route::field::{Mesh, NODES_PER_TILE, Terrain};
use crate::route::ways::Ways;
use crate::scenario::{
    self, Change, Conditions, Entry, Event, FeatureReader, Item, Origins, Provenance, Readers, Scenario, Spec,
    Steering, Thing,
};
use crate::site::tiles::Tiles;
use crate::site::{Named, Region, Site, WayOut};
use crate::{import, limits};

/// What every run has, whatever its features. The type is public only so that [`Scene`](crate::Scene) can dereference
/// to it.
#[derive(Clone)]
pub struct World {
    pub(crate) name: String,
    /// Where a fault about the scenario as a whole is reported, such as a fault that only a device can find.
    pub(crate) place: Place,
    pub(crate) seed: u64,
    pub(crate) provenance: Provenance,
    pub(crate) spec: Arc<Spec>,
    pub(crate) origins: Origins,
    pub(crate) model_table: ModelTable,
    pub(crate) clock: Clock,
    pub(crate) duration_ticks: u32,
    pub(crate) stall_ticks: u32,
    pub(crate) ranges: Ranges,

    pub(crate) site: Arc<Site>,
    pub(crate) tiles: Arc<Tiles>,
    pub(crate) elements: Elements,
    pub(crate) fire: Option<Arc<Fire>>,
    /// The scenario's events, in the order of their times.
    pub(crate) events: Vec<Event>,
    pub(crate) routing: Routing,
    pub(crate) population: Population,
}

/// What the scenario has put on the site, clipped to its ground. Each list is in the scenario's order.
#[derive(Clone)]
pub struct Elements {
    pub exits: Vec<Named<Region>>,
    /// The doorways and the width of each exit.
    pub ways_out: Arc<[WayOut]>,
    pub lines: Vec<Named<Segment>>,
    /// The zones, then the rooms.
    pub zones: Vec<Named<Region>>,
    pub doors: Vec<Named<Segment>>,
    /// The services, the places, the heads of queues and the entrances of stands.
    pub stops: Vec<Named<Region>>,
    pub refuges: Vec<Named<Region>>,
    /// For each stand, if anyone goes to a seat, the ground before each class of its entrances.
    pub entrances: Vec<Option<Region>>,
    pub surfaces: Vec<(Surface, Region)>,
}

impl World {
    /// Reads and checks a scenario, and plans its routes. The world has no people until [`Self::populate`].
    pub(crate) fn read(
        scenario: &Scenario,
        features: &dyn FeatureReader,
        steering: Steering<'_>,
        diagnostics: &Diagnostics,
    ) -> Option<Self> {
        let tables = scenario::Tables { folder: &scenario.folder, diagnostics, read: Default::default() };
        let (model_table, spec) = Entry::root(&scenario.root, &scenario::SCENARIO, diagnostics).table(|top| {
            let models = models::Reader::new(top.get("model"), &tables, scenario.defaults);
            let mut spec = Spec::read(top, &tables, Readers { models: &models, features }, scenario.defaults.profile);
            spec.spare_goals = diagnostics.keep(spec.goals_of(steering))?;
            spec.is_steered = steering != Steering::Off;
            Some((diagnostics.keep(ModelTable::new(models.finish(), &spec, &scenario.root.place))?, spec))
        })?;
        (!diagnostics.has_stopped())
            .then(|| Self::prepare(scenario, spec, model_table, tables.read.take(), diagnostics))?
    }

    /// Builds the world, and goes on past faults where it can, to find further faults. The world is complete only if no
    /// fault is found.
    fn prepare(
        scenario: &Scenario,
        mut spec: Spec,
        model_table: ModelTable,
        mut inputs: Vec<(PathBuf, String)>,
        diagnostics: &Diagnostics,
    ) -> Option<Self> {
        let files = import::read_all(&mut spec, &scenario.folder, diagnostics)?;
        inputs.extend(files.fingerprints);
        let site = Site::load(&spec.building, &files.floors, &spec.exits, diagnostics)?;
        platforms::locate(&mut spec, &site, diagnostics);
        let entrances = seats::entrance_classes(&spec, &site);
        let doors = fixtures::doors(&spec, &site, diagnostics);
        let leaves = Vec::from_iter(doors.iter().map(|door| door.shape));
        let placed = clip_all(&spec.exits, |exit| diagnostics.keep(site.place_exit(exit, &leaves)?));
        let (exits, ways_out): (Vec<_>, Vec<_>) =
            placed.into_iter().map(|Named { name, shape: (shape, way) }| (Named { name, shape }, way)).unzip();
        let zones = clip_all(&spec.zones, |zone| diagnostics.keep(site.clip(zone.area.as_ref()?, zone.floor)));
        let lines = clip_all(&spec.lines, |line| diagnostics.keep(site.counting_line(line, line.floor, diagnostics)));
        let stops = fixtures::stops(&spec, &site, diagnostics);
        let refuges = clip_all(&spec.refuges, |refuge| diagnostics.keep(site.clip_start(&refuge.area, refuge.floor)));
        let surfaces = fixtures::surfaces(&spec, &site, &zones);
        let fire = spec.fire.as_ref().filter(|_| zones.len() == spec.zones.len()).and_then(|keys| {
            let zones = clip_all(&spec.zones, |zone| site.clip_to_floor(zone.area.as_ref()?, zone.floor));
            diagnostics.keep(Fire::read(
                keys,
                (&site, &zones),
                (&scenario.folder, &mut inputs),
                spec.duration_s,
                diagnostics,
            ))
        });

        let largest = |of: fn(&scenario::Crowd) -> f64| spec.crowds.iter().map(|crowd| of(crowd)).fold(0.0, f64::max);
        let speed = largest(|crowd| crowd.fastest().max(if crowd.behaviour.is_some() { FASTEST_WISH } else { 0.0 }));
        let speed = speed.max(largest(|crowd| crowd.helps.as_ref().map_or(0.0, |help| help.speed_m_per_s)));
        let radius = largest(|crowd| crowd.widest().max(crowd.helps.as_ref().map_or(0.0, |help| help.radius_m)));
        let extremes = Extremes { radius, speed };
        let has_jumps = site.periodic.is_some() || !site.stairs.is_empty() || !site.lifts.is_empty();
        let ranges = Ranges::new(&model_table, &spec, extremes, has_jumps);
        diagnostics.keep(site.check_period(ranges.longest_search()))?;
        let regions = exits
            .iter()
            .chain(&stops)
            .chain(&refuges)
            .map(|goal| &goal.shape)
            .chain(surfaces.iter().map(|(_, region)| region));
        let edges = regions.flat_map(Region::edges).chain(doors.iter().map(|door| door.shape));
        let tiles = diagnostics.keep(site.tiles(edges, extremes.radius))?;
        let goals_are_sound =
            exits.len() == spec.exits.len() && stops.len() == spec.stops.len() && refuges.len() == spec.refuges.len();
        let (stages, crowds) = crowd::share_routes(&spec, goals_are_sound, diagnostics);
        let place = scenario.root.place.clone();
        diagnostics.keep(check_field_memory(&stages, &tiles, &place))?;
        let doorways = ways_out.iter().flat_map(|way| &way.doorways).map(|doorway| doorway.line);
        let mesh = Mesh::new(&site, &tiles, doorways, Mesh::clearance_range(extremes.radius));
        let regions = Vec::from_iter(surfaces.iter().map(|(_, region)| region));
        let terrain = Terrain::new(&site, &tiles, &mesh, &regions, &leaves, fixtures::cabins(&spec, &site));

        let clock = Clock { tick_s: model_table.tick_s };
        let mut world = Self {
            name: spec.name.clone(),
            place,
            seed: spec.seed,
            provenance: Provenance::new(scenario, inputs),
            duration_ticks: clock.ticks(spec.duration_s),
            stall_ticks: clock.ticks(spec.stall_after_s),
            ranges,
            routing: Routing::new(mesh, terrain, stages),
            population: Population { crowds, ..Population::default() },
            events: timetable(&spec, fire.as_ref(), diagnostics),
            fire: fire.map(Arc::new),
            spec: spec.into(),
            model_table,
            origins: files.origins,
            clock,
            site: site.into(),
            tiles: tiles.into(),
            elements: Elements {
                exits,
                ways_out: ways_out.into(),
                lines,
                zones,
                doors,
                stops,
                refuges,
                entrances,
                surfaces,
            },
        };
        let ways = || if goals_are_sound { world.plan_ways() } else { Ways::default() };
        let ((), ways) = rayon::join(|| world.solve_fields(world.routing.stages.first_routes()), ways);
        world.routing.ways = ways.into();
        Some(world)
    }

    /// Draws and places the people, and runs the checks that need people.
    pub(crate) fn populate(&mut self, capacity: &Capacity, diagnostics: &Diagnostics) {
        population::populate(self, capacity, diagnostics);
        self.check_journeys(diagnostics);
        let mut roaming = self
            .population
            .spawns
            .iter()
            .filter(|spawn| self.walks_freely(spawn))
            .map(|spawn| self.roams(spawn))
            .peekable();
        self.population.only_roams = roaming.peek().is_some() && roaming.all(|roams| roams);
        if self.population.only_roams {
            self.stall_ticks = LAST_TICK;
        }
        advice::advise(self, &self.spec, diagnostics);
    }

    /// The world that the scenario would give with this seed as its last override. The site and the routes are shared
    /// with `self`.
    pub(crate) fn reseeded(&self, seed: u64, diagnostics: &Diagnostics) -> Self {
        let mut world = Self { seed, provenance: self.provenance.reseeded(seed), ..self.clone() };
        population::populate(&mut world, &Capacity::STATED, diagnostics);
        world
    }

    /// A copy of the world with `switches`, each of which opens or shuts an exit, added as events. An added event
    /// follows the world's own events of the same time. Those that name an unknown exit are left out.
    #[cfg(feature = "view")]
    pub(crate) fn with_switches(&self, switches: &[scenario::amend::Switch]) -> Self {
        let added = switches.iter().filter_map(|switch| {
            let exit = self.elements.exits.iter().position(|exit| exit.name == switch.exit)?;
            let change = if switch.opens { Change::Open } else { Change::Close };
            let label = self.spec.exits[exit].label.clone();
            Some(Event { at_s: switch.at_s, things: vec![Thing::Exit(exit)], change, label })
        });
        let mut events = Vec::from_iter(self.events.iter().cloned().chain(added));
        events.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
        Self { events, ..self.clone() }
    }

    /// Whether nobody is meant to leave, so that the run simply lasts its duration.
    pub(crate) fn is_endless(&self) -> bool {
        self.site.periodic.is_some() || self.population.only_roams
    }

    fn roams(&self, spawn: &SpawnRecord) -> bool {
        self.spec.crowds[spawn.crowd as usize].roams
    }

    fn walks_freely(&self, spawn: &SpawnRecord) -> bool {
        spawn.walks() && !self.spec.crowds[spawn.crowd as usize].needs.is_driven
    }

    /// Whether the run is not complete until this person has left.
    pub(crate) fn waits_for(&self, spawn: &SpawnRecord) -> bool {
        self.walks_freely(spawn) && (self.population.only_roams || !self.roams(spawn))
    }

    pub(crate) fn setting(&self) -> Setting<'_> {
        let (services, places) =
            self.elements.stops.split_at(self.spec.stops.partition_point(|stop| stop.is_service()));
        let (zones, rooms) = self.elements.zones.split_at(self.spec.zones.partition_point(|zone| zone.room.is_none()));
        let one_way = |zone: &Item<scenario::Zone>| {
            let way = zone.one_way?;
            Some((&zones.iter().find(|own| own.name == zone.name)?.shape, way))
        };
        Setting {
            site: &self.site,
            exits: &self.elements.exits,
            exit_widths_m: self.elements.ways_out.iter().map(|way| way.width_m).collect(),
            trains: self.spec.trains.iter().map(|train| (train.name.as_str(), train.doors.clone())).collect(),
            lines: &self.elements.lines,
            zones,
            rooms,
            doors: &self.elements.doors,
            services,
            places,
            refuges: &self.elements.refuges,
            closures: self.closures(),
            one_ways: self.spec.zones.iter().filter_map(one_way).collect(),
            available_s: self.spec.zones.iter().map(|zone| zone.available_s).collect(),
            crowds: self.population.crowds.iter().map(|crowd| crowd.name.as_str()).collect(),
            profiles: self.spec.profiles.iter().map(|profile| profile.name.as_str()).collect(),
            ids: &[],
            crs: self.origins.crs.as_deref(),
        }
    }

    /// Whether the scene has a door, stairs, a lift, or a zone that changes how people walk.
    pub(crate) fn has_fixtures(&self) -> bool {
        !(self.elements.doors.is_empty() && self.elements.surfaces.is_empty())
    }

    pub(crate) fn has_doorways(&self) -> bool {
        self.elements.ways_out.iter().any(|way| !way.doorways.is_empty())
    }

    /// All lines at which crossings are counted: the scenario's lines, then the doors, then a line across each stair.
    pub(crate) fn counted_lines(&self) -> impl Iterator<Item = Segment> {
        let drawn = self.elements.lines.iter().chain(&self.elements.doors).map(|line| line.shape);
        drawn.chain(self.site.stairs.iter().map(|stairs| stairs.shape.counting_line()))
    }
}

fn clip_all<T, S>(items: &[Item<T>], clip: impl Fn(&Item<T>) -> Option<S>) -> Vec<Named<S>> {
    items.iter().filter_map(|item| Some(Named { name: item.name.clone(), shape: clip(item)? })).collect()
}

fn check_field_memory(stages: &Stages, tiles: &Tiles, place: &Place) -> Result<(), Fault> {
    let routes = stages.routes.len();
    if stages.stages.len().max(routes) > u16::MAX.into() {
        return Err(place
            .fault(format!("the crowds' journeys have over {} stages", u16::MAX), "let more crowds share one `via`"));
    }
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

/// The events in the order of their times. Events at the same time keep the order of the file.
fn timetable(spec: &Spec, fire: Option<&Fire>, diagnostics: &Diagnostics) -> Vec<Event> {
    let mut events = spec.events.clone();
    if let Some((fire, keys)) = fire.zip(spec.fire.as_ref()) {
        let event = |(index, stage): (usize, &crate::fire::Stage)| Event {
            at_s: stage.at_s,
            things: Vec::new(),
            change: Change::Smoke(index),
            label: keys.label.clone(),
        };
        events.extend(fire.stages.iter().enumerate().map(event));
    }
    events.sort_by(|a, b| a.at_s.total_cmp(&b.at_s));
    let mut conditions = Conditions::at_start(spec);
    let closes_itself = |thing: &Thing| match *thing {
        Thing::Exit(exit) => spec.exits[exit].gate.closes_after.is_some(),
        Thing::Door(door) => spec.building.doors[door].gate.closes_after.is_some(),
        _ => false,
    };
    for event in &events {
        if event.change == Change::Open
            && event.things.iter().all(|thing| *conditions.is_open(*thing) && !closes_itself(thing))
        {
            diagnostics.warn(
                event
                    .label
                    .fault("opens what is already open", "give it open = false, or close it with an earlier event"),
            );
        }
        conditions.apply(event);
    }
    events
}
