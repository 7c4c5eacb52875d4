//! A spatial index of unconnected segments, such as the sides of buildings.

use geo::LinesIter;
use rstar::RTree;
use rstar::primitives::Line;

use crate::geometry::Segment;

pub struct Walls(RTree<Line<[f64; 2]>>);

pub fn sides<'a>(shape: &'a impl LinesIter<'a, Scalar = f64>) -> impl Iterator<Item = Segment> {
    shape.lines_iter().map(Segment::from)
}

impl Walls {
    pub fn new(segments: impl Iterator<Item = Segment>) -> Self {
        Self(RTree::bulk_load(segments.map(|Segment { a, b }| Line::new(a.into(), b.into())).collect()))
    }

    /// The walls within `reach_m` of a segment, and perhaps a few more.
    pub fn near(&self, segment: Segment, reach_m: f64) -> impl Iterator<Item = Segment> {
        let found = self.0.locate_in_envelope_intersecting(segment.bounds().grown(reach_m).envelope());
        found.map(|line| Segment { a: line.from.into(), b: line.to.into() })
    }

    /// The distance from a segment to the nearest wall, capped at `most_m`.
    pub fn clearance_m(&self, segment: Segment, most_m: f64) -> f64 {
        self.near(segment, most_m).map(|wall| wall.distance_to_segment(segment)).fold(most_m, f64::min)
    }

    /// Whether any wall blocks the segment between its ends. The ends themselves may lie on a wall.
    pub fn block(&self, segment: Segment) -> bool {
        let inner = segment.stretched(-0.02f64.min(segment.along().length() / 4.0));
        self.near(inner, 0.0).any(|wall| wall.meets(inner))
    }
}
