//! A stand on its floor: the ground that it takes and gives, its seats, and its entrances.

use geo::{BooleanOps, MultiPolygon, Polygon, Translate};
use glam::DVec2;

use super::atlas::FloorAtlas;
use super::{Region, outline};
use crate::geometry::{Rectangle, Segment, polygon};
use crate::scenario::{self, Item, SEAT_BACK_M, SeatRow, Seating};

/// Pieces of ground that must join overlap by this much, in m, since rounding leaves cracks if they only touch.
const OVERLAP_M: f64 = 0.01;
/// The thickness of the wall round a stand, in m.
const WALL_M: f64 = 0.1;
/// The depth of the ground at which a route to an entrance ends, in m.
const DOORMAT_M: f64 = 0.3;

#[derive(Debug, Clone)]
pub struct Stand {
    /// In local coordinates.
    pub seating: Seating,
    pub floor: usize,
    pub concourse: Option<usize>,
    /// The elevation of its floor, in m.
    pub elevation_m: f64,
    pub rows: Vec<SeatRow>,
    /// Row by row, so that neighbours in the list sit side by side.
    pub seats: Vec<Seat>,
    bounds: Rectangle,
}

#[derive(Debug, Clone, Copy)]
pub struct Seat {
    pub position: DVec2,
    pub block: usize,
    /// The depth at which its row begins, in m.
    pub row_m: f64,
    /// The rib of the aisle that is nearest along its row.
    pub aisle: usize,
}

/// A vomitory from a concourse, or the foot of an aisle.
pub struct Entrance {
    /// The ground just before the stand.
    pub doormat: Polygon,
    /// A point just inside the stand.
    pub inside: DVec2,
    /// Where people come to it, in the coordinates of the stand's floor.
    pub outside: DVec2,
}

/// A part of a stand's ground.
#[derive(Debug, Clone, Copy)]
pub enum Piece {
    /// The rows of a tier in one block, of which the first begins at this depth in m.
    Rows {
        block: usize,
        front_m: f64,
    },
    /// The aisle of a rib beside one tier.
    Aisle {
        rib: usize,
    },
    Gangway {
        block: usize,
    },
}

impl Stand {
    pub(super) fn new(given: &Item<scenario::Stand>, atlas: FloorAtlas, elevation_m: f64) -> Self {
        let mut seating = given.seating.clone();
        seating.ribs.iter_mut().for_each(|rib| rib.front = atlas.origin(given.floor).vertex(rib.front));
        let rows = Vec::from_iter(seating.rows());
        let seats = rows.iter().flat_map(|&row| {
            seating.seats_in(row).map(move |position| {
                let is_nearer_end = (position - row.back.middle()).dot(row.back.along()) > 0.0;
                let at_end = if row.has_aisles == [true; 2] { is_nearer_end } else { row.has_aisles[1] };
                Seat { position, block: row.block, row_m: row.depth_m, aisle: row.block + usize::from(at_end) }
            })
        });
        let (seats, bounds) = (seats.collect(), Self::bounds_of(&seating));
        Self { floor: given.floor, concourse: given.concourse, elevation_m, rows, seats, bounds, seating }
    }

    /// The bounds of a stand with its walls and its vomitories.
    pub(super) fn bounds_of(seating: &Seating) -> Rectangle {
        let contours =
            [-WALL_M, seating.depth_m + WALL_M].into_iter().flat_map(|depth_m| seating.contour(depth_m, WALL_M));
        let notches = seating.mouths().filter_map(|(block, _)| seating.notch(block));
        Rectangle::around(
            contours.chain(notches.flat_map(|notch| notch.exterior().0.clone()).map(crate::geometry::point)),
        )
    }

    /// Whether the aisles open onto the floor behind the last row too, as between chairs in a level hall.
    pub fn is_open_behind(&self) -> bool {
        self.seating.is_open && self.seating.row.rise_m == 0.0
    }

    /// The stand with its walls.
    pub fn footprint(&self) -> MultiPolygon {
        let [front_m, back_m] =
            [self.seating.is_open, self.is_open_behind()].map(|is_open| if is_open { 0.0 } else { WALL_M });
        let whole = self.seating.outline([-front_m, self.seating.depth_m + back_m], WALL_M);
        outline::union(self.notches().chain([whole]))
    }

    fn notches(&self) -> impl Iterator<Item = Polygon> {
        self.seating.mouths().filter_map(|(block, _)| self.seating.notch(block))
    }

    /// A floor's ground with the stand built on it.
    pub(super) fn built_on(&self, ground: &MultiPolygon) -> MultiPolygon {
        let seating = &self.seating;
        let [front_m, back_m] =
            [seating.is_open, self.is_open_behind()].map(|is_open| if is_open { OVERLAP_M } else { 0.0 });
        let bar = |block: usize, end_m: f64| {
            // At the stand's edge a bar reaches past it, so that it leaves no sliver of ground.
            let [before_m, behind_m] = [end_m <= SEAT_BACK_M + 1e-9, end_m >= seating.depth_m - 1e-9]
                .map(|is_at_edge| f64::from(is_at_edge) * 2.0 * OVERLAP_M);
            let [near, far] =
                [end_m - SEAT_BACK_M - before_m, end_m + behind_m].map(|depth_m| self.across_to_walls(block, depth_m));
            polygon([near.a, near.b, far.b, far.a])
        };
        let ends_m = seating
            .tiers
            .iter()
            .flat_map(|tier| (0..=tier.rows).map(|row| tier.front_m + f64::from(row) * seating.row.depth_m));
        let bars = ends_m.flat_map(|end_m| (0..seating.blocks()).map(move |block| bar(block, end_m)));
        let inside = seating
            .outline([-front_m, seating.depth_m + back_m], 0.0)
            .difference(&outline::union(bars.chain(self.notches())));
        let length_m = seating.vomitories.as_ref().filter(|_| self.concourse.is_none()).map(|all| all.length_m);
        let passages = seating.mouths().filter_map(|(_, mouth)| Some(mouth.strip(-OVERLAP_M, length_m?)));
        outline::snapped(&outline::union(
            ground.difference(&self.footprint()).into_iter().chain(inside).chain(passages),
        ))
    }

    /// The line across a block from aisle to aisle, which reaches into the stand's wall at an end that has no aisle.
    fn across_to_walls(&self, block: usize, depth_m: f64) -> Segment {
        let Segment { a, b } = self.seating.across(block, depth_m);
        let beyond =
            |rib: usize| f64::from(self.seating.ribs[rib].half_aisle_m == 0.0) * OVERLAP_M * self.seating.along(block);
        Segment { a: a - beyond(block), b: b + beyond(block + 1) }
    }

    /// The ground of the concourse that lies under the front of the stand, up to the feet of the vomitories, and all that a
    /// bowl surrounds.
    pub(super) fn lacking_headroom(&self, atlas: FloorAtlas) -> Option<(usize, Polygon)> {
        let (floor, all) = (self.concourse?, self.seating.vomitories.as_ref()?);
        let band = self.seating.outline([-WALL_M, all.gangway.depths_m[1] + all.length_m], WALL_M);
        let offset = atlas.offset(floor) - atlas.offset(self.floor);
        Some((floor, Polygon::new(band.exterior().clone(), Vec::new()).translate(offset.x, offset.y)))
    }

    /// The parts of the stand, which together cover it apart from its vomitories.
    pub fn pieces(&self) -> impl Iterator<Item = (Piece, Region)> {
        let seating = &self.seating;
        let cut = move |block: usize, whole: Polygon| {
            seating.notch(block).map_or(whole.clone().into(), |notch| whole.difference(&notch))
        };
        let tiers = seating.tiers.iter().flat_map(move |&tier| {
            let (depths_m, front_m) = (seating.depths_of(tier), tier.front_m);
            let rows = (0..seating.blocks())
                .map(move |block| (Piece::Rows { block, front_m }, cut(block, seating.block_outline(block, depths_m))));
            rows.chain(
                seating.aisles().map(move |rib| (Piece::Aisle { rib }, seating.aisle_outline(rib, depths_m).into())),
            )
        });
        let gangways = seating.gangways.iter().flat_map(move |gangway| {
            let [near, far] = gangway.depths_m.map(|depth_m| seating.contour(depth_m, 0.0));
            let piece =
                move |block: usize| cut(block, polygon([near[block], near[block + 1], far[block + 1], far[block]]));
            (0..seating.blocks()).map(move |block| (Piece::Gangway { block }, piece(block)))
        });
        tiers.chain(gangways).filter_map(|(piece, shape)| Some((piece, Region::new(shape)?)))
    }

    /// The ways in, in their order along the stand.
    pub fn entrances(&self) -> Vec<Entrance> {
        let entrance = |edge: Segment, outside_m: f64| Entrance {
            doormat: edge.stretched(-0.25 * edge.along().length()).strip(-2.0 * DOORMAT_M, -DOORMAT_M),
            inside: edge.middle() + 2.0 * DOORMAT_M * edge.normal(),
            outside: edge.middle() - outside_m * edge.normal(),
        };
        match self.seating.vomitories.as_ref().filter(|_| self.concourse.is_some()) {
            Some(all) => self.seating.mouths().map(|(_, mouth)| entrance(mouth.reversed(), all.length_m)).collect(),
            None => self.seating.aisles().map(|rib| entrance(self.seating.across_aisle(rib, 0.0), 0.0)).collect(),
        }
    }

    /// The elevation of a local point, if it lies in the stand.
    pub fn elevation_at(&self, point: DVec2) -> Option<f64> {
        let is_near = self.bounds.distance(point) == 0.0;
        Some(self.elevation_m + is_near.then(|| self.seating.height_at(point))??)
    }

    /// Whether a local point lies among the rows or in an aisle beside them.
    pub fn is_in_tier(&self, point: DVec2) -> bool {
        let is_in = |depth_m: f64, [front_m, back_m]: [f64; 2]| {
            (front_m + 2.0 * SEAT_BACK_M..back_m - 2.0 * SEAT_BACK_M).contains(&depth_m)
        };
        let located = (self.bounds.distance(point) == 0.0).then(|| self.seating.locate(point)).flatten();
        located.is_some_and(|(_, depth_m)| {
            self.seating.tiers.iter().any(|&tier| is_in(depth_m, self.seating.depths_of(tier)))
        })
    }
}
