//! Routes along a town's streets: from building to building, and from anywhere to safety.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::limits;
use crate::scenario::city::Mode;
use crate::site::geometry::Rectangle;
use crate::site::town::{Link, Streets, Town};

/// A route is a run of links that ends in `END`. Those taken by bicycle or by car have the bit `RIDDEN`.
pub const END: u32 = u32::MAX;
pub const RIDDEN: u32 = 1 << 31;
/// To fetch or to leave a vehicle, by mode, in s. It only weighs in the choice of a route.
const CHANGE_S: [f32; 3] = [0.0, 20.0, 45.0];
/// Steps are walked at this share of the speed.
pub const ON_STEPS: f64 = 0.5;
/// How many times its length a road that is closed to walkers seems to someone who flees.
const CLOSED: f64 = 1e3;
/// The parts of a trip: the walk to the vehicle, the ride, and the walk from it or all the way.
const BEFORE: usize = 0;
const ABOARD: usize = 1;
const AFTER: usize = 2;

/// Between two premises. Those to one end by one mode sort together.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trip {
    pub to: u32,
    pub mode: Mode,
    pub from: u32,
}

#[derive(Default)]
pub struct Routes {
    pub entries: Vec<u32>,
    /// Where each trip's begins.
    pub starts: Vec<u32>,
}

/// By node, the links that lead to it.
struct Approaches {
    starts: Vec<u32>,
    /// Each with the node that it comes from, and its cost by each mode, which is infinite if that may not use it.
    links: Vec<(u32, u32, [f32; 3])>,
}

impl Approaches {
    fn new(streets: &Streets, costs: impl Fn(&Link) -> [f64; 3]) -> Self {
        let mut links = Vec::from_iter((0..).zip(&streets.links));
        links.sort_by_key(|(_, link)| link.to);
        let starts =
            (0..=streets.nodes.len() as u32).map(|node| links.partition_point(|(_, link)| link.to < node) as u32);
        let costed = links.iter().map(|&(index, link)| (index, link.from, costs(link).map(|cost| cost as f32)));
        Self { starts: starts.collect(), links: costed.collect() }
    }

    fn of(&self, node: usize) -> &[(u32, u32, [f32; 3])] {
        &self.links[self.starts[node] as usize..self.starts[node + 1] as usize]
    }
}

fn seconds(streets: &Streets, link: &Link, [foot, bicycle, car]: [f64; 3]) -> [f64; 3] {
    let (street, length_m) = (link.street, streets.length_m(link));
    let at = |speed: f64, may: bool| if may { length_m / speed } else { f64::INFINITY };
    let on_foot =
        at(if street.is_steps { ON_STEPS * foot } else { foot }, link.is_walked()) * street.reluctance.unwrap_or(1.0);
    [
        link.ride.map_or(on_foot, |ride| ride.headway_s / 2.0 + ride.takes_s),
        at(bicycle.min(street.limit_m_per_s), street.cycles[0]),
        at(car.min(street.limit_m_per_s), street.lanes[0] > 0),
    ]
}

/// A search backwards from where routes end. Its states are `3 * node + part`.
struct Search {
    costs: Vec<f32>,
    /// By state, the entry that leaves it, or `END` for a change of vehicle or the goal; and the state after that.
    onward: Vec<(u32, u32)>,
    is_settled: Vec<bool>,
    touched: Vec<u32>,
    /// The bits of numbers that are not negative sort as those do.
    front: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Search {
    fn new(nodes: usize) -> Self {
        let (costs, onward, is_settled) =
            (vec![f32::INFINITY; 3 * nodes], vec![(END, END); 3 * nodes], vec![false; 3 * nodes]);
        Self { costs, onward, is_settled, touched: Vec::new(), front: BinaryHeap::new() }
    }

    fn reset(&mut self) {
        self.front.clear();
        for state in self.touched.drain(..) {
            (self.costs[state as usize], self.is_settled[state as usize]) = (f32::INFINITY, false);
        }
    }

    /// `ahead` is the least that the rest of the way can cost.
    fn offer(&mut self, state: usize, cost: f32, onward: (u32, u32), ahead: impl FnOnce() -> f32) {
        if cost < self.costs[state] && !self.is_settled[state] {
            (self.costs[state], self.onward[state]) = (cost, onward);
            self.touched.push(state as u32);
            self.front.push(Reverse(((cost + ahead()).to_bits(), state as u32)));
        }
    }

    fn settle(&mut self) -> Option<usize> {
        loop {
            let Reverse((_, state)) = self.front.pop()?;
            if !std::mem::replace(&mut self.is_settled[state as usize], true) {
                return Some(state as usize);
            }
        }
    }

    fn route(&self, state: usize) -> impl Iterator<Item = u32> {
        let steps =
            std::iter::successors(Some(self.onward[state]), |&(_, next)| self.onward.get(next as usize).copied());
        steps.map(|(entry, _)| entry).filter(|&entry| entry != END).chain([END])
    }
}

struct Router<'a> {
    town: &'a Town,
    approaches: Approaches,
    /// By mode, the least cost of a metre.
    paces: [f64; 3],
    /// By node, the premises whose door it is, or `END`.
    owners: Vec<u32>,
}

impl Router<'_> {
    /// A* from one building to many, aimed at the rectangle around them.
    fn routes(&self, search: &mut Search, trips: &[Trip]) -> Routes {
        let (Town { streets, premises, .. }, Trip { to, mode, .. }) = (self.town, trips[0]);
        let origins = trips.iter().map(|trip| premises[trip.from as usize].bounds).reduce(Rectangle::joined);
        let (origins, ridden) = (origins.expect("there is a trip"), mode as usize);
        let ahead = |node: usize| move || (origins.distance(streets.nodes[node]) * self.paces[ridden]) as f32;
        search.reset();
        for door in premises[to as usize].doors.iter().map(|&door| streets.links[door as usize].from as usize) {
            search.offer(3 * door + AFTER, 0.0, (END, END), ahead(door));
        }
        let (mut found, mut missing) = (vec![None; trips.len()], trips.len());
        while missing > 0 {
            let state = search.settle().expect("all premises hang together on foot");
            let (node, part, cost) = (state / 3, state % 3, search.costs[state]);
            if let Ok(trip) = trips.binary_search_by_key(&self.owners[node], |trip| trip.from) {
                missing -= usize::from(found[trip].is_none());
                found[trip].get_or_insert(state);
            }
            let (by, flag) = if part == ABOARD { (ridden, RIDDEN) } else { (0, 0) };
            for &(link, from, costs) in self.approaches.of(node) {
                if mode == Mode::Foot || streets.links[link as usize].ride.is_none() {
                    search.offer(
                        3 * from as usize + part,
                        cost + costs[by],
                        (link | flag, state as u32),
                        ahead(from as usize),
                    );
                }
            }
            if mode != Mode::Foot && part != BEFORE && self.owners[node] == END {
                search.offer(state - 1, cost + CHANGE_S[ridden], (END, state as u32), ahead(node));
            }
        }
        let mut routes = Routes::default();
        for state in found.into_iter().flatten() {
            routes.starts.push(routes.entries.len() as u32);
            routes.entries.extend(search.route(state));
        }
        routes
    }
}

/// The quickest route of each of some sorted, distinct trips, at each mode's usual speed. `None` past the limit on their size.
pub fn plan(town: &Town, trips: &[Trip], speeds_m_per_s: [f64; 3]) -> Option<Routes> {
    let streets = &town.streets;
    let seconds = |link: &Link| seconds(streets, link, speeds_m_per_s);
    let pace = |mode: usize| {
        let paces = streets.links.iter().map(|link| seconds(link)[mode].min(seconds(link)[0]) / streets.length_m(link));
        paces.fold(1.0 / speeds_m_per_s[0], f64::min)
    };
    let mut owners = vec![END; streets.nodes.len()];
    for (index, premises) in (0..).zip(&town.premises) {
        premises.doors.iter().for_each(|&door| owners[streets.links[door as usize].from as usize] = index);
    }
    let router = Router { town, approaches: Approaches::new(streets, seconds), paces: [0, 1, 2].map(pace), owners };
    let planned = AtomicUsize::new(0);
    let plan = |search: &mut Search, trips: &[Trip]| {
        let routes = router.routes(search, trips);
        let count = routes.entries.len();
        (planned.fetch_add(count, Ordering::Relaxed) + count <= limits::ROUTE_LINKS).then_some(routes)
    };
    let groups = trips.par_chunk_by(|a, b| (a.to, a.mode) == (b.to, b.mode));
    let mut all = Routes::default();
    for routes in groups.map_init(|| Search::new(streets.nodes.len()), plan).collect::<Option<Vec<_>>>()? {
        all.starts.extend(routes.starts.iter().map(|start| start + all.entries.len() as u32));
        all.entries.extend(routes.entries);
    }
    Some(all)
}

/// By node, the link that leads on foot towards the nearest of the `safe` nodes: `END` on those, and `None` if none does.
pub fn escapes(streets: &Streets, safe: &[u32]) -> Vec<Option<u32>> {
    let length = |link: &Link| match link.ride {
        Some(_) => f64::INFINITY,
        None => streets.length_m(link) * if link.is_walked() { 1.0 } else { CLOSED },
    };
    let (approaches, mut search) =
        (Approaches::new(streets, |link| [length(link); 3]), Search::new(streets.nodes.len()));
    safe.iter().for_each(|&node| search.offer(3 * node as usize, 0.0, (END, END), || 0.0));
    while let Some(state) = search.settle() {
        for &(link, from, [length_m, ..]) in approaches.of(state / 3) {
            search.offer(3 * from as usize, search.costs[state] + length_m, (link, state as u32), || 0.0);
        }
    }
    (0..streets.nodes.len()).map(|node| search.is_settled[3 * node].then(|| search.onward[3 * node].0)).collect()
}
