//! Finding spots where a crowd's people can stand: off the walls, apart, and with a way out.

use std::f64::consts::PI;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::SpawnRecord;
use super::World;
use super::companions::regroup;
use super::crowd::Class;
use super::packing::{Honeycomb, Occupancy};
use crate::error::{Diagnostics, Fault, rounded};
use crate::limits;
use crate::random::{Purpose, Random};
use crate::scenario::{Label, Labelled};
use crate::site::Region;
use crate::site::lattice::{Origin, to_metres, to_units};

/// A start position from the scenario that is nearer to a wall than this, in m, is moved off the wall, since route
/// fields end just short of walls.
const LEAST_CLEARANCE: f64 = 0.075;
/// A given position is kept unless its distance to another person is under this share of the sum of their radii.
pub const LEAST_SEPARATION: f32 = 0.5;
/// How far from a given position a free spot is looked for, in m.
pub const FARTHEST_MOVE: f64 = 30.0;
/// The number of random spots that one person tries before the whole crowd is put in a honeycomb pattern instead.
const TRIES: usize = 400;
/// The number of random spots that are tested to judge whether an area has room and a way out.
const PROBES: usize = 2000;
/// The largest share of a start area that may have no route out, such as a nook behind a column. More is a fault.
const CUT_OFF_SHARE: f64 = 0.02;
/// The most faults that are shown for one list of positions. Further faults are only counted.
const MOST_SHOWN: usize = 10;

/// A world and the index of one crowd, for finding spots that suit that crowd's bodies and routes.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub world: &'a World,
    pub crowd: usize,
}

impl Ground<'_> {
    /// The radius of the crowd's widest body, in m.
    pub(super) fn radius(self) -> f64 {
        self.world.population.crowds[self.crowd].widest
    }

    fn is_clear(self, point: DVec2, radius: f64) -> bool {
        self.world.site.walls.nearest(point, radius - 1e-3).is_none()
    }

    fn has_way_out(self, point: DVec2) -> bool {
        !self.is_in_a_lift(point) && self.failing_route(point).is_none()
    }

    fn is_in_a_lift(self, point: DVec2) -> bool {
        let site = &self.world.site;
        !site.lifts.is_empty()
            && site.floors[site.atlas.floor_at(point)].cabins.iter().any(|cabin| cabin.contains(point))
    }

    fn failing_route(self, point: DVec2) -> Option<usize> {
        let (crowds, leads) = (&self.world.population.crowds, |route: &usize| self.world.leads(*route, point));
        let is_provided_for = |class: &Class| {
            let carrying = crowds.iter().flat_map(|crowd| &crowd.carrying);
            let carried = carrying.flat_map(|all| all.refuge_routes.iter().chain([&all.route]));
            class.access.is_limited() && class.refuge_routes.iter().chain(carried).any(leads)
        };
        let failing = |class: &Class| {
            class.routes.iter().copied().find(|route| !leads(route)).filter(|_| !is_provided_for(class))
        };
        crowds[self.crowd].hardest_classes().find_map(failing)
    }

    fn origin(self) -> Origin {
        self.world.site.atlas.origin(self.world.population.crowds[self.crowd].floor)
    }

    pub(super) fn suits(self, point: DVec2, radius: f32, taken: &Occupancy) -> bool {
        // People keep a radius away from the ends of a periodic floor, so nobody overlaps someone at the other end.
        self.world.site.is_between_ends(point, radius.into())
            && taken.is_free(point, radius, 1.0)
            && self.is_clear(point, radius.into())
            && self.has_way_out(point)
    }

    /// A spot in or just beside the area that is clear of the walls, if this draw finds one.
    fn clear_spot(self, area: &Region, random: &mut Random) -> Option<DVec2> {
        let point = self.world.site.walls.step_clear(area.draw(random), self.radius());
        self.is_clear(point, self.radius()).then_some(point)
    }

    /// An endless series of spots at which to enter an area. `sure` is a usable spot, taken when no random one is
    /// found.
    pub fn entry_spots(self, area: &Region, sure: DVec2) -> impl Iterator<Item = DVec2> {
        let mut random = Random::new(self.world.seed, self.crowd as u32, Purpose::EntrySpots);
        std::iter::repeat_with(move || {
            (0..TRIES)
                .find_map(|_| self.clear_spot(area, &mut random).filter(|&spot| self.has_way_out(spot)))
                .unwrap_or(sure)
        })
    }

    /// Checks that an area has room for a body and a way out, and returns a spot that has both.
    pub fn find_sure_spot(self, area: &Region, label: &Label, diagnostics: &Diagnostics) -> Result<DVec2, Fault> {
        // Whether an area passes this check must not change with the scenario's seed.
        let mut random = Random::new(0, 0, Purpose::Probes);
        let spots =
            (0..PROBES).filter_map(|_| self.clear_spot(area, &mut random)).filter(|&spot| !self.is_in_a_lift(spot));
        let (open, cut_off): (Vec<_>, Vec<_>) = spots.partition(|&spot| self.has_way_out(spot));
        if let Some(&spot) = cut_off.first() {
            let share = cut_off.len() as f64 / (open.len() + cut_off.len()) as f64;
            let whence = format!("{} % of its area, as at {}", (share * 100.0).ceil(), self.world.site.show(spot));
            let fault = self.unreachable(label, spot, &whence);
            if share > CUT_OFF_SHARE {
                return Err(fault);
            }
            diagnostics.warn(Fault { remedy: "nobody is placed there".into(), ..fault });
        }
        open.first().copied().ok_or_else(|| {
            let problem = format!("has no room in its area for a body {} m wide", rounded(2.0 * self.radius()));
            label.fault(problem, "give it another `area`, or a smaller `radius`")
        })
    }

    /// Refuses people who have their spots, in seats or at a train's doors, if one of those has no way out.
    pub fn check_ways_out(self, people: &[SpawnRecord], label: &Label) -> Result<(), Fault> {
        let cut_off = people.iter().map(|person| to_metres(person.position)).find(|&spot| !self.has_way_out(spot));
        cut_off.map_or(Ok(()), |spot| Err(self.unreachable(label, spot, &self.world.site.show(spot))))
    }

    fn unreachable(self, label: &Label, spot: DVec2, whence: &str) -> Fault {
        match self.failing_route(spot) {
            Some(route) => self.world.unreachable(route, label, spot, whence),
            None => label.fault("lies in a lift", "start them outside it"),
        }
    }

    /// The local point for a position in the plan, moved off a wall if need be.
    fn locate(self, given: &Labelled<DVec2>) -> Result<DVec2, Fault> {
        let (site, floor) = (&self.world.site, self.world.population.crowds[self.crowd].floor);
        if !given.value.abs().cmple(DVec2::splat(limits::COORDINATE)).all() {
            return Err(site.outside(&given.label, floor));
        }
        let mut point = self.origin().position(given.value);
        if site.atlas.floor_at(point) != floor
            || !site.is_between_ends(point, 0.0)
            || (!site.walls.enclose(point) && site.walls.nearest(point, 1e-4).is_none())
        {
            return Err(site.outside(&given.label, floor));
        }
        if !self.is_clear(point, LEAST_CLEARANCE) {
            point = site.walls.step_clear(point, self.radius());
        }
        if !self.is_clear(point, LEAST_CLEARANCE) {
            return Err(given.label.fault("lies in a crack that nobody can stand in", "move it onto open ground"));
        }
        if !self.has_way_out(point) {
            return Err(self.unreachable(&given.label, point, "there"));
        }
        Ok(point)
    }

    /// Puts each person on their given position, or reports why not. Returns whether every position was accepted.
    pub fn put(
        self,
        people: &mut [SpawnRecord],
        given: &[Labelled<DVec2>],
        whole: &Label,
        diagnostics: &Diagnostics,
    ) -> bool {
        let (mut refused, mut moved) = (0, Vec::new());
        for (person, given) in people.iter_mut().zip(given) {
            match self.locate(given) {
                Ok(point) => {
                    person.position = to_units(point);
                    moved.extend((point != self.origin().position(given.value)).then_some(given));
                }
                Err(fault) => {
                    refused += 1;
                    if refused <= MOST_SHOWN {
                        diagnostics.refuse(fault);
                    }
                }
            }
        }
        if refused > MOST_SHOWN {
            diagnostics.refuse(
                whole.fault(format!("has {} more such faults", refused - MOST_SHOWN), "check its units and origin"),
            );
        }
        warn_of_moves(&moved, "is against a wall", diagnostics);
        refused == 0
    }

    /// Marks each person's spot as taken, and moves anyone whose spot is already taken to the nearest free spot.
    pub fn separate(
        self,
        people: &mut [SpawnRecord],
        given: &[Labelled<DVec2>],
        taken: &mut Occupancy,
        diagnostics: &Diagnostics,
    ) {
        // People who can stay where they are come first, so that nobody is moved onto their spots.
        let mut crowded = Vec::new();
        for (person, given) in people.iter_mut().zip(given) {
            if taken.is_free(to_metres(person.position), person.radius, LEAST_SEPARATION) {
                taken.insert(to_metres(person.position), person.radius);
            } else {
                crowded.push((person, given));
            }
        }
        // People who start within the same 0.1 m square share one spiral search, each going on where the last stopped.
        let mut searched = FxHashMap::default();
        for (person, given) in &mut crowded {
            let start = to_metres(person.position);
            let turn = searched.entry((start / 0.1).as_ivec2().to_array()).or_insert(0);
            let Some(spot) = self.spiral_out(start, turn, person.radius, taken) else {
                let fault = given.label.fault(
                    "is taken, and no free spot is near",
                    "give fewer people there, or let them enter at a `rate`",
                );
                return diagnostics.refuse(fault);
            };
            person.position = to_units(spot);
            taken.insert(spot, person.radius);
        }
        warn_of_moves(
            &crowded.into_iter().map(|(_, given)| given).collect::<Vec<_>>(),
            "is on another person's spot",
            diagnostics,
        );
    }

    fn spiral_out(self, start: DVec2, turn: &mut u32, radius: f32, taken: &Occupancy) -> Option<DVec2> {
        let golden_angle = PI * (3.0 - 5f64.sqrt());
        loop {
            *turn += 1;
            let distance = 0.4 * self.radius() * f64::from(*turn).sqrt();
            if distance > FARTHEST_MOVE {
                return None;
            }
            let spot = to_metres(to_units(start + distance * DVec2::from_angle(golden_angle * f64::from(*turn))));
            if taken.is_free(spot, radius, 1.0)
                && !self.world.site.walls.hide(start, spot)
                && self.suits(spot, radius, taken)
            {
                return Some(spot);
            }
        }
    }

    /// Spreads people over an area. `first` is the first person's number. If they do not fit, the error is how many do.
    pub fn scatter(
        self,
        people: &mut [SpawnRecord],
        first: u32,
        area: &Region,
        taken: &mut Occupancy,
    ) -> Result<(), usize> {
        let before = taken.count();
        // Random placement is tried only if the bodies cover under 55 % of the area, since it runs out of gaps there.
        let covered_m2: f64 = people.iter().map(|person| PI * f64::from(person.radius).powi(2)).sum();
        let (has_groups, mut anchor) = (people.iter().any(|person| person.group.is_some()), None);
        let at_random = |(index, person): (u32, &mut SpawnRecord)| {
            let mut random = Random::new(self.world.seed, index, Purpose::Position);
            let spot = match anchor.filter(|&(group, _)| Some(group) == person.group) {
                Some((_, first)) => self.beside(first, person.radius, area, taken, &mut random)?,
                None => {
                    let mut spots = (0..TRIES).map(|_| to_metres(to_units(area.draw(&mut random))));
                    let spot = spots.find(|&spot| self.suits(spot, person.radius, taken))?;
                    anchor = person.group.map(|group| (group, spot));
                    spot
                }
            };
            person.position = to_units(spot);
            taken.insert(spot, person.radius);
            Some(())
        };
        // The widest bodies are placed first, while there are gaps for them. A crowd with groups keeps its order, since
        // companions must be placed one after another.
        let mut turns: Vec<_> = (first..).zip(&mut *people).collect();
        if !has_groups {
            turns.sort_by(|(_, a), (_, b)| b.radius.total_cmp(&a.radius));
        }
        if (covered_m2 < 0.55 * area.area_m2() || turns.len() < 10)
            && turns.into_iter().try_for_each(at_random).is_some()
        {
            return Ok(());
        }
        taken.truncate(before);
        let widest = people.iter().map(|person| person.radius).fold(0.0, f32::max);
        let mut spots = self.lattice(people.len(), widest, area, taken)?;
        let mut random = Random::new(self.world.seed, first, Purpose::Packing);
        people.iter_mut().for_each(|person| person.position = to_units(spots.swap_remove(random.below(spots.len()))));
        if has_groups {
            regroup(people);
        }
        people.iter().for_each(|person| taken.insert(to_metres(person.position), person.radius));
        Ok(())
    }

    /// The free spots of the most widely spaced honeycomb that has at least `count` of them. The error is the most free
    /// spots in any honeycomb that was tried.
    fn lattice(self, count: usize, radius: f32, area: &Region, taken: &Occupancy) -> Result<Vec<DVec2>, usize> {
        let tightest = 2.0 * f64::from(radius) + 1e-4;
        let loosest = (area.area_m2() / count as f64 / 0.75f64.sqrt()).sqrt();
        let pitches =
            std::iter::successors(Some(loosest), |pitch| Some(pitch * 0.96)).take_while(|&pitch| pitch > tightest);
        let mut most = 0;
        for pitch in pitches.take(12).chain([tightest]) {
            for (inset, is_turned) in
                [(f64::from(radius), false), (f64::from(radius), true), (1e-4, false), (1e-4, true)]
            {
                let mut spots = Honeycomb { anchor: area.bounds().min + inset, pitch, is_turned }.points(area);
                spots.retain(|&spot| self.suits(spot, radius, taken));
                if spots.len() >= count {
                    return Ok(spots);
                }
                most = most.max(spots.len());
            }
        }
        Err(most)
    }
}

fn warn_of_moves(moved: &[&Labelled<DVec2>], cause: &str, diagnostics: &Diagnostics) {
    if let [first, others @ ..] = moved {
        let others = if others.is_empty() { String::new() } else { format!(", like {} more", others.len()) };
        diagnostics.warn(first.label.fault(format!("{cause}{others}"), "moved to the nearest free spot"));
    }
}
