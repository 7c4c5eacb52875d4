//! Reading the measures back from the state buffer.

use glam::{DVec2, U64Vec3};

use super::features::window::Window;
use super::replica::Replica;
use super::run_state::RunState;
use super::state::{self, Agent, DENSITY_SCALE, DensitySums, LineCounts, PersonRecords, REMOVED, Stay, VELOCITY_BIAS};
use crate::error::Result;
use crate::measures::{
    Behaviour, CellSums, Clearing, Crossings, Grid, Journey, Layer, Maps, Measures, Safety, Spent, Stream, Usage,
    ZoneSeries, hydraulic, local,
};
use crate::site::lattice::{UNITS_PER_METRE, to_metres};

/// All that the device has counted, apart from the maps.
#[derive(Debug, Clone)]
pub struct Totals {
    pub measures: Measures,
    /// Everyone who is still inside. Their number comes from the agents, and so is a check on the counters.
    pub present: Vec<Agent>,
    /// People who have yet to enter.
    pub waiting: u32,
    pub evacuation_time_s: Option<f64>,
}

impl Replica {
    /// Reads this replica's totals back. `agents` holds the agents of all replicas.
    pub(crate) fn totals(&self, agents: &[Agent]) -> Result<Totals> {
        let (run, clock) = (&self.run, self.scene.clock);
        let (mut records, present, stay) =
            (run.person_records()?, run.own(agents).to_vec(), run.state.layout.state.stay);
        present.iter().for_each(|agent| records.get_mut(agent.person, stay).walked.low = agent.walked);
        let journeys = Vec::from_iter(
            (0..).zip(records.iter()).filter_map(|(person, record)| journey(run, person, stay.of(record))),
        );
        let mut lines = crossings(run, &records)?;
        let stairs = lines.split_off(self.scene.elements.lines.len() + self.scene.elements.doors.len());
        let is_over = run.counters.to_leave == 0;
        let mut measures = Measures {
            start_s: 0.0,
            end_s: clock.seconds(run.tick),
            is_over,
            usage: Usage { doors: lines.split_off(self.scene.elements.lines.len()), stairs, ..Usage::default() },
            zones: zones(run, &present)?,
            floors: Vec::new(),
            safety: Safety::default(),
            behaviour: Behaviour::default(),
            journeys,
            lines,
        };
        self.features.iter().try_for_each(|feature| feature.report(run, &records, &mut measures))?;
        measures.floors = floors(run, &measures, &present)?;
        time_ways_out(run, &records, &mut measures);
        Ok(Totals {
            present,
            waiting: (run.head_count() - measures.journeys.len()) as u32,
            evacuation_time_s: (is_over && !self.scene.spec.is_operation)
                .then(|| clock.seconds(run.counters.finished_at)),
            measures,
        })
    }

    /// Reads the maps back. The simulation's schedule must have `maps` set.
    pub(crate) fn maps(&self) -> Result<Maps> {
        let (run, scene, layout) = (&self.run, &*self.scene, &self.run.state.layout.state);
        let (spent, densities) = (run.state.read(layout.map_spent)?, run.state.read(layout.map_densities)?);
        let mut cells = Vec::from_iter(spent.iter().zip(&densities).map(|(spent, sums)| cell_sums(run, spent, sums)));
        self.features.iter().try_for_each(|feature| feature.add_to_maps(run, &mut cells))?;
        Ok(self.maps_of(cells, scene.clock.seconds(run.tick), scene.layers()))
    }

    /// Like [`Self::maps`], for the time of the scene's window, if it has one.
    pub(crate) fn window_maps(&self) -> Result<Option<Maps>> {
        let sums = self.features.get::<Window>().map(|window| window.cell_sums(&self.run)).transpose()?;
        Ok(sums.map(|(cells, duration_s)| Maps {
            is_of_window: true,
            ..self.maps_of(cells, duration_s, Layer::OF_WINDOW.into())
        }))
    }

    fn maps_of(&self, cells: Vec<CellSums>, duration_s: f64, layers: Vec<Layer>) -> Maps {
        let (site, grid) = (&self.scene.site, Grid::over(self.scene.site.bounds));
        Maps { bands: self.scene.bands(grid), ..Maps::new(grid, cells, &site.ground, duration_s).with(layers) }
    }

    /// How people are sampled for the replay: the n for which every n-th person is followed, and the
    /// time between two samples, in s.
    pub(crate) fn sampling(&self) -> (u32, f64) {
        (self.run.state.layout.run.follow_stride, self.scene.clock.seconds(self.scene.clock.sample_period()))
    }
}

/// A person's entry in the results, from their start to their exit. `None` for someone who has yet to enter.
fn journey(run: &RunState, person: u32, stay: &Stay) -> Option<Journey> {
    let (clock, spawn, is_removed) = (run.world.clock, run.spawn(person), stay.exit == REMOVED);
    Some(Journey {
        id: i64::from(person) + 1,
        crowd: spawn.crowd,
        profile: spawn.profile,
        exit: (stay.left_at != 0 && !is_removed).then_some(stay.exit),
        radius_m: spawn.radius,
        free_speed_m_per_s: spawn.speed,
        start_s: clock.seconds(stay.entered_at.checked_sub(1)?),
        unwarned_s: 0.0,
        pre_movement_s: (spawn.walks() && !is_removed).then(|| clock.seconds(spawn.delay_ticks)),
        end_s: (stay.left_at != 0).then(|| clock.seconds(stay.left_at)),
        distance_m: f64::from(stay.walked) / UNITS_PER_METRE,
    })
}

/// The crossings of the lines, then the doors, then the stairs.
fn crossings(run: &RunState, records: &PersonRecords) -> Result<Vec<Crossings>> {
    let layout = &run.state.layout.state;
    let line = |(line, LineCounts { forward, backward })| {
        let words = records.iter().map(|record| layout.first_crossings.within(record)[line]);
        let mut first_s =
            Vec::from_iter(words.filter(|&word: &u32| word != 0).map(|word| run.world.clock.seconds(!word + 1)));
        first_s.sort_unstable_by(f64::total_cmp);
        Crossings { first_s, forward, backward }
    };
    Ok(run.state.read(layout.line_counts)?.into_iter().enumerate().map(line).collect())
}

/// Notes what the hand calculation needs of the ways that people took out on their own.
fn time_ways_out(run: &RunState, records: &PersonRecords, Measures { journeys, usage, safety, .. }: &mut Measures) {
    let (world, first_crossings) = (&*run.world, run.state.layout.state.first_crossings);
    let of_stairs = world.site.stairs.iter().map(|stairs| hydraulic::stairs_extra_s(&stairs.shape));
    let extras_s = Vec::from_iter(world.elements.doors.iter().map(|_| 0.0).chain(of_stairs));
    let mut latest_s = 0.0;
    usage.streams = vec![Stream::default(); extras_s.len() + world.spec.exits.len()];
    let is_alone = |one: &&Journey| {
        !safety.helped_s.contains_key(&one.id) && world.spec.crowds[one.crowd as usize].helps.is_none()
    };
    for journey in journeys.iter().filter(is_alone) {
        let Some((exit, end_s)) = journey.exit.zip(journey.end_s) else { continue };
        let words = &first_crossings.within(records.of(journey.id as u32 - 1))[world.elements.lines.len()..];
        let passed = words.iter().enumerate().filter(|(_, word)| **word != 0);
        let passed = passed.map(|(index, &word)| (index, world.clock.seconds(!word + 1)));
        let walk_s =
            journey.distance_m / hydraulic::LEVEL_SPEED + passed.clone().map(|(index, _)| extras_s[index]).sum::<f64>();
        for (index, passed_s) in passed.chain([(extras_s.len() + exit as usize, end_s)]) {
            // The first to pass meets no queue, so their share of the time tells their share of the way.
            let onward_s = walk_s * ((end_s - passed_s) / (end_s - journey.set_off_s()).max(1e-6)).min(1.0);
            let Stream { set_off_s, first } = &mut usage.streams[index];
            set_off_s.push(journey.set_off_s());
            *first = first.filter(|first| first.0 <= passed_s).or(Some((passed_s, [walk_s - onward_s, onward_s])));
        }
        if journey.set_off_s() + walk_s > latest_s {
            (latest_s, usage.longest_walk) = (journey.set_off_s() + walk_s, Some((journey.id, walk_s)));
        }
    }
}

/// Converts the sums of [`state::Spent::unpacked`] from ticks and lattice units to seconds and metres.
fn spent(run: &RunState, U64Vec3 { x: ticks, y: units, z: waited }: U64Vec3) -> Spent {
    let [time_s, waiting_s] = [ticks, waited].map(|ticks| ticks as f64 * run.world.clock.tick_s);
    Spent { time_s, waiting_s, distance_m: units as f64 / UNITS_PER_METRE }
}

fn cell_sums(run: &RunState, in_cell: &state::Spent, sums: &DensitySums) -> CellSums {
    let (clock, scale, samples) = (run.world.clock, f64::from(DENSITY_SCALE), f64::from(sums.samples));
    let interval_s = clock.seconds(clock.period(local::INTERVAL_S));
    let last_s = clock.seconds(sums.congested_last.saturating_sub(1));
    CellSums {
        spent: spent(run, in_cell.unpacked()),
        samples,
        density: f64::from(sums.density_sum) / scale,
        velocity: (DVec2::from(sums.velocity_sums.map(f64::from)) - samples * f64::from(VELOCITY_BIAS)) / scale,
        squared_velocity: f64::from(sums.squared_velocity_sum) / (scale * scale),
        peak_density: f64::from(sums.peak_density) / scale,
        congested_s: f64::from(sums.congested) * interval_s,
        congested_span_s: [clock.seconds(!sums.congested_first), last_s + interval_s],
        ..CellSums::default()
    }
}

fn floors(run: &RunState, Measures { journeys, safety, .. }: &Measures, present: &[Agent]) -> Result<Vec<Clearing>> {
    let (world, stamps) = (&*run.world, run.state.read(run.state.layout.state.floors_left)?);
    let mut left_s = Vec::from_iter(stamps.iter().map(|&stamp| (stamp != 0).then(|| world.clock.seconds(stamp))));
    for (exit, end_s) in journeys.iter().filter_map(|journey| journey.exit.zip(journey.end_s)) {
        let last_s = &mut left_s[world.spec.exits[exit as usize].floor];
        *last_s = Some(last_s.map_or(end_s, |last_s| last_s.max(end_s)));
    }
    let mut floors = Vec::from_iter(left_s.into_iter().map(|time_s| time_s.map_or(Clearing::Unused, Clearing::At)));
    for agent in present.iter().filter(|agent| !agent.is_away() && !safety.is_in_refuge(i64::from(agent.person) + 1)) {
        floors[world.site.atlas.floor_at(to_metres(agent.position))] = Clearing::Occupied;
    }
    Ok(floors)
}

fn zones(run: &RunState, present: &[Agent]) -> Result<Vec<ZoneSeries>> {
    let (world, constants, layout) = (&*run.world, &run.state.layout.run, &run.state.layout.state);
    let count = (run.tick.saturating_sub(1) / constants.interval_ticks).min(constants.last_interval) + 1;
    let (stamps, copies) = (run.state.read(layout.zones_visited)?, run.state.read(layout.zone_intervals)?);
    // The copies of the zones' sums are added as integers, so it cannot matter which copy a person was counted in.
    let mut sums = vec![U64Vec3::ZERO; (constants.zone_count * count) as usize];
    for copy in copies.chunks((copies.len() / constants.zone_copies as usize).max(1)) {
        sums.iter_mut().zip(copy).for_each(|(sum, spent)| *sum += spent.unpacked());
    }
    let zones = world.elements.zones.iter().zip(stamps).enumerate().map(|(index, (zone, stamp))| {
        let is_within = |agent: &Agent| !agent.is_away() && zone.shape.contains(to_metres(agent.position));
        ZoneSeries {
            area_m2: zone.shape.area_m2(),
            start_s: 0.0,
            end_s: world.clock.seconds(run.tick),
            interval_s: world.clock.seconds(constants.interval_ticks),
            intervals: sums
                .iter()
                .skip(index)
                .step_by(world.elements.zones.len())
                .map(|&sum| spent(run, sum))
                .collect(),
            clearing: match stamp {
                _ if stamp == run.tick && present.iter().any(is_within) => Clearing::Occupied,
                0 => Clearing::Unused,
                _ => Clearing::At(world.clock.seconds(stamp)),
            },
        }
    });
    Ok(zones.collect())
}
