//! The walker, for each manner.

use glam::{DVec2, FloatExt};

use super::{Agent, Contact, View};

const DT: f64 = 0.1;
const SURVEY_INTERVAL: f64 = 0.2;
const FAN_DEGREES: [f64; 11] = [0.0, -12.0, 12.0, -25.0, 25.0, -45.0, 45.0, -70.0, 70.0, -100.0, 100.0];

/// The parameters in which the profiles differ.
pub struct Profile {
    time_gap: f64,
    side_reach: f64,
    side_reach_others: f64,
    standing_gap: f64,
    closing_up: f64,
    merge_gain: f64,
    opening_time: f64,
    oncoming_slowing: f64,
    most_cramp: f64,
    dodge_others: f64,
    wall_time_gap: f64,
    squeeze_width: f64,
    specific_flow: Option<f64>,
}

pub const ADULTS: Profile = Profile {
    time_gap: 0.79,
    side_reach: 0.62,
    side_reach_others: 0.27,
    standing_gap: 0.0,
    closing_up: 0.45,
    merge_gain: 3.3,
    opening_time: 3.2,
    oncoming_slowing: 0.2,
    most_cramp: 2.8,
    dodge_others: 0.45,
    wall_time_gap: 0.9,
    squeeze_width: 1.79,
    specific_flow: None,
};
pub const DESIGN: Profile = Profile {
    time_gap: 0.63,
    side_reach: 0.8,
    side_reach_others: 0.3,
    standing_gap: 0.086,
    closing_up: 0.25,
    merge_gain: 5.5,
    opening_time: 1.8,
    oncoming_slowing: 0.0,
    most_cramp: 100.0,
    dodge_others: 0.06,
    wall_time_gap: 0.0,
    squeeze_width: 0.0,
    specific_flow: Some(1.36),
};
pub const CHILDREN: Profile = Profile {
    time_gap: 0.47,
    most_cramp: 100.0,
    closing_up: 0.55,
    merge_gain: 5.5,
    opening_time: 1.8,
    wall_time_gap: 0.0,
    squeeze_width: 0.0,
    ..ADULTS
};

/// What someone knows from their last survey, which an agent holds packed into two numbers.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    pub shortfall: f64,
    pub closeness: f64,
    pub choice: usize,
    pub holding_back: f64,
}

impl Findings {
    pub fn of(agent: &Agent) -> Self {
        let (choice, holding) =
            (((agent.speed - agent.headway) / 64.0).round(), ((agent.urge - 0.5) / 2.0).round_ties_even());
        Self {
            shortfall: agent.speed - agent.headway - 64.0 * choice,
            closeness: agent.urge - 2.0 * holding,
            choice: choice as usize,
            holding_back: holding / 255.0,
        }
    }

    fn kept_by(self, agent: Agent) -> Agent {
        let headway = agent.speed - self.shortfall - 64.0 * self.choice as f64;
        Agent { headway, urge: self.closeness + 2.0 * (255.0 * self.holding_back).round(), ..agent }
    }
}

/// How much farther apart two bodies touch than those that the model was fitted for.
fn bulk(me: &Agent, other: &Agent) -> f64 {
    positive(me.radius + other.radius - 0.3)
}

fn positive(value: f64) -> f64 {
    value.max(0.0)
}

fn share(value: f64) -> f64 {
    value.clamp(0.0, 1.0)
}

fn seen(me: &Agent, other: &Agent) -> DVec2 {
    other.position - me.position + 0.12 * positive(-me.direction.dot(other.direction)) * me.direction.perp()
}

fn sidestep(me: &Agent, other: &Agent) -> DVec2 {
    let (offset, left) = (other.position - me.position, me.direction.perp());
    let strength = 0.5
        * positive(-me.direction.dot(other.direction))
        * positive(1.0 - offset.dot(left).abs() / (0.5 + bulk(me, other)))
        * share(1.0 - (offset.length() - bulk(me, other)) / 1.5);
    if offset.dot(me.direction) > 0.0 { -seen(me, other).dot(left).signum() * strength * left } else { DVec2::ZERO }
}

fn convergence(me: &Agent, other: &Agent, view: &View<'_>) -> f64 {
    let ((towards, distance), left) = ((other.position - me.position).normalize_and_length(), me.direction.perp());
    let clearance = view.contacts(me.position)[0].distance.min(view.contacts(other.position)[0].distance);
    let weight = share((clearance - 0.3) / 0.2)
        * share((me.direction.dot(other.direction) - 0.5) / 0.25)
        * (1.0 - distance / (2.5 + bulk(me, other)));
    if towards.dot(me.direction) > 0.0 { -other.direction.dot(left) * towards.dot(left) * weight } else { 0.0 }
}

/// Half of each gap between cores, with its direction, nearest first.
fn cores(me: &Agent, near: &[&Agent]) -> Vec<(f64, DVec2)> {
    let core = |other: &&Agent| {
        let (towards, distance) = (other.position - me.position).normalize_and_length();
        ((distance - 0.8 * (me.radius + other.radius)) / 2.0, towards)
    };
    let longest_step = (DT * (me.speed.max(me.velocity.length()) + 1.0)).max(0.25);
    let mut cores: Vec<_> = near.iter().map(core).filter(|&(room, _)| room < longest_step).collect();
    cores.sort_by(|a, b| a.0.total_cmp(&b.0));
    cores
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
    let crossing = share(2.0 - 4.0 * me.direction.dot(other.direction).abs());
    let slowness = share(2.0 * (1.0 - me.velocity.dot(me.direction) / me.speed));
    let following = share(4.0 * me.direction.dot(other.direction) - 1.0);
    let straying = share(2.4 - 3.0 * me.heading.dot(me.direction));
    let of_walker = (profile.dodge_others + (1.0 - profile.dodge_others) * oncoming)
        * (1.0 - (crossing * slowness).max(following * straying));
    let urge = if other.stands() { 3.0 } else { of_walker };
    let weight = urge * (2.0 * (1.0 - offset.length_squared() / (2.5 + bulk(me, other)).powi(2))).min(1.0);
    let seen = seen(me, other);
    let closing = me.speed * heading - other.velocity;
    let approach = positive(seen.dot(closing));
    let time = approach / (closing.length_squared() + 1e-4);
    let miss =
        (seen.length_squared() - time * approach) / seen.length_squared().clamp(1e-4, (0.7 + bulk(me, other)).powi(2));
    weight * positive(1.0 - miss) * positive(1.0 - time / 1.8)
}

fn gap_speed(profile: &Profile, me: &Agent, other: &Agent, time_gap: f64, filing: f64) -> f64 {
    let (offset, following) = (other.position - me.position, positive(me.direction.dot(other.direction)));
    let lane =
        profile.side_reach_others + bulk(me, other) + (profile.side_reach - profile.side_reach_others) * following;
    let (aside, in_file) = (offset.perp_dot(me.heading).abs() / lane, filing * following);
    if offset.dot(me.heading) <= 0.0 || aside >= 1.0 {
        return f64::INFINITY;
    }
    let (in_the_way, ahead) = (1.0 - (1.0 - in_file) * aside, offset.length().lerp(offset.dot(me.heading), in_file));
    let creep = if goes_first(me, other) { 0.25 } else { 0.0 };
    let gap = positive(ahead - me.radius - other.radius);
    ((gap - profile.standing_gap).max(gap.min(0.02)) / (in_the_way * time_gap)).max(creep)
}

fn easing_speed(me: &Agent, other: &Agent) -> f64 {
    let apart = me.position.distance(other.position) / (me.radius + other.radius);
    if goes_first(me, other) { f64::INFINITY } else { me.speed * positive(apart - 0.8) / 0.2 }
}

fn fan(me: &Agent, index: usize) -> DVec2 {
    FAN_DEGREES.get(index).map_or(me.heading, |degrees| DVec2::from_angle(degrees.to_radians()).rotate(me.direction))
}

fn choose(profile: &Profile, me: &Agent, near: &[&Agent], wall: Contact, care: f64) -> usize {
    let cost = |index: usize| {
        let heading = fan(me, index);
        // The device rounds each risk to fixed point, which can decide between two headings that are nearly the same.
        let risks: f64 = near.iter().map(|other| (32768.0 * risk(profile, me, other, heading)).round() / 32768.0).sum();
        let into_wall =
            0.7 * (1.0 - (wall.distance - me.radius) / 0.3).clamp(0.0, 1.0) * positive(-heading.dot(wall.normal));
        (1.0 - heading.dot(me.direction)) + 0.65 * (1.0 - heading.dot(me.heading)) + care * risks + into_wall
    };
    (0..=FAN_DEGREES.len()).reduce(|best, next| if cost(next) < cost(best) - 1e-4 { next } else { best }).unwrap()
}

/// The ways to the nearest wall within `range` on the left of the route and on its right.
fn passage(me: &Agent, view: &View<'_>, range: f64) -> [DVec2; 2] {
    [1.0, -1.0].map(|side| {
        let feet = view.obstacles.iter().flat_map(|obstacle| obstacle.ways_to_edges(me.position));
        let near = feet.filter(|foot| foot.length() < range && side * me.direction.perp_dot(*foot) > 0.0);
        near.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(100.0 * side * me.direction.perp())
    })
}

/// The speed along the route at which the flow of the 2 m ahead reaches what the passage carries.
fn speed_at_capacity(specific_flow: f64, me: &Agent, near: &[&Agent], view: &View<'_>) -> f64 {
    let [left, right] = passage(me, view, 2.0);
    let across = (left - right).normalize();
    let fanned = 1.5 * positive(across.perp_dot(left).abs() - 1.3);
    let width: f64 = [left, -right].iter().map(|wall| (across.dot(*wall) - 0.16 + fanned).min(1.35)).sum();
    let piers = [(across, left), (-across, right)].map(|(outwards, wall)| {
        let faces =
            view.obstacles.iter().flat_map(|obstacle| obstacle.ways_to_edges(me.position).zip(obstacle.normals()));
        let far_faces = faces.filter(|(foot, normal)| foot.length() < 2.0 && normal.dot(outwards) > 0.9);
        let depths = far_faces.map(|(foot, _)| outwards.dot(foot - wall)).filter(|&depth| depth > 0.0);
        (outwards, outwards.dot(wall) + fanned + depths.fold(100.0, f64::min) / 2.0)
    });
    let weight = |agent: &Agent| agent.speed.clamp(1.19, 1.7) / agent.speed;
    let flow = |other: &&Agent| {
        let (ahead, aside) = me.direction.with_y(-me.direction.y).rotate(other.position - me.position).into();
        let wall = if aside > 0.0 { left } else { right };
        let side = if other.direction.dot(me.direction) < 0.0 { (wall.length() + 0.1).min(1.35) } else { 1.35 };
        let from_piers = piers.map(|(outwards, middle)| middle - outwards.dot(other.position - me.position));
        let inside = from_piers.into_iter().fold(side - f64::abs(aside), f64::min);
        let nearness = if ahead > 0.0 { share(1.0 - ahead / 2.0) * share((inside + 0.3) / 0.6) } else { 0.0 };
        let sharing = share(2.0 * other.direction.dot(me.direction).abs());
        let turning =
            share((aside.signum() * me.direction.perp_dot(other.direction) - 0.55) / 0.3) * f64::from(ahead > 0.0);
        let enclosure = share(-2.0 * left.normalize().dot(right.normalize()) - 0.2);
        let turned_off = 2.4
            * turning
            * enclosure
            * share(3.5 - left.length() - right.length())
            * share(1.0 - other.position.distance(me.position) / 2.0);
        (nearness * sharing * weight(other) + turned_off) * other.velocity.dot(other.direction).abs()
    };
    (2.0 * (specific_flow * width.max(0.25) - near.iter().map(flow).sum::<f64>()) / weight(me)).max(0.03)
}

fn survey(profile: &Profile, me: &Agent, near: &[&Agent], view: &View<'_>, care: f64, narrowness: f64) -> Findings {
    let last = Findings::of(me);
    let merging = share(profile.merge_gain * near.iter().map(|other| convergence(me, other, view)).sum::<f64>());
    let most = profile.specific_flow.map(|flow| speed_at_capacity(flow, me, near, view));
    let ahead = near.iter().filter(|other| (other.position - me.position).dot(me.direction) > 0.0);
    let oncoming = ahead.map(|other| {
        positive(-me.direction.dot(other.direction))
            * (1.0 - me.position.distance(other.position) / (2.5 + bulk(me, other)))
    });
    let wanted =
        most.map_or(0.0, |most| share(1.0 - most / me.speed)).max(profile.oncoming_slowing * share(oncoming.sum()));
    let opening_time = profile.opening_time * (1.0 + 9.0 * narrowness);
    Findings {
        shortfall: last.shortfall + SURVEY_INTERVAL * (me.speed - me.velocity.dot(me.direction) - last.shortfall) / 6.0,
        closeness: last.closeness
            + SURVEY_INTERVAL * (merging - last.closeness) / if merging > last.closeness { 0.5 } else { opening_time },
        choice: choose(profile, me, near, view.contacts(me.position)[0], care),
        holding_back: last.holding_back + SURVEY_INTERVAL * (wanted - last.holding_back) / 0.5,
    }
}

pub fn step(profile: &Profile, me: &Agent, view: &View<'_>, has_survey: bool) -> Agent {
    let last = Findings::of(me);
    let near: Vec<_> =
        view.others.iter().filter(|other| other.position.distance(me.position) < 2.5 + bulk(me, other)).collect();
    let wall = view.contacts(me.position)[0];
    let (care, shyness) = (
        ((me.speed - last.shortfall) / 0.15 - 1.0).clamp(0.0, 1.0),
        positive(1.0 - (wall.distance - positive(me.radius - 0.15)) / 0.41),
    );

    let (mut soft, mut hard) = (DVec2::ZERO, DVec2::ZERO);
    for other in &near {
        let ((towards, distance), first) =
            ((other.position - me.position).normalize_and_length(), goes_first(me, other));
        let heed = if first && towards.dot(me.direction) > 0.0 { care } else { 1.0 };
        soft -= 0.85 * positive(1.0 - (distance - bulk(me, other)) / 0.68) * heed * towards;
        soft += sidestep(me, other);
        hard -= positive(me.radius + other.radius - distance) * if first { 0.1 } else { 0.9 } * towards;
    }

    let mut next = *me;
    let (mut want, mut findings) = (DVec2::ZERO, Findings::default());
    if !me.stands() {
        let walls = passage(me, view, profile.specific_flow.map_or(profile.squeeze_width, |_| 2.0));
        let squeeze = share((profile.squeeze_width - walls[0].length() - walls[1].length()) / 0.5);
        let enclosure = share(-2.0 * walls[0].angle_to(walls[1]).cos() - 0.2);
        let narrowness = squeeze * enclosure * share((1.1 - walls[0].length() - walls[1].length()) / 0.25);
        let filing = narrowness * share(1.0 - last.closeness / 0.07);
        findings = if has_survey { survey(profile, me, &near, view, care, narrowness) } else { last };
        let chosen = fan(me, findings.choice);
        let (sine, cosine) = (me.heading.perp_dot(chosen), me.heading.dot(chosen));
        let urge = if cosine >= 0.0 { sine } else { sine.signum() };
        let closing_up = profile.closing_up * last.closeness * (1.0 - 0.24 * squeeze);
        let wariness = shyness * (1.0 - squeeze * enclosure);
        let time_gap = profile.time_gap * (1.0 + profile.wall_time_gap * wariness) * (1.0 - closing_up);
        let allowed = near
            .iter()
            .map(|other| gap_speed(profile, me, other, time_gap, filing).min(easing_speed(me, other)))
            .fold(me.speed, f64::min);
        let turning_time = 0.18 + 0.85 * (1.0 - allowed / me.speed);
        next.heading = (me.heading + DT * (urge / turning_time).clamp(-4.0, 4.0) * me.heading.perp()).normalize();
        let most = me.speed * (1.0 - findings.holding_back);
        let cramp = |other: &&Agent| positive(1.0 - (other.position.distance(me.position) - bulk(me, other)) / 0.68);
        let ease = share((profile.most_cramp - near.iter().map(cramp).sum::<f64>()) / 0.4);
        let speed = ease * allowed.min(most).min(me.speed * positive(cosine).powi(2));
        let tightness = share((0.75 - walls[0].length() - walls[1].length()) / 0.35) * enclosure;
        let pressed =
            soft - 0.56 * (1.0 + 0.65 * tightness) * squeeze * positive(soft.dot(me.direction)) * me.direction;
        want = (speed * next.heading + pressed + 0.35 * shyness * wall.normal).clamp_length_max(me.speed);
        want -= positive(want.dot(me.direction) - most) * me.direction;
    }
    next.velocity += DT * ((want - me.velocity) / 0.21).clamp_length_max(4.0);
    let cores = cores(me, &near);
    let slide = |step: DVec2, &(room, towards): &(f64, DVec2)| {
        step - towards * positive(step.dot(towards) - positive(room) + 1.5e-5)
    };
    next.position += cores.iter().take(4).rev().fold(DT * (next.velocity + (hard / 0.13).clamp_length_max(1.0)), slide);
    for _ in 0..2 {
        let wall = view.contacts(next.position)[0];
        if wall.distance < me.radius {
            next.position += (me.radius - wall.distance) * wall.normal;
            next.velocity -= next.velocity.dot(wall.normal).min(0.0) * wall.normal;
        }
    }
    let step = cores.iter().take(4).rev().fold(next.position - me.position, slide);
    let allowed =
        cores.iter().take(4).map(|&(room, towards)| positive(room) / positive(step.dot(towards))).fold(1.0, f64::min);
    next.position =
        me.position + (allowed * step).clamp_length_max(cores.get(4).map_or(1.0, |&(room, _)| room.max(0.002)));
    findings.kept_by(next)
}
