//! The walker, with the `adults` parameters and bodies of 0.15 m.

use glam::DVec2;

use super::{Agent, Contact, View};

const DT: f64 = 0.05;
const RADIUS: f64 = 0.15;
const SIGHT: f64 = 2.5;
const FAN_DEGREES: [f64; 11] = [0.0, -12.0, 12.0, -25.0, 25.0, -45.0, 45.0, -70.0, 70.0, -100.0, 100.0];

fn positive(value: f64) -> f64 {
    value.max(0.0)
}

fn goes_first(me: &Agent, other: &Agent) -> bool {
    let lead = match (me.stands(), other.stands()) {
        (false, true) => 1.0,
        (true, false) => -1.0,
        (true, true) => 0.0,
        _ if me.direction.dot(other.direction) > -0.5 => {
            (me.direction + other.direction).dot(me.position - other.position)
        }
        _ => other.remaining - me.remaining,
    };
    if lead == 0.0 { me.id < other.id } else { lead > 0.0 }
}

fn risk(me: &Agent, other: &Agent, heading: DVec2) -> f64 {
    let (offset, oncoming) = (other.position - me.position, positive(-me.direction.dot(other.direction)));
    if offset.dot(me.heading) <= 0.0 && offset.dot(me.direction) <= 0.0 {
        return 0.0;
    }
    let urge = if other.stands() { 3.0 } else { 0.22 + 0.78 * oncoming };
    let weight = urge * (2.0 * (1.0 - offset.length_squared() / SIGHT.powi(2))).min(1.0);
    let seen = offset + 0.12 * oncoming * me.direction.perp();
    let closing = me.speed * heading - other.velocity;
    let approach = positive(seen.dot(closing));
    let time = approach / (closing.length_squared() + 1e-4);
    let miss = (seen.length_squared() - time * approach) / seen.length_squared().clamp(1e-4, 0.53 * 0.53);
    weight * positive(1.0 - miss) * positive(1.0 - time / 1.8)
}

fn gap_speed(me: &Agent, other: &Agent, time_gap: f64) -> f64 {
    let offset = other.position - me.position;
    let in_the_way =
        1.0 - offset.perp_dot(me.heading).abs() / (0.3 + 0.09 * positive(me.direction.dot(other.direction)));
    if offset.dot(me.heading) <= 0.0 || in_the_way <= 0.0 {
        return f64::INFINITY;
    }
    let creep = if goes_first(me, other) { 0.3 } else { 0.0 };
    (positive(offset.length() - 2.0 * RADIUS) / (in_the_way * time_gap)).max(creep)
}

fn choose(me: &Agent, near: &[&Agent], wall: Contact, care: f64) -> DVec2 {
    let cost = |heading: DVec2| {
        let risks: f64 = near.iter().map(|other| risk(me, other, heading)).sum();
        let into_wall =
            1.3 * (1.0 - (wall.distance - RADIUS) / 0.3).clamp(0.0, 1.0) * positive(-heading.dot(wall.normal));
        (1.0 - heading.dot(me.direction)) + 0.7 * (1.0 - heading.dot(me.heading)) + care * risks + into_wall
    };
    let fan = FAN_DEGREES.map(|degrees| DVec2::from_angle(degrees.to_radians()).rotate(me.direction));
    fan.into_iter()
        .chain([me.heading])
        .reduce(|best, next| if cost(next) < cost(best) - 1e-4 { next } else { best })
        .unwrap()
}

pub fn step(me: &Agent, view: &View<'_>) -> Agent {
    let near: Vec<_> = view.others.iter().filter(|other| other.position.distance(me.position) < SIGHT).collect();
    let wall = view.contacts(me.position)[0];
    let (care, shyness) = ((me.headway / 0.15 - 1.0).clamp(0.0, 1.0), positive(1.0 - wall.distance / 0.41));

    let (mut soft, mut hard) = (DVec2::ZERO, DVec2::ZERO);
    for other in &near {
        let ((towards, distance), first) =
            ((other.position - me.position).normalize_and_length(), goes_first(me, other));
        let heed = if first && towards.dot(me.direction) > 0.0 { care } else { 1.0 };
        soft -= 1.2 * positive(1.0 - distance / 0.8) * heed * towards;
        hard -= positive(2.0 * RADIUS - distance) * if first { 0.1 } else { 0.9 } * towards;
    }

    let mut next = *me;
    let mut want = DVec2::ZERO;
    if !me.stands() {
        let chosen = choose(me, &near, wall, care);
        let (sine, cosine) = (me.heading.perp_dot(chosen), me.heading.dot(chosen));
        let urge = if cosine >= 0.0 { sine } else { sine.signum() };
        next.heading = (me.heading + DT * (urge / 0.15).clamp(-4.0, 4.0) * me.heading.perp()).normalize();
        let gaps = near.iter().map(|other| gap_speed(me, other, 0.89 * (1.0 + 2.2 * shyness)));
        let speed = gaps.fold(me.speed * positive(cosine).powi(2), f64::min);
        want = (speed * next.heading + soft + 0.5 * shyness * wall.normal).clamp_length_max(me.speed);
    }
    next.velocity += DT * ((want - me.velocity) / 0.25).clamp_length_max(4.0);
    next.position += DT * (next.velocity + (hard / 0.1).clamp_length_max(1.0));
    next.headway =
        if me.stands() { me.speed } else { me.headway + DT * (me.velocity.dot(me.direction) - me.headway) / 6.0 };
    for _ in 0..2 {
        let wall = view.contacts(next.position)[0];
        if wall.distance < RADIUS {
            next.position += (RADIUS - wall.distance) * wall.normal;
            next.velocity -= next.velocity.dot(wall.normal).min(0.0) * wall.normal;
        }
    }
    next
}
