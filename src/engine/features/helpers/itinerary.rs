//! A helper's way to someone, over any number of floors.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use crate::geometry::Segment;
use crate::route::navmesh::{Hindrances, Navigator};
use crate::scenario::{Climb, Conditions};
use crate::scene::World;

/// How far before a portal a way-point lies, and how far behind it the next, in m.
const AT_PORTAL_M: f64 = 0.4;

/// A point to walk to, and whether it lies behind a portal.
pub type WayPoint = (DVec2, bool);

pub struct Itineraries<'a> {
    pub world: &'a World,
    pub navigator: &'a Navigator,
    pub conditions: &'a Conditions,
}

/// One way through a portal: a point before it, one behind it, and the point at which that comes out.
struct Passage([DVec2; 3]);

impl Itineraries<'_> {
    fn passages(&self) -> Vec<Passage> {
        let open = self.world.site.stairs.iter().zip(&self.conditions.stairs).filter(|(_, is_open)| **is_open);
        let ends = open.flat_map(|(stairs, _)| [0, 1].map(|end| (&stairs.shape, end)));
        let usable = ends.filter(
            |(stairs, end)| !matches!(stairs.climb, Climb::Escalator { goes_up, .. } if goes_up != (*end == 0)),
        );
        let before = |face: Segment, ahead_m: f64| face.middle() + ahead_m * face.normal();
        let passage = |[near, far]: [Segment; 2]| {
            Passage([before(near, AT_PORTAL_M), before(near, -AT_PORTAL_M), before(far, AT_PORTAL_M)])
        };
        usable.map(|(stairs, end)| passage([end, 1 - end].map(|end| stairs.portals[end].face))).collect()
    }

    /// The quickest way from `start` to `goal`, with smoke counted as routes count it.
    ///
    /// It is an A* search over the portals, which plans a leg within a floor only when that leg's turn comes.
    pub fn between(&self, start: DVec2, goal: DVec2) -> Option<Vec<WayPoint>> {
        let (atlas, passages, barriers) =
            (self.world.site.atlas, self.passages(), self.world.barriers(self.conditions));
        let (slowness, last) = (self.world.smoke_slowness(self.conditions), passages.len());
        let cost_m = |from: DVec2, to: DVec2| {
            let steps = from.distance(to).ceil().max(1.0);
            let seeming = |step: u32| {
                slowness.as_ref().map_or(1.0, |at| at(from.lerp(to, (f64::from(step) + 0.5) / steps)).into())
            };
            (0..steps as u32).map(seeming).sum::<f64>() * from.distance(to) / steps
        };
        let aim = |node: usize| passages.get(node).map_or(goal, |passage| passage.0[0]);
        // Each trial is a way so far and the node that it is to go on to, or has come to if its leg is planned.
        let mut trials = Vec::<(f64, Vec<WayPoint>, usize, bool)>::new();
        let (mut queue, mut is_reached) = (BinaryHeap::new(), vec![false; last + 1]);
        let (mut so_far_m, mut way) = (0.0, vec![(start, false)]);
        loop {
            let here = way[way.len() - 1].0;
            for node in
                (0..=last).filter(|&node| !is_reached[node] && atlas.floor_at(aim(node)) == atlas.floor_at(here))
            {
                let least_m =
                    so_far_m + here.distance(aim(node)) + atlas.stacked(aim(node)).distance(atlas.stacked(goal));
                queue.push(Reverse((least_m.to_bits(), trials.len())));
                trials.push((so_far_m, way.clone(), node, false));
            }
            let node = loop {
                let Reverse((_, trial)) = queue.pop()?;
                let (length_m, points, node, is_planned) = &mut trials[trial];
                if is_reached[*node] {
                    continue;
                }
                if *is_planned {
                    (so_far_m, way) = (*length_m, std::mem::take(points));
                    break *node;
                }
                let hindrances = Hindrances { barriers: &barriers, jam: None };
                if let Some(leg) = self.navigator.route(points[points.len() - 1].0, aim(*node), hindrances) {
                    for point in leg {
                        *length_m += cost_m(points[points.len() - 1].0, point);
                        points.push((point, false));
                    }
                    *is_planned = true;
                    queue.push(Reverse((
                        (*length_m + atlas.stacked(aim(*node)).distance(atlas.stacked(goal))).to_bits(),
                        trial,
                    )));
                }
            };
            is_reached[node] = true;
            let Some(&Passage([_, behind, beyond])) = passages.get(node) else { return Some(way.split_off(1)) };
            way.extend([(behind, true), (beyond, false)]);
            so_far_m += 2.0 * AT_PORTAL_M;
        }
    }
}
