//! The results folder. Files are written beside their places, and moved there once all are whole.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::analysis::Layer;
use crate::error::{Place, Result, Writing};

const STAGING: &str = ".throng-partial";

/// Dropping it without [`Folder::publish`] leaves earlier results as they were.
pub struct Folder {
    path: PathBuf,
    staging: PathBuf,
    staged: Vec<String>,
    stale: Vec<PathBuf>,
    is_new: bool,
    /// Held, so that two runs cannot mix their files. The system frees it if this one is killed.
    lock: Option<File>,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let place = Place::whole(path.display());
        if path.exists() && !path.is_dir() {
            return Err(place.fault("this is a file, not a folder for results", "choose another with --out").into());
        }
        let (is_new, staging) = (!path.exists(), path.join(STAGING));
        fs::create_dir_all(&staging).writing(path)?;
        let lock = File::create(staging.join("lock")).writing(path)?;
        // Some network file systems have no locks, which is no reason to refuse a run.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(place
                .fault("another run is writing its results here", "wait for it, or choose another --out")
                .into());
        }
        Ok(Self { path: path.into(), staging, staged: Vec::new(), stale: Vec::new(), is_new, lock: Some(lock) })
    }

    /// Where to write the file that is to have this name. Files are published in the order asked for.
    pub fn stage(&mut self, name: &str) -> Result<PathBuf> {
        let (target, staged) = (self.path.join(name), self.staging.join(name));
        if target.is_dir() {
            return Err("a folder has that name").writing(&target);
        }
        // A run that was killed may have left one.
        File::create(&staged).writing(&staged)?;
        self.staged.push(name.into());
        Ok(staged)
    }

    /// Stages `STEM-1.png` and so on, and retires those of an earlier run, which had at most `most`.
    pub fn stage_pictures<'a>(
        &mut self,
        stem: &str,
        mut pictures: impl Iterator<Item = &'a Vec<u8>>,
        most: usize,
    ) -> Result<()> {
        for name in (1..=most).map(|number| format!("{stem}-{number}.png")) {
            match pictures.next() {
                Some(png) => fs::write(self.stage(&name)?, png).writing(&self.path)?,
                None => self.retire(&name),
            }
        }
        Ok(())
    }

    /// Where a file that has been staged lies for now.
    pub fn staged(&self, name: &str) -> PathBuf {
        self.staging.join(name)
    }

    /// Marks a file of an earlier run for removal, unless one of its name is staged.
    pub fn retire(&mut self, name: &str) {
        self.stale.extend(Some(self.path.join(name)).filter(|path| path.is_file()));
    }

    /// Marks the files that only a floor plan's run has, or only a city's, if the earlier run here was of the other kind.
    pub fn retire_other_kind(&mut self, is_city: bool) {
        const ONLY: [&[&str]; 2] = [
            &[
                "journeys.csv",
                "states.csv",
                "outliers.csv",
                "unreachable.csv",
                "flows.png",
                "communities.png",
                "people-",
            ],
            &["counts.csv", "zones.csv", "maps.csv", "runs.csv", "overview.png", "map-"],
        ];
        let earlier = fs::read(self.path.join("summary.json"))
            .ok()
            .and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        if earlier.is_some_and(|summary| summary.get(if is_city { "exits" } else { "unreachable_buildings" }).is_some())
        {
            let names = fs::read_dir(&self.path)
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(|entry| entry.file_name().into_string().ok());
            let is_result = |name: &String| {
                ONLY[usize::from(is_city)].iter().any(|only| name.strip_prefix(only).is_some_and(is_ending))
            };
            Vec::from_iter(names.filter(is_result)).iter().for_each(|name| self.retire(name));
        }
    }

    /// Moves the new files into place, and then removes the stale ones, among which may be a checkpoint.
    pub fn publish(self) -> Result<()> {
        for name in &self.staged {
            let target = self.path.join(name);
            fs::rename(self.staging.join(name), &target).writing(&target)?;
        }
        let stale =
            BTreeSet::from_iter(self.stale.iter().filter(|path| self.staged.iter().all(|name| !path.ends_with(name))));
        stale.into_iter().try_for_each(|path| fs::remove_file(path).writing(path))
    }
}

/// Whether a result's name may end so, after its stem.
fn is_ending(rest: &str) -> bool {
    let is_layer = |name: &str| Layer::USUAL.iter().chain(&Layer::OPTIONAL).any(|layer| layer.style().name == name);
    let stem = rest.strip_suffix(".png").or(rest.strip_suffix(".asc"));
    rest.is_empty() || stem.is_some_and(|stem| is_layer(stem) || stem.parse::<u8>().is_ok())
}

impl Drop for Folder {
    fn drop(&mut self) {
        // What cannot be tidied does no harm: the next run writes over it.
        fs::remove_dir_all(&self.staging).ok();
        self.lock = None;
        if self.is_new {
            fs::remove_dir(&self.path).ok();
        }
    }
}
