//! Imports a drawing that was refused at first, once its unit or its layers have been given in the window.

use toml::Value;

use super::panels::layers::listed;
use super::plan::LAYER_ROLES;
use super::work::{Store, Work};
use crate::scenario::document::items;
use crate::study::Import;

/// The import that would make the scenario, if that is so far only an unsaved floor whose file can be read.
pub fn possible(work: &Work) -> Option<Import> {
    let [floor] = items(work.tree().get("floors")) else { return None };
    let is_bare = floor.as_table()?.keys().all(|key| ["name", "file", "units", "layers"].contains(&key.as_str()));
    let is_read = work.plan.ground(0).is_some_and(|ground| !ground.shape.lines.is_empty()) && !work.is_reading();
    if !(is_bare && is_read && work.tree().as_table()?.len() == 1 && work.store.is_named) || work.store.file.exists() {
        return None;
    }
    let mut import = Import::new(work.store.folder().join(floor.get("file")?.as_str()?), &work.store.file);
    import.units = floor.get("units").and_then(Value::as_str).map(String::from);
    let of_role =
        |role: &'static str| listed(floor.get("layers"), role).into_iter().map(move |layer| (role.into(), layer));
    import.layers = LAYER_ROLES.into_iter().chain(["ignore"]).flat_map(of_role).collect();
    Some(import)
}

/// Writes the scenario, which takes the place of the bare floor.
pub fn run(work: &mut Work, import: &Import) {
    match import.run().and_then(|imported| imported.fault.map_or(Ok(()), |fault| Err(fault.into()))) {
        Ok(()) => [Store::revert, Store::catch_up].into_iter().for_each(|action| work.take_in(action)),
        Err(error) => work.trouble = Some(error.to_string()),
    }
}
