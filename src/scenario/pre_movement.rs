//! Published distributions of pre-movement time, by name. `docs/safety-case.md` has their sources.

use super::declared::Kind;
use super::quantity::{QUANTITY, Quantity, WHOLE_TAILS};
use super::reader::Entry;

pub const DELAY: Kind = Kind::Either(&[QUANTITY, Kind::Text]);

enum Published {
    /// The 1st and the 99th percentile of a log-normal distribution, in minutes.
    Percentiles(f64, f64),
    /// The scale in s, and the shape.
    Weibull(f64, f64),
    Seconds(f64),
}

const PUBLISHED: [(&str, Published); 28] = {
    use Published::{Percentiles, Seconds, Weibull};
    [
        ("pd7974-a-m1", Percentiles(0.5, 1.5)),
        ("pd7974-a-m2", Percentiles(1.0, 3.0)),
        ("pd7974-b-m1", Percentiles(0.5, 2.5)),
        ("pd7974-b-m2", Percentiles(1.0, 4.0)),
        ("pd7974-ci-m2", Percentiles(5.0, 10.0)),
        ("pd7974-cii-m1", Percentiles(10.0, 30.0)),
        ("pd7974-cii-m2", Percentiles(15.0, 40.0)),
        ("pd7974-ciii-m1", Percentiles(15.0, 30.0)),
        ("pd7974-ciii-m2", Percentiles(20.0, 40.0)),
        ("pd7974-d-m1", Percentiles(5.0, 15.0)),
        ("pd7974-d-m2", Percentiles(10.0, 30.0)),
        ("pd7974-e-m1", Percentiles(1.5, 5.5)),
        ("pd7974-e-m2", Percentiles(2.0, 7.0)),
        ("lovreglio-business", Weibull(139.3, 1.195)),
        ("lovreglio-residential-drill", Weibull(102.5, 0.767)),
        ("lovreglio-residential-fire", Weibull(724.6, 0.978)),
        ("lovreglio-hotel", Weibull(90.5, 1.79)),
        ("lovreglio-library", Weibull(84.4, 1.798)),
        ("lovreglio-lecture-hall", Weibull(28.9, 1.127)),
        ("lovreglio-theatre", Weibull(61.0, 2.579)),
        ("cvm2-familiar-fire-room", Seconds(30.0)),
        ("cvm2-familiar-remote", Seconds(60.0)),
        ("cvm2-unfamiliar-fire-room", Seconds(60.0)),
        ("cvm2-unfamiliar-remote", Seconds(120.0)),
        ("cvm2-unfamiliar-remote-voice", Seconds(60.0)),
        ("cvm2-asleep-fire-room", Seconds(60.0)),
        ("cvm2-asleep-familiar-remote", Seconds(300.0)),
        ("cvm2-asleep-unfamiliar-remote", Seconds(600.0)),
    ]
};

/// The names of the published distributions.
#[cfg(feature = "view")]
pub fn published() -> impl Iterator<Item = &'static str> {
    PUBLISHED.iter().map(|(name, _)| *name)
}

/// Reads a crowd's `delay`, and returns it with its name if it is a published one.
pub fn read_delay(entry: &Entry<'_>) -> Option<(Quantity, Option<&'static str>)> {
    if entry.node.text().is_none_or(|text| text.trim().parse::<f64>().is_ok()) {
        return Some((Quantity::read(entry, WHOLE_TAILS)?, None));
    }
    let names = Vec::from_iter(PUBLISHED.iter().map(|(name, _)| *name));
    let (name, published) = &PUBLISHED[entry.choice("a published distribution", &names)?];
    let quantity = match *published {
        Published::Percentiles(p1, p99) => Quantity::between_percentiles(60.0 * p1, 60.0 * p99, WHOLE_TAILS),
        Published::Weibull(scale_s, shape) => Quantity::weibull(scale_s, shape, WHOLE_TAILS),
        Published::Seconds(time_s) => Quantity::fixed(time_s),
    };
    Some((quantity, Some(name)))
}
