//! Jams, found as the peaks (hills) of the congestion map.
//! Queues at two doors may run into each other, and are still two jams.

use std::collections::BTreeSet;

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::landmarks::{self, Landmark};
use super::{Maps, Setting};
use crate::error::rounded;
use crate::site::walls::Walls;

/// The least time in congestion that makes a cell part of a jam, in s.
const SHORTEST_S: f64 = 5.0;
/// The least area of a jam, in m2. One or two slow people make a smaller patch.
const SMALLEST_M2: f64 = 2.0;
/// A wall between two cells only separates their jams if the map's cells are at most this wide, in m. Wider cells
/// straddle walls, which would then only chip pieces off a jam.
const WIDEST_DIVIDED: f64 = 1.0;
const MOST_JAMS: usize = 20;
/// A jam may be named after a landmark within this distance of the jam's worst spot, in m.
const NEAR: f64 = 5.0;
/// A jam must reach to within this distance of a landmark to be named after the landmark, in m.
const TOUCHING: f64 = 1.0;
/// A peak of congestion within this distance of a landmark is at the landmark, in m.
/// Peaks at different landmarks are separate jams.
const AT_LANDMARK: f64 = 2.5;
/// Two peaks of congestion that are more than `NEAR` apart are separate jams if congestion between them lasted under
/// this share of the time at the lesser peak.
const SADDLE_SHARE: f64 = 0.75;

/// A patch of 2 m2 or more on which people were in congestion for 5 s or more.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Jam {
    /// The x of the jam's worst spot, where congestion lasted longest, in m in the plan's coordinates.
    pub x: f64,
    /// The y of the jam's worst spot, in m in the plan's coordinates.
    pub y: f64,
    /// The name of the jam's floor, if the site has several floors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<String>,
    /// The exit, door, stairs, lift, service or line that the jam stands at, as in `exit east`, or else the zone that
    /// the jam is in.
    pub near: Option<String>,
    /// The time in congestion at the jam's worst spot, in s.
    pub duration_s: f64,
    /// When the jam began, in s.
    pub from_s: f64,
    /// When the jam ended, in s.
    pub to_s: f64,
    /// All the ground that the jam covered, in m2.
    pub area_m2: f64,
    /// The highest local density in the jam, in people per m2.
    pub peak_density_per_m2: f64,
}

impl Jam {
    /// The jam's worst spot as text, with the floor if the site has several floors.
    pub fn place(&self) -> String {
        format!("({}, {}){}", self.x, self.y, crate::error::on_floor(self.floor.as_deref()))
    }
}

/// A peak of the congestion map: a cell that was in congestion for longer than the cells around it.
#[derive(Clone, Copy)]
struct Hill {
    spot: DVec2,
    congested_s: f64,
    /// The index of the landmark that is in sight within `AT_LANDMARK` of the peak.
    landmark: Option<usize>,
    /// The index of the nearest landmark within `NEAR` of the peak.
    nearest: Option<usize>,
    /// The index of the more congested peak that this peak has been merged into.
    joined: Option<usize>,
}

impl Hill {
    /// Whether this peak is a separate jam from the more congested peak `worse`.
    /// The two peaks' patches meet at a cell with `saddle_s` of congestion.
    fn stands_apart(self, worse: Self, saddle_s: f64) -> bool {
        match self.landmark.zip(worse.landmark) {
            Some((own, other)) => own != other,
            // Two peaks nearest to the same landmark are one jam: the queue at a wide opening has a peak at each jamb.
            None if self.nearest.is_some() && self.nearest == worse.nearest => false,
            None => self.spot.distance(worse.spot) > NEAR && saddle_s < SADDLE_SHARE * self.congested_s,
        }
    }
}

impl Maps {
    /// The longest-lasting jams, longest first.
    pub fn jams(&self, setting: &Setting<'_>) -> Vec<Jam> {
        let is_jammed = |cell: usize| self.cells[cell].congested_s >= SHORTEST_S && self.cells[cell].spent.time_s > 0.0;
        let mut worst_first: Vec<usize> = (0..self.cells.len()).filter(|&cell| is_jammed(cell)).collect();
        let badness = |cell: usize| (self.cells[cell].congested_s, self.cells[cell].density);
        worst_first.sort_by(|&a, &b| badness(b).partial_cmp(&badness(a)).expect("sums are finite"));
        let landmarks = landmarks::all(setting);
        let patches = self
            .patches(&worst_first, &landmarks, setting)
            .into_iter()
            .filter(|patch| self.area_m2(patch) >= SMALLEST_M2);
        patches.take(MOST_JAMS).map(|patch| self.describe(&patch, &landmarks, setting)).collect()
    }

    /// Divides the congested cells into one patch for each jam. From the most congested cell down, each cell joins the
    /// highest peak (hill) beside it. Where two peaks meet, the lesser is merged into the other unless it is a separate
    /// jam. Each patch starts with its worst cell, and the worst patch comes first.
    fn patches(&self, worst_first: &[usize], landmarks: &[Landmark<'_>], setting: &Setting<'_>) -> Vec<Vec<usize>> {
        let (walls, mut hills, mut hill_of) = (&setting.site.walls, Vec::<Hill>::new(), vec![None; self.cells.len()]);
        let whole = |hills: &[Hill], hill: usize| {
            std::iter::successors(Some(hill), |&part| hills[part].joined).last().unwrap_or(hill)
        };
        for &cell in worst_first {
            let beside =
                self.grid.around(cell).filter_map(|near| hill_of[near].filter(|_| !self.is_divided(cell, near, walls)));
            let mut beside = BTreeSet::from_iter(beside.map(|hill| whole(&hills, hill)));
            let worst = beside.pop_first().unwrap_or_else(|| {
                let spot = self.walkable_spot(cell, walls);
                let near = landmarks::near(landmarks, spot, NEAR);
                let landmark =
                    near.iter().copied().find(|&index| landmarks[index].is_in_sight(spot, AT_LANDMARK, walls));
                let (nearest, congested_s) = (near.first().copied(), self.cells[cell].congested_s);
                hills.push(Hill { spot, landmark, nearest, congested_s, joined: None });
                hills.len() - 1
            });
            for lesser in beside {
                hills[lesser].joined =
                    Some(worst).filter(|_| !hills[lesser].stands_apart(hills[worst], self.cells[cell].congested_s));
            }
            hill_of[cell] = Some(worst);
        }
        let mut patches = vec![Vec::new(); hills.len()];
        for &cell in worst_first {
            hill_of[cell].into_iter().for_each(|hill| patches[whole(&hills, hill)].push(cell));
        }
        patches
    }

    fn is_divided(&self, a: usize, b: usize, walls: &Walls) -> bool {
        self.grid.cell_m <= WIDEST_DIVIDED && walls.hide(self.walkable_spot(a, walls), self.walkable_spot(b, walls))
    }

    /// The centre of a cell or, if that lies in a wall, some walkable point near it.
    fn walkable_spot(&self, cell: usize, walls: &Walls) -> DVec2 {
        const SHARES: [f64; 5] = [0.0, -0.2, 0.2, -0.4, 0.4];
        let centre = self.grid.rectangle(cell).centre();
        let mut spots = SHARES.iter().flat_map(|&y| SHARES.map(|x| centre + self.grid.cell_m * DVec2::new(x, y)));
        spots.find(|&spot| walls.enclose(spot) && walls.nearest(spot, 0.01).is_none()).unwrap_or(centre)
    }

    fn area_m2(&self, patch: &[usize]) -> f64 {
        patch.iter().map(|&cell| self.walkable_m2[cell]).sum()
    }

    /// The jam that a patch of cells makes. The patch must start with its most congested cell.
    fn describe(&self, patch: &[usize], landmarks: &[Landmark<'_>], setting: &Setting<'_>) -> Jam {
        let (cells, spot) =
            (|| patch.iter().map(|&cell| &self.cells[cell]), self.walkable_spot(patch[0], &setting.site.walls));
        let [x, y] = setting.site.origin_at(spot).in_plan(spot).to_array().map(rounded);
        let (walls, range) = (&setting.site.walls, TOUCHING + self.grid.cell_m / 2.0);
        let is_reached = |landmark: &&Landmark<'_>| {
            patch.iter().any(|&cell| landmark.is_in_sight(self.grid.rectangle(cell).centre(), range, walls))
        };
        let landmark =
            landmarks::near(landmarks, spot, NEAR).into_iter().map(|index| &landmarks[index]).find(is_reached);
        let zones =
            setting.zones.iter().chain(setting.rooms).filter(|zone| zone.shape.distance(spot) <= self.grid.cell_m);
        let zone = zones.min_by(|a, b| a.shape.area_m2().total_cmp(&b.shape.area_m2()));
        Jam {
            x,
            y,
            floor: setting.site.floor_name(spot).map(String::from),
            near: landmark.map(Landmark::title).or(zone.map(|zone| format!("zone {}", zone.name))),
            duration_s: rounded(self.cells[patch[0]].congested_s),
            from_s: rounded(cells().map(|cell| cell.congested_span_s[0]).fold(f64::MAX, f64::min)),
            to_s: rounded(cells().map(|cell| cell.congested_span_s[1]).fold(f64::MIN, f64::max)),
            area_m2: rounded(self.area_m2(patch)),
            peak_density_per_m2: rounded(cells().map(|cell| cell.peak_density).fold(0.0, f64::max)),
        }
    }
}
