//! Imports a drawing that was refused at first, once its unit or its layers have been given in the window.

use toml::Value;

use super::panels::layers::listed;
use super::plan::LAYER_ROLES;
use super::work::{Store, Work};
use crate::scenario::document::{Address, Edit, items};
use crate::study::Import;

/// The import that would make the scenario, if that is unsaved, and has only one floor whose file can be read.
pub fn possible(work: &Work) -> Option<Import> {
    let [floor] = items(work.tree().get("floors")) else { return None };
    let is_bare = floor.as_table()?.keys().all(|key| ["name", "file", "units", "layers"].contains(&key.as_str()));
    let is_read = work.plan.ground(0).is_some_and(|ground| !ground.shape.lines.is_empty()) && !work.is_reading();
    if !(is_bare && is_read && work.store.is_named) || work.store.file.exists() {
        return None;
    }
    let mut import = Import::new(work.store.folder().join(floor.get("file")?.as_str()?), &work.store.file);
    import.units = floor.get("units").and_then(Value::as_str).map(String::from);
    let of_role =
        |role: &'static str| listed(floor.get("layers"), role).into_iter().map(move |layer| (role.into(), layer));
    import.layers = LAYER_ROLES.into_iter().chain(["ignore"]).flat_map(of_role).collect();
    Some(import)
}

/// Writes the scenario, which takes the place of the bare floor. All else that has been drawn is added to it.
pub fn run(work: &mut Work, import: &Import) {
    let drawn = work.tree().as_table().into_iter().flatten().filter(|(key, _)| *key != "floors");
    let edits = Vec::from_iter(drawn.flat_map(|(key, value)| match value.as_array() {
        Some(all) => all.iter().map(|item| Edit::Push(Address::of(key), item.clone())).collect(),
        None => vec![Edit::Set(Address::of(key), value.clone())],
    }));
    match import.run().and_then(|imported| imported.fault.map_or(Ok(()), |fault| Err(fault.into()))) {
        Ok(()) => {
            [Store::revert, Store::catch_up].into_iter().for_each(|action| work.take_in(action));
            work.change("keeping what was drawn", edits);
        }
        Err(error) => work.trouble = Some(error.to_string()),
    }
}
