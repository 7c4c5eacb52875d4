//! What a safety case takes for granted, in words and tables.

use std::collections::{BTreeMap, BTreeSet};

use super::super::{Section, Table};
use crate::error::{excerpt, rounded};
use crate::fire::{DETECTED, Fire};
use crate::measures::titled;
use crate::report::EnsembleSummary;
use crate::scenario::fire::{ACTIVITIES, FireKeys, SPEED_LAWS};
use crate::scenario::{Change, Hazard, Item, Spec, Thing};
use crate::scene::World;

/// `given` are the scenario's own sentences.
pub fn section(world: &World, all: &EnsembleSummary, given: Vec<String>) -> Section {
    let (spec, seeds) = (&world.spec, all.variants[0].seeds);
    let runs = match seeds {
        1 => format!("There is one run, with seed {}.", all.first.seed),
        _ => format!(
            "There are {seeds} seeds, from {}. Each draws people's places, speeds and delays anew.",
            all.first.seed
        ),
    };
    let finds_own = spec.crowds.iter().any(|crowd| crowd.needs.goal_keys.contains(&"knowledge"));
    let ways = if finds_own { "Some people must find the exits by sight. The others know" } else { "People know" };
    let choice =
        if spec.crowds.iter().all(|crowd| crowd.avoids_jams) { "quickest" } else { "quickest or the shortest" };
    let start = if spec.alarms.is_empty() {
        "There is no alarm: pre-movement begins at 0 s, or when people appear."
    } else {
        "Pre-movement begins when an alarm warns a person."
    };
    let general = [
        format!("People are simulated one by one, with the movement model “{}”. {runs}", excerpt(&all.first.model)),
        format!("{ways} the plan and what is closed, and take the {choice} way that their crowd may use."),
        start.into(),
    ];
    let fire =
        world.fire.as_deref().zip(spec.fire.as_ref()).map(|(fire, keys)| of_fire(fire, keys)).unwrap_or_default();
    Section {
        title: "Assumptions",
        points: given
            .into_iter()
            .chain(general)
            .chain(of_alarms(spec))
            .chain(of_assistance(spec))
            .chain(fire)
            .collect(),
        tables: [people(spec), delays(spec), events(world), spec.fire.as_ref().and_then(timetables)]
            .into_iter()
            .flatten()
            .collect(),
        ..Section::default()
    }
}

/// The first copy of each table of the scenario.
fn families<T>(items: &[Item<T>]) -> impl Iterator<Item = &Item<T>> {
    let mut seen = BTreeSet::new();
    items.iter().filter(move |item| seen.insert(&item.family))
}

fn of_alarms(spec: &Spec) -> impl Iterator<Item = String> {
    spec.alarms.iter().map(|alarm| {
        let triggers = [
            alarm
                .when_smoke
                .as_ref()
                .map(|all| format!("when smoke in {} reaches {DETECTED} per m", excerpt(&all.names))),
            alarm.when_clear.as_ref().map(|all| format!("when nobody is left to leave {}", excerpt(&all.names))),
            alarm.at_s.map(|at_s| format!("at a set time ({})", at_s.describe("s"))),
        ];
        let (triggers, warns) = (
            Vec::from_iter(triggers.into_iter().flatten()).join(", or "),
            alarm.warns.as_ref().map_or("everyone".into(), |all| excerpt(&all.names)),
        );
        format!(
            "The alarm “{}” is triggered {triggers}, and warns {warns}. Its delay is {}.",
            excerpt(&alarm.name),
            alarm.delay_s.describe("s")
        )
    })
}

fn of_assistance(spec: &Spec) -> impl Iterator<Item = String> {
    let refuges = (!spec.refuges.is_empty()).then(|| {
        "Those who cannot take stairs and have no other way out go to the nearest refuge with room, and wait there."
            .into()
    });
    let helpers = families(&spec.crowds).filter_map(|crowd| {
        let help = crowd.helps.as_ref()?;
        let stairs = help.stair_speed_m_per_s.map_or("takes no stairs".into(), |speed| format!("at {speed} m/s along stairs"));
        Some(format!(
            "Each team of “{}” moves one person at a time with a {}: at {} m/s on the level, and {stairs}. Preparation takes {}.",
            excerpt(&crowd.family), help.device, help.speed_m_per_s, help.preparation_s.describe("s")
        ))
    });
    let lifts = families(&spec.building.lifts).map(|lift| {
        let role = match lift.discharge {
            _ if !lift.is_open => "is out of use at the start".into(),
            Some(floor) => format!("evacuates people to the floor “{}”", excerpt(&spec.building.floors[floor].name)),
            None => "stays in use".into(),
        };
        format!(
            "The lift “{}” {role}. It takes {} people, and {} s for each storey.",
            excerpt(&lift.family),
            lift.capacity,
            lift.travel_s
        )
    });
    refuges.into_iter().chain(helpers).chain(lifts)
}

fn of_fire(fire: &Fire, keys: &FireKeys) -> Vec<String> {
    let hazards = Vec::from_iter(
        BTreeSet::from_iter(fire.channels.iter().map(|channel| channel.hazard)).into_iter().map(Hazard::name),
    );
    let heights = fire
        .heights_m
        .iter()
        .flatten()
        .copied()
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .map(|range| range.map(rounded));
    let heights = heights.map_or(String::new(), |[low, high]| {
        format!(
            " Its slices lie {} m above the ground.",
            if low == high { low.to_string() } else { format!("{low} to {high}") }
        )
    });
    let quantities =
        Vec::from_iter(BTreeSet::from_iter(fire.channels.iter().filter_map(|channel| channel.quantity()))).join(", ");
    let fds = keys.fds.as_ref().zip(fire.end_s).map(|(file, end_s)| {
        format!(
            "The fire is the FDS case {}, from its time {} s, for {end_s:.0} s: {quantities}.{heights}",
            excerpt(&file.value),
            keys.start_s
        )
    });
    let elsewhere = match (&keys.fds, &keys.unaffected) {
        (None, _) => Some("The fire is given by the timetables below. Values change linearly between rows, and the air elsewhere stays clean.".into()),
        (Some(_), clean) => clean.as_ref().map(|clean| format!("Outside its meshes, the air is taken to stay clean in {}.", excerpt(&clean.names))),
    };
    let limits =
        keys.limits.conditions.iter().filter(|limit| fire.gives(|hazard| hazard == limit.0)).map(|&(hazard, value)| {
            match hazard {
                Hazard::Extinction => format!(
                    "visibility, as {} over the extinction coefficient, falls to {} m",
                    keys.sign_factor,
                    rounded(keys.sign_factor / value)
                ),
                _ => format!("{} reaches {value} {}", hazard.name(), hazard.unit()),
            }
        });
    let limits = Some(Vec::from_iter(limits).join(", or "))
        .filter(|all| !all.is_empty())
        .map(|all| format!("A place is untenable from when {all}."));
    let smoke = format!(
        "Smoke slows people by the law “{}”. They take a detour of {} m to avoid each metre of smoke of 1 per m.",
        SPEED_LAWS[keys.speed_law], keys.avoidance_m
    );
    let law = if keys.is_iso_dose {
        "ISO 13571".into()
    } else {
        format!("Purser's equations as in FDS, for {} activity", ACTIVITIES[keys.activity])
    };
    let law = if fire.gives(Hazard::is_gas) { format!(" Toxic doses follow {law}.") } else { String::new() };
    let falling = keys.falls_at.map_or("People walk on whatever their dose".into(), |dose| {
        format!("People fall at a dose of: {}", dose.describe(""))
    });
    let doses = format!(
        "The fire gives {}.{law} Doses are summed until a person leaves, or for as long as their refuge is judged. {falling}.",
        hazards.join(", ")
    );
    [fds, elsewhere, limits, Some(smoke), Some(doses)].into_iter().flatten().collect()
}

fn people(spec: &Spec) -> Option<Table> {
    let rows = spec.crowds.iter().flat_map(|crowd| &crowd.parts).map(|part| {
        let profile = &spec.profiles[part.profile];
        let stairs = if profile.needs_help {
            "moved by helpers"
        } else if profile.access.takes_steps {
            "yes"
        } else {
            "no"
        };
        vec![profile.name.clone(), part.speed.describe("m/s"), part.radius.describe("m"), stairs.into()]
    });
    Table::schedule("People", &["Profile", "Free speed", "Body radius", "Takes stairs"], BTreeSet::from_iter(rows))
}

fn delays(spec: &Spec) -> Option<Table> {
    let mut crowds = BTreeMap::<_, Vec<&str>>::new();
    for crowd in families(&spec.crowds) {
        let delay = crowd.delay_name.map_or(String::new(), |name| format!("{name}: ")) + &crowd.delay.describe("s");
        crowds.entry(delay).or_default().push(if crowd.room.is_some() { "those in rooms" } else { &crowd.family });
    }
    let row = |(delay, mut names): (String, Vec<&str>)| {
        names.dedup();
        vec![names.join(", "), delay]
    };
    Table::schedule("Pre-movement", &["Crowds", "Time"], crowds.into_iter().map(row))
}

fn events(World { spec, .. }: &World) -> Option<Table> {
    let name = |&thing: &Thing| match thing {
        Thing::Exit(index) => titled("exit", &spec.exits[index].name),
        Thing::Door(index) => titled("door", &spec.building.doors[index].name),
        Thing::Stairs(index) => titled("stairs", &spec.building.stairs[index].name),
        Thing::Lift(index) => titled("lift", &spec.building.lifts[index].name),
        Thing::Zone(index) => titled("zone", &spec.zones[index].name),
    };
    let rows = spec.events.iter().filter_map(|event| {
        let change = match event.change {
            Change::Open => "opens".into(),
            Change::Close => "closes".into(),
            Change::Slow(factor) => format!("slows people to {factor} of their speed"),
            Change::Smoke(_) => return None,
        };
        Some(vec![rounded(event.at_s).to_string(), change, Vec::from_iter(event.things.iter().map(name)).join(", ")])
    });
    Table::schedule("Events", &["At, s", "What happens", "To what"], rows)
}

fn timetables(keys: &FireKeys) -> Option<Table> {
    let rows = keys.zones.iter().flat_map(|zone| {
        zone.courses.iter().map(|(hazard, course)| {
            let values = Vec::from_iter(course.iter().map(|[at_s, value]| format!("{value} at {at_s} s")));
            vec![zone.coverage.names.clone(), format!("{}, {}", hazard.name(), hazard.unit()), values.join(", ")]
        })
    });
    Table::schedule("The fire's timetables", &["Where", "Quantity", "Course"], rows)
}
