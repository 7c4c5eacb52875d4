//! All that a lone run needs to go on from between two ticks.

use serde::{Deserialize, Serialize};

use super::body::Body;
use super::jams::Jams;
use super::ledger::Counters;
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

impl Simulation {
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let replica = self.lead();
        Ok(Snapshot {
            tick: replica.tick,
            events_done: replica.events_done,
            conditions: replica.conditions.clone(),
            jams: replica.jams.clone(),
            ledger: replica.books.read(0..replica.books.layout.end() as u32)?,
            bodies: bytemuck::cast_slice(&self.bodies()?).to_vec(),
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
            machine.learn(replicas);
            machine.resume(tick, bodies);
            Ok(true)
        })
    }
}
