//! What is made from the declared scenario keys: a JSON Schema for editors, and the reference page.

mod json;
mod reference;

pub use self::json::schema;
pub use self::reference::reference;
use crate::city::keys::CITY_SCENARIO;
use crate::engine::FEATURES;
use crate::scenario::{CROWD, Key, SCENARIO, Section};

/// The keys of one section, which is a kind of table in a scenario file: its own, and those that features add to it.
fn keys_of(section: &Section) -> Vec<&'static Key> {
    let added = FEATURES.iter().flat_map(|feature| match section.name {
        name if name == SCENARIO.name => (feature.keys)(),
        name if name == CROWD.name => (feature.crowd_keys)(),
        _ => &[],
    });
    section.keys.iter().chain(added).collect()
}

/// All keys that a table of this section may have, but for the parameters of models.
pub fn all_keys_of(section: &Section) -> Vec<&'static Key> {
    keys_of(section).into_iter().chain(section.includes.map_or(&[][..], |included| included.keys)).collect()
}

/// Every section (kind of table) of a scenario file once, each after the first section that refers to it.
fn sections() -> Vec<&'static Section> {
    fn visit(section: &'static Section, all: &mut Vec<&'static Section>) {
        if all.iter().all(|known| known.name != section.name) {
            all.push(section);
            let inner = keys_of(section).into_iter().filter_map(|key| key.kind.section());
            inner.chain(section.includes).for_each(|inner| visit(inner, all));
        }
    }
    let mut all = Vec::new();
    [&SCENARIO, &CITY_SCENARIO].into_iter().for_each(|top| visit(top, &mut all));
    all
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::city::City;
    use crate::engine::Scene;
    use crate::models::models;
    use crate::scenario::{ASKED, DefaultValue, Scenario};

    /// Two scenarios that between them have every kind of table. Their values need not be valid.
    const SCENARIOS: [&str; 2] = [
        r#"model = { kind = "orca", collisions = {} }
        floors = [{ file = "a", layers = {}, backdrop = {} }]
        exits = [{ area = { file = "a" } }]
        stairs = [{ bottom = {} }]
        events = [{ slow = "a" }]
        crowds = [{ count = 1, speed = {}, groups = {}, errands = {}, knowledge = {}, helps = {} }, { model = { kind = "steering" } }]
        lifts = [{}]
        stands = [{}]
        trains = [{}]
        gates = [{ from = [0, 0], to = [0, 9], lanes = {} }]
        queues = [{}]
        walkways = [{}]
        doors = [{}]
        lines = [{}]
        zones = [{}]
        rooms = [{}]
        services = [{}]
        places = [{}]
        targets = [{}]
        profiles = [{}]
        contacts = {}
        refuges = [{}]
        alarms = [{}]
        report = {}
        fire = { limits = {}, zones = [{ timetable = [{}] }] }
        air = {}"#,
        "city.speeds = {}\nschedule.wake = {}\nhomes = [{}]\ntransit = [{}]\nfriends = {}\noutliers = {}\nepidemic = {}\nrumour = {}\nevacuation = {}",
    ];

    #[test]
    fn exactly_the_declared_keys_are_read() {
        for text in SCENARIOS {
            let scenario = Scenario::parse(text).unwrap();
            assert!(if scenario.is_city() { City::new(&scenario).is_err() } else { Scene::new(&scenario).is_err() });
        }
        let mut read = BTreeMap::<_, BTreeSet<_>>::new();
        ASKED.take().into_iter().for_each(|(section, keys)| read.entry(section).or_default().extend(keys));
        // Each model declares its own keys, which another test checks against its page, so they are left out here.
        for model in models() {
            let own = model.parameters.iter().map(|parameter| parameter.name).chain(model.other_keys.iter().copied());
            own.filter(|&key| key != "preset").for_each(|key| _ = read.get_mut(&Some("model")).unwrap().remove(key));
            read.get_mut(&Some("profile")).unwrap().remove(model.name);
        }
        for section in sections().into_iter().filter(|section| section.name != "heading") {
            let declared = keys_of(section).into_iter().chain(section.all_keys()).map(|key| String::from(key.name));
            assert_eq!(Some(BTreeSet::from_iter(declared)), read.remove(&Some(section.name)), "{}", section.name);
        }
        assert_eq!(read, BTreeMap::new());
    }

    #[test]
    fn each_default_lies_in_its_range() {
        for key in sections().into_iter().flat_map(keys_of) {
            if let (Some(DefaultValue::Number(default)), Some(bounds)) = (key.default, key.bounds) {
                assert!(bounds.contains(default), "{}", key.name);
            }
        }
    }
}
