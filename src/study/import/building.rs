//! Writes the scenario of an IFC model.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::draft::{Draft, area};
use super::findings;
use super::folder::{LIST, stems};
use super::{Import, Imported, parts};
use crate::error::{Place, Result};
use crate::import::ifc;
use crate::import::layout::{Building, Floor, Kind, Part, by_place};
use crate::text;

/// Gives each part a GUID of its own. One that has none, or shares it, is told by its place.
fn tell_apart(Building { floors, parts, .. }: &mut Building) {
    let mut counts = FxHashMap::<_, u32>::default();
    parts
        .iter()
        .filter(|part| !part.is_left_out())
        .for_each(|part| *counts.entry(part.guids[0].clone()).or_default() += 1);
    for part in parts.iter_mut().filter(|part| part.guids[0].is_empty() || counts.get(&part.guids[0]) > Some(&1)) {
        part.guids.insert(0, by_place(&floors[part.floor].guid, part.spot));
    }
}

impl Import {
    pub(super) fn write_building(&self) -> Result<Imported> {
        let has_options = self.tables(Path::new("")).iter().flatten().count() > 1;
        if has_options || self.is_city || self.is_obstacles || self.crs.is_some() {
            let place = Place::whole(self.file.display());
            return Err(place
                .fault("an IFC model says itself what it holds, and in which unit", "give no option but --furniture")
                .into());
        }
        let (mut revision, mut building) = (self.revision()?, ifc::read(&self.file, self.takes_furniture)?);
        tell_apart(&mut building);
        if let Some(revision) = &mut revision {
            let floors = building.floors.iter_mut().map(|floor| ("floors", floor.guid.as_str(), &mut floor.name));
            if !revision.keep_names(floors.chain(parts::named(&mut building.parts))) {
                return Err(revision.stranger().into());
            }
        }
        let Building { floors, parts, inventory } = &building;
        let (names, stems) =
            (Vec::from_iter(floors.iter().map(|floor| floor.name.clone())), stems(floors, revision.as_ref()));
        let fault = |text: String| {
            Place::whole(self.file.display())
                .fault(text, "check it in the floor's picture, and mend the model or the scenario")
        };
        Ok(Imported {
            contents: inventory.contents(&self.file.to_string_lossy()).collect(),
            floors: stems.iter().map(|(index, _)| names[*index].clone()).collect(),
            repairs: findings::guesses(parts, &names, true).into_iter().map(fault).collect(),
            exits: parts.iter().filter(|part| matches!(part.kind, Kind::Exit { .. })).count(),
            crowds: 1,
            people: Some(parts.iter().filter_map(Part::occupants).sum()),
            ..self.write_folder(floors, parts, &self.draft(&building, &names, &stems), revision)?
        })
    }

    fn draft(&self, Building { floors, parts, .. }: &Building, names: &[String], stems: &[(usize, String)]) -> String {
        let (model, plans) = (text::file_name(&self.file), text::file_name(&self.plans()));
        let mut draft = Draft::new(model.split('.').next().unwrap_or_default(), None);
        draft.warnings(parts, names);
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
}
