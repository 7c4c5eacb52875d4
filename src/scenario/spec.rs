//! Every key of a scenario, typed and within range. Geometry is checked later, by `site`.

use super::access::resolve_bars;
use super::alarm::{ALARM, Alarm, read_alarms};
use super::area::Area;
use super::assistance::{REFUGE, Refuge, read_refuges};
use super::building::{Building, read_ends};
use super::building::{DOOR, FLOOR, LIFT};
use super::crowd::CROWD;
use super::crowd::{Crowd, read_crowds};
use super::declared::Bounds;
use super::declared::{Key, Kind, Section};
use super::event::EVENT;
use super::event::{Event, read_event};
use super::extension::Extras;
use super::fire::{FIRE, FireKeys};
use super::gates::GATES;
use super::ground::{EXIT, LINE, ZONE};
use super::ground::{Exit, Zone};
use super::item::{Item, entries, named, names, read_placed};
use super::journey::{PLACE, SERVICE};
use super::journey::{Stop, StopKind, read_stops};
use super::model_keys::MODEL_OR_TABLE;
use super::profile::{NAME_OR_SHARES, PROFILE};
use super::profile::{Overrides, Profile};
use super::queues::QUEUE;
use super::reader::{Entry, Labelled, Table};
use super::rooms::{OCCUPANCY, ROOM, read_rooms};
use super::stairs::STAIRS;
use super::stand::STAND;
use super::study::{STUDY, WINDOW, Window};
use super::targets::TARGET;
use super::targets::{Extent, Target, read_targets};
use super::timetable::Tables;
use super::title_block::{REPORT, TitleBlock};
use super::trains::{TRAIN, Train};
use super::walkways::WALKWAY;
use crate::error::{Fault, Place, excerpt, suggest};
use crate::limits;

/// The version of the scenario format that this build reads.
const FORMAT: u64 = 1;

pub const TIME: Bounds = Bounds::new(0.0, limits::TIME, "s");

/// The keys that a plan and a city share.
pub const HEADING: Section = Section {
    name: "heading",
    about: "The top level of a plan and of a city both have these.",
    includes: None,
    keys: &[
        Key::new("format", Kind::Whole, "the version of this format").or(FORMAT as f64),
        Key::new("name", Kind::Text, "the title of the report and the pictures"),
        Key::new("seed", Kind::Whole, "fixes all random draws").or(1.0),
        Key::new("crs", Kind::Text, "the projection of all coordinates"),
    ],
};

pub const SCENARIO: Section = Section {
    name: "scenario",
    about: "The top level of [a scenario](scenario.md#top-level).",
    includes: Some(&HEADING),
    keys: &[
        Key::number("duration", TIME, "the time limit").or(3600.0),
        Key::number("stall_after", Bounds { min: 1.0, ..TIME }, "the time without progress that ends the run").or(60.0),
        STUDY,
        WINDOW,
        Key::new("model", MODEL_OR_TABLE, "how people move"),
        Key::new("profile", NAME_OR_SHARES, "what kind of people they are, where a crowd does not say"),
        Key::new("max_inside", Kind::Whole, "others wait outside while so many are in").within(Bounds::new(
            1.0,
            limits::PEOPLE as f64,
            "people",
        )),
        Key::new("warnings", Kind::List(&Kind::Text), "what an import could not settle, which each run repeats"),
        Key::flag("one_way", true, "false opens all one-way zones both ways"),
        Key::new("floors", Kind::List(&Kind::Table(&FLOOR)), "the walkable ground"),
        Key::new("exits", Kind::List(&Kind::Table(&EXIT)), "where people leave"),
        Key::new("crowds", Kind::List(&Kind::Table(&CROWD)), "the people"),
        Key::new("rooms", Kind::List(&Kind::Table(&ROOM)), "rooms, with the people that their uses give them"),
        OCCUPANCY,
        Key::new("lines", Kind::List(&Kind::Table(&LINE)), "lines that count crossings"),
        Key::new("zones", Kind::List(&Kind::Table(&ZONE)), "areas that are measured, and may be slow or closed"),
        Key::new("stairs", Kind::List(&Kind::Table(&STAIRS)), "stairs, ramps and escalators"),
        Key::new("lifts", Kind::List(&Kind::Table(&LIFT)), "lifts between floors"),
        Key::new("doors", Kind::List(&Kind::Table(&DOOR)), "doors that count, meter and shut"),
        Key::new("stands", Kind::List(&Kind::Table(&STAND)), "raked rows of seats"),
        Key::new("trains", Kind::List(&Kind::Table(&TRAIN)), "trains, buses and ferries that call by a timetable"),
        Key::new("gates", Kind::List(&Kind::Table(&GATES)), "lines of ticket gates, turnstiles or security lanes"),
        Key::new("queues", Kind::List(&Kind::Table(&QUEUE)), "queues between barriers"),
        Key::new("walkways", Kind::List(&Kind::Table(&WALKWAY)), "moving walkways"),
        Key::new("events", Kind::List(&Kind::Table(&EVENT)), "what happens when"),
        Key::new("services", Kind::List(&Kind::Table(&SERVICE)), "desks with queues"),
        Key::new("places", Kind::List(&Kind::Table(&PLACE)), "areas to wait in"),
        Key::new("targets", Kind::List(&Kind::Table(&TARGET)), "the goals of errands"),
        Key::new("profiles", Kind::List(&Kind::Table(&PROFILE)), "kinds of people"),
        Key::new("fire", Kind::Table(&FIRE), "smoke, heat and gases, from FDS or by a timetable"),
        Key::new("alarms", Kind::List(&Kind::Table(&ALARM)), "when people are warned, and where"),
        Key::new("refuges", Kind::List(&Kind::Table(&REFUGE)), "where those wait who cannot take stairs"),
        Key::new("report", Kind::Table(&REPORT), "the title block of a report to submit"),
    ],
};

/// Reads the keys that belong to models, of which this module knows nothing.
pub trait ModelReader {
    /// Reads the parameters that a profile sets for each model.
    fn overrides(&self, profile: &mut Table<'_>) -> Vec<(&'static str, Overrides)>;
    /// Reads a crowd's `model`, and returns the number that identifies it from then on.
    fn model(&self, entry: Entry<'_>) -> usize;
    /// Reads a crowd's `behaviour`, and returns the number that identifies it from then on.
    fn behaviour(&self, entry: Entry<'_>) -> Option<usize>;
    /// Whether people of a model roam with no goal unless their crowd gives one. `model` is a number from
    /// `Self::model`, or 0 for the scenario's top-level model.
    fn has_own_way(&self, model: usize) -> bool;
}

/// Reads the keys that belong to the engine's features, of which this module knows nothing.
pub trait FeatureReader {
    /// Reads the features' top-level keys. It is called before any crowd is read.
    fn read(&self, top: &mut Table<'_>, spec: &mut Spec);
    fn read_crowd(&self, table: &mut Table<'_>, spec: &Spec, crowd: &mut Crowd);
    /// Refuses the features' keys that do not go with the crowd's goal. It is called once the goal has been read.
    fn check_crowd(&self, table: &Table<'_>, spec: &Spec, crowd: &Crowd);
}

#[derive(Clone, Copy)]
pub struct Readers<'a> {
    pub models: &'a dyn ModelReader,
    pub features: &'a dyn FeatureReader,
}

/// A scenario's values, typed and checked. A part that is `None` had a fault, which has been noted. A bad value that
/// has a default reads as the default. Both let the rest of the scenario still be checked.
#[derive(Debug, Clone, Default)]
pub struct Spec {
    pub name: String,
    pub seed: u64,
    pub duration_s: f64,
    pub stall_after_s: f64,
    /// Whether the study is of normal operation, and so has no evacuation time.
    pub is_operation: bool,
    pub window: Option<Window>,
    /// The projection that all coordinates are in.
    pub crs: Option<Labelled<String>>,
    pub building: Building,
    /// The built-in profiles and the scenario's own.
    pub profiles: Vec<Profile>,
    /// The mix of profiles in a crowd that names no profile: indices into `profiles`, each with its share.
    pub population: Vec<(usize, f64)>,
    /// The scenario's exits, then the vomitories that lead to no floor, and then the doors of the trains.
    pub exits: Vec<Item<Exit>>,
    pub trains: Vec<Item<Train>>,
    /// The stops of journeys: the services, the places, the heads of queues and then the stands.
    pub stops: Vec<Item<Stop>>,
    pub crowds: Vec<Item<Crowd>>,
    pub lines: Vec<Item<Labelled<[glam::DVec2; 2]>>>,
    /// The zones, and then the rooms.
    pub zones: Vec<Item<Zone>>,
    pub events: Vec<Event>,
    pub targets: Vec<Item<Target>>,
    pub fire: Option<FireKeys>,
    pub alarms: Vec<Item<Alarm>>,
    pub refuges: Vec<Item<Refuge>>,
    pub title_block: Option<TitleBlock>,
    /// The most people on the site at once. While it is full, people who are due to enter wait outside.
    pub max_inside: Option<Labelled<u32>>,
    /// The values of the features' top-level keys.
    pub extras: Extras,
    /// How far the features' kernels look around every person, for other people, walls and doors, in m.
    pub sight_m: f64,
    /// Sets of exits that a caller may send people to during the run. No key gives them.
    pub spare_goals: Vec<Vec<usize>>,
    /// Whether a caller may send people to points.
    pub is_steered: bool,
}

/// Checks the `format`, and returns the `name`, the `seed` and the `crs`.
pub fn read_heading(top: &mut Table<'_>) -> (String, u64, Option<Labelled<String>>) {
    if let Some(format) = top.get("format")
        && format.whole_up_to(u64::MAX).is_some_and(|version| version != FORMAT)
    {
        format.refuse::<()>(
            "is not a format that this version reads",
            format!("write format = {FORMAT}, or update Throng"),
        );
    }
    (
        top.get("name").and_then(|name| name.text()).unwrap_or_default().into(),
        top.get("seed").and_then(|seed| seed.whole_up_to(u64::MAX)).unwrap_or(top.default_number("seed") as u64),
        top.get("crs").and_then(|crs| Some(crs.labelled(crs.text()?.into()))),
    )
}

/// What a scenario's plan files say about where on the earth they lie, and whom to credit.
#[derive(Debug, Clone, Default)]
pub struct Origins {
    /// The projection that the scenario's coordinates, in metres, are in.
    pub crs: Option<String>,
    /// The attribution that the map's licence requires wherever the map is shown.
    pub credit: Option<String>,
}

/// Whether a caller may send people somewhere during a run, and to which exits.
#[derive(Clone, Copy, PartialEq)]
pub enum Steering<'a> {
    Off,
    /// To any exit, if there are few, and else to none.
    ToAnyOfFew,
    To(&'a [&'a str]),
}

impl Spec {
    /// Reads the top-level table, except for `model`. `unnamed` is the profile of people for whom the scenario names
    /// none.
    pub fn read(top: &mut Table<'_>, tables: &Tables<'_>, readers: Readers<'_>, unnamed: &str) -> Self {
        let (name, seed, crs) = read_heading(top);
        let mut spec = Self {
            name,
            seed,
            crs,
            duration_s: top.number("duration"),
            stall_after_s: top.number("stall_after"),

            building: Building::read(top),
            max_inside: top.get("max_inside").and_then(|most| Some(most.labelled(most.whole()?))),
            ..Self::default()
        };
        for given in top.get("warnings").and_then(|all| all.list("warnings = [\"text\"]")).unwrap_or_default() {
            let text = given.text().unwrap_or_default().replace(char::is_control, " ");
            let remedy = "mend the model or the scenario, and then delete this line";
            tables.diagnostics.warn(given.label().place.fault(text.trim_end_matches('.'), remedy));
        }
        readers.features.read(top, &mut spec);
        (spec.profiles, spec.population) = Profile::read_all(top, readers.models, unnamed);
        resolve_bars(top, &mut spec);
        let floors = &spec.building.floors;
        spec.exits = read_placed(top, "exits", floors, |table| Some(Exit::read(table)));
        spec.lines = read_placed(top, "lines", floors, read_ends);
        spec.zones = read_placed(top, "zones", floors, |table| Some(Zone::read(table)));
        spec.read_stands(top);
        spec.read_trains(top);
        spec.zones.extend(read_rooms(top, &spec.building.floors));
        if !top.flag("one_way") {
            spec.zones.iter_mut().for_each(|zone| zone.value.one_way = None);
        }
        spec.stops = read_stops(top, &spec.building.floors);
        spec.read_queues(top);
        spec.targets = read_targets(top, &spec.building.floors);
        spec.refuges = read_refuges(top, &spec.building.floors);
        spec.fire = top.get("fire").and_then(|fire| FireKeys::read(&fire, &spec));
        spec.alarms = read_alarms(top, &spec);
        spec.title_block = top.get("report").and_then(|report| report.table(TitleBlock::read));
        spec.offer_seats(top);
        spec.crowds = read_crowds(top, &spec, tables, readers);
        spec.withdraw_unsought_seats();
        spec.read_study(top);
        spec.refuse_rival_timings(top);
        let events = entries(top, "events");
        spec.events = events.iter().filter_map(|event| event.table(|table| read_event(table, &spec))).collect();
        if spec.building.is_periodic() {
            spec.refuse_what_a_periodic_floor_lacks(top);
        }
        spec
    }

    /// For each exit that a caller may send people to, its index or those of its copies.
    pub fn goals_of(&self, steering: Steering<'_>) -> Result<Vec<Vec<usize>>, Fault> {
        const FEW: usize = 8;
        let known = names(&self.exits);
        let exits =
            |name: &&str| match named(name, &self.exits) {
                exits if exits.is_empty() => Err(Place::whole("goals")
                    .fault(format!("no exit is named \"{}\"", excerpt(name)), suggest(name, &known))),
                exits => Ok(exits),
            };
        let given = match steering {
            Steering::To(given) => given,
            Steering::ToAnyOfFew if known.len() <= FEW => &known,
            Steering::ToAnyOfFew | Steering::Off => &[],
        };
        given.iter().map(exits).collect()
    }

    /// Whether the shares of two crowds' profiles hold over both together, as they do over the rooms of one crowd.
    pub fn share_profiles(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|crowd| &self.crowds[crowd]);
        a.room.is_some() && b.room.is_some() && a.family == b.family
    }

    /// The indices of each floor's refuges.
    pub fn refuges_by_floor(&self) -> Vec<Vec<usize>> {
        let mut by_floor = vec![Vec::new(); self.building.floors.len()];
        self.refuges.iter().enumerate().for_each(|(index, refuge)| by_floor[refuge.floor].push(index));
        by_floor
    }

    pub fn has_helpers(&self) -> bool {
        self.crowds.iter().any(|crowd| crowd.helps.is_some())
    }

    pub fn areas_mut(&mut self) -> impl Iterator<Item = &mut Labelled<Area>> {
        let Building { floors, stairs, lifts, .. } = &mut self.building;
        let floors = floors.iter_mut().flat_map(|floor| &mut floor.value);
        let places = self.stops.iter_mut().filter_map(|stop| match &mut stop.value.kind {
            Some(StopKind::Place { area, .. }) => Some(area),
            _ => None,
        });
        let targets = self.targets.iter_mut().filter_map(|target| match &mut target.value.extent {
            Some(Extent::Area(area) | Extent::Along(area)) => Some(area),
            _ => None,
        });
        floors
            .flat_map(|floor| std::iter::once(&mut floor.plan).chain(&mut floor.obstacles).chain(&mut floor.voids))
            .chain(stairs.iter_mut().flat_map(|stairs| &mut stairs.value.landings))
            .chain(lifts.iter_mut().map(|lift| &mut lift.value.area))
            .chain(self.exits.iter_mut().flat_map(|exit| &mut exit.value.area))
            .chain(self.zones.iter_mut().flat_map(|zone| &mut zone.value.area))
            .chain(self.crowds.iter_mut().flat_map(|crowd| &mut crowd.value.area))
            .chain(self.refuges.iter_mut().map(|refuge| &mut refuge.value.area))
            .chain(places)
            .chain(targets)
    }

    fn refuse_what_a_periodic_floor_lacks(&self, top: &Table<'_>) {
        if let Some(area) = self.exits.iter().find_map(|exit| exit.area.as_ref()) {
            top.note(area.label.fault("is on a periodic floor, which nobody leaves", "remove the exit, or `periodic`"));
        }
        let Building { floors, stairs, lifts, doors, stands, .. } = &self.building;
        let others = [
            floors.get(1).map(|floor| &floor.label),
            stairs.first().map(|stairs| &stairs.label),
            lifts.first().map(|lift| &lift.label),
            doors.first().map(|door| &door.label),
            stands.first().map(|stand| &stand.label),
            self.stops.first().map(|stop| &stop.label),
            self.targets.first().map(|target| &target.label),
            self.refuges.first().map(|refuge| &refuge.label),
            self.fire.as_ref().map(|fire| &fire.label),
            (0..self.zones.len()).find(|&zone| self.shapes_walking(zone)).map(|zone| &self.zones[zone].label),
        ];
        for label in others.into_iter().flatten() {
            top.note(label.fault("cannot go with a periodic floor", "remove it, or `periodic`"));
        }
    }
}
