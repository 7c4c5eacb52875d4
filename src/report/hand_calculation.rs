//! The hydraulic method, worked over the doors, stairs and exits that the people of a run took.

use serde::{Deserialize, Serialize};

use super::figures::Opening;
use super::fittings::green_guide_flow;
use crate::error::rounded;
use crate::measures::{Measures, Setting, Stream, hydraulic, titled};
use crate::scene::World;

/// The most elements that a summary lists.
const MOST_ELEMENTS: usize = 10;

/// The evacuation time by the SFPE's hydraulic method. It knows nothing of lifts, services, helpers or smoke.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HandCalculation {
    /// The longest time of any element, or of `free_walk_s`, in s.
    pub time_s: f64,
    /// What gives that time, as in "door east", or "the longest walk".
    pub governing: String,
    /// When the last person would be out with no queue at all, at the method's speeds, in s.
    pub free_walk_s: f64,
    /// The elements with the longest times, longest first.
    pub elements: Vec<HydraulicElement>,
}

/// One door, stairs or exit in the hydraulic method.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HydraulicElement {
    /// Its kind and its name, as in "door east".
    pub name: String,
    /// Its clear width, in m.
    pub width_m: f64,
    /// The flow that the method gives it, or its `max_flow` if that is less, in people per second.
    pub flow_per_s: f64,
    /// The number of people who took it in the run, apart from helpers and those whom they moved.
    pub people: u32,
    /// When that flow begins, in s: when the first of them would come at the method's speeds, or as much later as the
    /// others need to keep it up.
    pub first_s: f64,
    /// The first one's walk from there to the outside, likewise.
    pub onward_s: f64,
    /// `first_s + people / flow_per_s + onward_s`.
    pub time_s: f64,
}

/// The name, the clear width in m and the flow in people per second of each door and then each stairs.
pub(super) fn passages(world: &World) -> impl Iterator<Item = (String, f64, f64)> {
    let World { spec, site, .. } = world;
    let doors = spec.building.doors.iter().zip(world.door_widths_m()).map(|(door, width_m)| {
        (
            titled("door", &door.name),
            width_m,
            hydraulic::door_flow(width_m).min(door.gate.max_flow_per_s.unwrap_or(f64::INFINITY)),
        )
    });
    doors.chain(
        site.stairs
            .iter()
            .map(|one| (titled("stairs", &one.name), one.shape.width_m(), hydraulic::stairs_flow(&one.shape))),
    )
}

/// The flow of the exit with this index, in people per second.
pub(super) fn exit_flow(world: &World, exit: usize, Opening { width_m, .. }: Opening) -> f64 {
    hydraulic::door_flow(width_m).min(world.spec.exits[exit].gate.max_flow_per_s.unwrap_or(f64::INFINITY))
}

/// The stands as elements, each with all its aisles together, and at the Green Guide's flow.
fn stands(world: &World, measures: &Measures) -> impl Iterator<Item = HydraulicElement> {
    world.spec.building.stands.iter().enumerate().filter_map(move |(index, stand)| {
        let own = measures
            .journeys
            .iter()
            .filter(|one| world.spec.crowds[one.crowd as usize].stand == Some(index) && one.exit.is_some());
        let (people, flow_per_s) = (own.clone().count() as u32, green_guide_flow(world, index));
        let first_s = own.map(|one| one.set_off_s()).reduce(f64::min)?.max(stand.release_s.unwrap_or(0.0));
        let width_m = stand.seating.aisles().count() as f64 * stand.seating.aisle_m;
        let [width_m, flow_per_s, first_s, time_s] =
            [width_m, flow_per_s, first_s, first_s + f64::from(people) / flow_per_s].map(rounded);
        Some(HydraulicElement {
            name: titled("stand", &stand.name),
            width_m,
            flow_per_s,
            people,
            first_s,
            onward_s: 0.0,
            time_s,
        })
    })
}

impl HandCalculation {
    /// `opening` gives that of the exit with a name. `None` unless the run is complete, and someone walked out.
    pub(super) fn of(
        world: &World,
        setting: &Setting<'_>,
        measures: &Measures,
        opening: impl Fn(&str) -> Option<Opening>,
    ) -> Option<Self> {
        let (usage, (id, walk_s)) = (&measures.usage, measures.usage.longest_walk.filter(|_| measures.is_over)?);
        let element = |((name, width_m, flow_per_s), stream): ((String, f64, f64), &Stream)| {
            let ((_, [approach_s, onward_s]), mut set_off_s) =
                (stream.first.filter(|_| flow_per_s > 0.0)?, stream.set_off_s.clone());
            set_off_s.sort_unstable_by(f64::total_cmp);
            // Nobody can pass before they have come, so an early few do not start the clock for the rest.
            let starts_s = (0..).zip(&set_off_s).map(|(before, own_s)| own_s - f64::from(before) / flow_per_s);
            let (first_s, people) = (starts_s.reduce(f64::max)? + approach_s, set_off_s.len() as u32);
            let time_s = first_s + f64::from(people) / flow_per_s + onward_s;
            let [width_m, flow_per_s, first_s, onward_s, time_s] =
                [width_m, flow_per_s, first_s, onward_s, time_s].map(rounded);
            Some(HydraulicElement { name, width_m, flow_per_s, people, first_s, onward_s, time_s })
        };
        let exits = setting.exits.iter().enumerate().map(|(index, exit)| {
            let sizes = opening(&exit.name).map(|opening| (opening.width_m, exit_flow(world, index, opening)));
            let (width_m, flow_per_s) = sizes.unwrap_or_default();
            (titled("exit", &exit.name), width_m, flow_per_s)
        });
        let mut elements = Vec::from_iter(passages(world).chain(exits).zip(&usage.streams).filter_map(element));
        elements.extend(stands(world, measures));
        elements.sort_by(|a, b| b.time_s.total_cmp(&a.time_s));
        elements.truncate(MOST_ELEMENTS);
        let free_walk_s = rounded(measures.journey(id).set_off_s() + walk_s);
        // An element at which the last person meets no queue does not govern.
        let slowest = elements.first().filter(|slowest| slowest.time_s > free_walk_s + 1.0 / slowest.flow_per_s + 0.01);
        let (time_s, governing) =
            slowest.map_or((free_walk_s, "the longest walk".into()), |one| (one.time_s, one.name.clone()));
        Some(Self { time_s, governing, free_walk_s, elements })
    }
}
