//! The tools, and what each makes of the points that the user gives it.

use geo::{BooleanOps, ConvexHull, MultiPolygon, Polygon};
use glam::DVec2;
use toml::Value;

use super::Additions;
use super::names::singular;
use crate::geometry::{Rectangle, Segment, polygon};
use crate::scenario::document::{number, table};
use crate::site::outline;
use crate::view::editor::plan::{Form, WallSpot, numbers_value, tidy};

/// How far an exit reaches from its wall into the room, in m.
const EXIT_DEPTH_M: f64 = 0.3;
/// The time at a new service or place, in s.
const STAY_S: f64 = 30.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Select,
    Ground,
    Wall,
    Obstacle,
    Door,
    Exit,
    Stairs,
    Lift,
    Crowd,
    Room,
    Line,
    Zone,
    Service,
    Place,
    Refuge,
    /// Gives the backdrop its scale.
    Scale,
    /// Moves the backdrop.
    Slide,
}

/// The points that a tool takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    Area,
    Chain,
    Pair,
    Point,
}

/// The tools of the tool bar, each with its label, its key and the list that it adds to.
pub const TOOLS: [(Tool, &str, char, &str); 15] = [
    (Tool::Select, "Select", 'a', ""),
    (Tool::Ground, "Ground", 'g', "floors"),
    (Tool::Wall, "Wall", 'w', "obstacles"),
    (Tool::Obstacle, "Obstacle", 'o', "obstacles"),
    (Tool::Door, "Door", 'd', "doors"),
    (Tool::Exit, "Exit", 'x', "exits"),
    (Tool::Stairs, "Stairs", 's', "stairs"),
    (Tool::Lift, "Lift", 'l', "lifts"),
    (Tool::Crowd, "Crowd", 'c', "crowds"),
    (Tool::Room, "Room", 'r', "rooms"),
    (Tool::Line, "Line", 'n', "lines"),
    (Tool::Zone, "Zone", 'z', "zones"),
    (Tool::Service, "Service", 'v', "services"),
    (Tool::Place, "Place", 'p', "places"),
    (Tool::Refuge, "Refuge", 'u', "refuges"),
];

/// The sizes that the tools draw with.
#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub wall_m: f64,
    pub door_m: f64,
    pub exit_m: f64,
    pub stairs_m: f64,
    pub people: u32,
    /// Whether new ground takes the place of the floor's, and is not added to it.
    pub replaces_ground: bool,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { wall_m: 0.2, door_m: 0.9, exit_m: 1.2, stairs_m: 1.2, people: 50, replaces_ground: false }
    }
}

impl Tool {
    pub fn list(self) -> &'static str {
        TOOLS.iter().find(|(tool, ..)| *tool == self).map_or("", |(.., list)| list)
    }

    pub fn stroke(self) -> Stroke {
        match self {
            Self::Wall | Self::Stairs => Stroke::Chain,
            Self::Door | Self::Line | Self::Scale | Self::Slide => Stroke::Pair,
            Self::Service => Stroke::Point,
            _ => Stroke::Area,
        }
    }

    /// The width of the opening that a click on a wall makes, in m, if the tool makes one.
    pub fn opening_m(self, sizes: Sizes) -> Option<f64> {
        [(Self::Door, sizes.door_m), (Self::Exit, sizes.exit_m)]
            .into_iter()
            .find(|(tool, _)| *tool == self)
            .map(|(_, width_m)| width_m)
    }

    /// The areas that the points would make, for a preview.
    pub fn forms(self, points: &[DVec2], sizes: Sizes) -> Vec<Form> {
        match (self, self.stroke(), points) {
            (Self::Wall, ..) => walls(points, sizes.wall_m),
            (Self::Stairs, ..) => legs(points)
                .map(|leg| Form::of_area(vec![leg.strip(-sizes.stairs_m / 2.0, sizes.stairs_m / 2.0)]))
                .chain(landings(points, sizes.stairs_m))
                .collect(),
            (_, Stroke::Area, [_, _, ..]) => vec![Form::Polygons(vec![polygon(points.iter().copied())])],
            _ => Vec::new(),
        }
    }
}

fn legs(points: &[DVec2]) -> impl Iterator<Item = Segment> {
    points.array_windows().map(|&[a, b]| Segment { a, b })
}

/// A wall along each leg. Each reaches past a joint, so that the corner closes, but not past a free end, which would
/// narrow the gap there.
fn walls(points: &[DVec2], thickness_m: f64) -> Vec<Form> {
    let is_loop = points.len() > 2 && points.first() == points.last();
    let wall = |(index, leg): (usize, Segment)| {
        let long = leg.stretched(thickness_m / 2.0);
        let [is_first, is_last] = [0, points.len() - 2].map(|end| index == end && !is_loop);
        let leg = Segment { a: if is_first { leg.a } else { long.a }, b: if is_last { leg.b } else { long.b } };
        Form::of_area(vec![leg.strip(-thickness_m / 2.0, thickness_m / 2.0)])
    };
    legs(points).enumerate().map(wall).collect()
}

/// A landing at each turn of the walking line. Two turns with no room for steps between them share one.
fn landings(points: &[DVec2], width_m: f64) -> Vec<Form> {
    let square = |middle: DVec2, way: DVec2| {
        let half = way.normalize_or_zero() * width_m / 2.0;
        Segment { a: middle - half, b: middle + half }.strip(-width_m / 2.0, width_m / 2.0)
    };
    let turns = Vec::from_iter(
        points
            .array_windows()
            .map(|&[before, turn, after]| (turn, [square(turn, turn - before), square(turn, after - turn)])),
    );
    let landing = |turns: &[(DVec2, [Polygon; 2])]| {
        let hull = MultiPolygon::from_iter(turns.iter().flat_map(|(_, squares)| squares.clone())).convex_hull();
        Form::of_area(vec![hull])
    };
    turns.chunk_by(|a, b| a.0.distance(b.0) < width_m + 0.6).map(landing).collect()
}

fn ends(line: Segment) -> [(&'static str, Value); 2] {
    [("from", numbers_value(line.a.to_array())), ("to", numbers_value(line.b.to_array()))]
}

fn area_of(points: &[DVec2]) -> Result<Form, String> {
    let outline = match *points {
        [a, b] => polygon(Rectangle::around([a, b]).corners()),
        _ => polygon(points.iter().copied()),
    };
    if outline::self_crossing(&outline).is_some() {
        return Err("This outline crosses itself. Click its corners in their order.".into());
    }
    if geo::Area::unsigned_area(&outline) < 1e-6 {
        return Err("This has no area. Give it both a width and a depth.".into());
    }
    Ok(Form::of_area(vec![outline]))
}

impl Additions<'_> {
    /// Adds what a tool makes of its points on the floor `floor`. The error says why it makes nothing.
    pub fn draw(&mut self, tool: Tool, points: &[DVec2], sizes: Sizes, floor: usize) -> Result<(), String> {
        let (list, stem) = (tool.list(), singular(tool.list()));
        if tool != Tool::Ground && self.plan.floors.is_empty() {
            return Err("Draw the ground first: press G, and drag.".into());
        }
        if points.len() < 2 && tool.stroke() != Stroke::Point {
            return Err("That takes two points or more. Drag, or click them one by one.".into());
        }
        match tool {
            Tool::Ground => self.add_ground(area_of(points)?, sizes.replaces_ground, floor)?,
            Tool::Wall => walls(points, sizes.wall_m)
                .iter()
                .for_each(|wall| self.push(self.floor_address.key(list), wall.value())),
            Tool::Obstacle => self.push(self.floor_address.key(list), area_of(points)?.value()),
            Tool::Stairs => self.add_stairs(points, sizes.stairs_m, floor)?,
            Tool::Door | Tool::Line => self.table(list, stem, ends(Segment { a: points[0], b: points[1] })),
            Tool::Service => self.table(list, stem, [("at", Form::Point(points[0]).value()), ("time", number(STAY_S))]),
            Tool::Place => self.table(list, stem, [("area", area_of(points)?.value()), ("time", number(STAY_S))]),
            Tool::Crowd => self.table(list, stem, [("count", sizes.people.into()), ("area", area_of(points)?.value())]),
            _ => self.table(list, stem, [("area", area_of(points)?.value())]),
        }
        Ok(())
    }

    fn add_ground(&mut self, area: Form, replaces: bool, floor: usize) -> Result<(), String> {
        match self.plan.ground(floor) {
            None => self.set_on_floor("area", area.value()),
            Some(ground) if ground.form == Form::Fixed => {
                return Err(
                    "This floor's ground comes from a file. Mend it with doors and obstacles, or with its layers."
                        .into(),
                );
            }
            Some(ground) => {
                let joined =
                    if replaces { area } else { Form::of_area(ground.shape.polygons.union(&area.shape().polygons).0) };
                self.edits.extend(ground.edits(&joined, self.tree));
                self.added.push(self.floor_address.clone());
            }
        }
        Ok(())
    }

    /// `points` is the walking line from the foot up. The stairs rise from `floor`, or to it if it is the highest.
    fn add_stairs(&mut self, points: &[DVec2], width_m: f64, floor: usize) -> Result<(), String> {
        let floors = &self.plan.floors;
        let lower =
            floor.min(floors.len().checked_sub(2).ok_or("Stairs need two floors. Add one with \"Add above\" first.")?);
        let end = |floor: usize, middle: DVec2, way: DVec2| {
            let half = way.normalize_or_zero().perp() * width_m / 2.0;
            table(
                [("floor", floors[floor].name.as_str().into())]
                    .into_iter()
                    .chain(ends(Segment { a: middle + half, b: middle - half })),
            )
        };
        let [foot, second, last_but_one, head] = [0, 1, points.len() - 2, points.len() - 1].map(|index| points[index]);
        let landings = Vec::from_iter(landings(points, width_m).iter().map(Form::value));
        let pairs = [("bottom", end(lower, foot, second - foot)), ("top", end(lower + 1, head, head - last_but_one))];
        self.table(
            "stairs",
            "stairs",
            pairs.into_iter().chain((!landings.is_empty()).then(|| ("landings", landings.into()))),
        );
        Ok(())
    }

    /// Adds a door or an exit where a wall was clicked.
    pub fn open(&mut self, tool: Tool, spot: WallSpot) -> Result<(), String> {
        match (tool, spot) {
            (Tool::Exit, _) => self.table("exits", "exit", [("area", spot.form(tool).value())]),
            (_, WallSpot::Gap(line)) => self.table("doors", "door", ends(line)),
            (_, WallSpot::Face { line, thickness_m }) => {
                let wall_m =
                    tidy(thickness_m.ok_or("There is no ground behind this wall. For a way out, use Exit (X).")?)
                        .max(0.001);
                let middle = line.moved(-wall_m / 2.0 * line.normal());
                self.table("doors", "door", ends(middle).into_iter().chain([("through_wall", number(wall_m))]));
            }
        }
        Ok(())
    }
}

impl WallSpot {
    /// The area of an exit here, or the ground that a door here opens.
    pub fn form(self, tool: Tool) -> Form {
        Form::of_area(vec![match (self, tool) {
            (Self::Face { line, .. }, Tool::Exit) => line.strip(0.0, EXIT_DEPTH_M),
            (Self::Face { line, thickness_m }, _) => line.strip(-thickness_m.unwrap_or(0.05), 0.0),
            (Self::Gap(line), _) => line.strip(-EXIT_DEPTH_M / 3.0, EXIT_DEPTH_M / 3.0),
        }])
    }
}
