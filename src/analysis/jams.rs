//! Jams: connected patches of the congestion map.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Maps, Setting};
use crate::error::rounded;
use crate::site::walls::Walls;

/// Congestion that is over sooner is no jam, in s.
const SHORTEST_S: f64 = 5.0;
/// Nor is a smaller patch, in m2, which one or two slow people make.
const SMALLEST_M2: f64 = 2.0;
/// Wider cells straddle walls, which would only chip pieces off a jam. In m.
const WIDEST_DIVIDED: f64 = 1.0;
const MOST_JAMS: usize = 10;
/// A jam is named after an exit, a line or a zone within this distance, in m.
const NEAR: f64 = 5.0;

/// A patch of 2 m2 or more on which people were in congestion for 5 s or more.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Jam {
    /// The spot where it lasted longest, in m in the plan's coordinates.
    pub x: f64,
    /// In m.
    pub y: f64,
    /// Its name, if there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<String>,
    /// The nearest exit, line, door, stairs, service or zone within 5 m, as in `exit east`.
    pub near: Option<String>,
    /// The time in congestion at that spot, in s.
    pub duration_s: f64,
    /// When it began, in s.
    pub from_s: f64,
    /// When it ended, in s.
    pub to_s: f64,
    /// All the ground that it covered, in m2.
    pub area_m2: f64,
    /// The highest local density in it, per m2.
    pub peak_density_per_m2: f64,
}

impl Jam {
    /// Its spot as text, with its floor if there are several.
    pub fn place(&self) -> String {
        format!("({}, {}){}", self.x, self.y, crate::error::on_floor(self.floor.as_deref()))
    }
}

impl Maps {
    /// The longest ones, longest first.
    pub fn jams(&self, setting: &Setting<'_>) -> Vec<Jam> {
        let is_jammed = |cell: usize| self.cells[cell].congested_s >= SHORTEST_S && self.cells[cell].spent.time_s > 0.0;
        let mut is_left: Vec<bool> = (0..self.cells.len()).map(is_jammed).collect();
        let mut worst_first: Vec<usize> = (0..is_left.len()).filter(|&cell| is_left[cell]).collect();
        let badness = |cell: usize| (self.cells[cell].congested_s, self.cells[cell].density);
        worst_first.sort_by(|&a, &b| badness(b).partial_cmp(&badness(a)).expect("sums are finite"));
        let patches = worst_first.into_iter().map(|worst| self.take_patch(worst, &mut is_left, &setting.site.walls));
        let is_large = |patch: &Vec<usize>| self.area_m2(patch) >= SMALLEST_M2;
        patches.filter(is_large).take(MOST_JAMS).map(|patch| self.describe(&patch, setting)).collect()
    }

    /// The cells that are left and connect to `worst`, which comes first. Empty if another patch has taken it.
    fn take_patch(&self, worst: usize, is_left: &mut [bool], walls: &Walls) -> Vec<usize> {
        let (mut patch, mut done) = (Vec::from_iter(std::mem::take(&mut is_left[worst]).then_some(worst)), 0);
        while let Some(&cell) = patch.get(done) {
            for near in self.grid.around(cell) {
                if is_left[near] && !self.is_divided(cell, near, walls) {
                    is_left[near] = false;
                    patch.push(near);
                }
            }
            done += 1;
        }
        patch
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

    /// The worst cell comes first.
    fn describe(&self, patch: &[usize], setting: &Setting<'_>) -> Jam {
        let (cells, spot) =
            (|| patch.iter().map(|&cell| &self.cells[cell]), self.walkable_spot(patch[0], &setting.site.walls));
        let [x, y] = setting.site.origin_at(spot).in_plan(spot).to_array().map(rounded);
        Jam {
            x,
            y,
            floor: setting.site.floor_name(spot).map(String::from),
            near: nearest_name(spot, setting),
            duration_s: rounded(self.cells[patch[0]].congested_s),
            from_s: rounded(cells().map(|cell| cell.congested_span_s[0]).fold(f64::MAX, f64::min)),
            to_s: rounded(cells().map(|cell| cell.congested_span_s[1]).fold(f64::MIN, f64::max)),
            area_m2: rounded(self.area_m2(patch)),
            peak_density_per_m2: rounded(cells().map(|cell| cell.peak_density).fold(0.0, f64::max)),
        }
    }
}

/// Exits and lines say more about a place than a zone, which may be a whole hall.
fn nearest_name(spot: DVec2, setting: &Setting<'_>) -> Option<String> {
    let exits = setting.exits.iter().map(|exit| (exit.shape.distance(spot), "exit", &exit.name));
    let lines = setting.lines.iter().map(|line| (line.shape.distance(spot), "line", &line.name));
    let zones = setting.zones.iter().map(|zone| (zone.shape.distance(spot), "zone", &zone.name));
    let doors = setting.doors.iter().map(|door| (door.shape.distance(spot), "door", &door.name));
    let services = setting.services.iter().map(|service| (service.shape.distance(spot), "service", &service.name));
    let stairs = setting.site.stairs.iter().flat_map(|stairs| {
        let edges =
            stairs.shape.flights.iter().map(|flight| flight.head).chain(stairs.shape.portals.map(|portal| portal.face));
        edges.map(|edge| (edge.distance(spot), "stairs", &stairs.name))
    });
    let near = exits
        .chain(lines)
        .chain(doors)
        .chain(services)
        .chain(stairs)
        .chain(zones)
        .filter(|&(distance, ..)| distance <= NEAR);
    let nearest = near.min_by(|a, b| (a.1 == "zone").cmp(&(b.1 == "zone")).then(a.0.total_cmp(&b.0)));
    nearest.map(|(_, kind, name)| format!("{kind} {name}"))
}
