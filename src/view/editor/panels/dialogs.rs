//! The questions that the editor asks, and its help.

use std::path::{Path, PathBuf};

use egui::{Button, Context, Id, Key, Modal, RichText, ScrollArea, TextEdit, Ui};

use super::{heading, note};
use crate::scenario::PLAN_EXTENSIONS;
use crate::text::file_name;
use crate::view::editor::backdrop;
use crate::view::editor::canvas::HELP;
use crate::view::palette::{ACCENT, GROUND, SHUT};
use crate::view::theme;

const STEPS: [&str; 6] = [
    "To trace a plan, open its picture, click two points on it, and type their distance.",
    "Draw the ground (G) and its walls (W). Click a wall for a door (D) or an exit (X).",
    "For another storey, press Add above or Copy above, and draw stairs (S) from foot to head.",
    "Drag a crowd (C) over where people start. Its keys are on the right.",
    "Mend what the lower right lists. Ground that is shaded red has no way out.",
    "Save (Ctrl+S), and run (E).",
];

pub enum Dialog {
    /// Asks for the name to save under. It holds what is typed, and whether the window then closes.
    Name {
        text: String,
        closes: bool,
    },
    /// Asks what is to become of unsaved work.
    Close,
    Open(Browser),
    Help,
}

pub enum Answer {
    Cancel,
    SaveAs { name: String, closes: bool },
    SaveAndClose,
    DropAndClose,
    Open(PathBuf),
}

/// Chooses a picture or a plan file.
pub struct Browser {
    folder: PathBuf,
    /// The folders and the files that can be opened, each with whether it is a folder.
    entries: Vec<(bool, PathBuf)>,
    typed: String,
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub fn is_plan(path: &Path) -> bool {
    has_extension(path, &PLAN_EXTENSIONS) || has_extension(path, &["json", "zip", "gz"])
}

impl Browser {
    pub fn at(folder: &Path) -> Self {
        let folder = Path::new(".").join(folder).canonicalize().unwrap_or(folder.into());
        let entries =
            folder.read_dir().into_iter().flatten().flatten().map(|entry| (entry.path().is_dir(), entry.path()));
        let can_open = |path: &Path| has_extension(path, &backdrop::EXTENSIONS) || is_plan(path);
        let mut entries = Vec::from_iter(
            entries.filter(|(is_folder, path)| !file_name(path).starts_with('.') && (*is_folder || can_open(path))),
        );
        entries.sort();
        Self { folder, entries, typed: String::new() }
    }

    fn lay_out(&mut self, ui: &mut Ui) -> Option<Answer> {
        heading(ui, "Open a picture to trace, or a plan file");
        note(ui, &self.folder.display().to_string());
        let mut chosen = None;
        ScrollArea::vertical().max_height(280.0).min_scrolled_height(280.0).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            let parent = self.folder.parent().map(|parent| ("../".into(), parent));
            let entries = self
                .entries
                .iter()
                .map(|(is_folder, path)| (file_name(path) + if *is_folder { "/" } else { "" }, path.as_path()));
            for (name, path) in entries.chain(parent) {
                if ui.add(Button::new(RichText::new(name).color(ACCENT)).frame(false).truncate()).clicked() {
                    chosen = Some(path.to_owned());
                }
            }
        });
        if name_field(ui, &mut self.typed, "or type its path, and press Enter") {
            chosen = Some(self.folder.join(self.typed.trim().trim_matches('"')));
        }
        if chosen.as_ref().is_some_and(|path| path.is_dir()) {
            *self = Self::at(&chosen.take()?);
        }
        let is_cancelled = ui.button("Cancel").clicked();
        chosen.map(Answer::Open).or(is_cancelled.then_some(Answer::Cancel))
    }
}

/// A field that keeps the keyboard. Returns whether Enter was pressed in it.
fn name_field(ui: &mut Ui, text: &mut String, hint: &str) -> bool {
    let id = Id::unique("dialog's field");
    ui.memory_mut(|memory| memory.request_focus(id));
    theme::field(ui, TextEdit::singleline(text).id(id).hint_text(hint).desired_width(f32::INFINITY));
    ui.input(|input| input.key_pressed(Key::Enter)) && !text.trim().is_empty()
}

pub fn main_button(text: &str) -> Button<'_> {
    Button::new(RichText::new(text).color(GROUND)).fill(ACCENT)
}

fn help(ui: &mut Ui) -> Option<Answer> {
    ui.spacing_mut().item_spacing.y = 3.0;
    ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 90.0).min_scrolled_height(700.0).show(
        ui,
        |ui| {
            heading(ui, "From an empty sheet to a run");
            (1..).zip(STEPS).for_each(|(number, step)| _ = ui.label(format!("{number}. {step}")));
            heading(ui, "Keys and mouse");
            egui::Grid::new("help").min_row_height(18.0).spacing([24.0, 3.0]).striped(true).show(ui, |ui| {
                for (keys, effect) in HELP {
                    ui.label(RichText::new(keys).monospace());
                    ui.label(effect);
                    ui.end_row();
                }
            });
        },
    );
    ui.button("Close").clicked().then_some(Answer::Cancel)
}

impl Dialog {
    /// `file` is the scenario's, and `trouble` says why the last answer came to nothing.
    pub fn lay_out(&mut self, context: &Context, file: &Path, trouble: Option<&str>) -> Option<Answer> {
        let modal = Modal::new(Id::unique(("dialog", std::mem::discriminant(self))))
            .frame(egui::Frame::popup(&context.global_style()).inner_margin(18));
        let shown = modal.show(context, |ui| {
            ui.set_width(if matches!(self, Self::Help) { 640.0 } else { 400.0 });
            let answer = match self {
                Self::Name { text, closes } => {
                    heading(ui, "Save the scenario as");
                    let folder = Path::new(".").join(file.parent().unwrap_or(file)).canonicalize().unwrap_or_default();
                    note(ui, &format!("in {}", folder.display()));
                    let is_entered = name_field(ui, text, "a name, such as office");
                    let row = ui.horizontal(|ui| {
                        [
                            ui.add_enabled(!text.trim().is_empty(), main_button("Save")).clicked(),
                            ui.button("Cancel").clicked(),
                        ]
                    });
                    let save = (is_entered || row.inner[0])
                        .then(|| Answer::SaveAs { name: text.trim().into(), closes: *closes });
                    save.or(row.inner[1].then_some(Answer::Cancel))
                }
                Self::Close => {
                    heading(ui, &format!("Save the changes to {}?", file_name(file)));
                    let choices = [
                        (main_button("Save"), Answer::SaveAndClose),
                        (Button::new("Drop them"), Answer::DropAndClose),
                        (Button::new("Cancel"), Answer::Cancel),
                    ];
                    let clicked = ui
                        .horizontal(|ui| choices.map(|(button, answer)| ui.add(button).clicked().then_some(answer)))
                        .inner;
                    clicked
                        .into_iter()
                        .flatten()
                        .next()
                        .or(ui.input(|input| input.key_pressed(Key::Enter)).then_some(Answer::SaveAndClose))
                }
                Self::Open(browser) => browser.lay_out(ui),
                Self::Help => help(ui),
            };
            trouble.into_iter().for_each(|trouble| _ = ui.colored_label(SHUT, trouble));
            answer
        });
        let is_dismissed = shown.should_close();
        shown.inner.or(is_dismissed.then_some(Answer::Cancel))
    }
}
