//! The rooms: a model's spaces, and whatever else the walls and doors enclose.

use geo::{Area, BooleanOps, Intersects, MultiPolygon};

use super::doors::shut;
use super::doorways::Doorway;
use super::levels::{BODY_M, Level, level_at};
use super::model::{Class, Element, Model};
use crate::geometry::coord;
use crate::import::layout::{Kind, Part};
use crate::import::rooms::{enclosed_by, guess_use};
use crate::import::shapes::{bounds, grown, inside, opened, overlap, shared, shared_m2, smooth, union};
use crate::import::uses;

/// What is left beside other rooms is a room only where it is over twice this wide, in m. The rest is walls.
const HALF_WIDTH_M: f64 = 0.45;
/// And only if it is this large, in m2.
const LEAST_REST_M2: f64 = 8.0;

/// Whether people are surely missing if a space is left out.
fn is_lived_in(space: &Element) -> bool {
    space.people.is_some() || uses::is_lived_in(&space.name)
}

/// What is left of an outline beside those that are `taken`.
fn rest_of(outline: &MultiPolygon, taken: &MultiPolygon) -> MultiPolygon {
    let covered = shared(outline, taken);
    if covered.unsigned_area() < 0.05 * outline.unsigned_area() {
        return outline.clone();
    }
    let rest = opened(&outline.difference(&covered), HALF_WIDTH_M);
    rest.into_iter().filter(|piece| piece.unsigned_area() >= LEAST_REST_M2).collect()
}

/// The rooms on the levels, and the spaces that are at none. `parts` holds the doors and stairs.
pub fn find(model: &Model, levels: &[Level], doorways: &[Doorway], parts: &[Part]) -> (Vec<Part>, Vec<(f64, Part)>) {
    let (mut spaces, mut left_out) = (vec![Vec::new(); levels.len()], Vec::new());
    for space in model.all(Class::Space) {
        // A space may start on the raw slab, well under a raised floor.
        let is_within = |level: &Level| (0.0..1.0).contains(&(level.elevation_m - space.solid.heights_m[0]));
        match level_at(levels, space.solid.heights_m[0]).or_else(|| levels.iter().position(is_within)) {
            Some(level) => spaces[level].push((space, space.solid.outline())),
            None => left_out.push(space.left_out("room", "It starts at no walking level", is_lived_in(space))),
        }
    }
    let mut rooms = Vec::new();
    for (index, (level, mut spaces)) in levels.iter().zip(spaces).enumerate() {
        let ways = Vec::from_iter(parts.iter().filter(|part| part.is_on(index)).cloned());
        spaces.sort_by(|a, b| a.1.unsigned_area().total_cmp(&b.1.unsigned_area()));
        for (place, (space, outline)) in spaces.iter().enumerate() {
            let smaller = spaces[..place].iter().filter(|(other, _)| overlap(other.solid.bounds, space.solid.bounds));
            let own = rest_of(outline, &union(smaller.flat_map(|(_, other)| other.clone())));
            let floored = smooth(&opened(&shared(&own, &level.slabs), 0.05));
            let (spot, has_floor) =
                (inside(if floored.0.is_empty() { outline } else { &floored }), !floored.0.is_empty());
            let (purpose, guess) = guess_use(&space.name, if has_floor { &floored } else { outline }, index, &ways);
            let room =
                Part::new(&space.guid, index, spot, Kind::Room { outline: floored, purpose, people: space.people });
            let mut room = Part { name: space.name.clone(), guess: guess.filter(|_| space.people.is_none()), ..room };
            if own.0.is_empty() {
                room.leave_out("It covers other rooms, whose people would count twice", false);
            } else if !has_floor {
                room.leave_out("It has no floor, as a shaft or a void has none", is_lived_in(space));
            } else if shared_m2(&own, &level.obstacles) > 0.9 * own.unsigned_area() {
                room.leave_out("It has no headroom", is_lived_in(space));
            }
            rooms.push(room);
        }
        let drawn = union(spaces.into_iter().flat_map(|(_, outline)| outline));
        rooms.extend(without_spaces(model, index, level, &drawn, doorways, &ways));
    }
    (rooms, left_out)
}

/// The rooms of a level that lie beside the spaces that are `drawn`. They hold people too.
fn without_spaces(
    model: &Model,
    index: usize,
    level: &Level,
    drawn: &MultiPolygon,
    doorways: &[Doorway],
    ways: &[Part],
) -> Vec<Part> {
    let free = level.slabs.intersection(&level.indoors).difference(&level.walls);
    let has_stairs = ways.iter().any(|part| matches!(part.kind, Kind::Stairs(_)));
    let room = |outline: MultiPolygon| {
        let (around, spot) = (grown(&outline, 0.5), inside(&outline));
        let window = bounds(&around);
        let mut doors = doorways.iter().filter(|door| door.level == index && overlap(door.span.bounds(), window));
        let door = doors.find(|door| around.intersects(&coord(door.span.middle())));
        let guid = door.map_or(String::new(), |door| {
            format!("{} {}", door.guids[0], if door.span.side(spot) > 0.0 { "left" } else { "right" })
        });
        let is_room = shared_m2(&outline, &level.ground) > 1.0 && (door.is_some() || has_stairs || !drawn.0.is_empty());
        let is_roofed =
            || model.all(Class::Slab).any(|slab| slab.solid.top_at(spot) > Some(level.elevation_m + BODY_M[1]));
        let (purpose, guess) = match drawn.0.is_empty() || is_roofed() {
            true => guess_use("", &outline, index, ways),
            false => ("none", Some("Left empty, as it has no space and no roof".into())),
        };
        is_room.then(|| Part { guess, ..Part::new(&guid, index, spot, Kind::Room { outline, purpose, people: None }) })
    };
    let rests = enclosed_by(&free, &shut(doorways, index)).into_iter().flat_map(|outline| rest_of(&outline, drawn));
    rests.map(MultiPolygon::from).filter_map(room).collect()
}
