//! The walking levels: their heights, their ground, and what lies indoors.

use geo::{Area, BooleanOps, ConvexHull, MultiPoint, MultiPolygon, Polygon};
use rayon::prelude::*;

use super::model::{Class, Element, Model};
use super::solid::{Patch, by_height};
use super::surfaces::{ON_LEVEL_M, ONE_LEVEL_M};
use crate::geometry::{Segment, coord, point};
use crate::import::shapes::{chord, closed, enclosed, grown, opened, shared_m2, smooth, union};

/// Whatever lies between these heights above a floor is in people's way, in m.
pub const BODY_M: [f64; 2] = [ONE_LEVEL_M + 0.01, 1.8];
/// What reaches into this band above a floor shuts the weather out, and what stays under it is a parapet. In m.
const HEAD_M: [f64; 2] = [1.6, 1.8];
/// A wall that stands on a floor closes the building off up to this height, so its lintels count. In m.
const LINTEL_M: f64 = 2.7;
/// Nobody passes a gap of twice this, in m. Slivers of ground so narrow are dropped.
const HALF_SLOT_M: f64 = 0.12;
/// A railing and the rim of slab beyond it are at most this wide, in m.
const RAILING_M: f64 = 0.3;
/// If the walls enclose too little, gaps of twice this count as shut, in m.
const HALF_GATE_M: f64 = 1.5;

pub struct Level {
    pub elevation_m: f64,
    pub slabs: MultiPolygon,
    pub obstacles: MultiPolygon,
    /// The part of `obstacles` that is walls.
    pub walls: MultiPolygon,
    pub ground: MultiPolygon,
    /// All within the outer walls. It is empty until the doors are known.
    pub indoors: MultiPolygon,
    /// All that is indoors or behind a railing or a parapet.
    pub fenced: MultiPolygon,
    /// The raised ground outdoors from which steps or a ramp lead down. Nobody is out before they have taken those.
    pub porches: MultiPolygon,
}

/// The ground that the elements take up between two heights above an elevation.
fn shadows<'a>(elements: impl Iterator<Item = &'a Element>, elevation_m: f64, band_m: [f64; 2]) -> MultiPolygon {
    let band_m = band_m.map(|height_m| elevation_m + height_m);
    let solids = Vec::from_iter(elements.map(|element| &element.solid).filter(|solid| solid.reaches(band_m)));
    union(Vec::from_par_iter(solids.into_par_iter().flat_map_iter(|solid| solid.shadow(band_m))))
}

/// The index of the level that is nearest to an elevation, if any is near enough.
pub fn level_at(levels: &[Level], elevation_m: f64) -> Option<usize> {
    let off_m = |index: &usize| (levels[*index].elevation_m - elevation_m).abs();
    (0..levels.len()).filter(|index| off_m(index) <= ON_LEVEL_M).min_by(|a, b| off_m(a).total_cmp(&off_m(b)))
}

/// The levels from the lowest up. `visible` faces set their heights, and `slabs` give their ground. A level needs a
/// door, a space, or one of the `stair_ends_m`.
pub fn find(model: &Model, visible: Vec<Patch>, slabs: &[Patch], stair_ends_m: &[f64]) -> Vec<Level> {
    // The floor between the walls sets a level's height, and not a larger yard or roof.
    let weight = |patch: &Patch| {
        let walls =
            model.all(Class::Wall).filter(|wall| wall.solid.reaches(BODY_M.map(|up_m| patch.elevation_m + up_m)));
        let walled = MultiPoint::from_iter(walls.flat_map(|wall| wall.solid.bounds.corners()).map(coord)).convex_hull();
        shared_m2(&patch.shape, &walled.into()) + 1e-3 * patch.shape.unsigned_area()
    };
    let mut visible = Vec::from_iter(by_height(visible).into_iter().map(|patch| (weight(&patch), patch.elevation_m)));
    visible.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut heights_m = Vec::<f64>::new();
    for (_, elevation_m) in visible {
        if heights_m.iter().all(|known_m| (known_m - elevation_m).abs() > ONE_LEVEL_M) {
            heights_m.push(elevation_m);
        }
    }
    let standing = model.all(Class::Door).chain(model.all(Class::Space)).map(|element| element.solid.heights_m[0]);
    let used_m = Vec::from_iter(standing.chain(stair_ends_m.iter().copied()));
    heights_m.retain(|height_m| used_m.iter().any(|used_m| (used_m - height_m).abs() <= ON_LEVEL_M));
    heights_m.sort_by(f64::total_cmp);
    let level = |&elevation_m: &f64| {
        let is_own = |patch: &&Patch| {
            let off_m = (patch.elevation_m - elevation_m).abs();
            off_m <= ONE_LEVEL_M && heights_m.iter().all(|other_m| (patch.elevation_m - other_m).abs() >= off_m)
        };
        Level::new(model, elevation_m, &union(slabs.iter().filter(is_own).flat_map(|patch| patch.shape.clone())))
    };
    heights_m.par_iter().map(level).collect()
}

impl Level {
    pub fn new(model: &Model, elevation_m: f64, slabs: &MultiPolygon) -> Self {
        let others =
            model.elements.iter().filter(|element| element.class.is_obstacle() && element.class != Class::Wall);
        let walls = shadows(model.all(Class::Wall), elevation_m, BODY_M);
        let (slabs, obstacles) = (closed(slabs, 0.03), smooth(&walls.union(&shadows(others, elevation_m, BODY_M))));
        let ground = smooth(&opened(&slabs.difference(&obstacles), HALF_SLOT_M));
        Self {
            elevation_m,
            slabs,
            obstacles,
            walls,
            ground,
            indoors: MultiPolygon::empty(),
            fenced: MultiPolygon::empty(),
            porches: MultiPolygon::empty(),
        }
    }

    /// The holes in the floor that lie beside its ground, with at most a railing between.
    pub fn voids(&self) -> MultiPolygon {
        let solid = self.slabs.union(&self.obstacles).union(&grown(&self.ground, 0.02));
        let is_open = |hole: &Polygon| {
            let rim = grown(&hole.clone().into(), RAILING_M).difference(&grown(&self.walls, RAILING_M));
            shared_m2(&rim, &self.ground) > 0.05
        };
        opened(&self.indoors.difference(&solid), 0.2).into_iter().filter(is_open).collect()
    }

    /// Works out what is indoors and what is fenced, while `doors` are shut. Returns the plain gaps in the outer wall.
    pub fn enclose(&mut self, model: &Model, doors: &MultiPolygon) -> Vec<Segment> {
        let elevation_m = self.elevation_m;
        let is_standing = |wall: &&Element| {
            wall.solid.heights_m[0] < elevation_m + 1.0 && wall.solid.heights_m[1] > elevation_m + HEAD_M[0]
        };
        let rest = model.elements.iter().filter(|one| matches!(one.class, Class::Wall | Class::Frame | Class::Slab));
        let shell = shadows(model.all(Class::Wall).filter(is_standing), elevation_m, [BODY_M[0], LINTEL_M]);
        let shell = shell.union(&shadows(rest, elevation_m, HEAD_M)).union(doors);
        let spaces =
            model.all(Class::Space).filter(|space| (space.solid.heights_m[0] - elevation_m).abs() <= ON_LEVEL_M);
        let spaces = union(spaces.flat_map(|space| space.solid.outline()));
        let expected = if spaces.0.is_empty() { self.slabs.intersection(&shell.convex_hull()) } else { spaces };
        let holds_most = |inside: &MultiPolygon| shared_m2(&expected, inside) >= 0.5 * expected.unsigned_area();
        let (tight, mut gaps) = (Some(enclosed(&shell, HALF_SLOT_M)).filter(holds_most), Vec::new());
        let bridged = || {
            let inside = Some(enclosed(&shell, HALF_GATE_M)).filter(holds_most)?;
            let rim = inside.difference(&grown(&inside, -0.05)).difference(&shell).difference(&self.obstacles);
            let spans = opened(&rim, 0.015).into_iter().map(|gap| chord(gap.exterior().0.iter().copied().map(point)));
            gaps.extend(spans.filter(|span| span.along().length() > 4.0 * HALF_SLOT_M));
            Some(inside)
        };
        self.indoors =
            tight.or_else(bridged).unwrap_or_else(|| enclosed(&grown(&expected, 0.1).union(&shell), HALF_SLOT_M));
        self.fenced = enclosed(&self.indoors.union(&self.obstacles), HALF_SLOT_M);
        gaps
    }
}
