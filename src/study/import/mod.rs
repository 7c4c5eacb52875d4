//! Imports a plan file as a first draft of a scenario.

mod building;
mod city;
mod draft;
mod findings;
mod folder;
mod furnishing;
mod parts;
mod plan;
mod reading;
mod revision;

use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use toml::Value;

#[cfg(feature = "view")]
pub use self::folder::LIST as GUESS_LIST;
use self::reading::Reading;
use crate::engine::Scene;
use crate::error::{Diagnostics, Error, Fault, Place, Result, Writing};
use crate::import::{Content, Inventory, Plan, Projection};
use crate::scenario::PLAN_FILE;
use crate::scenario::{Entry, Home, Label, Labelled, Node, PlanFile, Scenario};

/// What to import, and how. Each option means the same as the matching key of a scenario.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Import {
    /// The plan file or the IFC model to import.
    pub file: PathBuf,
    /// The scenario to write, which must not exist, unless it is of an earlier revision of the same building. Its picture gets the
    /// extension `plan.png`, and a building's folder of plans and pictures the extension `plans`.
    pub to: PathBuf,
    /// Whether the plan's shapes are obstacles, such as buildings, on open ground.
    pub is_obstacles: bool,
    /// Further files, whose shapes are cut out of the ground.
    pub obstacles: Vec<PathBuf>,
    /// Pairs of a property and a value that it may have. Only the plan's shapes whose properties match are taken.
    pub filter: Vec<(String, String)>,
    /// Pairs of a kind of layer, such as `walls`, and the name of a DXF layer of that kind.
    pub layers: Vec<(String, String)>,
    /// The unit of all the files, in place of what they say.
    pub units: Option<String>,
    /// The coordinate system of all the files, in place of what they say.
    pub file_crs: Option<String>,
    /// The projection of the scenario.
    pub crs: Option<String>,
    /// The widest gap between the plan's lines that is closed as a drawing error, in m.
    pub tolerance_m: Option<f64>,
    /// If the plan's lines are the centre lines of paths: the width of those paths, in m.
    pub width_m: Option<f64>,
    /// The part of the plan to take, as in the key `box`: west, south, east and north, in metres, or in degrees if the
    /// file is in degrees.
    pub window: Option<[f64; 4]>,
    /// The shift that is applied to the shapes of all the files, in m.
    pub offset_m: Option<[f64; 2]>,
    /// An OpenStreetMap file's layer of bridges or tunnels to take in place of the ground.
    pub level: Option<i8>,
    /// Whether an IFC model's furniture and fittings are obstacles.
    pub takes_furniture: bool,
    /// Whether to write a city, with the plan as its streets.
    pub is_city: bool,
    /// For a city, a separate file with its buildings.
    pub buildings: Option<PathBuf>,
}

/// What an [`Import`] found and wrote.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Imported {
    /// An inventory of what the files hold, with how each item was used or why it was left out.
    pub contents: Vec<Content>,
    /// The names of the floors, for an IFC model, or a plan that has several side by side.
    pub floors: Vec<String>,
    /// Each repair that was made to the plan. The picture marks those that have a position with their numbers, from 1.
    /// For an IFC model, what was left out and is likely to matter.
    pub repairs: Vec<Fault>,
    /// The fault that left the plan without ground, if any. The picture marks it with the number after the last repair,
    /// and no scenario is written.
    pub fault: Option<Fault>,
    /// The path of the picture of the plan, or of a model's lowest floor.
    pub picture: PathBuf,
    /// The number of exits that the written scenario has.
    pub exits: usize,
    /// The number of crowds that the written scenario has.
    pub crowds: usize,
    /// For a city, the number of buildings that can be reached from the streets, and the number of all buildings.
    pub reached: Option<[usize; 2]>,
    /// The faults that `throng check` finds in the written scenario.
    pub left_to_do: Vec<Fault>,
    /// For an IFC model or a CAD drawing, the path of the list of rooms, doors, exits and stairs to confirm.
    pub list: Option<PathBuf>,
    /// What was assumed. Each has its number in the pictures and in that list.
    pub guesses: Vec<String>,
    /// The occupants of the rooms that were found, by their uses as imported.
    pub people: Option<usize>,
    /// If the scenario was revised, what has changed in it.
    pub changes: Option<Vec<String>>,
}

/// The relative path from a folder to a file, with `/` between its parts.
pub fn relative(file: &Path, folder: &Path) -> String {
    let whole = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or(path.into());
    let (file, folder) =
        (whole(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default()), whole(folder));
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let parts = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    // A file and a folder that share only the root are unlikely to be moved together, so the path stays absolute.
    let way = if shared > 1 { parts.collect() } else { file.clone() };
    way.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

fn grouped(pairs: &[(String, String)]) -> Option<Value> {
    let mut table = toml::Table::new();
    for (key, value) in pairs {
        table.entry(key).or_insert(Value::Array(Vec::new())).as_array_mut()?.push(value.as_str().into());
    }
    (!pairs.is_empty()).then_some(table.into())
}

impl Import {
    /// An import with no options.
    pub fn new(file: impl Into<PathBuf>, to: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), to: to.into(), ..Self::default() }
    }

    /// Whether the file is an IFC model, by its name.
    pub fn is_model(&self) -> bool {
        crate::import::ifc::is_model(&self.file)
    }

    /// One TOML table of options for the plan file, and then one for each file of obstacles or buildings.
    fn tables(&self, folder: &Path) -> Vec<toml::Table> {
        let table = |(index, file): (usize, &PathBuf)| {
            let keys = [
                ("file", Some(relative(file, folder).into())),
                ("where", grouped(&self.filter).filter(|_| index == 0)),
                ("layers", grouped(&self.layers).filter(|_| index == 0)),
                ("units", self.units.clone().map(Value::from)),
                ("crs", self.file_crs.clone().map(Value::from)),
                ("tolerance", self.tolerance_m.map(Value::from)),
                ("width", self.width_m.map(Value::from).filter(|_| index == 0)),
                ("box", self.window.map(|sides| sides.to_vec().into()).filter(|_| index == 0)),
                ("offset", self.offset_m.map(|offset| offset.to_vec().into())),
                ("level", self.level.map(Value::from).filter(|_| index == 0)),
            ];
            keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
        };
        self.files().enumerate().map(table).collect()
    }

    /// Reads the files, and writes the picture and the scenario, as `throng import` does.
    pub fn run(&self) -> Result<Imported> {
        let folder = self.to.parent().unwrap_or(&self.to);
        let is_taken = self.to.exists() && !self.revises();
        if is_taken || self.to.extension().is_none_or(|extension| extension != "toml") {
            let problem = if is_taken { "this file already exists" } else { "a scenario's name ends in .toml" };
            return Err(Place::whole(self.to.display()).fault(problem, "choose another name with --to").into());
        }
        if self.is_model() {
            return self.write_building();
        }
        if self.takes_furniture {
            let remedy = "in a DXF, name its layer, as in --layer obstacles=A-FURN";
            return Err(Place::whole("--furniture").fault("this is for IFC models", remedy).into());
        }
        if self.is_city {
            return self.write_city(folder);
        }
        self.write_plan(folder)
    }

    fn projection(&self) -> Result<Projection, Fault> {
        let label = |value: &String| Label { place: Place::whole("--crs"), subject: format!("{value:?}") };
        Projection::new(self.crs.clone().map(|value| Labelled { label: label(&value), value }).as_ref())
    }

    /// Reads the plan files. `tables` holds each file's options, which go through the scenario's reader so that they
    /// get the same checks as a scenario's keys.
    fn read(&self, tables: &[toml::Table], projection: &mut Projection) -> Result<Reading> {
        let (mut files, mut plans) = (Vec::new(), Vec::new());
        for (table, path) in tables.iter().zip(self.files()) {
            let node = Node::parse_value(&Value::from(table.clone()).to_string(), &Place::whole("import"));
            let diagnostics = Diagnostics::default();
            let file =
                Entry::root(&node, &PLAN_FILE, &diagnostics).table(|table| PlanFile::read(&table.get("file")?, table));
            let is_ground = plans.is_empty() && !self.is_obstacles;
            files.push(PlanFile { name: path.to_string_lossy().into(), is_ground, ..diagnostics.conclude(file)?.0 });
            plans.push(read(&files[plans.len()], projection)?);
        }
        let storeys = if plans.len() == 1 && self.offset_m.is_none() { plans[0].storeys.clone() } else { Vec::new() };
        let parts = storeys
            .iter()
            .map(|storey| read(&PlanFile { window: Some(storey.window), ..files[0].clone() }, projection));
        Ok(Reading { parts: parts.collect::<Result<_, _>>()?, plans, storeys })
    }

    /// Writes the scenario, and returns the faults that `throng check` finds in it.
    fn save(&self, text: &str) -> Result<Vec<Fault>> {
        File::create_new(&self.to).and_then(|mut file| file.write_all(text.as_bytes())).writing(&self.to)?;
        self.check()
    }

    /// The faults that `throng check` finds in the written scenario.
    fn check(&self) -> Result<Vec<Fault>> {
        let mut scenario = Scenario::load(&self.to)?;
        scenario.allow_sql();
        Ok(if let Err(Error::Input(faults)) = Scene::new(&scenario) { faults } else { Vec::new() })
    }

    /// The plan file, and then the files of obstacles or buildings.
    fn files(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.file).chain(&self.obstacles).chain(&self.buildings)
    }

    fn contents(&self, inventories: &[Inventory]) -> Vec<Content> {
        let of_file =
            |(inventory, file): (&Inventory, &PathBuf)| Vec::from_iter(inventory.contents(&file.to_string_lossy()));
        inventories.iter().zip(self.files()).flat_map(of_file).collect()
    }
}

fn read(file: &PlanFile, projection: &mut Projection) -> Result<Plan, Fault> {
    let named = Label { place: Place::whole(&file.name), subject: "the plan".into() };
    Plan::read(file, &Home::trusted("".as_ref()), &named, projection)
}
