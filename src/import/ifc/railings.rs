//! The walls and handrails beside stairs, and those along their middle.

use glam::DVec3;

use super::model::{Class, Element, Model};
use super::solid::{between, clipped};
use super::treads::Chain;
use crate::geometry::{Rectangle, Segment};
use crate::import::shapes::{bounds, overlap};

/// What lies between these heights above a step narrows it, in m. The next steps stay under that.
pub const BESIDE_M: [f64; 2] = [0.7, 1.4];
/// Flows are reckoned 0.15 m from a wall, but only 0.09 m from the middle of a handrail. So a handrail narrows stairs by
/// this much less than it sticks out, in m.
const HANDRAIL_M: f64 = 0.08;
/// What stands further than this from the side of a step, or is thicker, is no wall or railing of it. In m.
const AT_SIDE_M: f64 = 0.3;
/// Stairs are not narrowed to less than this, in m.
const NARROWEST_M: f64 = 0.6;
/// The thickness that a handrail along the middle of stairs gets, in m.
const DIVIDER_M: f64 = 0.06;

/// The obstacles that may stand on a chain's steps.
pub fn near<'a>(model: &'a Model, chain: &Chain) -> Vec<&'a Element> {
    let window = Rectangle::around(chain.edges.iter().flat_map(|edge| [edge.a, edge.b]));
    let window = chain.treads.iter().map(|tread| bounds(&tread.shape)).fold(window, Rectangle::joined).grown(0.1);
    within(model, window, chain.ends_m())
}

/// The obstacles in a window that may stand beside a way up between two elevations.
pub fn within(model: &Model, window: Rectangle, [low_m, high_m]: [f64; 2]) -> Vec<&Element> {
    let is_near =
        |one: &&Element| overlap(one.solid.bounds, window) && one.solid.reaches([low_m, high_m + BESIDE_M[1]]);
    model.elements.iter().filter(|element| element.class.is_obstacle()).filter(is_near).collect()
}

fn is_handrail(element: &Element) -> bool {
    matches!(element.class, Class::Railing | Class::Stairs)
}

/// From where to where each face of an element lies above a step's edge, in m from the edge's left end.
fn spans_m(edge: Segment, elevation_m: f64, element: &Element) -> impl Iterator<Item = [f64; 2]> {
    let (along, band_m) = (edge.along().normalize(), BESIDE_M.map(|height_m| elevation_m + height_m));
    let triangles = if element.solid.reaches(band_m) { &element.solid.triangles[..] } else { &[] };
    triangles.iter().filter_map(move |triangle| {
        let ahead = |corner: DVec3| edge.ahead(corner.truncate());
        let part = clipped(&clipped(&between(triangle, band_m), |at| 0.05 - ahead(at)), |at| 0.05 + ahead(at));
        let places_m = part.iter().map(|corner| along.dot(corner.truncate() - edge.a));
        Some([places_m.clone().reduce(f64::min)?, places_m.reduce(f64::max)?])
    })
}

/// A step's edge between the walls and railings beside it, and whether it has any on its right and on its left.
pub fn narrowed(edge: Segment, elevation_m: f64, near: &[&Element]) -> (Segment, [bool; 2]) {
    let ((along, width_m), mut trims_m) = (edge.along().normalize_and_length(), [None::<f64>; 2]);
    for element in near {
        let play_m = if is_handrail(element) { HANDRAIL_M } else { 0.0 };
        for [from_m, to_m] in spans_m(edge, elevation_m, element) {
            for (trim_m, depth_m) in trims_m.iter_mut().zip([width_m - from_m, to_m]) {
                if (-0.15..AT_SIDE_M).contains(&depth_m) {
                    *trim_m = Some(trim_m.unwrap_or(0.0).max(depth_m - play_m));
                }
            }
        }
    }
    let [right_m, left_m] = trims_m.map(|trim_m| trim_m.unwrap_or(0.0));
    let share = ((width_m - NARROWEST_M) / (right_m + left_m).max(1e-9)).clamp(0.0, 1.0);
    let clear = Segment { a: edge.a + along * share * left_m, b: edge.b - along * share * right_m };
    (clear, trims_m.map(|trim_m| trim_m.is_some()))
}

/// The edges of each lane into which handrails divide a chain, from the left. A handrail counts if it passes over most
/// of the steps.
pub fn lanes(chain: &Chain, near: &[&Element]) -> Vec<Vec<Segment>> {
    let width_m = chain.edges.iter().map(|edge| edge.along().length()).fold(f64::INFINITY, f64::min);
    let mut crossings = Vec::new();
    for (step, (&edge, at_m)) in chain.edges.iter().zip(chain.heights_m()).enumerate() {
        let spans = near.iter().filter(|one| is_handrail(one)).flat_map(|one| spans_m(edge, at_m, one));
        let thin = spans.filter(|[from_m, to_m]| to_m - from_m < AT_SIDE_M);
        crossings.extend(thin.map(|[from_m, to_m]| (from_m.midpoint(to_m) / edge.along().length(), step)));
    }
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut borders = vec![0.0];
    for rail in crossings.chunk_by(|a, b| (b.0 - a.0) * width_m < AT_SIDE_M) {
        let share = rail[0].0.midpoint(rail[rail.len() - 1].0);
        let steps = rustc_hash::FxHashSet::from_iter(rail.iter().map(|&(_, step)| step));
        let narrower_m = (share - borders[borders.len() - 1]).min(1.0 - share) * width_m;
        borders.extend((2 * steps.len() > chain.edges.len() && narrower_m > NARROWEST_M).then_some(share));
    }
    borders.push(1.0);
    let lane = |&[from, to]: &[f64; 2]| {
        let part = |edge: &Segment| {
            let inset = DIVIDER_M / 2.0 / edge.along().length();
            let [from, to] = [if from > 0.0 { from + inset } else { from }, if to < 1.0 { to - inset } else { to }];
            Segment { a: edge.a.lerp(edge.b, from), b: edge.a.lerp(edge.b, to) }
        };
        chain.edges.iter().map(part).collect()
    };
    borders.array_windows().map(lane).collect()
}
