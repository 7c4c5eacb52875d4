//! One frame of the editor: its shortcuts, its top bar and its notices, and the order in which its parts are laid out.

use egui::{Align, Button, Event, Key, Layout, Panel, RichText, Ui};

use super::panels::dialogs::{Browser, Dialog, main_button};
use super::panels::guesses::Guesses;
use super::panels::{self, toolbox};
use super::work::{History, Store, Travel};
use super::{Editor, late_import};
use crate::text::file_name;
use crate::view::notice::{FAULT_FILL, WARNING_FILL, notice};
use crate::view::palette::{ACCENT, FAINT_INK};
use crate::view::theme;

impl Editor {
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
                Event::PointerButton { pos, pressed: true, .. } => self.fields.on_press(&mut self.work, pos),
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
                for (name, what, step) in [("Redo", redone, History::redo as Travel), ("Undo", undone, History::undo)] {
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
        let overrides = Vec::from_iter(self.overrides.iter().map(|(key, value)| format!("{key}={value}"))).join("  ");
        if !overrides.is_empty()
            && notice(
                ui,
                "The command's options overrule the file in each run.",
                &overrides,
                WARNING_FILL,
                &["Drop them"],
            )
            .is_some()
        {
            self.overrides.clear();
        }
        let work = &mut self.work;
        if let Some(import) = late_import::possible(work)
            && notice(ui, "The plan can be read now.", "", WARNING_FILL, &["Find its exits, doors and rooms"]).is_some()
        {
            late_import::run(work, &import);
            self.guesses = Guesses::beside(&work.store.file);
        }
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
            Some(Some(_)) => work.take_in(Store::revert),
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
