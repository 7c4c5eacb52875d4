//! The things that a jam can stand at, and so be named after.

use glam::DVec2;

use super::Setting;
use crate::geometry::Segment;
use crate::site::walls::Walls;

/// The distance added to a counting line's when landmarks are ranked, in m.
/// A line says less about a place than a door beside it.
const LINE_HANDICAP: f64 = 0.5;

/// An exit, a door, stairs, a lift, a service or a line.
pub struct Landmark<'a> {
    kind: &'static str,
    name: &'a str,
    edges: Vec<Segment>,
}

impl Landmark<'_> {
    /// The landmark's kind and name, as in `exit east`.
    pub fn title(&self) -> String {
        titled(self.kind, self.name)
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        self.edges.iter().map(|edge| edge.distance(point)).fold(f64::INFINITY, f64::min)
    }

    /// Whether a part of the landmark that is within `range` metres of a point can be seen from the point.
    pub fn is_in_sight(&self, point: DVec2, range: f64, walls: &Walls) -> bool {
        self.edges
            .iter()
            .filter(|edge| edge.distance(point) <= range)
            .any(|edge| [edge.stretched(-0.01).closest(point), edge.middle()].iter().any(|&at| !walls.hide(point, at)))
    }
}

pub fn all<'a>(setting: &Setting<'a>) -> Vec<Landmark<'a>> {
    let site = setting.site;
    let areas = [("exit", setting.exits), ("service", setting.services)].into_iter().flat_map(|(kind, all)| {
        all.iter().map(move |one| Landmark { kind, name: &one.name, edges: one.shape.edges().collect() })
    });
    let lines = [("door", setting.doors), ("line", setting.lines)]
        .into_iter()
        .flat_map(|(kind, all)| all.iter().map(move |one| Landmark { kind, name: &one.name, edges: vec![one.shape] }));
    let stairs = site.stairs.iter().map(|stairs| {
        let ends = stairs.shape.flights().flat_map(|flight| [flight.across(0.05), flight.head]);
        Landmark { kind: "stairs", name: &stairs.name, edges: ends.chain([stairs.shape.portals[0].face]).collect() }
    });
    let lifts = site.lifts.iter().map(|lift| {
        let edges = lift.shape.iter().flat_map(|(_, cabin)| cabin.edges()).collect();
        Landmark { kind: "lift", name: &lift.name, edges }
    });
    areas.chain(lines).chain(stairs).chain(lifts).collect()
}

/// The indices of the landmarks within `range` metres of a point, nearest first.
pub fn near(landmarks: &[Landmark<'_>], point: DVec2, range: f64) -> Vec<usize> {
    let mut found = Vec::from_iter((0..landmarks.len()).filter(|&index| landmarks[index].distance(point) <= range));
    let remoteness = |&index: &usize| {
        landmarks[index].distance(point) + if landmarks[index].kind == "line" { LINE_HANDICAP } else { 0.0 }
    };
    found.sort_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
    found
}

/// A name with its kind before it, as in "door east", unless it says that already, as "east door" does.
pub fn titled(kind: &str, name: &str) -> String {
    let is_kind = |word: &str| word.trim_end_matches('s').eq_ignore_ascii_case(kind.trim_end_matches('s'));
    if name.split_whitespace().any(is_kind) { name.into() } else { format!("{kind} {name}") }
}
