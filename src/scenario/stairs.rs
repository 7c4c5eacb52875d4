//! The `[[stairs]]` of a scenario: stairs, ramps and escalators.

use glam::DVec2;

use super::access::{BARRED_TO, Bars};
use super::area::{AREA, Area, read_areas};
use super::building::{Building, FROM, OPEN, TO, read_ends};
use super::declared::{Bounds, Key, Kind, Section};
use super::item::{GUID, NAME, ON_FLOORS, Replica, read_floors, read_guid};
use super::reader::{Labelled, Table};
use crate::limits;

pub const BELT_SPEED: Bounds = Bounds::new(0.1, 2.0, "m/s");
pub const WALKING: Key = Key::number("walking", Bounds::new(0.0, 1.0, ""), "the share of riders who walk on its belt");
/// From this width on, in m, those who walk on a belt pass those who stand.
const TWO_FILES_M: f64 = 0.9;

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
        Key::number("speed", BELT_SPEED, "an escalator's speed").or(0.5),
        WALKING.or(0.0),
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

/// The belt of an escalator or of a moving walkway.
#[derive(Debug, Clone, Copy)]
pub struct Belt {
    pub speed_m_per_s: f64,
    /// The share of its riders who walk.
    pub walking_share: f64,
}

impl Belt {
    /// Whether those who stand keep to one side of a belt of this width in m, and leave the other to those who walk.
    pub fn has_two_files(self, width_m: f64) -> bool {
        width_m + 1e-3 >= TWO_FILES_M && self.walking_share > 0.0 && self.walking_share < 1.0
    }

    /// The practical capacity that planners use, in people per second. Steps 0.6, 0.8 and 1 m wide carry 1.26, 1.88 and
    /// 2.5 people to a metre of belt. No real step is wider, so a wider belt stands for as many as fit side by side.
    pub fn flow_per_s(self, width_m: f64) -> f64 {
        const FASTEST_M_PER_S: f64 = 0.75;
        let per_metre = (3.1 * (width_m + 1e-3).clamp(0.6, 1.0) - 0.6) * (width_m + 1e-3).floor().max(1.0);
        // Those who stand have only half of the belt, and fill that first if they are the majority.
        let usable = if self.has_two_files(width_m) { (0.5 / (1.0 - self.walking_share)).min(1.0) } else { 1.0 };
        usable * per_metre * self.speed_m_per_s.min(FASTEST_M_PER_S)
    }
}

#[derive(Debug, Clone)]
pub struct Stairs {
    pub bottom_floor: usize,
    /// The elevation of the top in m, if that is not the upper floor's, as in a stand.
    pub top_elevation_m: Option<f64>,
    /// On an escalator, the share of riders who walk.
    pub walking_share: f64,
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
    /// One open flight that anyone may take, at the pitch that it is drawn with.
    pub fn straight(
        bottom_floor: usize,
        bottom: Labelled<[DVec2; 2]>,
        top: Labelled<[DVec2; 2]>,
        climb: Climb,
    ) -> Self {
        Self {
            bottom_floor,
            top_elevation_m: None,
            walking_share: 0.0,
            bottom,
            top,
            landings: Vec::new(),
            steps: None,
            winding: None,
            open_sides: [false; 2],
            is_hollow: false,
            climb,
            riser_m: None,
            tread_m: None,
            is_open: true,
            bars: Bars::default(),
        }
    }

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
        let (bars, walking_share) = (Bars::read(table), table.number("walking"));
        if let (Some(given), Some(Climb::Steps | Climb::Ramp)) = (table.get("walking"), climb) {
            return given.refuse("is for escalators", "remove it");
        }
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
            top_elevation_m: None,
            walking_share,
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
