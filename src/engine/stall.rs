//! Tells a stall from a wait. The GPU only notices that nobody has made progress for too long.

use glam::UVec2;

use super::feature::Held;
use super::features::facilities::Facilities;
use super::replica::Replica;
use super::state::{Agent, FAR};
use super::status::{StallCause, Stuck};
use crate::error::Result;
use crate::scenario::Change;
use crate::scene::{LAST_TICK, NEVER, Occupancy};
use crate::site::lattice::to_metres;

/// Someone whose body is within this gap of a person who makes no progress may be blocking that person, in m.
const IN_THE_WAY: f32 = 1.0;

/// A person who makes no progress, or who has yet to enter.
#[derive(Clone, Copy)]
struct Waiter {
    person: u32,
    position: UVec2,
    /// The tick from which the person is due to move or to enter.
    since: u32,
    cause: StallCause,
    /// The number of the person's journey stage, if they have entered and the scene has journeys.
    stage: usize,
}

impl Waiter {
    fn inside(agent: &Agent) -> Self {
        let cause = if agent.remaining < FAR { StallCause::Blocked } else { StallCause::NoRoute };
        Self {
            person: agent.person,
            position: agent.position,
            since: agent.moves_at,
            cause,
            stage: agent.route_and_type as usize & 0xffff,
        }
    }
}

impl Replica {
    /// Whether people have yet to leave and nobody has made progress for the scenario's `stall_after`.
    pub(super) fn is_overdue(&self) -> bool {
        self.run.counters.to_leave > 0 && self.run.tick >= self.run.counters.progress_at + self.scene.stall_ticks
    }

    /// For a run without progress for too long: lists who is stuck, or allows more time if people are only waiting.
    /// In normal operation it is complete once all who remain have missed their last train, or wait in places for something
    /// that opens no more.
    pub(super) fn check_for_stall(&mut self, agents: &[Agent]) -> Result<()> {
        let (scene, now) = (self.scene.clone(), self.run.tick);
        let walkers =
            agents.iter().copied().filter(|agent| scene.waits_for(self.run.spawn(agent.person)) && !agent.is_away());
        // Those who have fallen or are in a refuge never move again.
        let walkers = walkers.filter(|agent| agent.moves_at != NEVER);
        let (unwarned, walkers): (Vec<_>, Vec<_>) = walkers.partition(|agent| agent.moves_at == LAST_TICK);
        let (due, delayed): (Vec<_>, Vec<_>) = walkers.into_iter().partition(|agent| agent.moves_at < now);
        let mut held = if due.is_empty() { self.still_outside()? } else { due.iter().map(Waiter::inside).collect() };
        if held.is_empty() && delayed.is_empty() {
            held.extend(unwarned.iter().map(|agent| Waiter {
                since: 0,
                cause: StallCause::NoAlarm,
                ..Waiter::inside(agent)
            }));
        }

        let opening = scene.events[self.run.events_done..]
            .iter()
            .find(|event| event.change == Change::Open)
            .map(|event| scene.clock.ticks(event.at_s));
        let relief = opening.into_iter().chain(self.next_to_make_way(&due, &delayed)).min();
        let since = relief.or(held.iter().map(|held| held.since).min()).unwrap_or(now).min(LAST_TICK);
        if since + scene.stall_ticks > now {
            self.run.be_patient_from(since);
            return Ok(());
        }
        let records = self.run.person_records()?;
        let waits_in_vain = |held: &Waiter| {
            let (facilities, record) = (self.features.get::<Facilities>(), records.of(held.person));
            let cause = self.cause_of(Held { cause: held.cause, route: held.stage, record });
            let is_shut_in = matches!(cause, StallCause::NoRoute | StallCause::NoWayToStop);
            cause == StallCause::NoTrain || (is_shut_in && facilities.is_some_and(|all| all.is_at_stop(record)))
        };
        if scene.spec.is_operation && !held.is_empty() && held.iter().all(waits_in_vain) {
            self.run.end_now();
            return Ok(());
        }
        for Waiter { person, position, cause, stage, .. } in held.into_iter().filter(|held| held.since < now) {
            let cause = self.cause_of(Held { cause, route: stage, record: records.of(person) });
            let [x, y] = scene.site.origin_at(to_metres(position)).to_plan(position).into();
            let floor = scene.site.floor_name(to_metres(position)).map(String::from);
            self.stuck.push(Stuck { id: person + 1, x, y, floor, cause });
        }
        self.stuck.sort_by_key(|stuck| stuck.id);
        Ok(())
    }

    /// The features are asked from last to first, since a later feature's steering overrides that of an earlier one.
    fn cause_of(&self, held: Held<'_>) -> StallCause {
        self.features.iter().rev().find_map(|feature| feature.explain_stall(&self.scene, held)).unwrap_or(held.cause)
    }

    /// The earliest tick at which someone sets off who may be blocking others. `delayed` are those who have yet to set
    /// off, and `due` those who should be moving. All of `delayed` count if `due` is empty, or if they may be
    /// waiting for an alarm.
    fn next_to_make_way(&self, due: &[Agent], delayed: &[Agent]) -> Option<u32> {
        let mut held = Occupancy::new(due.len(), self.scene.ranges.largest_radius + f64::from(IN_THE_WAY));
        for agent in due.iter().filter(|agent| agent.remaining < FAR) {
            held.insert(to_metres(agent.position), agent.radius + IN_THE_WAY);
        }
        let is_in_the_way = |agent: &&Agent| {
            due.is_empty()
                || !self.scene.spec.alarms.is_empty()
                || !held.is_free(to_metres(agent.position), agent.radius, 1.0)
        };
        delayed.iter().filter(is_in_the_way).map(|agent| agent.moves_at).min()
    }

    /// The people who must leave for the run to complete and who have not entered, whether or not they are due yet.
    fn still_outside(&self) -> Result<Vec<Waiter>> {
        let (scene, records, stay) = (&*self.scene, self.run.person_records()?, self.run.state.layout.state.stay);
        let outside = scene.population.arrivals.iter().filter_map(|arrival| {
            let (spawn, entered_at) =
                (scene.population.spawns[arrival.person as usize], stay.of(records.of(arrival.person)).entered_at);
            (scene.waits_for(&spawn) && entered_at == 0).then_some(Waiter {
                person: arrival.person,
                position: spawn.position,
                since: arrival.due,
                cause: StallCause::NoRoom,
                stage: 0,
            })
        });
        Ok(outside.collect())
    }
}
