//! Finds the floors and the geometry in a scenario's tree, by the keys that its tables are declared with.

use std::sync::Arc;

use geo::{ConvexHull, MultiPoint};
use toml::Value;

use super::part::{Form, Part, read_pair, read_point};
use super::{Element, Floor, Plan, Shape, Sources};
use crate::geometry::coord;
use crate::import::wkt;
use crate::limits;
use crate::scenario::document::{Address, as_number, items, name_of};
use crate::scenario::{Kind, PLAN_FILE, SCENARIO, UNITS};
use crate::study::all_keys_of;

/// The keys that say where a table lies. Others of the same types, such as `offset` and `one_way`, do not.
const AREAS: [&str; 3] = ["area", "along", "around"];
const POINTS: [&str; 3] = ["at", "head", "around"];
/// A crowd with one of these keys lies on no floor of its own.
const PLACED_BY_OTHERS: [&str; 4] = ["rooms", "seats", "trips", "per_train"];
const ENDS: [&str; 2] = ["bottom", "top"];

pub fn hull(parts: &[Part]) -> Arc<Shape> {
    let corners = parts.iter().flat_map(|part| part.form.corners()).map(coord);
    Shape::of_polygons(vec![MultiPoint::from_iter(corners).convex_hull()]).into()
}

struct Reader<'a> {
    plan: Plan,
    sources: &'a Sources,
}

impl Plan {
    pub fn read(tree: &Value, sources: &Sources) -> Self {
        let mut reader = Reader { plan: Self::default(), sources };
        reader.plan.wanted.crs = tree.get("crs").and_then(Value::as_str).map(String::from);
        reader.read_floors(items(tree.get("floors")));
        for key in all_keys_of(&SCENARIO).into_iter().filter(|key| matches!(key.kind, Kind::List(Kind::Table(_)))) {
            let is_placed = |key: &crate::scenario::Key| ["floor", "floors", "bottom"].contains(&key.name);
            if key.kind.section().is_some_and(|section| section.keys.iter().any(is_placed)) {
                items(tree.get(key.name))
                    .iter()
                    .enumerate()
                    .for_each(|(index, table)| reader.read_table(key.name, index, table));
            }
        }
        let mut plan = reader.plan;
        plan.indices =
            plan.elements.iter().enumerate().map(|(index, element)| (element.address.clone(), index)).collect();
        plan
    }

    /// The floors that a name or a list of names stands for.
    pub fn floors_named(&self, names: &Value) -> Vec<usize> {
        let names = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
        let is_named = |floor: &Floor| {
            names.iter().filter_map(Value::as_str).any(|name| name == floor.name || name == floor.family)
        };
        (0..self.floors.len()).filter(|&index| is_named(&self.floors[index])).collect()
    }
}

impl Reader<'_> {
    fn read_floors(&mut self, tables: &[Value]) {
        let mut own = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            let (address, family) = (Address::of("floors").index(index), name_of(table, index));
            let number = |key: &str| table.get(key).and_then(as_number).filter(|number| number.is_finite());
            let unit_m = UNITS
                .iter()
                .find(|(name, _)| table.get("units").and_then(Value::as_str) == Some(name))
                .map_or(1.0, |unit| unit.1);
            let file = table.as_table().filter(|table| table.contains_key("file")).map(|table| {
                let options = table.iter().filter(|(key, _)| PLAN_FILE.keys.iter().any(|known| known.name == *key));
                Value::Table(options.map(|(key, value)| (key.clone(), value.clone())).collect())
            });
            let area = file.as_ref().or(table.get("area"));
            let ground = area.and_then(|area| self.area(address.key("area"), area, Some(unit_m)));
            let (count, source) = (
                number("repeat").map_or(1, |count| (count as usize).clamp(1, limits::FLOORS)),
                area.and_then(|area| self.sources.get(area)),
            );
            self.plan.floors.extend((0..count).map(|copy| Floor {
                name: if count == 1 { family.clone() } else { format!("{family} {}", copy + 1) },
                family: family.clone(),
                address: address.clone(),
                elevation_m: number("elevation").unwrap_or(0.0) + copy as f64 * number("height").unwrap_or(0.0),
                source: source.clone(),
            }));
            own.push((address, family, table, ground));
        }
        self.plan.floors.sort_by(|a, b| a.elevation_m.total_cmp(&b.elevation_m));
        for (address, name, table, ground) in own {
            let floors =
                Vec::from_iter((0..self.plan.floors.len()).filter(|&floor| self.plan.floors[floor].address == address));
            let floor = Element { address, list: "floors", name, floors, parts: Vec::from_iter(ground), body: None };
            self.plan.elements.push(floor.clone());
            for (list, word) in [("obstacles", "obstacle"), ("voids", "void")] {
                for (index, area) in items(table.get(list)).iter().enumerate() {
                    let (address, name) = (floor.address.key(list).index(index), format!("{word} {}", index + 1));
                    let parts = Vec::from_iter(self.area(address.clone(), area, None));
                    self.plan.elements.push(Element {
                        address,
                        list,
                        name,
                        floors: floor.floors.clone(),
                        parts,
                        body: None,
                    });
                }
            }
        }
    }

    fn read_table(&mut self, list: &'static str, index: usize, table: &Value) {
        if list == "crowds" && PLACED_BY_OTHERS.iter().any(|key| table.get(key).is_some()) {
            return;
        }
        let address = Address::of(list).index(index);
        let mut parts = Vec::new();
        for key in AREAS {
            parts.extend(table.get(key).and_then(|area| self.area(address.key(key), area, None)));
        }
        for (index, area) in items(table.get("landings")).iter().enumerate() {
            parts.extend(self.area(address.key("landings").index(index), area, None));
        }
        let line = |table: &Value| Some(Form::Line([read_point(table.get("from")?)?, read_point(table.get("to")?)?]));
        let listed =
            |key: &'static str| items(table.get(key)).iter().enumerate().map(move |(at, item)| (key, at, item));
        let others = [(address.clone(), line(table))]
            .into_iter()
            .chain(ENDS.map(|key| (address.key(key), table.get(key).and_then(line))))
            .chain(POINTS.map(|key| (address.key(key), table.get(key).and_then(read_point).map(Form::Point))))
            .chain(
                listed("positions")
                    .map(|(key, at, item)| (address.key(key).index(at), read_point(item).map(Form::Point))),
            )
            .chain(
                listed("steps").map(|(key, at, item)| (address.key(key).index(at), read_pair(item).map(Form::Edge))),
            );
        parts.extend(others.filter_map(|(address, form)| Some(Part::new(address, form?, 1.0))));

        let ends = ENDS.iter().filter_map(|key| table.get(key)?.get("floor"));
        let names = ["floor", "floors"].iter().filter_map(|key| table.get(key)).chain(ends);
        let mut floors = Vec::from_iter(names.flat_map(|names| self.plan.floors_named(names)));
        if floors.is_empty() {
            floors.extend(0..if list == "lifts" { self.plan.floors.len().max(1) } else { 1 });
        }
        let body = (list == "stairs" && parts.len() > 1).then(|| hull(&parts));
        self.plan.elements.push(Element { address, list, name: name_of(table, index), floors, parts, body });
    }

    /// `ground_unit_m` is given for a floor's ground, and is the length of its unit in m.
    fn area(&mut self, address: Address, area: &Value, ground_unit_m: Option<f64>) -> Option<Part> {
        if !(area.is_table() || area.as_str().is_some_and(wkt::has_srid)) {
            let mut part = Part::new(address, Form::read_area(area)?, ground_unit_m.unwrap_or(1.0));
            if ground_unit_m.is_some() {
                part.shape = Shape::united(part.shape.polygons.0.clone()).into();
            }
            return Some(part);
        }
        let wanted = (area.clone(), ground_unit_m.is_some());
        if !self.plan.wanted.areas.contains(&wanted) {
            self.plan.wanted.areas.push(wanted);
        }
        let bare = Part::new(address, Form::Fixed, 1.0);
        Some(Part { shape: self.sources.get(area).map_or(bare.shape.clone(), |source| source.ground.clone()), ..bare })
    }
}
