//! Cracks between polygons that were meant to adjoin. Left alone, each would be a wall that nobody can see.

use geo::{LinesIter, Orient, Polygon};
use rstar::primitives::GeomWithData;
use rstar::{RTree, RTreeObject};

use super::UNNOTICED;
use crate::error::{Place, rounded};
use crate::geometry::Segment;
use crate::import::Note;

/// The patch that fills a crack reaches this far into the polygon on either side, in m.
const OVERLAP: f64 = 1e-3;
/// The most nearby edges that each edge is compared with.
const MOST_CANDIDATES: usize = 200;

/// Polygons that fill the cracks: one for each stretch along which two of `polygons` are within `tolerance_m`.
pub fn patches(polygons: &[Polygon], tolerance_m: f64, place: &Place, notes: &mut Vec<Note>) -> Vec<Polygon> {
    let edges = polygons.iter().enumerate().flat_map(|(owner, polygon)| {
        polygon
            .orient(geo::orient::Direction::Default)
            .lines_iter()
            .map(|line| GeomWithData::new(line, owner))
            .collect::<Vec<_>>()
    });
    let edges: Vec<_> = edges.filter(|_| polygons.len() > 1).collect();
    let (tree, mut patches) = (RTree::bulk_load(edges.clone()), Vec::new());
    let segment = |line: &geo::Line| Segment::from(*line);
    for edge in &edges {
        let (mine, bounds) = (segment(edge.geom()), segment(edge.geom()).bounds().grown(tolerance_m));
        let near = tree
            .locate_in_envelope_intersecting(geo::Line::new(bounds.min.to_array(), bounds.max.to_array()).envelope());
        for theirs in
            near.filter(|other| other.data > edge.data).take(MOST_CANDIDATES).map(|other| segment(other.geom()))
        {
            let shared = Segment { a: mine.closest(theirs.b), b: mine.closest(theirs.a) };
            let gaps = [shared.a, shared.b].map(|end| theirs.distance(end));
            let (gap_m, is_facing) = (gaps[0].max(gaps[1]), mine.normal().dot(theirs.normal()) < -0.9);
            if is_facing
                && mine != theirs.reversed()
                && gap_m <= tolerance_m
                && shared.along().length() > 2.0 * tolerance_m + OVERLAP
            {
                patches.push(shared.strip(-gap_m - OVERLAP, OVERLAP));
                let is_crack = [shared.a, shared.b].iter().any(|&end| theirs.normal().dot(end - theirs.a) < -UNNOTICED);
                let what = format!("the plan has a crack of {} mm between two polygons", rounded(1e3 * gap_m));
                notes.extend(is_crack.then(|| Note::at(shared.middle(), place, &what, "it is closed")));
            }
        }
    }
    patches
}
