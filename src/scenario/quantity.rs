//! Quantities that may differ from person to person.

use super::node::Value;
use super::reader::{Bounds, Entry};
use crate::random::Random;

/// A number, or a distribution that is cut to `lowest..=highest`.
#[derive(Debug, Clone, Copy)]
pub struct Quantity {
    shape: Shape,
    pub lowest: f64,
    pub highest: f64,
}

#[derive(Debug, Clone, Copy)]
enum Shape {
    Uniform,
    Normal { mean: f64, sd: f64 },
    LogNormal { median: f64, sigma: f64 },
}

/// Where speeds and radii are cut, in standard deviations. The extremes size the neighbour search.
pub const BODY_TAILS: f64 = 2.5;
/// Delays keep their tails, since the last to set off decide the evacuation time.
pub const WHOLE_TAILS: f64 = 8.0;

impl Quantity {
    pub const fn fixed(value: f64) -> Self {
        Self::uniform(value, value)
    }

    pub const fn uniform(lowest: f64, highest: f64) -> Self {
        Self { shape: Shape::Uniform, lowest, highest }
    }

    pub const fn normal(mean: f64, sd: f64, tails: f64) -> Self {
        Self { shape: Shape::Normal { mean, sd }, lowest: mean - tails * sd, highest: mean + tails * sd }
    }

    pub fn log_normal(median: f64, sigma: f64, tails: f64) -> Self {
        let spread = (tails * sigma).exp();
        Self { shape: Shape::LogNormal { median, sigma }, lowest: median / spread, highest: median * spread }
    }

    pub fn read(entry: &Entry<'_>, bounds: Bounds, tails: f64) -> Option<Self> {
        if !matches!(entry.node.value, Value::Table(_)) {
            return entry.number(bounds).map(Self::fixed);
        }
        let quantity =
            entry.table(|table| match ["mean", "sd", "min", "max", "median", "sigma"].map(|key| table.get(key)) {
                [Some(mean), Some(sd), None, None, None, None] => {
                    let (mean, sd) = mean.number(bounds).zip(sd.number(Bounds { min: 0.0, ..bounds }))?;
                    Some(Self::normal(mean, sd, tails))
                }
                [None, None, Some(min), Some(max), None, None] => {
                    let (lowest, highest) = min.number(bounds).zip(max.number(bounds))?;
                    if lowest > highest {
                        return entry.refuse("has min above max", "swap them");
                    }
                    Some(Self::uniform(lowest, highest))
                }
                [None, None, None, None, Some(median), Some(sigma)] => {
                    let (median, sigma) = median.number(bounds).zip(sigma.number(Bounds::new(0.0, 5.0, "")))?;
                    Some(Self::log_normal(median, sigma, tails))
                }
                _ => entry.refuse("is not a distribution", "give a number, {mean, sd}, {min, max} or {median, sigma}"),
            })?;
        Some(Self { lowest: quantity.lowest.max(bounds.min), highest: quantity.highest.min(bounds.max), ..quantity })
    }

    /// The mean, or the median of a log-normal one.
    pub fn middle(&self) -> f64 {
        match self.shape {
            Shape::Uniform => self.lowest.midpoint(self.highest),
            Shape::Normal { mean: middle, .. } | Shape::LogNormal { median: middle, .. } => middle,
        }
    }

    pub fn draw(&self, random: &mut Random) -> f64 {
        // The centre is always within the cut, so a draw is all but sure to land there in time.
        let draws = (0..1000).map(|_| match self.shape {
            Shape::Uniform => self.lowest + (self.highest - self.lowest) * random.uniform(),
            Shape::Normal { mean, sd } => mean + sd * random.normal(),
            Shape::LogNormal { median, sigma } => median * (sigma * random.normal()).exp(),
        });
        draws.into_iter().find(|value| (self.lowest..=self.highest).contains(value)).unwrap_or(self.lowest)
    }
}
