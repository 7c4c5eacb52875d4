//! The front line of a stand, cut into straight blocks.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;

use crate::geometry::{Rectangle, Segment};

/// The most that a curved front turns from one block to the next, in rad.
const SHARPEST_TURN: f64 = FRAC_PI_2 / 4.0;
pub const MOST_BLOCKS: usize = 500;

/// The shape of a front line. Each runs with the rows on its left.
#[derive(Debug, Clone, Copy)]
pub enum Front {
    /// From one point to another, bent away from what it faces by an angle in rad, which may be zero.
    Line(Segment, f64),
    /// Round a rectangle, whose corners have this radius in m.
    Bowl(Rectangle, f64),
}

/// The line from the front to the back of a stand on which two blocks meet, or at which the stand ends.
#[derive(Debug, Clone, Copy)]
pub struct Rib {
    pub front: DVec2,
    /// How far the rib runs for each metre of depth in the blocks beside it.
    pub mitre: DVec2,
    /// Half the width of the aisle along it, as measured along a row, in m. Zero if it has none.
    pub half_aisle_m: f64,
}

impl Rib {
    pub fn at(self, depth_m: f64) -> DVec2 {
        self.front + depth_m * self.mitre
    }
}

/// The number of equal blocks for a stretch that turns by `angle` and is `back_m` long at the back.
fn block_count(back_m: f64, angle: f64, longest_m: f64) -> usize {
    ((back_m / longest_m).max(angle / SHARPEST_TURN) - 1e-9).ceil().min(MOST_BLOCKS as f64 + 1.0) as usize
}

impl Front {
    /// The corners of the front, for blocks that are up to `longest_m` long at the depth `depth_m`, unless their number
    /// is given. A line's ends are set in by `inset_m`, and a bowl ends where it begins.
    pub fn corners(self, depth_m: f64, longest_m: f64, blocks: Option<usize>, inset_m: f64) -> Vec<DVec2> {
        match self {
            Self::Line(chord, angle) => {
                let radius_m = chord.along().length() / (2.0 * (angle / 2.0).sin());
                let length_m = if angle > 0.0 { radius_m * angle } else { chord.along().length() };
                let back_m = (length_m - 2.0 * inset_m) * (1.0 + depth_m * angle / length_m);
                let count = blocks.unwrap_or(block_count(back_m, angle, longest_m)).max(1);
                let point = |index: usize| {
                    let share = (inset_m + (length_m - 2.0 * inset_m) * index as f64 / count as f64) / length_m;
                    if angle == 0.0 {
                        return chord.a.lerp(chord.b, share);
                    }
                    let centre = chord.middle() - chord.normal() * radius_m * (angle / 2.0).cos();
                    centre + DVec2::from_angle(-angle * share).rotate(chord.a - centre)
                };
                (0..=count).map(point).collect()
            }
            Self::Bowl(pitch, radius_m) => {
                let in_corner = block_count((radius_m + depth_m) * FRAC_PI_2, FRAC_PI_2, longest_m);
                let turn = FRAC_PI_2 / in_corner as f64;
                // The ribs at the ends of a side lean towards the corners, which lengthens its outer blocks.
                let longest_m = (longest_m - 2.0 * depth_m * (turn / 4.0).tan()).max(longest_m / 2.0);
                let [south_west, south_east, north_east, north_west] = pitch.grown(-radius_m).corners();
                let (centres, mut corners) = ([north_west, north_east, south_east, south_west, north_west], Vec::new());
                for (&[from, to], outwards) in
                    centres.array_windows().zip([DVec2::Y, DVec2::X, DVec2::NEG_Y, DVec2::NEG_X])
                {
                    let (count, out) = (block_count(from.distance(to) - 1e-6, 0.0, longest_m), radius_m * outwards);
                    corners.extend((0..count).map(|index| from.lerp(to, index as f64 / count as f64) + out));
                    corners
                        .extend((0..in_corner).map(|index| to + DVec2::from_angle(-turn * index as f64).rotate(out)));
                }
                corners.push(corners[0]);
                corners
            }
        }
    }

    /// The ribs through `corners`, with aisles of this width in m. A line may have none at its ends.
    pub fn ribs(self, corners: &[DVec2], aisle_m: f64, has_side_aisles: bool) -> Vec<Rib> {
        let ups = Vec::from_iter(corners.array_windows().map(|&[a, b]| Segment { a, b }.normal()));
        let (first, last) = (ups[0], ups[ups.len() - 1]);
        let (before, after) = match self {
            Self::Bowl(..) => (last, first),
            Self::Line(..) => {
                // An end leans as far as the other rib of its block does.
                let turn = ups.get(1).map_or(0.0, |&second| second.angle_to(first));
                (DVec2::from_angle(turn).rotate(first), DVec2::from_angle(-turn).rotate(last))
            }
        };
        let ups = [&[before][..], &ups, &[after]].concat();
        let rib = |(index, (&front, &[left, right])): (usize, (&DVec2, &[DVec2; 2]))| {
            let mitre = (left + right) / (1.0 + left.dot(right));
            let has_aisle =
                has_side_aisles || matches!(self, Self::Bowl(..)) || (index != 0 && index + 1 != corners.len());
            Rib { front, mitre, half_aisle_m: if has_aisle { aisle_m / 2.0 * mitre.length() } else { 0.0 } }
        };
        corners.iter().zip(ups.array_windows()).enumerate().map(rib).collect()
    }
}
