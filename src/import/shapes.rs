//! Operations on areas in plan that finding a building's parts needs.

use geo::algorithm::buffer::{BufferStyle, LineJoin};
use geo::indexed::IntervalTreeMultiPolygon;
use geo::{Area, BooleanOps, Buffer, Contains, CoordsIter, InteriorPoint, MapCoords, MultiPolygon, Polygon, Simplify};
use glam::DVec2;

use crate::geometry::{Rectangle, coord, point};
pub use crate::site::outline::union;

/// A corner that sticks out by less than this is smoothed away, in m.
const ROUGHNESS: f64 = 0.003;
/// Pieces and holes of less than this are specks, in m2.
const SPECK_M2: f64 = 2e-4;

/// An area that answers quickly whether it holds a point.
pub struct Indexed(IntervalTreeMultiPolygon<f64>);

impl Indexed {
    pub fn new(area: &MultiPolygon) -> Self {
        Self(IntervalTreeMultiPolygon::new(area))
    }

    pub fn holds(&self, spot: DVec2) -> bool {
        self.0.contains(&coord(spot))
    }
}

/// The area with its outline moved outwards by `margin_m`, or inwards if that is negative. Corners stay sharp.
pub fn grown(area: &MultiPolygon, margin_m: f64) -> MultiPolygon {
    area.buffer_with_style(BufferStyle::new(margin_m).line_join(LineJoin::Miter(1.0)))
}

/// The area without the parts that are narrower than twice `radius_m`.
pub fn opened(area: &MultiPolygon, radius_m: f64) -> MultiPolygon {
    grown(&grown(area, -radius_m), radius_m + 1e-4).intersection(area)
}

/// The area with its gaps of less than twice `radius_m` filled.
pub fn closed(area: &MultiPolygon, radius_m: f64) -> MultiPolygon {
    smooth(&grown(&grown(area, radius_m), -radius_m).union(area))
}

/// All that the area encloses, if gaps of less than twice `radius_m` count as shut.
pub fn enclosed(area: &MultiPolygon, radius_m: f64) -> MultiPolygon {
    let outlines = grown(area, radius_m).into_iter().map(|piece| Polygon::new(piece.into_inner().0, Vec::new()));
    grown(&union(outlines), -radius_m)
}

/// The area without specks and needless corners.
pub fn smooth(area: &MultiPolygon) -> MultiPolygon {
    let counts = |ring: &geo::LineString| Polygon::new(ring.clone(), Vec::new()).unsigned_area() > SPECK_M2;
    let pieces = area.iter().filter(|piece| counts(piece.exterior())).map(|piece| {
        let holes = piece.interiors().iter().filter(|ring| counts(ring)).cloned();
        Polygon::new(piece.exterior().clone(), holes.collect()).simplify(ROUGHNESS)
    });
    union(pieces)
}

/// The area in whole millimetres, as a scenario gets it. Parts that touch are set apart, so that rounding cannot make an
/// outline cross itself.
pub fn in_millimetres(area: &MultiPolygon) -> MultiPolygon {
    let apart = smooth(&grown(&grown(&grown(area, -0.004), 0.008), -0.004));
    apart.map_coords(|corner| coord((point(corner) * 1e3).round() / 1e3))
}

pub fn bounds(area: &impl CoordsIter<Scalar = f64>) -> Rectangle {
    Rectangle::around(area.coords_iter().map(point))
}

pub fn overlap(a: Rectangle, b: Rectangle) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}

/// The area that two shapes share, in m2.
pub fn shared_m2(a: &MultiPolygon, b: &MultiPolygon) -> f64 {
    let window = bounds(a);
    let near = MultiPolygon::from_iter(b.iter().filter(|piece| overlap(bounds(piece.exterior()), window)).cloned());
    if near.0.is_empty() { 0.0 } else { a.intersection(&near).unsigned_area() }
}

pub fn largest(area: MultiPolygon) -> Option<Polygon> {
    area.into_iter().max_by(|a, b| a.unsigned_area().total_cmp(&b.unsigned_area()))
}

/// A point well inside the area's largest piece.
pub fn inside(area: &MultiPolygon) -> DVec2 {
    largest(area.clone()).and_then(|piece| piece.interior_point()).map_or(bounds(area).centre(), |spot| point(spot.0))
}
