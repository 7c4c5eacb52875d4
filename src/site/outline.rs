//! From polygons as users draw them to one clean area in local metres.

use geo::algorithm::line_intersection::{LineIntersection, line_intersection};
use geo::{
    Area as _, BooleanOps, CoordsIter, LineString, MapCoords, MinimumRotatedRect, MultiPolygon, Orient, Polygon,
    RemoveRepeatedPoints,
};
use glam::DVec2;
use rstar::primitives::GeomWithData;
use rstar::{RTree, RTreeObject};

use super::lattice::{Origin, snap_vertex};
use super::wkt;
use crate::error::Fault;
use crate::geometry::{Rectangle, Segment, coord, point};
use crate::limits;
use crate::scenario::{Area, Label};

/// The polygons of a scenario's `area`, in the plan's coordinates.
pub fn polygons(area: &Area, label: &Label) -> Result<Vec<Polygon>, Fault> {
    match area {
        Area::Rectangle([a, b]) => Ok(vec![geo::Rect::new(coord(*a), coord(*b)).to_polygon()]),
        Area::Wkt(text) => wkt::polygons(text, label),
        Area::Polygons(polygons) => Ok(polygons.to_vec()),
        Area::File(_) => unreachable!("files are read before any area is used"),
    }
}

/// The bounding rectangle of some polygons. A fault if they are empty, or have too many or too distant vertices.
pub fn bounds(polygons: &[Polygon], label: &Label) -> Result<Rectangle, Fault> {
    let vertices: usize = polygons.iter().map(Polygon::coords_count).sum();
    if vertices == 0 {
        return Err(
            label.fault("holds no polygon", "give at least one, such as POLYGON ((0 0, 20 0, 20 10, 0 10, 0 0))")
        );
    }
    if vertices > limits::VERTICES {
        return Err(
            label.fault(format!("has {vertices} vertices"), format!("simplify it to {} or fewer", limits::VERTICES))
        );
    }
    let bounds = Rectangle::around(polygons.iter().flat_map(Polygon::coords_iter).map(point));
    let largest = bounds.min.abs().max(bounds.max.abs()).max_element();
    if largest > limits::COORDINATE * 1e3 {
        return Err(label
            .fault(format!("has a coordinate of {largest:e}"), format!("keep them within {} m", limits::COORDINATE)));
    }
    Ok(bounds)
}

/// The union of the polygons, snapped and made local. Any winding, repeated points and overlaps
/// are fine; a ring that crosses itself is not, since it has no clear inside.
pub fn clean(polygons: &[Polygon], origin: Origin, label: &Label) -> Result<MultiPolygon, Fault> {
    check_crossings(polygons, label)?;
    let mut pieces = Vec::new();
    for polygon in polygons {
        let local = polygon.map_coords(|vertex| coord(origin.vertex(point(vertex))));
        let mut rings = std::iter::once(local.exterior()).chain(local.interiors()).map(|ring| {
            let ring = Polygon::new(ring.remove_repeated_points(), Vec::new());
            match self_crossing(&ring) {
                Some(at) => Err(crossing_fault(label, &origin.show(at))),
                None => Ok(ring),
            }
        });
        let outside = rings.next().expect("a polygon has an exterior")?;
        let holes = rings.collect::<Result<Vec<_>, _>>()?;
        if holes.is_empty() {
            pieces.push(outside);
        } else {
            pieces.extend(outside.difference(&union(holes)));
        }
    }
    let area = snapped(&union(pieces));
    if area.unsigned_area() == 0.0 {
        return Err(label.fault("has no area", "give it both a width and a depth"));
    }
    Ok(area)
}

pub fn crossing_fault(label: &Label, place: &str) -> Fault {
    label
        .fault(format!("has an outline that crosses itself at {place}"), "list its corners in order around the outline")
}

/// Refuses polygons whose edges cross too often.
/// Every crossing becomes a vertex, so a small file can describe a union that fills the memory.
pub fn check_crossings<'a>(polygons: impl IntoIterator<Item = &'a Polygon>, label: &Label) -> Result<(), Fault> {
    let edges = RTree::bulk_load(polygons.into_iter().flat_map(geo::LinesIter::lines_iter).collect());
    let crosses =
        |(a, b): &(&geo::Line, &geo::Line)| line_intersection(**a, **b).is_some_and(|meeting| meeting.is_proper());
    // The limit is doubled, since the search returns each pair of crossing edges twice.
    match edges.intersection_candidates_with_other_tree(&edges).filter(crosses).nth(2 * limits::VERTICES) {
        Some(_) => Err(label.fault(
            format!("has outlines that cross each other more than {} times", limits::VERTICES),
            "leave out hatching and other overlapping shapes",
        )),
        None => Ok(()),
    }
}

/// The line along the middle of the smallest rectangle round an area, and that rectangle's shorter side in m.
pub fn long_axis(area: &MultiPolygon) -> (Segment, f64) {
    let outline = area.minimum_rotated_rect().expect("an area has corners");
    let [a, b, c] = [0, 1, 2].map(|corner| point(outline.exterior().0[corner]));
    let (long, depth) =
        if a.distance(b) > b.distance(c) { (Segment { a, b }, c - b) } else { (Segment { a: b, b: c }, a - b) };
    (long.moved(depth / 2.0), depth.length())
}

pub fn union(polygons: impl IntoIterator<Item = Polygon>) -> MultiPolygon {
    let solid = polygons.into_iter().filter(|polygon| polygon.unsigned_area() > 0.0);
    geo::unary_union(&solid.map(|polygon| polygon.orient(geo::orient::Direction::Default)).collect::<Vec<_>>())
}

/// What two areas share. `small` may be a room and `large` a whole floor, of which only the part near it is worked on.
pub fn shared(small: &MultiPolygon, large: &MultiPolygon) -> MultiPolygon {
    const FEW_VERTICES: usize = 500;
    if large.coords_count() <= FEW_VERTICES {
        return small.intersection(large);
    }
    let window = Rectangle::around(small.coords_iter().map(point)).grown(0.5);
    // A run of corners beyond one side of the window is replaced by its two ends, which changes nothing within it.
    let near = |ring: &LineString| {
        let sides = [(0, 1.0, window.max.x), (1, 1.0, window.max.y), (0, -1.0, window.min.x), (1, -1.0, window.min.y)];
        LineString(sides.into_iter().fold(ring.0.clone(), |corners, (axis, sign, limit)| {
            let is_beyond = |index: usize| corners.get(index).is_some_and(|&at| sign * (point(at)[axis] - limit) > 0.0);
            let is_needed =
                |&index: &usize| !(is_beyond(index.wrapping_sub(1)) && is_beyond(index) && is_beyond(index + 1));
            (0..corners.len()).filter(is_needed).map(|index| corners[index]).collect()
        }))
    };
    let rings = large.iter().flat_map(|piece| piece.interiors().iter().chain([piece.exterior()])).map(near);
    // Boolean operations fill by the rule of even and odd, so holes need not be told from outlines.
    small.intersection(&MultiPolygon::from_iter(
        rings.filter(|ring| ring.0.len() > 3).map(|ring| Polygon::new(ring, Vec::new())),
    ))
}

/// Puts the result of a boolean operation back on the lattice, with the inside left of each edge.
pub fn snapped(area: &MultiPolygon) -> MultiPolygon {
    let area = area.map_coords(|vertex| coord(snap_vertex(point(vertex))));
    area.remove_repeated_points().orient(geo::orient::Direction::Default)
}

/// A point at which a ring crosses itself, if there is one. A ring that only touches itself does not count, unless it
/// passes through to the other side there.
pub fn self_crossing(ring: &Polygon) -> Option<DVec2> {
    let outline: &LineString = ring.exterior();
    let edges =
        RTree::bulk_load(outline.lines().enumerate().map(|(index, line)| GeomWithData::new(line, index)).collect());
    let mut touch = None;
    for (index, line) in outline.lines().enumerate() {
        let apart = |other: usize| other > index + 1 && other - index + 1 < edges.size();
        for other in edges.locate_in_envelope_intersecting(line.envelope()).filter(|other| apart(other.data)) {
            match line_intersection(line, *other.geom()) {
                Some(LineIntersection::SinglePoint { intersection, is_proper: true }) => {
                    return Some(point(intersection));
                }
                Some(LineIntersection::SinglePoint { intersection, .. }) => touch = touch.or(Some(intersection)),
                Some(LineIntersection::Collinear { intersection }) => touch = touch.or(Some(intersection.start)),
                None => {}
            }
        }
    }
    // A ring that passes through itself where it touches has loops of opposite winding. They cancel in the shoelace
    // sum, which then differs from the area that the ring fills.
    let touch = touch?;
    let filled = ring.union(&MultiPolygon::empty()).unsigned_area();
    ((filled - ring.unsigned_area()).abs() > 1e-4 + 1e-6 * filled).then(|| point(touch))
}
