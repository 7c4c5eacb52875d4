//! A simulation's memory on the device, and moving bodies in and out of it.

use super::body::{Body, NOWHERE, PLANES};
use super::layout::{Layout, Now};
use super::ledger::{HEADER_WORDS, SLOTS_USED};
use super::scene::Scene;
use super::tables::field_start;
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Scan, UniformTable, bind, bind_layout};

/// Records of [`Now`] that one submit can use.
pub const RECORDS: usize = 1024;

/// What a scene puts on the device, however many people it comes to hold.
#[derive(Clone)]
pub struct SceneBuffers {
    pub tables: wgpu::Buffer,
    pub fields: wgpu::Buffer,
}

impl SceneBuffers {
    pub fn upload(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let fields = allocate(gpu, scene, "route fields", field_start(scene, scene.routes.len()))?;
        let tables = allocate(gpu, scene, "walls and arrivals", scene.tables.words.len())?;
        gpu.write(&tables, 0, &scene.tables.words);
        for (route, field) in scene.fields.iter().enumerate() {
            gpu.write(&fields, field_start(scene, route), &field.words);
        }
        Ok(Self { tables, fields })
    }
}

pub struct Buffers {
    pub layout: Layout,
    pub scene: SceneBuffers,
    pub ledger: wgpu::Buffer,
    pub records: UniformTable<Now>,
    pub scan: Scan,
    pub bind_layout: wgpu::BindGroupLayout,
    /// The size of all its storage buffers.
    pub bytes: u64,
    /// Each kernel that changes bodies reads one buffer and writes the other.
    bodies: [wgpu::Buffer; 2],
    bindings: [wgpu::BindGroup; 2],
    /// Which of the two holds the latest state.
    side: usize,
}

impl Buffers {
    pub fn new(gpu: &Gpu, scene: &Scene, shared: SceneBuffers, capacity: u32) -> Result<Self> {
        let layout = Layout::new(scene, capacity.max(1));
        let bodies = [
            allocate(gpu, scene, "people", layout.body_words())?,
            allocate(gpu, scene, "people", layout.body_words())?,
        ];
        let ledger = allocate(gpu, scene, "line crossings", layout.person_record(layout.capacity))?;
        let grid = allocate(gpu, scene, "neighbour grid", Scan::buffer_words(layout.cell_count))?;
        let (uniform, records) = (UniformTable::new(gpu, 1), UniformTable::new(gpu, RECORDS));
        uniform.write(gpu, &[layout]);
        let bindings = [0, 1].map(|side| {
            [
                uniform.first(),
                records.any(),
                Binding::Write(&bodies[side]),
                Binding::Write(&bodies[1 - side]),
                Binding::Write(&grid),
                Binding::Read(&shared.tables),
                Binding::Read(&shared.fields),
                Binding::Write(&ledger),
            ]
        });
        let (bind_layout, bindings) = (bind_layout(gpu, &bindings[0]), bindings.map(|bindings| bind(gpu, &bindings)));
        let scan = Scan::new(gpu, &grid, layout.cell_count);
        let bytes = [&bodies[0], &bodies[1], &grid, &ledger, &shared.tables, &shared.fields]
            .map(wgpu::Buffer::size)
            .iter()
            .sum();
        Ok(Self { layout, bytes, scene: shared, ledger, records, scan, bind_layout, bodies, bindings, side: 0 })
    }

    pub fn bindings(&self) -> &wgpu::BindGroup {
        &self.bindings[self.side]
    }

    /// Call after each kernel that fills `next_bodies`.
    pub fn flip(&mut self) {
        self.side = 1 - self.side;
    }

    /// Replaces all bodies. They must be sorted before anything looks for neighbours.
    pub fn write_bodies(&self, gpu: &Gpu, bodies: &[Body]) {
        for plane in 0..PLANES {
            let words: Vec<_> = bodies.iter().map(|body| body.plane(plane)).collect();
            gpu.write(&self.bodies[self.side], self.plane_start(plane), &words);
        }
        gpu.write(&self.ledger, SLOTS_USED as usize, &[bodies.len() as u32]);
    }

    /// Everyone who is present, in the order of their numbers.
    pub fn read_bodies(&self, gpu: &Gpu) -> Result<Vec<Body>> {
        let slots = gpu.read(&self.ledger, 0..HEADER_WORDS as usize)?[SLOTS_USED as usize] as usize;
        let mut bodies = vec![Body::default(); slots];
        for plane in 0..PLANES {
            let words =
                gpu.read(&self.bodies[self.side], self.plane_start(plane)..self.plane_start(plane) + 4 * slots)?;
            bodies.iter_mut().zip(words.chunks(4)).for_each(|(body, words)| body.set_plane(plane, words));
        }
        bodies.retain(|body| body.space != NOWHERE);
        bodies.sort_by_cached_key(|body| body.person);
        Ok(bodies)
    }

    fn plane_start(&self, plane: usize) -> usize {
        plane * self.layout.capacity as usize * 4
    }

    /// Sets a word of the replica's block in the ledger.
    pub fn set_counter(&self, gpu: &Gpu, word: u32, value: u32) {
        gpu.write(&self.ledger, (HEADER_WORDS + word) as usize, &[value]);
    }
}

/// A storage buffer, or the fault that says by how much the scene is too large for the device.
pub fn allocate(gpu: &Gpu, scene: &Scene, content: &str, words: usize) -> Result<wgpu::Buffer> {
    if words.next_multiple_of(4) > gpu.buffer_limit() {
        let (needed, limit) = (words.div_ceil(1 << 18), gpu.buffer_limit() >> 18);
        let problem =
            format!("its {content} need a buffer of {needed} MiB, and the limit on {} is {limit} MiB", gpu.name());
        return Err(scene
            .place
            .fault(problem, "make the scenario smaller, or choose another of `throng devices`")
            .into());
    }
    Ok(gpu.storage(content, words))
}
