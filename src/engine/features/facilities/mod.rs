//! Doors, metered exits, escalators, services, places and lifts: whatever can be shut, or takes people in turn.
//!
//! People bid for a facility during a tick, and a kernel then grants the highest bids, so counts are exact in any
//! order of threads.

mod numbering;
mod state;
mod tables;

pub use self::numbering::Numbering;
pub use self::state::FacilityState;
use self::state::{CustomerState, LiftState};
use crate::engine::feature::{Definition, Feature, Held, Pass, Phase, Threads};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, NOWHERE, PerPerson, PersonRecords, Region};
use crate::engine::status::StallCause;
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Result};
use crate::gpu::{Source, record, words_of};
use crate::measures::Measures;
use crate::scenario::Thing;
use crate::scene::{Stage, World};

pub const DEFINITION: Definition = Definition::of::<Facilities>("FACILITIES");

record! {
    struct FacilitiesLayout {
        facility_count: u32,
        /// The first texel of the table of `FacilityRules`.
        facilities: u32,
        cabins: u32,
        /// The word at which a list starts that gives each exit's facility, or `NOWHERE` if the exit is not metered.
        exit_facilities: u32,
        facility_states: Region<FacilityState>,
        /// For each cabin, the bitwise complement of the tick since which someone has called the lift there. Zero if
        /// nobody has called it.
        lift_calls: Region<u32>,
        /// Where a person is in their queue or their lift. A scene without journeys and lifts has none.
        customer_state: PerPerson<CustomerState>,
        /// For each service, the ticks that the person has waited there plus one, or zero if their turn has not come.
        service_waits: PerPerson<u32>,
    }
}

#[derive(Clone)]
pub struct Facilities {
    layout: FacilitiesLayout,
    numbering: Numbering,
}

impl Facilities {
    /// Whether the scene has journeys or lifts, so that people may be in a queue or a cabin.
    pub fn may_hold_people(&self) -> bool {
        self.layout.customer_state.count > 0
    }

    /// Whether the person with this record is in a queue, has chosen one or is held up before one, or is in a lift.
    pub fn holds(&self, record: &[u32]) -> bool {
        self.layout.customer_state.within(record).iter().any(|own| own.ticket != 0 || own.chose != 0 || own.cabin != 0)
    }

    /// Whether the person with this record has come to the service or the place of their journey.
    pub fn is_at_stop(&self, record: &[u32]) -> bool {
        self.layout.customer_state.within(record).iter().any(|own| own.since != 0)
    }

    /// Ends the wait of someone who is in a place, because they are sent elsewhere.
    pub fn release_from_stop(&self, run: &RunState, person: u32) {
        if self.may_hold_people() {
            run.state.write(run.state.of_person(person, self.layout.customer_state).field(|own| &own.since), &[0]);
        }
    }

    /// The route that someone on a journey follows now, once they have set off.
    pub fn noted_route(&self, run: &RunState, person: u32) -> Result<Option<usize>> {
        let own = run.state.read(run.state.of_person(person, self.layout.customer_state))?;
        Ok(own.first().and_then(|own| (own.route as usize).checked_sub(1)))
    }
}

impl Feature for Facilities {
    type Layout = FacilitiesLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        let numbering = Numbering::of(world);
        (numbering.count > 0).then(|| Self { layout: FacilitiesLayout::default(), numbering })
    }

    fn declare(world: &World, source: Source) -> Source {
        let numbering = Numbering::of(world);
        state::declare(tables::declare(source))
            .constant("LIFTS", !world.site.lifts.is_empty())
            .constant(
                "GATES",
                !(world.elements.doors.is_empty() && world.site.lifts.is_empty() && numbering.escalators.is_empty()),
            )
            .constant("METERED", numbering.has_metered(world))
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let Self { layout, numbering } = self;
        layout.facility_count = numbering.count as u32;
        layout.facilities = tables::add_rules(world, numbering, tables);
        layout.cabins = tables::add_cabins(world, numbering, tables);
        layout.exit_facilities =
            tables.writer.add_words(numbering.exits.iter().map(|own| own.map_or(NOWHERE, |own| own as u32)));
        tables::add_gates(world, numbering, tables);
    }

    fn allocate(&mut self, world: &World, allocator: &mut Allocator) {
        self.layout.facility_states = allocator.region(self.numbering.count);
        self.layout.lift_calls = allocator.region(world.routing.terrain.cabins.len());
        self.layout.customer_state =
            allocator.per_person((world.routing.has_journeys || !world.site.lifts.is_empty()).into());
        self.layout.service_waits =
            allocator.per_person(world.spec.stops.iter().filter(|stop| stop.is_service()).count());
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/facilities/hooks")
    }

    fn passes(&self, world: &World) -> Vec<Pass> {
        Vec::from_iter(self.numbering.has_metered(world).then_some(Pass {
            file: "engine/features/facilities/update",
            entry_point: "update_facilities",
            phase: Phase::Grant,
            interval_s: 0.0,
            threads: Threads::PerReplica(self.numbering.count as u32),
        }))
    }

    /// An evacuation lift starts at its discharge floor.
    fn start(&self, run: &RunState) {
        for (facility, lift) in self.numbering.lifts.clone().zip(&run.world.spec.building.lifts) {
            if let Some(place) = lift.floors.iter().position(|&floor| Some(floor) == lift.discharge) {
                let own = self.layout.facility_states.at(facility).field(|state| &state.own);
                run.state.write(Region::new(own.start, 1), &[LiftState { at: place as u32, ..LiftState::default() }]);
            }
        }
    }

    fn write_conditions(&self, run: &RunState) {
        let mut conditions = run.conditions.clone();
        for (facility, thing) in self.numbering.shuttable() {
            let (state, is_shut) = (self.layout.facility_states.at(facility), !*conditions.is_open(thing));
            run.state.write(state.field(|state| &state.shut), &[is_shut.into()]);
            // Shutting a facility resets its count of people, so that `closes_after` counts from its next opening.
            if is_shut && !matches!(thing, Thing::Lift(_)) {
                run.state.write(state.field(|state| &state.served), &[0]);
            }
        }
    }

    /// The host is needed at once if a door or an exit has shut itself, which pauses the run.
    fn next_call(&self, run: &RunState) -> Option<u32> {
        (run.counters.paused_at > 0).then_some(run.tick)
    }

    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        let states = run.state.read(self.layout.facility_states)?;
        self.numbering
            .shuttable()
            .for_each(|(facility, thing)| *run.conditions.is_open(thing) = states[facility].shut == 0);
        run.counters.paused_at = 0;
        run.state.set_counter(|counters| &counters.paused_at, 0);
        run.reroute_later();
        Ok(())
    }

    fn explain_stall(&self, world: &World, held: Held<'_>) -> Option<StallCause> {
        let without_way = |stage| {
            if world.routing.stages.leads_to_exits(stage) { StallCause::NoRoute } else { StallCause::NoWayToStop }
        };
        match (held.cause, *world.routing.stages.stages.get(held.route).filter(|_| world.routing.has_journeys)?) {
            (StallCause::NoRoute, _) => Some(without_way(held.route)),
            (StallCause::Blocked, Stage::ToStop { stop, next, .. }) if self.is_at_stop(held.record) => {
                Some(if world.spec.stops[stop].is_service() { StallCause::InQueue } else { without_way(next) })
            }
            _ => None,
        }
    }

    fn report(&self, run: &RunState, records: &PersonRecords, Measures { usage, .. }: &mut Measures) -> Result<()> {
        let (states, waits) = (run.state.read(self.layout.facility_states)?, self.layout.service_waits);
        usage.lifts =
            states[self.numbering.lifts.clone()].iter().map(|lift| [lift.served, lift.trips, lift.fullest]).collect();
        usage.visits = states[self.numbering.stops.clone()].iter().map(|stop| stop.served - stop.trips).collect();
        let wait_s = |record: &[u32], service: usize| {
            Some(run.world.clock.seconds(waits.within(record)[service].checked_sub(1)?))
        };
        let of_service = |service| records.iter().filter_map(|record| wait_s(record, service)).collect();
        usage.waits_s = (0..waits.count as usize).map(of_service).collect();
        Ok(())
    }
}
