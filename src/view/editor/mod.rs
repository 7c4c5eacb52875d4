//! Drawing a scenario in the window.
//!
//! The scenario's text is the only state that counts. Each action becomes edits of that text (`edits/`), from which the
//! plan is read again (`plan/`) and checked beside the window (`work/`).

mod backdrop;
mod canvas;
mod edits;
mod panels;
mod plan;
#[cfg(test)]
mod tests;
mod work;

use std::path::{Path, PathBuf};

use egui::{Align, Button, Event, Key, Layout, Panel, RichText, Ui};

use self::backdrop::Backdrops;
use self::canvas::Canvas;
use self::edits::drawing::Tool;
use self::panels::dialogs::{Answer, Browser, Dialog, has_extension, main_button};
use self::panels::guesses::Guesses;
use self::panels::{Fields, toolbox};
use self::work::{History, Store, Work};
use super::notice::{FAULT_FILL, WARNING_FILL, notice};
use super::palette::{ACCENT, FAINT_INK};
use super::theme;
use crate::error::{Place, Result};
use crate::scenario::Scenario;
use crate::scenario::document::{Address, Edit, number, table};
use crate::study::relative;
use crate::text::file_name;

/// What the user asks of the window that the editor is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Run,
    Close,
}

pub struct Editor {
    pub wish: Option<Wish>,
    /// Why the scenario could not be run.
    pub not_run: Option<String>,
    /// Whether a run is being prepared.
    pub is_starting: bool,
    work: Work,
    canvas: Canvas,
    fields: Fields,
    backdrops: Backdrops,
    guesses: Guesses,
    dialog: Option<Dialog>,
    /// Why the dialog's last answer came to nothing.
    refusal: Option<String>,
    /// Whether a widget had the keyboard at the end of the last frame.
    was_typing: bool,
}

impl Editor {
    /// Opens a scenario, which need not exist yet. Without one, it is named when it is first saved.
    pub fn open(file: Option<&Path>, allows_sql: bool) -> Result<Self> {
        let untitled = || {
            let names =
                std::iter::once("untitled.toml".into()).chain((2..).map(|number| format!("untitled-{number}.toml")));
            names.map(PathBuf::from).find(|name| !name.exists()).expect("numbers do not run out")
        };
        let store = Store::open(&file.map_or_else(untitled, Path::to_owned), file.is_some())?;
        if !Path::new(".").join(store.folder()).is_dir() {
            return Err(Place::whole(store.file.display())
                .fault("its folder does not exist", "make the folder first")
                .into());
        }
        Ok(Self {
            wish: None,
            not_run: None,
            is_starting: false,
            guesses: Guesses::beside(&store.file),
            work: Work::new(store, allows_sql),
            canvas: Canvas::new(),
            fields: Fields::default(),
            backdrops: Backdrops::default(),
            dialog: None,
            refusal: None,
            was_typing: false,
        })
    }

    pub fn title(&self) -> String {
        file_name(&self.work.store.file) + if self.work.store.is_saved() { "" } else { " (unsaved)" }
    }

    pub fn text(&self) -> &str {
        self.work.store.document.text()
    }

    /// The text of the file, as it was last read or written.
    pub fn saved_text(&self) -> &str {
        self.work.store.base.text()
    }

    /// Whether the scenario's file is among these, which it is not after it has been saved under another name.
    pub fn is_in(&self, files: &[PathBuf]) -> bool {
        files.contains(&self.work.store.file)
    }

    /// A function that gives the scenario as it is now, saved or not, with any later change to its file.
    pub fn loader(&self) -> impl Fn() -> Result<Scenario> + Send + use<> {
        self.work.loader()
    }

    /// Takes in what has been checked, read or saved meanwhile. Returns whether the window must be drawn again.
    pub fn poll(&mut self) -> bool {
        let has_news = self.work.poll();
        self.canvas.keep_up(&self.work);
        has_news
    }

    /// Gives the floor a picture to trace, or a plan file for its ground.
    pub fn open_beneath(&mut self, file: &Path) -> Result<(), String> {
        let (work, canvas) = (&mut self.work, &mut self.canvas);
        let name = relative(file, work.store.folder());
        if !file.is_file() {
            return Err(format!("There is no file {}", file.display()));
        } else if has_extension(file, &backdrop::EXTENSIONS) {
            let (backdrop, needs_scale) = backdrop::new(work, canvas.floor, &name);
            canvas.add(work, "opening a picture", |additions| Ok(additions.set_on_floor("backdrop", backdrop)));
            canvas.take_up(if needs_scale { Tool::Scale } else { Tool::Select });
        } else if file.extension().is_some_and(|extension| extension == "toml") || crate::import::ifc::is_model(file) {
            return Err(format!("Open it in a window of its own, with: throng edit {name}"));
        } else {
            canvas.add(work, "opening a plan file", |additions| {
                additions.set_on_floor("file", name.into());
                additions.edits.push(Edit::Remove(additions.floor_address.key("area")));
                Ok(())
            });
        }
        canvas.fit_later();
        Ok(())
    }

    /// Writes a model, and values for its parameters, into the scenario.
    pub fn adopt_model(&mut self, model: Option<&str>, parameters: &[(String, f64)]) {
        let (address, old) = (Address::of("model"), self.work.tree().get("model"));
        let parameters = parameters.iter().map(|(name, value)| (name.as_str(), number(*value)));
        let kind = old.and_then(|old| old.get("kind").or(old.is_str().then_some(old))).and_then(toml::Value::as_str);
        let edits = match model.or(kind) {
            _ if old.is_some_and(toml::Value::is_table) && (model.is_none() || model == kind) => {
                parameters.map(|(name, value)| Edit::Set(address.key(name), value)).collect()
            }
            Some(model) if parameters.len() == 0 => vec![Edit::Set(address, model.into())],
            model => {
                vec![Edit::Set(address, table(model.map(|model| ("kind", model.into())).into_iter().chain(parameters)))]
            }
        };
        self.work.change("keeping the model", edits);
    }

    /// Asks to close the window, which the user must confirm if there is unsaved work.
    pub fn close(&mut self) {
        self.fields.commit(&mut self.work);
        if self.work.store.is_saved() { self.wish = Some(Wish::Close) } else { self.ask(Dialog::Close) }
    }

    fn ask(&mut self, dialog: Dialog) {
        (self.dialog, self.refusal) = (Some(dialog), None);
    }

    fn save(&mut self, closes: bool) {
        if !self.work.store.is_named {
            self.ask(Dialog::Name { text: String::new(), closes });
        } else if self.fields.commit(&mut self.work) && self.work.save(None) && closes {
            self.wish = Some(Wish::Close);
        }
    }

    fn run(&mut self) {
        if self.fields.commit(&mut self.work) {
            (self.wish, self.not_run) = (Some(Wish::Run), None);
        }
    }

    fn take(&mut self, answer: Answer) -> Result<(), String> {
        match answer {
            Answer::SaveAs { name, closes } => {
                // In another folder, the scenario would no longer find the files that it names.
                if name.contains(['/', '\\']) {
                    return Err("Give a name without a folder.".into());
                }
                let name = if name.ends_with(".toml") { name } else { name + ".toml" };
                self.fields.commit(&mut self.work);
                self.work.save(Some(self.work.store.file.with_file_name(name)));
                self.work.trouble.take().map_or(Ok(()), Err)?;
                self.wish = closes.then_some(Wish::Close);
            }
            Answer::Open(file) => self.open_beneath(&file)?,
            Answer::SaveAndClose => {
                self.dialog = None;
                self.save(true);
                return Ok(());
            }
            Answer::DropAndClose => {
                self.work.store.drop_draft().map_err(|error| error.to_string())?;
                self.wish = Some(Wish::Close);
            }
            Answer::Cancel => {}
        }
        self.dialog = None;
        Ok(())
    }

    /// Acts on the shortcuts that are not the sheet's. Those without Ctrl need `takes_keys`.
    fn shortcuts(&mut self, ui: &Ui, takes_keys: bool) {
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::Key { key, pressed: true, modifiers, .. } => match (key, modifiers.command) {
                    (Key::S, true) if modifiers.shift => self.ask(Dialog::Name { text: String::new(), closes: false }),
                    (Key::S, true) => self.save(false),
                    (Key::Q | Key::W, true) => self.close(),
                    (Key::E | Key::Space, false) if takes_keys && !self.canvas.is_typing() => self.run(),
                    (Key::Questionmark | Key::F1, false) if takes_keys => self.ask(Dialog::Help),
                    _ => {}
                },
                // What is typed belongs to the selection that a press may change.
                Event::PointerButton { pos, pressed: true, .. } if self.canvas.camera.rect.contains(pos) => {
                    _ = self.fields.commit(&mut self.work)
                }
                _ => {}
            }
        }
        for file in ui.input(|input| input.raw.dropped_files.clone()) {
            self.canvas.remark = self.open_beneath(file.path()).err();
        }
    }

    fn top_bar(&mut self, ui: &mut Ui) {
        Panel::top("editor's heading").frame(theme::panel()).resizable(false).exact_size(42.0).show(ui, |ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let run =
                    main_button(if self.is_starting { "Starting…" } else { "Run  ▶" }).min_size(egui::vec2(90.0, 0.0));
                if ui.add(run).on_hover_text("E").clicked() {
                    self.run();
                }
                if ui.button("Help").on_hover_text("?").clicked() {
                    self.ask(Dialog::Help);
                }
                if ui.button("Fit").on_hover_text("F").clicked() {
                    self.canvas.fit_later();
                }
                let [undone, redone] = self.work.store.history.next().map(|what| what.map(String::from));
                for (name, what, step) in
                    [("Redo", redone, History::redo as fn(&mut _, &_) -> _), ("Undo", undone, History::undo)]
                {
                    if ui
                        .add_enabled(what.is_some(), Button::new(name))
                        .on_hover_text(format!("{name} {}", what.unwrap_or_default()))
                        .clicked()
                    {
                        self.canvas.travel(&mut self.work, step);
                    }
                }
                if ui.button("Save").on_hover_text("Ctrl+S").clicked() {
                    self.save(false);
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(RichText::new(file_name(&self.work.store.file)).heading()).truncate());
                    (!self.work.store.is_saved()).then(|| ui.colored_label(FAINT_INK, "unsaved"));
                });
            });
        });
    }

    fn notices(&mut self, ui: &mut Ui) {
        let work = &mut self.work;
        for (title, text) in [
            ("The scenario cannot be run yet.", &mut self.not_run),
            ("There is trouble with the file.", &mut work.trouble),
            ("The picture cannot be shown.", &mut self.backdrops.trouble),
            ("The import's guesses cannot be read.", &mut self.guesses.trouble),
        ] {
            text.take_if(|text| notice(ui, title, text, FAULT_FILL, &["Dismiss"]).is_some());
        }
        let title = "These were changed both here and in the file, whose values are kept. Undo brings yours back.";
        if !work.store.clashes.is_empty()
            && notice(ui, title, &work.store.clashes.join("\n"), WARNING_FILL, &["Dismiss"]).is_some()
        {
            work.store.clashes.clear();
        }
        match work
            .store
            .is_restored
            .then(|| notice(ui, "Unsaved work has been restored.", "", WARNING_FILL, &["Keep it", "Drop it"]))
        {
            Some(Some(0)) => work.store.is_restored = false,
            Some(Some(_)) => _ = work.act(Store::revert),
            _ => {}
        }
    }

    pub fn lay_out(&mut self, ui: &mut Ui) {
        let takes_keys = !self.was_typing && self.dialog.is_none();
        if self.dialog.is_none() {
            self.shortcuts(ui, takes_keys);
        }
        let revision = self.work.revision;
        self.canvas.keep_up(&self.work);
        self.top_bar(ui);
        if toolbox::toolbox(ui, &mut self.work, &mut self.canvas) {
            self.ask(Dialog::Open(Browser::at(self.work.store.folder())));
        }
        panels::inspector(ui, &mut self.work, &mut self.canvas, &mut self.fields);
        self.canvas.keep_up(&self.work);
        toolbox::options(ui, &self.work, &mut self.canvas);
        panels::status(ui, &self.work, &mut self.canvas);
        self.guesses.lay_out(ui, &mut self.work, &mut self.canvas);
        self.notices(ui);
        self.canvas.keep_up(&self.work);
        self.backdrops.keep_up(ui.ctx(), &self.work, self.canvas.floor);
        self.canvas.lay_out(ui, &mut self.work, &self.backdrops, takes_keys);
        if let Some(spot) = self.guesses.current() {
            ui.painter_at(self.canvas.camera.rect).circle_stroke(
                self.canvas.camera.to_screen(spot),
                34.0,
                (3.0, ACCENT),
            );
        }
        let answer = self
            .dialog
            .as_mut()
            .and_then(|dialog| dialog.lay_out(ui.ctx(), &self.work.store.file, self.refusal.as_deref()));
        if let Some(answer) = answer {
            self.refusal = self.take(answer).err();
            ui.memory_mut(egui::Memory::stop_text_input);
        }
        self.was_typing = ui.ctx().egui_wants_keyboard_input();
        // The panels are laid out before the sheet acts, and so show a key or a click only in the next frame.
        let has_acted = ui.input(|input| {
            input.events.iter().any(|event| !matches!(event, Event::PointerMoved(_) | Event::MouseMoved(_)))
        });
        if self.work.revision != revision {
            self.not_run = None;
        }
        if has_acted || self.work.revision != revision {
            ui.ctx().request_repaint();
        }
    }
}
