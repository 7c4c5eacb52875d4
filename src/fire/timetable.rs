//! Zones whose smoke, heat and gases follow a timetable, as channels of a fire.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Channel, Source, Stencil, stencil, thresholds};
use crate::scenario::Hazard;
use crate::scenario::fire::FireKeys;

/// Times in s with the severities then. The air is clean before the first, and stays as it is after the last.
#[derive(Clone)]
pub struct Course(Vec<[f64; 2]>);

impl Course {
    pub fn at(&self, time_s: f64) -> f64 {
        let next = self.0.partition_point(|row| row[0] <= time_s);
        match (next.checked_sub(1).map(|last| self.0[last]), self.0.get(next)) {
            (None, _) => 0.0,
            (Some([_, severity]), None) => severity,
            (Some([from_s, from]), Some([to_s, to])) => from + (to - from) * (time_s - from_s) / (to_s - from_s),
        }
    }

    /// When it first reaches a severity, in s.
    fn reaches(&self, threshold: f32) -> f32 {
        let Some(row) = self.0.iter().position(|row| row[1] as f32 >= threshold) else { return f32::INFINITY };
        let ([from_s, from], [to_s, to]) = (self.0[row.saturating_sub(1)], self.0[row]);
        (if row == 0 { to_s } else { from_s + (to_s - from_s) * (f64::from(threshold) - from) / (to - from) }) as f32
    }
}

/// A channel for each hazard that a zone gives. `covers` tells for each zone which spots it covers.
///
/// Each set of zones that overlap somewhere has one value, which is the worst of theirs.
pub fn channels(keys: &FireKeys, covers: &[Vec<bool>]) -> Vec<Channel> {
    let (mut sets, mut numbers) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
    let of_spot = |spot: usize| {
        let zones = Vec::from_iter((0..covers.len()).filter(|&zone| covers[zone][spot]));
        if zones.is_empty() {
            return Stencil::ZERO;
        }
        let number = *numbers.entry(zones).or_insert_with_key(|zones| {
            sets.push(zones.clone());
            sets.len() - 1
        });
        stencil([(number, 1.0); 4])
    };
    let stencils = Arc::new(Vec::from_iter((0..covers.first().map_or(0, Vec::len)).map(of_spot)));
    let channel = |hazard: Hazard| {
        let course = |&zone: &usize| {
            let (_, rows) = keys.zones[zone].courses.iter().find(|(own, _)| *own == hazard)?;
            Some(Course(rows.iter().map(|&[time_s, value]| [time_s, hazard.severity(value)]).collect()))
        };
        let courses = Vec::from_iter(sets.iter().map(|zones| Vec::from_iter(zones.iter().filter_map(course))));
        let reached_s = |all: &Vec<Course>| {
            thresholds(hazard, keys)
                .map(|threshold| all.iter().map(|course| course.reaches(threshold)).fold(f32::INFINITY, f32::min))
        };
        courses.iter().any(|all| !all.is_empty()).then(|| Channel {
            hazard,
            stencils: stencils.clone(),
            count: sets.len(),
            reached_s: courses.iter().map(reached_s).collect(),
            source: Source::Timetables(courses),
        })
    };
    Hazard::ALL.into_iter().filter_map(channel).collect()
}
