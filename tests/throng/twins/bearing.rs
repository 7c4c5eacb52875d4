//! Steering by bearing angles.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

use super::{Agent, View, fan};

const STEP_S: f64 = 0.05;
const WALL_SIGHT: f64 = 0.5;

/// Each point has its offset, its velocity and the distance at which I touch it.
fn points(me: &Agent, view: &View<'_>) -> Vec<(DVec2, DVec2, f64)> {
    let seen = view.within(me, 8.0).filter(|(offset, _)| me.heading.angle_to(*offset).abs() <= 75f64.to_radians());
    let of_people = seen.flat_map(|(offset, other)| {
        let contact = me.radius + other.radius;
        [-1.0, 0.0, 1.0].map(|side| (offset + side * contact * offset.normalize().perp(), other.velocity, contact))
    });
    let hits = fan(me.heading).map(|way| (way, view.free_length(me.position, way, 0.0)));
    let of_walls = hits.filter(|&(_, free)| free < WALL_SIGHT).map(|(way, free)| (free * way, DVec2::ZERO, me.radius));
    of_people.chain(of_walls).collect()
}

pub fn step(me: &Agent, view: &View<'_>) -> Agent {
    if me.stands() {
        return me.moved(DVec2::ZERO, STEP_S);
    }
    let (mut right, mut left, mut soonest) = (f64::INFINITY, f64::NEG_INFINITY, f64::INFINITY);
    for (point, velocity, contact) in points(me, view) {
        let relative = velocity - me.velocity;
        let closing = -relative.dot(point.normalize());
        let time = (point.length() - contact).max(0.001) / closing;
        let (rate, threshold) =
            (point.perp_dot(relative) / point.length_squared(), (0.6 * time.powf(-1.5)).min(FRAC_PI_2));
        if closing > 1e-6 && time < 10.0 && rate.abs() < threshold {
            (right, left) = (right.min(rate - threshold), left.max(rate + threshold));
            soonest = if me.heading.perp_dot(point) * rate <= 1e-6 { soonest.min(time) } else { soonest };
        }
    }
    let (astray, goal_rate) =
        (me.heading.angle_to(me.direction), me.velocity.perp_dot(me.direction) / me.remaining.min(8.0));
    let nearer_to = |rate: f64| if (right - rate).abs() <= (left - rate).abs() + 1e-6 { right } else { left };
    let turn = match () {
        () if right.is_infinite() || astray.abs() > 60f64.to_radians() => astray / 0.5,
        () if goal_rate.abs() < 0.1 => nearer_to(0.0),
        () if right < goal_rate && goal_rate < left => nearer_to(goal_rate),
        () => goal_rate,
    };
    let heading = me.heading.rotate(DVec2::from_angle(STEP_S * turn.clamp(-FRAC_PI_2, FRAC_PI_2)));
    let share = if soonest < 3.0 { 1.0 - (-0.4 * soonest * soonest).exp() } else { 1.0 };
    Agent { heading, ..me.moved(me.speed * share * heading, STEP_S) }
}
