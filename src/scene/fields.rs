//! The fields of a scene's routes, each solved when it is first needed.

use std::sync::{Arc, OnceLock};

use geo::IsConvex;
use rayon::prelude::*;

use super::World;
use super::stages::Stages;
use crate::route::field::{Field, Goal, Mesh, Planner, Route, Terrain};
use crate::route::ways::{ExitLimit, LiftLimit, Limits, WIDE_OPENING, WayFields, Ways};
use crate::scenario::Conditions;

/// The time that one person takes to step into a lift and, later, out of it, in s.
const TRANSFER_S: f64 = 2.0;

/// The scene's routes, and the network of tile nodes on which their route fields are solved.
#[derive(Clone)]
pub struct Routing {
    pub mesh: Arc<Mesh>,
    pub terrain: Arc<Terrain>,
    pub stages: Stages,
    /// Whether anyone does more than follow one route to an exit.
    pub has_journeys: bool,
    /// The field of each route, with all exits, doors, stairs, lifts and zones open. A field to a single desk is not
    /// solved until a run needs it, since checking a scenario seldom does.
    fields: Arc<[OnceLock<Arc<Field>>]>,
    pub ways: Arc<Ways>,
    /// The fields of each route's ways, with everything open. Only a run needs them.
    way_fields: Arc<OnceLock<Vec<Arc<WayFields>>>>,
}

impl Routing {
    pub fn new(mesh: Mesh, terrain: Terrain, stages: Stages) -> Self {
        Self {
            mesh: mesh.into(),
            terrain: terrain.into(),
            has_journeys: stages.has_journeys(),
            fields: stages.routes.iter().map(|_| OnceLock::new()).collect(),
            ways: Arc::default(),
            way_fields: Arc::default(),
            stages,
        }
    }
}

impl World {
    /// Whether other people could change a route. With convex ground and one goal, everyone walks straight to it, unless
    /// it is a door so wide that a crowd should fan out over it.
    pub(crate) fn has_choice(&self, route: &Route) -> bool {
        let has_corner =
            self.site.ground.shape.iter().any(|piece| !(piece.interiors().is_empty() && piece.exterior().is_convex()));
        let has_links = self.site.stairs.len() + self.site.lifts.len() > 1;
        let ways_out = route.goals.iter().filter_map(|&goal| self.elements.ways_out.get(goal));
        let mut doorways = ways_out.flat_map(|way| &way.doorways).enumerate();
        let has_ends =
            route.goals.len() > 1 || doorways.any(|(index, doorway)| index > 0 || doorway.width_m() >= WIDE_OPENING);
        route.means.avoids_jams && self.site.periodic.is_none() && (has_ends || has_corner || has_links)
    }

    /// Finds the ways among which people choose. People on shortest routes get ways too, by which they are counted in
    /// the queues that others weigh.
    pub(super) fn plan_ways(&self) -> Ways {
        let Stages { routes, walked, .. } = &self.routing.stages;
        if !routes.iter().any(|route| self.has_choice(route)) {
            return Ways::default();
        }
        let building = &self.spec.building;
        let exits = self.elements.ways_out.iter().zip(&self.spec.exits);
        let lifts = building.lifts.iter().map(|lift| LiftLimit {
            load: lift.capacity,
            handling_s: 4.0 * lift.door_s + TRANSFER_S * f64::from(lift.capacity),
        });
        let limits = Limits {
            doors: self.elements.doors.iter().map(|door| door.shape).collect(),
            door_flows: building.doors.iter().map(|door| door.gate.max_flow_per_s).collect(),
            exits: exits
                .map(|(way, exit)| ExitLimit { width_m: way.width_m, max_flow_per_s: exit.gate.max_flow_per_s })
                .collect(),
            lifts: lifts.collect(),
        };
        let routes =
            Vec::from_iter(routes.iter().enumerate().map(|(index, route)| walked.contains(&index).then_some(route)));
        self.with_planner(&self.all_open(), |planner| Ways::new(planner, &limits, &routes))
    }

    /// The fields of each route's ways, with all exits, doors, stairs, lifts and zones open.
    pub(crate) fn way_fields(&self) -> &[Arc<WayFields>] {
        if self.routing.way_fields.get().is_none() {
            let routes = Vec::from_iter(self.routing.stages.routes.iter().cloned().enumerate());
            drop(self.routing.way_fields.set(self.solve_ways(&routes, &self.fields(), &self.all_open())));
        }
        self.routing.way_fields.get().expect("they have been solved")
    }

    /// The field of a route, with all exits, doors, stairs, lifts and zones open.
    pub(crate) fn field(&self, route: usize) -> &Arc<Field> {
        self.routing.fields[route].get().unwrap_or_else(|| {
            self.solve_fields([route]);
            self.routing.fields[route].get().expect("it has been solved")
        })
    }

    /// The fields of all routes, with all exits, doors, stairs, lifts and zones open.
    pub(crate) fn fields(&self) -> Vec<Arc<Field>> {
        self.solve_fields(0..self.routing.fields.len());
        (0..self.routing.fields.len()).map(|route| self.field(route).clone()).collect()
    }

    /// Solves the fields of `routes` that are not yet solved. Two threads may both solve one field: waiting for the
    /// other thread could deadlock, since rayon may have handed the waiting thread part of that work.
    pub(super) fn solve_fields(&self, routes: impl IntoIterator<Item = usize>) {
        let missing = Vec::from_iter(routes.into_iter().filter(|&route| self.routing.fields[route].get().is_none()));
        let routes = Vec::from_iter(missing.iter().map(|&route| self.routing.stages.routes[route].clone()));
        let solved = self.solve(&routes, &self.all_open());
        missing.into_iter().zip(solved).for_each(|(route, field)| drop(self.routing.fields[route].set(field)));
    }

    pub(super) fn all_open(&self) -> Conditions {
        Conditions::at_start(&self.spec).all_open()
    }

    pub(crate) fn solve(&self, routes: &[Route], conditions: &Conditions) -> Vec<Arc<Field>> {
        self.with_planner(conditions, |planner| routes.par_iter().map(|route| planner.solve(route).into()).collect())
    }

    /// Solves the ways of some routes, each given with its index. `fields` are those routes' own fields.
    pub(crate) fn solve_ways(
        &self,
        routes: &[(usize, Route)],
        fields: &[Arc<Field>],
        conditions: &Conditions,
    ) -> Vec<Arc<WayFields>> {
        self.with_planner(conditions, |planner| {
            let solve = |((index, route), field): (&(usize, Route), &Arc<Field>)| {
                self.routing.ways.solve(planner, *index, route, field).into()
            };
            routes.par_iter().zip(fields).map(solve).collect()
        })
    }

    fn with_planner<T>(&self, conditions: &Conditions, plan: impl FnOnce(Planner<'_>) -> T) -> T {
        let exits =
            self.elements.ways_out.iter().map(|way| Goal { ground: way.ground.as_ref(), doorways: &way.doorways });
        let goals: Vec<Goal<'_>> = match &self.site.periodic {
            Some(periodic) => periodic.ends.iter().map(Goal::from).collect(),
            None => exits
                .chain(self.elements.stops.iter().chain(&self.elements.refuges).map(|stop| Goal::from(&stop.shape)))
                .chain(self.elements.entrances.iter().map(|class| Goal { ground: class.as_ref(), doorways: &[] }))
                .collect(),
        };
        let (Self { site, tiles, routing: Routing { mesh, terrain, .. }, .. }, obstruction) =
            (self, &self.obstruction(conditions));
        plan(Planner { site, tiles, mesh, goals: &goals, terrain, obstruction })
    }
}
