//! The replay's data, packed for `player.js`.

use glam::DVec2;
use rayon::prelude::*;
use serde::Serialize;

use super::base64;
use crate::error::excerpt;
use crate::measures::Jam;
use crate::report::picture::{View, backdrop, crowd_css};
use crate::report::replay::Replay;
use crate::report::results::Results;
use crate::site::lattice::to_metres;

/// The most crowds that the replay's legend names.
const MOST_CROWDS: usize = 12;

#[derive(Serialize)]
struct Plan {
    name: String,
    png: String,
    /// The picture's left, top, width and height as JSON, in m from the top left of the picture of all floors.
    window: String,
}

/// Points are in m from the top left of the picture of all floors.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Index {
    /// The size of that picture.
    metres: DVec2,
    /// For each walk (one person's unbroken series of positions), its first frame, number of frames, body radius in m
    /// and colour.
    walks: Vec<(u64, usize, f32, String)>,
    /// For each jam, its worst spot, when it began and ended in s, and the index of the plan that shows it best.
    jams: Vec<(DVec2, f64, f64, usize)>,
    /// The outline of each flight and landing, and the step from there to the same spot on the stairs' other floor.
    flights: Vec<(Vec<DVec2>, DVec2)>,
    /// The left, top, width and height of the frames of smoke.
    smoke_window: [DVec2; 2],
}

#[derive(Serialize)]
pub struct Player {
    /// The background pictures: the whole atlas and then, if the site has several floors, each floor.
    plans: Vec<Plan>,
    start_s: f64,
    end_s: f64,
    interval_s: f64,
    /// An `Index` as JSON.
    index: String,
    jam_names: Vec<String>,
    /// The frames of a fire's smoke: each one's time in s, and its PNG file in Base64.
    smoke: Vec<(f64, String)>,
    /// The positions of each walk that `index` lists, one walk after another, in Base64. A position is x and y as
    /// little-endian 16-bit numbers, in 65535ths of the plan's size from its top left.
    positions: String,
    /// Each crowd's name and CSS colour.
    crowds: Vec<(String, String)>,
    /// The number of people whom the replay shows.
    shown: usize,
    people: usize,
}

impl Player {
    pub fn new(results: &Results<'_>, replay: &Replay) -> Self {
        let site = results.setting.site;
        let (whole, view) = backdrop(results, site.bounds, 1);
        let plan = |name: &str, (png, part): (Vec<u8>, View)| {
            let (corner, size) = (view.pixel(part.window.min.with_y(part.window.max.y)), part.size().ceil());
            let window =
                [corner.as_dvec2() / view.pixels_per_m, size.as_dvec2() / part.pixels_per_m].map(<[f64; 2]>::from);
            Plan { name: excerpt(name), png: base64(&png), window: format!("{:?}", window.as_flattened()) }
        };
        let floors = site.floors.par_iter().enumerate().filter(|_| site.has_several_floors());
        let floors = floors
            .map(|(floor, storey)| plan(&storey.name, backdrop(results, site.floor_bounds(floor), site.floors.len())));
        let plans = rayon::iter::once(plan("All floors", (whole, view))).chain(floors).collect();
        let size = view.size().ceil();
        let points = replay.walks.values().flat_map(|walk| &walk.positions);
        let shares =
            points.flat_map(|&point| (view.pixel(to_metres(point)) / size * 65535.0).round().as_u16vec2().to_array());
        let walks = replay.walks.iter().map(|(&(id, _), walk)| {
            let journey = results.measures.journey(id);
            (walk.first_frame, walk.positions.len(), journey.radius_m, crowd_css(journey.crowd))
        });
        let metres: DVec2 = size.as_dvec2() / view.pixels_per_m;
        let mut ids: Vec<i64> = replay.walks.keys().map(|&(id, _)| id).collect();
        ids.dedup();
        let crowds = (0..).zip(&results.setting.crowds).map(|(crowd, name)| (excerpt(name), crowd_css(crowd)));
        let place = |local: DVec2| view.pixel(local).as_dvec2() / view.pixels_per_m;
        let jams = results.jams.iter().map(|jam| {
            let spot = results.local(jam.x, jam.y, &jam.floor);
            (
                place(spot),
                jam.from_s,
                jam.to_s,
                if site.has_several_floors() { site.atlas.floor_at(spot) + 1 } else { 0 },
            )
        });
        let flights = site
            .stairs_pieces()
            .map(|(piece, step)| (piece.edges().map(|edge| place(edge.a)).collect(), step.with_y(-step.y)));
        let grid = results.maps.grid;
        let cells = grid.rectangle(0).joined(grid.rectangle(grid.count() - 1));
        let smoke_window = [place(cells.min.with_y(cells.max.y)), cells.size()];
        let index =
            Index { metres, walks: walks.collect(), jams: jams.collect(), flights: flights.collect(), smoke_window };
        let jam_name = |(number, jam): (usize, &Jam)| {
            format!("Jam {number}: {}", excerpt(&jam.near.clone().unwrap_or_else(|| jam.place())))
        };
        Self {
            plans,
            jam_names: (1..).zip(results.jams).map(jam_name).collect(),
            smoke: results.smoke.iter().map(|(time_s, png)| (*time_s, base64(png))).collect(),
            start_s: replay.start_s,
            end_s: results.measures.end_s,
            interval_s: replay.interval_s,
            index: serde_json::to_string(&index).expect("numbers make valid JSON"),
            positions: base64(&shares.flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
            crowds: crowds.take(MOST_CROWDS).collect(),
            shown: ids.len(),
            people: results.measures.journeys.len(),
        }
    }
}
