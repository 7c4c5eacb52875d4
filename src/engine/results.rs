//! Reading people back from the device.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::body::{Body, NOWHERE};
use super::replica::Replica;
use super::roles::AWAY;
use super::scene::Scene;
use super::simulation::Simulation;
use super::totals::Totals;
use crate::error::Result;
use crate::site::lattice::to_metres;

/// Someone who is present. Positions are in the plan's own coordinates.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Person<'a> {
    /// From 1, in the order of the scenario.
    pub id: u32,
    /// The name of their crowd.
    pub crowd: &'a str,
    /// In m.
    pub position: [f64; 2],
    /// The name of their floor. Stairs belong to the floor at their top.
    pub floor: &'a str,
    /// Of the ground under them, in m.
    pub elevation: f64,
    /// In m/s.
    pub velocity: [f32; 2],
    /// The way they face, as a unit vector.
    pub heading: [f32; 2],
    /// In m.
    pub radius: f32,
}

/// Those who are present, as columns in the order of their ids. See [`Person`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// From 1.
    pub ids: Vec<u32>,
    /// In m.
    pub positions: Vec<[f64; 2]>,
    /// In m/s.
    pub velocities: Vec<[f32; 2]>,
}

/// Someone who is due to move and does not get on, or who finds no room to enter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stuck {
    /// From 1, in the order of the scenario.
    pub id: u32,
    /// In m, in the plan's coordinates.
    pub x: f64,
    /// In m, in the plan's coordinates.
    pub y: f64,
    /// Its name, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<String>,
    /// Why they do not get on.
    pub cause: StallCause,
}

impl Stuck {
    /// Where they are as text, with their floor if there are several.
    pub fn place(&self) -> String {
        format!("({:.2}, {:.2}){}", self.x, self.y, crate::error::on_floor(self.floor.as_deref()))
    }
}

/// Why someone is stuck.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StallCause {
    /// They have a route, but the model does not get them past people or walls.
    Blocked,
    /// No open exit of theirs can be reached from where they are.
    NoRoute,
    /// They are due to enter, and their place is taken.
    NoRoom,
    /// Something that is shut bars the way to the next goal of their errands.
    NoWayToTarget,
    /// Something that is shut bars the way to the next service or place of their journey.
    NoWayToStop,
    /// They have joined the queue of a service, and its head cannot get to it.
    InQueue,
}

/// What the person does, as in "can reach no open exit".
impl std::fmt::Display for StallCause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Blocked => "does not get past the people or walls there with this model",
            Self::NoRoute => "can reach no open exit",
            Self::NoWayToTarget => "has no open way to the next target of their errands",
            Self::NoWayToStop => "has no open way to the next service or place of their journey",
            Self::InQueue => "is in a queue whose head does not get to the service",
            Self::NoRoom => "finds no room to enter",
        })
    }
}

impl Simulation {
    /// Reads back everyone who is present and not kept away by a behaviour, in the order of their ids.
    pub fn people(&self) -> Result<Vec<Person<'_>>> {
        Ok(self.lead().people(&self.bodies()?))
    }

    /// The same people with only their positions and velocities, which reads back less.
    pub fn motion(&self) -> Result<Motion> {
        let (site, [motions, identities]) = (&self.scene().site, self.machine.buffers.read_planes(&self.machine.gpu)?);
        let mut slots = vec![None; self.scene().entrants.len() + self.lead().added.len()];
        for (slot, &[person, ..]) in
            (0u32..).zip(&identities).filter(|(_, [_, space, ..])| space & AWAY == 0 && *space != NOWHERE)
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

    /// Who is stuck where. Empty unless the run has stalled.
    pub fn stuck(&self) -> &[Stuck] {
        &self.lead().stuck
    }

    /// Everyone who is present, in the order of their replicas and numbers.
    pub(crate) fn bodies(&self) -> Result<Vec<Body>> {
        self.machine.present_bodies()
    }

    /// The same with the bodies that walk on beyond doorways, which must be put back with the others.
    pub(super) fn all_bodies(&self) -> Result<Vec<Body>> {
        self.machine.buffers.read_bodies(&self.machine.gpu)
    }

    pub(crate) fn totals(&self) -> Result<Totals> {
        self.lead().totals(&self.bodies()?)
    }

    pub(crate) fn device_memory_bytes(&self) -> u64 {
        self.machine.buffers.bytes
    }
}

impl Replica {
    /// Its own people among the bodies of a pack.
    pub fn people(&self, bodies: &[Body]) -> Vec<Person<'_>> {
        let Scene { site, crowds, .. } = &*self.scene;
        let person = |body: &Body| Person {
            id: body.person + 1,
            crowd: &crowds[self.entrant(body.person).crowd as usize].name,
            position: site.origin_at(to_metres(body.position)).to_plan(body.position).into(),
            floor: &site.floors[site.sheet.floor_at(to_metres(body.position))].name,
            elevation: site.elevation_m(to_metres(body.position)),
            velocity: body.velocity.into(),
            heading: Vec2::from(body.heading).normalize_or_zero().into(),
            radius: body.radius,
        };
        self.own(bodies).iter().filter(|body| !body.is_away()).map(person).collect()
    }
}
