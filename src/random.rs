//! Random numbers as a hash of the seed, a subject (such as a person or a crowd) and a purpose, so that no draw depends
//! on another.

use std::f64::consts::TAU;

/// What a stream of random numbers is used for. Each variant's number is hashed into its stream, so renumbering the
/// variants would change every result.
#[derive(Clone, Copy)]
pub enum Purpose {
    Speed = 1,
    Radius = 2,
    Delay = 3,
    Position = 4,
    EntrySpots = 5,
    Packing = 6,
    Probes = 7,
    Shader = 8,
    Profile = 9,
    Spots = 10,
    Fork = 11,
    Groups = 12,
    Goals = 13,
    Infectious = 14,
    Masked = 15,
    Home = 16,
    Office = 17,
    Habits = 18,
    Day = 19,
    Friends = 20,
    Health = 21,
    Alarm = 22,
    Physique = 23,
    Likeness = 24,
    Circle = 25,
    Falling = 26,
    Preparation = 27,
    Seats = 28,
    Carriages = 29,
}

/// A SplitMix64 stream of random numbers. It is implemented here because results must not change with a library's
/// version.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64, subject: u32, purpose: Purpose) -> Self {
        let key = u64::from(subject) << 8 | purpose as u64;
        Self(Self(Self(seed).bits() ^ key).bits())
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// A random number in [0, 1).
    pub fn uniform(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// A random number in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        (self.uniform() * count as f64) as usize
    }

    /// Draws an index with a chance in proportion to its weight. `sums` holds the running sums of the weights.
    pub fn weighted(&mut self, sums: &[f64]) -> usize {
        let mark = self.uniform() * sums[sums.len() - 1];
        sums.partition_point(|&sum| sum <= mark).min(sums.len() - 1)
    }

    /// An exponential random number with mean 1.
    pub fn exponential(&mut self) -> f64 {
        -(1.0 - self.uniform()).ln()
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// A normally distributed random number with mean 0 and standard deviation 1.
    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.uniform()).ln()).sqrt() * (TAU * self.uniform()).cos()
    }
}

/// For each weight, the sum of all weights up to and including it. [`Random::weighted`] takes these sums.
pub fn running_sums(weights: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, weight| {
        *sum += weight;
        Some(*sum)
    };
    weights.into_iter().scan(0.0, add).collect()
}
