//! Available times against required ones, after Schroeder, Arnold and Seyfried (2020).

use super::{Fire, Knowledge};
use crate::measures::{CellSums, Margin};
use crate::scenario::Hazard;

/// The margins of all patches together.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Margins {
    /// The least margin in s, with the index of its patch. `None` if nobody is on ground that ever becomes untenable.
    pub least: Option<(f64, usize)>,
    /// The ground on which someone was after it had become untenable, in m2.
    pub failing_m2: f64,
    /// The sum of margin times area over that ground, in m2 s.
    pub failing_m2_s: f64,
    /// The ground on which someone was with no data, in m2.
    pub uncovered_m2: f64,
    /// The ground on which someone was after the end of its data, in m2.
    pub outlasted_m2: f64,
}

impl Margins {
    /// From each patch's times, and its area in m2.
    fn of(patches: impl Iterator<Item = (Margin, f64)>) -> Self {
        let mut all = Self::default();
        for (patch, (own, area_m2)) in patches.enumerate() {
            if let Some(margin_s) = own.margin_s {
                all.least = all.least.filter(|least| least.0 <= margin_s).or(Some((margin_s, patch)));
                all.failing_m2 += if margin_s < 0.0 { area_m2 } else { 0.0 };
                all.failing_m2_s += margin_s.min(0.0) * area_m2;
            }
            if own.is_undecided {
                *(if own.is_unknown { &mut all.uncovered_m2 } else { &mut all.outlasted_m2 }) += area_m2;
            }
        }
        all
    }
}

impl Fire {
    /// Until when a patch is shown to be tenable, in s, and the hazard that ends that. It has none if the data end first.
    pub fn tenable_until(&self, patch: usize) -> Option<(f64, Option<Hazard>)> {
        let data_end = self.end_s.filter(|_| self.knowledge[patch] == Knowledge::UntilEnd).map(|end_s| (end_s, None));
        let untenable = self.available[patch].map(|(time_s, hazard)| (time_s, Some(hazard)));
        untenable.into_iter().chain(data_end).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn margin(&self, patch: usize, required_s: Option<f64>) -> Margin {
        let (available_s, is_unknown) =
            (self.available[patch].map(|(time_s, _)| time_s), self.knowledge[patch] == Knowledge::Lacking);
        let until = self.tenable_until(patch);
        let is_outlasted = until.is_some_and(|(end_s, hazard)| hazard.is_none() && required_s > Some(end_s));
        // After the end of the data, a timetable can still show that someone is too late, but not that they are in time.
        let until_s = if is_outlasted {
            available_s.filter(|&time_s| required_s > Some(time_s))
        } else {
            until.map(|(time_s, _)| time_s)
        };
        Margin {
            available_s,
            required_s,
            margin_s: until_s.zip(required_s).map(|(until_s, required_s)| until_s - required_s),
            is_unknown,
            is_undecided: required_s.is_some() && (is_unknown || is_outlasted),
        }
    }

    /// `required_s` has the last time at which anyone was on each patch.
    pub fn margins(&self, required_s: &[Option<f64>]) -> Margins {
        let patches = self.cells.patches.iter().zip(required_s).enumerate();
        Margins::of(patches.map(|(index, (patch, &required_s))| (self.margin(index, required_s), patch.area_m2)))
    }

    /// Gives each cell of the maps the worst times of its patches.
    pub fn map(&self, required_s: &[Option<f64>], cells: &mut [CellSums]) {
        cells.iter_mut().for_each(|cell| cell.fire = Margin::default());
        let pick = |a: Option<f64>, b: Option<f64>, worse: fn(f64, f64) -> f64| a.into_iter().chain(b).reduce(worse);
        for (index, (patch, &required_s)) in self.cells.patches.iter().zip(required_s).enumerate() {
            let (cell, own) = (&mut cells[patch.cell].fire, self.margin(index, required_s));
            *cell = Margin {
                available_s: pick(cell.available_s, own.available_s, f64::min),
                required_s: pick(cell.required_s, own.required_s, f64::max),
                margin_s: pick(cell.margin_s, own.margin_s, f64::min),
                is_unknown: cell.is_unknown || own.is_unknown,
                is_undecided: cell.is_undecided
                    || own.is_undecided
                    || (required_s.is_some() && !self.missing.is_empty()),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_squares_give_the_figures_worked_by_hand() {
        for (required_s, expected) in
            [([55.0, 65.0, 30.0], [-15.0, 0.72, -7.2]), ([55.0, 80.0, 30.0], [-20.0, 0.72, -12.6])]
        {
            let square = |(available_s, required_s): (f64, f64)| {
                (Margin { margin_s: Some(available_s - required_s), ..Margin::default() }, 0.36)
            };
            let all = Margins::of([40.0, 60.0, 120.0].into_iter().zip(required_s).map(square));
            assert_eq!([all.least.unwrap().0, all.failing_m2, all.failing_m2_s].map(crate::error::rounded), expected);
        }
    }
}
