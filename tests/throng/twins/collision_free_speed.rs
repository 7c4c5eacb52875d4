//! The collision-free speed model, with no cut-off.

use glam::DVec2;

use super::{Agent, View};

pub fn step(me: &Agent, view: &View<'_>) -> Agent {
    if me.stands() {
        return Agent { velocity: DVec2::ZERO, ..*me };
    }
    let gap = |other: &Agent| other.position.distance(me.position) - me.radius - other.radius;
    let from_people =
        view.others.iter().map(|other| 8.0 * (-gap(other) / 0.1).exp() * (me.position - other.position).normalize());
    let from_walls = view
        .contacts(me.position)
        .into_iter()
        .map(|wall| 5.0 * ((me.radius - wall.distance) / 0.02).exp() * wall.normal);
    let heading = (me.direction + from_people.chain(from_walls).sum::<DVec2>()).normalize();

    let is_in_the_way = |other: &&Agent| {
        let offset = other.position - me.position;
        heading.dot(offset) >= 0.0 && heading.perp_dot(offset).abs() <= me.radius + other.radius
    };
    let speed = view.others.iter().filter(is_in_the_way).map(gap).fold(me.speed, f64::min).max(0.0);
    Agent { position: me.position + 0.01 * speed * heading, velocity: speed * heading, heading, ..*me }
}
