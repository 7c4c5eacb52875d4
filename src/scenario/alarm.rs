//! The `[[alarms]]` of a scenario.

use super::coverage::Coverage;
use super::declared::{Key, Kind, Section};
use super::item::{Item, NAME, read_named};
use super::quantity::{QUANTITY, Quantity, WHOLE_TAILS};
use super::reader::Table;
use super::spec::{Spec, TIME};

pub const ALARM: Section = Section {
    name: "alarm",
    about: "See [the safety case](safety-case.md#alarms).",
    includes: None,
    keys: &[
        NAME,
        Key::new("warns", Kind::NAMES, "the floors, zones or rooms in which it is heard; by default all"),
        Key::new("at", QUANTITY, "when it is triggered at the latest: the detection time").within(TIME),
        Key::new("when_smoke", Kind::NAMES, "it is triggered by smoke in any of these floors, zones or rooms"),
        Key::new("when_clear", Kind::NAMES, "it is triggered once all these floors, zones or rooms are empty"),
        Key::new("delay", QUANTITY, "the alarm time, from being triggered to sounding").within(TIME),
    ],
};

#[derive(Debug, Clone)]
pub struct Alarm {
    /// Where it is heard. `None` for everywhere.
    pub warns: Option<Coverage>,
    pub at_s: Option<Quantity>,
    pub when_smoke: Option<Coverage>,
    pub when_clear: Option<Coverage>,
    pub delay_s: Quantity,
}

pub fn read_alarms(top: &mut Table<'_>, spec: &Spec) -> Vec<Item<Alarm>> {
    read_named(top, "alarms", |_, table| {
        let [warns, when_smoke, when_clear] =
            ["warns", "when_smoke", "when_clear"].map(|key| Coverage::read(&table.get(key)?, spec));
        let [at_s, delay_s] = ["at", "delay"].map(|key| Quantity::read(&table.get(key)?, WHOLE_TAILS));
        if ["at", "when_smoke", "when_clear"].iter().all(|key| table.get(key).is_none()) {
            return table.refuse("is never triggered", "give it a time `at`, or `when_smoke` or `when_clear`");
        }
        if when_smoke.is_some() && spec.fire.is_none() {
            return table.refuse("waits for smoke, and the scenario has no fire", "add [fire], or give a time `at`");
        }
        Some(Alarm { warns, at_s, when_smoke, when_clear, delay_s: delay_s.unwrap_or(Quantity::fixed(0.0)) })
    })
}
