//! People whom the program that runs the simulation has sent to a point. The host plans their way again twice a second,
//! so they find it after being pushed aside or after a door has shut.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, UVec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::engine::feature::{Definition, Feature};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, PerPerson};
use crate::error::{Diagnostics, Result};
use crate::geometry::Segment;
use crate::gpu::{Source, record, words_of};
use crate::route::navmesh::{Hindrances, Navigator};
use crate::scene::World;
use crate::site::Walls;
use crate::site::lattice::{to_metres, to_units};

pub const DEFINITION: Definition = Definition::of::<Guiding>("GUIDING");

const WAY_POINTS: usize = 4;
const INTERVAL_S: f64 = 0.5;
/// Those who are sent to one point wait this far apart, in m. Companions who are nearer make room for each other.
const SPACING_M: f64 = 0.85;

record! {
    struct GuidingLayout {
        guide_state: PerPerson<GuideState>,
    }

    struct GuideState {
        /// Where the person stood after their last step, in lattice units.
        seen_at: UVec2,
        /// The next way-points, in lattice units.
        way: [UVec2; WAY_POINTS],
        /// The length of the route from each of those to its end, in m.
        beyond_m: [f32; WAY_POINTS],
        /// The index of the way-point that the person walks to.
        cursor: u32,
        /// The number of way-points. It is zero for someone who has not been sent.
        filled: u32,
    }
}

#[derive(Clone, Default)]
pub struct Guiding {
    layout: GuidingLayout,
    /// The local point of each person who has been sent.
    points: BTreeMap<u32, DVec2>,
    next_tick: u32,
    /// The planner for each width of body among the scene's crowds. Few runs need one, so each is made on demand.
    navigators: Arc<[(f64, OnceLock<Navigator>)]>,
}

/// Someone who is to be sent, and the way that they will take.
pub struct Sent(u32, DVec2, GuideState);

impl Guiding {
    /// Where those who are sent to a point can wait: the point itself, and then rings round it, as far as they are in
    /// sight of it. Spots are left out that anyone has but `people`, whose numbers ascend.
    pub fn spots<'a>(&self, walls: &'a Walls, point: DVec2, people: &[u32]) -> impl Iterator<Item = DVec2> + use<'a> {
        let others = self.points.iter().filter(|(person, _)| people.binary_search(person).is_err());
        let taken = FxHashSet::from_iter(others.map(|(_, &spot)| to_units(spot)));
        let ring = move |ring: usize| {
            let turn = move |index: usize| DVec2::from_angle(TAU * index as f64 / (6 * ring) as f64);
            let spots = (0..6 * ring).map(move |index| point + ring as f64 * SPACING_M * turn(index));
            Vec::from_iter(
                spots.filter(|&spot| walls.nearest(spot, SPACING_M / 2.0).is_none() && !walls.hide(point, spot)),
            )
        };
        // A narrow corridor may pass between the spots of a few rings, so only many empty ones in a row end the search.
        let rings = (1..).map(ring).scan(0, |empty, spots| {
            *empty = if spots.is_empty() { *empty + 1 } else { 0 };
            (*empty < 10).then_some(spots)
        });
        std::iter::once(point).chain(rings.flatten()).filter(move |&spot| !taken.contains(&to_units(spot)))
    }

    /// The way for a person from `start` to a point, or as near to it as their body fits. `None` if there is none.
    pub fn plan(&self, run: &RunState, person: u32, [start, point]: [DVec2; 2], barriers: &[Segment]) -> Option<Sent> {
        let own_m = f64::from(run.spawn(person).radius);
        let (radius, navigator) =
            self.navigators.iter().find(|(radius, _)| *radius > own_m - 1e-6).or(self.navigators.last())?;
        let goal = run.world.site.walls.step_clear(point, radius + 0.05);
        let route = navigator.get_or_init(|| run.world.navigator(*radius)).route(
            start,
            goal,
            Hindrances { barriers, jam: None },
        )?;
        let mut state = GuideState {
            seen_at: to_units(start),
            filled: route.len().min(WAY_POINTS) as u32,
            ..GuideState::default()
        };
        for (index, &corner) in route.iter().take(WAY_POINTS).enumerate() {
            state.way[index] = to_units(corner);
            state.beyond_m[index] = route[index..].array_windows().map(|[a, b]| a.distance(*b)).sum::<f64>() as f32;
        }
        Some(Sent(person, point, state))
    }

    pub fn send(&mut self, run: &RunState, Sent(person, point, state): Sent) {
        if self.points.is_empty() {
            self.next_tick = run.tick + run.world.clock.period(INTERVAL_S);
        }
        self.points.insert(person, point);
        run.state.write(run.state.of_person(person, self.layout.guide_state), &[state]);
    }

    pub fn release(&mut self, run: &RunState, person: u32) {
        if self.points.remove(&person).is_some() {
            run.state.write(run.state.of_person(person, self.layout.guide_state), &[GuideState::default()]);
        }
    }
}

impl Feature for Guiding {
    type Layout = GuidingLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        let mut radii = Vec::from_iter(world.population.crowds.iter().map(|crowd| crowd.widest));
        radii.sort_by(f64::total_cmp);
        radii.dedup();
        let navigators = radii.into_iter().map(|radius| (radius, OnceLock::new())).collect();
        (world.spec.is_steered && world.site.periodic.is_none()).then(|| Self { navigators, ..Self::default() })
    }

    fn declare(_: &World, source: Source) -> Source {
        source.offsets_as::<GuideState>("GUIDE_", 0)
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.guide_state = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/guiding/hooks")
    }

    fn next_call(&self, _: &RunState) -> Option<u32> {
        (!self.points.is_empty()).then_some(self.next_tick)
    }

    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        self.next_tick = run.tick + run.world.clock.period(INTERVAL_S);
        let Some(((&first, _), (&last, _))) = self.points.first_key_value().zip(self.points.last_key_value()) else {
            return Ok(());
        };
        let (records, barriers) = (run.state.read_records(first..last + 1)?, run.world.barriers(&run.conditions));
        let replan = |(&person, &point): (&u32, &DVec2)| {
            let old = self.layout.guide_state.of(records.of(person - first));
            // Someone whose way has been shut waits where they are.
            let waiting =
                GuideState { seen_at: old.seen_at, way: [old.seen_at; WAY_POINTS], filled: 1, ..GuideState::default() };
            self.plan(run, person, [to_metres(old.seen_at), point], &barriers).unwrap_or(Sent(person, point, waiting))
        };
        let planned: Vec<_> = self.points.par_iter().map(replan).collect();
        planned.into_iter().for_each(|sent| self.send(run, sent));
        Ok(())
    }
}
