//! Services and places, and the steps of a journey through them.

use glam::DVec2;

use super::area::AREA;
use super::area::{Area, require_area};
use super::declared::{Key, Kind, Section};
use super::item::{Item, choose, named, names, read_placed};
use super::item::{NAME, ON_FLOORS};
use super::quantity::QUANTITY;
use super::quantity::{Quantity, WHOLE_TAILS};
use super::reader::{Entry, Labelled, Table};
use super::spec::TIME;

const STOP: &str = "a service or a place";

pub const STEP: Kind = Kind::Named("step", &Kind::Either(&[Kind::NAMES, Kind::SHARES]));

pub const SERVICE: Section = Section {
    name: "service",
    about: "See [journeys](journeys.md).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("at", Kind::POINT, "where its desk is"),
        Key::new("time", QUANTITY, "the time to serve one person").within(TIME),
    ],
};

pub const PLACE: Section = Section {
    name: "place",
    about: "See [journeys](journeys.md).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("area", AREA, "where people wait"),
        Key::new("time", QUANTITY, "how long each person waits").within(TIME),
        Key::number("release", TIME, "nobody goes on before this time").or(0.0),
    ],
};

/// A service or a place that a journey leads through.
#[derive(Debug, Clone)]
pub struct Stop {
    /// The service or the place, with its position. `None` if it could not be read.
    pub kind: Option<StopKind>,
    /// The time that each person spends at the stop, in s.
    pub time: Quantity,
}

#[derive(Debug, Clone)]
pub enum StopKind {
    Service {
        at: Labelled<DVec2>,
    },
    Place {
        area: Labelled<Area>,
        release_s: f64,
    },
    /// Each person's own seat in the stand with this index.
    Seat {
        stand: usize,
    },
}

/// One step of a journey, as the scenario gives it. It holds ascending indices of stops or, in the last step, of exits.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// Goals of which each person takes the best: the nearest exit, the service with the shortest queue, or the only
    /// place.
    Any(Vec<usize>),
    /// A fork: each choice is a list of stops or exits, with the share of people who take it.
    Shares(Vec<(Vec<usize>, f64)>),
}

impl Stop {
    pub fn is_service(&self) -> bool {
        matches!(self.kind, Some(StopKind::Service { .. }))
    }

    /// The index of the stand, if the stop is a seat in one.
    pub fn stand(&self) -> Option<usize> {
        if let Some(StopKind::Seat { stand }) = self.kind { Some(stand) } else { None }
    }
}

/// Reads the scenario's stops: first all services, then all places.
pub fn read_stops<F>(top: &mut Table<'_>, floors: &[Item<F>]) -> Vec<Item<Stop>> {
    let time = |entry: Option<Entry<'_>>| {
        entry.and_then(|time| Quantity::read(&time, WHOLE_TAILS)).unwrap_or(Quantity::fixed(0.0))
    };
    let mut stops = read_placed(top, "services", floors, |table| {
        let at = table.require("at", "[8, 5]").and_then(|at| Some(at.labelled(at.point()?)));
        Some(Stop { kind: at.map(|at| StopKind::Service { at }), time: time(table.require("time", "3")) })
    });
    let places = read_placed(top, "places", floors, |table| {
        let release_s = table.number("release");
        let kind = require_area(table).map(|area| StopKind::Place { area, release_s });
        Some(Stop { kind, time: time(table.get("time")) })
    });
    for place in places.iter().filter(|place| !named(&place.family, &stops).is_empty()) {
        top.note(place.label.fault("has the name of a service", "give each its own name"));
    }
    stops.extend(places);
    stops
}

/// Reads one step of a journey: a name, a list of names, or a table of names with their shares.
pub fn read_step<T>(entry: &Entry<'_>, kind: &str, items: &[Item<T>]) -> Option<Step> {
    if entry.pairs().is_none() {
        return choose(entry, kind, items).map(Step::Any);
    }
    let known = names(items);
    let shares = entry.shares(kind, &known, "{ north = 0.7, south = 0.3 }")?;
    Some(Step::Shares(shares.into_iter().map(|(name, share)| (named(known[name], items), share)).collect()))
}

pub fn read_via(entry: &Entry<'_>, stops: &[Item<Stop>]) -> Option<Vec<Step>> {
    let entries = if entry.node.text().is_some() { vec![entry.clone()] } else { entry.list("via = [\"desk\"]")? };
    const NO_CHOICE: &str = "chooses by the shortest queue, which a place does not have";
    let is_no_choice = |any: &[usize]| any.len() > 1 && !any.iter().all(|&stop| stops[stop].is_service());
    let step = |entry: Entry<'_>| match read_step(&entry, STOP, stops)? {
        Step::Any(any) if is_no_choice(&any) => {
            entry.refuse(NO_CHOICE, "list only services, or give each place its share")
        }
        Step::Shares(shares) if shares.iter().any(|(any, _)| is_no_choice(any)) => {
            entry.refuse(NO_CHOICE, "name one place")
        }
        step => Some(step),
    };
    entries.into_iter().map(step).collect::<Vec<_>>().into_iter().collect()
}

impl Step {
    /// All stops or exits that the step may lead to.
    pub fn goals(&self) -> Vec<usize> {
        match self {
            Self::Any(goals) => goals.clone(),
            Self::Shares(shares) => shares.iter().flat_map(|(goals, _)| goals.clone()).collect(),
        }
    }
}
