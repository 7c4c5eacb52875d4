//! Trains: they call by their timetable, let people alight, and then take those who wait, up to their capacity.
//!
//! A train's doors are metered exits, whose grants the facilities feature gives and this one takes back.

use glam::{UVec2, Vec2};

use super::facilities::Numbering;
use crate::engine::StallCause;
use crate::engine::feature::{Definition, Feature, Held, Pass, Phase, Threads};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, NOWHERE, Newcomers, PerPerson, PersonRecords, Region};
use crate::engine::tables::{Tables, signed_units};
use crate::error::{Diagnostics, Result};
use crate::geometry::Segment;
use crate::gpu::{Source, record, words_of};
use crate::measures::{CallMade, Measures, TrainService, Wait};
use crate::scenario::{Item, Train};
use crate::scene::{Alighting, World};

pub const DEFINITION: Definition = Definition::of::<Trains>("TRAINS");

/// The least time from one train leaving a platform to the next opening its doors, in s, unless the timetable has less.
const REOCCUPATION_S: f64 = 30.0;
const DEEPEST_CROWD_M: f64 = 15.0;

record! {
    struct TrainsLayout {
        train_records: u32,
        train_count: u32,
        train_doors: u32,
        train_calls: u32,
        /// The word at which a list starts that gives, for each route, the train that it leads to or `NOWHERE`.
        trains_of_routes: u32,
        /// For each train, the index of its present or next call.
        next_calls: Region<u32>,
        call_states: Region<CallState>,
        train_door_states: Region<TrainDoorState>,
        passenger_state: PerPerson<PassengerState>,
    }

    struct TrainRecord {
        /// One end of the platform's edge, and the direction to the other. The platform is on the left.
        start: UVec2,
        along: Vec2,
        door_spacing_m: f32,
        door_width_m: f32,
        platform_depth_m: f32,
        /// Those who are held up within this distance of the edge, in m, are at the back of the crowd that waits.
        crowd_depth_m: f32,
        capacity: u32,
        first_door: u32,
        doors: u32,
        first_call: u32,
        calls: u32,
        dwell_ticks: u32,
        alighting_ticks: f32,
    }

    struct TrainDoor {
        facility: u32,
        /// The words at which its `Alighting::people` and its `Alighting::ends` start.
        people: u32,
        ends: u32,
    }

    struct TrainCall {
        tick: u32,
        /// The least ticks since the call before has ended.
        least_gap: u32,
        /// The people who stay aboard.
        load: u32,
    }

    /// Ticks are plus one, so that zero is not yet.
    struct CallState {
        opened_at: u32,
        closed_at: u32,
        alighted: u32,
        boarded: u32,
    }

    struct TrainDoorState {
        /// The people who have alighted here, at all calls so far.
        alighted: u32,
        /// The ticks from the opening of the doors until the next person may step through this one.
        free_after: f32,
        /// The count of its facility in the tick before.
        boarded: u32,
        is_boarding: u32,
        /// The people who wait for it, as they were in the tick before, and as they are counted in this one.
        waiting: u32,
        tally: u32,
    }

    struct PassengerState {
        /// Whether the person is still in the train that brings them.
        is_aboard: u32,
        /// That train, plus one.
        came_by: u32,
        /// The train on whose platform they wait, plus one, and the tick at which they came there.
        train: u32,
        since: u32,
        /// The door that they have chosen, plus one. Zero before they have, and `NOWHERE` if they could not get there.
        door: u32,
        /// Where they mean to wait, along the edge and back from it, in m.
        spot: Vec2,
        /// How long they have been held up on their way there, in s.
        held_s: f32,
        has_missed_last: u32,
    }
}

#[derive(Clone, Default)]
pub struct Trains {
    layout: TrainsLayout,
}

/// How far back from its edge a platform reaches before any gate line, in m. Whoever queues there waits for no train yet.
fn depth_before_gates_m(world: &World, train: &Item<Train>) -> f64 {
    const GATE_REACH_M: f64 = 1.0;
    let origin = world.site.atlas.origin(train.floor);
    let edge = Segment { a: origin.vertex(train.edge.a), b: origin.vertex(train.edge.b) };
    let lines = world.spec.building.gate_lines.iter().filter(|line| line.floor == train.floor);
    let lanes = lines.flat_map(|line| &world.elements.doors[line.doors.clone()]).map(|lane| lane.shape.middle());
    let behind = lanes.filter(|&lane| edge.is_abreast(lane, 0.0) && edge.ahead(lane) > 0.0);
    behind.map(|lane| (edge.ahead(lane) - GATE_REACH_M).max(GATE_REACH_M)).fold(f64::INFINITY, f64::min)
}

fn call_records(world: &World) -> impl Iterator<Item = TrainCall> {
    world.spec.trains.iter().flat_map(|train| {
        train.calls.iter().enumerate().map(|(index, call)| {
            let gap_s = index.checked_sub(1).map_or(0.0, |before| call.at_s - train.calls[before].at_s - train.dwell_s);
            let least_gap = world.clock.ticks(gap_s.min(REOCCUPATION_S)).saturating_sub(1);
            TrainCall { tick: world.clock.ticks(call.at_s), least_gap, load: call.load }
        })
    })
}

impl Feature for Trains {
    type Layout = TrainsLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        (!world.spec.trains.is_empty()).then(Self::default)
    }

    fn declare(_: &World, source: Source) -> Source {
        let source = source.table::<TrainRecord>().table::<TrainDoor>().table::<TrainCall>();
        let source = source.offsets_as::<CallState>("CALL_", 0).offsets_as::<TrainDoorState>("TRAIN_DOOR_", 0);
        source.offsets_as::<PassengerState>("PASSENGER_", 0)
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let (trains, layout, numbering) = (&world.spec.trains, &mut self.layout, Numbering::of(world));
        let (mut first_door, mut first_call) = (0, 0);
        layout.train_count = trains.len() as u32;
        layout.train_records = tables.add(trains.iter().map(|train| {
            let (doors, calls) = (train.doors.len() as u32, train.calls.len() as u32);
            (first_door, first_call) = (first_door + doors, first_call + calls);
            let open_m = depth_before_gates_m(world, train);
            TrainRecord {
                start: signed_units(world.site.atlas.origin(train.floor).vertex(train.edge.a)),
                along: train.edge.along().normalize().as_vec2(),
                door_spacing_m: (train.edge.along().length() / f64::from(doors)) as f32,
                door_width_m: train.door_width_m as f32,
                platform_depth_m: train.platform_depth_m.min(open_m) as f32,
                crowd_depth_m: DEEPEST_CROWD_M.min(open_m) as f32,
                capacity: train.capacity,
                first_door: first_door - doors,
                doors,
                first_call: first_call - calls,
                calls,
                dwell_ticks: world.clock.ticks(train.dwell_s),
                alighting_ticks: (train.alighting_gap_s / world.clock.tick_s) as f32,
            }
        }));
        let exits = trains.iter().flat_map(|train| train.doors.clone());
        let doors = Vec::from_iter(exits.zip(&world.population.alighting).map(|(exit, Alighting { people, ends })| {
            TrainDoor {
                facility: numbering.exits[exit].expect("a train's doors are metered") as u32,
                people: tables.writer.add_words(people.iter().copied()),
                ends: tables.writer.add_words(ends.iter().copied()),
            }
        }));
        (layout.train_doors, layout.train_calls) = (tables.add(doors), tables.add(call_records(world)));
        let train_of = |goals: &[usize]| {
            world
                .spec
                .train_of(*goals.first()?)
                .filter(|&train| goals.iter().all(|goal| trains[train].doors.contains(goal)))
        };
        let routes = world.routing.stages.routes.iter();
        layout.trains_of_routes =
            tables.writer.add_words(routes.map(|route| train_of(&route.goals).map_or(NOWHERE, |train| train as u32)));
    }

    fn allocate(&mut self, world: &World, allocator: &mut Allocator) {
        let trains = &world.spec.trains;
        self.layout.next_calls = allocator.region(trains.len());
        self.layout.call_states = allocator.region(trains.iter().map(|train| train.calls.len()).sum());
        self.layout.train_door_states = allocator.region(trains.iter().map(|train| train.doors.len()).sum());
        self.layout.passenger_state = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/trains/passengers")
    }

    fn passes(&self, world: &World) -> Vec<Pass> {
        vec![Pass {
            file: "engine/features/trains/calls",
            entry_point: "update_trains",
            phase: Phase::Grant,
            interval_s: 0.0,
            threads: Threads::PerReplica(world.spec.trains.len() as u32),
        }]
    }

    fn fill_records(&self, RunState { world, .. }: &RunState, newcomers: &mut Newcomers<'_>) {
        newcomers.fill(self.layout.passenger_state, |_, spawn, is_present| {
            let train = world.spec.crowds[spawn.crowd as usize].train.filter(|_| !is_present);
            let came_by = train.map_or(0, |train| train as u32 + 1);
            PassengerState { is_aboard: came_by.min(1), came_by, ..PassengerState::default() }
        });
    }

    fn explain_stall(&self, _: &World, held: Held<'_>) -> Option<StallCause> {
        (self.layout.passenger_state.of(held.record).has_missed_last != 0).then_some(StallCause::NoTrain)
    }

    fn report(&self, run: &RunState, records: &PersonRecords, measures: &mut Measures) -> Result<()> {
        let (world, mut states) = (&*run.world, run.state.read(self.layout.call_states)?.into_iter());
        let made = |state: CallState| {
            let [opened_s, closed_s] =
                [state.opened_at, state.closed_at].map(|stamp| Some(world.clock.seconds(stamp.checked_sub(1)?)));
            Some(CallMade { opened_s: opened_s?, closed_s, alighted: state.alighted, boarded: state.boarded })
        };
        let service = |count: usize| TrainService {
            calls: states.by_ref().take(count).filter_map(made).collect(),
            waits: Vec::new(),
        };
        let mut trains = Vec::from_iter(world.spec.trains.iter().map(|train| train.calls.len()).map(service));
        for (person, journey) in measures.people().zip(&measures.journeys) {
            let state = self.layout.passenger_state.of(records.of(person));
            let wait = Wait { from_s: world.clock.seconds(state.since), until_s: journey.end_s };
            state.train.checked_sub(1).into_iter().for_each(|train| trains[train as usize].waits.push(wait));
        }
        measures.usage.fittings.trains = trains;
        Ok(())
    }
}
