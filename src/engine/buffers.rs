//! A simulation's memory on the device, and moving bodies in and out of it.

use super::body::{Body, NOWHERE, PLANES};
use super::layout::{Layout, Now};
use super::ledger::{HEADER_WORDS, SLOTS_USED};
use super::scene::Scene;
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Quads, Scan, UniformTable, bind, bind_layout};

/// Records of [`Now`] that one submit can use.
pub const RECORDS: usize = 1024;

/// A scene's tables, followed by its route fields.
pub fn upload_tables(gpu: &Gpu, scene: &Scene) -> Result<Quads> {
    let tables = gpu.quads_for(
        &scene.place,
        "walls, routes and arrivals",
        scene.tables.field_start(scene, scene.legs.routes.len()),
    )?;
    tables.write(gpu, 0, &scene.tables.words);
    for (route, field) in scene.fields.iter().enumerate() {
        tables.write(gpu, scene.tables.field_start(scene, route), &field.words);
    }
    Ok(tables)
}

pub struct Buffers {
    pub layout: Layout,
    pub tables: Quads,
    pub ledger: wgpu::Buffer,
    pub records: UniformTable<Now>,
    pub scan: Scan,
    /// For kernels that write the next bodies, and for those that read them.
    pub stepping: Bindings,
    pub reporting: Bindings,
    /// The size of all that is stored on the device.
    pub bytes: u64,
    /// Each kernel that changes bodies reads one array and writes the other.
    bodies: [Quads; 2],
    /// Which of the two holds the latest state.
    pub side: usize,
}

/// Bind group 0, for each array that may hold the latest bodies.
pub struct Bindings {
    pub layout: wgpu::BindGroupLayout,
    pub sides: [wgpu::BindGroup; 2],
}

impl Buffers {
    pub fn new(gpu: &Gpu, scene: &Scene, tables: Quads, capacity: u32, has_maps: bool) -> Result<Self> {
        let layout = Layout::new(scene, capacity.max(1), has_maps);
        let people = || gpu.quads_for(&scene.place, "people", layout.capacity as usize * PLANES);
        let bodies = [people()?, people()?];
        let ledger = gpu.storage_for(
            &scene.place,
            "records of people and their line crossings",
            layout.person_record(layout.capacity),
        )?;
        let grid = gpu.storage_for(&scene.place, "neighbour cells", Scan::buffer_words(layout.cell_count))?;
        let starts = gpu.quads_for(&scene.place, "neighbour cells", layout.cell_count as usize / 4 + 1)?;
        let (uniform, records) = (UniformTable::new(gpu, 1), UniformTable::new(gpu, RECORDS));
        uniform.write(gpu, &[layout]);
        let [stepping, reporting] = [Binding::Store, Binding::Fetch].map(|next| {
            let sides = [0, 1].map(|side| {
                [
                    uniform.first(),
                    records.any(),
                    Binding::Fetch(&bodies[side]),
                    next(&bodies[1 - side]),
                    Binding::Write(&grid),
                    Binding::Fetch(&tables),
                    Binding::Fetch(&starts),
                    Binding::Write(&ledger),
                ]
            });
            Bindings { layout: bind_layout(gpu, &sides[0]), sides: sides.map(|bindings| bind(gpu, &bindings)) }
        });
        let scan = Scan::new(gpu, &grid, &starts, layout.cell_count);
        let bytes = 2 * bodies[0].bytes() + tables.bytes() + starts.bytes() + grid.size() + ledger.size();
        Ok(Self { layout, tables, ledger, records, scan, stepping, reporting, bytes, bodies, side: 0 })
    }

    /// Call after each kernel that fills `next_bodies`.
    pub fn flip(&mut self) {
        self.side = 1 - self.side;
    }

    /// Replaces all bodies. They must be sorted before anything looks for neighbours.
    pub fn write_bodies(&self, gpu: &Gpu, bodies: &[Body]) {
        for plane in 0..PLANES {
            let words: Vec<_> = bodies.iter().map(|body| body.plane(plane)).collect();
            self.bodies[self.side].write(gpu, self.plane_start(plane), words.as_flattened());
        }
        gpu.write(&self.ledger, SLOTS_USED as usize, &[bodies.len() as u32]);
    }

    /// Everyone who is present, in the order of their numbers.
    pub fn read_bodies(&self, gpu: &Gpu) -> Result<Vec<Body>> {
        let slots = gpu.read(&self.ledger, 0..HEADER_WORDS as usize)?[SLOTS_USED as usize] as usize;
        let mut bodies = vec![Body::default(); slots];
        for plane in 0..PLANES {
            let words = self.bodies[self.side].read(gpu, self.plane_start(plane)..self.plane_start(plane) + slots)?;
            bodies.iter_mut().zip(words).for_each(|(body, words)| body.set_plane(plane, words));
        }
        bodies.retain(|body| body.space != NOWHERE);
        bodies.sort_by_cached_key(|body| body.person);
        Ok(bodies)
    }

    fn plane_start(&self, plane: usize) -> usize {
        plane * self.layout.capacity as usize
    }

    /// Sets a word of the replica's block in the ledger.
    pub fn set_counter(&self, gpu: &Gpu, word: u32, value: u32) {
        gpu.write(&self.ledger, (HEADER_WORDS + word) as usize, &[value]);
    }
}
