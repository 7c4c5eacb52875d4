//! A fire's effect on people: smoke slows them and hides exits, and they gather doses. `docs/fire.md` has the rules.
//!
//! The device holds a *window* of the fire's frames, which the host replaces as the run goes on.

use std::sync::Arc;

use glam::UVec4;

use crate::engine::feature::{Definition, Feature, Pass, Phase, Threads};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, Newcomers, PerPerson, PersonRecords, Region};
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Result};
use crate::fire::{CO_DOSES, FRAME_S, Fire, Stay};
use crate::gpu::{Flag, Source, record, words_of};
use crate::measures::{Dose, Journey, Layer, Measures};
use crate::random::{Purpose, Random};
use crate::scenario::Hazard;
use crate::scenario::fire::SPEED_LAWS;
use crate::scene::World;
use crate::site::lattice::to_metres;

pub const DEFINITION: Definition = Definition::of::<Smoke>("SMOKE");

/// The time from one breath to the next, in s.
const INTERVAL_S: f64 = 0.5;
/// A window has about this many values, and between two numbers of frames.
const WINDOW_VALUES: usize = 1 << 20;
const WINDOW_FRAMES: [usize; 2] = [3, 600];

record! {
    struct SmokeLayout {
        fire_rules: u32,
        /// The word at which a list starts that gives each of the fire's cells its spot, or `NOWHERE`.
        fire_spots: u32,
        /// The word at which a list starts that gives each spot its patch.
        fire_patches: u32,
        /// For each patch, the last tick in which someone was on it, plus one.
        patches_visited: Region<u32>,
        dose_state: PerPerson<DoseState>,
    }

    struct FireRules {
        /// The first texel of the table of `FireChannel`.
        channels: u32,
        channel_count: u32,
        /// The word at which the window's frames start, and the words of each.
        frames: u32,
        frame_words: u32,
        /// A new window begins at each multiple of this number of ticks.
        window_ticks: u32,
        speed_law: u32,
        fridolf_factor: f32,
        /// Visibility times the extinction coefficient.
        sign_factor: f32,
        is_iso_dose: Flag,
        co_dose: f32,
        is_clothed: Flag,
    }

    struct FireChannel {
        hazard: u32,
        /// The first texel of the table of each spot's stencil.
        stencils: u32,
        /// Where its values start within a frame, in words.
        values: u32,
    }

    struct DoseState {
        toxic: f32,
        heat: f32,
        /// How fast each dose grew at the last breath, per s.
        toxic_rate: f32,
        heat_rate: f32,
        /// The tick of the last breath, plus one.
        breathed_at: u32,
        /// The share of the person's speed that the smoke takes.
        slowing: f32,
        most_irritants: f32,
        most_extinction: f32,
        /// When either dose reached 1, in s. Zero until then.
        incapacitated_s: f32,
        /// The dose at which the person falls. Zero if they never do.
        threshold: f32,
        /// The tick at which they fell, plus one.
        fell_at: u32,
    }

    struct StencilRecord {
        words: UVec4,
    }
}

#[derive(Clone)]
pub struct Smoke {
    layout: SmokeLayout,
    fire: Arc<Fire>,
    rules: FireRules,
    frame_count: usize,
    /// The first tick of the window that is on the device.
    window: Option<u32>,
}

impl Smoke {
    fn window_at(&self, tick: u32) -> u32 {
        tick - tick % self.rules.window_ticks
    }

    /// A run is complete without those who never walk, who breathe on until its `duration` or the end of the fire's data.
    fn add_those_who_stand(
        &self,
        world: &World,
        Measures { safety, journeys, end_s, is_over, .. }: &mut Measures,
    ) -> Result<()> {
        let Some(keys) = world.spec.fire.as_ref().filter(|_| *is_over) else { return Ok(()) };
        let until_s = world.spec.duration_s.min(self.fire.end_s.unwrap_or(f64::INFINITY)).max(*end_s);
        let stay = |(index, journey): (usize, &Journey)| {
            let spawn = world.population.spawns.get(journey.id as usize - 1);
            let spawn = spawn.filter(|spawn| !spawn.walks() && journey.end_s.is_none())?;
            Some(Stay { spots: vec![self.fire.cells.spot_at(to_metres(spawn.position))?], people: vec![index] })
        };
        let stays = Vec::from_iter(journeys.iter().enumerate().filter_map(stay));
        for stay in &stays {
            safety.required_s[self.fire.cells.patch_of_spot[stay.spots[0]] as usize] = Some(until_s);
        }
        Ok(self.fire.add_stays(keys, &stays, [*end_s, until_s], &mut safety.doses)?)
    }
}

impl Feature for Smoke {
    type Layout = SmokeLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        let (fire, keys) = (world.fire.clone()?, world.spec.fire.as_ref()?);
        let frame_count = (WINDOW_VALUES / fire.frame_values().max(1)).clamp(WINDOW_FRAMES[0], WINDOW_FRAMES[1]);
        let rules = FireRules {
            channel_count: fire.channels.len() as u32,
            frame_words: fire.frame_values() as u32,
            window_ticks: (((frame_count - 1) as f64 * FRAME_S / world.clock.tick_s) as u32).max(1),
            speed_law: keys.speed_law as u32,
            fridolf_factor: keys.fridolf_factor as f32,
            sign_factor: keys.sign_factor as f32,
            is_iso_dose: keys.is_iso_dose.into(),
            co_dose: CO_DOSES[keys.activity] as f32,
            is_clothed: keys.is_clothed.into(),
            ..FireRules::default()
        };
        Some(Self { layout: SmokeLayout::default(), fire, rules, frame_count, window: None })
    }

    fn declare(_: &World, source: Source) -> Source {
        let named = |prefix: &str, name: &str| format!("{prefix}_{}", name.to_uppercase().replace('-', "_"));
        let laws = (0u32..).zip(SPEED_LAWS).map(|(index, law)| (named("LAW", law), index));
        let constants = laws.chain(Hazard::ALL.map(|hazard| (named("HAZARD", hazard.name()), hazard as u32)));
        constants
            .fold(source, |source, (name, value)| source.constant(&name, value))
            .constant("HAZARDS", Hazard::ALL.len() as u32)
            .constant("FIRE_FRAME_S", FRAME_S)
            .constant("CLEAN_TEMPERATURE_C", Hazard::CLEAN_TEMPERATURE_C)
            .table::<FireRules>()
            .table::<FireChannel>()
            .offsets_as::<DoseState>("DOSE_", 0)
    }

    fn pack(&mut self, _: &World, tables: &mut Tables) {
        let (Fire { cells, channels, .. }, mut records, mut values) = (&*self.fire, Vec::<FireChannel>::new(), 0);
        for channel in channels {
            let sharing =
                records.iter().zip(channels).find(|(_, earlier)| Arc::ptr_eq(&earlier.stencils, &channel.stencils));
            let own = || tables.add(channel.stencils.iter().map(|&words| StencilRecord { words }));
            let stencils = sharing.map_or_else(own, |(earlier, _)| earlier.stencils);
            records.push(FireChannel { hazard: channel.hazard as u32, stencils, values });
            values += channel.count as u32;
        }
        self.rules.channels = tables.add(records);
        self.rules.frames = 4 * tables.writer.next_texel();
        tables.writer.add_words(std::iter::repeat_n(0, self.frame_count * values as usize));
        self.layout.fire_rules = tables.add([self.rules]);
        self.layout.fire_spots = tables.writer.add_words(cells.spot_of_cell.iter().copied());
        self.layout.fire_patches = tables.writer.add_words(cells.patch_of_spot.iter().copied());
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.patches_visited = allocator.region(self.fire.cells.patches.len());
        self.layout.dose_state = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/smoke/hooks")
    }

    fn passes(&self, _: &World) -> Vec<Pass> {
        vec![Pass {
            file: "engine/features/smoke/breathe",
            entry_point: "breathe",
            phase: Phase::Decide,
            interval_s: INTERVAL_S,
            threads: Threads::PerAgent,
        }]
    }

    fn fill_records(&self, RunState { world, .. }: &RunState, newcomers: &mut Newcomers<'_>) {
        if let Some(falls_at) = world.spec.fire.as_ref().and_then(|keys| keys.falls_at) {
            newcomers.fill(self.layout.dose_state.field(|state| &state.threshold), |person, _, _| {
                falls_at.draw(&mut Random::new(world.seed, person, Purpose::Falling)) as f32
            });
        }
    }

    fn next_call(&self, run: &RunState) -> Option<u32> {
        let window = self.window_at(run.tick);
        Some(if self.window == Some(window) { window + self.rules.window_ticks } else { run.tick })
    }

    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        let window = self.window_at(run.tick);
        let frames = self.fire.frames(run.world.clock.seconds(window), self.frame_count)?;
        let mut words = bytemuck::pod_collect_to_vec(&frames);
        words.resize(words.len().next_multiple_of(4), 0u32);
        run.state.write_table(self.rules.frames as usize / 4, &words);
        self.window = Some(window);
        Ok(())
    }

    fn report(&self, run: &RunState, records: &PersonRecords, measures: &mut Measures) -> Result<()> {
        let (clock, end_s) = (run.world.clock, measures.end_s);
        let dose = |journey: &Journey| {
            let state = self.layout.dose_state.of(records.of(journey.id as u32 - 1));
            let since_s = journey.end_s.unwrap_or(end_s) - clock.seconds(state.breathed_at.saturating_sub(1));
            Dose {
                toxic: f64::from(state.toxic) + f64::from(state.toxic_rate) * since_s,
                heat: f64::from(state.heat) + f64::from(state.heat_rate) * since_s,
                irritants: state.most_irritants.into(),
                extinction: state.most_extinction.into(),
                incapacitated_s: (state.incapacitated_s > 0.0).then_some(state.incapacitated_s.into()),
                fell_s: state.fell_at.checked_sub(1).map(|tick| clock.seconds(tick)),
            }
        };
        measures.safety.doses = measures.journeys.iter().map(dose).collect();
        let kinds = [Hazard::is_gas, Hazard::is_heat, Hazard::is_irritant, |hazard| hazard == Hazard::Extinction];
        measures.safety.are_given = kinds.map(|is_of_kind| self.fire.gives(is_of_kind));
        let stamps = run.state.read(self.layout.patches_visited)?.into_iter();
        measures.safety.required_s = stamps.map(|stamp| (stamp != 0).then(|| clock.seconds(stamp))).collect();
        self.add_those_who_stand(&run.world, measures)
    }

    fn layers(&self, _: &World) -> Vec<Layer> {
        vec![Layer::Available, Layer::Required, Layer::Margin]
    }
}
