//! Whether a route's goal can be reached from a point, and if not, why.

use std::collections::BTreeMap;

use geo::{Area, BooleanOps, Buffer, Distance, Euclidean, Intersects, Point};
use glam::DVec2;

use super::World;
use super::stages::Stage;
use crate::error::{Diagnostics, Fault, excerpt, rounded};
use crate::geometry::coord;
use crate::random::{Purpose, Random};
use crate::route::field::Route;
use crate::scenario::Label;
use crate::site::lattice::to_metres;
use crate::site::{Doorway, Region};

/// The most goals that a fault's message names.
const MOST_NAMED: usize = 10;
/// The number of random spots in a service or a place from which the journey's next route is tested.
const PROBES: usize = 20;
/// The most starting positions that are checked among the people who share one journey.
const MOST_STARTS: usize = 1000;

impl World {
    /// Whether a route's goal can be reached from a point, with all exits, doors, stairs, lifts and zones open.
    pub(crate) fn leads(&self, route: usize, point: DVec2) -> bool {
        self.field(route)
            .leads_from(&self.tiles, self.site.walls.step_clear(point, self.routing.stages.routes[route].radius))
    }

    pub(super) fn unreachable(&self, route: usize, label: &Label, spot: DVec2, whence: &str) -> Fault {
        let (site, Route { goals, radius, means }) = (&self.site, &self.routing.stages.routes[route]);
        if site.periodic.is_some() {
            let problem = format!("cannot get round the periodic floor from {whence}");
            return label.fault(problem, format!("leave a way over {} m wide from end to end", rounded(2.0 * radius)));
        }
        let all: Vec<_> = self.elements.exits.iter().chain(&self.elements.stops).collect();
        let names: Vec<_> =
            goals.iter().take(MOST_NAMED).map(|&goal| format!("\"{}\"", excerpt(&all[goal].name))).collect();
        let more = if goals.len() > names.len() { " or any other" } else { "" };
        let kind = if goals[0] < self.elements.exits.len() { "the exit " } else { "" };
        let problem = format!("cannot reach {kind}{}{more} from {whence}", names.join(" or "));
        let inside = |goal: usize| coord(all[goal].shape.triangles[0].0.into_iter().sum::<DVec2>() / 3.0);
        let piece = site.ground.shape.iter().find(|piece| piece.intersects(&coord(spot)));
        let is_on_one_piece = piece.is_some_and(|piece| goals.iter().any(|&goal| piece.intersects(&inside(goal))));
        let narrow = format!("too narrow for a body {} m wide", rounded(2.0 * radius));
        let widest_m =
            |goal: usize| self.elements.ways_out.get(goal)?.doorways.iter().map(Doorway::width_m).reduce(f64::max);
        let widest_m = goals.iter().map(|&goal| widest_m(goal)).try_fold(0.0, |most, width_m| Some(width_m?.max(most)));
        let (cause, remedy) = if let Some(width_m) = widest_m.filter(|&width_m| width_m <= 2.0 * radius + 1e-3) {
            (
                format!("its opening of {} m is {narrow}", rounded(width_m)),
                "draw the exit as long as its door is wide, or leave out the widest `profile`",
            )
        } else if let Some(lift) = self.lift_in_the_way(spot, *radius) {
            (
                format!("the lift \"{}\" stands across the way, and nobody walks through a cabin", excerpt(lift)),
                "move the lift aside, into a shaft of its own or against a wall",
            )
        } else if means.access.takes_steps && means.access.barred != 0 {
            (
                format!("every way is barred to their profile, or is {narrow}"),
                "check each `barred_to`, or add a way or [[refuges]]",
            )
        } else if means.access.barred != 0 {
            (
                format!("every way has steps, is barred to their profile, or is {narrow}"),
                "check each `barred_to`, or add a ramp, a lift, [[refuges]] or a crowd that `helps`",
            )
        } else if !means.access.takes_steps {
            (
                format!("every way has steps, or is {narrow}"),
                "add a ramp, a lift, [[refuges]] or a crowd that `helps`, or start those in wheelchairs elsewhere",
            )
        } else if !self.elements.surfaces.is_empty() {
            (
                format!("every way is walled off, runs the other way, or is {narrow}"),
                "add stairs, a lift or an exit, or start them elsewhere",
            )
        } else if is_on_one_piece {
            (
                format!("the way is {narrow}"),
                "widen the gap, lower the `radius` or leave out the widest `profile`, or start them elsewhere",
            )
        } else {
            ("walls cut it off".into(), "open a door in the plan, add an exit there, or start them elsewhere")
        };
        label.fault(format!("{problem}: {cause}"), remedy)
    }

    /// The name of a lift whose cabin cuts the ground at `spot` off from other ground of the same floor, for a body of
    /// this radius.
    fn lift_in_the_way(&self, spot: DVec2, radius: f64) -> Option<&str> {
        let floor = self.site.atlas.floor_at(spot);
        let is_across = |cabin: &Region| {
            let reach = cabin.shape.buffer(2.0 * radius);
            let beside = self.site.floors[floor].level.shape.difference(&reach);
            let rim = reach.buffer(0.01);
            let sides =
                Vec::from_iter(beside.iter().filter(|piece| piece.intersects(&rim) && piece.unsigned_area() > 0.1));
            sides.len() > 1 && sides.iter().any(|piece| Euclidean.distance(*piece, &Point(coord(spot))) <= 2.0 * radius)
        };
        let lift =
            self.site.lifts.iter().find(|lift| lift.shape.iter().any(|(on, cabin)| *on == floor && is_across(cabin)));
        lift.map(|lift| lift.name.as_str())
    }

    /// Refuses a stop that someone can come to, and from which their journey cannot go on.
    pub(super) fn check_journeys(&self, diagnostics: &Diagnostics) {
        let leads = |route: usize, spots: &[DVec2]| spots.iter().any(|&spot| self.leads(route, spot));
        let spots_of = |stop: usize| {
            let mut random = Random::new(0, 0, Purpose::Probes);
            [(); PROBES].map(|()| self.elements.stops[stop].shape.draw(&mut random))
        };
        let dead_end = |stop: usize, next: usize| {
            // Those who stay in their seats go on by a route with no goals.
            let routes = self.routing.stages.routes_of(next).into_iter();
            routes
                .filter(|&route| !self.routing.stages.routes[route].goals.is_empty())
                .find(|&route| !leads(route, &spots_of(stop)))
        };
        // Finding who can reach each stop needs a route field for each desk, so it is skipped unless some stop is a
        // dead end.
        if !self
            .routing
            .stages
            .stages
            .iter()
            .any(|stage| matches!(*stage, Stage::ToStop { stop, next, .. } if dead_end(stop, next).is_some()))
        {
            return;
        }
        let mut starts = BTreeMap::<usize, Vec<DVec2>>::new();
        for spawn in self.population.spawns.iter().filter(|_| self.routing.has_journeys) {
            let spots = spawn.class(self).map(|class| starts.entry(class.stage).or_default());
            spots
                .into_iter()
                .filter(|spots| spots.len() < MOST_STARTS)
                .for_each(|spots| spots.push(to_metres(spawn.position)));
        }
        let (mut open, mut is_seen) = (Vec::from_iter(starts), vec![false; self.routing.stages.stages.len()]);
        let mut is_blamed = vec![false; self.elements.stops.len()];
        while let Some((stage, from)) = open.pop() {
            match self.routing.stages.stages[stage] {
                Stage::ByShare { first, count, .. } | Stage::ByQueue { first, count, .. } => {
                    open.extend((first..first + count).map(|option| (option, from.clone())));
                }
                Stage::ToStop { route, stop, next }
                    if leads(route, &from) && !std::mem::replace(&mut is_seen[stage], true) =>
                {
                    let spots = spots_of(stop);
                    if let Some(route) = dead_end(stop, next).filter(|_| !std::mem::replace(&mut is_blamed[stop], true))
                    {
                        let label = &self.spec.stops[stop].label;
                        let label = Label { subject: format!("whoever comes to {}", label.subject), ..label.clone() };
                        diagnostics.refuse(self.unreachable(route, &label, spots[0], "there"));
                    }
                    open.push((next, spots.into()));
                }
                Stage::ToStop { .. } | Stage::ToExit { .. } => {}
            }
        }
    }
}
