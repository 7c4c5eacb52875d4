//! The walls, which are the edges of the walkable area, and exact geometric queries on them.

use geo::{MultiPolygon, Simplify};
use glam::DVec2;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

use super::lattice::{to_metres, to_units};
use crate::geometry::{Rectangle, Segment, point};

/// Longer walls are split, so that f32 places them to within micrometres. In m.
const LONGEST: f64 = 32.0;
/// A vertex this near the line between its neighbours is dropped, in m. Snapping can move a vertex about as far.
const STRAIGHT: f64 = 1.5e-4;
/// A line of sight stops this short of its target, in m, since the target may lie on a wall.
pub const SIGHT_SLACK: f64 = 5e-4;

/// A straight piece of wall, with the walkable ground on its left.
#[derive(Debug, Clone, Copy)]
pub struct Wall {
    pub segment: Segment,
    /// The start point of the previous wall along the outline. It gives the angle of the corner at this wall's start.
    pub before: DVec2,
}

#[derive(Debug, Clone)]
pub struct Walls {
    pub all: Vec<Wall>,
    pub bounds: Rectangle,
    tree: RTree<GeomWithData<Line<[f64; 2]>, u32>>,
}

impl Walls {
    pub fn of(walkable: &MultiPolygon) -> Self {
        let mut all = Vec::new();
        for ring in walkable.iter().flat_map(|polygon| std::iter::once(polygon.exterior()).chain(polygon.interiors())) {
            let mut corners = Vec::new();
            for edge in ring.simplify(STRAIGHT).lines() {
                let (a, b) = (point(edge.start), point(edge.end));
                let pieces = (a.distance(b) / LONGEST).ceil() as u32;
                corners.extend(
                    (0..pieces).map(|piece| to_metres(to_units(a.lerp(b, f64::from(piece) / f64::from(pieces))))),
                );
            }
            let corner = |index: usize| corners[index % corners.len()];
            all.extend((1..=corners.len()).map(|index| Wall {
                segment: Segment { a: corner(index), b: corner(index + 1) },
                before: corner(index - 1),
            }));
        }
        let entry = |(index, wall): (u32, &Wall)| {
            GeomWithData::new(Line::new(wall.segment.a.into(), wall.segment.b.into()), index)
        };
        let tree = RTree::bulk_load((0..).zip(&all).map(entry).collect());
        Self { bounds: Rectangle::around(all.iter().map(|wall| wall.segment.a)), all, tree }
    }

    /// The walls whose bounds meet the rectangle, with their indices.
    pub fn near(&self, rectangle: Rectangle) -> impl Iterator<Item = (u32, Segment)> {
        let found = self.tree.locate_in_envelope_intersecting(rectangle.envelope());
        found.map(|entry| (entry.data, self.all[entry.data as usize].segment))
    }

    /// The nearest wall, if one is closer than `range`.
    pub fn nearest(&self, point: DVec2, range: f64) -> Option<Segment> {
        let within =
            self.near(Rectangle::around([point]).grown(range)).filter(|(_, wall)| wall.distance(point) < range);
        within.min_by(|(_, a), (_, b)| a.distance(point).total_cmp(&b.distance(point))).map(|(_, wall)| wall)
    }

    /// Whether the point is on walkable ground. For a point exactly on a wall, either answer may come.
    pub fn enclose(&self, point: DVec2) -> bool {
        let ray = Rectangle::around([point, DVec2::new(self.bounds.max.x, point.y)]);
        let crosses = |wall: &Segment| {
            (wall.a.y > point.y) != (wall.b.y > point.y) && (wall.side(point) > 0.0) == (wall.b.y > wall.a.y)
        };
        self.near(ray).filter(|(_, wall)| crosses(wall)).count() % 2 == 1
    }

    pub fn hide(&self, from: DVec2, target: DVec2) -> bool {
        let sight = Segment { a: from, b: target.move_towards(from, SIGHT_SLACK) };
        self.near(sight.bounds()).any(|(_, wall)| wall.meets(sight))
    }

    /// How much of a line has walkable ground on both sides, in m.
    pub fn clear_length(&self, line: Segment) -> f64 {
        let (along, length) = line.along().normalize_and_length();
        let hits = self.near(line.bounds().grown(1e-6)).filter_map(|(_, wall)| wall.stretched(1e-6).hit(line.a, along));
        let mut cuts = Vec::from_iter(hits.filter(|&distance| distance < length).chain([0.0, length]));
        cuts.sort_by(f64::total_cmp);
        // Both sides are tested, since a door that is drawn along the face of a wall has ground on one side all the
        // way, and on both sides only in the gap.
        let is_open = |&&[from, to]: &&[f64; 2]| {
            [-SIGHT_SLACK, SIGHT_SLACK]
                .iter()
                .all(|&aside| self.enclose(line.a + along * from.midpoint(to) + aside * line.normal()))
        };
        cuts.array_windows().filter(is_open).fold(0.0, |open_m, [from, to]| open_m + (to - from))
    }

    /// A point near `start` that is `clearance` metres from the walls, or as nearly so as the room there allows.
    pub fn step_clear(&self, start: DVec2, clearance: f64) -> DVec2 {
        let mut point = start;
        for _ in 0..8 {
            let Some(wall) = self.nearest(point, clearance - 1e-6) else { break };
            let foot = wall.closest(point);
            let away = if wall.distance(point) > 1e-6 { point - foot } else { wall.along().perp() };
            let next = foot + away.normalize() * clearance;
            // In a corner, the normal of one wall runs along the other wall, so the point is nudged off that wall.
            let next = next.move_towards(next + (wall.a.midpoint(wall.b) - foot), 1e-4);
            if self.hide(next, point) {
                break;
            }
            point = next;
        }
        point
    }
}
