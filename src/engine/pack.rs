//! Replicas: runs that share the bodies' array, the neighbour grid and every dispatch, and nothing else.

use std::sync::Arc;

use glam::DVec2;

use super::body::PLANES;
use super::buffers::counter_words;
use super::kernels::switches;
use super::layout::Layout;
use super::ranges::{MOST_DRIFT, Ranges};
use super::scene::Scene;
use crate::gpu::{Gpu, Quads, Scan, uniform_struct};
use crate::limits;
use crate::site::lattice::UNITS_PER_METRE;

/// Records that a replica's [`Layout`] takes at the start of the tables.
pub const LAYOUT_RECORDS: usize = size_of::<Layout>().div_ceil(16);

uniform_struct! {
    /// What all replicas share.
    struct Pack {
        replicas: u32,
        /// In each plane of the bodies.
        slots: u32,
        facility_count: u32,
        /// Always 2, which the compiler must not know.
        two: u32,

        columns_per_unit: f32,
        rows_per_unit: f32,
        row_stride: u32,
        replica_stride: u32,
        /// A power of two.
        cell_count: u32,
    }
}

impl Pack {
    /// Sizes the neighbour grid. No result depends on these choices.
    pub fn new(scenes: &[Arc<Scene>], ranges: &Ranges, slots: u32) -> Self {
        // A search covers whole rows but only the columns it needs, so narrow cells save candidates.
        const COLUMNS_PER_ROW_HEIGHT: f64 = 4.0;
        let size = scenes.iter().map(|scene| scene.site.walls.bounds.size()).fold(DVec2::ZERO, DVec2::max);
        let (replicas, longest_search) = (scenes.len() as u32, ranges.longest_search() + MOST_DRIFT);
        // The usual search then meets three rows at most, which the kernel takes in one go.
        let drift = ranges.drift(ranges.sort_period() - 1);
        let height = (ranges.model.usual + drift + 0.01).max(longest_search / 4.0);
        let width = height / COLUMNS_PER_ROW_HEIGHT;
        // A search must not meet one entry twice: its rows may neither overlap nor go round the ring.
        let span = |cell: f64| (2.0 * longest_search / cell) as u32 + 4;
        let columns = ((size.x / width) as u32 + 2).max(span(width));
        let rows = ((size.y / height) as u32 + 2).max(span(height));
        let all_sites = u64::from(columns) * u64::from(rows) * u64::from(replicas);
        let cell_count = (all_sites.min(2 * u64::from(slots)) as u32).next_power_of_two().max(Scan::BLOCK);
        // If a site does not fit, its share of the ring repeats over a patch of ground that is about square.
        let replica_stride = cell_count / replicas;
        let patch = ((f64::from(replica_stride) * COLUMNS_PER_ROW_HEIGHT).sqrt() as u32).max(span(width)) | 1;
        Self {
            replicas,
            slots,
            facility_count: scenes[0].tables.facilities.count as u32,
            two: 2,
            columns_per_unit: (1.0 / (width * UNITS_PER_METRE)) as f32,
            rows_per_unit: (1.0 / (height * UNITS_PER_METRE)) as f32,
            row_stride: if all_sites <= cell_count.into() { columns } else { patch },
            replica_stride,
            cell_count,
        }
    }

    /// Declares `scene` and `enter_replica`. A lone run keeps its layout in a uniform, which costs no registers.
    pub fn scene_wgsl(is_packed: bool) -> String {
        if !is_packed {
            return "const PACKED = false; @group(0) @binding(8) var<uniform> scene: Layout;
                fn enter_replica(replica: u32) {}"
                .into();
        }
        let load = |record| format!("let r{record} = fetch(tables, replica * {LAYOUT_RECORDS}u + {record}u); ");
        let field = |(index, scalar): (usize, _)| format!("bitcast<{scalar}>(r{}[{}]), ", index / 4, index % 4);
        format!(
            "const PACKED = true; var<private> scene: Layout; fn enter_replica(replica: u32) {{ {}scene = Layout({}); }}",
            String::from_iter((0..LAYOUT_RECORDS).map(load)),
            String::from_iter(Layout::SCALARS.iter().enumerate().map(field)),
        )
    }
}

impl Scene {
    /// Whether one list of dispatches serves both.
    pub(crate) fn packs_with(&self, other: &Self) -> bool {
        let schedule = |scene: &Self| {
            let kernels = (scene.cast.programs.clone(), switches(scene), scene.jam_period().is_some());
            (kernels, scene.clock.tick_s, scene.duration_ticks, scene.tables.facilities.count)
        };
        let due = |scene: &Self| Vec::from_iter(scene.arrivals.iter().map(|arrival| arrival.due));
        schedule(self) == schedule(other) && due(self) == due(other)
    }

    /// What it takes of a pack's ledger and tables, in bytes.
    pub(crate) fn packed_bytes(&self) -> usize {
        4 * Layout::new(self, self.entrants.len() as u32, true, 0).end() + 16 * self.table_records()
    }

    /// How many people the device's buffers hold in a lone run of it.
    pub(super) fn most_people(&self, gpu: &Gpu) -> u32 {
        let empty = Layout::new(self, 1, true, counter_words(1) as u32);
        let records = gpu.most_words().saturating_sub(empty.people as usize)
            / (empty.person_words + empty.request_words) as usize;
        records.min(Quads::limit(gpu) / PLANES).min(limits::PEOPLE as usize) as u32
    }

    /// Of its tables and the route fields after them.
    pub(super) fn table_records(&self) -> usize {
        self.tables.field_start(self, self.legs.routes.len())
    }
}
