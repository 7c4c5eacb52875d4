//! Notices that a file has been saved.
//!
//! It looks at the files by name, which works for editors that replace a file and on network drives alike.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

const INTERVAL: Duration = Duration::from_millis(150);

/// The time of the last change and the length of each file that is there.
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

    /// Keeps what it knows if these are the files that it watches, or a save during a reload would be missed.
    pub fn watch(&mut self, files: &[PathBuf]) {
        if self.files != files {
            *self = Self::new(files);
        }
    }

    /// Whether a file has changed and then stayed the same from one look to the next, as a half-written one does not.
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
