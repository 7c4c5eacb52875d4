//! The doses of those who stay in a refuge after the run has ended. `laws.wgsl` has the same laws for the run itself.

use super::Fire;
use crate::error::Fault;
use crate::scenario::Hazard;
use crate::scenario::fire::FireKeys;

/// For each activity, the toxic dose in a minute of 1 ppm of carbon monoxide, in FDS's law.
pub const CO_DOSES: [f64; 3] = [2.7641667e-5, 7.048625e-6, 8.2925e-5];
/// The longest step in which doses are summed, in s, unless that would take more than `MOST_STEPS`.
const STEP_S: f64 = 5.0;
const MOST_STEPS: f64 = 1000.0;
/// For each irritant, its lethal dose in ppm min, and the concentration in ppm that incapacitates by Purser and by ISO.
const IRRITANTS: [(Hazard, f64, [f64; 2]); 7] = [
    (Hazard::No2, 1900.0, [350.0, 250.0]),
    (Hazard::Hcl, 114_000.0, [900.0, 1000.0]),
    (Hazard::Hbr, 114_000.0, [900.0, 1000.0]),
    (Hazard::Hf, 87_000.0, [900.0, 500.0]),
    (Hazard::So2, 12_000.0, [120.0, 150.0]),
    (Hazard::Acrolein, 4500.0, [20.0, 30.0]),
    (Hazard::Formaldehyde, 22_500.0, [30.0, 250.0]),
];

/// One step of a stay.
pub struct Breath {
    pub end_s: f64,
    pub span_s: f64,
    /// The toxic and the heat dose of the step.
    pub toxic: f64,
    pub heat: f64,
    /// The fractional concentration of irritants.
    pub irritants: f64,
    /// The extinction coefficient, in 1/m.
    pub extinction: f64,
}

/// The severity of each hazard.
struct Air([f64; Hazard::ALL.len()]);

impl std::ops::Index<Hazard> for Air {
    type Output = f64;

    fn index(&self, hazard: Hazard) -> &f64 {
        &self.0[hazard as usize]
    }
}

impl Air {
    fn toxic_dose_per_minute(&self, keys: &FireKeys) -> f64 {
        let [co, co2, hcn, lack] = [Hazard::Co, Hazard::Co2, Hazard::Hcn, Hazard::O2].map(|gas| self[gas]);
        if keys.is_iso_dose {
            return (co / 35_000.0 + hcn.powf(2.36) / 1.2e6) * (co2 / 5.0).exp();
        }
        let oxides = self[Hazard::No] + self[Hazard::No2];
        let inhaled = CO_DOSES[keys.activity] * co.powf(1.036)
            + ((hcn - oxides).clamp(0.0, 1000.0) / 43.0).exp_m1() / 220.0
            + oxides / 1500.0
            + IRRITANTS.iter().map(|&(gas, lethal, _)| self[gas] / lethal).sum::<f64>();
        let breathing = if co2 > 0.0 { (0.1903 * co2 + 2.0004).exp() / 7.1 } else { 1.0 };
        inhaled * breathing + if lack > 0.9 { (0.54 * lack - 8.13).exp() } else { 0.0 }
    }

    fn heat_dose_per_minute(&self, keys: &FireKeys) -> f64 {
        let (warming, radiation) = (self[Hazard::Temperature], self[Hazard::Radiation]);
        let temperature = if warming > 0.0 { Hazard::CLEAN_TEMPERATURE_C + warming } else { 0.0 };
        let convected = if keys.is_clothed { temperature.powf(3.61) / 4.1e8 } else { temperature.powf(3.4) / 5e7 };
        convected + if radiation >= 2.5 { radiation.powf(1.9) / 4.2 } else { 0.0 }
    }
}

impl Fire {
    /// What someone takes in between two times in s, in the worst air at any of these spots.
    pub fn stay(&self, keys: &FireKeys, spots: &[usize], [from_s, to_s]: [f64; 2]) -> Result<Vec<Breath>, Fault> {
        let steps = ((to_s - from_s) / STEP_S).ceil().min(MOST_STEPS);
        let span_s = (to_s - from_s) / steps;
        let breath = |step: u32| {
            let (end_s, mut air) = (from_s + f64::from(step) * span_s, Air(Default::default()));
            for hazard in Hazard::ALL {
                let all = self.severities(hazard, end_s - span_s / 2.0, spots.iter().copied())?;
                air.0[hazard as usize] = all.into_iter().fold(0.0, f32::max).into();
            }
            Ok(Breath {
                end_s,
                span_s,
                toxic: air.toxic_dose_per_minute(keys) * span_s / 60.0,
                heat: air.heat_dose_per_minute(keys) * span_s / 60.0,
                irritants: IRRITANTS.iter().map(|&(gas, _, most)| air[gas] / most[usize::from(keys.is_iso_dose)]).sum(),
                extinction: air[Hazard::Extinction],
            })
        };
        (1..=steps as u32).map(breath).collect()
    }
}
