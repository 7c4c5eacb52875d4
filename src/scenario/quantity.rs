//! Quantities that may differ from person to person.

use statrs::function::erf::erfc;

use super::declared::Bounds;
use super::declared::{Key, Kind, Section};
use super::node::Value;
use super::reader::{Entry, Table};
use crate::error::rounded;
use crate::random::Random;

pub const QUANTITY: Kind = Kind::Named("quantity", &Kind::Either(&[Kind::Number, Kind::Table(&DISTRIBUTION)]));

const DISTRIBUTION: Section = Section {
    name: "distribution",
    about: "Give the keys of one [distribution](scenario.md#distributions). Draws keep to the range of the key that it stands under.",
    includes: None,
    keys: &[
        Key::new("mean", Kind::Number, "the mean of a normal distribution"),
        Key::new("sd", Kind::Number, "its standard deviation"),
        Key::new("min", Kind::Number, "the least of a uniform or triangular distribution, or a bound on another"),
        Key::new("max", Kind::Number, "the most, likewise"),
        Key::new("mode", Kind::Number, "the peak of a triangular distribution"),
        Key::new("median", Kind::Number, "the median of a log-normal distribution"),
        Key::number("sigma", Bounds::new(0.0, 5.0, ""), "the standard deviation of its logarithm"),
        Key::new("p1", Kind::Number, "the 1st percentile of a log-normal distribution"),
        Key::new("p99", Kind::Number, "its 99th percentile"),
        Key::new("scale", Kind::Number, "the scale of a Weibull distribution"),
        Key::number("shape", Bounds::new(0.2, 50.0, ""), "its shape"),
        Key::new("table", Kind::List(&Kind::List(&Kind::Number)), "rows of a value and the share that is no greater"),
    ],
};

/// A number, or a distribution that is cut to `lowest..=highest`.
#[derive(Debug, Clone, Copy)]
pub struct Quantity {
    shape: Shape,
    pub lowest: f64,
    pub highest: f64,
    /// Whether the scenario has cut it with `min` or `max`.
    is_bounded: bool,
}

#[derive(Debug, Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "a scenario has few quantities, and they are simpler to pass as copies")]
enum Shape {
    Uniform,
    Normal {
        mean: f64,
        sd: f64,
    },
    LogNormal {
        median: f64,
        sigma: f64,
    },
    Triangular {
        mode: f64,
    },
    Weibull {
        scale: f64,
        shape: f64,
    },
    /// Each row is a value, and the share of draws that are no greater. The last row is repeated to fill the array.
    Tabulated([[f32; 2]; MOST_ROWS]),
}

/// Where distributions of speed and radius are cut off, in standard deviations. The extreme values set the range of the
/// neighbour search.
pub const BODY_TAILS: f64 = 2.5;
/// Where distributions of delays and other times are cut off, in standard deviations. This keeps their tails, since the
/// last people to set off decide the evacuation time.
pub const WHOLE_TAILS: f64 = 8.0;
/// The most rows of a tabulated distribution.
const MOST_ROWS: usize = 64;
/// The distance from the 1st percentile of a normal distribution to its 99th, in standard deviations.
const P1_TO_P99: f64 = 4.6527;
/// The least share of a distribution that must lie between its bounds.
const LEAST_WITHIN: f64 = 0.02;
const FORMS: &str = "give a number, {mean, sd}, {min, max}, {min, mode, max}, {median, sigma}, {p1, p99}, \
    {scale, shape} or {table}";

/// The share of a normal distribution that lies below so many standard deviations above its mean.
fn normal_share(deviations: f64) -> f64 {
    0.5 * erfc(-deviations / std::f64::consts::SQRT_2)
}

impl Quantity {
    const fn of(shape: Shape, lowest: f64, highest: f64) -> Self {
        Self { shape, lowest, highest, is_bounded: false }
    }

    pub const fn fixed(value: f64) -> Self {
        Self::uniform(value, value)
    }

    pub const fn uniform(lowest: f64, highest: f64) -> Self {
        Self::of(Shape::Uniform, lowest, highest)
    }

    pub const fn normal(mean: f64, sd: f64, tails: f64) -> Self {
        Self::of(Shape::Normal { mean, sd }, mean - tails * sd, mean + tails * sd)
    }

    pub fn log_normal(median: f64, sigma: f64, tails: f64) -> Self {
        let spread = (tails * sigma).exp();
        Self::of(Shape::LogNormal { median, sigma }, median / spread, median * spread)
    }

    /// The log-normal distribution with this 1st and 99th percentile.
    pub fn between_percentiles(p1: f64, p99: f64, tails: f64) -> Self {
        Self::log_normal((p1 * p99).sqrt(), (p99 / p1).ln() / P1_TO_P99, tails)
    }

    /// It is cut where a normal distribution would be, by the share that lies beyond.
    pub fn weibull(scale: f64, shape: f64, tails: f64) -> Self {
        let beyond = normal_share(-tails);
        let [lowest, highest] = [-(-beyond).ln_1p(), -beyond.ln()].map(|power| scale * power.powf(1.0 / shape));
        Self::of(Shape::Weibull { scale, shape }, lowest, highest)
    }

    pub fn read(entry: &Entry<'_>, tails: f64) -> Option<Self> {
        let bounds = entry.bounds();
        if !matches!(entry.node.value, Value::Table(_)) {
            return entry.number_within(bounds).map(Self::fixed);
        }
        let quantity = entry.table(|table| Self::read_keys(entry, table, tails))?;
        Some(Self { lowest: quantity.lowest.max(bounds.min), highest: quantity.highest.min(bounds.max), ..quantity })
    }

    fn read_keys(entry: &Entry<'_>, table: &mut Table<'_>, tails: f64) -> Option<Self> {
        let (bounds, names) = (entry.bounds(), DISTRIBUTION.keys.iter().map(|key| key.name));
        let (ends, given): (Vec<_>, Vec<_>) = names
            .filter_map(|name| Some((name, table.get(name)?)))
            .partition(|(name, _)| ["min", "max"].contains(name));
        let end = |wanted| ends.iter().find(|(name, _)| *name == wanted).map(|(_, end)| end.number_within(bounds));
        let [min, max] = ["min", "max"].map(end);
        let (lowest, highest) = (min.unwrap_or(Some(bounds.min))?, max.unwrap_or(Some(bounds.max))?);
        if lowest > highest {
            return entry.refuse("has min above max", "swap them");
        }
        let positive = Bounds { min: bounds.min.max(1e-3), ..bounds };
        let whole = match (&given[..], ends.len() == 2) {
            ([], true) => return Some(Self::uniform(lowest, highest)),
            ([("mode", mode)], true) => {
                let mode = mode.number_within(Bounds { min: lowest, max: highest, ..bounds })?;
                return Some(Self::of(Shape::Triangular { mode }, lowest, highest));
            }
            ([("mean", mean), ("sd", sd)], _) => {
                let (mean, sd) = mean.number_within(bounds).zip(sd.number_within(Bounds { min: 0.0, ..bounds }))?;
                Self::normal(mean, sd, tails)
            }
            ([("median", median), ("sigma", sigma)], _) => {
                let (median, sigma) = median.number_within(bounds).zip(sigma.number())?;
                Self::log_normal(median, sigma, tails)
            }
            ([("p1", p1), ("p99", p99)], _) => {
                let p1 = p1.number_within(positive)?;
                Self::between_percentiles(p1, p99.number_within(Bounds { min: p1, ..bounds })?, tails)
            }
            ([("scale", scale), ("shape", shape)], _) => {
                let (scale, shape) = scale.number_within(positive).zip(shape.number())?;
                Self::weibull(scale, shape, tails)
            }
            ([("table", rows)], _) => Self::read_rows(rows, bounds)?,
            _ => return entry.refuse("is not a distribution", FORMS),
        };
        if ends.is_empty() {
            return Some(whole);
        }
        let cut =
            Self { lowest: whole.lowest.max(lowest), highest: whole.highest.min(highest), is_bounded: true, ..whole };
        let is_one_value = whole.lowest == whole.highest && cut.lowest == cut.highest;
        if !is_one_value && whole.share_below(highest) - whole.share_below(lowest) < LEAST_WITHIN {
            return entry.refuse("has hardly any values between its min and its max", "widen them, or check the unit");
        }
        Some(cut)
    }

    fn read_rows(entry: &Entry<'_>, bounds: Bounds) -> Option<Self> {
        const FORM: &str = "table = [[30, 0], [60, 0.8], [120, 1]]";
        let row = |row: &Entry<'_>| match row.list(FORM)?.as_slice() {
            [value, share] => Some([value.number_within(bounds)?, share.number_within(Bounds::new(0.0, 100.0, ""))?]),
            _ => row.refuse("is not a value and a share", format!("write {FORM}")),
        };
        let rows = entry.list(FORM)?.iter().map(row).collect::<Option<Vec<_>>>()?;
        let Some(&[highest, total]) = rows.last().filter(|_| rows.len() <= MOST_ROWS) else {
            return entry.refuse(format!("has {} rows", rows.len()), format!("give 1 to {MOST_ROWS}"));
        };
        if rows.array_windows().any(|[a, b]| a[0] > b[0] || a[1] > b[1]) || ![1.0, 100.0].contains(&total) {
            let remedy = format!("give rising values, each with the share that is no greater, up to 1 or 100: {FORM}");
            return entry.refuse("is not a cumulative distribution", remedy);
        }
        let filled = std::array::from_fn(|index| rows[index.min(rows.len() - 1)]);
        Some(Self::of(
            Shape::Tabulated(filled.map(|[value, share]| [value as f32, (share / total) as f32])),
            rows[0][0],
            highest,
        ))
    }

    /// The share of draws that are no greater than `value`.
    pub fn share_below(&self, value: f64) -> f64 {
        let (Self { lowest, highest, .. }, span) = (*self, self.highest - self.lowest);
        if !(lowest..highest).contains(&value) {
            return (value >= highest).into();
        }
        let uncut = |value: f64| match self.shape {
            Shape::Uniform => (value - lowest) / span,
            Shape::Normal { mean, sd } => normal_share((value - mean) / sd),
            Shape::LogNormal { median, sigma } => normal_share((value / median).ln() / sigma),
            Shape::Triangular { mode } if value < mode => (value - lowest).powi(2) / (span * (mode - lowest)),
            Shape::Triangular { mode } => {
                1.0 - (highest - value).powi(2) / (span * (highest - mode)).max(f64::MIN_POSITIVE)
            }
            Shape::Weibull { scale, shape } => -(-(value / scale).powf(shape)).exp_m1(),
            Shape::Tabulated(rows) => interpolated(&rows, 0, value),
        };
        // The share of a table's first row lies on its value, and so is not cut off.
        let cut_off = if matches!(self.shape, Shape::Tabulated(rows) if lowest as f32 <= rows[0][0]) {
            0.0
        } else {
            uncut(lowest)
        };
        (uncut(value) - cut_off) / (uncut(highest) - cut_off)
    }

    /// The value that this share of draws does not exceed.
    pub fn quantile(&self, share: f64) -> f64 {
        let halve = |[low, high]: [f64; 2], _| match low.midpoint(high) {
            middle if self.share_below(middle) < share => [middle, high],
            middle => [low, middle],
        };
        (0..60).fold([self.lowest, self.highest], halve)[1]
    }

    /// The mean of a plain normal or uniform distribution, and else the median.
    pub fn middle(&self) -> f64 {
        match self.shape {
            Shape::Uniform => self.lowest.midpoint(self.highest),
            Shape::Normal { mean: middle, .. } | Shape::LogNormal { median: middle, .. } if !self.is_bounded => middle,
            _ => self.quantile(0.5),
        }
    }

    /// As TOML, a distribution of the same shape and width whose [`Self::middle`] is `middle`.
    pub fn spelled_around(&self, middle: f64) -> String {
        let shift = middle - self.middle();
        match self.shape {
            Shape::Uniform if self.lowest == self.highest => format!("{middle:?}"),
            Shape::Uniform => format!("{{ min = {:.5}, max = {:.5} }}", self.lowest + shift, self.highest + shift),
            Shape::Normal { sd, .. } if !self.is_bounded => format!("{{ mean = {middle:?}, sd = {sd:?} }}"),
            Shape::LogNormal { sigma, .. } if !self.is_bounded => {
                format!("{{ median = {middle:?}, sigma = {sigma:?} }}")
            }
            _ => {
                let rows =
                    (0..=20).map(|row| format!("[{:.5}, {}]", self.quantile(f64::from(row) / 20.0) + shift, 5 * row));
                format!("{{ table = [{}] }}", Vec::from_iter(rows).join(", "))
            }
        }
    }

    /// The distribution in words, with its values in `unit`.
    pub fn describe(&self, unit: &str) -> String {
        let [low, high] = [self.lowest, self.highest].map(rounded);
        let form = match self.shape {
            _ if low == high => return format!("{low} {unit}").trim_end().into(),
            Shape::Uniform => return format!("uniform, {low} to {high} {unit}"),
            Shape::Triangular { mode } => return format!("triangular, {low} to {high} {unit}, most often {mode}"),
            Shape::Tabulated(_) => {
                return format!("tabulated, {low} to {high} {unit}, median {}", rounded(self.middle()));
            }
            Shape::Normal { mean, sd } => format!("normal, mean {mean} {unit}, SD {sd}"),
            Shape::LogNormal { median, sigma } => {
                format!("log-normal, median {} {unit}, sigma {}", rounded(median), rounded(sigma))
            }
            Shape::Weibull { scale, shape } => format!("Weibull, scale {scale} {unit}, shape {shape}"),
        };
        if self.is_bounded { format!("{form}, cut to {low} to {high}") } else { form }
    }

    pub fn draw(&self, random: &mut Random) -> f64 {
        // Draws outside `lowest..=highest` are rejected. That range holds the distribution's centre or `LEAST_WITHIN` of
        // it, so one of the tries is all but sure to succeed.
        let draws = (0..1000).map(|_| match self.shape {
            Shape::Uniform => self.lowest + (self.highest - self.lowest) * random.uniform(),
            Shape::Normal { mean, sd } => mean + sd * random.normal(),
            Shape::LogNormal { median, sigma } => median * (sigma * random.normal()).exp(),
            Shape::Weibull { scale, shape } => scale * (-(-random.uniform()).ln_1p()).powf(1.0 / shape),
            Shape::Triangular { mode } => {
                let [a, b] = [random.uniform(), random.uniform()];
                self.lowest + (self.highest - mode) * a.min(b) + (mode - self.lowest) * a.max(b)
            }
            Shape::Tabulated(rows) if self.is_bounded => interpolated(&rows, 1, random.uniform()),
            Shape::Tabulated(rows) => interpolated(&rows, 1, random.uniform()).clamp(self.lowest, self.highest),
        });
        draws.into_iter().find(|value| (self.lowest..=self.highest).contains(value)).unwrap_or(self.lowest)
    }
}

/// The other column of a table, where the column `known` has this value. Beyond its ends it is the nearer row's.
fn interpolated(rows: &[[f32; 2]], known: usize, value: f64) -> f64 {
    let next = rows.partition_point(|row| f64::from(row[known]) <= value);
    let [before, after] = [next.saturating_sub(1), next.min(rows.len() - 1)].map(|row| rows[row].map(f64::from));
    let share =
        if after[known] > before[known] { (value - before[known]) / (after[known] - before[known]) } else { 0.0 };
    before[1 - known] + share * (after[1 - known] - before[1 - known])
}
