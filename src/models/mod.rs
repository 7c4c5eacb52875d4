//! The movement models: one file each, with its table of parameters, its reach and its time step.

mod collision_free_speed;
mod orca;
mod settings;
mod social_force;
pub mod step_choice;
mod walker;

pub use settings::Settings;

use crate::scenario::Bounds;

/// Every model. The first is the default.
pub const MODELS: &[&Model] =
    &[&walker::MODEL, &social_force::MODEL, &orca::MODEL, &collision_free_speed::MODEL, &step_choice::MODEL];

#[derive(Debug)]
pub struct Model {
    pub name: &'static str,
    /// Defines `decide`, `heeds` and `meet`, as `shaders/engine/step.wgsl` describes.
    pub wgsl: &'static str,
    pub time_step_s: f64,
    /// Beyond this the model is unstable.
    pub longest_time_step_s: f64,
    /// Whether it also defines `choose_step`, as `shaders/engine/choose.wgsl` describes.
    pub chooses_first: bool,
    /// The first is the default. The shader sees the index as `VARIANT`.
    pub variants: &'static [&'static str],
    pub parameters: &'static [Parameter],
    /// Named sets of values, which the key `personality` chooses among.
    pub personalities: &'static [(&'static str, &'static [(&'static str, f64)])],
    pub reach: fn(&Values<'_>, Extremes) -> Reach,
}

impl Model {
    pub fn parameter(&self, name: &str) -> &Parameter {
        self.parameters.iter().find(|parameter| parameter.name == name).expect("only its own are asked for")
    }

    /// That of `adults`.
    pub fn default(&self, name: &str) -> f64 {
        self.parameter(name).defaults[0]
    }
}

#[derive(Debug)]
pub struct Parameter {
    /// The scenario's key, and the field of `model` in the shader.
    pub name: &'static str,
    /// For each `Manner`.
    pub defaults: [f64; 3],
    pub bounds: Bounds,
    pub is_whole: bool,
}

impl Parameter {
    const fn new(name: &'static str, default: f64, min: f64, max: f64, unit: &'static str) -> Self {
        Self { name, defaults: [default; 3], bounds: Bounds::new(min, max, unit), is_whole: false }
    }

    /// Gives `design`, and the other cautious profiles, their own default.
    const fn design(self, default: f64) -> Self {
        Self { defaults: [self.defaults[0], default, self.defaults[2]], ..self }
    }

    const fn children(self, default: f64) -> Self {
        Self { defaults: [self.defaults[0], self.defaults[1], default], ..self }
    }

    const fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }
}

/// One profile's parameters.
pub struct Values<'a> {
    parameters: &'static [Parameter],
    numbers: &'a [f64],
    variant: &'static str,
}

impl std::ops::Index<&str> for Values<'_> {
    type Output = f64;

    fn index(&self, name: &str) -> &f64 {
        let index = self.parameters.iter().position(|parameter| parameter.name == name);
        &self.numbers[index.expect("a model asks only for its own parameters")]
    }
}

/// The largest body and free speed that a scene can hold.
#[derive(Debug, Clone, Copy)]
pub struct Extremes {
    /// In m.
    pub radius: f64,
    /// In m/s.
    pub speed: f64,
}

/// How far a model looks, in m from the centre.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reach {
    pub people: f64,
    /// How far a search usually goes. The grid's cells are sized for it.
    pub usual: f64,
    pub walls: f64,
}
