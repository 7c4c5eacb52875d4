//! Finds lifts: small shafts with doors at two levels or more.

use geo::{Area, BooleanOps, Intersects, MultiPolygon, Polygon};
use glam::DVec2;

use super::doors::{beside, shut};
use super::doorways::Doorway;
use super::levels::Level;
use super::model::{Class, Model};
use crate::geometry::{Rectangle, coord, polygon};
use crate::import::layout::{Kind, Part};
use crate::import::shapes::{Indexed, bounds, grown, inside, opened, overlap, shared, shared_m2};
use crate::import::uses;

/// The least and the greatest area of a lift's shaft, in m2.
const SHAFT_M2: [f64; 2] = [1.0, 16.0];
/// A point this far behind a lift's door lies in its shaft, in m.
const BEHIND_DOOR_M: f64 = 0.7;
/// The longest side of a shaft, in m.
const LONGEST_M: f64 = 5.0;
/// The narrowest door of a lift, in m. The hatches of service shafts are narrower.
const NARROWEST_DOOR_M: f64 = 0.65;

/// The lifts. Their cabins are taken out of the ground.
pub fn find(model: &Model, doorways: &[Doorway], levels: &mut [Level]) -> Vec<Part> {
    let marked = model.all(Class::Lift).chain(model.all(Class::Space).filter(|space| uses::is_lift(&space.name)));
    let marked = Vec::from_iter(marked.map(|element| element.solid.outline()));
    let entrances = doorways.iter().filter(|doorway| doorway.clear().along().length() >= NARROWEST_DOOR_M);
    let entrances =
        entrances.flat_map(|doorway| [0, 1].map(|side| (doorway, beside(doorway.span, side, BEHIND_DOOR_M))));
    let (entrances, mut lifts) = (Vec::from_iter(entrances), Vec::<Part>::new());
    let slabs = Vec::from_iter(levels.iter().map(|level| Indexed::new(&level.slabs)));
    let walls =
        Vec::from_iter(levels.iter().enumerate().map(|(index, level)| level.walls.union(&shut(doorways, index))));
    for &(doorway, spot) in &entrances {
        let is_marked = marked.iter().any(|outline| outline.intersects(&coord(spot)));
        let is_known = |lift: &Part| matches!(&lift.kind, Kind::Lift { cabin, .. } if cabin.intersects(&coord(spot)));
        if lifts.iter().any(is_known) || (!is_marked && slabs[doorway.level].holds(spot)) {
            continue;
        }
        let Some(cabin) = shaft_around(spot, &walls[doorway.level]) else { continue };
        let stops = entrances.iter().filter(|(_, spot)| cabin.intersects(&coord(*spot)));
        let mut floors = Vec::from_iter(stops.map(|(doorway, _)| doorway.level));
        floors.sort_unstable();
        floors.dedup();
        let shape = MultiPolygon::from(cabin.clone());
        let has_steps = || {
            model.all(Class::Stairs).any(|stairs| {
                overlap(stairs.solid.bounds, bounds(&shape)) && shared_m2(&shape, &stairs.solid.outline()) > 0.5
            })
        };
        if floors.len() > 1 && !has_steps() {
            for &floor in &floors {
                levels[floor].ground = levels[floor].ground.difference(&grown(&shape, 0.1));
            }
            let guess = "A shaft with doors on several floors, taken for a lift. It carries only those who cannot take the stairs";
            let part = Part::new(
                &format!("{} lift", doorway.guids[0]),
                floors[0],
                inside(&shape),
                Kind::Lift { cabin, floors },
            );
            lifts.push(Part { guess: Some(guess.into()), ..part });
        }
    }
    lifts
}

/// The shaft that a point lies in, if it is of a lift's size.
fn shaft_around(spot: DVec2, walls: &MultiPolygon) -> Option<Polygon> {
    let window = MultiPolygon::from(polygon(Rectangle::around([spot]).grown(LONGEST_M).corners()));
    let free = window.difference(&shared(&window, walls));
    let shaft = grown(&opened(&free, 0.4), -0.05).into_iter().find(|piece| piece.intersects(&coord(spot)))?;
    let is_small = (SHAFT_M2[0]..=SHAFT_M2[1]).contains(&shaft.unsigned_area())
        && bounds(&shaft).size().max_element() < 1.2 * LONGEST_M;
    is_small.then_some(shaft)
}
