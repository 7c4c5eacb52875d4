//! The parts of a city's picture that do not change with time.

use std::sync::Arc;

use geo::{BooleanOps, Intersects, MapCoords, Polygon};
use glam::DVec2;

use super::look::Colouring;
use crate::city::City;
use crate::city::results::pictures::{ACTIVITY_KINDS, STAGE_KINDS};
use crate::error::{Diagnostics, Result};
use crate::geometry::{coord, point};
use crate::measures::Setting;
use crate::scenario::{Area, Building, Floor, Labelled};
use crate::site::{FloorContext, Named, Region, Site};

pub struct Cityscape {
    pub city: Arc<City>,
    /// A bare rectangle around the map, which gives the camera its bounds and its origin.
    pub site: Site,
    safe_zones: Vec<Named<Region>>,
}

impl Cityscape {
    pub fn new(city: Arc<City>) -> Result<Self> {
        let (bounds, diagnostics) = (city.network.map.bounds(), Diagnostics::default());
        let plan = Labelled { value: Area::Rectangle([bounds.min, bounds.max]), label: city.spec.label.clone() };
        let context = FloorContext { indoors: None, surroundings: Some(city.network.map.surroundings().into()) };
        let site = Site::load(&Building::of(Floor::bare(plan)), &[context], &[], &diagnostics);
        let mut scape = Self { site: diagnostics.conclude(site)?.0, city, safe_zones: Vec::new() };
        let zones = scape.city.safety.iter().flat_map(|safety| &safety.zones).filter_map(|zone| scape.region(zone));
        scape.safe_zones = zones.map(|shape| Named { name: "safe".into(), shape }).collect();
        Ok(scape)
    }

    /// The part of an area that is on the map, in local coordinates.
    pub fn region(&self, area: &Polygon) -> Option<Region> {
        Region::new(
            area.intersection(&self.city.network.map.frame)
                .map_coords(|corner| coord(self.site.local(point(corner), None))),
        )
    }

    /// Whether a local point lies in a building.
    pub fn is_built_over(&self, local: DVec2) -> bool {
        let place = coord(self.site.atlas.origin(0).in_plan(local));
        self.site.floors[0]
            .surroundings
            .iter()
            .flat_map(|around| &around.buildings)
            .any(|(area, _)| area.intersects(&place))
    }

    pub fn setting(&self) -> Setting<'_> {
        let (available_s, crowds, profiles) = Default::default();
        Setting {
            exit_widths_m: Vec::new(),
            trains: Vec::new(),
            one_ways: Vec::new(),
            site: &self.site,
            exits: &self.safe_zones,
            lines: &[],
            zones: &[],
            rooms: &[],
            doors: &[],
            services: &[],
            places: &[],
            refuges: &[],
            closures: Default::default(),
            available_s,
            crowds,
            profiles,
            ids: &[],
            crs: None,
        }
    }

    /// The ways of colouring people that are meaningful for this city.
    pub fn colourings(&self) -> Vec<Colouring> {
        let spec = &self.city.spec;
        let all = [
            (Colouring::State, true),
            (Colouring::Speed, true),
            (Colouring::Mode, true),
            (Colouring::Outlier, spec.outliers.is_some()),
            (Colouring::Health, spec.contagion.is_some()),
            (Colouring::Community, spec.friends.is_some()),
        ];
        all.into_iter().filter_map(|(colouring, tells)| tells.then_some(colouring)).collect()
    }

    /// The stages of the epidemic or rumour if `are_stages`, or else the activities. Each comes with its number, its
    /// name and its colour's index.
    pub fn classes(&self, are_stages: bool) -> Vec<(usize, &'static str, usize)> {
        match self.city.spec.contagion.as_ref().filter(|_| are_stages) {
            Some(contagion) => contagion.stages().map(|(stage, name)| (stage, name, STAGE_KINDS[stage])).collect(),
            None => self
                .city
                .activities()
                .into_iter()
                .map(|one| (one as usize, one.name(), ACTIVITY_KINDS[one as usize]))
                .collect(),
        }
    }
}
