//! Who may use which stairs and doors.

use super::declared::{Key, Kind};
use super::item::one_or_more;
use super::reader::{Labelled, Table};
use super::spec::Spec;
use crate::error::suggest;

pub const BARRED_TO: Key = Key::new("barred_to", Kind::NAMES, "the profiles that may not use it");

/// The most profiles that anything may be barred to, since each has a bit.
const MOST_BARRED: usize = 8;

/// What someone can use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Access {
    pub takes_steps: bool,
    /// They may use nothing whose `Bars::bits` has one of these bits.
    pub barred: u8,
}

impl Access {
    /// Whether some stairs or doors may be of no use to them.
    pub fn is_limited(self) -> bool {
        !self.takes_steps || self.barred != 0
    }

    /// What two people can use together.
    pub fn shared_with(self, other: Self) -> Self {
        Self { takes_steps: self.takes_steps && other.takes_steps, barred: self.barred | other.barred }
    }
}

/// The profiles that may not use a door or stairs.
#[derive(Debug, Clone, Default)]
pub struct Bars {
    pub profiles: Vec<Labelled<String>>,
    /// The `Access::barred` of those profiles together. It is known once the profiles have been read.
    pub bits: u8,
}

impl Bars {
    pub fn read(table: &mut Table<'_>) -> Self {
        let names = table.get("barred_to").and_then(|names| one_or_more(&names)).unwrap_or_default();
        Self { profiles: names.iter().filter_map(|name| Some(name.labelled(name.text()?.into()))).collect(), bits: 0 }
    }
}

/// Gives a bit to each profile that some door or stairs are barred to.
pub fn resolve_bars(top: &Table<'_>, Spec { building, profiles, .. }: &mut Spec) {
    let (names, mut count) = (Vec::from_iter(profiles.iter().map(|profile| profile.name.clone())), 0);
    let doors = building.doors.iter_mut().map(|door| &mut door.value.bars);
    for bars in doors.chain(building.stairs.iter_mut().map(|stairs| &mut stairs.value.bars)) {
        for Labelled { value: name, label } in &bars.profiles {
            match profiles.iter_mut().find(|profile| profile.name == *name) {
                None => top.note(label.fault("is not a profile", suggest(name, &names))),
                Some(profile) if profile.access.barred != 0 => bars.bits |= profile.access.barred,
                Some(_) if count == MOST_BARRED => {
                    top.note(label.fault("is one barred profile too many", format!("the limit is {MOST_BARRED}")))
                }
                Some(profile) => {
                    (profile.access.barred, count) = (1 << count, count + 1);
                    bars.bits |= profile.access.barred;
                }
            }
        }
    }
}
