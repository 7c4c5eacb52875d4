//! Refuges: those who cannot take the ways out go to the nearest that has room, and stay. `docs/safety-case.md` has the rules.

use glam::{DVec2, UVec2};

use crate::engine::feature::{Definition, Feature, Held, Pass, Phase, Threads};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, NOWHERE, Newcomers, PerPerson, PersonRecords, Region};
use crate::engine::status::StallCause;
use crate::engine::tables::{Spot, Tables};
use crate::error::{Diagnostics, Result, rounded};
use crate::fire::Stay;
use crate::gpu::{Source, record, shared_constants, words_of};
use crate::measures::{Measures, Sheltered};
use crate::random::{Purpose, Random};
use crate::scene::World;
use crate::site::lattice::to_units;

pub const DEFINITION: Definition = Definition::of::<Refuges>("REFUGES");

/// The time from one look for a refuge to the next, in s. Each refuge admits one person in that time.
const INTERVAL_S: f64 = 0.5;
/// The radius of a wheelchair, for which the places in a refuge are laid out, in m.
const CHAIR_M: f64 = 0.35;

shared_constants! {
    PHASES:
    /// Someone who can reach only refuges that are full. `shelter.wgsl` has the other phases.
    TURNED_AWAY = 2;
    SHELTERED = 4;
}

record! {
    struct RefugesLayout {
        refuge_rules: u32,
        refuge_count: u32,
        /// The most refuges on one floor, which is the number of routes to them that anyone has.
        refuges_per_floor: u32,
        /// The word at which a list starts that gives, for each floor and each of those routes, its refuge or `NOWHERE`.
        refuges_by_floor: u32,
        /// The first texel of the table of the places in all refuges.
        refuge_places: u32,
        /// The word at which a list starts of the routes to the refuges for someone whom each crowd's helpers move.
        carried_refuge_routes: u32,
        refuge_states: Region<RefugeState>,
        /// For each place, whether it is taken.
        places_taken: Region<u32>,
        shelter_state: PerPerson<ShelterState>,
    }

    struct RefugeRules {
        first_place: u32,
        capacity: u32,
    }

    struct RefugeState {
        is_full: u32,
        /// The bitwise complement of the lowest number among those who ask to be let in. Zero if nobody asks.
        applicant: u32,
    }

    struct ShelterState {
        /// The word at which the person's list of routes to the refuges starts. Zero for someone who needs none.
        routes: u32,
        phase: u32,
        /// The route that they follow in place of their own, plus one.
        route: u32,
        /// The index of their place, and of its refuge.
        place: u32,
        refuge: u32,
        /// The tick at which they were admitted.
        admitted_at: u32,
        /// The tick at which they came to their place, plus one.
        sheltered_at: u32,
        /// Where they asked to be let in, in lattice units.
        entrance: UVec2,
    }
}

#[derive(Clone)]
pub struct Refuges {
    layout: RefugesLayout,
    /// The places of each refuge, in local metres.
    places: Vec<Vec<DVec2>>,
    /// For each crowd, each list of routes that its classes have, with the word at which that starts.
    lists: Vec<Vec<(Vec<usize>, u32)>>,
}

/// Spots of a refuge that lie far apart, and clear of the walls.
fn places(world: &World, refuge: usize, count: usize) -> Vec<DVec2> {
    let (area, mut random) = (&world.elements.refuges[refuge].shape, Random::new(0, refuge as u32, Purpose::Spots));
    let spots =
        Vec::from_iter((0..200 + 8 * count).map(|_| world.site.walls.step_clear(area.draw(&mut random), CHAIR_M)));
    // A place that is a chair's radius from the refuge's edge has all of the chair in the refuge.
    let depth_m = |spot: DVec2| area.edges().map(|edge| edge.distance(spot)).fold(CHAIR_M, f64::min);
    let deepest_m = spots.iter().map(|&spot| depth_m(spot)).fold(0.0, f64::max);
    let spots = spots.into_iter().filter(|&spot| depth_m(spot) >= 0.8 * deepest_m);
    let mut gaps = Vec::from_iter(spots.map(|spot| (1e6 + spot.distance(area.bounds().centre()), spot)));
    let farthest = |_| {
        let (_, next) = *gaps.iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("the deepest spot is left");
        gaps.iter_mut().for_each(|(gap_m, spot)| *gap_m = gap_m.min(spot.distance(next)));
        next
    };
    (0..count).map(farthest).collect()
}

impl Feature for Refuges {
    type Layout = RefugesLayout;

    fn new(world: &World, diagnostics: &Diagnostics) -> Option<Self> {
        if world.spec.refuges.is_empty() || world.spec.refuges.len() != world.elements.refuges.len() {
            return None;
        }
        for (index, (given, refuge)) in world.spec.refuges.iter().zip(&world.elements.refuges).enumerate() {
            let (capacity, area_m2) = (world.refuge_capacity(index), refuge.shape.area_m2());
            if f64::from(capacity) * (2.0 * CHAIR_M).powi(2) > area_m2 {
                let problem = format!("has {} m2, in which {capacity} wheelchairs do not fit", rounded(area_m2));
                diagnostics.refuse(given.label.fault(problem, "give each 0.9 by 1.4 m, or lower its `capacity`"));
            }
        }
        let places =
            (0..world.spec.refuges.len()).map(|refuge| places(world, refuge, world.refuge_capacity(refuge) as usize));
        Some(Self { layout: RefugesLayout::default(), places: places.collect(), lists: Vec::new() })
    }

    fn declare(_: &World, source: Source) -> Source {
        source
            .text(PHASES)
            .table::<RefugeRules>()
            .offsets_as::<RefugeState>("REFUGE_", 0)
            .offsets_as::<ShelterState>("SHELTER_", 0)
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let (by_floor, layout) = (world.spec.refuges_by_floor(), &mut self.layout);
        let most = by_floor.iter().map(Vec::len).max().unwrap_or(0);
        let rules = self.places.iter().scan(0, |next, own| {
            let capacity = own.len() as u32;
            Some(RefugeRules { first_place: std::mem::replace(next, *next + capacity), capacity })
        });
        (layout.refuge_rules, layout.refuge_count, layout.refuges_per_floor) =
            (tables.add(rules), self.places.len() as u32, most as u32);
        layout.refuge_places =
            tables.add(self.places.iter().flatten().map(|&place| Spot { position: to_units(place) }));
        let padded =
            |own: &[usize]| Vec::from_iter((0..most).map(|rank| own.get(rank).map_or(NOWHERE, |&index| index as u32)));
        layout.refuges_by_floor = tables.writer.add_words(by_floor.iter().flat_map(|own| padded(own)));
        let crowds = &world.population.crowds;
        let carried =
            crowds.iter().flat_map(|crowd| padded(crowd.carrying.as_ref().map_or(&[], |all| &all.refuge_routes)));
        layout.carried_refuge_routes = tables.writer.add_words(carried);
        let mut list = |routes: &Vec<usize>| {
            (routes.clone(), if routes.is_empty() { 0 } else { tables.writer.add_words(padded(routes)) })
        };
        self.lists =
            crowds.iter().map(|crowd| crowd.classes.iter().map(|class| list(&class.refuge_routes)).collect()).collect();
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.refuge_states = allocator.region(self.places.len());
        self.layout.places_taken = allocator.region(self.places.iter().map(Vec::len).sum());
        self.layout.shelter_state = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/refuges/shelter")
    }

    fn passes(&self, _: &World) -> Vec<Pass> {
        let seek = Pass {
            file: "engine/features/refuges/seek",
            entry_point: "seek_refuge",
            phase: Phase::Decide,
            interval_s: INTERVAL_S,
            threads: Threads::PerAgent,
        };
        vec![
            seek,
            Pass { entry_point: "admit_to_refuges", threads: Threads::PerReplica(self.places.len() as u32), ..seek },
        ]
    }

    fn fill_records(&self, RunState { world, .. }: &RunState, newcomers: &mut Newcomers<'_>) {
        newcomers.fill(self.layout.shelter_state.field(|state| &state.routes), |_, spawn, _| {
            let class =
                spawn.class(world).filter(|_| spawn.walks() && !world.spec.profiles[spawn.profile as usize].needs_help);
            let list = class.and_then(|class| {
                self.lists[spawn.crowd as usize].iter().find(|(routes, _)| *routes == class.refuge_routes)
            });
            list.map_or(0, |&(_, word)| word)
        });
    }

    fn explain_stall(&self, _: &World, held: Held<'_>) -> Option<StallCause> {
        (self.layout.shelter_state.of(held.record).phase == TURNED_AWAY).then_some(StallCause::RefugeFull)
    }

    fn report(
        &self,
        RunState { world, .. }: &RunState,
        records: &PersonRecords,
        measures: &mut Measures,
    ) -> Result<()> {
        for (id, state) in (1..).zip(records.iter().map(|record| self.layout.shelter_state.of(record))) {
            let (refuge, since_s) = (state.refuge as usize, world.clock.seconds(state.sheltered_at));
            measures.safety.sheltered.extend(
                (state.sheltered_at != 0)
                    .then_some((id, Sheltered { refuge, since_s, is_there: state.phase == SHELTERED })),
            );
        }
        add_doses_of_stays(world, measures)
    }
}

/// Those who are left in a refuge go on breathing its air until its `until`.
fn add_doses_of_stays(world: &World, Measures { safety, journeys, end_s, is_over, .. }: &mut Measures) -> Result<()> {
    let Some((fire, keys)) = world.fire.as_ref().zip(world.spec.fire.as_ref()).filter(|_| *is_over) else {
        return Ok(());
    };
    for refuge in safety.occupied_refuges() {
        let spots = fire.cells.spots_in(&world.elements.refuges[refuge].shape);
        let is_there = |id| safety.sheltered.get(id).is_some_and(|stay| stay.is_there && stay.refuge == refuge);
        let people = (0..journeys.len()).filter(|&person| is_there(&journeys[person].id)).collect();
        fire.add_stays(
            keys,
            &[Stay { spots, people }],
            [*end_s, world.spec.refuges[refuge].until_s],
            &mut safety.doses,
        )?;
    }
    Ok(())
}
