//! What a caller may change while a run goes on: who is there, where they are bound and how fast, and what is open.

use glam::DVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt::{Excerpt, Sought};
use super::features::facilities::Facilities;
use super::features::guiding::Guiding;
use super::replica::Replica;
use super::run_state::RunState;
use super::simulation::Simulation;
use super::state::{FAR, NOWHERE, REMOVED};
use crate::error::{self, Fault, Place, Result, suggest};
use crate::limits;
use crate::scenario::{Label, Labelled, Thing, named, names};
use crate::scene::{LEAST_TOP_SPEED, NEVER, TOP_SPEED_FACTOR};
use crate::site::lattice::{show, to_metres};

fn cannot_be_sent(place: &Place, person: u32) -> Fault {
    place.fault(
        format!("person {} stands, roams, searches or runs errands", person + 1),
        "remove them, and add them to another crowd",
    )
}

impl Simulation {
    /// Removes people from the simulation at once. They count as having left, but at no exit and with no travel time.
    ///
    /// Nobody can be taken from a queue or a lift. After bad input nobody is removed.
    pub fn remove(&mut self, ids: &[u32]) -> Result<()> {
        let mut excerpt = self.excerpt_of(ids.iter().copied())?;
        let chosen = self.choose(&excerpt, ids, &Place::whole("remove"))?;
        self.release_from_points(&chosen);
        let RunState { world, state, counters, tick, added, .. } = &mut self.replicas[0].run;
        for agent in excerpt.agents.iter_mut().filter(|agent| chosen.binary_search(&agent.person).is_ok()) {
            agent.replica_tag = NOWHERE;
            let stay = state.of_person(agent.person, state.layout.state.stay);
            // At least 1, since a `left_at` of zero would mean that the person has not left.
            state.write(stay.field(|stay| &stay.left_at), &[(*tick).max(1)]);
            state.write(stay.field(|stay| &stay.exit), &[REMOVED]);
            state.write(stay.field(|stay| &stay.walked.low), &[agent.walked]);
            counters.left += 1;
            if world
                .population
                .spawns
                .iter()
                .chain(&*added)
                .nth(agent.person as usize)
                .is_some_and(|spawn| world.waits_for(spawn))
            {
                counters.to_leave -= 1;
                if counters.to_leave == 0 {
                    counters.finished_at = *tick;
                }
            }
        }
        state.set_counter(|counters| &counters.left, counters.left);
        state.set_counter(|counters| &counters.to_leave, counters.to_leave);
        state.set_counter(|counters| &counters.finished_at, counters.finished_at);
        self.go_on_with(excerpt)
    }

    /// Sends people and their companions straight to an exit, skipping any stops that remain on their journey.
    ///
    /// The scene must come from [`Scene::with_goals`](crate::Scene::with_goals), with that exit among
    /// its goals. People in a queue or a lift cannot be sent, nor those who stand, roam, search or run
    /// errands. After bad input nobody is sent.
    pub fn set_goal(&mut self, ids: &[u32], exit: &str) -> Result<()> {
        let (scene, place) = (self.stepper.scene.clone(), Place::whole("set_goal"));
        let goal = scene.spec.spare_goals.iter().position(|goal| *goal == named(exit, &scene.spec.exits)).ok_or_else(
            || match names(&scene.spec.exits) {
                exits if exits.contains(&exit) => place.fault(
                    format!("no route to \"{}\" is planned", error::excerpt(exit)),
                    "name it among the `goals` at the start",
                ),
                exits => place.fault(format!("no exit is named \"{}\"", error::excerpt(exit)), suggest(exit, &exits)),
            },
        )?;
        let (mut excerpt, chosen) = self.with_companions(ids, &place)?;
        let replica = self.lead();
        for &person in &chosen {
            let (spawn, index) =
                (replica.run.spawn(person), excerpt.find(person).expect("they were chosen among these"));
            let stage = spawn
                .class(&scene)
                .filter(|_| spawn.walks())
                .and_then(|class| class.spares.get(goal))
                .ok_or_else(|| cannot_be_sent(&place, person))?;
            let agent = &mut excerpt.agents[index];
            (agent.route_and_type, agent.best) =
                (agent.route_and_type & !0xffff | scene.routing.stages.as_stored(*stage) as u32, FAR);
        }
        if let Some(facilities) = replica.features.get::<Facilities>() {
            chosen.iter().for_each(|&person| facilities.release_from_stop(&replica.run, person));
        }
        self.release_from_points(&chosen);
        self.go_on_with(excerpt)
    }

    /// Sends people and their companions to a point of the floor that they are on, in the plan's coordinates, by the
    /// shortest way. They wait there, several of them round it, and take no exit, until they are sent on or `point_m` is
    /// `None`, which lets them go on with their own journey.
    ///
    /// The scene must come from [`Scene::with_goals`](crate::Scene::with_goals). Those whom [`Self::set_goal`] cannot
    /// send cannot be sent to a point either. After bad input nobody is sent.
    pub fn set_goal_point(&mut self, ids: &[u32], point_m: Option<[f64; 2]>) -> Result<()> {
        let (scene, place) = (self.stepper.scene.clone(), Place::whole("set_goal"));
        let (mut excerpt, chosen) = self.with_companions(ids, &place)?;
        let Replica { run, features, .. } = &mut self.replicas[0];
        let guiding = features.get_mut::<Guiding>().ok_or_else(|| {
            place.fault(
                "nobody can be sent to a point here",
                "make the scene with `Scene::with_goals`, and of no periodic floor",
            )
        })?;
        let (site, barriers, mut all) = (&scene.site, scene.barriers(&run.conditions), Vec::new());
        let (named, mut spots) = (FxHashSet::from_iter(ids.iter().map(|id| id - 1)), FxHashMap::default());
        let (first, companions): (Vec<u32>, Vec<u32>) = chosen.iter().partition(|person| named.contains(person));
        for person in first.into_iter().chain(companions) {
            let index = excerpt.find(person).expect("they were chosen among these");
            let (agent, spawn) = (&mut excerpt.agents[index], run.spawn(person));
            agent.best = FAR;
            let Some(point) = point_m.map(DVec2::from) else { continue };
            let crowd = &scene.spec.crowds[spawn.crowd as usize];
            if !spawn.walks() || crowd.roams || crowd.needs.own_goals {
                return Err(cannot_be_sent(&place, person).into());
            }
            let start = to_metres(agent.position);
            let (floor, label) = (site.atlas.floor_at(start), Label { place: place.clone(), subject: show(point) });
            if !point.abs().cmple(DVec2::splat(limits::COORDINATE)).all() {
                return Err(site.outside(&label, floor).into());
            }
            let goal = site.ground_beside(&Labelled { value: point, label: label.clone() }, floor)?;
            let spot = spots.entry(floor).or_insert_with(|| guiding.spots(&site.walls, goal, &chosen)).next();
            // A spot may lie beyond a shut door, or there may be none left.
            let sent =
                spot.into_iter().chain([goal]).find_map(|end| guiding.plan(run, person, [start, end], &barriers));
            all.push(sent.ok_or_else(|| {
                label.fault(
                    format!("cannot be reached by person {}", person + 1),
                    "give a point of their floor to which a way is open",
                )
            })?);
        }
        all.into_iter().for_each(|sent| guiding.send(run, sent));
        if point_m.is_none() {
            self.release_from_points(&chosen);
        }
        self.go_on_with(excerpt)
    }

    /// Gives people another free speed, in m/s. With 0 they stand still, and with any other after that they set off at once.
    ///
    /// It may be up to 3.8 m/s, or as fast as anyone in the scenario if that is more. After bad input nobody's is changed.
    pub fn set_speed(&mut self, ids: &[u32], speed_mps: f64) -> Result<()> {
        /// Slower people would take hours over a room, and times that are divided by their speed could overflow.
        const SLOWEST_MPS: f64 = 0.01;
        let (place, fastest_mps) =
            (Place::whole("set_speed"), self.scene().ranges.extremes.speed.max(LEAST_TOP_SPEED / TOP_SPEED_FACTOR));
        if speed_mps != 0.0 && !(SLOWEST_MPS..=fastest_mps).contains(&speed_mps) {
            let remedy = format!(
                "give 0, or {SLOWEST_MPS} to {:.1} m/s; for more, give some crowd that `speed`",
                (10.0 * fastest_mps).floor() / 10.0
            );
            return Err(place.fault(format!("{speed_mps} m/s is out of range"), remedy).into());
        }
        let mut excerpt = self.excerpt_of(ids.iter().copied())?;
        for person in self.choose(&excerpt, ids, &place)? {
            let (index, run) = (excerpt.find(person).expect("they were chosen among these"), &self.lead().run);
            let agent = &mut excerpt.agents[index];
            if !run.spawn(person).walks() || (agent.moves_at == NEVER && agent.speed > 0.0) {
                let problem = format!("person {} stands for good, waits in a refuge or has fallen", person + 1);
                return Err(place
                    .fault(problem, "give those who are to walk later a `speed`, and stop them with 0")
                    .into());
            }
            if speed_mps == 0.0 || agent.speed == 0.0 {
                agent.moves_at = if speed_mps == 0.0 { NEVER } else { run.tick };
            }
            agent.speed = speed_mps as f32;
        }
        self.go_on_with(excerpt)
    }

    fn release_from_points(&mut self, people: &[u32]) {
        let Replica { run, features, .. } = &mut self.replicas[0];
        features
            .get_mut::<Guiding>()
            .into_iter()
            .for_each(|guiding| people.iter().for_each(|&person| guiding.release(run, person)));
    }

    /// Reads back people and those of their companions who are inside, and gives their numbers as [`Self::choose`] does.
    fn with_companions(&mut self, ids: &[u32], place: &Place) -> Result<(Excerpt, Vec<u32>)> {
        let population = &self.stepper.scene.clone().population;
        let groups = ids.iter().filter_map(|id| population.spawns.get(id.checked_sub(1)? as usize)?.group);
        let companions = groups.flat_map(|group| population.groups[group as usize].members.clone());
        let excerpt = self.excerpt_of(ids.iter().copied().chain(companions.clone().map(|mate| mate + 1)))?;
        let inside = companions.filter(|&mate| excerpt.find(mate).is_some()).map(|mate| mate + 1);
        let chosen = self.choose(&excerpt, &Vec::from_iter(ids.iter().copied().chain(inside)), place)?;
        Ok((excerpt, chosen))
    }

    /// Opens or shuts an exit or a door, just as an event at this time would.
    pub fn set_open(&mut self, name: &str, is_open: bool) -> Result<()> {
        let (exits, doors) = (&self.scene().spec.exits, &self.scene().spec.building.doors);
        let things = Vec::from_iter(
            named(name, exits).into_iter().map(Thing::Exit).chain(named(name, doors).into_iter().map(Thing::Door)),
        );
        if things.is_empty() {
            let problem = format!("no exit or door is named \"{}\"", error::excerpt(name));
            return Err(Place::whole(if is_open { "open" } else { "shut" })
                .fault(problem, suggest(name, &[names(exits), names(doors)].concat()))
                .into());
        }
        self.switch(&things, is_open)
    }

    pub(crate) fn switch(&mut self, things: &[Thing], is_open: bool) -> Result<()> {
        self.catch_up()?;
        self.stepper.gpu.clone().guarded(|| {
            self.attend(|replica| {
                replica.switch(things, is_open);
                Ok(())
            })
        })
    }

    /// The person numbers for `ids`, ascending. Fails if any of the people is absent, or is in a queue or a lift.
    fn choose(&self, excerpt: &Excerpt, ids: &[u32], place: &Place) -> Result<Vec<u32>> {
        let Replica { run, features, .. } = self.lead();
        let facilities = features.get::<Facilities>().filter(|facilities| facilities.may_hold_people());
        let records = (facilities.is_some() && excerpt.is_everyone()).then(|| run.person_records()).transpose()?;
        let is_held = |person: u32| match (facilities, &records) {
            (None, _) => Ok(false),
            (Some(facilities), Some(records)) => Ok(facilities.holds(records.of(person))),
            (Some(facilities), None) => {
                run.state.read_records(person..person + 1).map(|own| facilities.holds(own.of(0)))
            }
        };
        let person = |&id: &u32| -> Result<u32> {
            let person = id.checked_sub(1).filter(|&person| excerpt.find(person).is_some());
            let person = person.ok_or_else(|| {
                place.fault(format!("nobody with the id {id} is inside"), "give the ids of those who are there now")
            })?;
            if is_held(person)? {
                let problem = format!("person {id} is in a queue or a lift");
                return Err(place.fault(problem, "step on until they are through").into());
            }
            Ok(person)
        };
        let mut people = ids.iter().map(person).collect::<Result<Vec<_>, _>>()?;
        people.sort_unstable();
        people.dedup();
        Ok(people)
    }

    fn excerpt_of(&mut self, ids: impl Iterator<Item = u32>) -> Result<Excerpt> {
        self.catch_up()?;
        self.excerpt(&Vec::from_iter(ids.map(|id| Sought::person(id.wrapping_sub(1)))))
    }

    fn go_on_with(&mut self, excerpt: Excerpt) -> Result<()> {
        self.stepper.gpu.clone().attempt(|| self.write_back(excerpt))
    }
}
