//! Segments, triangles and rectangles, in local coordinates: metres in the floor atlas.

use glam::{DVec2, Vec2};
use rstar::AABB;

pub fn point(coord: geo::Coord) -> DVec2 {
    DVec2::new(coord.x, coord.y)
}

pub fn coord(point: DVec2) -> geo::Coord {
    geo::Coord { x: point.x, y: point.y }
}

pub fn polygon(corners: impl IntoIterator<Item = DVec2>) -> geo::Polygon {
    geo::Polygon::new(corners.into_iter().map(coord).collect(), Vec::new())
}

/// An axis-aligned rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rectangle {
    pub min: DVec2,
    pub max: DVec2,
}

impl Rectangle {
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let empty = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        points.into_iter().fold(empty, |Self { min, max }, point| Self { min: min.min(point), max: max.max(point) })
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn centre(self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    pub fn joined(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn envelope(self) -> AABB<[f64; 2]> {
        AABB::from_corners(self.min.into(), self.max.into())
    }

    pub fn distance(self, point: DVec2) -> f64 {
        point.distance(point.clamp(self.min, self.max))
    }

    pub fn corners(self) -> [DVec2; 4] {
        [self.min, DVec2::new(self.max.x, self.min.y), self.max, DVec2::new(self.min.x, self.max.y)]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Segment {
    pub a: DVec2,
    pub b: DVec2,
}

impl From<geo::Line> for Segment {
    fn from(line: geo::Line) -> Self {
        Self { a: point(line.start), b: point(line.end) }
    }
}

impl Segment {
    pub fn along(self) -> DVec2 {
        self.b - self.a
    }

    pub fn bounds(self) -> Rectangle {
        Rectangle::around([self.a, self.b])
    }

    pub fn middle(self) -> DVec2 {
        self.a.midpoint(self.b)
    }

    /// The unit normal on the segment's left, looking from `a` to `b`.
    pub fn normal(self) -> DVec2 {
        self.along().perp().normalize_or_zero()
    }

    pub fn reversed(self) -> Self {
        Self { a: self.b, b: self.a }
    }

    pub fn moved(self, offset: DVec2) -> Self {
        Self { a: self.a + offset, b: self.b + offset }
    }

    /// The segment extended by `length` metres at each end.
    pub fn stretched(self, length: f64) -> Self {
        let step = self.along().normalize_or_zero() * length;
        Self { a: self.a - step, b: self.b + step }
    }

    /// The rectangle beside the segment that lies between `from` and `to` metres to its left.
    pub fn strip(self, from: f64, to: f64) -> geo::Polygon {
        let [near, far] = [from, to].map(|distance| self.moved(self.normal() * distance));
        polygon([near.a, near.b, far.b, far.a])
    }

    /// Whether a point's projection onto the segment's line falls on the segment, or within `slack` metres of an end.
    pub fn is_abreast(self, point: DVec2, slack: f64) -> bool {
        let (along, length) = self.along().normalize_and_length();
        (-slack..=length + slack).contains(&along.dot(point - self.a))
    }

    /// The distance from `start` along the unit vector `direction` to the segment, or `None` if the ray misses.
    pub fn hit(self, start: DVec2, direction: DVec2) -> Option<f64> {
        let (to, crossing) = (self.a - start, direction.perp_dot(self.along()));
        let (distance, share) = (to.perp_dot(self.along()) / crossing, to.perp_dot(direction) / crossing);
        (crossing.abs() > 1e-12 && distance >= 0.0 && (0.0..=1.0).contains(&share)).then_some(distance)
    }

    /// A cross product that is positive if `point` is on the segment's left, looking from `a` to `b`.
    pub fn side(self, point: DVec2) -> f64 {
        self.along().perp_dot(point - self.a)
    }

    /// The signed distance of a point from the segment's line, in m, positive on the left.
    pub fn ahead(self, point: DVec2) -> f64 {
        self.normal().dot(point - self.a)
    }

    pub fn closest(self, point: DVec2) -> DVec2 {
        let along = self.along();
        self.a + along * ((point - self.a).dot(along) / along.length_squared().max(1e-20)).clamp(0.0, 1.0)
    }

    pub fn distance(self, point: DVec2) -> f64 {
        point.distance(self.closest(point))
    }

    /// The part of the segment within a rectangle. An end that lies in the rectangle stays exactly as it is.
    pub fn within(self, rectangle: Rectangle) -> Option<Self> {
        let (mut enters, mut leaves) = (0.0, 1.0);
        for axis in 0..2 {
            let [low, high] = [rectangle.min, rectangle.max].map(|corner| (corner - self.a)[axis] / self.along()[axis]);
            // For a segment parallel to a side, `low` and `high` are infinite, or one is NaN if the segment lies on
            // that side.
            if !(low.is_nan() || high.is_nan()) {
                (enters, leaves) = (low.min(high).max(enters), low.max(high).min(leaves));
            }
        }
        let at = |share: f64| if share == 1.0 { self.b } else { self.a + share * self.along() };
        (enters < leaves).then(|| Self { a: at(enters), b: at(leaves) })
    }

    /// Whether the two segments cross or touch, to within a nanometre.
    pub fn meets(self, other: Self) -> bool {
        self.distance_to_segment(other) < 1e-9
    }

    /// Whether the segments cross strictly: each has the other's ends on opposite sides of its line.
    pub fn crosses(self, other: Self) -> bool {
        let straddles = |line: Self, ends: Self| line.side(ends.a) * line.side(ends.b) < 0.0;
        straddles(self, other) && straddles(other, self)
    }

    pub fn distance_to_segment(self, other: Self) -> f64 {
        let from_ends = |line: Self, ends: Self| line.distance(ends.a).min(line.distance(ends.b));
        if self.crosses(other) { 0.0 } else { from_ends(self, other).min(from_ends(other, self)) }
    }

    /// The distance from the segment to a rectangle, which is zero if the segment touches or enters the rectangle.
    pub fn distance_to_rectangle(self, rectangle: Rectangle) -> f64 {
        let (bounds, corners) = (self.bounds(), rectangle.corners());
        let sides = corners.map(|corner| self.side(corner));
        let overlaps = bounds.min.cmple(rectangle.max).all() && bounds.max.cmpge(rectangle.min).all();
        if overlaps && sides.iter().any(|&side| side >= 0.0) && sides.iter().any(|&side| side <= 0.0) {
            return 0.0;
        }
        let from_ends = rectangle.distance(self.a).min(rectangle.distance(self.b));
        corners.into_iter().map(|corner| self.distance(corner)).fold(from_ends, f64::min)
    }
}

/// A triangle, with its corners in anticlockwise order.
#[derive(Debug, Clone, Copy)]
pub struct Triangle(pub [DVec2; 3]);

impl Triangle {
    pub fn edges(self) -> [Segment; 3] {
        let [a, b, c] = self.0;
        [Segment { a, b }, Segment { a: b, b: c }, Segment { a: c, b: a }]
    }

    pub fn area(self) -> f64 {
        self.edges()[0].side(self.0[2]) / 2.0
    }

    /// Cuts the triangle into triangles with no side over `longest` metres, by halving the longest side again and
    /// again.
    pub fn cut_to(self, longest: f64) -> Vec<Self> {
        let length = |side: &usize| self.edges()[*side].along().length();
        let Some(side) = (0..3).filter(|side| length(side) > longest).max_by(|a, b| length(a).total_cmp(&length(b)))
        else {
            return vec![self];
        };
        let [a, b, c] = [0, 1, 2].map(|corner| self.0[(side + corner) % 3]);
        [Self([a, a.midpoint(b), c]), Self([a.midpoint(b), b, c])]
            .into_iter()
            .flat_map(|half| half.cut_to(longest))
            .collect()
    }

    pub fn contains(self, point: DVec2) -> bool {
        self.edges().iter().all(|edge| edge.side(point) >= 0.0)
    }

    /// The triangle's nearest point to `point`, which is `point` itself if that lies inside.
    pub fn closest(self, point: DVec2) -> DVec2 {
        if self.contains(point) {
            return point;
        }
        let nearer = |a: DVec2, b: DVec2| if a.distance_squared(point) <= b.distance_squared(point) { a } else { b };
        self.edges().map(|edge| edge.closest(point)).into_iter().fold(self.0[0], nearer)
    }

    pub fn distance_to_segment(self, segment: Segment) -> f64 {
        if self.edges().iter().any(|edge| edge.meets(segment)) {
            return 0.0;
        }
        let from_ends = [segment.a, segment.b].map(|end| self.closest(end).distance(end));
        self.0.map(|corner| segment.distance(corner)).into_iter().chain(from_ends).fold(f64::INFINITY, f64::min)
    }

    pub fn distance_to_rectangle(self, rectangle: Rectangle) -> f64 {
        if self.contains(rectangle.min) {
            return 0.0;
        }
        self.edges().map(|edge| edge.distance_to_rectangle(rectangle)).into_iter().fold(f64::INFINITY, f64::min)
    }
}

/// A unit vector as WGSL's `pack2x16snorm` stores it.
#[repr(C)]
#[derive(Debug, Clone, Copy, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Heading([i16; 2]);

impl From<Vec2> for Heading {
    fn from(unit: Vec2) -> Self {
        Self((unit * 32767.0).round().as_i16vec2().into())
    }
}

impl From<Heading> for Vec2 {
    fn from(heading: Heading) -> Self {
        Self::from(heading.0.map(f32::from)) / 32767.0
    }
}
