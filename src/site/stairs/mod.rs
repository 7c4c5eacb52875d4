//! The shape of stairs, ramps and escalators.
//!
//! Stairs replace the ground of their floors. They are parted at a portal, a line that leads to a matching one on the
//! other floor. Plain stairs have it at their foot, and lie wholly on the upper floor. Those that are laid step by step
//! have it about halfway up.

mod flight;
mod ground;
mod steps;

use std::ops::Range;

use geo::{Intersects, MultiPolygon, Polygon, Translate};
use glam::DVec2;

pub use self::flight::Flight;
pub use self::ground::THRESHOLD;
use self::steps::Leg;
use super::atlas::FloorAtlas;
use super::lattice::Origin;
use super::pitch::Pitch;
use super::{Region, local_area};
use crate::error::{Diagnostics, Fault};
use crate::geometry::{Rectangle, Segment, coord};
use crate::limits;
use crate::scenario::{self, Belt, Climb, Item, Labelled};

/// The thickness of the wall along each side of a flight, in m.
const RAIL: f64 = 0.05;
/// How far past the edge at which stairs are parted, in the direction of going up, the lower floor's portal lies, in m.
/// This small notch makes the portal a separate edge of the floor's outline.
const FLOOR_PORTAL: f64 = 0.002;
/// How far past that edge the upper floor's portal lies, in m. The strip between it and `FLOOR_PORTAL` is a wall, which
/// parts the stairs from any that are stacked on them.
const FLIGHT_PORTAL: f64 = 0.012;
/// The height of a step of winding stairs that have no `riser`, in m.
const USUAL_RISER: f64 = 0.18;
/// The number of steps of winding stairs between floors that have no `elevation`.
const USUAL_RISERS: f64 = 16.0;

/// A line that joins stairs to the floor below. Whoever steps over `face`, which has the ground on its left, is moved
/// across the atlas by `jump`.
#[derive(Debug, Clone, Copy)]
pub struct Portal {
    pub face: Segment,
    pub jump: DVec2,
}

/// A flight or a single step, with the landing that follows it, if any.
#[derive(Debug, Clone)]
pub struct Run {
    pub flight: Flight,
    pub landing: Option<Region>,
    /// The elevations of the flight's foot and head, in m. A landing is level.
    pub elevations_m: [f64; 2],
    pub treads: u32,
    pub pitch: Pitch,
}

#[derive(Debug, Clone)]
pub struct Stairs {
    /// The runs from the bottom up, all in the coordinates of the upper floor.
    pub runs: Vec<Run>,
    /// The index of the first run that lies on the upper floor.
    first_above: usize,
    /// From a point of the upper floor to the one under it on the lower floor.
    pub lowering: DVec2,
    pub climb: Climb,
    walking_share: f64,
    /// The indices of the floors at the bottom and at the top.
    pub floors: [usize; 2],
    pub elevations_m: [f64; 2],
    /// The two portals at which the stairs are parted: on the lower floor, and on the upper.
    pub portals: [Portal; 2],
    /// The ground that the stairs add to the lower floor, and to the upper.
    pub shapes: [MultiPolygon; 2],
    /// The bounds of each of `shapes`.
    bounds: [Rectangle; 2],
    is_stepwise: bool,
    /// Whether the lower floor goes on under the stairs.
    is_hollow: bool,
    /// Whether the lowest steps can be entered from the right, and from the left.
    open_sides: [bool; 2],
}

impl Run {
    fn pieces(&self) -> impl Iterator<Item = Polygon> {
        self.landing.iter().flat_map(|landing| landing.shape.clone()).chain([self.flight.outline()])
    }
}

/// The flights and landings that a scenario draws, or its single steps if it draws those.
fn legs(given: &Item<scenario::Stairs>, origin: Origin, rise_m: f64) -> Result<Vec<Leg>, Fault> {
    let (label, edge) = (&given.label, |[a, b]: [DVec2; 2]| Segment { a: origin.vertex(a), b: origin.vertex(b) });
    let [bottom, top] = [&given.bottom, &given.top].map(|Labelled { value, .. }| edge(*value));
    let landing = |area| {
        Region::new(local_area(area, origin)?).ok_or_else(|| label.fault("has an empty landing", "give it an area"))
    };
    let landings = given.landings.iter().map(landing).collect::<Result<Vec<_>, _>>()?;
    if let Some((newel, is_leftward)) = given.winding {
        let risers = if rise_m > 0.0 { rise_m / given.riser_m.unwrap_or(USUAL_RISER) } else { USUAL_RISERS };
        let risers = risers.round().clamp(3.0, limits::STEPS as f64) as u32;
        let edges = steps::wind([bottom, top], origin.vertex(newel), is_leftward, risers);
        let remedy = "check that both ends point at `around`, and which way it `winds`".into();
        return steps::lay(&edges, landings, origin, label).map_err(|fault| Fault { remedy, ..fault });
    }
    if let Some(between) = &given.steps {
        let edges = [bottom].into_iter().chain(between.iter().map(|&step| edge(step))).chain([top]);
        return steps::lay(&Vec::from_iter(edges), landings, origin, label);
    }
    let flights = flight::lay_flights(bottom, &landings, top).ok_or_else(|| {
        label.fault(
            "has a flight that misses its landing",
            "put each landing straight ahead of the edge or landing before it, or list the `steps`",
        )
    })?;
    let landings = landings.into_iter().map(Some).chain([None]);
    flights.into_iter().zip(landings).map(|(flight, landing)| Ok((flight.check(label)?, landing))).collect()
}

impl Stairs {
    /// `laid` holds the stairs that already have their ground.
    pub fn new(
        given: &Item<scenario::Stairs>,
        atlas: FloorAtlas,
        elevations_m: [f64; 2],
        laid: &[&Self],
        diagnostics: &Diagnostics,
    ) -> Result<Self, Fault> {
        let (floors, rise_m) = ([given.bottom_floor, given.floor], elevations_m[1] - elevations_m[0]);
        let mut legs = legs(given, atlas.origin(given.floor), rise_m)?;
        let run_m: f64 = legs.iter().map(|(flight, _)| flight.run_m()).sum();
        let has_own_steps = given.steps.is_some() || given.winding.is_some();
        let is_stepwise = given.is_stepwise();
        let pitches = if has_own_steps && given.climb == Climb::Steps {
            Pitch::of_steps(given, rise_m, &Vec::from_iter(legs.iter().map(|(flight, _)| *flight)))?
        } else {
            legs = if is_stepwise && !has_own_steps { steps::cut_up(legs) } else { legs };
            vec![Pitch::of(given, rise_m, run_m, diagnostics)?; legs.len()]
        };
        let (count, mut head_m) = (legs.len() as f64, elevations_m[0]);
        let runs = legs.into_iter().zip(pitches).map(|((flight, landing), pitch)| {
            let foot_m = head_m;
            head_m += if is_stepwise && given.climb == Climb::Steps {
                rise_m / count
            } else {
                rise_m / run_m * flight.run_m()
            };
            let treads = if is_stepwise { 1 } else { flight.usual_treads() };
            Run { flight, landing, elevations_m: [foot_m, head_m], treads, pitch }
        });
        let nowhere = Portal { face: Segment { a: DVec2::ZERO, b: DVec2::ZERO }, jump: DVec2::ZERO };
        let whole = Self {
            runs: runs.collect(),
            first_above: 0,
            lowering: atlas.offset(floors[0]) - atlas.offset(floors[1]),
            climb: given.climb,
            walking_share: given.walking_share,
            floors,
            elevations_m,
            portals: [nowhere; 2],
            shapes: [MultiPolygon::empty(), MultiPolygon::empty()],
            bounds: [Rectangle::around([]); 2],
            is_stepwise,
            // A spiral may end above its own foot.
            is_hollow: given.is_hollow || given.winding.is_some(),
            open_sides: given.open_sides,
        };
        if !is_stepwise {
            let fault = || given.label.fault("runs over its own foot", "keep its flights and landings apart in plan");
            return whole.parted_at(0).ok_or_else(fault);
        }
        whole.parted_halfway(laid).ok_or_else(|| {
            given.label.fault(
                "runs over itself, or over other stairs on its floors",
                "keep them apart in plan, or make a floor of a landing and give each half its own [[stairs]]",
            )
        })
    }

    /// The indices of the runs that lie on the lower floor (`end` 0) or the upper (`end` 1).
    pub fn part(&self, end: usize) -> Range<usize> {
        if end == 0 { 0..self.first_above } else { self.first_above..self.runs.len() }
    }

    /// From the coordinates of `runs` to those of the lower floor (`end` 0) or the upper (`end` 1).
    pub fn offset_of(&self, end: usize) -> DVec2 {
        if end == 0 { self.lowering } else { DVec2::ZERO }
    }

    /// Each run's flight where it lies in the atlas.
    pub fn flights(&self) -> impl Iterator<Item = Flight> {
        let placed = |(index, run): (usize, &Run)| run.flight.moved(self.offset_of((index >= self.first_above).into()));
        self.runs.iter().enumerate().map(placed)
    }

    /// Each landing where it lies in the atlas.
    pub fn landings(&self) -> impl Iterator<Item = Region> {
        self.runs.iter().enumerate().filter_map(|(index, run)| {
            let offset = self.offset_of((index >= self.first_above).into());
            Region::new(run.landing.as_ref()?.shape.translate(offset.x, offset.y))
        })
    }

    /// The rise of the stairs over the length of their flights in plan.
    pub fn slope(&self) -> f64 {
        (self.elevations_m[1] - self.elevations_m[0]) / self.runs.iter().map(|run| run.flight.run_m()).sum::<f64>()
    }

    /// The capacity of the steepest run, as a multiple of that of stairs of the usual pitch.
    pub fn flow_share(&self) -> f64 {
        self.runs.iter().map(|run| run.pitch.flow_share()).fold(f64::INFINITY, f64::min)
    }

    /// An escalator's speed in plan, in m/s, which is negative if it goes down. Zero for stairs and ramps.
    pub fn belt_speed(&self) -> f64 {
        let Climb::Escalator { goes_up, speed_m_per_s } = self.climb else { return 0.0 };
        speed_m_per_s / self.slope().hypot(1.0) * if goes_up { 1.0 } else { -1.0 }
    }

    /// The width of the narrowest flight, in m.
    pub fn width_m(&self) -> f64 {
        let edges = self
            .flights()
            .flat_map(|flight| [flight.foot, flight.head].map(|edge| edge.along().perp_dot(flight.up()).abs()));
        edges.fold(self.portals[1].face.along().length(), f64::min)
    }

    /// For an escalator, the line just past its comb plate at which riders are let on, and how many riders a second.
    pub fn boarding(&self) -> Option<(Segment, f64)> {
        const PAST_COMB_M: f64 = 0.4;
        let (Climb::Escalator { goes_up, .. }, flight) = (self.climb, self.runs[0].flight) else { return None };
        let share = (PAST_COMB_M / flight.run_m()).min(0.5);
        let line = flight.across(if goes_up { share } else { 1.0 - share }).stretched(RAIL / 2.0);
        Some((line, self.belt()?.flow_per_s(self.width_m())))
    }

    pub fn belt(&self) -> Option<Belt> {
        let Climb::Escalator { speed_m_per_s, .. } = self.climb else { return None };
        Some(Belt { speed_m_per_s, walking_share: self.walking_share })
    }

    /// The elevation of a local point on a floor, if it lies on a flight or a landing.
    pub fn elevation_at(&self, point: DVec2, floor: usize) -> Option<f64> {
        let end = self.floors.iter().rposition(|&own| own == floor)?;
        let is_near = self.bounds[end].min.cmple(point).all() && self.bounds[end].max.cmpge(point).all();
        if self.is_stepwise && (!is_near || !self.shapes[end].intersects(&coord(point))) {
            return None;
        }
        let point = point - self.offset_of(end);
        for index in self.part(end) {
            let Run { flight, landing, elevations_m: [foot_m, head_m], .. } = &self.runs[index];
            let [right, left] = flight.sides();
            // The upper part is taken to start between the two portals. With stacked stairs, the ground before that
            // belongs to others, and must not get this flight's elevation.
            let set_back_m = if index == self.first_above { FLOOR_PORTAL.midpoint(FLIGHT_PORTAL) } else { 0.0 };
            let start = flight.foot.moved(flight.foot.normal() * set_back_m);
            if [start, right, flight.head.reversed(), left].iter().all(|edge| edge.side(point) >= 0.0) {
                let (behind, ahead) = (flight.foot.distance(point), flight.head.distance(point));
                return Some(foot_m + (head_m - foot_m) * behind / (behind + ahead).max(1e-9));
            }
            if landing.as_ref().is_some_and(|landing| landing.contains(point)) {
                return Some(*head_m);
            }
        }
        // The joints between the pieces, and the notch of the portal, are ground too.
        let runs = self.runs[self.part(end).start..=self.part(end).end.min(self.runs.len() - 1)].iter();
        let edges = runs.flat_map(|run| [run.flight.foot, run.flight.head].into_iter().zip(run.elevations_m));
        let nearest =
            edges.filter(|_| self.is_stepwise).min_by(|a, b| a.0.distance(point).total_cmp(&b.0.distance(point)));
        nearest.map(|(_, elevation_m)| elevation_m)
    }

    /// The line at which people on the stairs are counted. Going up counts as forward. It lies halfway up the first
    /// flight, or two steps above the portal, where everyone passes and no stride through the portal can skip it.
    pub fn counting_line(&self) -> Segment {
        let index = if self.is_stepwise { (self.first_above + 2).min(self.runs.len() - 1) } else { 0 };
        self.runs[index].flight.across(0.5).reversed()
    }
}
