//! The `[[walkways]]` of a scenario: level belts between balustrades.

use super::building::{Building, read_ends};
use super::declared::{Bounds, Key, Kind, Section};
use super::fittings::{LaneKind, append_unique};
use super::item::{NAME, ON_FLOORS, read_placed};
use super::reader::Table;
use super::stairs::{BELT_SPEED, Belt, WALKING};
use crate::error::rounded;
use crate::geometry::Segment;

const SHORTEST_M: f64 = 2.0;
const BALUSTRADE_M: f64 = 0.15;
/// How far onto the belt its riders are counted and metered, in m.
const PAST_COMB_M: f64 = 0.4;
/// How far beyond its ends people keep close, and how far to either side, in m.
const APRON_M: [f64; 2] = [2.5, 1.0];

pub const WALKWAY: Section = Section {
    name: "walkway",
    about: "See [stations](stations.md#escalators-and-moving-walkways).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("from", Kind::POINT, "the middle of the end at which people step on"),
        Key::new("to", Kind::POINT, "the middle of the end at which they step off"),
        Key::number("width", Bounds::new(0.6, 2.0, "m"), "the width of its belt").or(1.2),
        Key::number("speed", BELT_SPEED, "the speed of its belt").or(0.65),
        WALKING.or(0.7),
    ],
};

impl Building {
    pub(super) fn read_walkways(&mut self, top: &mut Table<'_>) {
        let read = |table: &mut Table<'_>| {
            let belt = Belt { speed_m_per_s: table.number("speed"), walking_share: table.number("walking") };
            let (width_m, [a, b]) = (table.number("width"), read_ends(table)?.value);
            if a.distance(b) < SHORTEST_M {
                let remedy = format!("make it at least {SHORTEST_M} m; `from` and `to` run along the belt");
                return table.refuse(format!("is {} m long", rounded(a.distance(b))), remedy);
            }
            Some((belt, Segment { a, b }, width_m))
        };
        for walkway in read_placed(top, "walkways", &self.floors, read) {
            let (belt, axis, width_m) = walkway.value;
            let (way, half_m, [beyond_m, beside_m]) = (axis.along().normalize(), width_m / 2.0, APRON_M);
            for side in [-1.0, 1.0] {
                self.add_barrier(&walkway, axis.strip(side * half_m, side * (half_m + BALUSTRADE_M)));
            }
            self.add_lane(&walkway, axis.strip(-half_m, half_m), way, LaneKind::Belt { belt, axis, width_m });
            for a in [axis.a - beyond_m * way, axis.b] {
                let apron = Segment { a, b: a + beyond_m * way }.strip(-half_m - beside_m, half_m + beside_m);
                self.add_lane(&walkway, apron, way, LaneKind::Apron);
            }
            let [a, b] = [half_m, -half_m].map(|aside_m| axis.a + PAST_COMB_M * way + aside_m * axis.normal());
            let door = walkway.door_across(Segment { a, b }, way, Some(belt.flow_per_s(width_m)));
            append_unique(top, &mut self.doors, [walkway.part(door)]);
        }
    }
}
