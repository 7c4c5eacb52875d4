//! First-order fast marching from the exits.
//!
//! The speeds and distances here are part of the `walker` model's calibration.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, Vec2};

use super::lifts::{Lifts, Rides};
use super::mesh::{Mesh, NO_NODE};
use super::terrain::{NO_CABIN, Spot};
use super::{NO_EXIT, Planner, Route, gaps};
use crate::geometry::{Rectangle, Segment};

/// The front never enters a node this near to a wall, in m. The distance exceeds half the nodes' spacing, so no link
/// between two nodes that it may enter crosses a wall.
pub const CLOSED_WITHIN: f32 = 0.06;
/// The front is slowed within this distance of a wall, in m, which keeps routes off corners.
const SLOW_BAND: f64 = 0.4;
/// The share of its speed that the front loses at the wall itself.
const SLOWDOWN: f64 = 0.6;
/// The body radius that `SLOW_BAND` was fitted for, in m. For a wider body, the front is slowed further from the wall
/// by the extra radius.
const FITTED_RADIUS: f64 = 0.15;
/// The front starts at the nodes within this distance of an exit, in m, each with its exact distance to the exit. Even
/// a hairline exit has nodes within this range.
pub const SEED_RANGE: f64 = 0.17;
/// Within this distance of an exit's doorways, in m, the exit's area does not seed the front.
const PAST_DOORWAY: f64 = 0.5;
/// In a doorway, people aim at a point this far beyond its line, and keep their body this far from its jambs, in m.
pub const JAMB_CLEARANCE: f64 = 0.2;
/// The cost of a metre of barred ground (closed ground, a cabin, or steps for someone who takes none), in m. It
/// outweighs any way round, so that routes leave such ground by its nearest edge.
const BARRED_SLOWNESS: f64 = 1e5;
/// Someone who cannot take steps, but is pushed onto them, is led back from up to about this far in, in m.
const DEEPEST_ON_STEPS: f64 = 0.6;

impl Mesh {
    /// How far from a wall the clearance matters to a body of this radius, in m.
    pub fn clearance_range(radius: f64) -> f64 {
        SLOW_BAND + (radius - FITTED_RADIUS).max(0.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reached {
    Never,
    /// The node has a route to the goal that the body fits through.
    Freely,
    /// Reached only through a gap that is too narrow. Such nodes lead out someone who was pushed into the gap.
    BySqueezing,
}

/// What the front found at a node.
#[derive(Clone, Copy)]
pub struct Arrival {
    /// The cost from here to the goal: the travel time at 1 m/s, and so a distance in m.
    pub remaining: f64,
    /// Like `remaining`, but with barred ground at the cost of any other ground.
    pub tally: f32,
    /// The direction to walk in, which is where the front came from. It has any length, and is zero inside an exit.
    pub direction: Vec2,
    pub reached: Reached,
    pub source: Source,
}

/// The exit from which the front came to a node. `repr(packed)` makes an `Arrival` a fifth smaller.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub struct Source {
    pub exit: u16,
    /// How surely the node leads to `exit`: 1 where the front starts, falling to 0 where two exits' fronts meet.
    lead: f32,
}

impl Source {
    /// The exit that a point between two nodes leads to, where `share` is the weight of the node `other`. Simply taking
    /// the nearer node's exit would spread exits along the mesh's axes, and not along the routes.
    fn blend(self, other: Self, share: f32) -> Self {
        let (own, theirs) = ((1.0 - share) * self.lead, share * other.lead);
        let lead = if self.exit == other.exit { own + theirs } else { (own - theirs).abs() };
        Self { exit: if own >= theirs { self.exit } else { other.exit }, lead }
    }
}

impl Arrival {
    pub const UNREACHED: Self = Self {
        remaining: f64::INFINITY,
        tally: 0.0,
        direction: Vec2::ZERO,
        reached: Reached::Never,
        source: Source { exit: NO_EXIT, lead: 0.0 },
    };

    /// Where a front starts: on the goal with this index.
    pub(super) fn on_goal(goal: usize) -> Self {
        Self { remaining: 0.0, source: Source { exit: goal as u16, lead: 1.0 }, ..Self::UNREACHED }
    }
}

/// What hinders the people of one route, at each node and each link of the mesh.
pub struct Hindrances {
    radius: f64,
    spots: Vec<Spot>,
    /// The links through gaps that are too narrow for the body.
    narrow: Vec<(usize, usize)>,
    /// For each node, a bit for each link that is too narrow or crosses a shut door.
    cuts: Vec<u8>,
}

impl Hindrances {
    pub fn new(planner: Planner<'_>, route: &Route) -> Self {
        let Planner { mesh, terrain, obstruction, .. } = planner;
        let narrow = gaps::narrow_links(planner, route.radius);
        Self {
            radius: route.radius,
            spots: terrain.spots(mesh, obstruction, route.means),
            cuts: gaps::cut(mesh, narrow.iter().copied().chain(terrain.shut_links(obstruction, route.means.access))),
            narrow,
        }
    }

    /// Whether a node lies on ground that routes may only lead out of.
    pub fn bars(&self, node: u32) -> bool {
        self.spots.get(node as usize).is_some_and(|spot| spot.is_barred)
    }
}

/// Marches over the whole site from a route's goals.
pub fn march(planner: Planner<'_>, route: &Route) -> (Vec<Arrival>, Rides) {
    let (Planner { mesh, terrain, obstruction, .. }, hindrances) = (planner, Hindrances::new(planner, route));
    let only_doors = gaps::cut(mesh, terrain.shut_links(obstruction, route.means.access));
    let mut front = Front::new(planner, &hindrances);
    front.last_resorts = (!route.means.takes_lifts).then(Vec::new);
    route.goals.iter().for_each(|&goal| front.seed(goal));
    front.advance();
    front.queue.extend(front.last_resorts.take().into_iter().flatten());
    front.advance();
    front.lead_out_of_barred_ground(route);
    (front.phase, front.cuts) = (Phase::Squeezed, &only_doors);
    let at_gaps = gaps::cut(mesh, hindrances.narrow.iter().copied());
    front.resume((0..).zip(at_gaps).filter(|&(_, cuts)| cuts != 0).map(|(node, _)| node));
    (front.arrivals, front.lifts.rides)
}

/// The phases of a march, in their order. The front enters first the ground that routes may use, then the ground that
/// they may only lead out of, and last the gaps that are too narrow for the body.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Open,
    Barred,
    Squeezed,
}

pub(super) struct Front<'a> {
    planner: Planner<'a>,
    radius: f64,
    spots: &'a [Spot],
    cuts: &'a [u8],
    pub arrivals: Vec<Arrival>,
    /// For each node, whether the front may enter it. Empty if the front may go anywhere, and only then does it ride
    /// lifts.
    pub fence: Vec<bool>,
    queue: BinaryHeap<Key>,
    phase: Phase,
    lifts: Lifts<'a>,
    /// For people who avoid lifts: the lift rides, which are put off until the front has gone everywhere on foot.
    last_resorts: Option<Vec<Key>>,
}

/// An entry of the front's queue: the bits of the cost as f32, then the node's number, so that ties break the same way
/// on every run. Cabins are numbered after the last node.
type Key = Reverse<u64>;

fn key(remaining: f64, node: u32) -> Key {
    Reverse(u64::from((remaining as f32).to_bits()) << 32 | u64::from(node))
}

/// The costs of one metre of route at a node: what it adds to `Arrival::remaining`, and to `Arrival::tally`.
type Rates = (f64, f32);

impl Arrival {
    /// The costs and direction at an earlier point of the route, from which the vector `way` leads to this one's point.
    fn before(self, way: DVec2, (slowness, tallied): Rates) -> Self {
        let length = way.length();
        Self {
            remaining: self.remaining + slowness * length,
            tally: self.tally + tallied * length as f32,
            direction: way.as_vec2(),
            ..self
        }
    }
}

impl<'a> Front<'a> {
    pub fn new(planner: Planner<'a>, hindrances: &'a Hindrances) -> Self {
        Self {
            planner,
            radius: hindrances.radius,
            spots: &hindrances.spots,
            cuts: &hindrances.cuts,
            arrivals: vec![Arrival::UNREACHED; planner.mesh.nodes.len()],
            fence: Vec::new(),
            queue: BinaryHeap::new(),
            phase: Phase::Open,
            lifts: Lifts::new(planner),
            last_resorts: None,
        }
    }

    fn spot(&self, node: u32) -> Spot {
        self.spots.get(node as usize).copied().unwrap_or(Spot::LEVEL)
    }

    fn position(&self, node: u32) -> DVec2 {
        self.planner.mesh.nodes[node as usize].position()
    }

    fn is_settled(&self, node: u32) -> bool {
        node != NO_NODE && self.arrivals[node as usize].reached != Reached::Never
    }

    fn is_open(&self, node: u32) -> bool {
        let clearance = self.planner.mesh.nodes[node as usize].clearance;
        clearance > CLOSED_WITHIN
            && self.fence.get(node as usize) != Some(&false)
            && self.spot(node).is_barred == (self.phase == Phase::Barred)
            && (self.phase != Phase::Squeezed || f64::from(clearance) < self.radius)
    }

    fn allows(&self, node: u32, from: u32, way: DVec2) -> bool {
        self.spots.is_empty() || [node, from].iter().all(|&end| self.spot(end).one_way.as_dvec2().dot(way) > -1e-6)
    }

    fn rates(&self, node: u32) -> Rates {
        let depth = Mesh::clearance_range(self.radius) - f64::from(self.planner.mesh.nodes[node as usize].clearance);
        let free = f64::from(self.spot(node).slowness) / (1.0 - SLOWDOWN * (depth / SLOW_BAND).clamp(0.0, 1.0).powi(2));
        let barred = BARRED_SLOWNESS * free / f64::from(self.spot(node).slowness);
        (if self.phase == Phase::Barred { barred } else { free }, free as f32)
    }

    fn offer(&mut self, node: u32, offer: Arrival) {
        let is_too_deep = self.spot(node).is_impassable && offer.remaining > BARRED_SLOWNESS * DEEPEST_ON_STEPS;
        if offer.remaining < self.arrivals[node as usize].remaining && !is_too_deep {
            self.arrivals[node as usize] = Arrival { reached: Reached::Never, ..offer };
            self.queue.push(key(offer.remaining, node));
        }
    }

    fn seed(&mut self, index: usize) {
        for doorway in self.planner.goals[index].doorways {
            self.seed_doorway(doorway.line, Arrival::on_goal(index));
        }
        self.seed_ground(index);
    }

    /// Starts the front on the ground of the goal with this index.
    pub fn seed_ground(&mut self, index: usize) {
        let Planner { site, tiles, mesh, goals, .. } = self.planner;
        let (goal, range, inside) = (goals[index], SEED_RANGE.max(self.radius), Arrival::on_goal(index));
        let Some(ground) = goal.ground else { return };
        let bounds = ground.bounds().grown(range);
        let reaches =
            Vec::from_iter(ground.triangles.iter().map(|triangle| Rectangle::around(triangle.0).grown(range + 1e-6)));
        // The exit's area starts no front near a doorway. Routes must come to a doorway as they do to a gap in a wall,
        // and not make straight for the ground behind it.
        let is_at_doorway = |point| goal.doorways.iter().any(|doorway| doorway.line.distance(point) < PAST_DOORWAY);
        for (tile, nodes) in tiles.near(bounds).map(|tile| (tiles.all[tile], mesh.nodes_of(tile))) {
            let Rectangle { min, max } = tile.rectangle();
            let near = ground
                .triangles
                .iter()
                .zip(&reaches)
                .filter(|(_, reach)| (reach.min.cmple(max) & reach.max.cmpge(min)).all());
            for (triangle, _) in near.filter(|(triangle, _)| triangle.distance_to_rectangle(tile.rectangle()) <= range)
            {
                for &node in nodes {
                    let (position, target) = (self.position(node), triangle.closest(self.position(node)));
                    let distance = position.distance(target);
                    if distance <= range
                        && self.is_open(node)
                        && !is_at_doorway(position)
                        && !self.is_settled(node)
                        && !site.walls.hide(position, target)
                        // An exit's edge may lie on a wall, so a node inside that wall could pass the test of sight.
                        && site.walls.enclose(position)
                    {
                        let way = if distance > 1e-6 { target - position } else { DVec2::ZERO };
                        if self.allows(node, node, way) {
                            self.offer(node, inside.before(way, self.rates(node)));
                        }
                    }
                }
            }
        }
    }

    /// Starts the front at the nodes just before a doorway's `line`. Each aims at a point beyond the line and clear of
    /// the jambs, so that people walk through the doorway as through any gap in a wall.
    pub fn seed_doorway(&mut self, line: Segment, beyond: Arrival) {
        if line.along().length() <= 2.0 * self.radius + gaps::PLAY {
            return;
        }
        let Planner { tiles, mesh, .. } = self.planner;
        let inset = (self.radius + JAMB_CLEARANCE).min(line.along().length() / 2.0 - 1e-3);
        let aims = line.stretched(-inset).moved(-JAMB_CLEARANCE * line.normal());
        let is_in_it = |point| (0.0..SEED_RANGE).contains(&line.ahead(point)) && line.is_abreast(point, 0.0);
        for node in mesh.nodes_in(tiles, line.bounds().grown(SEED_RANGE), is_in_it) {
            let way = aims.closest(self.position(node)) - self.position(node);
            if self.is_open(node) && !self.is_settled(node) && self.allows(node, node, way) {
                let arrival = beyond.before(way, self.rates(node));
                self.offer(node, arrival);
            }
        }
    }

    fn advance(&mut self) {
        while let Some(Reverse(key)) = self.queue.pop() {
            let node = key as u32;
            if let Some(cabin) = (node as usize).checked_sub(self.arrivals.len()) {
                self.board(cabin);
            } else if !self.is_settled(node) {
                let is_squeezed = self.phase == Phase::Squeezed;
                self.arrivals[node as usize].reached = if is_squeezed { Reached::BySqueezing } else { Reached::Freely };
                self.spread(node);
            }
        }
    }

    /// Marches on from each of `nodes` that is already settled, which means that its cost is final.
    pub fn resume(&mut self, nodes: impl IntoIterator<Item = u32>) {
        for node in nodes {
            if self.is_settled(node) {
                self.spread(node);
            }
        }
        self.advance();
    }

    /// Marches into barred ground, so that someone who is caught on closed ground, or has ridden a lift, takes the
    /// shortest way off that ground.
    fn lead_out_of_barred_ground(&mut self, route: &Route) {
        let nodes = || (0..self.spots.len() as u32).filter(|&node| self.spot(node).is_barred && !self.is_settled(node));
        let barred: Vec<_> = nodes().collect();
        if barred.is_empty() {
            return;
        }
        let Planner { mesh, terrain, .. } = self.planner;
        let leaps = barred.iter().filter_map(|node| terrain.leaps.get(node)).flatten().map(|leap| leap.node);
        let around = barred.iter().flat_map(|&node| mesh.nodes[node as usize].links).chain(leaps);
        let around: Vec<_> = around.filter(|&node| self.is_settled(node)).collect();
        self.phase = Phase::Barred;
        route.goals.iter().for_each(|&goal| self.seed(goal));
        self.resume(around);
        for node in barred {
            self.arrivals[node as usize].remaining = self.arrivals[node as usize].tally.into();
        }
    }

    fn board(&mut self, index: usize) {
        let Some(ride) = self.lifts.board(index) else { return };
        let Planner { mesh, terrain, .. } = self.planner;
        let cabin = &terrain.cabins[index];
        let inside =
            terrain.nodes_of(cabin.surface).iter().filter(|&&node| mesh.nodes[node as usize].clearance > CLOSED_WITHIN);
        for &node in inside.clone() {
            let direction = (cabin.centre - self.position(node)).as_vec2();
            self.arrivals[node as usize] = Arrival { direction, reached: Reached::Freely, ..ride };
        }
        inside.for_each(|&node| self.spread(node));
    }

    /// Updates every node that can take its time from the settled node `from`.
    fn spread(&mut self, from: u32) {
        let Planner { mesh, terrain, .. } = self.planner;
        let (node, arrival) = (&mesh.nodes[from as usize], self.arrivals[from as usize]);
        let hanging = if node.feeds_hanging { mesh.fed[&from].as_slice() } else { &[] };
        for &next in node.links.iter().chain(hanging) {
            if next == NO_NODE || self.is_settled(next) {
                continue;
            }
            if self.is_open(next) {
                self.update(next, from);
            } else if self.spot(next).cabin != NO_CABIN && self.phase == Phase::Open && self.fence.is_empty() {
                self.reach_cabin(next, from);
            }
        }
        for leap in if self.spot(from).leaps { terrain.leaps[&from].as_slice() } else { &[] } {
            let fits = leap.width_m >= 2.0 * self.radius + gaps::PLAY;
            if fits && !self.is_settled(leap.node) && self.is_open(leap.node) && self.allows(leap.node, from, leap.way)
            {
                self.offer(leap.node, arrival.before(leap.way, self.rates(leap.node)));
            }
        }
    }

    fn reach_cabin(&mut self, node: u32, from: u32) {
        // The cabin is reached only if no wall of the lift's shaft and no shut door lies between `from` and `node`.
        let is_reached =
            self.planner.mesh.nodes[node as usize].clearance > CLOSED_WITHIN && self.ring(node).0.contains(&from);
        let (cabin, arrival) = (self.spot(node).cabin, self.arrivals[from as usize]);
        if is_reached && !self.lifts.is_second_best(cabin, arrival) {
            for (cabin, cost) in self.lifts.reach(cabin, arrival) {
                let key = key(cost, self.arrivals.len() as u32 + u32::from(cabin));
                match &mut self.last_resorts {
                    Some(later) => later.push(key),
                    None => self.queue.push(key),
                }
            }
        }
    }

    /// A node's neighbours, anticlockwise, with `NO_NODE` where a link is cut, and the number of entries in use.
    fn ring(&self, node: u32) -> ([u32; 5], usize) {
        let (mut ring, mut count) = ([NO_NODE; 5], 0);
        for (direction, link) in self.planner.mesh.nodes[node as usize].links.into_iter().enumerate() {
            if link == NO_NODE
                && let Some(corners) = self.planner.mesh.hanging.get(&node)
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

    /// Lowers the cost of `node` if a straight way is quicker: to `from`, or to the line between `from` and an adjacent
    /// neighbour whose cost is final. Among square cells this is the usual upwind scheme.
    fn update(&mut self, node: u32, from: u32) {
        let (ring, count) = self.ring(node);
        let Some(index) = ring[..count].iter().position(|&member| member == from) else { return };
        let way_to = |other: u32| self.position(other) - self.position(node);
        let (rates @ (slowness, _), start, known) = (self.rates(node), way_to(from), self.arrivals[from as usize]);
        let mut best = self.allows(node, from, start).then(|| known.before(start, rates));
        for beside in [ring[(index + 1) % count], ring[(index + count - 1) % count]] {
            if !self.is_settled(beside) {
                continue;
            }
            let ((along, length), other) =
                ((way_to(beside) - start).normalize_and_length(), self.arrivals[beside as usize]);
            let slope = (other.remaining - known.remaining) / length;
            if slope.abs() < slowness {
                // Snell's law gives the point between `from` and `beside` at which the cost of walking there from
                // `node`, plus the cost from there to the goal, is least.
                let height = along.perp_dot(start).abs();
                let best_point = -start.dot(along) - height * slope / (slowness * slowness - slope * slope).sqrt();
                let distance = best_point.clamp(0.0, length);
                let (way, share) = (start + along * distance, (distance / length) as f32);
                let between = Arrival {
                    remaining: known.remaining + slope * distance,
                    tally: known.tally + share * (other.tally - known.tally),
                    source: known.source.blend(other.source, share),
                    ..known
                };
                let offer = between.before(way, rates);
                if best.is_none_or(|best| offer.remaining < best.remaining)
                    && self.allows(node, from, way)
                    && self.allows(node, beside, way)
                {
                    best = Some(offer);
                }
            }
        }
        best.into_iter().for_each(|best| self.offer(node, best));
    }
}
