//! The scenario that is being edited, and all that follows from its text. Nothing here knows of the screen.

mod background;
mod check;
mod history;
mod priority;
mod store;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use toml::Value;

pub use self::background::Latest;
pub use self::check::{Checked, Detail, Finding};
pub use self::history::History;
pub use self::priority::Priority;
use self::store::Draft;
pub use self::store::{Store, Travel, is_being_edited};
use super::plan::{Plan, Sources, Wanted};
use crate::error::Result;
use crate::scenario::document::Edit;
use crate::scenario::{Home, Scenario};
use crate::view::watcher::Watcher;

pub struct Work {
    pub store: Store,
    pub plan: Plan,
    /// The outcome of the latest check that has ended, which is of an earlier text while [`Self::is_checking`].
    pub checked: Checked,
    /// It counts the changes to `plan`.
    pub revision: u64,
    /// These count the changes to the text, and those of them that came from the file.
    pub changes: u64,
    pub outside_changes: u64,
    /// Why the last change, or the file, was not taken.
    pub trouble: Option<String>,
    allows_sql: bool,
    /// The file and the work on it, for other threads.
    shared: Arc<Mutex<(PathBuf, Draft)>>,
    check: Latest<Checked>,
    priority: Priority,
    sources: Sources,
    reading: Latest<Sources>,
    /// The plan files that are read or being read.
    asked: Wanted,
    file_watcher: Watcher,
    plans_watcher: Watcher,
}

impl Work {
    pub fn new(store: Store, allows_sql: bool, priority: Priority) -> Self {
        let mut work = Self {
            file_watcher: Watcher::new(std::slice::from_ref(&store.file)),
            plans_watcher: Watcher::new(&[]),
            shared: Arc::new(Mutex::new((store.file.clone(), store.draft()))),
            store,
            changes: 0,
            outside_changes: 0,
            plan: Plan::default(),
            checked: Checked::default(),
            revision: 0,
            trouble: None,
            allows_sql,
            check: Latest::default(),
            priority,
            sources: Sources::default(),
            reading: Latest::default(),
            asked: Wanted::default(),
        };
        work.refresh();
        work
    }

    pub fn tree(&self) -> &Value {
        self.store.document.tree()
    }

    pub fn is_checking(&self) -> bool {
        self.check.is_busy()
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_busy()
    }

    /// A function that gives the scenario as it is when the function is called, with what has been saved to the file.
    pub fn loader(&self) -> impl Fn() -> Result<Scenario> + Send + use<> {
        let (shared, allows_sql) = (self.shared.clone(), self.allows_sql);
        move || {
            let (file, draft) = shared.lock().expect("it is only copied and replaced").clone();
            let mut scenario = Scenario::as_if_in(&file, draft.joined_with(&file)?)?;
            scenario.folder.allows_sql = allows_sql;
            Ok(scenario)
        }
    }

    /// Makes edits as one step that can be undone. `what` completes "Undo". Returns whether the text has changed.
    pub fn change(&mut self, what: &str, edits: Vec<Edit>) -> bool {
        self.act(|store| store.edit(what, edits))
    }

    /// Does something to the store that returns whether the text has changed.
    pub fn act(&mut self, action: impl FnOnce(&mut Store) -> Result<bool>) -> bool {
        let outcome = action(&mut self.store);
        let is_new = matches!(outcome, Ok(true));
        self.trouble = outcome.and_then(|_| self.store.keep_draft()).err().map(|error| error.to_string());
        self.share();
        if is_new {
            self.changes += 1;
            self.refresh();
        }
        is_new
    }

    /// Like [`Self::act`], for an action that brings in the file's text, in which any table may have moved.
    pub fn take_in(&mut self, action: fn(&mut Store) -> Result<bool>) {
        self.outside_changes += u64::from(self.act(action));
    }

    fn share(&self) {
        *self.shared.lock().expect("it is only copied and replaced") = (self.store.file.clone(), self.store.draft());
    }

    /// Saves the file, or else a new one. Returns whether that worked.
    pub fn save(&mut self, new_file: Option<PathBuf>) -> bool {
        self.take_in(Store::catch_up);
        let outcome = match new_file {
            Some(file) => self.store.save_as(file),
            None => self.store.save(),
        };
        self.share();
        self.file_watcher.watch(std::slice::from_ref(&self.store.file));
        self.trouble = outcome.err().map(|error| format!("Nothing was saved. {error}"));
        self.trouble.is_none()
    }

    fn refresh(&mut self) {
        self.lay_out();
        let (load, tree, priority) = (self.loader(), self.tree().clone(), self.priority);
        self.check.ask(move || priority.run(move || Checked::of(load(), &tree)));
        if self.plan.wanted != self.asked {
            self.asked = self.plan.wanted.clone();
            let (wanted, home) =
                (self.asked.clone(), Home { allows_sql: self.allows_sql, ..Home::at(self.store.folder()) });
            self.plans_watcher.watch(&Vec::from_iter(wanted.files().map(|name| home.join(name))));
            self.reading.ask(move || Sources::read(&wanted, &home));
        }
    }

    fn lay_out(&mut self) {
        self.plan = Plan::read(self.store.document.tree(), &self.sources);
        self.revision += 1;
    }

    /// Takes in what has been checked, read or saved meanwhile. Returns whether there was anything.
    pub fn poll(&mut self) -> bool {
        let [is_saved, is_redrawn] = [&mut self.file_watcher, &mut self.plans_watcher].map(Watcher::has_news);
        if is_saved {
            self.take_in(Store::catch_up);
        }
        if is_redrawn {
            self.asked = Wanted::default();
            self.refresh();
        }
        let (sources, checked) = (self.reading.take(), self.check.take());
        let has_news = is_saved || is_redrawn || sources.is_some() || checked.is_some();
        if let Some(sources) = sources {
            self.sources = sources.unwrap_or_default();
            self.lay_out();
        }
        if let Some(checked) = checked {
            self.checked = checked.unwrap_or_else(|_| Checked::failed("checking has failed on a bug in Throng"));
        }
        has_news
    }
}
