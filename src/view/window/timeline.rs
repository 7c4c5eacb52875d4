//! The slider and the field by which the user goes to a time.

use egui::{TextEdit, Ui};

use crate::city::keys::{parse_clock, show_clock};
use crate::view::subject::Subject;

/// The slider of a simulation spans at least this long, in s. It doubles whenever the run comes to its end.
const LEAST_SPAN_S: f64 = 60.0;

#[derive(Default)]
pub struct Timeline {
    /// The time that the simulation is on its way to, in s.
    pub sought_s: Option<f64>,
    /// The latest time that the run has been at, and whether it ended there.
    farthest: (f64, bool),
    /// Where the slider is held. A simulation goes there only once it is let go, since going back means starting again.
    held_s: Option<f64>,
    typed: String,
}

pub fn show_time(subject: &Subject, time_s: f64) -> String {
    if subject.cityscape().is_some() { show_clock(time_s) } else { format!("{time_s:.1} s") }
}

/// Reads seconds or minutes and seconds, or in a city a time of the day that is shown.
fn read_time(subject: &Subject, text: &str, now_s: f64) -> Option<f64> {
    let text = text.trim().trim_end_matches('s').trim_end().replace(',', ".");
    let time_s = match (subject.cityscape(), text.split_once(':')) {
        (Some(_), _) => {
            let (day_s, clock_s) = (crate::city::keys::DAY_S, parse_clock(&text)?);
            subject.meant_time_s(clock_s + (now_s / day_s).floor() * day_s)
        }
        (None, Some((minutes, seconds))) => 60.0 * minutes.parse::<f64>().ok()? + seconds.parse::<f64>().ok()?,
        (None, None) => text.parse().ok()?,
    };
    time_s.is_finite().then(|| time_s.clamp(subject.span_s()[0], subject.span_s()[1]))
}

impl Timeline {
    /// Forgets how long the run lasts, after something has changed it.
    pub fn forget(&mut self) {
        self.farthest = (0.0, false);
    }

    /// Fills the rest of a bar from the right. Returns the time to go to, in s.
    pub fn lay_out(&mut self, ui: &mut Ui, subject: &Subject, now_s: f64, is_over: bool) -> Option<f64> {
        if now_s >= self.farthest.0 {
            self.farthest = (now_s, is_over);
        }
        let [start_s, limit_s] = subject.span_s();
        let end_s = match self.farthest {
            _ if subject.simulated().is_none() => limit_s,
            (end_s, true) => end_s,
            (farthest_s, false) => {
                (LEAST_SPAN_S * (farthest_s / LEAST_SPAN_S).max(1.0).log2().ceil().exp2()).min(limit_s)
            }
        };
        let mut asked_s = None;
        if subject.is_live() && ui.available_width() > 180.0 {
            let hint = self.held_s.map_or("Go to".into(), |time_s| show_time(subject, time_s));
            let field =
                ui.add(
                    TextEdit::singleline(&mut self.typed)
                        .hint_text(hint)
                        .desired_width(if subject.cityscape().is_some() { 92.0 } else { 56.0 }),
                );
            if field.on_hover_text("Type a time, and press Enter").lost_focus() {
                asked_s = read_time(subject, &std::mem::take(&mut self.typed), now_s)
                    .filter(|_| ui.input(|input| input.key_pressed(egui::Key::Enter)));
            }
        }

        let mut time_s = self.held_s.or(self.sought_s).unwrap_or(now_s).min(end_s);
        ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(20.0);
        let slider = egui::Slider::new(&mut time_s, start_s..=end_s).show_value(false).smart_aim(false);
        let response = ui.add(slider.handle_shape(egui::style::HandleShape::Circle));
        // egui's slider only drags, and so misses a tap that is over within one frame.
        let tap = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.primary_clicked()));
        if let Some(tap) = tap.filter(|&tap| response.contains_pointer() && response.rect.contains(tap)) {
            let rail = response.rect.x_range().shrink(response.rect.height() / 2.5);
            self.held_s = Some(start_s + f64::from(egui::remap_clamp(tap.x, rail, 0.0..=1.0)) * (end_s - start_s));
        } else if response.changed() || response.dragged() {
            self.held_s = Some(time_s);
        }
        asked_s.or(self.held_s.take_if(|_| !subject.is_live() || !ui.input(|input| input.pointer.any_down())))
    }
}
