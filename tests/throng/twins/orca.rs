//! ORCA without its noise. It tries every corner of the allowed region, so it shares no solver with the shader.

use glam::DVec2;

use super::{Agent, View};

const DT: f64 = 0.1;
const FASTEST: f64 = 2.0;
const SLACK: f64 = 1e-9;

/// Allows the velocities whose part along `normal` is at least `offset`.
#[derive(Debug, Clone, Copy)]
pub struct Constraint {
    pub normal: DVec2,
    pub offset: f64,
}

impl Constraint {
    pub fn violation(self, velocity: DVec2) -> f64 {
        self.offset - self.normal.dot(velocity)
    }

    fn meets(self, other: Self) -> DVec2 {
        (other.offset * self.normal.perp() - self.offset * other.normal.perp()) / self.normal.perp_dot(other.normal)
    }

    fn meets_top_speed(self) -> [DVec2; 2] {
        let half_chord = (FASTEST.powi(2) - self.offset.powi(2)).sqrt() * self.normal.perp();
        [self.offset * self.normal + half_chord, self.offset * self.normal - half_chord]
    }
}

fn avoiding(me: &Agent, other: &Agent) -> Constraint {
    let (offset, closing, contact) =
        (other.position - me.position, me.velocity - other.velocity, me.radius + other.radius);
    let time = if offset.length() <= contact { DT } else { 3.0 };
    let from_cap = closing - offset / time;
    let (normal, depth) = if time == DT || -from_cap.normalize().dot(offset) > contact {
        (from_cap.normalize(), contact / time - from_cap.length())
    } else {
        let side = if offset.perp_dot(from_cap) > 0.0 { 1.0 } else { -1.0 };
        let edge = DVec2::from_angle(side * (contact / offset.length()).asin()).rotate(offset.normalize());
        (side * edge.perp(), -closing.dot(side * edge.perp()))
    };
    Constraint { normal, offset: normal.dot(me.velocity) + if other.stands() { depth } else { depth / 2.0 } }
}

/// The allowed velocity nearest to `goal`, if there is one.
fn nearest_allowed(constraints: &[Constraint], goal: DVec2) -> Option<DVec2> {
    let mut candidates = vec![goal.clamp_length_max(FASTEST)];
    for (index, line) in constraints.iter().enumerate() {
        candidates.push(goal + line.violation(goal) * line.normal);
        candidates.extend(line.meets_top_speed());
        candidates.extend(constraints[..index].iter().map(|other| line.meets(*other)));
    }
    let is_allowed = |velocity: &DVec2| {
        velocity.length() <= FASTEST + SLACK && constraints.iter().all(|line| line.violation(*velocity) <= SLACK)
    };
    candidates.into_iter().filter(is_allowed).min_by(|a, b| a.distance(goal).total_cmp(&b.distance(goal)))
}

/// Keeps to the walls, and eases the people's constraints all alike by as little as it takes.
pub fn best_velocity(walls: &[Constraint], people: &[Constraint], goal: DVec2) -> DVec2 {
    let eased = |by: f64| {
        let people = people.iter().map(|line| Constraint { offset: line.offset - by, ..*line });
        nearest_allowed(&walls.iter().copied().chain(people).collect::<Vec<_>>(), goal)
    };
    eased(0.0).unwrap_or_else(|| {
        let (mut too_little, mut enough) = (0.0f64, 20.0);
        while enough - too_little > 1e-12 {
            let middle = too_little.midpoint(enough);
            if eased(middle).is_some() { enough = middle } else { too_little = middle }
        }
        eased(enough).unwrap()
    })
}

pub fn step(me: &Agent, view: &View<'_>) -> Agent {
    if me.stands() {
        return Agent { velocity: DVec2::ZERO, ..*me };
    }
    let contacts = view.contacts(me.position).into_iter().filter(|wall| wall.distance < me.radius + FASTEST * 0.5);
    let walls: Vec<_> = contacts
        .map(|wall| Constraint { normal: wall.normal, offset: -(wall.distance - me.radius).max(0.0) / 0.5 })
        .collect();
    let distance = |other: &Agent| other.position.distance(me.position);
    let mut near: Vec<_> = view.others.iter().filter(|other| distance(other) < 5.0).collect();
    near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    let people: Vec<_> = near.iter().take(10).map(|other| avoiding(me, other)).collect();
    let velocity = best_velocity(&walls, &people, me.speed * DVec2::from_angle(-0.01).rotate(me.direction));
    Agent { position: me.position + DT * velocity, velocity, ..*me }
}
