//! A city's buffers and kernels.

use bytemuck::Pod;

use super::records::{self, DispatchParams, INDOORS, Params, Person, PersonSnapshot, Tally, Visit};
use super::routing::escapes::PARTIES;
use super::tables::{JAMMED, NEVER, Tables, ticks};
use super::{City, DailySchedules};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel, Pass, RecordArray, Shader, Source, UniformTable, bind, bind_layout};
use crate::limits;

/// The most ticks in a round. Each counter in the buffer `marks` is stamped with its tick within the round, in one
/// byte.
pub const MOST_STEPS: u32 = 254;
/// The counters that each link has in the buffer `marks`: three sums for each of the three modes and for those who wait
/// at a door, kept once to be read and once to be written. See `shaders/city/traffic.wgsl`.
const LINK_MARKS: usize = 24;
impl Tally {
    pub fn next_outing(&self) -> u32 {
        !self.not_next_outing
    }
}

const fn words<T>(count: usize) -> usize {
    count * size_of::<T>() / 4
}

pub struct Stepper {
    pub gpu: Gpu,
    pub params: Params,
    /// The index of each person's first appointment. See [`Tables::firsts`].
    pub firsts: Vec<u32>,
    /// The tick at which each person starts to flee after the alarm.
    pub flees: Vec<u32>,
    appointments: usize,
    links: usize,
    dispatches: UniformTable<DispatchParams>,
    tables: RecordArray,
    people: wgpu::Buffer,
    visits: wgpu::Buffer,
    tally: wgpu::Buffer,
    rooms: wgpu::Buffer,
    marks: wgpu::Buffer,
    passes: wgpu::Buffer,
    pub snapshots: wgpu::Buffer,
    /// The position and flags that each person in the street shows to their neighbours: one array for a round's even
    /// steps, and one for its odd steps.
    sightings: [RecordArray; 2],
    /// The bind groups for a round's even steps and for its odd steps. They swap which array of `sightings` is read and
    /// which is written.
    groups: [wgpu::BindGroup; 2],
    list_active: Kernel,
    transmit_indoors: Kernel,
    tick: Kernel,
    take_snapshots: Kernel,
}

impl Stepper {
    pub fn new(gpu: &Gpu, city: &City, daily_schedules: &DailySchedules) -> Result<Self> {
        let (Tables { params, words: content, firsts, flees }, place) =
            (Tables::new(city, daily_schedules), &city.spec.label.place);
        let (count, links) = (city.people.len(), city.network.streets.links.len());
        let appointments = daily_schedules.appointments.iter().map(|own| own.len() + 1).sum();
        let tables = gpu.record_array_for(place, "streets, routes and daily schedules", content.len() / 4)?;
        let people = gpu.storage_for(place, "people", words::<Person>(count))?;
        let visits = gpu.storage_for(place, "days", words::<Visit>(appointments))?;
        let tally = gpu.storage("tally", words::<Tally>(1) + count);
        let rooms = gpu.storage("rooms", 2 * city.network.buildings.len() + count);
        let marks = gpu.storage_for(place, "streets", 2 * params.grid_side.pow(2) as usize + LINK_MARKS * links)?;
        let (passes, snapshots) =
            (gpu.storage("passes", 3 * links), gpu.storage("snapshots", words::<PersonSnapshot>(count)));
        let (constants, dispatches) = (UniformTable::new(gpu, 1), UniformTable::new(gpu, MOST_STEPS as usize + 1));
        let sightings = [(); 2].map(|()| RecordArray::new(gpu, "sightings", count));

        constants.write(gpu, &[params]);
        tables.write(gpu, 0, &content);
        let (start, mut log) = (
            ticks(city, daily_schedules.period.start_s),
            vec![Visit { left: NEVER, arrived: NEVER, together: 0 }; appointments],
        );
        firsts.iter().for_each(|&first| log[first as usize] = Visit { left: start, arrived: start, together: 0 });
        gpu.write(&visits, 0, &log);
        let at_start = firsts.iter().zip(&daily_schedules.appointments).map(|(&appointment, own)| Person {
            appointment,
            activity: own[0].activity as u32,
            whereabouts: INDOORS,
            safe_since: NEVER,
            infected: NEVER,
            ..Person::default()
        });
        gpu.write(&people, 0, &Vec::from_iter(at_start));

        let bindings = [0, 1].map(|parity| {
            let fixed = [constants.first(), dispatches.any(), Binding::Fetch(&tables)];
            let state = [&people, &visits, &tally, &rooms, &marks, &passes].map(Binding::Write);
            [
                &fixed[..],
                &state,
                &[
                    Binding::Fetch(&sightings[parity]),
                    Binding::Store(&sightings[1 - parity]),
                    Binding::Write(&snapshots),
                ],
            ]
            .concat()
        });
        let source = Source::of("city/rounds")
            .file("city/tick")
            .file("city/snapshots")
            .constant("MOST_NEIGHBOURS", limits::NEIGHBOURS)
            .constant("PARTIES", PARTIES as u32)
            .constant("JAMMED_PER_M2", JAMMED[0])
            .with(records::declarations());
        let (shader, layout) = (Shader::new(gpu, "city", source), bind_layout(gpu, &bindings[0]));
        let [list_active, transmit_indoors, tick, take_snapshots] =
            ["list_active", "transmit_indoors", "tick", "take_snapshots"]
                .map(|entry| shader.kernel(gpu, entry, &[&layout]));
        let groups = bindings.map(|bindings| bind(gpu, &bindings));

        Ok(Self {
            gpu: gpu.clone(),
            params,
            firsts,
            flees,
            appointments,
            links,
            dispatches,
            tables,
            people,
            visits,
            tally,
            rooms,
            marks,
            passes,
            snapshots,
            sightings,
            groups,
            list_active,
            transmit_indoors,
            tick,
            take_snapshots,
        })
    }

    /// Submits one dispatch of `kernel` for each set of parameters in `dispatches`.
    fn run(&self, kernel: &Kernel, dispatches: &[DispatchParams], threads: u32) -> Result<()> {
        self.gpu.attempt(|| {
            self.dispatches.write(&self.gpu, dispatches);
            let mut pass = Pass::new(&self.gpu);
            for (record, dispatch) in dispatches.iter().enumerate() {
                let pass = pass.for_kernel(kernel.name);
                pass.set_bind_group(0, &self.groups[dispatch.step as usize % 2], &[self.dispatches.offset(record)]);
                kernel.dispatch(pass, threads);
            }
            self.gpu.queue.submit([pass.finish().finish()]);
        })
    }

    fn clear(&self, buffer: &wgpu::Buffer, words: Option<usize>) -> Result<()> {
        self.gpu.attempt(|| {
            let mut encoder = self.gpu.encoder();
            encoder.clear_buffer(buffer, 0, words.map(|words| 4 * words as u64));
            self.gpu.queue.submit([encoder.finish()]);
        })
    }

    fn read<T: Pod>(&self, buffer: &wgpu::Buffer, count: usize) -> Result<Vec<T>> {
        Ok(bytemuck::pod_collect_to_vec(&self.gpu.read(buffer, 0..words::<T>(count))?))
    }

    /// Counts the people in each activity and stage of infection, and lists those who are outdoors within the round.
    pub fn list_active(&self, dispatch: DispatchParams) -> Result<Tally> {
        self.clear(&self.tally, Some(words::<Tally>(1)))?;
        self.clear(&self.rooms, None)?;
        self.run(&self.list_active, &[dispatch], self.params.people)?;
        Ok(self.read(&self.tally, 1)?[0])
    }

    /// Starts a round: gives people indoors their dose, and runs the first dispatch for those who are outdoors within
    /// the round. `dispatch.round_end` must have its final value.
    pub fn begin_round(&self, dispatch: DispatchParams) -> Result<()> {
        if self.params.spreads != 0 {
            self.run(&self.transmit_indoors, &[dispatch], self.params.people)?;
        }
        if dispatch.listed > 0 {
            self.clear(&self.marks, None)?;
            self.run(&self.tick, &[dispatch], dispatch.listed)?;
        }
        Ok(())
    }

    /// Runs `count` further ticks of the round, beginning at the tick `last.tick`. Waits for them, and returns the
    /// tally.
    pub fn step(&self, last: DispatchParams, count: u32) -> Result<Tally> {
        let dispatches = Vec::from_iter((0..count).map(|done| DispatchParams {
            tick: last.tick + done,
            step: last.step + done + 1,
            ..last
        }));
        self.run(&self.tick, &dispatches, last.listed)?;
        Ok(self.read(&self.tally, 1)?[0])
    }

    /// The buffers that change during a run.
    fn changing(&self) -> [&wgpu::Buffer; 6] {
        [&self.people, &self.visits, &self.tally, &self.rooms, &self.marks, &self.passes]
    }

    /// Reads back the words of each buffer and array that changes during a run.
    pub fn save(&self) -> Result<Vec<Vec<u32>>> {
        let buffers = self.changing().map(|buffer| self.gpu.read(buffer, 0..buffer.size() as usize / 4));
        let sightings =
            self.sightings.iter().map(|one| one.read(&self.gpu, 0..self.firsts.len()).map(Vec::into_flattened));
        buffers.into_iter().chain(sightings).collect()
    }

    /// Writes back what [`Self::save`] gave. Returns false if the parts' sizes differ from those of this stepper's
    /// buffers.
    pub fn restore(&self, parts: &[Vec<u32>]) -> Result<bool> {
        let sizes =
            self.changing().map(|buffer| buffer.size() as usize / 4).into_iter().chain([4 * self.firsts.len(); 2]);
        if !parts.iter().map(Vec::len).eq(sizes) {
            return Ok(false);
        }
        self.gpu.attempt(|| {
            let mut parts = parts.iter();
            self.changing().into_iter().zip(&mut parts).for_each(|(buffer, words)| self.gpu.write(buffer, 0, words));
            self.sightings.iter().zip(parts).for_each(|(one, words)| one.write(&self.gpu, 0, words));
        })?;
        Ok(true)
    }

    /// Replaces the ways to safety. See [`DailySchedules::escapes`].
    pub fn write_escapes(&self, escapes: &[[u32; PARTIES]]) -> Result<()> {
        self.gpu.attempt(|| self.tables.write(&self.gpu, self.params.escapes as usize, escapes.as_flattened()))
    }

    /// Fills the buffer `snapshots` with each person's present state.
    pub fn look(&self, dispatch: DispatchParams) -> Result<()> {
        self.run(&self.take_snapshots, &[dispatch], self.params.people)
    }

    pub fn read_snapshots(&self) -> Result<Vec<PersonSnapshot>> {
        self.read(&self.snapshots, self.firsts.len())
    }

    pub fn read_people(&self) -> Result<Vec<Person>> {
        self.read(&self.people, self.firsts.len())
    }

    pub fn read_visits(&self) -> Result<Vec<Visit>> {
        self.read(&self.visits, self.appointments)
    }

    /// Reads back how many people have entered each link, by mode.
    pub fn read_passes(&self) -> Result<Vec<[u32; 3]>> {
        self.read(&self.passes, self.links)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binding_has_the_worked_values() {
        const CHECK: &str = "@group(0) @binding(0) var<storage, read_write> found: array<vec2f>;
            @compute @workgroup_size(WORKGROUP) fn check(thread: Thread) {
                let most = thread_index(thread);
                found[most] = binding(pull(vec2f(3, 4), 1, most, 10.0) + pull(vec2f(0, -2), 2, most, 10.0) + pull(vec2f(1, 0), 3, most, 10.0) + pull(vec2f(11, 0), 1, most, 10.0));
            }";
        let gpu = Gpu::new().unwrap();
        let (found, mut pass) = (gpu.storage("found", 128), Pass::new(&gpu));
        let bindings = [Binding::Write(&found)];
        let kernel = Shader::new(&gpu, "check", Source::of("city/forces").file("gpu/indices").text(CHECK)).kernel(
            &gpu,
            "check",
            &[&bind_layout(&gpu, &bindings)],
        );
        pass.for_kernel("check").set_bind_group(0, &bind(&gpu, &bindings), &[]);
        kernel.dispatch(pass.for_kernel("check"), 1);
        gpu.queue.submit([pass.finish().finish()]);
        let found = gpu.read(&found, 0..6).unwrap().into_iter().map(f32::from_bits);
        assert!(found.zip([0.0, 0.0, 0.6, 0.8, 0.3, 0.15]).all(|(found, worked)| (found - worked).abs() < 1e-5));
    }
}
