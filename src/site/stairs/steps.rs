//! Stairs that are laid step by step, and so may wind.

use geo::{BooleanOps, MultiPolygon};
use glam::DVec2;

use super::flight::{Flight, LEAST_WIDTH};
use crate::error::{Fault, rounded};
use crate::geometry::{Segment, polygon};
use crate::scenario::Label;
use crate::site::lattice::Origin;
use crate::site::{Region, outline};

/// A step that is deeper than this all across is a landing, in m.
const DEEPEST_TREAD: f64 = 0.75;
/// The least depth of a step at its wider end, in m.
const SHALLOWEST_TREAD: f64 = 0.1;
/// The depth of the tread that is taken from a landing, where only one riser leads onto it or off it, in m.
const LONE_TREAD: f64 = 0.2;
/// How far a step's edge may lie from the landing that it leads onto or off, in m.
pub const LANDING_PLAY: f64 = 0.05;
/// The least angle through which stairs wind, in radians. Ends that are nearer are a full turn further apart.
const LEAST_TURN: f64 = std::f64::consts::FRAC_PI_4;

/// A flight with the landing that follows it, if any.
pub type Leg = (Flight, Option<Region>);

/// The edges of `risers` steps that wind from `bottom` to `top` about `newel`.
pub fn wind([bottom, top]: [Segment; 2], newel: DVec2, is_leftward: bool, risers: u32) -> Vec<Segment> {
    let outwards = |edge: Segment| if edge.a.distance(newel) < edge.b.distance(newel) { edge } else { edge.reversed() };
    let [bottom, top] = [bottom, top].map(|edge| outwards(edge).moved(-newel));
    let sense = if is_leftward { 1.0 } else { -1.0 };
    let turn = (sense * bottom.middle().angle_to(top.middle()) - LEAST_TURN).rem_euclid(std::f64::consts::TAU);
    let turn = sense * (turn + LEAST_TURN);
    let edge = |riser: u32| {
        let share = f64::from(riser) / f64::from(risers - 1);
        let [from_bottom, from_top] = [share, share - 1.0].map(|share| DVec2::from_angle(share * turn));
        let end = |low: DVec2, high: DVec2| newel + from_bottom.rotate(low).lerp(from_top.rotate(high), share);
        Segment { a: end(bottom.a, top.a), b: end(bottom.b, top.b) }
    };
    (0..risers).map(edge).collect()
}

/// The same flights, each cut into its treads.
pub fn cut_up(legs: Vec<Leg>) -> Vec<Leg> {
    let treads = |(flight, mut landing): Leg| {
        let count = flight.usual_treads();
        (1..=count).map(move |tread| {
            let [foot, head] = [tread - 1, tread].map(|edge| flight.across(f64::from(edge) / f64::from(count)));
            (Flight { foot, head }, landing.take_if(|_| tread == count))
        })
    };
    legs.into_iter().flat_map(treads).collect()
}

/// The treads between the front edges of all steps, from the bottom up, with each landing between the two edges that
/// touch it.
pub fn lay(edges: &[Segment], landings: Vec<Region>, origin: Origin, label: &Label) -> Result<Vec<Leg>, Fault> {
    let mut between = vec![None; edges.len() - 1];
    for landing in landings {
        let reach = |&gap: &usize| landing.distance(edges[gap].middle()).max(landing.distance(edges[gap + 1].middle()));
        let free = (0..between.len()).filter(|&gap| between[gap].is_none() && reach(&gap) <= LANDING_PLAY);
        let Some(gap) = free.min_by(|a, b| reach(a).total_cmp(&reach(b))) else {
            let problem = format!("has a landing at {} between no two steps", origin.show(landing.bounds().centre()));
            return Err(label.fault(problem, "let it touch the edge of the step onto it, and of the next"));
        };
        between[gap] = Some(landing);
    }
    let edges = Vec::from_iter((0..edges.len()).map(|index| facing_up(edges, &between, index)));
    let mut legs = Vec::<Leg>::new();
    for (gap, landing) in between.into_iter().enumerate() {
        let (foot, head) = (edges[gap], edges[gap + 1]);
        let landing = match landing {
            Some(landing) => landing,
            None => {
                let tread = Flight { foot, head };
                let fault = |problem: String| {
                    let remedy = "list the front edge of each step from the bottom up, and give each turn of over 90 \
                                  degrees as a landing";
                    label.fault(format!("has a step at {} {problem}", origin.show(foot.middle())), remedy)
                };
                let depths = check(tread).map_err(fault)?;
                if depths[0].min(depths[1]) <= DEEPEST_TREAD {
                    legs.push((tread, None));
                    continue;
                }
                tread.region()
            }
        };
        let mut taken = Vec::new();
        if legs.last().is_none_or(|(_, landing)| landing.is_some()) {
            taken.push(Flight { foot, head: foot.moved(LONE_TREAD * foot.normal()) });
            legs.push((taken[0], None));
        }
        let last = (gap + 2 == edges.len()).then(|| Flight { foot: head.moved(-LONE_TREAD * head.normal()), head });
        let treads: MultiPolygon = taken.into_iter().chain(last).map(Flight::outline).collect();
        let onto = legs.len() - 1;
        legs[onto].1 = Region::new(outline::snapped(&landing.shape.difference(&outline::union(treads))));
        legs.extend(last.map(|tread| (tread, None)));
    }
    Ok(legs)
}

/// An edge, turned so that the way up is on its left.
fn facing_up(edges: &[Segment], landings: &[Option<Region>], index: usize) -> Segment {
    let edge = edges[index];
    // Whether what lies between two edges is on this edge's left.
    let is_left = |gap: usize, other: usize| match &landings[gap] {
        Some(landing) => {
            let [left, right] = [1.0, -1.0].map(|side| edge.middle() + side * 3.0 * LANDING_PLAY * edge.normal());
            landing.distance(left) < landing.distance(right)
        }
        None => edge.side(edges[other].middle()) > 0.0,
    };
    // A tread tells better than a landing, which may reach under the steps.
    let looks_back =
        index == landings.len() || (index > 0 && landings[index].is_some() && landings[index - 1].is_none());
    let faces_up = if looks_back { !is_left(index - 1, index - 1) } else { is_left(index, index + 1) };
    if faces_up { edge } else { edge.reversed() }
}

/// A tread's depth at each of its ends, in m, or what is wrong with it.
fn check(tread: Flight) -> Result<[f64; 2], String> {
    let Flight { foot, head } = tread;
    let (width_m, depths) =
        (foot.along().length().min(head.along().length()), [head.a, head.b].map(|end| foot.ahead(end)));
    let crosses_itself = outline::self_crossing(&polygon([foot.a, foot.b, head.b, head.a])).is_some();
    if width_m < LEAST_WIDTH {
        Err(format!("that is {} m wide, and the least is {LEAST_WIDTH}", rounded(width_m)))
    } else if crosses_itself || head.side(foot.middle()) >= 0.0 || foot.normal().dot(head.normal()) < -0.05 {
        Err("that does not lead on to the next".into())
    } else if depths[0].max(depths[1]) < SHALLOWEST_TREAD {
        Err(format!("that is {} m deep", rounded(depths[0].max(depths[1]))))
    } else {
        Ok(depths)
    }
}
