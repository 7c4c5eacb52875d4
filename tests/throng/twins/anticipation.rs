//! The anticipation velocity model, without its random shuffle.

use glam::DVec2;

use super::{Agent, View};

const STEP_S: f64 = 0.01;

/// Someone who will be right ahead is passed on a side drawn by chance, for which `drawn` stands: 1 or -1.
pub fn step(me: &Agent, view: &View<'_>, drawn: f64) -> Agent {
    if me.stands() {
        return me.moved(DVec2::ZERO, STEP_S);
    }
    let is_in_front = |(offset, _): &(DVec2, &Agent)| me.direction.dot(*offset).max(me.heading.dot(*offset)) >= 0.0;
    let swerve = |(offset, other): (DVec2, &Agent)| {
        let gap = offset.length() - me.radius - other.radius - (me.velocity - other.velocity).dot(offset.normalize());
        let strength = 8.0 * (1.0 + (1.0 - me.direction.dot(other.heading)) / 2.0) * (-gap.max(0.0) / 0.1).exp();
        let side = me.direction.perp_dot(offset + other.velocity);
        -strength * if side.abs() < 1e-3 { drawn } else { side.signum() } * me.direction.perp()
    };
    let wanted = (me.direction + view.within(me, 3.0).filter(is_in_front).map(swerve).sum::<DVec2>()).normalize();
    let mut heading =
        if me.direction.dot(me.heading) < 0.0 { wanted } else { me.heading.lerp(wanted, STEP_S / 0.3).normalize() };

    let gap = |(offset, other): (DVec2, &Agent)| {
        let contact = me.radius + other.radius + 0.02;
        (heading.dot(offset) >= 0.0 && heading.perp_dot(offset).abs() <= contact).then(|| offset.length() - contact)
    };
    let speed = view.within(me, f64::MAX).filter_map(gap).map(|gap| gap / 1.06).fold(me.speed, f64::min).max(-0.01);
    for wall in view.contacts(me.position) {
        if wall.distance <= me.radius + 0.1 && heading.dot(wall.normal) < 0.0 {
            heading = (heading.reject_from(wall.normal) + 0.3 * wall.normal).normalize();
        }
    }
    Agent { heading, ..me.moved(speed * heading, STEP_S) }
}
