//! Steering with its default rules, and flocking, before any collisions.

use glam::DVec2;

use super::{Agent, View};

const STEP_S: f64 = 0.05;
const MOST_ACCELERATION: f64 = 5.0;

fn matching(me: &Agent, velocity: DVec2) -> DVec2 {
    ((velocity - me.velocity) / 0.25).clamp_length_max(MOST_ACCELERATION)
}

fn off_walls(me: &Agent, view: &View<'_>, margin: f64) -> DVec2 {
    let wall = view.contacts(me.position)[0];
    MOST_ACCELERATION * (1.0 - (wall.distance - me.radius) / margin).clamp(0.0, 1.0) * wall.normal
}

fn off_people(me: &Agent, view: &View<'_>) -> DVec2 {
    let threat = |(offset, other): (DVec2, &Agent)| {
        let (contact, relative) = (me.radius + other.radius, other.velocity - me.velocity);
        let time = -offset.dot(relative) / relative.length_squared();
        let miss = offset + time * relative;
        match offset.length() - contact {
            gap if gap < 0.0 => Some((gap, offset)),
            _ => (time > 0.0 && time < 3.0 && miss.length() < contact).then_some((time, miss)),
        }
    };
    let worst = view.within(me, 5.0).filter_map(threat).min_by(|a, b| a.0.total_cmp(&b.0));
    worst.map_or(DVec2::ZERO, |(_, towards)| -MOST_ACCELERATION * towards.normalize())
}

fn queueing(me: &Agent, view: &View<'_>) -> DVec2 {
    let leaders = view.within(me, 2.0).filter(|(offset, other)| {
        let is_in_the_way =
            me.heading.dot(*offset) > 0.0 && me.heading.perp_dot(*offset).abs() < me.radius + other.radius;
        is_in_the_way && me.heading.dot(other.velocity) >= 0.0
    });
    leaders.min_by(|a, b| a.0.length().total_cmp(&b.0.length())).map_or(DVec2::ZERO, |(offset, leader)| {
        matching(me, me.velocity.clamp_length_max((offset.length() - me.radius - leader.radius).max(0.0) / 0.8))
    })
}

fn accelerated(me: &Agent, acceleration: DVec2) -> Agent {
    let acceleration =
        if me.stands() { matching(me, DVec2::ZERO) } else { acceleration.clamp_length_max(MOST_ACCELERATION) };
    me.moved((me.velocity + STEP_S * acceleration).clamp_length_max(me.speed), STEP_S)
}

/// The default rules in their order, each with its weight.
fn rules(me: &Agent, view: &View<'_>) -> [DVec2; 4] {
    [
        0.3 * off_walls(me, view, 0.3),
        0.5 * off_people(me, view),
        3.0 * queueing(me, view),
        matching(me, me.speed * me.direction),
    ]
}

pub fn by_weight(me: &Agent, view: &View<'_>) -> Agent {
    accelerated(me, rules(me, view).into_iter().sum())
}

pub fn by_priority(me: &Agent, view: &View<'_>) -> Agent {
    accelerated(me, rules(me, view).into_iter().find(|rule| rule.length() > 0.01).unwrap_or_default())
}

pub fn by_budget(me: &Agent, view: &View<'_>) -> Agent {
    let grant = |left: &mut f64, rule: DVec2| {
        let granted = rule.clamp_length_max(*left);
        *left = (*left - granted.length()).max(0.0);
        Some(granted)
    };
    accelerated(me, rules(me, view).into_iter().scan(MOST_ACCELERATION, grant).sum())
}

pub fn flocking(me: &Agent, view: &View<'_>) -> Agent {
    let rule = |radius: f64, cone: f64, term: &dyn Fn(DVec2, &Agent) -> DVec2| {
        let counts = |offset: DVec2| offset.length() < 3.0 * me.radius || me.heading.dot(offset.normalize()) > cone;
        let counted = view.within(me, radius).filter(|(offset, _)| counts(*offset));
        counted.map(|(offset, other)| term(offset, other)).sum::<DVec2>().normalize_or_zero()
    };
    let flock = 2.4 * rule(1.0, -0.707, &|offset, _| -offset / offset.length_squared())
        + 1.6 * rule(1.5, 0.7, &|_, other| other.heading - me.heading)
        + 1.6 * rule(1.8, -0.15, &|offset, _| offset);
    accelerated(me, flock + matching(me, me.speed * me.direction) + off_walls(me, view, 0.1))
}
