//! Timed events, which open, close or slow parts of the site, and the conditions that they change.

use super::declared::{Key, Kind, Section};
use super::ground::SPEED_FACTOR;
use super::item::{choose, named, names, one_or_more};
use super::reader::{Entry, Label, Table};
use super::spec::{Spec, TIME};
use crate::error::suggest;

pub const EVENT: Section = Section {
    name: "event",
    about: "See [buildings](buildings.md#events).",
    includes: None,
    keys: &[
        Key::number("at", TIME, "when it happens"),
        Key::new("close", Kind::NAMES, "the exits, doors, stairs, lifts or zones that shut"),
        Key::new("open", Kind::NAMES, "the exits, doors, stairs, lifts or zones that open"),
        Key::new("slow", Kind::NAMES, "the zones that get a new `speed_factor`"),
        Key::number("speed_factor", SPEED_FACTOR, "the share of their speed that people then keep there"),
    ],
};

/// A part of the site that can be open or shut, with its index in the scenario's list of that kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Thing {
    Exit(usize),
    Door(usize),
    Stairs(usize),
    Lift(usize),
    Zone(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    Open,
    Close,
    /// Slows a zone to this share of everyone's speed.
    Slow(f64),
    /// Routes reckon with the smoke of the fire's stage with this index.
    Smoke(usize),
}

#[derive(Debug, Clone)]
pub struct Event {
    pub at_s: f64,
    pub things: Vec<Thing>,
    pub change: Change,
    pub label: Label,
}

/// The state at one time of all that events can change: what is open, and how slow each zone is.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Conditions {
    /// Whether each exit is open.
    pub exits: Vec<bool>,
    /// Whether each door is open.
    pub doors: Vec<bool>,
    /// Whether each set of stairs is open.
    pub stairs: Vec<bool>,
    /// Whether each lift is open.
    pub lifts: Vec<bool>,
    /// Whether each zone is open.
    pub zones: Vec<bool>,
    /// For each zone, the share of their speed that people keep in it.
    pub speed_factors: Vec<f64>,
    /// The stage of the smoke that routes reckon with. A checkpoint has it in the number of events that are done.
    #[serde(skip)]
    pub smoke: Option<usize>,
}

impl Conditions {
    pub fn at_start(Spec { exits, building, zones, .. }: &Spec) -> Self {
        Self {
            exits: exits.iter().map(|exit| exit.gate.is_open).collect(),
            doors: building.doors.iter().map(|door| door.gate.is_open).collect(),
            stairs: building.stairs.iter().map(|stairs| stairs.is_open).collect(),
            lifts: building.lifts.iter().map(|lift| lift.is_open).collect(),
            zones: zones.iter().map(|zone| zone.is_open).collect(),
            speed_factors: zones.iter().map(|zone| zone.speed_factor).collect(),
            smoke: None,
        }
    }

    pub fn all_open(mut self) -> Self {
        [&mut self.exits, &mut self.doors, &mut self.stairs, &mut self.lifts, &mut self.zones]
            .into_iter()
            .for_each(|kind| kind.fill(true));
        self
    }

    pub fn is_open(&mut self, thing: Thing) -> &mut bool {
        match thing {
            Thing::Exit(index) => &mut self.exits[index],
            Thing::Door(index) => &mut self.doors[index],
            Thing::Stairs(index) => &mut self.stairs[index],
            Thing::Lift(index) => &mut self.lifts[index],
            Thing::Zone(index) => &mut self.zones[index],
        }
    }

    pub fn apply(&mut self, event: &Event) {
        if let Change::Smoke(stage) = event.change {
            self.smoke = Some(stage);
        }
        for &thing in &event.things {
            match (event.change, thing) {
                (Change::Slow(factor), Thing::Zone(zone)) => self.speed_factors[zone] = factor,
                (change, _) => *self.is_open(thing) = change == Change::Open,
            }
        }
    }
}

impl Spec {
    /// Whether a zone ever affects walking, by being slow, one-way, closed or changed by an event.
    pub fn shapes_walking(&self, index: usize) -> bool {
        let zone = &self.zones[index];
        let is_changed = self.events.iter().any(|event| event.things.contains(&Thing::Zone(index)));
        is_changed || zone.one_way.is_some() || zone.speed_factor < 1.0 || !zone.is_open
    }
}

pub fn read_event(table: &mut Table<'_>, spec: &Spec) -> Option<Event> {
    let at_s = table.require("at", "30").and_then(|time| time.number());
    let (action, entry) = table.one_of(&["close", "open", "slow"])?;
    let (things, change) = if action == "slow" {
        let factor = table.require("speed_factor", "0.5").and_then(|factor| factor.number());
        (choose(&entry, "a zone", &spec.zones)?.into_iter().map(Thing::Zone).collect(), Change::Slow(factor?))
    } else {
        let found: Vec<_> = one_or_more(&entry)?.iter().map(|name| find_things(name, spec)).collect();
        (
            found.into_iter().collect::<Option<Vec<_>>>()?.concat(),
            if action == "open" { Change::Open } else { Change::Close },
        )
    };
    Some(Event { at_s: at_s?, things, change, label: entry.label() })
}

/// Finds the exits, doors, stairs, lifts or zones that have the name in `entry`. Zones are returned only if nothing
/// else has the name, since a zone is often named after what it measures.
fn find_things(entry: &Entry<'_>, Spec { exits, building, zones, .. }: &Spec) -> Option<Vec<Thing>> {
    let name = entry.text()?;
    let all = |indices: Vec<usize>, kind: fn(usize) -> Thing| indices.into_iter().map(kind).collect::<Vec<_>>();
    let kinds = [
        all(named(name, exits), Thing::Exit),
        all(named(name, &building.doors), Thing::Door),
        all(named(name, &building.stairs), Thing::Stairs),
        all(named(name, &building.lifts), Thing::Lift),
        all(named(name, zones), Thing::Zone),
    ];
    if kinds[..4].iter().filter(|kind| !kind.is_empty()).count() > 1 {
        return entry.refuse("names more than one kind of exit, door, stairs or lift", "give each its own name");
    }
    kinds.into_iter().find(|kind| !kind.is_empty()).or_else(|| {
        let known =
            [names(exits), names(&building.doors), names(&building.stairs), names(&building.lifts), names(zones)];
        entry.refuse("is not an exit, door, stairs, lift or zone", suggest(name, &known.concat()))
    })
}
