//! The scenarios under `scenarios/`, compiled into the binary.

/// A built-in scenario.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Example {
    /// The example's file name, without `.toml`.
    pub name: &'static str,
    /// The scenario's TOML.
    pub text: &'static str,
    /// The name and the text of each file that must lie beside the scenario.
    pub files: &'static [(&'static str, &'static str)],
}

impl Example {
    /// One line on what the example shows, from the comment at the top of its TOML.
    pub fn about(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

macro_rules! examples {
    ($($name:literal $(with $file:literal)*),*) => {
        &[$(Example {
            name: $name,
            text: include_str!(concat!("../../scenarios/", $name, ".toml")),
            files: &[$(($file, include_str!(concat!("../../scenarios/", $file)))),*],
        }),*]
    };
}

/// The built-in examples: the general ones, simplest first, and then those that show a particular model.
pub const EXAMPLES: &[Example] = examples!(
    "room",
    "hall",
    "counterflow",
    "ring",
    "gates",
    "street",
    "supermarket",
    "station",
    "venue",
    "tower",
    "office",
    "metro",
    "stadium",
    "festival",
    "circle",
    "anticipation",
    "vision",
    "bearing",
    "warp-driver",
    "continuum",
    "learned",
    "steering",
    "flocking",
    "vehicle",
    "strangers",
    "unrest",
    "own-model" with "own-model.wgsl"
);

/// The examples on the small street map `town.osm`. All but `downtown` are for [`City`](crate::City).
pub const TOWN_EXAMPLES: &[Example] = examples!(
    "commuting" with "town.osm",
    "downtown" with "town.osm",
    "outbreak" with "town.osm",
    "evacuation" with "town.osm"
);
