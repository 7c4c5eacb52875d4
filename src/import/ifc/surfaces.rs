//! All faces of a model that can be walked on, before they are sorted into levels and stairs.

use geo::{Area, BooleanOps, CoordsIter, MultiPolygon};
use rayon::prelude::*;

use super::curved_ramps::{self, Contour};
use super::model::{Class, Element, Model};
use super::solid::{Patch, Slope, by_height, uncovered};
use crate::geometry::point;
use crate::import::shapes::{closed, grown, shared_m2, union};

/// Faces that differ in height by up to this are one walking level, in m. A single step between them is not modelled.
pub const ONE_LEVEL_M: f64 = 0.25;
/// A space or a door belongs to a level if it starts within this of it, in m.
pub const ON_LEVEL_M: f64 = 0.35;
/// The steepest ramp, as rise over run. Anything steeper is a roof.
pub const STEEPEST_RAMP: f64 = 0.27;
/// The steepest stairs that are drawn as a mere slope.
const STEEPEST_STAIRS: f64 = 1.15;
/// A screed or a raised floor lies at most this high above its slab, in m.
const THICKEST_FINISH_M: f64 = 0.6;
/// Where spaces stand in for slabs, the walls between them are at most twice this thick, in m.
const HALF_WALL_M: f64 = 0.3;
/// A face that is hidden from above within this height cannot be trodden on, in m.
const HIDDEN_M: f64 = 1.5;

pub struct Surfaces<'a> {
    /// The tops of slabs and their finishes, hidden ones too, from the top down.
    pub slabs: Vec<Patch>,
    /// What can be seen of them from above.
    pub floors: Vec<Patch>,
    /// The visible level faces of stairs, from the top down.
    pub treads: Vec<Patch>,
    pub slopes: Vec<(&'a Element, Slope)>,
    pub curved: Vec<(&'a Element, Vec<Contour>)>,
}

/// Whether a foot has room on a piece of a face.
pub fn is_footing(piece: &MultiPolygon) -> bool {
    piece.unsigned_area() > 0.03 && !grown(piece, -0.04).0.is_empty()
}

fn footings(patches: Vec<Patch>) -> Vec<Patch> {
    let keep = |Patch { elevation_m, mut shape }| {
        shape.0.retain(|piece| is_footing(&piece.clone().into()));
        Patch { elevation_m, shape }
    };
    patches.into_iter().map(keep).filter(|patch| !patch.shape.0.is_empty()).collect()
}

/// The union of the patches whose elevations lie between two others.
pub fn within(patches: &[Patch], [low_m, high_m]: [f64; 2]) -> MultiPolygon {
    let chosen = patches.iter().filter(|patch| (low_m..=high_m).contains(&patch.elevation_m));
    union(chosen.flat_map(|patch| patch.shape.clone()))
}

impl<'a> Surfaces<'a> {
    pub fn of(model: &'a Model) -> Self {
        let tops = |class: Class| {
            let top = |element: &Element| {
                let faces = element.solid.level_faces();
                uncovered(&faces, &faces, HIDDEN_M)
            };
            Vec::from_par_iter(Vec::from_iter(model.all(class)).into_par_iter().flat_map_iter(top))
        };
        let curved = Vec::from_iter(
            model.all(Class::Slab).filter_map(|slab| Some((slab, curved_ramps::contours(&slab.solid)?))),
        );
        let (slopes, gentle) = slopes(model, |slab| curved.iter().all(|(ramp, _)| ramp.number != slab.number));
        let mut slabs = by_height(tops(Class::Slab).into_iter().chain(gentle));
        slabs.extend(in_place_of_slabs(model, &slabs));
        // Only a covering that lies on a slab is a floor. The others are ceilings.
        let finish = |Patch { elevation_m, shape }: Patch| Patch {
            elevation_m,
            shape: shape.intersection(&within(&slabs, [elevation_m - THICKEST_FINISH_M, elevation_m])),
        };
        let finishes = Vec::from_iter(by_height(tops(Class::Covering)).into_iter().map(finish));
        let slabs = by_height(slabs.into_iter().chain(finishes));
        let faces =
            Vec::from_iter(model.all(Class::Stairs)).into_par_iter().flat_map_iter(|one| one.solid.level_faces());
        let faces = footings(by_height(Vec::from_par_iter(faces)));
        let treads = footings(uncovered(&uncovered(&faces, &faces, HIDDEN_M), &slabs, ON_LEVEL_M));
        Self { floors: footings(uncovered(&slabs, &slabs, THICKEST_FINISH_M)), slabs, treads, slopes, curved }
    }
}

/// The plane ramps and the stairs without treads, and then the slopes that rise so little that they count as level.
fn slopes(model: &Model, is_plane: impl Fn(&&Element) -> bool) -> (Vec<(&Element, Slope)>, Vec<Patch>) {
    let treadless = model.all(Class::Stairs).filter(|stairs| footings(stairs.solid.level_faces()).len() < 3);
    let sloping = model
        .all(Class::Slab)
        .filter(is_plane)
        .map(|slab| (slab, STEEPEST_RAMP))
        .chain(treadless.map(|one| (one, STEEPEST_STAIRS)));
    let (mut steep, mut gentle) = (Vec::new(), Vec::new());
    for (element, steepest) in sloping {
        for slope in element.solid.slopes(steepest) {
            let corners = || CoordsIter::coords_iter(&slope.shape).map(point);
            let [low_m, high_m] =
                [f64::min, f64::max].map(|pick| corners().map(|at| slope.elevation_at(at)).fold(f64::NAN, pick));
            if high_m - low_m > ONE_LEVEL_M {
                steep.push((element, slope));
            } else if element.class == Class::Slab {
                gentle.push(Patch { elevation_m: low_m.midpoint(high_m), shape: slope.shape });
            }
        }
    }
    (steep, gentle)
}

/// The floors of the spaces at each level that has hardly any slab.
fn in_place_of_slabs(model: &Model, slabs: &[Patch]) -> Vec<Patch> {
    let floor = |space: &Element| Patch { elevation_m: space.solid.heights_m[0], shape: space.solid.outline() };
    let floors = by_height(model.all(Class::Space).map(floor));
    let stand_in = |&Patch { elevation_m, ref shape }: &Patch| {
        let band_m = [elevation_m - ON_LEVEL_M, elevation_m + ON_LEVEL_M];
        let all = within(&floors, band_m);
        let is_bare = shared_m2(&all, &within(slabs, band_m)) < 0.2 * all.unsigned_area();
        is_bare.then(|| Patch {
            elevation_m,
            shape: closed(&all, HALF_WALL_M).intersection(&grown(shape, 2.0 * HALF_WALL_M)),
        })
    };
    floors.iter().filter_map(stand_in).collect()
}
