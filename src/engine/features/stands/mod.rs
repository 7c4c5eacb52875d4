//! Stands: people sit in their seats, edge along their rows, and find their own seat from outside.

mod tables;

use self::tables::StandTables;
use crate::engine::feature::{Definition, Feature};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, Newcomers, PerPerson, PersonRecords, Region};
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Fault, Result, rounded};
use crate::gpu::{Source, record, words_of};
use crate::measures::{Clearing, Measures};
use crate::scene::{SpawnRecord, Surface, World};

pub const DEFINITION: Definition = Definition::of::<Stands>("STANDS");

record! {
    struct StandsLayout {
        stand_records: u32,
        rib_records: u32,
        entrance_records: u32,
        seat_records: u32,
        /// The table of the pieces of the stands, which are the last of the scene's surfaces from `first_stand_surface` on.
        stand_pieces: u32,
        first_stand_surface: u32,
        /// For each stand, the last tick at which someone moved in it, plus one.
        stands_walked: Region<u32>,
        spectator_state: PerPerson<SpectatorState>,
    }

    struct SpectatorState {
        /// The index of the person's seat among those of all stands, plus one. Zero if they have none.
        seat: u32,
        is_in_seat: u32,
        /// Whether their journey ends in their seat.
        stays: u32,
        /// The word at which their list of routes to the classes of entrances starts.
        routes: u32,
        /// The one of those routes that they follow, plus one.
        route: u32,
        /// The index of the entrance that they are nearest to, while they follow such a route.
        entrance: u32,
        /// The tick at which they sat down, plus one.
        sat_at: u32,
    }
}

#[derive(Clone, Default)]
pub struct Stands {
    layout: StandsLayout,
    /// The index of each stand's first seat among those of all stands.
    first_seats: Vec<u32>,
    /// For each crowd, each list of routes to entrances that its classes have, with the word at which that starts.
    lists: Vec<Vec<(Vec<usize>, u32)>>,
}

impl Feature for Stands {
    type Layout = StandsLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        (!world.site.stands.is_empty()).then(Self::default)
    }

    fn declare(_: &World, source: Source) -> Source {
        tables::declare(source).offsets_as::<SpectatorState>("SPECTATOR_", 0)
    }

    fn add_people(&mut self, world: &World, first: u32, people: &[SpawnRecord]) -> Result<(), Fault> {
        let crowds = people.iter().map(|spawn| &world.spec.crowds[spawn.crowd as usize]);
        let mut added = crowds.filter(|_| first as usize >= world.population.spawns.len());
        added.find(|crowd| crowd.stand.is_some()).map_or(Ok(()), |crowd| {
            Err(crowd
                .label
                .fault("has seats, and those are dealt before the run", "add people to a crowd without seats"))
        })
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let (all, layout) = (StandTables::of(world), &mut self.layout);
        layout.first_stand_surface =
            world.elements.surfaces.partition_point(|(surface, _)| !matches!(surface, Surface::Stand { .. })) as u32;
        (layout.stand_records, layout.rib_records) = (tables.add(all.stands), tables.add(all.ribs));
        (layout.entrance_records, layout.seat_records) = (tables.add(all.entrances), tables.add(all.seats));
        (layout.stand_pieces, self.first_seats) = (tables.add(all.pieces), all.first_seats);
        let mut list =
            |routes: &Vec<usize>| (routes.clone(), tables.writer.add_words(routes.iter().map(|&route| route as u32)));
        let crowds = world.population.crowds.iter();
        self.lists =
            crowds.map(|crowd| crowd.classes.iter().map(|class| list(&class.entrance_routes)).collect()).collect();
    }

    fn allocate(&mut self, world: &World, allocator: &mut Allocator) {
        self.layout.stands_walked = allocator.region(world.site.stands.len());
        self.layout.spectator_state = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/stands/spectators")
    }

    fn fill_records(&self, RunState { world, .. }: &RunState, newcomers: &mut Newcomers<'_>) {
        newcomers.fill(self.layout.spectator_state, |person, spawn, _| {
            let crowd = &world.spec.crowds[spawn.crowd as usize];
            let seat = world.population.seats.get(person as usize).copied().flatten().zip(crowd.stand);
            let list = spawn.class(world).and_then(|class| {
                self.lists[spawn.crowd as usize].iter().find(|(routes, _)| *routes == class.entrance_routes)
            });
            SpectatorState {
                seat: seat.map_or(0, |(seat, stand)| self.first_seats[stand] + seat + 1),
                is_in_seat: (seat.is_some() && crowd.starts_seated).into(),
                stays: crowd.stays_seated.into(),
                routes: list.map_or(0, |&(_, word)| word),
                ..SpectatorState::default()
            }
        });
    }

    fn report(&self, run: &RunState, records: &PersonRecords, measures: &mut Measures) -> Result<()> {
        let (world, stamps) = (&*run.world, run.state.read(self.layout.stands_walked)?);
        let clearing = |&stamp: &u32| match stamp {
            0 => Clearing::Unused,
            _ if stamp == run.tick && !measures.is_over => Clearing::Occupied,
            _ => Clearing::At(world.clock.seconds(stamp)),
        };
        let mut stands = Vec::from_iter(stamps.iter().map(clearing));
        for (person, state) in (0..).zip(records.iter().map(|record| self.layout.spectator_state.of(record))) {
            let stand = world.spec.crowds[run.spawn(person).crowd as usize].stand;
            stand.into_iter().filter(|_| state.is_in_seat != 0).for_each(|stand| stands[stand] = Clearing::Occupied);
            measures
                .usage
                .fittings
                .seated_s
                .extend((state.sat_at != 0).then(|| (i64::from(person) + 1, world.clock.seconds(state.sat_at))));
        }
        // People's delays hold the time until their stand's release, which is no pre-movement time.
        for journey in &mut measures.journeys {
            let crowd = &world.spec.crowds[journey.crowd as usize];
            let stand = crowd.stand.filter(|_| crowd.starts_seated);
            let release_s = stand.and_then(|stand| world.spec.building.stands[stand].release_s);
            if let Some((pre_movement_s, release_s)) = journey.pre_movement_s.as_mut().zip(release_s) {
                let release_s = world.clock.seconds(world.clock.ticks(release_s));
                (*pre_movement_s, journey.unwarned_s) = (rounded(*pre_movement_s - release_s), release_s);
            }
        }
        measures.usage.fittings.stands = stands;
        Ok(())
    }
}
