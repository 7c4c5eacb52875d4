//! First-order fast marching from the exits.
//!
//! The speeds and distances here are part of the `walker` model's calibration.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, Vec2};

use super::mesh::{Mesh, NO_NODE, NODES_PER_TILE};
use super::{NO_EXIT, Planner, Route, gaps};

/// Nodes this near a wall are closed, in m. It exceeds half a step, so no open link crosses a wall.
const CLOSED_WITHIN: f32 = 0.06;
/// The front is slowed within this distance of a wall, in m, which keeps routes off corners.
const SLOW_BAND: f64 = 0.4;
/// The share of its speed that the front loses at the wall itself.
const SLOWDOWN: f64 = 0.6;
/// The radius that the band was fitted for, in m. Wider bodies move it out by the difference.
const FITTED_RADIUS: f64 = 0.15;
/// Nodes this near an exit start with their exact distance, in m. Even a hairline exit has some.
const SEED_RANGE: f64 = 0.17;

impl Mesh {
    /// How far from a wall the clearance matters to a body of this radius, in m.
    pub fn clearance_range(radius: f64) -> f64 {
        SLOW_BAND + (radius - FITTED_RADIUS).max(0.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reached {
    Never,
    /// By a way that the body fits through.
    Freely,
    /// Only through a gap that is too narrow. Such nodes lead out someone who was pushed in.
    BySqueezing,
}

/// What the front found at a node.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// The travel time at 1 m/s, and so a distance in m.
    pub remaining: f64,
    /// Where the front came from. Of any length, and zero inside an exit.
    pub direction: Vec2,
    pub reached: Reached,
    pub source: Source,
}

/// The exit that the front has set out from.
#[derive(Clone, Copy)]
pub struct Source {
    pub exit: u16,
    /// By how much its share of the front leads another exit's, up to 1.
    lead: f32,
}

impl Source {
    /// Taking the nearer node's exit instead would carry exits along the mesh's axes, and not along the routes.
    fn blend(self, other: Self, share: f32) -> Self {
        let (own, theirs) = ((1.0 - share) * self.lead, share * other.lead);
        let lead = if self.exit == other.exit { own + theirs } else { (own - theirs).abs() };
        Self { exit: if own >= theirs { self.exit } else { other.exit }, lead }
    }
}

pub fn march(planner: Planner<'_>, route: &Route) -> Vec<Arrival> {
    let source = Source { exit: NO_EXIT, lead: 0.0 };
    let unreached = Arrival { remaining: f64::INFINITY, direction: Vec2::ZERO, reached: Reached::Never, source };
    let mut front = Front {
        mesh: planner.mesh,
        radius: route.radius,
        cuts: gaps::cut_links(planner, route.radius),
        arrivals: vec![unreached; planner.mesh.nodes.len()],
        queue: BinaryHeap::new(),
        phase: Reached::Freely,
    };
    for &exit in &route.exits {
        front.seed(planner, exit);
    }
    front.advance();

    front.phase = Reached::BySqueezing;
    let at_gaps: Vec<u32> = (0..).zip(&front.cuts).filter(|(_, cuts)| **cuts != 0).map(|(node, _)| node).collect();
    front.cuts.fill(0);
    for node in at_gaps {
        if front.is_settled(node) {
            front.spread(node);
        }
    }
    front.advance();
    front.arrivals
}

struct Front<'a> {
    mesh: &'a Mesh,
    radius: f64,
    cuts: Vec<u8>,
    arrivals: Vec<Arrival>,
    /// The bits of the time as f32, then the node: ties break the same way on every run.
    queue: BinaryHeap<Reverse<u64>>,
    phase: Reached,
}

impl Front<'_> {
    fn is_settled(&self, node: u32) -> bool {
        node != NO_NODE && self.arrivals[node as usize].reached != Reached::Never
    }

    fn is_open(&self, node: u32) -> bool {
        let clearance = self.mesh.nodes[node as usize].clearance;
        clearance > CLOSED_WITHIN && (self.phase == Reached::Freely || f64::from(clearance) < self.radius)
    }

    /// Seconds per metre.
    fn slowness(&self, node: u32) -> f64 {
        let depth = Mesh::clearance_range(self.radius) - f64::from(self.mesh.nodes[node as usize].clearance);
        1.0 / (1.0 - SLOWDOWN * (depth / SLOW_BAND).clamp(0.0, 1.0).powi(2))
    }

    fn offer(&mut self, node: u32, remaining: f64, direction: DVec2, source: Source) {
        let arrival = &mut self.arrivals[node as usize];
        if remaining < arrival.remaining {
            (arrival.remaining, arrival.direction, arrival.source) = (remaining, direction.as_vec2(), source);
            self.queue.push(Reverse(u64::from((remaining as f32).to_bits()) << 32 | u64::from(node)));
        }
    }

    fn seed(&mut self, planner: Planner<'_>, index: usize) {
        let (exit, range) = (planner.exits[index], SEED_RANGE.max(self.radius));
        let bounds = exit.bounds().grown(range).envelope();
        for (tile, nodes) in planner.tiles.all.iter().zip(self.mesh.tile_nodes.chunks(NODES_PER_TILE)) {
            if !rstar::Envelope::intersects(&bounds, &tile.rectangle().envelope()) {
                continue;
            }
            for triangle in
                exit.triangles.iter().filter(|triangle| triangle.distance_to_rectangle(tile.rectangle()) <= range)
            {
                for &node in nodes {
                    let position = self.mesh.nodes[node as usize].position();
                    let target = triangle.closest(position);
                    let distance = position.distance(target);
                    if distance <= range && self.is_open(node) && !planner.site.walls.hide(position, target) {
                        let way = if distance > 1e-6 { target - position } else { DVec2::ZERO };
                        self.offer(
                            node,
                            way.length() * self.slowness(node),
                            way,
                            Source { exit: index as u16, lead: 1.0 },
                        );
                    }
                }
            }
        }
    }

    fn advance(&mut self) {
        while let Some(Reverse(key)) = self.queue.pop() {
            let node = key as u32;
            if !self.is_settled(node) {
                self.arrivals[node as usize].reached = self.phase;
                self.spread(node);
            }
        }
    }

    /// Updates every node that can take its time from the settled node `from`.
    fn spread(&mut self, from: u32) {
        let mesh = self.mesh;
        let node = &mesh.nodes[from as usize];
        let hanging = if node.feeds_hanging { mesh.fed[&from].as_slice() } else { &[] };
        for &next in node.links.iter().chain(hanging) {
            if next != NO_NODE && !self.is_settled(next) && self.is_open(next) {
                self.update(next, from);
            }
        }
    }

    /// The nodes around one, anticlockwise, with `NO_NODE` where the way is cut, and their number.
    fn ring(&self, node: u32) -> ([u32; 5], usize) {
        let (mut ring, mut count) = ([NO_NODE; 5], 0);
        for (direction, link) in self.mesh.nodes[node as usize].links.into_iter().enumerate() {
            if link == NO_NODE
                && let Some(corners) = self.mesh.hanging.get(&node)
            {
                ring[count..count + 2].copy_from_slice(corners);
                count += 2;
            } else {
                ring[count] = if self.cuts[node as usize] >> direction & 1 == 0 { link } else { NO_NODE };
                count += 1;
            }
        }
        (ring, count)
    }

    /// The quickest straight way from `node` to `from`, or to the line between `from` and a settled
    /// node beside it. Among square cells this is the usual upwind scheme.
    fn update(&mut self, node: u32, from: u32) {
        let (ring, count) = self.ring(node);
        let Some(index) = ring[..count].iter().position(|&member| member == from) else { return };
        let mesh = self.mesh;
        let way_to = |other: u32| mesh.nodes[other as usize].position() - mesh.nodes[node as usize].position();
        let (slowness, start, time) = (self.slowness(node), way_to(from), self.arrivals[from as usize].remaining);
        let source = self.arrivals[from as usize].source;
        let mut best = (time + slowness * start.length(), start, source);
        for beside in [ring[(index + 1) % count], ring[(index + count - 1) % count]] {
            if !self.is_settled(beside) {
                continue;
            }
            let (along, length) = (way_to(beside) - start).normalize_and_length();
            let slope = (self.arrivals[beside as usize].remaining - time) / length;
            if slope.abs() < slowness {
                // Snell's law gives the point on the line where the sum of both times is least.
                let height = along.perp_dot(start).abs();
                let best_point = -start.dot(along) - height * slope / (slowness * slowness - slope * slope).sqrt();
                let distance = best_point.clamp(0.0, length);
                let way = start + along * distance;
                let total = time + slope * distance + slowness * way.length();
                if total < best.0 {
                    best =
                        (total, way, source.blend(self.arrivals[beside as usize].source, (distance / length) as f32));
                }
            }
        }
        self.offer(node, best.0, best.1, best.2);
    }
}
