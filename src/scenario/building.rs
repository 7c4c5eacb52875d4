//! Floors, and the stairs, lifts and doors in them.

use glam::DVec2;

use super::access::{BARRED_TO, Bars};
use super::area::{AREA, PLAN_FILE};
use super::area::{Area, PlanFile, read_area, read_areas, read_units, require_area};
use super::declared::Bounds;
use super::declared::{Key, Kind, Section};
use super::fittings::Lane;
use super::gates::GateLine;
use super::item::{GUID, NAME, ON_FLOORS};
use super::item::{Item, Replica, choose, one_or_more, read_copies, read_guid, read_named, read_placed};
use super::reader::{Entry, Labelled, Table};
use super::spec::TIME;
use super::stairs::Stairs;
use super::stand::Stand;
use crate::limits;

const LIFT_TIME: Bounds = Bounds::new(0.0, 600.0, "s");

pub const OPEN: Key = Key::flag("open", true, "whether it is open at the start");
pub const MAX_FLOW: Key =
    Key::number("max_flow", Bounds::new(0.001, 1000.0, "people per second"), "meters it, like a turnstile");
pub const CLOSES_AFTER: Key = Key::whole("closes_after", 1, limits::PEOPLE, "it shuts after so many people");
pub const WIDTH: Key = Key::number("width", Bounds::new(0.3, 1000.0, "m"), "narrows it to this");
pub const AVAILABLE_TIME: Key = Key::number("available_time", TIME, "the time by which it must be clear");
pub const FROM: Key = Key::new("from", Kind::POINT, "one end");
pub const TO: Key = Key::new("to", Kind::POINT, "the other end");

pub const FLOOR: Section = Section {
    name: "floor",
    about: "See [scenarios](scenario.md#floors) and [buildings](buildings.md#floors).",
    includes: Some(&PLAN_FILE),
    keys: &[
        NAME,
        Key::new("area", AREA, "the walkable ground, unless `file` gives it"),
        Key::new("obstacles", Kind::List(&AREA), "shapes that are cut out of the ground"),
        Key::new("voids", Kind::List(&AREA), "obstacles that are open to the floor below, such as an atrium"),
        Key::number("elevation", Bounds::new(-1e4, 1e4, "m"), "the height at which it lies").or(0.0),
        AVAILABLE_TIME,
        Key::whole("repeat", 1, limits::FLOORS as u32, "makes so many storeys of it").or(1.0),
        Key::number("height", Bounds::new(0.5, 100.0, "m"), "the rise from one of those storeys to the next"),
        Key::flag("periodic", false, "whether its east end leads into its west end"),
        Key::new("backdrop", Kind::Table(&BACKDROP), "a picture to trace in the editor, which no run reads"),
        GUID,
    ],
};

const BACKDROP: Section = Section {
    name: "backdrop",
    about: "See [the editor](editor.md#tracing-a-picture).",
    includes: None,
    keys: &[
        Key::new("file", Kind::Text, "a PNG or JPEG file, relative to the scenario"),
        Key::new("at", Kind::POINT, "where its lower left corner lies"),
        Key::number("width", Bounds::new(0.1, limits::SITE_SPAN, "m"), "the ground that it spans from west to east"),
    ],
};

pub const LIFT: Section = Section {
    name: "lift",
    about: "See [buildings](buildings.md#lifts).",
    includes: None,
    keys: &[
        NAME,
        Key::new("area", AREA, "its cabin"),
        Key::new("floors", Kind::NAMES, "the floors that it serves; by default all"),
        Key::whole("capacity", 1, 1000, "the most people that it carries").or(8.0),
        Key::number("travel_time", LIFT_TIME, "the time that it takes for each storey").or(3.0),
        Key::number("door_time", LIFT_TIME, "the time that its doors take to open or to close").or(3.0),
        Key::new("discharge", Kind::Text, "makes it an evacuation lift, which takes everyone to this floor"),
        Key::new("order", Kind::NAMES, "the floors whose calls it answers first; the others follow from the top down"),
        Key::flag("open", true, "whether it runs at the start; in a fire, by default only an evacuation lift does"),
        GUID,
    ],
};

pub const DOOR: Section = Section {
    name: "door",
    about: "See [buildings](buildings.md#doors-and-exits).",
    includes: None,
    keys: &[NAME, ON_FLOORS, FROM, TO, THROUGH_WALL, OPEN, MAX_FLOW, CLOSES_AFTER, WIDTH, BARRED_TO, GUID],
};

pub const THICKEST_WALL_M: f64 = 2.0;
pub const THROUGH_WALL: Key = Key::number(
    "through_wall",
    Bounds::new(0.001, THICKEST_WALL_M, "m"),
    "cuts its own gap through a wall this thick, in whose middle it stands",
);

#[derive(Debug, Clone, Default)]
pub struct Building {
    /// The floors. An item's value is `None` if that floor could not be read.
    pub floors: Vec<Item<Option<Floor>>>,
    /// The stairs. Each item's `floor` is the floor at the top of the stairs.
    pub stairs: Vec<Item<Stairs>>,
    pub lifts: Vec<Item<Lift>>,
    /// The scenario's doors, and then those of its gate lines, moving walkways and queues.
    pub doors: Vec<Item<Door>>,
    pub stands: Vec<Item<Stand>>,
    pub gate_lines: Vec<Item<GateLine>>,
    /// The waist-high obstacles of gate lines, moving walkways and queues.
    pub barriers: Vec<Item<Labelled<Area>>>,
    pub lanes: Vec<Item<Lane>>,
}

#[derive(Debug, Clone)]
pub struct Floor {
    pub plan: Labelled<Area>,
    /// Metres per unit of the plan, if the scenario says.
    pub unit_m: Option<f64>,
    pub obstacles: Vec<Labelled<Area>>,
    /// Like obstacles, but drawn as holes in 3-D.
    pub voids: Vec<Labelled<Area>>,
    pub elevation_m: f64,
    /// The time by which the floor must be clear, in s.
    pub available_s: Option<f64>,
    /// Whether the floor's east end leads into its west end.
    pub is_periodic: bool,
}

impl Floor {
    /// A floor with nothing but a plan in metres.
    pub fn bare(plan: Labelled<Area>) -> Self {
        Self {
            plan,
            unit_m: Some(1.0),
            obstacles: Vec::new(),
            voids: Vec::new(),
            elevation_m: 0.0,
            available_s: None,
            is_periodic: false,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Lift {
    pub area: Labelled<Area>,
    /// The indices of the floors that the lift serves, lowest first.
    pub floors: Vec<usize>,
    pub capacity: u32,
    /// The time that the lift takes for each storey, in s.
    pub travel_s: f64,
    /// The time that the doors take to open or to close, in s.
    pub door_s: f64,
    pub is_open: bool,
    /// For an evacuation lift, the floor to which it takes everyone.
    pub discharge: Option<usize>,
    /// For an evacuation lift, its floors in the order in which it answers their calls.
    pub order: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct Door {
    pub ends: Labelled<[DVec2; 2]>,
    pub gate: Gate,
    pub width_m: Option<Labelled<f64>>,
    /// The thickness of the wall through which the door cuts its own gap, in m.
    pub wall_m: Option<f64>,
    pub bars: Bars,
}

/// The rules for passing a door or an exit: whether it is open, and how it is metered.
#[derive(Debug, Clone, Copy)]
pub struct Gate {
    /// Whether the door or exit is open at the start.
    pub is_open: bool,
    pub max_flow_per_s: Option<f64>,
    /// The number of people after whom the door or exit shuts.
    pub closes_after: Option<u32>,
}

impl Gate {
    pub fn read(table: &mut Table<'_>) -> Self {
        Self {
            is_open: table.flag("open"),
            max_flow_per_s: table.given_number("max_flow"),
            closes_after: table.given_whole("closes_after"),
        }
    }

    /// Whether people must pass one at a time.
    pub fn is_metered(self) -> bool {
        self.max_flow_per_s.is_some() || self.closes_after.is_some()
    }
}

pub fn read_width(table: &mut Table<'_>) -> Option<Labelled<f64>> {
    let width = table.get("width")?;
    Some(width.labelled(width.number()?))
}

pub fn read_ends(table: &mut Table<'_>) -> Option<Labelled<[DVec2; 2]>> {
    let [from, to] = ["from", "to"].map(|key| table.require(key, "[10, 4]").and_then(|point| point.point()));
    Some(Labelled { value: [from?, to?], label: table.label() })
}

impl Building {
    pub fn read(top: &mut Table<'_>) -> Self {
        let mut building =
            Self { floors: read_copies(top, "floors", |_, table| Some(read_floor(table))), ..Self::default() };
        if building.floors.is_empty() {
            top.refuse::<()>("has no floor", "add [[floors]] with area = [0, 0, 20, 10] or file = \"plan.wkt\"");
        }
        if building.floors.len() > limits::FLOORS {
            top.refuse_and_stop(
                format!("has {} floors", building.floors.len()),
                format!("the limit is {}", limits::FLOORS),
            );
        }
        building.stairs = read_copies(top, "stairs", |_, table| building.read_stairs(table));
        let has_fire = top.get("fire").is_some();
        building.lifts = read_named(top, "lifts", |_, table| building.read_lift(table, has_fire));
        building.doors = read_placed(top, "doors", &building.floors, |table| {
            read_guid(table);
            let (gate, width_m, bars) = (Gate::read(table), read_width(table), Bars::read(table));
            let wall_m = table.given_number("through_wall");
            Some(Door { ends: read_ends(table)?, gate, width_m, wall_m, bars })
        });
        building.read_gates(top);
        building.read_walkways(top);
        building
    }

    /// A building with this one floor, and no stairs, lifts or doors.
    pub fn of(floor: Floor) -> Self {
        let (name, label) = (String::from("1"), floor.plan.label.clone());
        Self {
            floors: vec![Item { family: name.clone(), name, floor: 0, label, value: Some(floor) }],
            ..Self::default()
        }
    }

    pub fn is_periodic(&self) -> bool {
        self.floors.iter().flat_map(|floor| &floor.value).any(|floor| floor.is_periodic)
    }

    pub(super) fn elevation_m(&self, floor: usize) -> f64 {
        self.floors.get(floor).and_then(|floor| floor.value.as_ref()).map_or(0.0, |floor| floor.elevation_m)
    }

    pub(super) fn lowest_first(&self, mut floors: Vec<usize>) -> Vec<usize> {
        floors.sort_by(|&a, &b| self.elevation_m(a).total_cmp(&self.elevation_m(b)).then(a.cmp(&b)));
        floors.dedup();
        floors
    }

    /// How many storeys it is from one floor to another: the number of distinct floor elevations above the lower floor,
    /// up to and including the higher. It is at least 1.
    pub fn storeys_between(&self, a: usize, b: usize) -> usize {
        let (a, b) = (self.elevation_m(a), self.elevation_m(b));
        let all = self.lowest_first((0..self.floors.len()).collect()).into_iter().map(|floor| self.elevation_m(floor));
        let mut passed: Vec<_> = all.filter(|&elevation| a.min(b) < elevation && elevation <= a.max(b)).collect();
        passed.dedup();
        passed.len().max(1)
    }

    fn read_lift(&self, table: &mut Table<'_>, has_fire: bool) -> Option<Lift> {
        read_guid(table);
        let area = require_area(table);
        let floors = table.get("floors").map(|floors| choose(&floors, "a floor", &self.floors));
        let capacity = table.whole("capacity");
        let travel_s = table.number("travel_time");
        let door_s = table.number("door_time");
        let [discharge, order] = ["discharge", "order"].map(|key| table.get(key));
        let is_open = table.given_flag("open").unwrap_or(!has_fire || discharge.is_some());
        let floors = self.lowest_first(floors.unwrap_or(Some((0..self.floors.len()).collect()))?);
        if floors.len() < 2 {
            return table.refuse("serves only one floor", "list two or more under `floors`");
        }
        let served = |name: &Entry<'_>| {
            let named = choose(name, "a floor", &self.floors)?;
            let own = Vec::from_iter(floors.iter().rev().copied().filter(|floor| named.contains(floor)));
            if own.is_empty() { name.refuse("is no floor of this lift", "add it to `floors`") } else { Some(own) }
        };
        let (discharge, mut order) = match (discharge, order) {
            (None, None) => (None, Vec::new()),
            (None, Some(order)) => return order.refuse("is for evacuation lifts", "add the floor `discharge`"),
            (Some(discharge), order) => {
                let first =
                    order.map_or(Some(Vec::new()), |order| one_or_more(&order)?.iter().map(served).collect())?;
                let &[floor] = &served(&discharge)?[..] else {
                    return discharge.refuse("is several floors", "name one");
                };
                (Some(floor), Vec::from_iter(first.concat().into_iter().chain(floors.iter().rev().copied())))
            }
        };
        let mut seen = rustc_hash::FxHashSet::default();
        order.retain(|&floor| seen.insert(floor));
        Some(Lift { area: area?, floors, capacity, travel_s, door_s, is_open, discharge, order })
    }
}

fn read_floor(table: &mut Table<'_>) -> Vec<Replica<Option<Floor>>> {
    read_guid(table);
    table.get("backdrop").and_then(|backdrop| backdrop.table(check_backdrop));
    let floor = read_plan(table);
    let count = table.whole("repeat");
    let height = if count > 1 { table.require("height", "3.2") } else { table.get("height") };
    let height_m = height.and_then(|height| height.number()).unwrap_or(0.0);
    let copy = |index: u32| {
        let raised = |floor: Floor| Floor { elevation_m: floor.elevation_m + f64::from(index) * height_m, ..floor };
        ((index + 1).to_string(), 0, floor.clone().map(raised))
    };
    (0..count).map(copy).collect()
}

fn check_backdrop(table: &mut Table<'_>) -> Option<()> {
    table.require("file", "\"plan.png\"").and_then(|file| file.text());
    table.get("at").and_then(|corner| corner.point());
    table.require("width", "20")?.number().map(drop)
}

fn read_plan(table: &mut Table<'_>) -> Option<Floor> {
    let mut plan = table.one_of(&["area", "file"]).and_then(|(key, entry)| {
        if key == "file" {
            Some(entry.labelled(Area::File(PlanFile::read(&entry, table)?.into())))
        } else {
            read_area(&entry)
        }
    });
    if let Some(Labelled { value: Area::File(file), .. }) = &mut plan {
        file.is_ground = true;
    }
    let unit_m = match &plan {
        Some(Labelled { value: Area::File(file), .. }) => Some(file.unit_m),
        None if table.get("file").is_some() => table.get("units").map_or(Some(None), |_| None),
        _ => read_units(table),
    };
    let [obstacles, voids] = ["obstacles", "voids"].map(|key| read_areas(table, key));
    let elevation_m = table.number("elevation");
    let available_s = table.given_number("available_time");
    let is_periodic = table.get("periodic").map_or(Some(false), |periodic| periodic.flag());

    Some(Floor { plan: plan?, unit_m: unit_m?, obstacles, voids, elevation_m, available_s, is_periodic: is_periodic? })
}
