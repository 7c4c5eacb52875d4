//! Decides, as a front spreads, at which floors a lift is boarded and where it is left.
//!
//! A cabin that the front reaches on foot is one where people step out. It offers a ride to the other cabins of its
//! lift. Each cabin that such an offer reaches before the front does is one where people step in.

use super::Planner;
use super::march::Arrival;

/// The walking speed that turns a lift's seconds into metres of route, in m/s.
const PACE: f64 = 1.34;

/// In a bank of lifts, a ride is kept as a choice unless it is longer than the best by this much, in m.
const SECOND_BEST_WITHIN: f64 = 30.0;

/// For each cabin, the cabin at which people who board there get out. `None` if nobody boards there.
pub type Rides = Vec<Option<u16>>;

pub struct Lifts<'a> {
    planner: Planner<'a>,
    is_decided: Vec<bool>,
    offers: Vec<Option<(u16, Arrival)>>,
    pub rides: Rides,
}

impl<'a> Lifts<'a> {
    pub fn new(planner: Planner<'a>) -> Self {
        let count = planner.terrain.cabins.len();
        Self { planner, is_decided: vec![false; count], offers: vec![None; count], rides: vec![None; count] }
    }

    /// Whether people should step in at a cabin that the front has reached on foot: the front has come by another lift
    /// of this floor, and this lift is about as good. People take it when the other is busy.
    pub fn is_second_best(&self, cabin: u16, arrival: Arrival) -> bool {
        let (cabins, index) = (&self.planner.terrain.cabins, usize::from(cabin));
        let floor_of = |cabin: usize| self.planner.site.atlas.floor_at(cabins[cabin].centre);
        self.offers[index].is_some_and(|(_, offer)| offer.remaining < arrival.remaining + SECOND_BEST_WITHIN)
            && (0..cabins.len()).any(|other| self.rides[other].is_some() && floor_of(other) == floor_of(index))
    }

    /// Notes that the front has reached a cabin on foot, and offers rides to it from the lift's other cabins. Returns
    /// each cabin whose best offer has improved, with its new remaining distance in m.
    pub fn reach(&mut self, cabin: u16, arrival: Arrival) -> Vec<(u16, f64)> {
        let (cabins, index) = (&self.planner.terrain.cabins, usize::from(cabin));
        let runs = self.planner.obstruction.footings[cabins[index].surface].is_open;
        if std::mem::replace(&mut self.is_decided[index], true) || !runs || !cabins[index].lets_out {
            return Vec::new();
        }
        let others =
            (0..cabins.len()).filter(|&other| cabins[other].lift == cabins[index].lift && !self.is_decided[other]);
        let offer = |other: usize| {
            // Only the ride counts here. People weigh the wait for the lift when they choose their way.
            let cost = PACE * (cabins[other].height_s - cabins[index].height_s).abs();
            let offer = Arrival { remaining: arrival.remaining + cost, tally: arrival.tally + cost as f32, ..arrival };
            let is_better = self.offers[other].is_none_or(|(_, known)| offer.remaining < known.remaining);
            is_better.then(|| {
                self.offers[other] = Some((cabin, offer));
                (other as u16, offer.remaining)
            })
        };
        others.filter_map(offer).collect()
    }

    /// Makes `cabin` one where people step in, with the cheapest ride found from it, and returns the route's costs from
    /// there. `None` if the front has already reached that cabin on foot, or its ride is already chosen.
    pub fn board(&mut self, cabin: usize) -> Option<Arrival> {
        let (destination, arrival) =
            self.offers[cabin].filter(|_| !std::mem::replace(&mut self.is_decided[cabin], true))?;
        self.rides[cabin] = Some(destination);
        Some(arrival)
    }
}
