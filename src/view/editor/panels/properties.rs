//! The keys of the selected table, or else of the scenario. The panel is made from their declarations.

use egui::{Align, Button, CollapsingHeader, Id, Layout, RichText, ScrollArea, Ui, vec2};
use toml::Value;

use super::fields::{Fields, Target, size_m};
use super::{heading, layers, note, values};
use crate::city::keys::CITY_SCENARIO;
use crate::error::{excerpt, rounded};
use crate::models::models;
use crate::scenario::document::{Address, Edit, Step, items, name_of, table};
use crate::scenario::{AREA, Bounds, DEFAULT_MODEL, DEFAULT_PROFILE, Key, Kind, MODEL, SCENARIO, Section};
use crate::study::all_keys_of;
use crate::view::editor::canvas::Canvas;
use crate::view::editor::edits::names::singular;
use crate::view::editor::edits::with_walls;
use crate::view::editor::plan::Element;
use crate::view::editor::work::Work;
use crate::view::palette::{ACCENT, CAUTION, FAINT_INK, SHUT};

/// The width of the keys' names, in screen points.
const LABEL_WIDTH: f32 = 100.0;
/// A value whose text is longer than this is changed on the plan, and has no field.
const LONGEST_TEXT: usize = 2000;
/// The keys that show even when they are not set, since most users want them.
const USUAL: [&str; 13] = [
    "name",
    "elevation",
    "delay",
    "profile",
    "goal",
    "use",
    "people",
    "model",
    "seed",
    "duration",
    "kind",
    "time",
    "capacity",
];

pub struct Properties<'a> {
    pub work: &'a mut Work,
    pub canvas: &'a mut Canvas,
    pub fields: &'a mut Fields,
}

/// The declaration of the innermost key of an address, and the section of the table there, if it is one.
fn declared(tree: &Value, address: &Address) -> (Option<Key>, Option<&'static Section>) {
    let top = if tree.get("city").is_some() { &CITY_SCENARIO } else { &SCENARIO };
    address.0.iter().fold((None, Some(top)), |(key, section), step| {
        let Step::Key(name) = step else { return (key, section) };
        let key = section.and_then(|section| all_keys_of(section).into_iter().find(|key| key.name == name));
        (key.copied(), key.and_then(|key| key.kind.section()))
    })
}

/// The parameters of the model that a table `model` names.
fn parameters(table: &Value) -> Vec<Key> {
    let kind = table.get("kind").and_then(Value::as_str);
    let model = models().into_iter().find(|model| kind.is_none_or(|kind| kind == model.name));
    let key = |own: crate::models::ParameterInfo| {
        Key::number(own.name, Bounds::new(own.range[0], own.range[1], own.unit), "a parameter of the model")
            .or(own.default)
    };
    model.into_iter().flat_map(|model| model.parameters).map(key).collect()
}

/// Whether a key's items are shown one by one, as tables and areas are.
fn is_list(key: &Key) -> bool {
    matches!(key.kind, Kind::List(Kind::Table(_) | Kind::Named("area", _)))
}

fn label(ui: &mut Ui, name: &str, is_set: bool) {
    let text = RichText::new(name.replace('_', " "));
    ui.allocate_ui_with_layout(vec2(LABEL_WIDTH, 24.0), Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_width(LABEL_WIDTH);
        ui.add(egui::Label::new(if is_set { text } else { text.color(FAINT_INK) }).truncate());
    });
}

impl Properties<'_> {
    pub fn lay_out(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing = vec2(4.0, 2.0);
        let address = match &self.canvas.selection[..] {
            [] => Address::default(),
            [one] => one.clone(),
            several => {
                heading(ui, &format!("{} things", several.len()));
                return self.buttons(ui, true);
            }
        };
        let (key, section) = declared(self.work.tree(), &address);
        let element = self.work.plan.element(&address).cloned();
        self.title(ui, &address, element.as_ref());
        let Some(value) = address.find(self.work.tree()) else { return };
        let Some((section, own)) = section.zip(value.as_table()) else {
            element.iter().for_each(|element| self.sizes(ui, element));
            return self.row(ui, &address, &Key { name: "area", kind: AREA, ..key.unwrap_or(MODEL.keys[0]) }, "");
        };
        let extra = if section.name == MODEL.name { parameters(value) } else { Vec::new() };
        let keys = all_keys_of(section).into_iter().copied().chain(extra).filter(|key| key.name != "guid");
        let is_usual = |key: &Key| {
            own.contains_key(key.name)
                || section.name == MODEL.name
                || (key.name == "units" && own.contains_key("file"))
                || (key.name == "open" && section.name == "door")
                || (USUAL.contains(&key.name) && (key.name != "model" || address.0.is_empty()))
        };
        let (mut usual, more): (Vec<_>, Vec<_>) = keys.partition(is_usual);
        usual.sort_by_key(|key| (key.name != "name", is_list(key)));
        let unknown = Vec::from_iter(
            own.keys().filter(|name| *name != "guid" && usual.iter().all(|key| key.name != *name)).cloned(),
        );
        let holder = key.map_or("", |key| key.name);

        usual.iter().for_each(|key| self.row(ui, &address.key(key.name), key, holder));
        unknown.iter().for_each(|name| self.undeclared(ui, &address.key(name), name));
        element.iter().for_each(|element| self.sizes(ui, element));
        element.iter().for_each(|element| self.as_checked(ui, element));
        if let Some(source) =
            self.work.plan.floors.iter().find(|floor| floor.address == address).and_then(|floor| floor.source.clone())
        {
            layers::lay_out(ui, self.work, self.canvas, &address, &source);
        }
        ui.add_space(6.0);
        CollapsingHeader::new(format!("More keys ({})", more.len())).id_salt(section.name).show_unindented(ui, |ui| {
            more.iter().for_each(|key| self.row(ui, &address.key(key.name), key, holder));
        });
    }

    fn title(&mut self, ui: &mut Ui, address: &Address, element: Option<&Element>) {
        let Some((mut outer, last)) = address.split_last() else { return heading(ui, "Scenario") };
        let kind = match (last, outer.split_last()) {
            (Step::Index(_), Some((table, list))) => {
                let kind = singular(&list.to_string()).to_owned();
                outer = table;
                kind
            }
            (key, _) => key.to_string(),
        };
        ui.horizontal(|ui| {
            if ui.button("‹").on_hover_text("Back to the table that holds this").clicked() {
                self.canvas.selection = Vec::from_iter((!outer.0.is_empty()).then_some(outer));
            }
            ui.label(RichText::new(format!(" {}{}", kind[..1].to_uppercase(), &kind[1..])).size(17.0));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.buttons(ui, element.is_some_and(|element| element.list != "floors"))
            });
        });
        ui.add_space(6.0);
    }

    fn buttons(&mut self, ui: &mut Ui, can_copy: bool) {
        if ui.button("Delete").on_hover_text("Delete").clicked() {
            self.canvas.delete(self.work);
        }
        if can_copy && ui.button("Copy").on_hover_text("Ctrl+D").clicked() {
            self.canvas.duplicate(self.work);
        }
    }

    /// The fields for the width and the depth of a rectangle, or for the length of a line.
    fn sizes(&mut self, ui: &mut Ui, element: &Element) {
        let (part, line) = match &element.parts[..] {
            [part] => (part, if element.list == "doors" { "opening" } else { "length" }),
            [part, _] if element.list == "stairs" => (part, "width"),
            _ => return,
        };
        let sizes_m = [0, 1].map(|axis| size_m(&part.form, axis));
        let ids = [0, 1].map(|axis| Id::unique((&part.address, axis)));
        if sizes_m[0].is_some() {
            ui.horizontal(|ui| {
                label(ui, if sizes_m[1].is_some() { "size" } else { line }, true);
                for (axis, size_m) in sizes_m.into_iter().flatten().enumerate() {
                    (axis == 1).then(|| ui.label("×"));
                    self.fields.field(
                        ui,
                        self.work,
                        ids[axis],
                        [&rounded(size_m).to_string(), ""],
                        56.0,
                        Target::Size(element.clone(), axis),
                    );
                }
                ui.label("m");
            });
        }
        ids.iter().filter_map(|&id| self.fields.remedy(id)).for_each(|remedy| _ = ui.colored_label(SHUT, remedy));
        if part.shape.area_m2() > 0.0 {
            note(ui, &format!("It covers {:.1} m².", part.shape.area_m2()));
        }
    }

    /// What the check has made of a door, an exit or stairs, which may not be what the drawing suggests.
    fn as_checked(&self, ui: &mut Ui, element: &Element) {
        let detail =
            self.work.plan.floors.get(self.canvas.floor).and_then(|floor| self.work.checked.floors.get(&floor.name));
        let Some(&measure) = detail
            .and_then(|detail| detail.measures.get(&(element.list, element.name.clone())))
            .filter(|_| !self.work.is_checking())
        else {
            return;
        };
        match element.opening().map(|line| line.along().length()) {
            Some(drawn_m) if measure < drawn_m - 0.02 => {
                _ = ui.colored_label(CAUTION, format!("People pass through only {measure:.2} m of it."))
            }
            Some(_) => note(ui, &format!("People pass through {measure:.2} m.")),
            None => note(
                ui,
                &format!("It rises at {:.0} degrees. Most stairs do at 30 to 35.", measure.atan().to_degrees()),
            ),
        }
        if element.list == "doors" && element.address.key("through_wall").find(self.work.tree()).is_none() {
            note(ui, "Its gap stays if it is deleted. To lock it, untick open.");
        }
    }

    /// A key that has no declaration here, which may be a slip.
    fn undeclared(&mut self, ui: &mut Ui, address: &Address, name: &str) {
        ui.horizontal(|ui| {
            label(ui, name, true);
            if ui.button("×").on_hover_text("Removes this key").clicked() {
                self.work.change(&format!("removing {name}"), vec![Edit::Remove(address.clone())]);
            }
            ui.add(
                egui::Label::new(
                    address.find(self.work.tree()).map(|value| excerpt(&value.to_string())).unwrap_or_default(),
                )
                .truncate(),
            );
        });
    }

    /// `holder` is the key of the table that the key stands in.
    fn row(&mut self, ui: &mut Ui, address: &Address, key: &Key, holder: &str) {
        if is_list(key) {
            return self.list(ui, address, key);
        }
        let (value, id) = (address.find(self.work.tree()).cloned(), Id::unique(address));
        let mut new = None;
        ui.horizontal(|ui| {
            label(ui, key.name, value.is_some());
            if matches!(key.kind, Kind::Flag) {
                let mut flag =
                    value.clone().or(values::default(key)).and_then(|value| value.as_bool()).unwrap_or(false);
                new = ui.checkbox(&mut flag, "").changed().then(|| Edit::Set(address.clone(), flag.into()));
                return;
            }
            ui.spacing_mut().button_padding.x = 5.0;
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if key.kind.section().is_some()
                    && key.name != "area"
                    && ui.button("…").on_hover_text("Shows it as a table, key by key").clicked()
                {
                    self.open(address, key, value.as_ref());
                }
                let choices = values::choices(self.work.tree(), key, holder);
                if !choices.is_empty() {
                    ui.menu_button("▾", |ui| new = menu(ui, address, &choices));
                }
                let text = value.as_ref().map(|value| values::show(key, value)).unwrap_or_default();
                if text.len() > LONGEST_TEXT {
                    return note(ui, "change it on the plan");
                }
                let hint = match (key.name, holder) {
                    ("model", "") | ("kind", "model") => DEFAULT_MODEL.into(),
                    ("profile", "") => DEFAULT_PROFILE.into(),
                    _ => values::default(key).map(|value| value.to_string()).unwrap_or_default(),
                };
                self.fields.field(
                    ui,
                    self.work,
                    id,
                    [&text, &hint],
                    ui.available_width(),
                    Target::Value(address.clone(), *key, choices),
                );
            });
        });
        if let Some(edit) = new {
            self.fields.drop_typing();
            let edits = with_walls(&self.work.store.document, &self.work.plan, edit);
            self.work.change(&format!("changing {}", address.spelled(self.work.tree())), edits);
        }
        match self.fields.remedy(id) {
            Some(remedy) => _ = ui.colored_label(SHUT, remedy),
            None if key.name == "name" => {}
            None => note(
                ui,
                &(key.help.replace('`', "") + &key.bounds.map_or(String::new(), |bounds| format!(" · {bounds}"))),
            ),
        }
        ui.add_space(4.0);
    }

    /// Selects a key's table, which is made if the key has none.
    fn open(&mut self, address: &Address, key: &Key, value: Option<&Value>) {
        if !value.is_some_and(Value::is_table) {
            let is_model = key.kind.section().is_some_and(|section| section.name == MODEL.name);
            let new = table(value.filter(|_| is_model).map(|name| ("kind", name.clone())));
            self.work.change(&format!("adding {}", key.name), vec![Edit::Set(address.clone(), new)]);
        }
        self.canvas.selection = vec![address.clone()];
    }

    fn list(&mut self, ui: &mut Ui, address: &Address, key: &Key) {
        let count = items(address.find(self.work.tree())).len();
        let header = CollapsingHeader::new(format!("{} ({count})", key.name)).id_salt(address);
        let shown = header.show(ui, |ui| {
            note(ui, key.help);
            ScrollArea::vertical().max_height(220.0).auto_shrink([false, true]).show_rows(
                ui,
                24.0,
                count,
                |ui, rows| {
                    for index in rows {
                        let name = address
                            .index(index)
                            .find(self.work.tree())
                            .map(|item| name_of(item, index))
                            .unwrap_or_default();
                        if ui
                            .add(Button::new(RichText::new(excerpt(&name)).color(ACCENT)).frame(false).truncate())
                            .clicked()
                        {
                            self.canvas.show(self.work, address.index(index), None);
                        }
                    }
                },
            );
            matches!(key.kind, Kind::List(Kind::Table(_))) && ui.button("Add one").clicked()
        });
        if shown.body_returned == Some(true) {
            let has =
                |name: &str| key.kind.section().is_some_and(|section| section.keys.iter().any(|key| key.name == name));
            self.canvas.add(self.work, &format!("adding to the {}", key.name), |additions| {
                if address.0.len() == 1 && has("floor") && has("name") {
                    additions.table(key.name, singular(key.name), []);
                } else {
                    additions.push(address.clone(), table([]));
                }
                Ok(())
            });
        }
    }
}

fn menu(ui: &mut Ui, address: &Address, choices: &[String]) -> Option<Edit> {
    let chosen = ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
        let default =
            ui.button(RichText::new("as by default").color(FAINT_INK)).clicked().then(|| Edit::Remove(address.clone()));
        let clicked = Vec::from_iter(choices.iter().filter(|choice| ui.button(excerpt(choice)).clicked()));
        clicked.first().map(|choice| Edit::Set(address.clone(), choice.as_str().into())).or(default)
    });
    chosen.inner
}
