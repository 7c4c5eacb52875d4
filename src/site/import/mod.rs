//! Plan files, one module per format. Each gives polygons in the file's own coordinates.

mod geojson;
pub mod wkt;

use std::path::Path;

use geo::{Geometry, Polygon};

use crate::error::{Fault, Findings, Place};
use crate::scenario::Label;
use crate::text;

/// A plan file's text and polygons.
pub struct PlanFile {
    pub text: String,
    pub label: Label,
    pub polygons: Vec<Polygon>,
}

pub fn read(path: &Path, named_at: &Label, findings: &Findings) -> Result<PlanFile, Fault> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let parse = match extension.as_str() {
        "wkt" | "txt" => wkt::parse_file,
        "geojson" | "json" => geojson::parse,
        _ => return Err(named_at.fault("is not a plan format that Throng reads", "give a .wkt or .geojson file")),
    };
    let text = text::read(path, &named_at.place)?;
    let label = Label { place: Place::whole(path.display()), subject: "the plan".into() };
    let polygons = parse(&text, &label, findings)?;
    Ok(PlanFile { text, label, polygons })
}

/// Flattens collections. Points mark nothing that matters; lines may be walls, so they are refused.
fn collect_polygons(geometry: Geometry, label: &Label, polygons: &mut Vec<Polygon>) -> Result<(), Fault> {
    use geo::CoordsIter;
    match geometry {
        Geometry::Polygon(polygon) => polygons.push(polygon),
        Geometry::MultiPolygon(several) => polygons.extend(several),
        Geometry::GeometryCollection(collection) => {
            for part in collection {
                collect_polygons(part, label, polygons)?;
            }
        }
        Geometry::Point(_) | Geometry::MultiPoint(_) => {}
        line => {
            if let Some(start) = line.coords_iter().next() {
                return Err(label.fault(
                    format!("holds a line at ({}, {}), which has no area", start.x, start.y),
                    "give polygons only; draw a wall as a hole or an obstacle with some thickness",
                ));
            }
        }
    }
    Ok(())
}
