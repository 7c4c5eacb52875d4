//! Exits, lines and zones.

use glam::DVec2;

use super::area::AREA;
use super::area::{Area, require_area};
use super::building::{AVAILABLE_TIME, CLOSES_AFTER, FROM, MAX_FLOW, OPEN, TO, WIDTH};
use super::building::{Gate, read_width};
use super::declared::Bounds;
use super::declared::{Key, Kind, Section};
use super::item::{GUID, NAME, ON_FLOORS, read_guid};
use super::reader::{Labelled, Table};
use super::rooms::Room;

pub const SPEED_FACTOR: Bounds = Bounds::new(0.05, 1.0, "");

pub const EXIT: Section = Section {
    name: "exit",
    about: "See [scenarios](scenario.md#exits).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("area", AREA, "its opening in a wall, or the end of a corridor"),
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
        Key::new(
            "one_way",
            Kind::Either(&[Kind::POINT, Kind::Words(&["east", "north", "west", "south"])]),
            "the only direction in which it may be crossed",
        ),
        Key::number("speed_factor", SPEED_FACTOR, "the share of their speed that people keep in it").or(1.0),
        OPEN,
    ],
};

#[derive(Debug, Clone)]
pub struct Exit {
    pub area: Option<Labelled<Area>>,
    pub gate: Gate,
    pub width_m: Option<Labelled<f64>>,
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
}

impl Exit {
    pub fn read(table: &mut Table<'_>) -> Self {
        read_guid(table);
        Self { area: require_area(table), gate: Gate::read(table), width_m: read_width(table) }
    }
}

impl Zone {
    pub fn read(table: &mut Table<'_>) -> Self {
        let one_way = table.get("one_way").and_then(|way| {
            if way.node.text().is_some() {
                return Some([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][way.word("a direction")?]);
            }
            let vector = DVec2::from_slice(&way.coordinates(&[2], "a direction as [1, 0] or \"east\"")?);
            vector.try_normalize().or_else(|| way.refuse("points nowhere", "give a direction, as in [1, 0]"))
        });
        Self {
            area: require_area(table),
            available_s: table.given_number("available_time"),
            one_way,
            speed_factor: table.number("speed_factor"),
            is_open: table.flag("open"),
            room: None,
        }
    }
}
