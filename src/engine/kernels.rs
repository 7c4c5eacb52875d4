//! Assembles and compiles the engine's shaders for one scene.

use super::body::NOWHERE;
use super::clock::NEVER;
use super::layout::{Layout, Now};
use super::ranges::EXIT_SIGHT;
use super::scene::Scene;
use super::{facilities, ledger, tables, traffic};
use crate::analysis::local;
use crate::gpu::{Gpu, Kernel, Shader, wgsl};
use crate::limits;
use crate::route::FIELD_FORMAT_WGSL;
use crate::site::tiles::DIVIDED;

const COMMON: [&str; 6] = [
    wgsl!("engine/bindings.wgsl"),
    wgsl!("engine/body.wgsl"),
    wgsl!("engine/maths.wgsl"),
    wgsl!("engine/ledger.wgsl"),
    wgsl!("engine/cells.wgsl"),
    wgsl!("site/ring.wgsl"),
];

/// What a kernel needs to look at the people, walls and route around someone.
const SURROUNDINGS: [&str; 12] = [
    wgsl!("engine/store.wgsl"),
    wgsl!("site/portals.wgsl"),
    wgsl!("site/surfaces.wgsl"),
    wgsl!("engine/facilities.wgsl"),
    wgsl!("engine/gates.wgsl"),
    wgsl!("engine/lifts.wgsl"),
    wgsl!("engine/legs.wgsl"),
    wgsl!("engine/neighbours.wgsl"),
    wgsl!("site/tiles.wgsl"),
    wgsl!("site/walls.wgsl"),
    wgsl!("route/follow.wgsl"),
    wgsl!("engine/journey.wgsl"),
];

const STEP: [&str; 3] = [wgsl!("engine/guard.wgsl"), wgsl!("engine/measure.wgsl"), wgsl!("engine/step.wgsl")];

pub struct Kernels {
    pub count: Kernel,
    pub scatter: Kernel,
    pub tick: Kernel,
    pub reorient: Kernel,
    /// If any facility takes people one at a time.
    pub keep: Option<Kernel>,
    /// `gauge` and `foresee`, if routes avoid jams.
    pub gauges: Option<[Kernel; 2]>,
    /// If maps are made.
    pub survey: Option<Kernel>,
    /// `propose` and `admit`, if anyone enters during the run.
    pub entry: Option<[Kernel; 2]>,
}

impl Kernels {
    pub fn new(gpu: &Gpu, scene: &Scene, bindings: &wgpu::BindGroupLayout, has_maps: bool) -> Self {
        let sort = assemble(gpu, scene, "sort", &[wgsl!("engine/store.wgsl"), wgsl!("engine/sort.wgsl")]);
        let enter = around_people(gpu, scene, wgsl!("engine/enter.wgsl"));
        let kernel = |shader: &Shader, entry| shader.kernel(gpu, entry, &[bindings]);
        Self {
            count: kernel(&sort, "count"),
            scatter: kernel(&sort, "scatter"),
            tick: kernel(&around_people(gpu, scene, &step_source(scene, has_maps)), "tick"),
            survey: has_maps.then(|| {
                kernel(&around_people(gpu, scene, &with_local_density(wgsl!("engine/survey.wgsl"))), "survey")
            }),
            keep: scene.tables.facilities.is_kept.then(|| {
                kernel(
                    &assemble(gpu, scene, "keep", &[wgsl!("engine/facilities.wgsl"), wgsl!("engine/keep.wgsl")]),
                    "keep",
                )
            }),
            gauges: scene.jam_period().map(|_| {
                let strides = format!("const STRIDES = {}u;", traffic::STRIDES);
                let shader = around_people(gpu, scene, &(strides + wgsl!("engine/gauge.wgsl")));
                ["gauge", "foresee"].map(|entry| kernel(&shader, entry))
            }),
            reorient: kernel(&enter, "reorient"),
            entry: (!scene.arrivals.is_empty()).then(|| ["propose", "admit"].map(|entry| kernel(&enter, entry))),
        }
    }
}

/// The step, with the scene's model.
pub fn step_source(scene: &Scene, has_maps: bool) -> String {
    format!("const MAPS = {has_maps};\n{}{}", STEP.join("\n"), scene.settings.wgsl())
}

/// Adds `look_around` to a source, and the `heeds` and `meet` that go with it.
pub fn with_local_density(source: &str) -> String {
    use local::{CONGESTED_DENSITY, CONGESTED_SPEED, GETTING_GOING_S, LONE_WEIGHT, RANGE};
    format!(
        "const RANGE = {RANGE:?}; const LONE_WEIGHT = {LONE_WEIGHT:?}; const GETTING_GOING_S = {GETTING_GOING_S:?};\n\
         const CONGESTED_DENSITY = {CONGESTED_DENSITY:?}; const CONGESTED_SPEED = {CONGESTED_SPEED:?};\n{}\n{source}",
        wgsl!("engine/local.wgsl")
    )
}

/// A module for `source`, which defines `heeds` and `meet`.
pub fn around_people(gpu: &Gpu, scene: &Scene, source: &str) -> Shader {
    assemble(gpu, scene, "people", &[SURROUNDINGS.as_slice(), &[source]].concat())
}

pub fn assemble(gpu: &Gpu, scene: &Scene, label: &str, parts: &[&str]) -> Shader {
    // What a scene does not have is compiled out.
    let switches = [
        ("MEASURES", scene.counted_lines().next().is_some() || !scene.zones.is_empty()),
        ("PERIODIC", scene.site.ring.is_some()),
        ("FITTED", scene.is_fitted()),
        ("STAIRS", !scene.site.stairs.is_empty()),
        ("LIFTS", !scene.site.lifts.is_empty()),
        ("GATES", !(scene.doors.is_empty() && scene.site.lifts.is_empty())),
        ("SURFACES", scene.surfaces.len() > scene.terrain.cabins.len()),
        ("JOURNEYS", scene.has_journeys),
        ("KEPT", scene.tables.facilities.is_kept),
    ];
    let constants = format!(
        "const NOWHERE = {NOWHERE}u; const NEVER = {NEVER}u; const DIVIDED = {DIVIDED}u;\n\
         const MOST_NEIGHBOURS = {}u; const EXIT_SIGHT = {EXIT_SIGHT:?}; const GAP_SHARES = vec3f{:?};\n{}",
        limits::NEIGHBOURS,
        <(f32, f32, f32)>::from(facilities::GAP_SHARES),
        switches.map(|(name, is_on)| format!("const {name} = {is_on};")).concat(),
    );
    let shared = [&constants, Layout::WGSL, Now::WGSL, ledger::WGSL, facilities::WGSL, tables::WGSL, FIELD_FORMAT_WGSL];
    Shader::new(gpu, label, &[shared.as_slice(), &COMMON, parts].concat())
}
