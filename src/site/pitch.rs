//! How steep stairs are, and what that does to speed and flow.
//!
//! In the hydraulic method, speed and flow are both proportional to the square root of tread over riser. That rule fits
//! the method's table of four pitches to about 1 %.

use super::Flight;
use crate::error::{Diagnostics, Fault, rounded};
use crate::scenario::{Climb, Item, Stairs};

/// Riser over tread of the stairs that the profiles' speeds are for: 7 by 11 inches.
const USUAL: f64 = 7.0 / 11.0;
/// The gentlest pitch in the hydraulic method's table. Gentler stairs are taken to carry no more people.
const GENTLEST: f64 = 6.5 / 13.0;
/// The steepest slope of steps, in degrees. Anything steeper is a ladder.
const STEEPEST_STEPS_DEG: f64 = 50.0;
/// The steepest slope of a ramp, in degrees. Anything steeper cannot be walked.
const STEEPEST_RAMP_DEG: f64 = 35.0;
/// The highest step, in m.
const HIGHEST_RISER_M: f64 = 0.3;
/// How far the walking line lies from the narrow end of a tapered tread, in m. The building codes measure its depth there.
const WALKING_LINE_M: f64 = 0.3;
/// Riser over tread of the steepest tapered step. Where the walking line is steeper, people tread further out.
const STEEPEST_WINDER: f64 = 1.7;
/// Round a newel, walkers miss a share of the flow ahead that is the square of this over the stairs' width, up to
/// `MOST_UNSEEN`. In m. It is fitted so that winders and spirals pass about what their pitch allows.
const UNSEEN_M: f64 = 0.57;
const MOST_UNSEEN: f64 = 0.6;
/// The largest factor by which the pitch from `riser` and `tread` may differ from the drawn pitch without a warning.
const MISMATCH: f64 = 1.3;

/// The steepness of stairs: the height of a step (riser) over its depth (tread).
#[derive(Debug, Clone, Copy)]
pub struct Pitch {
    ratio: f64,
    /// Walkers keep to a flow by those ahead of them, and miss this share of it where the stairs bend.
    unseen: f64,
}

impl Pitch {
    fn straight(ratio: f64) -> Self {
        Self { ratio, unseen: 0.0 }
    }

    /// The pitch of the aisle of a stand whose rows rise by this much for each metre of depth.
    pub fn of_aisle(rake: f64) -> Self {
        Self::straight(rake)
    }

    /// The pitch from `riser` and `tread` if both are given, and else the pitch as drawn.
    /// `run_m` is the total length of the flights in plan.
    pub fn of(given: &Item<Stairs>, rise_m: f64, run_m: f64, diagnostics: &Diagnostics) -> Result<Self, Fault> {
        let (drawn, label) = (rise_m / run_m, &given.label);
        let steepest_deg = if given.climb == Climb::Ramp { STEEPEST_RAMP_DEG } else { STEEPEST_STEPS_DEG };
        let too_steep = |pitch: f64| {
            let degrees = pitch.atan().to_degrees();
            (degrees > steepest_deg).then(|| format!("{degrees:.0} degrees, and the limit is {steepest_deg}"))
        };
        let as_drawn = format!("rises {} m over {} m", rounded(rise_m), rounded(run_m));
        if let Some(angle) = too_steep(drawn) {
            let needed = rounded(rise_m / steepest_deg.to_radians().tan());
            let remedy = format!("check the floors' `elevation`, or give its flights at least {needed} m in plan");
            return Err(label.fault(format!("{as_drawn}, which is {angle}"), remedy));
        }
        let stated = match (given.riser_m, given.tread_m) {
            (Some(riser_m), Some(tread_m)) => riser_m / tread_m,
            (None, None) if rise_m > 0.0 => return Ok(Self::straight(drawn)),
            // Stairs between floors that have no `elevation` have no rise, so they get the usual pitch.
            (None, None) => return Ok(Self::straight(USUAL)),
            _ => {
                return Err(
                    label.fault("has only one of `riser` and `tread`", "give both, or neither for the pitch as drawn")
                );
            }
        };
        if let Some(angle) = too_steep(stated) {
            return Err(
                label.fault(format!("has a `riser` and `tread` of {angle}"), "give both in metres, for one step")
            );
        }
        if rise_m > 0.0 && (stated / drawn).max(drawn / stated) > MISMATCH {
            let problem = format!("{as_drawn}, for which its `riser` and `tread` need {} m", rounded(rise_m / stated));
            diagnostics
                .warn(label.fault(problem, "people walk the drawn length at the speed of those steps; check both"));
        }
        Ok(Self::straight(stated))
    }

    /// The pitch of each tread of stairs that are drawn step by step. A tapered tread counts with its depth on the
    /// walking line, so winders and spirals are slower than a straight flight.
    pub fn of_steps(given: &Item<Stairs>, rise_m: f64, treads: &[Flight]) -> Result<Vec<Self>, Fault> {
        let risers = given.steps.as_ref().map_or(treads.len() + 1, |between| between.len() + 2);
        let Some(riser_m) = given.riser_m.or((rise_m > 0.0).then(|| rise_m / risers as f64)) else {
            return Ok(vec![Self::straight(USUAL); treads.len()]);
        };
        if riser_m > HIGHEST_RISER_M {
            let problem =
                format!("rises {} m in {risers} steps, which is {} m each", rounded(rise_m), rounded(riser_m));
            return Err(given.label.fault(problem, "list every step, and check the floors' `elevation`"));
        }
        let deepest_m = |tread: &Flight| tread.foot.ahead(tread.head.a).max(tread.foot.ahead(tread.head.b));
        let steepest_deg =
            (riser_m * treads.len() as f64 / treads.iter().map(deepest_m).sum::<f64>()).atan().to_degrees();
        if steepest_deg > STEEPEST_STEPS_DEG {
            let problem = format!(
                "climbs at {steepest_deg:.0} degrees even on its outer side, and the limit is {STEEPEST_STEPS_DEG}"
            );
            return Err(given.label.fault(problem, "check the floors' `elevation`, and which way a spiral `winds`"));
        }
        let pitch = |&Flight { foot, head }: &Flight| {
            let [left_m, right_m] = [head.a, head.b].map(|end| foot.ahead(end));
            let share = (WALKING_LINE_M / head.along().length()).min(0.5);
            let going_m = left_m.min(right_m) + share * (left_m - right_m).abs();
            let ratio = (riser_m / given.tread_m.unwrap_or(going_m).max(1e-3)).min(STEEPEST_WINDER);
            let taper = ((left_m - right_m).abs() / left_m.max(right_m)).min(1.0);
            Self { ratio, unseen: taper * (UNSEEN_M / head.along().length()).powi(2).min(MOST_UNSEEN) }
        };
        Ok(treads.iter().map(pitch).collect())
    }

    /// The capacity of stairs of this pitch, as a multiple of the capacity at the usual pitch of 7 by 11 inches.
    pub fn flow_share(self) -> f64 {
        (USUAL / self.ratio.max(GENTLEST)).sqrt()
    }

    /// The share of the usual capacity that walkers must aim for, so as to keep to `flow_share`.
    pub fn heeded_flow_share(self) -> f64 {
        self.flow_share() * (1.0 - self.unseen)
    }

    /// The horizontal speed on stairs of this pitch, as a multiple of the speed at the usual pitch of 7 by 11 inches.
    pub fn speed_share(self) -> f64 {
        self.flow_share() * USUAL.hypot(1.0) / self.ratio.max(GENTLEST).hypot(1.0)
    }
}
