//! The panel beside the map: colours, the evacuation curve, the chosen person, the exits, the model and the report.

use std::sync::atomic::Ordering;

use egui::{RichText, Ui};
use egui_plot::{Line, Plot, VLine};

use super::session::{Session, Wish};
use super::timeline::show_time;
use super::trial::Trial;
use super::worker::Order;
use crate::city::Census;
use crate::city::keys::{HOUR_S, Mode};
use crate::error::excerpt;
use crate::measures::LEVELS_OF_SERVICE;
use crate::report::round_down;
use crate::scenario::DEFAULT_MODEL;
use crate::site::isovist;
use crate::view::cityscape::Cityscape;
use crate::view::feed::Portrait;
use crate::view::look::{Colouring, Overlay};
use crate::view::palette::{self, ACCENT, FAINT_INK, INK, NEUTRAL};
use crate::view::theme;

/// The sidebar's width, in screen points.
const WIDTH: f32 = 284.0;
const CURVE_HEIGHT: f32 = 150.0;
const MOST_POINTS: usize = 600;

fn title(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).size(17.0));
}

fn hint(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).color(FAINT_INK).size(14.0));
}

/// A plot that the mouse cannot move, and whose x axis spans at least `from` to `to`.
fn still_plot(name: &'static str, [from, to]: [f64; 2]) -> Plot<'static> {
    let plot = Plot::new(name)
        .height(CURVE_HEIGHT)
        .include_x(from)
        .include_x(to)
        .include_y(0.0)
        .include_y(1.0)
        .x_grid_spacer(egui_plot::uniform_grid_spacer(|axis| [round_down((axis.bounds.1 - axis.bounds.0) / 2.0); 3]))
        .y_grid_spacer(egui_plot::uniform_grid_spacer(|axis| [round_down((axis.bounds.1 - axis.bounds.0) / 2.0); 3]))
        .custom_x_axes(vec![egui_plot::AxisHints::new_x().label_spacing(10.0..=20.0)]);
    let still = plot
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    still.sense(egui::Sense::hover()).show_crosshair(false).show_grid(false).y_axis_min_width(34.0)
}

impl Session {
    pub fn sidebar(&mut self, ui: &mut Ui) {
        egui::Panel::right("sidebar").frame(theme::panel()).resizable(false).exact_size(WIDTH).show(ui, |ui| {
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                self.choices(ui);
                match self.subject.cityscape() {
                    Some(scape) => self.city_curves(ui, scape),
                    None => self.curve(ui),
                }
                self.person(ui);
                if !self.moment.is_open.is_empty() && self.subject.simulated().is_some() {
                    self.exits(ui);
                }
                self.model(ui);
                if self.is_live() {
                    self.results(ui);
                }
            });
        });
    }

    fn choices(&mut self, ui: &mut Ui) {
        let button = |ui: &mut Ui, name: &str, is_on: bool| {
            ui.add(egui::Button::new(name.replace('-', " ")).selected(is_on)).clicked()
        };
        ui.spacing_mut().item_spacing.x = 4.0;
        if self.subject.site().has_several_floors() {
            self.floor_selector(ui);
        }
        title(ui, "Colour by");
        ui.horizontal_wrapped(|ui| {
            for colouring in self.colourings() {
                if button(ui, colouring.name(), self.shot().colouring() == colouring) {
                    self.look.colouring = colouring;
                }
            }
        });
        if self.subject.cityscape().is_some() {
            return;
        }
        title(ui, "Overlays");
        ui.horizontal_wrapped(|ui| {
            for &overlay in Overlay::ALL {
                if (overlay != Overlay::Routes || self.is_live()) && button(ui, overlay.name(), self.look.has(overlay))
                {
                    self.toggle(overlay);
                }
            }
        });
        if self.look.has(Overlay::Routes) && self.subject.walking_crowds().nth(1).is_some() {
            let shown =
                self.shot().route().map(|(_, crowd)| format!("Routes of {}", excerpt(crowd))).unwrap_or_default();
            egui::ComboBox::from_id_salt("routes").width(ui.available_width()).truncate().selected_text(shown).show_ui(
                ui,
                |ui| {
                    for crowd in self.subject.walking_crowds() {
                        ui.selectable_value(&mut self.look.routes_of, Some(crowd.name.clone()), excerpt(&crowd.name));
                    }
                },
            );
        }
    }

    fn floor_selector(&mut self, ui: &mut Ui) {
        let name = |floor: &Option<String>| floor.as_deref().map_or("All floors".into(), excerpt);
        let floors = self.subject.site().floors.iter().rev().map(|floor| Some(floor.name.clone()));
        let choices: Vec<_> = [None].into_iter().chain(floors).collect();
        let selector = egui::ComboBox::from_id_salt("floor").width(ui.available_width()).height(420.0).truncate();
        selector.selected_text(name(&self.look.floor)).show_ui(ui, |ui| {
            for floor in choices {
                if ui.selectable_value(&mut self.look.floor, floor.clone(), name(&floor)).clicked() {
                    self.fit();
                }
            }
        });
    }

    fn curve(&self, ui: &mut Ui) {
        title(ui, if self.is_live() { "Evacuation" } else { "Head count" });
        let series = [(1, self.subject.count_names()[0], ACCENT), (2, self.subject.count_names()[1], INK)];
        ui.horizontal(|ui| {
            series.into_iter().for_each(|(_, name, colour)| _ = ui.colored_label(colour, format!("—— {name}  ")));
            hint(ui, "over seconds");
        });
        let start_s = self.subject.span_s()[0];
        still_plot("curve", [start_s, start_s + 10.0]).show(ui, |plot| {
            for (column, name, colour) in series {
                let points: Vec<_> = self.counts.iter().map(|count| [count[0], count[column]]).collect();
                plot.line(Line::new(name, points).color(colour).width(if column == 1 { 3.0 } else { 1.5 }));
            }
            if !self.is_live() {
                plot.vline(VLine::new("now", self.moment.time_s).color(NEUTRAL).width(2.0));
            }
        });
    }

    /// Plots a city's censuses: the stages of the epidemic or rumour while people are coloured by them, and otherwise
    /// the states.
    fn city_curves(&self, ui: &mut Ui, scape: &Cityscape) {
        let (are_stages, censuses) = (self.look.colouring == Colouring::Health, &self.moment.censuses);
        title(ui, if are_stages { "Stages by the hour" } else { "States by the hour" });
        if !are_stages && self.shot().colouring() != Colouring::State {
            ui.horizontal_wrapped(|ui| {
                for (_, name, kind) in scape.classes(false) {
                    ui.add(
                        egui::Label::new(RichText::new(format!("— {name} ")).color(palette::kind(kind)).size(14.0))
                            .extend(),
                    );
                }
            });
        }
        let start_h = self.subject.span_s()[0] / HOUR_S;
        still_plot("city", [start_h, start_h + 1.0]).show(ui, |plot| {
            for (class, name, kind) in scape.classes(are_stages) {
                let count = |census: &Census| if are_stages { census.stages[class] } else { census.doing[class] };
                let shown = censuses.iter().step_by(censuses.len().div_ceil(MOST_POINTS).max(1));
                let points = Vec::from_iter(shown.map(|census| [census.time_s / HOUR_S, count(census).into()]));
                plot.line(Line::new(name, points).color(palette::kind(kind)).width(2.0));
            }
        });
    }

    fn person(&mut self, ui: &mut Ui) {
        let Some(id) = self.chosen else {
            title(ui, "Person");
            let is_city = self.subject.cityscape().is_some();
            return hint(
                ui,
                if is_city {
                    "Click one to follow them."
                } else {
                    "Click one to see their route and what they can see."
                },
            );
        };
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            ui.label(RichText::new(format!("Person {id}  ")).size(17.0));
            self.is_following ^=
                ui.add(egui::Button::new("follow").selected(self.is_following)).on_hover_text("G").clicked();
        });
        let Some(portrait) = &self.moment.portrait else { return hint(ui, "Not here at this time.") };
        egui::Grid::new("person").num_columns(2).min_row_height(17.0).spacing([14.0, 2.0]).show(ui, |ui| {
            for (name, value) in self.facts(id, portrait) {
                ui.colored_label(FAINT_INK, name);
                ui.add(egui::Label::new(value).truncate());
                ui.end_row();
            }
        });
    }

    fn facts(&self, id: i64, portrait: &Portrait) -> Vec<(&'static str, String)> {
        let Portrait { speed_m_per_s, density_per_m2, route, sight, errands, companions, options, .. } = portrait;
        let (mut facts, mut speed) = (Vec::new(), format!("{speed_m_per_s:.2} m/s"));
        if let Some(city) = self.subject.cityscape().map(|scape| &scape.city)
            && let Some(citizen) = city.people.get(id as usize - 1)
        {
            let friends = city.friendships.of(id as u32 - 1).len().to_string();
            return vec![("speed", speed), ("mode", Mode::NAMES[citizen.mode as usize].into()), ("friends", friends)];
        }
        // The details in `portrait` may still be those of the person who was chosen before.
        if let Some(scene) = self.subject.simulated()
            && let Some(spawn) = scene.population.spawns.get(id as usize - 1)
        {
            let profile = &scene.spec.profiles[spawn.profile as usize].name;
            facts.push((
                "crowd",
                format!("{} ({})", excerpt(&scene.population.crowds[portrait.crowd].name), excerpt(profile)),
            ));
            speed += &format!(", free {:.2}", spawn.speed);
        }
        let goal = portrait.goal.and_then(|goal| self.subject.goals().get(goal).copied().map(excerpt));
        let lacking = if portrait.route_index.is_some() { "no open exit in reach" } else { "none: stands still" };
        let level = LEVELS_OF_SERVICE
            .into_iter()
            .find(|&(_, highest)| f64::from(*density_per_m2) <= highest)
            .map_or('F', |(letter, _)| letter);
        facts.extend([("speed", speed), ("goal", goal.unwrap_or(lacking.into()))]);
        if !errands.is_empty() {
            facts.push(("errands", format!("{} left to do first", errands.len())));
        }
        if !companions.is_empty() {
            facts.push(("with", Vec::from_iter(companions.iter().map(|(id, _)| id.to_string())).join(", ")));
        }
        if let Some(best) = options.iter().map(|&(_, chance)| chance).reduce(f32::max) {
            facts.push(("steps", format!("{} open, the best {:.0} %", options.len(), 100.0 * best)));
        }
        if route.len() > 1 {
            facts.push(("route", format!("{:.1} m to go", portrait.route_length_m())));
        }
        facts.push(("density", format!("{density_per_m2:.2} per m², level {level}")));
        if !sight.is_empty() {
            facts.push(("sees", format!("{:.0} m² within {} m", isovist::area_m2(sight), isovist::RANGE)));
        }
        facts
    }

    fn model(&mut self, ui: &mut Ui) {
        let Some(scene) = self.subject.simulated() else { return };
        let can_be_edited = self.can_be_edited();
        title(ui, "Model");
        let mut new = self.dials.model(ui, scene);
        if !self.trial.is_none() {
            ui.horizontal(|ui| {
                if can_be_edited && ui.button("Keep in the scenario").clicked() {
                    self.wish = Some(Wish::KeepTrial);
                }
                if ui.button("Reset").clicked() {
                    (new, self.dials) = (Some(Trial::default()), Default::default());
                }
            });
        }
        if scene.model_table.names() != [DEFAULT_MODEL] {
            hint(ui, &format!("Only {DEFAULT_MODEL} is calibrated. The flows of others can be far off."));
        }
        let moved = self.dials.parameters(ui, scene, &self.trial);
        new.or(moved).into_iter().for_each(|trial| self.try_out(trial));
    }

    fn results(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        if self.is_awaited(|order| *order == Order::Report) {
            let time_s = self.reporting.time_s.load(Ordering::Relaxed).into();
            if ui.button(format!("Cancel the report, at {}", show_time(&self.subject, time_s))).clicked() {
                self.reporting.is_cancelled.store(true, Ordering::Relaxed);
            }
            return ui.ctx().request_repaint_after_secs(0.25);
        }
        if ui
            .button("Open the report")
            .on_hover_text("Makes a whole run, and shows its report in your browser")
            .clicked()
        {
            self.ask_for_report();
        }
        self.report.iter().for_each(|page| hint(ui, &page.display().to_string()));
    }

    fn exits(&mut self, ui: &mut Ui) {
        title(ui, "Exits");
        if self.switches.is_empty() {
            return hint(
                ui,
                if self.has_saved { "Saved in the scenario file." } else { "Click one to shut or open it." },
            );
        }
        if ui.button("Save as events").on_hover_text("Adds them to the scenario file (Ctrl+S)").clicked() {
            self.wish = Some(Wish::Save);
        }
        for switch in self.switches.iter().rev() {
            let action = if switch.opens { "open" } else { "shut" };
            ui.add(egui::Label::new(format!("{:.2} s   {action} {}", switch.at_s, excerpt(&switch.exit))).truncate());
        }
    }
}
