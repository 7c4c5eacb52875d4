//! Statistics of a quantity, such as the evacuation time, over the runs of several seeds.

use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};
use statrs::statistics::Statistics;

use super::spread::quantile;
use super::{Spread, ratio};
use crate::error::rounded;

const CONFIDENCE: f64 = 0.95;
/// There are enough seeds when the confidence interval reaches no more than this share of the mean to either side.
pub const PRECISION: f64 = 0.02;
/// The fewest seeds that can count as enough. Fewer say too little about the scatter.
pub const LEAST_SEEDS: u32 = 10;
/// The fewest runs whose longest time exceeds the true 95th percentile with a confidence of 95 %.
pub const SEEDS_FOR_P95: usize = 59;

/// The statistics of one quantity, such as a time in s, over the runs of several seeds. Intervals and bounds have a
/// confidence of 95 %.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The number of runs, and the mean and quantiles of their values.
    #[serde(flatten)]
    pub spread: Spread,
    /// The least value.
    pub min: f64,
    /// The sample's standard deviation. `None` for one run.
    pub sd: Option<f64>,
    /// The confidence interval of the mean, by Student's t. `None` for one run.
    pub mean_interval: Option<[f64; 2]>,
    /// An upper bound on the true 95th percentile, whatever the distribution. `None` below 59 runs.
    pub p95_bound: Option<f64>,
}

/// A time from one run, in s. If the time is not final, as in an unfinished run, `value` is only a lower bound.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Observed {
    pub value: f64,
    pub is_final: bool,
}

/// Bounds on the statistics of a time, such as the evacuation time, when some runs ended before it came. The time of
/// such a run is only known to be at least as long as the run.
///
/// Each statistic is a lower and an upper bound, in s. The upper bound is `None` where there is no limit.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bracket {
    /// The lower and the upper bound on the mean time, in s.
    pub mean: (f64, Option<f64>),
    /// The lower and the upper bound on the shortest time, in s.
    pub min: (f64, Option<f64>),
    /// The lower and the upper bound on the median time, in s.
    pub median: (f64, Option<f64>),
    /// The lower and the upper bound on the 95th percentile of the times, in s.
    pub p95: (f64, Option<f64>),
    /// The lower and the upper bound on the longest time, in s.
    pub max: (f64, Option<f64>),
}

impl Bracket {
    /// Bounds on the statistics of `times`. `None` if all times are final, so that no bounds are needed.
    pub(crate) fn of(times: &[Observed]) -> Option<Self> {
        let sorted = |open: fn(f64) -> f64| {
            let mut values =
                Vec::from_iter(times.iter().map(|time| if time.is_final { time.value } else { open(time.value) }));
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        let (least, most) = (sorted(|value| value), sorted(|_| f64::INFINITY));
        let at = |share| (quantile(&least, share), Some(quantile(&most, share)).filter(|most| most.is_finite()));
        let mean = ratio(least.iter().sum(), least.len() as f64).filter(|_| times.iter().any(|time| !time.is_final))?;
        Some(Self { mean: (mean, None), min: at(0.0), median: at(0.5), p95: at(0.95), max: at(1.0) })
    }

    /// A statistic's lower and upper bound as text, to a tenth of a second.
    pub fn show((least, most): (f64, Option<f64>)) -> String {
        match most {
            Some(most) if most == least => format!("{least:.1}"),
            Some(most) => format!("{least:.1} to {most:.1}"),
            None => format!("at least {least:.1}"),
        }
    }
}

impl Estimate {
    /// The estimate from `times`. `None` unless all times are final.
    pub(crate) fn of_final(times: &[Observed]) -> Option<Self> {
        Self::of(times.iter().map(|time| time.value)).filter(|_| times.iter().all(|time| time.is_final))
    }

    /// The estimate from one value for each run. `None` without values.
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        values.sort_unstable_by(f64::total_cmp);
        let spread = Spread::of(values.iter().copied())?;
        let sd = (values.len() > 1).then(|| values.iter().std_dev());
        let margin = sd.map(|sd| margin(sd, values.len() as u32));
        // The sorted value at `rank` exceeds the true 95th percentile if at most `rank` values lie below that
        // percentile. The number of values below the percentile is binomial.
        let below = Binomial::new(0.95, values.len() as u64).expect("the chance is one");
        let p95_bound = (0..).zip(&values).find(|&(rank, _)| below.cdf(rank) >= CONFIDENCE).map(|(_, &value)| value);
        let mean_interval = margin.map(|margin| [spread.mean - margin, spread.mean + margin].map(rounded));
        Some(Self { spread, min: values[0], sd: sd.map(rounded), mean_interval, p95_bound })
    }

    /// The number of seeds that gives the mean to within [`PRECISION`], at the standard deviation so far.
    pub(crate) fn seeds_needed(&self) -> u32 {
        let (sd, allowed) = (self.sd.unwrap_or(0.0), PRECISION * self.spread.mean);
        // The search starts from the number of seeds that a normal distribution would need. Student's t needs a few
        // more, which among very many do not matter and take long to find.
        let normal = if sd > 0.0 { (1.959 * sd / allowed).powi(2).min(1e9) as u32 } else { 0 };
        let first = LEAST_SEEDS.max(normal);
        (first..(first + LEAST_SEEDS).min(100_000)).find(|&seeds| margin(sd, seeds) <= allowed).unwrap_or(first)
    }
}

/// Half the width of the confidence interval of the mean of `count` values.
fn margin(sd: f64, count: u32) -> f64 {
    let t = StudentsT::new(0.0, 1.0, (count - 1).into()).expect("there are two values or more");
    t.inverse_cdf(CONFIDENCE.midpoint(1.0)) * sd / f64::from(count).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_of_zero_need_the_fewest_seeds_and_a_mean_of_zero_the_most() {
        let needed = |values: [f64; 2]| Estimate::of(values.into_iter()).unwrap().seeds_needed();
        assert_eq!([needed([0.0, 0.0]), needed([-1.0, 1.0])], [LEAST_SEEDS, 1_000_000_000]);
    }

    fn up_to(last: u32) -> Estimate {
        Estimate::of((1..=last).map(f64::from)).unwrap()
    }

    #[test]
    fn the_interval_of_the_mean_is_students() {
        // Tables of Student's distribution give t = 2.776 for four degrees of freedom.
        assert_eq!((up_to(5).sd, up_to(5).mean_interval), (Some(1.581), Some([1.037, 4.963])));
        assert_eq!((up_to(1).sd, up_to(1).mean_interval, up_to(1).seeds_needed()), (None, None, 10));
    }

    #[test]
    fn the_bound_of_the_percentile_follows_wilks() {
        let bounds = [58, SEEDS_FOR_P95 as u32, 92, 93, 124].map(|count| up_to(count).p95_bound);
        assert_eq!(bounds, [None, Some(59.0), Some(92.0), Some(92.0), Some(122.0)]);
    }

    #[test]
    fn an_unfinished_run_leaves_open_all_that_it_could_change() {
        let with_one_ended_at = |value: f64| {
            let finished = [100.0, 110.0, 120.0, 130.0].map(|value| Observed { value, is_final: true });
            let all = [&finished[..], &[Observed { value, is_final: false }]].concat();
            assert_eq!(Estimate::of_final(&all), None);
            Bracket::of(&all).unwrap()
        };
        let (late, early) = (with_one_ended_at(140.0), with_one_ended_at(60.0));
        assert_eq!([late.min, late.median], [(100.0, Some(100.0)), (120.0, Some(120.0))]);
        assert_eq!([late.mean, late.p95, late.max], [(120.0, None), (138.0, None), (140.0, None)]);
        assert_eq!([early.min, early.median], [(60.0, Some(100.0)), (110.0, Some(120.0))]);
    }

    #[test]
    fn more_scatter_needs_more_seeds() {
        let needed = |sd: f64| Estimate::of([100.0 - sd, 100.0, 100.0 + sd].into_iter()).unwrap().seeds_needed();
        assert_eq!([0.0, 5.0, 10.0].map(needed), [10, 27, 99]);
    }
}
