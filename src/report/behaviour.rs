//! The figures of groups, errands, contacts and exposure, as summaries and `people.csv` hold them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::rounded;
use crate::measures::{Exposed, GroupLife, Measures, Spread, Visits, ratio};

/// The groups of one size. Each percentage is of the time that all members were present, as a mean over the groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupSummary {
    /// The number of groups whose members were all present at some time.
    pub count: u32,
    /// The percentage of time in which the group's foremost member was within `view_distance` of its hindmost.
    pub coherent_percent: f64,
    /// The percentage of time in which each member had another member nearby, and the two could see each other.
    pub partially_social_percent: f64,
    /// The percentage of time in which each member had another member nearby, and all members could see each other.
    pub totally_social_percent: f64,
    /// The distance that the members walked, divided by the time since they set off, in m/s.
    pub mean_speed_m_per_s: Option<f64>,
    /// The shape in which the groups walked. `None` if they never walked together.
    #[serde(default)]
    pub formation: Option<Formation>,
}

/// The mean shape of groups, across and along their route, while all members walk and are near each other.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Formation {
    /// From the leftmost member's centre to the rightmost's, in m.
    pub width_m: f64,
    /// From the foremost member's centre to the hindmost's, in m.
    pub length_m: f64,
    /// How far the inner members are behind the outer two, in m: above 0 for a V that opens forwards. `None` for pairs.
    pub depth_m: Option<f64>,
}

/// The errands of all who entered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ErrandSummary {
    /// The number of errands that people had, added up over everyone.
    pub goals: u64,
    /// The number of errands whose goal was reached.
    pub met: u64,
    /// How often someone who was lost, held up or faced with a jam was given a new route.
    pub replans: u64,
}

/// Contacts between people who are not companions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ContactSummary {
    /// Two people whose centres are nearer than this are in contact, unless a wall is between them. In m.
    pub distance_m: f64,
    /// How often two people came into contact.
    pub episodes: u64,
    /// The time in contact, added up over all pairs, in s.
    pub pair_s: f64,
    /// Each person's time in contact, added up over those whom they met, in s. `None` if nobody entered.
    pub per_person_s: Option<Spread>,
}

/// What people breathed in. It serves to compare layouts, and is no medical prediction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExposureSummary {
    /// Infectious people who entered.
    pub infectious: u32,
    /// The dose of each person who is not infectious, in particles. `None` if everyone is infectious.
    pub dose: Option<Spread>,
    /// The risk of infection of each person who is not infectious, from 0 to 1. `None` if everyone is infectious.
    pub risk: Option<Spread>,
    /// Particles in the air at the end.
    pub airborne: f64,
}

impl GroupSummary {
    pub(super) fn by_size(measures: &Measures) -> BTreeMap<String, Self> {
        let mut by_size = BTreeMap::<_, Vec<_>>::new();
        for life in measures.behaviour.groups.iter().flatten().filter(|life| life.shares.is_some()) {
            by_size.entry(life.ids.end - life.ids.start).or_default().push(life);
        }
        let summary = |size: i64, groups: Vec<&GroupLife>| {
            let [coherent_percent, partially_social_percent, totally_social_percent] = [0, 1, 2].map(|kind| {
                let shares = groups.iter().filter_map(|life| Some(life.shares?[kind]));
                rounded(100.0 * shares.sum::<f64>() / groups.len() as f64)
            });
            let [looks, sums @ ..] =
                [0, 1, 2, 3].map(|kind| groups.iter().map(|life| life.formation[kind]).sum::<f64>());
            let [width_m, length_m, depth_m] = sums.map(|sum| rounded(sum / looks));
            let formation =
                (looks > 0.0).then_some(Formation { width_m, length_m, depth_m: (size > 2).then_some(depth_m) });
            let (mut distance_m, mut time_s) = (0.0, 0.0);
            for journey in groups.iter().flat_map(|life| life.ids.clone()).map(|id| measures.journey(id)) {
                distance_m += journey.distance_m;
                time_s += (journey.end_s.unwrap_or(measures.end_s) - journey.set_off_s()).max(0.0);
            }
            let (count, mean_speed_m_per_s) = (groups.len() as u32, ratio(distance_m, time_s));
            Self {
                count,
                coherent_percent,
                partially_social_percent,
                totally_social_percent,
                mean_speed_m_per_s,
                formation,
            }
        };
        by_size.into_iter().map(|(size, groups)| (size.to_string(), summary(size, groups))).collect()
    }
}

impl ErrandSummary {
    pub(super) fn of(measures: &Measures) -> Option<Self> {
        let visits = measures.behaviour.visits.as_ref()?;
        let sum = |count: fn(&Visits) -> u32| visits.iter().map(count).map(u64::from).sum();
        Some(Self { goals: sum(|one| one.goals), met: sum(|one| one.met), replans: sum(|one| one.replans) })
    }
}

impl ContactSummary {
    pub(super) fn of(Measures { behaviour, .. }: &Measures) -> Option<Self> {
        let times_s = || behaviour.exposed.iter().map(|person| person.contact_s);
        Some(Self {
            distance_m: behaviour.contact_m?,
            episodes: behaviour.exposed.iter().map(|person| u64::from(person.contacts)).sum::<u64>() / 2,
            pair_s: rounded(times_s().fold(0.0, |sum, time_s| sum + time_s) / 2.0),
            per_person_s: Spread::of(times_s()),
        })
    }
}

impl ExposureSummary {
    pub(super) fn of(Measures { behaviour, .. }: &Measures) -> Option<Self> {
        let others = || behaviour.exposed.iter().filter(|person| !person.is_infectious);
        Some(Self {
            airborne: rounded(behaviour.airborne?),
            infectious: (behaviour.exposed.len() - others().count()) as u32,
            dose: Spread::of(others().map(|person| person.dose)),
            risk: Spread::of(others().map(|person| person.risk)),
        })
    }
}

/// A column's name, and a function that gives its cell for the person at an index of `Measures::journeys`.
pub(super) type Column<'a> = (&'static str, Box<dyn Fn(usize) -> String + 'a>);

/// The extra columns of `people.csv` for groups, errands, contacts and exposure.
pub(super) fn columns(Measures { behaviour, journeys, .. }: &Measures) -> Vec<Column<'_>> {
    let mut columns: Vec<Column<'_>> = Vec::new();
    if behaviour.groups.is_some() {
        let number = |index: usize| behaviour.group_of(journeys[index].id).map(|group| (group + 1).to_string());
        columns.push(("group", Box::new(move |index| number(index).unwrap_or_default())));
    }
    if let Some(visits) = &behaviour.visits {
        columns.push(("goals", Box::new(|index| visits[index].goals.to_string())));
        columns.push(("goals_met", Box::new(|index| visits[index].met.to_string())));
    }
    let exposed = |name, cell: fn(&Exposed) -> f64| -> Column<'_> {
        (name, Box::new(move |index| ratio(cell(&behaviour.exposed[index]), 1.0).unwrap_or_default().to_string()))
    };
    if behaviour.contact_m.is_some() {
        columns.extend([exposed("contacts", |one| one.contacts.into()), exposed("contact_s", |one| one.contact_s)]);
    }
    if behaviour.airborne.is_some() {
        columns.extend([
            exposed("infectious", |one| one.is_infectious.into()),
            exposed("masked", |one| one.is_masked.into()),
            exposed("dose", |one| one.dose),
            exposed("risk", |one| one.risk),
        ]);
    }
    columns
}
