//! A scenario that is ready to upload: its checked world, its features, and the tables that the kernels read.

use std::fmt;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;

use super::feature::Features;
use super::features::FEATURES;
use super::rerouting::Solutions;
use super::state::{Buffers, Layout, PLANES};
use super::tables::Tables;
use crate::error::{Diagnostics, Fault, Result};
use crate::gpu::{Gpu, RecordArray};
use crate::limits;
use crate::measures::Layer;
use crate::scenario::{Scenario, Steering};
use crate::scene::{Capacity, World};

/// A checked scenario with its routes planned and its people placed. Making one needs no GPU.
#[derive(Clone)]
pub struct Scene {
    pub(super) world: Arc<World>,
    pub(super) features: Features,
    pub(super) tables: Arc<Tables>,
    pub(super) solutions: Solutions,
    warnings: Vec<Fault>,
}

#[doc(hidden)]
impl Deref for Scene {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Scene {
    /// Checks a scenario and prepares it. An [`Error::Input`](crate::Error::Input) lists every fault.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        Self::inspected(scenario, None, Steering::Off, |_| ())
    }

    /// Like [`Self::new`], but more people than the device holds are refused before any is placed.
    pub fn for_device(scenario: &Scenario, gpu: &Gpu) -> Result<Self> {
        Self::inspected(scenario, Some(gpu), Steering::Off, |_| ())
    }

    /// Like [`Self::for_device`], with routes to some exits for [`Simulation::set_goal`](crate::Simulation::set_goal).
    /// It is also the scene for [`Simulation::set_goal_point`](crate::Simulation::set_goal_point).
    ///
    /// Each exit costs one more route field for each kind of people that needs routes of its own, such as those with
    /// wider bodies. If `exits` is `None`, all exits get routes, provided that there are no more than eight.
    pub fn with_goals(scenario: &Scenario, gpu: &Gpu, exits: Option<&[&str]>) -> Result<Self> {
        Self::inspected(scenario, Some(gpu), exits.map_or(Steering::ToAnyOfFew, Steering::To), |_| ())
    }

    /// `inspect` is shown the world once its people are placed, even if there are faults.
    pub(crate) fn inspected(
        scenario: &Scenario,
        gpu: Option<&Gpu>,
        steering: Steering<'_>,
        inspect: impl FnOnce(&World),
    ) -> Result<Self> {
        if let Some(city) = scenario.root.get("city") {
            let remedy = "use it with `throng run`, `check`, `view` or `render`, or from Rust with `City::new`";
            return Err(city.place.fault("this scenario is a city, which this command does not take", remedy).into());
        }
        let diagnostics = Diagnostics::default();
        let scene = World::read(scenario, &FEATURES, steering, &diagnostics).and_then(|mut world| {
            let features = Features::new(FEATURES, &world, &diagnostics);
            rayon::in_place_scope(|scope| {
                // A scene for a device will be run, so the fields that only a run needs are solved meanwhile.
                if let Some(shared) = (gpu.is_some() && !diagnostics.has_faults()).then(|| world.clone()) {
                    scope.spawn(move |_| _ = shared.way_fields());
                }
                world.populate(&gpu.map_or(Capacity::STATED, |gpu| capacity(gpu, &world, &features)), &diagnostics);
            });
            features.iter().for_each(|feature| feature.advise(&world, &diagnostics));
            inspect(&world);
            Self::pack(world, features, &diagnostics)
        });
        let (scene, warnings) = diagnostics.conclude(scene)?;
        Ok(Self { warnings, ..scene })
    }

    /// Packs the tables of a world whose people are placed. Another seed needs new tables, but no new site or routes.
    fn pack(world: World, mut features: Features, diagnostics: &Diagnostics) -> Option<Self> {
        diagnostics.keep(features.add_people(&world, 0, &world.population.spawns));
        let tables = Tables::new(&world, |tables| features.iter_mut().for_each(|feature| feature.pack(&world, tables)));
        Some(Self {
            tables: diagnostics.keep(tables)?.into(),
            world: world.into(),
            features,
            solutions: Solutions::default(),
            warnings: Vec::new(),
        })
    }

    /// The scenario's `name`, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the movement model or of its file. If crowds have different models, it is the first one in use.
    pub fn model(&self) -> &str {
        &self.model_table.lead().name
    }

    /// The length of one step, in s.
    pub fn time_step_s(&self) -> f64 {
        self.clock.tick_s
    }

    /// The time limit, in s.
    pub fn duration_s(&self) -> f64 {
        self.clock.seconds(self.duration_ticks)
    }

    /// The number of people, with those who enter later.
    pub fn head_count(&self) -> usize {
        self.population.spawns.len()
    }

    /// The walkable area, in m2.
    pub fn area_m2(&self) -> f64 {
        self.site.ground.area_m2()
    }

    /// Each floor's name, with its walkable ground as WKT in the plan's coordinates.
    pub fn walkable_areas(&self) -> Vec<(&str, String)> {
        self.site.floors.iter().map(|floor| (floor.name.as_str(), self.site.wkt_of(floor))).collect()
    }

    /// The file that the scenario was loaded from and those that it names, or none if it was parsed from text.
    pub fn files(&self) -> &[PathBuf] {
        &self.provenance.files
    }

    /// What was odd about the scenario, and what was done about it.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// The scene that the scenario would give with `seed` as its last override. The plan and the routes are shared.
    pub(crate) fn reseeded(&self, seed: u64) -> Result<Self> {
        let diagnostics = Diagnostics::default();
        let scene = Self::pack(self.world.reseeded(seed, &diagnostics), self.features.clone(), &diagnostics);
        Ok(Self {
            warnings: self.warnings.clone(),
            solutions: self.solutions.clone(),
            ..diagnostics.conclude(scene)?.0
        })
    }

    /// The scene with more events. See [`World::with_switches`].
    #[cfg(feature = "view")]
    pub(crate) fn with_switches(&self, switches: &[crate::scenario::amend::Switch]) -> Self {
        Self { world: self.world.with_switches(switches).into(), ..self.clone() }
    }

    /// The maps that a run of this scene makes.
    pub(crate) fn layers(&self) -> Vec<Layer> {
        let mut own = Vec::from_iter(self.features.iter().flat_map(|feature| feature.layers(self)));
        own.sort_by_key(|&layer| layer as usize);
        Layer::USUAL.into_iter().chain(own).collect()
    }

    /// The room that the scene takes in the state buffer and the tables as one replica of a batch, in bytes.
    pub(crate) fn replica_bytes(&self) -> usize {
        let layout = self.features.clone().lay_out(self, self.population.spawns.len() as u32, true, 0);
        4 * layout.end() + 16 * self.tables.texels(self)
    }
}

/// How many people the device's buffers hold in a lone run.
fn capacity(gpu: &Gpu, world: &World, features: &Features) -> Capacity {
    let one: Layout = features.clone().lay_out(world, 1, true, Buffers::first_free_word(1));
    let shared_words = one.state.people as usize;
    let records = gpu.most_words().saturating_sub(shared_words) / (one.end() - shared_words);
    match records.min(RecordArray::limit(gpu) / PLANES) {
        people if people < limits::PEOPLE as usize => Capacity { people: people as u32, device: Some(gpu.name()) },
        _ => Capacity::STATED,
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Scene");
        fields.field("name", &self.name).field("model", &self.model()).field("people", &self.head_count());
        fields.finish_non_exhaustive()
    }
}
