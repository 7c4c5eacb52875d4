//! The window: a part of the run that gets maps and figures of its own, given by its times or as the busiest.
//!
//! The device sums up one slice of time, and the host takes each slice from it and keeps those that may be in the window.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::engine::feature::{Definition, Feature};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, PersonRecords, Region};
use crate::error::{Diagnostics, Result};
use crate::gpu::{Source, record, words_of};
use crate::measures::{CellSums, Measures, Spent, local};
use crate::scenario::Window as Given;
use crate::scene::World;

pub const DEFINITION: Definition = Definition::of::<Window>("TIME_WINDOW");

/// The busiest window is this many slices long, and so is found to within that share of its length.
const SLICES: usize = 15;
/// The longest slice of a window with given times, in s, so that no sum overflows.
const LONGEST_SLICE_S: f64 = 60.0;
/// The device's units in one person per m2, and in 1 m/s.
const SCALE: f64 = 64.0;

record! {
    struct WindowLayout {
        /// The ticks from one count of the people on their feet to the next.
        census_ticks: u32,
        /// The sum of those counts in this slice.
        on_their_feet: Region<u32>,
        window_cells: Region<WindowCell>,
    }

    /// The sums over the people who were sampled in one cell of the maps.
    struct WindowCell {
        samples: u32,
        density: u32,
        speed: u32,
        peak_density: u32,
    }
}

/// What was counted from one tick to another.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Slice {
    ticks: [u32; 2],
    on_their_feet: u64,
    /// Each cell that anyone was in, with the fields of its `WindowCell`.
    cells: Vec<(u32, [u64; 4])>,
}

impl Slice {
    /// Consecutive slices as one.
    fn joined<'a>(slices: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut whole, mut cells) = (Self { ticks: [u32::MAX, 0], ..Self::default() }, Vec::new());
        for slice in slices {
            whole.ticks = [whole.ticks[0].min(slice.ticks[0]), slice.ticks[1]];
            whole.on_their_feet += slice.on_their_feet;
            cells.extend(&slice.cells);
        }
        cells.sort_by_key(|&(cell, _): &(u32, [u64; 4])| cell);
        let add = |a: [u64; 4], b: [u64; 4]| [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3].max(b[3])];
        let sums =
            cells.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|own| own.1).fold([0; 4], add)));
        Self { cells: sums.collect(), ..whole }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Memory {
    /// The tick at which the slice on the device began.
    begun: u32,
    /// The slices before that which a window may still include.
    recent: VecDeque<Slice>,
    /// The busiest whole window so far.
    busiest: Option<Slice>,
}

#[derive(Clone)]
pub struct Window {
    layout: WindowLayout,
    /// The length of `SLICES` slices.
    length_ticks: u32,
    /// The ticks at which a window with given times begins and ends.
    between: Option<[u32; 2]>,
    memory: Memory,
}

impl Window {
    /// The slice that is on the device.
    fn read_slice(&self, run: &RunState, has_cells: bool) -> Result<Slice> {
        let cells = if has_cells { run.state.read(self.layout.window_cells)? } else { Vec::new() };
        let used = (0..).zip(cells).filter(|(_, cell)| cell.samples > 0);
        Ok(Slice {
            ticks: [self.memory.begun, run.tick],
            on_their_feet: run.state.read(self.layout.on_their_feet)?[0].into(),
            cells: used.map(|(index, cell)| (index, bytemuck::cast::<_, [u32; 4]>(cell).map(u64::from))).collect(),
        })
    }

    fn includes(&self, slice: &Slice) -> bool {
        self.between.is_none_or(|[from, to]| from <= slice.ticks[0] && slice.ticks[1] <= to)
    }

    /// The window so far. A run that is shorter than the busiest window has all of its time in it. `None` before it begins.
    fn so_far(&self, run: &RunState, has_cells: bool) -> Result<Option<Slice>> {
        let last = Some(self.read_slice(run, has_cells)?).filter(|slice| self.includes(slice));
        let whole =
            self.memory.busiest.clone().unwrap_or_else(|| Slice::joined(self.memory.recent.iter().chain(&last)));
        Ok(Some(whole).filter(|whole| whole.ticks[0] < whole.ticks[1]))
    }

    /// The sums of each cell of the maps over the window, and the window's length in s.
    pub fn cell_sums(&self, run: &RunState) -> Result<(Vec<CellSums>, f64)> {
        let (clock, window) = (run.world.clock, self.so_far(run, true)?.unwrap_or_default());
        let (mut cells, interval_s) = (
            vec![CellSums::default(); self.layout.window_cells.count as usize],
            clock.seconds(self.layout.census_ticks),
        );
        for (cell, [samples, density, speed, peak]) in window.cells {
            let (samples, [density, speed, peak_density]) =
                (samples as f64, [density, speed, peak].map(|sum| sum as f64 / SCALE));
            let spent = Spent { time_s: samples * interval_s, waiting_s: 0.0, distance_m: speed * interval_s };
            cells[cell as usize] = CellSums { spent, samples, density, peak_density, ..CellSums::default() };
        }
        Ok((cells, clock.seconds(window.ticks[1] - window.ticks[0])))
    }
}

impl Feature for Window {
    type Layout = WindowLayout;

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        let (clock, census_ticks) = (world.clock, world.clock.period(local::INTERVAL_S));
        let (length_s, between) = match world.spec.window? {
            Given::Busiest(length_s) => (length_s, None),
            Given::Between(span_s) => (SLICES as f64 * LONGEST_SLICE_S, Some(span_s.map(|time_s| clock.ticks(time_s)))),
        };
        let layout = WindowLayout { census_ticks, ..WindowLayout::default() };
        Some(Self {
            layout,
            length_ticks: clock.period(length_s).max(SLICES as u32),
            between,
            memory: Memory::default(),
        })
    }

    fn declare(_: &World, source: Source) -> Source {
        source.constant("WINDOW_SCALE", SCALE).offsets_as::<WindowCell>("WINDOW_", 0)
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.on_their_feet = allocator.region(1);
        self.layout.window_cells = allocator.region(if allocator.has_maps { allocator.grid.count() } else { 0 });
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/window/sums")
    }

    fn next_call(&self, _: &RunState) -> Option<u32> {
        let (begun, length, slices) = (self.memory.begun, u64::from(self.length_ticks), SLICES as u64);
        // Slices differ by a tick, so that any `SLICES` in a row have the window's length.
        let next = (((u64::from(begun) * slices).div_ceil(length) + 1) * length / slices).min(u32::MAX.into()) as u32;
        match self.between {
            None => Some(next),
            Some([from, _]) if begun < from => Some(from),
            Some([_, to]) => (begun < to).then_some(next.min(to)),
        }
    }

    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        let (slice, cells) = (self.read_slice(run, self.layout.window_cells.count > 0)?, self.layout.window_cells);
        run.state.write(self.layout.on_their_feet, &[0]);
        run.state.write(cells, &vec![WindowCell::default(); cells.count as usize]);
        let (is_included, Memory { begun, recent, busiest }) = (self.includes(&slice), &mut self.memory);
        *begun = run.tick;
        recent.extend(is_included.then_some(slice));
        if self.between.is_some() && recent.len() > 1 {
            *recent = [Slice::joined(&*recent)].into();
        } else if recent.len() == SLICES {
            let on_their_feet: u64 = recent.iter().map(|slice| slice.on_their_feet).sum();
            if busiest.as_ref().is_none_or(|busiest| on_their_feet > busiest.on_their_feet) {
                *busiest = Some(Slice::joined(&*recent));
            }
            recent.pop_front();
        }
        Ok(())
    }

    fn save(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.memory).expect("numbers can be encoded")
    }

    fn restore(&mut self, _: &mut RunState, saved: &[u8]) -> Option<()> {
        self.memory = postcard::from_bytes(saved).ok()?;
        Some(())
    }

    fn report(&self, run: &RunState, _: &PersonRecords, measures: &mut Measures) -> Result<()> {
        measures.usage.fittings.window_s =
            self.so_far(run, false)?.map(|window| window.ticks.map(|tick| run.world.clock.seconds(tick)));
        Ok(())
    }
}
