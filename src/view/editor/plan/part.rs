//! One geometric value of a scenario, such as an `area`: how it is read, reshaped and written back.

use std::sync::Arc;

use geo::{LineString, MapCoords, Polygon};
use glam::DVec2;
use toml::Value;

use super::shape::{Polyline, Shape};
use crate::geometry::{Rectangle, Segment, coord, point, polygon};
use crate::limits;
use crate::scenario::Label;
use crate::scenario::document::{Address, Edit, as_number, number};
use crate::site::wkt;

/// Points are in the plan's coordinates, in m.
#[derive(Debug, Clone, PartialEq)]
pub enum Form {
    Rectangle(Rectangle),
    Polygons(Vec<Polygon>),
    Point(DVec2),
    /// The `from` and `to` of a table.
    Line([DVec2; 2]),
    /// A line as four numbers, as the edge of a step is written.
    Edge([DVec2; 2]),
    /// An area that comes from a plan file, and is changed there.
    Fixed,
}

/// What a form is reshaped by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grip {
    Corner(usize),
    /// The side after a corner. A rectangle's moves, and a polygon's gets a new corner.
    Side(usize),
}

#[derive(Clone)]
pub struct Part {
    pub address: Address,
    pub form: Form,
    pub shape: Arc<Shape>,
    /// The length of the unit that the value is written in, in m.
    pub unit_m: f64,
}

/// A coordinate as it is written: to the 0.1 mm that a run rounds geometry to.
pub fn tidy(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}

pub fn numbers_value(numbers: impl IntoIterator<Item = f64>) -> Value {
    Value::Array(numbers.into_iter().map(|value| number(tidy(value))).collect())
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    value
        .as_array()?
        .iter()
        .map(|item| as_number(item).filter(|number| number.abs() <= 1e3 * limits::COORDINATE))
        .collect()
}

pub fn read_point(value: &Value) -> Option<DVec2> {
    numbers(value).filter(|numbers| (2..=3).contains(&numbers.len())).map(|numbers| DVec2::from_slice(&numbers))
}

pub fn read_pair(value: &Value) -> Option<[DVec2; 2]> {
    numbers(value)
        .filter(|numbers| numbers.len() == 4)
        .map(|all| [DVec2::from_slice(&all), DVec2::from_slice(&all[2..])])
}

fn open_rings(polygon: &Polygon) -> Vec<Vec<DVec2>> {
    let open = |ring: &LineString| Vec::from_iter(ring.lines().map(|line| point(line.start)));
    std::iter::once(polygon.exterior()).chain(polygon.interiors()).map(open).collect()
}

fn as_wkt(polygons: &[Polygon]) -> String {
    let joined = |parts: Vec<String>| format!("({})", parts.join(", "));
    let ring = |ring: &LineString| joined(ring.coords().map(|at| format!("{} {}", tidy(at.x), tidy(at.y))).collect());
    let rings = |one: &Polygon| joined(std::iter::once(one.exterior()).chain(one.interiors()).map(ring).collect());
    match polygons {
        [one] => format!("POLYGON {}", rings(one)),
        several => format!("MULTIPOLYGON {}", joined(several.iter().map(rings).collect())),
    }
}

impl Form {
    /// Reads a rectangle or WKT.
    pub fn read_area(value: &Value) -> Option<Self> {
        let Some(text) = value.as_str() else { return read_pair(value).map(Rectangle::around).map(Self::Rectangle) };
        let label = Label::blank();
        let polygons = wkt::polygons(text, &label).ok()?;
        crate::site::outline::bounds(&polygons, &label).ok().map(|_| Self::Polygons(polygons))
    }

    /// The plainest form of an area: a rectangle if it is one.
    pub fn of_area(polygons: Vec<Polygon>) -> Self {
        let shape = Shape::of_polygons(polygons);
        let is_rectangle = (shape.bounds.size().element_product() - shape.area_m2()).abs() < 1e-6;
        if is_rectangle { Self::Rectangle(shape.bounds) } else { Self::Polygons(shape.polygons.0) }
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Rectangle(rectangle) => Shape::of_polygons(vec![polygon(rectangle.corners())]),
            Self::Polygons(polygons) => Shape::of_polygons(polygons.clone()),
            Self::Fixed => Shape::of_lines(Vec::new()),
            _ => Shape::of_lines(vec![Polyline::new(self.corners())]),
        }
    }

    pub fn corners(&self) -> Vec<DVec2> {
        match self {
            Self::Rectangle(rectangle) => rectangle.corners().into(),
            Self::Polygons(polygons) => polygons.iter().flat_map(open_rings).flatten().collect(),
            Self::Point(spot) => vec![*spot],
            Self::Line(ends) | Self::Edge(ends) => ends.into(),
            Self::Fixed => Vec::new(),
        }
    }

    pub fn grips(&self) -> Vec<(Grip, DVec2)> {
        let shape = self.shape();
        let sides = shape.lines.iter().flat_map(Polyline::edges).filter(|_| !shape.polygons.0.is_empty());
        let corners = (0..).map(Grip::Corner).zip(self.corners());
        corners.chain((0..).map(Grip::Side).zip(sides.map(Segment::middle))).collect()
    }

    /// The form with each point put through `map`, which must keep a rectangle upright.
    pub fn mapped(&self, map: impl Fn(DVec2) -> DVec2 + Copy) -> Self {
        match self {
            Self::Rectangle(Rectangle { min, max }) => Self::Rectangle(Rectangle::around([*min, *max].map(map))),
            Self::Polygons(all) => {
                Self::Polygons(all.iter().map(|one| one.map_coords(|at| coord(map(point(at))))).collect())
            }
            Self::Point(spot) => Self::Point(map(*spot)),
            Self::Line(ends) => Self::Line(ends.map(map)),
            Self::Edge(ends) => Self::Edge(ends.map(map)),
            Self::Fixed => Self::Fixed,
        }
    }

    pub fn reshaped(&self, grip: Grip, to: DVec2) -> Self {
        let with_end = |mut ends: [DVec2; 2], end: usize| {
            ends[end] = to;
            ends
        };
        match (self, grip) {
            (Self::Rectangle(own), Grip::Corner(corner)) => {
                Self::Rectangle(Rectangle::around([own.corners()[(corner + 2) % 4], to]))
            }
            (Self::Rectangle(own), Grip::Side(side)) => {
                // The sides go round from the south, so the first and the third move along y.
                let (mut ends, axis) = ([own.min, own.max], 1 - side % 2);
                ends[usize::from(side == 1 || side == 2)][axis] = to[axis];
                Self::Rectangle(Rectangle::around(ends))
            }
            (Self::Polygons(_), Grip::Corner(corner)) => self.with_ring_of(corner, |ring, index| ring[index] = to),
            (Self::Polygons(_), Grip::Side(side)) => self.with_ring_of(side, |ring, index| ring.insert(index + 1, to)),
            (Self::Line(ends), Grip::Corner(end)) => Self::Line(with_end(*ends, end)),
            (Self::Edge(ends), Grip::Corner(end)) => Self::Edge(with_end(*ends, end)),
            _ => self.mapped(|_| to),
        }
    }

    /// A polygon without one of its corners, if three are left.
    pub fn without(&self, corner: usize) -> Self {
        self.with_ring_of(corner, |ring, index| _ = (ring.len() > 3).then(|| ring.remove(index)))
    }

    /// Polygons in which `change` has been given the ring that has a corner, and that corner's index in the ring.
    fn with_ring_of(&self, corner: usize, change: impl Fn(&mut Vec<DVec2>, usize)) -> Self {
        let Self::Polygons(polygons) = self else { return self.clone() };
        let mut first = 0;
        let mut changed = |mut ring: Vec<DVec2>| {
            let own = first..first + ring.len();
            first = own.end;
            if own.contains(&corner) {
                change(&mut ring, corner - own.start);
            }
            LineString::from_iter(ring.into_iter().map(coord))
        };
        let rebuilt = |polygon: &Polygon| {
            let mut rings = Vec::from_iter(open_rings(polygon).into_iter().map(&mut changed));
            Polygon::new(rings.remove(0), rings)
        };
        Self::Polygons(polygons.iter().map(rebuilt).collect())
    }

    /// The value of an area or a point.
    pub fn value(&self) -> Value {
        match self {
            Self::Rectangle(Rectangle { min, max }) => numbers_value([min.x, min.y, max.x, max.y]),
            Self::Polygons(polygons) => as_wkt(polygons).into(),
            _ => numbers_value(self.corners().iter().flat_map(DVec2::to_array)),
        }
    }
}

impl Part {
    pub fn new(address: Address, form: Form, unit_m: f64) -> Self {
        let form = form.mapped(|spot| spot * unit_m);
        Self { address, shape: form.shape().into(), form, unit_m }
    }

    /// The edits that give the part another form. Numbers that stay the same are not written again.
    pub fn edits(&self, form: &Form, tree: &Value) -> Vec<Edit> {
        let each = |address: Address, points: &[DVec2]| {
            let numbers =
                points.iter().flat_map(DVec2::to_array).enumerate().map(|(index, new)| (address.index(index), new));
            let is_new = |(at, new): &(Address, f64)| {
                at.find(tree).and_then(as_number).is_none_or(|old| (old - new).abs() > 1e-7)
            };
            Vec::from_iter(numbers.filter(is_new).map(|(at, new)| Edit::Set(at, number(tidy(new)))))
        };
        match (&self.form, form.mapped(|spot| spot / self.unit_m)) {
            _ if self.form == *form => Vec::new(),
            (Form::Rectangle(_), Form::Rectangle(new)) => each(self.address.clone(), &[new.min, new.max]),
            (_, Form::Line([from, to])) => {
                [each(self.address.key("from"), &[from]), each(self.address.key("to"), &[to])].concat()
            }
            (_, new @ (Form::Point(_) | Form::Edge(_))) => each(self.address.clone(), &new.corners()),
            (_, new) => vec![Edit::Set(self.address.clone(), new.value())],
        }
    }
}
