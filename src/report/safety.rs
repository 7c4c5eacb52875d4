//! The figures of alarms and refuges, and the parts of the required time, as summaries hold them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::behaviour::Column;
use super::tables::as_text;
use crate::error::rounded;
use crate::measures::{Dose, Journey, Measures, Setting};
use crate::scene::World;

/// The use of one refuge.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RefugeSummary {
    /// The number of people who are in it at the end. They do not count as having left.
    pub count: u32,
    /// The number whom helpers have fetched from it.
    pub fetched: u32,
    /// The most people that it takes.
    pub capacity: u32,
    /// When the last person came to it, in s.
    pub last_s: Option<f64>,
}

/// When one alarm went off, and whom it warned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AlarmSummary {
    /// When it was triggered, in s. `None` if it never was.
    pub triggered_s: Option<f64>,
    /// When it began to sound, in s.
    pub sounded_s: Option<f64>,
    /// The number of people whom no other alarm warned earlier.
    pub warned: u32,
}

/// How the last person to reach an exit or a refuge spent their time. The parts add up to `total_s`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RequiredTime {
    /// The person's id.
    pub id: i64,
    /// The time until their alarm was triggered or, without one, until they appeared, in s.
    pub detection_s: f64,
    /// The time from then until it sounded, in s.
    pub alarm_s: f64,
    /// Their pre-movement time, in s.
    pub pre_movement_s: f64,
    /// The time from then until helpers set off with them, in s. Zero for someone who needed none.
    pub until_helped_s: f64,
    /// Their time on the way, with queues, in s.
    pub travel_s: f64,
    /// When they were safe, in s.
    pub total_s: f64,
}

impl RefugeSummary {
    pub(super) fn all(world: &World, Measures { safety, .. }: &Measures) -> BTreeMap<String, Self> {
        let empty = |refuge| Self { count: 0, fetched: 0, capacity: world.refuge_capacity(refuge), last_s: None };
        let mut all = Vec::from_iter((0..world.elements.refuges.len()).map(empty));
        for stay in safety.sheltered.values() {
            let own = &mut all[stay.refuge];
            *(if stay.is_there { &mut own.count } else { &mut own.fetched }) += 1;
            own.last_s = Some(own.last_s.unwrap_or(0.0).max(stay.since_s));
        }
        super::usage::by_name(&world.elements.refuges, all)
    }
}

impl AlarmSummary {
    pub(super) fn all(world: &World, Measures { safety, .. }: &Measures) -> BTreeMap<String, Self> {
        let mut warned = vec![0; safety.alarms.len()];
        safety.warned_by.values().for_each(|&alarm| warned[alarm] += 1);
        let all = safety.alarms.iter().zip(warned).map(|(own, warned)| Self {
            triggered_s: own.map(|own| own.triggered_s),
            sounded_s: own.map(|own| own.sounds_s),
            warned,
        });
        world.spec.alarms.iter().map(|alarm| alarm.name.clone()).zip(all).collect()
    }
}

impl RequiredTime {
    /// `None` unless the run is complete, and nobody has fallen.
    pub(super) fn of(world: &World, Measures { journeys, safety, is_over, .. }: &Measures) -> Option<Self> {
        let safe_s = |one: &Journey| one.exit.and(one.end_s).or_else(|| Some(safety.sheltered.get(&one.id)?.since_s));
        let all = journeys.iter().filter_map(|one| Some((one, safe_s(one)?)));
        let total_s = all
            .clone()
            .map(|(_, safe_s)| safe_s)
            .reduce(f64::max)
            .filter(|_| *is_over && safety.doses.iter().all(|dose| dose.fell_s.is_none()))?;
        let is_helping =
            |one: &Journey| world.spec.crowds[one.crowd as usize].helps.is_some() && !safety.helped_s.is_empty();
        // Helpers leave just after the last person whom they move, and that person's times say more.
        let (last, _) = all.filter(|(one, _)| !is_helping(one)).max_by(|a, b| a.1.total_cmp(&b.1))?;
        let sounding = safety.warned_by.get(&last.id).and_then(|&alarm| safety.alarms[alarm]);
        let [detected_s, warned_s] =
            sounding.map_or([0.0; 2], |own| [own.triggered_s, own.sounds_s]).map(|time_s| time_s.min(total_s));
        let helped_s = safety.helped_s.get(&last.id).map(|&helped_s| helped_s.max(warned_s));
        let ready_s = last.set_off_s().min(helped_s.unwrap_or(total_s));
        let moving_s = helped_s.unwrap_or(ready_s);
        Some(Self {
            id: last.id,
            detection_s: rounded(detected_s),
            alarm_s: rounded(warned_s - detected_s),
            pre_movement_s: rounded(ready_s - warned_s),
            until_helped_s: rounded(moving_s - ready_s),
            travel_s: rounded(total_s - moving_s),
            total_s,
        })
    }
}

/// The extra columns of `people.csv` for alarms, refuges, helpers and a fire.
pub(super) fn columns<'a>(
    setting: &'a Setting<'_>,
    Measures { safety, journeys, .. }: &'a Measures,
) -> Vec<Column<'a>> {
    let cell = |value: Option<f64>| value.map_or(String::new(), |value| ((value * 1e6).round() / 1e6).to_string());
    let mut columns: Vec<Column<'a>> = Vec::new();
    if !safety.alarms.is_empty() {
        columns.push(("unwarned_s", Box::new(move |index| cell(Some(journeys[index].unwarned_s)))));
    }
    if !setting.refuges.is_empty() {
        let stay = |index: usize| safety.sheltered.get(&journeys[index].id);
        columns.push((
            "refuge",
            Box::new(move |index| {
                stay(index).map_or(String::new(), |stay| as_text(&setting.refuges[stay.refuge].name))
            }),
        ));
        columns.push(("sheltered_s", Box::new(move |index| cell(stay(index).map(|stay| stay.since_s)))));
    }
    if !safety.helped_s.is_empty() {
        columns.push(("helped_s", Box::new(move |index| cell(safety.helped_s.get(&journeys[index].id).copied()))));
    }
    let of_dose = |name, of: fn(&Dose) -> Option<f64>| -> Column<'a> {
        (name, Box::new(move |index| cell(of(&safety.doses[index]))))
    };
    if !safety.doses.is_empty() {
        let is_given = safety.are_given.into_iter().chain([true; 2]);
        let all = [
            of_dose("toxic_dose", |dose| Some(dose.toxic)),
            of_dose("heat_dose", |dose| Some(dose.heat)),
            of_dose("irritants", |dose| Some(dose.irritants)),
            of_dose("extinction_per_m", |dose| Some(dose.extinction)),
            of_dose("incapacitated_s", |dose| dose.incapacitated_s.map(rounded)),
            of_dose("fell_s", |dose| dose.fell_s),
        ];
        let blank = |(name, _): Column<'a>| -> Column<'a> { (name, Box::new(|_| String::new())) };
        columns.extend(all.into_iter().zip(is_given).map(|(own, is_given)| if is_given { own } else { blank(own) }));
    }
    columns
}
