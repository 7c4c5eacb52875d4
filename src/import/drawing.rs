//! What any plan file holds: shapes, each with what it stands for.

use geo::{CoordsIter, Geometry, LineString, MapCoordsInPlace, Polygon};
use glam::DVec2;

use super::inventory::{Fate, Inventory};
use crate::error::{Fault, Place, excerpt, suggest};
use crate::geometry::{Rectangle, Segment, coord, point};
use crate::scenario::{Batch, Label};
pub use crate::site::wkt::Form;
use crate::site::wkt::{forms, has_no_area};
use crate::text::folded;

pub const NOT_CHOSEN: Fate = Fate::LeftOut("`where` does not choose them");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Walkable,
    Obstacle,
    /// Lines that are walls, whether or not they close.
    Wall,
    /// The lines of windows and glass walls. They are walls, and a swing arc among them is a window's, not a door's.
    Glazing,
    /// Lines that are walls, and are solid wherever they close.
    Column,
    /// The filled body of a wall.
    Solid,
    /// A leaf, a swing or a frame, which blocks nothing.
    Door,
    Exit,
    Start,
    /// One person, who stands at the shape's only point.
    Person,
    Waypoint,
    /// A line that joins a start area to the exit that its people take.
    Journey,
    /// The outline of stairs that lie within one floor, as Vadere draws them.
    Steps,
    /// A text that names a storey, and stands at the shape's only point.
    Title,
    /// A shape that is not used, and is only shown in the picture of the plan.
    Other,
}

impl Role {
    pub fn is_wall(self) -> bool {
        matches!(self, Self::Wall | Self::Glazing | Self::Column | Self::Solid)
    }

    pub fn taken(self) -> Fate {
        Fate::Taken(match self {
            Self::Walkable => "ground",
            Self::Obstacle => "obstacles",
            Self::Wall | Self::Glazing | Self::Column | Self::Solid => "walls",
            Self::Door => "doors",
            Self::Exit => "exits",
            Self::Start | Self::Person => "starts",
            Self::Waypoint => "places",
            Self::Journey => "journeys",
            Self::Steps => "slow zones",
            Self::Title | Self::Other => "nothing",
        })
    }
}

#[derive(Debug, Clone)]
pub struct Shape {
    pub form: Form,
    pub role: Role,
    /// Where the shape is written in the file, for messages.
    pub place: Place,
    /// The shape's name in the file, which may be empty. Shapes of one name and role belong together.
    pub name: String,
    /// Whether the shape is part of a CAD block, such as the symbol of a drain.
    pub is_symbol: bool,
    /// The z of one of the shape's points, in the file's unit.
    pub z: f64,
    pub people: People,
}

/// What a file says of the people who start at a shape or come to it.
#[derive(Debug, Clone, Default)]
pub struct People {
    /// How many people start here, and when. `None` if the file does not say.
    pub batches: Option<Vec<Batch>>,
    /// The names of the shapes that these people visit, in order.
    pub targets: Vec<String>,
    /// The mean and the standard deviation of the time that people wait here, in s.
    pub wait_s: Option<[f64; 2]>,
}

/// Whether the outline of the ground takes in open air around a building.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Outdoors {
    #[default]
    No,
    Perhaps,
    Yes,
}

#[derive(Debug, Clone, Default)]
pub struct Drawing {
    pub shapes: Vec<Shape>,
    /// The shapes that are not used, each named after its entry in the inventory, and the titles of storeys.
    pub left_out: Vec<Shape>,
    /// The texts that may name a room or mark stairs. Each is a shape's name, and stands at its only point.
    pub labels: Vec<Shape>,
    pub inventory: Inventory,
    /// The length of the file's unit in m, if the file states it.
    pub unit_m: Option<f64>,
    /// The coordinate system that the file names, if any.
    pub crs: Option<String>,
    /// Whether this is CAD linework, where outlines may be in pieces and an outline within another is a hole.
    pub is_linework: bool,
    /// Whether the file may hold open lines, which are then taken for the centre lines of paths.
    pub takes_lines: bool,
    pub outdoors: Outdoors,
    /// The part of the drawing that the scenario's `box` takes.
    pub window: Option<Polygon>,
    /// Text that identifies the file's contents, for the hash of a run's inputs.
    pub fingerprint: String,
}

impl Shape {
    pub fn new(form: Form, role: Role, place: &Place) -> Self {
        Self {
            form,
            role,
            place: place.clone(),
            name: String::new(),
            is_symbol: false,
            z: 0.0,
            people: People::default(),
        }
    }

    pub fn at(spot: DVec2, role: Role, place: &Place) -> Self {
        Self::new(Form::Line(vec![coord(spot)].into()), role, place)
    }

    pub fn lines(&self) -> Vec<&LineString> {
        match &self.form {
            Form::Polygon(polygon) => std::iter::once(polygon.exterior()).chain(polygon.interiors()).collect(),
            Form::Line(line) => vec![line],
        }
    }

    pub fn points(&self) -> impl Iterator<Item = DVec2> {
        self.lines().into_iter().flat_map(LineString::coords_iter).map(point)
    }

    /// The straight segments of all the shape's lines.
    pub fn pieces(&self) -> impl Iterator<Item = Segment> {
        self.lines().into_iter().flat_map(pieces)
    }

    pub fn bounds(&self) -> Rectangle {
        Rectangle::around(self.points())
    }
}

/// The straight segments of a line, without those of zero length.
pub fn pieces(line: &LineString) -> impl Iterator<Item = Segment> {
    line.lines().filter(|line| line.start != line.end).map(Segment::from)
}

impl Drawing {
    /// Adds the shapes of a geometry. Points are left out. Lines may be walls, so they are refused unless they are
    /// journeys or centre lines.
    pub fn add(&mut self, geometry: Geometry, role: Role, label: &Label) -> Result<(), Fault> {
        for shape in forms(geometry).into_iter().map(|form| Shape::new(form, role, &label.place)) {
            let name = match (&shape.form, &shape.lines()[0].0[..]) {
                (_, []) => continue,
                (Form::Polygon(_), _) => "polygons",
                (_, [_]) => {
                    self.leave_out(
                        shape.lines()[0].clone().into(),
                        "points",
                        Fate::LeftOut("they have no area"),
                        label,
                    );
                    continue;
                }
                _ if role == Role::Journey || self.takes_lines => "lines",
                (_, [start, ..]) => return Err(has_no_area(*start, label)),
            };
            self.inventory.add(name, 1, role.taken());
            self.shapes.push(shape);
        }
        Ok(())
    }

    /// Sets the z of the shapes from the index `first` on.
    pub fn lift(&mut self, first: usize, z: f64) {
        self.shapes[first..].iter_mut().for_each(|shape| shape.z = z);
    }

    pub fn leave_out(&mut self, geometry: Geometry, name: &str, fate: Fate, label: &Label) {
        self.inventory.add(name, 1, fate);
        let shape = |form| Shape { name: name.into(), ..Shape::new(form, Role::Other, &label.place) };
        self.left_out.extend(forms(geometry).into_iter().map(shape));
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().filter(move |shape| shape.role == role)
    }

    pub fn polygons(&self, role: Role) -> impl Iterator<Item = &Polygon> {
        self.with_role(role)
            .filter_map(|shape| if let Form::Polygon(polygon) = &shape.form { Some(polygon) } else { None })
    }

    pub fn bounds(&self) -> Rectangle {
        Rectangle::around(self.shapes.iter().flat_map(Shape::points))
    }

    pub fn move_points(&mut self, change: impl Fn(DVec2) -> DVec2) {
        let change = |vertex| coord(change(point(vertex)));
        for shape in self.shapes.iter_mut().chain(&mut self.left_out).chain(&mut self.labels) {
            match &mut shape.form {
                Form::Polygon(polygon) => polygon.map_coords_in_place(change),
                Form::Line(line) => line.map_coords_in_place(change),
            }
        }
        self.window.iter_mut().for_each(|window| window.map_coords_in_place(change));
    }
}

/// The properties of one GIS feature (a geometry with attributes), as pairs of key and value.
pub type Properties = Vec<(String, String)>;

/// For each GIS feature, whether its properties match a scenario's `where` filter. Letter case is ignored, and numbers
/// are compared by value.
pub fn select(features: &[Properties], filter: &[(String, Vec<String>)], label: &Label) -> Result<Vec<bool>, Fault> {
    let is_alike = |a: &str, b: &str| folded(a) == folded(b) || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a));
    fn distinct<'a>(texts: impl Iterator<Item = &'a String>) -> Vec<String> {
        texts.map(|text| excerpt(text)).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
    let mut passes = vec![true; features.len()];
    for (property, wanted) in filter {
        let values = features
            .iter()
            .map(|feature| feature.iter().find(|(key, _)| is_alike(key, property)).map(|(_, value)| value));
        let values: Vec<_> = values.collect();
        if values.iter().all(Option::is_none) {
            let known = distinct(features.iter().flatten().map(|(key, _)| key));
            return Err(label.fault(format!("has no property `{}`", excerpt(property)), suggest(property, &known)));
        }
        if let Some(absent) = wanted.iter().find(|wanted| !values.iter().flatten().any(|value| is_alike(value, wanted)))
        {
            let problem = format!("has nothing whose `{}` is \"{}\"", excerpt(property), excerpt(absent));
            return Err(label.fault(problem, suggest(absent, &distinct(values.iter().flatten().copied()))));
        }
        for (passes, value) in passes.iter_mut().zip(values) {
            *passes &= value.is_some_and(|value| wanted.iter().any(|wanted| is_alike(value, wanted)));
        }
    }
    Ok(passes)
}
