//! Shaft walls for lifts that are drawn without them.

use geo::{BooleanOps, CoordsIter, Intersects, MultiPolygon};

use super::{Region, outline};
use crate::geometry::{Segment, point};

/// Nobody steps out of a cabin onto ground that is shallower than this, in m. A wheelchair needs as much.
const LEAST_LANDING: f64 = 0.9;
/// The thickness of a wall that is added, in m.
const THICKNESS: f64 = 0.02;

/// Builds a wall along each side of a cabin that faces only a slot, as between the lifts of a bank. Riders leave by the
/// nearest open side, and would be wedged there. A cabin with no better side is left as it is.
pub fn wall_off_blind_sides(ground: &mut MultiPolygon, cabins: &[&Region]) {
    if cabins.is_empty() {
        return;
    }
    let free = ground.difference(&outline::union(cabins.iter().flat_map(|cabin| cabin.shape.clone())));
    let mut walls = Vec::new();
    for cabin in cabins {
        let lines = cabin.shape.iter().flat_map(|polygon| polygon.exterior().lines());
        let sides = lines.map(Segment::from);
        let depths = Vec::from_iter(sides.map(|side| (side, landing_depth(side, &free))));
        if depths.iter().any(|&(_, depth_m)| depth_m >= LEAST_LANDING) {
            let blind = depths.iter().filter(|(_, depth_m)| (THICKNESS..LEAST_LANDING).contains(depth_m));
            walls.extend(blind.map(|(side, _)| side.strip(-THICKNESS, THICKNESS)));
        }
    }
    if !walls.is_empty() {
        *ground = outline::snapped(&ground.difference(&outline::union(walls)));
    }
}

/// How far the `free` ground that adjoins a cabin's side reaches from it, in m, up to twice `LEAST_LANDING`.
fn landing_depth(side: Segment, free: &MultiPolygon) -> f64 {
    // The side is shortened, so that the ground round its ends does not count.
    let inner = side.stretched(-THICKNESS.min(side.along().length() / 4.0));
    let sill = inner.strip(-THICKNESS, THICKNESS);
    let before = inner.strip(-2.0 * LEAST_LANDING, 2.0 * LEAST_LANDING).intersection(free);
    let corners = before.iter().filter(|piece| piece.intersects(&sill)).flat_map(CoordsIter::coords_iter);
    corners.map(|corner| side.ahead(point(corner)).abs()).fold(0.0, f64::max)
}
