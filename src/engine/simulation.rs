//! A running simulation: stepping, events, and adding people.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec2;
use serde::Serialize;

use super::batch::Batches;
use super::body::Body;
use super::clock::{LAST_TICK, NEVER};
use super::ledger::{Counters, ENTERED_AT, FINISHED_AT, PROGRESS_AT, TO_LEAVE};
use super::machine::Machine;
use super::reports::{Observer, Row, Schedule};
use super::results::Stuck;
use super::scene::{Entrant, Ground, Occupancy, Scene};
use super::stall::Verdict;
use super::tables::exit_set;
use crate::error::{Fault, Findings, Place, Result, suggest};
use crate::gpu::Gpu;
use crate::limits;
use crate::route::Route;
use crate::scenario::{Label, Labelled};
use crate::site::lattice::{show, to_metres};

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
    events_done: usize,
    is_open: Vec<bool>,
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
            let machine = Machine::new(gpu, scene.clone())?;
            let mut simulation = Self {
                batches: Batches::new(&machine, schedule, batch_steps)?,
                machine,
                schedule,
                tick: 0,
                counters: Counters { stamp: 0, finished_at: 0, progress_at: 0, to_leave: 0, left: 0, arrived: 0 },
                events_done: 0,
                is_open: vec![true; scene.exits.len()],
                added: Vec::new(),
                stuck: Vec::new(),
            };
            let mut is_present = vec![true; scene.entrants.len()];
            scene.arrivals.iter().for_each(|arrival| is_present[arrival.person as usize] = false);
            simulation.insert(Vec::new(), 0, &scene.entrants, |person| is_present[person as usize]);
            simulation.apply_events();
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
        self.advance(end, false, &mut ())?;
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

    /// Adds people of one of the scenario's crowds, now, at positions in the plan's coordinates.
    ///
    /// Returns their ids, and a warning if some were moved off a wall or off someone's spot. After
    /// bad input nobody is added. A crowd with `count = 0` serves as a kind of person to add.
    pub fn add(&mut self, crowd: &str, positions_m: &[[f64; 2]]) -> Result<(Range<u32>, Vec<Fault>)> {
        let scene = self.machine.scene.clone();
        let whole = Label { place: Place::whole("Simulation::add"), subject: "the list of positions".into() };
        let names: Vec<_> = scene.crowds.iter().map(|crowd| crowd.name.as_str()).collect();
        let unknown = || whole.place.fault(format!("no crowd is named \"{crowd}\""), suggest(crowd, &names));
        let ground = Ground { scene: &scene, crowd: names.iter().position(|name| *name == crowd).ok_or_else(unknown)? };
        let first = (scene.entrants.len() + self.added.len()) as u32;
        let total = first as usize + positions_m.len();
        if total > limits::PEOPLE as usize {
            return Err(whole
                .fault(format!("brings the run to {total} people"), format!("the limit is {}", limits::PEOPLE))
                .into());
        }

        let label = |point| Label { subject: format!("the position {}", show(point)), ..whole.clone() };
        let given: Vec<_> = positions_m
            .iter()
            .map(|&point| DVec2::from(point))
            .map(|value| Labelled { value, label: label(value) })
            .collect();
        let mut people: Vec<_> =
            (first..total as u32).map(|person| Entrant::draw(&scene, ground.crowd, person)).collect();
        let (bodies, findings) = (self.bodies()?, Findings::default());
        if ground.put(&mut people, &given, &whole, &findings) {
            let mut taken = Occupancy::new(bodies.len() + people.len(), scene.ranges.largest_radius);
            bodies.iter().for_each(|body| taken.insert(to_metres(body.position), body.radius));
            ground.separate(&mut people, &given, &mut taken, &findings);
        }
        let (people, warnings) = findings.conclude(Some(people))?;

        self.machine.gpu.clone().guarded(|| {
            self.machine.reserve(total as u32)?;
            self.insert(bodies, first, &people, |_| true);
            Ok(())
        })?;
        self.added.extend(people);
        self.stuck.clear();
        self.be_patient_from(self.tick);
        Ok((first + 1..total as u32 + 1, warnings))
    }

    /// Enters new people in the books, and puts those who are present at once beside `bodies`.
    fn insert(&mut self, mut bodies: Vec<Body>, first: u32, people: &[Entrant], is_present: impl Fn(u32) -> bool) {
        let Machine { gpu, scene, buffers, placed, .. } = &mut self.machine;
        let words = buffers.layout.person_words as usize;
        let mut records = vec![0; people.len() * words];
        for (person, entrant) in (first..).zip(people).filter(|&(person, _)| is_present(person)) {
            records[(person - first) as usize * words + ENTERED_AT as usize] = self.tick + 1;
            bodies.push(entrant.body(scene, person, self.tick));
            *placed += 1;
        }
        gpu.write(&buffers.ledger, buffers.layout.person_record(first), &records);
        self.counters.to_leave += people.iter().filter(|entrant| entrant.walks()).count() as u32;
        if self.counters.to_leave > 0 {
            self.counters.finished_at = NEVER;
        }
        buffers.set_counter(gpu, TO_LEAVE, self.counters.to_leave);
        buffers.set_counter(gpu, FINISHED_AT, self.counters.finished_at);
        self.machine.replace_bodies(&bodies);
        self.machine.reorient(false);
    }

    /// Like [`Self::finish`], with reports. The run is `Interrupted` if the observer ends it.
    pub(crate) fn finish_observed(&mut self, observer: &mut dyn Observer) -> Result<Status> {
        if self.status() == Status::Running {
            self.advance(self.scene().duration_ticks, true, observer)?;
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

    fn advance(&mut self, end: u32, may_freeze: bool, observer: &mut dyn Observer) -> Result<()> {
        let mut goes_on = true;
        while goes_on && self.tick < end {
            // An event needs the host, so nothing is submitted past it.
            let pause = self.next_event_tick().map_or(end, |event| event.min(end));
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
            self.apply_events();
            self.check_for_stall()?;
            goes_on &= !may_freeze || self.status() == Status::Running;
        }
        Ok(())
    }

    fn check_for_stall(&mut self) -> Result<()> {
        self.stuck.clear();
        if self.counters.to_leave > 0 && self.tick >= self.counters.progress_at + self.scene().stall_ticks {
            match self.judge_stall()? {
                Verdict::Stalled(stuck) => self.stuck = stuck,
                Verdict::WaitingUntil(tick) => self.be_patient_from(tick),
            }
        }
        Ok(())
    }

    fn be_patient_from(&mut self, tick: u32) {
        self.counters.progress_at = self.counters.progress_at.max(tick);
        self.machine.buffers.set_counter(&self.machine.gpu, PROGRESS_AT, self.counters.progress_at);
    }

    pub(super) fn next_event_tick(&self) -> Option<u32> {
        self.scene().events.get(self.events_done).map(|event| self.scene().clock.ticks(event.at_s))
    }

    /// Opens and closes the exits that are due, and plans the routes that this changes.
    fn apply_events(&mut self) {
        let (scene, was_open) = (self.machine.scene.clone(), self.is_open.clone());
        while self.next_event_tick().is_some_and(|tick| tick <= self.tick) {
            let event = &scene.events[self.events_done];
            event.exits.iter().for_each(|&exit| self.is_open[exit] = event.opens);
            self.events_done += 1;
            self.be_patient_from(self.tick);
        }
        if self.is_open == was_open {
            return;
        }
        let is_changed =
            |(_, route): &(usize, &Route)| route.exits.iter().any(|&exit| self.is_open[exit] != was_open[exit]);
        let open_part = |route: &Route| {
            Route::new(route.exits.iter().copied().filter(|&exit| self.is_open[exit]).collect(), route.radius)
        };
        let (indices, routes): (Vec<_>, Vec<_>) =
            scene.routes.iter().enumerate().filter(is_changed).map(|(index, route)| (index, open_part(route))).unzip();
        let (gpu, buffers) = (&self.machine.gpu, &self.machine.buffers);
        for ((index, route), field) in indices.into_iter().zip(&routes).zip(scene.solve(&routes)) {
            let tables = &scene.tables;
            buffers.tables.write(gpu, tables.field_start(&scene, index), &field.words);
            buffers.tables.write(
                gpu,
                tables.offsets.routes as usize + index,
                &tables.route_record(&scene, index, &field),
            );
            buffers.tables.write(gpu, tables.exit_set_start(&scene, index), &exit_set(&scene, &route.exits));
        }
        self.machine.reorient(true);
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
