//! Runs `shaders/view/pose.wgsl` on a simulation's own buffers.

use std::sync::Arc;

use super::{Moment, Needs, Stage};
use crate::engine::Simulation;
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel, Source, UniformTable, bind, bind_layout, record};
use crate::route::field::Field;
use crate::scene::SpawnRecord;
use crate::view::figure::{self, NO_GOAL};
use crate::view::look::Colouring;
use crate::view::palette::KINDS;

record! {
    struct Posing {
        /// How long the shown time lies before the simulation's latest tick.
        lag_s: f32,
        /// How many entries each route field has in the buffer `goals`, which gives the exit that each node leads to.
        /// Zero if figures need no goals.
        nodes_per_route: u32,
        /// Whether figures hold the person's named state in place of their goal.
        shows_states: u32,
        /// Likewise for their group.
        shows_groups: u32,
        trail_stride: u32,
        sample: u32,
    }
}

pub struct Poser {
    gpu: Gpu,
    uniform: UniformTable<Posing>,
    crowds: wgpu::Buffer,
    goals: wgpu::Buffer,
    /// The route fields for which the buffer `goals` holds each node's exit. Empty until figures first need
    /// their goals.
    goals_of: Vec<Arc<Field>>,
    pose: Kernel,
    pose_with_density: Kernel,
    tread: Kernel,
}

impl Poser {
    pub fn new(gpu: &Gpu, simulation: &Simulation, stage: &Stage) -> Self {
        let spawns = &simulation.scene().population.spawns;
        let (uniform, crowds) = (UniformTable::new(gpu, 1), gpu.storage("crowds", spawns.len()));
        let group = |spawn: &SpawnRecord| spawn.group.map_or(NO_GOAL, |group| (group % KINDS.len() as u32) as u16);
        gpu.write(&crowds, 0, &in_pairs(spawns.iter().flat_map(|spawn| [spawn.crowd as u16, group(spawn)])));
        let goals = gpu.storage("goals", 0);
        let layout = bind_layout(gpu, &bindings(&uniform, [&stage.figures[0], &stage.footprints, &crowds, &goals]));
        let source = Source::of("view/pose").shared::<Posing>().with(figure::constants());
        let [pose, pose_with_density, tread] =
            simulation.view_kernels(source, ["pose", "pose_with_density", "tread"], &layout);
        Self { gpu: gpu.clone(), uniform, crowds, goals, goals_of: Vec::new(), pose, pose_with_density, tread }
    }

    /// Fills a moment's figures with everyone as they were `lag_s` before the last tick.
    pub fn pose(&mut self, simulation: &mut Simulation, moment: &Moment, needs: Needs, lag_s: f64) -> Result<()> {
        let nodes_per_route = if needs.colouring == Colouring::Goal { self.upload_goals(simulation)? } else { 0 };
        let mut encoder = self.gpu.encoder();
        encoder.clear_buffer(&moment.figures, 0, None);
        self.gpu.queue.submit([encoder.finish()]);
        let kernel = if needs.density { &self.pose_with_density } else { &self.pose };
        let posing = Posing {
            lag_s: lag_s as f32,
            nodes_per_route,
            shows_states: (needs.colouring == Colouring::State).into(),
            shows_groups: (needs.colouring == Colouring::Group).into(),
            ..Posing::default()
        };
        self.run(simulation, kernel, posing, [&moment.figures, &moment.footprints]);
        Ok(())
    }

    /// Adds people's positions at the latest tick to their trails, as the sample with the running number `sample`.
    pub fn tread(&self, simulation: &mut Simulation, stage: &Stage, sample: u32) {
        let posing = Posing { trail_stride: stage.trails.stride, sample, ..Posing::default() };
        self.run(simulation, &self.tread, posing, [&stage.figures[0], &stage.footprints]);
    }

    fn run(
        &self,
        simulation: &mut Simulation,
        kernel: &Kernel,
        posing: Posing,
        [figures, footprints]: [&wgpu::Buffer; 2],
    ) {
        self.uniform.write(&self.gpu, &[posing]);
        simulation.look_on(
            kernel,
            &bind(&self.gpu, &bindings(&self.uniform, [figures, footprints, &self.crowds, &self.goals])),
        );
    }

    /// Uploads the exit that each node of each route field leads to. Returns the number of entries per field.
    fn upload_goals(&mut self, simulation: &Simulation) -> Result<u32> {
        let fields = simulation.fields();
        let words = fields[0].exits.len().div_ceil(2);
        if self.goals_of.is_empty() {
            self.goals = self.gpu.storage_for(&simulation.scene().place, "goals to colour by", words * fields.len())?;
        }
        for (route, field) in fields.iter().enumerate() {
            if self.goals_of.get(route).is_none_or(|known| !Arc::ptr_eq(known, field)) {
                self.gpu.write(&self.goals, route * words, &in_pairs(field.exits.iter().copied()));
            }
        }
        self.goals_of = fields.into();
        Ok(2 * words as u32)
    }
}

fn bindings<'a>(uniform: &'a UniformTable<Posing>, buffers: [&'a wgpu::Buffer; 4]) -> [Binding<'a>; 5] {
    let [figures, footprints, crowds, goals] = buffers;
    [uniform.first(), Binding::Write(figures), Binding::Write(footprints), Binding::Read(crowds), Binding::Read(goals)]
}

/// Collects 16-bit values, padded with a zero to whole words.
fn in_pairs(halves: impl Iterator<Item = u16>) -> Vec<u16> {
    let mut halves: Vec<_> = halves.collect();
    halves.resize(halves.len().next_multiple_of(2), 0);
    halves
}
