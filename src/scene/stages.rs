//! The routes that crowds follow, and the stages that join them into journeys.

use std::collections::BTreeSet;

use crate::route::field::{Means, Route};
use crate::scenario::{Crowd, MOST_CLASSES, Spec, Step};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    ToExit {
        route: usize,
    },
    ToStop {
        route: usize,
        stop: usize,
        next: usize,
    },
    /// A fork that divides people by shares. Its options are the `count` stages from `first` on. `depth` is the number
    /// of the journey's steps before the fork.
    ByShare {
        first: usize,
        count: usize,
        depth: usize,
    },
    /// A fork at which people choose the shortest queue. Its options are the `count` stages from `first` on. `route`
    /// leads to the nearest option.
    ByQueue {
        route: usize,
        first: usize,
        count: usize,
    },
}

#[derive(Debug, Clone, Default)]
pub struct Stages {
    pub routes: Vec<Route>,
    /// The routes that the crowds' journeys use. The others are spares, as for `Simulation::set_goal` and for refuges.
    pub walked: BTreeSet<usize>,
    pub stages: Vec<Stage>,
    /// For each stage that is an option of a `Stage::ByShare`, the share of people who take it or an earlier option.
    /// Zero for other stages.
    pub limits: Vec<f64>,
    /// The journeys planned so far: each one's steps and kind of body (as a route with no goals), and its first stage.
    planned: Vec<((Vec<Step>, Route), usize)>,
}

impl Stages {
    /// Whether anyone does more than follow one route.
    pub fn has_journeys(&self) -> bool {
        self.stages.iter().any(|stage| !matches!(stage, Stage::ToExit { .. }))
    }

    /// Returns the first stage of a crowd's journey for one kind of body.
    pub fn plan(&mut self, spec: &Spec, crowd: &Crowd, goal: &Step, radius: f64, means: Means) -> usize {
        let key = ([&crowd.via[..], std::slice::from_ref(goal)].concat(), Route::new(Vec::new(), radius, means));
        if let Some((_, first)) = self.planned.iter().find(|(known, _)| *known == key) {
            return *first;
        }
        let mut planner = Planner { stages: self, spec, body: &key.1, is_spare: false };
        let last = planner.step(goal, crowd.via.len(), None);
        let first =
            crowd.via.iter().enumerate().rev().fold(last, |next, (depth, step)| planner.step(step, depth, Some(next)));
        self.planned.push((key, first));
        first
    }

    /// Returns a stage straight to some exits, for the people who follow `route`. Its route ignores jams, so that a
    /// run that may never use it need not solve its ways.
    pub fn divert(&mut self, spec: &Spec, route: usize, exits: &[usize]) -> usize {
        let mut body = self.routes[route].clone();
        body.means.avoids_jams = false;
        Planner { stages: self, spec, body: &body, is_spare: true }.step(&Step::Any(exits.into()), 0, None)
    }

    /// Returns a route that is no part of any journey, and ignores jams.
    pub fn spare(&mut self, spec: &Spec, goals: Vec<usize>, radius: f64, means: Means) -> usize {
        let body = Route::new(Vec::new(), radius, Means { avoids_jams: false, ..means });
        Planner { stages: self, spec, body: &body, is_spare: true }.route(goals)
    }

    /// The routes to the refuges for one kind of body. The first leads to the first refuge of every floor, the second to
    /// the second, and so on, so that a tower needs no more of them than one storey.
    pub fn refuge_routes(&mut self, spec: &Spec, radius: f64, means: Means) -> Vec<usize> {
        let (by_floor, first) = (spec.refuges_by_floor(), spec.exits.len() + spec.stops.len());
        let goals =
            |rank: usize| by_floor.iter().filter_map(|own| Some(first + own.get(rank)?)).collect::<BTreeSet<_>>();
        let most = by_floor.iter().map(Vec::len).max().unwrap_or(0);
        (0..most).map(|rank| self.spare(spec, goals(rank).into_iter().collect(), radius, means)).collect()
    }

    /// The route to each class of a stand's entrances, for one kind of body.
    pub fn entrance_routes(&mut self, spec: &Spec, stand: usize, radius: f64, means: Means) -> Vec<usize> {
        let first = spec.exits.len() + spec.stops.len() + spec.refuges.len() + stand * MOST_CLASSES;
        let last = first + spec.building.stands[stand].entrance_classes().into_iter().max().unwrap_or(0);
        (first..=last).map(|goal| self.spare(spec, vec![goal], radius, Means { shuns_stands: true, ..means })).collect()
    }

    /// The routes that someone may set out on, from their start or from a stop. That leaves out the routes to the
    /// single desks among which people choose the shortest queue.
    pub fn first_routes(&self) -> BTreeSet<usize> {
        let mut is_option = vec![false; self.stages.len()];
        for stage in &self.stages {
            if let Stage::ByQueue { first, count, .. } = *stage {
                is_option[first..first + count].fill(true);
            }
        }
        (0..self.stages.len()).filter(|&stage| !is_option[stage]).flat_map(|stage| self.routes_of(stage)).collect()
    }

    /// The value of an agent's `route` at the start of a stage: the stage in a scene with journeys, or else its route.
    pub fn as_stored(&self, stage: usize) -> usize {
        if self.has_journeys() { stage } else { self.routes_of(stage)[0] }
    }

    /// Whether a stage is the last step of a journey, which leads to exits.
    pub fn leads_to_exits(&self, stage: usize) -> bool {
        match self.stages[stage] {
            Stage::ByShare { first, .. } => self.leads_to_exits(first),
            stage => matches!(stage, Stage::ToExit { .. }),
        }
    }

    /// The routes that someone who starts a stage may take: one route, or one for each option of a fork by share.
    pub fn routes_of(&self, stage: usize) -> Vec<usize> {
        match self.stages[stage] {
            Stage::ToExit { route } | Stage::ToStop { route, .. } | Stage::ByQueue { route, .. } => vec![route],
            Stage::ByShare { first, count, .. } => {
                (first..first + count).flat_map(|option| self.routes_of(option)).collect()
            }
        }
    }
}

struct Planner<'a> {
    stages: &'a mut Stages,
    spec: &'a Spec,
    body: &'a Route,
    is_spare: bool,
}

impl Planner<'_> {
    fn route(&mut self, goals: Vec<usize>) -> usize {
        let stop = goals.first().and_then(|goal| self.spec.stops.get(goal.checked_sub(self.spec.exits.len())?));
        let shuns_stands = self.body.means.shuns_stands || stop.is_some_and(|stop| stop.stand().is_some());
        let means = Means { shuns_stands, ..self.body.means };
        let (route, routes) = (Route { goals, means, ..self.body.clone() }, &mut self.stages.routes);
        let index = routes.iter().position(|known| *known == route).unwrap_or_else(|| {
            routes.push(route);
            routes.len() - 1
        });
        self.stages.walked.extend((!self.is_spare).then_some(index));
        index
    }

    /// Adds stages, each with its entry of `limits`, and returns the index of the first stage added.
    fn add(&mut self, stages: impl IntoIterator<Item = (Stage, f64)>) -> usize {
        let first = self.stages.stages.len();
        for (stage, limit) in stages {
            self.stages.stages.push(stage);
            self.stages.limits.push(limit);
        }
        first
    }

    /// Adds the stages for one step of a journey, and returns the stage that begins it. Without a `next` stage, the
    /// step leads to exits.
    fn step(&mut self, step: &Step, depth: usize, next: Option<usize>) -> usize {
        let stage = match step {
            Step::Any(goals) => self.towards(goals, next),
            Step::Shares(shares) => {
                let mut sum = 0.0;
                let option = |(goals, share): &(Vec<usize>, f64)| {
                    sum += share;
                    (self.towards(goals, next), sum)
                };
                let options: Vec<_> = shares.iter().map(option).collect();
                Stage::ByShare { count: options.len(), first: self.add(options), depth }
            }
        };
        self.add([(stage, 0.0)])
    }

    fn towards(&mut self, goals: &[usize], next: Option<usize>) -> Stage {
        let Some(next) = next else { return Stage::ToExit { route: self.route(goals.into()) } };
        let route = self.route(goals.iter().map(|stop| self.spec.exits.len() + stop).collect());
        if let &[stop] = goals {
            return Stage::ToStop { route, stop, next };
        }
        let options: Vec<_> = goals.iter().map(|&stop| (self.towards(&[stop], Some(next)), 0.0)).collect();
        Stage::ByQueue { route, count: options.len(), first: self.add(options) }
    }
}
