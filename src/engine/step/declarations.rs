//! The records and constants that the host declares for every kernel of a scene.

use crate::engine::feature::Phase;
use crate::engine::route_requests;
use crate::engine::scene::Scene;
use crate::engine::state::{AWAY, BatchLayout, Collision, DispatchParams, Layout, NOWHERE, Plan, declare_counters};
use crate::engine::tables::Tables;
use crate::gpu::{Member, Source};
use crate::limits;
use crate::measures::local;
use crate::models::FASTEST_WISH;
use crate::scene::{EXIT_SIGHT, LAST_TICK, NEVER};

impl Scene {
    /// The WGSL that all the scene's kernels share, with the features' hooks. `is_replicated` tells whether the scene
    /// runs among other replicas.
    pub(super) fn declarations(&self, is_replicated: bool) -> Source {
        let source =
            self.switches().into_iter().fold(constants(), |source, (name, is_on)| source.constant(name, is_on));
        let source = source.shared::<BatchLayout>().shared::<DispatchParams>().offsets::<Plan>().offsets::<Collision>();
        let mut source =
            route_requests::declare(Tables::declare(declare_counters(source))).with(self.layout_source(is_replicated));
        for (definition, feature) in &self.features.0 {
            source = (definition.declare)(self, source).constant(definition.switch, feature.is_some());
        }
        self.features.iter().filter_map(|feature| feature.hooks()).fold(source, Source::file)
    }

    /// The WGSL of one of the scene's movement models or behaviours.
    pub(crate) fn program_source(&self, index: usize) -> Source {
        self.model_table.programs[index].source.clone().constant("PROGRAM", index as u32)
    }

    /// Whether two scenes can be replicas of one batch, which needs the same dispatches to serve both.
    pub(crate) fn can_batch_with(&self, other: &Self) -> bool {
        let schedule = |scene: &Self| (scene.model_table.programs.clone(), scene.clock.tick_s, scene.duration_ticks);
        let due = |scene: &Self| Vec::from_iter(scene.population.arrivals.iter().map(|arrival| arrival.due));
        schedule(self) == schedule(other)
            && self.declarations(true) == other.declarations(true)
            && due(self) == due(other)
    }

    /// The engine's switches with their values for this scene. The code for what a scene lacks is compiled out.
    fn switches(&self) -> [(&'static str, bool); 15] {
        let mut passes = self.features.iter().flat_map(|feature| feature.passes(self));
        [
            ("MEASURES", self.counted_lines().next().is_some() || !self.elements.zones.is_empty()),
            ("PERIODIC", self.site.periodic.is_some()),
            ("DOORWAYS", self.has_doorways()),
            ("FIXTURES", self.has_fixtures()),
            ("STAIRS", !self.site.stairs.is_empty()),
            ("CHANGES_FLOORS", !(self.site.stairs.is_empty() && self.site.lifts.is_empty())),
            ("SURFACES", self.elements.surfaces.len() > self.routing.terrain.cabins.len()),
            ("BELT_WALKERS", self.has_belt_walkers()),
            ("WAYS", !self.routing.ways.is_empty()),
            ("PAUSES", passes.any(|pass| pass.phase == Phase::Grant)),
            ("ROAMERS", self.spec.crowds.iter().any(|crowd| crowd.roams)),
            ("MULTI_PASS", self.model_table.is_multi_pass()),
            ("BEHAVIOURS", self.model_table.has_behaviours()),
            ("COLLISIONS", self.model_table.has_collisions()),
            ("STATEFUL", self.model_table.is_stateful()),
        ]
    }

    fn layout_members(&self) -> (Vec<Member>, usize) {
        Layout::members(self.features.0.iter().map(|(definition, _)| ((definition.members)(), definition.layout_words)))
    }

    /// The number of texels that one replica's layout takes at the start of the tables.
    pub(super) fn layout_texels(&self) -> usize {
        self.layout_members().1.div_ceil(4)
    }

    /// Declares in WGSL the variable `scene`, which holds a replica's layout, and `enter_replica`, which loads it from
    /// the tables. A lone run loads nothing: its `scene` is a uniform, which costs no registers.
    fn layout_source(&self, is_replicated: bool) -> Source {
        let (members, texels) = (self.layout_members().0, self.layout_texels());
        let source = Source::default().shared_members("Layout", &members).constant("REPLICATED", is_replicated);
        if !is_replicated {
            return source.text("@group(0) @binding(8) var<uniform> scene: Layout; fn enter_replica(replica: u32) {}");
        }
        let texel = |index| format!("fetch_tables(replica * {texels}u + {index}u)");
        let load = Source::load("Layout", &members, texels, texel, "scene =");
        source.text(format!("var<private> scene: Layout; fn enter_replica(replica: u32) {{ {load} }}"))
    }
}

fn constants() -> Source {
    Source::default()
        .constant("NOWHERE", NOWHERE)
        .constant("NEVER", NEVER)
        .constant("LAST_TICK", LAST_TICK)
        .constant("AWAY", AWAY)
        .constant("MOST_NEIGHBOURS", limits::NEIGHBOURS)
        .constant("EXIT_SIGHT", EXIT_SIGHT)
        .constant("FASTEST_WISH", FASTEST_WISH)
        .constant("LISTED_SIGHT", local::RANGE)
        .constant("DENSITY_RANGE", local::RANGE)
        .constant("LONE_WEIGHT", local::LONE_WEIGHT)
        .constant("GETTING_GOING_S", local::GETTING_GOING_S)
        .constant("CONGESTED_DENSITY", local::CONGESTED_DENSITY)
        .constant("CONGESTED_SPEED", local::CONGESTED_SPEED)
}
