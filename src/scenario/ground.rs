//! Exits, lines and zones.

use glam::DVec2;

use super::area::AREA;
use super::area::{Area, require_area};
use super::building::{AVAILABLE_TIME, CLOSES_AFTER, FROM, MAX_FLOW, OPEN, THROUGH_WALL, TO, WIDTH};
use super::building::{Gate, read_width};
use super::declared::Bounds;
use super::declared::{Key, Kind, Section};
use super::item::{GUID, NAME, ON_FLOORS, read_guid};
use super::reader::{Entry, Labelled, Table};
use super::rooms::Room;

pub const SPEED_FACTOR: Bounds = Bounds::new(0.05, 1.0, "");

pub const COMPASS: [(&str, DVec2); 4] =
    [("east", DVec2::X), ("north", DVec2::Y), ("west", DVec2::NEG_X), ("south", DVec2::NEG_Y)];
pub const DIRECTION: Kind =
    Kind::Either(&[Kind::POINT, Kind::Words(&[COMPASS[0].0, COMPASS[1].0, COMPASS[2].0, COMPASS[3].0])]);

pub const EXIT: Section = Section {
    name: "exit",
    about: "See [scenarios](scenario.md#exits).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("area", AREA, "its opening in a wall, or the end of a corridor"),
        THROUGH_WALL,
        OPEN,
        MAX_FLOW,
        CLOSES_AFTER,
        WIDTH,
        GUID,
    ],
};

pub const LINE: Section = Section {
    name: "line",
    about: "See [scenarios](scenario.md#lines-and-zones).",
    includes: None,
    keys: &[NAME, ON_FLOORS, FROM, TO],
};

pub const ZONE: Section = Section {
    name: "zone",
    about: "See [buildings](buildings.md#zones).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("area", AREA, "its ground"),
        AVAILABLE_TIME,
        Key::new("one_way", DIRECTION, "the only direction in which it may be crossed"),
        Key::number("speed_factor", SPEED_FACTOR, "the share of their speed that people keep in it").or(1.0),
        OPEN,
        Key::new(
            "bands",
            Kind::Words(&["walkway", "stairs", "queue"]),
            "which of Fruin's levels of service apply in it",
        ),
    ],
};

/// The kinds of ground for which Fruin gives levels of service.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Bands {
    /// Level ground on which people walk.
    #[default]
    Walkway,
    /// Stairs, and the stepped aisles of stands.
    Stairs,
    /// Ground on which people stand and wait.
    Queue,
}

#[derive(Debug, Clone)]
pub struct Exit {
    pub area: Option<Labelled<Area>>,
    pub gate: Gate,
    pub width_m: Option<Labelled<f64>>,
    /// The thickness of the wall through which the exit cuts its own gap, in m.
    pub wall_m: Option<f64>,
}

#[derive(Debug, Clone)]
pub struct Zone {
    pub area: Option<Labelled<Area>>,
    /// The time by which the zone must be clear, in s.
    pub available_s: Option<f64>,
    /// The only direction in which the zone may be crossed, as a unit vector.
    pub one_way: Option<DVec2>,
    /// The share of their speed that people keep in the zone, until an event changes it.
    pub speed_factor: f64,
    pub is_open: bool,
    /// What the zone has as one of the `[[rooms]]`, if it is one.
    pub room: Option<Room>,
    /// The levels of service that apply in it, unless that goes by its ground.
    pub bands: Option<Bands>,
}

impl Exit {
    pub fn read(table: &mut Table<'_>) -> Self {
        read_guid(table);
        Self {
            area: require_area(table),
            gate: Gate::read(table),
            wall_m: table.given_number("through_wall"),
            width_m: read_width(table),
        }
    }
}

/// Reads a `DIRECTION` as a unit vector.
pub fn read_direction(way: &Entry<'_>) -> Option<DVec2> {
    if way.node.text().is_some() {
        return Some(COMPASS[way.word("a direction")?].1);
    }
    let vector = DVec2::from_slice(&way.coordinates(&[2], "a direction as [1, 0] or \"east\"")?);
    vector.try_normalize().or_else(|| way.refuse("points nowhere", "give a direction, as in [1, 0]"))
}

impl Zone {
    /// A zone that changes nobody's walk.
    pub fn measuring(area: Option<Labelled<Area>>, bands: Option<Bands>) -> Self {
        Self { area, available_s: None, one_way: None, speed_factor: 1.0, is_open: true, room: None, bands }
    }

    pub fn read(table: &mut Table<'_>) -> Self {
        let one_way = table.get("one_way").and_then(|way| read_direction(&way));
        let bands = table.get("bands").and_then(|bands| bands.word("a kind of ground"));
        Self {
            area: require_area(table),
            available_s: table.given_number("available_time"),
            one_way,
            speed_factor: table.number("speed_factor"),
            is_open: table.flag("open"),
            room: None,
            bands: bands.map(|word| [Bands::Walkway, Bands::Stairs, Bands::Queue][word]),
        }
    }
}
