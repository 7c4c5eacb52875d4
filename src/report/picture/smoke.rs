//! A fire's smoke as small pictures, which the replay lays over the plan.

use glam::Vec2;
use rayon::prelude::*;

use super::canvas::Canvas;
use crate::error::Result;
use crate::fire::{Fire, opacity};
use crate::measures::Grid;

const MOST_FRAMES: usize = 60;
/// The most pixels of all frames together.
const MOST_PIXELS: usize = 8_000_000;

/// Frames from the start to `end_s`, each with its time in s, and one pixel for each cell of the grid.
pub fn smoke_frames(fire: &Fire, grid: Grid, end_s: f64) -> Result<Vec<(f64, Vec<u8>)>> {
    let interval_s = (end_s / (MOST_PIXELS / grid.count()).clamp(2, MOST_FRAMES) as f64).ceil().max(1.0);
    let frame = |time_s: f64| {
        let (mut canvas, mut thickest) = (Canvas::new(grid.size.as_vec2(), [0; 4]), vec![0.0; grid.count()]);
        for (patch, extinction) in fire.cells.patches.iter().zip(fire.extinctions(time_s)?) {
            thickest[patch.cell] = extinction.max(thickest[patch.cell]);
        }
        for (cell, &extinction) in thickest.iter().enumerate().filter(|(_, extinction)| **extinction > 0.0) {
            let pixel = Vec2::new(grid.cell(cell).x as f32, (grid.size.y - 1 - grid.cell(cell).y) as f32);
            canvas.block(pixel, pixel, [56, 52, 48, (255.0 * opacity(extinction)) as u8]);
        }
        Ok((time_s, canvas.png()))
    };
    (0..=(end_s / interval_s) as u32).into_par_iter().map(|index| frame(f64::from(index) * interval_s)).collect()
}
