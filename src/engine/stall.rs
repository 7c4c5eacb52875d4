//! Tells a stall from a wait. The GPU only notices that nobody has made progress for too long.

use glam::UVec2;

use super::body::{Body, FAR};
use super::clock::LAST_TICK;
use super::errands::TO_DO;
use super::facilities::SINCE;
use super::ledger::{ENTERED_AT, PROGRESS_AT};
use super::replica::Replica;
use super::results::{StallCause, Stuck};
use super::scene::{Leg, Occupancy};
use crate::error::Result;
use crate::scenario::Change;
use crate::site::lattice::to_metres;

/// Someone within this gap of a person who does not get on may be what holds them up, in m.
const IN_THE_WAY: f32 = 1.0;

/// Someone who does not get on.
#[derive(Clone, Copy)]
struct Held {
    person: u32,
    position: UVec2,
    /// The tick from which they are due to move.
    since: u32,
    cause: StallCause,
    /// The number of their leg, if they are inside and the scene has journeys.
    leg: usize,
}

impl Held {
    fn inside(body: &Body) -> Self {
        let cause = if body.remaining < FAR { StallCause::Blocked } else { StallCause::NoRoute };
        Self {
            person: body.person,
            position: body.position,
            since: body.moves_at,
            cause,
            leg: body.route_and_role as usize & 0xffff,
        }
    }
}

impl Replica {
    /// Whether the time without progress is up.
    pub(super) fn is_overdue(&self) -> bool {
        self.counters.to_leave > 0 && self.tick >= self.counters.progress_at + self.scene.stall_ticks
    }

    /// Then this either lists who is stuck or allows more time.
    pub(super) fn check_for_stall(&mut self, bodies: &[Body]) -> Result<()> {
        let (scene, now) = (self.scene.clone(), self.tick);
        let walkers =
            bodies.iter().copied().filter(|body| scene.waits_for(self.entrant(body.person)) && !body.is_away());
        let (due, delayed): (Vec<_>, Vec<_>) = walkers.partition(|body| body.moves_at < now);
        let held = if due.is_empty() { self.still_outside()? } else { due.iter().map(Held::inside).collect() };

        let opening = scene.events[self.events_done..]
            .iter()
            .find(|event| event.change == Change::Open)
            .map(|event| scene.clock.ticks(event.at_s));
        let relief = opening.into_iter().chain(self.next_to_make_way(&due, &delayed)).min();
        let since = relief.or(held.iter().map(|held| held.since).min()).unwrap_or(now).min(LAST_TICK);
        if since + scene.stall_ticks > now {
            self.be_patient_from(since);
            return Ok(());
        }
        let has_records = scene.planner.is_some() || scene.has_journeys;
        let (words, records) =
            (self.books.layout.person_words as usize, if has_records { self.person_records()? } else { Vec::new() });
        for one in held.into_iter().filter(|held| held.since < now) {
            let (Held { person, position, .. }, record) = (one, records.chunks(words).nth(one.person as usize));
            let cause = record.map_or(one.cause, |record| self.cause_on_journey(one, record));
            let [x, y] = scene.site.origin_at(to_metres(position)).to_plan(position).into();
            let floor = scene.site.floor_name(to_metres(position)).map(String::from);
            self.stuck.push(Stuck { id: person + 1, x, y, floor, cause });
        }
        self.stuck.sort_by_key(|stuck| stuck.id);
        Ok(())
    }

    /// What holds up someone who may be bound for something other than an exit, by their `record`.
    fn cause_on_journey(&self, held: Held, record: &[u32]) -> StallCause {
        let (scene, layout) = (&*self.scene, &self.books.layout);
        let has_errands = scene.planner.is_some() && record[(layout.errand_state + TO_DO) as usize] > 0;
        let without_way = |leg: usize| match scene.legs.leads_to_exits(leg) {
            true => StallCause::NoRoute,
            false => StallCause::NoWayToStop,
        };
        match held.cause {
            StallCause::NoRoute if has_errands => StallCause::NoWayToTarget,
            _ if has_errands || !scene.has_journeys => held.cause,
            StallCause::NoRoute => without_way(held.leg),
            StallCause::Blocked => match scene.legs.legs[held.leg] {
                Leg::ToStop { stop, next, .. } if record[(layout.person_state + SINCE) as usize] != 0 => {
                    if scene.spec.stops[stop].is_service() { StallCause::InQueue } else { without_way(next) }
                }
                _ => held.cause,
            },
            other => other,
        }
    }

    /// When the first of the delayed sets off who may be in the way. With nobody due, that is any of them.
    fn next_to_make_way(&self, due: &[Body], delayed: &[Body]) -> Option<u32> {
        let mut held = Occupancy::new(due.len(), self.scene.ranges.largest_radius + f64::from(IN_THE_WAY));
        for body in due.iter().filter(|body| body.remaining < FAR) {
            held.insert(to_metres(body.position), body.radius + IN_THE_WAY);
        }
        let is_in_the_way = |body: &&Body| due.is_empty() || !held.is_free(to_metres(body.position), body.radius, 1.0);
        delayed.iter().filter(is_in_the_way).map(|body| body.moves_at).min()
    }

    /// Walkers who have not entered, whether or not they are due yet.
    fn still_outside(&self) -> Result<Vec<Held>> {
        let (scene, records, words) = (&*self.scene, self.person_records()?, self.books.layout.person_words as usize);
        let outside = scene.arrivals.iter().filter_map(|arrival| {
            let (entrant, entered_at) = (
                scene.entrants[arrival.person as usize],
                records[arrival.person as usize * words + ENTERED_AT as usize],
            );
            (scene.waits_for(&entrant) && entered_at == 0).then_some(Held {
                person: arrival.person,
                position: entrant.position,
                since: arrival.due,
                cause: StallCause::NoRoom,
                leg: 0,
            })
        });
        Ok(outside.collect())
    }

    /// The time without progress counts from this tick at the earliest.
    pub(super) fn be_patient_from(&mut self, tick: u32) {
        self.counters.progress_at = self.counters.progress_at.max(tick);
        self.books.set_counter(PROGRESS_AT, self.counters.progress_at);
    }
}
