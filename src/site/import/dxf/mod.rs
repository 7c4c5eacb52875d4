//! CAD drawings: the lines of their model space, with the blocks put in place, and what each layer stands for.

mod curves;
mod records;

use std::collections::{BTreeMap, BTreeSet};

use geo::{Intersects, Polygon};
use glam::{DAffine2, DVec2};
use rustc_hash::{FxHashMap, FxHashSet};

use self::records::Record;
use super::drawing::select;
use super::{Drawing, Form, Note, Role, Shape, fingerprint};
use crate::error::{Fault, excerpt, suggest};
use crate::limits;
use crate::scenario::{Label, PlanFile};
use crate::site::geometry::coord;
use crate::text::folded;

/// What JuPedSim's converter looks for in a layer's name.
const KEYWORDS: [(&str, Role); 6] = [
    ("walkablearea", Role::Walkable),
    ("obstacles", Role::Obstacle),
    ("exits", Role::Exit),
    ("distributions", Role::Start),
    ("waypoints", Role::Waypoint),
    ("journeys", Role::Journey),
];
/// In the order of the keys of `layers`.
const NAMED_ROLES: [Role; 5] = [Role::Walkable, Role::Obstacle, Role::Wall, Role::Exit, Role::Start];
/// The metres in each value of `$INSUNITS` that a plan may have.
const UNITS: [(u32, f64); 8] =
    [(1, 0.0254), (2, 0.3048), (4, 0.001), (5, 0.01), (6, 1.0), (10, 0.9144), (14, 0.1), (21, 1200.0 / 3937.0)];
/// These have no bearing on where people can walk.
const ANNOTATIONS: [&str; 12] = [
    "TEXT",
    "MTEXT",
    "DIMENSION",
    "LEADER",
    "MULTILEADER",
    "POINT",
    "ATTRIB",
    "ATTDEF",
    "IMAGE",
    "VIEWPORT",
    "VERTEX",
    "SEQEND",
];
/// How far a piece may stray from its arc, in m.
const SLACK_M: f64 = 0.01;
const DEEPEST_BLOCK: usize = 16;
/// Blocks of blocks multiply. This many values are read in all, which is more than a file holds.
const MOST_VALUES: usize = 30_000_000;

/// What a layer's role is found by.
type Layers = FxHashMap<String, Role>;

struct Reader<'a> {
    label: &'a Label,
    blocks: FxHashMap<String, (DVec2, &'a [Record<'a>])>,
    hidden: FxHashSet<String>,
    layers: Layers,
    slack: f64,
    shapes: Vec<Shape>,
    /// The head counts that JuPedSim's texts give, each with its place.
    counts: Vec<(DVec2, u32)>,
    /// The first line and the number of each kind that is not read.
    unread: BTreeMap<&'a str, (usize, u32)>,
    values: usize,
    vertices: usize,
}

pub fn parse(bytes: &[u8], file: &PlanFile, label: &Label, notes: &mut Vec<Note>) -> Result<Drawing, Fault> {
    let text = records::decode(bytes);
    let records = records::records(&text, label)?;
    let section = |name: &str| {
        let mut sections = records.split(|record| record.kind == "ENDSEC");
        sections.find(|section| section.first().is_some_and(|first| first.text(2) == Some(name))).unwrap_or_default()
    };
    let header = section("HEADER").iter().flat_map(|record| record.groups.array_windows());
    let units = header.filter(|[name, _]| name.1 == "$INSUNITS").find_map(|[_, value]| value.1.parse().ok());
    let unit_m = UNITS.iter().find(|(code, _)| Some(*code) == units).map(|&(_, metres)| metres);
    // Off, or frozen.
    let hidden = section("TABLES")
        .iter()
        .filter(|entry| entry.kind == "LAYER" && (entry.number(62, 0.0) < 0.0 || entry.has_flag(1)));
    let mut hidden: FxHashSet<_> = hidden.filter_map(|layer| layer.text(2)).map(folded).collect();
    let blocks = section("BLOCKS").split(|record| record.kind == "ENDBLK").filter_map(|block| {
        let (head, body) = block[block.iter().position(|record| record.kind == "BLOCK")?..].split_first()?;
        Some((head.text(2)?.to_lowercase(), (head.point(10), body)))
    });
    let entities = section("ENTITIES").get(1..).unwrap_or_default();
    let drawn = entities
        .iter()
        .chain(section("BLOCKS"))
        .filter(|record| !ANNOTATIONS.contains(&record.kind) && !["SECTION", "BLOCK", "ENDBLK"].contains(&record.kind));
    let names: BTreeSet<_> = drawn.map(|entity| entity.text(8).unwrap_or("0")).collect();
    let layers = choose_layers(&Vec::from_iter(names), &hidden, file, label)?;
    hidden.retain(|layer| !layers.contains_key(layer));

    let slack = SLACK_M / file.unit_m.or(unit_m).unwrap_or(1.0);
    let (shapes, counts, unread) = Default::default();
    let mut reader = Reader {
        label,
        blocks: blocks.collect(),
        hidden,
        layers,
        slack,
        shapes,
        counts,
        unread,
        values: 0,
        vertices: 0,
    };
    reader.read(entities, DAffine2::IDENTITY, "0", 0)?;
    for (kind, (line, count)) in reader.unread {
        let problem = format!("the plan has {count} of the kind {}, which is not read", excerpt(kind));
        notes.push(label.place.at_line(line).fault(problem, "if they matter, explode them into lines").into());
    }
    for shape in reader.shapes.iter_mut().filter(|shape| shape.role == Role::Start).take(limits::ITEMS) {
        let area = Polygon::new(shape.lines()[0].clone(), Vec::new());
        shape.start.count = reader
            .counts
            .iter()
            .take(limits::ITEMS)
            .find(|(spot, _)| area.intersects(&coord(*spot)))
            .map(|&(_, count)| count);
    }
    Ok(Drawing {
        takes_lines: false,
        shapes: reader.shapes,
        unit_m,
        crs: None,
        is_linework: true,
        fingerprint: fingerprint(bytes),
    })
}

/// Layers that the scenario names count even if they are hidden.
fn choose_layers(names: &[&str], hidden: &FxHashSet<String>, file: &PlanFile, label: &Label) -> Result<Layers, Fault> {
    let lower: Vec<_> = names.iter().map(|name| folded(name)).collect();
    if !file.filter.is_empty() {
        let passes = select(
            &names.iter().map(|&name| vec![("layer".into(), name.into())]).collect::<Vec<_>>(),
            &file.filter,
            label,
        )?;
        return Ok(lower
            .into_iter()
            .zip(passes)
            .filter_map(|(layer, passes)| passes.then_some((layer, Role::Walkable)))
            .collect());
    }
    let shown: Vec<_> = lower.iter().filter(|layer| !hidden.contains(*layer)).collect();
    let holding = |keyword: &'static str, role| {
        shown.iter().filter(move |layer| layer.contains(keyword)).map(move |&layer| (layer.clone(), role))
    };
    let mut layers: Layers = KEYWORDS.into_iter().rev().flat_map(|(keyword, role)| holding(keyword, role)).collect();
    for (given, role) in file.layers.iter().flatten().zip(NAMED_ROLES).filter(|(given, _)| !given.is_empty()) {
        layers.retain(|_, known| *known != role);
        for name in given {
            if !lower.contains(&folded(name)) {
                return Err(label.fault(format!("has nothing on a layer \"{}\"", excerpt(name)), suggest(name, names)));
            }
            layers.insert(folded(name), role);
        }
    }
    let has_ground = |layers: &Layers| layers.values().any(|role| matches!(role, Role::Walkable | Role::Wall));
    if !has_ground(&layers) {
        layers.extend(holding("wall", Role::Wall));
    }
    if let ([only], false) = (&shown[..], has_ground(&layers)) {
        layers.insert((*only).clone(), Role::Walkable);
    }
    if !has_ground(&layers) {
        let remedy = format!(
            "name it, as in layers = {{ walkable = \"floor\" }} or {{ walls = \"A-100\" }}; {}",
            suggest("", names)
        );
        return Err(label.fault("has no layer that is known to hold the ground or the walls", remedy));
    }
    Ok(layers)
}

impl<'a> Reader<'a> {
    /// What a block has on layer 0 goes on the layer that the block is put on.
    fn read(
        &mut self,
        entities: &'a [Record<'a>],
        transform: DAffine2,
        inherited: &str,
        depth: usize,
    ) -> Result<(), Fault> {
        for run in entities.chunk_by(|_, next| next.kind == "VERTEX") {
            let (entity, place) = (&run[0], self.label.place.at_line(run[0].line));
            self.values += run.iter().map(|record| 1 + record.groups.len()).sum::<usize>();
            if self.values > MOST_VALUES || self.vertices > limits::VERTICES || depth > DEEPEST_BLOCK {
                let problem =
                    format!("the plan has over {} vertices, or blocks that hold themselves", limits::VERTICES);
                return Err(place.fault(problem, "purge it of all but walls, doors and exits"));
            }
            let layer = folded(entity.text(8).filter(|&layer| layer != "0").unwrap_or(inherited));
            let is_on_paper = entity.number(67, 0.0) == 1.0;
            if is_on_paper || self.hidden.contains(&layer) {
                continue;
            }
            // What was drawn from below has its x the other way, except where its points are the world's.
            let is_mirrored = entity.number(230, 1.0) < 0.0 && !["LINE", "SPLINE", "ELLIPSE"].contains(&entity.kind);
            let transform = transform * DAffine2::from_scale(DVec2::new(if is_mirrored { -1.0 } else { 1.0 }, 1.0));
            match (entity.kind, self.layers.get(&layer).copied()) {
                ("INSERT", _) => self.insert(entity, transform, &layer, depth)?,
                ("MTEXT" | "TEXT", _) => {
                    let rest = entity.text(1).and_then(|text| text.split_once("number=")).map_or("", |(_, rest)| rest);
                    let count = rest
                        .split(|letter: char| !letter.is_ascii_digit())
                        .next()
                        .and_then(|digits| digits.parse().ok());
                    self.counts.extend(count.map(|count| (transform.transform_point2(entity.point(10)), count)));
                }
                (kind, Some(role)) if !ANNOTATIONS.contains(&kind) => {
                    let slack = self.slack / transform.matrix2.determinant().abs().sqrt();
                    let Some(points) = curves::points(entity, &run[1..], slack) else {
                        self.unread.entry(kind).or_insert((entity.line, 0)).1 += 1;
                        continue;
                    };
                    self.vertices += points.len();
                    let line =
                        Form::Line(points.iter().map(|&point| coord(transform.transform_point2(point))).collect());
                    self.shapes.extend(
                        (points.len() > 1).then(|| Shape { is_symbol: depth > 0, ..Shape::new(line, role, &place) }),
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn insert(&mut self, entity: &'a Record<'a>, transform: DAffine2, layer: &str, depth: usize) -> Result<(), Fault> {
        let Some(&(base, body)) = entity.text(2).and_then(|name| self.blocks.get(&name.to_lowercase())) else {
            self.unread.entry("INSERT of a missing block").or_insert((entity.line, 0)).1 += 1;
            return Ok(());
        };
        let turned =
            transform * DAffine2::from_angle_translation(entity.number(50, 0.0).to_radians(), entity.point(10));
        let scaled = DAffine2::from_scale(DVec2::new(entity.number(41, 1.0), entity.number(42, 1.0)))
            * DAffine2::from_translation(-base);
        let [columns, rows] = [70, 71].map(|code| u64::from((entity.number(code, 1.0) as u16).max(1)));
        for copy in (0..columns * rows).take_while(|_| !body.is_empty()) {
            let offset = DVec2::new(
                (copy % columns) as f64 * entity.number(44, 0.0),
                (copy / columns) as f64 * entity.number(45, 0.0),
            );
            self.read(body, turned * DAffine2::from_translation(offset) * scaled, layer, depth + 1)?;
        }
        Ok(())
    }
}
