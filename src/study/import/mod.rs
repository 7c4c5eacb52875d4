//! From a plan file to a scenario to start from.

mod city;
mod draft;

use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use geo::{BooleanOps, MultiPolygon};
use toml::Value;

use crate::engine::Scene;
use crate::error::{Error, Fault, Findings, Place, Result, Writing};
use crate::output::{Command, OutputFile, survey};
use crate::scenario::{Entry, Home, Label, Labelled, Node, PlanFile, Scenario};
use crate::site::geometry::{Rectangle, polygon};
use crate::site::import::{Plan, Projection};

/// The ground that is left around obstacles that have none of their own, in m.
const MARGIN: f64 = 10.0;

/// What to import, and how. Each option is the scenario's key of that name.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Import {
    /// The plan.
    pub file: PathBuf,
    /// The scenario to write, which must not exist. Its picture gets the extension `plan.png`.
    pub to: PathBuf,
    /// Whether the plan's shapes are obstacles, such as buildings, on open ground.
    pub is_obstacles: bool,
    /// Further files, whose shapes are cut out of the ground.
    pub obstacles: Vec<PathBuf>,
    /// Properties, each with a value that the plan's features may have.
    pub filter: Vec<(String, String)>,
    /// Kinds such as `walls`, each with a layer of that kind.
    pub layers: Vec<(String, String)>,
    /// Of all the files, in place of what they say.
    pub units: Option<String>,
    /// The same for their coordinate system.
    pub file_crs: Option<String>,
    /// The projection of the scenario.
    pub crs: Option<String>,
    /// The widest gap to close, in m.
    pub tolerance_m: Option<f64>,
    /// The width of the paths whose middles the plan's lines are, in m.
    pub width_m: Option<f64>,
    /// The `box` to take of an OpenStreetMap file: west, south, east and north, in degrees.
    pub window: Option<[f64; 4]>,
    /// Its layer of bridges or tunnels to take in place of the ground.
    pub level: Option<i8>,
    /// Whether to write a city, with the plan as its streets.
    pub is_city: bool,
    /// A file of that city's buildings.
    pub buildings: Option<PathBuf>,
}

/// What an [`Import`] found and wrote.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Imported {
    /// Each repair. The picture marks those that have a place by their numbers, from 1.
    pub repairs: Vec<Fault>,
    /// Why the plan has no ground, which is marked with the next number. No scenario is written then.
    pub fault: Option<Fault>,
    /// The picture.
    pub picture: PathBuf,
    /// What the written scenario has.
    pub exits: usize,
    /// Likewise.
    pub crowds: usize,
    /// For a city, the buildings that can be reached, and all.
    pub reached: Option<[usize; 2]>,
    /// What `throng check` finds wrong with it.
    pub left_to_do: Vec<Fault>,
}

/// The way from a folder to a file, with `/` between its parts.
fn relative(file: &Path, folder: &Path) -> String {
    let whole = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or(path.into());
    let (file, folder) =
        (whole(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default()), whole(folder));
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let parts = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    // Where they share only the root, they are unlikely to be moved together.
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
    /// With no options.
    pub fn new(file: impl Into<PathBuf>, to: impl Into<PathBuf>) -> Self {
        Self { file: file.into(), to: to.into(), ..Self::default() }
    }

    /// The keys of the plan, and then of each file of obstacles or buildings.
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
                ("level", self.level.map(Value::from).filter(|_| index == 0)),
            ];
            keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
        };
        std::iter::once(&self.file).chain(&self.obstacles).chain(&self.buildings).enumerate().map(table).collect()
    }

    /// Reads the files, and writes the picture and the scenario, as `throng import` does.
    pub fn run(&self) -> Result<Imported> {
        let (place, folder) = (Place::whole("import"), self.to.parent().unwrap_or(&self.to));
        if self.to.exists() || self.to.extension().is_none_or(|extension| extension != "toml") {
            let problem = if self.to.exists() { "this file already exists" } else { "a scenario's name ends in .toml" };
            return Err(Place::whole(self.to.display()).fault(problem, "choose another name with --to").into());
        }
        if self.is_city {
            return self.write_city(folder);
        }
        let crs = self.crs.clone().map(|value| Labelled {
            label: Label { place: Place::whole("--crs"), subject: format!("{value:?}") },
            value,
        });
        let (mut projection, tables, mut plans) = (Projection::new(crs.as_ref())?, self.tables(folder), Vec::new());
        for (table, path) in tables.iter().zip(std::iter::once(&self.file).chain(&self.obstacles)) {
            let (node, findings) =
                (Node::parse_value(&Value::from(table.clone()).to_string(), &place), Findings::default());
            let file = Entry::root(&node, &findings).table(|table| PlanFile::read(&table.get("file")?, table));
            let file = PlanFile { name: path.to_string_lossy().into(), ..findings.conclude(file)?.0 };
            let named = Label { place: Place::whole(path.display()), subject: "the plan".into() };
            plans.push(Plan::read(&file, &Home::default(), &named, &mut projection)?);
        }

        let mut notes: Vec<_> = plans.iter().flat_map(|plan| plan.repairs.clone()).collect();
        let repairs = notes.iter().map(|note| note.fault.clone()).collect();
        let around = Rectangle::around(plans[0].drawing.bounds().grown(MARGIN).corners().map(glam::DVec2::round));
        let grounds = plans.iter().map(|plan| {
            plan.ground.clone().map(|ground| {
                geo::unary_union(&geo::Orient::orient(&MultiPolygon(ground), geo::orient::Direction::Default))
            })
        });
        let open = self.is_obstacles.then(|| Ok(MultiPolygon::from(polygon(around.corners()))));
        let ground = open
            .into_iter()
            .chain(grounds)
            .reduce(|ground, solid| Ok(ground?.difference(&solid?)))
            .expect("there is a plan");
        notes.extend(ground.clone().err());
        let picture = self.to.with_extension("plan.png");
        let png = survey(&plans.iter().collect::<Vec<_>>(), ground.as_ref().ok(), &notes, ground.is_err());
        OutputFile::claim(&picture, Command::Import, &[])?.write(png)?;
        let mut imported =
            Imported { repairs, fault: None, picture, exits: 0, crowds: 0, reached: None, left_to_do: Vec::new() };
        let ground = match ground {
            Ok(ground) => ground,
            Err(note) => return Ok(Imported { fault: Some(note.fault), ..imported }),
        };

        let name = self.file.file_stem().unwrap_or_default().to_string_lossy();
        let mut draft = draft::Draft::new(&name, projection.name.as_deref());
        draft.floor(&tables, self.is_obstacles.then_some(around));
        (imported.exits, imported.crowds) = draft.furnish(&plans[0].drawing, &ground);
        File::create_new(&self.to).and_then(|mut file| file.write_all(draft.text.as_bytes())).writing(&self.to)?;
        if let Err(Error::Input(faults)) = Scenario::load(&self.to).and_then(|scenario| Scene::new(&scenario)) {
            imported.left_to_do = faults;
        }
        Ok(imported)
    }
}
