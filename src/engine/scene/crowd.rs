//! What the people of one crowd have in common, and how each one's traits are drawn.

use glam::UVec2;

use super::Scene;
use crate::engine::body::{Body, FAR};
use crate::engine::clock::NEVER;
use crate::error::Findings;
use crate::random::{Purpose, Random};
use crate::route::Route;
use crate::scenario::{Goals, Profile, Quantity, Spec};

/// A crowd of mixed widths gets up to this many routes, whose radii differ by at least this much, in m.
const WIDTH_CLASSES: f64 = 4.0;
const LEAST_CLASS_STEP: f64 = 0.025;

#[derive(Debug, Clone)]
pub struct Crowd {
    pub name: String,
    /// One for each class of body width, narrowest first. Empty if nobody in it walks.
    pub routes: Vec<usize>,
    pub radius: Quantity,
    profile: Profile,
    speed: Quantity,
    delay: Quantity,
    /// Where its arrivals may enter when their own spot is taken.
    pub spots: Vec<UVec2>,
}

/// One person before they enter.
#[derive(Debug, Clone, Copy)]
pub struct Entrant {
    pub crowd: u32,
    pub position: UVec2,
    /// In m.
    pub radius: f32,
    /// In m/s.
    pub speed: f32,
    /// From entering to setting off. `NEVER` for someone who stands still.
    pub delay_ticks: u32,
}

impl Entrant {
    /// The traits of the person with index `person`, who is not yet placed.
    pub fn draw(scene: &Scene, crowd: usize, person: u32) -> Self {
        let Crowd { radius, speed, delay, .. } = &scene.crowds[crowd];
        let random = |purpose| Random::new(scene.seed, person, purpose);
        let speed = speed.draw(random(Purpose::Speed)) as f32;
        Self {
            crowd: crowd as u32,
            position: UVec2::ZERO,
            radius: radius.draw(random(Purpose::Radius)) as f32,
            speed,
            delay_ticks: if speed > 0.0 { scene.clock.ticks(delay.draw(random(Purpose::Delay))) } else { NEVER },
        }
    }

    pub fn walks(&self) -> bool {
        self.delay_ticks != NEVER
    }

    /// As a body stores them. Those who stand never follow their route, so any will do.
    pub fn route_and_profile(&self, scene: &Scene) -> u32 {
        let crowd = &scene.crowds[self.crowd as usize];
        let route = crowd.routes.iter().find(|&&route| scene.routes[route].radius as f32 >= self.radius);
        route.map_or(0, |&route| route as u32) | (crowd.profile as u32) << 16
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

/// The distinct routes, of which there is always one, and the crowds that follow them.
/// If some exit is unusable, nobody gets a route, or each would be blamed for that one fault.
pub fn share_routes(spec: &Spec, exits_are_sound: bool, findings: &Findings) -> (Vec<Route>, Vec<Crowd>) {
    let mut routes = Vec::new();
    let mut crowds = Vec::new();
    for crowd in &spec.crowds {
        let walks = crowd.speed.highest > 0.0;
        if walks && spec.exits.is_empty() {
            findings.refuse(
                crowd.label.fault("has no exit to walk to", "add [[exits]] with an area, or give it speed = 0"),
            );
        }
        let goals =
            crowd.goals.as_ref().filter(|_| walks && exits_are_sound && !spec.exits.is_empty()).map(
                |goals| match goals {
                    Goals::AllExits => (0..spec.exits.len()).collect(),
                    Goals::Exits(exits) => exits.clone(),
                },
            );
        let wanted = goals
            .iter()
            .flat_map(|goals: &Vec<usize>| class_radii(crowd.radius).map(|radius| Route::new(goals.clone(), radius)));
        let indices = wanted.map(|route| {
            routes.iter().position(|known| *known == route).unwrap_or_else(|| {
                routes.push(route);
                routes.len() - 1
            })
        });
        let crate::scenario::Crowd { radius, profile, speed, delay, .. } = *crowd;
        crowds.push(Crowd {
            name: crowd.name.clone(),
            routes: indices.collect(),
            radius,
            profile,
            speed,
            delay,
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
