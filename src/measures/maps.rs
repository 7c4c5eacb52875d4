//! The maps of density, speed and other measures, computed from the sums in each cell.

use glam::DVec2;

use super::{Grid, Margin, Spent};
use crate::scenario::Bands;
use crate::site::Region;

/// Fruin's levels of service for walkways, each with its highest density per m2.
pub const LEVELS_OF_SERVICE: [(char, f64); 6] =
    [('A', 0.31), ('B', 0.43), ('C', 0.72), ('D', 1.08), ('E', 2.15), ('F', f64::INFINITY)];

impl Bands {
    /// Its name, as a scenario spells it.
    pub fn name(self) -> &'static str {
        ["walkway", "stairs", "queue"][self as usize]
    }

    /// The highest density of each level from A to E, per m2.
    pub(crate) fn bounds_per_m2(self) -> [f64; 5] {
        match self {
            Self::Walkway => std::array::from_fn(|level| LEVELS_OF_SERVICE[level].1),
            Self::Stairs => [0.54, 0.72, 1.08, 1.54, 2.69],
            Self::Queue => [0.83, 1.08, 1.54, 3.59, 5.38],
        }
    }

    /// The level of service at a density, from 0 for A to 5 for F.
    pub(crate) fn level(self, density_per_m2: f64) -> usize {
        self.bounds_per_m2().partition_point(|&highest| highest < density_per_m2)
    }
}

/// The fewest samples for which a cell has a crowd pressure.
/// The variance of fewer samples is noise, and would put the highest pressure where hardly anyone was.
const LEAST_FOR_VARIANCE: f64 = 5.0;

/// What was counted in one cell.
#[derive(Debug, Clone, Copy, Default)]
pub struct CellSums {
    pub spent: Spent,
    /// The number of times that a person was sampled in the cell.
    pub samples: f64,
    /// The sum of the samples' local densities, in people per m2.
    pub density: f64,
    /// The sum of the local velocities of the people who were sampled in the cell, in m/s.
    pub velocity: DVec2,
    /// The sum of the squares of the samples' local velocities, in m2/s2.
    pub squared_velocity: f64,
    pub peak_density: f64,
    /// How long someone was in congestion in the cell, in s.
    pub congested_s: f64,
    /// When congestion in the cell first began and last ended, in s.
    pub congested_span_s: [f64; 2],
    /// The time that people in the cell had others in contact, added up over those others, in s.
    pub contact_s: f64,
    /// The number of particles in the cell's air, integrated over time, in particle-seconds.
    pub particle_s: f64,
    /// The time that people spent in the cell while in the watched state, such as rioting, in s.
    pub watched_s: f64,
    pub fire: Margin,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    MeanDensity,
    PeakDensity,
    Speed,
    /// Fruin's level of service, from 1 for A to 6 for F.
    LevelOfService,
    Congestion,
    Pressure,
    Contacts,
    Airborne,
    Watched,
    Available,
    Required,
    Margin,
}

impl Layer {
    /// The layers that every run and recording has. Features add the other layers.
    pub const USUAL: [Self; 6] =
        [Self::MeanDensity, Self::PeakDensity, Self::Speed, Self::LevelOfService, Self::Congestion, Self::Pressure];
    /// The layers that a window has.
    pub const OF_WINDOW: [Self; 4] = [Self::MeanDensity, Self::PeakDensity, Self::Speed, Self::LevelOfService];
}

#[derive(Debug, Clone)]
pub struct Maps {
    pub grid: Grid,
    pub cells: Vec<CellSums>,
    pub walkable_m2: Vec<f64>,
    pub layers: Vec<Layer>,
    /// The levels of service that apply in each cell.
    pub bands: Vec<Bands>,
    /// The number of seeds that the required times cover.
    pub fire_seeds: u32,
    pub duration_s: f64,
    /// Whether they are of the run's window only.
    pub is_of_window: bool,
}

impl Maps {
    pub fn new(grid: Grid, cells: Vec<CellSums>, ground: &Region, duration_s: f64) -> Self {
        Self {
            grid,
            cells,
            is_of_window: false,
            walkable_m2: grid.walkable_areas(ground),
            layers: Layer::USUAL.into(),
            bands: vec![Bands::Walkway; grid.count()],
            fire_seeds: 1,
            duration_s,
        }
    }

    pub fn with(self, layers: Vec<Layer>) -> Self {
        Self { layers, ..self }
    }

    /// A layer's value in one cell. `None` off the walkable ground, for speed and level of service where nobody came,
    /// and for pressure where few people came.
    pub fn value(&self, layer: Layer, index: usize) -> Option<f64> {
        let (cell, area_m2) = (&self.cells[index], Some(self.walkable_m2[index]).filter(|&area| area > 0.0)?);
        let samples = || self.samples(index);
        match layer {
            Layer::MeanDensity => Some(cell.spent.time_s / (area_m2 * self.duration_s.max(1e-9))),
            Layer::PeakDensity => Some(samples().map_or(0.0, |sums| sums.peak_density)),
            Layer::Speed => cell.spent.speed_m_per_s(),
            Layer::LevelOfService => {
                samples().map(|sums| 1.0 + self.bands[index].level(sums.density / sums.samples) as f64)
            }
            Layer::Congestion => Some(cell.congested_s),
            Layer::Watched => Some(cell.watched_s),
            Layer::Available => cell.fire.available_s,
            Layer::Required => cell.fire.required_s,
            Layer::Margin => cell.fire.margin_s,
            Layer::Contacts => Some(cell.contact_s),
            Layer::Airborne => Some(cell.particle_s / (self.grid.cell_m.powi(2) * self.duration_s.max(1e-9))),
            Layer::Pressure => Some(cell).filter(|sums| sums.samples >= LEAST_FOR_VARIANCE).map(|sums| {
                let variance = sums.squared_velocity / sums.samples - (sums.velocity / sums.samples).length_squared();
                sums.density / sums.samples * variance.max(0.0)
            }),
        }
    }

    /// The sums over the people sampled in a cell. If people only crossed the cell between two sampling times, the
    /// densities are pooled from the cells around it. `None` if nobody came.
    fn samples(&self, index: usize) -> Option<CellSums> {
        let cell = self.cells[index];
        if cell.samples > 0.0 || cell.spent.time_s == 0.0 {
            return (cell.samples > 0.0).then_some(cell);
        }
        let pooled = self.grid.around(index).map(|near| &self.cells[near]).fold(cell, |sum, near| CellSums {
            samples: sum.samples + near.samples,
            density: sum.density + near.density,
            peak_density: sum.peak_density.max(near.peak_density),
            ..sum
        });
        (pooled.samples > 0.0).then_some(pooled)
    }
}
