//! The layers of a floor's DXF: which count, and for what.

use egui::{ComboBox, Ui};
use geo::Intersects;
use toml::Value;

use super::{heading, note};
use crate::error::excerpt;
use crate::scenario::document::{Address, Edit};
use crate::text::folded;
use crate::view::editor::canvas::Canvas;
use crate::view::editor::edits::names::singular;
use crate::view::editor::plan::{Form, LAYER_ROLES, Layer, Source};
use crate::view::editor::work::Work;

const OFF: &str = "ignore";

/// The layers that a floor's `layers` lists under a role.
pub fn listed(layers: Option<&Value>, role: &str) -> Vec<String> {
    let names = layers.and_then(|layers| layers.get(role));
    let names = names.map_or(&[][..], |names| names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice));
    names.iter().map(|name| name.as_str().map_or_else(|| name.to_string(), String::from)).collect()
}

/// The edits that list a layer under a role, or with `None` leave it to its name again. `address` is the floor's `layers`.
pub fn assign(tree: &Value, address: &Address, all: &[Layer], name: &str, role: Option<&str>) -> Vec<Edit> {
    let given = address.find(tree);
    let roles = || LAYER_ROLES.into_iter().chain([OFF]);
    let is_listed =
        |name: &str| roles().flat_map(|role| listed(given, role)).any(|other| folded(&other) == folded(name));
    let lists = Vec::from_iter(roles().map(|key| {
        let mut names = listed(given, key);
        names.retain(|other| folded(other) != folded(name));
        if role == Some(key) {
            // Naming one layer for a role takes it from those that had it by custom, so they are named too.
            let customary = all.iter().filter(|layer| {
                layer.custom == role && layer.role == role && layer.name != name && !is_listed(&layer.name)
            });
            names.extend(customary.map(|layer| layer.name.clone()).chain([name.into()]));
        }
        (key, names)
    }));
    if lists.iter().all(|(_, names)| names.is_empty()) {
        return vec![Edit::Remove(address.clone())];
    }
    let changed = lists.into_iter().filter(|(key, names)| *names != listed(given, key));
    changed
        .map(
            |(key, names)| {
                if names.is_empty() {
                    Edit::Remove(address.key(key))
                } else {
                    Edit::Set(address.key(key), names.into())
                }
            },
        )
        .collect()
}

pub fn lay_out(ui: &mut Ui, work: &mut Work, canvas: &mut Canvas, floor: &Address, source: &Source) {
    let table = if floor.key("file").find(work.tree()).is_some() { floor.clone() } else { floor.key("area") };
    let address = table.key("layers");
    if !source.layers.is_empty() {
        heading(ui, "Layers");
        note(ui, "Untick a layer to leave it out, or choose what it holds.");
    }
    for Layer { name, role, custom } in &source.layers {
        let is_under =
            |role: &&str| listed(address.find(work.tree()), role).iter().any(|other| folded(other) == folded(name));
        let (mut is_on, role) = (!is_under(&OFF), LAYER_ROLES.into_iter().find(is_under).or(*role));
        let mut chosen = None;
        ui.horizontal(|ui| {
            ComboBox::from_id_salt(name).width(96.0).selected_text(role.filter(|_| is_on).unwrap_or("unused")).show_ui(
                ui,
                |ui| {
                    LAYER_ROLES
                        .into_iter()
                        .filter(|&own| ui.selectable_label(role == Some(own), own).clicked())
                        .for_each(|own| chosen = Some(Some(own)));
                },
            );
            if ui.checkbox(&mut is_on, excerpt(name)).changed() {
                // A layer that comes back must be named if others are named for its role.
                let is_needed = |role: &&str| !listed(address.find(work.tree()), role).is_empty();
                chosen = Some(if is_on { custom.filter(is_needed) } else { Some(OFF) });
            }
        });
        if let Some(role) = chosen {
            work.change(
                &format!("changing the layer {name}"),
                assign(work.tree(), &address, &source.layers, name, role),
            );
        }
    }
    for (list, areas) in [("exits", &source.exits), ("crowds", &source.starts)] {
        let known = Vec::from_iter(
            work.plan.on(canvas.floor).filter(|element| element.list == list).flat_map(|element| element.shapes()),
        );
        let missing =
            Vec::from_iter(areas.iter().filter(|area| !known.iter().any(|shape| shape.polygons.intersects(*area))));
        if !missing.is_empty() && ui.button(format!("Add the {list} that it draws ({})", missing.len())).clicked() {
            let count = (list == "crowds").then(|| ("count", canvas.sizes.people.into()));
            canvas.add(work, &format!("adding the drawing's {list}"), |additions| {
                for area in missing {
                    additions.table(
                        list,
                        singular(list),
                        count.clone().into_iter().chain([("area", Form::of_area(vec![area.clone()]).value())]),
                    );
                }
                Ok(())
            });
        }
    }
}
