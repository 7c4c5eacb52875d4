//! Pulls a point onto a corner, a wall or the grid.

use glam::{BVec2, DVec2};

use super::{Plan, Polyline};
use crate::geometry::Rectangle;
use crate::scenario::document::Address;

/// What a point has been pulled onto.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Snap {
    Corner,
    Wall,
    Grid,
}

#[derive(Clone, Copy)]
pub struct Snapper<'a> {
    pub plan: &'a Plan,
    /// Points are pulled onto what is on this floor and on the one below.
    pub floor: usize,
    /// How far a point is pulled, in m.
    pub reach_m: f64,
    pub grid_m: f64,
    /// The elements that are being moved, and so do not pull, in ascending order.
    pub moving: &'a [Address],
}

impl Snapper<'_> {
    pub fn on_grid(self, spot: DVec2) -> DVec2 {
        (spot / self.grid_m).round() * self.grid_m
    }

    fn lines_near(&self, spot: DVec2) -> Vec<&Polyline> {
        let window = Rectangle::around([spot]).grown(self.reach_m);
        let is_seen = |floor: &usize| *floor == self.floor || floor + 1 == self.floor;
        let elements = self.plan.elements.iter().filter(|element| {
            element.list != "crowds"
                && element.floors.iter().any(is_seen)
                && self.moving.binary_search(&element.address).is_err()
        });
        let linework = self.plan.floors.get(self.floor).and_then(|floor| Some(&floor.source.as_ref()?.linework));
        let shapes = elements.flat_map(|element| &element.parts).map(|part| &*part.shape).chain(linework);
        shapes.flat_map(|shape| shape.lines_in(window)).collect()
    }

    /// A point that is nearly level with one of the `guides`, or nearly above it, is made exactly so.
    pub fn point(self, spot: DVec2, guides: &[DVec2]) -> (DVec2, Snap) {
        let align = |at: DVec2, guide: &DVec2| {
            let is_near: BVec2 = (spot - *guide).abs().cmple(DVec2::splat(self.reach_m));
            DVec2::select(is_near, *guide, at)
        };
        self.onto_lines(spot, guides.iter().fold(self.on_grid(spot), align))
    }

    /// `rounded` is where `spot` goes if no line is near, and shows where along a wall it goes.
    fn onto_lines(self, spot: DVec2, rounded: DVec2) -> (DVec2, Snap) {
        let lines = self.lines_near(spot);
        let nearest = |found: &mut dyn Iterator<Item = (f64, DVec2)>| {
            found
                .filter(|(distance_m, _)| *distance_m <= self.reach_m)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map(|(_, at)| at)
        };
        let corner =
            nearest(&mut lines.iter().flat_map(|line| &line.points).map(|&corner| (corner.distance(spot), corner)));
        let wall = || {
            nearest(
                &mut lines
                    .iter()
                    .flat_map(|line| line.edges())
                    .map(|edge| (edge.distance(spot), edge.closest(rounded))),
            )
        };
        corner.map(|at| (at, Snap::Corner)).or_else(|| Some((wall()?, Snap::Wall))).unwrap_or((rounded, Snap::Grid))
    }

    /// The shift near `shift` that is a multiple of the grid, or that brings one of the `corners` onto a corner or a wall.
    pub fn shift(self, shift: DVec2, corners: &[DVec2]) -> DVec2 {
        let rounded = self.on_grid(shift);
        let pulled = corners.iter().map(|&corner| {
            let (at, snap) = self.onto_lines(corner + shift, corner + rounded);
            (snap, (at - corner).distance(shift), at - corner)
        });
        pulled.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map_or(rounded, |(.., shift)| shift)
    }
}
