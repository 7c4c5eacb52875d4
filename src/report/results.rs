//! All that is known of a run or a recording, and the result files that runs and recordings both get.

use std::fs;

use glam::DVec2;
use rayon::prelude::*;

use super::folder::Folder;
use super::grids::ascii_grid;
use super::replay::Replay;
use super::trails::Trails;
use super::{picture, tables};
use crate::engine::{Agent, Stuck};
use crate::error::{Result, Writing};
use crate::import::projection_file;
use crate::measures::{Jam, Layer, Maps, Measures, Setting};

pub struct Results<'a> {
    pub setting: Setting<'a>,
    pub measures: &'a Measures,
    pub maps: &'a Maps,
    pub jams: &'a [Jam],
    pub trails: &'a Trails,
    pub replay: &'a Replay,
    /// Pictures of a fire's smoke over the grid of the maps, as PNG, each with its time in s.
    pub smoke: &'a [(f64, Vec<u8>)],
    /// The agents who are still inside at the end.
    pub present: &'a [Agent],
    /// The people who are stuck at the end.
    pub stuck: &'a [Stuck],
    /// The user's name for the scenario or the recording, which may be empty.
    pub name: &'a str,
    pub headline: String,
    /// The source of the results, as the pictures state it, such as "Model walker, seed 1".
    pub provenance: String,
}

/// The overview and the maps, as PNG.
pub struct Pictures {
    pub overview: Vec<u8>,
    pub maps: Vec<(Layer, Vec<u8>)>,
}

type TableWriter = fn(&std::path::Path, &Results<'_>) -> Result<()>;

const TABLES: [(&str, TableWriter); 4] = [
    ("people.csv", tables::write_people),
    ("counts.csv", tables::write_counts),
    ("zones.csv", tables::write_zones),
    ("maps.csv", tables::write_maps),
];
const OVERVIEW: &str = "overview.png";

fn map_file(layer: Layer, extension: &str) -> String {
    format!("map-{}.{extension}", layer.style().name)
}

const WINDOW_TABLE: &str = "window-maps.csv";

fn window_file(layer: Layer) -> String {
    format!("window-{}", map_file(layer, "png"))
}

impl Results<'_> {
    /// The names of the files that [`Self::write_window`] writes.
    pub fn window_file_names() -> impl Iterator<Item = String> {
        Layer::OF_WINDOW.map(window_file).into_iter().chain([WINDOW_TABLE.into()])
    }

    /// Writes the table and the pictures of a window's `maps`. `label` says which time they are of.
    pub fn write_window(&self, maps: &Maps, label: &str, folder: &Folder) -> Result<Vec<(Layer, Vec<u8>)>> {
        let provenance = format!("{}, in {label}", self.provenance);
        let own = Results { maps, provenance, setting: self.setting.clone(), headline: String::new(), ..*self };
        tables::write_maps(&folder.staged(WINDOW_TABLE), &own)?;
        let map = |layer: Layer| {
            let (path, png) = (folder.staged(&window_file(layer)), picture::map(&own, layer));
            fs::write(&path, &png).writing(&path).map(|()| (layer, png))
        };
        Layer::OF_WINDOW.into_par_iter().map(map).collect()
    }

    /// The names of the files that [`Self::write`] writes, which must be staged.
    pub fn file_names<'a>(setting: &Setting<'_>, layers: &'a [Layer]) -> impl Iterator<Item = String> + use<'a> {
        // An ESRI ASCII grid cannot hold several floors, so such a site has its map values only in `maps.csv`.
        let extensions = match setting.crs {
            _ if setting.site.has_several_floors() => &["png"][..],
            None => &["png", "asc"],
            Some(_) => &["png", "asc", "prj"],
        };
        let maps = layers.iter().flat_map(|&layer| extensions.iter().map(move |extension| map_file(layer, extension)));
        TABLES.map(|(name, _)| name).into_iter().chain([OVERVIEW]).map(String::from).chain(maps)
    }

    /// Writes the tables, the grids and the pictures.
    pub fn write(&self, folder: &Folder) -> Result<Pictures> {
        let save = |name: &str, bytes: Vec<u8>| {
            fs::write(folder.staged(name), &bytes).writing(&folder.staged(name)).map(|()| bytes)
        };
        let projection = self.setting.crs.and_then(projection_file);
        let map = |layer| {
            if !self.setting.site.has_several_floors() {
                save(
                    &map_file(layer, "asc"),
                    ascii_grid(self, layer, projection.as_ref().map_or(1.0, |(_, unit_m)| *unit_m)).into(),
                )?;
                projection
                    .iter()
                    .try_for_each(|(wkt, _)| save(&map_file(layer, "prj"), wkt.clone().into()).map(drop))?;
            }
            save(&map_file(layer, "png"), picture::map(self, layer)).map(|png| (layer, png))
        };
        let ((tables, overview), maps) = rayon::join(
            || {
                let tables = TABLES.into_par_iter().try_for_each(|(name, write)| write(&folder.staged(name), self));
                (tables, save(OVERVIEW, picture::overview(self)))
            },
            || self.maps.layers.par_iter().copied().map(map).collect::<Result<_>>(),
        );
        tables.and(Ok(Pictures { overview: overview?, maps: maps? }))
    }

    /// Converts a point in the plan's coordinates, on the named floor, to local metres.
    pub fn local(&self, x: f64, y: f64, floor: &Option<String>) -> DVec2 {
        self.setting.site.local(DVec2::new(x, y), floor.as_deref())
    }
}
