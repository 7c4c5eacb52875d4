//! What people do beside walking to an exit, as far as the CPU works it out. `shaders/behaviours/` has the rest.

pub mod air;
pub mod errands;
pub mod groups;
mod targets;
mod tours;
