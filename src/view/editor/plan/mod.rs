//! The scenario as things on floors. It is read from the text without checking, so that a scenario with faults can be
//! drawn and mended.

mod masonry;
mod part;
mod reading;
mod shape;
mod snap;
mod sources;
mod wall_spot;

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

pub use self::masonry::{DoorGap, Masonry};
pub use self::part::{Form, Grip, Part, numbers_value, read_point, tidy};
pub use self::shape::{Polyline, Shape, overlap};
pub use self::snap::{Snap, Snapper};
pub use self::sources::{LAYER_ROLES, Layer, Source, Sources, Wanted};
pub use self::wall_spot::WallSpot;
use crate::geometry::{Rectangle, Segment};
use crate::scenario::document::Address;
use crate::site::outline;

/// One storey. A table with `repeat` gives several.
pub struct Floor {
    pub name: String,
    /// The name of its table.
    pub family: String,
    pub address: Address,
    pub elevation_m: f64,
    /// Its plan file, once that is read.
    pub source: Option<Arc<Source>>,
}

/// A table that lies on floors, or an obstacle or a void.
#[derive(Clone)]
pub struct Element {
    pub address: Address,
    /// The key of the list that it is in, such as "exits".
    pub list: &'static str,
    pub name: String,
    /// Indices into [`Plan::floors`].
    pub floors: Vec<usize>,
    pub parts: Vec<Part>,
    /// The ground between the parts of stairs.
    pub body: Option<Arc<Shape>>,
}

#[derive(Default)]
pub struct Plan {
    /// From the lowest up.
    pub floors: Vec<Floor>,
    pub elements: Vec<Element>,
    pub wanted: Wanted,
    indices: FxHashMap<Address, usize>,
}

impl Element {
    pub fn is_solid(&self) -> bool {
        matches!(self.list, "obstacles" | "voids")
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.body.iter().chain(self.parts.iter().map(|part| &part.shape)).map(|shape| &**shape)
    }

    /// Stairs that turn do not fill their body, which then only serves to hit them.
    pub fn drawn_shapes(&self) -> impl Iterator<Item = &Shape> {
        self.shapes().skip(usize::from(self.body.is_some() && self.parts.len() > 2))
    }

    /// They are empty, with `min` above `max`, if it has no shape.
    pub fn bounds(&self) -> Rectangle {
        self.shapes().map(|shape| shape.bounds).fold(Rectangle::around([]), Rectangle::joined)
    }

    /// The line across a door or an exit, as it is drawn.
    pub fn opening(&self) -> Option<Segment> {
        match (self.list, &self.parts[..]) {
            ("doors", &[Part { form: Form::Line([a, b]), .. }]) => (a != b).then_some(Segment { a, b }),
            ("exits", [part]) => (part.shape.area_m2() > 0.0).then(|| outline::long_axis(&part.shape.polygons).0),
            _ => None,
        }
    }

    pub fn can_move(&self) -> bool {
        !self.parts.is_empty() && self.parts.iter().all(|part| part.form != Form::Fixed)
    }

    /// The element with other forms, one for each part.
    pub fn with_forms(&self, forms: impl IntoIterator<Item = Form>) -> Self {
        let part = |(old, form): (&Part, Form)| match form {
            Form::Fixed => old.clone(),
            form => Part { shape: form.shape().into(), form, ..old.clone() },
        };
        let parts = Vec::from_iter(self.parts.iter().zip(forms).map(part));
        Self { body: self.body.as_ref().map(|_| reading::hull(&parts)), parts, ..self.clone() }
    }

    pub fn moved(&self, shift: DVec2) -> Self {
        self.with_forms(self.parts.iter().map(|part| part.form.mapped(|spot| spot + shift)))
    }
}

impl Plan {
    pub fn element(&self, address: &Address) -> Option<&Element> {
        self.indices.get(address).map(|&index| &self.elements[index])
    }

    /// The innermost element that holds a value.
    pub fn element_around(&self, address: &Address) -> Option<&Element> {
        (1..=address.0.len()).rev().find_map(|end| self.element(&Address(address.0[..end].into())))
    }

    pub fn on(&self, floor: usize) -> impl Iterator<Item = &Element> + Clone {
        self.elements.iter().filter(move |element| element.floors.contains(&floor))
    }

    pub fn has(&self, list: &str) -> bool {
        self.elements.iter().any(|element| element.list == list)
    }

    /// The floor's own area or file.
    pub fn ground(&self, floor: usize) -> Option<&Part> {
        self.element(&self.floors.get(floor)?.address)?.parts.first()
    }

    /// `None` if nothing is drawn on the floor.
    pub fn bounds(&self, floor: usize) -> Option<Rectangle> {
        let linework = self.floors.get(floor)?.source.iter().filter(|source| source.ground.lines.is_empty());
        let all = self.on(floor).map(Element::bounds).chain(linework.map(|source| source.linework.bounds));
        all.reduce(Rectangle::joined).filter(|bounds| bounds.min.is_finite())
    }

    /// The element that a click means. Lines and small things win over the large areas that they lie in, and a floor is
    /// hit only on its outline.
    pub fn hit(&self, floor: usize, spot: DVec2, reach_m: f64) -> Option<&Element> {
        let size_m2 = |element: &Element| {
            let is_hit = |shape: &&Shape| {
                (element.list != "floors" && shape.contains(spot)) || shape.distance(spot, reach_m).is_some()
            };
            element.shapes().filter(is_hit).map(Shape::area_m2).reduce(f64::min)
        };
        let near = self.on(floor).filter(|element| overlap(element.bounds(), Rectangle::around([spot]).grown(reach_m)));
        let is_floor = |element: &Element| element.list == "floors";
        let hits = near.filter_map(|element| Some(((is_floor(element), size_m2(element)?), element)));
        hits.reduce(|best, other| if other.0 <= best.0 { other } else { best }).map(|(_, element)| element)
    }
}
