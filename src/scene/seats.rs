//! Who has which seat in a stand.

use std::ops::Range;

use geo::MultiPolygon;
use glam::DVec2;

use super::companions::are_companions;
use super::{SpawnRecord, World};
use crate::error::{Diagnostics, excerpt};
use crate::random::{Purpose, Random};
use crate::scenario::{MOST_CLASSES, Spec};
use crate::site::{Region, Site};

/// A crowd that has seats: its index, the numbers of its people, and the middle of the ground that it comes from.
pub(super) struct Booking {
    pub crowd: usize,
    pub people: Range<usize>,
    pub from: Option<DVec2>,
}

/// The ground before each class of each stand's entrances, with `MOST_CLASSES` entries to a stand.
pub(super) fn entrance_classes(spec: &Spec, site: &Site) -> Vec<Option<Region>> {
    let stands = spec.stops.iter().filter_map(|stop| stop.stand());
    let of_stand = |stand: usize| {
        let mut classes = vec![MultiPolygon::empty(); MOST_CLASSES];
        for (entrance, class) in
            site.stands[stand].shape.entrances().into_iter().zip(spec.building.stands[stand].entrance_classes())
        {
            classes[class].0.push(entrance.doormat);
        }
        classes.into_iter().map(Region::new)
    };
    stands.flat_map(of_stand).collect()
}

/// Each person's seat, as an index into the seats of their crowd's stand. Empty if nobody has one.
pub(super) fn deal(
    world: &World,
    bookings: &[Booking],
    spawns: &[SpawnRecord],
    diagnostics: &Diagnostics,
) -> Vec<Option<u32>> {
    let mut seats = vec![None; if bookings.is_empty() { 0 } else { spawns.len() }];
    for (index, stand) in world.site.stands.iter().enumerate() {
        let own =
            Vec::from_iter(bookings.iter().filter(|booking| world.spec.crowds[booking.crowd].stand == Some(index)));
        let (wanted, count): (usize, _) =
            (own.iter().map(|booking| booking.people.len()).sum(), stand.shape.seats.len());
        if wanted > count {
            let problem =
                format!("brings the stand \"{}\" to {wanted} people, and it has {count} seats", excerpt(&stand.name));
            let label = &world.spec.crowds[own[own.len() - 1].crowd].label;
            diagnostics.refuse(label.fault(problem, "give the crowd fewer people, or the stand more `rows`"));
            continue;
        }
        let mut random = Random::new(world.seed, index as u32, Purpose::Seats);
        let mut parties = Vec::new();
        for (place, booking) in own.iter().enumerate() {
            let mut first = booking.people.start;
            for party in spawns[booking.people.clone()].chunk_by(are_companions) {
                parties.push((Some(place), first..first + party.len()));
                first += party.len();
            }
        }
        // Parties and empty seats follow each other in a random order, so companions sit side by side.
        parties.extend(std::iter::repeat_n((None, 0..1), count - wanted));
        random.shuffle(&mut parties);
        let mut next = 0;
        for (place, people) in &parties {
            people
                .clone()
                .zip(next..)
                .filter(|_| place.is_some())
                .for_each(|(person, seat)| seats[person] = Some(seat));
            next += people.len() as u32;
        }
        let position = |seat: u32| world.site.atlas.stacked(stand.shape.seats[seat as usize].position);
        sort_by_entrance(&own, spawns, &mut seats, position, &mut random);
    }
    seats
}

/// Deals the seats of the crowds that come from outside anew, so that each has those nearest to where it comes from, as
/// tickets name an entrance.
fn sort_by_entrance(
    bookings: &[&Booking],
    spawns: &[SpawnRecord],
    seats: &mut [Option<u32>],
    position: impl Fn(u32) -> DVec2,
    random: &mut Random,
) {
    let arriving = Vec::from_iter(bookings.iter().filter_map(|booking| Some((booking.people.clone(), booking.from?))));
    if arriving.len() < 2 {
        return;
    }
    let pool = Vec::from_iter(arriving.iter().flat_map(|(people, _)| seats[people.clone()].iter().flatten().copied()));
    let nearest_first = |&(_, from): &(Range<usize>, DVec2)| {
        let mut order = Vec::from_iter(0..pool.len());
        order.sort_by_cached_key(|&index| (position(pool[index]).distance(from).to_bits(), pool[index]));
        order.into_iter()
    };
    let (mut wishes, mut is_taken) = (Vec::from_iter(arriving.iter().map(nearest_first)), vec![false; pool.len()]);
    // The crowds pick in turn, each as often as its share.
    let turns = arriving
        .iter()
        .enumerate()
        .flat_map(|(crowd, (people, _))| (0..people.len()).map(move |turn| (turn * turn_weight(people), crowd)));
    let (mut turns, mut picked) = (Vec::from_iter(turns), vec![Vec::new(); arriving.len()]);
    turns.sort_unstable();
    for (_, crowd) in turns {
        picked[crowd].extend(
            wishes[crowd].find(|&index| !std::mem::replace(&mut is_taken[index], true)).map(|index| pool[index]),
        );
    }
    for ((people, _), mut own) in arriving.into_iter().zip(picked) {
        let mut parties = Vec::from_iter(
            Vec::from_iter(people).chunk_by(|&a, &b| are_companions(&spawns[a], &spawns[b])).map(<[_]>::to_vec),
        );
        own.sort_unstable();
        random.shuffle(&mut parties);
        parties.concat().into_iter().zip(own).for_each(|(person, seat)| seats[person] = Some(seat));
    }
}

/// What one turn of a crowd counts for, so that the turns of all crowds span the same range.
fn turn_weight(people: &Range<usize>) -> usize {
    u32::MAX as usize / people.len()
}
