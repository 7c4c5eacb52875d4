//! Social force and its power-law variant, with the friction cap.

use glam::DVec2;

use super::{Agent, View};

const DT: f64 = 0.01;
const MASS: f64 = 80.0;
const RANGE: f64 = 0.08;

fn contact_force(normal: DVec2, overlap: f64, slip: DVec2, strength: f64) -> DVec2 {
    let repulsion = if overlap > -10.0 * RANGE { strength * (overlap / RANGE).exp() } else { 0.0 };
    let friction = (2.4e5 * overlap.max(0.0)).min(MASS / (6.0 * DT));
    (repulsion + 1.2e5 * overlap.max(0.0)) * normal + friction * slip.project_onto(normal.perp())
}

fn anticipation(me: &Agent, other: &Agent) -> DVec2 {
    let (apart, closing) = (me.position - other.position, me.velocity - other.velocity);
    let (a, b, c) =
        (closing.length_squared(), -apart.dot(closing), apart.length_squared() - (me.radius + other.radius).powi(2));
    let discriminant = b * b - a * c;
    if c <= 0.0 || b <= 0.0 || a < 1e-8 || discriminant <= 1e-8 || apart.length() >= 5.0 {
        return DVec2::ZERO;
    }
    let time = (b - discriminant.sqrt()) / a;
    let energy = 1.5 * (-time / 3.0).exp() / time.powi(2);
    let push = -energy / a * (2.0 / time + 1.0 / 3.0) * (closing - (a * apart + b * closing) / discriminant.sqrt());
    push * (1e4 / push.abs().max_element()).min(1.0)
}

fn advance(me: &Agent, view: &View<'_>, strength: f64, anticipated: DVec2) -> Agent {
    let from_people = view.others.iter().map(|other| {
        let (normal, distance) = (me.position - other.position).normalize_and_length();
        contact_force(normal, me.radius + other.radius - distance, other.velocity - me.velocity, strength)
    });
    let from_walls = view
        .contacts(me.position)
        .into_iter()
        .map(|wall| contact_force(wall.normal, me.radius - wall.distance, -me.velocity, 2000.0));
    let acceleration = (me.speed * me.direction - me.velocity) / 0.5
        + anticipated
        + from_people.chain(from_walls).sum::<DVec2>() / MASS;
    let velocity = (me.velocity + DT * acceleration).clamp_length_max(5.0);
    Agent { position: me.position + DT * velocity, velocity, ..*me }
}

pub fn step(me: &Agent, view: &View<'_>) -> Agent {
    advance(me, view, 2000.0, DVec2::ZERO)
}

pub fn step_by_power_law(me: &Agent, view: &View<'_>) -> Agent {
    advance(me, view, 0.0, view.others.iter().map(|other| anticipation(me, other)).sum::<DVec2>().clamp_length_max(5.0))
}
