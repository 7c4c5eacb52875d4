//! The fonts and the style of egui's widgets.

use std::sync::Arc;

use egui::epaint::text::{FallbackRequest, FontInsert};
use egui::{Color32, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin, Stroke, TextStyle};

use super::palette::{ACCENT, FAINT_INK, GROUND, INK, NEUTRAL, OUTSIDE, PAPER};

fn system_font(request: &FallbackRequest<'_>) -> Option<FontInsert> {
    let face = crate::fonts::with_letter(request.cluster.chars().next()?)?;
    let (name, data) =
        (format!("{:p} {}", face.bytes, face.index), FontData::from_blob(Arc::new(face.bytes), face.index));
    Some(FontInsert { name, data, families: Vec::new() })
}

pub fn context() -> egui::Context {
    let context = egui::Context::default();
    let mut fonts = FontDefinitions::empty();
    for (name, font) in [("text", epaint_default_fonts::UBUNTU_LIGHT), ("code", epaint_default_fonts::HACK_REGULAR)] {
        fonts.font_data.insert(name.into(), FontData::from_static(font).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "code".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".into(), "text".into()]);
    context.set_fonts(fonts);
    context.add_font_provider(Arc::new(system_font));
    context.set_theme(egui::Theme::Light);
    context.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, FontId::proportional(13.0)),
            (TextStyle::Body, FontId::proportional(15.0)),
            (TextStyle::Button, FontId::proportional(15.0)),
            (TextStyle::Heading, FontId::proportional(20.0)),
            (TextStyle::Monospace, FontId::monospace(13.0)),
        ]
        .into();
        // Widgets are not animated, since on a software adapter each extra frame takes time from the simulation.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = egui::vec2(8.0, 6.0);
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.spacing.interact_size.y = 24.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PAPER, GROUND, GROUND);
        visuals.weak_text_color = Some(FAINT_INK);
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.widgets.noninteractive.fg_stroke.color = INK;
        visuals.widgets.noninteractive.bg_stroke.color = NEUTRAL;
        visuals.widgets.inactive.fg_stroke.color = INK;
        visuals.widgets.inactive.bg_stroke = Stroke::new(1.0, OUTSIDE.lerp_to_gamma(NEUTRAL, 0.35));
        (visuals.widgets.inactive.weak_bg_fill, visuals.widgets.inactive.bg_fill) = (OUTSIDE, OUTSIDE);
    });
    context
}

/// Lays out a text field. The usual colours of a selection are for buttons, and would hide the frame of the field that
/// has the keyboard.
#[cfg(feature = "view")]
pub fn field(ui: &mut egui::Ui, field: egui::TextEdit<'_>) -> egui::text_edit::TextEditOutput {
    let selection = &mut ui.visuals_mut().selection;
    let usual = *selection;
    (selection.bg_fill, selection.stroke.color) = (ACCENT.lerp_to_gamma(GROUND, 0.8), ACCENT);
    let output = field.show(ui);
    ui.visuals_mut().selection = usual;
    output
}

pub fn panel() -> Frame {
    Frame::new().fill(PAPER).inner_margin(Margin::symmetric(14, 8))
}
