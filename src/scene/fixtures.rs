//! Doors, services, places, and the surfaces that change how people walk.

use geo::BooleanOps;
use glam::{DVec2, Vec2};
use rustc_hash::FxHashMap;

use super::World;
use crate::error::Diagnostics;
use crate::geometry::{Rectangle, Segment, polygon};
use crate::route::field::{Cabin, Footing, Obstruction};
use crate::scenario::{Belt, Change, Climb, Conditions, Labelled, LaneKind, STAIR_SHARES, Spec, StopKind, Thing};
use crate::site::{Named, Pitch, Region, Site, Stairs, Stand, StandPiece, outline};

/// The least distance from a wall to the spot where people are served at a desk, in m, where there is room.
const DESK_CLEARANCE: f64 = 0.25;
/// Half the side of the square on which people are served at a desk, in m.
const DESK_SPOT: f64 = 0.05;
/// The area at an escalator's ends in which people keep a shorter time gap: how far it reaches in front of an end, and
/// how far to either side, in m.
const COMB_REACH: [f64; 2] = [2.5, 1.0];
/// The free speed that routes reckon with, in m/s.
const PACE: f64 = 1.34;
/// The share of their speed at which people edge along a seatway of 0.3 m, and the width from which they walk freely, in m.
const EDGING_SHARE: f64 = 0.5;
const FREE_SEATWAY_M: [f64; 2] = [0.3, 0.6];
/// Routes take a row of seats to be this many times as long as it takes to walk, so that none leads through one.
const ROW_AVERSION: f64 = 3.0;

#[derive(Debug, Clone, Copy)]
pub enum Surface {
    Flight {
        stairs: usize,
        up: DVec2,
        pitch: Pitch,
    },
    Landing,
    /// The level ground at an end of an escalator, a moving walkway or a gate. `way` is the way that people go there.
    Comb {
        way: DVec2,
    },
    Zone(usize),
    Cabin {
        lift: usize,
    },
    /// The lane of a gate, or the last metres of a queue.
    Lane {
        way: DVec2,
    },
    /// A moving walkway along a centre line.
    Walkway {
        belt: Belt,
        axis: Segment,
        width_m: f64,
    },
    /// A vomitory, or the ground just outside one or outside an aisle, which is this wide.
    Outlet {
        width_m: f64,
    },
    Stand {
        stand: usize,
        piece: StandPiece,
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
    /// Everyone is carried at `speed_m_per_s` in plan. A share of them walk besides, at `walking_pace` times their free speed.
    Belt { speed_m_per_s: f64, walking_share: f64, walking_pace: f64, has_two_files: bool },
    /// Steps between rows of seats, which have no walls to keep away from.
    Aisle { pitch: Pitch, width_m: f64 },
    /// As on the level, in a way of a stand that is this wide, in m. The Green Guide's flows are for the whole width.
    Passage(f64),
    /// This share of the free speed, in single file along a row of seats.
    Edging(f64),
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
            StopKind::Seat { stand } => {
                let doormats = site.stands[*stand].shape.entrances().into_iter().map(|entrance| entrance.doormat);
                Ok(Region::new(doormats.collect()).expect("a stand has an aisle"))
            }
        };
        Some(Named { name: stop.name.clone(), shape: diagnostics.keep(shape)? })
    });
    stops.collect()
}

pub fn doors(spec: &Spec, site: &Site, diagnostics: &Diagnostics) -> Vec<Named<Segment>> {
    let doors = spec.building.doors.iter().filter_map(|door| {
        let on_floor =
            spec.building.doors.iter().filter(|other| other.floor == door.floor).map(|other| other.ends.value);
        Some(Named {
            name: door.name.clone(),
            shape: diagnostics.keep(site.hang_door(&door.ends, door.floor, on_floor, diagnostics))?,
        })
    });
    doors.collect()
}

impl World {
    /// The clear width of each door, in m. It is empty if a door is faulty, as the others cannot then be told apart.
    pub(crate) fn door_widths_m(&self) -> Vec<f64> {
        /// How far beyond a door's cut the way must be open, in m.
        const BEYOND_CUT_M: f64 = 0.02;
        let (doors, given) = (&self.elements.doors, &self.spec.building.doors);
        let widths_m = doors.iter().zip(given).filter(|_| doors.len() == given.len()).map(|(door, given)| {
            // Where a cut does not get through, it is a slot that nobody passes.
            let sides_m = given
                .wall_m
                .into_iter()
                .flat_map(|wall_m| [-1.0, 1.0].map(|side| side * (wall_m / 2.0 + BEYOND_CUT_M)));
            let lines = sides_m.chain([0.0]).map(|aside_m| door.shape.moved(aside_m * door.shape.normal()));
            lines.map(|line| self.site.walls.clear_length(line)).fold(f64::INFINITY, f64::min)
        });
        widths_m.collect()
    }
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
        .chain(lanes(spec, site))
        .chain(site.stands.iter().flat_map(|stand| outlets(&stand.shape, site)))
        .chain(site.stands.iter().enumerate().flat_map(|(stand, all)| {
            all.shape.pieces().map(move |(piece, region)| (Surface::Stand { stand, piece }, region))
        }))
        .collect()
}

fn outlets(stand: &Stand, site: &Site) -> Vec<(Surface, Region)> {
    /// People heed the width of a way this far after they have left it, in m.
    const BEYOND_M: f64 = 2.0;
    let (seating, mut all) = (&stand.seating, Vec::new());
    let mut add = |edge: Segment, length_m: f64, beside_m: f64| {
        let region = Region::new(edge.stretched(beside_m).strip(0.0, length_m).into());
        all.extend(region.map(|region| (Surface::Outlet { width_m: edge.along().length() }, region)));
    };
    for (vomitories, (_, mouth)) in
        seating.vomitories.iter().flat_map(|own| seating.mouths().map(move |mouth| (own, mouth)))
    {
        add(mouth, vomitories.length_m, 0.0);
        if let Some(floor) = stand.concourse {
            let foot = mouth.moved(vomitories.length_m * mouth.normal());
            add(foot.moved(site.atlas.offset(floor) - site.atlas.offset(stand.floor)), BEYOND_M, BEYOND_M / 2.0);
        }
    }
    for rib in seating.aisles().filter(|_| seating.is_open) {
        add(seating.across_aisle(rib, 0.0).reversed(), BEYOND_M, BEYOND_M / 2.0);
        if stand.is_open_behind() {
            add(seating.across_aisle(rib, seating.depth_m), BEYOND_M, BEYOND_M / 2.0);
        }
    }
    all
}

/// The lanes and aprons of gates, queues and moving walkways. One that is off the ground is left out, and its door refused.
fn lanes(spec: &Spec, site: &Site) -> impl Iterator<Item = (Surface, Region)> {
    spec.building.lanes.iter().filter_map(|lane| {
        let surface = match lane.kind {
            LaneKind::Apron => Surface::Comb { way: lane.way },
            LaneKind::OneWay => Surface::Lane { way: lane.way },
            LaneKind::Belt { belt, axis, width_m } => {
                let [a, b] = [axis.a, axis.b].map(|end| site.atlas.origin(lane.floor).vertex(end));
                Surface::Walkway { belt, axis: Segment { a, b }, width_m }
            }
        };
        Some((surface, site.clip_start(&lane.area, lane.floor).ok()?))
    })
}

/// How people move on a belt that is `width_m` wide, and goes at `speed_m_per_s` in plan.
fn riding(belt: Belt, width_m: f64, speed_m_per_s: f64, walking_pace: f64) -> Pace {
    Pace::Belt {
        speed_m_per_s,
        walking_share: belt.walking_share,
        walking_pace,
        has_two_files: belt.has_two_files(width_m),
    }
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
            Surface::Outlet { width_m } => Walking { pace: Pace::Passage(width_m), ..level },
            Surface::Lane { way } => Walking { direction: way, is_one_way: true, pace: Pace::Brisk, ..level },
            Surface::Walkway { belt, axis, width_m } => {
                let pace = riding(belt, width_m, belt.speed_m_per_s, 1.0);
                Walking { direction: axis.along().normalize(), is_one_way: true, pace, ..level }
            }
            Surface::Stand { stand, piece } => {
                let (seating, [narrow_m, free_m]) = (&self.site.stands[stand].shape.seating, FREE_SEATWAY_M);
                match piece {
                    StandPiece::Rows { .. } => {
                        let freedom = ((seating.row.seatway_m - narrow_m) / (free_m - narrow_m)).min(1.0);
                        Walking { pace: Pace::Edging(EDGING_SHARE + (1.0 - EDGING_SHARE) * freedom), ..level }
                    }
                    StandPiece::Aisle { rib } if seating.row.rise_m > 0.0 => {
                        let pitch = Pitch::of_aisle(seating.row.rise_m / seating.row.depth_m);
                        let pace = Pace::Aisle { pitch, width_m: seating.aisle_m };
                        Walking { direction: seating.ribs[rib].mitre.normalize(), pace, ..level }
                    }
                    StandPiece::Aisle { .. } => Walking { pace: Pace::Passage(seating.aisle_m), ..level },
                    StandPiece::Gangway { .. } => {
                        let [front_m, back_m] = seating.gangways[0].depths_m;
                        Walking { pace: Pace::Passage(back_m - front_m), ..level }
                    }
                }
            }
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
                        pace: riding(
                            stairs.belt().expect("an escalator has one"),
                            stairs.width_m(),
                            stairs.belt_speed().abs(),
                            STAIR_SHARES[usize::from(!goes_up)],
                        ),
                        ..flight
                    },
                }
            }
        }
    }

    /// Whether anyone walks on an escalator or a moving walkway.
    pub(crate) fn has_belt_walkers(&self) -> bool {
        let is_walked = |(surface, _): &(Surface, Region)| matches!(surface, Surface::Walkway { belt, .. } if belt.walking_share > 0.0);
        self.elements.surfaces.iter().any(is_walked)
            || self.spec.building.stairs.iter().any(|stairs| stairs.walking_share > 0.0)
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
                Pace::Edging(share) => share / ROW_AVERSION,
                Pace::Steps(pitch) | Pace::Aisle { pitch, .. } => {
                    STAIR_SHARES[0].midpoint(STAIR_SHARES[1]) * pitch.speed_share()
                }
                Pace::Brisk | Pace::Landing | Pace::Passage(_) => 1.0,
                // Routes count a moving walkway as walked, and an escalator as at least as fast as walking down stairs, since
                // riding costs no effort.
                Pace::Belt { speed_m_per_s, .. } if matches!(surface, Surface::Walkway { .. }) => {
                    1.0 + speed_m_per_s / PACE
                }
                Pace::Belt { speed_m_per_s, .. } => (speed_m_per_s / PACE).max(STAIR_SHARES[1]),
            };
            let one_way = if is_one_way { direction.as_vec2() } else { Vec2::ZERO };
            Footing {
                is_open,
                has_steps: matches!(
                    (pace, surface),
                    (Pace::Steps(_) | Pace::Aisle { .. }, _) | (Pace::Belt { .. }, Surface::Flight { .. })
                ),
                is_in_stand: matches!(surface, Surface::Stand { .. }),
                has_seats: matches!(pace, Pace::Edging(_)),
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
