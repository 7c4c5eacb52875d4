//! The thread that simulates, plans routes and reads files, so that the window never waits for them.
//!
//! It answers one request at a time. A frame therefore queues behind at most one short slice of steps.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::report::{self, Reporting};
use super::trial::Trial;
use crate::engine::Status;
use crate::error::{Place, Result};
use crate::geometry::Segment;
use crate::gpu::Gpu;
use crate::report::Summary;
use crate::scenario::Thing;
use crate::scenario::amend::{self, Switch};
use crate::view::feed::{Count, Feed, Moment, Needs, Picker};
use crate::view::subject::Subject;

/// The wall-clock time that one request may spend on simulation steps.
const SLICE: Duration = Duration::from_millis(15);
/// The same on the way to a time, when speed counts for more than smooth motion.
const SEEKING_SLICE: Duration = Duration::from_millis(100);

pub type Load = Box<dyn Fn() -> Result<Subject> + Send>;

/// Something that the user has asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    Step(i32),
    Seek {
        time_s: f64,
    },
    Restart,
    Reload,
    Switch {
        exit: usize,
    },
    SaveSwitches,
    /// Tells that the editor has taken the switches into the scenario.
    KeepSwitches,
    /// Stops a simulation that is on its way to a time.
    Halt,
    /// Runs the scene again with the request's trial, up to the time that is shown.
    Try,
    /// Makes a whole run, and writes its results.
    Report,
    Pick {
        ray: Segment,
        reach_m: f64,
    },
}

impl Order {
    /// Whether time jumps, so that no more is to pass in the same request.
    pub fn jumps(&self) -> bool {
        matches!(self, Self::Seek { .. } | Self::Restart | Self::Reload | Self::Try | Self::Report)
    }
}

#[derive(Default)]
pub struct Request {
    pub orders: Vec<Order>,
    /// How much simulated time to advance by, in s.
    pub advance_s: f64,
    pub needs: Needs,
    pub trial: Trial,
    /// What to load from now on, if the scenario has been edited.
    pub load: Option<Load>,
}

#[derive(Default)]
pub struct Reply {
    /// The moment to draw. `None` if the device failed to make one.
    pub moment: Option<Moment>,
    pub is_over: bool,
    pub counts: Vec<Count>,
    /// The user's opening and shutting of exits since the start, as far as it is not yet saved in the scenario file.
    pub switches: Vec<Switch>,
    /// The outcome of a reload, if the request ordered one.
    pub loaded: Option<Result<Subject>>,
    /// If the request held a click, the id of the person who was hit, or `Some(None)` for a miss.
    pub picked: Option<Option<i64>>,
    /// Why the run cannot go on.
    pub failure: Option<String>,
    pub not_saved: Option<String>,
    /// The time that the simulation is on its way to, in s.
    pub sought_s: Option<f64>,
    /// The page that was written, if the request ordered a report.
    pub report: Option<Result<PathBuf>>,
}

pub struct Worker {
    gpu: Gpu,
    load: Load,
    /// The subject as it was loaded, and as it is with the trial.
    loaded: Subject,
    subject: Subject,
    trial: Trial,
    /// The clicks that have been saved to the file since `loaded` was read from it.
    saved: Vec<Switch>,
    sought_s: Option<f64>,
    pub reporting: Arc<Reporting>,
    pub(super) feed: Feed,
    picker: Picker,
    /// The figures of the last moment.
    figures: Option<wgpu::Buffer>,
    switches: Vec<Switch>,
    /// The error that stopped the simulation, which must then not be used until it is started afresh.
    failure: Option<String>,
}

impl Worker {
    pub fn new(gpu: &Gpu, subject: Subject, load: Load) -> Result<Self> {
        let (feed, picker) = (Feed::new(gpu, &subject)?, gpu.guarded(|| Ok(Picker::new(gpu)))?);
        Ok(Self {
            gpu: gpu.clone(),
            load,
            loaded: subject.clone(),
            subject,
            trial: Trial::default(),
            saved: Vec::new(),
            sought_s: feed.opening_s(),
            reporting: Arc::default(),
            feed,
            picker,
            figures: None,
            switches: Vec::new(),
            failure: None,
        })
    }

    pub fn answer(&mut self, Request { orders, advance_s, mut needs, trial, load }: Request) -> Reply {
        self.trial = trial;
        if let Some(load) = load {
            self.load = load;
        }
        let mut reply = Reply::default();
        for &order in &orders {
            if let Err(error) = self.obey(order, &mut reply) {
                self.failure = Some(error.to_string());
            }
        }
        let has_jumped = orders.iter().any(Order::jumps);
        if let Some(sought_s) = self.sought_s.filter(|_| self.failure.is_none()) {
            self.failure =
                self.feed.advance(sought_s, Instant::now() + SEEKING_SLICE).err().map(|error| error.to_string());
            self.sought_s
                .take_if(|_| self.failure.is_some() || self.feed.is_over() || self.feed.time_s() > sought_s - 1e-6);
        } else if self.failure.is_none() && !has_jumped {
            let [start_s, end_s] = self.subject.span_s();
            // One request plays at most a hundredth of a recording, or 1 s if that is more. Otherwise, at full speed,
            // it would play all of it.
            let most_s = if self.subject.is_live() { end_s } else { ((end_s - start_s) / 100.0).max(1.0) };
            let until_s = self.feed.time_s() + advance_s.min(most_s);
            self.failure = self.feed.advance(until_s, Instant::now() + SLICE).err().map(|error| error.to_string());
        }
        if let Some(picked) = reply.picked {
            (needs.chosen, needs.density) = (picked, true);
        }
        let moment = self.feed.moment(needs);
        let failure = self.failure.clone().or(moment.as_ref().err().map(ToString::to_string));
        let moment = moment.ok().inspect(|moment| self.figures = Some(moment.figures.clone()));
        Reply {
            moment,
            failure,
            is_over: self.feed.is_over(),
            counts: self.feed.counts(),
            switches: self.switches.clone(),
            sought_s: self.sought_s,
            ..reply
        }
    }

    fn obey(&mut self, order: Order, reply: &mut Reply) -> Result<()> {
        match order {
            Order::Step(_) | Order::Switch { .. } if self.failure.is_some() => {}
            Order::Step(steps) => self.feed.step(steps)?,
            Order::Seek { time_s } => self.seek(time_s)?,
            Order::KeepSwitches => self.saved.append(&mut self.switches),
            Order::Halt => self.sought_s = None,
            Order::Restart => self.start(self.subject.clone(), Vec::new())?,
            Order::Reload => {
                let saved = std::mem::take(&mut self.saved);
                reply.loaded =
                    Some((self.load)().and_then(|loaded| self.start_trial(loaded)).inspect_err(|_| self.saved = saved));
            }
            Order::Try => {
                let time_s = self.sought_s.unwrap_or(self.feed.time_s());
                // A run that has ended is run to its new end.
                let time_s = if self.feed.is_over() { self.subject.span_s()[1] } else { time_s };
                reply.loaded = Some(self.start_trial(self.loaded.clone()).inspect(|_| self.sought_s = Some(time_s)));
            }
            Order::Report => {
                let switches = [&self.saved[..], &self.switches].concat();
                reply.report = Some(report::write(&self.gpu, &self.subject, &switches, &self.reporting));
            }
            Order::Switch { exit } => self.switch(exit)?,
            Order::SaveSwitches => reply.not_saved = self.save().err().map(|error| error.to_string()),
            Order::Pick { ray, reach_m } => {
                let figure = self.figures.as_ref().map(|figures| self.picker.pick(&self.gpu, figures, ray, reach_m));
                let id_of =
                    |picked| self.feed.ids().into_iter().find(|&(figure, _)| figure == picked).map(|(_, id)| id);
                reply.picked = Some(figure.transpose()?.flatten().and_then(id_of));
            }
        }
        Ok(())
    }

    /// A simulation cannot go back, so it starts again, and since it repeats, it then comes to the same state.
    fn seek(&mut self, time_s: f64) -> Result<()> {
        if self.subject.is_live() && (time_s < self.feed.time_s() || self.failure.is_some()) {
            self.start(self.subject.clone(), self.switches.clone())?;
        }
        self.sought_s = Some(time_s);
        Ok(())
    }

    fn start_trial(&mut self, loaded: Subject) -> Result<Subject> {
        let subject = self.trial.apply(&loaded)?;
        let exits = subject.simulated().map_or(&[][..], |scene| &scene.elements.exits);
        let switches = self.switches.iter().filter(|switch| exits.iter().any(|exit| exit.name == switch.exit));
        self.start(subject.clone(), switches.cloned().collect())?;
        self.loaded = loaded;
        Ok(subject)
    }

    /// Starts the subject afresh. `switches` are the user's openings and shuttings of exits. They happen again at their
    /// times, as they would if they were saved as events.
    fn start(&mut self, subject: Subject, switches: Vec<Switch>) -> Result<()> {
        let all = [&self.saved[..], &switches].concat();
        let switched =
            subject.simulated().filter(|_| !all.is_empty()).map(|scene| Subject::scene(scene.with_switches(&all)));
        self.feed = Feed::new(&self.gpu, switched.as_ref().unwrap_or(&subject))?;
        (self.subject, self.switches, self.figures, self.failure) = (subject, switches, None, None);
        self.sought_s = self.feed.opening_s();
        Ok(())
    }

    /// Opens a shut exit, or shuts an open one. A stalled run may then go on, but a run that is complete or out of time
    /// is left as it is.
    fn switch(&mut self, exit: usize) -> Result<()> {
        let Feed::Live(live) = &mut self.feed else { return Ok(()) };
        let simulation = &mut live.simulation;
        let opens = simulation.conditions().exits.get(exit).map(|is_open| !is_open);
        let Some(opens) = opens.filter(|_| matches!(simulation.status(), Status::Running | Status::Stalled)) else {
            return Ok(());
        };
        let name = simulation.scene().elements.exits[exit].name.clone();
        // Clicks that lie ahead, after going back in time, still happen.
        let at_s = simulation.progress().time_s;
        self.switches
            .insert(self.switches.partition_point(|switch| switch.at_s <= at_s), Switch { at_s, exit: name, opens });
        simulation.switch(&[Thing::Exit(exit)], opens)
    }

    fn save(&mut self) -> Result<()> {
        let file = self.subject.simulated().and_then(|scene| scene.files().first()).ok_or_else(|| {
            Place::whole("scenario").fault("it did not come from a file", "close the window to get the events as text")
        })?;
        if !self.switches.is_empty() {
            amend::add_events(file, &self.switches)?;
        }
        self.saved.append(&mut self.switches);
        Ok(())
    }

    /// The summary of the run so far, and the user's unsaved opening and shutting of exits as the TOML of `[[events]]`.
    pub fn conclude(self) -> Result<(Option<Summary>, String)> {
        let summary = match (&self.feed, self.failure) {
            (_, Some(message)) => return Err(crate::error::Error::Simulation { message }),
            (Feed::Live(live), None) => Some(Summary::of(&live.simulation)?),
            (_, None) => None,
        };
        Ok((summary, amend::as_tables(&self.switches)?))
    }
}
