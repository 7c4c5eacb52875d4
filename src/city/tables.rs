//! All that the kernels read and never change, as one array of four-word records.

use geo::Intersects;
use glam::{DVec2, DVec3, Vec2};
use rayon::prelude::*;

use super::daily_schedules::Appointment;
use super::keys::HOUR_S;
use super::network::Link;
use super::records::{self, BuildingSite, Constitution, Onward, Params, Spot, Ties, Traits};
use super::routing::search::END;
use super::routing::trips::ON_STEPS;
use super::{Activity, City, DailySchedules};
use crate::geometry::coord;
use crate::gpu::TableWriter;
use crate::random::{Purpose, Random};

/// A tick that never comes.
pub const NEVER: u32 = u32::MAX;
/// The jam density for each mode: walkers per m2 (Weidmann), bicycles per metre of a lane, and cars per metre of a
/// lane.
pub const JAMMED: [f64; 3] = [5.4, 1.0 / 1.5, 1.0 / 7.0];

pub struct Tables {
    pub params: Params,
    pub words: Vec<u32>,
    /// For each person, the index of their first appointment among all appointments. Each daily schedule ends with an
    /// extra appointment that is never due.
    pub firsts: Vec<u32>,
    /// For each person, the tick at which they start to flee after the alarm.
    pub flees: Vec<u32>,
}

/// A position as the kernels have it, in m from the middle of the map.
fn centred(city: &City, position: DVec2) -> Vec2 {
    (position - city.network.map.bounds().centre()).as_vec2()
}

pub fn ticks(city: &City, time_s: f64) -> u32 {
    (time_s * f64::from(city.spec.ticks_per_s)).round() as u32
}

impl Tables {
    pub fn new(city: &City, daily_schedules: &DailySchedules) -> Self {
        let (spec, mut tables, everyone) = (&city.spec, TableWriter::default(), 0..city.people.len());
        let hops = spec.friends.as_ref().map_or(0, |friends| friends.hops);
        let contacts: Vec<_> =
            (0..spec.people).into_par_iter().map(|person| city.friendships.contacts(person, hops.max(1))).collect();
        let ties = Vec::from_iter(contacts.iter().zip(&city.communities.of).map(|(own, community)| Ties {
            first: add_list(&mut tables, own.iter().copied()),
            contacts: own.len() as u32,
            community: community.unwrap_or(END),
        }));
        let lengths = daily_schedules.appointments.iter().map(|own| own.len() as u32 + 1);
        let firsts = Vec::from_iter(lengths.scan(0, |sum, length| Some(std::mem::replace(sum, *sum + length))));
        let (cases, flees) =
            (first_cases(city), Vec::from_iter(everyone.clone().map(|person| flees(city, daily_schedules, person))));
        let traits = city.people.iter().zip(&flees).map(|(citizen, &flees)| Traits {
            walking_m_per_s: citizen.speeds_m_per_s[0] as f32,
            riding_m_per_s: citizen.speeds_m_per_s[1] as f32,
            mode: citizen.mode as u32,
            is_aloof: citizen.is_aloof.into(),
            flees,
        });
        let building_site = city.network.buildings.iter().map(|own| BuildingSite {
            first_door: own.doors[0],
            doors: own.doors.len() as u32,
            is_safe: city.safety.as_ref().is_some_and(|safety| safety.zones.intersects(&coord(own.middle))).into(),
        });
        let appointments = || daily_schedules.appointments.iter().flat_map(|own| daily_schedule(city, own));
        let (tick_s, contagion) = (1.0 / f64::from(spec.ticks_per_s), spec.contagion.as_ref());
        let params = Params {
            people: spec.people,
            tick_s: tick_s as f32,
            links: tables.add(city.network.streets.links.iter().map(|one| link(city, one))),
            onward: tables.add(city.network.streets.links.iter().map(|one| onward(city, one))),
            buildings: tables.add(building_site),
            traits: tables.add(traits),
            ties: tables.add(ties),
            constitutions: tables.add(everyone.map(|person| constitution(city, person, cases[person]))),
            appointments: tables.add(appointments().map(|(appointment, _)| appointment)),
            spots: tables.add(appointments().map(|(_, spot)| spot)),
            routes: add_list(&mut tables, daily_schedules.routes.entries.iter().copied()),
            escapes: add_list(&mut tables, daily_schedules.escapes.iter().flatten().copied()),
            alarm: daily_schedules.period.alarm_s.map_or(NEVER, |alarm_s| ticks(city, alarm_s)),
            grid_side: (2 * spec.people).isqrt().next_power_of_two().clamp(64, 2048),
            cell_m: if contagion.is_some_and(|contagion| !contagion.is_rumour) { 4.0 } else { 2.0 },
            most_hops: hops,
            binding_m_per_s2: spec.friends.as_ref().map_or(0.0, |friends| friends.binding_m_per_s2 as f32),
            company_m_per_s: spec.speeds.map(|speed| speed.middle() as f32).into(),
            spreads: contagion.map_or(0, |contagion| 1 + u32::from(contagion.is_rumour)),
            rate_per_tick: contagion.map_or(0.0, |contagion| (contagion.rate_per_h * tick_s / HOUR_S) as f32),
            company: contagion.map_or(0.0, |contagion| contagion.company as f32),
            seed: Random::new(spec.seed, 0, Purpose::Shader).bits() as u32,
        };
        Self { params, words: tables.words, firsts, flees }
    }
}

fn first_cases(city: &City) -> Vec<bool> {
    let Some(contagion) = &city.spec.contagion else { return vec![false; city.people.len()] };
    let (mut order, mut is_case) = (Vec::from_iter(0..city.spec.people), vec![false; city.people.len()]);
    Random::new(city.spec.seed, u32::MAX, Purpose::Health).shuffle(&mut order);
    // A rumour starts with people who have someone to tell.
    order.sort_by_key(|&person| {
        contagion.is_rumour && (city.friendships.of(person).is_empty() || city.people[person as usize].is_aloof)
    });
    order[..contagion.cases as usize].iter().for_each(|&person| is_case[person as usize] = true);
    is_case
}

/// Adds a list of words, padded with `END` to whole texels, and returns its first texel.
fn add_list(tables: &mut TableWriter, words: impl Iterator<Item = u32>) -> u32 {
    let first = tables.next_texel();
    tables.add_words(words);
    tables.words.resize(tables.words.len().next_multiple_of(4), END);
    first
}

fn link(city: &City, link: &Link) -> records::Link {
    let ([start, end], street) =
        ([link.from, link.to].map(|node| centred(city, city.network.streets.nodes[node as usize])), link.street);
    let widths = DVec3::new(link.foot_width_m(), 1.0, street.lanes[0].max(1).into());
    records::Link {
        start,
        end,
        half_width_m: link.half_width_m as f32,
        carriageway_m: (street.width_m / 2.0).min(link.half_width_m) as f32,
        limit_m_per_s: street.limit_m_per_s as f32,
        pace: if street.is_steps { ON_STEPS as f32 } else { 1.0 },
        holds_per_m: (widths * DVec3::from(JAMMED)).as_vec3(),
        level: street.level as u32 & 7,
        is_shared: street.is_shared.into(),
        is_left_only: (street.pavements == [true, false]).into(),
        is_two_way: (street.lanes[1] > 0 || street.lanes[0] == 0).into(),
    }
}

fn onward(city: &City, link: &Link) -> Onward {
    let [leaves, headway, takes] = link.ride.map_or([0; 3], |ride| {
        [ride.leaves_s % ride.headway_s, ride.headway_s, ride.takes_s].map(|time_s| ticks(city, time_s))
    });
    Onward { leaves, headway, takes, node: link.to }
}

/// The tick at which a person starts to flee, or `NEVER` without an alarm.
fn flees(city: &City, daily_schedules: &DailySchedules, person: usize) -> u32 {
    city.spec.evacuation.as_ref().zip(daily_schedules.period.alarm_s).map_or(NEVER, |(evacuation, alarm_s)| {
        let is_asleep =
            daily_schedules.appointments[person].last().is_some_and(|last| last.activity == Activity::Asleep);
        let mut random = Random::new(city.spec.seed, person as u32, Purpose::Alarm);
        ticks(city, alarm_s + evacuation.delays_s[usize::from(is_asleep)].draw(&mut random))
    })
}

fn constitution(city: &City, person: usize, is_case: bool) -> Constitution {
    let mut health = Random::new(city.spec.seed, person as u32, Purpose::Health);
    let [resistance, latency, illness] = [(); 3].map(|()| health.exponential());
    let [latent_s, infectious_s] = city
        .spec
        .contagion
        .as_ref()
        .map_or([0.0; 2], |one| [if is_case { 0.0 } else { one.latent_s * latency }, one.infectious_s * illness]);
    Constitution {
        resistance: if is_case { -1.0 } else { resistance as f32 },
        infectious_after: ticks(city, latent_s),
        recovered_after: ticks(city, latent_s + infectious_s),
    }
}

/// One person's appointments as the kernels read them, followed by an extra appointment that is never due.
fn daily_schedule(city: &City, own: &[Appointment]) -> impl Iterator<Item = (records::Appointment, Spot)> + use<> {
    let last = records::Appointment { due: NEVER, route: END, ..Default::default() };
    let (mut all, mut outing) = (vec![(last, Spot { outing: NEVER, ..Spot::default() })], NEVER);
    for Appointment { due_s, activity, spot, route, .. } in own.iter().rev() {
        let due = ticks(city, *due_s);
        outing = if route.is_some() { due } else { outing };
        all.push((
            records::Appointment {
                due,
                route: route.unwrap_or(END),
                activity: *activity as u32,
                building: spot.building,
            },
            Spot { position: centred(city, spot.position), room_m: spot.room_m, outing },
        ));
    }
    all.into_iter().rev()
}
