//! How a circle of friends times its trips so as to travel together.

use std::collections::{BTreeMap, BTreeSet};

use super::City;
use super::daily_schedules::{Activity, Appointment};
use super::keys::Period;
use super::routing::trips::{RIDDEN, Routes};

/// The time between two friends who ride in file, by mode, in s. Any nearer, and they would hold each other up.
pub const HEADWAYS_S: [f64; 3] = [0.0, 2.0, 4.0];

/// The circle that a person arranges to travel with, if binding draws them to their friends.
pub fn company_of(city: &City, person: usize) -> Option<u32> {
    let binds = city.spec.friends.as_ref().is_some_and(|friends| friends.binding_m_per_s2 > 0.0 && friends.hops > 0);
    city.people[person].circle.filter(|_| binds && !city.people[person].is_aloof)
}

/// Lets those with a longer way to work leave earlier than their circle, and the others later, so that they meet where
/// their routes join. Riders go in file, both ways.
pub fn arrange(city: &City, routes: &Routes, period: Period, appointments: &mut [Vec<Appointment>]) {
    let (speeds, places) = (city.spec.speeds.map(|speed| speed.middle()), places_in_file(city));
    let put_off = |own: &mut [Appointment], index: usize, by_s: f64| {
        let earliest_s = own[index - 1].due_s.max(period.start_s + 1.0);
        let latest_s = own.get(index + 1).map_or(period.alarm_s.unwrap_or(period.end_s), |next| next.due_s);
        own[index].due_s = (own[index].due_s + by_s).round().max(earliest_s).min(latest_s);
    };
    let mut commutes = BTreeMap::<_, Vec<_>>::new();
    for (person, own) in appointments.iter_mut().enumerate() {
        let (Some(host), mode) = (company_of(city, person), city.people[person].mode) else { continue };
        let office = city.people[person].office.building;
        for index in 1..own.len() {
            let Some(start) = own[index].route else { continue };
            let rides = routes.route(start).any(|entry| entry >= RIDDEN);
            let behind_s = if rides { places[person] * HEADWAYS_S[mode as usize] } else { 0.0 };
            if own[index].activity == Activity::AtWork && own[index].spot.building == office {
                let takes_s = routes.seconds(start, &city.network.streets, mode, speeds);
                commutes.entry((host, own[index].day)).or_default().push((person, index, takes_s, behind_s));
            } else if own[index - 1].activity == Activity::AtWork {
                put_off(own, index, behind_s);
            }
        }
    }
    for company in commutes.into_values() {
        let mean_s = company.iter().map(|&(_, _, takes_s, _)| takes_s).sum::<f64>() / company.len() as f64;
        for (person, index, takes_s, behind_s) in company {
            put_off(&mut appointments[person], index, mean_s - takes_s + behind_s);
        }
    }
}

/// How many places each person is behind the middle of their circle's file. The order follows chains of friends, so that
/// most have a friend just ahead or behind.
fn places_in_file(city: &City) -> Vec<f64> {
    let mut companies = BTreeMap::<_, BTreeSet<_>>::new();
    for person in 0..city.spec.people {
        if let Some(host) = company_of(city, person as usize) {
            companies.entry(host).or_default().insert(person);
        }
    }
    let mut places = vec![0.0; city.people.len()];
    for mut unplaced in companies.into_values() {
        let mut place = -0.5 * (unplaced.len() - 1) as f64;
        let mut next = Vec::from_iter(unplaced.iter().copied());
        while let Some(person) = next.pop() {
            if unplaced.remove(&person) {
                (places[person as usize], place) = (place, place + 1.0);
                next.extend(city.friendships.of(person).iter().filter(|friend| unplaced.contains(friend)));
            }
        }
    }
    places
}
