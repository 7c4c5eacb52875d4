//! The `[[stairs]]` of a scenario: stairs, ramps and escalators.

use glam::DVec2;

use super::access::{BARRED_TO, Bars};
use super::area::{AREA, Area, read_areas};
use super::building::{Building, FROM, OPEN, TO, read_ends};
use super::declared::{Bounds, Key, Kind, Section};
use super::item::{GUID, NAME, ON_FLOORS, Replica, read_floors, read_guid};
use super::reader::{Labelled, Table};
use crate::limits;

pub const STAIRS: Section = Section {
    name: "stairs",
    about: "See [buildings](buildings.md#stairs).",
    includes: None,
    keys: &[
        NAME,
        Key::new("bottom", Kind::Table(&STAIRS_END), "the edge of the lowest step"),
        Key::new("top", Kind::Table(&STAIRS_END), "the edge of the highest step"),
        Key::new("landings", Kind::List(&AREA), "the landings between its flights"),
        Key::new(
            "steps",
            Kind::List(&Kind::Coordinates(4, 4)),
            "the front edge of each step between `bottom` and `top`",
        ),
        Key::new("around", Kind::POINT, "makes it a spiral about this point"),
        Key::new("winds", Kind::Words(&["left", "right"]), "which way a spiral turns, going up"),
        Key::new(
            "open_sides",
            Kind::Words(&["right", "left", "both"]),
            "where its lowest steps have no railing, going up",
        ),
        Key::flag("walk_under", false, "whether the lower floor goes on under it, where there is headroom"),
        Key::number("riser", Bounds::new(0.05, 0.3, "m"), "the height of a step, for a pitch other than the drawn one"),
        Key::number("tread", Bounds::new(0.15, 2.0, "m"), "the depth of a step, likewise"),
        Key::new("escalator", Kind::Words(&["up", "down"]), "makes it an escalator that runs this way"),
        Key::number("speed", Bounds::new(0.1, 2.0, "m/s"), "an escalator's speed").or(0.5),
        Key::flag("ramp", false, "makes it a ramp"),
        OPEN,
        BARRED_TO,
        GUID,
    ],
};

const STAIRS_END: Section = Section {
    name: "stairs-end",
    about: "One end of [stairs](buildings.md#stairs).",
    includes: None,
    keys: &[ON_FLOORS, FROM, TO],
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Climb {
    Steps,
    Ramp,
    Escalator { goes_up: bool, speed_m_per_s: f64 },
}

#[derive(Debug, Clone)]
pub struct Stairs {
    pub bottom_floor: usize,
    pub bottom: Labelled<[DVec2; 2]>,
    pub top: Labelled<[DVec2; 2]>,
    /// The landings between the flights, from the bottom up.
    pub landings: Vec<Labelled<Area>>,
    /// The front edge of each step between `bottom` and `top`, if the scenario draws them.
    pub steps: Option<Vec<[DVec2; 2]>>,
    /// For a spiral, its centre and whether it turns left going up.
    pub winding: Option<(DVec2, bool)>,
    /// Whether the lowest steps can be entered from the right, and from the left.
    pub open_sides: [bool; 2],
    /// Whether the lower floor goes on under the stairs.
    pub is_hollow: bool,
    pub climb: Climb,
    /// The height of one step, in m, if the scenario gives it.
    pub riser_m: Option<f64>,
    /// The depth of one step, in m, if the scenario gives it.
    pub tread_m: Option<f64>,
    pub is_open: bool,
    pub bars: Bars,
}

impl Stairs {
    /// Whether the stairs are laid step by step, and not flight by flight.
    pub fn is_stepwise(&self) -> bool {
        self.steps.is_some() || self.winding.is_some() || self.is_hollow || self.open_sides.contains(&true)
    }
}

impl Building {
    /// Reads one `[[stairs]]` table. If its keys `bottom` and `top` name more than two floors, the stairs are copied
    /// between each floor and the next one up.
    pub(super) fn read_stairs(&self, table: &mut Table<'_>) -> Option<Vec<Replica<Stairs>>> {
        let [bottom, top] = ["bottom", "top"].map(|key| {
            let end = table.require(key, "{ floor = \"ground\", from = [10, 0], to = [10, 2] }")?;
            end.table(|end| Some((read_floors(end, &self.floors), read_ends(end)?)))
        });
        let (landings, climb, is_open) = (read_areas(table, "landings"), read_climb(table), table.flag("open"));
        let [riser_m, tread_m] = ["riser", "tread"].map(|key| match table.get(key) {
            Some(given) if climb.is_some_and(|climb| climb != Climb::Steps) => {
                given.refuse("is for stairs with steps to walk", "remove it")
            }
            given => given?.number(),
        });
        let (steps, winding, is_hollow) = (read_steps(table), read_winding(table), table.flag("walk_under"));
        let open = table.get("open_sides").and_then(|sides| sides.word("a side"));
        let open_sides = [0, 1].map(|side| open.is_some_and(|open| open == side || open == 2));
        read_guid(table);
        let bars = Bars::read(table);
        let ((below, bottom), (above, top), climb) = (bottom?, top?, climb?);
        if matches!(climb, Climb::Escalator { .. }) && !landings.is_empty() {
            return table
                .refuse("is an escalator with landings", "remove `landings`, or give each flight its own floor");
        }
        let floors = match (below.as_slice(), above.as_slice()) {
            (&[low], &[high]) if self.elevation_m(low) > self.elevation_m(high) => {
                return table
                    .refuse("has its bottom on a higher floor than its top", "swap them, or check `elevation`");
            }
            (&[low], &[high]) => vec![low, high],
            _ => self.lowest_first([below, above].concat()),
        };
        let stairs = Stairs {
            bottom_floor: 0,
            bottom,
            top,
            landings,
            steps,
            winding,
            open_sides,
            is_hollow,
            climb,
            riser_m,
            tread_m,
            is_open,
            bars,
        };
        if matches!(climb, Climb::Escalator { .. }) && stairs.is_stepwise() {
            return table.refuse("is an escalator, which is straight and closed", "give it only `bottom` and `top`");
        }
        let copy = |(number, &[low, high]): (u32, &[usize; 2])| {
            (number.to_string(), high, Stairs { bottom_floor: low, ..stairs.clone() })
        };
        Some((1..).zip(floors.array_windows()).map(copy).collect())
    }
}

fn read_climb(table: &mut Table<'_>) -> Option<Climb> {
    match (table.get("escalator"), table.flag("ramp"), table.get("speed")) {
        (Some(_), true, _) => table.refuse("is both an escalator and a ramp", "remove `escalator` or `ramp`"),
        (Some(way), false, _) => {
            let speed_m_per_s = table.number("speed");
            Some(Climb::Escalator { goes_up: way.word("a way to go")? == 0, speed_m_per_s })
        }
        (None, _, Some(speed)) => speed.refuse("is for escalators", "give a profile its `speed_up` and `speed_down`"),
        (None, is_ramp, None) => Some(if is_ramp { Climb::Ramp } else { Climb::Steps }),
    }
}

fn read_steps(table: &mut Table<'_>) -> Option<Vec<[DVec2; 2]>> {
    let given = table.get("steps")?;
    let steps = given.list("steps = [[10.3, 0, 10.3, 2], [10.6, 0, 10.6, 2]]")?;
    if steps.len() + 2 > limits::STEPS {
        let remedy = format!("the limit is {}; make a floor of a landing", limits::STEPS);
        return given.refuse(format!("makes {} steps", steps.len() + 2), remedy);
    }
    let edges = steps.iter().map(|step| step.coordinates(&[4], "a step's front edge as [x0, y0, x1, y1]"));
    edges.map(|ends| ends.map(|ends| [DVec2::from_slice(&ends), DVec2::from_slice(&ends[2..])])).collect()
}

fn read_winding(table: &mut Table<'_>) -> Option<(DVec2, bool)> {
    match (table.get("around"), table.get("winds"), table.get("steps")) {
        (None, None, _) => None,
        (.., Some(steps)) => {
            steps.refuse("cannot go with `around` and `winds`, which lay the steps", "remove it, or them")
        }
        (Some(newel), Some(way), None) => Some((newel.point()?, way.word("a way to turn")? == 0)),
        _ => table
            .refuse("has only one of `around` and `winds`", "give both, as in around = [5, 5] and winds = \"left\""),
    }
}
