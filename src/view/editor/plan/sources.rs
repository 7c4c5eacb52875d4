//! The plan files that a scenario's areas name, read for the editor to draw.

use std::sync::Arc;

use geo::Polygon;
use toml::Value;

use super::shape::{Polyline, Shape};
use crate::error::Diagnostics;
use crate::import::{self, Fate, Projection, Role, wkt};
use crate::limits;
use crate::scenario::{Entry, Home, Label, Labelled, Node, PLAN_FILE, PlanFile};
use crate::text;

/// The roles that a layer can be given, as `layers` names them.
pub const LAYER_ROLES: [&str; 6] = ["walkable", "walls", "obstacles", "doors", "exits", "starts"];

/// The areas that must be read from files or be projected.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Wanted {
    pub crs: Option<String>,
    /// Each is a table with the keys of a plan file, or WKT with an SRID, and comes with whether it is a floor's ground.
    pub areas: Vec<(Value, bool)>,
}

impl Wanted {
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.areas.iter().filter_map(|(area, _)| area.get("file")?.as_str())
    }
}

/// A layer of a DXF that holds lines.
pub struct Layer {
    pub name: String,
    /// The one of [`LAYER_ROLES`] that it is taken for.
    pub role: Option<&'static str>,
    /// The role that its name gives it, if it has that only until `layers` names other layers for the role.
    pub custom: Option<&'static str>,
}

pub struct Source {
    pub ground: Arc<Shape>,
    /// What the file draws and the ground does not show, such as doors and furniture.
    pub linework: Shape,
    pub layers: Vec<Layer>,
    pub exits: Vec<Polygon>,
    pub starts: Vec<Polygon>,
}

#[derive(Default)]
pub struct Sources(Vec<(Value, Arc<Source>)>);

fn role_name(fate: Fate) -> Option<&'static str> {
    let Fate::Taken(taken) = fate else { return None };
    LAYER_ROLES.into_iter().find(|&role| role == taken || (role, taken) == ("walkable", "ground"))
}

impl Sources {
    /// Faults are passed over, since checking reports them.
    pub fn read(wanted: &Wanted, home: &Home) -> Self {
        let label = Label::blank();
        let crs = wanted.crs.clone().map(|value| Labelled { value, label: label.clone() });
        let Ok(mut projection) = Projection::new(crs.as_ref()) else { return Self::default() };
        let mut read = |(area, is_ground): &(Value, bool)| {
            let diagnostics = Diagnostics::default();
            if let Some(text) = area.as_str() {
                return wkt::project_inline(text, &label, &mut projection, &diagnostics).ok().map(Source::bare);
            }
            let node = Node::parse_value(&area.to_string(), &label.place);
            let file = Entry::root(&node, &PLAN_FILE, &diagnostics)
                .table(|table| PlanFile::read(&table.get("file")?, table))?;
            Some(Source::of_file(&PlanFile { is_ground: *is_ground, ..file }, home, &label, &mut projection))
        };
        Self(wanted.areas.iter().filter_map(|area| Some((area.0.clone(), read(area)?.into()))).collect())
    }

    /// While a file is read again with other options, this is what it gave before.
    pub fn get(&self, area: &Value) -> Option<Arc<Source>> {
        let is_same_part =
            |known: &Value| area.is_table() && ["file", "box"].iter().all(|key| known.get(key) == area.get(key));
        let exact = self.0.iter().find(|(known, _)| known == area);
        exact.or_else(|| self.0.iter().find(|(known, _)| is_same_part(known))).map(|(_, source)| source.clone())
    }
}

impl Source {
    fn bare(ground: Vec<Polygon>) -> Self {
        let (ground, linework) = (Shape::united(ground).into(), Shape::of_lines(Vec::new()));
        Self { ground, linework, layers: Vec::new(), exits: Vec::new(), starts: Vec::new() }
    }

    fn of_file(file: &PlanFile, home: &Home, label: &Label, projection: &mut Projection) -> Self {
        let plan = import::Plan::read(file, home, label, projection).ok();
        let fates = Vec::from_iter(plan.iter().flat_map(|plan| plan.drawing.inventory.contents("")));
        // The layers are read by themselves, since the remedy for a plan that is refused is often to give them roles.
        let path = home.join(&file.name);
        let bytes = (file.extension() == "dxf")
            .then(|| text::read_bytes(text::open_unpacked(&path), &path, &label.place, limits::FILE_BYTES));
        let layer = |(name, usual): (String, Option<Role>)| {
            let title = import::layer_title(&name);
            let role = fates.iter().filter(|content| content.name == title).find_map(|content| role_name(content.fate));
            Layer { name, role, custom: usual.and_then(|usual| role_name(usual.taken())) }
        };
        let layers = bytes
            .and_then(|bytes| import::drawn_layers(&bytes.ok()?, label).ok())
            .into_iter()
            .flatten()
            .map(layer)
            .collect();
        let Some(import::Plan { drawing, ground, .. }) = plan else { return Self { layers, ..Self::bare(Vec::new()) } };

        let ignored = Vec::from_iter(
            file.layers
                .iter()
                .flat_map(|roles| roles.last())
                .flatten()
                .map(|name| text::folded(&import::layer_title(name))),
        );
        let left_out = drawing.left_out.iter().filter(|shape| !ignored.contains(&text::folded(&shape.name)));
        let used = drawing.shapes.iter().filter(|shape| {
            ground.is_err() || !(shape.role.is_wall() || matches!(shape.role, Role::Walkable | Role::Obstacle))
        });
        let lines =
            used.chain(left_out).flat_map(import::Shape::lines).filter(|line| drawing.is_linework && line.0.len() > 1);
        let linework = Shape::of_lines(lines.map(Polyline::of).collect());
        let [exits, starts] = [Role::Exit, Role::Start].map(|role| drawing.polygons(role).cloned().collect());
        Self { linework, layers, exits, starts, ..Self::bare(ground.map(|ground| ground.pieces).unwrap_or_default()) }
    }
}
