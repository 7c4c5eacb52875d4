//! From a drawing in metres to its walkable ground, with a note of each repair.

mod chains;
mod cracks;

use geo::{
    Area, BooleanOps, BoundingRect, Buffer, Contains, ConvexHull, LineString, MapCoords, MultiPolygon, Polygon,
    RemoveRepeatedPoints,
};
use glam::DVec2;

use super::{Drawing, Form, Note, Role, Shape};
use crate::error::rounded;
use crate::scenario::Label;
use crate::site::geometry::{Segment, coord, point};
use crate::site::lattice::{Origin, show};
use crate::site::outline;

/// Smaller gaps are rounding, and are closed without a word. In m.
const UNNOTICED: f64 = 5e-4;
/// The thickness of a wall that is drawn as one line, in m.
const WALL: f64 = 0.05;
/// Ground that walls close off and that is narrower than this, in m, is the inside of a wall or a column.
const NARROWEST_ROOM: f64 = 0.8;
/// Outlines that are tested for lying within each other.
const MOST_NESTED: usize = 5000;

/// Closes what can be closed in the drawing itself too, so that its exits and start areas are polygons.
pub fn ground(
    drawing: &mut Drawing,
    tolerance_m: f64,
    label: &Label,
    notes: &mut Vec<Note>,
) -> Result<Vec<Polygon>, Note> {
    if drawing.is_linework {
        close_outlines(drawing, tolerance_m, notes)?;
        find_holes(drawing, notes);
    }
    let origin = Origin::below(drawing.bounds().min);
    let mut walkable: Vec<_> = drawing.polygons(Role::Walkable).cloned().collect();
    let obstacles: Vec<_> = drawing.polygons(Role::Obstacle).cloned().collect();
    outline::check_crossings(walkable.iter().chain(&obstacles), label)?;
    let crossing = |polygon: &Polygon| {
        let ring = |ring: &LineString| {
            Polygon::new(
                ring.map_coords(|vertex| coord(origin.vertex(point(vertex)))).remove_repeated_points(),
                Vec::new(),
            )
        };
        std::iter::once(polygon.exterior())
            .chain(polygon.interiors())
            .find_map(|line| outline::self_crossing(&ring(line)))
            .map(|at| origin.in_plan(at))
    };
    if let Some(spot) = walkable.iter().find_map(crossing) {
        return Err(Note { fault: outline::crossing_fault(label, &show(spot)), spot: Some(spot) });
    }
    walkable.extend(cracks::patches(&walkable, tolerance_m, &label.place, notes));
    let walls: Vec<_> = drawing.with_role(Role::Wall).flat_map(Shape::lines).flat_map(LineString::lines).collect();
    if obstacles.is_empty() && walls.is_empty() {
        return Ok(walkable);
    }
    if walkable.is_empty() {
        let problem = "has walls but no outline of its ground";
        notes.push(
            label
                .fault(problem, "all that the walls span is taken for ground; for another, name a layer as `walkable`")
                .into(),
        );
        walkable.push(drawing.shapes.iter().flat_map(Shape::points).map(coord).collect::<LineString>().convex_hull());
    }

    let local = |polygon: &Polygon| polygon.map_coords(|vertex| coord(origin.vertex(point(vertex))));
    let mut solid = Vec::new();
    for obstacle in &obstacles {
        let spot = crossing(obstacle);
        notes.extend(spot.map(|spot| {
            Note::at(spot, &label.place, "the plan has an obstacle that crosses itself", "all its loops are solid")
        }));
        solid.extend(if spot.is_some() {
            local(obstacle).union(&MultiPolygon::empty()).0
        } else {
            vec![local(obstacle)]
        });
    }
    // Each is made longer by what closes a corner, and what closes a gap to the next wall.
    let thick = |line: &geo::Line| {
        let wall = Segment { a: origin.vertex(point(line.start)), b: origin.vertex(point(line.end)) };
        wall.stretched(tolerance_m.min(WALL / 2.0)).strip(-WALL / 2.0, WALL / 2.0)
    };
    solid.extend(walls.iter().map(thick));
    outline::check_crossings(&solid, label)?;
    let mut pieces = outline::clean(&walkable, origin, label)?.difference(&outline::union(solid)).0;
    if !walls.is_empty() && pieces.len() > 1 {
        pieces.retain(|piece| !piece.buffer(-NARROWEST_ROOM / 2.0).0.is_empty());
    }
    // A piece that is thinner than the lattice would collapse into an outline that crosses itself.
    let pieces = outline::union(outline::snapped(&MultiPolygon(pieces)));
    if pieces.0.is_empty() {
        return Err(label
            .fault("has no ground that its walls and obstacles leave free", "check which layers are which")
            .into());
    }
    Ok(pieces.map_coords(|vertex| coord(origin.in_plan(point(vertex)))).0)
}

/// Lines that do not close are walls, where they lie among ground and obstacles.
fn close_outlines(drawing: &mut Drawing, tolerance_m: f64, notes: &mut Vec<Note>) -> Result<(), Note> {
    for role in [Role::Walkable, Role::Obstacle, Role::Exit, Role::Start, Role::Waypoint] {
        let lines = drawing.shapes.extract_if(.., |shape| shape.role == role).collect();
        drawing.shapes.extend(chains::join(lines, tolerance_m, notes));
    }
    let span =
        |shape: &Shape| shape.lines()[0].bounding_rect().map_or(0.0, |bounds| bounds.width().hypot(bounds.height()));
    let widest = drawing.with_role(Role::Walkable).max_by(|a, b| span(a).total_cmp(&span(b)));
    if let Some(open @ Shape { form: Form::Line(line), .. }) = widest {
        let ends = |line: &LineString| [line.0[0], line.0[line.0.len() - 1]].map(point);
        let (spot, others) =
            (ends(line)[1], drawing.with_role(Role::Walkable).filter(|shape| matches!(shape.form, Form::Line(_))));
        let gaps = others
            .flat_map(|shape| ends(shape.lines()[0]))
            .map(|end: DVec2| end.distance(spot))
            .filter(|&gap| gap > 0.0);
        let what = format!("the outline of the ground has a gap of {} m", rounded(gaps.fold(f64::INFINITY, f64::min)));
        let remedy = format!("close it, raise `tolerance` from {tolerance_m} m, or name its layer as `walls`");
        return Err(Note::at(spot, &open.place, &what, &remedy));
    }
    drawing.shapes.retain_mut(|shape| {
        if matches!(shape.form, Form::Polygon(_)) || matches!(shape.role, Role::Wall | Role::Journey) {
            return true;
        }
        let is_wall = shape.role == Role::Obstacle || (shape.role == Role::Walkable && !shape.is_symbol);
        let (spot, remedy) =
            (point(shape.lines()[0].0[0]), if is_wall { "it is taken for a wall" } else { "it is left out" });
        notes.push(Note::at(spot, &shape.place, "the plan has a line that does not close", remedy));
        shape.role = Role::Wall;
        is_wall
    });
    Ok(())
}

/// An outline within the ground's is an obstacle, unless it is part of a symbol such as a drain's.
fn find_holes(drawing: &mut Drawing, notes: &mut Vec<Note>) {
    let mut outlines: Vec<_> =
        drawing.polygons(Role::Walkable).map(|polygon| (polygon.unsigned_area(), polygon.clone())).collect();
    outlines.sort_by(|a, b| b.0.total_cmp(&a.0));
    outlines.truncate(MOST_NESTED);
    drawing.shapes.retain_mut(|shape| {
        let (Form::Polygon(polygon), Role::Walkable) = (&shape.form, shape.role) else { return true };
        let mut larger = outlines.iter().take_while(|(area, _)| *area > polygon.unsigned_area());
        if !larger.any(|(_, outline)| polygon.exterior().coords().all(|corner| outline.contains(corner))) {
            return true;
        }
        let remedy =
            if shape.is_symbol { "it is part of a block, and is left out" } else { "it is taken for an obstacle" };
        notes.push(Note::at(
            point(polygon.exterior().0[0]),
            &shape.place,
            "the plan has an outline within its ground",
            remedy,
        ));
        shape.role = Role::Obstacle;
        !shape.is_symbol
    });
}
