//! The `[[crowds]]` of a scenario: how many people there are, where and when they start, and where they go.

use glam::DVec2;

use super::area::AREA;
use super::area::{Area, read_area};
use super::assistance::{HELPS, Help};
use super::declared::Bounds;
use super::declared::{Key, Kind, Section};
use super::extension::{Extras, Needs};
use super::item::{Item, Replica, named, names, on_each, read_copies, read_floors};
use super::item::{NAME, ON_FLOORS};
use super::journey::STEP;
use super::journey::{Step, StopKind, read_step, read_via};
use super::model_keys::MODEL_OR_TABLE;
use super::node::{Node, Value};
use super::occupants;
use super::pre_movement::{DELAY, read_delay};
use super::profile::{BODY_RADIUS, FREE_SPEED, NAME_OR_SHARES};
use super::profile::{Part, read_parts};
use super::quantity::Quantity;
use super::reader::{Entry, Labelled, Table};
use super::spec::{Readers, Spec, TIME};
use super::timetable::{Batch, Tables, Trip};
use super::trains::PER_CALL;
use crate::error::suggest;
use crate::limits;
use crate::text::folded;

pub const CROWD: Section = Section {
    name: "crowd",
    about: "See [scenarios](scenario.md#crowds).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::whole("count", 0, limits::PEOPLE, "the number of people"),
        Key::number(
            "density",
            Bounds::new(0.0, 30.0, "people per m2"),
            "fills the walkable ground of `area` so densely",
        ),
        Key::new("positions", Kind::List(&Kind::POINT), "where each person starts"),
        Key::new(
            "timetable",
            Kind::Either(&[Kind::Text, Kind::List(&Kind::List(&Kind::Number))]),
            "a table file, or rows of start, end and count",
        ),
        Key::new("trips", Kind::Text, "a table file of origins and destinations"),
        Key::new(
            "rooms",
            Kind::Either(&[Kind::Flag, Kind::NAMES]),
            "the occupants of all rooms, or of those with these names or uses",
        ),
        Key::new(
            "seats",
            Kind::Either(&[Kind::Flag, Kind::NAMES]),
            "they start in the seats of all stands, or of these",
        ),
        Key::new("per_train", PER_CALL, "so many alight from `train`, at every call or at each"),
        Key::new("train", Kind::Text, "the train that they come by"),
        Key::new("area", AREA, "where they start"),
        Key::number("start", TIME, "when they appear").or(0.0),
        Key::number("rate", Bounds::new(0.001, 1e6, "people per second"), "makes them enter one by one from then on"),
        Key::new("profile", NAME_OR_SHARES, "what kind of people they are"),
        FREE_SPEED,
        BODY_RADIUS,
        Key::new("delay", DELAY, "the pre-movement time, from appearing or from the alarm to setting off").within(TIME),
        Key::new(
            "goal",
            Kind::Either(&[STEP, Kind::False]),
            "their exits, train or stand, or none to roam; by default all exits",
        ),
        Key::new(
            "via",
            Kind::Either(&[Kind::Text, Kind::List(&STEP)]),
            "the services, places, queues and stand on their way",
        ),
        Key::new("route", Kind::Words(&["quickest", "shortest"]), "whether they go round jams, as they do by default"),
        Key::flag("lifts", false, "whether they take lifts where there is another way"),
        Key::new("helps", HELPS, "makes each of them a team that fetches people who cannot get out"),
        Key::new("direction", Kind::Words(&["west", "east"]), "which way they walk on a periodic floor"),
        Key::new("model", MODEL_OR_TABLE, "a movement model for this crowd alone"),
        Key::new("behaviour", MODEL_OR_TABLE, "a rule for where they want to go, and how fast"),
    ],
};

#[derive(Debug, Clone)]
pub enum Amount {
    Count(u32),
    /// People per walkable m2.
    Density(f64),
    /// A room's occupant load, by the m2 of its outline for each person.
    Load(f64),
    Positions(Vec<Labelled<DVec2>>),
    Timetable(Vec<Batch>),
    /// As many as their stand has seats that no other crowd takes.
    FreeSeats,
}

impl Amount {
    /// The number of people, unless it depends on the site.
    pub fn count(&self) -> Option<usize> {
        match self {
            Self::Count(count) => Some(*count as usize),
            Self::Positions(positions) => Some(positions.len()),
            Self::Timetable(batches) => Some(batches.iter().map(|batch| batch.count as usize).sum()),
            Self::Density(_) | Self::Load(_) | Self::FreeSeats => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Crowd {
    pub amount: Option<Labelled<Amount>>,
    /// Where the people start. `None` means the whole floor.
    pub area: Option<Labelled<Area>>,
    /// The index among the zones of the room whose occupants these are.
    pub room: Option<usize>,
    /// The index of the stand in which they have seats, whether they start in those, and whether they end in them.
    pub stand: Option<usize>,
    pub starts_seated: bool,
    pub stays_seated: bool,
    /// The index of the train from which they alight.
    pub train: Option<usize>,
    /// The name of the place, the exit or the train at which they start, if they start at one.
    pub origin: Option<String>,
    pub rate_per_s: Option<f64>,
    pub start_s: f64,
    /// The profiles that the crowd is made of, each with its share of the people.
    pub parts: Vec<Part>,
    pub delay: Quantity,
    /// The name of the `delay`, if it is a published one.
    pub delay_name: Option<&'static str>,
    pub helps: Option<Help>,
    pub via: Vec<Step>,
    /// The exits that the crowd makes for. On a periodic floor, index 0 is the west end and 1 the east end. `None`
    /// after a fault, or if the crowd roams.
    pub goal: Option<Step>,
    /// Whether the people walk with no goal.
    pub roams: bool,
    /// The crowd's movement model, by the number that the [`ModelReader`] gave it. The scenario's own model is 0.
    pub model: usize,
    /// The crowd's behaviour, by the number that the `ModelReader` gave it.
    pub behaviour: Option<usize>,
    pub takes_lifts: bool,
    pub avoids_jams: bool,
    /// The values of the crowd keys that the engine's features declare.
    pub extras: Extras,
    pub needs: Needs,
}

impl Crowd {
    /// The largest body radius in the crowd, in m.
    pub fn widest(&self) -> f64 {
        self.parts.iter().map(|part| part.radius.highest).fold(0.0, f64::max)
    }

    /// The highest free speed, in m/s.
    pub fn fastest(&self) -> f64 {
        self.parts.iter().map(|part| part.speed.highest).fold(0.0, f64::max)
    }

    /// Whether the crowd's people enter one after another, and not all at once.
    pub fn is_streamed(&self) -> bool {
        self.rate_per_s.is_some() || matches!(self.amount, Some(Labelled { value: Amount::Timetable(_), .. }))
    }
}

pub fn read_crowds(top: &mut Table<'_>, spec: &Spec, tables: &Tables<'_>, readers: Readers<'_>) -> Vec<Item<Crowd>> {
    let crowds = read_copies(top, "crowds", |_, table| {
        let mut crowd = read_manner(table, spec, readers);
        let (seats, train) = (table.get("seats"), table.get("train"));
        if let Some(seats) = seats {
            let others = [
                "density",
                "positions",
                "timetable",
                "trips",
                "rooms",
                "per_train",
                "train",
                "area",
                "floor",
                "rate",
                "start",
            ];
            refuse_beside(table, "seats", &others, "they are in their seats from the start");
            return spec.seated(&with_goal(crowd, spec, table, readers), &seats, table);
        }
        let amount = table.one_of(&["count", "density", "positions", "timetable", "trips", "rooms", "per_train"]);
        if let Some(("per_train", counts)) = &amount {
            refuse_beside(table, "per_train", &["area", "floor", "rate", "start"], "the train says where and when");
            let (mut crowd, (train, batches)) =
                (with_goal(crowd, spec, table, readers), spec.read_alighting(table, counts)?);
            (crowd.amount, crowd.train) = (Some(counts.labelled(Amount::Timetable(batches))), Some(train));
            crowd.origin = Some(spec.trains[train].name.clone());
            return Some(vec![(String::new(), spec.trains[train].floor, crowd)]);
        } else if let Some(train) = train {
            train.refuse::<()>("needs `per_train`", "give the people who alight at each call as in per_train = 120");
        }
        if let Some(("timetable" | "trips", _)) = amount
            && crowd.rate_per_s.is_some()
        {
            table.refuse::<()>("has a `rate` beside its table of times", "remove `rate`");
        }
        if let Some(("trips", file)) = &amount {
            refuse_beside(table, "trips", &["area", "floor", "goal"], "the table's origins and destinations say where");
            spec.reserve_seats(&mut crowd, table);
            crowd.goal = Some(Step::Any(Vec::new()));
            check_goal(&crowd, spec, table, readers);
            return Some(
                tables.trips(file)?.into_iter().filter_map(|trip| on_trip(&crowd, trip, spec, table)).collect(),
            );
        }
        if let Some(("rooms", chosen)) = &amount {
            refuse_beside(table, "rooms", &["area", "floor"], "each room says where");
            return occupants::of_chosen(chosen, &with_goal(crowd, spec, table, readers), spec);
        }
        let (on, area) = (read_floors(table, &spec.building.floors), table.get("area").map(|area| read_area(&area)));
        // The crowd's size is dropped if its area could not be read, so that nobody is placed.
        crowd.amount =
            amount.and_then(|(key, entry)| read_amount(key, &entry, tables)).filter(|_| !matches!(area, Some(None)));
        crowd.area = area.flatten();
        Some(on_each(&on, &spec.building.floors, with_goal(crowd, spec, table, readers)))
    });
    let no_keys = Node::empty_table(&top.label().place);
    let usual = || {
        let read = |table: &mut Table<'_>| Some(with_goal(read_manner(table, spec, readers), spec, table, readers));
        Entry::root(&no_keys, &CROWD, tables.diagnostics).table(read)
    };
    occupants::complete(crowds, spec, usual)
}

/// Refuses those of the `others` that a crowd has, which its `key` leaves no room for.
fn refuse_beside(table: &mut Table<'_>, key: &str, others: &[&str], reason: &str) {
    for given in others.iter().filter_map(|other| table.get(other)) {
        given.refuse::<()>(format!("cannot go with `{key}`"), format!("remove it: {reason}"));
    }
}

fn with_goal(mut crowd: Crowd, spec: &Spec, table: &mut Table<'_>, readers: Readers<'_>) -> Crowd {
    crowd.roams = match table.get("goal") {
        Some(goal) => matches!(goal.node.value, Value::Flag(false)),
        None => crowd.needs.is_driven || readers.models.has_own_way(crowd.model),
    };
    crowd.goal = match table.get("goal").and_then(|goal| spec.seat_as_goal(&goal)) {
        Some(seat) => {
            crowd.via.push(seat);
            crowd.stays_seated = true;
            Some(Step::Any(Vec::new()))
        }
        None if crowd.roams => None,
        None => read_goal(table, spec),
    };
    spec.reserve_seats(&mut crowd, table);
    check_goal(&crowd, spec, table, readers);
    crowd
}

/// Reads all keys of a crowd except those for its size, its start area and its goal.
fn read_manner(table: &mut Table<'_>, spec: &Spec, Readers { models, features }: Readers<'_>) -> Crowd {
    let delay = table.get("delay").and_then(|delay| read_delay(&delay));
    let route = table.get("route").and_then(|route| route.word("a kind of route"));
    let mut crowd = Crowd {
        parts: read_parts(table, spec),
        delay: delay.map_or(Quantity::fixed(0.0), |(delay, _)| delay),
        delay_name: delay.and_then(|(_, name)| name),
        helps: table.get("helps").and_then(|helps| Help::read(&helps)),
        rate_per_s: table.given_number("rate"),
        start_s: table.number("start"),
        via: spec.by_way_of_queues(table.get("via").and_then(|via| read_via(&via, &spec.stops)).unwrap_or_default()),
        takes_lifts: table.flag("lifts"),
        avoids_jams: route != Some(1),
        model: table.get("model").map_or(0, |model| models.model(model)),
        behaviour: table.get("behaviour").and_then(|behaviour| models.behaviour(behaviour)),
        roams: false,
        amount: None,
        area: None,
        room: None,
        stand: None,
        starts_seated: false,
        stays_seated: false,
        train: None,
        origin: None,
        goal: None,
        extras: Extras::default(),
        needs: Needs::default(),
    };
    crowd.needs.goal_keys.extend((!crowd.via.is_empty()).then_some("via"));
    features.read_crowd(table, spec, &mut crowd);
    if crowd.helps.is_some() {
        if let Some(key) = crowd.needs.goal_keys.first() {
            table.refuse::<()>(format!("has both `helps` and `{key}`"), "remove one of the two");
        }
        crowd.needs.goal_keys.push("helps");
    }
    crowd
}

fn read_amount(key: &str, entry: &Entry<'_>, tables: &Tables<'_>) -> Option<Labelled<Amount>> {
    let amount = match key {
        "count" => Amount::Count(entry.whole()?),
        "density" => Amount::Density(entry.number()?),
        "timetable" => Amount::Timetable(tables.timetable(entry)?),
        _ => {
            let points = entry.list("positions = [[1, 1], [2, 1]]")?;
            Amount::Positions(points.iter().filter_map(|point| Some(point.labelled(point.point()?))).collect())
        }
    };
    Some(entry.labelled(amount))
}

fn read_goal(crowd: &mut Table<'_>, spec: &Spec) -> Option<Step> {
    match (crowd.get("goal"), crowd.get("direction"), spec.building.is_periodic()) {
        (None, None, false) => {
            Some(Step::Any((0..spec.exits.len()).filter(|&exit| spec.train_of(exit).is_none()).collect()))
        }
        (Some(goal), None, false) if matches!(goal.node.value, Value::Flag(_)) => {
            goal.refuse("names no exit", "name one, or remove it for all exits")
        }
        (Some(goal), None, false) => read_step(&goal, "an exit", &spec.exits),
        (_, Some(direction), false) => {
            direction.refuse("needs a periodic floor", "give a `goal`, or add periodic = true to the floor")
        }
        (None, None, true) => Some(Step::Any(vec![1])),
        (None, Some(direction), true) => Some(Step::Any(vec![direction.word("a direction")?])),
        (Some(goal), _, true) => {
            goal.refuse("is on a periodic floor, which has no exits", "give direction = \"east\" or \"west\"")
        }
    }
}

fn check_goal(crowd: &Crowd, spec: &Spec, table: &Table<'_>, readers: Readers<'_>) {
    if let Some(key) = crowd.needs.goal_keys.first().filter(|_| crowd.roams) {
        table.refuse::<()>(format!("has `{key}` and no goal"), "remove it, or give the crowd an exit as its `goal`");
    }
    let choices = crowd.goal.iter().flat_map(|goal| match goal {
        Step::Any(exits) => vec![exits],
        Step::Shares(shares) => shares.iter().map(|(exits, _)| exits).collect(),
    });
    let is_mixed = |exits: &Vec<usize>| exits.array_windows().any(|&[a, b]| spec.train_of(a) != spec.train_of(b));
    if Vec::from_iter(choices).into_iter().any(is_mixed) {
        let remedy = "give each its share, as in goal = { eastbound = 0.7, street = 0.3 }";
        table.refuse::<()>("has a train among several goals, of which people would take the nearest", remedy);
    }
    readers.features.check_crowd(table, spec, crowd);
}

/// The copy of a crowd for one origin and destination in its table of trips.
fn on_trip(crowd: &Crowd, trip: Trip, spec: &Spec, table: &Table<'_>) -> Option<Replica<Crowd>> {
    let places = spec.stops.iter().filter_map(|stop| match &stop.kind {
        Some(StopKind::Place { area, .. }) => Some((stop.name.as_str(), stop.floor, Some(area))),
        _ => None,
    });
    let exits = spec.exits.iter().map(|exit| (exit.name.as_str(), exit.floor, exit.area.as_ref()));
    let trains = spec.trains.iter().map(|train| (train.name.as_str(), train.floor, None));
    let origins: Vec<_> = trains.chain(places).chain(exits).collect();
    let spelled = |typed: &Labelled<String>, kind: &str, known: &[&str]| {
        let wanted = folded(&typed.value);
        let is_alike = |name: &&str| folded(name) == wanted;
        let found = known.iter().position(|name| *name == typed.value).or_else(|| known.iter().position(is_alike));
        if found.is_none() {
            table.note(typed.label.fault(format!("is not {kind}"), suggest(&typed.value, known)));
        }
        found
    };
    let origin =
        spelled(&trip.origin, "a place or an exit", &origins.iter().map(|origin| origin.0).collect::<Vec<_>>());
    let destination = names(&spec.exits)[spelled(&trip.destination, "an exit", &names(&spec.exits))?];
    let (train, (origin, floor, area)) = (origin.filter(|&index| index < spec.trains.len()), origins[origin?]);
    let amount = Labelled { value: Amount::Timetable(trip.batches), label: trip.origin.label };
    let goal = Some(Step::Any(named(destination, &spec.exits)));
    let area = if train.is_some() { None } else { Some(area?.clone()) };
    let copy = Crowd { amount: Some(amount), area, goal, train, origin: Some(origin.into()), ..crowd.clone() };
    Some((format!("{origin} to {destination}"), floor, copy))
}
