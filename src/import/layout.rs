//! A building as an import understands it: floors, and the doors, exits, stairs, lifts and rooms on them.

use geo::{Area, MultiPolygon, Polygon};
use glam::DVec2;

use super::shapes::in_millimetres;
use crate::geometry::Segment;
use crate::scenario::Climb;
use crate::scenario::rooms::{Occupancy, occupant_load};

pub struct Building {
    pub floors: Vec<Floor>,
    pub parts: Vec<Part>,
    pub inventory: super::Inventory,
}

/// One walking level.
#[derive(Debug, Clone)]
pub struct Floor {
    pub name: String,
    pub guid: String,
    pub elevation_m: f64,
    /// The ground from which an exit can be reached. A floor with none is not written.
    pub ground: MultiPolygon,
    /// The holes in the floor that people can look into.
    pub voids: MultiPolygon,
    /// All that bears weight at this level, and all that stands in the way on it.
    pub slabs: MultiPolygon,
    pub obstacles: MultiPolygon,
}

/// Something on a floor, or something that was left out.
#[derive(Debug, Clone)]
pub struct Part {
    /// Its name in the scenario. Those of one kind differ.
    pub name: String,
    /// The GUID of each element that it stands for. The first identifies it.
    pub guids: Vec<String>,
    /// The index of its floor, or for stairs and lifts of the lowest.
    pub floor: usize,
    pub spot: DVec2,
    pub kind: Kind,
    /// What was assumed, if the user should look at it.
    pub guess: Option<String>,
    /// Whether the answer may well be wrong, unless the user acts on the guess.
    pub is_grave: bool,
}

#[derive(Debug, Clone)]
pub enum Kind {
    /// A doorway's clear width from jamb to jamb.
    Door {
        line: Segment,
        max_flow_per_s: Option<f64>,
    },
    /// Like a door, with the outside on the line's left.
    Exit {
        line: Segment,
        max_flow_per_s: Option<f64>,
    },
    Stairs(Stairs),
    Lift {
        cabin: Polygon,
        floors: Vec<usize>,
    },
    /// A room's `purpose` is empty if it is to have no `use`.
    Room {
        outline: MultiPolygon,
        purpose: &'static str,
        people: Option<u32>,
    },
    /// Something that is only listed, with the word for what it is.
    LeftOut(&'static str),
}

#[derive(Debug, Clone)]
pub struct Stairs {
    pub top_floor: usize,
    /// The front edge of each step from the bottom up, with the way up on its left. A plane slope has only its two ends.
    pub edges: Vec<Segment>,
    pub landings: Vec<Polygon>,
    /// The height of a step, in m. `None` for a slope.
    pub riser_m: Option<f64>,
    pub climb: Climb,
    /// Whether the lowest steps can be entered from the right, and from the left.
    pub open_sides: [bool; 2],
}

/// The depth of an exit's area beyond its door, in m.
pub const EXIT_DEPTH_M: f64 = 0.1;

impl Kind {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Door { .. } => "door",
            Self::Exit { .. } => "exit",
            Self::Stairs(Stairs { climb: Climb::Ramp, .. }) => "ramp",
            Self::Stairs(Stairs { climb: Climb::Escalator { .. }, .. }) => "escalator",
            Self::Stairs(_) => "stairs",
            Self::Lift { .. } => "lift",
            Self::Room { .. } => "room",
            Self::LeftOut(what) => what,
        }
    }

    /// What comes before the number of a part that has no name.
    pub fn prefix(&self) -> String {
        match self.word() {
            word @ ("door" | "exit" | "stairs" | "lift") => word[..1].to_uppercase(),
            word => format!("{word} "),
        }
    }

    /// The clear width at the narrowest, in m.
    pub fn width_m(&self) -> Option<f64> {
        match self {
            Self::Door { line, .. } | Self::Exit { line, .. } => Some(line.along().length()),
            Self::Stairs(stairs) => stairs.edges.iter().map(|edge| edge.along().length()).reduce(f64::min),
            _ => None,
        }
    }
}

impl Part {
    /// A part with no name and no guess.
    pub fn new(guid: &str, floor: usize, spot: DVec2, kind: Kind) -> Self {
        Self { name: String::new(), guids: vec![guid.into()], floor, spot, kind, guess: None, is_grave: false }
    }

    /// Turns the part into one that is only listed, for this reason.
    pub fn leave_out(&mut self, why: impl Into<String>, is_grave: bool) {
        self.kind = Kind::LeftOut(self.kind.word());
        (self.guess, self.is_grave) = (Some(why.into()), is_grave);
    }

    /// The occupants of a room that has a use, by the default table.
    pub fn occupants(&self) -> Option<usize> {
        let Kind::Room { outline, purpose, people } = &self.kind else { return None };
        let by_use = || {
            Some(occupant_load(in_millimetres(outline).unsigned_area(), Occupancy::default().per_person_m2(purpose)?))
        };
        people.map(|people| people as usize).or_else(by_use)
    }

    pub fn is_left_out(&self) -> bool {
        matches!(self.kind, Kind::LeftOut(_))
    }

    /// Whether the part touches the floor with this index.
    pub fn is_on(&self, floor: usize) -> bool {
        match &self.kind {
            Kind::Stairs(stairs) => [self.floor, stairs.top_floor].contains(&floor),
            Kind::Lift { floors, .. } => floors.contains(&floor),
            _ => self.floor == floor,
        }
    }
}

/// What stands in for the GUID of a part that has none: its floor's, and its place.
pub fn by_place(floor_guid: &str, spot: DVec2) -> String {
    format!("{} at {spot:.1}", floor_guid.replace(char::is_control, ""))
}

/// The floor's GUID and the place, from what [`by_place`] gave.
pub fn place_of(guid: &str) -> Option<(&str, DVec2)> {
    let (floor_guid, spot) = guid.strip_suffix(']')?.rsplit_once(" at [")?;
    let (x, y) = spot.split_once(", ")?;
    Some((floor_guid, DVec2::new(x.parse().ok()?, y.parse().ok()?))).filter(|(_, spot)| spot.is_finite())
}

/// Puts the parts in order, floor by floor and with the rooms last, and makes their names differ. Those without a name are numbered.
pub fn name_all(parts: &mut [Part]) {
    let order = |part: &Part| {
        (
            part.kind.word() == "room",
            part.floor,
            (part.spot.x * 10.0).round() as i64,
            (part.spot.y * 10.0).round() as i64,
        )
    };
    parts.sort_by_key(order);
    let mut counts = rustc_hash::FxHashMap::<(&str, String), u32>::default();
    for part in parts {
        part.name = String::from_iter(part.name.replace(char::is_control, " ").trim().chars().take(60));
        loop {
            let count = counts.entry((part.kind.word(), part.name.clone())).or_default();
            *count += 1;
            part.name = match (part.name.as_str(), *count) {
                ("", count) => format!("{}{count}", part.kind.prefix()),
                (_, 1) => break,
                (name, count) => format!("{name} ({count})"),
            };
        }
    }
}
