//! GeoJSON: a geometry, a feature or a collection of features.

use geo::Geometry;
use geojson::{Feature, GeoJson};
use serde_json::Value;

use super::drawing::{Properties, select};
use super::{Drawing, Role};
use crate::error::{Fault, excerpt};
use crate::scenario::{Label, PlanFile};

const REMEDY: &str = "export it again as GeoJSON, with polygons for the walkable ground";

pub fn parse(text: &str, file: &PlanFile, label: &Label) -> Result<Drawing, Fault> {
    let document: GeoJson = serde_json::from_str(text).map_err(|error| {
        let problem = format!("the plan is not valid GeoJSON: {:.200}", error.to_string());
        label.place.at_line(error.line().max(1)).fault(problem, REMEDY)
    })?;
    let (members, features) = match document {
        GeoJson::FeatureCollection(collection) => (collection.foreign_members, collection.features),
        GeoJson::Feature(feature) => (feature.foreign_members.clone(), vec![feature]),
        GeoJson::Geometry(geometry) => (geometry.foreign_members.clone(), vec![geometry.into()]),
    };
    // The standard has dropped this member, but programs still write it.
    let crs = members.and_then(|members| Some(members.get("crs")?.pointer("/properties/name")?.as_str()?.into()));
    let mut drawing = Drawing { crs, takes_lines: file.width_m.is_some(), ..Drawing::default() };
    let passes = select(&features.iter().map(properties).collect::<Vec<_>>(), &file.filter, label)?;
    for geometry in features.into_iter().zip(passes).filter_map(|(feature, passes)| feature.geometry.filter(|_| passes))
    {
        let invalid = |error: geojson::Error| {
            label.fault(format!("is not valid GeoJSON: {}", excerpt(&error.to_string())), REMEDY)
        };
        drawing.add(Geometry::try_from(geometry).map_err(invalid)?, Role::Walkable, label)?;
    }
    Ok(drawing)
}

fn properties(feature: &Feature) -> Properties {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    feature.properties.iter().flatten().map(|(key, value)| (key.clone(), text(value))).collect()
}
