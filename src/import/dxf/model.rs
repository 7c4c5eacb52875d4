//! The walk through a drawing's model space, which puts blocks in place and makes a shape of each entity.

use geo::{BooleanOps, ConvexHull, LineString, MultiLineString, MultiPolygon, Polygon};
use glam::{DAffine2, DVec2};

use super::ANNOTATIONS;
use super::blocks::{Blocks, copies};
use super::curves::{self, Figure};
use super::customs::{Custom, custom};
use super::layers::{HIDDEN, Layer, Layers};
use super::records::Record;
use crate::error::{Fault, Place, excerpt};
use crate::geometry::coord;
use crate::import::{Drawing, Fate, Role, Shape, check_coordinates, storeys};
use crate::limits;
use crate::scenario::Label;
use crate::site::outline;
use crate::site::wkt::Form;

const DEEPEST_BLOCK: usize = 16;
/// The most DXF values that are read from one drawing, counting a block's values again for each copy. Only repeated or
/// nested blocks can reach this limit.
const MOST_VALUES: usize = 30_000_000;
/// An entity counts as drawn upright, and not in plan, if the z of its unit normal is smaller than this.
const UPRIGHT: f64 = 0.1;
/// A text of so many bytes is a note, and no room's name.
const LONGEST_LABEL: usize = 100;
const UNREAD: Fate = Fate::Missed { why: "this kind is not read", remedy: "if it matters, explode it into lines" };
const EDGE_ON: Fate =
    Fate::Missed { why: "it is drawn upright, not in plan", remedy: "if it matters, draw it in plan" };
const ELSEWHERE: Fate = Fate::Missed {
    why: "its lines are not in this file",
    remedy: "if it matters, bind it in the CAD program and save again",
};

pub struct Reader<'a> {
    pub label: &'a Label,
    pub blocks: &'a Blocks<'a>,
    pub layers: &'a Layers,
    /// How far a straight piece may stray from the curve that it replaces, in the drawing's unit.
    pub slack: f64,
    pub drawing: Drawing,
    /// The head counts from JuPedSim's `number=` texts, each with the position of its text.
    pub counts: Vec<(DVec2, u32)>,
    pub spent: Spent,
}

#[derive(Default)]
pub struct Spent {
    values: usize,
    vertices: usize,
    /// The number of vertices of the shapes that are left out of the plan, and only shown in its picture.
    vertices_shown: usize,
}

/// What an entity inherits from the blocks that it is nested in.
#[derive(Clone, Default)]
pub struct Setting<'a> {
    transform: DAffine2,
    /// The layer that the block is inserted on, which its entities on layer 0 take as their own.
    layer: Option<&'a Layer>,
    /// The frozen layer that an enclosing block is inserted on, if any. It hides the entity, whatever its own layer.
    frozen: Option<&'a Layer>,
    /// Whether one of the enclosing blocks has the name of a door.
    is_door: bool,
    z: f64,
    clips: Vec<Polygon>,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn read(&mut self, entities: &'a [Record<'a>], setting: &Setting<'a>) -> Result<(), Fault> {
        for run in entities.chunk_by(|_, next| ["VERTEX", "SEQEND"].contains(&next.kind)) {
            let (entity, place) = (&run[0], Place { line: run[0].line, ..self.label.place.clone() });
            self.spent.values += run.iter().map(|record| 1 + record.groups.len()).sum::<usize>();
            if self.spent.values > MOST_VALUES
                || self.spent.vertices > limits::VERTICES
                || setting.depth > DEEPEST_BLOCK
            {
                let problem =
                    format!("the plan has over {} vertices, or blocks that hold themselves", limits::VERTICES);
                return Err(place.fault(problem, "purge it of all but walls, doors and exits"));
            }
            let own = entity.text(8).unwrap_or("0");
            let layer = setting.layer.filter(|_| own == "0").or_else(|| self.layers.get(own));
            let inventory = &mut self.drawing.inventory;
            match (entity.kind, layer) {
                _ if entity.number(67, 0.0) == 1.0 => {
                    inventory.add("paper space", 1, Fate::LeftOut("it is no part of the model"))
                }
                _ if entity.number(60, 0.0) == 1.0 => {
                    inventory.add("invisible entities", 1, Fate::LeftOut("they are not drawn"))
                }
                ("INSERT", _) => self.insert(entity, layer, setting)?,
                (kind, Some(layer)) if !ANNOTATIONS.contains(&kind) => self.draw(run, layer, setting, &place)?,
                _ => self.annotate(entity, layer, setting, &place),
            }
        }
        Ok(())
    }

    fn annotate(&mut self, entity: &Record<'_>, layer: Option<&Layer>, setting: &Setting<'_>, place: &Place) {
        self.drawing.inventory.add("texts, dimensions, points and images", 1, Fate::LeftOut("it is annotation"));
        let is_shown = setting.frozen.is_none() && layer.is_none_or(|layer| layer.role != Err(HIDDEN));
        let Some(text) = entity.text(1).filter(|_| is_shown && ["TEXT", "MTEXT", "ATTRIB"].contains(&entity.kind))
        else {
            return;
        };
        let spot = (setting.transform * curves::plane(entity)).transform_point2(entity.point(10));
        let digits =
            text.split_once("number=").and_then(|(_, rest)| rest.split(|letter: char| !letter.is_ascii_digit()).next());
        let count = digits.and_then(|digits| digits.parse().ok()).filter(|_| self.counts.len() < limits::ITEMS);
        self.counts.extend(count.map(|count| (spot, count)));
        // Formatting codes in a multiline text end in a semicolon.
        let name = text.rsplit(';').next().unwrap_or(text).replace("%%U", "").replace(['{', '}'], "");
        if self.spent.vertices_shown < limits::VERTICES && storeys::level(&name).is_some() {
            self.spent.vertices_shown += 1 + name.len();
            self.drawing.left_out.push(Shape { name: name.trim().into(), ..Shape::at(spot, Role::Title, place) });
        } else if self.drawing.labels.len() < limits::ITEMS && name.len() < LONGEST_LABEL {
            // In a multiline text, `\P` begins a new line.
            let name = name.replace("\\P", " ").trim().into();
            self.drawing.labels.push(Shape { name, ..Shape::at(spot, Role::Other, place) });
        }
    }

    fn insert(&mut self, entity: &Record<'_>, layer: Option<&'a Layer>, setting: &Setting<'a>) -> Result<(), Fault> {
        let (name, blocks) = (entity.text(2).unwrap_or_default(), self.blocks);
        let frozen = setting.frozen.or(layer.filter(|layer| layer.is_frozen));
        let block = match blocks.of(entity) {
            Some(block) if block.path.is_none() && !block.body.is_empty() && entity.normal().z.abs() >= UPRIGHT => {
                block
            }
            other => {
                let (title, fate) = match other.map(|block| (block.path, block.body)) {
                    None => (format!("the missing block \"{}\"", excerpt(name)), ELSEWHERE),
                    Some((Some(path), _)) => (format!("the external reference \"{}\"", excerpt(path)), ELSEWHERE),
                    Some((_, [])) => ("empty blocks".into(), Fate::LeftOut("they hold nothing")),
                    Some(_) => (format!("the block \"{}\"", excerpt(name)), EDGE_ON),
                };
                let excuse = layer.and_then(|layer| layer.role.err()).filter(|fate| matches!(fate, Fate::LeftOut(_)));
                self.drawing.inventory.add(title, 1, excuse.unwrap_or(fate));
                return Ok(());
            }
        };
        let is_door = setting.is_door || custom(name) == Custom::Fitting(Role::Door);
        let (z, depth) = (setting.z + entity.z(), setting.depth + 1);
        for copy in copies(entity, block.base) {
            let transform = setting.transform * entity.plane() * copy;
            let mut clips = setting.clips.clone();
            if let Some(clip) = blocks.clip_of(entity) {
                clips.push(Polygon::new(self.placed(clip, transform)?, Vec::new()));
            }
            self.spent.values += clips.iter().map(|clip| clip.exterior().0.len()).sum::<usize>();
            self.read(block.body, &Setting { transform, layer, frozen, is_door, z, clips, depth })?;
        }
        Ok(())
    }

    fn placed(&self, points: &[DVec2], transform: DAffine2) -> Result<LineString, Fault> {
        let points = points.iter().map(|&point| transform.transform_point2(point));
        check_coordinates(points.clone(), self.label).map(|()| points.map(coord).collect())
    }

    fn draw(&mut self, run: &[Record<'_>], layer: &Layer, setting: &Setting<'_>, place: &Place) -> Result<(), Fault> {
        let (entity, layer) = (&run[0], setting.frozen.filter(|_| layer.role.is_ok()).unwrap_or(layer));
        let transform = setting.transform * curves::plane(entity);
        let slack = self.slack / setting.transform.matrix2.determinant().abs().sqrt();
        let vertices = &run[1..run.len() - usize::from(run.len() > 1 && run[run.len() - 1].kind == "SEQEND")];
        let is_wanted = layer.role.is_ok() || self.spent.vertices_shown < limits::VERTICES;
        let figure = if is_wanted { curves::figure(entity, vertices, slack) } else { None };
        let is_edge_on = entity.kind != "LINE" && entity.normal().z.abs() < UPRIGHT;
        let of_kind = || format!("{} on {}", excerpt(entity.kind), layer.title);
        let (name, role) = match layer.role {
            Ok(_) if figure.is_none() => (of_kind(), Err(UNREAD)),
            Ok(_) if is_edge_on => (of_kind(), Err(EDGE_ON)),
            Ok(Role::Glazing) if setting.is_door => (layer.title.clone(), Ok(Role::Wall)),
            role => (layer.title.clone(), role),
        };
        self.drawing.inventory.add(&name, 1, role.map_or_else(|fate| fate, Role::taken));
        let Some(figure) = figure else { return Ok(()) };
        let size = figure.line.len() + 4 * figure.bands.len() + figure.rings.iter().map(Vec::len).sum::<usize>();
        let z = setting.z + entity.z();
        let shape = |form, role| Shape { is_symbol: setting.depth > 0, z, ..Shape::new(form, role, place) };
        let Ok(role) = role else {
            self.spent.vertices_shown += size;
            let lines = figure.rings.iter().chain([&figure.line]).filter_map(|line| self.placed(line, transform).ok());
            let lines = Vec::from_iter(lines.filter(|line| !line.0.is_empty()));
            self.drawing.left_out.extend(
                lines.into_iter().map(|line| Shape { name: name.clone(), ..shape(Form::Line(line), Role::Other) }),
            );
            return Ok(());
        };
        self.spent.vertices += size;
        let mut forms = self.forms(&figure, role, transform)?;
        for clip in &setting.clips {
            self.spent.values += clip.exterior().0.len();
            forms = forms
                .into_iter()
                .flat_map(|(form, role)| clipped(form, role, clip).map(move |form| (form, role)))
                .collect();
        }
        self.drawing.shapes.extend(forms.into_iter().map(|(form, role)| shape(form, role)));
        Ok(())
    }

    /// The lines and polygons that an entity draws, each with its role. Filled areas on a layer of walls are solid. So
    /// is the strip that a wide polyline covers, unless the polyline marks an area such as an exit.
    fn forms(&self, figure: &Figure, role: Role, transform: DAffine2) -> Result<Vec<(Form, Role)>, Fault> {
        let is_closed = figure.line.len() > 3 && figure.line.first() == figure.line.last();
        let is_mark = matches!(role, Role::Exit | Role::Start | Role::Waypoint);
        let (keeps_line, width) = match role {
            _ if figure.bands.is_empty() => (true, None),
            Role::Door | Role::Journey => (true, None),
            Role::Walkable => (true, Some(Role::Obstacle)),
            Role::Wall | Role::Glazing => (false, Some(Role::Solid)),
            Role::Column => (is_closed, Some(Role::Solid)),
            _ => (is_closed, (!is_closed || !is_mark).then_some(role)),
        };
        let lines = if keeps_line { std::slice::from_ref(&figure.line) } else { &figure.thin };
        let mut forms = Vec::new();
        for line in lines.iter().filter(|line| line.len() > 1) {
            forms.push((Form::Line(self.placed(line, transform)?), role));
        }
        if let Some(role) = width {
            let bands = figure.bands.iter().map(|band| Ok(self.placed(band, transform)?.convex_hull()));
            let bands = bands.collect::<Result<Vec<_>, Fault>>()?;
            outline::check_crossings(&bands, self.label)?;
            forms.extend(outline::union(bands).into_iter().map(|body| (Form::Polygon(body), role)));
        }
        let rings = figure.rings.iter().filter(|ring| ring.len() > 2).map(|ring| self.placed(ring, transform));
        let mut rings = rings.collect::<Result<Vec<_>, _>>()?;
        if let Some(last) = rings.pop() {
            let (tangle, role) = (Polygon::new(last, rings), if role.is_wall() { Role::Solid } else { role });
            outline::check_crossings([&tangle], self.label)?;
            forms.extend(tangle.union(&MultiPolygon::empty()).into_iter().map(|filled| (Form::Polygon(filled), role)));
        }
        Ok(forms)
    }
}

/// The parts of a shape within a block's clipping outline. An outline that stands for an area stays closed.
fn clipped(form: Form, role: Role, clip: &Polygon) -> impl Iterator<Item = Form> + use<> {
    let (areas, lines) = match form {
        Form::Polygon(polygon) => (polygon.intersection(clip).0, Vec::new()),
        Form::Line(line) if line.is_closed() && !matches!(role, Role::Wall | Role::Glazing | Role::Journey) => {
            (Polygon::new(line, Vec::new()).intersection(clip).0, Vec::new())
        }
        Form::Line(line) => (Vec::new(), clip.clip(&MultiLineString(vec![line]), false).0),
    };
    areas.into_iter().map(Form::Polygon).chain(lines.into_iter().map(Form::Line))
}
