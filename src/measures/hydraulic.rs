//! The speeds and flows of the SFPE's hydraulic method.

use crate::scenario::Climb;
use crate::site::Stairs;

/// The flow on level ground, in people per second and metre of effective width.
pub const LEVEL_FLOW: f64 = 1.3;
/// The speed on level ground below 0.54 people per m2, in m/s.
pub const LEVEL_SPEED: f64 = 1.19;
/// The same on stairs of 7 by 11 inches, with the speed along their slope.
const STAIR_FLOW: f64 = 1.01;
const STAIR_SPEED: f64 = 0.95;
/// The total width of the boundary layers along the two sides of a door or a stair, in m.
pub const LAYERS_M: f64 = 0.3;

/// The flow through an opening of this clear width, in people per second.
pub fn door_flow(width_m: f64) -> f64 {
    LEVEL_FLOW * (width_m - LAYERS_M).max(0.0)
}

/// The flow on stairs or a ramp in people per second, or an escalator's practical capacity.
pub fn stairs_flow(stairs: &Stairs) -> f64 {
    match stairs.boarding() {
        Some((_, flow)) => flow,
        None if stairs.climb == Climb::Ramp => door_flow(stairs.width_m()),
        None => door_flow(stairs.width_m()) * STAIR_FLOW / LEVEL_FLOW * stairs.flow_share(),
    }
}

/// How much longer stairs take than their length in plan would on the level, in s.
pub fn stairs_extra_s(stairs: &Stairs) -> f64 {
    let run_m: f64 = stairs.flights().map(|flight| flight.run_m()).sum();
    let speed = match stairs.climb {
        Climb::Ramp => LEVEL_SPEED,
        Climb::Steps => STAIR_SPEED * stairs.flow_share(),
        Climb::Escalator { speed_m_per_s, .. } => speed_m_per_s,
    };
    run_m * (stairs.slope().hypot(1.0) / speed - 1.0 / LEVEL_SPEED)
}
