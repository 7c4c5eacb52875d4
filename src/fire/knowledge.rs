//! Where the air is known, and for how long.

use super::{Channel, Stencil};
use crate::scenario::Hazard;
use crate::scenario::fire::FireKeys;

/// What is known of the air over some ground, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Knowledge {
    /// Timetables give it, or it is taken to stay clean.
    Always,
    /// FDS gives it, until the end of its data.
    UntilEnd,
    /// Its slices or its timetables lack something that the fire gives elsewhere.
    Lacking,
}

/// What is known at each spot, of the hazards that are not `missing` altogether. `covers` tells for each of the fire's
/// zones which spots that covers.
pub fn of_spots(
    keys: &FireKeys,
    (of_fds, missing): (&[Channel], &[Hazard]),
    covers: &[Vec<bool>],
    is_unaffected: &[bool],
) -> Vec<Knowledge> {
    let mut needed = keys.needed();
    needed.retain(|hazard| keys.needs_in_timetables(*hazard) && !missing.contains(hazard));
    let of_spot = |(spot, &is_unaffected): (usize, &bool)| {
        let has_data = |channel: &Channel| channel.stencils[spot] != Stencil::ZERO;
        let is_given = |hazard: &Hazard| {
            let mut own = keys.zones.iter().zip(covers).filter(|(_, cover)| cover[spot]);
            own.any(|(zone, _)| zone.courses.iter().any(|(given, _)| given.is_like(*hazard)))
        };
        let is_whole = of_fds.iter().filter(|channel| keys.limits.heeds(channel.hazard)).all(has_data);
        let is_in_zone = covers.iter().any(|cover| cover[spot]);
        let stands_in = is_unaffected || if is_in_zone { needed.iter().all(is_given) } else { keys.fds.is_none() };
        match of_fds.iter().any(has_data) {
            true if is_whole || stands_in => Knowledge::UntilEnd,
            false if stands_in => Knowledge::Always,
            _ => Knowledge::Lacking,
        }
    };
    is_unaffected.iter().enumerate().map(of_spot).collect()
}
