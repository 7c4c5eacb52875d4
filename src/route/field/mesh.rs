//! The nodes of all tiles, joined into one graph that a front can march across.

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::march::CLOSED_WITHIN;
use crate::geometry::{Rectangle, Segment, Triangle};
use crate::site::tiles::{CELLS, STEP, Tile, Tiles};
use crate::site::walls::Walls;
use crate::site::{Region, Site};

/// A tile has nodes on all four of its borders, so that a lookup never needs a second tile.
const SIDE: u32 = CELLS + 1;
pub const NODES_PER_TILE: usize = (SIDE * SIDE) as usize;
pub const NO_NODE: u32 = u32::MAX;
/// The directions of a node's links, anticlockwise.
pub const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

#[derive(Debug, Clone)]
pub struct Node {
    /// The node's position, in multiples of the finest spacing, `STEP`.
    pub at: UVec2,
    /// The distance to the nearest wall in m, up to the range the mesh was built for.
    pub clearance: f32,
    /// The nearest node in each of [`DIRECTIONS`].
    pub links: [u32; 4],
    /// Whether a hanging node (see `Mesh::hanging`) takes its travel time from this node.
    pub feeds_hanging: bool,
}

impl Node {
    pub fn position(&self) -> DVec2 {
        self.at.as_dvec2() * STEP
    }
}

#[derive(Debug, Clone)]
pub struct Mesh {
    pub nodes: Vec<Node>,
    /// The indices into `nodes` of each tile's nodes, row by row, and one tile after another.
    pub tile_nodes: Vec<u32>,
    /// A node hangs where a fine tile meets the side of a coarse cell: it has no link into that
    /// cell. The cell's two far corners stand in for the link, in anticlockwise order.
    pub hanging: FxHashMap<u32, [u32; 2]>,
    /// For each far corner in `hanging`, the hanging nodes that take their travel time from that corner.
    pub fed: FxHashMap<u32, Vec<u32>>,
}

fn offsets() -> impl Iterator<Item = UVec2> {
    (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| UVec2::new(x, y)))
}

impl Mesh {
    /// Builds the graph of all tiles' nodes. Distances to walls are measured up to `range`, in m. `doorways` are the
    /// exits' doorways.
    pub fn new(site: &Site, tiles: &Tiles, doorways: impl Iterator<Item = Segment>, range: f64) -> Self {
        let clearances: Vec<_> = tiles.all.par_iter().map(|&tile| clearances(tile, &site.walls, range)).collect();
        let mut mesh = Self {
            nodes: Vec::with_capacity(tiles.all.len() * 70),
            tile_nodes: Vec::with_capacity(tiles.all.len() * NODES_PER_TILE),
            hanging: FxHashMap::default(),
            fed: FxHashMap::default(),
        };
        let mut on_borders = FxHashMap::default();
        for (tile, clearances) in tiles.all.iter().zip(clearances) {
            for (offset, clearance) in offsets().zip(clearances) {
                let (at, fresh) = (tile.corner + (offset << tile.level), mesh.nodes.len() as u32);
                let on_border = offset.min_element() == 0 || offset.max_element() == CELLS;
                let node = if on_border { *on_borders.entry(at.to_array()).or_insert(fresh) } else { fresh };
                if node == fresh {
                    mesh.nodes.push(Node { at, clearance, links: [NO_NODE; 4], feeds_hanging: false });
                }
                mesh.tile_nodes.push(node);
            }
        }
        // Finer tiles come later and overwrite the longer links along shared borders.
        let mut coarse_first: Vec<usize> = (0..tiles.all.len()).collect();
        coarse_first.sort_by_key(|&tile| std::cmp::Reverse(tiles.all[tile].level));
        coarse_first.into_iter().for_each(|tile| mesh.link(tile));
        for node in 0..mesh.nodes.len() as u32 {
            mesh.hang(node, tiles);
        }
        let openings = site.portals().map(|portal| portal.face).chain(doorways);
        openings.for_each(|face| mesh.clear_before(face, &site.walls, tiles, range));
        mesh
    }

    /// Measures the distance to walls again for the nodes in front of a portal or a doorway, counting its jambs but not
    /// the wall that closes it. Otherwise routes would graze the jambs. Nodes within `CLOSED_WITHIN` of the opening are
    /// left as they are, so the front does not enter them.
    fn clear_before(&mut self, face: Segment, walls: &Walls, tiles: &Tiles, range: f64) {
        let is_before = |point| face.normal().dot(point - face.a) > CLOSED_WITHIN.into() && face.is_abreast(point, 0.0);
        for node in self.nodes_in(tiles, face.bounds().grown(range), is_before) {
            let point = self.nodes[node as usize].position();
            let is_behind = |wall: &Segment| {
                [wall.a, wall.b].iter().all(|&end| face.ahead(end) < 1e-3) && face.is_abreast(wall.closest(point), 0.04)
            };
            let near = walls.near(Rectangle::around([point]).grown(range)).filter(|(_, wall)| !is_behind(wall));
            let distances =
                near.map(|(_, wall)| wall.distance(point)).chain([face.a, face.b].map(|jamb| jamb.distance(point)));
            self.nodes[node as usize].clearance = distances.fold(range, f64::min) as f32;
        }
    }

    /// The nodes of the tiles near `bounds` at whose position `holds` is true, in ascending order.
    pub fn nodes_in(&self, tiles: &Tiles, bounds: Rectangle, holds: impl Fn(DVec2) -> bool) -> Vec<u32> {
        let mut nodes: Vec<_> = tiles
            .near(bounds)
            .flat_map(|tile| self.nodes_of(tile))
            .copied()
            .filter(|&node| holds(self.nodes[node as usize].position()))
            .collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// Like [`Self::nodes_in`], for the nodes within `range` metres of a region. `holds` gets each with the nearest point of
    /// a triangle that is so near. It takes the triangles in turn, since the region's bounds may be far larger than it.
    pub fn nodes_near(
        &self,
        tiles: &Tiles,
        region: &Region,
        range: f64,
        holds: impl Fn(DVec2, DVec2) -> bool,
    ) -> Vec<u32> {
        let of_triangle = |triangle: &Triangle| {
            let bounds = Rectangle::around(triangle.0).grown(range);
            let is_near = |point: DVec2| {
                let target = (point.cmpge(bounds.min) & point.cmple(bounds.max)).all().then(|| triangle.closest(point));
                target.is_some_and(|target| target.distance(point) <= range && holds(point, target))
            };
            self.nodes_in(tiles, bounds, is_near)
        };
        let mut nodes = Vec::from_iter(region.triangles.iter().flat_map(of_triangle));
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    pub fn nodes_of(&self, tile: usize) -> &[u32] {
        &self.tile_nodes[tile * NODES_PER_TILE..][..NODES_PER_TILE]
    }

    /// The index of a tile's node in `tile_nodes`, and in a field.
    pub fn index(tile: usize, offset: UVec2) -> usize {
        tile * NODES_PER_TILE + (offset.y * SIDE + offset.x) as usize
    }

    pub fn node(&self, tile: usize, offset: UVec2) -> u32 {
        self.tile_nodes[Self::index(tile, offset)]
    }

    fn link(&mut self, tile: usize) {
        for offset in offsets() {
            for (direction, along) in [UVec2::X, UVec2::Y].into_iter().enumerate() {
                if (offset + along).max_element() <= CELLS {
                    let (from, to) = (self.node(tile, offset), self.node(tile, offset + along));
                    self.nodes[from as usize].links[direction] = to;
                    self.nodes[to as usize].links[direction + 2] = from;
                }
            }
        }
    }

    fn hang(&mut self, node: u32, tiles: &Tiles) {
        let Node { at, links, .. } = self.nodes[node as usize];
        let mut missing = (0..4).filter(|&direction| links[direction] == NO_NODE);
        let (Some(direction), None) = (missing.next(), missing.next()) else { return };
        let outward = DIRECTIONS[direction];
        let Some(index) = at.checked_add_signed(outward.min(IVec2::ZERO)).and_then(|step| tiles.index_at(step)) else {
            return;
        };
        let tile = tiles.all[index];
        let before = ((at - tile.corner) >> tile.level).saturating_add_signed(outward);
        let across = outward.perp();
        let mut corners = [before, before + across.abs().as_uvec2()].map(|offset| self.node(index, offset));
        if across.element_sum() < 0 {
            corners.reverse();
        }
        self.hanging.insert(node, corners);
        for corner in corners {
            self.nodes[corner as usize].feeds_hanging = true;
            self.fed.entry(corner).or_default().push(node);
        }
    }
}

fn clearances(tile: Tile, walls: &Walls, range: f64) -> [f32; NODES_PER_TILE] {
    let mut nearest = [range as f32; NODES_PER_TILE];
    for (_, wall) in walls.near(tile.rectangle().grown(range)) {
        for (offset, nearest) in offsets().zip(&mut nearest) {
            *nearest = nearest.min(wall.distance((tile.corner + (offset << tile.level)).as_dvec2() * STEP) as f32);
        }
    }
    nearest
}
