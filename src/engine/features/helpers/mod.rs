//! Helpers, who fetch those who cannot get out alone, make them ready, move them, and go back for the next.
//! `docs/safety-case.md` has the rules.
//!
//! The kernels walk and carry. Once a second the host reads where everyone concerned is, and gives the next orders.

mod dispatch;
mod itinerary;
mod state;

use std::sync::Arc;

use self::dispatch::Dispatch;
use self::state::{Conveyance, HelpState};
use crate::engine::feature::{Definition, Feature, Held};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, Newcomers, PerPerson, PersonRecords, Region};
use crate::engine::status::StallCause;
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Fault, Result};
use crate::gpu::{Source, record, words_of};
use crate::measures::Measures;
use crate::route::navmesh::Navigator;
use crate::scene::{SpawnRecord, World};

pub const DEFINITION: Definition = Definition::of::<Helpers>("HELPERS");

/// The time from one round of orders to the next, in s.
const INTERVAL_S: f64 = 1.0;
/// A metre along the slope of the usual stairs, in plan.
const ALONG_SLOPE: f64 = 0.844;

record! {
    struct HelpersLayout {
        /// The first texel of the table of `Conveyance`, which has one record for each crowd.
        conveyances: u32,
        help_states: Region<HelpState>,
        /// The index of the person's `HelpState`, plus one. Zero for someone who neither helps nor may need help.
        help_index: PerPerson<u32>,
    }
}

#[derive(Clone)]
pub struct Helpers {
    layout: HelpersLayout,
    navigator: Arc<Navigator>,
    /// The numbers of those who have a `HelpState`, in ascending order. People who are added later have none.
    people: Vec<u32>,
    /// The tick of the last round of orders.
    ordered_at: u32,
}

fn helps(world: &World, spawn: &SpawnRecord) -> bool {
    world.spec.crowds[spawn.crowd as usize].helps.is_some()
}

fn needs_help(world: &World, spawn: &SpawnRecord) -> bool {
    world.spec.profiles[spawn.profile as usize].needs_help
}

impl Feature for Helpers {
    type Layout = HelpersLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        let radius = world
            .spec
            .crowds
            .iter()
            .filter(|crowd| crowd.helps.is_some())
            .map(|crowd| crowd.widest())
            .reduce(f64::max)?;
        Some(Self {
            layout: HelpersLayout::default(),
            navigator: world.navigator(radius).into(),
            people: Vec::new(),
            ordered_at: 0,
        })
    }

    fn declare(_: &World, source: Source) -> Source {
        state::declare(source)
    }

    fn add_people(&mut self, world: &World, first: u32, people: &[SpawnRecord]) -> Result<(), Fault> {
        if (first as usize) < world.population.spawns.len() {
            let is_concerned = |spawn: &SpawnRecord| {
                world.waits_for(spawn)
                    && (helps(world, spawn) || needs_help(world, spawn) || spawn.access(world).is_limited())
            };
            self.people =
                (0..).zip(people).filter(|(_, spawn)| is_concerned(spawn)).map(|(person, _)| person).collect();
        }
        Ok(())
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let crowds = world.spec.crowds.iter().zip(&world.population.crowds);
        self.layout.conveyances = tables.add(crowds.map(|(given, crowd)| {
            given.helps.as_ref().zip(crowd.carrying.as_ref()).map_or(Conveyance::default(), |(help, carrying)| {
                Conveyance {
                    route: carrying.route as u32,
                    radius: help.radius_m as f32,
                    speed: help.speed_m_per_s as f32,
                    stair_speed: (ALONG_SLOPE * help.stair_speed_m_per_s.unwrap_or(help.speed_m_per_s)) as f32,
                }
            })
        }));
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.help_states = allocator.region(self.people.len());
        self.layout.help_index = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/helpers/tasks")
    }

    fn start(&self, run: &RunState) {
        let state = |spawn| HelpState {
            is_helper: helps(&run.world, spawn).into(),
            is_bedridden: needs_help(&run.world, spawn).into(),
            ..HelpState::default()
        };
        run.state.write(
            self.layout.help_states,
            &Vec::from_iter(self.people.iter().map(|&person| state(run.spawn(person)))),
        );
    }

    fn fill_records(&self, _: &RunState, newcomers: &mut Newcomers<'_>) {
        newcomers.fill(self.layout.help_index, |person, _, _| {
            self.people.binary_search(&person).map_or(0, |index| index as u32 + 1)
        });
    }

    fn next_call(&self, run: &RunState) -> Option<u32> {
        (!self.people.is_empty())
            .then(|| run.tick.max(self.ordered_at + 1).next_multiple_of(run.world.clock.period(INTERVAL_S)))
    }

    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        let mut states = run.state.read(self.layout.help_states)?;
        Dispatch { run, navigator: &self.navigator, people: &self.people, states: &mut states }.run();
        run.state.write(self.layout.help_states, &states);
        self.ordered_at = run.tick;
        Ok(())
    }

    fn restore(&mut self, run: &mut RunState, _: &[u8]) -> Option<()> {
        self.ordered_at = run.tick;
        Some(())
    }

    fn explain_stall(&self, world: &World, held: Held<'_>) -> Option<StallCause> {
        let person = self.people[(*self.layout.help_index.of(held.record) as usize).checked_sub(1)?];
        needs_help(world, &world.population.spawns[person as usize]).then_some(StallCause::NoHelp)
    }

    fn report(&self, run: &RunState, _: &PersonRecords, Measures { safety, .. }: &mut Measures) -> Result<()> {
        let states = self.people.iter().zip(run.state.read(self.layout.help_states)?);
        let taken = states.filter_map(|(&person, state)| Some((i64::from(person) + 1, state.taken_at.checked_sub(1)?)));
        safety.helped_s = taken.map(|(id, tick)| (id, run.world.clock.seconds(tick))).collect();
        Ok(())
    }
}
