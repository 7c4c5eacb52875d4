//! Plan files. Each format's module gives a drawing, which is then put in metres and repaired.

mod drawing;
mod dxf;
mod geojson;
mod projection;
mod repair;
mod shapefile;
mod vadere;
pub mod wkt;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use geo::Polygon;
use glam::DVec2;

pub use self::drawing::{Drawing, Form, Role, Shape};
pub use self::projection::{EARTH_RADIUS_M, Projection, utm_zone};
use super::lattice::show;
use crate::error::{Fault, Findings, Place};
use crate::scenario::{Area, Label, PlanFile, Spec};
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
    pub fn read(file: &PlanFile, folder: &Path, named: &Label, projection: &mut Projection) -> Result<Self, Fault> {
        let (path, mut repairs) = (folder.join(&file.name), Vec::new());
        let label = Label { place: Place::whole(path.display()), subject: "the plan".into() };
        let mut drawing = parse(file, &path, named, &label, &mut repairs)?;
        let vertices = drawing.shapes.iter().flat_map(Shape::points).count();
        if vertices > limits::VERTICES {
            return Err(label
                .fault(format!("has {vertices} vertices"), format!("simplify it to {} or fewer", limits::VERTICES)));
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
        projection.put_in_metres(&mut drawing, file, named, &mut repairs)?;
        let ground = repair::ground(&mut drawing, file.tolerance_m, &label, &mut repairs);
        Ok(Self { drawing, repairs, ground })
    }
}

fn parse(file: &PlanFile, path: &Path, named: &Label, label: &Label, notes: &mut Vec<Note>) -> Result<Drawing, Fault> {
    let name = file.name.to_lowercase();
    let unpacked = name.strip_suffix(".gz");
    let extension = unpacked.unwrap_or(&name).rsplit_once('.').map_or("", |(_, extension)| extension);

    let with_text = |parse: &dyn Fn(&str) -> Result<Drawing, Fault>| {
        let text = text::read_unpacked(path, &named.place, limits::FILE_BYTES)?;
        parse(&text).map(|drawing| Drawing { fingerprint: text, ..drawing })
    };
    if file.layers.is_some() && extension != "dxf" {
        return Err(named.fault("has no layers", "`layers` is for DXF; choose features with `where`"));
    }
    if !file.filter.is_empty() && ["wkt", "txt", "scenario"].contains(&extension) {
        return Err(named.fault("has no properties", "`where` is for GeoJSON, shapefiles and DXF"));
    }
    match extension {
        "wkt" | "txt" => with_text(&|text| wkt::parse_file(text, label)),
        "geojson" | "json" => with_text(&|text| geojson::parse(text, file, label)),
        "scenario" => with_text(&|text| vadere::parse(text, label)),
        "dxf" => dxf::parse(
            &text::read_bytes(text::open_unpacked(path), path, &named.place, limits::FILE_BYTES)?,
            file,
            label,
            notes,
        ),
        "shp" | "zip" if unpacked.is_none() => shapefile::read(path, extension == "zip", file, named, label),
        "dwg" => Err(named.fault("is not a plan format that Throng reads", "save it from the CAD program as DXF")),
        _ => Err(named.fault(
            "is not a plan format that Throng reads",
            "give a .wkt, .geojson, .dxf, .shp, .zip or .scenario file",
        )),
    }
}

fn fingerprint(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

/// Replaces each area that names a file by its polygons. Returns the files with their fingerprints, or `None` after a fault.
pub fn read_all(spec: &mut Spec, folder: &Path, findings: &Findings) -> Option<Vec<(PathBuf, String)>> {
    let mut projection = findings.keep(Projection::new(spec.crs.as_ref()))?;
    let (mut known, mut inputs) = (Vec::<(PlanFile, Option<Arc<[Polygon]>>)>::new(), Vec::new());
    for area in spec.areas_mut() {
        let Area::File(file) = &area.value else { continue };
        let index = known.iter().position(|(read, _)| read == file).unwrap_or_else(|| {
            let ground = findings.keep(Plan::read(file, folder, &area.label, &mut projection)).and_then(|plan| {
                if plan.repairs.len() > MOST_NOTES {
                    let problem = format!("needs {} repairs, of which {MOST_NOTES} are listed", plan.repairs.len());
                    findings
                        .warn(area.label.fault(problem, "`throng import` lists them all, and marks them in a picture"));
                }
                plan.repairs.into_iter().take(MOST_NOTES).for_each(|note| findings.warn(note.fault));
                inputs.push((folder.join(&file.name), plan.drawing.fingerprint));
                findings.keep(plan.ground.map_err(|note| note.fault))
            });
            known.push((file.clone(), ground.map(Into::into)));
            known.len() - 1
        });
        known[index].1.iter().for_each(|polygons| area.value = Area::Polygons(polygons.clone()));
    }
    known.iter().all(|(_, polygons)| polygons.is_some()).then_some(inputs)
}
