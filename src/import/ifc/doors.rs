//! Cuts each doorway into its level's ground, and decides whether it is a door, an exit or a lift's.

use geo::{BooleanOps, Intersects, MultiPolygon, Polygon};
use glam::DVec2;

use super::doorways::Doorway;
use super::levels::Level;
use super::model::{Class, Model};
use crate::error::rounded;
use crate::geometry::{Segment, coord};
use crate::import::layout::{EXIT_DEPTH_M, Kind, Part};
use crate::import::shapes::{Indexed, bounds, grown, union};

/// The thickest wall that a doorway is cut through on either side of its leaves, in m.
const DEEPEST_M: f64 = 0.9;
/// Walls that go on further than this beside a door are those of a passage, in m.
const DEEPEST_REVEAL_M: f64 = 0.4;
/// The distance between the points at which the way through a door is probed, in m.
const PROBES_M: f64 = 0.05;
/// Half the depth of a door's frame, in m.
const HALF_FRAME_M: f64 = 0.05;
/// A door lets out onto the terrain if its sill is between these heights above that, in m.
const ABOVE_TERRAIN_M: [f64; 2] = [-0.3, 1.0];
/// Levels up to this high above the ground floor meet the outside as it does, in m.
const AT_GRADE_M: f64 = 0.5;
/// The least height of a storey, in m.
const STOREY_M: f64 = 2.2;
/// The flow through a revolving door in one direction, in people per s. Fruin observed 25 to 35 a minute.
const REVOLVING_PER_S: f64 = 0.5;

/// What lies on one side of a doorway.
#[derive(Debug, Clone, Copy)]
pub struct Side {
    /// How far from the leaves the ground begins, in m, if there is any.
    pub ground_at_m: Option<f64>,
    is_outdoors: bool,
    /// Whether it is outdoors and behind no railing.
    is_free: bool,
    is_porch: bool,
}

/// A point on the left (`side` 0) or the right of a line, this far from its middle.
pub fn beside(line: Segment, side: usize, distance_m: f64) -> DVec2 {
    line.middle() + line.normal() * [distance_m, -distance_m][side]
}

/// The doorways of a level as walls.
pub fn shut(doorways: &[Doorway], level: usize) -> MultiPolygon {
    let own = doorways.iter().filter(|doorway| doorway.level == level);
    union(own.map(|doorway| doorway.span.stretched(HALF_FRAME_M).strip(-HALF_FRAME_M, HALF_FRAME_M)))
}

/// What lies on the left and on the right of each doorway.
pub fn sides(doorways: &[Doorway], levels: &[Level]) -> Vec<[Side; 2]> {
    let indexed = |level: &Level| [&level.ground, &level.obstacles, &level.indoors, &level.fenced].map(Indexed::new);
    let indexed = Vec::from_iter(levels.iter().map(indexed));
    let side = |doorway: &Doorway, side: usize| {
        let ([ground, obstacles, indoors, fenced], at) =
            (&indexed[doorway.level], |by_m| beside(doorway.span, side, by_m));
        let distances_m = (1..=(DEEPEST_M / PROBES_M) as u32).map(|step| f64::from(step) * PROBES_M);
        let jambs = doorway.span.stretched(0.03);
        let is_in_reveal = |&by_m: &f64| {
            let jambs = jambs.moved(at(by_m) - jambs.middle());
            by_m < DEEPEST_REVEAL_M && obstacles.holds(jambs.a) && obstacles.holds(jambs.b)
        };
        // The door's own wall may be cut badly, or not at all. The way ends at the next obstacle after it.
        let free_m = distances_m.skip_while(is_in_reveal).skip_while(|&by_m| by_m < 0.7 && obstacles.holds(at(by_m)));
        let free_m = Vec::from_iter(free_m.take_while(|&by_m| !obstacles.holds(at(by_m))));
        let has_footing = |by_m: &f64| [0.0, 0.1, 0.2].iter().all(|on_m| ground.holds(at(by_m + on_m)));
        Side {
            ground_at_m: free_m
                .iter()
                .copied()
                .rev()
                .take_while(has_footing)
                .last()
                .or(free_m.iter().copied().find(has_footing)),
            is_outdoors: free_m.iter().any(|&by_m| !indoors.holds(at(by_m))),
            is_free: free_m.iter().any(|&by_m| !fenced.holds(at(by_m))),
            is_porch: free_m.iter().any(|&by_m| levels[doorway.level].porches.intersects(&coord(at(by_m)))),
        }
    };
    doorways.iter().map(|doorway| [0, 1].map(|which| side(doorway, which))).collect()
}

/// The side of a doorway that is outside, if only one is and the other has ground.
fn outside(sides: [Side; 2], is_outside: fn(&Side) -> bool) -> Option<usize> {
    (0..2).find(|&side| {
        is_outside(&sides[side]) && !is_outside(&sides[1 - side]) && sides[1 - side].ground_at_m.is_some()
    })
}

/// The highest elevation at which the building meets the outside: about that of the level with a way out that is
/// nearest to the building's own zero.
pub fn grade_m(model: &Model, doorways: &[Doorway], sides: &[[Side; 2]], levels: &[Level]) -> f64 {
    let outer = doorways.iter().zip(sides).filter(|(_, sides)| outside(**sides, |side| side.is_free).is_some());
    let off_m = |elevation_m: &f64| (elevation_m - model.datum_m).abs();
    let nearest =
        outer.map(|(doorway, _)| levels[doorway.level].elevation_m).min_by(|a, b| off_m(a).total_cmp(&off_m(b)));
    nearest.unwrap_or(model.datum_m) + AT_GRADE_M
}

/// Changes to one level's ground.
#[derive(Default, Clone)]
struct Cuts {
    added: Vec<Polygon>,
    taken: Vec<Polygon>,
}

/// Cuts the doorways into the levels' ground, and returns them as parts. `lifts` have their cabins already.
pub fn cut(
    model: &Model,
    doorways: &[Doorway],
    sides: &[[Side; 2]],
    levels: &mut [Level],
    lifts: &[Part],
    grade_m: f64,
) -> Vec<Part> {
    let (mut cuts, mut parts) = (vec![Cuts::default(); levels.len()], Vec::new());
    // A building in a fenced yard with no gate is left at its own doors.
    let has_way_out = sides.iter().any(|&sides| outside(sides, |side| side.is_free).is_some());
    let is_safe: fn(&Side) -> bool = if has_way_out { |side| side.is_free } else { |side| side.is_outdoors };
    let outer = doorways.iter().zip(sides).filter(|(_, sides)| outside(**sides, is_safe).is_some());
    let lowest_m = outer.map(|(doorway, _)| levels[doorway.level].elevation_m).fold(f64::INFINITY, f64::min);
    for (doorway, &sides) in doorways.iter().zip(sides) {
        let (line, elevation_m) = (doorway.clear(), levels[doorway.level].elevation_m);
        let meets_terrain = |side: usize| {
            let mut heights_m = model.all(Class::Terrain).filter_map(|land| land.solid.top_at(beside(line, side, 1.5)));
            heights_m.any(|land_m| (ABOVE_TERRAIN_M[0]..=ABOVE_TERRAIN_M[1]).contains(&(elevation_m - land_m)))
        };
        let exit = outside(sides, is_safe)
            .filter(|&side| !sides[side].is_porch && (elevation_m <= grade_m || meets_terrain(side)));
        let cabin = [0, 1].map(|side| cabin_at_m(doorway, side, lifts));
        let reach_m = [0, 1].map(|side| cabin[side].or(sides[side].ground_at_m).filter(|_| exit != Some(side)));
        cuts[doorway.level].add(doorway, reach_m);

        let max_flow_per_s = doorway.revolves.then_some(REVOLVING_PER_S);
        let outwards = |side: usize| if side == 0 { line } else { line.reversed() };
        let kind = exit
            .map_or(Kind::Door { line, max_flow_per_s }, |side| Kind::Exit { line: outwards(side), max_flow_per_s });
        let mut part = Part { guids: doorway.guids.clone(), ..Part::new("", doorway.level, line.middle(), kind) };
        let hangs = |&side: &usize| {
            elevation_m > lowest_m + STOREY_M && sides[side].ground_at_m.is_none() && !meets_terrain(side)
        };
        if exit.filter(hangs).is_some() {
            let why = "Taken for an exit, as it is at the building's zero. But another lies a storey lower, and nothing is drawn \
                       outside this one";
            (part.guess, part.is_grave) = (Some(why.into()), true);
        } else if exit.is_some() {
            let what = if doorway.is_bare { "An opening" } else { "A door" };
            let turning = if doorway.revolves {
                format!(". It revolves, and passes {REVOLVING_PER_S} a second")
            } else {
                String::new()
            };
            part.guess = Some(format!("{what} to the outside at ground level, taken for an exit{turning}"));
        } else if cabin.iter().any(Option::is_some) {
            part.kind = Kind::LeftOut("lift door");
        } else if outside(sides, |side| side.is_porch).is_some() {
            part.guess =
                Some("It leads onto a porch or a landing outdoors. The exit is at the foot of its steps".into());
        } else if let Some(side) = outside(sides, |side| side.is_outdoors) {
            let area = bounds(&outwards(side).strip(-EXIT_DEPTH_M, EXIT_DEPTH_M));
            let area = [area.min.x, area.min.y, area.max.x, area.max.y].map(rounded);
            let why = format!(
                "It leads outdoors, but above the ground or behind a railing. If it is an exit, add one at {area:?}"
            );
            if reach_m[side].is_some() { part.guess = Some(why) } else { part.leave_out(why, false) }
        } else if reach_m.contains(&None) {
            part.leave_out("There is no floor on one side of it, or something stands in the way", false);
        }
        if exit.is_some() || !doorway.is_bare {
            parts.push(part);
        }
    }
    for (level, Cuts { added, taken }) in levels.iter_mut().zip(cuts) {
        if level.elevation_m <= grade_m {
            level.ground = level.ground.intersection(&grown(&level.porches, 0.02).union(if has_way_out {
                &level.fenced
            } else {
                &level.indoors
            }));
        }
        level.ground = level.ground.union(&union(added)).difference(&union(taken));
    }
    parts
}

/// How far from a doorway's leaves a lift's cabin begins on one side, in m.
fn cabin_at_m(doorway: &Doorway, side: usize, lifts: &[Part]) -> Option<f64> {
    let cabins = lifts.iter().filter(|lift| lift.is_on(doorway.level)).filter_map(|lift| match &lift.kind {
        Kind::Lift { cabin, .. } => Some(cabin),
        _ => None,
    });
    let mut distances_m = (1..=(DEEPEST_M / PROBES_M) as u32).map(|step| f64::from(step) * PROBES_M);
    distances_m.find(|&by_m| cabins.clone().any(|cabin| cabin.intersects(&coord(beside(doorway.span, side, by_m)))))
}

impl Cuts {
    /// Opens a doorway as far as `reach_m` to its left and right. A side that leads nowhere ends in a niche.
    fn add(&mut self, doorway: &Doorway, reach_m: [Option<f64>; 2]) {
        let (line, outer) = (doorway.clear(), doorway.span.stretched(0.03));
        let [left_m, right_m] = reach_m.map(|reach_m| reach_m.map_or(EXIT_DEPTH_M, |reach_m| reach_m + PROBES_M));
        self.added.push(line.strip(-right_m, left_m));
        // The jambs of a niche reach its end, so that nobody slips past them to the outside.
        let [ahead_m, behind_m] = reach_m.map(|reach_m| reach_m.map_or(EXIT_DEPTH_M + HALF_FRAME_M, |_| HALF_FRAME_M));
        let jambs = [Segment { a: outer.a, b: line.a }, Segment { a: line.b, b: outer.b }];
        self.taken.extend(jambs.map(|jamb| jamb.strip(-behind_m, ahead_m)));
        let ends =
            [(reach_m[0], outer), (reach_m[1], outer.reversed())].into_iter().filter(|(reach_m, _)| reach_m.is_none());
        self.taken.extend(ends.map(|(_, end)| end.strip(EXIT_DEPTH_M, EXIT_DEPTH_M + HALF_FRAME_M)));
    }
}
