//! How the engine's features add their own keys to a scenario, without this module knowing any feature.

use std::any::Any;
use std::sync::Arc;

/// The values of the keys that features declare. Each feature stores one value, which is looked up by its Rust type.
#[derive(Debug, Clone, Default)]
pub struct Extras(Vec<Arc<dyn Any + Send + Sync>>);

impl Extras {
    pub fn add<T: Any + Send + Sync>(&mut self, value: T) {
        self.0.push(Arc::new(value));
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|value| value.downcast_ref())
    }
}

/// What the features that a crowd uses require when its people are placed and its routes are planned.
#[derive(Debug, Clone, Default)]
pub struct Needs {
    /// The keys that the crowd has and that make no sense without a goal, such as `via`.
    pub goal_keys: Vec<&'static str>,
    /// The share of groups of each size: one person, two and so on. A group enters side by side. Empty if all walk
    /// alone.
    pub party_shares: Vec<f64>,
    /// Whether groups of more than four stay whole.
    pub keeps_large_parties: bool,
    /// Whether all of the crowd's people take the routes that are planned for its widest body.
    pub shared_routes: bool,
    /// Whether each of the crowd's exits needs its own route, in addition to the route to the nearest exit.
    pub route_to_each_exit: bool,
    /// Whether the crowd's people choose their own goals, so that a program that drives the simulation cannot send them
    /// to other exits.
    pub own_goals: bool,
    /// Whether the program that runs the simulation moves the crowd's people, who then need no goal.
    pub is_driven: bool,
    /// Whether kernels must tell the crowd from others that have the same profile.
    pub own_agent_type: bool,
    /// How far from someone's centre the features' kernels look for people and walls, in m.
    pub sight_m: f64,
    /// How far from a body's edge the features' kernels look, in m.
    pub sight_beyond_body_m: Option<f64>,
}
