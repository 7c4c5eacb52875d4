//! The scenarios under `scenarios/`, compiled into the binary.

/// A built-in scenario that needs no other file.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Example {
    /// Its file name, without `.toml`.
    pub name: &'static str,
    /// The scenario.
    pub text: &'static str,
}

impl Example {
    /// One line on what it shows.
    pub fn about(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

macro_rules! examples {
    ($($name:literal),*) => {
        &[$(Example { name: $name, text: include_str!(concat!("../../scenarios/", $name, ".toml")) }),*]
    };
}

/// The built-in examples, simplest first.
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
    "festival"
);
