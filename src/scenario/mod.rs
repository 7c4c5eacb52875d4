//! The scenario file: parsing, overrides, and the checking of each value, with its file and line kept for messages.

mod access;
mod alarm;
#[cfg(feature = "view")]
pub(crate) mod amend;
pub(crate) mod area;
mod assistance;
pub mod builder;
mod building;
mod coverage;
mod crowd;
mod declared;
mod defaults;
#[cfg(feature = "view")]
pub(crate) mod document;
mod event;
mod examples;
mod extension;
pub(crate) mod fire;
mod fittings;
mod gates;
mod ground;
mod hazard;
mod home;
pub(crate) mod item;
mod journey;
mod model_keys;
pub(crate) mod node;
mod occupants;
mod overrides;
pub(crate) mod pre_movement;
mod profile;
mod provenance;
pub(crate) mod quantity;
mod queues;
mod reader;
pub(crate) mod rooms;
mod spectators;
mod stairs;
mod stand;
mod study;
mod targets;
mod title_block;
mod trains;
mod walkways;

mod sheet;
pub(crate) mod spec;
mod timetable;

use std::path::{Path, PathBuf};

pub(crate) use self::access::Access;
pub(crate) use self::alarm::Alarm;
pub(crate) use self::area::{AREA, Area, PLAN_FILE, PlanFile, UNITS};
#[cfg(feature = "view")]
pub(crate) use self::building::THICKEST_WALL_M;
pub(crate) use self::building::{Building, Floor, Gate, Lift};
pub(crate) use self::coverage::Coverage;
pub(crate) use self::crowd::{Amount, CROWD, Crowd};
pub(crate) use self::declared::{Bounds, DefaultValue, Key, Kind, Section};
pub(crate) use self::defaults::Defaults;
pub(crate) use self::event::{Change, Conditions, Event, Thing};
pub use self::examples::{EXAMPLES, Example, TOWN_EXAMPLES};
pub(crate) use self::extension::Needs;
pub(crate) use self::fittings::LaneKind;
pub(crate) use self::gates::{GateKind, GateLine};
pub use self::ground::Bands;
pub(crate) use self::ground::{Exit, Zone};
pub(crate) use self::hazard::Hazard;
pub(crate) use self::home::Home;
pub(crate) use self::item::{Item, choose, named, names, one_or_more};
pub(crate) use self::journey::{Step, StopKind};
pub(crate) use self::model_keys::{MODEL, USUAL_MASS_KG};
pub(crate) use self::node::Node;
pub(crate) use self::profile::{
    DEFAULT_PROFILE, LABORATORY_PROFILE, Manner, Overrides, PROFILE, Part, Profile, RADIUS, SPEED, STAIR_SHARES,
};
pub(crate) use self::provenance::Provenance;
pub(crate) use self::quantity::{QUANTITY, Quantity, WHOLE_TAILS};
#[cfg(test)]
pub(crate) use self::reader::ASKED;
pub(crate) use self::reader::{Entry, Label, Labelled, Table};
pub(crate) use self::sheet::{Header, Row, Sheet};
pub(crate) use self::spec::{FeatureReader, ModelReader, Origins, Readers, SCENARIO, Spec, Steering};
pub(crate) use self::stairs::{Belt, Climb, Stairs};
pub(crate) use self::stand::{CLASS_SPACING, MOST_CLASSES, Row as SeatRow, SEAT_BACK_M, Seating, Stand};
pub(crate) use self::study::Window;
pub(crate) use self::targets::{Extent, Target};
pub(crate) use self::timetable::{Batch, Tables};
pub(crate) use self::trains::Train;
use crate::error::{Place, Result};
use crate::text;

/// The extensions that only plan files have.
pub(crate) const PLAN_EXTENSIONS: [&str; 9] = ["wkt", "geojson", "dxf", "dwg", "shp", "scenario", "osm", "pbf", "sql"];
pub(crate) const DEFAULT_MODEL: &str = "walker";

/// A scenario as written: valid TOML whose values are not yet checked.
///
/// Change it with [`Scenario::set`], then check and prepare it with [`Scene::new`](crate::Scene::new).
#[derive(Debug, Clone)]
pub struct Scenario {
    pub(crate) root: Node,
    file: Option<PathBuf>,
    pub(crate) folder: Home,
    /// The scenario's text and each override, for the hash of the inputs.
    pub(crate) texts: Vec<String>,
    /// Each override as a key and a value. They cannot be split out of `texts`, since a key may itself hold an `=`.
    pub(crate) overrides: Vec<(String, String)>,
    pub(crate) defaults: Defaults,
}

impl Scenario {
    /// Reads a scenario file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let place = Place::whole(path.display());
        if path.extension().is_some_and(|own| PLAN_EXTENSIONS.iter().any(|plan| own.eq_ignore_ascii_case(plan))) {
            let remedy = "start a scenario from it with `throng import`, which names it as `file` under [[floors]]";
            return Err(place.fault("this is a plan, not a scenario", remedy).into());
        }
        Self::as_if_in(path, text::read(path, &place)?)
    }

    /// The scenario that [`Self::load`] would give if the file held this text.
    pub(crate) fn as_if_in(path: &Path, text: String) -> Result<Self> {
        let scenario = Self::from_text(text, &Place::whole(path.display()), path.parent().unwrap_or(path))?;
        Ok(Self { file: Some(path.into()), ..scenario })
    }

    /// Reads a scenario from TOML text. File names in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_text(text.into(), &Place::whole("scenario"), Path::new(""))
    }

    pub(crate) fn from_text(text: String, place: &Place, folder: &Path) -> Result<Self> {
        Ok(Self {
            root: Node::parse(&text, place)?,
            file: None,
            folder: Home::at(folder),
            texts: vec![text],
            overrides: Vec::new(),
            defaults: Defaults::CURRENT,
        })
    }

    /// Lets the scenario run the queries of its `.sql` files, in the database that the environment names.
    ///
    /// Without this call the queries are refused, since a scenario may come from anyone.
    pub fn allow_sql(&mut self) {
        self.folder.allows_sql = true;
    }

    /// Whether the scenario has a `[city]` table, and so is for [`City::new`](crate::City::new).
    pub fn is_city(&self) -> bool {
        self.root.get("city").is_some()
    }

    pub(crate) fn with_defaults(&self, defaults: Defaults) -> Self {
        Self { defaults, ..self.clone() }
    }

    /// The scenario with this seed as its last override. Earlier overrides of the seed do not enter the hash that
    /// identifies the run's inputs.
    pub(crate) fn with_seed(&self, seed: u64) -> Result<Self> {
        let mut scenario = self.clone();
        scenario.set("seed", &seed.to_string())?;
        Ok(Self { texts: self.texts_with_seed(seed), ..scenario })
    }

    /// The texts that are hashed for the scenario that [`Self::with_seed`] returns: the TOML, and then each override.
    pub(crate) fn texts_with_seed(&self, seed: u64) -> Vec<String> {
        let overrides = self.texts[1..].iter().filter(|text| !text.starts_with("seed="));
        self.texts[..1].iter().chain(overrides).cloned().chain([format!("seed={seed}")]).collect()
    }

    /// Overrides one value. The key is a path that picks list items by name, as in `crowds.audience.count`. The value
    /// is TOML, or else plain text. An empty value removes the key.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.set_at(key, value, &overrides::place_of(key, value))
    }

    /// The number that the scenario gives a key, which is a path as for [`Self::set`].
    pub(crate) fn number(&self, key: &str) -> Option<f64> {
        overrides::number(&self.root, key)
    }

    /// Like [`Self::set`], for an override that comes from `place`.
    pub(crate) fn set_at(&mut self, key: &str, value: &str, place: &Place) -> Result<()> {
        overrides::set(&mut self.root, key, value, place)?;
        self.texts.push(format!("{key}={value}"));
        self.overrides.push((key.into(), value.into()));
        Ok(())
    }

    /// Chooses the movement model. Parameters that the scenario gives for a different model are dropped.
    pub fn set_model(&mut self, name: &str) -> Result<()> {
        let kind = self.root.get("model").and_then(|model| match model.get("kind") {
            Some(kind) => kind.text(),
            None => model.text().is_none().then_some(DEFAULT_MODEL),
        });
        if kind == Some(name) { Ok(()) } else { self.set("model", name) }
    }

    /// Sets a key for one variant of a sweep. If the key is `model`, earlier overrides of model parameters are applied
    /// again, so that the new model either takes them or refuses them when it is checked.
    pub(crate) fn vary(&mut self, key: &str, value: &str) -> Result<()> {
        if key != "model" {
            return self.set(key, value);
        }
        let earlier = self.overrides.clone();
        self.set_model(value)?;
        let mut parameters =
            earlier.iter().filter(|(key, value)| key.starts_with("model.") && key != "model.kind" && !value.is_empty());
        Ok(parameters.try_for_each(|(key, value)| {
            overrides::set(&mut self.root, key, value, &overrides::place_of(key, value))
        })?)
    }
}
