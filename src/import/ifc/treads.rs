//! Finds stairs as chains of level faces, each a step above the one that it touches.

use geo::{Area, BooleanOps, LinesIter, MultiPolygon, Orient};
use glam::DVec2;
use rstar::primitives::GeomWithData;

use super::model::{Class, Model};
use super::railings;
use super::solid::Patch;
use super::surfaces::{ON_LEVEL_M, Surfaces, within};
use crate::geometry::{Rectangle, Segment, polygon};
use crate::import::shapes::{Indexed, bounds, closed, grown, overlap, shared_m2, union};

/// The least and the greatest height of a step, in m.
const RISERS_M: [f64; 2] = [0.07, 0.3];
/// A step's front edge touches the face before it over at least this length, in m.
const LEAST_NOSING_M: f64 = 0.4;
/// The widest gap in plan between a step and the face before it, in m.
const GAP_M: f64 = 0.06;
/// A piece of slab that is larger than this is a floor, and a smaller one may be a step or a landing. In m2.
const LARGEST_LANDING_M2: f64 = 20.0;
/// The distance between the points at which an outline is probed, in m.
const PROBES_M: f64 = 0.02;

/// The number of a spiral's treads that become one landing, where it needs a floor halfway up.
const LEVELLED: usize = 3;

/// A tread, a landing or a piece of floor.
struct Face {
    elevation_m: f64,
    shape: MultiPolygon,
    bounds: Rectangle,
    is_slab: bool,
    is_floor: bool,
    /// The faces that are a step up, each with the front edge of that step.
    ups: Vec<(usize, Segment)>,
    downs: Vec<usize>,
}

impl Face {
    /// Whether it is a landing that leads on upwards.
    fn has_room(&self) -> bool {
        self.ups.first().is_some_and(|(_, edge)| is_landing(&self.shape, edge.along().length()))
    }
}

/// The treads and landings between two floors, from the bottom up.
pub struct Chain {
    pub treads: Vec<Patch>,
    /// The front edge of each tread, and then that of the upper floor. All have the way up on their left.
    pub edges: Vec<Segment>,
    pub riser_m: f64,
}

impl Chain {
    /// The elevations of the two floors, as the steps tell them.
    pub fn ends_m(&self) -> [f64; 2] {
        [self.treads[0].elevation_m - self.riser_m, self.treads[self.treads.len() - 1].elevation_m + self.riser_m]
    }

    /// The elevation of each of the edges.
    pub fn heights_m(&self) -> impl Iterator<Item = f64> {
        self.treads.iter().map(|tread| tread.elevation_m).chain([self.ends_m()[1]])
    }
}

/// The straight part of an area's outline on which `is_wanted` accepts most points, with the area on its left.
/// `is_wanted` gets each point with the outward normal there.
pub fn edge_of(area: &MultiPolygon, near: Rectangle, is_wanted: impl Fn(DVec2, DVec2) -> bool) -> Option<Segment> {
    let area = area.orient(geo::orient::Direction::Default);
    let sides = area.lines_iter().filter_map(|line| Segment::from(line).within(near));
    let probes = sides.flat_map(|side| {
        let count = (side.along().length() / PROBES_M).ceil();
        (0..count as u32).map(move |index| {
            let [a, b] = [index, index + 1].map(|end| side.a.lerp(side.b, f64::from(end) / count));
            Segment { a, b }
        })
    });
    let probes = Vec::from_iter(probes.filter(|probe| is_wanted(probe.middle(), -probe.normal())));
    let along = probes.iter().map(|probe| probe.along()).sum::<DVec2>().try_normalize()?;
    let aligned = probes.iter().filter(|probe| probe.along().normalize_or_zero().dot(along) > 0.8);
    let (ends, order) =
        (aligned.flat_map(|probe| [probe.a, probe.b]), |a: &DVec2, b: &DVec2| (*a - *b).dot(along).total_cmp(&0.0));
    Some(Segment { a: ends.clone().min_by(order)?, b: ends.max_by(order)? })
}

/// The part of an area's outline that faces about this way, with the area on its left.
pub fn edge_facing(area: &MultiPolygon, way: DVec2) -> Option<Segment> {
    edge_of(area, bounds(area).grown(1.0), |_, outward| outward.dot(way) > 0.6)
}

/// Whether a face has room to stand and turn on, and is no mere tread.
pub fn is_landing(shape: &MultiPolygon, width_m: f64) -> bool {
    shape.unsigned_area() > 0.62 * width_m && !grown(shape, -0.3).0.is_empty()
}

/// The chains, and then the treads and landings that are floor.
pub fn find(model: &Model, surfaces: &Surfaces<'_>) -> (Vec<Chain>, Vec<Patch>) {
    let mut faces = faces(surfaces);
    link(&mut faces);
    let doors = Vec::from_iter(model.all(Class::Door).map(|door| &door.solid));
    for index in 0..faces.len() {
        let Face { elevation_m, ref shape, bounds, is_slab, ref ups, ref downs, is_floor } = faces[index];
        let nosings = ups.iter().chain(downs.iter().flat_map(|&down| &faces[down].ups).filter(|up| up.0 == index));
        let width_m = nosings.map(|(_, edge)| edge.along().length()).fold(LEAST_NOSING_M, f64::max);
        let has_door = || {
            let mut near = doors.iter().filter(|door| (door.heights_m[0] - elevation_m).abs() < ON_LEVEL_M);
            near.any(|door| {
                let before = polygon(door.bounds.grown(0.3).corners());
                overlap(door.bounds.grown(0.3), bounds) && shared_m2(&before.into(), shape) > 0.1
            })
        };
        let is_passage = ups.len() == 1 && downs.len() == 1;
        let ends_at_floor =
            || ups.iter().map(|up| up.0).chain(downs.iter().copied()).any(|next| faces[next].is_floor && !is_slab);
        faces[index].is_floor = is_floor
            || (is_slab && (ups.is_empty() || downs.is_empty()))
            || (is_landing(shape, width_m) && (!is_passage || has_door() || ends_at_floor()));
    }
    // Where a handrail divides a flight, its lanes meet again on the landings, which so become floors.
    for path in paths(&faces) {
        let is_divided = |flight: &[usize]| {
            chain(&faces, flight).is_some_and(|chain| railings::lanes(&chain, &railings::near(model, &chain)).len() > 1)
        };
        let has_room = |index: &usize| faces[*index].has_room();
        if path.iter().any(has_room) && path.split(has_room).any(is_divided) {
            for index in path {
                faces[index].is_floor |= faces[index].has_room();
            }
        }
    }
    // Stairs that pass over themselves get a floor of their own at a landing.
    while let Some(landing) = paths(&faces).iter().find_map(|path| landing_to_part_at(&faces, path)) {
        faces[landing].is_floor = true;
    }
    // Each floor holds half of the stairs from it and half of those to it, so stacked spirals must not overlap themselves.
    let all = paths(&faces);
    let stacked = Vec::from_iter(all.iter().filter(|path| is_stacked_spiral(&faces, path, &all)));
    stacked.into_iter().for_each(|path| level_middle(&mut faces, path));
    let chains = paths(&faces).iter().filter_map(|path| chain(&faces, path)).collect();
    let floors = faces.into_iter().filter(|face| face.is_floor && !face.is_slab);
    (chains, floors.map(|Face { elevation_m, shape, .. }| Patch { elevation_m, shape }).collect())
}

fn faces(Surfaces { floors, treads, .. }: &Surfaces<'_>) -> Vec<Face> {
    let pieces = |patches: &[Patch], is_slab: bool| {
        let pieces = patches.iter().flat_map(|patch| patch.shape.iter().map(|piece| (patch.elevation_m, piece)));
        Vec::from_iter(pieces.map(|(elevation_m, piece)| Face {
            elevation_m,
            shape: piece.clone().into(),
            bounds: bounds(piece),
            is_slab,
            is_floor: is_slab && piece.unsigned_area() > LARGEST_LANDING_M2,
            ups: Vec::new(),
            downs: Vec::new(),
        }))
    };
    let (mut slabs, mut faces) = (pieces(floors, true), Vec::new());
    let is_beside = |face: &Face, other: &Face, reach_m: f64| {
        (face.elevation_m - other.elevation_m).abs() < RISERS_M[0]
            && overlap(face.bounds.grown(reach_m), other.bounds)
            && shared_m2(&grown(&face.shape, reach_m), &other.shape) > 0.3 * reach_m
    };
    for mut tread in pieces(treads, false) {
        // A flight may end in a tread that is level with a landing of slab.
        match slabs.iter_mut().find(|slab| !slab.is_floor && is_beside(&tread, slab, GAP_M)) {
            Some(slab) => {
                slab.shape = closed(&slab.shape.union(&tread.shape), GAP_M);
                (slab.bounds, slab.is_slab) = (bounds(&slab.shape), false);
            }
            None => {
                tread.is_floor = slabs.iter().any(|slab| slab.is_floor && is_beside(&tread, slab, 0.3));
                faces.push(tread);
            }
        }
    }
    let joins_floor = |slab: &Face| slabs.iter().any(|other| other.is_floor && is_beside(slab, other, 0.3));
    let are_floors = Vec::from_iter(slabs.iter().map(|slab| slab.is_floor || joins_floor(slab)));
    faces.extend(slabs.into_iter().zip(are_floors).map(|(slab, is_floor)| Face { is_floor, ..slab }));
    faces
}

/// Finds each face's steps up and down.
fn link(faces: &mut [Face]) {
    let entry = |(index, face): (usize, &Face)| {
        let [min, max] = [face.bounds.min, face.bounds.max].map(|corner| corner.extend(face.elevation_m).to_array());
        GeomWithData::new(rstar::primitives::Rectangle::from_corners(min, max), index)
    };
    let tree = rstar::RTree::bulk_load(faces.iter().enumerate().map(entry).collect());
    for index in 0..faces.len() {
        let (face, near) = (&faces[index], faces[index].bounds.grown(GAP_M));
        let [min, max] =
            [(near.min, RISERS_M[0]), (near.max, RISERS_M[1])].map(|(at, up_m)| at.extend(face.elevation_m + up_m));
        let above = tree.locate_in_envelope_intersecting(rstar::AABB::from_corners(min.into(), max.into()));
        let above = Vec::from_iter(above.map(|found| found.data).filter(|&up| !(face.is_floor && faces[up].is_floor)));
        let own = Indexed::new(&face.shape);
        let mut ups = Vec::from_iter(above.into_iter().filter_map(|up| {
            let touches = |spot: DVec2, outward: DVec2| own.holds(spot + GAP_M * outward);
            let edge = edge_of(&faces[up].shape, near, touches);
            // A floor goes on under the first step, and so touches it all round.
            let edge = edge.filter(|edge| edge.along().length() >= LEAST_NOSING_M).or_else(|| {
                let stands_on_it = face.is_floor && shared_m2(&faces[up].shape, &face.shape) > 0.03;
                stands_on_it.then_some(Segment { a: near.min, b: near.min })
            });
            Some((up, edge?))
        }));
        ups.sort_by(|a, b| {
            (faces[a.0].is_floor.cmp(&faces[b.0].is_floor)).then(b.1.along().length().total_cmp(&a.1.along().length()))
        });
        if !face.is_floor {
            let lowest_m = ups.iter().map(|up| faces[up.0].elevation_m).fold(f64::INFINITY, f64::min);
            ups.retain(|up| faces[up.0].elevation_m < lowest_m + RISERS_M[0]);
        }
        ups.iter().for_each(|&(up, _)| faces[up].downs.push(index));
        faces[index].ups = ups;
    }
}

/// The indices of each chain's faces.
fn paths(faces: &[Face]) -> Vec<Vec<usize>> {
    let next = |&index: &usize| faces[index].ups.first().map(|up| up.0).filter(|&up| !faces[up].is_floor);
    let is_first = |&index: &usize| {
        !faces[index].is_floor
            && !faces[index].downs.iter().any(|down| !faces[*down].is_floor && next(down) == Some(index))
    };
    let firsts = (0..faces.len()).filter(is_first);
    let mut paths = Vec::from_iter(firsts.map(|first| Vec::from_iter(std::iter::successors(Some(first), next))));
    // Where a stray face leads onto a flight, only the longest path counts.
    paths.sort_by_key(|path| std::cmp::Reverse(path.len()));
    let mut lasts = rustc_hash::FxHashSet::default();
    paths.retain(|path| lasts.insert(path[path.len() - 1]));
    paths
}

/// The area of a path's faces that others of them hide from above, in m2.
fn hidden_m2(faces: &[Face], path: &[usize]) -> f64 {
    let apart_m2: f64 = path.iter().map(|&index| faces[index].shape.unsigned_area()).sum();
    apart_m2 - union(path.iter().flat_map(|&index| faces[index].shape.clone())).unsigned_area()
}

/// Whether a path's upper half lies under the lower half of one that goes on from it, or the other way round.
fn is_stacked_spiral(faces: &[Face], path: &[usize], all: &[Vec<usize>]) -> bool {
    let is_under = |lower: &[usize], upper: &[usize]| {
        let (top, foot) = (&faces[lower[lower.len() - 1]], &faces[upper[0]]);
        let halves = [&lower[lower.len() / 2..], &upper[..upper.len() / 2]];
        (0.0..3.0 * RISERS_M[1]).contains(&(foot.elevation_m - top.elevation_m))
            && overlap(top.bounds.grown(3.0), foot.bounds)
            && hidden_m2(faces, &halves.concat()) > 0.3
    };
    path.len() > 4 * LEVELLED
        && hidden_m2(faces, path) > 0.3
        && all.iter().any(|other| other != path && (is_under(path, other) || is_under(other, path)))
}

/// Makes one landing, which is a floor, of the treads in the middle of a path.
fn level_middle(faces: &mut [Face], path: &[usize]) {
    let middle = &path[(path.len() - LEVELLED) / 2..][..LEVELLED];
    let shape = closed(&union(middle.iter().flat_map(|&index| faces[index].shape.clone())), GAP_M);
    let elevation_m = faces[middle[LEVELLED / 2]].elevation_m;
    for &index in middle {
        (faces[index].is_floor, faces[index].is_slab) = (true, false);
        (faces[index].shape, faces[index].elevation_m) = (shape.clone(), elevation_m);
    }
}

fn landing_to_part_at(faces: &[Face], path: &[usize]) -> Option<usize> {
    let hidden_m2 = hidden_m2(faces, path);
    let has_room = |&place: &usize| faces[path[place]].has_room();
    let landings = (0..path.len()).filter(|_| hidden_m2 > 0.3).filter(has_room);
    landings.min_by_key(|place| (2 * place).abs_diff(path.len())).map(|place| path[place])
}

fn chain(faces: &[Face], path: &[usize]) -> Option<Chain> {
    let steps = Vec::from_iter(path.iter().filter_map(|&index| Some((&faces[index], faces[index].ups.first()?))));
    let mut risers_m = Vec::from_iter(steps.iter().map(|(face, up)| faces[up.0].elevation_m - face.elevation_m));
    risers_m.sort_by(f64::total_cmp);
    let mut edges = Vec::from_iter(steps.iter().map(|(_, up)| up.1));
    edges.insert(0, edge_facing(&faces[*path.first()?].shape, -edges.first()?.normal())?);
    if edges.len() == path.len() {
        edges.push(edge_facing(&faces[path[path.len() - 1]].shape, edges[edges.len() - 1].normal())?.reversed());
    }
    let tread = |&index: &usize| Patch { elevation_m: faces[index].elevation_m, shape: faces[index].shape.clone() };
    Some(Chain { treads: path.iter().map(tread).collect(), edges, riser_m: risers_m[risers_m.len() / 2] })
}

/// The slabs without those that are treads or landings of the chains.
pub fn without_treads(slabs: &[Patch], chains: &[Chain]) -> Vec<Patch> {
    let treads = Vec::from_iter(chains.iter().flat_map(|chain| chain.treads.clone()));
    let rest = |&Patch { elevation_m, ref shape }: &Patch| {
        let own = within(&treads, [elevation_m - 0.02, elevation_m + 0.02]);
        let is_free = |piece: &&geo::Polygon| shared_m2(&(*piece).clone().into(), &own) < 0.1 * piece.unsigned_area();
        Patch { elevation_m, shape: shape.iter().filter(is_free).cloned().collect() }
    };
    slabs.iter().map(rest).collect()
}
