//! The scenario file: parsing, overrides, and checking of each value with its place.

#[cfg(feature = "view")]
pub(crate) mod amend;
mod examples;
mod node;
mod overrides;
mod profile;
mod quantity;
mod reader;
mod spec;

use std::path::{Path, PathBuf};

pub use examples::{EXAMPLES, Example};
pub(crate) use node::Node;
pub(crate) use profile::{Manner, Overrides, Part, Profile};
pub(crate) use quantity::Quantity;
pub(crate) use reader::{Bounds, Entry, Label, Labelled, Table};
pub(crate) use spec::{Amount, Area, Crowd, Event, Floor, Goals, Plan, Region, Spec, UNITS};

use crate::error::{Place, Result};
use crate::text;

/// A scenario as written: valid TOML whose values are not yet checked.
///
/// Change it with [`Scenario::set`], then check and prepare it with [`Scene::new`](crate::Scene::new).
#[derive(Debug, Clone)]
pub struct Scenario {
    pub(crate) root: Node,
    file: Option<PathBuf>,
    /// What file names in the scenario are relative to.
    pub(crate) folder: PathBuf,
    /// The scenario's text and each override, for the hash of the inputs.
    pub(crate) texts: Vec<String>,
}

impl Scenario {
    /// Reads a scenario file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let place = Place::whole(path.display());
        if path
            .extension()
            .is_some_and(|extension| ["wkt", "geojson"].iter().any(|plan| extension.eq_ignore_ascii_case(plan)))
        {
            let remedy = "start one with `throng new room`, and name the plan there as `file` under [[floors]]";
            return Err(place.fault("this is a plan, not a scenario", remedy).into());
        }
        let scenario = Self::from_text(text::read(path, &place)?, &place, path.parent().unwrap_or(path))?;
        Ok(Self { file: Some(path.into()), ..scenario })
    }

    /// Reads a scenario from TOML text. File names in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_text(text.into(), &Place::whole("scenario"), Path::new(""))
    }

    fn from_text(text: String, place: &Place, folder: &Path) -> Result<Self> {
        Ok(Self { root: Node::parse(&text, place)?, file: None, folder: folder.into(), texts: vec![text] })
    }

    /// Its own file and those that `spec` names.
    pub(crate) fn files(&self, spec: &Spec) -> Vec<PathBuf> {
        let plan = spec.floor.iter().filter_map(|floor| match &floor.plan.value {
            Plan::File(name) => Some(self.folder.join(name)),
            Plan::Area(_) => None,
        });
        self.file.clone().map_or(Vec::new(), |file| std::iter::once(file).chain(plan).collect())
    }

    /// Overrides one value. The key goes by name, as in `crowds.audience.count`. The value is
    /// TOML, or else plain text. An empty one removes the key.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        overrides::set(&mut self.root, key, value)?;
        self.texts.push(format!("{key}={value}"));
        Ok(())
    }

    /// Chooses the movement model. Parameters that the scenario gives for another one are dropped.
    pub fn set_model(&mut self, name: &str) -> Result<()> {
        let kind = self.root.get("model").and_then(|model| model.get("kind"));
        if kind.and_then(Node::text) == Some(name) { Ok(()) } else { self.set("model", name) }
    }
}
