//! Where a door or an exit goes when a wall is clicked.

use geo::{BooleanOps, Intersects, LinesIter, MapCoords, MultiPolygon, Orient};
use glam::DVec2;

use super::{Element, Plan, Snapper, overlap, tidy};
use crate::geometry::{Rectangle, Segment, coord, point, polygon};
use crate::scenario::THICKEST_WALL_M;
use crate::site::outline;

/// An edge up to this long, in m, is the end of a wall or a piece of a curve, and no wall to put a door in.
const LONGEST_JAMB_M: f64 = 0.6;
const WIDEST_GAP_M: f64 = 4.0;
const WIDEST_RECESS_M: f64 = 2.5;
/// A door stands in a gap if it comes this near to its jambs, in m.
const FRAME_M: f64 = 0.15;
/// The least thickness of a wall that fills a gap, in m.
const PARTITION_M: f64 = 0.05;
/// An import puts a door on a face of its wall, so the wall is looked for this far to either side of the line, in m.
const ASIDE_M: f64 = 0.002;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WallSpot {
    /// A stretch of a wall's face, which has the ground on its left. `thickness_m` is known if there is ground behind it.
    Face { line: Segment, thickness_m: Option<f64> },
    /// The line across a gap that is there already.
    Gap(Segment),
}

/// The gap in the plan that a door stands in.
pub struct DoorGap {
    /// The door's line, from jamb to jamb.
    pub span: Segment,
    /// How far the wall that would fill it reaches to the left of `span`, from and to, in m.
    pub depth_m: [f64; 2],
    /// Whether a wall ends at it, which none does beside a door across a corridor.
    pub is_in_wall: bool,
}

/// The `through_wall` that reaches `reach_m` to either side of an opening, in whole centimetres.
fn through_wall_m(reach_m: f64) -> f64 {
    (100.0 * (2.0 * reach_m - 0.005)).ceil() / 100.0
}

impl DoorGap {
    /// The `through_wall` with which a door on this line cuts the wall that fills the gap.
    pub fn wall_to_cut_m(&self, line: Segment) -> f64 {
        let ([from_m, to_m], ends_m) = (self.depth_m, [line.a, line.b].map(|end| self.span.ahead(end)));
        through_wall_m(ends_m.into_iter().flat_map(|at_m| [to_m - at_m, at_m - from_m]).fold(0.0, f64::max))
    }

    /// The length of the gap that a door's line closes, in m.
    pub fn closed_m(&self, line: Segment) -> f64 {
        let is_in_line = [line.a, line.b]
            .iter()
            .all(|&end| (self.depth_m[0] - FRAME_M..=self.depth_m[1] + FRAME_M).contains(&self.span.ahead(end)));
        if is_in_line { self.span.closest(line.a).distance(self.span.closest(line.b)) } else { 0.0 }
    }
}

impl Plan {
    /// The floor's ground less its obstacles, within a window. Cutting it down first keeps this quick on any plan.
    fn ground_in(&self, floor: usize, window: Rectangle) -> MultiPolygon {
        let frame = MultiPolygon::from(polygon(window.corners()));
        let within = |is_solid: bool| {
            let own =
                self.on(floor).filter(|element| if is_solid { element.is_solid() } else { element.list == "floors" });
            let shapes = own.flat_map(|element| element.shapes()).filter(|shape| overlap(shape.bounds, window));
            outline::union(shapes.flat_map(|shape| outline::shared(&frame, &shape.polygons)))
        };
        let ground = within(false).difference(&within(true));
        ground.map_coords(|at| coord(point(at).map(tidy))).orient(geo::orient::Direction::Default)
    }

    /// `None` if the door stands in a wall, or does not reach from one side of a gap to the other.
    pub fn gap_of(&self, door: &Element) -> Option<DoorGap> {
        let line = door.opening().filter(|_| door.list == "doors")?;
        let ground = self.ground_in(*door.floors.first()?, line.bounds().grown(THICKEST_WALL_M));
        let (way, length_m) = line.along().normalize_and_length();
        let jamb = |start: DVec2, way: DVec2| {
            let edges = ground.lines_iter().map(|edge| Segment { a: point(edge.start), b: point(edge.end) });
            let hits = edges.filter_map(|edge| Some((edge.hit(start, way)?, edge)));
            hits.filter(|(hit_m, _)| *hit_m <= length_m / 2.0 + FRAME_M).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let starts = [ASIDE_M, -ASIDE_M, 0.0].map(|aside_m| line.middle() + aside_m * line.normal());
        let [(back_m, first), (on_m, second)] = (starts.into_iter().filter(|&start| ground.intersects(&coord(start))))
            .find_map(|start| Some([jamb(start, -way)?, jamb(start, way)?]))?;
        let [first, second] = [first, second].map(|jamb| [jamb.a, jamb.b].map(|end| line.ahead(end)));
        let from_m = f64::max(first[0].min(first[1]), second[0].min(second[1]));
        let to_m = f64::min(first[0].max(first[1]), second[0].max(second[1]));
        let is_in_wall = to_m - from_m <= THICKEST_WALL_M / 2.0;
        let is_thick = is_in_wall && to_m - from_m >= PARTITION_M;
        Some(DoorGap {
            span: Segment { a: line.middle() - back_m * way, b: line.middle() + on_m * way },
            depth_m: if is_thick { [from_m, to_m] } else { [-PARTITION_M / 2.0, PARTITION_M / 2.0] },
            is_in_wall,
        })
    }

    /// The `through_wall` that a door or an exit needs because it reaches past the jambs of a gap, or stands in a wall.
    pub fn wall_to_cut_m(&self, element: &Element) -> Option<f64> {
        let line = element.opening()?;
        let ground = self.ground_in(*element.floors.first()?, line.bounds().grown(THICKEST_WALL_M));
        // How far it is from a point in a wall to the farther of its faces that have ground before them.
        let depth_m = |spot: DVec2| {
            let face_m = |way: DVec2| {
                let edges = ground.lines_iter().map(|edge| Segment { a: point(edge.start), b: point(edge.end) });
                edges
                    .filter_map(|edge| edge.hit(spot, way))
                    .reduce(f64::min)
                    .filter(|&hit_m| hit_m < THICKEST_WALL_M / 2.0)
            };
            let faces = [line.normal(), -line.normal()].into_iter().filter_map(face_m);
            faces.filter(|_| !ground.intersects(&coord(spot))).fold(0.0, f64::max)
        };
        let depth_m = |spot: DVec2| {
            [-ASIDE_M, ASIDE_M].map(|aside_m| depth_m(spot + aside_m * line.normal())).into_iter().fold(0.0, f64::max)
        };
        let inner = line.stretched(-0.03);
        let (deepest_m, middle_m) =
            ([inner.a, inner.middle(), inner.b].map(depth_m).into_iter().fold(0.0, f64::max), depth_m(line.middle()));
        // An exit on a solid wall is a door in it as it is.
        (deepest_m > 0.01 + if element.list == "exits" { middle_m } else { 0.0 }).then(|| through_wall_m(deepest_m))
    }
}

impl Snapper<'_> {
    /// The opening of `width_m` in the wall at `spot`, or the gap that `spot` lies in.
    pub fn wall_spot(self, spot: DVec2, width_m: f64) -> Option<WallSpot> {
        let window = Rectangle::around([spot]).grown(width_m + WIDEST_GAP_M + 2.0 * self.reach_m);
        let ground = self.plan.ground_in(self.floor, window);
        let edges = ground.lines_iter().map(|line| Segment { a: point(line.start), b: point(line.end) });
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
