//! A message across the top of the window.

use egui::{Align, Color32, Layout, Panel, RichText, Ui};

use super::palette::SHUT;
use super::theme;

pub const FAULT_FILL: Color32 = Color32::from_rgb(255, 226, 214);
pub const WARNING_FILL: Color32 = Color32::from_rgb(255, 245, 208);
/// The most lines of text that a notice shows. `throng check` lists the remaining lines.
pub const MOST_LINES: usize = 8;

/// Returns the index of the button that the user has clicked.
pub fn notice(ui: &mut Ui, title: &str, text: &str, fill: Color32, buttons: &[&str]) -> Option<usize> {
    let panel = Panel::top(title.to_owned()).frame(theme::panel().fill(fill)).resizable(false);
    let shown = panel.show(ui, |ui| {
        let row = ui.allocate_ui_with_layout(
            egui::vec2(ui.available_width(), 24.0),
            Layout::right_to_left(Align::Center),
            |ui| {
                let clicked =
                    Vec::from_iter((0..buttons.len()).rev().filter(|&index| ui.button(buttons[index]).clicked()));
                let title = egui::Label::new(RichText::new(title).color(SHUT).size(16.0)).wrap();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(title));
                clicked.first().copied()
            },
        );
        let mut lines: Vec<_> = text.lines().take(MOST_LINES + 1).collect();
        lines.iter_mut().skip(MOST_LINES).for_each(|line| *line = "and more, which `throng check` lists");
        (!lines.is_empty()).then(|| ui.label(RichText::new(lines.join("\n")).monospace()));
        row.inner
    });
    shown.inner
}
