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
    /// It lies outside the slices of something that FDS gives elsewhere.
    Lacking,
}

/// What is known at each spot of a fire from FDS. `covers` tells for each of its zones which spots that covers.
pub fn of_spots(keys: &FireKeys, of_fds: &[Channel], covers: &[Vec<bool>], is_unaffected: &[bool]) -> Vec<Knowledge> {
    let needed = Vec::from_iter(keys.needed().into_iter().filter(|&hazard| keys.needs_in_timetables(hazard)));
    let of_spot = |(spot, &is_unaffected): (usize, &bool)| {
        let has_data = |channel: &Channel| channel.stencils[spot] != Stencil::ZERO;
        let is_given = |hazard: &Hazard| {
            let mut own = keys.zones.iter().zip(covers).filter(|(_, cover)| cover[spot]);
            own.any(|(zone, _)| zone.courses.iter().any(|(given, _)| given == hazard))
        };
        let is_whole = of_fds.iter().filter(|channel| keys.limits.heeds(channel.hazard)).all(has_data);
        let stands_in = is_unaffected || (covers.iter().any(|cover| cover[spot]) && needed.iter().all(is_given));
        match of_fds.iter().any(has_data) {
            true if is_whole || stands_in => Knowledge::UntilEnd,
            false if stands_in => Knowledge::Always,
            _ => Knowledge::Lacking,
        }
    };
    is_unaffected.iter().enumerate().map(of_spot).collect()
}
