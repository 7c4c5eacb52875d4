//! The doses of those who stay after the run has ended. `laws.wgsl` has the same laws for the run itself.

use super::Fire;
use crate::error::Fault;
use crate::measures::Dose;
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

/// People who stay together, in the worst air of some spots.
pub struct Stay {
    pub spots: Vec<usize>,
    /// The indices of their doses.
    pub people: Vec<usize>,
}

/// The severity of each hazard.
#[derive(Clone, Default)]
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
        // A little is allowed for the rounding of a value that is given as just the least that hurts.
        convected + if radiation >= 0.9999 * 2.5 { radiation.powf(1.9) / 4.2 } else { 0.0 }
    }

    /// Adds to a dose what someone takes in over `span_s`, up to the time `end_s`.
    fn add_to(&self, dose: &mut Dose, keys: &FireKeys, span_s: f64, end_s: f64) {
        let [toxic, heat] = [self.toxic_dose_per_minute(keys), self.heat_dose_per_minute(keys)].map(|rate| rate / 60.0);
        let irritants = IRRITANTS.iter().map(|&(gas, _, most)| self[gas] / most[usize::from(keys.is_iso_dose)]).sum();
        (dose.toxic, dose.heat) = (dose.toxic + toxic * span_s, dose.heat + heat * span_s);
        dose.irritants = dose.irritants.max(irritants);
        dose.extinction = dose.extinction.max(self[Hazard::Extinction]);
        let ago_s = f64::max((dose.toxic - 1.0) / toxic, (dose.heat - 1.0) / heat);
        dose.incapacitated_s = dose.incapacitated_s.or((ago_s >= 0.0).then_some(end_s - ago_s.min(span_s)));
    }
}

impl Fire {
    /// Adds to `doses` what those who stay take in between two times in s.
    pub fn add_stays(
        &self,
        keys: &FireKeys,
        stays: &[Stay],
        [from_s, to_s]: [f64; 2],
        doses: &mut [Dose],
    ) -> Result<(), Fault> {
        let steps = if stays.is_empty() { 0.0 } else { ((to_s - from_s) / STEP_S).ceil().min(MOST_STEPS) };
        let (span_s, spots) = ((to_s - from_s) / steps, stays.iter().flat_map(|stay| &stay.spots).copied());
        for end_s in (1..=steps as u32).map(|step| from_s + f64::from(step) * span_s) {
            let mut airs = vec![Air::default(); stays.len()];
            for hazard in Hazard::ALL {
                let mut all = self.severities(hazard, end_s - span_s / 2.0, spots.clone())?.into_iter();
                for (air, stay) in airs.iter_mut().zip(stays) {
                    air.0[hazard as usize] = all.by_ref().take(stay.spots.len()).fold(0.0, f32::max).into();
                }
            }
            for (air, stay) in airs.iter().zip(stays) {
                stay.people.iter().for_each(|&person| air.add_to(&mut doses[person], keys, span_s, end_s));
            }
        }
        Ok(())
    }
}
