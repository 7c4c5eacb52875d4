//! Groups, whose members walk together and wait for each other. `docs/groups.md` has the rules.

mod keys;
mod state;

use std::sync::Arc;

use glam::UVec2;

use self::keys::Rules;
use self::state::{GroupRecord, GroupRules, MemberState};
use crate::engine::feature::{Definition, Feature, Pass, Phase, Threads};
use crate::engine::route_requests::{self, Question, Rounds};
use crate::engine::run_state::RunState;
use crate::engine::state::{Allocator, NOWHERE, Newcomers, PerPerson, PersonRecords};
use crate::engine::tables::Tables;
use crate::error::{Diagnostics, Result};
use crate::gpu::{Source, record, words_of};
use crate::measures::{GroupLife, Measures};
use crate::route::navmesh::{Hindrances, Navigator};
use crate::scenario::Key;
use crate::scenario::{Crowd, Spec, Table};
use crate::scene::{Group, World};
use crate::site::lattice::{to_metres, to_units};

pub const DEFINITION: Definition = Definition::of::<Groups>("GROUPS");

/// Groups decide how to go on this often, in s.
const INTERVAL_S: f64 = 0.1;

record! {
    struct GroupsLayout {
        group_count: u32,
        groups: u32,
        group_state: PerPerson<MemberState>,
    }
}

#[derive(Clone)]
pub struct Groups {
    layout: GroupsLayout,
    /// Finds a straggler's way to a companion who waits. `None` if nobody can need such a way.
    navigator: Option<Arc<Navigator>>,
    rounds: Rounds<Option<[UVec2; 2]>>,
}

/// The radius of the widest person who may need a route to their companions, in m. Nobody needs one on a periodic
/// floor, which has only one way to go.
fn widest_seeker(world: &World) -> Option<f64> {
    let crowds = world.spec.crowds.iter().zip(&world.population.crowds).filter(|_| world.site.periodic.is_none());
    let waiting = crowds.filter(|(given, _)| given.extras.get::<Rules>().is_some_and(|rules| rules.waits));
    waiting.map(|(_, crowd)| crowd.widest).reduce(f64::max)
}

/// The next two way-points of a straggler's route to the companion who waits, in lattice units. Two are enough until
/// the next round of route requests. `None` if there is no way on the straggler's floor.
fn way_to_companions(navigator: &Navigator, question: Question<'_>) -> Option<[UVec2; 2]> {
    let Question { world, request, barriers, .. } = question;
    let ([start, end], atlas) = ([request.position, request.point].map(to_metres), world.site.atlas);
    let is_on_floor = atlas.floor_at(start) == atlas.floor_at(end);
    let route = is_on_floor.then(|| navigator.route(start, end, Hindrances { barriers, jam: None }))??;
    Some([route[0], *route.get(1).unwrap_or(&end)].map(to_units))
}

impl Feature for Groups {
    type Layout = GroupsLayout;

    fn crowd_keys() -> &'static [Key] {
        keys::CROWD_KEYS
    }

    fn read_crowd(table: &mut Table<'_>, _: &Spec, crowd: &mut Crowd) {
        let Some(rules) = table.get("groups").and_then(|groups| Rules::read(&groups)) else { return };
        crowd.needs.goal_keys.push("groups");
        (crowd.needs.party_shares, crowd.needs.shared_routes) = (rules.shares.clone(), true);
        crowd.needs.keeps_large_parties = !rules.splits;
        crowd.extras.add(rules);
    }

    fn new(world: &World, _: &Diagnostics) -> Option<Self> {
        world.spec.crowds.iter().find_map(|crowd| crowd.extras.get::<Rules>())?;
        let navigator = widest_seeker(world).map(|radius| world.navigator(radius).into());
        Some(Self { layout: GroupsLayout::default(), navigator, rounds: Rounds::new() })
    }

    fn declare(world: &World, source: Source) -> Source {
        state::declare(source).constant("REGROUPS", widest_seeker(world).is_some())
    }

    fn pack(&mut self, world: &World, tables: &mut Tables) {
        let of_crowd = |crowd: &Crowd| {
            crowd.extras.get::<Rules>().map(|rules| GroupRules {
                visual: rules.visual as f32,
                attraction: rules.attraction as f32,
                repulsion: rules.repulsion as f32,
                half_field: (rules.field_of_view_deg.to_radians() / 2.0) as f32,
                view_distance: rules.view_distance_m as f32,
                social_distance: rules.social_distance_m as f32,
                patience: rules.patience_s as f32,
                is_moussaid: rules.is_moussaid.into(),
                waits: rules.waits.into(),
            })
        };
        let rules = Vec::from_iter(world.spec.crowds.iter().map(|crowd| tables.add(of_crowd(crowd))));
        self.layout.group_count = world.population.groups.len() as u32;
        self.layout.groups = tables.add(world.population.groups.iter().map(|Group { members, .. }| GroupRecord {
            first: members.start,
            size: members.len() as u32,
            rules: rules[world.population.spawns[members.start as usize].crowd as usize],
        }));
    }

    fn allocate(&mut self, _: &World, allocator: &mut Allocator) {
        self.layout.group_state = allocator.per_person(1);
        allocator.requests_per_person += u32::from(self.navigator.is_some());
    }

    fn layout(&self) -> &[u32] {
        words_of(&self.layout)
    }

    fn hooks(&self) -> Option<&'static str> {
        Some("engine/features/groups/companions")
    }

    fn passes(&self, world: &World) -> Vec<Pass> {
        let update = Pass {
            file: "engine/features/groups/update",
            entry_point: "update_groups",
            phase: Phase::Decide,
            interval_s: INTERVAL_S,
            threads: Threads::PerReplica(world.population.groups.len() as u32),
        };
        let request = self
            .navigator
            .as_ref()
            .map(|_| route_requests::pass("engine/features/groups/request", "request_way_to_group"));
        [update].into_iter().chain(request).collect()
    }

    fn fill_records(&self, run: &RunState, newcomers: &mut Newcomers<'_>) {
        newcomers.fill(self.layout.group_state.field(|state| &state.party), |_, spawn, _| {
            let members = spawn.group.map(|group| &run.world.population.groups[group as usize].members);
            members.map_or(0, |members| members.start << 3 | members.len() as u32)
        });
    }

    fn next_call(&self, run: &RunState) -> Option<u32> {
        self.navigator.as_ref().map(|_| self.rounds.next_tick(run))
    }

    fn attend(&mut self, run: &mut RunState) -> Result<()> {
        let Some(navigator) = self.navigator.clone() else { return Ok(()) };
        for (person, way) in self.rounds.take_answers(run) {
            let own_way = run.state.of_person(person, self.layout.group_state).field(|state| &state.own_way);
            run.state.write(own_way, &[way.unwrap_or([UVec2::splat(NOWHERE); 2])]);
        }
        self.rounds.ask(run, move |question| way_to_companions(&navigator, question))
    }

    fn save(&self) -> Vec<u8> {
        self.rounds.save()
    }

    fn restore(&mut self, run: &mut RunState, saved: &[u8]) -> Option<()> {
        self.rounds.restore(run, saved)
    }

    fn report(&self, run: &RunState, records: &PersonRecords, measures: &mut Measures) -> Result<()> {
        let life = |Group { members, .. }: &Group| {
            let [looks, kinds @ ..] = self.layout.group_state.of(records.of(members.start)).life;
            let shares = (looks > 0).then(|| kinds.map(|count| f64::from(count) / f64::from(looks)));
            let formation = self.layout.group_state.of(records.of(members.start + 1)).life;
            let formation = formation.map(|bits| f32::from_bits(bits).into());
            GroupLife { ids: i64::from(members.start) + 1..i64::from(members.end) + 1, shares, formation }
        };
        measures.behaviour.groups = Some(run.world.population.groups.iter().map(life).collect());
        Ok(())
    }
}
