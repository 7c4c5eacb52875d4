//! The stages of the smoke for which routes are planned afresh.

use super::Fire;
use crate::error::Fault;

/// The time from one look at the smoke to the next, in s.
const INTERVAL_S: f64 = 5.0;
/// Smoke that is thinner than this is not avoided, and thicker smoke than that is no worse. In 1/m.
const AVOIDED: [f32; 2] = [0.1, 3.0];
/// The step in which extinction coefficients are kept, in 1/m.
const GRAIN: f32 = 0.02;
/// A stage begins once the smoke has changed by this share of its amount, which is area times extinction.
const CHANGE: f64 = 0.9;
/// Or by this amount, if that is more, in m2/m.
const LEAST_CHANGE: f64 = 2.0;
/// Or once smoke that people would turn from has come to this much new ground or left it, in m2, with `LEAST_GAP_S` since
/// the last stage.
const NEW_GROUND_M2: f64 = 8.0;
const LEAST_GAP_S: f64 = 30.0;
/// The extinction coefficient of such smoke, in 1/m.
const THICK: f32 = 0.3;
const MOST_STAGES: usize = 60;

pub struct Stage {
    pub at_s: f64,
    /// The extinction coefficient of each patch, in units of `GRAIN`.
    extinctions: Vec<u8>,
}

impl Stage {
    /// By how much routes take a patch to be longer than it is, for this `avoidance` in m.
    pub fn slowness(&self, patch: usize, avoidance_m: f64) -> f32 {
        1.0 + avoidance_m as f32 * GRAIN * f32::from(self.extinctions[patch])
    }
}

/// The stages up to a time in s. They are few, since solving the routes takes as long as many seconds of a run.
pub fn stages(fire: &Fire, until_s: f64) -> Result<Vec<Stage>, Fault> {
    let (mut stages, clean) = (Vec::<Stage>::new(), vec![0; fire.cells.patches.len()]);
    let interval_s = INTERVAL_S.max(until_s / 1000.0);
    for at_s in (0..=(until_s / interval_s).ceil() as u32).map(|look| f64::from(look) * interval_s) {
        let kept = |extinction: f32| {
            if extinction < AVOIDED[0] { 0 } else { (extinction.min(AVOIDED[1]) / GRAIN).round() as u8 }
        };
        let extinctions = Vec::from_iter(fire.extinctions(at_s)?.into_iter().map(kept));
        let (last_s, last) = stages.last().map_or((f64::NEG_INFINITY, &clean), |last| (last.at_s, &last.extinctions));
        let ([mut amount, mut change, mut new_m2], thick) = ([0.0; 3], kept(THICK));
        for ((&before, &now), patch) in last.iter().zip(&extinctions).zip(&fire.cells.patches) {
            amount += f64::from(before) * patch.area_m2;
            change += f64::from(before.abs_diff(now)) * patch.area_m2;
            new_m2 += if (before >= thick) != (now >= thick) { patch.area_m2 } else { 0.0 };
        }
        let has_spread = new_m2 >= NEW_GROUND_M2 && at_s - last_s >= LEAST_GAP_S;
        if stages.len() < MOST_STAGES
            && (has_spread || change >= (CHANGE * amount).max(LEAST_CHANGE / f64::from(GRAIN)))
        {
            stages.push(Stage { at_s, extinctions });
        }
    }
    Ok(stages)
}
