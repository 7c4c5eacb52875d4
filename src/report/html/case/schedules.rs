//! The schedules of occupancy and of widths.

use super::super::{Section, Table, figure};
use super::mean_and_most;
use crate::error::{excerpt, rounded};
use crate::measures::titled;
use crate::report::hand_calculation::{exit_flow, passages};
use crate::report::{Results, Summary, in_natural_order};
use crate::scenario::Thing;
use crate::scene::World;

pub fn section(world: &World, runs: &[&Summary], results: &Results<'_>) -> Section {
    let tables = [floors(world), rooms(runs[0]), widths(world, runs, results)];
    Section { title: "Schedules", tables: tables.into_iter().flatten().collect(), ..Section::default() }
}

fn floors(World { spec, site, population, .. }: &World) -> Option<Table> {
    let mut counts = vec![vec![0u32; spec.profiles.len()]; site.floors.len()];
    population
        .spawns
        .iter()
        .for_each(|spawn| counts[spec.crowds[spawn.crowd as usize].floor][spawn.profile as usize] += 1);
    let totals =
        Vec::from_iter((0..spec.profiles.len()).map(|profile| counts.iter().map(|own| own[profile]).sum::<u32>()));
    let row = |name: &str, elevation_m: Option<f64>, own: &[u32]| {
        let each = own.iter().zip(&totals).filter(|(_, total)| **total > 0).map(|(count, _)| count.to_string());
        [name.into(), figure(elevation_m, 2), own.iter().sum::<u32>().to_string()].into_iter().chain(each).collect()
    };
    let rows = spec
        .building
        .floors
        .iter()
        .zip(&counts)
        .map(|(floor, own)| row(&floor.name, floor.value.as_ref().map(|floor| floor.elevation_m), own));
    let names =
        spec.profiles.iter().zip(&totals).filter(|(_, total)| **total > 0).map(|(profile, _)| profile.name.as_str());
    let columns = Vec::from_iter(["Floor", "Elevation, m", "People"].into_iter().chain(names));
    Table::schedule(
        "Occupancy by floor and profile",
        &columns,
        rows.chain(site.has_several_floors().then(|| row("All floors", None, &totals))),
    )
}

fn rooms(first: &Summary) -> Option<Table> {
    let rows = in_natural_order(&first.rooms).map(|(name, room)| {
        let each_m2 = (room.people > 0).then(|| room.area_m2 / f64::from(room.people));
        let purpose = room.purpose.as_deref().map_or("–".into(), excerpt);
        vec![
            name.clone(),
            excerpt(&room.floor),
            purpose,
            figure(room.area_m2, 1),
            room.people.to_string(),
            figure(each_m2, 1),
        ]
    });
    Table::schedule("Occupancy by room", &["Room", "Floor", "Use", "Area, m²", "Occupants", "m² for each"], rows)
}

fn widths(world: &World, runs: &[&Summary], Results { setting, .. }: &Results<'_>) -> Option<Table> {
    let (building, mut rows) = (&world.spec.building, Vec::new());
    let mut add = |thing: Thing, name: String, sizes: Option<[f64; 2]>, count: &dyn Fn(&Summary) -> u32| {
        let closed = setting
            .closures
            .get(&thing)
            .map(|&from_s| if from_s > 0.0 { format!("closed at {} s", rounded(from_s)) } else { "closed".into() });
        let bars = match thing {
            Thing::Door(index) => &building.doors[index].bars.profiles[..],
            Thing::Stairs(index) => &building.stairs[index].bars.profiles,
            _ => &[],
        };
        let remarks = Vec::from_iter(
            closed.into_iter().chain(bars.iter().map(|name| format!("barred to {}", excerpt(&name.value)))),
        );
        let sizes = [0, 1].map(|which| figure(sizes.map(|sizes| sizes[which]), 2));
        rows.push((
            name,
            [&sizes[..], &mean_and_most(runs, |run| Some(count(run).into()), 0), &[remarks.join("; ")]].concat(),
        ));
    };
    for (index, exit) in setting.exits.iter().enumerate() {
        let sizes =
            runs[0].exits[&exit.name].opening.map(|opening| [opening.width_m, exit_flow(world, index, opening)]);
        add(Thing::Exit(index), titled("exit", &exit.name), sizes, &|run| run.exits[&exit.name].count);
    }
    for (index, (name, width_m, flow_per_s)) in passages(world).enumerate() {
        match index.checked_sub(setting.doors.len()) {
            None => add(Thing::Door(index), name, Some([width_m, flow_per_s]), &|run| {
                run.doors[&setting.doors[index].name].count
            }),
            Some(own) => add(Thing::Stairs(own), name, Some([width_m, flow_per_s]), &|run| {
                run.stairs[&world.site.stairs[own].name].count
            }),
        }
    }
    let rows = in_natural_order(rows).map(|(name, cells)| [vec![name], cells].concat());
    let note = "Flows are those of the hydraulic method. The simulation's own arise from people's movement.";
    Table::schedule("Widths", &["Element", "Clear width, m", "Flow, per s", "People, mean", "Most", "Remarks"], rows)
        .map(|table| table.noting(note))
}
