//! The rooms: a model's spaces, or on a level that has none, whatever the walls and doors enclose.

use geo::{Area, BooleanOps, Intersects, MultiPolygon};

use super::doors::shut;
use super::doorways::Doorway;
use super::levels::{Level, level_at};
use super::model::{Class, Model};
use crate::geometry::coord;
use crate::import::layout::{Kind, Part};
use crate::import::rooms::{enclosed_by, guess_use};
use crate::import::shapes::{bounds, grown, inside, opened, overlap, shared_m2, smooth};

/// The rooms on the levels, and the spaces that are at none. `parts` holds the doors and stairs.
pub fn find(model: &Model, levels: &[Level], doorways: &[Doorway], parts: &[Part]) -> (Vec<Part>, Vec<(f64, Part)>) {
    let (mut spaces, mut left_out) = (Vec::from_iter(levels.iter().map(|_| Vec::new())), Vec::new());
    for space in model.all(Class::Space) {
        match level_at(levels, space.solid.heights_m[0]) {
            Some(level) => spaces[level].push((space, space.solid.outline())),
            None => left_out.push(space.left_out("room", "It starts at no walking level", false)),
        }
    }
    let mut rooms = Vec::new();
    for (index, (level, mut spaces)) in levels.iter().zip(spaces).enumerate() {
        spaces.sort_by(|a, b| a.1.unsigned_area().total_cmp(&b.1.unsigned_area()));
        for (place, (space, outline)) in spaces.iter().enumerate() {
            let smaller = spaces[..place].iter().filter(|(other, _)| overlap(other.solid.bounds, space.solid.bounds));
            let is_summary =
                smaller.map(|(_, other)| shared_m2(outline, other)).sum::<f64>() > 0.5 * outline.unsigned_area();
            let floored = smooth(&opened(&outline.intersection(&level.slabs), 0.05));
            let spot = inside(if floored.0.is_empty() { outline } else { &floored });
            let (purpose, guess) = guess_use(&space.name, outline, index, parts);
            let room =
                Part::new(&space.guid, index, spot, Kind::Room { outline: floored, purpose, people: space.people });
            let mut room = Part { name: space.name.clone(), guess: guess.filter(|_| space.people.is_none()), ..room };
            if is_summary {
                room.leave_out("It covers other rooms, whose people would count twice", false);
            }
            rooms.push(room);
        }
        // Rooms that the model has no space for hold people too.
        let drawn = MultiPolygon::from_iter(spaces.into_iter().flat_map(|(_, outline)| outline));
        let free = level.slabs.intersection(&level.indoors).difference(&level.walls);
        for outline in enclosed_by(&free, &shut(doorways, index)) {
            let (around, spot) = (grown(&outline, 0.5), inside(&outline));
            let mut doors =
                doorways.iter().filter(|door| door.level == index && overlap(door.span.bounds(), bounds(&around)));
            let door = doors.find(|door| around.intersects(&coord(door.span.middle())));
            let is_drawn = drawn.iter().any(|space| shared_m2(&outline, &space.clone().into()) > 0.5);
            let has_stairs = parts.iter().any(|part| part.is_on(index) && matches!(part.kind, Kind::Stairs(_)));
            if !is_drawn && shared_m2(&outline, &level.ground) > 1.0 && (door.is_some() || has_stairs) {
                let side =
                    door.map_or(String::new(), |door| format!("{} {}", door.guids[0], door.span.side(spot) > 0.0));
                let (purpose, guess) = guess_use("", &outline, index, parts);
                rooms.push(Part {
                    guess,
                    ..Part::new(&side, index, spot, Kind::Room { outline, purpose, people: None })
                });
            }
        }
    }
    (rooms, left_out)
}
