//! Limited knowledge: people who learn of exits only by seeing them.

use super::ground::Exit;
use super::item::{Item, choose};
use super::reader::{Bounds, Entry};

/// The kernel keeps a bit for each.
pub const MOST_EXITS: usize = 32;

#[derive(Debug, Clone)]
pub struct Knowledge {
    /// How far off they recognise an exit.
    pub sight_m: f64,
    /// While they know none, they go the way of those this near.
    pub follow_m: f64,
    /// The exits that they know from the start.
    pub known: Vec<usize>,
}

impl Knowledge {
    pub fn read(entry: &Entry<'_>, exits: &[Item<Exit>]) -> Option<Self> {
        entry.table(|table| {
            Some(Self {
                sight_m: table.number("sight", Bounds::new(0.0, 100.0, "m")).unwrap_or(20.0),
                follow_m: table.number("follow", Bounds::new(0.0, 10.0, "m")).unwrap_or(5.0),
                known: table.get("knows").and_then(|known| choose(&known, "an exit", exits)).unwrap_or_default(),
            })
        })
    }
}
