//! The spots at which a fire is read, and the patches of ground that have an available and a required time.

use glam::DVec2;

use crate::measures::Grid;
use crate::scenario::Coverage;
use crate::site::{Named, Region, Site};

/// In place of a spot's index, for a cell with no ground.
pub const NO_SPOT: u32 = u32::MAX;

/// Each cell of the maps is cut into four. At 0.25 m, the middle of the one that someone stands in is on their own side
/// of any wall.
pub struct Cells {
    pub grid: Grid,
    /// For each cell, the index of its spot.
    pub spot_of_cell: Vec<u32>,
    /// A point of each cell that has ground, in local metres.
    pub spots: Vec<DVec2>,
    /// For each spot, the index of its patch.
    pub patch_of_spot: Vec<u32>,
    pub patches: Vec<Patch>,
}

/// The ground of one cell of the maps or, where a wall divides that cell, of one side.
pub struct Patch {
    /// The index of its cell of the maps.
    pub cell: usize,
    /// The index of its first spot.
    pub spot: usize,
    pub area_m2: f64,
}

impl Cells {
    pub fn over(site: &Site) -> Self {
        let maps = Grid::over(site.bounds);
        let grid = Grid { cell_m: maps.cell_m / 2.0, size: 2 * maps.size, ..maps };
        let (areas_m2, mut has_wall) = (grid.walkable_areas(&site.ground), vec![false; maps.count()]);
        for wall in site.ground.edges() {
            let steps = (4.0 * wall.along().length() / grid.cell_m).ceil() as u32;
            (0..=steps).for_each(|step| {
                has_wall[maps.index_at(wall.a.lerp(wall.b, f64::from(step) / f64::from(steps.max(1))))] = true
            });
        }
        let mut cells = Self {
            grid,
            spot_of_cell: vec![NO_SPOT; grid.count()],
            spots: Vec::new(),
            patch_of_spot: Vec::new(),
            patches: Vec::new(),
        };
        for (cell, &has_wall) in has_wall.iter().enumerate() {
            let (corner, first_patch) = (2 * maps.cell(cell), cells.patches.len());
            let quarters =
                [0, 1, grid.size.x, grid.size.x + 1].map(|step| (corner.y * grid.size.x + corner.x + step) as usize);
            for quarter in quarters.into_iter().filter(|&quarter| areas_m2[quarter] > 0.0) {
                let middle = grid.rectangle(quarter).centre();
                let spot = if has_wall { site.walls.step_clear(middle, 0.01) } else { middle };
                let is_joined = |patch: &Patch| !has_wall || !site.walls.hide(cells.spots[patch.spot], spot);
                let patch = cells.patches[first_patch..]
                    .iter()
                    .position(is_joined)
                    .map_or(cells.patches.len(), |own| first_patch + own);
                if patch == cells.patches.len() {
                    cells.patches.push(Patch { cell, spot: cells.spots.len(), area_m2: 0.0 });
                }
                cells.patches[patch].area_m2 += areas_m2[quarter];
                cells.spot_of_cell[quarter] = cells.spots.len() as u32;
                cells.spots.push(spot);
                cells.patch_of_spot.push(patch as u32);
            }
        }
        cells
    }

    /// The index of the spot under a local point.
    pub fn spot_at(&self, point: DVec2) -> Option<usize> {
        Some(self.spot_of_cell[self.grid.index_at(point)]).filter(|&spot| spot != NO_SPOT).map(|spot| spot as usize)
    }

    /// The index of the patch under a local point.
    pub fn patch_at(&self, point: DVec2) -> Option<usize> {
        self.spot_at(point).map(|spot| self.patch_of_spot[spot] as usize)
    }

    /// The indices of the spots in an area.
    pub fn spots_in(&self, area: &Region) -> Vec<usize> {
        let bounds = area.bounds();
        let [low, high] = [bounds.min, bounds.max].map(|corner| self.grid.cell(self.grid.index_at(corner)));
        let cells =
            (low.y..=high.y).flat_map(|row| (low.x..=high.x).map(move |column| row * self.grid.size.x + column));
        let spots = cells.map(|cell| self.spot_of_cell[cell as usize]).filter(|&spot| spot != NO_SPOT);
        spots.map(|spot| spot as usize).filter(|&spot| area.contains(self.spots[spot])).collect()
    }

    /// Like `within`, but stairs are also covered by what is drawn over or under them on the other floor that they join.
    pub fn reached_from(&self, coverage: &Coverage, site: &Site, zones: &[Named<Region>]) -> Vec<bool> {
        let (mut is_covered, covers) = (self.within(coverage, site, zones), covering(coverage, site, zones));
        for (piece, step) in site.stairs_pieces() {
            self.spots_in(&piece).into_iter().for_each(|spot| is_covered[spot] |= covers(self.spots[spot] + step));
        }
        is_covered
    }

    /// Whether each spot is covered. `zones` are all those of the scene.
    pub fn within(&self, coverage: &Coverage, site: &Site, zones: &[Named<Region>]) -> Vec<bool> {
        let covers = covering(coverage, site, zones);
        self.spots.iter().map(|&spot| covers(spot)).collect()
    }
}

/// A test of whether a local point is covered. `zones` are all those of the scene.
pub fn covering(coverage: &Coverage, site: &Site, zones: &[Named<Region>]) -> impl Fn(DVec2) -> bool {
    let own = Vec::from_iter(
        coverage.zones.iter().filter_map(|&zone| zones.get(zone)).map(|zone| (zone.shape.bounds(), &zone.shape)),
    );
    move |point| {
        coverage.floors.contains(&site.atlas.floor_at(point))
            || own.iter().any(|(bounds, zone)| bounds.distance(point) == 0.0 && zone.contains(point))
    }
}
