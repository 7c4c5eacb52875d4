//! Putting people in from the host: at the start, and on the caller's request.

use std::ops::Range;

use glam::DVec2;
use rayon::prelude::*;

use super::excerpt::{Excerpt, Sought};
use super::replica::Replica;
use super::simulation::Simulation;
use super::state::{AS_PLACED, Agent, Buffers, Newcomers, PersonRecords, Region, StateBuffer};
use crate::error::{Diagnostics, Fault, Place, Result, suggest};
use crate::limits;
use crate::scenario::{Label, Labelled};
use crate::scene::{FARTHEST_MOVE, Ground, LEAST_SEPARATION, NEVER, Occupancy, SpawnRecord};
use crate::site::lattice::{show, to_metres};

/// What [`Simulation::add`] did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Added {
    /// The new people's ids, in the order of their positions.
    pub ids: Range<u32>,
    /// Warnings about people who were moved off a wall or off someone else's spot.
    pub warnings: Vec<Fault>,
}

impl Simulation {
    /// Adds people of one of the scenario's crowds, now, at positions in the plan's coordinates. They join no group.
    ///
    /// A crowd with `count = 0` serves as a kind of person to add. After bad input nobody is added.
    /// For up to 64 people, only those around them are read back, except when the buffers must double.
    pub fn add(&mut self, crowd: &str, positions_m: &[[f64; 2]]) -> Result<Added> {
        self.catch_up()?;
        let scene = self.stepper.scene.clone();
        let whole = Label { place: Place::whole("Simulation::add"), subject: "the list of positions".into() };
        let names: Vec<_> = scene.population.crowds.iter().map(|crowd| crowd.name.as_str()).collect();
        let unknown = || whole.place.fault(format!("no crowd is named \"{crowd}\""), suggest(crowd, &names));
        let ground = Ground { world: &scene, crowd: names.iter().position(|name| *name == crowd).ok_or_else(unknown)? };
        let first = self.lead().run.head_count() as u32;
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
        let mut people: Vec<_> =
            SpawnRecord::draw_all(&scene, vec![ground.crowd; total - first as usize], first).collect();
        let diagnostics = Diagnostics::default();
        let mut excerpt = None;
        if ground.put(&mut people, &given, &whole, &diagnostics) {
            let around = excerpt.insert(self.agents_around(&people, total)?);
            ground.separate(&mut people, &given, &mut self.occupancy(around, positions_m.len()), &diagnostics);
        }
        let ((people, mut excerpt), warnings) = diagnostics.conclude(excerpt.map(|excerpt| (people, excerpt)))?;
        self.replicas[0].features.add_people(&scene, first, &people)?;

        self.stepper.gpu.clone().guarded(|| {
            self.make_room(total as u32)?;
            let replica = &mut self.replicas[0];
            insert(replica, &mut excerpt.agents, first, &people, &vec![true; people.len()]);
            replica.run.added.extend(people);
            self.write_back(excerpt);
            Ok(())
        })?;
        Ok(Added { ids: first + 1..total as u32 + 1, warnings })
    }

    /// Reads back the agents that could be in the way of newcomers, who bring the run to `total` people.
    fn agents_around(&mut self, people: &[SpawnRecord], total: usize) -> Result<Excerpt> {
        if total > self.lead().run.state.layout.run.capacity as usize {
            return self.everyone();
        }
        let contact_m = 2.0 * self.scene().ranges.largest_radius + 0.01;
        let circles = |range_m| Vec::from_iter(people.iter().map(|person| Sought::circle(person.position, range_m)));
        let touching = self.excerpt(&circles(contact_m))?;
        let mut taken = self.occupancy(&touching, people.len());
        let can_stay = people.iter().all(|person| {
            let is_free = taken.is_free(to_metres(person.position), person.radius, LEAST_SEPARATION);
            taken.insert(to_metres(person.position), person.radius);
            is_free
        });
        if can_stay || touching.is_everyone() {
            Ok(touching)
        } else {
            self.excerpt(&circles(FARTHEST_MOVE + contact_m))
        }
    }

    /// The spots that the excerpt's people take, with room for `more` people.
    fn occupancy(&self, excerpt: &Excerpt, more: usize) -> Occupancy {
        let mut taken = Occupancy::new(excerpt.agents.len() + more, self.scene().ranges.largest_radius);
        let inside = excerpt.agents.iter().filter(|agent| !agent.has_left());
        inside.for_each(|agent| taken.insert(to_metres(agent.position), agent.radius));
        taken
    }

    /// Makes the buffers hold `people` people in all. A lone run's buffers grow in large steps, if the device allows.
    fn make_room(&mut self, people: u32) -> Result<()> {
        let Self { stepper, replicas, .. } = self;
        let Replica { scene, run, features, .. } = &mut replicas[0];
        if people > run.state.layout.run.capacity {
            let mut grow = |capacity| {
                stepper.grow(features.lay_out(scene, capacity, stepper.has_maps, Buffers::first_free_word(1)))
            };
            grow(people.next_power_of_two()).or_else(|_| grow(people))?;
            run.state = StateBuffer::new(&stepper.gpu, &stepper.buffers, 0);
        }
        Ok(())
    }

    /// Puts in the people who are there at the start.
    pub(super) fn place_people(&mut self) {
        let mut agents = Vec::new();
        for replica in &mut self.replicas {
            replica.features.iter().for_each(|feature| feature.start(&replica.run));
            let scene = replica.scene.clone();
            let mut is_present = vec![true; scene.population.spawns.len()];
            scene.population.arrivals.iter().for_each(|arrival| is_present[arrival.person as usize] = false);
            insert(replica, &mut agents, 0, &scene.population.spawns, &is_present);
        }
        self.put_in_place(&agents);
    }

    /// Replaces all agents, and works out their intents.
    pub(super) fn put_in_place(&mut self, agents: &[Agent]) {
        self.stepper.placed = self.replicas.iter().map(|replica| replica.run.placed).sum();
        self.stepper.replace_agents(agents);
        self.orient_placed();
    }

    pub(super) fn orient_placed(&mut self) {
        self.call(|_| AS_PLACED);
        self.stepper.reorient();
    }
}

/// Writes the records of new people, whose numbers begin with `first`. Those who enter now, as `are_present` says, are
/// also added to `agents`.
fn insert(
    Replica { run, features, .. }: &mut Replica,
    agents: &mut Vec<Agent>,
    first: u32,
    people: &[SpawnRecord],
    are_present: &[bool],
) {
    let layout = &run.state.layout;
    let mut newcomers = Newcomers { first, people, are_present, records: PersonRecords::zeroed(layout, people.len()) };
    features.iter().for_each(|feature| feature.fill_records(run, &mut newcomers));
    let present = Vec::from_iter((0..people.len() as u32).filter(|&index| are_present[index as usize]));
    present.iter().for_each(|&index| newcomers.records.get_mut(index, layout.state.stay).entered_at = run.tick + 1);
    agents.par_extend(present.par_iter().map(|&index| Agent {
        replica_tag: run.state.replica_tag,
        ..Agent::entering(&run.world, &people[index as usize], first + index, run.tick)
    }));
    run.placed += present.len() as u32;
    run.state.write(Region::new(layout.person_record(first) as u32, 0), &newcomers.records.words);
    run.counters.to_leave += people.iter().filter(|spawn| run.world.waits_for(spawn)).count() as u32;
    if run.counters.to_leave > 0 {
        run.counters.finished_at = NEVER;
    }
    run.state.set_counter(|counters| &counters.to_leave, run.counters.to_leave);
    run.state.set_counter(|counters| &counters.finished_at, run.counters.finished_at);
}
