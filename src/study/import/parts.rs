//! A building's doors, exits, stairs, lifts and rooms as tables of a scenario.

use geo::{Area, MultiPolygon};
use toml::Value;

use super::draft::{Draft, area};
use crate::error::rounded;
use crate::geometry::Segment;
use crate::import::layout::{EXIT_DEPTH_M, Kind, Part, Stairs};
use crate::import::shapes::in_millimetres;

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
    vec![
        ("bottom", Some(end(floors[0], *bottom).into())),
        ("top", Some(end(floors[1], *top).into())),
        ("ramp", stairs.is_ramp.then_some(true.into())),
        ("riser", stairs.riser_m.map(|riser_m| rounded(riser_m).into())),
        ("steps", (!between.is_empty()).then(|| Vec::from_iter(steps).into())),
        ("landings", (!landings.is_empty()).then(|| landings.into())),
        ("open_sides", open_sides.map(Value::from)),
        ("walk_under", Some(true.into())),
    ]
}

/// The list of tables that a part belongs in, and its keys. `floors` has the floors' names, unless there is only one.
fn table(part: &Part, floors: &[String]) -> Option<(&'static str, Keys)> {
    let floor = ("floor", floors.get(part.floor).map(|name| name.as_str().into()));
    Some(match &part.kind {
        Kind::Exit { line, max_flow_per_s } => {
            let strip = area(&line.strip(0.0, EXIT_DEPTH_M).into());
            ("exits", vec![floor, ("area", Some(strip)), ("max_flow", max_flow_per_s.map(Value::from))])
        }
        Kind::Door { line, max_flow_per_s } => {
            let [from, to] = ends(*line).map(|(key, end)| (key, Some(end)));
            ("doors", vec![floor, from, to, ("max_flow", max_flow_per_s.map(Value::from))])
        }
        Kind::Stairs(stairs) => ("stairs", stairs_keys(stairs, [&floors[part.floor], &floors[stairs.top_floor]])),
        Kind::Lift { cabin, floors: stops } => {
            let capacity = (CAR_SHARE * cabin.unsigned_area() / PASSENGER_M2).floor().max(1.0) as u32;
            let stops = Vec::from_iter(stops.iter().map(|&stop| floors[stop].as_str()));
            (
                "lifts",
                vec![
                    ("floors", Some(stops.into())),
                    ("area", Some(shape(cabin.clone()))),
                    ("capacity", Some(capacity.into())),
                ],
            )
        }
        Kind::Room { outline, purpose, people } => {
            let purpose = ("use", (!purpose.is_empty()).then(|| (*purpose).into()));
            ("rooms", vec![floor, purpose, ("people", people.map(Value::from)), ("area", Some(shape(outline.clone())))])
        }
        Kind::LeftOut(_) => return None,
    })
}

/// Adds the tables of all parts that are not left out.
pub fn write(draft: &mut Draft, parts: &[Part], floors: &[String]) {
    let tables = Vec::from_iter(parts.iter().filter_map(|part| Some((part, table(part, floors)?))));
    for (list, note) in LISTS {
        for (place, (part, (_, keys))) in tables.iter().filter(|(_, table)| table.0 == list).enumerate() {
            if place == 0 {
                draft.comment(note);
            }
            draft.table(list, [("name", Some(part.name.as_str().into()))]);
            draft.remark(part.guess.as_deref().unwrap_or_default());
            draft.keys(keys.iter().cloned().chain([(
                "guid",
                part.guids.first().filter(|guid| !guid.is_empty()).map(|guid| guid.as_str().into()),
            )]));
        }
    }
}
