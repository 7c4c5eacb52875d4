//! Finds the values of FDS's slices from which each spot of the ground is read.

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::index::{Index, Mesh, Slice};
use crate::fire::{Stencil, stencil};
use crate::geometry::Rectangle;

/// How far a slice may lie from the height that is wanted, in m: over level ground, and over stairs.
pub const OFF_HEIGHT_M: [f64; 2] = [0.5, 2.0];
/// A spot counts as within a mesh if it lies no further outside than this, in m.
const PLAY_M: f64 = 0.13;
/// FDS snaps walls and lintels to its cells. A spot in one of them is read from the gas at one of these distances, in m.
const ASIDE_M: [f64; 3] = [0.15, 0.3, 0.5];

/// One horizontal layer of a slice.
pub struct Plane {
    /// An index into the slices that were given.
    pub slice: usize,
    /// Its number among the slice's layers, from the bottom.
    pub layer: usize,
    pub z_m: f64,
    bounds: Rectangle,
    /// Where its values start among those of all planes that are used.
    pub start: usize,
    pub count: usize,
}

/// A spot at which the fire is read, in FDS's coordinates.
pub struct Probe {
    pub at: DVec3,
    pub is_on_stairs: bool,
}

/// The horizontal layers of slices.
pub fn planes(Index { meshes, .. }: &Index, slices: &[&Slice]) -> Vec<Plane> {
    let mut planes = Vec::new();
    for (index, slice) in slices.iter().enumerate().filter(|(_, slice)| slice.size()[0] > 1 && slice.size()[1] > 1) {
        let ([xs, ys, zs], [across, along, up]) = (&meshes[slice.mesh].nodes, slice.range);
        let bounds = Rectangle::around([0, 1].map(|end| DVec2::new(xs[across[end]], ys[along[end]])));
        // A cell with the index 0 lies outside its mesh.
        for k in up[0].max(slice.is_in_cells.into())..=up[1] {
            let z_m = if slice.is_in_cells { zs[k - 1].midpoint(zs[k]) } else { zs[k] };
            planes.push(Plane {
                slice: index,
                layer: k - up[0],
                z_m,
                bounds,
                start: 0,
                count: slice.size()[0] * slice.size()[1],
            });
        }
    }
    planes
}

impl Plane {
    pub fn lies_over(&self, spot: DVec2) -> bool {
        self.bounds.distance(spot) <= PLAY_M
    }

    /// The values round a spot, as indices within the plane with their weights. `None` in an obstruction, whose values
    /// are not those of the gas.
    fn read_at(&self, slice: &Slice, mesh: &Mesh, spot: DVec2) -> Option<[(usize, f64); 4]> {
        let [(i, across), (j, along)] = [0, 1].map(|axis| {
            let (nodes, [first, last]) = (&mesh.nodes[axis], slice.range[axis]);
            let cell = nodes.partition_point(|&node| node <= spot[axis]).clamp(first + 1, last);
            (cell, ((spot[axis] - nodes[cell - 1]) / (nodes[cell] - nodes[cell - 1])).clamp(0.0, 1.0))
        });
        let is_solid = |k: usize| {
            mesh.solids
                .iter()
                .any(|solid| solid.iter().zip([i, j, k]).all(|(&[low, high], cell)| low < cell && cell <= high))
        };
        // A node has the value of the gas if the cell below it or the one above holds any.
        let k = slice.range[2][0] + self.layer;
        if (k.max(1)..=(k + usize::from(!slice.is_in_cells)).min(mesh.nodes[2].len() - 1)).all(is_solid) {
            return None;
        }
        let row = slice.size()[0];
        let own = (j - slice.range[1][0]) * row + i - slice.range[0][0];
        Some(match slice.is_in_cells {
            true => [(own, 1.0); 4],
            false => [
                (own, across * along),
                (own - 1, (1.0 - across) * along),
                (own - row, across * (1.0 - along)),
                (own - row - 1, (1.0 - across) * (1.0 - along)),
            ],
        })
    }
}

/// The planes that the probes need, and each probe's stencil into their values. `is_in_sight` tells whether the probe
/// with an index can see a spot that lies so far from it.
pub fn stencils(
    index: &Index,
    slices: &[&Slice],
    probes: &[Probe],
    is_in_sight: impl Fn(usize, DVec2) -> bool + Sync,
) -> (Vec<Plane>, Vec<Stencil>) {
    let mut planes = planes(index, slices);
    let find = |(number, &Probe { at, is_on_stairs }): (usize, &Probe)| {
        let (spot, off_m) = (at.truncate(), |plane: &Plane| (plane.z_m - at.z).abs());
        let is_near =
            |plane: &Plane| off_m(plane) <= OFF_HEIGHT_M[usize::from(is_on_stairs)] + 1e-6 && plane.lies_over(spot);
        let mut near = Vec::from_iter((0..planes.len()).filter(|&plane| is_near(&planes[plane])));
        // Where meshes overlap, FDS solves the one that is listed first.
        near.sort_by_key(|&plane| {
            let (plane, slice) = (&planes[plane], slices[planes[plane].slice]);
            ((off_m(plane) * 100.0).round() as i64, plane.bounds.distance(spot) > 0.0, slice.mesh, slice.is_in_cells)
        });
        let round = |aside_m| (0..8).map(move |turn| aside_m * DVec2::from_angle(f64::from(turn * 45).to_radians()));
        let asides =
            ASIDE_M.into_iter().flat_map(round).filter(|&aside| !near.is_empty() && is_in_sight(number, aside));
        [DVec2::ZERO].into_iter().chain(asides).find_map(|aside| {
            near.iter().filter(|&&plane| planes[plane].lies_over(spot + aside)).find_map(|&plane| {
                let slice = slices[planes[plane].slice];
                Some((plane, planes[plane].read_at(slice, &index.meshes[slice.mesh], spot + aside)?))
            })
        })
    };
    let found = Vec::from_par_iter(probes.par_iter().enumerate().map(find));
    let mut is_used = vec![false; planes.len()];
    found.iter().flatten().for_each(|&(plane, _)| is_used[plane] = true);
    let mut next = 0;
    for (plane, _) in planes.iter_mut().zip(&is_used).filter(|(_, is_used)| **is_used) {
        (plane.start, next) = (next, next + plane.count);
    }
    let placed = |(plane, values): (usize, [(usize, f64); 4])| {
        stencil(values.map(|(own, weight)| (planes[plane].start + own, weight)))
    };
    let stencils = found.into_iter().map(|found| found.map_or(Stencil::ZERO, placed)).collect();
    (planes.into_iter().zip(is_used).filter_map(|(plane, is_used)| is_used.then_some(plane)).collect(), stencils)
}
