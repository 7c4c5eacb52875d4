//! Keeps the ground from which an exit can be reached, and the parts on it.

use geo::{Area, BooleanOps, MultiPolygon};

use super::levels::Level;
use crate::geometry::{Rectangle, Segment};
use crate::import::layout::{Kind, Part};
use crate::import::shapes::{bounds, grown, overlap, shared, shared_m2};

/// The radius of the widest walking body, in m.
const RADIUS_M: f64 = 0.24;
/// The ground that each occupant needs to be put down on, in m2.
const STANDING_M2: f64 = 0.25;

/// A piece of a level within which a body can go everywhere: the places of its centre.
struct Island {
    level: usize,
    shape: MultiPolygon,
    bounds: Rectangle,
}

/// The places at which a part meets the ground of each of its floors.
fn landfalls(part: &Part) -> Vec<(usize, MultiPolygon)> {
    let before = |edge: Segment| MultiPolygon::from(edge.strip(0.0, 0.7));
    match &part.kind {
        Kind::Exit { line, .. } => vec![(part.floor, before(line.reversed()))],
        Kind::Door { line, .. } => vec![(part.floor, line.strip(-0.3, 0.3).into())],
        Kind::Stairs(stairs) => {
            vec![
                (part.floor, before(stairs.edges[0].reversed())),
                (stairs.top_floor, before(stairs.edges[stairs.edges.len() - 1])),
            ]
        }
        Kind::Lift { cabin, floors } => {
            floors.iter().map(|&floor| (floor, grown(&cabin.clone().into(), RADIUS_M + 0.03))).collect()
        }
        Kind::Room { .. } | Kind::LeftOut(_) => Vec::new(),
    }
}

/// Drops the ground that leads to no exit, and leaves out what lies on it. With no exit at all, the user has yet to add one, and
/// every level that has a part is kept.
pub fn prune(levels: &mut [Level], parts: &mut [Part]) {
    let islands = levels.iter().enumerate().flat_map(|(level, own)| {
        grown(&own.ground, -RADIUS_M).into_iter().map(move |piece| Island {
            level,
            bounds: bounds(&piece),
            shape: piece.into(),
        })
    });
    let islands = Vec::from_iter(islands);
    let under = |(level, place): &(usize, MultiPolygon)| {
        let near = (0..islands.len())
            .filter(|&index| islands[index].level == *level && overlap(islands[index].bounds, bounds(place)));
        Vec::from_iter(near.filter(|&index| shared_m2(place, &islands[index].shape) > 0.0))
    };
    let touched = Vec::from_iter(parts.iter().map(|part| Vec::from_iter(landfalls(part).iter().map(under))));
    let has_exit = parts.iter().any(|part| matches!(part.kind, Kind::Exit { .. }));
    let is_kept =
        |island: &Island| !has_exit && parts.iter().any(|part| part.is_on(island.level) && !part.is_left_out());
    let (mut is_reached, mut has_grown) = (Vec::from_iter(islands.iter().map(is_kept)), true);
    while std::mem::take(&mut has_grown) {
        for (part, touched) in parts.iter().zip(&touched) {
            let is_start = matches!(part.kind, Kind::Exit { .. });
            if is_start || touched.iter().flatten().any(|&island| is_reached[island]) {
                touched
                    .iter()
                    .flatten()
                    .for_each(|&island| has_grown |= !std::mem::replace(&mut is_reached[island], true));
            }
        }
    }
    for (index, level) in levels.iter_mut().enumerate() {
        let own = |wanted: bool| {
            let own = islands
                .iter()
                .zip(&is_reached)
                .filter(|(island, is_reached)| island.level == index && **is_reached == wanted);
            MultiPolygon::from_iter(own.flat_map(|(island, _)| island.shape.clone()))
        };
        let (reached, lost) = (own(true), own(false));
        level.ground = level.ground.difference(&grown(&lost, RADIUS_M).difference(&grown(&reached, RADIUS_M)));
        level.ground.0.retain(|piece| shared_m2(&piece.clone().into(), &reached) > 0.0);
    }
    for (part, touched) in parts.iter_mut().zip(touched) {
        let leads_on = |islands: &Vec<usize>| islands.iter().any(|&island| is_reached[island]);
        match &mut part.kind {
            Kind::Lift { floors, .. } if touched.iter().filter(|stop| leads_on(stop)).count() > 1 => {
                let mut stops = touched.iter();
                floors.retain(|_| stops.next().is_some_and(leads_on));
            }
            Kind::Room { .. } => check_room(part, &levels[part.floor]),
            Kind::Stairs(_) if !touched.iter().all(leads_on) => {
                part.leave_out("No exit can be reached from it, or one end is blocked", touched.iter().any(leads_on))
            }
            Kind::Lift { .. } => part.leave_out("It joins no floors from which an exit can be reached", false),
            _ if !touched.iter().all(leads_on) => part.leave_out("No exit can be reached from it", false),
            _ => {}
        }
    }
}

/// Leaves out a room that has no way out, and empties one that has no room for its people.
fn check_room(part: &mut Part, level: &Level) {
    let count = part.occupants().unwrap_or(0);
    let Kind::Room { outline, purpose, people } = &mut part.kind else { return };
    let (area_m2, free) = (outline.unsigned_area(), shared(outline, &level.ground));
    if free.unsigned_area() < STANDING_M2 && count == 0 {
        part.leave_out("It holds nobody, and no way leads through it", false);
    } else if free.unsigned_area() < STANDING_M2 {
        part.leave_out(format!("No exit can be reached from it, so its {count} people are missing"), true);
    } else if grown(&free, -RADIUS_M).unsigned_area() < 0.1 * count as f64 {
        (*purpose, *people) = ("none", None);
        let why = format!(
            "Left without its {count} people, as only {:.1} of its {area_m2:.1} m2 can be walked on",
            free.unsigned_area()
        );
        (part.guess, part.is_grave) = (Some(why), count > 1);
    }
}
