//! Limited knowledge: people who learn of exits only by seeing them, and follow others until they know one.

mod keys;

use geo::InteriorPoint;
use glam::UVec2;

use self::keys::Rules;
use crate::engine::feature::{Definition, Feature, Pass, Phase, Threads};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, PerPerson};
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Result};
use crate::geometry::point;
use crate::gpu::{Flag, Source, record, words_of};
use crate::measures::local;
use crate::models::AgentType;
use crate::scenario::Key;
use crate::scenario::{Crowd, Spec, Table};
use crate::scene::{SpawnRecord, World};
use crate::site::lattice::to_units;

pub const DEFINITION: Definition = Definition::of::<Knowledge>("KNOWLEDGE");

/// The time from one look for exits to the next, in s.
const INTERVAL_S: f64 = 0.5;

record! {
    struct KnowledgeLayout {
        /// The first texel of the table of `ExitSight`, which has one record for each agent type.
        exit_sights: u32,
        knowledge_state: PerPerson<KnowledgeState>,
    }

    /// Which exits the people of one agent type know, and how far they see.
    struct ExitSight {
        /// Whether the people must learn of exits. Otherwise they know all exits, and the other fields are zero.
        is_limited: Flag,
        /// The first texel of the table of exits that the people may learn of.
        exits: u32,
        exit_count: u32,
        /// A bit for each exit in the table `exits` that the people know from the start.
        known: u32,
        /// The distance from which people recognise an exit, in m.
        range: f32,
        /// People who know no exit follow the others within this distance, in m.
        following_range: f32,
    }

    struct LearnableExit {
        /// The point of the exit that must be in sight, in lattice units.
        point: UVec2,
        /// The route to this exit alone, as a value for an agent's `route`.
        route: u32,
    }

    struct KnowledgeState {
        /// A bit for each exit that they have learnt of.
        known_exits: u32,
        /// The route to the chosen exit, as a value for an agent's `route`, plus one. Zero for someone who is lost.
        chosen_route: u32,
        /// The direction in which someone who knows no exit searches, as a unit vector packed by `pack2x16snorm`.
        searching_way: u32,
    }
}

#[derive(Clone)]
pub struct Knowledge {
    layout: KnowledgeLayout,
}

impl Knowledge {
    pub fn is_limited(world: &World, spawn: &SpawnRecord) -> bool {
        world.spec.crowds[spawn.crowd as usize].extras.get::<Rules>().is_some()
    }

    /// The route to the exit that a person has chosen, read back from the device. `None` for someone who is lost.
    pub fn chosen_route(&self, run: &RunState, person: u32) -> Result<Option<usize>> {
        let state = run.state.read(run.state.of_person(person, self.layout.knowledge_state))?[0];
        let chosen = (state.chosen_route as usize).checked_sub(1);
        Ok(chosen.map(|stored| {
            if run.world.routing.has_journeys { run.world.routing.stages.routes_of(stored)[0] } else { stored }
        }))
    }
}

/// Adds the table of exits that an agent type may learn of. `None` if its people know all exits.
fn add_exits(world: &World, agent_type: &AgentType, tables: &mut Tables) -> Option<ExitSight> {
    let rules = world.spec.crowds[agent_type.crowd?].extras.get::<Rules>()?;
    let ways = &world.population.crowds[agent_type.crowd?]
        .class_for(0.0, world.spec.profiles[agent_type.profile].access)?
        .ways;
    let exits = tables.add(ways.iter().map(|&(exit, stage)| {
        let inside = world.elements.exits[exit].shape.shape.interior_point().expect("a region has an area");
        LearnableExit {
            point: to_units(world.site.walls.step_clear(point(inside.0), 0.01)),
            route: world.routing.stages.as_stored(stage) as u32,
        }
    }));
    Some(ExitSight {
        is_limited: true.into(),
        exits,
        exit_count: ways.len() as u32,
        known: (0..).zip(ways).map(|(bit, (exit, _))| u32::from(rules.known.contains(exit)) << bit).sum(),
        range: rules.sight_m as f32,
        following_range: rules.follow_m as f32,
    })
}

impl Feature for Knowledge {
    type Layout = KnowledgeLayout;

    fn crowd_keys() -> &'static [Key] {
        keys::CROWD_KEYS
    }

    fn read_crowd(table: &mut Table<'_>, spec: &Spec, Crowd { extras, needs, .. }: &mut Crowd) {
        let Some(rules) = table.get("knowledge").and_then(|knowledge| Rules::read(&knowledge, &spec.exits)) else {
            return;
        };
        needs.goal_keys.push("knowledge");
        (needs.shared_routes, needs.route_to_each_exit, needs.own_goals, needs.own_agent_type) =
            (true, true, true, true);
        // A line of sight is tested in pieces of up to `local::RANGE` metres. The bodies that may block a piece are
        // sought from its middle, so the neighbour search must reach half that far.
        (needs.sight_m, needs.sight_beyond_body_m) = (needs.sight_m.max(rules.follow_m), Some(local::RANGE / 2.0));
        extras.add(rules);
    }

    fn check_crowd(table: &Table<'_>, spec: &Spec, crowd: &Crowd) {
        keys::check(table, spec, crowd);
    }

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        world.spec.crowds.iter().find_map(|crowd| crowd.extras.get::<Rules>())?;
        Some(Self { layout: KnowledgeLayout::default() })
    }

    fn declare(_: &World, source: Source) -> Source {
        source.table::<ExitSight>().table::<LearnableExit>().offsets::<KnowledgeState>()
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let sights = Vec::from_iter(
            world
                .model_table
                .agent_types
                .iter()
                .map(|agent_type| add_exits(world, agent_type, tables).unwrap_or_default()),
        );
        self.layout.exit_sights = tables.add(sights);
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.knowledge_state = allocator.per_person(1);
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/knowledge/decisions")
    }

    fn passes(&self, _: &World) -> Vec<Pass> {
        vec![Pass {
            file: "engine/features/knowledge/look",
            entry_point: "look_for_exits",
            phase: Phase::Decide,
            interval_s: INTERVAL_S,
            threads: Threads::PerAgent,
        }]
    }
}
