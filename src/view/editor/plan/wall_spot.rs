//! Where a door or an exit goes when a wall is clicked.

use geo::{Intersects, LinesIter};
use glam::DVec2;

use super::Snapper;
use crate::geometry::{Rectangle, Segment, coord};
use crate::scenario::THICKEST_WALL_M;

/// An edge up to this long, in m, is the end of a wall or a piece of a curve, and no wall to put a door in.
const LONGEST_JAMB_M: f64 = 0.6;
const WIDEST_GAP_M: f64 = 4.0;
const WIDEST_RECESS_M: f64 = 2.5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WallSpot {
    /// A stretch of a wall's face, which has the ground on its left. `thickness_m` is known if there is ground behind it.
    Face { line: Segment, thickness_m: Option<f64> },
    /// The line across a gap that is there already.
    Gap(Segment),
}

impl Snapper<'_> {
    /// The opening of `width_m` in the wall at `spot`, or the gap that `spot` lies in.
    pub fn wall_spot(self, spot: DVec2, width_m: f64) -> Option<WallSpot> {
        let window = Rectangle::around([spot]).grown(width_m + WIDEST_GAP_M + 2.0 * self.reach_m);
        let ground = self.plan.masonry(self.floor).ground_in(window);
        let edges = ground.lines_iter().map(Segment::from);
        let edges =
            Vec::from_iter(edges.filter(|edge| edge.a != edge.b && window.grown(-0.01).distance(edge.middle()) == 0.0));
        let first_hit = |start: DVec2, way: DVec2, range_m: f64| {
            let hits = edges.iter().filter_map(|edge| edge.hit(start + 1e-4 * way, way)).map(|hit_m| hit_m + 1e-4);
            hits.reduce(f64::min).filter(|&hit_m| hit_m <= range_m)
        };
        let is_on_ground = ground.intersects(&coord(spot));
        let across = |jamb: &Segment| {
            let is_jamb = jamb.along().length() <= LONGEST_JAMB_M && jamb.is_abreast(spot, self.reach_m);
            let gap_m = first_hit(jamb.middle(), jamb.normal(), WIDEST_GAP_M).filter(|_| is_jamb)?;
            (0.0..gap_m)
                .contains(&jamb.ahead(spot))
                .then(|| Segment { a: jamb.middle(), b: jamb.middle() + gap_m * jamb.normal() })
        };
        let wall = *edges.iter().min_by(|a, b| a.distance(spot).total_cmp(&b.distance(spot)))?;
        let is_near =
            wall.distance(spot) <= if is_on_ground { 2.0 * self.reach_m } else { self.reach_m.max(LONGEST_JAMB_M) };
        // Near a wall, only a gap as narrow as a door counts, since two piers along that wall look like one too.
        let gaps = edges
            .iter()
            .filter_map(across)
            .filter(|gap| if is_near { gap.along().length() <= WIDEST_RECESS_M } else { is_on_ground });
        let gap = across(&wall)
            .filter(|_| is_on_ground)
            .or(gaps.min_by(|a, b| a.distance(spot).total_cmp(&b.distance(spot))));
        if gap.is_some() || !is_near {
            return gap.map(WallSpot::Gap);
        }

        let (way, length_m) = wall.along().normalize_and_length();
        let line = if length_m <= LONGEST_JAMB_M {
            Segment { a: wall.closest(spot) - width_m / 2.0 * way, b: wall.closest(spot) + width_m / 2.0 * way }
        } else {
            let (middle_m, width_m) = (way.dot(self.on_grid(spot) - wall.a), width_m.min(length_m));
            let a = wall.a + way * (middle_m - width_m / 2.0).clamp(0.0, length_m - width_m);
            Segment { a, b: a + width_m * way }
        };
        let behind = |share: f64| first_hit(wall.closest(line.a.lerp(line.b, share)), -wall.normal(), THICKEST_WALL_M);
        let thickness_m = behind(0.5).map(|middle_m| {
            [0.02, 0.98].into_iter().filter_map(behind).filter(|&end_m| end_m < 2.0 * middle_m).fold(middle_m, f64::max)
        });
        Some(WallSpot::Face { line, thickness_m })
    }
}
