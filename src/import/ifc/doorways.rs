//! Where a model's doors and open passages are, and how wide.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::levels::{Level, level_at};
use super::model::{Class, Element, Model};
use super::solid::Solid;
use crate::geometry::{Rectangle, Segment};
use crate::import::layout::{Kind, Part};
use crate::import::shapes::Indexed;

/// What a frame and the open leaf take of a door's opening, in m.
const FRAME_M: f64 = 0.1;
/// What the open leaf takes of a door that is drawn with no opening, as in a curtain wall, in m.
const LEAF_M: f64 = 0.05;
/// The least height of a way through, and its least clear width, in m.
const LEAST_SIZE_M: [f64; 2] = [1.5, 0.45];
/// Leaves that are at most this far apart share a doorway, in m.
const BETWEEN_LEAVES_M: f64 = 0.04;
/// Doors that stand at most this far behind each other are one, in m.
const DOUBLED_M: f64 = 0.35;

#[derive(Debug)]
pub struct Doorway {
    pub level: usize,
    /// From one side of the hole in the wall to the other, in the plane of the leaves.
    pub span: Segment,
    frame_m: f64,
    pub guids: Vec<String>,
    /// Whether it is a mere hole in a wall.
    pub is_bare: bool,
    pub revolves: bool,
}

impl Doorway {
    /// A gap between two walls.
    pub fn gap(level: usize, span: Segment) -> Self {
        Self { level, span, frame_m: 0.0, guids: vec![String::new()], is_bare: true, revolves: false }
    }

    /// The line from jamb to jamb.
    pub fn clear(&self) -> Segment {
        self.span.stretched(-self.frame_m / 2.0)
    }

    /// Takes in another door that is a second leaf of this one, or the same door drawn again.
    fn absorb(&mut self, other: &Self) -> bool {
        let (span, along) = (self.span, self.span.along().normalize());
        let mut ends = [span.a, span.b, other.span.a, other.span.b].map(|end| along.dot(end - span.a));
        let is_one = self.level == other.level
            && along.dot(other.span.normal()).abs() < 0.1
            && span.ahead(other.span.middle()).abs() < DOUBLED_M
            && ends[2].min(ends[3]) < ends[1] + BETWEEN_LEAVES_M
            && ends[2].max(ends[3]) > -BETWEEN_LEAVES_M;
        // A hole that a door stands in, such as one for a whole glazed screen, is no wider a way than that door.
        if is_one && (self.is_bare || !other.is_bare) {
            ends.sort_by(f64::total_cmp);
            self.span = Segment { a: span.a + along * ends[0], b: span.a + along * ends[3] };
            self.frame_m = self.frame_m.max(other.frame_m);
            self.guids.extend(other.guids.iter().cloned());
        }
        is_one
    }
}

/// The two middle lines of a solid's box in plan, the longer first. The box follows its upright faces, since a handle
/// would tilt the smallest one.
fn axes(solid: &Solid) -> Option<[Segment; 2]> {
    let frame = Some(Rectangle::around(solid.triangles.iter().flatten().map(|&corner| solid.to_own(corner))));
    let frame = frame.filter(|_| !solid.triangles.is_empty())?;
    let axis = |way: DVec2| {
        let [a, b] = [-0.5, 0.5].map(|end| solid.to_world(frame.centre() + end * way * frame.size()));
        Segment { a, b }
    };
    Some(if frame.size().x >= frame.size().y { [DVec2::X, DVec2::Y] } else { [DVec2::Y, DVec2::X] }.map(axis))
}

/// The line across a hole, in the plane of its wall. Holes are often drawn deeper than they are wide, so it is the axis
/// that has a wall at both ends.
fn span_of(hole: [Segment; 2], leaf: Option<[Segment; 2]>, obstacles: &Indexed) -> Segment {
    if let Some([long, _]) = leaf.filter(|[long, short]| long.along().length() > 2.0 * short.along().length()) {
        let span = hole[usize::from(hole[0].normal().dot(long.normal()).abs() < 0.7)];
        return span.moved(span.normal() * span.ahead(long.middle()));
    }
    let walled = |axis: usize| {
        let shifts = (-10..=10).map(|step| hole[1 - axis].along() * f64::from(step) / 21.0);
        let is_walled = |&shift: &DVec2| {
            let probe = hole[axis].stretched(0.04).moved(shift);
            obstacles.holds(probe.a) && obstacles.holds(probe.b)
        };
        let shifts = Vec::from_iter(shifts.filter(is_walled));
        shifts.get(shifts.len() / 2).map(|&shift| hole[axis].moved(shift))
    };
    walled(0).or_else(|| walled(1)).unwrap_or(hole[0])
}

/// The doorways, and the doors that are left out.
pub fn find(model: &Model, levels: &[Level]) -> (Vec<Doorway>, Vec<(f64, Part)>) {
    let obstacles = Vec::from_iter(levels.iter().map(|level| Indexed::new(&level.obstacles)));
    let holes = FxHashMap::from_iter(model.all(Class::Opening).filter_map(|hole| Some((hole.filling?, &hole.solid))));
    let doorway = |element: &Element| {
        let (hole, is_bare) = (holes.get(&element.number).copied(), element.class == Class::Opening);
        let own = axes(&element.solid).filter(|_| !is_bare);
        let solid = hole.unwrap_or(&element.solid);
        let axes = axes(solid).ok_or("It has no shape and no opening, so its wall is left as it is")?;
        let sill_m = if own.is_some() { element.solid.heights_m[0] } else { solid.heights_m[0] };
        let level = level_at(levels, sill_m).ok_or("Its sill is at no walking level")?;
        let span = span_of(axes, own, &obstacles[level]);
        let frame_m = own.map_or(0.0, |_| if hole.is_some() { FRAME_M } else { LEAF_M });
        if solid.heights_m[1] - sill_m < LEAST_SIZE_M[0] || span.along().length() - frame_m < LEAST_SIZE_M[1] {
            return Err("It is too small to walk through");
        }
        let is_round = |[long, short]: [Segment; 2]| {
            let [long_m, short_m] = [long, short].map(|axis| axis.along().length());
            let mut corners = element.solid.triangles.iter().flatten();
            short_m > 1.4
                && short_m > 0.85 * long_m
                && corners.all(|at| at.truncate().distance(long.middle()) < 0.56 * long_m)
        };
        Ok(Doorway {
            level,
            span,
            frame_m,
            guids: vec![element.guid.clone()],
            is_bare,
            revolves: own.is_some_and(is_round),
        })
    };
    let doors = model.elements.iter().filter(|element| element.class == Class::Door);
    let (mut doorways, mut left_out) = (Vec::from_iter(levels.iter().map(|_| Vec::<Doorway>::new())), Vec::new());
    for element in doors.chain(model.all(Class::Opening).filter(|hole| hole.filling.is_none())) {
        match doorway(element) {
            Ok(new) if doorways[new.level].iter_mut().any(|known| known.absorb(&new)) => {}
            Ok(new) => doorways[new.level].push(new),
            Err(_) if element.class == Class::Opening || element.is_faulty => {}
            Err(why) => left_out.push(element.left_out("door", why, false)),
        }
    }
    (doorways.into_iter().flatten().collect(), left_out)
}

impl Element {
    /// The element as a part that is only listed, with the elevation that decides on which floor.
    pub fn left_out(&self, what: &'static str, why: &str, is_grave: bool) -> (f64, Part) {
        let at = match self.solid.triangles.is_empty() {
            true => self.origin,
            false => self.solid.bounds.centre().extend(self.solid.heights_m[0]),
        };
        let part = Part::new(&self.guid, 0, at.truncate(), Kind::LeftOut(what));
        (
            at.z,
            Part {
                name: format!("#{} {} {}", self.number, self.entity, self.name),
                guess: Some(why.into()),
                is_grave,
                ..part
            },
        )
    }
}
