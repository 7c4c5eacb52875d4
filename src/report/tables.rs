//! The CSV files.

use std::path::Path;

use serde::Serialize;

use super::results::Results;
use super::{behaviour, safety};
use crate::error::{Result, Writing, rounded};
use crate::measures::shape::{MEASURES, Shape};
use crate::measures::{CellSums, Layer, ratio};
use crate::trajectories::{Recording, id_text};

/// The limit on the rows of `counts.csv` and `zones.csv`. Rows are a second apart, or further to keep to the limit.
const MOST_ROWS: usize = 2_000_000;

pub fn write<Row: Serialize>(path: &Path, columns: &[&str], rows: impl Iterator<Item = Row>) -> Result<()> {
    let mut table = csv::Writer::from_path(path).writing(path)?;
    table.write_record(columns).writing(path)?;
    for row in rows {
        table.serialize(row).writing(path)?;
    }
    table.flush().writing(path)
}

/// A name as a CSV cell. If it starts like a formula, it gets an apostrophe in front, so that no spreadsheet runs it.
pub fn as_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.into() }
}

/// A person's id as a CSV cell. Only text ids are escaped against formulas, so that a negative id stays a number.
fn id_cell(id: i64, names: &[String]) -> String {
    if names.is_empty() { id.to_string() } else { as_text(&id_text(id, names)) }
}

/// One row for everyone who entered.
pub fn write_people(path: &Path, Results { setting, measures, .. }: &Results<'_>) -> Result<()> {
    let [crowds, profiles] =
        [&setting.crowds, &setting.profiles].map(|names| names.iter().map(|name| as_text(name)).collect::<Vec<_>>());
    let exits: Vec<_> = setting.exits.iter().map(|exit| as_text(&exit.name)).collect();
    let more = Vec::from_iter(behaviour::columns(measures).into_iter().chain(safety::columns(setting, measures)));
    let rows = measures.journeys.iter().enumerate().map(|(index, journey)| {
        let (exit, distance_m) = (journey.exit.map(|exit| &exits[exit as usize]), rounded(journey.distance_m));
        let way = (
            id_cell(journey.id, setting.ids),
            &crowds[journey.crowd as usize],
            journey.start_s,
            journey.end_s,
            exit,
            distance_m,
        );
        let times = [journey.pre_movement_s, journey.travel_time_s(), journey.delay_s()].map(|time| time.map(rounded));
        (
            way,
            &profiles[journey.profile as usize],
            rounded(journey.free_speed_m_per_s.into()),
            times,
            Vec::from_iter(more.iter().map(|(_, cell)| cell(index))),
        )
    });
    let columns =
        "id crowd start_s end_s exit distance_m profile free_speed_m_per_s pre_movement_s travel_time_s delay_s";
    write(path, &Vec::from_iter(columns.split(' ').chain(more.iter().map(|(name, _)| *name))), rows)
}

/// Writes the cumulative count N(t) of each exit, line, door and stairs, and the flow since the row before.
pub fn write_counts(path: &Path, Results { setting, measures, .. }: &Results<'_>) -> Result<()> {
    let leaving = measures.leaving_times(setting);
    let exits = setting.exits.iter().zip(&leaving).map(|(exit, times)| ("exit", as_text(&exit.name), times));
    let lines = setting
        .lines
        .iter()
        .zip(&measures.lines)
        .map(|(line, counted)| ("line", as_text(&line.name), &counted.first_s));
    let doors = setting
        .doors
        .iter()
        .zip(&measures.usage.doors)
        .map(|(door, counted)| ("door", as_text(&door.name), &counted.first_s));
    let stairs = setting
        .site
        .stairs
        .iter()
        .zip(&measures.usage.stairs)
        .map(|(stairs, counted)| ("stairs", as_text(&stairs.name), &counted.first_s));
    let counters: Vec<_> = exits.chain(lines).chain(doors).chain(stairs).collect();
    let instants = measures.instants(MOST_ROWS / counters.len().max(1));
    let rows = counters.iter().flat_map(|(kind, name, times)| {
        instants.windows(2).map(move |span| {
            let [before, count] =
                [span[0], span[1]].map(|instant| times.partition_point(|&time| time <= instant + 1e-9));
            (kind, name, rounded(span[1]), count, ratio((count - before) as f64, span[1] - span[0]))
        })
    });
    write(path, &["kind", "name", "time_s", "count", "flow_per_s"], rows)
}

/// Writes each zone's mean head count, density and speed since the row before.
pub fn write_zones(path: &Path, Results { setting, measures, .. }: &Results<'_>) -> Result<()> {
    let instants = measures.instants(MOST_ROWS / setting.zones.len().max(1));
    let rows = setting.zones.iter().zip(&measures.zones).flat_map(|(zone, series)| {
        instants.array_windows().map(|&span_s| {
            let spent = series.spent(span_s);
            let people = ratio(spent.time_s, span_s[1] - span_s[0]);
            (as_text(&zone.name), rounded(span_s[1]), people, series.density(span_s), spent.speed_m_per_s())
        })
    });
    write(path, &["zone", "time_s", "people", "density_per_m2", "speed_m_per_s"], rows)
}

/// Writes one row of map values for each cell that someone came to, or that a fire makes untenable.
pub fn write_maps(path: &Path, Results { setting, maps, .. }: &Results<'_>) -> Result<()> {
    let is_listed =
        |sums: &CellSums| sums.spent.time_s > 0.0 || sums.fire.available_s.or(sums.fire.required_s).is_some();
    let visited = (0..maps.cells.len()).filter(|&cell| is_listed(&maps.cells[cell]));
    let has_fire = maps.layers.contains(&Layer::Margin);
    let rows = visited.map(|cell| {
        let centre = maps.grid.rectangle(cell).centre();
        let values = Vec::from_iter(
            maps.layers.iter().map(|&layer| maps.value(layer, cell).and_then(|value| ratio(value, 1.0))),
        );
        let floor = Vec::from_iter(setting.site.floor_name(centre).map(as_text));
        (
            setting.site.origin_at(centre).in_plan(centre).to_array().map(rounded),
            rounded(maps.walkable_m2[cell]),
            values,
            Vec::from_iter(has_fire.then(|| u8::from(maps.cells[cell].fire.is_undecided))),
            floor,
        )
    });
    let floor = if setting.site.has_several_floors() { &["floor"][..] } else { &[] };
    write(
        path,
        &[
            ["x", "y", "walkable_m2"].as_slice(),
            &Vec::from_iter(
                maps.layers.iter().map(|layer| layer.style().column).chain(has_fire.then_some("undecided")),
            ),
            floor,
        ]
        .concat(),
        rows,
    )
}

/// Writes one row for each unbroken path, with the measures of its shape, such as its mean turn.
pub fn write_shapes(path: &Path, recording: &Recording, shapes: &[Shape]) -> Result<()> {
    let rows = recording
        .tracks
        .iter()
        .zip(shapes)
        .map(|(track, shape)| (id_cell(track.id, &recording.names), rounded(track.samples[0].time_s), shape));
    write(path, &[["id", "start_s"].as_slice(), &MEASURES.map(|(name, _)| name)].concat(), rows)
}
