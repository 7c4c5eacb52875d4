//! The simulation of a city, whose time goes by in rounds.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::IN_TRANSIT;
use super::keys::Mode;
use super::keys::{Period, show_clock};
use super::records::{DispatchParams, IN_STREET};
use super::routing::escapes::{self, PARTIES, Traffic};
use super::stepper::Stepper;
use super::tables::{NEVER, ticks};
use super::{Activity, City, DailySchedules, Life, Visit};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::limits;

/// The length of a round while anyone is outdoors, in s. People indoors are updated once a round. With nobody outdoors,
/// a round may last until the next census.
const ROUND_S: f64 = 60.0;
/// The time from one census to the next, in s.
const CENSUS_S: f64 = 300.0;
/// The most agent-steps in one submit, which keeps a submit short on any device.
const WORK: u32 = 1 << 20;

/// How many people in a city are doing what.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Census {
    /// When the census was taken, in s from the first midnight.
    pub time_s: f64,
    /// The numbers of people who are susceptible, exposed, infectious and recovered. All are 0 if nothing spreads.
    pub stages: [u32; 4],
    pub(crate) doing: [u32; 7],
}

impl Census {
    /// How many are travelling or fleeing.
    pub fn under_way(&self) -> u32 {
        self.doing(Activity::Travelling) + self.doing(Activity::Fleeing)
    }

    /// The number of people who are doing `activity`.
    pub fn doing(&self, activity: Activity) -> u32 {
        self.doing[activity as usize]
    }
}

/// One person of a city, at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Resident {
    /// The person's number, counted from 1.
    pub id: u32,
    /// The person's position, in the scenario's metres. Someone on transit stays at the stop until they alight.
    pub position: [f64; 2],
    /// The person's velocity, in m/s.
    pub velocity: [f64; 2],
    /// What the person is doing.
    pub activity: Activity,
    /// Whether the person is in the street, and so neither indoors, on transit nor evacuated.
    pub is_in_street: bool,
    /// How the person is getting on: "foot", "bicycle", "car" or "transit". `None` while they are not under way.
    pub mode: Option<&'static str>,
    /// The person's stage of the epidemic or the rumour, as an index into [`Census::stages`].
    pub stage: usize,
    /// The person's community, counted from 1 for the largest. People without friends have none.
    pub community: Option<u32>,
}

/// A [`City`] that is being simulated on a device. After an error, drop it.
///
/// ```
/// use throng::{Activity, City, CitySimulation, Gpu, Scenario};
///
/// let mut day = CitySimulation::new(&Gpu::new()?, City::new(&Scenario::parse("city.people = 20")?)?)?;
/// day.advance_to(5.0 * 3600.0)?;
/// assert!(day.residents()?.iter().all(|resident| resident.activity == Activity::Asleep));
/// # Ok::<(), throng::Error>(())
/// ```
pub struct CitySimulation {
    pub(crate) city: Arc<City>,
    pub(crate) daily_schedules: DailySchedules,
    /// How long the daily schedules and their routes took to make.
    pub(crate) planning_s: f64,
    stepper: Stepper,
    /// The parameters of the next dispatch, whose tick is the present one.
    dispatch: DispatchParams,
    /// The tick at which the run ends.
    end: u32,
    censuses: Vec<Census>,
    latest: Census,
}

/// All that a simulation needs to resume between two ticks. Checkpoints hold this struct as it is.
#[derive(Serialize, Deserialize)]
pub(super) struct Snapshot {
    dispatch: [u32; 4],
    end: u32,
    censuses: Vec<Census>,
    latest: Census,
    device: Vec<Vec<u32>>,
    escapes: Vec<[u32; PARTIES]>,
}

impl CitySimulation {
    /// Plans everyone's routes and uploads them. If the city has several alarms, the first is simulated.
    pub fn new(gpu: &Gpu, city: impl Into<Arc<City>>) -> Result<Self> {
        let city = city.into();
        let period = city.spec.periods()[0];
        Self::of_period(gpu, city, period)
    }

    pub(crate) fn of_period(gpu: &Gpu, city: Arc<City>, period: Period) -> Result<Self> {
        let (began, daily_schedules) = (Instant::now(), DailySchedules::new(&city, period)?);
        let planning_s = began.elapsed().as_secs_f64();
        let stepper = gpu.guarded(|| Stepper::new(gpu, &city, &daily_schedules))?;
        let (dispatch, end) = (
            DispatchParams { tick: ticks(&city, period.start_s), ..DispatchParams::default() },
            ticks(&city, period.end_s),
        );
        let latest = Census { time_s: period.start_s, stages: [0; 4], doing: [0; 7] };
        let mut simulation =
            Self { city, daily_schedules, planning_s, stepper, dispatch, end, censuses: Vec::new(), latest };
        simulation.begin_round().map(|()| simulation)
    }

    pub(super) fn snapshot(&self) -> Result<Snapshot> {
        let Self { dispatch, end, latest, .. } = *self;
        Ok(Snapshot {
            dispatch: bytemuck::cast(dispatch),
            end,
            censuses: self.censuses.clone(),
            latest,
            device: self.stepper.save()?,
            escapes: self.daily_schedules.escapes.clone(),
        })
    }

    /// Restores a snapshot into a new simulation of the same city and period. Returns false if the snapshot's buffers
    /// have other sizes.
    pub(super) fn restore(&mut self, snapshot: Snapshot) -> Result<bool> {
        let Snapshot { dispatch, end, censuses, latest, device, escapes } = snapshot;
        if escapes.len() != self.daily_schedules.escapes.len() {
            return Ok(false);
        } else if !escapes.is_empty() {
            self.stepper.write_escapes(&escapes)?;
        }
        self.daily_schedules.escapes = escapes;
        (self.dispatch, self.end, self.censuses, self.latest) = (bytemuck::cast(dispatch), end, censuses, latest);
        self.stepper.restore(&device)
    }

    fn seconds(&self, tick: u32) -> f64 {
        f64::from(tick) / f64::from(self.city.spec.ticks_per_s)
    }

    /// The present simulated time, in s from the first midnight.
    pub fn time_s(&self) -> f64 {
        self.seconds(self.dispatch.tick)
    }

    /// The length of one step, in s.
    pub fn time_step_s(&self) -> f64 {
        self.seconds(1)
    }

    /// Whether the scenario's time is over, or everyone is safe.
    pub fn is_over(&self) -> bool {
        self.dispatch.tick >= self.end
    }

    /// The censuses so far: one at the start, one every five minutes, and one at the end.
    pub fn censuses(&self) -> &[Census] {
        &self.censuses
    }

    /// Simulates up to a time in s from the first midnight, or until the run is over. Stopping on the way changes no
    /// result.
    pub fn advance_to(&mut self, time_s: f64) -> Result<()> {
        self.advance(time_s, |_| ControlFlow::Continue(())).map(drop)
    }

    /// Like [`Self::advance_to`], but it stops when `on_progress` breaks.
    pub(crate) fn advance(
        &mut self,
        time_s: f64,
        mut on_progress: impl FnMut(&Census) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        while self.dispatch.tick < ticks(&self.city, time_s).min(self.end) {
            let mut count = ticks(&self.city, time_s).min(self.dispatch.round_end) - self.dispatch.tick;
            if let Some(most) = WORK.checked_div(self.dispatch.listed) {
                count = count.min(most.max(1));
                if self.stepper.step(self.dispatch, count)?.is_overcrowded != 0 {
                    let message = format!(
                        "over {} people stood within a few metres at {}\n  spread them over more stops, or run transit more often",
                        limits::NEIGHBOURS,
                        show_clock(self.time_s())
                    );
                    return Err(Error::Simulation { message });
                }
            }
            self.dispatch =
                DispatchParams { tick: self.dispatch.tick + count, step: self.dispatch.step + count, ..self.dispatch };
            if self.dispatch.tick == self.dispatch.round_end {
                self.begin_round()?;
            }
            if on_progress(&self.latest).is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn begin_round(&mut self) -> Result<()> {
        let (tick, [round, census]) = (self.dispatch.tick, [ROUND_S, CENSUS_S].map(|span_s| ticks(&self.city, span_s)));
        self.dispatch =
            DispatchParams { tick, step: 0, round_end: (tick + 1).next_multiple_of(round).min(self.end), listed: 0 };
        let tally = self.stepper.list_active(self.dispatch)?;
        self.latest = Census { time_s: self.time_s(), stages: tally.stages, doing: tally.doing };
        if self.latest.doing(Activity::Safe) == self.city.spec.people {
            self.end = tick;
        }
        if self.censuses.is_empty() || tick.is_multiple_of(census) || self.is_over() {
            self.censuses.push(self.latest);
        }
        if tally.listed == 0 {
            let quiet_until = (tally.next_outing() / round * round).min((tick + 1).next_multiple_of(census));
            self.dispatch.round_end = quiet_until.min(self.end).max(self.dispatch.round_end);
        }
        self.dispatch.listed = tally.listed;
        if self.is_over() {
            return Ok(());
        } else if self.latest.doing(Activity::Fleeing) > 0
            && self.city.spec.evacuation.as_ref().is_some_and(|one| one.avoids_jams)
        {
            self.go_round_jams((tick / round) as usize)?;
        }
        self.stepper.begin_round(self.dispatch)
    }

    fn go_round_jams(&mut self, round: usize) -> Result<()> {
        let (streets, safety) = (&self.city.network.streets, self.city.safety.as_ref().expect("people flee to it"));
        let mut traffic = vec![Traffic::default(); streets.links.len()];
        for (id, (person, citizen)) in self.stepper.read_people()?.iter().zip(&self.city.people).enumerate() {
            if person.whereabouts == IN_STREET && person.activity == Activity::Fleeing as u32 {
                let own = &mut traffic[person.entry as usize];
                own.people[id % PARTIES] += 1;
                own.paces += f64::from(person.velocity.x) / citizen.speeds_m_per_s[0];
            }
        }
        let ways = &mut self.daily_schedules.escapes;
        if escapes::go_round_jams(streets, &safety.nodes, &traffic, round, ways) {
            self.stepper.write_escapes(ways)
        } else {
            Ok(())
        }
    }

    /// The census from the start of the current round.
    pub(crate) fn latest(&self) -> Census {
        self.latest
    }

    /// Fills and returns the device's buffer with a snapshot of each person, whose position counts from the middle of
    /// the map. See `shaders/city/snapshots.wgsl`.
    pub(crate) fn snapshots(&self) -> Result<&wgpu::Buffer> {
        self.stepper.look(self.dispatch).map(|()| &self.stepper.snapshots)
    }

    /// Reads everyone back, in the order of their ids.
    pub fn residents(&self) -> Result<Vec<Resident>> {
        let centre = self.city.network.map.bounds().centre();
        self.stepper.look(self.dispatch)?;
        let residents = (1..).zip(self.stepper.read_snapshots()?).map(|(id, seen)| Resident {
            id,
            position: (centre + seen.position.as_dvec2()).into(),
            velocity: seen.velocity.as_dvec2().into(),
            activity: Activity::ALL[seen.activity as usize],
            is_in_street: seen.whereabouts & 0xffff == IN_STREET,
            mode: match seen.whereabouts & 0xffff {
                IN_STREET => Some(Mode::NAMES[seen.whereabouts as usize >> 16]),
                whereabouts => (whereabouts == IN_TRANSIT).then_some("transit"),
            },
            stage: seen.stage as usize,
            community: seen.community.checked_add(1),
        });
        Ok(residents.collect())
    }

    /// What everyone has done so far.
    pub(crate) fn lives(&self) -> Result<Vec<Life<'_>>> {
        let (people, log) = (self.stepper.read_people()?, self.stepper.read_visits()?);
        let time_s = |tick: u32| (tick != NEVER).then(|| self.seconds(tick));
        let life = |person: usize| {
            let (appointments, state) = (&self.daily_schedules.appointments[person][..], &people[person]);
            let visits = log[self.stepper.firsts[person] as usize..][..appointments.len()].iter();
            let visits = visits.map(|one| Visit {
                left_s: time_s(one.left),
                arrived_s: time_s(one.arrived),
                together_s: self.seconds(one.together),
            });
            let fled_s = time_s(self.stepper.flees[person].min(state.safe_since))
                .filter(|_| state.activity >= Activity::Fleeing as u32);
            Life {
                appointments,
                visits: visits.collect(),
                infected_s: time_s(state.infected),
                fled_s,
                safe_s: time_s(state.safe_since),
                refuge: (state.safe_since != NEVER)
                    .then(|| self.city.network.map.bounds().centre() + state.position.as_dvec2()),
            }
        };
        Ok((0..people.len()).map(life).collect())
    }

    /// By link and mode, how many people have entered the link so far.
    pub(crate) fn passes(&self) -> Result<Vec<[u32; 3]>> {
        self.stepper.read_passes()
    }
}
