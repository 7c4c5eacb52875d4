//! Steps through what an import has assumed, as its list `to-confirm.csv` has it.

use std::path::Path;

use egui::{Align, Layout, Panel, RichText, Ui};
use glam::DVec2;

use crate::error::{Fault, Place};
use crate::limits;
use crate::scenario::document::{Address, items};
use crate::scenario::{Bounds, Header, Sheet};
use crate::study::GUESS_LIST;
use crate::text;
use crate::view::editor::canvas::Canvas;
use crate::view::editor::edits;
use crate::view::editor::plan::Element;
use crate::view::editor::work::Work;
use crate::view::palette::ACCENT;
use crate::view::theme;

const COLUMNS: [&str; 7] = ["number", "kind", "name", "floor", "x", "y", "guess"];

#[derive(Debug, PartialEq)]
pub struct Guess {
    /// Its number in the import's pictures.
    number: String,
    kind: String,
    name: String,
    floor: String,
    pub spot: DVec2,
    text: String,
}

#[derive(Default)]
pub struct Guesses {
    all: Vec<Guess>,
    /// The index of the one that is shown.
    current: Option<usize>,
    /// Why the list cannot be read.
    pub trouble: Option<String>,
}

fn read(path: &Path) -> Result<Vec<Guess>, Fault> {
    let place = Place::whole(path.display());
    let text = text::read(path, &place)?;
    let (sheet, rows) = Sheet::stream(&text, &place, Header::With(&["guess"]), &COLUMNS.join(","))?;
    let column = |name: &str| sheet.column(&[name])?.ok_or_else(|| sheet.missing_column(name, "import the plan again"));
    let columns = COLUMNS.into_iter().map(column).collect::<Result<Vec<_>, _>>()?;
    let mut guesses = Vec::new();
    for row in rows {
        let row = row?;
        let [number, kind, name, floor, x, y, text] = std::array::from_fn(|index| &row[columns[index]]);
        if !number.value.is_empty() {
            let [x, y] =
                [x, y].map(|cell| sheet.measurement(cell, Bounds::new(-limits::COORDINATE, limits::COORDINATE, "m")));
            // A name that a spreadsheet would take for a formula has an apostrophe before it.
            let [number, kind, name, floor, text] =
                [number, kind, name, floor, text].map(|cell| cell.value.trim_start_matches('\'').into());
            guesses.push(Guess { number, kind, name, floor, spot: DVec2::new(x?, y?), text });
        }
    }
    Ok(guesses)
}

impl Guesses {
    pub fn beside(scenario: &Path) -> Self {
        let path = scenario.with_extension("plans").join(GUESS_LIST);
        match path.exists().then(|| read(&path)).transpose() {
            Ok(all) => Self { all: all.unwrap_or_default(), ..Self::default() },
            Err(fault) => Self { trouble: Some(fault.to_string()), ..Self::default() },
        }
    }

    /// The place of the guess that is shown, in m.
    pub fn current(&self) -> Option<DVec2> {
        self.current.map(|index| self.all[index].spot)
    }

    pub fn go_to(&mut self, index: usize, work: &Work, canvas: &mut Canvas) {
        let Some(guess) = self.all.get(index) else { return self.current = None };
        self.current = Some(index);
        let list = if ["ramp", "escalator", "stairs"].contains(&&*guess.kind) {
            "stairs".into()
        } else {
            format!("{}s", guess.kind)
        };
        work.plan
            .floors_named(&guess.floor.as_str().into())
            .first()
            .into_iter()
            .for_each(|&floor| canvas.go_to_floor(work, floor));
        let alike = || work.plan.elements.iter().filter(|element| element.list == list);
        let is_there =
            |element: &&Element| element.floors.contains(&canvas.floor) && element.bounds().distance(guess.spot) < 0.5;
        let element = alike().find(|element| element.name == guess.name).or_else(|| alike().find(is_there));
        canvas.selection = Vec::from_iter(element.map(|element| element.address.clone()));
        canvas.close_in_on(guess.spot);
    }

    /// The entry of `warnings` by which every run repeats a guess.
    fn warning(guess: &Guess, work: &Work) -> Option<Address> {
        let repeats = |text: &str| text.contains(&format!("\"{}\"", guess.name)) && text.contains(&guess.text);
        let index =
            items(work.tree().get("warnings")).iter().position(|warning| warning.as_str().is_some_and(repeats))?;
        Some(Address::of("warnings").index(index))
    }

    pub fn lay_out(&mut self, ui: &mut Ui, work: &mut Work, canvas: &mut Canvas) {
        if self.all.is_empty() {
            return;
        }
        let frame = theme::panel().fill(egui::Color32::from_rgb(228, 239, 250));
        Panel::bottom("guesses").frame(frame).resizable(false).show(ui, |ui| {
            let (count, current) = (self.all.len(), self.current);
            ui.horizontal(|ui| {
                let title = match current.map(|index| &self.all[index]) {
                    Some(guess) => format!("Guess {} of {count}: {} \"{}\"", guess.number, guess.kind, guess.name),
                    None => format!("The import made {count} guess{}.", if count == 1 { "" } else { "es" }),
                };
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let is_hidden = ui.button("Hide").clicked();
                    let next = current.map_or(0, |index| index + 1);
                    if ui.button(if current.is_some() { "Next" } else { "Step through" }).clicked() {
                        self.go_to(next, work, canvas);
                    }
                    if current.is_some() && ui.add_enabled(next > 1, egui::Button::new("Previous")).clicked() {
                        self.go_to(next - 2, work, canvas);
                    }
                    if let Some(warning) = current.and_then(|index| Self::warning(&self.all[index], work))
                        && ui.button("Settled").on_hover_text("Stops runs from warning of it").clicked()
                    {
                        work.change("settling a guess", edits::delete(work.tree(), &work.plan, &[warning]));
                        self.go_to(next, work, canvas);
                    }
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        ui.add(egui::Label::new(RichText::new(title).color(ACCENT)).truncate())
                    });
                    if is_hidden {
                        *self = Self::default();
                    }
                });
            });
            self.current.into_iter().for_each(|index| _ = ui.label(&self.all[index].text));
        });
    }
}
