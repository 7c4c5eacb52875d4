//! GeoJSON: a geometry, a feature or a collection of features, in planar coordinates.

use geo::{Geometry, GeometryCollection, Polygon};
use geojson::GeoJson;

use crate::error::{Fault, Findings, excerpt};
use crate::scenario::Label;

pub fn parse(text: &str, label: &Label, _: &Findings) -> Result<Vec<Polygon>, Fault> {
    const REMEDY: &str = "export it again as GeoJSON, with polygons for the walkable ground";
    let document: GeoJson = serde_json::from_str(text).map_err(|error| {
        let problem = format!("the plan is not valid GeoJSON: {:.200}", error.to_string());
        label.place.at_line(error.line().max(1)).fault(problem, REMEDY)
    })?;
    let collection = GeometryCollection::try_from(&document)
        .map_err(|error| label.fault(format!("is not valid GeoJSON: {}", excerpt(&error.to_string())), REMEDY))?;
    let mut polygons = Vec::new();
    super::collect_polygons(Geometry::GeometryCollection(collection), label, &mut polygons)?;
    Ok(polygons)
}
