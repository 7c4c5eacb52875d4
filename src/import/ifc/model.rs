//! What is kept of an IFC model: its elements as triangles in metres, with z up.

use std::collections::BTreeMap;

use glam::DVec3;

use super::solid::Solid;

/// What an element is to a walker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Walls, windows and the panels of curtain walls.
    Wall,
    /// Columns, beams, mullions and footings.
    Frame,
    Railing,
    /// Slabs, roofs and ramps.
    Slab,
    Covering,
    Stairs,
    Door,
    /// A hole in a wall, with a door in it or with nothing.
    Opening,
    Space,
    Lift,
    Terrain,
    Furniture,
}

impl Class {
    pub fn is_obstacle(self) -> bool {
        !matches!(self, Self::Door | Self::Opening | Self::Space | Self::Lift | Self::Terrain)
    }
}

#[derive(Debug)]
pub struct Element {
    /// Its number in the file.
    pub number: u32,
    pub guid: String,
    /// Its kind of entity, such as `IfcWall`.
    pub entity: String,
    pub name: String,
    pub class: Class,
    pub solid: Solid,
    /// Whether it has a shape that could not be meshed.
    pub is_faulty: bool,
    /// The origin of its placement.
    pub origin: DVec3,
    /// For an opening, the number of its door.
    pub filling: Option<u32>,
    /// For a space, its occupants if its properties give them.
    pub people: Option<u32>,
}

impl Element {
    pub fn is_escalator(&self) -> bool {
        self.class == Class::Stairs && self.entity == "IfcTransportElement"
    }
}

#[derive(Debug)]
pub struct Storey {
    pub guid: String,
    pub name: String,
    pub elevation_m: f64,
}

#[derive(Debug, Default)]
pub struct Model {
    pub elements: Vec<Element>,
    pub storeys: Vec<Storey>,
    /// The elevation of the building's own zero, in m, which by custom is its ground floor.
    pub datum_m: f64,
    /// By entity, how much furniture was not read, and how many other elements.
    pub furniture: BTreeMap<String, usize>,
    pub others: BTreeMap<String, usize>,
}

impl Model {
    /// The elements of a class that have a shape.
    pub fn all(&self, class: Class) -> impl Iterator<Item = &Element> + Clone {
        self.elements.iter().filter(move |element| element.class == class && !element.solid.triangles.is_empty())
    }
}
