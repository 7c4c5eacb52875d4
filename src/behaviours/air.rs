//! The cells that the air is kept in, and the risk that a dose stands for.

use glam::DVec2;
use rayon::prelude::*;

use crate::analysis::Grid;
use crate::site::Site;

/// The dose with a risk of one half, in particles, and how steeply the risk rises with its logarithm.
const HALF_RISK_DOSE: f64 = 6_309_573.0;
const STEEPNESS: f64 = 0.332;

/// A cell of the maps that has ground in it.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    /// Its air is on this point's side of any wall through it.
    pub point: DVec2,
    /// Whether air passes to the next cell east, north, west and south.
    pub is_open: [bool; 4],
}

pub fn cells(site: &Site, grid: Grid) -> Vec<Option<Cell>> {
    let point = |index: usize| {
        let square = grid.rectangle(index);
        let mut points = [square.centre()].into_iter().chain(square.grown(-0.2 * grid.cell_m).corners());
        points.find(|&point| site.walls.nearest(point, 0.01).is_none() && site.walls.enclose(point))
    };
    let points: Vec<_> = (0..grid.count()).into_par_iter().map(point).collect();
    let cell = |index: usize| {
        let point = points[index]?;
        let is_open = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|way| {
            let next = grid.index_at(grid.rectangle(index).centre() + way * grid.cell_m);
            next != index && points[next].is_some_and(|other| !site.walls.hide(point, other))
        });
        Some(Cell { point, is_open })
    };
    (0..grid.count()).into_par_iter().map(cell).collect()
}

/// From 0 to 1, by Hill's curve.
pub fn risk(dose: f64) -> f64 {
    1.0 / (1.0 + (HALF_RISK_DOSE / dose).powf(STEEPNESS))
}

#[cfg(test)]
mod tests {
    use super::risk;

    #[test]
    fn the_risk_follows_the_dose() {
        assert_eq!(risk(0.0), 0.0);
        assert!((risk(10f64.powf(6.8)) - 0.5).abs() < 1e-6 && (risk(1e4) - 0.1052).abs() < 1e-4);
    }
}
