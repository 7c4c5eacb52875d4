//! The paths of some people, kept for the overview.

use std::collections::BTreeMap;

use glam::UVec2;

use crate::engine::Row;

/// A point nearer than this to the one before it is dropped, in lattice units: 0.15 m.
const LEAST_GAP: f32 = 15_000.0;
/// Past this many points, every other one is dropped, so that a long run needs no more memory.
const MOST_POINTS: usize = 2_000_000;

#[derive(Debug, Default)]
pub struct Trails {
    pub by_id: BTreeMap<u32, Vec<UVec2>>,
    points: usize,
}

impl Trails {
    pub fn extend(&mut self, rows: &[Row]) {
        for row in rows {
            let trail = self.by_id.entry(row.id).or_default();
            let gap = |last: &UVec2| (row.position.as_i64vec2() - last.as_i64vec2()).as_vec2().length();
            if trail.last().is_none_or(|last| gap(last) >= LEAST_GAP) {
                trail.push(row.position);
                self.points += 1;
            }
        }
        if self.points > MOST_POINTS {
            self.by_id.values_mut().for_each(|trail| *trail = trail.iter().copied().step_by(2).collect());
            self.points /= 2;
        }
    }
}
