//! Errands: each person has a tour of goals. The device holds their next few way-points, which the host refills.

mod keys;
mod planner;
mod routing;
mod state;
mod targets;
#[cfg(test)]
mod tests;
mod tours;

use std::sync::Arc;

use glam::DVec2;
use rayon::prelude::*;

use self::keys::Rules;
use self::planner::{Goal, Planner};
use self::routing::{Answer, Shopper};
use self::state::{ErrandState, IS_GOAL, LOOKING_AHEAD, STALE, is_met};
use crate::engine::feature::{Definition, Feature, Held, Pass};
use crate::engine::route_requests::{self, Question, Rounds};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, BY_WAY_POINTS, Newcomers, PerPerson, PersonRecords};
use crate::engine::status::StallCause;
use crate::error::{Diagnostics, Fault, Result};
use crate::gpu::{Source, record, words_of};
use crate::measures::{Measures, Visits};
use crate::random::{Purpose, Random};
use crate::route::navmesh::Hindrances;
use crate::scenario::Key;
use crate::scenario::{Change, Conditions, Crowd, Item, Spec, Table, Thing};
use crate::scene::{SpawnRecord, Surface, World, are_companions};
use crate::site::lattice::to_metres;

pub const DEFINITION: Definition = Definition::of::<Errands>("ERRANDS");

record! {
    struct ErrandsLayout {
        errand_state: PerPerson<ErrandState>,
    }
}

#[derive(Clone)]
pub struct Errands {
    layout: ErrandsLayout,
    /// The rules of the errands, for each crowd.
    rules: Arc<[Option<Rules>]>,
    planner: Arc<Planner>,
    /// For each person, their goals in the order in which they mean to visit them. The list may be empty.
    tours: Arc<Vec<Arc<[Goal]>>>,
    rounds: Rounds<Answer>,
}

impl Errands {
    fn shopper<'a>(&'a self, world: &'a World, person: u32, spawn: &SpawnRecord) -> Option<Shopper<'a>> {
        let (rules, tour) = (self.rules[spawn.crowd as usize].as_ref()?, &self.tours[person as usize]);
        Some(Shopper { world, planner: &self.planner, rules, tour, is_in_group: spawn.group.is_some() })
    }

    /// The goals that someone has yet to visit, and their way-points up to the next goal, in local metres.
    pub fn ahead(&self, run: &RunState, person: u32) -> Result<[Vec<DVec2>; 2]> {
        let state = run.state.read(run.state.of_person(person, self.layout.errand_state))?[0];
        let goals = self.tours[person as usize].iter().enumerate().filter(|&(goal, _)| !is_met(state.met, goal));
        let ahead = &state.window[state.cursor as usize..state.filled as usize];
        let to_next = ahead.split_inclusive(|point| point.tag & IS_GOAL != 0).next().unwrap_or_default();
        Ok([
            goals.map(|(_, &goal)| self.planner.point(goal)).collect(),
            to_next.iter().map(|point| to_metres(point.position)).collect(),
        ])
    }

    fn write_answer(&self, run: &RunState, person: u32, Answer { window, given_up }: Answer) -> Result<()> {
        let own = run.state.of_person(person, self.layout.errand_state);
        run.state.write(own.field(|own| &own.cursor), &[0]);
        run.state.write(own.field(|own| &own.filled), &[window.len() as u32]);
        run.state.write(own.field(|own| &own.window[0]), &window);
        if given_up != 0 {
            // The person may have reached a goal since they asked.
            let state = run.state.read(own)?[0];
            let done = given_up | u64::from(state.met[1]) << 32 | u64::from(state.met[0]);
            let to_do = (0..self.tours[person as usize].len()).filter(|goal| done >> goal & 1 == 0).count();
            run.state.write(own.field(|own| &own.to_do), &[to_do as u32]);
            run.state.write(own.field(|own| &own.met), &[[done as u32, (done >> 32) as u32]]);
        }
        Ok(())
    }
}

/// Makes the planner of tours, with the spots of each target that all its visitors can use.
fn planner(world: &World, rules: &[Option<Rules>], diagnostics: &Diagnostics) -> Option<Planner> {
    let crowds = Vec::from_iter(
        rules.iter().zip(&world.population.crowds).filter_map(|(rules, crowd)| Some((rules.as_ref()?, crowd))),
    );
    let radius = crowds.iter().map(|(_, crowd)| crowd.widest).reduce(f64::max)?;
    let conditions = Conditions::at_start(&world.spec);
    let opens = |zone| {
        world.events.iter().any(|event| event.change == Change::Open && event.things.contains(&Thing::Zone(zone)))
    };
    let shunned = Vec::from_iter(world.elements.surfaces.iter().filter(|(surface, _)| match *surface {
        Surface::Zone(zone) => !conditions.zones[zone] && !opens(zone),
        surface => matches!(surface, Surface::Cabin { .. }),
    }));
    let is_usable = |target: usize, spot: DVec2| {
        let visitors = crowds.iter().filter(|(rules, _)| rules.targets.contains(&target));
        !shunned.iter().any(|(_, region)| region.contains(spot))
            && visitors
                .flat_map(|(_, crowd)| crowd.hardest_classes())
                .flat_map(|class| &class.routes)
                .all(|&route| world.leads(route, spot))
    };
    Planner::new(&world.spec, world.site.clone(), (world.navigator(radius), radius), is_usable, diagnostics)
}

impl Feature for Errands {
    type Layout = ErrandsLayout;

    fn crowd_keys() -> &'static [Key] {
        keys::CROWD_KEYS
    }

    fn read_crowd(table: &mut Table<'_>, spec: &Spec, crowd: &mut Crowd) {
        let Some(rules) = table.get("errands").and_then(|errands| Rules::read(&errands, &spec.targets)) else { return };
        crowd.needs.goal_keys.push("errands");
        (crowd.needs.own_goals, crowd.needs.sight_m) = (true, crowd.needs.sight_m.max(LOOKING_AHEAD));
        crowd.extras.add(rules);
    }

    fn new(world: &World, diagnostics: &Diagnostics) -> Option<Self> {
        let on_own_floor = |crowd: &Item<Crowd>| {
            let mut rules = crowd.extras.get::<Rules>()?.clone();
            rules.keep_to(crowd.floor, &world.spec.targets);
            Some(rules)
        };
        let rules = Arc::from_iter(world.spec.crowds.iter().map(on_own_floor));
        let planner = planner(world, &rules, diagnostics)?.into();
        Some(Self { layout: ErrandsLayout::default(), rules, planner, tours: Arc::default(), rounds: Rounds::new() })
    }

    fn declare(_: &World, source: Source) -> Source {
        state::declare(source)
    }

    fn add_people(&mut self, world: &World, first: u32, people: &[SpawnRecord]) -> Result<(), Fault> {
        let is_follower = |index: usize| index > 0 && are_companions(&people[index - 1], &people[index]);
        let tour = |(index, person): (usize, &SpawnRecord)| {
            let rules = self.rules[person.crowd as usize].as_ref();
            let Some((rules, class)) = rules.zip(person.class(world)).filter(|_| person.walks() && !is_follower(index))
            else {
                return Ok(Arc::default());
            };
            let onward_m = |point| {
                world.field(class.routes[0]).course(&world.tiles, point).map_or(0.0, |course| course.remaining_m)
            };
            let random = Random::new(world.seed, first + index as u32, Purpose::Goals);
            self.planner.tour((&world.spec, rules), random, to_metres(person.position), onward_m).map(Arc::from)
        };
        // All results are collected first, so that a fault is that of the first person and not of the fastest thread.
        let tours: Vec<_> = people.par_iter().enumerate().map(tour).collect();
        let mut tours = tours.into_iter().collect::<Result<Vec<Arc<[Goal]>>, _>>()?;
        for index in (0..people.len()).filter(|&index| is_follower(index)) {
            tours[index] = tours[index - 1].clone();
        }
        Arc::make_mut(&mut self.tours).splice(first as usize.., tours);
        Ok(())
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.errand_state = allocator.per_person(1);
        allocator.requests_per_person += 1;
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/errands/way_points")
    }

    fn passes(&self, _: &World) -> Vec<Pass> {
        vec![route_requests::pass("engine/features/errands/request", "request_way_to_goals")]
    }

    fn fill_records(&self, run: &RunState, newcomers: &mut Newcomers<'_>) {
        let barriers = run.world.barriers(&run.conditions);
        newcomers.fill(self.layout.errand_state, |person, spawn, is_present| {
            let Some(shopper) = self.shopper(&run.world, person, spawn) else { return ErrandState::default() };
            let goals = Vec::from_iter(0..shopper.tour.len());
            let window =
                shopper.window(to_metres(spawn.position), &goals, Hindrances { barriers: &barriers, jam: None });
            let mut state = ErrandState {
                to_do: goals.len() as u32,
                reroute_at: shopper.rules.reroute_at as f32,
                idle_reviews: if is_present { 0 } else { STALE },
                filled: window.len() as u32,
                ..ErrandState::default()
            };
            state.window[..window.len()].copy_from_slice(&window);
            state
        });
    }

    fn next_call(&self, run: &RunState) -> Option<u32> {
        Some(self.rounds.next_tick(run))
    }

    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        for (person, answer) in self.rounds.take_answers(run) {
            self.write_answer(run, person, answer)?;
            run.rerouted = BY_WAY_POINTS;
        }
        let errands = self.clone();
        self.rounds.ask(run, move |Question { world, request, spawn, barriers }| {
            let shopper = errands.shopper(world, request.person, spawn);
            shopper.expect("only those with errands ask").answer(request, barriers)
        })
    }

    fn save(&self) -> Vec<u8> {
        self.rounds.save()
    }

    fn restore(&mut self, run: &mut RunState, saved: &[u8]) -> Option<()> {
        self.rounds.restore(run, saved)
    }

    fn explain_stall(&self, _: &World, held: Held<'_>) -> Option<StallCause> {
        let cause = if held.cause == StallCause::NoRoute { StallCause::NoWayToTarget } else { held.cause };
        (self.layout.errand_state.of(held.record).to_do > 0).then_some(cause)
    }

    fn report(&self, _: &RunState, records: &PersonRecords, measures: &mut Measures) -> Result<()> {
        let visits = |person: u32| {
            let state = self.layout.errand_state.of(records.of(person));
            Visits { goals: self.tours[person as usize].len() as u32, met: state.visits, replans: state.replans }
        };
        measures.behaviour.visits = Some(measures.people().map(visits).collect());
        Ok(())
    }
}
