//! The platforms of trains, and the doors by which passengers alight.

use glam::DVec2;

use super::companions::are_companions;
use super::{SpawnRecord, World};
use crate::error::{Diagnostics, excerpt};
use crate::geometry::Segment;
use crate::random::{Purpose, Random};
use crate::scenario::Spec;
use crate::site::Site;
use crate::site::lattice::to_units;

/// How far from a door's middle the ground is looked for on either side, in m.
const PROBE_M: f64 = 0.5;
/// The gap between the platform's edge and someone who has just alighted, in m.
const STEP_OFF_M: f64 = 0.06;

/// The people who alight from one door of a train.
#[derive(Debug, Clone, Default)]
pub struct Alighting {
    /// In the order in which they step off.
    pub people: Vec<u32>,
    /// For each call, how many of them have stepped off when it ends.
    pub ends: Vec<u32>,
}

/// Turns each train's edge so that its platform is on the left, and gives that platform's zone its area.
pub fn locate(Spec { trains, zones, .. }: &mut Spec, site: &Site, diagnostics: &Diagnostics) {
    for train in trains {
        let origin = site.atlas.origin(train.floor);
        let has_ground = |door: usize, side: f64| {
            let point = origin.vertex(train.door(door).middle() + side * PROBE_M * train.edge.normal());
            site.floor_bounds(train.floor).distance(point) == 0.0 && site.walls.enclose(point)
        };
        let sides = Vec::from_iter((0..train.doors.len()).map(|door| [1.0, -1.0].map(|side| has_ground(door, side))));
        let is_on_edge = |door: usize| site.walls.nearest(origin.vertex(train.door(door).middle()), 0.15).is_some();
        if let Some(door) = (0..sides.len())
            .find(|&door| sides[door][0] == sides[door][1] || sides[door] != sides[0] || !is_on_edge(door))
        {
            let problem = format!(
                "has its door at {} off the edge of a platform",
                site.show(origin.vertex(train.door(door).middle()))
            );
            let remedy =
                "put `from` and `to` on the edge of the ground, and cut the track or the road out of it as an obstacle";
            diagnostics.refuse(train.label.fault(problem, remedy));
        }
        train.value.edge = if sides[0][0] { train.edge } else { train.edge.reversed() };
        zones[train.platform].value.area = Some(train.area_of(train.edge.strip(0.0, train.platform_depth_m)));
    }
}

/// Deals the people whom each call brings to the train's doors, and puts them on its sill. `calls` has the call of each.
pub(super) fn deal_doors(
    world: &World,
    spawns: &mut [SpawnRecord],
    calls: &[(u32, usize)],
    diagnostics: &Diagnostics,
) -> Vec<Alighting> {
    let mut alighting = Vec::new();
    for (index, train) in world.spec.trains.iter().enumerate() {
        let mut by_call = vec![Vec::new(); train.calls.len()];
        let is_own = |&&(person, _): &&(u32, usize)| {
            world.spec.crowds[spawns[person as usize].crowd as usize].train == Some(index)
        };
        calls.iter().filter(is_own).for_each(|&(person, call)| by_call[call].push(person));
        let (mut doors, mut random) =
            (vec![Alighting::default(); train.doors.len()], Random::new(world.seed, index as u32, Purpose::Carriages));
        for (call, people) in train.calls.iter().zip(&by_call) {
            if people.len() as u32 + call.load > train.capacity {
                let problem = format!(
                    "brings {} people at {} s, with its `load`, and holds {}",
                    people.len() as u32 + call.load,
                    call.at_s,
                    train.capacity
                );
                diagnostics.refuse(train.label.fault(
                    problem,
                    format!("raise its `capacity`, or let fewer come by \"{}\"", excerpt(&train.name)),
                ));
            }
            let mut parties =
                Vec::from_iter(people.chunk_by(|&a, &b| are_companions(&spawns[a as usize], &spawns[b as usize])));
            random.shuffle(&mut parties);
            for party in parties {
                let emptiest = doors.iter_mut().min_by_key(|door| door.people.len()).expect("a train has a door");
                emptiest.people.extend(party);
            }
            doors.iter_mut().for_each(|door| door.ends.push(door.people.len() as u32));
        }
        for (door, Alighting { people, .. }) in doors.iter().enumerate() {
            let (Segment { a, b }, lanes) = (train.door(door), train.lanes());
            for (turn, &person) in (0..).zip(people) {
                let (spawn, sill): (_, DVec2) =
                    (&mut spawns[person as usize], a.lerp(b, (f64::from(turn % lanes) + 0.5) / f64::from(lanes)));
                let local = world
                    .site
                    .atlas
                    .origin(train.floor)
                    .position(sill + (f64::from(spawn.radius) + STEP_OFF_M) * train.edge.normal());
                spawn.position = to_units(world.site.walls.step_clear(local, spawn.radius.into()));
            }
        }
        alighting.extend(doors);
    }
    alighting
}
