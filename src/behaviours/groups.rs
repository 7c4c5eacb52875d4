//! Who walks with whom. The members of a group have consecutive numbers.

use std::ops::Range;

use crate::random::Random;
use crate::scenario::Groups;

/// Larger groups walk as pairs and triples, as they do in the street.
pub const MOST_MEMBERS: u32 = 4;

/// Divides `people` into groups, some of one. The last is cut short where they run out.
pub fn divide(groups: &Groups, people: Range<u32>, mut random: Random) -> Vec<Range<u32>> {
    let (mut divided, mut next) = (Vec::new(), people.start);
    while next < people.end {
        let mut draw = random.uniform();
        let is_past = |share: &&f64| {
            draw -= **share;
            draw >= 0.0
        };
        let size = (groups.shares.iter().take_while(is_past).count() as u32 + 1).min(people.end - next);
        let parts = if size > MOST_MEMBERS { size.div_ceil(3) } else { 1 };
        divided.extend((0..parts).map(|part| next + size * part / parts..next + size * (part + 1) / parts));
        next += size;
    }
    divided
}
