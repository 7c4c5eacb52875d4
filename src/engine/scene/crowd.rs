//! What the people of one crowd have in common, and how each one's traits are drawn.

use std::ops::Range;

use glam::UVec2;

use super::Scene;
use crate::engine::body::{Body, FAR};
use crate::engine::clock::NEVER;
use crate::error::Findings;
use crate::random::{Purpose, Random};
use crate::route::Route;
use crate::scenario::{Goals, Part, Quantity, Spec};

/// A crowd of mixed widths gets up to this many routes, whose radii differ by at least this much, in m.
const WIDTH_CLASSES: f64 = 4.0;
const LEAST_CLASS_STEP: f64 = 0.025;

#[derive(Debug, Clone)]
pub struct Crowd {
    pub name: String,
    /// One for each class of body width, narrowest first. Empty if nobody in it walks.
    pub routes: Vec<usize>,
    /// The radius of its largest body, in m.
    pub widest: f64,
    parts: Vec<Part>,
    delay: Quantity,
    /// Where its arrivals may enter when their own spot is taken.
    pub spots: Vec<UVec2>,
}

/// One person before they enter.
#[derive(Debug, Clone, Copy)]
pub struct Entrant {
    pub crowd: u32,
    /// An index into the scene's profiles.
    pub profile: u32,
    pub position: UVec2,
    /// In m.
    pub radius: f32,
    /// In m/s.
    pub speed: f32,
    /// From entering to setting off. `NEVER` for someone who stands still.
    pub delay_ticks: u32,
}

impl Entrant {
    /// The traits of a crowd's people with these indices, who are not yet placed.
    pub fn draw_all(scene: &Scene, crowd: usize, people: Range<u32>) -> impl Iterator<Item = Self> {
        let parts =
            deal(&scene.crowds[crowd].parts, people.len(), Random::new(scene.seed, people.start, Purpose::Profile));
        people.zip(parts).map(move |(person, part)| Self::draw(scene, crowd, part, person))
    }

    fn draw(scene: &Scene, crowd: usize, Part { profile, speed, radius, .. }: &Part, person: u32) -> Self {
        let delay = &scene.crowds[crowd].delay;
        let random = |purpose| Random::new(scene.seed, person, purpose);
        let speed = speed.draw(random(Purpose::Speed)) as f32;
        Self {
            crowd: crowd as u32,
            profile: *profile as u32,
            position: UVec2::ZERO,
            radius: radius.draw(random(Purpose::Radius)) as f32,
            speed,
            delay_ticks: if speed > 0.0 { scene.clock.ticks(delay.draw(random(Purpose::Delay))) } else { NEVER },
        }
    }

    pub fn walks(&self) -> bool {
        self.delay_ticks != NEVER
    }

    /// The narrowest route of their crowd that they fit.
    pub fn route(&self, scene: &Scene) -> Option<usize> {
        let crowd = &scene.crowds[self.crowd as usize];
        crowd.routes.iter().copied().find(|&route| scene.routes[route].radius as f32 >= self.radius)
    }

    /// As a body stores them. Those who stand never follow their route, so any will do.
    pub fn route_and_profile(&self, scene: &Scene) -> u32 {
        self.route(scene).unwrap_or(0) as u32 | self.profile << 16
    }

    /// Their body on entering at `tick`. A kernel works out its intent.
    pub fn body(&self, scene: &Scene, person: u32, tick: u32) -> Body {
        Body {
            position: self.position,
            person,
            radius: self.radius,
            speed: self.speed,
            route_and_profile: self.route_and_profile(scene),
            moves_at: self.delay_ticks.saturating_add(tick),
            best: FAR,
            ..Body::default()
        }
    }
}

/// A part for each of `count` people, in random order. Each part gets its share to within one person.
fn deal(parts: &[Part], count: usize, mut random: Random) -> Vec<&Part> {
    let (mut dealt, mut due) = (Vec::with_capacity(count), random.uniform());
    for part in parts {
        due += part.share * count as f64;
        dealt.resize(due as usize, part);
    }
    // The shares may add up to a hair more or less than 1.
    dealt.resize(count, &parts[0]);
    for last in (1..count).rev() {
        dealt.swap(last, random.below(last + 1));
    }
    dealt
}

/// The distinct routes, of which there is always one, and the crowds that follow them.
/// If some exit is unusable, nobody gets a route, or each would be blamed for that one fault.
pub fn share_routes(spec: &Spec, exits_are_sound: bool, findings: &Findings) -> (Vec<Route>, Vec<Crowd>) {
    let mut routes = Vec::new();
    let mut crowds = Vec::new();
    for crowd in &spec.crowds {
        let walks = crowd.fastest() > 0.0;
        let lacks_exit = spec.exits.is_empty() && matches!(crowd.goals, Some(Goals::AllExits));
        if walks && lacks_exit {
            findings.refuse(
                crowd.label.fault("has no exit to walk to", "add [[exits]] with an area, or give it speed = 0"),
            );
        }
        let goals = crowd.goals.as_ref().filter(|_| walks && exits_are_sound && !lacks_exit).map(|goals| match goals {
            Goals::AllExits => (0..spec.exits.len()).collect(),
            Goals::Exits(exits) => exits.clone(),
            Goals::End(end) => vec![*end],
        });
        let mut radii: Vec<f64> = crowd.parts.iter().flat_map(|part| class_radii(part.radius)).collect();
        radii.sort_by(f64::total_cmp);
        let wanted =
            goals.iter().flat_map(|goals: &Vec<usize>| radii.iter().map(|&radius| Route::new(goals.clone(), radius)));
        let indices = wanted.map(|route| {
            routes.iter().position(|known| *known == route).unwrap_or_else(|| {
                routes.push(route);
                routes.len() - 1
            })
        });

        crowds.push(Crowd {
            name: crowd.name.clone(),
            routes: indices.collect(),
            widest: crowd.widest(),
            parts: crowd.parts.clone(),
            delay: crowd.delay,
            spots: Vec::new(),
        });
    }
    if routes.is_empty() {
        routes.push(Route::new(Vec::new(), 0.0));
    }
    (routes, crowds)
}

/// The widest radius of each class, ascending.
fn class_radii(radius: Quantity) -> impl Iterator<Item = f64> {
    let spread = radius.highest - radius.lowest;
    let classes = (spread / LEAST_CLASS_STEP + 1e-9).floor().clamp(1.0, WIDTH_CLASSES);
    (0..classes as u32).rev().map(move |class| radius.highest - spread * f64::from(class) / classes)
}
