//! The vision heuristics, at a step in which people choose their way.

use glam::DVec2;

use super::{Agent, View, fan, first_touch};

const STEP_S: f64 = 0.05;
const RELAXATION_S: f64 = 0.5;

fn choose(me: &Agent, view: &View<'_>) -> DVec2 {
    let range = me.remaining.min(8.0);
    let is_in_view = |(offset, _): &(DVec2, &Agent)| me.direction.angle_to(*offset).abs() <= 75f64.to_radians();
    let mut best = (f64::INFINITY, DVec2::ZERO);
    for way in fan(me.direction) {
        let before = |(offset, other): (DVec2, &Agent)| match me.radius + other.radius {
            contact if offset.length() > contact => {
                me.speed * first_touch(offset, other.velocity - me.speed * way, contact)
            }
            _ if way.angle_to(offset).abs() <= (other.radius / offset.length()).min(1.0).asin() => 0.0,
            _ => f64::INFINITY,
        };
        let walls = view.free_length(me.position, way, me.radius).min(range);
        let free = view.within(me, 8.0).filter(is_in_view).map(before).fold(walls, f64::min);
        let cost = (free * way).distance_squared(range * me.direction);
        if cost < best.0 - 1e-4 {
            best = (cost, me.speed.min(free / RELAXATION_S) * way);
        }
    }
    best.1
}

pub fn step(me: &Agent, view: &View<'_>) -> Agent {
    let wanted = if me.stands() { DVec2::ZERO } else { choose(me, view) };
    let people =
        view.within(me, 1.0).map(|(offset, other)| (me.radius + other.radius - offset.length(), -offset.normalize()));
    let walls = view.contacts(me.position).into_iter().map(|wall| (me.radius - wall.distance, wall.normal));
    let push: DVec2 = people.chain(walls).map(|(depth, normal)| 5000.0 / 80.0 * depth.max(0.0) * normal).sum();
    me.moved(me.velocity + STEP_S * ((wanted - me.velocity) / RELAXATION_S + push), STEP_S)
}
