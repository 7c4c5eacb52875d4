//! A running simulation: making one, stepping it, and where it stands.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::batch::Batches;
use super::clock::LAST_TICK;
use super::jams::Jams;
use super::ledger::Counters;
use super::machine::Machine;
use super::reports::{Observer, Row, Schedule};
use super::results::Stuck;
use super::scene::{Entrant, Scene};
use crate::error::{Place, Result};
use crate::gpu::Gpu;
use crate::route::Field;
use crate::scenario::Conditions;

/// Where a run stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// People are still on their way.
    Running,
    /// Everyone who walks has left.
    Complete,
    /// The scenario's `duration` has passed.
    TimeLimit,
    /// Nobody has got on for the scenario's `stall_after` seconds.
    Stalled,
    /// The user stopped the run.
    Interrupted,
}

/// The time and the head counts, which are known without reading anyone back.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// Simulated time, in s.
    pub time_s: f64,
    /// People who have entered, with those who were there at the start.
    pub entered: u32,
    /// People who have left through an exit.
    pub left: u32,
    /// People who walk and have yet to leave, with those who have yet to enter.
    pub to_leave: u32,
}

/// A scene that is being simulated on a device. After an error other than bad input, drop it.
pub struct Simulation {
    pub(super) machine: Machine,
    batches: Batches,
    schedule: Schedule,
    /// The tick that the state has reached, and the counters at that tick.
    pub(super) tick: u32,
    pub(super) counters: Counters,
    pub(super) events_done: usize,
    pub(super) conditions: Conditions,
    pub(super) jams: Jams,
    pub(super) jam_period: Option<u32>,
    pub(super) fields: Vec<Arc<Field>>,
    /// Those whom [`Self::add`] added. Their numbers follow the scene's.
    pub(super) added: Vec<Entrant>,
    pub(super) stuck: Vec<Stuck>,
}

impl Simulation {
    /// Uploads a scene and compiles its kernels. Pass an `Arc` to share one scene among simulations.
    pub fn new(gpu: &Gpu, scene: impl Into<Arc<Scene>>) -> Result<Self> {
        Self::reporting(gpu, scene.into(), Schedule::default(), None)
    }

    pub(crate) fn reporting(
        gpu: &Gpu,
        scene: Arc<Scene>,
        schedule: Schedule,
        batch_steps: Option<u32>,
    ) -> Result<Self> {
        gpu.guarded(|| {
            let machine = Machine::new(gpu, scene.clone(), schedule.measures)?;
            let mut simulation = Self {
                batches: Batches::new(&machine, schedule, batch_steps)?,
                machine,
                schedule,
                tick: 0,
                counters: Counters::default(),
                events_done: 0,
                conditions: Conditions::at_start(&scene.spec),
                jams: Jams::default(),
                jam_period: scene.jam_period(),
                fields: scene.fields.clone(),
                added: Vec::new(),
                stuck: Vec::new(),
            };
            let mut is_present = vec![true; scene.entrants.len()];
            scene.arrivals.iter().for_each(|arrival| is_present[arrival.person as usize] = false);
            simulation.insert(Vec::new(), 0, &scene.entrants, |person| is_present[person as usize]);
            simulation.apply_events(&simulation.conditions.clone().all_open())?;
            Ok(simulation)
        })
    }

    /// The scene that is simulated.
    pub fn scene(&self) -> &Scene {
        &self.machine.scene
    }

    /// Advances by exactly `steps` time steps, also past the end of the run.
    pub fn step(&mut self, steps: u32) -> Result<Status> {
        let end = self.tick.checked_add(steps).filter(|&end| end <= LAST_TICK).ok_or_else(|| {
            Place::whole("Simulation::step")
                .fault(format!("{steps} more steps are too many"), format!("the limit is {LAST_TICK} in all"))
        })?;
        self.machine.gpu.clone().guarded(|| self.advance(end, false, &mut ()))?;
        Ok(self.status())
    }

    /// Advances to the very step at which the run completes, stalls or reaches its time limit.
    pub fn finish(&mut self) -> Result<Status> {
        self.finish_observed(&mut ())
    }

    /// Where the run stands.
    pub fn status(&self) -> Status {
        if self.counters.to_leave == 0 {
            Status::Complete
        } else if !self.stuck.is_empty() {
            Status::Stalled
        } else if self.tick >= self.scene().duration_ticks {
            Status::TimeLimit
        } else {
            Status::Running
        }
    }

    /// The time and the head counts.
    pub fn progress(&self) -> Progress {
        let Counters { arrived, left, to_leave, .. } = self.counters;
        Progress {
            time_s: self.scene().clock.seconds(self.tick),
            entered: self.machine.placed + arrived,
            left,
            to_leave,
        }
    }

    /// Like [`Self::finish`], with reports. The run is `Interrupted` if the observer ends it.
    pub(crate) fn finish_observed(&mut self, observer: &mut dyn Observer) -> Result<Status> {
        if self.status() == Status::Running {
            self.machine.gpu.clone().guarded(|| self.advance(self.scene().duration_ticks, true, observer))?;
        }
        // A frame that falls on the very end lies in no tick that was run.
        let clock = self.scene().clock;
        if let Some(fps) = self.schedule.fps
            && let Some(frame) = clock.frames(self.tick, fps).find(|&frame| clock.blend(self.tick, frame, fps) == 0.0)
        {
            observer.frame(frame, &self.bodies()?.iter().map(Row::of).collect::<Vec<_>>())?;
        }
        Ok(if self.status() == Status::Running { Status::Interrupted } else { self.status() })
    }

    pub(super) fn advance(&mut self, end: u32, may_freeze: bool, observer: &mut dyn Observer) -> Result<()> {
        let mut goes_on = true;
        while goes_on && self.tick < end {
            // Events and new routes need the host, so nothing is submitted past them.
            let pause = [self.next_event_tick(), self.next_jam_tick()].into_iter().flatten().fold(end, u32::min);
            self.batches.fill(&mut self.machine, pause, may_freeze);
            while let Some(receipt) = self.batches.receive(&mut self.machine, observer)? {
                (self.tick, self.counters) = (receipt.tick, receipt.counters);
                goes_on &= observer.progress(self.progress()).is_continue();
                if goes_on && !receipt.is_frozen {
                    self.batches.fill(&mut self.machine, pause, may_freeze);
                }
            }
            // Ticks after a freeze changed nothing, so they can be run again.
            self.machine.tick = self.tick;
            self.apply_events(&self.conditions.clone())?;
            self.avoid_jams()?;
            self.check_for_stall()?;
            goes_on &= !may_freeze || self.status() == Status::Running;
        }
        Ok(())
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("scene", self.scene())
            .field("progress", &self.progress())
            .finish_non_exhaustive()
    }
}
