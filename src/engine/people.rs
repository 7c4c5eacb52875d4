//! Reading people back from the device.

use glam::{UVec2, Vec2};

use super::replica::Replica;
use super::simulation::Simulation;
use super::state::{AWAY, Agent, NOWHERE};
use super::status::Stuck;
use super::totals::Totals;
use crate::error::{Place, Result};
use crate::site::lattice::to_metres;

/// The bits of `Plan::marks` that hold the number of a named state plus one, as in `shaders/engine/agent_types.wgsl`.
const NAMED_STATE: u32 = 0xff;

/// Someone who is present. Positions are in the plan's own coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Person<'a> {
    /// The person's id, counted from 1 in the order of the scenario.
    pub id: u32,
    /// The name of their crowd.
    pub crowd: &'a str,
    /// Where they are, in m.
    pub position: [f64; 2],
    /// The name of their floor. Stairs belong to the floor at their top.
    pub floor: &'a str,
    /// The elevation of the ground under them, in m.
    pub elevation: f64,
    /// Their velocity, in m/s.
    pub velocity: [f32; 2],
    /// The way they face, as a unit vector.
    pub heading: [f32; 2],
    /// The radius of their body, in m.
    pub radius: f32,
    /// The number of their group of companions, counted from 1. `None` for someone who walks alone.
    pub group: Option<u32>,
}

/// The people who are present, as columns in the order of their ids. See [`Person`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// The people's ids, counted from 1.
    pub ids: Vec<u32>,
    /// Each person's position, in m.
    pub positions: Vec<[f64; 2]>,
    /// Each person's velocity, in m/s.
    pub velocities: Vec<[f32; 2]>,
}

impl Simulation {
    /// Reads back everyone who is present and not kept away by a behaviour, in the order of their ids.
    pub fn people(&self) -> Result<Vec<Person<'_>>> {
        Ok(self.lead().people(&self.agents()?))
    }

    /// Like [`Self::people`] with only positions and velocities, which reads back less.
    pub fn motion(&self) -> Result<Motion> {
        let (site, [motions, identities]) = (&self.scene().site, self.stepper.buffers.read_planes(&self.stepper.gpu)?);
        let mut slots = vec![None; self.lead().run.head_count()];
        for (slot, &[person, ..]) in (0u32..)
            .zip(&identities)
            .filter(|(_, [_, replica_tag, ..])| replica_tag & AWAY == 0 && *replica_tag != NOWHERE)
        {
            slots[person as usize] = Some(slot);
        }
        let mut motion = Motion::default();
        for (id, slot) in (1..).zip(slots).filter_map(|(id, slot)| Some((id, slot?))) {
            let [x, y, velocity @ ..] = motions[slot as usize];
            motion.ids.push(id);
            motion.positions.push(site.origin_at(to_metres(UVec2::new(x, y))).to_plan(UVec2::new(x, y)).into());
            motion.velocities.push(velocity.map(f32::from_bits));
        }
        Ok(motion)
    }

    /// The state that their behaviour or else their model names, for each of [`Self::people`].
    pub fn states(&self) -> Result<Vec<Option<&str>>> {
        let (run, table) = (&self.lead().run, &self.scene().model_table);
        let records = (!table.states.is_empty()).then(|| run.person_records()).transpose()?;
        let state = |person: &Person<'_>| {
            let plans = run.state.layout.state.plan_state.within(records.as_ref()?.of(person.id - 1));
            let marked = plans.iter().rev().find_map(|plan| (plan.marks & NAMED_STATE).checked_sub(1))?;
            table.states.get(marked as usize).map(String::as_str)
        };
        Ok(self.people()?.iter().map(state).collect())
    }

    /// Who is stuck where. Empty unless the run has stalled.
    pub fn stuck(&self) -> &[Stuck] {
        &self.lead().stuck
    }

    /// Everyone who is present, in the order of their replicas and numbers.
    pub(crate) fn agents(&self) -> Result<Vec<Agent>> {
        self.stepper.present_agents()
    }

    /// All agents, including those of people who have left and walk on beyond a doorway. Whoever replaces the agents
    /// must write those back too.
    pub(super) fn all_agents(&self) -> Result<Vec<Agent>> {
        self.stepper.buffers.read_agents(&self.stepper.gpu)
    }

    pub(crate) fn totals(&self) -> Result<Totals> {
        if self.recorded.is_some() || self.lead().run.tick < self.promised {
            let remedy = "call `step(0)` first, which waits for them";
            return Err(Place::whole("record").fault("recorded steps are still under way", remedy).into());
        }
        self.lead().totals(&self.agents()?)
    }

    pub(crate) fn device_memory_bytes(&self) -> u64 {
        self.stepper.buffers.bytes
    }
}

impl Replica {
    /// This replica's people among the agents of all replicas.
    pub fn people(&self, agents: &[Agent]) -> Vec<Person<'_>> {
        let (site, crowds) = (&self.run.world.site, &self.run.world.population.crowds);
        let person = |agent: &Agent| Person {
            id: agent.person + 1,
            crowd: &crowds[self.run.spawn(agent.person).crowd as usize].name,
            position: site.origin_at(to_metres(agent.position)).to_plan(agent.position).into(),
            floor: &site.floors[site.atlas.floor_at(to_metres(agent.position))].name,
            elevation: site.elevation_m(to_metres(agent.position)),
            velocity: agent.velocity.into(),
            heading: Vec2::from(agent.heading).normalize_or_zero().into(),
            radius: agent.radius,
            group: self.run.spawn(agent.person).group.map(|group| group + 1),
        };
        self.run.own(agents).iter().filter(|agent| !agent.is_away()).map(person).collect()
    }
}
