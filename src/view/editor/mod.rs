//! Drawing a scenario in the window.
//!
//! The scenario's text is the only state that counts. Each action becomes edits of that text (`edits/`), from which the
//! plan is read again (`plan/`) and checked beside the window (`work/`).

mod backdrop;
mod canvas;
mod edits;
mod frame;
mod late_import;
mod panels;
mod plan;
#[cfg(test)]
mod tests;
mod work;

use std::path::{Path, PathBuf};

use self::backdrop::Backdrops;
use self::canvas::Canvas;
use self::edits::drawing::Tool;
use self::panels::Fields;
use self::panels::dialogs::{Answer, Dialog, has_extension, is_plan};
use self::panels::guesses::Guesses;
pub use self::work::Priority;
use self::work::{Store, Work, is_being_edited};
use crate::error::{Place, Result};
use crate::scenario::amend::Switch;
use crate::scenario::document::{Address, Edit, number, table};
use crate::scenario::{DEFAULT_MODEL, Scenario};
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
    /// The overrides that the window was started with, which its runs apply to the scenario.
    pub overrides: Vec<(String, String)>,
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
    pub fn open(file: Option<&Path>, allows_sql: bool, checks: Priority) -> Result<Self> {
        let untitled = || {
            let names =
                std::iter::once("untitled.toml".into()).chain((2..).map(|number| format!("untitled-{number}.toml")));
            names
                .map(PathBuf::from)
                .find(|name| !name.exists() && !is_being_edited(name))
                .expect("numbers do not run out")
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
            overrides: Vec::new(),
            guesses: Guesses::beside(&store.file),
            work: Work::new(store, allows_sql, checks),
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

    /// A number that grows with each change to the text.
    pub fn changes(&self) -> u64 {
        self.work.changes
    }

    /// Takes in what has been saved to the file, without waiting for [`Self::poll`] to notice it.
    pub fn catch_up(&mut self) {
        self.work.take_in(Store::catch_up);
    }

    /// Adds events, and saves. Returns false if the user must first give a name, or be shown what went wrong.
    pub fn save_with(&mut self, switches: &[Switch]) -> bool {
        self.catch_up();
        self.work.change("adding the clicks on exits", switches.iter().map(Switch::edit).collect());
        self.save(false);
        self.work.store.is_saved()
    }

    /// Whether the scenario's file is among these, which it is not after it has been saved under another name.
    pub fn is_in(&self, files: &[PathBuf]) -> bool {
        files.contains(&self.work.store.file)
    }

    /// A function that gives the scenario as it is when the function is called, saved or not.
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
            canvas.add(work, "opening a picture", |additions| {
                additions.set_on_floor("backdrop", backdrop);
                Ok(())
            });
            canvas.take_up(if needs_scale { Tool::Scale } else { Tool::Select });
        } else if file.extension().is_some_and(|extension| extension == "toml") || crate::import::ifc::is_model(file) {
            return Err(format!("Open it in a window of its own, with: throng edit {name}"));
        } else if !is_plan(file) {
            return Err(format!("{} is neither a PNG, a JPEG nor a plan file. Export it as one.", file_name(file)));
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
        // Overrides would go on beating what is written.
        let chosen = self.overrides.extract_if(.., |(key, _)| key == "model").last().map(|(_, model)| model);
        self.overrides.retain(|(key, _)| parameters.iter().all(|(name, _)| *key != format!("model.{name}")));
        let model = model.or(chosen.as_deref());
        let (address, old) = (Address::of("model"), self.work.tree().get("model"));
        let parameters = parameters.iter().map(|(name, value)| (name.as_str(), number(*value)));
        let kind = old.and_then(|old| old.get("kind").or(old.is_str().then_some(old))).and_then(toml::Value::as_str);
        let edits = match model.or(kind) {
            _ if old.is_some_and(toml::Value::is_table)
                && model.is_none_or(|model| model == kind.unwrap_or(DEFAULT_MODEL)) =>
            {
                parameters.map(|(name, value)| Edit::Set(address.key(name), value)).collect()
            }
            Some(model) if parameters.len() == 0 => vec![Edit::Set(address, model.into())],
            model => {
                vec![Edit::Set(address, table(model.map(|model| ("kind", model.into())).into_iter().chain(parameters)))]
            }
        };
        self.work.change("keeping the model", edits);
        self.canvas.selection = Vec::from_iter(
            self.work.tree().get("model").filter(|model| model.is_table()).map(|_| Address::of("model")),
        );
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
        } else if self.commit() && self.work.save(None) && closes {
            self.wish = Some(Wish::Close);
        }
    }

    fn commit(&mut self) -> bool {
        let is_taken = self.fields.commit(&mut self.work);
        self.canvas.remark =
            (!is_taken).then(|| "First mend the field that is marked in red, or press Esc in it.".into());
        is_taken
    }

    fn run(&mut self) {
        if self.commit() {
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
}
