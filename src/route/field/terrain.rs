//! What a front meets other than walls: stairs, doors, lifts, and ground that is slow, one-way or closed.

use glam::{DVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Means;
use super::gaps::links_across;
use super::mesh::Mesh;
use crate::geometry::Segment;
use crate::scenario::Access;
use crate::site::tiles::Tiles;
use crate::site::{Portal, Region, Site};

/// Nodes between these two distances in front of a portal are linked to the nodes in front of its match on the other
/// floor, in m.
const LEAP_BAND: [f64; 2] = [0.06, 0.21];
/// The longest link between two nodes on opposite sides of a portal, in m.
const LONGEST_LEAP: f64 = 0.55;
pub const NO_CABIN: u16 = u16::MAX;

/// Where the surfaces, doors, lifts and portals lie on the mesh, which stays the same through a run. A *surface* is a
/// flight of stairs, an escalator's end, a lift's cabin, or a zone that affects walking.
#[derive(Debug, Clone, Default)]
pub struct Terrain {
    /// The nodes on each surface (a piece of ground such as a flight of stairs, a cabin or a slow zone).
    surfaces: Vec<Vec<u32>>,
    /// The links that each door cuts when it is shut, each as a node and a direction.
    doors: Vec<Vec<(usize, usize)>>,
    pub cabins: Vec<Cabin>,
    /// For each stairs, the nodes in front of each of its two portals.
    pub thresholds: Vec<[Vec<u32>; 2]>,
    /// For each node in front of a portal, its links to the nodes in front of the matching portal on the other floor.
    pub(super) leaps: FxHashMap<u32, Vec<Leap>>,
}

/// A lift at one floor.
#[derive(Debug, Clone)]
pub struct Cabin {
    pub lift: usize,
    pub surface: usize,
    pub centre: DVec2,
    /// The time that the lift takes from its lowest floor to this one, in s.
    pub height_s: f64,
    /// Whether anyone is taken to this floor. An evacuation lift takes people only to its discharge floor.
    pub lets_out: bool,
}

/// A link through a portal, to a node on the other floor.
#[derive(Debug, Clone, Copy)]
pub(super) struct Leap {
    pub node: u32,
    /// The vector from `node`, through the portal, to the node that lists this link, in m.
    pub way: DVec2,
    pub width_m: f64,
}

/// How routes may use one surface, such as a flight of stairs or a slow zone, under the current conditions.
#[derive(Debug, Clone, Copy)]
pub struct Footing {
    pub is_open: bool,
    pub has_steps: bool,
    pub is_in_stand: bool,
    /// Whether it is rows of seats, in which nobody chooses among ways.
    pub has_seats: bool,
    /// The `Access::barred` of those who may not use it.
    pub barred: u8,
    /// The time to walk a metre of this ground, as a multiple of the time on level ground.
    pub slowness: f32,
    /// The direction in which one-way ground may be crossed, as a unit vector. It is zero for any other ground.
    pub one_way: Vec2,
}

/// The state of the stairs, lifts, zones and doors as it affects routes. It can change during a run.
#[derive(Debug, Clone, Default)]
pub struct Obstruction {
    /// How routes may use each of the `Terrain`'s surfaces. For a lift's cabin, `is_open` says whether the lift runs.
    pub footings: Vec<Footing>,
    /// For each door, whether it is open, and the `Access::barred` of those who may not use it.
    pub doors: Vec<(bool, u8)>,
    /// For each node, how much longer smoke makes a metre there seem. Empty without smoke.
    pub smoke: Vec<f32>,
}

/// The combined effect of all stairs, cabins, zones and portals at one node, for one route.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub slowness: f32,
    pub one_way: Vec2,
    pub cabin: u16,
    /// Whether routes may only lead out of this node's ground, and never into it.
    pub is_barred: bool,
    /// Whether the node is on steps that the route's people cannot take. Only such nodes near the edge of the steps get
    /// a route, which leads off them.
    pub is_impassable: bool,
    pub leaps: bool,
}

impl Spot {
    pub const LEVEL: Self = Self {
        slowness: 1.0,
        one_way: Vec2::ZERO,
        cabin: NO_CABIN,
        is_barred: false,
        is_impassable: false,
        leaps: false,
    };
}

impl Terrain {
    pub fn new(
        site: &Site,
        tiles: &Tiles,
        mesh: &Mesh,
        surfaces: &[&Region],
        doors: &[Segment],
        cabins: Vec<Cabin>,
    ) -> Self {
        let nodes_in = |bounds, holds: &dyn Fn(DVec2) -> bool| mesh.nodes_in(tiles, bounds, holds);
        let before = |Portal { face, .. }: Portal| {
            let is_in_band = |point| (LEAP_BAND[0]..=LEAP_BAND[1]).contains(&face.normal().dot(point - face.a));

            nodes_in(face.bounds().grown(LEAP_BAND[1]), &|point| {
                is_in_band(point) && face.is_abreast(point, 0.0) && !site.walls.hide(point, face.closest(point))
            })
        };
        let mut leaps = FxHashMap::<u32, Vec<Leap>>::default();
        let thresholds = Vec::from_iter(site.stairs.iter().map(|stairs| stairs.shape.portals.map(before)));
        for (portal, [near, far]) in site.stairs.iter().map(|stairs| stairs.shape.portals[0]).zip(&thresholds) {
            let width_m = portal.face.along().length();
            for (&a, &b) in near.iter().flat_map(|a| far.iter().map(move |b| (a, b))) {
                let way = mesh.nodes[b as usize].position() - portal.jump - mesh.nodes[a as usize].position();
                if way.length() <= LONGEST_LEAP {
                    leaps.entry(b).or_default().push(Leap { node: a, way, width_m });
                    leaps.entry(a).or_default().push(Leap { node: b, way: -way, width_m });
                }
            }
        }
        Self {
            surfaces: surfaces.par_iter().map(|surface| mesh.nodes_near(tiles, surface, 1e-6, |_, _| true)).collect(),
            doors: doors.iter().map(|&door| links_across(tiles, mesh, door).collect()).collect(),
            cabins,
            thresholds,
            leaps,
        }
    }

    pub fn nodes_of(&self, surface: usize) -> &[u32] {
        &self.surfaces[surface]
    }

    pub(super) fn shut_links<'a>(
        &'a self,
        obstruction: &'a Obstruction,
        access: Access,
    ) -> impl Iterator<Item = (usize, usize)> {
        self.doors
            .iter()
            .zip(&obstruction.doors)
            .filter(move |&(_, &(is_open, barred))| !is_open || barred & access.barred != 0)
            .flat_map(|(links, _)| links)
            .copied()
    }

    /// How the ground at each node affects routes. The list is empty if the scene has no smoke, and no stairs, lifts or zones that
    /// affect walking.
    pub(super) fn spots(
        &self,
        mesh: &Mesh,
        obstruction: &Obstruction,
        Means { access, shuns_stands, .. }: Means,
    ) -> Vec<Spot> {
        let mut spots =
            vec![Spot::LEVEL; if self.surfaces.is_empty() { obstruction.smoke.len() } else { mesh.nodes.len() }];
        spots.iter_mut().zip(&obstruction.smoke).for_each(|(spot, &slowness)| spot.slowness = slowness);
        for (nodes, footing) in self.surfaces.iter().zip(&obstruction.footings) {
            for &node in nodes {
                let spot = &mut spots[node as usize];
                spot.slowness *= footing.slowness;
                spot.one_way = if footing.one_way == Vec2::ZERO { spot.one_way } else { footing.one_way };
                spot.is_impassable |= (footing.has_steps && !access.takes_steps) || footing.barred & access.barred != 0;
                spot.is_impassable |= footing.is_in_stand && shuns_stands;
                spot.is_barred |= !footing.is_open || spot.is_impassable;
            }
        }
        for (index, cabin) in (0..).zip(&self.cabins) {
            for &node in &self.surfaces[cabin.surface] {
                (spots[node as usize].cabin, spots[node as usize].is_barred) = (index, true);
            }
        }
        self.leaps.keys().for_each(|&node| spots[node as usize].leaps = true);
        spots
    }
}
