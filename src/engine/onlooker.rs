//! What a viewer needs of a simulation: short runs, and kernels of its own on the bodies. None of it changes a result.

use std::sync::Arc;

use super::facilities::ROUTE;
use super::kernels::{around_people, with_local_density};
use super::simulation::Simulation;
use crate::error::Result;
use crate::gpu::Kernel;
use crate::route::Field;
use crate::scenario::Conditions;

impl Simulation {
    pub(crate) fn tick(&self) -> u32 {
        self.tick
    }

    /// Like [`Self::finish`], but no farther than a tick.
    pub(crate) fn run_to(&mut self, tick: u32) -> Result<()> {
        self.machine.gpu.clone().guarded(|| self.advance(tick.min(self.scene().duration_ticks), true, &mut ()))
    }

    pub(crate) fn conditions(&self) -> &Conditions {
        &self.conditions
    }

    /// One for each route, as things stand now.
    pub(crate) fn fields(&self) -> &[Arc<Field>] {
        &self.fields
    }

    /// The route that someone follows now. On a journey this reads one word back.
    pub(crate) fn route_of(&self, person: usize) -> Result<Option<usize>> {
        let (scene, buffers) = (self.scene(), &self.machine.buffers);
        let Some(class) = scene.entrants[person].class(scene).filter(|_| scene.entrants[person].walks()) else {
            return Ok(None);
        };
        let word = buffers.layout.person_record(person as u32) + (buffers.layout.person_state + ROUTE) as usize;
        let noted = if scene.has_journeys { self.machine.gpu.read(&buffers.ledger, word..word + 1)?[0] } else { 0 };
        Ok(Some(noted.checked_sub(1).map_or(class.routes[0], |route| route as usize)))
    }

    /// Compiles kernels that read the bodies and may call `look_around`. Their own bindings are group 1.
    pub(crate) fn onlookers<const N: usize>(
        &self,
        source: &str,
        entries: [&str; N],
        own: &wgpu::BindGroupLayout,
    ) -> [Kernel; N] {
        let gpu = &self.machine.gpu;
        let shader = around_people(gpu, self.scene(), &with_local_density(source));
        entries.map(|entry| shader.kernel(gpu, entry, &[&self.machine.buffers.stepping.layout, own]))
    }

    /// Runs one of them, with a thread for each slot.
    pub(crate) fn look_on(&mut self, kernel: &Kernel, own: &wgpu::BindGroup) {
        self.machine.submit(|machine, recording| {
            machine.sort_if_due(recording);
            recording.pass.set_bind_group(1, own, &[]);
            recording.run(&machine.buffers, kernel, machine.now(false), machine.slots);
        });
    }
}
