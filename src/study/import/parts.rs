//! A building's doors, exits, stairs, lifts and rooms as tables of a scenario.

use geo::{Area, MultiPolygon};
use toml::Value;

use super::draft::{Draft, area};
use super::revision::Named;
use crate::error::rounded;
use crate::geometry::Segment;
use crate::import::layout::{EXIT_DEPTH_M, Kind, Part, Stairs};
use crate::import::shapes::in_millimetres;
use crate::scenario::Climb;

/// The share of a lift's shaft that its car takes up.
const CAR_SHARE: f64 = 0.5;
/// The floor of a lift's car for each passenger, in m2.
const PASSENGER_M2: f64 = 0.2;

type Keys = Vec<(&'static str, Option<Value>)>;

/// Each list of tables in the order in which they are written, with a note on it.
const LISTS: [(&str, &str); 5] = [
    ("exits", "Exits, at their clear widths. To take one out of use, give it open = false."),
    ("stairs", "Stairs and ramps. `steps` has the front edge of each step between `bottom` and `top`."),
    ("lifts", "Lifts."),
    ("rooms", "Rooms. A `use`, such as \"office\", fills one with people by its area. So does a number as `people`."),
    ("doors", "Doors, which count who passes. To lock one, give it open = false."),
];

fn ends(Segment { a, b }: Segment) -> [(&'static str, Value); 2] {
    [("from", a), ("to", b)].map(|(key, end)| (key, end.to_array().map(rounded).to_vec().into()))
}

fn shape(outline: impl Into<MultiPolygon>) -> Value {
    area(&in_millimetres(&outline.into()))
}

fn stairs_keys(stairs: &Stairs, floors: [&str; 2]) -> Keys {
    let end = |floor: &str, edge| {
        toml::Table::from_iter(
            [("floor", floor.into())].into_iter().chain(ends(edge)).map(|(key, value)| (key.into(), value)),
        )
    };
    let [bottom, between @ .., top] = &stairs.edges[..] else { return Vec::new() };
    let steps = between.iter().map(|edge| [edge.a.x, edge.a.y, edge.b.x, edge.b.y].map(rounded).to_vec());
    let open_sides = [None, Some("right"), Some("left"), Some("both")]
        [usize::from(stairs.open_sides[0]) + 2 * usize::from(stairs.open_sides[1])];
    let landings = Vec::from_iter(stairs.landings.iter().cloned().map(shape));
    let ends = [("bottom", Some(end(floors[0], *bottom).into())), ("top", Some(end(floors[1], *top).into()))];
    if let Climb::Escalator { goes_up, .. } = stairs.climb {
        let way = if goes_up { "up" } else { "down" };
        return ends.into_iter().chain([("escalator", Some(way.into())), ("open", Some(false.into()))]).collect();
    }
    let shape = [
        ("ramp", (stairs.climb == Climb::Ramp).then_some(true.into())),
        ("riser", stairs.riser_m.map(|riser_m| rounded(riser_m).into())),
        ("steps", (!between.is_empty()).then(|| Vec::from_iter(steps).into())),
        ("landings", (!landings.is_empty()).then(|| landings.into())),
        ("open_sides", open_sides.map(Value::from)),
        ("walk_under", Some(true.into())),
    ];
    ends.into_iter().chain(shape).collect()
}

/// The list of tables that a part belongs in, unless it is left out.
pub fn list_of(kind: &Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Exit { .. } => "exits",
        Kind::Door { .. } => "doors",
        Kind::Stairs(_) => "stairs",
        Kind::Lift { .. } => "lifts",
        Kind::Room { .. } => "rooms",
        Kind::LeftOut(_) => return None,
    })
}

/// A part's keys. `floors` has the floors' names, unless there is only one.
fn keys(part: &Part, floors: &[String]) -> Keys {
    let floor = ("floor", floors.get(part.floor).map(|name| name.as_str().into()));
    match &part.kind {
        Kind::Exit { line, max_flow_per_s } => {
            let strip = area(&line.strip(0.0, EXIT_DEPTH_M).into());
            vec![floor, ("area", Some(strip)), ("max_flow", max_flow_per_s.map(Value::from))]
        }
        Kind::Door { line, max_flow_per_s } => {
            let [from, to] = ends(*line).map(|(key, end)| (key, Some(end)));
            vec![floor, from, to, ("max_flow", max_flow_per_s.map(Value::from))]
        }
        Kind::Stairs(stairs) => stairs_keys(stairs, [&floors[part.floor], &floors[stairs.top_floor]]),
        Kind::Lift { cabin, floors: stops } => {
            let capacity = (CAR_SHARE * cabin.unsigned_area() / PASSENGER_M2).floor().max(1.0) as u32;
            let stops = Vec::from_iter(stops.iter().map(|&stop| floors[stop].as_str()));
            vec![
                ("floors", Some(stops.into())),
                ("area", Some(shape(cabin.clone()))),
                ("capacity", Some(capacity.into())),
            ]
        }
        Kind::Room { outline, purpose, people } => {
            let purpose = ("use", (!purpose.is_empty()).then(|| (*purpose).into()));
            vec![floor, purpose, ("people", people.map(Value::from)), ("area", Some(shape(outline.clone())))]
        }
        Kind::LeftOut(_) => Vec::new(),
    }
}

/// Adds the tables of all parts that are not left out.
pub fn write(draft: &mut Draft, parts: &[Part], floors: &[String]) {
    for (list, note) in LISTS {
        for (place, part) in parts.iter().filter(|part| list_of(&part.kind) == Some(list)).enumerate() {
            if place == 0 {
                draft.comment(note);
            }
            draft.table(list, [("name", Some(part.name.as_str().into()))]);
            draft.remark(part.guess.as_deref().unwrap_or_default());
            draft.keys(keys(part, floors).into_iter().chain([(
                "guid",
                part.guids.first().filter(|guid| !guid.is_empty()).map(|guid| guid.as_str().into()),
            )]));
        }
    }
}

/// The parts that are not left out, for a revision to name.
pub fn named(parts: &mut [Part]) -> impl Iterator<Item = Named<'_>> {
    parts.iter_mut().filter_map(|part| Some((list_of(&part.kind)?, part.guids[0].as_str(), &mut part.name)))
}
