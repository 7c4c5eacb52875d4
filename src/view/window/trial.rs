//! Another model, or other values of its parameters, tried in the window and not in the file.

use egui::{ComboBox, Slider, SliderClamping, Ui};
use rustc_hash::FxHashMap;

use crate::engine::Scene;
use crate::error::Result;
use crate::models::models;
use crate::view::palette::FAINT_INK;
use crate::view::subject::Subject;

/// A slider reaches at most this many times the value that it started with, since many ranges are far wider than any
/// useful value.
const SLIDER_REACH: f64 = 4.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trial {
    pub model: Option<String>,
    pub parameters: Vec<(String, f64)>,
}

impl Trial {
    pub fn is_none(&self) -> bool {
        *self == Self::default()
    }

    pub fn apply(&self, subject: &Subject) -> Result<Subject> {
        let Some(mut scenario) = subject.scenario().filter(|_| !self.is_none()).cloned() else {
            return Ok(subject.clone());
        };
        self.model.iter().try_for_each(|model| scenario.set_model(model))?;
        self.parameters
            .iter()
            .try_for_each(|(name, value)| scenario.set(&format!("model.{name}"), &value.to_string()))?;
        Subject::of(&scenario)
    }

    /// The options with which `throng run` makes the same run.
    pub fn options(&self) -> String {
        let parameters = self.parameters.iter().map(|(name, value)| format!("--set model.{name}={value}"));
        Vec::from_iter(self.model.iter().map(|model| format!("--model {model}")).chain(parameters)).join(" ")
    }
}

/// The widgets that change a trial.
#[derive(Default)]
pub struct Dials {
    /// The upper end of each parameter's slider, which must not move while it is used.
    tops: FxHashMap<String, f64>,
    /// The parameter whose slider is held or whose number is typed, and its value so far.
    held: Option<(String, f64)>,
}

impl Dials {
    /// Returns the trial that the user has changed to.
    pub fn model(&mut self, ui: &mut Ui, scene: &Scene) -> Option<Trial> {
        let (settings, mut new) = (&scene.model_table.settings[0], None);
        ComboBox::from_id_salt("model")
            .width(ui.available_width())
            .height(420.0)
            .truncate()
            .selected_text(&settings.name)
            .show_ui(ui, |ui| {
                for model in models().into_iter().filter(|model| !model.is_behaviour) {
                    let is_chosen = model.name == settings.name;
                    if ui.selectable_label(is_chosen, model.name).on_hover_text(model.about).clicked() && !is_chosen {
                        new = Some(Trial { model: Some(model.name.into()), parameters: Vec::new() });
                        self.tops.clear();
                    }
                }
            });
        new
    }

    /// Returns the trial that the user has changed to, once they let go.
    pub fn parameters(&mut self, ui: &mut Ui, scene: &Scene, trial: &Trial) -> Option<Trial> {
        let (settings, mut new) = (&scene.model_table.settings[0], None);
        let profile = &scene.spec.profiles[scene.population.spawns.first().map_or(0, |spawn| spawn.profile as usize)];
        egui::CollapsingHeader::new("Parameters").show_unindented(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.spacing_mut().slider_width = ui.available_width() - 76.0;
            for (name, now, bounds, is_whole) in settings.numbered(profile) {
                let reach = if now > 0.0 { SLIDER_REACH * now } else { 10.0 };
                let top = *self.tops.entry(name.into()).or_insert(bounds.max.min(reach));
                let tried = self.held.iter().chain(&trial.parameters).find(|(own, _)| own == name);
                let mut value = tried.map_or(now, |(_, value)| *value);
                ui.colored_label(
                    FAINT_INK,
                    [name.replace('_', " "), bounds.unit.into()].join(", ").trim_end_matches(", "),
                );
                let slider = Slider::new(&mut value, bounds.min.max(now.min(0.0) * SLIDER_REACH)..=top)
                    .clamping(SliderClamping::Never)
                    .max_decimals(3);
                let response = ui.add(if is_whole { slider.integer() } else { slider });
                if response.changed() {
                    self.held = Some((name.into(), value.clamp(bounds.min, bounds.max)));
                }
                let is_done = !ui.input(|input| input.pointer.any_down()) && !ui.ctx().text_edit_focused();
                if let Some(held) = self.held.take_if(|(own, _)| own == name && is_done) {
                    let others = trial.parameters.iter().filter(|(own, _)| own != name).cloned();
                    new = Some(Trial { model: trial.model.clone(), parameters: others.chain([held]).collect() });
                }
            }
        });
        new
    }
}
