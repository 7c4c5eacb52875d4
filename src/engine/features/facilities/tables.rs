//! The rules of each facility, the lifts' cabins, and the lines that not everyone may cross.

use glam::{UVec2, UVec4};

use super::numbering::Numbering;
use super::state::MOST_LANES;
use crate::engine::state::NOWHERE;
use crate::engine::tables::{Spot, Tables, ends_of, signed_units};
use crate::gpu::{Flag, Source, record, shared_constants};
use crate::random::{Purpose, Random};
use crate::scenario::{Gate, Quantity, StopKind};
use crate::scene::World;
use crate::site::lattice::to_units;

shared_constants! {
    CONSTANTS:
    // The kinds of facility.
    GATE = 0;
    SERVICE = 1;
    LIFT = 2;
    PLACE = 3;
    /// The length of a stop's list of durations, and of a place's list of waiting spots. People draw from these lists,
    /// in which each entry is equally likely.
    DRAWS = 256;
}

record! {
    /// The fixed settings of one facility. Each kind of facility uses only some of the fields.
    struct FacilityRules {
        kind: u32,
        /// The flow that a metered gate allows, in people per tick.
        people_per_tick: f32,
        /// The lanes of bids that a gate has besides the first, so that several people can pass it in a tick.
        further_lanes: u32,
        /// How many people a gate lets through before it shuts itself. Zero if it never shuts itself.
        closes_after: u32,
        /// The word at which a stop's list of equally likely durations starts. The durations are in ticks.
        times: u32,
        /// The mean of a stop's durations, in ticks.
        mean_ticks: f32,
        /// A service's index among the services.
        service: u32,
        /// Nobody leaves a place before this tick.
        release_tick: u32,
        /// The first texel of the table of a place's waiting spots.
        spots: u32,
        /// The people that a lift holds.
        capacity: u32,
        /// How long a lift's doors take to open or to shut, in ticks.
        door_ticks: u32,
        /// The floor area of a lift's cabin, in cm2.
        floor_cm2: u32,
        /// The index of a lift's first cabin. A lift has one cabin on each floor that it serves.
        first_cabin: u32,
        floors: u32,
        /// The word at which a lift's list of travel times starts: the ticks from its lowest floor to each floor.
        heights: u32,
        /// For an evacuation lift, the word at which a list starts of its floors, in the order in which it answers their
        /// calls. `NOWHERE` for any other lift.
        order: u32,
        /// The word at which a list starts of the facilities that are the lifts of its bank, itself included.
        bank: u32,
        bank_size: u32,
    }

    struct CabinRecord {
        facility: u32,
        /// The cabin's index among its lift's cabins, of which there is one on each floor served.
        floor: u32,
        /// The offset of the cabin's floor in the atlas, in lattice units.
        offset: UVec2,
    }

    /// A door, a side of a lift's cabin, or the line at which people step onto an escalator.
    struct GateRecord {
        ends: UVec4,
        facility: u32,
        /// The lift cabin that lies on the left of the gate's line. `NOWHERE` if the gate is not a side of a cabin.
        cabin: u32,
        is_metered: Flag,
    }
}

pub fn declare(source: Source) -> Source {
    source.text(CONSTANTS).table::<FacilityRules>().table::<CabinRecord>().table::<GateRecord>()
}

/// Adds the table of `FacilityRules`, in the order of the facilities' numbers. Returns its first texel.
pub fn add_rules(world: &World, numbering: &Numbering, tables: &mut Tables) -> u32 {
    let gate = |people_per_tick: f64, closes_after: Option<u32>| FacilityRules {
        kind: GATE,
        people_per_tick: people_per_tick as f32,
        // Spare lanes make up for grants to people who do not reach the gate within the tick.
        further_lanes: ((2.0 * people_per_tick).ceil() as u32).clamp(1, MOST_LANES as u32) - 1,
        closes_after: closes_after.unwrap_or(0),
        ..FacilityRules::default()
    };
    let given = |Gate { max_flow_per_s, closes_after, .. }| {
        gate(max_flow_per_s.map_or(MOST_LANES as f64, |flow| flow * world.clock.tick_s), closes_after)
    };
    let mut rules = Vec::from_iter(world.spec.building.doors.iter().map(|door| given(door.gate)));
    rules.extend((0..numbering.stops.len()).map(|stop| stop_rules(world, stop, tables)));
    rules.extend((0..numbering.lifts.len()).map(|lift| lift_rules(world, lift, numbering, tables)));
    rules.extend(world.spec.exits.iter().map(|exit| exit.gate).filter(|gate| gate.is_metered()).map(given));
    // At a fork people choose one at a time, so that each sees the choice of the one before.
    rules.extend(numbering.fork.clone().map(|_| FacilityRules { further_lanes: 0, ..gate(1.0, None) }));
    rules.extend(
        world
            .site
            .stairs
            .iter()
            .filter_map(|stairs| stairs.shape.boarding())
            .map(|(_, flow)| gate(flow * world.clock.tick_s, None)),
    );
    tables.add(rules)
}

/// Adds `DRAWS` equally likely durations from the distribution `time`, in ticks. Returns the word at which they start.
fn add_times(world: &World, time: Quantity, tables: &mut Tables) -> u32 {
    const PER_DRAW: usize = 32;
    let mut random = Random::new(0, 0, Purpose::Delay);
    let mut times_s = Vec::from_iter((0..DRAWS as usize * PER_DRAW).map(|_| time.draw(&mut random)));
    times_s.sort_by(f64::total_cmp);
    // What rounding takes from one duration goes to the next, so that the mean, which sets a service's capacity, is exact.
    let (clock, mut carried_s) = (world.clock, 0.0);
    tables.writer.add_words(times_s.chunks(PER_DRAW).map(|alike| {
        let time_s = alike.iter().sum::<f64>() / PER_DRAW as f64 + carried_s;
        let ticks = clock.ticks(time_s - clock.tick_s / 2.0);
        carried_s = time_s - clock.seconds(ticks);
        ticks
    }))
}

fn stop_rules(world: &World, index: usize, tables: &mut Tables) -> FacilityRules {
    let (stop, shape) = (&world.spec.stops[index], &world.elements.stops[index].shape);
    let times = add_times(world, stop.time, tables);
    let mean_ticks =
        tables.writer.words[times as usize..].iter().map(|&ticks| ticks.max(1) as f32).sum::<f32>() / DRAWS as f32;
    let rules = FacilityRules { times, mean_ticks, ..FacilityRules::default() };
    let Some(StopKind::Place { release_s, .. }) = stop.kind else {
        return FacilityRules { kind: SERVICE, service: index as u32, ..rules };
    };
    let mut random = Random::new(world.seed, index as u32, Purpose::Spots);
    let spot = |_| Spot {
        position: to_units(world.site.walls.step_clear(shape.draw(&mut random), world.ranges.largest_radius)),
    };
    FacilityRules {
        kind: PLACE,
        release_tick: world.clock.ticks(release_s),
        spots: tables.add((0..DRAWS).map(spot)),
        ..rules
    }
}

/// The indices of the lifts that share their calls with this one, in ascending order. Those are the evacuation lifts with
/// the same floors and the same order, in a row of which no two neighbours are more than `BANK_M` apart.
fn bank_of(World { spec, site, .. }: &World, lift: usize) -> Vec<usize> {
    const BANK_M: f64 = 6.0;
    let (lifts, centre) = (&spec.building.lifts, |lift: usize| site.lifts[lift].shape[0].1.bounds().centre());
    let is_alike = |other: &usize| {
        lifts[lift].discharge.is_some()
            && (lifts[*other].discharge, &lifts[*other].order) == (lifts[lift].discharge, &lifts[lift].order)
    };
    let mut bank = vec![lift];
    while let Some(next) = (0..site.lifts.len())
        .filter(is_alike)
        .find(|other| !bank.contains(other) && bank.iter().any(|&own| centre(own).distance(centre(*other)) <= BANK_M))
    {
        bank.push(next);
    }
    bank.sort_unstable();
    bank
}

fn lift_rules(world: &World, index: usize, numbering: &Numbering, tables: &mut Tables) -> FacilityRules {
    let (lift, cabins) = (&world.spec.building.lifts[index], &world.routing.terrain.cabins);
    let first = cabins.partition_point(|cabin| cabin.lift < index);
    let order =
        lift.order.iter().filter_map(|floor| lift.floors.iter().position(|own| own == floor)).map(|place| place as u32);
    let bank = bank_of(world, index);
    FacilityRules {
        kind: LIFT,
        order: if lift.discharge.is_some() { tables.writer.add_words(order) } else { NOWHERE },
        bank_size: bank.len() as u32,
        bank: tables.writer.add_words(bank.into_iter().map(|lift| (numbering.lifts.start + lift) as u32)),
        capacity: lift.capacity,
        door_ticks: world.clock.ticks(lift.door_s),
        floor_cm2: (world.site.lifts[index].shape[0].1.area_m2() * 1e4).round() as u32,
        first_cabin: first as u32,
        floors: lift.floors.len() as u32,
        heights: tables
            .writer
            .add_words(cabins[first..][..lift.floors.len()].iter().map(|cabin| world.clock.ticks(cabin.height_s))),
        ..FacilityRules::default()
    }
}

pub fn add_cabins(world: &World, numbering: &Numbering, tables: &mut Tables) -> u32 {
    tables.add(numbering.lifts.clone().zip(&world.site.lifts).flat_map(|(facility, lift)| {
        (0..).zip(&lift.shape).map(move |(place, &(floor, _))| CabinRecord {
            facility: facility as u32,
            floor: place,
            offset: signed_units(world.site.atlas.offset(floor)),
        })
    }))
}

pub fn add_gates(world: &World, numbering: &Numbering, tables: &mut Tables) {
    let mut add = |line, facility: usize, cabin: u32, is_metered: bool| {
        let record =
            GateRecord { ends: ends_of(line), facility: facility as u32, cabin, is_metered: is_metered.into() };
        tables.add_gate(line, record, world.ranges.walls.max(world.spec.sight_m));
    };
    for (facility, door) in numbering.doors.clone().zip(&world.elements.doors) {
        add(door.shape, facility, NOWHERE, world.spec.building.doors[facility].gate.is_metered());
    }
    for (index, cabin) in world.site.cabins().enumerate() {
        let facility = numbering.lifts.start + world.routing.terrain.cabins[index].lift;
        cabin.edges().for_each(|edge| add(edge, facility, index as u32, true));
    }
    for ((comb, _), facility) in
        world.site.stairs.iter().filter_map(|stairs| stairs.shape.boarding()).zip(numbering.escalators.clone())
    {
        add(comb, facility, NOWHERE, true);
    }
}
