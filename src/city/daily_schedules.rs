//! Each person's daily schedule of appointments, and the record of how they kept it.

use rayon::prelude::*;

use super::City;
use super::keys::{DAWN_S, DAY_S, HOUR_S, LEAST_GAP_S, Period};
use super::meetings::{self, company_of};
use super::people::Spot;
use super::routing::escapes::PARTIES;
use super::routing::trips::{self, Routes, Trip};
use crate::error::Fault;
use crate::limits;
use crate::random::{Purpose, Random};

/// A temporal outlier who roams all night sets off for another building this often, in s.
const ROAMING_STAY_S: f64 = 0.5 * HOUR_S;

/// The standard deviation of when someone leaves home or work about their circle's time, unless they arrange to meet, in s.
const LATENESS_S: f64 = 300.0;

/// What someone in a city is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// In bed.
    Asleep,
    /// Awake at home.
    AtHome,
    /// At work.
    AtWork,
    /// Between two buildings.
    Travelling,
    /// In a building that is neither home nor work.
    Out,
    /// On the way to safety.
    Fleeing,
    /// Evacuated.
    Safe,
}

impl Activity {
    pub(crate) const ALL: [Self; 7] =
        [Self::Asleep, Self::AtHome, Self::AtWork, Self::Travelling, Self::Out, Self::Fleeing, Self::Safe];
    pub(crate) const NAMES: [&str; 7] = ["asleep", "at home", "at work", "travelling", "out", "fleeing", "safe"];

    /// The activity's name, as the results spell it.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// One entry of a daily schedule: from `due_s` on, a person wants to be at a spot. If the spot is in another building,
/// they set off at `due_s`.
#[derive(Debug, Clone, Copy)]
pub struct Appointment {
    pub due_s: f64,
    /// The day that the appointment belongs to, counted from 0. The day before the first is -1.
    pub day: i32,
    pub activity: Activity,
    pub spot: Spot,
    /// Whether the person was made to keep odd hours on this day, and whether they were made to go to odd places.
    pub is_odd: [bool; 2],
    /// The index in `Routes::entries` at which the route to this appointment begins. `None` if it needs no trip.
    pub route: Option<u32>,
}

/// How a person kept one appointment. Times of day are in s from the first midnight.
#[derive(Debug, Clone, Copy)]
pub struct Visit {
    /// When the person left their previous appointment for this one.
    pub left_s: Option<f64>,
    /// When the person arrived at the appointment's spot.
    pub arrived_s: Option<f64>,
    /// The time that was spent near a friend on the way.
    pub together_s: f64,
}

/// What one person planned and did during a run.
pub struct Life<'a> {
    pub appointments: &'a [Appointment],
    pub visits: Vec<Visit>,
    pub infected_s: Option<f64>,
    pub fled_s: Option<f64>,
    pub safe_s: Option<f64>,
    /// The position at which the person reached safety.
    pub refuge: Option<glam::DVec2>,
}

pub struct DailySchedules {
    pub period: Period,
    /// Each person's appointments, in order of time. The first appointment says where they are when the run starts.
    pub appointments: Vec<Vec<Appointment>>,
    pub routes: Routes,
    /// The next link towards safety, by street node and by party. Evacuees are split into parties so that they spread
    /// over several routes. Empty without an alarm.
    pub escapes: Vec<[u32; PARTIES]>,
}

impl DailySchedules {
    /// For each person, the first kind of outlier that they are made on a day, as an index into `OUTLIERS`.
    pub fn outliers<'a>(&'a self, city: &'a City, day: i32) -> impl Iterator<Item = Option<usize>> + 'a {
        self.appointments.iter().zip(&city.people).map(move |(own, citizen)| {
            let [temporal, spatial] = own.iter().rfind(|one| one.day == day).map_or([false; 2], |one| one.is_odd);
            [temporal, spatial, citizen.is_aloof].iter().position(|&is_made| is_made)
        })
    }

    /// When people are first about: at the alarm, or else in the middle of the first quarter of an hour in which half as
    /// many set off as in the busiest of the first day.
    #[cfg(feature = "view")]
    pub fn first_bustle_s(&self) -> f64 {
        const QUARTER_S: f64 = HOUR_S / 4.0;
        let (Period { start_s, end_s, alarm_s }, mut counts) = (self.period, [0; (DAY_S / QUARTER_S) as usize]);
        for trip in self
            .appointments
            .iter()
            .flatten()
            .filter(|one| one.route.is_some() && (start_s..end_s).contains(&one.due_s))
        {
            counts.get_mut(((trip.due_s - start_s) / QUARTER_S) as usize).into_iter().for_each(|count| *count += 1);
        }
        let most: u32 = counts.into_iter().max().unwrap_or(0);
        let first = counts
            .iter()
            .position(|&count| count > 0 && 2 * count >= most)
            .map(|quarter| start_s + (quarter as f64 + 0.5) * QUARTER_S);
        alarm_s.or(first.filter(|&time_s| time_s < end_s)).unwrap_or(start_s)
    }

    pub fn new(city: &City, period: Period) -> Result<Self, Fault> {
        let mut appointments: Vec<_> =
            (0..city.spec.people).into_par_iter().map(|person| daily_schedule(city, person, period)).collect();
        let trip = |person: usize, before: &Appointment, next: &Appointment| {
            Some(Trip { from: before.spot.building, to: next.spot.building, mode: city.people[person].mode })
                .filter(|trip| trip.from != trip.to)
        };
        let wanted = appointments
            .iter()
            .enumerate()
            .flat_map(|(person, own)| own.array_windows().filter_map(move |[before, next]| trip(person, before, next)));
        let mut wanted = Vec::from_iter(wanted);
        wanted.par_sort_unstable();
        wanted.dedup();
        let routes =
            trips::plan(&city.network, &wanted, city.spec.speeds.map(|speed| speed.middle())).ok_or_else(|| {
                city.spec.label.fault(
                    format!("needs routes of over {} links", limits::ROUTE_LINKS),
                    "take fewer people, or a smaller part of the map",
                )
            })?;
        appointments.par_iter_mut().enumerate().for_each(|(person, own)| {
            for next in 1..own.len() {
                own[next].route = trip(person, &own[next - 1], &own[next])
                    .map(|trip| routes.starts[wanted.partition_point(|&other| other < trip)]);
            }
        });
        meetings::arrange(city, &routes, period, &mut appointments);
        let whereabouts = appointments.iter().map(|own| own[own.len() - 1].spot.building);
        let escapes = city.safety.as_ref().map_or(Vec::new(), |safety| safety.escapes(&city.network, whereabouts));
        Ok(Self { period, appointments, routes, escapes })
    }

    /// The entries of the route that begins at index `start`, without the closing `END`.
    pub fn route(&self, start: u32) -> impl Iterator<Item = u32> {
        self.routes.route(start)
    }
}

/// One person's appointments for the period. They end at the alarm, after which nobody keeps an appointment.
fn daily_schedule(city: &City, person: u32, Period { start_s, end_s, alarm_s }: Period) -> Vec<Appointment> {
    let last_s = alarm_s.unwrap_or(end_s);
    let [first, last] = [start_s, last_s].map(|time_s| ((time_s - DAWN_S) / DAY_S).floor() as i32);
    let mut daily_schedule =
        Vec::from_iter((first - 1..=last).flat_map(|number| day(city, person, number, number >= first)));
    for next in 1..daily_schedule.len() {
        daily_schedule[next].due_s = daily_schedule[next].due_s.max(daily_schedule[next - 1].due_s);
        // People wake where they fell asleep.
        if daily_schedule[next - 1].activity == Activity::Asleep {
            daily_schedule[next].spot = daily_schedule[next - 1].spot;
        }
    }
    daily_schedule.truncate(daily_schedule.partition_point(|next| next.due_s <= last_s).max(1));
    daily_schedule.drain(..daily_schedule.partition_point(|next| next.due_s <= start_s).saturating_sub(1));
    daily_schedule.shrink_to_fit();
    daily_schedule
}

/// One day's appointments. The day before a run is an ordinary one, so everyone starts from their own bed.
fn day(city: &City, person: u32, day: i32, may_be_odd: bool) -> Vec<Appointment> {
    let (spec, citizen) = (&city.spec, &city.people[person as usize]);
    let stream =
        |subject, purpose| Random::new(Random::new(spec.seed, day as u32, Purpose::Day).bits(), subject, purpose);
    let mut random = stream(person, Purpose::Day);
    let [wake_s, leave_s, off_s, sleep_s] = match citizen.circle {
        None => spec.schedule.draw(&mut random),
        Some(host) => {
            let mut shared = stream(host, Purpose::Circle);
            let quantiles = [random.uniform(), shared.uniform(), shared.uniform(), random.uniform()];
            let lateness_s = if company_of(city, person as usize).is_some() { 0.0 } else { LATENESS_S };
            spec.schedule.times_at(quantiles, [0.0, lateness_s * random.normal(), lateness_s * random.normal(), 0.0])
        }
    };
    let (oddity, variant, [temporal, spatial, _]) =
        (random.uniform(), random.below(6), spec.outliers.filter(|_| may_be_odd).unwrap_or_default());
    let is_odd = [oddity < temporal, (temporal..temporal + spatial).contains(&oddity)];
    let mut anywhere = || Spot::anywhere(&city.network, &mut random);
    let (home, office) = (citizen.home, citizen.office);
    let mut plan = vec![
        (wake_s, Activity::AtHome, home),
        (leave_s, Activity::AtWork, office),
        (off_s, Activity::AtHome, home),
        (sleep_s, Activity::Asleep, home),
    ];
    match (is_odd, variant) {
        ([true, _], 0..3) => plan[1] = (leave_s, Activity::Out, anywhere()),
        ([true, _], _) => {
            plan.pop();
            let dawn_s = DAWN_S + DAY_S - LEAST_GAP_S;
            let moves_s =
                (0..).map(|stay| sleep_s + f64::from(stay) * ROAMING_STAY_S).take_while(|&time_s| time_s < dawn_s);
            plan.extend(moves_s.map(|time_s| (time_s, Activity::Out, anywhere())));
        }
        ([_, true], 0..2) => plan[1].2 = home,
        ([_, true], 2..4) => plan[1].2 = anywhere(),
        ([_, true], _) => {
            plan[2].2 = anywhere();
            plan[3].2 = plan[2].2;
        }
        _ => {}
    }
    let appointment = |(time_s, activity, spot): (f64, _, _)| Appointment {
        due_s: (f64::from(day) * DAY_S + time_s).round(),
        day,
        activity,
        spot,
        is_odd,
        route: None,
    };
    plan.into_iter().map(appointment).collect()
}

impl Life<'_> {
    /// The person's spans of time up to `end_s`: for each appointment, the trip to it and then the stay there. Each
    /// span comes with its activity, its appointment, and its start and end in s.
    pub fn spells(&self, end_s: f64) -> impl Iterator<Item = (Activity, &Appointment, [f64; 2])> {
        let end_s = self.fled_s.unwrap_or(end_s);
        let begun =
            self.visits.iter().enumerate().filter_map(|(index, visit)| Some((index, visit.left_s?, visit.arrived_s)));
        begun.flat_map(move |(index, left_s, arrived_s)| {
            let (appointment, next_s) =
                (&self.appointments[index], self.visits.get(index + 1).and_then(|next| next.left_s));
            let way =
                appointment.route.map(|_| (Activity::Travelling, appointment, [left_s, arrived_s.unwrap_or(end_s)]));
            way.into_iter().chain(
                arrived_s.map(|arrived_s| (appointment.activity, appointment, [arrived_s, next_s.unwrap_or(end_s)])),
            )
        })
    }
}
