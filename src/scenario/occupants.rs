//! The crowds that fill the rooms, one for each room.

use rustc_hash::FxHashMap;

use super::crowd::Crowd;
use super::ground::Zone;
use super::item::{Item, Replica, names, one_or_more};
use super::node::Value;
use super::reader::{Entry, Labelled};
use super::spec::Spec;
use crate::error::suggest;
use crate::text::folded;

/// A copy of `crowd` as the occupants of the zone `index`, if that is a room that has any.
fn in_room(crowd: &Crowd, index: usize, zone: &Item<Zone>) -> Option<Crowd> {
    let amount = Labelled { value: zone.room.as_ref()?.occupants.clone()?, label: zone.label.clone() };
    Some(Crowd { amount: Some(amount), area: Some(zone.area.clone()?), room: Some(index), ..crowd.clone() })
}

/// The copies of a crowd for the rooms that its key `rooms` chooses.
pub fn of_chosen(chosen: &Entry<'_>, crowd: &Crowd, spec: &Spec) -> Option<Vec<Replica<Crowd>>> {
    let first = spec.zones.partition_point(|zone| zone.room.is_none());
    let rooms = &spec.zones[first..];
    let purpose = |room: &Item<Zone>| room.room.as_ref()?.purpose.clone();
    let mut is_chosen = vec![matches!(chosen.node.value, Value::Flag(true)); rooms.len()];
    match chosen.node.value {
        _ if rooms.is_empty() => return chosen.refuse("needs rooms", "add [[rooms]], each with an `area` and a `use`"),
        Value::Flag(true) => {}
        Value::Flag(false) => return chosen.refuse("names no room", "write rooms = true for all, or give a `count`"),
        _ => {
            for given in one_or_more(chosen)? {
                let name = given.text()?;
                let fits =
                    |room: &Item<Zone>| room.name == name || room.family == name || purpose(room) == Some(folded(name));
                if !rooms.iter().any(fits) {
                    let known = rooms.iter().filter_map(purpose).chain(names(rooms).into_iter().map(String::from));
                    let known = Vec::from_iter(std::collections::BTreeSet::from_iter(known));
                    return given.refuse("is no room's name or use", suggest(name, &known));
                }
                is_chosen.iter_mut().zip(rooms).for_each(|(is_chosen, room)| *is_chosen |= fits(room));
            }
        }
    }
    let rooms = (first..).zip(rooms).zip(is_chosen).filter_map(|(room, is_chosen)| is_chosen.then_some(room));
    Some(
        rooms.filter_map(|(index, room)| Some((room.name.clone(), room.floor, in_room(crowd, index, room)?))).collect(),
    )
}

/// Leaves each room to the last crowd that chooses it, and fills those that none does with copies of the `usual` one.
pub fn complete(crowds: Vec<Item<Crowd>>, spec: &Spec, usual: impl FnOnce() -> Option<Crowd>) -> Vec<Item<Crowd>> {
    let last = FxHashMap::from_iter(crowds.iter().enumerate().filter_map(|(index, crowd)| Some((crowd.room?, index))));
    let kept =
        crowds.into_iter().enumerate().filter(|(index, crowd)| crowd.room.is_none_or(|room| last[&room] == *index));
    let mut crowds = Vec::from_iter(kept.map(|(_, crowd)| crowd));
    let left =
        || spec.zones.iter().enumerate().filter(|(index, zone)| zone.room.is_some() && !last.contains_key(index));
    if let Some(usual) = left().next().and_then(|_| usual()) {
        crowds.extend(left().filter_map(|(index, room)| {
            let (name, value) = (format!("room {}", room.name), in_room(&usual, index, room)?);
            Some(Item { name, family: "room".into(), floor: room.floor, label: room.label.clone(), value })
        }));
    }
    crowds
}
