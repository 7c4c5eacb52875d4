//! The arguments that name a scenario and change it.

use std::path::{Path, PathBuf};

use throng::drawing::Source;
use throng::{City, Fault, Gpu, Result, Scenario, Scene};

use super::{Device, print};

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
    /// The model: a name that `throng models` lists, or a WGSL file beside the scenario [default: the scenario's, or
    /// walker]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The time limit in simulated seconds [default: the scenario's, or 3600]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    duration: Option<String>,
    /// Override a value by name, as in crowds.audience.count=500; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    pub trust: Trust,
}

/// The user's permission for a scenario to run SQL queries.
#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
pub struct Trust {
    /// Run the queries of the scenario's .sql files in your database; read them first
    #[arg(long)]
    pub allow_sql: bool,
}

impl Trust {
    pub fn load(self, file: &Path) -> Result<Scenario> {
        let mut scenario = Scenario::load(file)?;
        if self.allow_sql {
            scenario.allow_sql();
        }
        Ok(scenario)
    }
}

/// The options that say how to read a trajectory file: its unit, its frame rate and the floor to take.
#[derive(clap::Args)]
pub struct Units {
    /// The unit of length, for files that do not say: m, cm, mm, ft or in
    #[arg(long, value_name = "UNIT")]
    unit: Option<String>,
    /// Frames per second, for files that do not say
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    fps: Option<f64>,
    /// Of a recording of several floors, take the one at this height, in m
    #[arg(long, value_name = "Z", allow_negative_numbers = true)]
    elevation: Option<f64>,
}

impl Units {
    pub fn source(&self, path: &Path) -> Source {
        let mut source = Source::new(path);
        (source.unit, source.fps, source.elevation_m) = (self.unit.clone(), self.fps, self.elevation);
        source
    }
}

pub fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in crowds.audience.count=500")?;
    Ok((key.trim().into(), value.trim().into()))
}

/// Parses `KEY=A,B,C` into the key and its values. Commas within brackets or quotes do not separate values.
pub fn key_and_values(text: &str) -> Result<(String, Vec<String>), &'static str> {
    let (key, list) = text.split_once('=').ok_or("write KEY=A,B,C, as in doors.east.width=0.9,1.2,1.5")?;
    let (mut depth, mut quote, mut values) = (0, None, vec![String::new()]);
    for letter in list.chars() {
        let value = values.last_mut().expect("it starts with one");
        match (letter, quote) {
            ('"' | '\'', None) if depth > 0 || value.trim().is_empty() => quote = Some(letter),
            (_, Some(open)) => quote = quote.filter(|_| letter != open),
            ('[' | '{' | '(', _) => depth += 1,
            (']' | '}' | ')', _) => depth -= 1,
            (',', _) if depth == 0 => {
                values.push(String::new());
                continue;
            }
            _ => {}
        }
        value.push(letter);
    }
    Ok((key.trim().into(), values.iter().map(|value| value.trim().into()).collect()))
}

pub fn four_numbers(text: &str) -> Option<[f64; 4]> {
    let numbers: Option<Vec<f64>> =
        text.split([',', ' ']).filter(|word| !word.is_empty()).map(|word| word.parse().ok()).collect();
    numbers?.try_into().ok()
}

impl Changes {
    pub fn are_none(&self) -> bool {
        *self == Self { trust: self.trust, ..Self::default() }
    }

    pub fn scenario(&self, file: &Path) -> Result<Scenario> {
        let mut scenario = self.trust.load(file)?;
        self.apply(&mut scenario).map(|()| scenario)
    }

    pub fn apply(&self, scenario: &mut Scenario) -> Result<()> {
        if let Some(model) = &self.model {
            scenario.set_model(model)?;
        }
        // The seed is set last, as in the runs of an ensemble, so that a single run and an ensemble's run with the same
        // seed have the same hash of inputs.
        self.duration.iter().try_for_each(|duration| scenario.set("duration", duration))?;
        self.set.iter().try_for_each(|(key, value)| scenario.set(key, value))?;
        self.seed.iter().try_for_each(|seed| scenario.set("seed", seed))
    }
}

/// Checks a scenario, builds its scene and prints its warnings.
pub fn prepare(scenario: &Scenario) -> Result<Scene> {
    Scene::new(scenario).inspect(|scene| warn(scene.warnings()))
}

pub fn warn(warnings: &[Fault]) {
    warnings.iter().for_each(|warning| print::note(format!("warning: {warning}")));
}

impl Input {
    pub fn read(&self) -> Result<Scenario> {
        self.read_like(&self.scenario)
    }

    /// Reads another scenario, with the same changes.
    pub fn read_like(&self, file: &Path) -> Result<Scenario> {
        self.changes.scenario(file)
    }

    /// Reads the scenario and opens the GPU. If there is no GPU, any faults of the scenario are reported first.
    pub fn open(&self, device: &Device) -> Result<(Scenario, Gpu)> {
        let scenario = self.read()?;
        let check =
            || if scenario.is_city() { City::new(&scenario).map(drop) } else { Scene::new(&scenario).map(drop) };
        device.open().or_else(|error| check().and(Err(error))).map(|gpu| (scenario, gpu))
    }

    pub fn describe(&self, scene: &Scene) -> String {
        let (people, area_m2) = (print::people(scene.head_count()), scene.area_m2());
        format!("{}: {people} on {area_m2:.0} m2, model {}", self.scenario.display(), scene.model())
    }
}

/// Says which models of these runs are not calibrated.
pub fn caution<'a>(runs: impl IntoIterator<Item = &'a throng::Summary>) {
    throng::Summary::uncalibrated(runs).iter().for_each(|caution| print::note(format!("note: {caution}")));
}
