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
    /// The time that people spent on each m2 over the whole run, in s.
    whole: Vec<f32>,
    /// The same in its window, and that window's length in s. `None` if it has none, or that is the whole run.
    window: Option<(Vec<f32>, f64)>,
}

/// The time spent on each m2 of each cell, in s, pooled with the cells around to take the chance out.
fn pooled(maps: &Maps) -> Vec<f32> {
    let of_cell = |cell: usize| {
        let add =
            |sum: [f64; 2], near: usize| [sum[0] + maps.cells[near].spent.time_s, sum[1] + maps.walkable_m2[near]];
        let [time_s, area_m2] = maps.grid.around(cell).fold([0.0; 2], add);
        if maps.walkable_m2[cell] > 0.0 { (time_s / area_m2) as f32 } else { 0.0 }
    };
    (0..maps.cells.len()).map(of_cell).collect()
}

impl Occupancy {
    pub fn of(world: &World, whole: &Maps, window: Option<&Maps>) -> Self {
        let window = window.filter(|maps| maps.duration_s > 0.0 && maps.duration_s < whole.duration_s - 0.5);
        let window = window.map(|maps| (pooled(maps), maps.duration_s));
        Self { site: world.site.clone(), grid: whole.grid, whole: pooled(whole), window }
    }

    fn window_s(&self) -> Option<f64> {
        self.window.as_ref().map(|&(_, length_s)| length_s)
    }

    /// The mean density in the window, or else the time spent on each m2, at a point of the plan.
    fn at(&self, point: DVec2, floor: Option<&str>, is_density: bool) -> f64 {
        let local = self.site.local(point, floor);
        let is_on_map = self.site.bounds.distance(local) == 0.0
            && self.site.floor_name(local).is_none_or(|own| floor.is_none_or(|floor| floor == own));
        match &self.window {
            _ if !is_on_map => 0.0,
            Some((cells, length_s)) if is_density => f64::from(cells[self.grid.index_at(local)]) / length_s,
            _ => self.whole[self.grid.index_at(local)].into(),
        }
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
        // Windows of different lengths would flatter the longer one.
        let is_alike =
            |run: &Occupancy| run.window_s().zip(base[0].window_s()).is_some_and(|(a, b)| (a - b).abs() < 0.5);
        let is_density = base.iter().chain(others.iter().flatten()).all(is_alike);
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
