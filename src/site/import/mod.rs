//! Plan files. Each format's module gives a drawing, which is then put in metres and repaired.

mod drawing;
mod dxf;
mod geojson;
mod osm;
mod projection;
mod query;
mod repair;
mod shapefile;
mod town;
mod vadere;
pub mod wkt;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use geo::Polygon;
use glam::DVec2;

pub use self::drawing::{Drawing, Form, Role, Shape};
pub use self::projection::{EARTH_RADIUS_M, Globe, Projection, utm_zone};
pub use self::shapefile::with_companions;
pub use self::town::read_map;
use super::lattice::show;
use super::town::Surroundings;
use crate::error::{Fault, Findings, Place};
use crate::scenario::{Area, Home, Label, Origins, PlanFile, Spec};
use crate::{limits, text};

/// A run warns of this many repairs to one file. `throng import` lists them all.
const MOST_NOTES: usize = 8;

/// A repair or a fault, with its spot in metres.
#[derive(Debug, Clone)]
pub struct Note {
    pub fault: Fault,
    pub spot: Option<DVec2>,
}

/// A file that has been read and put in metres.
pub struct Plan {
    pub drawing: Drawing,
    pub repairs: Vec<Note>,
    /// The walkable ground, or why there is none.
    pub ground: Result<Vec<Polygon>, Note>,
    /// Whom its licence wants named.
    pub credit: Option<String>,
    /// Of a street map.
    pub surroundings: Option<Arc<Surroundings>>,
}

impl From<Fault> for Note {
    fn from(fault: Fault) -> Self {
        Self { fault, spot: None }
    }
}

impl Note {
    fn at(spot: DVec2, place: &Place, what: &str, remedy: &str) -> Self {
        Self { fault: place.fault(format!("{what} at {}", show(spot)), remedy), spot: Some(spot) }
    }
}

impl Plan {
    pub fn read(file: &PlanFile, folder: &Home, named: &Label, projection: &mut Projection) -> Result<Self, Fault> {
        let mut repairs = Vec::new();
        if file.is_osm() {
            let map = osm::read(file, &folder.join(&file.name), named, projection, &mut repairs)?;
            return Ok(town::plan_of(map, file.level, named, repairs));
        }
        let (mut drawing, label) = read_drawing(file, folder, named, projection, &mut repairs)?;
        file.width_m.into_iter().for_each(|width_m| town::widen_lines(&mut drawing, width_m, &label));
        let ground = repair::ground(&mut drawing, file.tolerance_m, &label, &mut repairs);
        Ok(Self { drawing, repairs, ground, credit: None, surroundings: None })
    }
}

/// In metres, and with the label by which to blame the file.
fn read_drawing(
    file: &PlanFile,
    folder: &Home,
    named: &Label,
    projection: &mut Projection,
    notes: &mut Vec<Note>,
) -> Result<(Drawing, Label), Fault> {
    let path = folder.join(&file.name);
    let label = Label { place: Place::whole(path.display()), subject: "the plan".into() };
    let mut drawing = parse(file, &path, named, &label, notes)?;
    let vertices = drawing.shapes.iter().flat_map(Shape::points).count();
    if vertices > limits::VERTICES {
        return Err(
            label.fault(format!("has {vertices} vertices"), format!("simplify it to {} or fewer", limits::VERTICES))
        );
    }
    if let Some(wild) = drawing
        .shapes
        .iter()
        .flat_map(Shape::points)
        .find(|point| !point.abs().cmple(DVec2::splat(1e3 * limits::COORDINATE)).all())
    {
        let problem = format!("has a coordinate of {:e}", wild.abs().max_element());
        return Err(label.fault(problem, format!("keep them within {} m", limits::COORDINATE)));
    }
    if vertices == 0 {
        return Err(
            label.fault("holds no polygon", "give at least one, such as POLYGON ((0 0, 20 0, 20 10, 0 10, 0 0))")
        );
    }
    projection.put_in_metres(&mut drawing, file, named, notes)?;
    Ok((drawing, label))
}

fn parse(file: &PlanFile, path: &Path, named: &Label, label: &Label, notes: &mut Vec<Note>) -> Result<Drawing, Fault> {
    let (extension, is_packed) = (&*file.extension(), file.name.to_lowercase().ends_with(".gz"));
    let with_text = |parse: &dyn Fn(&str) -> Result<Drawing, Fault>| {
        let text = text::read_unpacked(path, &named.place, limits::FILE_BYTES)?;
        parse(&text).map(|drawing| Drawing { fingerprint: text, ..drawing })
    };
    if file.layers.is_some() && extension != "dxf" {
        return Err(named.fault("has no layers", "`layers` is for DXF; choose features with `where`"));
    }
    if !file.filter.is_empty() && ["wkt", "txt", "scenario", "sql"].contains(&extension) {
        return Err(named.fault("has no properties", "`where` is for GeoJSON, shapefiles and DXF"));
    }
    if file.window.is_some() || file.level != 0 {
        return Err(named.fault("is not OpenStreetMap", "remove `box` and `level`"));
    }
    if file.width_m.is_some() && ["wkt", "txt", "scenario", "dxf"].contains(&extension) {
        return Err(
            named.fault("is not a format for centre lines", "give them as a shapefile, as GeoJSON or by a query")
        );
    }
    match extension {
        "sql" => query::run(&text::read(path, &named.place)?, file, label),
        "wkt" | "txt" => with_text(&|text| wkt::parse_file(text, label)),
        "geojson" | "json" => with_text(&|text| geojson::parse(text, file, label)),
        "scenario" => with_text(&|text| vadere::parse(text, label)),
        "dxf" => dxf::parse(
            &text::read_bytes(text::open_unpacked(path), path, &named.place, limits::FILE_BYTES)?,
            file,
            label,
            notes,
        ),
        "shp" | "zip" if !is_packed => shapefile::read(path, extension == "zip", file, named, label),
        "dwg" => Err(named.fault("is not a plan format that Throng reads", "save it from the CAD program as DXF")),
        _ => Err(named.fault(
            "is not a plan format that Throng reads",
            "give a .wkt, .geojson, .dxf, .shp, .zip, .osm, .pbf, .sql or .scenario file",
        )),
    }
}

fn fingerprint(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

/// Replaces each area that names a file by its polygons. Returns the files with their fingerprints, or `None` after a fault.
pub fn read_all(spec: &mut Spec, folder: &Home, findings: &Findings) -> Option<Vec<(PathBuf, String)>> {
    let mut projection = findings.keep(Projection::new(spec.crs.as_ref()))?;
    let (mut known, mut inputs) = (Vec::<(PlanFile, Option<Arc<[Polygon]>>)>::new(), Vec::new());
    let (mut credit, mut maps) = (None, Vec::new());
    for area in spec.areas_mut() {
        let Area::File(file) = &area.value else { continue };
        let index = known.iter().position(|(read, _)| read == &**file).unwrap_or_else(|| {
            let ground = findings.keep(Plan::read(file, folder, &area.label, &mut projection)).and_then(|plan| {
                warn_of(plan.repairs, &area.label, findings);
                credit = credit.take().or(plan.credit);
                inputs.push((folder.join(&file.name), plan.drawing.fingerprint));
                maps.extend(plan.surroundings.map(|around| (known.len(), around)));
                findings.keep(plan.ground.map_err(|note| note.fault))
            });
            known.push((PlanFile::clone(file), ground.map(Into::into)));
            known.len() - 1
        });
        known[index].1.iter().for_each(|polygons| area.value = Area::Polygons(polygons.clone()));
    }
    for floor in spec.building.floors.iter_mut().flat_map(|floor| &mut floor.value) {
        let Area::Polygons(plan) = &floor.plan.value else { continue };
        let is_plan = |file: usize| known[file].1.as_ref().is_some_and(|read| Arc::ptr_eq(read, plan));
        floor.surroundings = maps.iter().find(|(file, _)| is_plan(*file)).map(|(_, around)| around.clone());
    }
    spec.origins = Origins { crs: projection.in_use(), credit };
    known.iter().all(|(_, polygons)| polygons.is_some()).then_some(inputs)
}

pub fn warn_of(repairs: Vec<Note>, named: &Label, findings: &Findings) {
    if repairs.len() > MOST_NOTES {
        let problem = format!("needs {} repairs, of which {MOST_NOTES} are listed", repairs.len());
        findings.warn(named.fault(problem, "`throng import` lists them all, and marks them in a picture"));
    }
    repairs.into_iter().take(MOST_NOTES).for_each(|note| findings.warn(note.fault));
}
