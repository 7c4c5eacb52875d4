//! Areas and lines in the plan's coordinates, ready to be drawn, hit and snapped to.

use std::sync::OnceLock;

use geo::{Area, Intersects, LineString, MapCoords, MultiPolygon, Polygon};
use glam::DVec2;

use crate::geometry::{Rectangle, Segment, Triangle, coord, point};
use crate::scenario::Label;
use crate::site::lattice::Origin;
use crate::site::{Region, outline};

pub struct Polyline {
    pub points: Vec<DVec2>,
    pub bounds: Rectangle,
}

impl Polyline {
    pub fn new(points: impl IntoIterator<Item = DVec2>) -> Self {
        let points = Vec::from_iter(points);
        Self { bounds: Rectangle::around(points.iter().copied()), points }
    }

    pub fn of(line: &LineString) -> Self {
        Self::new(line.coords().copied().map(point))
    }

    pub fn edges(&self) -> impl Iterator<Item = Segment> {
        self.points.array_windows().map(|&[a, b]| Segment { a, b })
    }
}

pub struct Shape {
    pub polygons: MultiPolygon,
    /// The outlines of the polygons, or else open lines. A line with one point is that point.
    pub lines: Vec<Polyline>,
    pub bounds: Rectangle,
    /// They are made when first drawn, since most shapes of a large building are on other floors.
    triangles: OnceLock<Vec<Triangle>>,
}

impl Shape {
    pub fn of_polygons(polygons: Vec<Polygon>) -> Self {
        let rings = polygons.iter().flat_map(|polygon| std::iter::once(polygon.exterior()).chain(polygon.interiors()));
        let outline = Self::of_lines(rings.map(Polyline::of).collect());
        Self { polygons: MultiPolygon(polygons), ..outline }
    }

    /// The area that a run makes of the polygons, which has no wall where two of them meet. Those that a run would refuse
    /// stay as they are.
    pub fn united(polygons: Vec<Polygon>) -> Self {
        let apart = Self::of_polygons(polygons);
        if apart.polygons.0.len() < 2 {
            return apart;
        }
        let origin = Origin::below(apart.bounds.min);
        let Ok(area) = outline::clean(&apart.polygons.0, origin, &Label::blank()) else { return apart };
        let mut united = Self::of_polygons(area.map_coords(|vertex| coord(origin.in_plan(point(vertex)))).0);
        // Rounding shrinks a sliver to a point, which would be drawn as a dot.
        united.lines.retain(|line| line.points.len() > 1);
        united
    }

    pub fn of_lines(lines: Vec<Polyline>) -> Self {
        let bounds = lines.iter().map(|line| line.bounds).fold(Rectangle::around([]), Rectangle::joined);
        Self { polygons: MultiPolygon::empty(), lines, bounds, triangles: OnceLock::new() }
    }

    pub fn triangles(&self) -> &[Triangle] {
        self.triangles
            .get_or_init(|| Region::new(self.polygons.clone()).map(|region| region.triangles).unwrap_or_default())
    }

    pub fn area_m2(&self) -> f64 {
        self.polygons.unsigned_area()
    }

    pub fn contains(&self, spot: DVec2) -> bool {
        overlap(self.bounds, Rectangle::around([spot])) && self.polygons.intersects(&coord(spot))
    }

    pub fn lines_in(&self, window: Rectangle) -> impl Iterator<Item = &Polyline> {
        self.lines.iter().filter(move |line| overlap(line.bounds, window))
    }

    /// The distance to the nearest line or point, in m, if that is within `reach_m`.
    pub fn distance(&self, spot: DVec2, reach_m: f64) -> Option<f64> {
        let near = self.lines_in(Rectangle::around([spot]).grown(reach_m));
        let distances =
            near.flat_map(|line| line.edges().map(|edge| edge.distance(spot)).chain([line.points[0].distance(spot)]));
        distances.reduce(f64::min).filter(|&distance_m| distance_m <= reach_m)
    }
}

pub fn overlap(a: Rectangle, b: Rectangle) -> bool {
    a.min.cmple(b.max).all() && b.min.cmple(a.max).all()
}
