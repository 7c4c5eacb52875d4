//! Decides whom each helper fetches, and moves each pair on from one task to the next.

use glam::{DVec2, UVec2};

use super::itinerary::{Itineraries, WayPoint};
use super::state::{CARRYING, FETCH_POINTS, FETCHING, GOING_OUT, HANDING_OVER, HelpState, NO_TASK, PREPARING};
use crate::engine::run_state::RunState;
use crate::random::{Purpose, Random};
use crate::route::navmesh::Navigator;
use crate::scene::NEVER;
use crate::site::lattice::{to_metres, to_units};

/// A helper can make someone ready from this distance between their centres, in m.
const REACH_M: f64 = 1.5;
/// In choosing whom to fetch, a metre of height counts as this many on the level.
const HEIGHT_FACTOR: f64 = 5.0;
/// The way is planned afresh if the person to fetch has moved by this share of their distance from the helper.
const STRAYED: f64 = 0.3;

pub struct Dispatch<'a> {
    pub run: &'a RunState,
    pub navigator: &'a Navigator,
    /// The number of the person whose state each one is.
    pub people: &'a [u32],
    pub states: &'a mut [HelpState],
}

impl Dispatch<'_> {
    fn is_active(&self, index: usize) -> bool {
        let HelpState { seen_at, has_fallen, .. } = self.states[index];
        seen_at == self.run.tick && seen_at != 0 && has_fallen == 0
    }

    fn position(&self, index: usize) -> DVec2 {
        to_metres(self.states[index].position)
    }

    fn crowd(&self, index: usize) -> usize {
        self.run.spawn(self.people[index]).crowd as usize
    }

    /// Whether someone cannot get out alone, and this helper could take them somewhere better.
    fn can_help(&self, helper: usize, client: usize) -> bool {
        let (RunState { world, fields, .. }, state) = (self.run, &self.states[client]);
        let spawn = self.run.spawn(self.people[client]);
        let spot = world.site.walls.step_clear(self.position(client), spawn.radius.into());
        let leads = |route: &usize| fields[*route].leads_from(&world.tiles, spot);
        let is_stranded =
            state.is_bedridden != 0 || spawn.class(world).is_some_and(|class| !class.routes.iter().any(leads));
        let is_in_refuge = state.moves_at == NEVER;
        world.population.crowds[self.crowd(helper)].carrying.as_ref().is_some_and(|carrying| {
            let to_refuge = || state.is_bedridden != 0 && !is_in_refuge && carrying.refuge_routes.iter().any(leads);
            self.is_active(client) && (is_stranded || is_in_refuge) && (leads(&carrying.route) || to_refuge())
        })
    }

    fn distance_m(&self, helper: usize, client: usize) -> f64 {
        let (site, ends) = (&self.run.world.site, [helper, client].map(|index| self.position(index)));
        let [from_m, to_m] = ends.map(|end| site.floors[site.atlas.floor_at(end)].elevation_m);
        site.atlas.stacked(ends[0]).distance(site.atlas.stacked(ends[1])) + HEIGHT_FACTOR * (from_m - to_m).abs()
    }

    /// Gives a helper way-points to someone. Returns false if there is no way.
    fn lead(&mut self, helper: usize, client: usize) -> bool {
        let RunState { world, conditions, events_done, .. } = self.run;
        let goal =
            world.site.walls.step_clear(self.position(client), self.run.spawn(self.people[helper]).radius.into());
        let way = Itineraries { world, navigator: self.navigator, conditions }.between(self.position(helper), goal);
        let Some(way) = way else { return false };
        let (target, way): (UVec2, &[WayPoint]) =
            (self.states[client].position, &way[..way.len().min(FETCH_POINTS as usize)]);
        let own = &mut self.states[helper];
        own.points.iter_mut().zip(way).for_each(|(point, &(spot, _))| *point = to_units(spot));
        own.portals = (0..).zip(way).map(|(bit, &(_, is_behind))| u32::from(is_behind) << bit).sum();
        (own.cursor, own.filled, own.target, own.planned_after) = (0, way.len() as u32, target, *events_done as u32);
        true
    }

    fn is_way_stale(&self, helper: usize, client: usize) -> bool {
        let (own, site) = (&self.states[helper], &self.run.world.site);
        let Some(&next) = own.points[..own.filled as usize].get(own.cursor as usize) else { return true };
        // A way-point behind a portal is hidden by it, so the one before stands in for it.
        let next =
            to_metres(if own.portals >> own.cursor & 1 != 0 { own.points[own.cursor as usize - 1] } else { next });
        own.planned_after as usize != self.run.events_done
            || site.walls.hide(self.position(helper), next)
            || to_metres(own.target).distance(self.position(client)) > STRAYED * self.distance_m(helper, client)
    }

    fn part(&mut self, helper: usize, client: usize) {
        for index in [helper, client] {
            (self.states[index].task, self.states[index].partner) = (NO_TASK, 0);
        }
    }

    fn fetch(&mut self, helper: usize, client: usize) {
        let (RunState { world, tick, .. }, ends) = (self.run, [helper, client].map(|index| self.position(index)));
        let is_there = ends[0].distance(ends[1]) <= REACH_M && !world.site.walls.hide(ends[0], ends[1]);
        if is_there && self.states[client].is_standing != 0 {
            let help = world.spec.crowds[self.crowd(helper)].helps.as_ref().expect("a helper's crowd helps");
            let time_s =
                help.preparation_s.draw(&mut Random::new(world.seed, self.people[client], Purpose::Preparation));
            self.states[helper].ready_at = tick + world.clock.ticks(time_s);
            (self.states[helper].task, self.states[client].task) = (PREPARING, PREPARING);
        } else if self.is_way_stale(helper, client) && !self.lead(helper, client) {
            self.part(helper, client);
        }
    }

    /// Takes a helper who has a partner one task further, if it is time.
    fn carry_on(&mut self, helper: usize, client: usize) {
        match self.states[helper].task {
            CARRYING => {
                self.states[helper].drop = self.states[client].drop;
                if !self.is_active(client) || self.states[client].moves_at == NEVER {
                    self.part(helper, client);
                    (self.states[helper].task, self.states[client].is_taken) = (HANDING_OVER, 0);
                }
            }
            _ if !self.is_active(helper) || !self.can_help(helper, client) => self.part(helper, client),
            FETCHING => self.fetch(helper, client),
            _ if self.run.tick >= self.states[helper].ready_at => {
                let (crowd, drop) = (self.crowd(helper) as u32, self.states[helper].position);
                for index in [helper, client] {
                    self.states[index] = HelpState { task: CARRYING, crowd, drop, ..self.states[index] };
                }
            }
            _ => {}
        }
    }

    /// Sends a helper to the nearest person whom nobody deals with, or else out.
    fn assign(&mut self, helper: usize) {
        let is_free = |&client: &usize| self.states[client].is_helper == 0 && self.states[client].partner == 0;
        let mut clients =
            Vec::from_iter((0..self.states.len()).filter(is_free).filter(|&client| self.can_help(helper, client)));
        clients.sort_by(|&a, &b| self.distance_m(helper, a).total_cmp(&self.distance_m(helper, b)));
        let client = clients.into_iter().find(|&client| self.lead(helper, client));
        self.states[helper].task = if client.is_some() { FETCHING } else { GOING_OUT };
        if let Some(client) = client {
            (self.states[helper].partner, self.states[client].partner) = (client as u32 + 1, helper as u32 + 1);
        }
    }

    pub fn run(&mut self) {
        for helper in 0..self.states.len() {
            let HelpState { is_helper, partner, moves_at, .. } = self.states[helper];
            if let Some(client) = (partner as usize).checked_sub(1).filter(|_| is_helper != 0) {
                self.carry_on(helper, client);
            } else if is_helper != 0 && self.is_active(helper) && moves_at <= self.run.tick {
                self.assign(helper);
            }
        }
    }
}
