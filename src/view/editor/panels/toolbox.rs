//! The tools and the floors, on the left, and the tool's options and hint above the sheet.

use egui::{
    Align, Align2, Button, DragValue, FontId, Layout, Panel, Rect, RichText, ScrollArea, Stroke, StrokeKind, Ui, vec2,
};

use super::{heading, note};
use crate::error::{excerpt, rounded};
use crate::scenario::document::Address;
use crate::view::editor::backdrop;
use crate::view::editor::canvas::{Canvas, colour_of};
use crate::view::editor::edits::add_floor;
use crate::view::editor::edits::drawing::{TOOLS, Tool};
use crate::view::editor::work::Work;
use crate::view::palette::{FAINT_INK, GROUND, INK, SHUT};
use crate::view::theme;

const WIDTH: f32 = 186.0;

/// Draws a tool's sign as the thing that it makes looks on the sheet.
fn icon(ui: &Ui, square: Rect, tool: Tool, colour: egui::Color32) {
    let (painter, stroke) = (ui.painter(), Stroke::new(1.5, colour));
    let at = |x: f32, y: f32| square.lerp_inside(vec2(x, y));
    let line = |points: &[[f32; 2]], width: f32| {
        _ = painter.line(points.iter().map(|&[x, y]| at(x, y)).collect(), Stroke::new(width, colour))
    };
    let frame =
        |opacity: f32| _ = painter.rect(square, 1.0, colour.gamma_multiply(opacity), stroke, StrokeKind::Inside);
    match tool {
        Tool::Select => line(&[[0.2, 0.0], [0.2, 1.0], [0.5, 0.7], [0.9, 0.7], [0.2, 0.0]], 1.5),
        Tool::Ground => {
            line(&[[0.0, 0.0], [0.55, 0.0], [0.55, 0.45], [1.0, 0.45], [1.0, 1.0], [0.0, 1.0], [0.0, 0.0]], 1.5)
        }
        Tool::Wall => line(&[[0.1, 1.0], [0.1, 0.15], [1.0, 0.15]], 3.5),
        Tool::Obstacle => frame(1.0),
        Tool::Door => line(&[[0.0, 1.0], [0.0, 0.0], [0.45, 0.1], [0.85, 0.5], [1.0, 1.0]], 1.5),
        Tool::Exit => [&[[0.0, 0.5], [1.0, 0.5]][..], &[[0.55, 0.05], [1.0, 0.5], [0.55, 0.95]]]
            .into_iter()
            .for_each(|points| line(points, 2.0)),
        Tool::Stairs => {
            line(&[[0.0, 1.0], [0.0, 0.66], [0.33, 0.66], [0.33, 0.33], [0.66, 0.33], [0.66, 0.0], [1.0, 0.0]], 1.5)
        }
        Tool::Lift => {
            line(&[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]], 1.0)
        }
        Tool::Crowd => [[0.2, 0.25], [0.8, 0.3], [0.45, 0.8]]
            .into_iter()
            .for_each(|[x, y]| _ = painter.circle_filled(at(x, y), 3.0, colour)),
        Tool::Line => line(&[[0.0, 1.0], [1.0, 0.0]], 2.0),
        Tool::Service => line(&[[0.5, 0.0], [1.0, 0.5], [0.5, 1.0], [0.0, 0.5], [0.5, 0.0]], 1.5),
        _ => frame(0.2),
    }
}

/// Returns whether the user asks for a picture to trace.
pub fn toolbox(ui: &mut Ui, work: &mut Work, canvas: &mut Canvas) -> bool {
    let panel = Panel::left("toolbox")
        .frame(theme::panel().inner_margin(egui::Margin::symmetric(10, 8)))
        .resizable(false)
        .exact_size(WIDTH);
    let shown = panel.show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 1.0);
        let scrolled = ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if work.tree().get("city").is_some() {
                ui.disable();
            }
            for (tool, name, key, list) in TOOLS {
                let is_on = canvas.tool == tool;
                let response = ui.add(Button::selectable(is_on, "").min_size(vec2(ui.available_width(), 24.0)));
                let (rect, painter) = (response.rect, ui.painter());
                let [sign, ink, faint] = if is_on { [GROUND; 3] } else { [colour_of(list), INK, FAINT_INK] };
                icon(ui, Rect::from_center_size(rect.left_center() + vec2(15.0, 0.0), vec2(13.0, 13.0)), tool, sign);
                painter.text(
                    rect.left_center() + vec2(32.0, 0.0),
                    Align2::LEFT_CENTER,
                    name,
                    FontId::proportional(15.0),
                    ink,
                );
                painter.text(
                    rect.right_center() - vec2(8.0, 0.0),
                    Align2::RIGHT_CENTER,
                    key.to_uppercase(),
                    FontId::monospace(12.0),
                    faint,
                );
                if response.clicked() {
                    canvas.take_up(tool);
                }
            }
            ui.spacing_mut().item_spacing.y = 4.0;
            ui.spacing_mut().button_padding.x = 5.0;
            let asks = picture(ui, work, canvas);
            floors(ui, work, canvas);
            asks
        });
        scrolled.inner
    });
    shown.inner
}

fn picture(ui: &mut Ui, work: &Work, canvas: &mut Canvas) -> bool {
    heading(ui, "Picture to trace");
    let row = ui.horizontal(|ui| {
        let asks = ui.button("Open…").on_hover_text("A PNG or JPEG of this floor, or a plan file").clicked();
        for (tool, name) in [(Tool::Scale, "Scale"), (Tool::Slide, "Move")] {
            if ui
                .add_enabled(backdrop::exists(work, canvas.floor), Button::new(name).selected(canvas.tool == tool))
                .clicked()
            {
                canvas.take_up(tool);
            }
        }
        asks
    });
    row.inner
}

fn floors(ui: &mut Ui, work: &mut Work, canvas: &mut Canvas) {
    heading(ui, "Floors");
    if work.plan.floors.is_empty() {
        return note(ui, "Drawing the ground makes the first.");
    }
    let choices = [
        ("Add above", false, "A new top floor with the outline of this one"),
        ("Copy above", true, "The same, with this floor's walls, doors, rooms and crowds"),
    ];
    ui.horizontal(|ui| {
        for (name, is_furnished, help) in choices {
            if ui.button(RichText::new(name).size(14.0)).on_hover_text(help).clicked() {
                let (edits, name) = add_floor(work.tree(), &work.plan, canvas.floor, is_furnished);
                if work.change("adding a floor", edits) {
                    work.plan.floors_named(&name.into()).into_iter().for_each(|floor| choose(work, canvas, floor));
                }
            }
        }
    });
    ui.spacing_mut().item_spacing.y = 1.0;
    for (index, floor) in work.plan.floors.iter().enumerate().rev() {
        let button = Button::selectable(canvas.floor == index, excerpt(&floor.name))
            .right_text(RichText::new(format!("{} m", rounded(floor.elevation_m))).size(13.0));
        if ui.add(button.min_size(vec2(ui.available_width(), 24.0)).truncate()).clicked() {
            choose(work, canvas, index);
        }
    }
}

fn choose(work: &Work, canvas: &mut Canvas, floor: usize) {
    canvas.go_to_floor(work, floor);
    canvas.selection = Vec::from_iter(work.plan.floors.get(floor).map(|floor| Address::clone(&floor.address)));
}

/// What a scenario that is not whole yet needs next.
fn next_step(work: &Work, canvas: &Canvas) -> Option<&'static str> {
    let plan = &work.plan;
    let has_people = ["crowds", "rooms"].iter().any(|list| work.tree().get(list).is_some());
    let steps = [
        (
            work.tree().get("city").is_some(),
            "A city has no plan to draw. Change its keys on the right, and press E to watch it.",
        ),
        (
            plan.ground(canvas.floor).is_none(),
            "Start with the ground: press G and drag. Or open a picture to trace, or a plan file.",
        ),
        (!has_people && !plan.has("exits"), "Next: walls (W), and an exit (X)."),
        (!has_people, "Next: people. Press C, and drag over where they start."),
        (plan.floors.len() > 1 && !plan.has("stairs") && !plan.has("lifts"), "Next: join the floors with stairs (S)."),
    ];
    steps.into_iter().find(|(is_due, _)| *is_due).map(|(_, step)| step)
}

/// The bar above the sheet. Its height is fixed, so that the sheet does not shift under the pointer.
pub fn options(ui: &mut Ui, work: &Work, canvas: &mut Canvas) {
    Panel::top("options")
        .frame(theme::panel().inner_margin(egui::Margin::symmetric(12, 2)))
        .resizable(false)
        .exact_size(42.0)
        .show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let sizes = &mut canvas.sizes;
                let mut length = |name: &str, length_m: &mut f64, least_m: f64| {
                    ui.add(
                        DragValue::new(length_m)
                            .range(least_m..=50.0)
                            .speed(0.01)
                            .max_decimals(3)
                            .suffix(" m")
                            .custom_parser(|text| {
                                text.trim().trim_end_matches('m').trim().replace(',', ".").parse().ok()
                            }),
                    );
                    ui.label(name);
                };
                match canvas.tool {
                    Tool::Wall => length("Thickness", &mut sizes.wall_m, 0.01),
                    Tool::Door => length("Width", &mut sizes.door_m, 0.3),
                    Tool::Exit => length("Width", &mut sizes.exit_m, 0.3),
                    Tool::Stairs => length("Width", &mut sizes.stairs_m, 0.5),
                    Tool::Crowd => {
                        _ = (
                            ui.add(DragValue::new(&mut sizes.people).range(1..=crate::limits::PEOPLE)),
                            ui.label("People"),
                        )
                    }
                    Tool::Ground if work.plan.ground(canvas.floor).is_some() => {
                        ui.checkbox(&mut sizes.replaces_ground, "Replace")
                            .on_hover_text("Otherwise what you draw is added to the floor's ground");
                    }
                    _ => {}
                }
                let next =
                    next_step(work, canvas).filter(|_| canvas.tool == Tool::Select && canvas.selection.is_empty());
                let text = match &canvas.remark {
                    Some(remark) => RichText::new(remark).color(SHUT),
                    None => RichText::new(next.map_or_else(|| canvas.hint(), String::from)),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(text.size(14.0)).wrap())
                });
            });
        });
}
