//! Putting people in from the host: at the start, and on the caller's request.

use std::ops::Range;

use glam::DVec2;

use super::body::Body;
use super::clock::NEVER;
use super::ledger::{ENTERED_AT, FINISHED_AT, TO_LEAVE};
use super::machine::Machine;
use super::scene::{Entrant, Ground, Occupancy};
use super::simulation::Simulation;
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
    /// Adds people of one of the scenario's crowds, now, at positions in the plan's coordinates.
    ///
    /// A crowd with `count = 0` serves as a kind of person to add. After bad input nobody is added.
    /// Each call reads everyone back to find free spots, so add many people at once.
    pub fn add(&mut self, crowd: &str, positions_m: &[[f64; 2]]) -> Result<Added> {
        let scene = self.machine.scene.clone();
        let whole = Label { place: Place::whole("Simulation::add"), subject: "the list of positions".into() };
        let names: Vec<_> = scene.crowds.iter().map(|crowd| crowd.name.as_str()).collect();
        let unknown = || whole.place.fault(format!("no crowd is named \"{crowd}\""), suggest(crowd, &names));
        let ground = Ground { scene: &scene, crowd: names.iter().position(|name| *name == crowd).ok_or_else(unknown)? };
        let first = (scene.entrants.len() + self.added.len()) as u32;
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
        let (bodies, findings) = (self.bodies()?, Findings::default());
        if ground.put(&mut people, &given, &whole, &findings) {
            let mut taken = Occupancy::new(bodies.len() + people.len(), scene.ranges.largest_radius);
            bodies.iter().for_each(|body| taken.insert(to_metres(body.position), body.radius));
            ground.separate(&mut people, &given, &mut taken, &findings);
        }
        let (people, warnings) = findings.conclude(Some(people))?;

        self.machine.gpu.clone().guarded(|| {
            self.machine.reserve(total as u32)?;
            self.insert(bodies, first, &people, |_| true);
            Ok(())
        })?;
        self.added.extend(people);
        self.stuck.clear();
        self.be_patient_from(self.tick);
        Ok(Added { ids: first + 1..total as u32 + 1, warnings })
    }

    /// Enters new people in the books, and puts those who are present at once beside `bodies`.
    pub(super) fn insert(
        &mut self,
        mut bodies: Vec<Body>,
        first: u32,
        people: &[Entrant],
        is_present: impl Fn(u32) -> bool,
    ) {
        let Machine { gpu, scene, buffers, placed, .. } = &mut self.machine;
        let words = buffers.layout.person_words as usize;
        let mut records = vec![0; people.len() * words];
        for (person, entrant) in (first..).zip(people).filter(|&(person, _)| is_present(person)) {
            records[(person - first) as usize * words + ENTERED_AT as usize] = self.tick + 1;
            bodies.push(entrant.body(scene, person, self.tick));
            *placed += 1;
        }
        gpu.write(&buffers.ledger, buffers.layout.person_record(first), &records);
        self.counters.to_leave += people.iter().filter(|entrant| entrant.walks()).count() as u32;
        if self.counters.to_leave > 0 {
            self.counters.finished_at = NEVER;
        }
        buffers.set_counter(gpu, TO_LEAVE, self.counters.to_leave);
        buffers.set_counter(gpu, FINISHED_AT, self.counters.finished_at);
        self.machine.replace_bodies(&bodies);
        self.machine.reorient(0);
    }
}
