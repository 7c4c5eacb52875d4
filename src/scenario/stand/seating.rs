//! The geometry of a stand. Depths count from its front line, and heights from its floor. Both are in m.

use geo::{LineString, Polygon};
use glam::DVec2;

use super::front::Rib;
use crate::geometry::{Segment, coord, polygon};

/// The thickness of the seat backs of a row, and of the barrier in front of a tier, in m.
pub const SEAT_BACK_M: f64 = 0.1;
/// The thickness of the walls of a vomitory, in m.
const VOMITORY_WALL_M: f64 = 0.15;

/// The sizes of a row, in m.
#[derive(Debug, Clone, Copy)]
pub struct RowSize {
    pub depth_m: f64,
    /// How much higher it is than the row in front.
    pub rise_m: f64,
    /// The clear width between the row in front and its seats.
    pub seatway_m: f64,
    pub seat_m: f64,
}

impl RowSize {
    /// The number of steps that an aisle has for each row.
    pub fn steps(self) -> u32 {
        const HIGHEST_RISER_M: f64 = 0.19;
        ((self.rise_m / HIGHEST_RISER_M).ceil() as u32).max(1)
    }
}

/// Rows that no gangway parts.
#[derive(Debug, Clone, Copy)]
pub struct Tier {
    /// The depth at which its first row begins, behind its barrier, and that row's height.
    pub front_m: f64,
    pub height_m: f64,
    pub rows: u32,
}

#[derive(Debug, Clone, Copy)]
pub struct Gangway {
    pub depths_m: [f64; 2],
    pub height_m: f64,
}

/// The passages that lead back from the middle of some blocks, under the rows behind a gangway.
#[derive(Debug, Clone)]
pub struct Vomitories {
    pub gangway: Gangway,
    pub blocks: Vec<usize>,
    pub width_m: f64,
    /// How far back they are open to the sky.
    pub length_m: f64,
}

#[derive(Debug, Clone)]
pub struct Seating {
    /// A block lies between each rib and the next. A bowl's last rib is its first.
    pub ribs: Vec<Rib>,
    pub is_bowl: bool,
    pub row: RowSize,
    pub tiers: Vec<Tier>,
    pub gangways: Vec<Gangway>,
    pub depth_m: f64,
    pub aisle_m: f64,
    pub vomitories: Option<Vomitories>,
    /// Whether the aisles open onto the floor in front.
    pub is_open: bool,
}

/// An unbroken piece of a row, with the way up on the left of its `front` edge and of its `back` edge.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub block: usize,
    pub depth_m: f64,
    pub height_m: f64,
    pub front: Segment,
    pub back: Segment,
    /// Whether an aisle lies at its start, and at its end.
    pub has_aisles: [bool; 2],
}

impl Seating {
    pub fn blocks(&self) -> usize {
        self.ribs.len() - 1
    }

    /// The indices of the ribs that have aisles.
    pub fn aisles(&self) -> impl Iterator<Item = usize> {
        (0..self.ribs.len() - usize::from(self.is_bowl)).filter(|&rib| self.ribs[rib].half_aisle_m > 0.0)
    }

    /// The direction of a block's rows.
    pub fn along(&self, block: usize) -> DVec2 {
        (self.ribs[block + 1].front - self.ribs[block].front).normalize()
    }

    /// The directions of the rows before a rib and after it.
    fn alongs_at(&self, rib: usize) -> [DVec2; 2] {
        let last = self.blocks() - 1;
        let [before, after] = if self.is_bowl { [last, 0] } else { [0, last] };
        [rib.checked_sub(1).unwrap_or(before), if rib > last { after } else { rib }].map(|block| self.along(block))
    }

    /// The line across a block at a depth, from aisle to aisle.
    pub fn across(&self, block: usize, depth_m: f64) -> Segment {
        let (start, end, along) = (self.ribs[block], self.ribs[block + 1], self.along(block));
        Segment { a: start.at(depth_m) + start.half_aisle_m * along, b: end.at(depth_m) - end.half_aisle_m * along }
    }

    /// The line across the aisle of a rib at a depth.
    pub fn across_aisle(&self, rib: usize, depth_m: f64) -> Segment {
        let (own, [before, after]) = (self.ribs[rib], self.alongs_at(rib));
        Segment { a: own.at(depth_m) - own.half_aisle_m * before, b: own.at(depth_m) + own.half_aisle_m * after }
    }

    pub fn aisle_outline(&self, rib: usize, depths_m: [f64; 2]) -> Polygon {
        let ([near, far], own) = (depths_m.map(|depth_m| self.across_aisle(rib, depth_m)), self.ribs[rib]);
        polygon([near.a, own.at(depths_m[0]), near.b, far.b, own.at(depths_m[1]), far.a])
    }

    /// A block between two depths, without its aisles.
    pub fn block_outline(&self, block: usize, depths_m: [f64; 2]) -> Polygon {
        let [near, far] = depths_m.map(|depth_m| self.across(block, depth_m));
        polygon([near.a, near.b, far.b, far.a])
    }

    /// The points of all ribs at a depth. The two ends of a stand are moved out by their aisles and by `margin_m`.
    pub fn contour(&self, depth_m: f64, margin_m: f64) -> Vec<DVec2> {
        let mut points = Vec::from_iter(self.ribs.iter().map(|rib| rib.at(depth_m)));
        for (rib, side) in [(0, -1.0), (self.blocks(), 1.0)].into_iter().filter(|_| !self.is_bowl) {
            points[rib] += side * (self.ribs[rib].half_aisle_m + margin_m) * self.alongs_at(rib)[0];
        }
        points
    }

    /// The whole stand between two depths, with `margin_m` more at its two ends.
    pub fn outline(&self, depths_m: [f64; 2], margin_m: f64) -> Polygon {
        let [near, far] = depths_m.map(|depth_m| self.contour(depth_m, margin_m));
        let ring = |points: Vec<DVec2>| LineString::from_iter(points.into_iter().map(coord));
        if self.is_bowl {
            Polygon::new(ring(far), vec![ring(near)])
        } else {
            polygon(near.into_iter().chain(far.into_iter().rev()))
        }
    }

    /// The depths that a tier takes up, with its barrier.
    pub fn depths_of(&self, tier: Tier) -> [f64; 2] {
        [tier.front_m - SEAT_BACK_M, tier.front_m + f64::from(tier.rows) * self.row.depth_m]
    }

    /// The mouth of each vomitory on its gangway, with the passage on its left.
    pub fn mouths(&self) -> impl Iterator<Item = (usize, Segment)> {
        self.vomitories.iter().flat_map(move |all| {
            all.blocks.iter().map(move |&block| {
                let (middle, half) =
                    (self.across(block, all.gangway.depths_m[1]).middle(), self.along(block) * all.width_m / 2.0);
                (block, Segment { a: middle - half, b: middle + half })
            })
        })
    }

    /// What the vomitory of a block takes from its rows, with its walls.
    pub fn notch(&self, block: usize) -> Option<Polygon> {
        let (_, mouth) = self.mouths().find(|&(own, _)| own == block)?;
        Some(mouth.stretched(VOMITORY_WALL_M).strip(0.0, self.vomitories.as_ref()?.length_m + SEAT_BACK_M))
    }

    /// Every piece of row, block by block from the front.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        (0..self.blocks()).flat_map(move |block| {
            let mouth = self.mouths().find(|&(own, _)| own == block).map(|(_, mouth)| mouth.stretched(VOMITORY_WALL_M));
            let rows = self.tiers.iter().flat_map(|tier| (0..tier.rows).map(move |row| (tier, f64::from(row))));
            rows.flat_map(move |(tier, row)| {
                let (depth_m, height_m) =
                    (tier.front_m + row * self.row.depth_m, tier.height_m + row * self.row.rise_m);
                let [front, back] = [depth_m, depth_m + self.row.depth_m].map(|depth_m| self.across(block, depth_m));
                let has_aisles = [block, block + 1].map(|rib| self.ribs[rib].half_aisle_m > 0.0);
                self.parted(Row { block, depth_m, height_m, front, back, has_aisles }, mouth)
            })
        })
    }

    /// A row as it is, or its two ends if the vomitory with this mouth runs through it.
    fn parted(&self, row: Row, mouth: Option<Segment>) -> Vec<Row> {
        let length_m = self.vomitories.as_ref().map_or(0.0, |all| all.length_m);
        let Some(mouth) = mouth.filter(|mouth| (0.0..length_m).contains(&mouth.ahead(row.front.a))) else {
            return vec![row];
        };
        let [front, back] = [row.front, row.back].map(|edge| mouth.moved(mouth.ahead(edge.a) * mouth.normal()));
        let start = Row {
            front: Segment { b: front.a, ..row.front },
            back: Segment { b: back.a, ..row.back },
            has_aisles: [row.has_aisles[0], false],
            ..row
        };
        let end = Row {
            front: Segment { a: front.b, ..row.front },
            back: Segment { a: back.b, ..row.back },
            has_aisles: [false, row.has_aisles[1]],
            ..row
        };
        vec![start, end]
    }

    /// Where someone sits in each seat of a row. A row that no aisle reaches has no seats.
    pub fn seats_in(&self, row: Row) -> impl Iterator<Item = DVec2> + use<> {
        /// How far someone who sits is from the back of their row, in m.
        const FROM_BACK_M: f64 = SEAT_BACK_M + 0.17;
        let share = 1.0 - FROM_BACK_M / self.row.depth_m;
        let line = Segment { a: row.front.a.lerp(row.back.a, share), b: row.front.b.lerp(row.back.b, share) };
        let (step, room_m) = (self.along(row.block) * self.row.seat_m, line.along().dot(self.along(row.block)));
        let count = if row.has_aisles == [false; 2] { 0.0 } else { (room_m / self.row.seat_m + 1e-3).floor() };
        (0..count as u32).map(move |seat| line.middle() + (f64::from(seat) - (count - 1.0) / 2.0) * step)
    }

    /// The block that a point lies in, with its aisles, and the point's depth.
    pub fn locate(&self, point: DVec2) -> Option<(usize, f64)> {
        const PLAY_M: f64 = 0.02;
        (0..self.blocks()).find_map(|block| {
            let (along, start, end) = (self.along(block), self.ribs[block], self.ribs[block + 1]);
            let depth_m = (point - start.front).dot(along.perp());
            let beyond_m =
                |rib: Rib, is_end: bool| PLAY_M + if is_end && !self.is_bowl { rib.half_aisle_m } else { 0.0 };
            let is_within = (-PLAY_M..self.depth_m + PLAY_M).contains(&depth_m)
                && (point - start.at(depth_m)).dot(along) >= -beyond_m(start, block == 0)
                && (point - end.at(depth_m)).dot(along) <= beyond_m(end, block + 1 == self.blocks());
            is_within.then_some((block, depth_m))
        })
    }

    /// The height of the ground at a point, if that lies in the stand.
    pub fn height_at(&self, point: DVec2) -> Option<f64> {
        if let Some(all) = &self.vomitories
            && self
                .mouths()
                .any(|(_, mouth)| mouth.is_abreast(point, 0.0) && (0.0..all.length_m).contains(&mouth.ahead(point)))
        {
            return Some(all.gangway.height_m);
        }
        let (block, depth_m) = self.locate(point)?;
        let Some(&tier) = self.tiers.iter().rfind(|&&tier| self.depths_of(tier)[0] <= depth_m) else {
            return Some(0.0);
        };
        let rows = ((depth_m - tier.front_m) / self.row.depth_m).clamp(0.0, tier.rows.into());
        let is_in_row = self.across(block, depth_m).is_abreast(point, 0.0);
        Some(tier.height_m + self.row.rise_m * if is_in_row { rows.floor() } else { rows })
    }
}
