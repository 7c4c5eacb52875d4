//! The square cells of the maps.

use glam::{DVec2, UVec2};
use tiny_skia::{FillRule, Mask, PathBuilder, Transform};

use crate::geometry::Rectangle;
use crate::site::Region;

/// The side lengths that a cell may have, in m.
/// All are multiples of 0.5 m, as the GPU needs, and the longest suits the largest plan.
const SIDES: [f64; 9] = [0.5, 1.0, 2.0, 2.5, 5.0, 10.0, 20.0, 50.0, 100.0];
const MOST_CELLS: u32 = 250_000;
/// The most cells along one side of the grid.
const MOST_ALONG: u32 = 2000;
/// A cell's walkable area is measured on a raster with this many pixels along the cell's side.
const FINENESS: u32 = 4;

/// The square cells of the maps, numbered row by row from the south-west.
#[derive(Debug, Clone, Copy)]
pub struct Grid {
    /// The grid's south-west corner, in local metres.
    pub corner: DVec2,
    pub cell_m: f64,
    pub size: UVec2,
}

impl Grid {
    pub fn over(bounds: Rectangle) -> Self {
        let grids = SIDES.map(|cell_m| {
            let size = (bounds.size() / cell_m - 1e-9).ceil().as_uvec2().max(UVec2::ONE);
            Self { corner: bounds.min, cell_m, size }
        });
        let fits = |grid: &Self| grid.size.max_element() <= MOST_ALONG && grid.size.element_product() <= MOST_CELLS;
        grids.into_iter().find(fits).unwrap_or(grids[SIDES.len() - 1])
    }

    pub fn count(self) -> usize {
        self.size.element_product() as usize
    }

    pub fn cell(self, index: usize) -> UVec2 {
        UVec2::new(index as u32 % self.size.x, index as u32 / self.size.x)
    }

    /// The index of the cell that holds a point, or of the nearest cell if the point is beyond the grid's edge.
    pub fn index_at(self, point: DVec2) -> usize {
        let cell = ((point - self.corner) / self.cell_m + 1e-9).as_uvec2().min(self.size - 1);
        (cell.y * self.size.x + cell.x) as usize
    }

    pub fn rectangle(self, index: usize) -> Rectangle {
        let min = self.corner + self.cell(index).as_dvec2() * self.cell_m;
        Rectangle { min, max: min + self.cell_m }
    }

    /// The indices of the cells whose middles lie in a region, or within a third of a cell of it.
    pub fn cells_in(self, region: &Region) -> impl Iterator<Item = usize> {
        let [low, high] = [region.bounds().min, region.bounds().max].map(|corner| self.cell(self.index_at(corner)));
        let cells = (low.y..=high.y)
            .flat_map(move |row| (low.x..=high.x).map(move |column| (row * self.size.x + column) as usize));
        cells.filter(move |&cell| region.distance(self.rectangle(cell).centre()) <= self.cell_m / 3.0)
    }

    /// The indices of a cell and of the up to eight cells that touch it.
    pub fn around(self, index: usize) -> impl Iterator<Item = usize> {
        let (low, high) = (self.cell(index).saturating_sub(UVec2::ONE), (self.cell(index) + 1).min(self.size - 1));
        (low.y..=high.y).flat_map(move |row| (low.x..=high.x).map(move |column| (row * self.size.x + column) as usize))
    }

    /// The walkable area of each cell, in m2.
    pub fn walkable_areas(self, ground: &Region) -> Vec<f64> {
        let mut outline = PathBuilder::new();
        let mut pen = None;
        for edge in ground.edges() {
            let [a, b] =
                [edge.a, edge.b].map(|end| ((end - self.corner) / self.cell_m * f64::from(FINENESS)).as_vec2());
            if pen.replace(edge.b) != Some(edge.a) {
                outline.move_to(a.x, a.y);
            }
            outline.line_to(b.x, b.y);
        }
        let size = self.size * FINENESS;
        let mut mask = Mask::new(size.x, size.y).expect("a grid has cells");
        if let Some(outline) = outline.finish() {
            mask.fill_path(&outline, FillRule::EvenOdd, true, Transform::identity());
        }
        let mut covered = vec![0; self.count()];
        for (pixel, &coverage) in (0..).zip(mask.data()) {
            covered[(pixel / size.x / FINENESS * self.size.x + pixel % size.x / FINENESS) as usize] +=
                u32::from(coverage);
        }
        let whole = f64::from(255 * FINENESS * FINENESS);
        covered.into_iter().map(|covered| f64::from(covered) / whole * self.cell_m.powi(2)).collect()
    }
}
