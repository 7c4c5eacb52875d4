//! Writes the scenario of an IFC model, with a folder of its plans, their pictures and a list to confirm.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use wkt::ToWkt;

use super::draft::{Draft, area};
use super::findings::{self, describe};
use super::revision::Revision;
use super::{Import, Imported, parts};
use crate::error::{Fault, Place, Result, Writing};
use crate::import::ifc::{self, Building};
use crate::import::layout::{Floor, Kind, Part};
use crate::report::{Command, OutputFile, imported_floor};
use crate::text;

/// The scenario as it was last imported, against which the user's edits are found.
const AS_IMPORTED: &str = "as-imported.toml";
/// The scenario as it was before the latest revision.
const BEFORE: &str = "before-revision.toml";
const LIST: &str = "to-confirm.csv";

/// The floors that have ground, each with its index and the stem of its files. A revision keeps the stems.
fn stems(floors: &[Floor], revision: Option<&Revision>) -> Vec<(usize, String)> {
    let known = revision.map(Revision::stems).unwrap_or_default();
    let mut taken = FxHashSet::from_iter(known.values().cloned());
    let stem = |(index, floor): (usize, &Floor)| {
        let words = floor.name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem = format!("floor-{}", Vec::from_iter(words).join("-").to_lowercase());
        let new = || if taken.insert(stem.clone()) { stem } else { format!("{stem}-{index}") };
        (index, known.get(floor.guid.as_str()).cloned().unwrap_or_else(new))
    };
    let mut stems = Vec::from_iter(floors.iter().enumerate().filter(|(_, floor)| !floor.ground.0.is_empty()).map(stem));
    stems.sort_by(|a, b| floors[a.0].elevation_m.total_cmp(&floors[b.0].elevation_m));
    stems
}

/// Gives each part a GUID of its own. One that has none, or shares it, is told by its place.
fn tell_apart(Building { floors, parts, .. }: &mut Building) {
    let mut counts = FxHashMap::<_, u32>::default();
    parts
        .iter()
        .filter(|part| !part.is_left_out())
        .for_each(|part| *counts.entry(part.guids[0].clone()).or_default() += 1);
    for part in parts.iter_mut().filter(|part| part.guids[0].is_empty() || counts.get(&part.guids[0]) > Some(&1)) {
        part.guids.insert(0, format!("{} at {:.0}", floors[part.floor].guid, part.spot).replace(char::is_control, ""));
    }
}

impl Import {
    /// The folder of an imported model's plans.
    fn plans(&self) -> PathBuf {
        self.to.with_extension("plans")
    }

    /// Whether the scenario to write was imported from a model before, and so is to be revised.
    pub(super) fn revises(&self) -> bool {
        self.is_model() && self.plans().join(AS_IMPORTED).exists()
    }

    pub(super) fn write_building(&self) -> Result<Imported> {
        let has_options = self.tables(Path::new("")).iter().flatten().count() > 1;
        if has_options || self.is_city || self.is_obstacles || self.crs.is_some() {
            let place = Place::whole(self.file.display());
            return Err(place
                .fault("an IFC model says itself what it holds, and in which unit", "give no option but --furniture")
                .into());
        }
        let folder = self.plans();
        let revision = self.to.exists().then(|| Revision::open(&self.to, &folder.join(AS_IMPORTED))).transpose()?;
        let mut building = ifc::read(&self.file, self.takes_furniture)?;
        tell_apart(&mut building);
        revision.iter().try_for_each(|revision| revision.keep_names(&mut building))?;
        let (names, stems) = (
            Vec::from_iter(building.floors.iter().map(|floor| floor.name.clone())),
            stems(&building.floors, revision.as_ref()),
        );
        let drafted = self.draft(&building, &names, &stems);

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
        findings::write_list(&list.partial(), &building.parts, &names)?;
        let marks =
            Vec::from_iter(findings::numbered(&building.parts).map(|(number, part)| (number, part, part.occupants())));
        let mut redrawn = Vec::new();
        for (index, stem) in &stems {
            let plan = building.floors[*index].ground.wkt_string() + "\n";
            if fs::read_to_string(folder.join(format!("{stem}.wkt"))).is_ok_and(|before| before != plan) {
                redrawn.push(format!("the plan of the floor \"{}\" differs", names[*index]));
            }
            files.push((beside(stem, "wkt")?, plan.into_bytes()));
            files.push((beside(stem, "png")?, imported_floor(*index, &building.floors[*index], &marks)));
        }
        changes.extend(redrawn);
        for (index, floor) in building.floors.iter().enumerate().filter(|(_, floor)| floor.ground.0.is_empty()) {
            if building.parts.iter().any(|part| part.floor == index) {
                files.push((
                    claim(&format!("cut-off-at-{:.2}-m.png", floor.elevation_m))?,
                    imported_floor(index, floor, &marks),
                ));
            }
        }
        let baseline = claim(AS_IMPORTED)?;
        let merged = revision.as_ref().map(|revision| revision.merged(&drafted, &mut changes));
        let text = merged.unwrap_or(drafted.clone());
        // If this stops halfway, importing again finishes it, since the baseline is written last.
        if let Some(revision) = revision.as_ref().filter(|revision| revision.text != text) {
            claim(BEFORE)?.write(&revision.text)?;
        }
        list.publish(false)?;
        files.into_iter().try_for_each(|(file, bytes)| file.write(bytes))?;
        self.replace_scenario(&text)?;
        baseline.write(&drafted)?;

        let exits = building.parts.iter().filter(|part| matches!(part.kind, Kind::Exit { .. })).count();
        let guesses = marks
            .iter()
            .filter_map(|&(number, part, _)| Some((part, format!("{}: {}", number?, describe(part, &names)))));
        let (grave, guesses): (Vec<_>, Vec<_>) = guesses.partition(|(part, _)| part.is_grave);
        let fault = |(_, text): (_, String)| -> Fault {
            Place::whole(self.file.display())
                .fault(text, "check it in the floor's picture, and mend the model or the scenario")
        };
        Ok(Imported {
            contents: building.inventory.contents(&self.file.to_string_lossy()).collect(),
            floors: stems.iter().map(|(index, _)| names[*index].clone()).collect(),
            repairs: grave.into_iter().map(fault).collect(),
            picture: folder.join(format!("{}.png", stems[0].1)),
            exits,
            crowds: 1,
            left_to_do: self.check()?,
            list: Some(folder.join(LIST)),
            guesses: guesses.into_iter().map(|(_, text)| text).collect(),
            people: Some(building.parts.iter().filter_map(Part::occupants).sum()),
            changes: revision.map(|_| changes),
            ..Imported::default()
        })
    }

    fn draft(&self, Building { floors, parts, .. }: &Building, names: &[String], stems: &[(usize, String)]) -> String {
        let (model, plans) = (text::file_name(&self.file), text::file_name(&self.plans()));
        let mut draft = Draft::new(model.split('.').next().unwrap_or_default(), None);
        let warnings = Vec::from_iter(parts.iter().filter(|part| part.is_grave).map(|part| describe(part, names)));
        draft.keys([("warnings", (!warnings.is_empty()).then(|| warnings.into()))]);
        draft.comment(&format!(
            "Imported from an IFC model. {plans} has a picture of each floor, and {LIST}.\n\
             Edit freely. Importing a revised model to this file keeps your edits, by each table's `guid`."
        ));
        draft.occupants(parts.iter().any(|part| matches!(part.kind, Kind::Room { .. })));
        for (index, stem) in stems {
            let Floor { name, guid, elevation_m, voids, .. } = &floors[*index];
            draft.table("floors", [("name", Some(name.as_str().into())), ("elevation", Some((*elevation_m).into()))]);
            // With a tolerance, a pane of glass would be taken for a crack in the drawing.
            draft.keys([
                ("file", Some(format!("{plans}/{stem}.wkt").into())),
                ("units", Some("m".into())),
                ("tolerance", Some(0.into())),
            ]);
            let voids = Vec::from_iter(voids.iter().map(|void| area(&void.clone().into())));
            draft.keys([("voids", (!voids.is_empty()).then(|| voids.into())), ("guid", Some(guid.as_str().into()))]);
        }
        if !parts.iter().any(|part| matches!(part.kind, Kind::Exit { .. })) {
            draft.comment(
                "No door leads outdoors. Add the ways out:\n[[exits]]\nfloor = \"...\"\narea = [x0, y0, x1, y1]",
            );
        }
        parts::write(&mut draft, parts, names);
        draft.text
    }

    /// Writes the scenario whole or not at all.
    fn replace_scenario(&self, text: &str) -> Result<()> {
        let partial = self.plans().join(".throng-partial.toml");
        fs::File::create(&partial).and_then(|mut file| file.write_all(text.as_bytes())).writing(&self.to)?;
        fs::rename(&partial, self.to.canonicalize().unwrap_or(self.to.clone())).writing(&self.to)
    }
}
