//! New route fields after something has opened or shut, solved while the device steps on.
//!
//! An event is known in advance, so its fields are ready at its very tick. A door that shuts itself is not, so people
//! keep their routes for a fixed time, however long the host takes.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::background::Job;
use super::run_state::RunState;
use super::state::BY_EVENT;
use crate::route::field::{Field, Route};
use crate::route::ways::WayFields;
use crate::scenario::Conditions;
use crate::scene::World;

/// The time that people take to turn away from a door or an exit that has shut itself, in s.
const NOTICING_S: f64 = 1.0;

/// How the routes on the device stand to the run's conditions.
#[derive(Serialize, Deserialize)]
pub struct Rerouting {
    /// The conditions that the routes on the device were planned for.
    planned: Conditions,
    /// The tick at which the routes catch up with the conditions. `None` unless they lag behind.
    pub due: Option<u32>,
    /// The change from `planned` to some other conditions that is being solved.
    #[serde(skip)]
    ahead: Option<(Conditions, Job<Vec<Replanned>>)>,
}

/// The latest changes of conditions that any run of a scene has asked to have solved. Runs with other seeds meet the same
/// changes at the same ticks, and so share the work.
#[derive(Clone, Default)]
pub struct Solutions(Arc<Mutex<Vec<Solution>>>);

/// The conditions before and after a change, and the routes that differ.
type Solution = ([Conditions; 2], Job<Vec<Replanned>>);

impl Solutions {
    fn of(&self, world: &Arc<World>, change: [Conditions; 2]) -> Job<Vec<Replanned>> {
        const KEPT: usize = 2;
        let mut known = self.0.lock().expect("nothing panics with the lock");
        if let Some((_, job)) = known.iter().find(|(own, _)| *own == change) {
            return job.clone();
        }
        let (world, [planned, now]) = (world.clone(), change.clone());
        known.insert(0, (change, Job::start(move || solve_change(&world, &planned, &now))));
        known.truncate(KEPT);
        known[0].1.clone()
    }
}

#[derive(Clone)]
struct Replanned {
    index: usize,
    /// The route, with only its open goals.
    route: Route,
    field: Arc<Field>,
    ways: Arc<WayFields>,
}

impl Rerouting {
    pub fn planned_for(planned: Conditions) -> Self {
        Self { planned, due: None, ahead: None }
    }
}

/// Solves, for the conditions `now`, the routes that `is_stale` picks.
fn solve(world: &World, now: &Conditions, is_stale: impl Fn(&Route) -> bool) -> Vec<Replanned> {
    let open_part = |route: &Route| {
        let mut route = route.clone();
        route.goals.retain(|&goal| now.exits.get(goal) != Some(&false));
        route
    };
    let stale = world.routing.stages.routes.iter().enumerate().filter(|(_, route)| is_stale(route));
    let stale = Vec::from_iter(stale.map(|(index, route)| (index, open_part(route))));
    let fields = world.solve(&Vec::from_iter(stale.iter().map(|(_, route)| route.clone())), now);
    let way_fields = world.solve_ways(&stale, &fields, now);
    let solved = stale.into_iter().zip(fields).zip(way_fields);
    solved.map(|(((index, route), field), ways)| Replanned { index, route, field, ways }).collect()
}

/// Solves the routes that differ between the conditions `planned` and `now`.
fn solve_change(world: &World, planned: &Conditions, now: &Conditions) -> Vec<Replanned> {
    let is_only_exits = Conditions { exits: planned.exits.clone(), ..now.clone() } == *planned;
    let has_changed = |&goal: &usize| now.exits.get(goal) != planned.exits.get(goal);
    solve(world, now, |route| !is_only_exits || route.goals.iter().any(has_changed))
}

impl RunState {
    /// Brings the routes up to date with the conditions now. It waits for those that have not been solved in advance.
    pub fn reroute(&mut self) {
        let Rerouting { planned, ahead, .. } =
            std::mem::replace(&mut self.rerouting, Rerouting::planned_for(self.conditions.clone()));
        if planned != self.conditions {
            let ready = ahead.filter(|(foreseen, _)| *foreseen == self.conditions);
            let job = ready
                .map_or_else(|| self.solutions.of(&self.world, [planned, self.conditions.clone()]), |(_, job)| job);
            self.write_routes(job.finish(&self.state.gpu));
            self.rerouted = BY_EVENT;
        }
    }

    /// Has the routes follow the conditions once people have noticed the change.
    pub fn reroute_later(&mut self) {
        let due = *self.rerouting.due.get_or_insert(self.tick + self.world.clock.period(NOTICING_S));
        self.be_patient_from(due);
    }

    /// Starts to solve the routes that will be needed next, unless that is under way.
    pub fn plan_ahead(&mut self) {
        let next = if self.rerouting.due.is_some() { self.conditions.clone() } else { self.after_next_events() };
        let Rerouting { planned, ahead, .. } = &mut self.rerouting;
        if next != *planned && ahead.as_ref().is_none_or(|(foreseen, _)| *foreseen != next) {
            *ahead = Some((next.clone(), self.solutions.of(&self.world, [planned.clone(), next])));
        }
    }

    /// Solves all routes as a checkpoint had them. The intents are left alone, since its agents hold the right ones.
    pub fn resume_routes(&mut self, mut saved: Rerouting) {
        let mut replayed = self.conditions.clone();
        self.world.events.iter().take(self.events_done).for_each(|event| replayed.apply(event));
        (self.conditions.smoke, saved.planned.smoke) = (replayed.smoke, replayed.smoke);
        self.write_routes(solve(&self.world, &saved.planned, |_| true));
        self.rerouting = saved;
    }

    /// The conditions after all events of the next tick that has any within the time limit.
    fn after_next_events(&self) -> Conditions {
        let (world, mut conditions) = (&*self.world, self.conditions.clone());
        let next = self.next_event_tick().filter(|&tick| tick < world.duration_ticks);
        let events = world.events[self.events_done..].iter();
        events
            .take_while(|event| Some(world.clock.ticks(event.at_s)) == next)
            .for_each(|event| conditions.apply(event));
        conditions
    }

    fn write_routes(&mut self, replanned: Vec<Replanned>) {
        for Replanned { index, route, field, ways } in replanned {
            let write = |texel: usize, words: &[u32]| self.state.write_table(texel, words);
            self.tables.write_route(&self.world, index, &route.goals, &field, write);
            self.tables.write_ways(&self.world, index, &ways, write);
            (self.fields[index], self.way_fields[index]) = (field, ways);
        }
    }
}
