//! Maps of how much more or less crowded each variant of an ensemble is than the first.

use std::fs;
use std::sync::Arc;

use glam::DVec2;

use super::ensemble::EnsembleSummary;
use super::folder::Folder;
use super::picture::difference_map;
use super::results::Results;
use crate::error::{Result, Writing, excerpt};
use crate::measures::{Grid, Maps};
use crate::scene::World;
use crate::site::Site;

/// How much one run used each cell of its maps.
#[derive(Clone)]
pub struct Occupancy {
    site: Arc<Site>,
    grid: Grid,
    /// The time that people spent on each m2, in s, pooled with the cells around to take the chance out.
    time_s_per_m2: Vec<f32>,
    /// The length of the window that this is of, in s. `None` if it is of the whole run.
    window_s: Option<f64>,
}

impl Occupancy {
    pub fn of(world: &World, whole: &Maps, window: Option<&Maps>) -> Self {
        let maps = window.unwrap_or(whole);
        let pooled = |cell: usize| {
            let [time_s, area_m2] = maps
                .grid
                .around(cell)
                .fold([0.0; 2], |sum, near| [sum[0] + maps.cells[near].spent.time_s, sum[1] + maps.walkable_m2[near]]);
            if maps.walkable_m2[cell] > 0.0 { (time_s / area_m2) as f32 } else { 0.0 }
        };
        let time_s_per_m2 = (0..maps.cells.len()).map(pooled).collect();
        Self { site: world.site.clone(), grid: maps.grid, time_s_per_m2, window_s: window.map(|maps| maps.duration_s) }
    }

    /// The mean density in the window, or else the time spent on each m2, at a point of the plan.
    fn at(&self, point: DVec2, floor: Option<&str>, is_density: bool) -> f64 {
        let local = self.site.local(point, floor);
        let is_on_map = self.site.bounds.distance(local) == 0.0
            && self.site.floor_name(local).is_none_or(|own| floor.is_none_or(|floor| floor == own));
        let time_s = if is_on_map { self.time_s_per_m2[self.grid.index_at(local)].into() } else { 0.0 };
        time_s / self.window_s.filter(|_| is_density).map_or(1.0, |window_s| window_s.max(1.0))
    }
}

/// For each variant that gets a map, and the first, the occupancy of its first few seeds. That of the ensemble's very first
/// run comes last, and is missing here.
#[derive(Default)]
pub struct Differences(pub Vec<Vec<Occupancy>>);

impl Differences {
    /// The most variants that are mapped, with the first, and the most seeds of each.
    pub const MOST_VARIANTS: usize = 4;
    pub const MOST_SEEDS: u32 = 5;

    /// The name of the map of the variant with this index.
    pub fn file_name(variant: usize) -> String {
        format!("map-difference-{}.png", variant + 1)
    }

    /// Writes the maps on the plan of the `first` run, and returns them as PNG.
    pub fn write(
        &self,
        first: Occupancy,
        all: &EnsembleSummary,
        results: &Results<'_>,
        folder: &mut Folder,
    ) -> Result<Vec<Vec<u8>>> {
        let Some((base, others)) = self.0.split_first() else { return Ok(Vec::new()) };
        let (base, site, grid) = ([&[first][..], base].concat(), results.setting.site, results.maps.grid);
        let is_density = base.iter().chain(others.iter().flatten()).all(|run| run.window_s.is_some());
        let (title, least_scale) = if is_density {
            ("Difference in mean density in the window, per m²", 0.2)
        } else {
            ("Difference in time spent, s per m²", 5.0)
        };
        let map = |(variant, runs): (usize, &Vec<Occupancy>)| {
            let difference = |cell: usize| {
                let centre = grid.rectangle(cell).centre();
                let (point, floor) = (site.origin_at(centre).in_plan(centre), site.floor_name(centre));
                let mean = |runs: &[Occupancy]| {
                    runs.iter().map(|run| run.at(point, floor, is_density)).sum::<f64>() / runs.len() as f64
                };
                mean(runs) - mean(&base)
            };
            let [own, base_name] = [variant, 0].map(|index| excerpt(&all.variants[index].name()));
            let seeds = if runs.len() == 1 { "one seed".into() } else { format!("the mean of {} seeds", runs.len()) };
            let subtitle = format!("{own} less {base_name}, in {seeds}. Red is more crowded, and blue less.");
            let png = difference_map(
                results,
                [title, &subtitle],
                &Vec::from_iter((0..grid.count()).map(difference)),
                least_scale,
            );
            let path = folder.stage(&Self::file_name(variant))?;
            fs::write(&path, &png).writing(&path).map(|()| png)
        };
        (1..).zip(others).map(map).collect()
    }
}
