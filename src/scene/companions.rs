//! The groups of a scene, and spots for their members that lie together.

use std::ops::Range;

use glam::DVec2;

use super::World;
use super::{Ground, Occupancy, SpawnRecord};
use crate::random::{Purpose, Random};
use crate::scenario::{Access, Needs};
use crate::site::Region;
use crate::site::lattice::{to_metres, to_units};

/// The number of spots that a group's member tries near the first member.
const TRIES: u32 = 400;
/// How much the search for a spot near a group's first member widens with each spot that is tried, in m.
const FARTHER: f64 = 0.01;

/// Two or more people who walk together.
#[derive(Debug, Clone)]
pub struct Group {
    pub members: Range<u32>,
    /// What all members can use.
    pub access: Access,
}

/// The size of the largest group. Larger groups walk as pairs and triples, as they do in the street.
const MOST_MEMBERS: u32 = 4;
/// The same for a crowd whose groups stay whole. The kernels keep a group's size in three bits.
const MOST_IF_WHOLE: u32 = 7;

/// Divides `people` into groups, some of a single person. The last group is cut short where the people run out.
fn divide(
    Needs { party_shares: shares, keeps_large_parties, .. }: &Needs,
    people: Range<u32>,
    mut random: Random,
) -> Vec<Range<u32>> {
    let most = if *keeps_large_parties { MOST_IF_WHOLE } else { MOST_MEMBERS };
    let (mut divided, mut next) = (Vec::new(), people.start);
    while next < people.end {
        let mut draw = random.uniform();
        let is_past = |share: &&f64| {
            draw -= **share;
            draw >= 0.0
        };
        let size = (shares.iter().take_while(is_past).count() as u32 + 1).min(people.end - next);
        let parts = if size > most { size.div_ceil(3) } else { 1 };
        divided.extend((0..parts).map(|part| next + size * part / parts..next + size * (part + 1) / parts));
        next += size;
    }
    divided
}

/// Adds the groups among one crowd's people. A group's members set off together.
pub fn form(world: &World, spawns: &mut [SpawnRecord], people: Range<u32>, groups: &mut Vec<Group>) {
    let crowd = spawns.get(people.start as usize).filter(|_| !people.is_empty()).map(|first| first.crowd);
    let needs = crowd.map(|crowd| &world.spec.crowds[crowd as usize].needs);
    let Some(needs) = needs.filter(|needs| !needs.party_shares.is_empty()) else { return };
    let has_helpers = world.spec.has_helpers();
    for members in divide(needs, people.clone(), Random::new(world.seed, people.start, Purpose::Groups)) {
        let all = &mut spawns[members.start as usize..members.end as usize];
        let may_be_fetched = |member: &SpawnRecord| {
            let profile = &world.spec.profiles[member.profile as usize];
            has_helpers && (profile.needs_help || profile.access.is_limited())
        };
        if all.len() > 1 && all.iter().all(SpawnRecord::walks) && !all.iter().any(may_be_fetched) {
            let delay_ticks = all[0].delay_ticks;
            all.iter_mut()
                .for_each(|member| (member.group, member.delay_ticks) = (Some(groups.len() as u32), delay_ticks));
            groups.push(Group {
                access: all
                    .iter()
                    .map(|member| world.spec.profiles[member.profile as usize].access)
                    .reduce(Access::shared_with)
                    .expect("a group has members"),
                members,
            });
        }
    }
}

pub fn are_companions(a: &SpawnRecord, b: &SpawnRecord) -> bool {
    a.group.is_some() && a.group == b.group
}

impl Ground<'_> {
    /// A free spot of `area` that is near `anchor`, and in sight of `anchor`.
    pub(super) fn beside(
        self,
        anchor: DVec2,
        radius: f32,
        area: &Region,
        taken: &Occupancy,
        random: &mut Random,
    ) -> Option<DVec2> {
        let spots = (0..TRIES).map(|turn| {
            let distance = 4.0 * self.radius() + FARTHER * f64::from(turn) * random.uniform();
            to_metres(to_units(anchor + distance * DVec2::from_angle(std::f64::consts::TAU * random.uniform())))
        });
        { spots }.find(|&spot| {
            area.contains(spot) && !self.world.site.walls.hide(anchor, spot) && self.suits(spot, radius, taken)
        })
    }

    /// Puts companions beside their group's first member, in a crowd that enters one group after another. A member who
    /// finds no room gets the first member's spot, and enters once it is free.
    pub(super) fn gather(self, people: &mut [SpawnRecord], area: &Region) {
        let mut random = Random::new(self.world.seed, self.crowd as u32, Purpose::Groups);
        for members in people.chunk_by_mut(are_companions).filter(|members| members.len() > 1) {
            let (anchor, mut taken) = (to_metres(members[0].position), Occupancy::new(members.len(), self.radius()));
            taken.insert(anchor, members[0].radius);
            for member in &mut members[1..] {
                let spot = self.beside(anchor, member.radius, area, &taken, &mut random).unwrap_or(anchor);
                member.position = to_units(spot);
                taken.insert(spot, member.radius);
            }
        }
    }
}

/// Swaps the people's start positions among them, so that companions get neighbouring positions.
pub fn regroup(people: &mut [SpawnRecord]) {
    let point = |person: &SpawnRecord| person.position.as_dvec2().to_array();
    let mut free = rstar::RTree::bulk_load(people.iter().map(point).collect());
    for members in people.chunk_by_mut(are_companions) {
        let mut anchor = point(&members[0]);
        for (index, member) in members.iter_mut().enumerate() {
            let spot = free.pop_nearest_neighbor(anchor).expect("everyone has brought a spot");
            member.position = DVec2::from(spot).as_uvec2();
            anchor = if index == 0 { spot } else { anchor };
        }
    }
}
