//! What a caller may change while a run goes on: who is there, where they are bound, and what is open.

use super::body::{Body, FAR};
use super::facilities::{OWN_WORDS, SINCE};
use super::layout::waits_word;
use super::ledger::{EXIT, FINISHED_AT, FIRST_CROSSINGS, LEFT, LEFT_AT, TO_LEAVE, WALKED};
use super::simulation::Simulation;
use crate::error::{Fault, Place, Result, excerpt, suggest};
use crate::scenario::{Thing, named, names};

/// In place of the exit of someone whom the caller took out.
pub(super) const REMOVED: u32 = u32::MAX;
/// Of a person's own words in `shaders/engine/facilities.wgsl`: those that a queue or a lift counts on.
const HELD: [usize; 3] = [0, 2, 3];

impl Simulation {
    /// Takes people out, now. They count among those who have left, but at no exit and with no travel time.
    ///
    /// Nobody can be taken from a queue or a lift. After bad input nobody is removed.
    pub fn remove(&mut self, ids: &[u32]) -> Result<()> {
        let mut bodies = self.all_bodies()?;
        let chosen = self.choose(&bodies, ids, &Place::whole("remove"))?;
        let replica = &mut self.replicas[0];
        for body in bodies.extract_if(.., |body| chosen.binary_search(&body.person).is_ok()) {
            let record = replica.books.layout.person_record(body.person) as u32;
            // Zero would mean that they are still there.
            for (word, value) in [(LEFT_AT, replica.tick.max(1)), (EXIT, REMOVED), (WALKED, body.walked)] {
                replica.books.write(record + word, &[value]);
            }
            replica.counters.left += 1;
            if replica.scene.waits_for(replica.entrant(body.person)) {
                replica.counters.to_leave -= 1;
                if replica.counters.to_leave == 0 {
                    replica.counters.finished_at = replica.tick;
                }
            }
        }
        let counters = replica.counters;
        for (word, value) in [(LEFT, counters.left), (TO_LEAVE, counters.to_leave), (FINISHED_AT, counters.finished_at)]
        {
            replica.books.set_counter(word, value);
        }
        self.go_on_with(&bodies)
    }

    /// Sends people and their companions straight to an exit, past any stops that they have left.
    ///
    /// The scene must come from [`Scene::with_goals`](crate::Scene::with_goals), with that exit among them. Those in a queue or a
    /// lift cannot be sent, nor those who stand, roam, search or run errands. After bad input nobody is.
    pub fn set_goal(&mut self, ids: &[u32], exit: &str) -> Result<()> {
        let (scene, place, mut bodies) = (self.machine.scene.clone(), Place::whole("set_goal"), self.all_bodies()?);
        let goal = scene.spec.spare_goals.iter().position(|goal| *goal == named(exit, &scene.spec.exits)).ok_or_else(
            || match names(&scene.spec.exits) {
                exits if exits.contains(&exit) => place.fault(
                    format!("no route to \"{}\" is planned", excerpt(exit)),
                    "name it among the `goals` at the start",
                ),
                exits => place.fault(format!("no exit is named \"{}\"", excerpt(exit)), suggest(exit, &exits)),
            },
        )?;
        let groups = ids.iter().filter_map(|id| scene.entrants.get(id.checked_sub(1)? as usize)?.group);
        let companions = groups
            .flat_map(|group| scene.groups[group as usize].members.clone())
            .filter(|&mate| find(&bodies, mate).is_some());
        let chosen =
            self.choose(&bodies, &Vec::from_iter(ids.iter().copied().chain(companions.map(|mate| mate + 1))), &place)?;
        let replica = self.lead();
        for &person in &chosen {
            let (entrant, index) =
                (replica.entrant(person), find(&bodies, person).expect("they were chosen among these"));
            let leg =
                entrant.class(&scene).filter(|_| entrant.walks()).and_then(|class| class.spares.get(goal)).ok_or_else(
                    || {
                        place.fault(
                            format!("person {} stands, roams, searches or runs errands", person + 1),
                            "remove them, and add them to another crowd",
                        )
                    },
                )?;
            let body = &mut bodies[index];
            (body.route_and_role, body.best) = (body.route_and_role & !0xffff | scene.legs.as_stored(*leg) as u32, FAR);
        }
        if let Some(own) = self.own_words() {
            chosen.iter().for_each(|&person| {
                replica.books.write(replica.books.layout.person_record(person) as u32 + own + SINCE, &[0])
            });
        }
        self.go_on_with(&bodies)
    }

    /// Opens or shuts an exit or a door, just as an event at this time would.
    pub fn set_open(&mut self, name: &str, is_open: bool) -> Result<()> {
        let (exits, doors) = (&self.scene().spec.exits, &self.scene().spec.building.doors);
        let things = Vec::from_iter(
            named(name, exits).into_iter().map(Thing::Exit).chain(named(name, doors).into_iter().map(Thing::Door)),
        );
        if things.is_empty() {
            let problem = format!("no exit or door is named \"{}\"", excerpt(name));
            return Err(Place::whole(if is_open { "open" } else { "shut" })
                .fault(problem, suggest(name, &[names(exits), names(doors)].concat()))
                .into());
        }
        self.switch(&things, is_open)
    }

    pub(crate) fn switch(&mut self, things: &[Thing], is_open: bool) -> Result<()> {
        self.machine.gpu.clone().guarded(|| {
            self.attend(|replica| {
                replica.switch(things, is_open);
                Ok(())
            })
        })
    }

    /// Where they begin in a person's record, if the scene needs any.
    fn own_words(&self) -> Option<u32> {
        let first = FIRST_CROSSINGS + self.scene().counted_lines().count() as u32;
        (waits_word(self.scene()) == first + OWN_WORDS).then_some(first)
    }

    /// Their numbers, ascending, if all are there and free.
    fn choose(&self, bodies: &[Body], ids: &[u32], place: &Place) -> Result<Vec<u32>> {
        let (layout, own) = (&self.lead().books.layout, self.own_words());
        let records = own.map(|_| self.lead().person_records()).transpose()?.unwrap_or_default();
        let person = |&id: &u32| -> Result<u32, Fault> {
            let person = id.checked_sub(1).filter(|&person| find(bodies, person).is_some());
            let person = person.ok_or_else(|| {
                place.fault(format!("nobody with the id {id} is inside"), "give the ids of those who are there now")
            })?;
            let is_held = |own: u32| {
                HELD.iter()
                    .any(|word| records[person as usize * layout.person_words as usize + own as usize + word] != 0)
            };
            match own.is_some_and(is_held) {
                true => {
                    Err(place.fault(format!("person {id} is in a queue or a lift"), "step on until they are through"))
                }
                false => Ok(person),
            }
        };
        let mut people = ids.iter().map(person).collect::<Result<Vec<_>, _>>()?;
        people.sort_unstable();
        people.dedup();
        Ok(people)
    }

    fn go_on_with(&mut self, bodies: &[Body]) -> Result<()> {
        let replica = &mut self.replicas[0];
        replica.stuck.clear();
        replica.be_patient_from(replica.tick);
        self.machine.gpu.clone().attempt(|| self.put_in_place(bodies))
    }
}

fn find(bodies: &[Body], person: u32) -> Option<usize> {
    bodies.binary_search_by_key(&person, |body| body.person).ok().filter(|&index| !bodies[index].has_left())
}
