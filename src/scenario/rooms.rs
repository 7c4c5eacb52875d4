//! The `[[rooms]]` of a scenario, and the tables that give their occupant loads.

use super::area::{AREA, require_area};
use super::building::{AVAILABLE_TIME, Floor};
use super::crowd::Amount;
use super::declared::{Bounds, Key, Kind, Section};
use super::ground::Zone;
use super::item::{GUID, Item, NAME, ON_FLOORS, read_guid, read_placed};
use super::reader::{Entry, Table};
use crate::error::{excerpt, suggest};
use crate::limits;
use crate::text::folded;

const SQUARE_FOOT_M2: f64 = 0.092_903_04;
const TABLES: [&str; 2] = ["ibc", "adb"];
const PER_PERSON: Bounds = Bounds::new(0.1, 1e4, "m2 per person");

/// Each use with the floor area per person: in ft2 by table 1004.5 of the International Building Code, and in m2 by
/// table D1 of England's Approved Document B, which has no figure for some.
const USES: [(&str, f64, Option<f64>); 15] = [
    ("standing", 5.0, Some(0.3)),
    ("hall", 7.0, Some(0.5)),
    ("dining", 15.0, Some(1.0)),
    ("meeting", 15.0, Some(1.0)),
    ("classroom", 20.0, None),
    ("museum", 30.0, Some(5.0)),
    ("library", 50.0, Some(7.0)),
    ("sports", 50.0, None),
    ("shop", 60.0, Some(2.0)),
    ("factory", 100.0, Some(5.0)),
    ("office", 150.0, Some(6.0)),
    ("kitchen", 200.0, Some(7.0)),
    ("dwelling", 200.0, Some(8.0)),
    ("storage", 300.0, Some(30.0)),
    ("warehouse", 500.0, Some(30.0)),
];
/// The uses whose people are counted in other rooms.
const UNOCCUPIED: [&str; 3] = ["circulation", "toilet", "none"];

/// The uses that the built-in tables know.
#[cfg(feature = "view")]
pub fn uses() -> impl Iterator<Item = &'static str> {
    USES.iter().map(|(name, ..)| *name).chain(UNOCCUPIED)
}

pub const OCCUPANCY: Key = Key::new(
    "occupancy",
    Kind::Either(&[Kind::Words(&TABLES), Kind::Pairs(&Kind::Either(&[Kind::Number, Kind::Words(&TABLES)]))]),
    "the table that gives the rooms their people, by default `ibc`; or m2 per person by use, `like` such a table",
);

pub const ROOM: Section = Section {
    name: "room",
    about: "See [buildings](buildings.md#rooms).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("area", AREA, "its outline"),
        Key::new("use", Kind::Text, "what it is for, which sets its occupant load"),
        Key::whole("people", 0, limits::PEOPLE, "its occupants, whatever its use"),
        AVAILABLE_TIME,
        GUID,
    ],
};

#[derive(Debug, Clone)]
pub struct Room {
    pub purpose: Option<String>,
    /// The number of occupants, or the floor area for each. `None` if the room is empty.
    pub occupants: Option<Amount>,
}

/// Each use with its floor area per person in m2, which is infinite for one that has no occupants.
pub struct Occupancy(Vec<(String, f64)>);

/// The number of people in a room. The codes round up.
pub fn occupant_load(area_m2: f64, per_person_m2: f64) -> usize {
    (area_m2 / per_person_m2 - 1e-6).ceil() as usize
}

impl Default for Occupancy {
    fn default() -> Self {
        Self::of_table(0)
    }
}

impl Occupancy {
    fn of_table(table: usize) -> Self {
        let uses = USES.iter().filter_map(|&(name, ibc_ft2, adb_m2)| {
            Some((name, if table == 0 { ibc_ft2 * SQUARE_FOOT_M2 } else { adb_m2? }))
        });
        let all = uses.chain(UNOCCUPIED.map(|name| (name, f64::INFINITY)));
        Self(all.map(|(name, per_person_m2)| (name.into(), per_person_m2)).collect())
    }

    fn read(given: &Entry<'_>) -> Option<Self> {
        let table = |name: &Entry<'_>| name.choice("a table of occupant loads", &TABLES).map(Self::of_table);
        let Some(pairs) = given.pairs() else { return table(given) };
        let like = pairs.iter().find(|(key, _)| *key == "like");
        let mut occupancy = like.map_or(Some(Self::default()), |(_, name)| table(name))?;
        for (name, figure) in pairs.iter().filter(|(key, _)| *key != "like") {
            occupancy.0.retain(|(known, _)| *known != folded(name));
            occupancy.0.push((folded(name), figure.number_within(PER_PERSON)?));
        }
        Some(occupancy)
    }

    pub fn per_person_m2(&self, purpose: &str) -> Option<f64> {
        self.0.iter().find(|(name, _)| *name == folded(purpose)).map(|&(_, per_person_m2)| per_person_m2)
    }

    fn load(&self, given: &Entry<'_>, purpose: &str) -> Option<Amount> {
        let Some(per_person_m2) = self.per_person_m2(purpose) else {
            let own =
                format!("give its m2 per person, as in occupancy = {{ like = \"adb\", {:?} = 2 }}", excerpt(purpose));
            let known = Vec::from_iter(self.0.iter().map(|(name, _)| name));
            let is_misspelt = Self::default().per_person_m2(purpose).is_none();
            let remedy = if is_misspelt { format!("{}; or {own}", suggest(purpose, &known)) } else { own };
            return given.refuse("is not in the table `occupancy`", remedy);
        };
        per_person_m2.is_finite().then_some(Amount::Load(per_person_m2))
    }
}

/// The rooms, as the zones that they are measured as.
pub fn read_rooms(top: &mut Table<'_>, floors: &[Item<Option<Floor>>]) -> Vec<Item<Zone>> {
    let occupancy = top.get("occupancy").and_then(|given| Occupancy::read(&given)).unwrap_or_default();
    read_placed(top, "rooms", floors, |table| {
        read_guid(table);
        let given = table.get("use");
        let purpose = given.as_ref().and_then(Entry::text);
        let occupants = match table.given_whole("people") {
            Some(count) => (count > 0).then_some(Amount::Count(count)),
            None => given.zip(purpose).and_then(|(given, purpose)| occupancy.load(&given, purpose)),
        };
        Some(Zone {
            bands: None,
            area: require_area(table),
            available_s: table.given_number("available_time"),
            one_way: None,
            speed_factor: 1.0,
            is_open: true,
            room: Some(Room { purpose: purpose.map(folded), occupants }),
        })
    })
}
