//! Picks the openings that are worth offering to the people of one route, from straight-line distances alone.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use glam::DVec2;

use super::openings::{Kind, Opening};
use crate::route::field::Route;

/// An opening from which a route's goal can be reached without turning straight back.
#[derive(Debug, Clone, Copy)]
pub struct Candidate {
    pub opening: usize,
    /// A lower bound on the distance from the opening to the goal, in m.
    pub onward_m: f64,
    /// The middle of the opening that most likely comes next.
    pub towards: DVec2,
}

/// The route's candidates, in the order of their `onward_m`. `entering` lists the openings that lead into each area.
pub fn candidates(openings: &[Opening], entering: &[Vec<usize>], route: &Route) -> Vec<Candidate> {
    let is_goal = |opening: &Opening| match opening.kind {
        Kind::Doorway { goal, .. } | Kind::Ground { goal } => route.goals.binary_search(&goal).is_ok(),
        Kind::Cabin { .. } | Kind::Crossing { .. } => false,
    };
    let flights = flights_to_goal(openings, entering, is_goal);
    let takes_lifts = route.means.takes_lifts || !route.means.access.takes_steps;
    let is_last = |opening: &Opening| match opening.kind {
        Kind::Cabin { .. } => takes_lifts || flights[opening.area as usize] == u32::MAX,
        _ => is_goal(opening),
    };
    // People do not climb away from their goal to get round a queue.
    let is_sensible = |opening: &Opening| match opening.kind {
        Kind::Crossing { beyond, is_stairs: true, .. } => flights[beyond as usize] <= flights[opening.area as usize],
        _ => true,
    };

    let mut best = vec![(f64::INFINITY, DVec2::ZERO); openings.len()];
    let (mut queue, mut found) = (BinaryHeap::new(), Vec::new());
    for index in (0..openings.len()).filter(|&index| is_last(&openings[index])) {
        best[index].0 = 0.0;
        queue.push(Reverse((0, index)));
    }
    // Distances are never negative, so their bits are in the same order as they are.
    while let Some(Reverse((bits, index))) = queue.pop() {
        let ((onward_m, towards), next) = (best[index], &openings[index]);
        if bits != onward_m.to_bits() {
            continue;
        }
        found.push(Candidate { opening: index, onward_m, towards });
        for &earlier in &entering[next.area as usize] {
            let opening = &openings[earlier];
            let by_next_m = next.bounds.distance(opening.outlet()) + onward_m;
            let fits = opening.width_m > 2.0 * route.radius;
            if by_next_m < best[earlier].0 && next.beyond() != Some(opening.area) && fits && is_sensible(opening) {
                best[earlier] = (by_next_m, next.bounds.centre());
                queue.push(Reverse((by_next_m.to_bits(), earlier)));
            }
        }
    }
    found
}

/// For each area, the fewest stairs on a way to a goal. `u32::MAX` where there is no way on foot.
fn flights_to_goal(openings: &[Opening], entering: &[Vec<usize>], is_goal: impl Fn(&Opening) -> bool) -> Vec<u32> {
    let mut flights = vec![u32::MAX; entering.len()];
    let mut open = VecDeque::from_iter(openings.iter().filter(|opening| is_goal(opening)).map(|last| (last.area, 0)));
    while let Some((area, count)) = open.pop_front() {
        if count < flights[area as usize] {
            flights[area as usize] = count;
            for opening in entering[area as usize].iter().map(|&index| &openings[index]) {
                match opening.kind {
                    Kind::Crossing { is_stairs: true, .. } => open.push_back((opening.area, count + 1)),
                    _ => open.push_front((opening.area, count)),
                }
            }
        }
    }
    flights
}
