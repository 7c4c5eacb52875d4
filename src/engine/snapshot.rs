//! All that a lone run needs to go on from between two ticks.

use serde::{Deserialize, Serialize};

use super::body::Body;
use super::facilities::FACILITY_WORDS;
use super::jams::Jams;
use super::ledger::{Counters, SPENT_WORDS, WALKING_ON};
use super::replica::Replica;
use super::simulation::Simulation;
use crate::error::Result;
use crate::scenario::Conditions;

/// Checkpoints hold it as it is, so a change to it, to a body or to the ledger needs a new version of their format.
#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub tick: u32,
    events_done: usize,
    conditions: Conditions,
    jams: Jams,
    ledger: Vec<u32>,
    bodies: Vec<u32>,
}

impl Snapshot {
    /// Lays out the ledger of a checkpoint of format 1 as the simulation's is. `None` if it is of another scene.
    ///
    /// That had no words for floors, for the time before people set off, or for escalators. They start at zero.
    pub(crate) fn with_ledger_of_format_1(self, simulation: &Simulation) -> Option<Self> {
        const OLD_SPENT_WORDS: usize = 3;
        let Replica { books, scene, .. } = simulation.lead();
        let (new, mut old, mut ledger) = (&books.layout, self.ledger.as_slice(), Vec::new());
        ledger.extend(old.split_off(..new.floors_left as usize)?);
        ledger.resize(new.crowd_counts as usize, 0);
        ledger.extend(old.split_off(..(new.zone_intervals - new.crowd_counts) as usize)?);
        while ledger.len() < new.map_surveys as usize {
            ledger.extend(old.split_off(..OLD_SPENT_WORDS)?);
            ledger.extend([0; SPENT_WORDS as usize - OLD_SPENT_WORDS]);
        }
        ledger.extend(old.split_off(..(new.jam_gauges - new.map_surveys) as usize)?);
        let facility_words = FACILITY_WORDS as usize * scene.tables.facilities.escalators.start;
        let rest = old.split_off(old.len().checked_sub(new.end() - new.lift_calls as usize)?..)?;
        let facilities = old.split_off(old.len().checked_sub(facility_words)?..)?;
        // What is left are the gauges of jams. A plan may have lost the only corners that it had them for.
        ledger.extend(old);
        ledger.resize(new.facility_states as usize, 0);
        ledger.extend(facilities);
        ledger.resize(new.lift_calls as usize, 0);
        ledger.extend(rest);
        let mut jams = self.jams;
        jams.keep_due_after(self.tick, scene);
        Some(Self { ledger, jams, ..self })
    }
}

impl Simulation {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let replica = self.lead();
        Ok(Snapshot {
            tick: replica.tick,
            events_done: replica.events_done,
            conditions: replica.conditions.clone(),
            jams: replica.jams.clone(),
            ledger: replica.books.read(0..replica.books.layout.end() as u32)?,
            bodies: bytemuck::cast_slice(&self.all_bodies()?).to_vec(),
        })
    }

    /// For a new simulation of the same scene. False, with nothing changed, if the snapshot is of another shape.
    pub(crate) fn restore(&mut self, snapshot: Snapshot) -> Result<bool> {
        let Snapshot { tick, events_done, conditions, mut jams, ledger, bodies } = snapshot;
        let Self { machine, replicas, .. } = self;
        let replica = &mut replicas[0];
        let bodies = bytemuck::try_cast_slice::<_, Body>(&bodies).ok();
        let Some(bodies) = bodies.filter(|_| ledger.len() == replica.books.layout.end()) else { return Ok(false) };
        replica.counters = Counters::read(&ledger[replica.books.layout.counters as usize..], &replica.scene)?;
        jams.crowding = jams.crowding_at_nodes(&replica.scene);
        (replica.tick, replica.events_done, replica.conditions, replica.jams) = (tick, events_done, conditions, jams);
        replica.reviewed_at = replica.review_period().map_or(0, |period| tick - tick % period);
        machine.gpu.clone().guarded(|| {
            let replica = &mut replicas[0];
            replica.books.write(0, &ledger);
            replica.write_conditions();
            // The bodies hold the intents that follow from these routes already.
            replica.replan(|_| true, 0);
            machine.learn(replicas, ledger[WALKING_ON as usize]);
            machine.resume(tick, bodies);
            Ok(true)
        })
    }
}
