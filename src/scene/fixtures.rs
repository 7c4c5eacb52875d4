//! Doors, services, places, and the surfaces that change how people walk.

use geo::BooleanOps;
use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::World;
use crate::error::Diagnostics;
use crate::geometry::{Rectangle, Segment, polygon};
use crate::route::field::{Cabin, Footing, Obstruction};
use crate::scenario::{Change, Climb, Conditions, Labelled, STAIR_SHARES, Spec, StopKind, Thing};
use crate::site::{Named, Pitch, Region, Site, Stairs, outline};

/// The least distance from a wall to the spot where people are served at a desk, in m, where there is room.
const DESK_CLEARANCE: f64 = 0.25;
/// Half the side of the square on which people are served at a desk, in m.
const DESK_SPOT: f64 = 0.05;
/// The area at an escalator's ends in which people keep a shorter time gap: how far it reaches in front of an end, and
/// how far to either side, in m.
const COMB_REACH: [f64; 2] = [2.5, 1.0];
/// The free speed that routes reckon with, in m/s.
const PACE: f64 = 1.34;

#[derive(Debug, Clone, Copy)]
pub enum Surface {
    Flight {
        stairs: usize,
        up: DVec2,
        pitch: Pitch,
    },
    Landing,
    /// The level ground at either end of an escalator. `way` is the direction in which the escalator moves.
    Comb {
        way: DVec2,
    },
    Zone(usize),
    Cabin {
        lift: usize,
    },
}

/// How a surface changes the free speed.
#[derive(Debug, Clone, Copy)]
pub enum Pace {
    /// Factors on the free speed: the first for walking along `Walking::direction`, the second for walking against it.
    Shares([f64; 2]),
    /// The free speed is multiplied by the profile's factor for going up or down stairs, adjusted for this pitch.
    Steps(Pitch),
    /// The free speed is unchanged, but people keep an escalator's short time gap unless they walk against
    /// `Walking::direction`.
    Brisk,
    /// As on the level, where stairs turn.
    Landing,
    /// Everyone moves at this speed, in m/s, as on an escalator.
    Belt(f64),
}

/// How people may walk on a flight, a zone or another `Surface`, given what is open and shut at the time.
#[derive(Debug, Clone, Copy)]
pub struct Walking {
    pub is_open: bool,
    pub direction: DVec2,
    pub is_one_way: bool,
    pub pace: Pace,
}

/// The small piece of ground that each service is at, and then the area of each place.
pub fn stops(spec: &Spec, site: &Site, diagnostics: &Diagnostics) -> Vec<Named<Region>> {
    let desk = |at: &Labelled<DVec2>, floor: usize| {
        let spot =
            Rectangle::around([site.walls.step_clear(site.ground_beside(at, floor)?, DESK_CLEARANCE)]).grown(DESK_SPOT);
        Ok(Region::new(polygon(spot.corners()).into()).expect("a spot has a size"))
    };
    let stops = spec.stops.iter().filter_map(|stop| {
        let shape = match stop.kind.as_ref()? {
            StopKind::Service { at } => desk(at, stop.floor),
            StopKind::Place { area, .. } => site.clip_start(area, stop.floor),
        };
        Some(Named { name: stop.name.clone(), shape: diagnostics.keep(shape)? })
    });
    stops.collect()
}

pub fn doors(spec: &Spec, site: &Site, diagnostics: &Diagnostics) -> Vec<Named<Segment>> {
    let doors = spec.building.doors.iter().filter_map(|door| {
        Some(Named {
            name: door.name.clone(),
            shape: diagnostics.keep(site.hang_door(&door.ends, door.floor, diagnostics))?,
        })
    });
    doors.collect()
}

/// Each piece of ground that changes how people walk, with its region. The lifts' cabins come first, in the order that
/// `cabins` gives them.
pub fn surfaces(spec: &Spec, site: &Site, zones: &[Named<Region>]) -> Vec<(Surface, Region)> {
    let cabins =
        site.lifts.iter().enumerate().flat_map(|(lift, cabins)| {
            cabins.shape.iter().map(move |(_, cabin)| (Surface::Cabin { lift }, cabin.clone()))
        });
    let flights = site.stairs.iter().enumerate().flat_map(|(stairs, all)| {
        let runs = all.shape.flights().zip(&all.shape.runs);
        runs.map(move |(flight, run)| (Surface::Flight { stairs, up: flight.up(), pitch: run.pitch }, flight.region()))
    });
    // If a zone could not be placed, `zones` no longer lines up with `spec.zones`. That is harmless, since the zone's
    // fault keeps the scene from being used.
    let zones = (0..zones.len())
        .filter(|&zone| spec.shapes_walking(zone))
        .map(|zone| (Surface::Zone(zone), zones[zone].shape.clone()));
    let landings =
        site.stairs.iter().flat_map(|stairs| stairs.shape.landings()).map(|landing| (Surface::Landing, landing));
    cabins
        .chain(flights)
        .chain(landings)
        .chain(site.stairs.iter().flat_map(|stairs| combs(site, &stairs.shape)))
        .chain(zones)
        .collect()
}

/// The level ground at both ends of an escalator, where people keep a shorter time gap. Empty for any other stairs.
fn combs(site: &Site, stairs: &Stairs) -> Vec<(Surface, Region)> {
    let Climb::Escalator { goes_up, .. } = stairs.climb else { return Vec::new() };
    let (flight, [before_m, beside_m]) = (stairs.runs[0].flight, COMB_REACH);
    let way = if goes_up { flight.up() } else { -flight.up() };
    let comb = |(edge, floor): (Segment, usize)| {
        let ground = edge.stretched(beside_m).strip(-beside_m, before_m).intersection(&site.floors[floor].level.shape);
        Some((Surface::Comb { way }, Region::new(outline::snapped(&ground))?))
    };
    [stairs.portals[0].face, flight.head].into_iter().zip(stairs.floors).filter_map(comb).collect()
}

pub fn cabins(spec: &Spec, site: &Site) -> Vec<Cabin> {
    let mut cabins = Vec::new();
    for (lift, (given, shaft)) in spec.building.lifts.iter().zip(&site.lifts).enumerate() {
        let (mut height_s, mut below) = (0.0, None);
        for (floor, cabin) in &shaft.shape {
            height_s += below.replace(*floor).map_or(0, |below| spec.building.storeys_between(below, *floor)) as f64
                * given.travel_s;
            let lets_out = given.discharge.is_none_or(|discharge| discharge == *floor);
            cabins.push(Cabin { lift, surface: cabins.len(), centre: cabin.bounds().centre(), height_s, lets_out });
        }
    }
    cabins
}

/// The share of the free speed on a slope: Tobler's hiking function, divided by its value on level ground. Nobody is
/// taken to hurry downhill.
fn on_slope(slope: f64) -> f64 {
    (-3.5 * ((slope + 0.05).abs() - 0.05)).exp().clamp(0.05, 1.0)
}

impl World {
    pub(crate) fn walking_on(&self, surface: Surface, conditions: &Conditions) -> Walking {
        let level = Walking { is_open: true, direction: DVec2::ZERO, is_one_way: false, pace: Pace::Shares([1.0; 2]) };
        match surface {
            Surface::Cabin { lift } => Walking { is_open: conditions.lifts[lift], ..level },
            Surface::Comb { way } => Walking { direction: way, pace: Pace::Brisk, ..level },
            Surface::Zone(zone) => Walking {
                is_open: conditions.zones[zone],
                direction: self.spec.zones[zone].one_way.unwrap_or_default(),
                is_one_way: self.spec.zones[zone].one_way.is_some(),
                pace: Pace::Shares([conditions.speed_factors[zone]; 2]),
            },
            Surface::Landing => Walking { pace: Pace::Landing, ..level },
            Surface::Flight { stairs, up, pitch } => {
                let flight = Walking { is_open: conditions.stairs[stairs], direction: up, ..level };
                let stairs = &self.site.stairs[stairs].shape;
                match stairs.climb {
                    Climb::Steps => Walking { pace: Pace::Steps(pitch), ..flight },
                    Climb::Ramp => {
                        Walking { pace: Pace::Shares([stairs.slope(), -stairs.slope()].map(on_slope)), ..flight }
                    }
                    Climb::Escalator { goes_up, .. } => Walking {
                        direction: if goes_up { up } else { -up },
                        is_one_way: true,
                        pace: Pace::Belt(stairs.belt_speed().abs()),
                        ..flight
                    },
                }
            }
        }
    }

    /// The most people that a refuge takes.
    pub(crate) fn refuge_capacity(&self, refuge: usize) -> u32 {
        /// The 0.9 by 1.4 m that the codes give a wheelchair.
        const PLACE_M2: f64 = 1.26;
        let fitting = (self.elements.refuges[refuge].shape.area_m2() / PLACE_M2 + 1e-6).clamp(1.0, 1000.0) as u32;
        self.spec.refuges[refuge].capacity.unwrap_or(fitting)
    }

    /// How much longer smoke makes a metre at a local point seem to routes. `None` without smoke.
    pub(crate) fn smoke_slowness(&self, conditions: &Conditions) -> Option<impl Fn(DVec2) -> f32> {
        let (fire, avoidance_m) = (self.fire.as_ref()?, self.spec.fire.as_ref()?.avoidance_m);
        let stage = &fire.stages[conditions.smoke?];
        Some(move |point| fire.cells.patch_at(point).map_or(1.0, |patch| stage.slowness(patch, avoidance_m)))
    }

    /// The exits, doors, stairs and lifts that are shut for good, each with the time from which it is, in s.
    pub(super) fn closures(&self) -> FxHashMap<Thing, f64> {
        let (start, mut all) = (Conditions::at_start(&self.spec), FxHashMap::default());
        type Kind = fn(usize) -> Thing;
        let kinds: [(_, Kind); 4] = [
            (start.exits, Thing::Exit),
            (start.doors, Thing::Door),
            (start.stairs, Thing::Stairs),
            (start.lifts, Thing::Lift),
        ];
        for (are_open, kind) in kinds {
            all.extend((0..are_open.len()).filter(|&index| !are_open[index]).map(|index| (kind(index), 0.0)));
        }
        for (event, &thing) in self.events.iter().flat_map(|event| event.things.iter().map(move |thing| (event, thing)))
        {
            match event.change {
                Change::Close => _ = all.entry(thing).or_insert(event.at_s),
                Change::Open => _ = all.remove(&thing),
                Change::Slow(_) | Change::Smoke(_) => {}
            }
        }
        all
    }

    pub(super) fn obstruction(&self, conditions: &Conditions) -> Obstruction {
        let footing = |&(surface, _): &(Surface, Region)| {
            let Walking { is_open, direction, is_one_way, pace } = self.walking_on(surface, conditions);
            let share = match pace {
                Pace::Shares([along, against]) => along.midpoint(against),
                Pace::Steps(pitch) => STAIR_SHARES[0].midpoint(STAIR_SHARES[1]) * pitch.speed_share(),
                Pace::Brisk | Pace::Landing => 1.0,
                // Routes count an escalator as at least as fast as walking down stairs, since riding costs no effort.
                Pace::Belt(speed) => (speed / PACE).max(STAIR_SHARES[1]),
            };
            let one_way = if is_one_way { direction.as_vec2() } else { Vec2::ZERO };
            Footing {
                is_open,
                has_steps: matches!(pace, Pace::Steps(_) | Pace::Belt(_)),
                barred: if let Surface::Flight { stairs, .. } = surface {
                    self.spec.building.stairs[stairs].bars.bits
                } else {
                    0
                },
                slowness: 1.0 / share as f32,
                one_way,
            }
        };
        Obstruction {
            footings: self.elements.surfaces.iter().map(footing).collect(),
            doors: conditions
                .doors
                .iter()
                .zip(&self.spec.building.doors)
                .map(|(&is_open, door)| (is_open, door.bars.bits))
                .collect(),
            smoke: self
                .smoke_slowness(conditions)
                .map_or(Vec::new(), |at| self.routing.mesh.nodes.iter().map(|node| at(node.position())).collect()),
        }
    }
}
