//! Putting people in from the host: at the start, and on the caller's request.

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use super::body::Body;
use super::clock::NEVER;
use super::ledger::{AS_PLACED, ENTERED_AT, FINISHED_AT, TO_LEAVE};
use super::replica::{Books, Replica};
use super::scene::{Entrant, Ground, Occupancy};
use super::simulation::Simulation;
use super::{errands, exposure, groups};
use crate::error::{Fault, Findings, Place, Result, suggest};
use crate::limits;
use crate::scenario::{Label, Labelled};
use crate::site::lattice::{show, to_metres};

/// What [`Simulation::add`] did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Added {
    /// The new people's ids, in the order of their positions.
    pub ids: Range<u32>,
    /// Says so if some were moved off a wall or off someone's spot.
    pub warnings: Vec<Fault>,
}

impl Simulation {
    /// Adds people of one of the scenario's crowds, now, at positions in the plan's coordinates. They join no group.
    ///
    /// A crowd with `count = 0` serves as a kind of person to add. After bad input nobody is added.
    /// Each call reads everyone back to find free spots, so add many people at once.
    pub fn add(&mut self, crowd: &str, positions_m: &[[f64; 2]]) -> Result<Added> {
        let scene = self.machine.scene.clone();
        let whole = Label { place: Place::whole("Simulation::add"), subject: "the list of positions".into() };
        let names: Vec<_> = scene.crowds.iter().map(|crowd| crowd.name.as_str()).collect();
        let unknown = || whole.place.fault(format!("no crowd is named \"{crowd}\""), suggest(crowd, &names));
        let ground = Ground { scene: &scene, crowd: names.iter().position(|name| *name == crowd).ok_or_else(unknown)? };
        let first = (scene.entrants.len() + self.lead().added.len()) as u32;
        let total = first as usize + positions_m.len();
        if total > limits::PEOPLE as usize {
            return Err(whole
                .fault(format!("brings the run to {total} people"), format!("the limit is {}", limits::PEOPLE))
                .into());
        }

        let label = |point| Label { subject: format!("the position {}", show(point)), ..whole.clone() };
        let given: Vec<_> = positions_m
            .iter()
            .map(|&point| DVec2::from(point))
            .map(|value| Labelled { value, label: label(value) })
            .collect();
        let mut people: Vec<_> = Entrant::draw_all(&scene, ground.crowd, first..total as u32).collect();
        let (mut bodies, findings) = (self.all_bodies()?, Findings::default());
        if ground.put(&mut people, &given, &whole, &findings) {
            let mut taken = Occupancy::new(bodies.len() + people.len(), scene.ranges.largest_radius);
            bodies
                .iter()
                .filter(|body| !body.has_left())
                .for_each(|body| taken.insert(to_metres(body.position), body.radius));
            ground.separate(&mut people, &given, &mut taken, &findings);
        }
        let (people, warnings) = findings.conclude(Some(people))?;
        let tours = scene.plan_tours(first, &people)?;

        self.machine.gpu.clone().guarded(|| {
            self.machine.reserve(total as u32)?;
            let replica = &mut self.replicas[0];
            replica.books = Books::new(&self.machine, 0);
            replica.added_tours.extend(tours);
            replica.insert(&mut bodies, first, &people, |_| true);
            replica.added.extend(people);
            replica.stuck.clear();
            replica.be_patient_from(replica.tick);
            self.put_in_place(&bodies);
            Ok(())
        })?;
        Ok(Added { ids: first + 1..total as u32 + 1, warnings })
    }

    /// Those who are there at the start.
    pub(super) fn place_people(&mut self) {
        let mut bodies = Vec::new();
        for replica in &mut self.replicas {
            let scene = replica.scene.clone();
            let mut is_present = vec![true; scene.entrants.len()];
            scene.arrivals.iter().for_each(|arrival| is_present[arrival.person as usize] = false);
            replica.insert(&mut bodies, 0, &scene.entrants, |person| is_present[person as usize]);
        }
        self.put_in_place(&bodies);
    }

    /// Replaces all bodies, and works out their intents.
    pub(super) fn put_in_place(&mut self, bodies: &[Body]) {
        self.machine.placed = self.replicas.iter().map(|replica| replica.placed).sum();
        self.machine.replace_bodies(bodies);
        self.call(|_| AS_PLACED);
        self.machine.reorient();
    }
}

impl Replica {
    /// With what groups, errands and exposure need to know of each.
    fn new_records(&self, first: u32, people: &[Entrant], is_present: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
        let (scene, layout) = (&*self.scene, &self.books.layout);
        let mut records = vec![0; people.len() * layout.person_words as usize];
        if layout.group_state == layout.person_words {
            return records;
        }
        let (barriers, has_groups) = (scene.barriers(&self.conditions), scene.spec.has_groups());
        records.par_chunks_mut(layout.person_words as usize).enumerate().for_each(|(index, record)| {
            let (person, entrant) = (first + index as u32, &people[index]);
            if has_groups {
                groups::prepare(&mut record[layout.group_state as usize..], scene, entrant);
            }
            if scene.planner.is_some() {
                let words = &mut record[layout.errand_state as usize..];
                errands::prepare(words, scene, (entrant, self.tour(person)), &barriers, is_present(person));
            }
            if scene.spec.has_exposure() {
                exposure::prepare(&mut record[layout.exposure_state as usize..], entrant);
            }
        });
        records
    }

    /// Enters new people in the books, and adds those who are present at once to `bodies`.
    fn insert(
        &mut self,
        bodies: &mut Vec<Body>,
        first: u32,
        people: &[Entrant],
        is_present: impl Fn(u32) -> bool + Sync,
    ) {
        let mut records = self.new_records(first, people, &is_present);
        let Self { scene, books, placed, .. } = self;
        let words = books.layout.person_words as usize;
        for (person, entrant) in (first..).zip(people).filter(|&(person, _)| is_present(person)) {
            records[(person - first) as usize * words + ENTERED_AT as usize] = self.tick + 1;
            bodies.push(Body { space: books.space, ..entrant.body(scene, person, self.tick) });
            *placed += 1;
        }
        books.write(books.layout.person_record(first) as u32, &records);
        self.counters.to_leave += people.iter().filter(|entrant| scene.waits_for(entrant)).count() as u32;
        if self.counters.to_leave > 0 {
            self.counters.finished_at = NEVER;
        }
        books.set_counter(TO_LEAVE, self.counters.to_leave);
        books.set_counter(FINISHED_AT, self.counters.finished_at);
    }
}
