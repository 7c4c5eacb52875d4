//! The quantities of a fire that act on people.

use super::declared::{Bounds, Key};

/// In the order of `HAZARD_KEYS`, and of the amounts in the kernels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    Extinction,
    Temperature,
    Radiation,
    Co,
    Co2,
    O2,
    Hcn,
    No,
    No2,
    Hcl,
    Hbr,
    Hf,
    So2,
    Acrolein,
    Formaldehyde,
}

const PPM: Bounds = Bounds::new(0.0, 1e6, "ppm");
const PER_CENT: Bounds = Bounds::new(0.0, 100.0, "per cent");

/// The keys of a row of a timetable: one for each hazard, and then its time.
pub const HAZARD_KEYS: &[Key] = &[
    Key::number("extinction", Bounds::new(0.0, 1e3, "1/m"), "the extinction coefficient of the smoke"),
    Key::number("temperature", Bounds::new(-50.0, 2000.0, "C"), "the temperature of the air"),
    Key::number("radiation", Bounds::new(0.0, 1e3, "kW/m2"), "the radiant heat that falls on a person"),
    Key::number("co", PPM, "carbon monoxide"),
    Key::number("co2", PER_CENT, "carbon dioxide"),
    Key::number("o2", PER_CENT, "oxygen"),
    Key::number("hcn", PPM, "hydrogen cyanide"),
    Key::number("no", PPM, "nitric oxide"),
    Key::number("no2", PPM, "nitrogen dioxide"),
    Key::number("hcl", PPM, "hydrogen chloride"),
    Key::number("hbr", PPM, "hydrogen bromide"),
    Key::number("hf", PPM, "hydrogen fluoride"),
    Key::number("so2", PPM, "sulphur dioxide"),
    Key::number("acrolein", PPM, "acrolein"),
    Key::number("formaldehyde", PPM, "formaldehyde"),
    Key::number("at", super::spec::TIME, "the row's time").or(0.0),
];

impl Hazard {
    pub const ALL: [Self; 15] = {
        use Hazard::*;
        [Extinction, Temperature, Radiation, Co, Co2, O2, Hcn, No, No2, Hcl, Hbr, Hf, So2, Acrolein, Formaldehyde]
    };
    pub const CLEAN_TEMPERATURE_C: f64 = 20.0;
    pub const CLEAN_O2_PERCENT: f64 = 20.9;

    pub fn name(self) -> &'static str {
        HAZARD_KEYS[self as usize].name
    }

    pub fn unit(self) -> &'static str {
        HAZARD_KEYS[self as usize].bounds.map_or("", |bounds| bounds.unit)
    }

    pub fn in_clean_air(self) -> f64 {
        self.severity(0.0).abs()
    }

    /// How much worse than clean air a value is, in its unit. Clean air is then zero, and the worse of two the greater.
    pub fn severity(self, value: f64) -> f64 {
        match self {
            Self::Temperature => value - Self::CLEAN_TEMPERATURE_C,
            Self::O2 => Self::CLEAN_O2_PERCENT - value,
            _ => value,
        }
    }

    /// The severities that a fire model may give. It can overshoot a little, and a flame is far worse than any timetable.
    pub fn possible_severities(self) -> std::ops::RangeInclusive<f32> {
        -300.0..=10.0 * HAZARD_KEYS[self as usize].bounds.map_or(f64::INFINITY, |bounds| bounds.max) as f32
    }

    /// Whether data of one serve a limit that needs the other.
    pub fn is_like(self, other: Self) -> bool {
        self == other || (self.is_irritant() && other.is_irritant())
    }

    pub fn is_heat(self) -> bool {
        matches!(self, Self::Temperature | Self::Radiation)
    }

    pub fn is_gas(self) -> bool {
        self >= Self::Co
    }

    pub fn is_irritant(self) -> bool {
        self >= Self::No2
    }
}
