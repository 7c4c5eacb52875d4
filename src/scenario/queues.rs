//! The `[[queues]]` of a scenario: lanes between barriers, which wind from a tail to a head.

use glam::DVec2;

use super::declared::{Bounds, Key, Kind, Section};
use super::fittings::{FENCE_M, LaneKind, append_unique};
use super::gates::{GateKind, GateLine};
use super::item::{Item, NAME, ON_FLOORS, named, names, one_or_more, read_placed};
use super::journey::{Step, Stop, StopKind};
use super::quantity::Quantity;
use super::reader::Table;
use super::spec::Spec;
use crate::error::{rounded, suggest};
use crate::geometry::{Rectangle, Segment};

const MOST_LANES: f64 = 100.0;
/// How far before the queue's end people wait to be called, and where their journey has passed it, in m.
const STOP_LINE_M: f64 = 1.1;
const PASSED_M: [f64; 2] = [0.4, 0.7];
/// The flow at which people leave the head while they are called, in people per second. It is more than a file brings.
const CALLING_PER_S: f64 = 2.0;

pub const QUEUE: Section = Section {
    name: "queue",
    about: "See [stations](stations.md#queues).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("area", Kind::RECTANGLE, "its ground, along whose longer side the lanes run"),
        Key::new("head", Kind::POINT, "the corner at which people leave it"),
        Key::number("lane_width", Bounds::new(0.7, 3.0, "m"), "the least distance between its barriers").or(1.0),
        Key::new("serves", Kind::NAMES, "the services or the gate line that call people from its head"),
    ],
};

#[derive(Clone)]
struct Given {
    /// The corner at the head, and the vectors from there along the lanes and across them all.
    corner: DVec2,
    along: DVec2,
    across: DVec2,
    lanes: u32,
    services: Vec<usize>,
    doors: Vec<usize>,
}

impl Given {
    fn read(table: &mut Table<'_>, spec: &Spec) -> Option<Self> {
        let area = table.require("area", "[0, 0, 12, 4]").and_then(|area| area.coordinates(&[4], "[x0, y0, x1, y1]"));
        let (head, lane_m) =
            (table.require("head", "[12, 4]").and_then(|head| head.point()), table.number("lane_width"));
        let (mut services, mut doors) = (Vec::new(), Vec::new());
        for given in table.get("serves").map_or(Some(Vec::new()), |serves| one_or_more(&serves))? {
            let (name, lines) = (given.text()?, &spec.building.gate_lines);
            let desks =
                Vec::from_iter(named(name, &spec.stops).into_iter().filter(|&stop| spec.stops[stop].is_service()));
            if desks.is_empty() && named(name, lines).is_empty() {
                let known = [names(&spec.stops), names(lines)].concat();
                return given.refuse("is not a service or a gate line", suggest(name, &known));
            }
            if let [first, _, ..] = named(name, lines)[..] {
                return given
                    .refuse("has lanes in several directions", format!("name one, as in \"{}\"", lines[first].name));
            }
            services.extend(desks);
            doors.extend(named(name, lines).into_iter().flat_map(|line| lines[line].doors.clone()));
        }
        let (area, head) = (area?, head?);
        let bounds = Rectangle::around([DVec2::from_slice(&area), DVec2::from_slice(&area[2..])]);
        let corner = bounds.corners().into_iter().min_by(|a, b| a.distance(head).total_cmp(&b.distance(head)))?;
        if corner.distance(head) > 1.5 * lane_m {
            let remedy = format!("put its `head` at one, such as [{}, {}]", rounded(corner.x), rounded(corner.y));
            return table.refuse("has its `head` at no corner of its `area`", remedy);
        }
        let diagonal = 2.0 * (bounds.centre() - corner);
        let sides = [diagonal.with_y(0.0), diagonal.with_x(0.0)];
        let [along, across] = if diagonal.x.abs() >= diagonal.y.abs() { sides } else { [sides[1], sides[0]] };
        let lanes = (across.length() / lane_m + 1e-6).floor();
        if !(1.0..=MOST_LANES).contains(&lanes) || along.length() < 2.0 * lane_m + STOP_LINE_M {
            let problem = format!("has room for {lanes} lanes of {} m", rounded(along.length()));
            let remedy = format!("give it 1 to {MOST_LANES}, at least {} m long", rounded(2.0 * lane_m + STOP_LINE_M));
            return table.refuse(problem, remedy);
        }
        Some(Self { corner, along, across, lanes: lanes as u32, services, doors })
    }
}

impl Spec {
    pub(super) fn read_queues(&mut self, top: &mut Table<'_>) {
        for queue in read_placed(top, "queues", &self.building.floors, |table| Given::read(table, self)) {
            self.lay_queue(top, &queue);
        }
    }

    fn lay_queue(&mut self, top: &Table<'_>, queue: &Item<Given>) {
        let Given { corner, along, across, lanes, .. } = queue.value;
        let (length_m, lane_m, building) = (along.length(), across.length() / f64::from(lanes), &mut self.building);
        let at =
            |along_m: f64, lane: u32| corner + along * along_m / length_m + across * f64::from(lane) / f64::from(lanes);
        let over = |along_m: f64, lane: u32| Segment { a: at(along_m, lane), b: at(along_m, lane + 1) };
        let lengthways = (0..=lanes).map(|lane| {
            // The lanes are joined at the far end and at the head's end in turn.
            let [from_m, to_m] = match lane {
                _ if lane == 0 || lane == lanes => [0.0, length_m],
                _ if lane % 2 == 1 => [0.0, length_m - lane_m],
                _ => [lane_m, length_m],
            };
            Segment { a: at(from_m, lane), b: at(to_m, lane) }
        });
        let openings = [(0.0, 0), (if lanes % 2 == 1 { length_m } else { 0.0 }, lanes - 1)];
        let ends = (0..lanes).flat_map(|lane| [(0.0, lane), (length_m, lane)]).filter(|end| !openings.contains(end));
        for barrier in lengthways.chain(ends.map(|(along_m, lane)| over(along_m, lane))) {
            building.add_barrier(queue, barrier.stretched(FENCE_M / 2.0).strip(-FENCE_M / 2.0, FENCE_M / 2.0));
        }
        let (way, inwards) = (-along.normalize(), over(0.0, 0).normal().dot(along).signum());
        let of_first_lane = |[from_m, to_m]: [f64; 2]| over(0.0, 0).strip(inwards * from_m, inwards * to_m);
        building.add_lane(queue, of_first_lane([0.0, STOP_LINE_M + 0.3]), way, LaneKind::OneWay);

        let is_called = !(queue.services.is_empty() && queue.doors.is_empty());
        let (door, first) =
            (queue.door_across(over(STOP_LINE_M, 0), way, is_called.then_some(CALLING_PER_S)), building.doors.len());
        append_unique(top, &mut building.doors, [queue.part(door)]);
        let kind = GateKind::Queue {
            length_m: length_m * f64::from(lanes),
            stop: self.stops.len(),
            services: queue.services.clone(),
            doors: queue.doors.clone(),
        };
        let approach =
            queue.area_of(crate::geometry::polygon([at(0.0, 0), at(length_m, 0), at(length_m, lanes), at(0.0, lanes)]));
        append_unique(
            top,
            &mut building.gate_lines,
            [queue.part(GateLine { doors: first..first + 1, approach, kind })],
        );
        let head = StopKind::Place { area: queue.area_of(of_first_lane(PASSED_M)), release_s: 0.0 };
        append_unique(top, &mut self.stops, [queue.part(Stop { kind: Some(head), time: Quantity::fixed(0.0) })]);
    }

    /// The steps of a journey, with a queue before each step that leads only to the services which that queue serves.
    pub(super) fn by_way_of_queues(&self, steps: Vec<Step>) -> Vec<Step> {
        let mut all = Vec::new();
        for step in steps {
            let queue = self.building.gate_lines.iter().find_map(|line| match &line.kind {
                GateKind::Queue { stop, services, .. } if step.goals().iter().all(|goal| services.contains(goal)) => {
                    Some(Step::Any(vec![*stop]))
                }
                _ => None,
            });
            all.extend(queue.filter(|queue| all.last() != Some(queue)));
            all.push(step);
        }
        all
    }
}
