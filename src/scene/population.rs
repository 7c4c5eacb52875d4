//! From a scenario's crowds to numbered people, each with a spot and a time to enter.

use std::borrow::Cow;
use std::ops::Range;

use glam::{DVec2, UVec2};

use super::World;
use super::clock::Clock;
use super::companions::{self, are_companions};
use super::platforms::{self, Alighting};
use super::seats::{self, Booking};
use super::{Ground, Occupancy, SpawnRecord};
use crate::error::{Diagnostics, Fault, rounded};
use crate::limits;
use crate::scenario::rooms::occupant_load;
use crate::scenario::{self, Amount, Item, Label, Labelled, Spec};
use crate::site::lattice::{to_metres, to_units};
use crate::site::{Region, Storey};

/// People who are due try to enter about this often, in s.
const ENTRY_INTERVAL_S: f64 = 0.05;
/// In a crowd that enters over time at given positions, the most people who look for room at once.
const POSITIONS_WINDOW: u32 = 256;

/// The scene's people. Until the people are drawn and placed, only `crowds` is filled.
#[derive(Clone, Default)]
pub struct Population {
    pub crowds: Vec<super::Crowd>,
    /// Everyone, in the order of their numbers.
    pub spawns: Vec<SpawnRecord>,
    /// The people who are not there at the start, in the order in which they are due.
    pub arrivals: Vec<Arrival>,
    pub groups: Vec<super::Group>,
    /// Each person's seat, among those of their crowd's stand. Empty if nobody has one.
    pub seats: Vec<Option<u32>>,
    /// Who alights from each door, train by train.
    pub alighting: Vec<Alighting>,
    /// Whether everyone who walks roams without a goal. Only then do roamers keep the run going.
    pub only_roams: bool,
}

/// Someone who enters during the run.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    /// The first tick at which the person tries to enter.
    pub due: u32,
    pub person: u32,
    /// How many of the person's crowd must have entered before the person tries to enter.
    pub after: u32,
    /// How many people of all crowds must have left before the person tries to enter.
    pub after_left: u32,
}

impl Clock {
    /// The number of ticks between two tries to enter, for people who are due.
    pub fn entry_period(self) -> u32 {
        self.period(ENTRY_INTERVAL_S)
    }
}

/// How many people a run may have.
pub struct Capacity {
    pub people: u32,
    /// The name of the device, if the device is what limits the number of people.
    pub device: Option<String>,
}

impl Capacity {
    pub const STATED: Self = Self { people: limits::PEOPLE, device: None };
}

enum Start<'a> {
    Given(&'a [Labelled<DVec2>]),
    /// Anywhere in a region. The point is one spot of the region that is known to have room and a way out.
    Within(Cow<'a, Region>, DVec2),
    Seats,
    /// At the doors of the train with this index.
    Train(usize),
}

/// A crowd that is ready to be drawn and placed: where it starts, and the range of its people's numbers.
struct Order<'a> {
    ground: Ground<'a>,
    crowd: &'a scenario::Crowd,
    amount: &'a Label,
    start: Start<'a>,
    people: Range<usize>,
}

pub fn populate(world: &mut World, capacity: &Capacity, diagnostics: &Diagnostics) {
    let spec = &*world.spec.clone();
    let orders = orders(world, spec, capacity, diagnostics);
    let draw = |pool: &[Order<'_>]| {
        let crowds = pool.iter().flat_map(|order| std::iter::repeat_n(order.ground.crowd, order.people.len()));
        SpawnRecord::draw_all(world, crowds.collect(), pool[0].people.start as u32)
    };
    let pools = orders.chunk_by(|a, b| spec.share_profiles(a.ground.crowd, b.ground.crowd));
    let mut spawns: Vec<_> = pools.flat_map(draw).collect();
    if spawns.is_empty() {
        diagnostics.warn(world.place.fault("the scenario has no people", "add [[crowds]] with a count"));
    }

    let mut groups = Vec::new();
    for Order { people, .. } in &orders {
        companions::form(world, &mut spawns, people.start as u32..people.end as u32, &mut groups);
    }

    let seats = seats::deal(world, &Vec::from_iter(orders.iter().filter_map(Order::booking)), &spawns, diagnostics);
    orders.iter().for_each(|order| order.seat(&mut spawns, &seats));
    let calls = Vec::from_iter(orders.iter().flat_map(Order::calls));
    let alighting = platforms::deal_doors(world, &mut spawns, &calls, diagnostics);

    // The crowds with the least choice of spots are placed first: those with given positions, then the densest.
    let (mut present, later): (Vec<_>, Vec<_>) = orders.iter().partition(|order| order.is_present_at_start());
    present.sort_by(|a, b| b.density().total_cmp(&a.density()));
    let mut taken = Occupancy::new(present.iter().map(|order| order.people.len()).sum(), world.ranges.largest_radius);
    for order in present {
        order.place(&mut spawns[order.people.clone()], &mut taken, diagnostics);
    }

    let (mut arrivals, mut spots) = (Vec::new(), Vec::new());
    for order in later {
        spots.push((order.ground.crowd, order.prepare_entry(&mut spawns[order.people.clone()], diagnostics)));
        arrivals.extend(order.arrivals(&spawns[order.people.clone()]));
    }
    arrivals.sort_by_key(|arrival| (arrival.due, arrival.person));
    if let Some(most) = &spec.max_inside {
        diagnostics.keep(limit_head_count(&mut arrivals, &spawns, most));
    }
    drop(orders);
    spots.into_iter().for_each(|(crowd, spots)| world.population.crowds[crowd].spots = spots);
    (world.population.spawns, world.population.arrivals, world.population.groups) = (spawns, arrivals, groups);
    (world.population.seats, world.population.alighting) = (seats, alighting);
}

/// Makes each arrival wait until entering keeps the head count within `most`. People enter in the order in which they
/// are due, and a group only when all its members may.
fn limit_head_count(arrivals: &mut [Arrival], spawns: &[SpawnRecord], most: &Labelled<u32>) -> Result<(), Fault> {
    let mut entered = (spawns.len() - arrivals.len()) as u32;
    if entered > most.value {
        let problem = format!("is less than the {entered} people who are there at the start");
        return Err(most.label.fault(problem, "raise it, or let them enter at a `rate`"));
    }
    for party in arrivals.chunk_by_mut(|a, b| are_companions(&spawns[a.person as usize], &spawns[b.person as usize])) {
        let size = party.len() as u32;
        if size > most.value {
            return Err(most
                .label
                .fault(format!("keeps out a group of {size}"), "raise it, or make the groups smaller"));
        }
        entered += size;
        party.iter_mut().for_each(|arrival| arrival.after_left = entered.saturating_sub(most.value));
    }
    Ok(())
}

fn orders<'a>(world: &'a World, spec: &'a Spec, capacity: &Capacity, diagnostics: &Diagnostics) -> Vec<Order<'a>> {
    let (mut total, most) = (0, capacity.people);
    let holder = capacity.device.as_ref().map_or(String::new(), |device| format!(" on {device}"));
    let order = |(index, crowd): (usize, &'a Item<scenario::Crowd>)| {
        let (ground, amount) = (Ground { world, crowd: index }, crowd.amount.as_ref()?);
        let area = match &crowd.area {
            Some(area) => Cow::Owned(diagnostics.keep(world.site.clip_start(area, crowd.floor))?),
            None => {
                let Storey { indoors, level, .. } = &world.site.floors[crowd.floor];
                Cow::Borrowed(indoors.as_ref().unwrap_or(level))
            }
        };
        let count = match &amount.value {
            Amount::FreeSeats => free_seats(world, crowd.stand?),
            Amount::Density(density) => (density * area.area_m2()).round() as usize,
            Amount::Load(per_person_m2) => occupant_load(
                diagnostics.keep(world.site.drawn_area_m2(crowd.area.as_ref()?, crowd.floor))?,
                *per_person_m2,
            ),
            stated => stated.count()?,
        };
        if total + count > most as usize {
            let problem = format!("brings the run to {} people", total + count);
            diagnostics.refuse(amount.label.fault(problem, format!("the limit{holder} is {most}")));
            return None;
        }
        let start = match &amount.value {
            Amount::Positions(positions) => Start::Given(positions),
            _ if count == 0 => return None,
            _ if crowd.starts_seated => Start::Seats,
            _ if crowd.train.is_some() => Start::Train(crowd.train?),
            _ => {
                let sure = diagnostics.keep(ground.find_sure_spot(&area, &crowd.label, diagnostics))?;
                Start::Within(area, sure)
            }
        };
        total += count;
        Some(Order { ground, crowd, amount: &amount.label, start, people: total - count..total })
    };
    spec.crowds.iter().enumerate().filter_map(order).collect()
}

/// The seats of a stand that are left by the crowds with a stated number of people.
fn free_seats(world: &World, stand: usize) -> usize {
    let others = world.spec.crowds.iter().filter(|crowd| crowd.stand == Some(stand));
    let taken: usize = others.filter_map(|crowd| crowd.amount.as_ref()?.value.count()).sum();
    world.site.stands[stand].shape.seats.len().saturating_sub(taken)
}

impl Order<'_> {
    fn booking(&self) -> Option<Booking> {
        let (site, floor) = (&self.ground.world.site, self.ground.world.population.crowds[self.ground.crowd].floor);
        let from = match &self.start {
            Start::Seats => None,
            Start::Within(area, _) => Some(area.bounds().centre()),
            Start::Given(given) => given.first().map(|first| site.atlas.origin(floor).position(first.value)),
            Start::Train(train) => {
                Some(site.atlas.origin(floor).position(self.ground.world.spec.trains[*train].edge.middle()))
            }
        };
        let from = from.map(|from| site.atlas.stacked(from));
        self.crowd.stand.map(|_| Booking { crowd: self.ground.crowd, people: self.people.clone(), from })
    }

    /// Puts a crowd that starts seated into its `seats`, until its stand's release.
    fn seat(&self, spawns: &mut [SpawnRecord], seats: &[Option<u32>]) {
        let (Start::Seats, Some(stand), world) = (&self.start, self.crowd.stand, self.ground.world) else { return };
        let release = world.clock.ticks(world.spec.building.stands[stand].release_s.unwrap_or(0.0));
        for (spawn, seat) in spawns.iter_mut().zip(seats).take(self.people.end).skip(self.people.start) {
            // Someone has no seat only if the stand has been refused as too small.
            let seat = seat.unwrap_or(0) as usize;
            spawn.position = to_units(world.site.stands[stand].shape.seats[seat].position);
            spawn.delay_ticks =
                if spawn.walks() { (spawn.delay_ticks + release).min(super::LAST_TICK) } else { spawn.delay_ticks };
        }
    }

    /// For a crowd that comes by train, each person's number with the index of their call.
    fn calls(&self) -> Vec<(u32, usize)> {
        let Start::Train(train) = self.start else { return Vec::new() };
        let call = |time_s: f64| self.ground.world.spec.trains[train].call_from(self.crowd.start_s + time_s);
        (self.people.start as u32..).zip(self.times_s().into_iter().map(call)).collect()
    }

    fn is_present_at_start(&self) -> bool {
        !self.crowd.is_streamed() && self.crowd.start_s == 0.0
    }

    /// The crowd's head count over its start area, in people per m2. It is infinite if the positions are given.
    fn density(&self) -> f64 {
        match &self.start {
            Start::Given(_) | Start::Seats | Start::Train(_) => f64::INFINITY,
            Start::Within(area, _) => self.people.len() as f64 / area.area_m2(),
        }
    }

    /// Gives everyone a spot of their own.
    fn place(&self, people: &mut [SpawnRecord], taken: &mut Occupancy, diagnostics: &Diagnostics) {
        match &self.start {
            Start::Seats | Start::Train(_) => {
                diagnostics.keep(self.ground.check_ways_out(people, self.amount));
                people.iter().for_each(|person| taken.insert(to_metres(person.position), person.radius));
            }
            Start::Given(given) => {
                if self.ground.put(people, given, self.amount, diagnostics) {
                    self.ground.separate(people, given, taken, diagnostics);
                }
            }
            Start::Within(area, _) => {
                if let Err(most) = self.ground.scatter(people, self.people.start as u32, area, taken) {
                    let (area_m2, width) = (rounded(area.area_m2()), rounded(2.0 * self.crowd.widest()));
                    diagnostics.refuse(self.amount.fault(
                        format!("is more people than fit: its {area_m2} m2 have room for {most} of {} bodies {width} m wide", people.len()),
                        "give fewer people or a larger `area`, or let them enter at a `rate`",
                    ));
                }
            }
        }
    }

    /// Gives each person a first spot at which to try to enter, and returns the crowd's spots to try if that is taken.
    fn prepare_entry(&self, people: &mut [SpawnRecord], diagnostics: &Diagnostics) -> Vec<UVec2> {
        match (&self.start, self.crowd.is_streamed()) {
            (_, false) => self.place(people, &mut Occupancy::new(people.len(), self.crowd.widest()), diagnostics),
            // People who enter one after another may share a position, so their positions are not moved apart.
            (Start::Given(given), true) => drop(self.ground.put(people, given, self.amount, diagnostics)),
            (Start::Train(_), true) => drop(diagnostics.keep(self.ground.check_ways_out(people, self.amount))),
            (Start::Within(..) | Start::Seats, true) => {}
        }
        let Start::Within(area, sure) = &self.start else { return Vec::new() };
        let mut spots = self.ground.entry_spots(area, *sure).map(to_units);
        if self.crowd.is_streamed() {
            people.iter_mut().zip(&mut spots).for_each(|(person, spot)| person.position = spot);
            self.ground.gather(people, area);
        }
        spots.take((4 * self.bodies_in(area)).clamp(16, 4096) as usize).collect()
    }

    /// About how many of the crowd's people can stand side by side in an area.
    fn bodies_in(&self, area: &Region) -> u32 {
        (area.area_m2() / (2.0 * self.crowd.widest()).powi(2)).min(limits::PEOPLE.into()) as u32
    }

    /// The time at which each person is due, in s after the crowd's start, in ascending order.
    fn times_s(&self) -> Vec<f64> {
        let Some(Amount::Timetable(batches)) = self.crowd.amount.as_ref().map(|amount| &amount.value) else {
            return (0..self.people.len())
                .map(|turn| self.crowd.rate_per_s.map_or(0.0, |rate| turn as f64 / rate))
                .collect();
        };
        let spread = batches.iter().flat_map(|batch| {
            let [from_s, to_s] = batch.span_s;
            (0..batch.count).map(move |turn| from_s + (to_s - from_s) * f64::from(turn) / f64::from(batch.count))
        });
        let mut times_s: Vec<_> = spread.collect();
        times_s.sort_by(f64::total_cmp);
        times_s
    }

    fn arrivals(&self, people: &[SpawnRecord]) -> impl Iterator<Item = Arrival> + use<> {
        let (clock, start_s, mut times_s) = (self.ground.world.clock, self.crowd.start_s, self.times_s());
        if let Start::Train(train) = self.start {
            let calls = &self.ground.world.spec.trains[train].calls;
            times_s = self.calls().into_iter().map(|(_, call)| calls[call].at_s - start_s).collect();
        } else {
            for turn in (1..people.len()).filter(|&turn| are_companions(&people[turn - 1], &people[turn])) {
                times_s[turn] = times_s[turn - 1];
            }
        }
        // Only the first `window` of the waiting people look for room, so that they do not shut each other out.
        let window = match (&self.start, self.crowd.is_streamed()) {
            (_, false) | (Start::Seats | Start::Train(_), _) => u32::MAX,
            (Start::Given(_), true) => POSITIONS_WINDOW,
            (Start::Within(area, _), true) => (self.bodies_in(area) / 2).max(2),
        };
        (0u32..).zip(self.people.clone()).zip(times_s).map(move |((turn, person), time_s)| {
            let due_s = start_s + time_s;
            let due = clock.ticks(due_s).next_multiple_of(clock.entry_period());
            Arrival { due, person: person as u32, after: (turn + 1).saturating_sub(window), after_left: 0 }
        })
    }
}
