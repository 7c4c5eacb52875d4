//! OpenStreetMap's elements, as its two file formats hold them.

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::tags::Tags;
use crate::error::Fault;
use crate::limits;
use crate::scenario::Label;
use crate::site::geometry::Rectangle;

/// Nodes up to so many degrees outside the box are kept, for the ways and outlines that cross its edge.
const MARGIN: f64 = 0.02;

/// A way with its nodes, or a relation with its ways.
pub struct Element {
    pub id: i64,
    pub members: Vec<i64>,
    pub tags: Tags,
}

/// In degrees.
#[derive(Default)]
pub struct Extract {
    /// The part that the user wants.
    pub window: Option<Rectangle>,
    /// The part that the file says it covers.
    pub bounds: Option<Rectangle>,
    /// Of all its nodes.
    pub reach: Option<Rectangle>,
    pub nodes: FxHashMap<i64, DVec2>,
    pub crossings: FxHashSet<i64>,
    pub ways: Vec<Element>,
    pub multipolygons: Vec<Element>,
    pub credit: Option<String>,
}

impl Extract {
    pub fn add_node(&mut self, id: i64, degrees: DVec2, label: &Label) -> Result<(), Fault> {
        if !degrees.abs().cmple(DVec2::new(180.0, 90.0)).all() {
            return Err(label.fault(format!("has its node {id} off the globe"), "give `lon` and `lat` in degrees"));
        }
        let spot = Rectangle::around([degrees]);
        self.reach = Some(self.reach.map_or(spot, |reach| reach.joined(spot)));
        if self.window.is_none_or(|window| window.distance(degrees) < MARGIN) {
            self.nodes.insert(id, degrees);
        }
        if self.nodes.len() > limits::MAP_NODES {
            return Err(label.fault(format!("has over {} nodes", limits::MAP_NODES), "take a part of it with `box`"));
        }
        Ok(())
    }

    /// Editors write one for each part that they have fetched.
    pub fn add_bounds(&mut self, bounds: Rectangle) {
        self.bounds = Some(self.bounds.map_or(bounds, |known| known.joined(bounds)));
    }

    pub fn add_relation(&mut self, relation: Element) {
        if relation.tags.is("type", &["multipolygon"]) {
            self.multipolygons.push(relation);
        }
    }
}
