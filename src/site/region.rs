//! A piece of walkable ground as triangles: an exit, a zone, or where a crowd starts.

use geo::orient::Direction;
use geo::{MinimumRotatedRect, MultiPolygon, Orient, TriangulateEarcut};
use glam::DVec2;

use crate::geometry::{Rectangle, Segment, Triangle, point};
use crate::random::{Random, running_sums};

#[derive(Debug, Clone)]
pub struct Region {
    pub shape: MultiPolygon,
    pub triangles: Vec<Triangle>,
    /// The area of all triangles up to and including each one, in m2.
    running_area: Vec<f64>,
}

impl Region {
    /// `None` if the shape has no area.
    pub fn new(shape: MultiPolygon) -> Option<Self> {
        let anticlockwise = |triangle: geo::Triangle| {
            let [a, b, c] = triangle.to_array().map(point);
            if Triangle([a, b, c]).area() > 0.0 { Triangle([a, b, c]) } else { Triangle([a, c, b]) }
        };
        let solid = shape.iter().filter(|polygon| polygon.exterior().0.len() > 3);
        let triangles = solid.flat_map(|polygon| polygon.earcut_triangles()).map(anticlockwise);
        let triangles: Vec<_> = triangles.filter(|triangle| triangle.area() > 1e-10).collect();
        let running_area = running_sums(triangles.iter().map(|triangle| triangle.area()));
        (!triangles.is_empty()).then_some(Self { shape, triangles, running_area })
    }

    pub fn area_m2(&self) -> f64 {
        self.running_area[self.running_area.len() - 1]
    }

    /// The shorter side of the smallest rotated rectangle around the region, in m.
    pub fn breadth_m(&self) -> f64 {
        let sides = self
            .shape
            .minimum_rotated_rect()
            .into_iter()
            .flat_map(|outline| Vec::from_iter(outline.exterior().lines()));
        sides.map(|side| point(side.delta()).length()).fold(f64::INFINITY, f64::min)
    }

    pub fn bounds(&self) -> Rectangle {
        Rectangle::around(self.triangles.iter().flat_map(|triangle| triangle.0))
    }

    pub fn edges(&self) -> impl Iterator<Item = Segment> {
        geo::LinesIter::lines_iter(&self.shape).map(Segment::from)
    }

    /// Each corner of the region as `[previous, corner, next]`, in the order that has the region on the right.
    pub fn corners(&self) -> Vec<[DVec2; 3]> {
        let shape = self.shape.orient(Direction::Reversed);
        let rings = shape.iter().flat_map(|polygon| std::iter::once(polygon.exterior()).chain(polygon.interiors()));
        let corners = |ring: &geo::LineString| {
            let count = ring.0.len().saturating_sub(1);
            Vec::from_iter((0..count).map(|first| [0, 1, 2].map(|later| point(ring.0[(first + later) % count]))))
        };
        rings.flat_map(corners).collect()
    }

    /// The distance from a point to the region, in m. Zero for a point inside.
    pub fn distance(&self, point: DVec2) -> f64 {
        self.triangles.iter().map(|triangle| triangle.closest(point).distance(point)).fold(f64::INFINITY, f64::min)
    }

    pub fn contains(&self, point: DVec2) -> bool {
        self.triangles.iter().any(|triangle| triangle.contains(point))
    }

    /// A random point, drawn uniformly from the whole region.
    pub fn draw(&self, random: &mut Random) -> DVec2 {
        let share = random.uniform() * self.area_m2();
        let index = self.running_area.partition_point(|&sum| sum < share);
        let [a, b, c] = self.triangles[index].0;
        let (u, v) = (random.uniform(), random.uniform());
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        a + (b - a) * u + (c - a) * v
    }
}
