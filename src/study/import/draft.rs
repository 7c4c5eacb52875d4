//! The text of an imported scenario.

use geo::{Area, BooleanOps, CoordsIter, Distance, Euclidean, MapCoords, MultiPolygon, Polygon};
use toml::Value;
use wkt::ToWkt;

use crate::error::rounded;
use crate::scenario::STAIR_SHARES;
use crate::site::geometry::{Rectangle, coord, point, polygon};
use crate::site::import::{Drawing, Form, Role, Shape};

/// Where the file gives no head count, in people per m2.
const DENSITY: f64 = 1.0;
/// A thinner area, in m, is widened to this.
const THINNEST: [f64; 2] = [0.01, 0.4];
/// A journey's line may end this far from its start or its exit, in m.
const NEAR: f64 = 0.5;

pub struct Draft {
    pub text: String,
}

/// The shapes of one name, or one shape that has none.
struct Part<'a> {
    name: String,
    first: &'a Shape,
    area: MultiPolygon,
}

fn rectangle(Rectangle { min, max }: Rectangle) -> Value {
    [min.x, min.y, max.x, max.y].map(rounded).to_vec().into()
}

fn bounds(polygon: &Polygon) -> Rectangle {
    Rectangle::around(polygon.coords_iter().map(point))
}

impl Part<'_> {
    fn area(&self) -> Value {
        match &self.area.0[..] {
            [one] if one.unsigned_area() > 0.9999 * bounds(one).size().element_product() => rectangle(bounds(one)),
            _ => self.area.map_coords(|vertex| coord(point(vertex).map(rounded))).wkt_string().into(),
        }
    }

    fn is_near(&self, end: glam::DVec2) -> bool {
        Euclidean.distance(&geo::Point(coord(end)), &self.area) < NEAR
    }
}

/// Those that lie off the ground are left out.
fn parts<'a>(drawing: &'a Drawing, role: Role, kind: &str, ground: &MultiPolygon) -> Vec<Part<'a>> {
    let mut parts = Vec::<Part<'_>>::new();
    for shape in drawing.with_role(role).take(crate::limits::ITEMS) {
        let Form::Polygon(drawn) = &shape.form else { continue };
        let is_thin = bounds(drawn).size().min_element() < THINNEST[0];
        let area = if is_thin { polygon(bounds(drawn).grown(THINNEST[1] / 2.0).corners()) } else { drawn.clone() };
        let is_same =
            |part: &&mut Part<'_>| role != Role::Start && !shape.name.is_empty() && part.first.name == shape.name;
        if role != Role::Exit && area.intersection(ground).unsigned_area() == 0.0 {
            continue;
        }
        if let Some(part) = parts.iter_mut().find(is_same) {
            part.area.0.push(area);
        } else {
            let number = if shape.name.is_empty() || role == Role::Start {
                (parts.len() + 1).to_string()
            } else {
                shape.name.clone()
            };
            parts.push(Part { name: format!("{kind} {number}"), first: shape, area: area.into() });
        }
    }
    parts
}

impl Draft {
    pub fn new(name: &str, crs: Option<&str>) -> Self {
        let mut draft = Self { text: String::new() };
        draft.keys([("name", Some(name.into())), ("crs", crs.map(Value::from))]);
        draft
    }

    fn keys<'a>(&mut self, keys: impl IntoIterator<Item = (&'a str, Option<Value>)>) {
        self.text.extend(keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?))));
    }

    fn table<'a>(&mut self, list: &str, part: &Part<'_>, keys: impl IntoIterator<Item = (&'a str, Option<Value>)>) {
        self.text += &format!("\n[[{list}]]\n");
        self.keys([("name", Some(part.name.as_str().into())), ("area", Some(part.area()))].into_iter().chain(keys));
    }

    /// The files are the streets, and perhaps the buildings.
    pub fn city(mut self, files: &[toml::Table], people: u32) -> String {
        self.text += "\n[city]\n";
        let files = ["map", "buildings"].into_iter().zip(files).map(|(key, file)| (key, Some(file.clone().into())));
        self.keys([("people", Some(people.into()))].into_iter().chain(files));
        self.text
    }

    /// The first of the files is the ground, unless there is `open` ground.
    pub fn floor(&mut self, files: &[toml::Table], open: Option<Rectangle>) {
        self.text += "\n[[floors]]\n";
        let (ground, obstacles) = files.split_at(usize::from(open.is_none()));
        self.keys([("area", open.map(rectangle)), ("units", open.map(|_| "m".into()))]);
        self.keys(ground.iter().flatten().map(|(key, value)| (key.as_str(), Some(value.clone()))));
        self.keys([("obstacles", (!obstacles.is_empty()).then(|| obstacles.to_vec().into()))]);
    }

    /// Returns how many exits and crowds there are.
    pub fn furnish(&mut self, drawing: &Drawing, ground: &MultiPolygon) -> (usize, usize) {
        let kinds = [(Role::Exit, "exit"), (Role::Waypoint, "place"), (Role::Steps, "stairs"), (Role::Start, "start")];
        let [exits, places, stairs, starts] = kinds.map(|(role, kind)| parts(drawing, role, kind, ground));
        exits.iter().for_each(|exit| self.table("exits", exit, []));
        let is_visited = |place: &&Part<'_>| {
            place.first.name.is_empty()
                || starts.iter().any(|start| start.first.start.targets.contains(&place.first.name))
        };
        places.iter().filter(is_visited).for_each(|place| self.table("places", place, []));
        let on_steps = (100.0 * STAIR_SHARES[0].midpoint(STAIR_SHARES[1])).round() / 100.0;
        stairs.iter().for_each(|stairs| self.table("zones", stairs, [("speed_factor", Some(on_steps.into()))]));
        for crowd in &starts {
            let start = &crowd.first.start;
            let named = |parts: &[Part<'_>], target: &String| {
                parts.iter().find(|part| part.first.name == *target).map(|part| part.name.clone())
            };
            let via: Vec<_> = start.targets.iter().filter_map(|target| named(&places, target)).collect();
            let goal = start
                .targets
                .iter()
                .find_map(|target| named(&exits, target))
                .or_else(|| drawn_goal(drawing, crowd, &exits));
            let count = start
                .count
                .unwrap_or_else(|| (DENSITY * crowd.area.intersection(ground).unsigned_area()).round().max(1.0) as u32);
            let times =
                [("rate", start.rate_per_s.map(rounded)), ("start", Some(start.from_s).filter(|&from_s| from_s > 0.0))];
            let way = [("via", (!via.is_empty()).then(|| via.into())), ("goal", goal.map(Value::from))];
            self.table(
                "crowds",
                crowd,
                [("count", Some(count.into()))]
                    .into_iter()
                    .chain(times.map(|(key, time)| (key, time.map(Value::from))))
                    .chain(way),
            );
        }
        let spans = rectangle(Rectangle::around(ground.coords_iter().map(point)));
        if exits.is_empty() {
            self.text += &format!(
                "\n# The plan has no exits. Its ground spans {spans} in metres.\n# [[exits]]\n# area = [x0, y0, x1, y1]\n"
            );
        }
        if starts.is_empty() {
            self.text += "\n# The plan has no start areas. Without an `area`, people start anywhere.\n# [[crowds]]\n# count = 100\n";
        }
        (exits.len(), starts.len())
    }
}

/// The exit that a line leads to from a start area.
fn drawn_goal(drawing: &Drawing, start: &Part<'_>, exits: &[Part<'_>]) -> Option<String> {
    let ends = drawing.with_role(Role::Journey).filter_map(|line| line.points().next().zip(line.points().last()));
    let far_ends = ends
        .flat_map(|(a, b)| [(a, b), (b, a)])
        .filter(|&(near, _)| geo::Intersects::intersects(&start.area, &coord(near)));
    far_ends.into_iter().find_map(|(_, far)| exits.iter().find(|exit| exit.is_near(far))).map(|exit| exit.name.clone())
}
