//! The window's layout, its bar of buttons, its notices and its help.

use egui::{Align, Button, Layout, Panel, RichText, Ui};

use super::controls::HELP;
use super::pace::SPEEDS;
use super::session::{Session, Wish};
use super::timeline::show_time;
use super::worker::Order;
use crate::view::look::Viewpoint;
use crate::view::notice::{FAULT_FILL, MOST_LINES, WARNING_FILL, notice};
use crate::view::palette::FAINT_INK;
use crate::view::{captions, legend, theme};

impl Session {
    pub fn lay_out(&mut self, ui: &mut Ui) {
        self.pace.note_frame();
        captions::heading(ui, &self.subject, &self.moment, Some(self.pace_text()));
        Panel::bottom("transport")
            .frame(theme::panel())
            .resizable(false)
            .show(ui, |ui| ui.horizontal(|ui| self.transport(ui)));
        self.sidebar(ui);
        self.notices(ui);
        legend::legend(ui, self.shot());
        self.map(ui);
        self.help(ui);
    }

    fn pace_text(&self) -> String {
        let is_awaited = |kind| self.is_awaited(kind);
        match self.pace.real_time_factor() {
            _ if is_awaited(|order| matches!(order, Order::Reload | Order::Restart | Order::Try)) => "loading".into(),
            _ if is_awaited(|order| *order == Order::Report) => "making the report".into(),
            _ if is_awaited(|order| matches!(order, Order::Switch { .. })) => "planning routes".into(),
            _ if let Some(sought_s) = self.timeline.sought_s => match sought_s < self.subject.span_s()[1] {
                true => format!("going to {}", show_time(&self.subject, sought_s)),
                false => "going to the end".into(),
            },
            _ if self.is_over => "ended".into(),
            _ if !self.is_moving() => "paused".into(),
            Some(factor) => {
                let decimals = 2 - (factor.log10() + 0.3).clamp(0.0, 2.0).ceil() as usize;
                format!("{:.0} frames/s, {factor:.decimals$}× real time", self.pace.frame_rate())
            }
            None => String::new(),
        }
    }

    fn transport(&mut self, ui: &mut Ui) {
        let button = |ui: &mut Ui, text: &str, key: &str| {
            ui.add(Button::new(text).min_size(egui::vec2(60.0, 0.0))).on_hover_text(key).clicked()
        };
        if button(ui, if self.is_moving() { "Pause" } else { "Play" }, "Space") {
            self.play_or_pause();
        }
        if button(ui, "Step", "Right") {
            self.order(Order::Step(1));
        }
        if button(ui, "Restart", "R") {
            self.order(Order::Restart);
        }
        let name = |speed: f64| if speed.is_finite() { format!("Speed {speed}×") } else { "Full speed".into() };
        egui::ComboBox::from_id_salt("speed").width(116.0).height(400.0).selected_text(name(self.pace.speed)).show_ui(
            ui,
            |ui| {
                SPEEDS
                    .into_iter()
                    .rev()
                    .for_each(|speed| drop(ui.selectable_value(&mut self.pace.speed, speed, name(speed))));
            },
        );
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if self.can_be_edited() && button(ui, "Edit", "E") {
                self.wish = Some(Wish::Edit);
            }
            self.shows_help ^= button(ui, "Help", "?");
            if ui.available_width() > 320.0 && button(ui, "Fit", "F") {
                self.fit();
            }
            let camera = |viewpoint: Viewpoint| format!("Camera: {}", viewpoint.name());
            let selector =
                egui::ComboBox::from_id_salt("camera").width(130.0).selected_text(camera(self.look.viewpoint));
            selector.show_ui(ui, |ui| {
                for &viewpoint in self.viewpoints() {
                    if ui.selectable_label(self.look.viewpoint == viewpoint, camera(viewpoint)).clicked() {
                        self.look_from(viewpoint);
                    }
                }
            });
            if let Some(time_s) = self.timeline.lay_out(ui, &self.subject, self.moment.time_s, self.is_over) {
                self.order(Order::Seek { time_s });
            }
        });
    }

    fn notices(&mut self, ui: &mut Ui) {
        for (title, text) in [
            ("The file has a fault. This is the last good scene.", &self.fault),
            ("The run cannot go on.", &self.failure),
        ] {
            text.iter().for_each(|text| _ = notice(ui, title, text, FAULT_FILL, &[]));
        }
        self.refusal.take_if(|(title, text)| notice(ui, title, text, FAULT_FILL, &["Dismiss"]).is_some());
        if self.shows_warnings && self.fault.is_none() && !self.subject.warnings().is_empty() {
            let text: Vec<_> = self.subject.warnings().iter().take(MOST_LINES).map(ToString::to_string).collect();
            self.shows_warnings = notice(ui, "Warning", &text.join("\n"), WARNING_FILL, &["Dismiss"]).is_none();
        }
    }

    fn help(&mut self, ui: &Ui) {
        let window = egui::Window::new("Keys and mouse").open(&mut self.shows_help).collapsible(false).resizable(false);
        window.anchor(egui::Align2::CENTER_CENTER, egui::Vec2::ZERO).show(ui.ctx(), |ui| {
            egui::Grid::new("help").min_row_height(18.0).spacing([24.0, 3.0]).striped(true).show(ui, |ui| {
                for (keys, effect) in HELP {
                    ui.label(RichText::new(keys).monospace());
                    ui.label(effect);
                    ui.end_row();
                }
            });
            ui.label(RichText::new("Saving the scenario in a text editor reloads it.").color(FAINT_INK));
        });
    }
}
