//! Exits and zones.

use glam::DVec2;

use super::area::{Area, require_area};
use super::building::{Gate, read_width};
use super::reader::{Bounds, Labelled, Table};
use super::spec::TIME;

pub const SPEED_FACTOR: Bounds = Bounds::new(0.05, 1.0, "");

#[derive(Debug, Clone)]
pub struct Exit {
    pub area: Option<Labelled<Area>>,
    pub gate: Gate,
    pub width_m: Option<Labelled<f64>>,
}

#[derive(Debug, Clone)]
pub struct Zone {
    pub area: Option<Labelled<Area>>,
    /// The time by which it must be clear.
    pub available_s: Option<f64>,
    /// A unit vector.
    pub one_way: Option<DVec2>,
    /// At the start.
    pub speed_factor: f64,
    pub is_open: bool,
}

impl Exit {
    pub fn read(table: &mut Table<'_>) -> Self {
        Self { area: require_area(table), gate: Gate::read(table), width_m: read_width(table) }
    }
}

impl Zone {
    pub fn read(table: &mut Table<'_>) -> Self {
        const COMPASS: [&str; 4] = ["east", "north", "west", "south"];
        let one_way = table.get("one_way").and_then(|way| {
            if way.node.text().is_some() {
                return Some([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][way.choice("a direction", &COMPASS)?]);
            }
            let vector = DVec2::from_slice(&way.coordinates(&[2], "a direction as [1, 0] or \"east\"")?);
            vector.try_normalize().or_else(|| way.refuse("points nowhere", "give a direction, as in [1, 0]"))
        });
        Self {
            area: require_area(table),
            available_s: table.number("available_time", TIME),
            one_way,
            speed_factor: table.number("speed_factor", SPEED_FACTOR).unwrap_or(1.0),
            is_open: table.flag("open").unwrap_or(true),
        }
    }
}
