//! The step as a list of passes, recorded for the device.

mod declarations;
mod frames;
mod kernels;
mod recording;

use std::sync::Arc;

pub use self::frames::{Observer, Report, Reporter, Schedule, Watcher, rows_used};
use self::kernels::{CompiledPass, Kernels};
use self::recording::Recording;
use super::feature::Phase;
use super::run_state::RunState;
use super::scene::Scene;
use super::state::{Agent, Buffers, DeviceTables, DispatchParams, Layout, TableLayout};
use super::submits::RING;
use crate::error::Result;
use crate::gpu::{Gpu, Kernel, Shader, Source};
use crate::scene::Ranges;

/// Rounds of the collision response before each tick.
const COLLISION_ROUNDS: u32 = 4;

/// The device's state, and what the host must know to give it work without waiting for it.
pub struct Stepper {
    pub gpu: Gpu,
    /// The first replica's scene. The others have the same kernels and the same schedule.
    pub scene: Arc<Scene>,
    /// The search ranges and step lengths, large enough for all replicas.
    ranges: Ranges,
    pub buffers: Buffers,
    kernels: Kernels,
    pub has_maps: bool,
    /// The next tick to record.
    pub tick: u32,
    ticks_since_sort: u32,
    /// The page of `Buffers::records` that the last pass used.
    page: usize,
    /// An upper bound on the number of slots in use: no slot from this index on holds an agent.
    pub slots: u32,
    /// How many agents the host has added, as opposed to those that a kernel let in, over all replicas.
    pub placed: u32,
    /// How many of each replica's arrivals, the people who enter during the run, have become due. `slots` includes a
    /// slot for each of them.
    due_arrivals: u32,
    /// The number of arrivals that are known to have entered in every replica.
    first_arrival: u32,
    /// People who are known to have left, and whose agents are gone.
    gone: u32,
}

impl Stepper {
    /// The most `DispatchParams` records that [`Self::record_tick`] uses, apart from those of its `report` argument.
    pub const RECORDS_PER_TICK: usize = 6 + COLLISION_ROUNDS as usize;

    /// `scenes` and `layouts` each have one entry for each replica.
    pub fn new(gpu: &Gpu, scenes: &[Arc<Scene>], layouts: Vec<Layout>, has_maps: bool) -> Result<Self> {
        let (scene, worlds) = (scenes[0].clone(), Vec::from_iter(scenes.iter().map(|scene| &*scene.world)));
        let ranges = worlds.iter().map(|world| world.ranges).fold(scene.ranges, Ranges::covering);
        let buffers = Buffers::new(gpu, &worlds, &ranges, upload_tables(gpu, scenes)?, layouts)?;
        let kernels = Kernels::new(gpu, scenes, &buffers.stepping.layout, has_maps)?;
        Ok(Self {
            gpu: gpu.clone(),
            scene,
            ranges,
            buffers,
            kernels,
            has_maps,
            tick: 0,
            ticks_since_sort: 0,
            page: 0,
            slots: 0,
            placed: 0,
            due_arrivals: 0,
            first_arrival: 0,
            gone: 0,
        })
    }

    /// Compiles kernels of a caller's own that read the agents. Their own bindings are group 1.
    pub fn compile<const COUNT: usize>(
        &self,
        source: Source,
        entry_points: [&'static str; COUNT],
        groups: [&wgpu::BindGroupLayout; 2],
    ) -> [Kernel; COUNT] {
        let source = source.with(self.scene.declarations(self.buffers.batch.replicas > 1));
        let shader = Shader::new(&self.gpu, entry_points[0], source);
        entry_points.map(|entry_point| shader.kernel(&self.gpu, entry_point, &groups))
    }

    /// Records one compute pass. At most `RING` of them may be recorded and not yet submitted.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, stages: impl FnOnce(&mut Self, &mut Recording)) {
        self.page = (self.page + 1) % RING;
        let mut recording = Recording::new(&self.gpu, std::mem::replace(encoder, self.gpu.encoder()), self.page);
        stages(self, &mut recording);
        *encoder = recording.finish(&self.gpu, &self.buffers);
    }

    /// Records a kernel that reads the agents and no `DispatchParams`, with `own` as bind group 1.
    pub fn record_reader(&self, encoder: &mut wgpu::CommandEncoder, kernel: &Kernel, own: &wgpu::BindGroup) {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.buffers.stepping.sides[self.buffers.side], &[0]);
        pass.set_bind_group(1, own, &[]);
        kernel.dispatch(&mut pass, self.slots);
    }

    pub fn submit(&mut self, stages: impl FnOnce(&mut Self, &mut Recording)) {
        let mut encoder = self.gpu.encoder();
        self.record(&mut encoder, stages);
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Records one tick. `report` may add kernels that see the agents both before and after the tick.
    pub fn record_tick(
        &mut self,
        recording: &mut Recording,
        may_freeze: bool,
        report: impl FnOnce(&Self, &mut Recording, DispatchParams),
    ) {
        self.sort_if_due(recording);
        self.spawn_if_due(recording, may_freeze);
        let now = self.now(may_freeze);
        self.run_phase(recording, Phase::Decide, now);
        self.plan_moves(recording, now);
        recording.run(&self.buffers, &self.kernels.tick, now, self.slots);
        self.run_phase(recording, Phase::Measure, now);
        self.run_phase(recording, Phase::Grant, now);
        self.run_phase(recording, Phase::Forecast, now);
        report(self, recording, now);
        self.buffers.flip(&self.gpu, self.slots);
        self.tick += 1;
        self.ticks_since_sort += 1;
    }

    fn run_phase(&self, recording: &mut Recording, phase: Phase, now: DispatchParams) {
        self.run_passes(recording, now, |pass| pass.phase == phase && now.tick.is_multiple_of(pass.period));
    }

    fn run_passes(&self, recording: &mut Recording, now: DispatchParams, is_due: impl Fn(&CompiledPass) -> bool) {
        for pass in self.kernels.passes.iter().filter(|pass| is_due(pass)) {
            recording.run(&self.buffers, &pass.kernel, now, pass.threads.unwrap_or(self.slots));
        }
    }

    /// Records the kernels that models and behaviours run before the tick. A scene with one plain model has none.
    fn plan_moves(&mut self, recording: &mut Recording, now: DispatchParams) {
        for planner in self.kernels.planners.iter().filter(|planner| now.tick.is_multiple_of(planner.period)) {
            if let Some(choose) = &planner.choose {
                recording.run(&self.buffers, choose, now, self.slots);
                self.buffers.flip(&self.gpu, self.slots);
            }
            if let Some(plan) = &planner.plan {
                recording.run(&self.buffers, plan, now, self.slots);
            }
        }
        if let Some(collide) = &self.kernels.collide {
            (0..COLLISION_ROUNDS)
                .for_each(|round| recording.run(&self.buffers, collide, DispatchParams { round, ..now }, self.slots));
        }
    }

    pub fn now(&self, may_freeze: bool) -> DispatchParams {
        let drift = self.ranges.drift(self.ticks_since_sort) as f32;
        DispatchParams { tick: self.tick, drift, may_freeze: may_freeze.into(), ..DispatchParams::default() }
    }

    pub fn sort_if_due(&mut self, recording: &mut Recording) {
        if self.ticks_since_sort >= self.ranges.sort_period() {
            self.sort(recording);
        }
    }

    fn sort(&mut self, recording: &mut Recording) {
        recording.run(&self.buffers, &self.kernels.count, DispatchParams::default(), self.slots);
        recording.scan(&self.buffers);
        recording.run(&self.buffers, &self.kernels.scatter, DispatchParams::default(), self.slots);
        self.buffers.flip(&self.gpu, self.slots);
        self.ticks_since_sort = 0;
        self.slots = self.placed + self.buffers.batch.replicas * self.due_arrivals - self.gone;
    }

    fn spawn_if_due(&mut self, recording: &mut Recording, may_freeze: bool) {
        if !self.tick.is_multiple_of(self.scene.clock.entry_period()) {
            return;
        }
        let (first_arrival, due_arrivals) = (self.first_arrival, self.arrivals_due_before(self.tick + 1));
        let Some([propose, admit]) = self.kernels.entry.clone().filter(|_| first_arrival < due_arrivals) else {
            return;
        };
        let replicas = self.buffers.batch.replicas;
        self.slots += replicas * due_arrivals.saturating_sub(self.due_arrivals);
        self.due_arrivals = self.due_arrivals.max(due_arrivals);
        let now = DispatchParams { first_arrival, due_arrivals, ..self.now(may_freeze) };
        recording.run(&self.buffers, &propose, now, self.slots.max(replicas * (due_arrivals - first_arrival)));
        self.buffers.flip(&self.gpu, self.slots);
        self.sort(recording);
        recording.run(&self.buffers, &admit, self.now(may_freeze), self.slots);
        self.buffers.flip(&self.gpu, self.slots);
        self.sort(recording);
    }

    pub fn arrivals_due_before(&self, tick: u32) -> u32 {
        self.scene.population.arrivals.partition_point(|arrival| arrival.due < tick) as u32
    }

    /// Updates `gone` and `first_arrival` from the replicas' counters, so that later dispatches need fewer threads.
    pub fn learn<'a>(&mut self, runs: impl Iterator<Item = &'a RunState> + Clone, walking_on: u32) {
        self.gone = runs.clone().map(|run| run.counters.left).sum::<u32>() - walking_on;
        let first_arrival = |RunState { counters, tick, .. }: &RunState| {
            if counters.arrived == self.arrivals_due_before(*tick) { counters.arrived } else { self.first_arrival }
        };
        self.first_arrival = runs.map(first_arrival).min().unwrap_or(0);
    }

    /// Resumes at `tick`, with the agents as they were at that tick.
    pub fn resume(&mut self, tick: u32, agents: &[Agent]) {
        (self.tick, self.due_arrivals) = (tick, self.arrivals_due_before(tick));
        self.replace_agents(agents);
    }

    /// Everyone who is present, in the order of their replicas and numbers.
    pub fn present_agents(&self) -> Result<Vec<Agent>> {
        let mut agents = self.buffers.read_agents(&self.gpu)?;
        agents.retain(|agent| !agent.has_left());
        Ok(agents)
    }

    /// Replaces all agents and sorts them. Their intents are not worked out afresh.
    pub fn replace_agents(&mut self, agents: &[Agent]) {
        self.buffers.write_agents(&self.gpu, 0, agents);
        self.patch_agents(std::iter::empty(), agents.len() as u32);
    }

    /// Replaces or adds the agents in some slots, after which `slots_used` are in use, and sorts all agents.
    pub fn patch_agents<'a>(&mut self, slotted: impl Iterator<Item = (u32, &'a Agent)>, slots_used: u32) {
        slotted.for_each(|(slot, agent)| self.buffers.write_agents(&self.gpu, slot, std::slice::from_ref(agent)));
        self.buffers.set_slots_used(&self.gpu, slots_used);
        self.slots = slots_used;
        self.submit(Self::sort);
    }

    /// Works out the intents afresh, in the replicas whose counter `called` is set.
    pub fn reorient(&mut self) {
        self.submit(|stepper, recording| {
            recording.run(&stepper.buffers, &stepper.kernels.reorient, stepper.now(false), stepper.slots);
            stepper.buffers.flip(&stepper.gpu, stepper.slots);
        });
    }

    pub fn may_pause(&self, feature: usize) -> bool {
        self.kernels.passes.iter().any(|pass| pass.phase == Phase::Grant && pass.feature == Some(feature))
    }

    /// Runs the passes that come before a feature's host call. They skip the replicas whose `Counters::called` is zero.
    pub fn run_called_passes(&mut self, feature: usize) {
        let tick = self.tick;
        let is_due = |pass: &CompiledPass| {
            pass.phase == Phase::Call && pass.feature == Some(feature) && tick.is_multiple_of(pass.period)
        };
        if self.kernels.passes.iter().any(is_due) {
            self.submit(|stepper, recording| {
                stepper.sort_if_due(recording);
                stepper.run_passes(recording, stepper.now(false), is_due);
            });
        }
    }

    /// Gives a lone run new buffers, for a layout with room for more people. After that, the agents must be replaced.
    pub fn grow(&mut self, layout: Layout) -> Result<()> {
        let Self { gpu, scene, ranges, buffers, .. } = &*self;
        let (grown, old) =
            (Buffers::new(gpu, &[scene], ranges, buffers.tables.clone(), vec![layout])?, &buffers.layouts[0]);
        gpu.write(&grown.state, 0, &gpu.read(&buffers.state, 0..old.person_record(old.run.capacity))?);
        self.buffers = grown;
        Ok(())
    }
}

/// Uploads each scene's tables, followed by that scene's route fields.
fn upload_tables(gpu: &Gpu, scenes: &[Arc<Scene>]) -> Result<DeviceTables> {
    // Fields of this size are sent one by one, or memory would hold a third copy of them all.
    const LARGE_FIELD_WORDS: usize = 1 << 20;
    let mut next = if scenes.len() > 1 { scenes.len() * scenes[0].layout_texels() } else { 0 };
    let starts = Vec::from_iter(scenes.iter().map(|scene| {
        let starts = TableLayout { tables: next as u32, ..scene.tables.starts };
        next += scene.tables.texels(scene);
        starts
    }));
    let all = gpu.record_array_for(&scenes[0].place, "walls, routes and arrivals", next)?;
    for (scene, starts) in scenes.iter().zip(&starts) {
        let write = |texel: usize, words: &[u32]| all.write(gpu, starts.tables as usize + texel, words);
        write(0, &scene.tables.writer.words);
        for (index, (route, field)) in scene.routing.stages.routes.iter().zip(scene.fields()).enumerate() {
            scene.tables.write_route(scene, index, &route.goals, &field, write);
            scene.tables.write_ways(scene, index, &scene.way_fields()[index], write);
            if field.words.len() > LARGE_FIELD_WORDS {
                gpu.flush_writes()?;
            }
        }
    }
    Ok(DeviceTables { all, starts })
}
