//! CAD drawings: the lines of their model space, with the blocks put in place, and what each layer stands for.

mod binary;
mod blocks;
mod curves;
mod customs;
mod hatches;
mod layers;
mod model;
mod records;
mod splines;

use geo::{Intersects, Polygon};

use self::blocks::Blocks;
use self::layers::Layers;
pub use self::layers::title as layer_title;
use self::model::Reader;
pub use self::records::FROM_DWG;
use self::records::Record;
use super::{Drawing, Role, fingerprint};
use crate::error::Fault;
use crate::geometry::coord;
use crate::limits;
use crate::scenario::{Batch, Label, PlanFile};

const SURVEY_FOOT: f64 = 1200.0 / 3937.0;
/// The metres in each value of `$INSUNITS` from 1 on.
#[rustfmt::skip]
const UNITS: [f64; 24] = [
    0.0254, 0.3048, 1609.344, 0.001, 0.01, 1.0, 1e3, 2.54e-8, 2.54e-5, 0.9144, 1e-10, 1e-9, 1e-6, 0.1, 10.0, 100.0, 1e9,
    1.495_978_707e11, 9.460_730_472_580_8e15, 3.085_677_581_491_367e16,
    SURVEY_FOOT, SURVEY_FOOT / 12.0, SURVEY_FOOT * 3.0, SURVEY_FOOT * 5280.0,
];
/// The kinds of entity that have no bearing on where people can walk.
#[rustfmt::skip]
const ANNOTATIONS: [&str; 20] = [
    "TEXT", "MTEXT", "DIMENSION", "ARC_DIMENSION", "LEADER", "MULTILEADER", "MLEADER", "TOLERANCE", "ACAD_TABLE", "POINT",
    "ATTRIB", "ATTDEF", "IMAGE", "OLE2FRAME", "WIPEOUT", "VIEWPORT", "XLINE", "RAY", "VERTEX", "SEQEND",
];
/// How far a straight piece may stray from the curve that it replaces, in m.
const SLACK_M: f64 = 0.01;

fn section<'a, 'b>(records: &'a [Record<'b>], name: &str) -> &'a [Record<'b>] {
    let mut sections = records.split(|record| record.kind == "ENDSEC");
    sections.find(|section| section.first().is_some_and(|first| first.text(2) == Some(name))).unwrap_or_default()
}

/// The names of the layers that hold lines. Each comes with the role that it has by custom, if it would lose that once
/// `layers` names others for the role.
#[cfg(feature = "view")]
pub fn drawn_layers(bytes: &[u8], label: &Label) -> Result<Vec<(String, Option<Role>)>, Fault> {
    let (text, has_lines) = records::decode(bytes, label)?;
    let records = records::records(&text, has_lines, label)?;
    let blocks = Blocks::new(section(&records, "BLOCKS"), section(&records, "OBJECTS"));
    let usual = |name: &str| if let customs::Custom::Usual(role) = customs::custom(name) { Some(role) } else { None };
    let drawn = blocks.layers_drawn(section(&records, "ENTITIES").get(1..).unwrap_or_default());
    Ok(drawn.into_iter().map(|name| (name.into(), usual(name))).collect())
}

pub fn parse(bytes: &[u8], file: &PlanFile, label: &Label) -> Result<Drawing, Fault> {
    let (text, has_lines) = records::decode(bytes, label)?;
    let records = records::records(&text, has_lines, label)?;
    let section = |name| section(&records, name);
    let header = section("HEADER").iter().flat_map(|record| record.groups.array_windows());
    let units = header.filter(|[name, _]| name.1 == "$INSUNITS").find_map(|[_, value]| value.1.parse().ok());
    let unit_m = units.and_then(|code: usize| UNITS.get(code.checked_sub(1)?)).copied();
    let (blocks, entities) =
        (Blocks::new(section("BLOCKS"), section("OBJECTS")), section("ENTITIES").get(1..).unwrap_or_default());
    let layers = Layers::choose(&blocks.layers_drawn(entities), section("TABLES"), file, label)?;

    let drawing = Drawing {
        unit_m,
        is_linework: true,
        outdoors: layers.outdoors,
        fingerprint: fingerprint(bytes),
        ..Drawing::default()
    };
    let slack = SLACK_M / file.unit_m.or(unit_m).unwrap_or(1.0);
    let mut reader = Reader {
        label,
        blocks: &blocks,
        layers: &layers,
        slack,
        drawing,
        counts: Vec::new(),
        spent: Default::default(),
    };
    reader.read(entities, &Default::default())?;
    let Reader { mut drawing, counts, .. } = reader;
    for shape in drawing.shapes.iter_mut().filter(|shape| shape.role == Role::Start).take(limits::ITEMS) {
        let area = Polygon::new(shape.lines()[0].clone(), Vec::new());
        let count = counts.iter().find(|(spot, _)| area.intersects(&coord(*spot)));
        shape.people.batches = count.map(|&(_, count)| vec![Batch { span_s: [0.0; 2], count }]);
    }
    Ok(drawing)
}
