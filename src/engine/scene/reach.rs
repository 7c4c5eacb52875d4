//! Whether a route leads on from a point, and if not, why.

use geo::Intersects;
use glam::DVec2;

use super::Scene;
use super::legs::Leg;
use crate::error::{Fault, Findings, excerpt, rounded};
use crate::random::{Purpose, Random};
use crate::route::Route;
use crate::scenario::Label;
use crate::site::geometry::coord;

/// Goals that a message names.
const MOST_NAMED: usize = 10;
/// Spots of a stop that are tried.
const PROBES: usize = 20;

impl Scene {
    /// With everything open.
    pub(super) fn leads(&self, route: usize, point: DVec2) -> bool {
        self.fields[route].leads_from(&self.tiles, self.site.walls.step_clear(point, self.legs.routes[route].radius))
    }

    pub(super) fn unreachable(&self, route: usize, label: &Label, spot: DVec2, whence: &str) -> Fault {
        let (site, Route { goals, radius, means }) = (&self.site, &self.legs.routes[route]);
        if site.ring.is_some() {
            let problem = format!("cannot get round the periodic floor from {whence}");
            return label.fault(problem, format!("leave a way over {} m wide from end to end", rounded(2.0 * radius)));
        }
        let all: Vec<_> = self.exits.iter().chain(&self.stops).collect();
        let names: Vec<_> =
            goals.iter().take(MOST_NAMED).map(|&goal| format!("\"{}\"", excerpt(&all[goal].name))).collect();
        let more = if goals.len() > names.len() { " or any other" } else { "" };
        let kind = if goals[0] < self.exits.len() { "the exit " } else { "" };
        let problem = format!("cannot reach {kind}{}{more} from {whence}", names.join(" or "));
        let inside = |goal: usize| coord(all[goal].shape.triangles[0].0.into_iter().sum::<DVec2>() / 3.0);
        let piece = site.ground.shape.iter().find(|piece| piece.intersects(&coord(spot)));
        let is_on_one_piece = piece.is_some_and(|piece| goals.iter().any(|&goal| piece.intersects(&inside(goal))));
        let narrow = format!("too narrow for a body {} m wide", rounded(2.0 * radius));
        let (cause, remedy) = if !means.takes_steps {
            (
                format!("every way has steps, or is {narrow}"),
                "add a ramp or a lift, or start those in wheelchairs elsewhere",
            )
        } else if !self.surfaces.is_empty() {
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

    /// Refuses a stop from which a journey cannot go on.
    pub(super) fn check_journeys(&self, findings: &Findings) {
        let mut is_blamed = vec![false; self.stops.len()];
        let mut check = |stop: usize, route: usize| {
            let mut random = Random::new(0, 0, Purpose::Probes);
            let spots = [(); PROBES].map(|()| self.stops[stop].shape.draw(&mut random));
            if !spots.iter().any(|&spot| self.leads(route, spot)) && !std::mem::replace(&mut is_blamed[stop], true) {
                let label = &self.spec.stops[stop].label;
                let label = Label { subject: format!("whoever comes to {}", label.subject), ..label.clone() };
                findings.refuse(self.unreachable(route, &label, spots[0], "there"));
            }
        };
        for &leg in &self.legs.legs {
            if let Leg::ToStop { stop, next, .. } = leg {
                self.legs.routes_of(next).into_iter().for_each(|route| check(stop, route));
            }
        }
    }
}
