//! Which of Fruin's bands apply where: those of walkways, of stairs or of queues.

use geo::Buffer;

use super::{Pace, Surface, World};
use crate::measures::Grid;
use crate::scenario::{Bands, Conditions};
use crate::site::Region;

/// How far from a service the ground counts as its queue, in m.
const QUEUE_REACH_M: f64 = 3.0;

impl World {
    /// The ground that is no walkway. A later piece overrules an earlier one.
    fn banded_ground(&self) -> Vec<(Bands, Region)> {
        let (spec, conditions) = (&*self.spec, Conditions::at_start(&self.spec));
        let stops = spec.stops.iter().zip(&self.elements.stops).filter(|(stop, _)| stop.stand().is_none());
        let stops = stops.filter_map(|(stop, placed)| match stop.is_service() {
            true => Region::new(placed.shape.shape.buffer(QUEUE_REACH_M)),
            false => Some(placed.shape.clone()),
        });
        let approaches =
            spec.building.gate_lines.iter().filter_map(|line| self.site.clip(&line.approach, line.floor).ok());
        let platforms = spec.trains.iter().map(|train| self.elements.zones[train.platform].shape.clone());
        let queues = stops.chain(approaches).chain(platforms).map(|region| (Bands::Queue, region));
        let surfaces = self.elements.surfaces.iter().filter_map(|(surface, region)| {
            let bands = match (self.walking_on(*surface, &conditions).pace, surface) {
                (Pace::Steps(_) | Pace::Aisle { .. } | Pace::Landing, _) => Bands::Stairs,
                (Pace::Brisk | Pace::Belt { .. } | Pace::Edging(_), _) | (_, Surface::Cabin { .. }) => Bands::Queue,
                (Pace::Shares(_) | Pace::Passage(_), _) => return None,
            };
            Some((bands, region.clone()))
        });
        let platform = |index: &usize| spec.trains.iter().any(|train| train.platform == *index);
        let zones = (0..spec.zones.len()).filter(|index| !platform(index));
        let zones = zones.filter_map(|zone| Some((spec.zones[zone].bands?, self.elements.zones[zone].shape.clone())));
        queues.chain(surfaces).chain(zones).collect()
    }

    /// The bands of each cell of a grid.
    pub(crate) fn bands(&self, grid: Grid) -> Vec<Bands> {
        let mut cells = vec![Bands::Walkway; grid.count()];
        for (bands, region) in self.banded_ground() {
            grid.cells_in(&region).for_each(|cell| cells[cell] = bands);
        }
        cells
    }

    /// The bands of each zone: those that it names, or else those of most of its ground.
    pub(crate) fn zone_bands(&self) -> Vec<Bands> {
        let grid = Grid::over(self.site.bounds);
        let cells = self.bands(grid);
        let commonest = |region: &Region| {
            let mut counts = [Bands::Queue, Bands::Stairs, Bands::Walkway].map(|bands| (0, bands));
            grid.cells_in(region).for_each(|cell| {
                counts.iter_mut().for_each(|(count, bands)| *count += u32::from(*bands == cells[cell]))
            });
            counts.into_iter().max_by_key(|&(count, _)| count).map_or(Bands::Walkway, |(_, bands)| bands)
        };
        self.spec
            .zones
            .iter()
            .zip(&self.elements.zones)
            .map(|(zone, placed)| zone.bands.unwrap_or_else(|| commonest(&placed.shape)))
            .collect()
    }
}
