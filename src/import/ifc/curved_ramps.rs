//! Ramps that bend or wind, as the level lines across them.

use glam::{DVec2, DVec3};

use super::solid::{Solid, between, gradient};
use super::surfaces::STEEPEST_RAMP;
use crate::geometry::Segment;
use crate::import::shapes::chord;
use crate::limits;

/// A level line across a slope, with the way up on its left, and its elevation in m.
pub type Contour = (f64, Segment);

/// The distance in plan from one contour to the next, in m. The engine takes much more for a landing.
const APART_M: f64 = 0.5;
/// The least and the greatest width of a ramp, in m. A wider slope is a roof or a deck.
const WIDTHS_M: std::ops::Range<f64> = 0.6..8.0;
/// A face that rises by less than this a metre is a landing.
const GENTLEST: f64 = 0.015;
/// A ramp rises by at least this, in m. The falls to a drain are less.
const LEAST_RISE_M: f64 = 0.3;
/// A ramp is straight if its faces' gradients add up to more than this share of their sizes.
const STRAIGHT: f64 = 0.995;

/// The contours of a solid's upper face from the bottom up, if that is one ramp which is not plane.
pub fn contours(solid: &Solid) -> Option<Vec<Contour>> {
    let middle = |triangle: &[DVec3; 3]| triangle.iter().sum::<DVec3>() / 3.0;
    let sloping = solid.triangles.iter().filter_map(|triangle| Some((triangle, gradient(*triangle)?)));
    let sloping = Vec::from_iter(sloping.filter(|(_, rise)| (GENTLEST..2.0 * STEEPEST_RAMP).contains(&rise.length())));
    if !(8..=20 * limits::STEPS).contains(&sloping.len()) {
        return None;
    }
    let is_upper = |(triangle, _): &&(&[DVec3; 3], DVec2)| !solid.is_covered(middle(triangle));
    let faces = Vec::from_iter(sloping.iter().filter(is_upper).copied());
    let area_m2 = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).z.abs() / 2.0;
    let sum = |of: fn(DVec2) -> DVec2| faces.iter().map(|&(&face, rise)| area_m2(face) * of(rise)).sum::<DVec2>();
    let [size, whole_m2] = sum(|rise| DVec2::new(rise.length(), 1.0)).to_array();
    let heights_m = || faces.iter().flat_map(|(face, _)| face.map(|corner| corner.z));
    let (low_m, high_m) = (heights_m().reduce(f64::min)? + 1e-3, heights_m().reduce(f64::max)? - 1e-3);
    let count = ((high_m - low_m) / (size / whole_m2) / APART_M).ceil() as usize;
    let is_bent = sum(|rise| rise).length() < STRAIGHT * size;
    if !is_bent || high_m - low_m < LEAST_RISE_M || size > STEEPEST_RAMP * whole_m2 || count > limits::STEPS {
        return None;
    }
    let contour = |index: usize| {
        let at_m = low_m + (high_m - low_m) * index as f64 / count as f64;
        let cuts = faces.iter().map(|&(face, rise)| (between(face, [at_m - 1e-4, at_m + 1e-4]), rise));
        let cuts = Vec::from_iter(cuts.filter(|(cut, _)| !cut.is_empty()));
        let up = cuts.iter().map(|&(_, rise)| rise).sum::<DVec2>().try_normalize()?;
        let line = chord(cuts.iter().flat_map(|(cut, _)| cut).map(|corner| corner.truncate()));
        let line = if line.normal().dot(up) > 0.0 { line } else { line.reversed() };
        (WIDTHS_M.contains(&line.along().length()) && line.normal().dot(up) > 0.7).then_some((at_m, line))
    };
    (0..=count).map(contour).collect()
}
