//! Route planning on the CPU: travel-time fields over the site's tiles.

mod course;
mod field;
mod gaps;
mod march;
mod mesh;

pub use field::{FIELD_FORMAT_WGSL, Field};
pub use mesh::{Mesh, NODES_PER_TILE};

use crate::site::tiles::Tiles;
use crate::site::{Region, Site};

/// Stands for the exit of a node that no route reaches.
pub const NO_EXIT: u16 = u16::MAX;
const _: () = assert!(crate::limits::ITEMS < NO_EXIT as usize);

/// Gaps of up to twice this are closed to everyone, in m: the mesh could not find a way through.
const SMALLEST_RADIUS: f64 = 0.135;

/// What a field is solved for. Everyone with the same exits and the same width shares one.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// Indices of exits, ascending.
    pub exits: Vec<usize>,
    /// Of the widest body, in m.
    pub radius: f64,
}

impl Route {
    pub fn new(exits: Vec<usize>, radius: f64) -> Self {
        Self { exits, radius: radius.max(SMALLEST_RADIUS) }
    }
}

/// Everything that solving a field needs.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub site: &'a Site,
    pub tiles: &'a Tiles,
    pub mesh: &'a Mesh,
    pub exits: &'a [&'a Region],
}

impl Planner<'_> {
    pub fn solve(self, route: &Route) -> Field {
        Field::pack(self.mesh, &march::march(self, route))
    }
}
