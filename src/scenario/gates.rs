//! The `[[gates]]` of a scenario: lines of ticket gates, turnstiles or security lanes.

use std::ops::Range;

use glam::DVec2;

use super::area::Area;
use super::building::{Building, FROM, TO, read_ends};
use super::declared::{Bounds, Key, Kind, Section};
use super::fittings::{FENCE_M, LaneKind, append_unique};
use super::ground::COMPASS;
use super::item::{Item, NAME, ON_FLOORS, read_placed};
use super::reader::{Labelled, Table};
use crate::error::rounded;
use crate::geometry::Segment;

const MOST_LANES: u32 = 200;
/// The width of the cabinet between two lanes, and of a lane for wheelchairs, in m.
const CABINET_M: f64 = 0.3;
const WIDE_LANE_M: f64 = 0.9;
/// How far before the lanes people close up, and how far the ground counts as a queue, in m.
const APRON_M: f64 = 1.5;
const RUN_OFF_M: f64 = 6.0;

/// For each `kind`: the flow of a lane in people per second, and its width and its length in m.
const KINDS: [[f64; 3]; 3] = [[25.0 / 60.0, 0.6, 1.6], [660.0 / 3600.0, 0.6, 1.2], [5.0 / 60.0, 0.9, 4.0]];

pub const GATES: Section = Section {
    name: "gates",
    about: "See [stations](stations.md#gate-lines).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        FROM,
        TO,
        Key::new("lanes", Kind::Table(&LANES), "the number of lanes in each direction"),
        Key::new(
            "kind",
            Kind::Words(&["ticket", "turnstile", "security"]),
            "what the lanes are; by default ticket gates",
        ),
        Key::number(
            "max_flow",
            Bounds::new(0.001, 1.0, "people per second"),
            "the flow of one lane, in place of its kind's",
        ),
        Key::number("lane_width", Bounds::new(0.5, 2.0, "m"), "the clear width of a lane, likewise"),
        Key::whole("wide", 0, MOST_LANES, "how many lanes of each direction take wheelchairs").or(0.0),
        Key::new(
            "keep",
            Kind::Words(&["right", "left"]),
            "the side on which people find their lanes; by default right",
        ),
    ],
};

const LANES: Section = Section {
    name: "lanes",
    about: "The lanes of a [gate line](stations.md#gate-lines), by the way that people go through them.",
    includes: None,
    keys: &[
        Key::whole(COMPASS[0].0, 0, MOST_LANES, "lanes that lead east"),
        Key::whole(COMPASS[1].0, 0, MOST_LANES, "lanes that lead north"),
        Key::whole(COMPASS[2].0, 0, MOST_LANES, "lanes that lead west"),
        Key::whole(COMPASS[3].0, 0, MOST_LANES, "lanes that lead south"),
    ],
};

/// Doors before which waits are measured together: the lanes of a gate line that lead one way, or the head of a queue.
#[derive(Debug, Clone)]
pub struct GateLine {
    pub doors: Range<usize>,
    /// The ground on which people queue for them.
    pub approach: Labelled<Area>,
    pub kind: GateKind,
}

impl GateLine {
    /// For a queue, the lanes of the gate line that it is laid out for, as indices of doors.
    pub fn called_by(&self) -> &[usize] {
        if let GateKind::Queue { doors, .. } = &self.kind { doors } else { &[] }
    }
}

#[derive(Debug, Clone)]
pub enum GateKind {
    /// Lanes in the fence along this line.
    Lanes(Segment),
    /// The head of a laid-out queue: its index among the stops, and the services and the doors that call people from it.
    /// `length_m` is that of all its lanes.
    Queue { length_m: f64, stop: usize, services: Vec<usize>, doors: Vec<usize> },
}

/// The lanes that lead one way.
#[derive(Clone)]
struct Bank {
    compass: &'static str,
    way: DVec2,
    /// The width of each lane, in m.
    widths_m: Vec<f64>,
}

#[derive(Clone)]
struct Given {
    line: Segment,
    /// In their order along `line`.
    banks: Vec<Bank>,
    flow_per_s: f64,
    length_m: f64,
}

impl Given {
    fn read(table: &mut Table<'_>) -> Option<Self> {
        let kind = table.get("kind").map_or(Some(0), |kind| kind.word("a kind of gate"));
        let [flow_per_s, width_m] = ["max_flow", "lane_width"].map(|key| table.given_number(key));
        let (wide, keeps_left) =
            (table.whole("wide"), table.get("keep").and_then(|side| side.word("a side")) == Some(1));
        let (ends, lanes) = (read_ends(table), table.require("lanes", "{ east = 4, west = 2 }"));
        let ([a, b], lanes, [usual_flow, usual_width_m, length_m]) = (ends?.value, lanes?, KINDS[kind?]);
        let (line, width_m) = (Segment { a, b }, width_m.unwrap_or(usual_width_m));
        let counts = lanes.table(|lanes| Some(COMPASS.map(|(word, _)| lanes.given_whole(word).unwrap_or(0))))?;
        let mut banks = Vec::<Bank>::new();
        for ((compass, direction), count) in COMPASS.into_iter().zip(counts).filter(|&(_, count)| count > 0) {
            let crossing = line.normal().dot(direction);
            let way = line.normal() * crossing.signum();
            if crossing.abs() < 0.3 {
                let remedy = "name the way that people go through the line, which runs across it";
                return lanes.refuse(format!("leads {compass}, which is along the line"), remedy);
            } else if let Some(same) = banks.iter().find(|bank| bank.way == way) {
                return lanes
                    .refuse(format!("leads {} and {compass}, which is one way here", same.compass), "name one");
            }
            let widths_m = (0..count).map(|lane| if lane < wide { width_m.max(WIDE_LANE_M) } else { width_m });
            banks.push(Bank { compass, way, widths_m: widths_m.collect() });
        }
        banks.sort_by_key(|bank| (bank.way == line.normal()) != keeps_left);
        let given = Self { line, banks, flow_per_s: flow_per_s.unwrap_or(usual_flow), length_m };
        if given.banks.is_empty() {
            return lanes.refuse("has no lane", "give some, as in { east = 4, west = 2 }");
        } else if given.spare_m() < -1e-6 {
            let [has_m, needs_m] = [0.0, given.spare_m()].map(|less_m| rounded(line.along().length() - less_m));
            let remedy = "lengthen the line, or give it fewer `lanes`";
            return table.refuse(format!("is {has_m} m long, and its lanes and cabinets need {needs_m} m"), remedy);
        }
        Some(given)
    }

    /// The length of the line that the lanes and their cabinets leave to the fence, in m.
    fn spare_m(&self) -> f64 {
        let lanes_m: f64 = self.banks.iter().flat_map(|bank| &bank.widths_m).map(|width_m| width_m + CABINET_M).sum();
        self.line.along().length() - lanes_m - CABINET_M
    }
}

impl Building {
    pub(super) fn read_gates(&mut self, top: &mut Table<'_>) {
        for gates in read_placed(top, "gates", &self.floors, Given::read) {
            self.lay_gates(top, &gates);
        }
    }

    fn lay_gates(&mut self, top: &Table<'_>, gates: &Item<Given>) {
        let (line, half_m) = (gates.line, gates.length_m / 2.0);
        let at = |distance_m: f64| line.a + distance_m * line.along().normalize();
        let piece = |from_m: f64, length_m: f64| Segment { a: at(from_m), b: at(from_m + length_m) };
        let cabinet = |from_m: f64| piece(from_m, CABINET_M).strip(-half_m, half_m);
        let (mut pen_m, first_door, mut doors) = (gates.spare_m() / 2.0, self.doors.len(), Vec::new());
        for fence in [piece(0.0, pen_m + FENCE_M), piece(line.along().length() - pen_m - FENCE_M, pen_m + FENCE_M)] {
            self.add_barrier(gates, fence.stretched(FENCE_M).strip(-FENCE_M, FENCE_M));
        }
        for Bank { compass, way, widths_m } in &gates.banks {
            let named = if gates.banks.len() > 1 { gates.part_named(compass, ()) } else { gates.part(()) };
            let (start_m, first) = (pen_m, first_door + doors.len());
            for (number, &width_m) in (1..).zip(widths_m) {
                let lane = piece(pen_m + CABINET_M, width_m);
                self.add_barrier(gates, cabinet(pen_m));
                self.add_lane(gates, lane.strip(-half_m, half_m), *way, LaneKind::OneWay);
                doors.push(named.part_named(number, gates.door_across(lane, *way, Some(gates.flow_per_s))));
                pen_m += CABINET_M + width_m;
            }
            let (whole, before) = (piece(start_m, pen_m - start_m + CABINET_M), -way.dot(line.normal()));
            self.add_lane(gates, whole.strip(before * half_m, before * (half_m + APRON_M)), *way, LaneKind::Apron);
            let approach = gates.area_of(whole.stretched(APRON_M).strip(0.0, before * (half_m + RUN_OFF_M)));
            let bank = GateLine { doors: first..first_door + doors.len(), approach, kind: GateKind::Lanes(line) };
            self.gate_lines.push(named.part(bank));
        }
        self.add_barrier(gates, cabinet(pen_m));
        append_unique(top, &mut self.doors, doors);
    }
}
