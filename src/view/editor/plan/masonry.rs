//! The ground and the walls as they are drawn, before any door or exit cuts them, and the gaps that doors stand in.

use geo::{BooleanOps, Intersects, LinesIter, MapCoords, MultiPolygon, Orient};
use glam::DVec2;

use super::{Element, Plan, overlap, tidy};
use crate::geometry::{Rectangle, Segment, coord, point, polygon};
use crate::scenario::THICKEST_WALL_M;
use crate::site::{DOOR_PLAY, outline};

/// The least thickness of a wall that fills a gap, in m.
const PARTITION_M: f64 = 0.05;
/// A gap of up to this width, in m, is a flaw of the drawing, or a jamb that is met from both sides.
const SLIT_M: f64 = 0.1;
/// How far a cut can reach to either side of its door, in m.
const DEEPEST_CUT_M: f64 = THICKEST_WALL_M / 2.0;
/// A passage that is longer than a cut is deep is a corridor, unless it is solid this far behind both sides, in m.
const PIER_M: f64 = 0.6;
/// A door is still in its gap if it stands this far before the wall, in m.
const BEFORE_M: f64 = 0.15;
/// A gap is filled no further from its door than this, in m, so that the door can cut through again.
const DEEPEST_FILL_M: f64 = DEEPEST_CUT_M - BEFORE_M;
/// An opening that is no deeper in a wall than this, in m, lies on its face.
const SKIN_M: f64 = 0.01;
/// The number of points of an opening at which its wall is measured.
const PROBES: usize = 17;
/// An import puts a door on a face of its wall, so the wall is looked for this far to either side of the line, in m.
const ASIDE_M: f64 = 0.002;
/// A line that is more askew to a wall does not stand in it. Doors lie so between the moves of their two ends.
const MOST_ASKEW_DEG: f64 = 30.0;

/// The areas, obstacles and voids of one floor.
pub struct Masonry<'a>(Vec<&'a Element>);

/// The gap in the plan that a door stands in.
pub struct DoorGap {
    /// The door's line, from jamb to jamb.
    pub span: Segment,
    /// How far the wall that would fill it reaches to the left of `span`, from and to, in m.
    pub depth_m: [f64; 2],
    /// Whether a wall ends at it, which none does beside a door across a corridor.
    pub is_in_wall: bool,
    /// Where its jambs begin and end to the left of `span`, in m.
    faces_m: [f64; 2],
}

/// The `through_wall` that reaches `reach_m` to either side of an opening, in whole centimetres. A cut goes 5 mm past
/// each face, so that much need not be rounded up.
fn through_wall_m(reach_m: f64) -> f64 {
    ((100.0 * (2.0 * reach_m - 0.005)).ceil() / 100.0).min(THICKEST_WALL_M)
}

impl DoorGap {
    /// The `through_wall` with which a door on this line cuts the wall that fills the gap.
    pub fn fill_to_cut_m(&self, line: Segment) -> f64 {
        let ([from_m, to_m], ends_m) = (self.depth_m, [line.a, line.b].map(|end| self.span.ahead(end)));
        through_wall_m(ends_m.into_iter().flat_map(|at_m| [to_m - at_m, at_m - from_m]).fold(0.0, f64::max))
    }

    /// The length of the gap that a door's line covers, in m.
    pub fn covered_m(&self, line: Segment) -> f64 {
        if self.has_in_line(line, self.depth_m) {
            self.span.closest(line.a).distance(self.span.closest(line.b))
        } else {
            0.0
        }
    }

    /// The step to the middle of this gap's wall, for a door that stands in it too far from a face to cut through.
    pub fn step_to_middle(&self, line: Segment) -> Option<DVec2> {
        let ([from_m, to_m], at_m) = (self.faces_m, self.span.ahead(line.middle()));
        let is_out_of_reach = (to_m - at_m).max(at_m - from_m) >= DEEPEST_CUT_M;
        (self.is_in_wall && is_out_of_reach && self.has_in_line(line, self.faces_m))
            .then(|| (from_m.midpoint(to_m) - at_m) * self.span.normal())
    }

    /// Whether a door stands within a stretch to the left of `span`, or just before it.
    fn has_in_line(&self, line: Segment, [from_m, to_m]: [f64; 2]) -> bool {
        [line.a, line.b].iter().all(|&end| (from_m - BEFORE_M..=to_m + BEFORE_M).contains(&self.span.ahead(end)))
    }
}

impl Plan {
    pub fn masonry(&self, floor: usize) -> Masonry<'_> {
        Masonry(self.on(floor).filter(|element| element.is_solid() || element.list == "floors").collect())
    }

    /// A door's line, lengthened over the doors that stand side by side with it.
    pub fn bank_of_doors(&self, floor: usize, line: Segment) -> Segment {
        let way = line.along().normalize();
        let doors = self.on(floor).filter(|element| element.list == "doors").filter_map(Element::opening);
        let in_line = doors.filter(|door| line.ahead(door.a).abs().max(line.ahead(door.b).abs()) <= BEFORE_M);
        let in_line = Vec::from_iter(in_line);
        let [a, b] = [(line.a, -way), (line.b, way)].map(|(end, way)| {
            let ends_m = in_line.iter().map(|door| [door.a, door.b].map(|own| way.dot(own - end)));
            let mut spans_m = Vec::from_iter(ends_m.map(|[a, b]| (a.min(b), a.max(b))));
            spans_m.sort_by(|a, b| a.0.total_cmp(&b.0));
            let lengthen =
                |far_m: f64, (from_m, to_m)| if from_m < far_m + DOOR_PLAY { far_m.max(to_m) } else { far_m };
            end + way * spans_m.into_iter().fold(0.0, lengthen)
        });
        Segment { a, b }
    }
}

impl Masonry<'_> {
    pub fn without(mut self, is_left_out: impl Fn(&Element) -> bool) -> Self {
        self.0.retain(|element| !is_left_out(element));
        self
    }

    /// The ground less the obstacles, within a window. Cutting it down first keeps this quick on any plan.
    pub(super) fn ground_in(&self, window: Rectangle) -> MultiPolygon {
        let frame = MultiPolygon::from(polygon(window.corners()));
        let within = |is_solid: bool| {
            let own = self.0.iter().filter(|element| element.is_solid() == is_solid);
            let shapes = own.flat_map(|element| element.shapes()).filter(|shape| overlap(shape.bounds, window));
            outline::union(shapes.flat_map(|shape| outline::shared(&frame, &shape.polygons)))
        };
        let ground = within(false).difference(&within(true));
        ground.map_coords(|at| coord(point(at).map(tidy))).orient(geo::orient::Direction::Default)
    }

    /// `None` if the middle of a door's line is in a wall, or the line does not reach from one side of a gap to the other.
    pub fn gap_at(&self, line: Segment) -> Option<DoorGap> {
        self.shared_gap_at(line, line)
    }

    /// Like [`Self::gap_at`], for a door whose jambs may be as far away as the ends of its `bank`.
    pub fn shared_gap_at(&self, line: Segment, bank: Segment) -> Option<DoorGap> {
        let ground = self.ground_in(bank.bounds().grown(THICKEST_WALL_M + BEFORE_M));
        let (middle, way) = (line.middle(), line.along().normalize());
        let jamb = |start: DVec2, way: DVec2| {
            let reach_m = way.dot(bank.a - middle).max(way.dot(bank.b - middle)) + DOOR_PLAY;
            first_edge(&ground, start, way).filter(|(hit_m, _)| *hit_m <= reach_m)
        };
        let across_m = |[back, on]: &[(f64, Segment); 2]| back.0 + on.0;
        // A door on a face of its wall has the gap on one side, and on the other perhaps a corridor that is little wider.
        let starts = [ASIDE_M, -ASIDE_M].map(|aside_m| middle + aside_m * line.normal());
        let [(back_m, first), (on_m, second)] = (starts.into_iter().filter(|&start| ground.intersects(&coord(start))))
            .filter_map(|start| Some([jamb(start, -way)?, jamb(start, way)?]))
            .filter(|hits| across_m(hits) > SLIT_M)
            .min_by(|a, b| across_m(a).total_cmp(&across_m(b)))?;
        let jambs = [first, second];
        // The stretch to the left of a span in which it has a jamb at both ends.
        let between = |span: Segment| {
            let ends_m = jambs.map(|jamb| [jamb.a, jamb.b].map(|end| span.ahead(end)));
            let from_m = ends_m.iter().map(|[a, b]| a.min(*b)).fold(f64::MIN, f64::max);
            (span, from_m, ends_m.iter().map(|[a, b]| a.max(*b)).fold(f64::MAX, f64::min))
        };
        // The line may be askew to its wall, or the jambs may be. The wall runs where they face each other most fully.
        let (along_line, [a, b]) = (
            between(Segment { a: middle - back_m * way, b: middle + on_m * way }),
            jambs.map(|jamb| middle - jamb.ahead(middle) * jamb.normal()),
        );
        let are_parallel = faces(first, way) && first.normal().dot(second.normal()) < -0.9999;
        let square = are_parallel.then(|| between(Segment { a, b }));
        let (span, from_m, to_m) =
            square.filter(|square| square.2 - square.1 > along_line.2 - along_line.1).unwrap_or(along_line);
        // Long walls that the line meets askew are those of a room, and short ones are splayed jambs.
        let are_jambs = jambs.iter().all(|&edge| faces(edge, way) || edge.along().length() <= DEEPEST_CUT_M);
        let behind = span.stretched(PIER_M).moved(from_m.midpoint(to_m) * span.normal());
        let has_piers = [behind.a, behind.b].iter().all(|&spot| !ground.intersects(&coord(spot)));
        let is_in_wall = are_jambs && to_m - from_m <= if has_piers { THICKEST_WALL_M } else { DEEPEST_CUT_M };
        let depth_m = match is_in_wall && to_m - from_m >= PARTITION_M {
            true => [from_m, to_m].map(|at_m| at_m.clamp(-DEEPEST_FILL_M, DEEPEST_FILL_M)),
            false => [-PARTITION_M / 2.0, PARTITION_M / 2.0],
        };
        Some(DoorGap { span, depth_m, is_in_wall, faces_m: [from_m, to_m] })
    }

    /// The `through_wall` that a door or an exit needs because it comes to reach past the jambs of a gap, or into a wall.
    pub fn wall_to_cut_m(&self, old: &Element, new: &Element) -> Option<f64> {
        let line = new.opening()?;
        let ground = self.ground_in(line.bounds().grown(THICKEST_WALL_M));
        // How far it is from a point in a wall to the farther of its faces that have ground before them.
        let to_face_m = |spot: DVec2| {
            let face_m = |way: DVec2| {
                let (hit_m, face) = first_edge(&ground, spot, way)?;
                (faces(face, way) && hit_m < DEEPEST_CUT_M).then_some(hit_m)
            };
            let faces_m = [line.normal(), -line.normal()].into_iter().filter_map(face_m);
            faces_m.filter(|_| !ground.intersects(&coord(spot))).fold(0.0, f64::max)
        };
        let depth_m = |spot: DVec2| {
            [-ASIDE_M, ASIDE_M].map(|aside_m| to_face_m(spot + aside_m * line.normal())).into_iter().fold(0.0, f64::max)
        };
        let inner = line.stretched(-0.03);
        let spots = (0..PROBES).map(|probe| inner.a.lerp(inner.b, probe as f64 / (PROBES - 1) as f64));
        let mut depths_m = Vec::from_iter(spots.map(depth_m).filter(|&depth_m| depth_m > SKIN_M));
        depths_m.sort_by(f64::total_cmp);
        // Where another wall joins this one it seems far thicker, and must not be cut along its length.
        let usual_m = *depths_m.get(depths_m.len().saturating_sub(1) / 2)?;
        let deepest_m = depths_m.into_iter().rfind(|&depth_m| depth_m <= 2.0 * usual_m)?;
        // An exit on a solid wall is a door in it as it is. One that comes out of a gap may lie behind its wall, though.
        let was_in_a_gap = || old.opening().and_then(|was| self.gap_at(was)).is_some_and(|gap| gap.is_in_wall);
        let uncut_m = match new.shapes().next().filter(|_| new.list == "exits") {
            Some(area) if was_in_a_gap() => depth_m(line.middle()).min(outline::long_axis(&area.polygons).1 / 2.0),
            Some(_) => depth_m(line.middle()),
            None => 0.0,
        };
        (deepest_m > SKIN_M + uncut_m).then(|| through_wall_m(deepest_m))
    }
}

/// Whether an edge is about square to a unit vector.
fn faces(edge: Segment, way: DVec2) -> bool {
    edge.normal().dot(way).abs() >= MOST_ASKEW_DEG.to_radians().cos()
}

/// The edge that a ray meets first, after the distance to it in m.
fn first_edge(ground: &MultiPolygon, start: DVec2, way: DVec2) -> Option<(f64, Segment)> {
    let hits = ground.lines_iter().map(Segment::from).filter_map(|edge| Some((edge.hit(start, way)?, edge)));
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}
