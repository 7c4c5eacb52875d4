//! The walker, for both profiles.

use glam::DVec2;

use super::{Agent, Contact, View};

const DT: f64 = 0.05;
const FAN_DEGREES: [f64; 11] = [0.0, -12.0, 12.0, -25.0, 25.0, -45.0, 45.0, -70.0, 70.0, -100.0, 100.0];

/// The parameters in which the profiles differ.
pub struct Profile {
    time_gap: f64,
    side_reach: f64,
    press: f64,
    dodge_others: f64,
}

pub const ADULTS: Profile = Profile { time_gap: 0.89, side_reach: 0.39, press: 1.2, dodge_others: 0.22 };
pub const DESIGN: Profile = Profile { time_gap: 0.95, side_reach: 0.6, press: 0.23, dodge_others: 0.05 };

/// How much farther apart two bodies touch than those that the model was fitted for.
fn bulk(me: &Agent, other: &Agent) -> f64 {
    positive(me.radius + other.radius - 0.3)
}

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

fn risk(profile: &Profile, me: &Agent, other: &Agent, heading: DVec2) -> f64 {
    let (offset, oncoming) = (other.position - me.position, positive(-me.direction.dot(other.direction)));
    if offset.dot(me.heading) <= 0.0 && offset.dot(me.direction) <= 0.0 {
        return 0.0;
    }
    let urge = if other.stands() { 3.0 } else { profile.dodge_others + (1.0 - profile.dodge_others) * oncoming };
    let weight = urge * (2.0 * (1.0 - offset.length_squared() / (2.5 + bulk(me, other)).powi(2))).min(1.0);
    let seen = offset + 0.12 * oncoming * me.direction.perp();
    let closing = me.speed * heading - other.velocity;
    let approach = positive(seen.dot(closing));
    let time = approach / (closing.length_squared() + 1e-4);
    let miss =
        (seen.length_squared() - time * approach) / seen.length_squared().clamp(1e-4, (0.53 + bulk(me, other)).powi(2));
    weight * positive(1.0 - miss) * positive(1.0 - time / 1.8)
}

fn gap_speed(profile: &Profile, me: &Agent, other: &Agent, time_gap: f64) -> f64 {
    let offset = other.position - me.position;
    let in_the_way = 1.0
        - offset.perp_dot(me.heading).abs()
            / (0.3 + bulk(me, other) + (profile.side_reach - 0.3) * positive(me.direction.dot(other.direction)));
    if offset.dot(me.heading) <= 0.0 || in_the_way <= 0.0 {
        return f64::INFINITY;
    }
    let creep = if goes_first(me, other) { 0.3 } else { 0.0 };
    (positive(offset.length() - me.radius - other.radius) / (in_the_way * time_gap)).max(creep)
}

fn choose(profile: &Profile, me: &Agent, near: &[&Agent], wall: Contact, care: f64) -> DVec2 {
    let cost = |heading: DVec2| {
        let risks: f64 = near.iter().map(|other| risk(profile, me, other, heading)).sum();
        let into_wall =
            1.3 * (1.0 - (wall.distance - me.radius) / 0.3).clamp(0.0, 1.0) * positive(-heading.dot(wall.normal));
        (1.0 - heading.dot(me.direction)) + 0.7 * (1.0 - heading.dot(me.heading)) + care * risks + into_wall
    };
    let fan = FAN_DEGREES.map(|degrees| DVec2::from_angle(degrees.to_radians()).rotate(me.direction));
    fan.into_iter()
        .chain([me.heading])
        .reduce(|best, next| if cost(next) < cost(best) - 1e-4 { next } else { best })
        .unwrap()
}

pub fn step(profile: &Profile, me: &Agent, view: &View<'_>) -> Agent {
    let near: Vec<_> =
        view.others.iter().filter(|other| other.position.distance(me.position) < 2.5 + bulk(me, other)).collect();
    let wall = view.contacts(me.position)[0];
    let (care, shyness) = (
        (me.headway / 0.15 - 1.0).clamp(0.0, 1.0),
        positive(1.0 - (wall.distance - positive(me.radius - 0.15)) / 0.41),
    );

    let (mut soft, mut hard) = (DVec2::ZERO, DVec2::ZERO);
    for other in &near {
        let ((towards, distance), first) =
            ((other.position - me.position).normalize_and_length(), goes_first(me, other));
        let heed = if first && towards.dot(me.direction) > 0.0 { care } else { 1.0 };
        soft -= profile.press * positive(1.0 - (distance - bulk(me, other)) / 0.8) * heed * towards;
        hard -= positive(me.radius + other.radius - distance) * if first { 0.1 } else { 0.9 } * towards;
    }

    let mut next = *me;
    let mut want = DVec2::ZERO;
    if !me.stands() {
        let chosen = choose(profile, me, &near, wall, care);
        let (sine, cosine) = (me.heading.perp_dot(chosen), me.heading.dot(chosen));
        let urge = if cosine >= 0.0 { sine } else { sine.signum() };
        next.heading = (me.heading + DT * (urge / 0.15).clamp(-4.0, 4.0) * me.heading.perp()).normalize();
        let gaps = near.iter().map(|other| gap_speed(profile, me, other, profile.time_gap * (1.0 + 2.2 * shyness)));
        let speed = gaps.fold(me.speed * positive(cosine).powi(2), f64::min);
        want = (speed * next.heading + soft + 0.5 * shyness * wall.normal).clamp_length_max(me.speed);
    }
    next.velocity += DT * ((want - me.velocity) / 0.25).clamp_length_max(4.0);
    next.position += DT * (next.velocity + (hard / 0.1).clamp_length_max(1.0));
    next.headway =
        if me.stands() { me.speed } else { me.headway + DT * (me.velocity.dot(me.direction) - me.headway) / 6.0 };
    for _ in 0..2 {
        let wall = view.contacts(next.position)[0];
        if wall.distance < me.radius {
            next.position += (me.radius - wall.distance) * wall.normal;
            next.velocity -= next.velocity.dot(wall.normal).min(0.0) * wall.normal;
        }
    }
    next
}
