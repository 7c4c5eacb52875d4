//! The scenario file and the work on it that is not saved yet. Neither may cost the other a change.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::history::History;
use crate::error::{Error, Place, Result, Writing};
use crate::scenario::document::{Document, Edit, Merged, merge};
use crate::text;

pub type Travel = fn(&mut History) -> Option<[String; 2]>;

/// Unsaved work, as it is kept on disk in case the program or the machine stops.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    /// The file's text as it was last read or written, which is empty if there was no file.
    base: String,
    text: String,
}

impl Draft {
    /// The file as it is now, with the work in it.
    pub fn joined_with(&self, file: &Path) -> Result<String> {
        let parse = |text: &String| Document::parse(text.clone(), &Place::whole(file.display()));
        let Some(theirs) = read(file)? else { return Ok(self.text.clone()) };
        Ok(merge(&parse(&self.base)?, &parse(&self.text)?, &theirs)?.document.text().into())
    }
}

pub struct Store {
    pub file: PathBuf,
    /// Whether the user has chosen the file's name.
    pub is_named: bool,
    pub document: Document,
    pub history: History,
    /// The file as it was last read or written.
    base: Document,
    /// Whether the work of an earlier window has been restored, and not saved since.
    pub is_restored: bool,
    /// The values that were changed both here and in the file, in words.
    pub clashes: Vec<String>,
    /// The draft on disk, if it is this window's. It is held locked, by which other windows know to leave it alone.
    kept: Option<File>,
}

fn read(file: &Path) -> Result<Option<Document>> {
    let place = Place::whole(file.display());
    file.exists().then(|| Document::parse(text::read(file, &place)?, &place)).transpose()
}

fn draft_of(file: &Path) -> PathBuf {
    file.with_file_name(format!(".{}.unsaved", text::file_name(file)))
}

/// Whether another window has unsaved work on a file.
pub fn is_being_edited(file: &Path) -> bool {
    File::open(draft_of(file)).is_ok_and(|draft| matches!(draft.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn edited_elsewhere(file: &Path) -> Error {
    Place::whole(file.display())
        .fault("another window has unsaved work on this file", "save it or close it there")
        .into()
}

impl Store {
    /// Opens a file, which need not exist, with any work on it that a crash has left.
    pub fn open(file: &Path, is_named: bool) -> Result<Self> {
        let place = Place::whole(file.display());
        let base = read(file)?.map_or_else(|| Document::parse(String::new(), &place), Ok)?;
        let mut store = Self {
            file: file.into(),
            is_named,
            document: base.clone(),
            history: History::default(),
            base,
            is_restored: false,
            clashes: Vec::new(),
            kept: None,
        };
        let path = draft_of(file);
        if is_being_edited(file) {
            return Err(edited_elsewhere(file));
        } else if path.exists() {
            let kept = Place::whole(path.display());
            let Draft { base, text } = serde_json::from_str(&text::read(&path, &kept)?)
                .map_err(|cause| kept.fault(format!("this unsaved work cannot be read: {cause}"), "delete the file"))?;
            let (base, mine) = (Document::parse(base, &place)?, Document::parse(text, &place)?);
            let merged = merge(&base, &mine, if file.exists() { &store.base } else { &base })?;
            store.document = base;
            store.adopt("restoring the unsaved work", mine);
            store.take_merged(merged);
            store.is_restored = !store.is_saved();
            // It stays as it is until the next change, so that what has clashed is not lost yet.
            store.kept = File::open(&path).ok().inspect(|draft| _ = draft.try_lock());
        }
        Ok(store)
    }

    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(Path::new(""))
    }

    pub fn is_saved(&self) -> bool {
        self.document.text() == self.base.text()
    }

    pub fn draft(&self) -> Draft {
        Draft { base: self.base.text().into(), text: self.document.text().into() }
    }

    /// Returns whether the text has changed.
    fn adopt(&mut self, what: &str, document: Document) -> bool {
        let is_new = document.text() != self.document.text();
        if is_new {
            self.history.record(what, self.document.text(), document.text());
            self.document = document;
        }
        is_new
    }

    /// Makes edits as one step of the history. Returns whether the text has changed.
    pub fn edit(&mut self, what: &str, edits: Vec<Edit>) -> Result<bool> {
        let edited = self.document.edited(edits)?;
        Ok(self.adopt(what, edited))
    }

    /// Goes a step back or on with [`History::undo`] or [`History::redo`]. Returns whether there was one.
    pub fn travel(&mut self, step: Travel) -> Result<bool> {
        let Some(texts) = step(&mut self.history) else { return Ok(false) };
        let [from, to] = texts.map(|text| Document::parse(text, &Place::whole(self.file.display())));
        // The step is merged in, so that what has come from the file since it was made stays.
        self.document = merge(&from?, &to?, &self.document)?.document;
        Ok(true)
    }

    /// Goes back to the file's text, as one step of the history.
    pub fn revert(&mut self) -> Result<bool> {
        self.is_restored = false;
        Ok(self.adopt("dropping the unsaved work", self.base.clone()))
    }

    /// Takes in what another program has saved to the file. Returns whether the text has changed.
    pub fn catch_up(&mut self) -> Result<bool> {
        let Some(theirs) = read(&self.file)?.filter(|_| self.is_named) else { return Ok(false) };
        let merged = merge(&self.base, &self.document, &theirs)?;
        self.base = theirs;
        Ok(self.take_merged(merged))
    }

    /// A change from the file is a step of the history only if it has replaced a value of the user's.
    fn take_merged(&mut self, Merged { document, clashes }: Merged) -> bool {
        if clashes.is_empty() {
            return std::mem::replace(&mut self.document, document).text() != self.document.text();
        }
        self.clashes.extend(clashes);
        self.adopt("the change that was made in the file", document)
    }

    /// Writes the file, after taking in any change to it. It fails while the file is not valid TOML, since what someone
    /// is typing there could then not be kept.
    pub fn save(&mut self) -> Result<()> {
        self.catch_up()?;
        if !self.file.exists() {
            return self.save_as(self.file.clone());
        }
        if !self.is_saved() {
            text::overwrite(&self.file, self.document.text())?;
        }
        (self.base, self.is_restored) = (self.document.clone(), false);
        self.keep_draft()
    }

    /// Writes a new file, on which the work then goes on.
    pub fn save_as(&mut self, file: PathBuf) -> Result<()> {
        if file.exists() {
            return Err(Place::whole(file.display()).fault("this file already exists", "choose another name").into());
        }
        let written = File::create_new(&file).and_then(|mut new| new.write_all(self.document.text().as_bytes()));
        written.writing(&file)?;
        self.drop_draft()?;
        (self.file, self.is_named, self.base, self.is_restored) = (file, true, self.document.clone(), false);
        Ok(())
    }

    /// Keeps the unsaved work beside the file, or removes what is kept if there is none.
    pub fn keep_draft(&mut self) -> Result<()> {
        if self.is_saved() {
            return self.drop_draft();
        } else if self.kept.is_none() && is_being_edited(&self.file) {
            return Err(edited_elsewhere(&self.file));
        }
        let path = draft_of(&self.file);
        let mut partial = tempfile::NamedTempFile::new_in(Path::new(".").join(self.folder())).writing(&path)?;
        partial.write_all(&serde_json::to_vec(&self.draft()).writing(&path)?).writing(&path)?;
        partial.as_file().sync_data().writing(&path)?;
        // Windows replaces no file that is open.
        self.kept = None;
        let kept = partial.persist(&path).map_err(|failed| failed.error).writing(&path)?;
        // On a drive that has no locks the work is kept all the same.
        _ = self.kept.insert(kept).try_lock();
        Ok(())
    }

    pub fn drop_draft(&mut self) -> Result<()> {
        let path = draft_of(&self.file);
        if self.kept.take().is_some() && path.exists() { fs::remove_file(&path).writing(&path) } else { Ok(()) }
    }
}
