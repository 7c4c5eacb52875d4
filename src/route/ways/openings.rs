//! The openings by which people leave each area, and how many people they are expected to pass.

use glam::DVec2;

use super::areas::{Areas, NO_AREA};
use crate::geometry::{Rectangle, Segment};
use crate::route::field::{Goal, Planner, SEED_RANGE, SMALLEST_RADIUS};
use crate::scenario::Climb;
use crate::site::Stairs;

/// The hydraulic method's flow through a door, in people per second and metre of effective width.
const LEVEL_FLOW: f64 = 1.3;
/// The hydraulic method's flow on stairs of the usual pitch, in people per second and metre of effective width.
const STAIR_FLOW: f64 = 1.01;
/// The part of an opening's width that the hydraulic method counts as unused, in m.
const BOUNDARY_LAYERS: f64 = 0.3;
/// The capacity of an opening that holds nobody up, in people per second.
pub const UNLIMITED_PER_S: f64 = 1e4;

/// What limits the flow through the things that a scenario declares.
pub struct Limits {
    pub doors: Vec<Segment>,
    /// The `max_flow` of each door, in people per second.
    pub door_flows: Vec<Option<f64>>,
    /// The limits of the exits, which are the first goals. The other goals are services and places, whose queues are
    /// the journeys' concern.
    pub exits: Vec<ExitLimit>,
    pub lifts: Vec<LiftLimit>,
}

pub struct ExitLimit {
    pub width_m: Option<f64>,
    pub max_flow_per_s: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct LiftLimit {
    /// The people whom one trip takes.
    pub load: u32,
    /// The time that a full trip takes without the travel, in s.
    pub handling_s: f64,
}

#[derive(Debug, Clone)]
pub enum Kind {
    /// A door, a bottleneck or the foot of stairs, which leads into the area `beyond`.
    Crossing {
        beyond: u32,
        /// The line that is crossed, as it lies in the area beyond, with that area on its right.
        line: Segment,
        /// The nodes just past the line.
        nodes: Vec<u32>,
        is_stairs: bool,
    },
    Doorway {
        goal: usize,
        line: Segment,
    },
    Ground {
        goal: usize,
    },
    Cabin {
        cabin: usize,
        limit: LiftLimit,
    },
}

/// An opening as it is passed in one direction, out of one area.
#[derive(Debug, Clone)]
pub struct Opening {
    pub area: u32,
    pub kind: Kind,
    /// The number of the queue in front of the opening. The queue of those who come the other way is `queue ^ 1`.
    pub queue: u32,
    /// Where the opening lies in `area`.
    pub bounds: Rectangle,
    pub width_m: f64,
    /// The flow that is expected before any has been measured, in people per second. A lift's depends on the ride.
    pub capacity_per_s: f64,
}

impl Opening {
    pub fn beyond(&self) -> Option<u32> {
        if let Kind::Crossing { beyond, .. } = self.kind { Some(beyond) } else { None }
    }

    /// Where people come out into the area beyond.
    pub fn outlet(&self) -> DVec2 {
        if let Kind::Crossing { line, .. } = self.kind { line.middle() } else { self.bounds.centre() }
    }
}

fn effective_m(width_m: f64) -> f64 {
    (width_m - BOUNDARY_LAYERS).max(width_m / 3.0)
}

/// All openings of a site.
pub fn openings(planner: Planner<'_>, areas: &Areas, limits: &Limits) -> Vec<Opening> {
    // Each list holds the openings that share a pair of queues.
    let mut shared = Vec::new();
    for border in areas.borders.iter().filter(|border| border.line.along().length() > 2.0 * SMALLEST_RADIUS) {
        let (width_m, metered) =
            (border.line.along().length(), border.door.and_then(|door| *limits.door_flows.get(door)?));
        let crossing = |(side, line): (usize, Segment)| Opening {
            area: border.areas[side],
            kind: Kind::Crossing {
                beyond: border.areas[1 - side],
                line,
                nodes: border.nodes[1 - side].clone(),
                is_stairs: false,
            },
            queue: side as u32,
            bounds: line.bounds(),
            width_m,
            capacity_per_s: (LEVEL_FLOW * effective_m(width_m)).min(metered.unwrap_or(UNLIMITED_PER_S)),
        };
        shared.push([(0, border.line), (1, border.line.reversed())].map(crossing).into());
    }
    let thresholds = planner.site.stairs.iter().zip(&planner.terrain.thresholds);
    shared.extend(thresholds.map(|(stairs, nodes)| of_stairs(&stairs.shape, nodes, areas)));
    for (index, &goal) in planner.goals.iter().enumerate() {
        shared.extend(of_goal(planner, areas, index, goal, limits.exits.get(index)));
    }
    for ((index, cabin), ground) in planner.terrain.cabins.iter().enumerate().zip(planner.site.cabins()) {
        let (kind, bounds) = (Kind::Cabin { cabin: index, limit: limits.lifts[cabin.lift] }, ground.bounds());
        let width_m = bounds.size().max_element();
        let opening = |area| Opening { area, kind: kind.clone(), queue: 0, bounds, width_m, capacity_per_s: 0.0 };
        shared.push(areas_of(areas, planner.terrain.nodes_of(cabin.surface)).into_iter().map(opening).collect());
    }
    let numbered = |(pair, openings): (u32, Vec<Opening>)| {
        openings.into_iter().map(move |opening| Opening { queue: 2 * pair + opening.queue, ..opening })
    };
    (0..).zip(shared).flat_map(numbered).collect()
}

/// The areas that some nodes lie in.
fn areas_of(areas: &Areas, nodes: &[u32]) -> Vec<u32> {
    let mut found =
        Vec::from_iter(nodes.iter().map(|&node| areas.of_node[node as usize]).filter(|&area| area != NO_AREA));
    found.sort_unstable();
    found.dedup();
    found
}

/// The portal of stairs, going up and going down.
fn of_stairs(stairs: &Stairs, thresholds: &[Vec<u32>; 2], areas: &Areas) -> Vec<Opening> {
    let flow = if stairs.climb == Climb::Ramp { LEVEL_FLOW } else { STAIR_FLOW * stairs.flow_share() };
    let capacity_per_s = stairs.boarding().map_or(flow * effective_m(stairs.width_m()), |(_, per_s)| per_s);
    let crossing = |side: usize| {
        let [area, beyond] = [side, 1 - side].map(|side| areas_of(areas, &thresholds[side]).first().copied());
        let (line, beyond) = (stairs.portals[1 - side].face.reversed(), beyond?);
        let nodes =
            thresholds[1 - side].iter().copied().filter(|&node| areas.of_node[node as usize] == beyond).collect();
        Some(Opening {
            area: area?,
            kind: Kind::Crossing { beyond, line, nodes, is_stairs: true },
            queue: side as u32,
            bounds: stairs.portals[side].face.bounds(),
            width_m: stairs.width_m(),
            capacity_per_s,
        })
    };
    [0, 1].into_iter().filter_map(crossing).collect()
}

/// A goal's doorways, each with a queue of its own, or else its ground, from each area that it lies in.
fn of_goal(
    planner: Planner<'_>,
    areas: &Areas,
    index: usize,
    goal: Goal<'_>,
    limit: Option<&ExitLimit>,
) -> Vec<Vec<Opening>> {
    let Planner { site, tiles, mesh, .. } = planner;
    let metered_per_s = limit.and_then(|limit| limit.max_flow_per_s).unwrap_or(UNLIMITED_PER_S);
    let from_areas = |kind: Kind, bounds: Rectangle, width_m: f64, capacity_per_s: f64, nodes: Vec<u32>| {
        let opening = |area| Opening { area, kind: kind.clone(), queue: 0, bounds, width_m, capacity_per_s };
        Vec::from_iter(areas_of(areas, &nodes).into_iter().map(opening))
    };
    let doorways = goal.doorways.iter().map(|doorway| {
        let (line, width_m) = (doorway.line, doorway.width_m());
        let capacity_per_s = (LEVEL_FLOW * effective_m(width_m)).min(metered_per_s / goal.doorways.len() as f64);
        let is_at = |point| (0.0..SEED_RANGE).contains(&line.ahead(point)) && line.is_abreast(point, 0.0);
        let nodes = mesh.nodes_in(tiles, line.bounds().grown(SEED_RANGE), is_at);
        from_areas(Kind::Doorway { goal: index, line }, line.bounds(), width_m, capacity_per_s, nodes)
    });
    let ground = goal.ground.filter(|_| goal.doorways.is_empty()).map(|ground| {
        let width_m = limit.and_then(|limit| limit.width_m);
        let capacity_per_s =
            width_m.map_or(UNLIMITED_PER_S, |width_m| LEVEL_FLOW * effective_m(width_m)).min(metered_per_s);
        let nodes = mesh
            .nodes_near(tiles, ground, SEED_RANGE, |point, target| target == point || !site.walls.hide(point, target));
        let width_m = width_m.unwrap_or(ground.bounds().size().max_element());
        from_areas(Kind::Ground { goal: index }, ground.bounds(), width_m, capacity_per_s, nodes)
    });
    doorways.chain(ground).collect()
}
