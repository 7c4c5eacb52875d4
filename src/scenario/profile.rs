//! The built-in populations. A model may have its own parameters for each.

use super::quantity::{BODY_TAILS, Quantity};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// Fit, attentive adults, as in laboratory experiments.
    Adults,
    /// The cautious population of the design codes.
    Design,
}

impl Profile {
    pub const ALL: [Self; 2] = [Self::Adults, Self::Design];

    pub fn name(self) -> &'static str {
        match self {
            Self::Adults => "adults",
            Self::Design => "design",
        }
    }

    /// Free speed, in m/s.
    pub fn speed(self) -> Quantity {
        match self {
            Self::Adults => Quantity::normal(1.45, 0.20, BODY_TAILS),
            Self::Design => Quantity::normal(1.40, 0.15, BODY_TAILS),
        }
    }

    /// Radius of the body's hard core, in m.
    pub fn radius(self) -> Quantity {
        Quantity::fixed(0.15)
    }
}
