//! Writes the scenario of a plan file. A CAD drawing of a building is written as an IFC model is, and can be revised.

use std::path::Path;

use geo::{BooleanOps, MultiPolygon};

use super::draft::{self, Draft, storey_guid};
use super::furnishing::Furnishing;
use super::revision::Revision;
use super::{Import, Imported, findings, parts};
use crate::error::{Place, Result};
use crate::geometry::{Rectangle, polygon};
use crate::import::layout::Part;
use crate::import::storeys::DrawnStorey;
use crate::import::{Note, Plan, Role, drawn};
use crate::report::{Command, OutputFile};
use crate::site::outline;

/// The width of the open ground that is added round a plan that has only obstacles, in m.
const MARGIN: f64 = 10.0;

impl Import {
    pub(super) fn write_plan(&self, folder: &Path) -> Result<Imported> {
        let (tables, mut projection, mut revision) = (self.tables(folder), self.projection()?, self.revision()?);
        let mut reading = self.read(&tables, &mut projection)?;
        revision.iter_mut().for_each(|revision| keep_titles(&mut reading.storeys, revision));
        let open = self.is_obstacles.then(|| {
            Rectangle::around(reading.plans[0].drawing.bounds().grown(MARGIN).corners().map(glam::DVec2::round))
        });
        let grounds = reading.floors().map(|plans| ground_of(plans, open)).collect::<Result<Vec<_>, _>>();
        let (fault, grounds) = (grounds.clone().err(), grounds.unwrap_or_default());
        let (furnishings, storeys) = (reading.furnishings(&grounds), &reading.storeys);
        let mut inventories = Vec::from_iter(reading.plans.iter().map(|plan| plan.drawing.inventory.clone()));
        let mut exits = Vec::from_iter(furnishings.iter().map(|floor| floor.exits(&mut inventories[0])));
        let sheets = furnishings.iter().filter(|floor| floor.drawing.is_linework).map(Furnishing::sheet);
        let mut found = drawn::parts(&Vec::from_iter(sheets));
        if let Some(revision) = revision.as_mut().filter(|_| fault.is_none()) {
            let exits = exits.iter_mut().flatten().filter_map(|exit| exit.named());
            if !revision.keep_names(exits.chain(parts::named(&mut found))) {
                let problem = "this scenario is of another plan: no exit, door or room is where it was";
                return Err(Place::whole(self.to.display()).fault(problem, "choose another name with --to").into());
            }
        }
        let picture = self.to.with_extension("plan.png");
        OutputFile::claim(&picture, Command::Import, &[])?.write(reading.picture(&furnishings, fault.as_ref()))?;

        let listed = furnishings.iter().zip(&exits).enumerate().filter(|(_, (floor, _))| floor.drawing.is_linework);
        let listed = listed.flat_map(|(index, (floor, exits))| floor.listed(index, exits));
        let listed = Vec::from_iter(listed.chain(found.iter().cloned()));
        let is_building = !listed.iter().all(Part::is_left_out);
        let floors = Vec::from_iter(storeys.iter().map(draft::floor_name));
        let mut draft =
            Draft::new(&self.file.file_stem().unwrap_or_default().to_string_lossy(), projection.name.as_deref());
        let people = found.iter().filter_map(Part::occupants).reduce(|sum, own| sum + own);
        draft.warnings(&found, &floors);
        draft.occupants(people.is_some());
        if storeys.is_empty() {
            draft.floor(&tables, open);
            draft.keys([("guid", is_building.then(|| storey_guid(None).into()))]);
        } else {
            draft.storeys(&tables[0], storeys)
        }
        let counts =
            furnishings.iter().zip(&exits).map(|(floor, exits)| floor.write(exits, &mut draft, &mut inventories[0]));
        let [exits, crowds] = counts.fold([0, people.is_some().into()], |sum, own| [sum[0] + own[0], sum[1] + own[1]]);
        parts::write(&mut draft, &found, &floors);
        findings::count(&found, &mut inventories[0]);
        let lowest = furnishings.iter().find(|floor| floor.storey.is_none_or(|storey| storey.level == 0));
        lowest.into_iter().for_each(|floor| floor.hint(&mut draft, [exits, crowds]));
        for cut_out in inventories.iter_mut().skip(usize::from(!self.is_obstacles)) {
            cut_out.change(|_, fate| (fate == Role::Walkable.taken()).then_some(Role::Obstacle.taken()));
        }
        let mut written = match fault {
            Some(note) => Imported { fault: Some(note.fault), ..Imported::default() },
            None if is_building => {
                let floors = Vec::from_iter(furnishings.iter().map(Furnishing::floor));
                self.write_folder(&floors, &listed, &draft.text, revision)?
            }
            None => Imported { left_to_do: self.save(&draft.text)?, ..Imported::default() },
        };
        written.guesses.splice(..0, findings::guesses(&listed, &floors, true));
        let repairs = reading.repairs().map(|note| note.fault.clone()).collect();
        Ok(Imported {
            contents: self.contents(&inventories),
            floors,
            people,
            repairs,
            picture,
            exits,
            crowds,
            ..written
        })
    }
}

/// Gives the storeys the names that they have in the scenario.
fn keep_titles(storeys: &mut [DrawnStorey], revision: &mut Revision) {
    let mut named = Vec::from_iter(storeys.iter().map(|storey| (storey_guid(Some(storey)), draft::floor_name(storey))));
    revision.keep_names(named.iter_mut().map(|(guid, name)| ("floors", guid.as_str(), name)));
    storeys.iter_mut().zip(named).for_each(|(storey, (_, name))| storey.title = Some(name));
}

/// A floor's ground: the rectangle `open`, or else the first plan's ground, with the remaining plans cut out of it.
fn ground_of(plans: &[Plan], open: Option<Rectangle>) -> Result<MultiPolygon, Note> {
    let own = plans.iter().map(|plan| plan.ground.clone().map(|ground| outline::union(ground.pieces)));
    let all = open.map(|open| Ok(polygon(open.corners()).into())).into_iter().chain(own);
    all.reduce(|ground, solid| Ok(ground?.difference(&solid?))).expect("there is a plan")
}
