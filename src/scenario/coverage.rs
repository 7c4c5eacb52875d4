//! Parts of a building, given by the names of floors, zones and rooms.

use super::item::{named, names, one_or_more};
use super::reader::Entry;
use super::spec::Spec;
use crate::error::suggest;

#[derive(Debug, Clone, Default)]
pub struct Coverage {
    pub floors: Vec<usize>,
    /// Indices among the zones, which include the rooms.
    pub zones: Vec<usize>,
    /// The names as they were given, with commas between them.
    pub names: String,
}

impl Coverage {
    pub fn read(entry: &Entry<'_>, Spec { building, zones, .. }: &Spec) -> Option<Self> {
        let one = |entry: Entry<'_>| {
            let name = entry.text()?;
            let found = Self { floors: named(name, &building.floors), zones: named(name, zones), names: name.into() };
            match (found.floors.is_empty(), found.zones.is_empty()) {
                (true, true) => entry.refuse(
                    "is not a floor, a zone or a room",
                    suggest(name, &[names(&building.floors), names(zones)].concat()),
                ),
                (false, false) => entry.refuse("names both a floor and a zone or a room", "give each its own name"),
                _ => Some(found),
            }
        };
        let all = Vec::from_iter(one_or_more(entry)?.into_iter().map(one));
        all.into_iter().collect::<Option<Vec<_>>>()?.into_iter().reduce(|a, b| Self {
            floors: [a.floors, b.floors].concat(),
            zones: [a.zones, b.zones].concat(),
            names: format!("{}, {}", a.names, b.names),
        })
    }
}
