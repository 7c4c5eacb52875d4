//! An element's triangles, seen from above. Nothing here trusts which way a triangle faces, since models get that wrong.

use std::collections::BTreeMap;

use geo::{Area, BooleanOps, Intersects, MapCoords, MultiPolygon, Polygon};
use glam::{DVec2, DVec3};

use crate::geometry::{Rectangle, coord, point, polygon};
use crate::import::shapes::{chord, closed, grown, inside, shared_m2, smooth, union, union_of_faces};
use crate::limits;

/// Half the thickness that an upright face gets in plan, in m.
const SKIN: f64 = 0.002;
/// The grid that a solid's corners are put on in plan, in m.
const GRID: f64 = 1e-4;
/// The grid's lines are shifted by this share of a step, so that no round figure lies on one.
const OFF_ROUND: f64 = 0.137;
/// A face is level if it is no steeper than the first of these, or than the second where it falls by under `FALL_M`, as
/// floors do towards a drain.
const LEVEL_SLOPES: [f64; 2] = [0.015, 0.06];
const FALL_M: f64 = 0.12;
/// Cracks between the triangles of one face are up to twice this wide, in m.
const CRACK: f64 = 0.005;

#[derive(Debug)]
pub struct Solid {
    pub triangles: Vec<[DVec3; 3]>,
    pub bounds: Rectangle,
    /// Its lowest and its highest elevation, in m.
    pub heights_m: [f64; 2],
    /// The direction that most of its upright faces run along or across.
    pub grain: DVec2,
}

/// A level face.
#[derive(Debug, Clone)]
pub struct Patch {
    pub elevation_m: f64,
    pub shape: MultiPolygon,
}

/// A plane face that slopes.
#[derive(Debug, Clone)]
pub struct Slope {
    pub shape: MultiPolygon,
    /// Its rise per metre along x and y.
    pub gradient: DVec2,
    on_it: DVec3,
}

impl Slope {
    pub fn elevation_at(&self, spot: DVec2) -> f64 {
        self.on_it.z + self.gradient.dot(spot - self.on_it.truncate())
    }
}

/// The part of a convex polygon on which `height` is not negative.
pub fn clipped(corners: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        kept.extend((start >= 0.0).then_some(from));
        kept.extend((start * end < 0.0).then(|| from.lerp(to, start / (start - end))));
    }
    kept
}

/// The part of a convex polygon between two elevations.
pub fn between(corners: &[DVec3], [low_m, high_m]: [f64; 2]) -> Vec<DVec3> {
    if corners.iter().all(|corner| corner.z < low_m) || corners.iter().all(|corner| corner.z > high_m) {
        return Vec::new();
    }
    clipped(&clipped(corners, |corner| corner.z - low_m), |corner| high_m - corner.z)
}

fn flat(corners: &[DVec3]) -> Polygon {
    polygon(corners.iter().map(|corner| corner.truncate()))
}

/// A triangle's rise per metre along x and y. `None` if it is upright.
pub fn gradient([a, b, c]: [DVec3; 3]) -> Option<DVec2> {
    let normal = (b - a).cross(c - a).try_normalize()?;
    (normal.z.abs() > 0.01).then(|| -normal.truncate() / normal.z)
}

fn grain(triangles: &[[DVec3; 3]]) -> DVec2 {
    let facing = |&[a, b, c]: &[DVec3; 3]| {
        let normal = (b - a).cross(c - a).truncate();
        // Four times the angle is the same for all sides of a box.
        normal.length() * DVec2::from_angle(4.0 * normal.to_angle())
    };
    DVec2::from_angle(triangles.iter().map(facing).sum::<DVec2>().to_angle() / 4.0)
}

/// The inside of a solid at one elevation: where an odd number of faces lie above, and an odd number below.
fn section(triangles: &[[DVec3; 3]], elevation_m: f64) -> MultiPolygon {
    let [above, below] = [1.0, -1.0].map(|side| {
        let faces = triangles.iter().filter(|&&triangle| gradient(triangle).is_some());
        let parts = faces.map(|triangle| clipped(triangle, |corner| side * (corner.z - elevation_m)));
        // Boolean operations fill by the rule of even and odd.
        MultiPolygon::from_iter(parts.filter(|part| part.len() > 2).map(|part| flat(&part)))
            .union(&MultiPolygon::empty())
    });
    above.intersection(&below)
}

fn is_level(triangle: [DVec3; 3]) -> bool {
    let heights = DVec3::from(triangle.map(|corner| corner.z));
    let limit = LEVEL_SLOPES[usize::from(heights.max_element() - heights.min_element() < FALL_M)];
    gradient(triangle).is_some_and(|gradient| gradient.length() <= limit)
}

/// Joins the patches that are within a centimetre of each other in height. The result is in order from the top down.
pub fn by_height(patches: impl IntoIterator<Item = Patch>) -> Vec<Patch> {
    let mut patches = Vec::from_iter(patches);
    patches.sort_by(|a, b| b.elevation_m.total_cmp(&a.elevation_m));
    let mut groups = Vec::<(f64, Vec<Polygon>)>::new();
    for Patch { elevation_m, shape } in patches {
        match groups.last_mut().filter(|(top_m, _)| top_m - elevation_m < 0.01) {
            Some((_, pieces)) => pieces.extend(shape),
            None => groups.push((elevation_m, shape.0)),
        }
    }
    groups
        .into_iter()
        .map(|(elevation_m, pieces)| Patch { elevation_m, shape: closed(&union(pieces), CRACK) })
        .collect()
}

/// What is left of each patch beside those of `covers` that lie up to `reach_m` above it.
pub fn uncovered(patches: &[Patch], covers: &[Patch], reach_m: f64) -> Vec<Patch> {
    let rest = |Patch { elevation_m, shape }: &Patch| {
        let above = covers.iter().filter(|cover| (0.005..=reach_m).contains(&(cover.elevation_m - elevation_m)));
        let cover = union(above.flat_map(|cover| cover.shape.clone()));
        Patch { elevation_m: *elevation_m, shape: smooth(&shape.difference(&grown(&cover, SKIN))) }
    };
    patches.iter().map(rest).filter(|patch| !patch.shape.0.is_empty()).collect()
}

impl Default for Solid {
    fn default() -> Self {
        Self {
            triangles: Vec::new(),
            bounds: Rectangle::around([]),
            heights_m: [f64::INFINITY, f64::NEG_INFINITY],
            grain: DVec2::X,
        }
    }
}

impl Solid {
    /// `None` if there are no triangles, or if their coordinates are absurd.
    pub fn new(triangles: Vec<[DVec3; 3]>) -> Option<Self> {
        let corners = || triangles.iter().flatten();
        let heights_m = [f64::min, f64::max].map(|pick| corners().map(|corner| corner.z).reduce(pick));
        let (bounds, heights_m) =
            (Rectangle::around(corners().map(|corner| corner.truncate())), [heights_m[0]?, heights_m[1]?]);
        let is_sane = corners().all(|corner| corner.abs().cmple(DVec3::splat(limits::COORDINATE)).all());
        (is_sane && bounds.size().max_element() < limits::SITE_SPAN).then_some(Self {
            grain: grain(&triangles),
            triangles,
            bounds,
            heights_m,
        })
    }

    pub fn reaches(&self, [low_m, high_m]: [f64; 2]) -> bool {
        self.heights_m[0] < high_m && self.heights_m[1] > low_m
    }

    /// Whether it has the proportions of an escalator, which no lift has: longer than it is high, and narrow.
    pub fn is_long_incline(&self) -> bool {
        let size = Rectangle::around(self.triangles.iter().flatten().map(|&corner| self.to_own(corner))).size();
        size.max_element() > (self.heights_m[1] - self.heights_m[0]).max(2.0 * size.min_element()).max(4.0)
    }

    /// A point in plan as seen along the solid's grain, from its middle.
    pub fn to_own(&self, corner: DVec3) -> DVec2 {
        self.grain.with_y(-self.grain.y).rotate(corner.truncate() - self.bounds.centre())
    }

    pub fn to_world(&self, own: DVec2) -> DVec2 {
        self.bounds.centre() + self.grain.rotate(own)
    }

    /// An area that `work` finds from the triangles, when these lie along the axes and on a fine grid. The edges of a
    /// turned wall are all but in line, and the time that it takes to join such edges explodes.
    fn along_grain(&self, work: impl FnOnce(&[[DVec3; 3]]) -> MultiPolygon) -> MultiPolygon {
        let own = |corner: DVec3| ((self.to_own(corner) / GRID + OFF_ROUND).floor() * GRID).extend(corner.z);
        let triangles = Vec::from_iter(self.triangles.iter().map(|triangle| triangle.map(own)));
        work(&triangles).map_coords(|corner| coord(self.to_world(point(corner) + (0.5 - OFF_ROUND) * GRID)))
    }

    /// The ground that the solid takes up anywhere between two elevations.
    pub fn shadow(&self, band_m: [f64; 2]) -> MultiPolygon {
        let piece = |&triangle: &[DVec3; 3]| {
            let corners = Some(between(&triangle, band_m)).filter(|corners| corners.len() > 2)?;
            let skin = || chord(corners.iter().map(|corner| corner.truncate())).stretched(SKIN).strip(-SKIN, SKIN);
            Some(gradient(triangle).map_or_else(skin, |_| flat(&corners)))
        };
        let is_cut = self.heights_m[0] < band_m[0] && self.heights_m[1] > band_m[1];
        self.along_grain(|triangles| {
            let core = section(if is_cut { triangles } else { &[] }, band_m[0].midpoint(band_m[1]));
            smooth(&union_of_faces(triangles.iter().filter_map(piece).collect()).union(&core))
        })
    }

    /// All that the solid covers, seen from above.
    pub fn outline(&self) -> MultiPolygon {
        self.along_grain(|triangles| {
            let faces = triangles.iter().filter(|&&triangle| gradient(triangle).is_some());
            closed(&union_of_faces(faces.map(|triangle| flat(triangle)).collect()), CRACK)
        })
    }

    /// Its level faces, upper and lower ones alike, from the top down.
    pub fn level_faces(&self) -> Vec<Patch> {
        let patch = |triangle: &[DVec3; 3]| Patch {
            elevation_m: triangle.iter().sum::<DVec3>().z / 3.0,
            shape: flat(triangle).into(),
        };
        by_height(self.triangles.iter().filter(|&&triangle| is_level(triangle)).map(patch))
    }

    /// Its plane upper faces that are not level, and no steeper than `steepest`.
    pub fn slopes(&self, steepest: f64) -> Vec<Slope> {
        let mut planes = BTreeMap::<[i64; 3], (DVec2, DVec3, Vec<Polygon>)>::new();
        for &triangle in self.triangles.iter().filter(|&&triangle| !is_level(triangle)) {
            let Some(gradient) = gradient(triangle).filter(|gradient| gradient.length() <= steepest) else { continue };
            let at_centre_m = triangle[0].z + gradient.dot(self.bounds.centre() - triangle[0].truncate());
            let key = [100.0 * gradient.x, 100.0 * gradient.y, 30.0 * at_centre_m]
                .map(|figure| (figure + OFF_ROUND).floor() as i64);
            planes.entry(key).or_insert((gradient, triangle[0], Vec::new())).2.push(flat(&triangle));
        }
        let pieces = planes.into_values().flat_map(|(gradient, on_it, pieces)| {
            closed(&union(pieces), CRACK).into_iter().map(move |piece| Slope { shape: piece.into(), gradient, on_it })
        });
        let slopes = Vec::from_iter(pieces.filter(|slope| slope.shape.unsigned_area() > 0.3));
        let is_underside = |slope: &Slope| {
            let (spot, area_m2) = (inside(&slope.shape), slope.shape.unsigned_area());
            let mut above = slopes.iter().filter(|other| other.elevation_at(spot) > slope.elevation_at(spot) + 0.005);
            above.any(|other| shared_m2(&slope.shape, &other.shape) > 0.5 * area_m2)
        };
        slopes.iter().filter(|slope| !is_underside(slope)).cloned().collect()
    }

    /// The elevations of the faces above and under a point.
    fn elevations_at(&self, spot: DVec2) -> impl Iterator<Item = f64> {
        let is_over = move |triangle: &&[DVec3; 3]| {
            Rectangle::around(triangle.map(DVec3::truncate)).distance(spot) == 0.0
                && Intersects::intersects(&flat(*triangle), &coord(spot))
        };
        let elevation_m =
            move |&triangle: &[DVec3; 3]| Some(triangle[0].z + gradient(triangle)?.dot(spot - triangle[0].truncate()));
        self.triangles.iter().filter(is_over).filter_map(elevation_m)
    }

    /// The elevation of the highest face above or under a point.
    pub fn top_at(&self, spot: DVec2) -> Option<f64> {
        (self.bounds.min.cmple(spot).all() && self.bounds.max.cmpge(spot).all()).then_some(())?;
        self.elevations_at(spot).reduce(f64::max)
    }

    /// Whether a face lies so closely above a point that nobody could stand there.
    pub fn is_covered(&self, spot: DVec3) -> bool {
        self.elevations_at(spot.truncate()).any(|elevation_m| (0.005..1.5).contains(&(elevation_m - spot.z)))
    }
}
