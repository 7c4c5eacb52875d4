//! WarpDriver without its noise, for people who are not stuck.

use std::sync::LazyLock;

use glam::{DVec2, DVec3};

use super::{Agent, View};

const STEP_S: f64 = 0.05;
const BLUR: f64 = 0.3;

/// The blurred disc and its slope, by rings and spokes.
fn blurred_disc(distance: f64) -> DVec2 {
    let term = |index: u32| {
        let radius = (f64::from(index / 64) + 0.5) / 200.0;
        let offset =
            DVec2::X * distance - radius * DVec2::from_angle(f64::from(index % 64) / 64.0 * std::f64::consts::TAU);
        radius * (-0.5 * offset.length_squared() / (BLUR * BLUR)).exp() * DVec2::new(1.0, -offset.x / (BLUR * BLUR))
    };
    (0..200 * 64).map(term).sum()
}

fn intrinsic(distance: f64) -> DVec2 {
    static TABLE: LazyLock<Vec<DVec2>> =
        LazyLock::new(|| (0..=255).map(|index| blurred_disc(f64::from(index) / 85.0)).collect());
    let place = 85.0 * distance;
    TABLE
        .get(place as usize..place as usize + 2)
        .map_or(DVec2::ZERO, |ends| ends[0].lerp(ends[1], place.fract()) / TABLE[0].x)
}

/// The probability of meeting them at a point of my path, and its gradient in space and time.
fn cloud(me: &Agent, other: &Agent, time: f64) -> (f64, DVec3) {
    let (heading, speed) = (other.velocity.normalize_or(other.heading), other.velocity.length());
    let offset = me.position + me.speed * time * me.direction - other.position;
    let z = DVec2::new(heading.dot(offset) - speed * time, heading.perp_dot(offset)) / (me.radius + other.radius);
    let (beta, squash) = (1.0 / (1.0 + 0.5 * time), DVec2::new(1.0 / 1.2, 1.2));
    let w = beta * squash * z;
    let field = intrinsic(w.length());
    let c = squash * field.y * w.normalize_or_zero();
    let gradient = (beta * heading.rotate(c)).extend(-0.5 * beta * beta * z.dot(c) - speed * beta * c.x);
    ((field.x * beta * beta).min(0.98), gradient)
}

fn solve(me: &Agent, view: &View<'_>) -> DVec2 {
    let (mut weight, mut typical, mut gradient, mut centre) = (0.0, 0.0, DVec3::ZERO, DVec3::ZERO);
    for time in (0..20).map(|sample| f64::from(sample) * 2.0 / 19.0) {
        let unite = |(p, g): (f64, DVec3), (q, h): (f64, DVec3)| (p + q - p * q, (1.0 - q) * g + (1.0 - p) * h);
        let (p, g) = view.within(me, 7.1).map(|(_, other)| cloud(me, other, time)).fold((0.0, DVec3::ZERO), unite);
        (weight, typical, gradient) = (weight + p, typical + p * p, gradient + p * g);
        centre += p * (me.speed * time * me.direction).extend(time);
    }
    let aim = (centre - 0.5 * typical / weight * gradient) / weight;
    if weight > 1e-3 && aim.z > 1e-9 {
        (aim.truncate() / aim.z).clamp_length_max(me.speed)
    } else {
        me.speed * me.direction
    }
}

pub fn step(me: &Agent, view: &View<'_>) -> Agent {
    if me.stands() {
        return me.moved(DVec2::ZERO, STEP_S);
    }
    let people = view
        .within(me, 7.1)
        .map(|(offset, other)| (3.0 * (me.radius + other.radius) / offset.length(), -offset.normalize()));
    let walls = view.contacts(me.position).into_iter().map(|wall| (3.0 * me.radius / wall.distance, wall.normal));
    let push: DVec2 = people.chain(walls).map(|(ratio, normal)| (ratio - 1.0).max(0.0) * normal).sum();
    let velocity = (solve(me, view) + me.speed * push).clamp_length_max(me.speed);
    me.moved((velocity + velocity.length() * me.heading) / 2.0, STEP_S)
}
