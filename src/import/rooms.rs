//! Finds rooms that a plan does not outline, and guesses each room's use.

use geo::{Area, BooleanOps, Intersects, MultiPolygon};

use super::layout::{Kind, Part};
use super::shapes::{bounds, grown, opened, smooth};
use super::uses;
use crate::geometry::coord;

/// The smallest room, in m2.
const SMALLEST_M2: f64 = 1.0;
/// A room with no telling name that is smaller than this is taken for a cupboard or a cubicle, in m2.
const CUPBOARD_M2: f64 = 4.0;
/// The smallest hall that is taken for a place of assembly, in m2.
const HALL_M2: f64 = 50.0;
/// A passage is at most twice this wide over a third of its area or more, in m.
const HALF_PASSAGE_M: f64 = 1.6;

/// The pieces of `ground` while the `doors` are shut, without the reveals of those.
pub fn enclosed_by(ground: &MultiPolygon, doors: &MultiPolygon) -> Vec<MultiPolygon> {
    let pieces = smooth(&opened(&ground.difference(doors), 0.2)).into_iter();
    pieces.filter(|piece| piece.unsigned_area() >= SMALLEST_M2).map(MultiPolygon::from).collect()
}

/// A room's use by its name, or else by its shape and the doors and stairs among `parts`, with what was then assumed.
pub fn guess_use(name: &str, outline: &MultiPolygon, floor: usize, parts: &[Part]) -> (&'static str, Option<String>) {
    match uses::by_name(name)[..] {
        [] => {}
        [purpose] | [purpose @ ("none" | "toilet" | "circulation"), ..] => return (purpose, None),
        [purpose, other, ..] => {
            return (purpose, Some(format!("Taken for \"{purpose}\", though its name also suggests \"{other}\"")));
        }
    }
    let around = grown(outline, 0.5);
    let window = bounds(&around);
    let ways = parts.iter().filter(|part| part.is_on(floor)).filter_map(|part| match &part.kind {
        Kind::Door { .. } | Kind::Exit { .. } => Some(part.spot),
        Kind::Stairs(stairs) => {
            Some(stairs.edges[if part.floor == floor { 0 } else { stairs.edges.len() - 1 }].middle())
        }
        _ => None,
    });
    let ways = ways.filter(|&spot| window.distance(spot) == 0.0 && around.intersects(&coord(spot))).count();
    let is_narrow = opened(outline, HALF_PASSAGE_M).unsigned_area() < 0.67 * outline.unsigned_area();
    let (purpose, why) = match () {
        () if uses::is_hall(name) && !is_narrow && outline.unsigned_area() >= HALL_M2 => ("hall", "it is a large hall"),
        () if uses::is_hall(name) => ("circulation", "it is a small or narrow hall"),
        () if ways > 2 && is_narrow => ("circulation", "it is narrow and joins several doors or stairs"),
        () if outline.unsigned_area() < CUPBOARD_M2 => ("none", "it is small"),
        () => (uses::USUAL, "nothing tells its use"),
    };
    (purpose, Some(format!("Taken for \"{purpose}\", as {why}")))
}
