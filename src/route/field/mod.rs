//! Travel-time fields, for goals that many people share.

mod course;
mod fenced;
mod gaps;
mod lifts;
mod march;
mod mesh;
mod packed;
mod terrain;

pub use self::course::Course;
pub use self::fenced::{FencedMarch, Start};
use self::march::march;
pub use self::march::{Arrival, CLOSED_WITHIN, Hindrances, JAMB_CLEARANCE, Reached, SEED_RANGE};
pub use self::mesh::{Mesh, NO_NODE, NODES_PER_TILE};
pub use self::packed::{FIELD_FORMAT_WGSL, Field, UNREACHED, grain_for};
pub use self::terrain::{Cabin, Footing, Obstruction, Terrain};
use crate::scenario::Access;
use crate::site::tiles::Tiles;
use crate::site::{Doorway, Region, Site};

/// In place of an exit's index, for a node that no route reaches.
pub const NO_EXIT: u16 = u16::MAX;
const _: () = assert!(4 * crate::limits::ITEMS < NO_EXIT as usize);

/// The least body radius that routes are planned for, in m. Gaps of up to twice this radius are closed to everyone,
/// since the mesh could not find a way through them.
pub const SMALLEST_RADIUS: f64 = 0.135;

/// What a route field is solved for. Everyone with the same goals, body width and `Means` shares one field.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// Indices of goals, ascending: the exits, and then the stops, the refuges and the classes of entrances to stands.
    pub goals: Vec<usize>,
    /// The body radius that the routes are planned for, in m: that of the widest person who shares the field.
    pub radius: f64,
    pub means: Means,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Means {
    pub access: Access,
    /// Whether people take lifts even where there is another way.
    pub takes_lifts: bool,
    pub avoids_jams: bool,
    /// Whether the route keeps out of the stands, as one to their entrances does.
    pub shuns_stands: bool,
}

impl Route {
    pub fn new(goals: Vec<usize>, radius: f64, means: Means) -> Self {
        Self { goals, radius: radius.max(SMALLEST_RADIUS), means }
    }
}

/// Where a route ends: on a piece of ground, or in a doorway.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    pub ground: Option<&'a Region>,
    pub doorways: &'a [Doorway],
}

impl<'a> From<&'a Region> for Goal<'a> {
    fn from(ground: &'a Region) -> Self {
        Self { ground: Some(ground), doorways: &[] }
    }
}

/// Everything that solving a field needs.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub site: &'a Site,
    pub tiles: &'a Tiles,
    pub mesh: &'a Mesh,
    pub goals: &'a [Goal<'a>],
    pub terrain: &'a Terrain,
    pub obstruction: &'a Obstruction,
}

impl Planner<'_> {
    pub fn solve(self, route: &Route) -> Field {
        let (arrivals, rides) = march(self, route);
        Field::pack(self.mesh, &arrivals, rides)
    }
}
