//! Notices that a file has been saved.
//!
//! It looks at the files by name, which works for editors that replace a file and on network drives alike.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_millis(150);
const MOST_NEIGHBOURS: usize = 500;

/// For each watched file, its time of last change and its length, or `None` if it is missing.
type Stamps = Vec<Option<(SystemTime, u64)>>;

pub struct Watcher {
    files: Vec<PathBuf>,
    reported: Stamps,
    seen: Stamps,
    pub next_look: Instant,
}

impl Watcher {
    pub fn new(files: &[PathBuf]) -> Self {
        let seen = stamps(files);
        Self { files: files.into(), reported: seen.clone(), seen, next_look: Instant::now() + INTERVAL }
    }

    /// Watches `files`. If they are already the watched files, their known times and lengths are kept, or a save during
    /// a reload would be missed.
    pub fn watch(&mut self, files: &[PathBuf]) {
        if self.files != files {
            *self = Self::new(files);
        }
    }

    /// Also watches the folder of the first watched file, the scenario, and the files in that folder, since a scenario
    /// with a fault cannot say which files it names.
    pub fn watch_neighbours(&mut self) {
        let folder = self.files.first().and_then(|file| Some(std::path::absolute(file).ok()?.parent()?.to_owned()));
        let entries = folder.iter().flat_map(|folder| folder.read_dir()).flatten().flatten().take(MOST_NEIGHBOURS);
        let new = entries.map(|entry| entry.path()).chain(folder.clone()).filter(|path| !self.files.contains(path));
        let new: Vec<_> = new.collect();
        [&mut self.seen, &mut self.reported].into_iter().for_each(|known| known.extend(stamps(&new)));
        self.files.extend(new);
    }

    /// Accepts the files as they are now, so that changes up to now are not reported.
    pub fn catch_up(&mut self) {
        *self = Self::new(&self.files);
    }

    /// Whether a file has changed and then stayed the same for two polls in a row, which a half-written file does not.
    pub fn has_news(&mut self) -> bool {
        if Instant::now() < self.next_look {
            return false;
        }
        let before = std::mem::replace(&mut self.seen, stamps(&self.files));
        self.next_look = Instant::now() + INTERVAL;
        self.seen == before && std::mem::replace(&mut self.reported, before) != self.seen
    }
}

fn stamps(files: &[PathBuf]) -> Stamps {
    files.iter().map(|file| file.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok()).collect()
}
