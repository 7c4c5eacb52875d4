//! The `[fire]` of a scenario: where its data come from, how people respond, and the limits of tenability.

use glam::DVec3;

use super::coverage::Coverage;
use super::declared::{Bounds, Key, Kind, Section};
use super::hazard::{HAZARD_KEYS, Hazard};
use super::item::entries;
use super::node::{Node, Value};
use super::quantity::{QUANTITY, Quantity, WHOLE_TAILS};
use super::reader::{Entry, Label, Labelled, Table};
use super::spec::{Spec, TIME};

pub const SPEED_LAWS: &[&str] = &["fridolf", "frantzich-nilsson", "purser", "jin", "jin-irritant"];
pub const ACTIVITIES: &[&str] = &["light", "rest", "heavy"];

pub const FIRE: Section = Section {
    name: "fire",
    about: "See [fire](fire.md).",
    includes: None,
    keys: &[
        Key::new("fds", Kind::Text, "the `.smv` file of an FDS case"),
        Key::new("offset", Kind::POINT, "what is added to its x, y and z to give the plan's"),
        Key::number("start", TIME, "the time in the FDS case at which the run starts").or(0.0),
        Key::number("height", Bounds::new(0.1, 10.0, "m"), "how high above the ground it is read").or(2.0),
        Key::new("unaffected", Kind::NAMES, "the floors, zones or rooms outside its meshes that stay free of smoke"),
        Key::new("zones", Kind::List(&Kind::Table(&FIRE_ZONE)), "smoke, heat and gases by a timetable"),
        Key::new("speed_law", Kind::Words(SPEED_LAWS), "how smoke slows people; by default the first"),
        Key::number("fridolf_factor", Bounds::new(1.0, 10.0, ""), "visibility times extinction, in that law").or(2.0),
        Key::number("avoidance", Bounds::new(0.0, 100.0, "m"), "the detour that is worth 1 m of smoke of 1/m").or(10.0),
        Key::new("signs", Kind::Words(&["reflecting", "lit"]), "what visibility is reckoned for; by default the first"),
        Key::new("dose_law", Kind::Words(&["fds", "iso-13571"]), "how the toxic dose is summed; by default the first"),
        Key::new("activity", Kind::Words(ACTIVITIES), "how hard people breathe, in FDS's law; by default the first"),
        Key::flag("clothed", true, "whether people are fully clothed against heat"),
        Key::new("fall", Kind::Either(&[Kind::Flag, QUANTITY]), "whether people fall, or the dose at which they do")
            .within(Bounds::new(0.001, 1e3, "")),
        Key::new("limits", Kind::Table(&LIMITS), "the limits of tenability"),
    ],
};

const FIRE_ZONE: Section = Section {
    name: "fire-zone",
    about: "See [fire](fire.md#without-fds).",
    includes: None,
    keys: &[
        Key::new("zone", Kind::NAMES, "the zones, rooms or floors"),
        Key::new("timetable", Kind::List(&Kind::Table(&FIRE_ROW)), "what the air there is like, and when"),
    ],
};

const FIRE_ROW: Section = Section {
    name: "fire-row",
    about: "One row of a [timetable](fire.md#without-fds). Gases are by volume.",
    includes: None,
    keys: HAZARD_KEYS,
};

const fn limit(name: &'static str, bounds: Bounds, help: &'static str) -> Key {
    Key::new(name, Kind::Either(&[Kind::Number, Kind::False]), help).within(bounds)
}

const LIMITS: Section = Section {
    name: "fire-limits",
    about: "See [fire](fire.md#the-verdict). `false` drops a limit.",
    includes: None,
    keys: &[
        limit("visibility", Bounds::new(0.1, 29.0, "m"), "the least visibility").or(10.0),
        limit("temperature", Bounds::new(21.0, 500.0, "C"), "the highest temperature").or(60.0),
        limit("radiation", Bounds::new(0.1, 100.0, "kW/m2"), "the most radiant heat, if the fire gives any").or(2.5),
        limit("co", Bounds::new(1.0, 1e5, "ppm"), "the most carbon monoxide"),
        limit("co2", Bounds::new(0.1, 50.0, "per cent"), "the most carbon dioxide"),
        limit("o2", Bounds::new(1.0, 20.0, "per cent"), "the least oxygen"),
        limit("toxic_dose", Bounds::new(0.001, 10.0, ""), "the highest toxic dose of anyone").or(0.3),
        limit("heat_dose", Bounds::new(0.001, 10.0, ""), "the highest heat dose of anyone").or(0.3),
        limit("irritants", Bounds::new(0.001, 10.0, ""), "the most irritants that anyone meets, if the fire gives any")
            .or(0.3),
    ],
};

#[derive(Debug, Clone)]
pub struct FireKeys {
    pub label: Label,
    pub fds: Option<Labelled<String>>,
    pub offset_m: DVec3,
    pub start_s: f64,
    pub height_m: f64,
    pub unaffected: Option<Coverage>,
    pub zones: Vec<FireZone>,
    /// An index into `SPEED_LAWS`.
    pub speed_law: usize,
    pub fridolf_factor: f64,
    pub avoidance_m: f64,
    /// Visibility times the extinction coefficient: Jin's 3 for signs that reflect light, and 8 for lit ones.
    pub sign_factor: f64,
    pub is_iso_dose: bool,
    /// An index into `ACTIVITIES`.
    pub activity: usize,
    pub is_clothed: bool,
    /// The dose at which people fall. `None` if they walk on.
    pub falls_at: Option<Quantity>,
    pub limits: Limits,
}

#[derive(Debug, Clone)]
pub struct FireZone {
    pub label: Label,
    pub coverage: Coverage,
    /// For each hazard that is given, its times in s and its values.
    pub courses: Vec<(Hazard, Vec<[f64; 2]>)>,
}

#[derive(Debug, Clone, Default)]
pub struct Limits {
    /// The value of each hazard from which a place is untenable. Visibility is given as an extinction coefficient.
    pub conditions: Vec<(Hazard, f64)>,
    pub toxic_dose: Option<f64>,
    pub heat_dose: Option<f64>,
    pub irritants: Option<f64>,
    /// The keys that the scenario gives.
    pub given: Vec<&'static str>,
}

impl Limits {
    /// The names of the usual limits that the scenario drops.
    pub fn dropped(&self) -> Vec<&'static str> {
        let has = |hazard| self.conditions.iter().any(|limit| limit.0 == hazard);
        let all = [
            ("visibility", has(Hazard::Extinction)),
            ("temperature", has(Hazard::Temperature)),
            ("radiation", has(Hazard::Radiation)),
            ("toxic dose", self.toxic_dose.is_some()),
            ("heat dose", self.heat_dose.is_some()),
            ("irritants", self.irritants.is_some()),
        ];
        all.into_iter().filter(|(_, is_kept)| !is_kept).map(|(name, _)| name).collect()
    }

    /// Whether a hazard bears on any limit.
    pub fn heeds(&self, hazard: Hazard) -> bool {
        self.conditions.iter().any(|limit| limit.0 == hazard)
            || (hazard.is_gas() && self.toxic_dose.is_some())
            || (hazard.is_heat() && self.heat_dose.is_some())
            || (hazard.is_irritant() && self.irritants.is_some())
    }

    fn read(table: &mut Table<'_>, sign_factor: f64) -> Option<Self> {
        let given = Vec::from_iter(LIMITS.keys.iter().map(|key| key.name).filter(|name| table.get(name).is_some()));
        let mut limit = |name: &str| match table.get(name) {
            Some(entry) if matches!(entry.node.value, Value::Flag(false)) => None,
            Some(entry) => entry.number(),
            None => LIMITS
                .keys
                .iter()
                .any(|key| key.name == name && key.default.is_some())
                .then(|| table.default_number(name)),
        };
        let mut conditions =
            Vec::from_iter(limit("visibility").map(|least_m| (Hazard::Extinction, sign_factor / least_m)));
        let others = [Hazard::Temperature, Hazard::Radiation, Hazard::Co, Hazard::Co2, Hazard::O2];
        conditions.extend(others.into_iter().filter_map(|hazard| Some((hazard, limit(hazard.name())?))));
        let [toxic_dose, heat_dose, irritants] = ["toxic_dose", "heat_dose", "irritants"].map(limit);
        Some(Self { conditions, toxic_dose, heat_dose, irritants, given })
    }
}

impl FireKeys {
    pub fn read(entry: &Entry<'_>, spec: &Spec) -> Option<Self> {
        entry.table(|table| {
            let [speed_law, signs, dose_law, activity] = [
                ("speed_law", "a law"),
                ("signs", "a kind of sign"),
                ("dose_law", "a law"),
                ("activity", "an activity"),
            ]
            .map(|(key, kind)| table.get(key).and_then(|word| word.word(kind)).unwrap_or(0));
            let (sign_factor, no_keys) = ([3.0, 8.0][signs], Node::empty_table(&table.label().place));
            let limits = table.get("limits").unwrap_or_else(|| entry.table_of(&no_keys, &LIMITS));
            let offset = table.get("offset").and_then(|offset| offset.coordinates(&[2, 3], "[x, y] or [x, y, z]"));
            let fire = Self {
                label: table.label(),
                fds: table.get("fds").and_then(|name| Some(name.labelled(name.text()?.into()))),
                offset_m: offset.map_or(DVec3::ZERO, |offset| DVec3::from_slice(&[offset, vec![0.0]].concat())),
                start_s: table.number("start"),
                height_m: table.number("height"),
                unaffected: table.get("unaffected").and_then(|names| Coverage::read(&names, spec)),
                zones: entries(table, "zones")
                    .iter()
                    .filter_map(|zone| zone.table(|zone| read_zone(zone, spec)))
                    .collect(),
                speed_law,
                fridolf_factor: table.number("fridolf_factor"),
                avoidance_m: table.number("avoidance"),
                sign_factor,
                is_iso_dose: dose_law == 1,
                activity,
                is_clothed: table.flag("clothed"),
                falls_at: table.get("fall").and_then(|fall| match fall.node.value {
                    // ISO 13571 has a dose of 1 incapacitate half of all people, and one of 0.3 a ninth.
                    Value::Flag(falls) => falls.then(|| Quantity::log_normal(1.0, 1.0, WHOLE_TAILS)),
                    _ => Quantity::read(&fall, WHOLE_TAILS),
                }),
                limits: limits.table(|limits| Limits::read(limits, sign_factor))?,
            };
            if table.get("fds").is_none() && entries(table, "zones").is_empty() {
                return table.refuse("has no smoke", "give fds = \"case.smv\", or add [[fire.zones]]");
            }
            if fire.needed().is_empty() {
                return table.refuse("has no limit left to judge by", "keep at least one of its `limits`");
            }
            Some(fire)
        })
    }

    /// Whoever writes a timetable leaves out CO2 and O2 if they take them to be as in clean air, unless they set a limit.
    pub fn needs_in_timetables(&self, hazard: Hazard) -> bool {
        !matches!(hazard, Hazard::Co2 | Hazard::O2) || self.limits.given.contains(&hazard.name())
    }

    /// The hazards that the limits cannot be judged without.
    pub fn needed(&self) -> Vec<Hazard> {
        let Limits { conditions, toxic_dose, heat_dose, irritants, given } = &self.limits;
        let is_asked = |hazard: &Hazard| *hazard != Hazard::Radiation || given.contains(&"radiation");
        let mut needed = Vec::from_iter(conditions.iter().map(|limit| limit.0).filter(is_asked));
        let gases: &[_] =
            if self.is_iso_dose { &[Hazard::Co, Hazard::Co2] } else { &[Hazard::Co, Hazard::Co2, Hazard::O2] };
        needed.extend(gases.iter().filter(|_| toxic_dose.is_some()));
        needed.extend(heat_dose.map(|_| Hazard::Temperature));
        needed.extend(irritants.filter(|_| given.contains(&"irritants")).map(|_| Hazard::Hcl));
        needed.retain(|&hazard| self.fds.is_some() || self.needs_in_timetables(hazard));
        needed.sort();
        needed.dedup();
        needed
    }
}

fn read_zone(table: &mut Table<'_>, spec: &Spec) -> Option<FireZone> {
    const EXAMPLE: &str = "[{ at = 30, extinction = 0 }, { at = 90, extinction = 2 }]";
    let coverage = table.require("zone", "\"hall\"").and_then(|names| Coverage::read(&names, spec));
    let (timetable, mut courses) =
        (table.require("timetable", EXAMPLE)?, Hazard::ALL.map(|hazard| (hazard, Vec::<[f64; 2]>::new())));
    let (mut first_s, mut latest_s) = (None, 0.0);
    for row in timetable.list(EXAMPLE)? {
        row.table(|row| {
            let at_s = row.number("at");
            for (hazard, course) in &mut courses {
                let Some(value) = row.given_number(hazard.name()) else { continue };
                // What the first row leaves out is clean then, and rises from there.
                let start = first_s.filter(|_| course.is_empty()).map(|first_s| [first_s, hazard.in_clean_air()]);
                course.extend(start.into_iter().chain([[at_s, value]]));
            }
            first_s.get_or_insert(at_s);
            let is_in_order = at_s >= std::mem::replace(&mut latest_s, at_s);
            is_in_order
                .then_some(())
                .or_else(|| row.refuse("is earlier than the row before it", "sort the rows by `at`"))
        });
    }
    let courses = Vec::from_iter(courses.into_iter().filter(|(_, course)| !course.is_empty()));
    if courses.is_empty() {
        return timetable.refuse("gives no smoke, heat or gas", format!("write it as {EXAMPLE}"));
    }
    Some(FireZone { label: table.label(), coverage: coverage?, courses })
}
