//! OpenStreetMap files, clipped to a box.

mod extract;
mod pbf;
mod tags;
mod xml;

use std::path::Path;

use geo::{BooleanOps, Intersects, LineString, MapCoords, MultiPolygon, Polygon};
use glam::DVec2;
use rustc_hash::FxHashMap;

use self::extract::{Element, Extract};
use super::{EARTH_RADIUS_M, Note, Projection, fingerprint};
use crate::error::{Fault, Place, excerpt};
use crate::scenario::{Label, PlanFile};
use crate::site::geometry::{Rectangle, Segment, coord, point, polygon};
use crate::site::town::{Building, Map, Street, Way};
use crate::{limits, text};

const CREDIT: &str = "© OpenStreetMap contributors, ODbL";
/// No larger box fits the limit on a plan's size, in degrees.
const WIDEST_BOX: f64 = 0.45;
const NEAR_EDGE_M: f64 = 50.0;

pub fn read(
    file: &PlanFile,
    path: &Path,
    named: &Label,
    projection: &mut Projection,
    notes: &mut Vec<Note>,
) -> Result<Map, Fault> {
    let label = Label { place: Place::whole(path.display()), subject: "the map".into() };
    if !file.filter.is_empty() || file.layers.is_some() || file.unit_m.or(file.width_m).is_some() || file.crs.is_some()
    {
        return Err(
            named.fault("is OpenStreetMap, which has its own tags and units", "give only `box` and `level` with it")
        );
    }
    let window = file.window.map(|sides| Rectangle::around(sides.as_chunks().0.iter().copied().map(DVec2::from)));
    let mut extract = Extract { window, ..Extract::default() };
    let fingerprint = if file.extension() == "pbf" {
        let bytes = text::read_bytes(text::open_unpacked(path), path, &named.place, limits::RECORDING_BYTES)?;
        pbf::parse(&bytes, &mut extract, &label).map(|()| fingerprint(&bytes))?
    } else {
        let text = text::read_unpacked(path, &named.place, limits::RECORDING_BYTES)?;
        xml::parse(&text, &mut extract, &label).map(|()| fingerprint(text.as_bytes()))?
    };
    let window = frame(&extract, &label)?;
    let globe = projection.around(window, named, notes)?;
    let mut map = Builder::new(&extract, window).build(&label, notes);
    if map.ways.is_empty() {
        return Err(label.fault(
            "has no street or path within its box",
            "export the ways with their nodes, or take a larger `box`",
        ));
    }
    map.move_points(|degrees| globe.to_plan(degrees));
    Ok(Map { credit: Some(extract.credit.unwrap_or(CREDIT.into())), fingerprint, ..map })
}

/// The part to take, in degrees.
fn frame(extract: &Extract, label: &Label) -> Result<Rectangle, Fault> {
    let show = |Rectangle { min, max }: Rectangle| format!("[{:.4}, {:.4}, {:.4}, {:.4}]", min.x, min.y, max.x, max.y);
    let reach = extract.reach.ok_or_else(|| label.fault("has no nodes", "export the ways with their nodes"))?;
    let covered = extract.bounds.unwrap_or(reach.grown(1e-4));
    let window = extract.window.unwrap_or(covered);
    let common = Rectangle { min: window.min.max(covered.min), max: window.max.min(covered.max) };
    if !common.size().cmpgt(DVec2::ZERO).all() {
        let problem = format!("covers {}, and the box {} lies outside that", show(covered), show(window));
        return Err(label.fault(problem, "give `box` as [west, south, east, north], with the longitudes first"));
    }
    if common.size().max_element() > WIDEST_BOX {
        return Err(
            label.fault(format!("spans {}", show(common)), format!("take up to {WIDEST_BOX} degrees of it with `box`"))
        );
    }
    Ok(common)
}

/// Makes a map in degrees.
struct Builder<'a> {
    extract: &'a Extract,
    window: Rectangle,
    map: Map,
    /// By a node's id, its index among the map's points.
    indices: FxHashMap<i64, u32>,
    loose_ends: Vec<i64>,
}

impl<'a> Builder<'a> {
    fn new(extract: &'a Extract, window: Rectangle) -> Self {
        Self {
            extract,
            window,
            map: Map::within(polygon(window.corners())),
            indices: FxHashMap::default(),
            loose_ends: Vec::new(),
        }
    }

    fn build(mut self, label: &Label, notes: &mut Vec<Note>) -> Map {
        // Files differ in their order, and results must not.
        let sorted = |elements: &'a [Element]| {
            let mut elements = Vec::from_iter(elements);
            elements.sort_by_key(|element| element.id);
            elements.dedup_by_key(|element| element.id);
            elements
        };
        let (ways, mut broken) = (sorted(&self.extract.ways), Vec::new());
        let members_of = |id: &i64| Some(&ways[ways.binary_search_by_key(id, |way| way.id).ok()?].members[..]);
        for way in &ways {
            way.tags.street().into_iter().for_each(|street| self.add_street(&way.members, street));
            if way.tags.is_barrier() {
                let runs = way.members.split(|node| !self.extract.nodes.contains_key(node));
                self.map
                    .barriers
                    .extend(Vec::from_iter(runs.filter(|run| run.len() > 1).filter_map(|run| self.line(run))));
            }
            broken.extend(self.add_area(way, &[&way.members], false));
        }
        for relation in sorted(&self.extract.multipolygons) {
            let members = Vec::from_iter(relation.members.iter().filter_map(members_of));
            if let Some(street) = relation.tags.street().filter(|_| relation.tags.is_square(true)) {
                members.iter().for_each(|nodes| self.add_street(nodes, street));
            }
            broken.extend(self.add_area(relation, &members, true));
        }
        if let Some(first) = self.loose_ends.first() {
            let problem = format!(
                "lacks the next node of {} ways far from its edge, such as after node/{first}",
                self.loose_ends.len()
            );
            notes.push(label.fault(problem, "they are dead ends; an extract with complete ways has them").into());
        }
        if let Some(first) = broken.first() {
            let problem = format!("lacks a part of the outline of {} buildings, such as {first}", broken.len());
            notes.push(label.fault(problem, "they are left out; an extract with complete ways has them").into());
        }
        self.map
    }

    fn line(&self, nodes: &[i64]) -> Option<LineString> {
        nodes.iter().map(|node| self.extract.nodes.get(node).copied().map(coord)).collect()
    }

    /// Returns the name of a building within the box whose outline is not whole.
    fn add_area(&mut self, element: &Element, members: &[&[i64]], is_relation: bool) -> Option<String> {
        let tags = &element.tags;
        let (building, is_square) = (tags.building(), tags.is_square(is_relation));
        if building.is_none() && !is_square && !tags.is_water() {
            return None;
        }
        let id = format!("{}/{}", if is_relation { "relation" } else { "way" }, element.id);
        let rings =
            join(members).and_then(|rings| rings.iter().map(|ring| self.line(ring)).collect::<Option<Vec<_>>>());
        let Some(area) = rings.map(even_odd).filter(|area| !area.0.is_empty()) else {
            let mut known = members.iter().copied().flatten().filter_map(|node| self.extract.nodes.get(node));
            return (building.is_some() && known.any(|&node| self.window.distance(node) == 0.0)).then_some(id);
        };
        for outline in area.into_iter().filter(|outline| outline.intersects(&self.map.frame)).collect::<Vec<_>>() {
            match building {
                Some((purpose, storeys, is_solid)) => {
                    let name = tags.get("name").map(excerpt).unwrap_or_default();
                    self.map.buildings.push(Building { id: id.clone(), name, outline, purpose, storeys, is_solid });
                }
                None if is_square => self.map.squares.push((outline, tags.level())),
                None => self.map.water.push(outline),
            }
        }
        None
    }

    /// A way ends where it leaves the box, or where the file lacks its next node.
    fn add_street(&mut self, nodes: &[i64], street: Street) {
        let mut run = Vec::new();
        for &[from, to] in nodes.array_windows().filter(|[from, to]| from != to) {
            let ends = [from, to].map(|node| self.extract.nodes.get(&node).copied());
            let within = ends[0].zip(ends[1]).and_then(|(a, b)| Segment { a, b }.within(self.window));
            let Some(Segment { a, b }) = within else {
                [from, to].into_iter().for_each(|node| self.break_off_at(node));
                self.finish(&mut run, street);
                continue;
            };
            if run.is_empty() {
                run.push(if ends[0] == Some(a) { self.point(from) } else { self.map.add_end(a) });
            }
            run.push(if ends[1] == Some(b) { self.point(to) } else { self.map.add_end(b) });
            if ends[1] != Some(b) {
                self.finish(&mut run, street);
            }
        }
        self.finish(&mut run, street);
    }

    /// Near the edge, a way whose next node is missing has been cut there. Further in, it must not pass for a way out.
    fn break_off_at(&mut self, node: i64) {
        let Some(&spot) = self.extract.nodes.get(&node).filter(|&&spot| self.window.distance(spot) == 0.0) else {
            return;
        };
        let to_edges =
            (spot - self.window.min).min(self.window.max - spot) * DVec2::new(spot.y.to_radians().cos(), 1.0);
        if to_edges.min_element().to_radians() * EARTH_RADIUS_M < NEAR_EDGE_M {
            let end = self.point(node);
            self.map.ends.push(end);
        } else {
            self.loose_ends.push(node);
        }
    }

    fn finish(&mut self, run: &mut Vec<u32>, street: Street) {
        self.map.ways.extend((!run.is_empty()).then(|| Way { points: std::mem::take(run), street }));
    }

    fn point(&mut self, node: i64) -> u32 {
        *self.indices.entry(node).or_insert_with(|| {
            let index = self.map.add_point(self.extract.nodes[&node]);
            self.map.crossings.extend(self.extract.crossings.contains(&node).then_some(index));
            index
        })
    }
}

/// Closed rings from ways in any order and direction. `None` if one does not close.
fn join(ways: &[&[i64]]) -> Option<Vec<Vec<i64>>> {
    let (mut loose, mut rings) = (Vec::from_iter(ways.iter().filter(|way| way.len() > 1)), Vec::new());
    while let Some(first) = loose.pop() {
        let mut ring = first.to_vec();
        while ring.first() != ring.last() {
            let end = ring.pop()?;
            let next = loose.swap_remove(loose.iter().position(|way| way[0] == end || way.ends_with(&[end]))?);
            if next[0] == end { ring.extend(*next) } else { ring.extend(next.iter().rev()) }
        }
        rings.push(ring);
    }
    Some(rings)
}

/// What lies within an odd number of rings, so their roles need not be right.
fn even_odd(mut rings: Vec<LineString>) -> MultiPolygon {
    let Some(first) = rings.pop() else { return MultiPolygon::empty() };
    // The overlay rounds its result, which then must not depend on where on the globe it lies.
    let origin = point(first.0[0]);
    let local = Polygon::new(first, rings).map_coords(|corner| coord((point(corner) - origin) * 1e5));
    local.union(&MultiPolygon::empty()).map_coords(|corner| coord(origin + point(corner) / 1e5))
}
