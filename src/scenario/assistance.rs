//! What is provided for those who cannot take stairs: `[[refuges]]`, and crowds that help.

use super::area::{AREA, Area, require_area};
use super::declared::{Bounds, Key, Kind, Section};
use super::item::{Item, NAME, ON_FLOORS, read_placed};
use super::quantity::{QUANTITY, Quantity, WHOLE_TAILS};
use super::reader::{Entry, Labelled, Table};
use super::spec::TIME;

pub const REFUGE: Section = Section {
    name: "refuge",
    about: "See [the safety case](safety-case.md#refuges).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("area", AREA, "where people wait"),
        Key::whole("capacity", 1, 1000, "the most people that it takes; by default one for each 1.26 m2"),
        Key::number("until", TIME, "the time until which it must stay tenable, if anyone is left in it").or(1800.0),
    ],
};

const DEVICE_NAMES: &[&str] = &["chair", "carry-chair", "stretcher", "drag-sheet", "bed"];
/// For each of `DEVICE_NAMES`: the speed on the level and along stairs in m/s, the preparation in s, and the width in m.
const DEVICES: [(f64, Option<f64>, f64, f64); 5] = [
    (1.5, Some(0.83), 33.0, 0.6),
    (1.5, Some(0.58), 42.0, 0.6),
    (1.0, Some(0.53), 78.0, 0.6),
    (0.9, Some(0.67), 65.0, 0.6),
    (0.7, None, 180.0, 0.9),
];

pub const HELPS: Kind = Kind::Either(&[Kind::Words(DEVICE_NAMES), Kind::Table(&HELP)]);

const HELP: Section = Section {
    name: "helps",
    about: "See [the safety case](safety-case.md#helpers).",
    includes: None,
    keys: &[
        Key::new("with", Kind::Words(DEVICE_NAMES), "what they move people in"),
        Key::number("speed", Bounds::new(0.1, 3.0, "m/s"), "their speed with someone, on the level"),
        Key::number("stair_speed", Bounds::new(0.05, 2.0, "m/s"), "the same along the slope of stairs"),
        Key::new("preparation", QUANTITY, "the time to make one person ready").within(TIME),
        Key::number("width", Bounds::new(0.3, 2.0, "m"), "the width that they need with someone"),
    ],
};

#[derive(Debug, Clone)]
pub struct Refuge {
    pub area: Labelled<Area>,
    pub capacity: Option<u32>,
    pub until_s: f64,
}

/// How the teams of one crowd move people.
#[derive(Debug, Clone)]
pub struct Help {
    pub device: &'static str,
    pub speed_m_per_s: f64,
    /// The speed along the slope of stairs. `None` if the device takes no steps.
    pub stair_speed_m_per_s: Option<f64>,
    pub preparation_s: Quantity,
    pub radius_m: f64,
}

pub fn read_refuges<F>(top: &mut Table<'_>, floors: &[Item<F>]) -> Vec<Item<Refuge>> {
    read_placed(top, "refuges", floors, |table| {
        let (capacity, until_s) = (table.given_whole("capacity"), table.number("until"));
        Some(Refuge { area: require_area(table)?, capacity, until_s })
    })
}

impl Help {
    fn with(device: &Entry<'_>) -> Option<Self> {
        let index = device.word("a device")?;
        let (speed_m_per_s, stair_speed_m_per_s, preparation_s, width_m) = DEVICES[index];
        let (device, preparation_s) = (DEVICE_NAMES[index], Quantity::fixed(preparation_s));
        Some(Self { device, speed_m_per_s, stair_speed_m_per_s, preparation_s, radius_m: width_m / 2.0 })
    }

    pub fn read(entry: &Entry<'_>) -> Option<Self> {
        if entry.pairs().is_none() {
            return Self::with(entry);
        }
        entry.table(|table| {
            let [speed, stair_speed, width_m] = ["speed", "stair_speed", "width"].map(|key| table.given_number(key));
            let preparation_s = table.get("preparation").and_then(|time| Quantity::read(&time, WHOLE_TAILS));
            let usual = Self::with(&table.require("with", "\"chair\"")?)?;
            Some(Self {
                speed_m_per_s: speed.unwrap_or(usual.speed_m_per_s),
                stair_speed_m_per_s: stair_speed.or(usual.stair_speed_m_per_s),
                preparation_s: preparation_s.unwrap_or(usual.preparation_s),
                radius_m: width_m.map_or(usual.radius_m, |width_m| width_m / 2.0),
                ..usual
            })
        })
    }
}
