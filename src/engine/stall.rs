//! Tells a stall from a wait. The GPU only notices that nobody has made progress for too long.

use super::clock::{LAST_TICK, NEVER};
use super::ledger::ENTERED_AT;
use super::results::Stuck;
use super::simulation::Simulation;
use crate::error::Result;

pub enum Verdict {
    Stalled(Vec<Stuck>),
    /// The time without progress counts from this tick instead.
    WaitingUntil(u32),
}

impl Simulation {
    pub(super) fn judge_stall(&self) -> Result<Verdict> {
        let (scene, now) = (&self.machine.scene, self.tick);
        let bodies = self.bodies()?;
        // An event may open the way, and someone who has yet to set off may be standing in it.
        let delays = bodies.iter().map(|body| body.moves_at).filter(|&tick| tick >= now && tick != NEVER);
        if let Some(tick) = delays.chain(self.next_event_tick()).min() {
            return Ok(Verdict::WaitingUntil(tick.min(LAST_TICK)));
        }

        // Each with the tick from which they have been due to move.
        let mut held: Vec<_> = bodies
            .iter()
            .filter(|body| body.moves_at != NEVER)
            .map(|body| (body.moves_at, body.person, body.position))
            .collect();
        if held.is_empty() {
            let records = self.person_records()?;
            let words = self.machine.buffers.layout.person_words;
            let outside =
                scene.arrivals.iter().filter(|arrival| records[(arrival.person * words + ENTERED_AT) as usize] == 0);
            let outside = outside
                .map(|arrival| (arrival, scene.entrants[arrival.person as usize]))
                .filter(|(_, entrant)| entrant.walks());
            held.extend(outside.map(|(arrival, entrant)| (arrival.due, arrival.person, entrant.position)));
        }
        let since = held.iter().map(|&(since, ..)| since).min().unwrap_or(now).min(LAST_TICK);
        if since + scene.stall_ticks > now {
            return Ok(Verdict::WaitingUntil(since));
        }
        held.sort_by_key(|&(_, person, _)| person);
        let stuck = held.into_iter().filter(|&(since, ..)| since < now).map(|(_, person, position)| {
            let [x, y] = scene.site.origin.to_plan(position).into();
            Stuck { id: person + 1, x, y }
        });
        Ok(Verdict::Stalled(stuck.collect()))
    }
}
