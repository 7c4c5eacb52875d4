//! Writes an imported building: its scenario, new or revised, and a folder with pictures and a list to confirm.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use wkt::ToWkt;

use super::findings;
use super::revision::Revision;
use super::{Import, Imported};
use crate::error::{Result, Writing};
use crate::import::layout::{Floor, Part};
use crate::report::{Command, OutputFile, imported_floor};

/// The scenario as it was last imported, against which the user's edits are found.
const AS_IMPORTED: &str = "as-imported.toml";
/// The scenario as it was before the latest revision.
const BEFORE: &str = "before-revision.toml";
pub const LIST: &str = "to-confirm.csv";

/// The floors that have ground, each with its index and the stem of its files. A revision keeps the stems.
pub fn stems(floors: &[Floor], revision: Option<&Revision>) -> Vec<(usize, String)> {
    let known = revision.map(Revision::stems).unwrap_or_default();
    let mut taken = FxHashSet::from_iter(known.values().cloned());
    let stem = |(index, floor): (usize, &Floor)| {
        let words = floor.name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem = Vec::from_iter(["floor"].into_iter().chain(words)).join("-").to_lowercase();
        let new = || if taken.insert(stem.clone()) { stem } else { format!("{stem}-{index}") };
        (index, known.get(floor.guid.as_str()).cloned().unwrap_or_else(new))
    };
    let mut stems = Vec::from_iter(floors.iter().enumerate().filter(|(_, floor)| !floor.ground.0.is_empty()).map(stem));
    stems.sort_by(|a, b| floors[a.0].elevation_m.total_cmp(&floors[b.0].elevation_m));
    stems
}

impl Import {
    /// The folder of an imported building's plans and pictures.
    pub(super) fn plans(&self) -> PathBuf {
        self.to.with_extension("plans")
    }

    /// Whether the scenario to write was imported from a building before, and so is to be revised.
    pub(super) fn revises(&self) -> bool {
        !self.is_city && self.plans().join(AS_IMPORTED).exists()
    }

    /// The scenario to revise, if there is one.
    pub(super) fn revision(&self) -> Result<Option<Revision>> {
        self.to.exists().then(|| Revision::open(&self.to, &self.plans().join(AS_IMPORTED))).transpose()
    }

    /// Writes the folder, and the scenario `drafted` or its changes. A guess that is grave is not among the `guesses`.
    pub(super) fn write_folder(
        &self,
        floors: &[Floor],
        parts: &[Part],
        drafted: &str,
        revision: Option<Revision>,
    ) -> Result<Imported> {
        let (folder, stems) = (self.plans(), stems(floors, revision.as_ref()));
        let names = Vec::from_iter(floors.iter().map(|floor| floor.name.clone()));
        fs::create_dir_all(&folder).writing(&folder)?;
        let claim = |name: &str| OutputFile::claim(&folder.join(name), Command::Import, &[]);
        let mut changes = Vec::new();
        // A file that the user has changed stays, and the new one is written beside it.
        let mut beside = |stem: &str, extension: &str| {
            claim(&format!("{stem}.{extension}")).or_else(|_| {
                changes.push(format!("kept your {stem}.{extension}; the model's is {stem}-new.{extension}"));
                claim(&format!("{stem}-new.{extension}"))
            })
        };
        let (list, mut files) = (beside(LIST.trim_end_matches(".csv"), "csv")?, Vec::new());
        findings::write_list(&list.partial(), parts, &names)?;
        let marks = Vec::from_iter(findings::numbered(parts).map(|(number, part)| (number, part, part.occupants())));
        let mut redrawn = Vec::new();
        for (index, stem) in &stems {
            if self.is_model() {
                let plan = floors[*index].ground.wkt_string() + "\n";
                if fs::read_to_string(folder.join(format!("{stem}.wkt"))).is_ok_and(|before| before != plan) {
                    redrawn.push(format!("the plan of the floor \"{}\" differs", names[*index]));
                }
                files.push((beside(stem, "wkt")?, plan.into_bytes()));
            }
            files.push((beside(stem, "png")?, imported_floor(*index, &floors[*index], &marks)));
        }
        changes.extend(redrawn);
        for (index, floor) in floors.iter().enumerate().filter(|(_, floor)| floor.ground.0.is_empty()) {
            if parts.iter().any(|part| part.floor == index) {
                files.push((
                    claim(&format!("cut-off-at-{:.2}-m.png", floor.elevation_m))?,
                    imported_floor(index, floor, &marks),
                ));
            }
        }
        let baseline = claim(AS_IMPORTED)?;
        let merged = revision.as_ref().map(|revision| revision.merged(drafted, &mut changes));
        let text = merged.unwrap_or(drafted.into());
        // If this stops halfway, importing again finishes it, since the baseline is written last.
        if let Some(revision) = revision.as_ref().filter(|revision| revision.text != text) {
            claim(BEFORE)?.write(&revision.text)?;
        }
        list.publish(false)?;
        files.into_iter().try_for_each(|(file, bytes)| file.write(bytes))?;
        self.replace_scenario(&text)?;
        baseline.write(drafted)?;

        Ok(Imported {
            picture: folder.join(format!("{}.png", stems[0].1)),
            left_to_do: self.check()?,
            list: Some(folder.join(LIST)),
            guesses: findings::guesses(parts, &names, false),
            changes: revision.map(|_| changes),
            ..Imported::default()
        })
    }

    /// Writes the scenario whole or not at all.
    fn replace_scenario(&self, text: &str) -> Result<()> {
        let partial = self.plans().join(".throng-partial.toml");
        fs::File::create(&partial).and_then(|mut file| file.write_all(text.as_bytes())).writing(&self.to)?;
        fs::rename(&partial, self.to.canonicalize().unwrap_or(self.to.clone())).writing(&self.to)
    }
}
