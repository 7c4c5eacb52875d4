//! The arguments that name a scenario and change it.

use std::path::{Path, PathBuf};

use throng::{Result, Scenario, Scene};

use super::print;

#[derive(clap::Args)]
pub struct Input {
    /// The scenario, a TOML file
    pub scenario: PathBuf,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Clone, Default, PartialEq, clap::Args)]
pub struct Changes {
    /// The seed of all random draws [default: the scenario's, or 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<String>,
    /// walker, social-force, orca or collision-free-speed [default: the scenario's, or walker]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The time limit in simulated seconds [default: the scenario's, or 3600]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    duration: Option<String>,
    /// Override a value by name, as in crowds.audience.count=500; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
}

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in crowds.audience.count=500")?;
    Ok((key.trim().into(), value.trim().into()))
}

pub fn four_numbers(text: &str) -> Option<[f64; 4]> {
    let numbers: Option<Vec<f64>> =
        text.split([',', ' ']).filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect();
    numbers?.try_into().ok()
}

impl Changes {
    /// Reads and checks the scenario, and prints its warnings.
    pub fn scene(&self, file: &Path) -> Result<Scene> {
        let mut scenario = Scenario::load(file)?;
        if let Some(model) = &self.model {
            scenario.set_model(model)?;
        }
        let flags = [("seed", &self.seed), ("duration", &self.duration)];
        let flags = flags.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
        for (key, value) in self.set.iter().map(|(key, value)| (key.as_str(), value)).chain(flags) {
            scenario.set(key, value)?;
        }
        let scene = Scene::new(&scenario)?;
        scene.warnings().iter().for_each(|warning| print::note(format!("warning: {warning}")));
        Ok(scene)
    }
}

impl Input {
    pub fn scene(&self) -> Result<Scene> {
        self.changes.scene(&self.scenario)
    }

    pub fn describe(&self, scene: &Scene) -> String {
        let (people, area_m2) = (print::people(scene.head_count()), scene.area_m2());
        format!("{}: {people} on {area_m2:.0} m2, model {}", self.scenario.display(), scene.model())
    }
}
