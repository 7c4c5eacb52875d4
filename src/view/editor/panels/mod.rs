//! What stands round the sheet.

pub mod dialogs;
mod fields;
pub mod guesses;
pub mod layers;
mod properties;
pub mod toolbox;
mod values;

use egui::{Align, ComboBox, Layout, Panel, RichText, ScrollArea, Sense, Ui};

pub use self::fields::Fields;
use self::properties::Properties;
use super::canvas::{Canvas, GRIDS_M};
use super::edits::drawing::TOOLS;
use super::work::{Finding, Work};
use crate::scenario::document::{Address, Edit};
use crate::view::captions::grouped;
use crate::view::palette::{FAINT_INK, OPEN};
use crate::view::theme;

/// The width of the panel on the right, in screen points.
const WIDTH: f32 = 310.0;
/// Less ground than this that is cut off, in m2, is only the nooks that nobody fits into.
const LEAST_CUT_OFF_M2: f64 = 2.0;

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(text).size(17.0));
    ui.add_space(2.0);
}

fn note(ui: &mut Ui, text: &str) {
    ui.add(egui::Label::new(RichText::new(text).color(FAINT_INK).size(12.5)).wrap());
}

/// The panel on the right: the selection's keys, and under them what checking has found.
pub fn inspector(ui: &mut Ui, work: &mut Work, canvas: &mut Canvas, fields: &mut Fields) {
    Panel::right("inspector").frame(theme::panel().inner_margin(0)).resizable(false).exact_size(WIDTH).show(ui, |ui| {
        let most_height = 0.35 * ui.available_height();
        let below = Panel::bottom("findings").frame(theme::panel()).resizable(false);
        let height = below.show(ui, |ui| findings(ui, work, canvas, most_height)).response.rect.height();
        // egui gives a panel that has grown its room only in the next frame.
        if ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or_default(egui::Id::unique("findings' height")), height)
        }) != height
        {
            ui.ctx().request_repaint();
        }
        ScrollArea::vertical().id_salt(canvas.selection.first()).auto_shrink(false).show(ui, |ui| {
            theme::panel()
                .show(ui, |ui| fields.within(work, |fields, work| Properties { work, canvas, fields }.lay_out(ui)));
        });
    });
}

/// A remedy as the editor words it, with the key of the tool that draws a table which it names.
fn reworded(remedy: &str) -> String {
    let with_key = |text: String, &(_, _, key, list): &(_, _, char, &str)| {
        text.replace(&format!("[[{list}]]"), &format!("{list} (press {})", key.to_uppercase()))
    };
    TOOLS.iter().fold(remedy.replace('`', ""), with_key)
}

/// The edit that a remedy proposes for a plan's unit, with that unit.
fn proposed_unit<'a>(work: &Work, finding: &'a Finding, floor: usize) -> Option<(&'a str, Edit)> {
    let unit = finding.fault.remedy.strip_prefix("units = \"")?.split('"').next()?;
    let floor = work
        .plan
        .element_around(&finding.address)
        .map(|element| &element.address)
        .or(Some(&work.plan.floors.get(floor)?.address))?;
    floor.key("file").find(work.tree()).map(|_| (unit, Edit::Set(floor.key("units"), unit.into())))
}

fn findings(ui: &mut Ui, work: &mut Work, canvas: &mut Canvas, most_height: f32) {
    let (checked, mut mend) = (&work.checked, None);
    if work.plan.ground(0).is_none() && work.tree().get("city").is_none() && work.plan.floors.len() < 2 {
        return note(ui, "Faults and warnings show here as you draw.");
    }
    let plural =
        |count: usize, word: &str| format!("{} {word}{}", grouped(count as u32), if count == 1 { "" } else { "s" });
    let verdict = match (checked.people, checked.findings.first()) {
        _ if work.is_checking() => RichText::new("Checking…").color(FAINT_INK),
        (Some(people), None) => {
            RichText::new(format!("Ready to run, with {} people", grouped(people as u32))).color(OPEN)
        }
        (Some(people), Some(first)) => RichText::new(format!(
            "{} people, and {}",
            grouped(people as u32),
            plural(checked.findings.len(), "warning")
        ))
        .color(first.colour()),
        (None, first) => RichText::new(format!("{} to mend", plural(checked.findings.len(), "fault")))
            .color(first.map_or(FAINT_INK, |first| first.colour())),
    };
    ui.label(verdict.size(16.0));
    if work
        .plan
        .floors
        .get(canvas.floor)
        .and_then(|floor| checked.floors.get(&floor.name))
        .is_some_and(|detail| detail.cut_off.iter().map(|triangle| triangle.area()).sum::<f64>() > LEAST_CUT_OFF_M2)
    {
        note(ui, "Ground that is shaded red has no way to an exit.");
    }
    ScrollArea::vertical().max_height(most_height).min_scrolled_height(most_height).auto_shrink([false, true]).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (number, finding) in (1..).zip(&checked.findings) {
                let problem =
                    RichText::new(format!("{number}. {}", finding.fault.problem)).size(13.5).color(finding.colour());
                if ui
                    .add(egui::Label::new(problem).wrap().sense(Sense::CLICK))
                    .on_hover_cursor(egui::CursorIcon::PointingHand)
                    .clicked()
                {
                    let tables =
                        (0..=finding.address.0.len()).rev().map(|end| Address(finding.address.0[..end].into()));
                    let mut shown = tables.filter(|at| {
                        work.plan.element(at).is_some() || at.find(work.tree()).is_some_and(toml::Value::is_table)
                    });
                    canvas.show(work, shown.next().unwrap_or_default(), finding.spot);
                }
                note(ui, &reworded(&finding.fault.remedy));
                if let Some((_, edit)) = proposed_unit(work, finding, canvas.floor)
                    .filter(|(unit, _)| ui.button(format!("Use {unit}")).clicked())
                {
                    mend = Some(edit);
                }
                ui.add_space(6.0);
            }
        },
    );
    if mend.is_some_and(|edit| work.change("giving the unit", vec![edit])) {
        canvas.fit_later();
    }
}

/// The bar under the sheet: the pointer's coordinates, and what it snaps to.
pub fn status(ui: &mut Ui, work: &Work, canvas: &mut Canvas) {
    Panel::bottom("status").frame(theme::panel().inner_margin(egui::Margin::symmetric(12, 4))).resizable(false).show(
        ui,
        |ui| {
            ui.horizontal(|ui| {
                let coordinates =
                    canvas.coordinates(work).map(|at| format!("x {:.2}  y {:.2} m", at.x + 0.0, at.y + 0.0));
                ui.label(RichText::new(coordinates.unwrap_or_default()).monospace());
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let name =
                        |step_m: Option<f64>| step_m.map_or("by the zoom".into(), |step_m| format!("{step_m} m"));
                    ComboBox::from_id_salt("grid")
                        .width(110.0)
                        .height(400.0)
                        .selected_text(format!("Grid {}", name(Some(canvas.grid_step_m()))))
                        .show_ui(ui, |ui| {
                            [None]
                                .into_iter()
                                .chain(GRIDS_M.map(Some))
                                .for_each(|step_m| _ = ui.selectable_value(&mut canvas.grid_m, step_m, name(step_m)));
                        });
                    ui.checkbox(&mut canvas.snaps, "Snap")
                        .on_hover_text("To corners, walls and the grid. Hold Ctrl to turn it off for a moment");
                });
            });
        },
    );
}
