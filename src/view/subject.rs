//! What is watched: a scene, a city, or a recording on its plan.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cityscape::Cityscape;
use super::look::Colouring;
use crate::city::City;
use crate::city::keys::next_at;
use crate::engine::Scene;
use crate::error::{Diagnostics, Fault, Place, Result};
use crate::measures::Setting;
#[cfg(feature = "view")]
use crate::scenario::Scenario;
use crate::scene::Crowd;
use crate::site::Site;
use crate::study::{Analysis, Placed};
use crate::trajectories::Source;

/// The names of the goals in a recording whose exits are unknown: the direction from each track's start to its end.
pub const COMPASS: [&str; 4] = ["eastward", "westward", "northward", "southward"];

/// A scene or a city to simulate, or a recording to replay. Clones share its data.
#[derive(Clone)]
pub struct Subject {
    pub(super) kind: Kind,
    pub(super) name: String,
    warnings: Vec<Fault>,
    /// The files that the subject was read from, which no output file may replace.
    pub(super) inputs: Vec<PathBuf>,
}

#[derive(Clone)]
pub(super) enum Kind {
    Simulated(Arc<Scene>),
    Recorded(Arc<Placed>),
    City(Arc<Cityscape>),
}

impl Subject {
    /// A scene, to be simulated as it is watched.
    pub fn scene(scene: impl Into<Arc<Scene>>) -> Self {
        let scene = scene.into();
        let name = if scene.name.is_empty() { file_name(Path::new(&*scene.place.source)) } else { scene.name.clone() };
        Self {
            name,
            warnings: scene.warnings().into(),
            inputs: scene.provenance.inputs(),
            kind: Kind::Simulated(scene),
        }
    }

    /// A city, to be simulated as it is watched.
    pub fn city(city: impl Into<Arc<City>>) -> Result<Self> {
        let city = city.into();
        let name = if city.name().is_empty() {
            file_name(Path::new(&*city.spec.label.place.source))
        } else {
            city.name().into()
        };
        Ok(Self {
            name,
            warnings: city.warnings().into(),
            inputs: city.files().into(),
            kind: Kind::City(Cityscape::new(city)?.into()),
        })
    }

    /// Reads a recording. It is drawn on the plan of `scene`, or else of the file `plan`, or else on its own.
    pub fn recording(source: &Source, scene: Option<Arc<Scene>>, plan: Option<&Path>) -> Result<Self> {
        let (diagnostics, analysis) =
            (Diagnostics::default(), Analysis { scene, plan: plan.map(Into::into), ..Analysis::new("") });
        let placed = source.read([false; 2], &diagnostics).and_then(|read| Placed::new(read, &analysis, &diagnostics));
        let (placed, warnings) = diagnostics.conclude(placed)?;
        Ok(Self {
            name: file_name(&source.path),
            warnings,
            inputs: analysis.inputs(&[source]),
            kind: Kind::Recorded(placed.into()),
        })
    }

    /// The warnings from reading the input.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    pub(super) fn simulated(&self) -> Option<&Scene> {
        match &self.kind {
            Kind::Simulated(scene) => Some(scene),
            _ => None,
        }
    }

    pub(super) fn cityscape(&self) -> Option<&Cityscape> {
        if let Kind::City(scape) = &self.kind { Some(scape) } else { None }
    }

    /// Whether the subject is simulated as it is watched, as opposed to a recording.
    #[cfg(feature = "view")]
    pub(super) fn is_live(&self) -> bool {
        !matches!(self.kind, Kind::Recorded(_))
    }

    /// The files whose change makes the subject load again.
    #[cfg(feature = "view")]
    pub(super) fn files(&self) -> &[PathBuf] {
        self.simulated().map(Scene::files).or(self.cityscape().map(|scape| scape.city.files())).unwrap_or_default()
    }

    /// The scenario that the subject was made from.
    #[cfg(feature = "view")]
    pub(super) fn scenario(&self) -> Option<&Scenario> {
        let provenance =
            self.simulated().map(|scene| &scene.provenance).or(self.cityscape().map(|scape| &scape.city.provenance));
        provenance.map(|provenance| &*provenance.scenario)
    }

    /// Checks a scenario, whether it is of a plan or of a city.
    #[cfg(feature = "view")]
    pub(super) fn of(scenario: &Scenario) -> Result<Self> {
        if scenario.is_city() { Self::city(City::new(scenario)?) } else { Scene::new(scenario).map(Self::scene) }
    }

    /// The attribution that the licence of the subject's street map requires.
    pub(super) fn credit(&self) -> Option<&str> {
        let origins =
            self.simulated().map(|scene| &scene.origins).or(self.cityscape().map(|scape| &scape.city.origins));
        origins?.credit.as_deref()
    }

    pub(super) fn setting(&self) -> Setting<'_> {
        match &self.kind {
            Kind::Simulated(scene) => scene.setting(),
            Kind::Recorded(placed) => placed.setting(),
            Kind::City(scape) => scape.setting(),
        }
    }

    pub(super) fn site(&self) -> &Site {
        match &self.kind {
            Kind::Simulated(scene) => &scene.site,
            Kind::Recorded(placed) => &placed.site,
            Kind::City(scape) => &scape.site,
        }
    }

    /// The subject's whole file as the place that an error names, for faults with no line, such as too
    /// little device memory.
    pub(super) fn place(&self) -> Place {
        match &self.kind {
            Kind::Simulated(scene) => scene.place.clone(),
            Kind::Recorded(placed) => placed.recording.place.clone(),
            Kind::City(scape) => scape.city.spec.label.place.clone(),
        }
    }

    /// The time that a user means by `time_s`. In a city, a time of day before the start means that time on the next
    /// day.
    pub(super) fn meant_time_s(&self, time_s: f64) -> f64 {
        let start_s = self.span_s()[0];
        if self.cityscape().is_some() && (0.0..start_s).contains(&time_s) { next_at(time_s, start_s) } else { time_s }
    }

    /// Whether the ground's edges are real walls. For a recording without a plan, they are only a rectangle around
    /// everyone.
    pub(super) fn has_walls(&self) -> bool {
        !matches!(&self.kind, Kind::Recorded(placed) if placed.plan.is_none())
    }

    /// The first and the last time that can be shown, in s.
    pub(super) fn span_s(&self) -> [f64; 2] {
        match &self.kind {
            Kind::Simulated(scene) => [0.0, scene.duration_s()],
            Kind::Recorded(placed) => placed.recording.span_s,
            Kind::City(scape) => scape.city.span_s(),
        }
    }

    /// Whether it is a run that nobody is meant to leave.
    pub(super) fn is_endless(&self) -> bool {
        matches!(&self.kind, Kind::Simulated(scene) if scene.is_endless())
    }

    /// The labels of the two head counts: of the people who are present, and of those who have left.
    pub(super) fn count_names(&self) -> [&'static str; 2] {
        match &self.kind {
            Kind::Simulated(_) => ["inside", "out"],
            Kind::Recorded(_) => ["in view", "gone"],
            Kind::City(scape) => ["under way", if scape.city.spec.evacuation.is_some() { "safe" } else { "asleep" }],
        }
    }

    /// The names of the goals, indexed by `Figure::goal`.
    pub(super) fn goals(&self) -> Vec<&str> {
        let Setting { exits, services, places, .. } = self.setting();
        match &self.kind {
            _ if !exits.is_empty() => {
                exits.iter().chain(services).chain(places).map(|exit| exit.name.as_str()).collect()
            }
            Kind::Simulated(scene) if scene.site.periodic.is_some() => vec!["westward", "eastward"],
            Kind::Simulated(_) | Kind::City(_) => Vec::new(),
            Kind::Recorded(_) => COMPASS.into(),
        }
    }

    /// The names of the states, indexed by `Figure::goal` when people are coloured by state.
    pub(super) fn states(&self) -> Vec<&str> {
        self.simulated().into_iter().flat_map(|scene| &scene.model_table.states).map(String::as_str).collect()
    }

    /// The ways of colouring people that are meaningful for the subject.
    pub(super) fn colourings(&self) -> Vec<Colouring> {
        let has_groups = self.simulated().is_some_and(|scene| !scene.population.groups.is_empty());
        let special = [(Colouring::State, !self.states().is_empty()), (Colouring::Group, has_groups)];
        let special = special.into_iter().filter_map(|(colouring, tells)| tells.then_some(colouring));
        let usual = [Colouring::Crowd, Colouring::Speed, Colouring::Density, Colouring::Goal];
        self.cityscape().map_or_else(|| usual.into_iter().chain(special).collect(), Cityscape::colourings)
    }

    pub(super) fn walking_crowds(&self) -> impl Iterator<Item = &Crowd> {
        self.simulated()
            .into_iter()
            .flat_map(|scene| &scene.population.crowds)
            .filter(|crowd| !crowd.classes.is_empty())
    }

    pub(super) fn id_range(&self) -> [i64; 2] {
        match &self.kind {
            Kind::Simulated(scene) => [1, scene.head_count() as i64],
            Kind::City(scape) => [1, scape.city.head_count() as i64],
            Kind::Recorded(placed) => [0, placed.recording.tracks.len() - 1].map(|end| placed.recording.tracks[end].id),
        }
    }

    /// People's ids, in ascending order.
    pub(super) fn ids(&self) -> Box<dyn Iterator<Item = i64> + '_> {
        match &self.kind {
            Kind::Simulated(_) | Kind::City(_) => Box::new(1..=self.id_range()[1]),
            Kind::Recorded(placed) => {
                Box::new(placed.recording.tracks.chunk_by(|a, b| a.id == b.id).map(|tracks| tracks[0].id))
            }
        }
    }

    pub(super) fn has_person(&self, id: i64) -> bool {
        match &self.kind {
            Kind::Simulated(_) | Kind::City(_) => (1..=self.id_range()[1]).contains(&id),
            Kind::Recorded(placed) => placed.recording.tracks.binary_search_by_key(&id, |track| track.id).is_ok(),
        }
    }
}

impl fmt::Debug for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject").field("name", &self.name).finish_non_exhaustive()
    }
}

pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
