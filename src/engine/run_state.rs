//! What the host knows of one run, apart from its features.

use std::sync::Arc;

use super::rerouting::{Rerouting, Solutions};
use super::state::{Agent, Counters, PersonRecords, StateBuffer};
use super::tables::Tables;
use crate::error::Result;
use crate::route::field::Field;
use crate::route::ways::WayFields;
use crate::scenario::Conditions;
use crate::scene::{NEVER, SpawnRecord, World};

pub struct RunState {
    pub world: Arc<World>,
    pub tables: Arc<Tables>,
    pub state: StateBuffer,
    /// The tick that the run's state has reached.
    pub tick: u32,
    /// The device's counters as they were at `tick`.
    pub counters: Counters,
    /// How many of the world's events have taken place.
    pub events_done: usize,
    pub conditions: Conditions,
    pub rerouting: Rerouting,
    pub solutions: Solutions,
    /// The route field of each route.
    pub fields: Vec<Arc<Field>>,
    /// The fields of each route's ways.
    pub way_fields: Vec<Arc<WayFields>>,
    /// Why routes have changed since the intents were worked out, such as `BY_EVENT`. Zero if the intents are up to
    /// date.
    pub rerouted: u32,
    /// How many agents the host has added to this run, as opposed to those that a kernel let in.
    pub placed: u32,
    /// The people whom the caller added. Their numbers follow those of the world's own people.
    pub added: Vec<SpawnRecord>,
}

impl RunState {
    pub fn new(world: Arc<World>, tables: Arc<Tables>, solutions: Solutions, state: StateBuffer) -> Self {
        Self {
            solutions,
            tick: 0,
            counters: Counters::default(),
            events_done: 0,
            conditions: Conditions::at_start(&world.spec),
            rerouting: Rerouting::planned_for(Conditions::at_start(&world.spec).all_open()),
            fields: world.fields(),
            way_fields: world.way_fields().into(),
            rerouted: 0,
            placed: 0,
            added: Vec::new(),
            world,
            tables,
            state,
        }
    }

    /// Stores the run's counters, as read back after the ticks before `end`, and advances `tick`. Returns whether the
    /// run has frozen by then, because it completed, stalled or paused.
    pub fn note(&mut self, counters: Counters, end: u32, may_freeze: bool) -> Result<bool> {
        self.counters = counters.checked(&self.world)?;
        let Counters { progress_at, finished_at, paused_at, .. } = self.counters;
        let stalls_at = progress_at.saturating_add(self.world.stall_ticks);
        let frozen_at = if may_freeze { finished_at.min(stalls_at) } else { NEVER };
        let frozen_at = if paused_at > 0 { frozen_at.min(paused_at) } else { frozen_at };
        self.tick = self.tick.max(end.min(frozen_at));
        Ok(frozen_at <= end)
    }

    /// This run's slice of `agents`, which holds the agents of all replicas sorted by replica.
    pub fn own<'a>(&self, agents: &'a [Agent]) -> &'a [Agent] {
        let from = &agents[agents.partition_point(|agent| agent.replica() < self.state.replica_tag)..];
        &from[..from.partition_point(|agent| agent.replica() == self.state.replica_tag)]
    }

    /// The number of people, with those who have yet to enter, and those who have left.
    pub fn head_count(&self) -> usize {
        self.world.population.spawns.len() + self.added.len()
    }

    pub fn spawn(&self, person: u32) -> &SpawnRecord {
        let spawns = &self.world.population.spawns;
        spawns.get(person as usize).unwrap_or_else(|| &self.added[person as usize - spawns.len()])
    }

    pub fn person_records(&self) -> Result<PersonRecords> {
        self.state.read_records(0..self.head_count() as u32)
    }

    /// Restarts the stall timer: the time without progress counts from `tick` at the earliest.
    pub fn be_patient_from(&mut self, tick: u32) {
        self.counters.progress_at = self.counters.progress_at.max(tick);
        self.state.set_counter(|counters| &counters.progress_at, self.counters.progress_at);
    }

    /// Completes the run at this tick, with everyone who is inside staying there.
    pub fn end_now(&mut self) {
        (self.counters.to_leave, self.counters.finished_at) = (0, self.tick);
        self.state.set_counter(|counters| &counters.to_leave, 0);
        self.state.set_counter(|counters| &counters.finished_at, self.tick);
    }

    pub fn next_event_tick(&self) -> Option<u32> {
        self.world.events.get(self.events_done).map(|event| self.world.clock.ticks(event.at_s))
    }
}
