//! Entities as runs of points.

use std::f64::consts::{FRAC_PI_6, TAU};

use glam::{DVec2, DVec3};

use super::records::Record;

/// An arc gets no more pieces than this, whatever its radius.
const MOST_PIECES: f64 = 720.0;
/// Points between two knots of a spline.
const PER_SPAN: usize = 8;
const HIGHEST_DEGREE: usize = 11;

/// The points of an entity in its own plane, the last being the first if it is closed. `None` if it is no line.
///
/// `vertices` are the records after a `POLYLINE`. No piece strays farther than `slack` from an arc.
pub fn points(entity: &Record<'_>, vertices: &[Record<'_>], slack: f64) -> Option<Vec<DVec2>> {
    let (centre, radius) = (entity.point(10), entity.number(40, 0.0));
    let sweep = |from: f64, to: f64| Some((to - from).rem_euclid(TAU)).filter(|&sweep| sweep > 1e-9).unwrap_or(TAU);
    Some(match entity.kind {
        "LINE" => vec![entity.point(10), entity.point(11)],
        "CIRCLE" => arc(centre, [DVec2::X * radius, DVec2::Y * radius], 0.0, TAU, slack),
        "ARC" => {
            let [from, to] = [50, 51].map(|code| entity.number(code, 0.0).to_radians());
            arc(centre, [DVec2::X * radius, DVec2::Y * radius], from, sweep(from, to), slack)
        }
        "ELLIPSE" => {
            let (major, from) = (entity.point(11), entity.number(41, 0.0));
            let minor = major.perp() * radius * entity.number(230, 1.0).signum();
            arc(centre, [major, minor], from, sweep(from, entity.number(42, TAU)), slack)
        }
        "LWPOLYLINE" => bulging(light_corners(entity), entity.has_flag(1), slack),
        // Meshes are no lines, and the frame of a fitted spline is not on it.
        "POLYLINE" if !entity.has_flag(16 | 64) => {
            let corners = vertices.iter().filter(|vertex| !vertex.has_flag(16));
            bulging(
                corners.map(|vertex| (vertex.point(10), vertex.number(42, 0.0))).collect(),
                entity.has_flag(1),
                slack,
            )
        }
        "SPLINE" => spline(entity).unwrap_or_else(|| {
            bulging(entity.points(11).map(|point| (point, 0.0)).collect(), entity.has_flag(1), slack)
        }),
        _ => return None,
    })
}

fn arc(centre: DVec2, [major, minor]: [DVec2; 2], from: f64, sweep: f64, slack: f64) -> Vec<DVec2> {
    let step = (2.0 * (1.0 - slack / major.length()).max(0.0).acos()).min(FRAC_PI_6);
    let pieces = ((sweep.abs() / step).ceil().min(MOST_PIECES) as u32).max(1);
    let at = |piece: u32| from + (sweep * (f64::from(piece) / f64::from(pieces))) % TAU;
    (0..=pieces).map(|piece| centre + major * at(piece).cos() + minor * at(piece).sin()).collect()
}

/// Each corner with its bulge, which follows it where it has one.
fn light_corners(entity: &Record<'_>) -> Vec<(DVec2, f64)> {
    let mut corners = Vec::<(DVec2, f64)>::new();
    for &(code, value) in &entity.groups {
        match (code, value.parse().unwrap_or(0.0), corners.last_mut()) {
            (10, x, _) => corners.push((DVec2::new(x, 0.0), 0.0)),
            (20, y, Some(corner)) => corner.0.y = y,
            (42, bulge, Some(corner)) => corner.1 = bulge,
            _ => {}
        }
    }
    corners
}

/// A bulge is the tangent of a quarter of the angle that the arc to the next corner turns through.
fn bulging(mut corners: Vec<(DVec2, f64)>, is_closed: bool, slack: f64) -> Vec<DVec2> {
    corners.extend(corners.first().copied().filter(|_| is_closed));
    let mut points = Vec::from_iter(corners.first().map(|corner| corner.0));
    for &[(a, bulge), (b, _)] in corners.array_windows() {
        if bulge.abs() > 1e-6 && a != b {
            let centre = a.midpoint(b) + (b - a).perp() * (1.0 / bulge - bulge) / 4.0;
            let along = arc(centre, [a - centre, (a - centre).perp()], 0.0, 4.0 * bulge.atan(), slack);
            points.extend(&along[1..along.len() - 1]);
        }
        points.push(b);
    }
    points
}

/// By de Boor's algorithm. `None` if it has only points that it is fitted through.
fn spline(entity: &Record<'_>) -> Option<Vec<DVec2>> {
    let (degree, knots) = (entity.number(71, 3.0) as usize, entity.numbers(40).collect::<Vec<_>>());
    let weights = entity.numbers(41).chain(std::iter::repeat(1.0));
    let controls: Vec<DVec3> =
        entity.points(10).zip(weights).map(|(point, weight)| point.extend(1.0) * weight).collect();
    if degree > HIGHEST_DEGREE
        || controls.len() <= degree
        || knots.len() != controls.len() + degree + 1
        || !knots.is_sorted()
    {
        return None;
    }
    let at = |span: usize, step: usize| {
        let (time, mut near) = (
            knots[span] + (knots[span + 1] - knots[span]) * step as f64 / PER_SPAN as f64,
            controls[span - degree..=span].to_vec(),
        );
        for level in 1..=degree {
            for index in (level..=degree).rev() {
                let (low, high) = (knots[span + index - degree], knots[span + 1 + index - level]);
                near[index] = near[index - 1].lerp(near[index], (time - low) / (high - low));
            }
        }
        near[degree].truncate() / near[degree].z
    };
    let spans: Vec<_> = (degree..controls.len()).filter(|&span| knots[span] < knots[span + 1]).collect();
    Some(
        spans
            .iter()
            .flat_map(|&span| (0..PER_SPAN).map(move |step| at(span, step)))
            .chain([at(*spans.last()?, PER_SPAN)])
            .collect(),
    )
}
