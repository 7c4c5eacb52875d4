//! Operations on areas in plan that finding a building's parts needs.

use geo::algorithm::buffer::{BufferStyle, LineJoin};
use geo::indexed::IntervalTreeMultiPolygon;
use geo::{
    Area, BooleanOps, Buffer, Contains, ConvexHull, CoordsIter, Distance, Euclidean, InteriorPoint, MapCoords,
    MultiPoint, MultiPolygon, Polygon, Simplify,
};
use glam::DVec2;

use crate::geometry::{Rectangle, Segment, coord, point};
pub use crate::site::outline::{shared, union};

/// A corner that sticks out by less than this is smoothed away, in m.
const ROUGHNESS: f64 = 0.003;
/// The widest bar that a mesh's faces are gathered into, in m.
const BAR_M: f64 = 0.07;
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

/// The area that a shape shares with another, which may be far larger, in m2.
pub fn shared_m2(small: &MultiPolygon, large: &MultiPolygon) -> f64 {
    shared(small, large).unsigned_area()
}

/// The union of the convex faces of a mesh. The many slivers of a round handrail would cross each other without end, so
/// neighbours are first gathered into bars.
pub fn union_of_faces(faces: Vec<Polygon>) -> MultiPolygon {
    const FEW_FACES: usize = 100;
    const LATEST_BARS: usize = 6;
    if faces.len() <= FEW_FACES {
        return union(faces);
    }
    let mut bars = Vec::<Polygon>::new();
    for face in faces {
        let joined = |bar: &Polygon| {
            let hull = MultiPoint::from_iter(bar.exterior().points().chain(face.exterior().points())).convex_hull();
            (breadth_m(&hull) <= BAR_M && Euclidean.distance(bar, &face) <= ROUGHNESS).then(|| hull.simplify(1e-4))
        };
        match bars.iter_mut().rev().take(LATEST_BARS).find_map(|bar| Some((joined(bar)?, bar))) {
            Some((hull, bar)) => *bar = hull,
            None => bars.push(face),
        }
    }
    by_halves(&bars)
}

fn by_halves(pieces: &[Polygon]) -> MultiPolygon {
    if pieces.len() <= 16 {
        return union(pieces.iter().cloned());
    }
    let (first, second) = pieces.split_at(pieces.len() / 2);
    union([first, second].into_iter().flat_map(|half| by_halves(half).simplify(ROUGHNESS / 3.0)))
}

/// About the longest line between two of some points.
pub fn chord(points: impl Iterator<Item = DVec2> + Clone) -> Segment {
    let farthest =
        |from: DVec2| points.clone().max_by(|a, b| a.distance_squared(from).total_cmp(&b.distance_squared(from)));
    let a = points.clone().next().and_then(farthest).unwrap_or_default();
    Segment { a, b: farthest(a).unwrap_or(a) }
}

fn breadth_m(convex: &Polygon) -> f64 {
    let corners = convex.exterior().0.iter().copied().map(point);
    let chord = chord(corners.clone());
    let (least, most) =
        corners.map(|corner| chord.ahead(corner)).fold((0.0, 0.0), |(least, most), m| (m.min(least), m.max(most)));
    most - least
}

pub fn largest(area: MultiPolygon) -> Option<Polygon> {
    area.into_iter().max_by(|a, b| a.unsigned_area().total_cmp(&b.unsigned_area()))
}

/// A point well inside the area's largest piece.
pub fn inside(area: &MultiPolygon) -> DVec2 {
    largest(area.clone()).and_then(|piece| piece.interior_point()).map_or(bounds(area).centre(), |spot| point(spot.0))
}
