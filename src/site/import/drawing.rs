//! What any plan file holds: shapes, each with what it stands for.

use geo::{CoordsIter, Geometry, LineString, Polygon};
use glam::DVec2;

use crate::error::{Fault, Place, excerpt, suggest};
use crate::scenario::Label;
use crate::site::geometry::{Rectangle, point};
use crate::text::folded;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Walkable,
    Obstacle,
    /// Its lines are walls, whether or not they close.
    Wall,
    Exit,
    Start,
    Waypoint,
    /// A line from a start to its exit.
    Journey,
    /// Stairs that are drawn flat.
    Steps,
}

#[derive(Debug, Clone)]
pub enum Form {
    Polygon(Polygon),
    Line(LineString),
}

#[derive(Debug, Clone)]
pub struct Shape {
    pub form: Form,
    pub role: Role,
    /// Where it stands in the file.
    pub place: Place,
    /// What the file calls it, which may be empty. Shapes of one name and role belong together.
    pub name: String,
    /// Whether it is part of a block, such as the symbol of a drain.
    pub is_symbol: bool,
    pub start: Start,
}

/// What a file says of the people of a start area.
#[derive(Debug, Clone, Default)]
pub struct Start {
    pub count: Option<u32>,
    pub rate_per_s: Option<f64>,
    pub from_s: f64,
    /// The names of the shapes that they visit, in order.
    pub targets: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Drawing {
    pub shapes: Vec<Shape>,
    /// What the file says of its coordinates.
    pub unit_m: Option<f64>,
    pub crs: Option<String>,
    /// Whether outlines may be in pieces, and one within another is a hole.
    pub is_linework: bool,
    /// Whether lines are the middles of paths.
    pub takes_lines: bool,
    /// For the hash of the inputs.
    pub fingerprint: String,
}

impl Shape {
    pub fn new(form: Form, role: Role, place: &Place) -> Self {
        Self { form, role, place: place.clone(), name: String::new(), is_symbol: false, start: Start::default() }
    }

    pub fn lines(&self) -> Vec<&LineString> {
        match &self.form {
            Form::Polygon(polygon) => std::iter::once(polygon.exterior()).chain(polygon.interiors()).collect(),
            Form::Line(line) => vec![line],
        }
    }

    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        self.lines().into_iter().flat_map(LineString::coords_iter).map(point)
    }
}

impl Drawing {
    /// Flattens collections. Points mark nothing that matters; lines may be walls, so they are refused.
    pub fn add(&mut self, geometry: Geometry, role: Role, label: &Label) -> Result<(), Fault> {
        match geometry {
            Geometry::Polygon(polygon) => self.shapes.push(Shape::new(Form::Polygon(polygon), role, &label.place)),
            Geometry::MultiPolygon(several) => {
                several.into_iter().try_for_each(|one| self.add(one.into(), role, label))?
            }
            Geometry::GeometryCollection(parts) => {
                parts.into_iter().try_for_each(|part| self.add(part, role, label))?
            }
            Geometry::Point(_) | Geometry::MultiPoint(_) => {}
            Geometry::MultiLineString(several) if self.takes_lines => {
                several.into_iter().try_for_each(|one| self.add(one.into(), role, label))?
            }
            Geometry::LineString(line) if role == Role::Journey || self.takes_lines => {
                self.shapes.push(Shape::new(Form::Line(line), role, &label.place))
            }
            line => {
                if let Some(start) = line.coords_iter().next() {
                    return Err(label.fault(
                        format!("holds a line at ({}, {}), which has no area", start.x, start.y),
                        "give polygons only; draw a wall as a hole or an obstacle with some thickness, and give centre lines a `width`",
                    ));
                }
            }
        }
        Ok(())
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().filter(move |shape| shape.role == role)
    }

    pub fn polygons(&self, role: Role) -> impl Iterator<Item = &Polygon> {
        self.with_role(role)
            .filter_map(|shape| if let Form::Polygon(polygon) = &shape.form { Some(polygon) } else { None })
    }

    pub fn bounds(&self) -> Rectangle {
        Rectangle::around(self.shapes.iter().flat_map(Shape::points))
    }
}

/// A feature's properties as text.
pub type Properties = Vec<(String, String)>;

/// Which features pass a scenario's `where`. Letter case does not count, and numbers go by their value.
pub fn select(features: &[Properties], filter: &[(String, Vec<String>)], label: &Label) -> Result<Vec<bool>, Fault> {
    let is_alike = |a: &str, b: &str| folded(a) == folded(b) || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a));
    fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
        texts.map(|text| excerpt(text)).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
    let mut passes = vec![true; features.len()];
    for (property, wanted) in filter {
        let values = features
            .iter()
            .map(|feature| feature.iter().find(|(key, _)| is_alike(key, property)).map(|(_, value)| value));
        let values: Vec<_> = values.collect();
        if values.iter().all(Option::is_none) {
            let known = distinct(features.iter().flatten().map(|(key, _)| key));
            return Err(label.fault(format!("has no property `{}`", excerpt(property)), suggest(property, &known)));
        }
        if let Some(absent) = wanted.iter().find(|wanted| !values.iter().flatten().any(|value| is_alike(value, wanted)))
        {
            let problem = format!("has nothing whose `{}` is \"{}\"", excerpt(property), excerpt(absent));
            return Err(label.fault(problem, suggest(absent, &distinct(values.iter().flatten().copied()))));
        }
        for (passes, value) in passes.iter_mut().zip(values) {
            *passes &= value.is_some_and(|value| wanted.iter().any(|wanted| is_alike(value, wanted)));
        }
    }
    Ok(passes)
}
