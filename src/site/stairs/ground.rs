//! The ground that stairs add to their two floors, and the ground that they take from them.

use std::ops::Range;

use geo::{Area, BooleanOps, Buffer, ConvexHull, CoordsIter, MultiPolygon, Polygon, Translate};

use super::steps::LANDING_PLAY;
use super::{FLIGHT_PORTAL, FLOOR_PORTAL, Portal, RAIL, Run, Stairs};
use crate::geometry::{Rectangle, Segment, point};
use crate::site::{Region, outline};

/// Pieces of ground that must join overlap by this much, in m, since rounding leaves cracks if they only touch.
const OVERLAP: f64 = 0.01;
/// The depth of walkable ground that each end of the stairs needs in front of it, in m.
pub const THRESHOLD: f64 = 0.35;
/// The least height from one walking surface to another above it that leaves headroom, in m.
const HEADROOM: f64 = 2.2;
/// The highest tread that can be stepped onto from the side, in m.
const SIDE_STEP: f64 = 0.4;
/// Parts of stairs that come nearer than this to each other on one floor are in each other's way, in m.
const CLASH: f64 = 0.003;

impl Stairs {
    /// Shares the stairs out between their floors, so that those from the run `first_above` on lie on the upper one.
    /// `None` if they run over their own portal.
    pub(super) fn parted_at(&self, first_above: usize) -> Option<Self> {
        let mut stairs = Self { first_above, ..self.clone() };
        let foot = self.runs[first_above].flight.foot;
        let sill = foot.stretched(OVERLAP).strip(-OVERLAP, FLIGHT_PORTAL);
        let upper = stairs.ground_of(first_above..self.runs.len(), Some(sill));
        let set_back = foot.moved(foot.normal() * FLIGHT_PORTAL).stretched(RAIL);
        let faces = Region::new(upper.clone()).into_iter().flat_map(|region| region.edges().collect::<Vec<_>>());
        let face = faces.filter(|edge| set_back.distance(edge.a).max(set_back.distance(edge.b)) < 1e-3);
        let face = face.max_by(|a, b| a.along().length().total_cmp(&b.along().length()))?;
        let jump = self.lowering + foot.normal() * (FLOOR_PORTAL - FLIGHT_PORTAL);
        stairs.portals = [Portal { face: face.moved(jump).reversed(), jump: -jump }, Portal { face, jump }];
        stairs.shapes = [MultiPolygon::empty(), upper];
        if first_above > 0 {
            let lower = stairs.ground_of(0..first_above, Some(foot.stretched(OVERLAP).strip(0.0, RAIL)));
            let notch = stairs.portals[0].face.strip(0.0, LANDING_PLAY + OVERLAP);
            stairs.shapes[0] = outline::snapped(&lower.translate(self.lowering.x, self.lowering.y).union(&notch));
        }
        stairs.bounds = stairs.shapes.each_ref().map(|shape| Rectangle::around(shape.coords_iter().map(point)));
        Some(stairs)
    }

    /// The stairs parted as near halfway up as leaves them clear of themselves and of the `laid` ones. There is
    /// headroom under the upper half and over the lower, so both floors keep all the ground that can be walked.
    pub(super) fn parted_halfway(&self, laid: &[&Self]) -> Option<Self> {
        let mut choices = Vec::from_iter(0..self.runs.len().saturating_sub(2).max(1));
        choices.sort_by_key(|&first_above| (2 * first_above + 1).abs_diff(self.runs.len() + 1));
        let clashes = |stairs: &Self, end: usize| {
            let others = laid.iter().flat_map(|other| other.floors.iter().zip(&other.shapes));
            let own = stairs.shapes[end].buffer(CLASH);
            let mut others = others.filter(|(floor, _)| **floor == stairs.floors[end]);
            let [front, _] = stairs.threshold(end);
            stairs.overlaps_itself(end)
                || front.intersection(&stairs.shapes[end]).unsigned_area() > 0.2 * front.unsigned_area()
                || others.any(|(_, other)| own.intersection(other).unsigned_area() > 1e-4)
        };
        let mut parted = choices.into_iter().filter_map(|first_above| self.parted_at(first_above));
        parted.find(|stairs| !clashes(stairs, 0) && !clashes(stairs, 1))
    }

    fn overlaps_itself(&self, end: usize) -> bool {
        let pieces = Vec::from_iter(self.runs[self.part(end)].iter().flat_map(Run::pieces));
        let apart_m2 = pieces.iter().map(Area::unsigned_area).sum::<f64>();
        apart_m2 - outline::union(pieces).unsigned_area() > 0.02 + 0.03 * apart_m2
    }

    /// The ground of some runs, less a wall along each side of their flights and less `cut`.
    fn ground_of(&self, part: Range<usize>, cut: Option<Polygon>) -> MultiPolygon {
        let runs = &self.runs[part.clone()];
        let play = |run: &Run| if run.landing.is_some() && self.is_stepwise { LANDING_PLAY + OVERLAP } else { OVERLAP };
        let joints = runs.array_windows().flat_map(|[lower, upper]| {
            [lower.flight.head.strip(-OVERLAP, play(lower)), upper.flight.foot.strip(-play(lower), OVERLAP)]
        });
        let last =
            runs.last().filter(|run| run.landing.is_some()).map(|run| run.flight.head.strip(-OVERLAP, play(run)));
        let (open, walled): (Vec<_>, Vec<_>) =
            part.flat_map(|index| self.sides_of(index)).partition(|&(_, is_open)| is_open);
        let open = open.iter().map(|(side, _)| side.strip(-RAIL - OVERLAP, OVERLAP));
        let whole = outline::union(runs.iter().flat_map(Run::pieces).chain(joints).chain(last).chain(open));
        // A flight that touches another of its part is narrowed by `RAIL`. Parts of different stairs may touch too, and
        // are each set in a little.
        let inset = if self.is_stepwise { OVERLAP } else { 0.0 };
        let rails = walled.iter().map(|(side, _)| side.stretched(inset).strip(-RAIL, inset));
        outline::snapped(&whole.difference(&outline::union(rails.chain(cut))))
    }

    /// The right and the left side of a run's flight, each with whether it can be stepped over.
    pub fn sides_of(&self, index: usize) -> [(Segment, bool); 2] {
        let Run { flight, elevations_m: [low_m, high_m], .. } = self.runs[index];
        let is_low = index < self.first_above && low_m.midpoint(high_m) - self.elevations_m[0] <= SIDE_STEP;
        [0, 1].map(|side| (flight.sides()[side], is_low && self.open_sides[side]))
    }

    /// The ground that the stairs take from the floor at their bottom (`end` 0) or their top (`end` 1).
    pub fn footprint(&self, end: usize) -> MultiPolygon {
        let is_in_the_way = |index: usize, elevation_m: f64| {
            let lacks_headroom = (elevation_m - self.elevations_m[end]).abs() < HEADROOM;
            match end {
                0 => !self.is_hollow || index <= self.first_above || lacks_headroom,
                _ => index + 1 >= self.first_above || lacks_headroom,
            }
        };
        let runs = || self.runs.iter().enumerate();
        let flights = runs().filter(|(index, run)| is_in_the_way(*index, run.elevations_m[end]));
        let flights = flights.map(|(_, run)| run.flight.widened(RAIL).outline());
        // Widened past the newel, a tapered tread would cross itself.
        let flights = flights.map(|outline| if self.is_stepwise { outline.convex_hull() } else { outline });
        let landings = runs().filter(|(index, run)| is_in_the_way(*index, run.elevations_m[1]));
        let landings = Vec::from_iter(landings.filter_map(|(_, run)| run.landing.as_ref()));
        let rims = landings.iter().flat_map(|landing| landing.edges());
        let rims = rims.map(|edge| edge.stretched(RAIL).strip(-RAIL, OVERLAP));
        let whole =
            outline::union(flights.chain(rims).chain(landings.iter().flat_map(|landing| landing.shape.clone())));
        let offset = self.offset_of(end);
        whole.translate(offset.x, offset.y)
    }

    /// Two strips in front of the stairs' bottom (`end` 0) or top (`end` 1): the ground that must be clear, and the
    /// ground that is added to join the stairs to the floor.
    pub fn threshold(&self, end: usize) -> [Polygon; 2] {
        let edge = match end {
            0 if self.first_above == 0 => {
                return [FLOOR_PORTAL, 0.0].map(|from| self.portals[0].face.strip(from, THRESHOLD));
            }
            0 => self.runs[0].flight.foot.reversed().moved(self.lowering),
            _ => self.runs[self.runs.len() - 1].flight.head,
        };
        let narrowing_m = if self.is_stepwise { OVERLAP } else { RAIL };
        [edge.strip(0.0, THRESHOLD), edge.stretched(-narrowing_m).strip(-OVERLAP, THRESHOLD)]
    }
}
