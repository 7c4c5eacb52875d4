//! Profiles, or kinds of people: the built-in ones, a scenario's own, and a crowd's mix of them.

use super::access::Access;
use super::declared::Bounds;
use super::declared::{Key, Kind, Section};
use super::item::NAME;
use super::item::read_named;
use super::quantity::QUANTITY;
use super::quantity::{BODY_TAILS, Quantity};
use super::reader::{Entry, Table};
use super::spec::{ModelReader, Spec};

pub const SPEED: Bounds = Bounds::new(0.0, 15.0, "m/s");
pub const RADIUS: Bounds = Bounds::new(0.1, 2.0, "m");

/// The profile of people for whom a scenario names no profile.
pub const DEFAULT_PROFILE: &str = "design";
/// The profile of people in laboratory experiments.
pub const LABORATORY_PROFILE: &str = "adults";
/// How many built-in profiles, counted from the first, have names that a scenario's own profiles may not take.
const RESERVED: usize = 5;

/// Weidmann's horizontal speeds up and down stairs, as shares of his 1.34 m/s on level ground.
pub const STAIR_SHARES: [f64; 2] = [0.61 / 1.34, 0.694 / 1.34];

pub const FREE_SPEED: Key = Key::new("speed", QUANTITY, "the free speed").within(SPEED);
pub const BODY_RADIUS: Key = Key::new("radius", QUANTITY, "the radius of the body").within(RADIUS);
pub const NAME_OR_SHARES: Kind = Kind::Either(&[Kind::Text, Kind::SHARES]);

pub const PROFILE: Section = Section {
    name: "profile",
    about: "See [profiles](profiles.md#your-own). It also takes a table of parameters under the name of each model.",
    includes: None,
    keys: &[
        NAME,
        Key::new("like", Kind::Text, "the built-in profile to start from"),
        FREE_SPEED,
        BODY_RADIUS,
        Key::new("speed_up", Kind::Number, "the speed up stairs in m/s, at most the free speed"),
        Key::new("speed_down", Kind::Number, "the speed down stairs in m/s, at most the free speed"),
        Key::new("stairs", Kind::Flag, "whether they can take steps"),
        Key::new("needs_help", Kind::Flag, "whether they stay where they are until helpers move them"),
    ],
};

/// A way of walking, which picks one of a model's sets of default parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// Walking like adults in laboratory experiments.
    Attentive,
    /// As the fire codes assume that people walk.
    Cautious,
    /// Like school pupils in laboratory experiments, who keep closer together than adults.
    Eager,
}

/// Values of a model's parameters, by name.
pub type Overrides = Vec<(&'static str, f64)>;

#[derive(Debug, Clone)]
pub struct Profile {
    pub name: String,
    pub manner: Manner,
    /// Free speed, in m/s.
    pub speed: Quantity,
    /// The radius of the body, in m.
    pub radius: Quantity,
    /// The horizontal speed up and down stairs, as shares of the free speed.
    pub stair_shares: [f64; 2],
    /// Whether the speeds up and down stairs in `stair_shares` change with the stairs' pitch. A speed that the scenario
    /// gives does not.
    pub follows_pitch: [bool; 2],
    pub access: Access,
    /// Whether these people move only when helpers move them.
    pub needs_help: bool,
    /// Whether these people are drawn as children. It does not affect how they move.
    pub is_child: bool,
    /// The model parameters that the profile sets, listed by the name of the model.
    pub parameters: Vec<(&'static str, Overrides)>,
}

/// The people of a crowd who have one profile.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    /// An index into the scenario's profiles.
    pub profile: usize,
    /// The share of the crowd that has this profile, above 0. A crowd's shares add up to 1.
    pub share: f64,
    pub speed: Quantity,
    pub radius: Quantity,
}

impl Profile {
    /// The built-in profiles. `docs/profiles.md` has the sources of their values.
    pub fn built_in() -> Vec<Self> {
        let normal = |mean, sd| Quantity::normal(mean, sd, BODY_TAILS);
        let profiles = [
            ("adults", Manner::Attentive, normal(1.52, 0.17), 0.15),
            ("design", Manner::Cautious, normal(1.4, 0.13), 0.15),
            ("children", Manner::Eager, normal(1.15, 0.18), 0.13),
            ("elderly", Manner::Cautious, normal(1.07, 0.2), 0.15),
            ("wheelchair", Manner::Cautious, Quantity::uniform(0.46, 0.76), 0.35),
            ("pupils", Manner::Cautious, normal(1.15, 0.18), 0.13),
            ("patient", Manner::Cautious, Quantity::uniform(0.46, 0.76), 0.35),
        ];
        let profile = |(name, manner, speed, radius): (&str, _, _, _)| Self {
            name: name.into(),
            manner,
            speed,
            radius: Quantity::fixed(radius),
            stair_shares: STAIR_SHARES,
            follows_pitch: [true; 2],
            access: Access { takes_steps: !matches!(name, "wheelchair" | "patient"), barred: 0 },
            needs_help: name == "patient",
            is_child: matches!(name, "children" | "pupils"),
            parameters: Vec::new(),
        };
        profiles.map(profile).into()
    }

    /// Returns all profiles, built-in and the scenario's own, and the default mix for a crowd that names no profile, as
    /// indices with shares. `unnamed` is the profile to use if the scenario has no top-level `profile`.
    pub fn read_all(top: &mut Table<'_>, models: &dyn ModelReader, unnamed: &str) -> (Vec<Self>, Vec<(usize, f64)>) {
        let (mut all, given) = (Self::built_in(), top.get("profile"));
        let index_of = |name: &str| all.iter().position(|profile| profile.name == name);
        let unnamed = index_of(unnamed).expect("it is built in");
        let usual = given.as_ref().and_then(|given| index_of(given.node.text()?)).unwrap_or(unnamed);
        let own = read_named(top, "profiles", |name, table| {
            let parameters = models.overrides(table);
            Some(Self::read(name.into(), table, parameters, usual))
        });
        // Checkpoints depend on the profiles' indices. So all built-in profiles but the first `RESERVED` come after the
        // scenario's own, and each is dropped if one of those has its name.
        let mut further = all.split_off(RESERVED);
        further.retain(|profile| own.iter().all(|own| own.name != profile.name));
        all.extend(own.into_iter().map(|profile| profile.value).chain(further));
        let shares = given.and_then(|given| read_shares(&given, &names(&all)));
        (all, shares.unwrap_or(vec![(unnamed, 1.0)]))
    }

    /// Reads one `[[profiles]]` table. Missing values come from the built-in profile that its key `like` names, or else
    /// from the built-in profile at the index `usual`.
    fn read(name: String, table: &mut Table<'_>, parameters: Vec<(&'static str, Overrides)>, usual: usize) -> Self {
        let built_in = Self::built_in();
        let names = names(&built_in);
        if names[..RESERVED].contains(&name.as_str()) {
            table.refuse::<()>("has the name of a built-in profile", format!("rename it, and add like = \"{name}\""));
        }
        let like = table.get("like").and_then(|like| like.choice("a built-in profile", &names));
        let like = &built_in[like.unwrap_or(usual)];
        let [speed, radius] = read_body(table);
        let speed = speed.unwrap_or(like.speed);
        let [up, down] = ["speed_up", "speed_down"].map(|key| {
            let on_stairs = table.number_within(key, Bounds::new(0.05, speed.middle().max(0.05), "m/s"));
            on_stairs.map(|on_stairs| on_stairs / speed.middle().max(on_stairs))
        });
        Self {
            name,
            manner: like.manner,
            speed,
            stair_shares: [up.unwrap_or(like.stair_shares[0]), down.unwrap_or(like.stair_shares[1])],
            follows_pitch: [up.is_none(), down.is_none()],
            access: Access { takes_steps: table.given_flag("stairs").unwrap_or(like.access.takes_steps), barred: 0 },
            needs_help: table.given_flag("needs_help").unwrap_or(like.needs_help),
            is_child: like.is_child,
            radius: radius.unwrap_or(like.radius),
            parameters,
        }
    }
}

fn names(profiles: &[Profile]) -> Vec<&str> {
    profiles.iter().map(|profile| profile.name.as_str()).collect()
}

/// Reads a table's `speed` and `radius`. Each is `None` if it is not given.
fn read_body(table: &mut Table<'_>) -> [Option<Quantity>; 2] {
    ["speed", "radius"].map(|key| table.get(key).and_then(|entry| Quantity::read(&entry, BODY_TAILS)))
}

/// Reads a crowd's `profile`, and returns one `Part` for each profile in the crowd, of which there is at least one. The
/// crowd's own `speed` and `radius` replace those of the profiles.
pub fn read_parts(crowd: &mut Table<'_>, Spec { profiles, population, .. }: &Spec) -> Vec<Part> {
    let shares = crowd.get("profile").and_then(|entry| read_shares(&entry, &names(profiles)));
    let [speed, radius] = read_body(crowd);
    let part = |(profile, share): (usize, f64)| Part {
        profile,
        share,
        speed: speed.unwrap_or(profiles[profile].speed),
        radius: radius.unwrap_or(profiles[profile].radius),
    };
    shares.unwrap_or_else(|| population.clone()).into_iter().map(part).collect()
}

fn read_shares(entry: &Entry<'_>, names: &[&str]) -> Option<Vec<(usize, f64)>> {
    if entry.node.text().is_some() {
        return Some(vec![(entry.choice("a profile", names)?, 1.0)]);
    }
    entry.shares("a profile", names, "{ design = 0.8, elderly = 0.2 }")
}
