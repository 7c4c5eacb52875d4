//! Vadere's `.scenario` files, of which the topography is read.

use std::f64::consts::TAU;

use glam::DVec2;
use serde::Deserialize;

use super::drawing::Start;
use super::{Drawing, Form, Role, Shape};
use crate::error::Fault;
use crate::limits;
use crate::scenario::Label;
use crate::site::geometry::{Rectangle, polygon};

const CIRCLE_SIDES: u32 = 16;

#[derive(Deserialize)]
struct Document {
    scenario: Scenario,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Scenario {
    topography: Topography,
    attributes_simulation: Option<Simulation>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Simulation {
    finish_time: f64,
}

#[derive(Deserialize)]
struct Topography {
    attributes: Attributes,
    #[serde(default)]
    obstacles: Vec<Element>,
    #[serde(default)]
    targets: Vec<Element>,
    #[serde(default)]
    sources: Vec<Element>,
    #[serde(default)]
    stairs: Vec<Element>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attributes {
    bounds: Block,
    #[serde(default)]
    bounding_box_width: f64,
    #[serde(default)]
    bounded: bool,
}

#[derive(Deserialize)]
struct Block {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "UPPERCASE")]
enum Outline {
    Rectangle(Block),
    Polygon { points: Vec<Point> },
    Circle { center: Point, radius: f64 },
}

/// Older releases have `absorbing` and `spawnNumber` in place of `absorber` and `spawner`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Element {
    #[serde(default)]
    id: i64,
    shape: Outline,
    absorber: Option<Switch>,
    absorbing: Option<bool>,
    spawner: Option<Spawner>,
    spawn_number: Option<u32>,
    #[serde(default)]
    target_ids: Vec<i64>,
}

#[derive(Deserialize)]
struct Switch {
    enabled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spawner {
    event_element_count: u32,
    constraints_time_start: f64,
    constraints_time_end: f64,
    /// Negative for no limit.
    constraints_elements_max: Option<i64>,
    distribution: Option<Interval>,
}

/// The seconds from one event to the next, by the name that each kind of distribution has for them.
#[derive(Deserialize)]
struct Interval {
    #[serde(rename = "updateFrequency", alias = "mean")]
    seconds: Option<f64>,
}

impl Block {
    fn rectangle(&self) -> Rectangle {
        Rectangle::around([DVec2::new(self.x, self.y), DVec2::new(self.x + self.width, self.y + self.height)])
    }
}

impl Spawner {
    fn start(&self, finish_s: f64) -> Start {
        let (from_s, each) = (self.constraints_time_start, f64::from(self.event_element_count));
        let interval_s = self
            .distribution
            .as_ref()
            .and_then(|interval| interval.seconds)
            .filter(|&seconds| seconds > 0.0)
            .unwrap_or(1.0);
        let events = 1.0 + ((self.constraints_time_end.min(finish_s) - from_s) / interval_s).floor().max(0.0);
        let most = self.constraints_elements_max.filter(|&most| most >= 0).unwrap_or(limits::PEOPLE.into());
        let (count, rate_per_s) = (Some((events * each).min(most as f64) as u32), Some(each / interval_s));
        Start { count, rate_per_s: rate_per_s.filter(|&rate| events > 1.0 && rate > 0.0), from_s, targets: Vec::new() }
    }
}

impl Element {
    fn shape(&self, role: Role, label: &Label) -> Shape {
        let corners: Vec<_> = match &self.shape {
            Outline::Rectangle(block) => block.rectangle().corners().into(),
            Outline::Polygon { points } => points.iter().map(|&Point { x, y }| DVec2::new(x, y)).collect(),
            Outline::Circle { center, radius } => {
                let corner = |turn: u32| {
                    DVec2::new(center.x, center.y)
                        + radius * DVec2::from_angle(TAU * f64::from(turn) / f64::from(CIRCLE_SIDES))
                };
                (0..CIRCLE_SIDES).map(corner).collect()
            }
        };
        Shape { name: self.id.to_string(), ..Shape::new(Form::Polygon(polygon(corners)), role, &label.place) }
    }
}

pub fn parse(text: &str, label: &Label) -> Result<Drawing, Fault> {
    let Document { scenario: Scenario { topography, attributes_simulation } } =
        serde_json::from_str(text).map_err(|error| {
            let problem = format!("this is not a scenario of Vadere: {:.200}", error.to_string());
            label.place.at_line(error.line().max(1)).fault(problem, "save it again from Vadere")
        })?;
    let Topography {
        attributes: Attributes { bounds, bounding_box_width, bounded },
        obstacles,
        targets,
        sources,
        stairs,
    } = topography;
    let ground = bounds.rectangle().grown(if bounded { -bounding_box_width } else { 0.0 });
    let mut shapes = vec![Shape::new(Form::Polygon(polygon(ground.corners())), Role::Walkable, &label.place)];
    shapes.extend(obstacles.iter().map(|obstacle| obstacle.shape(Role::Obstacle, label)));
    shapes.extend(stairs.iter().map(|stairs| stairs.shape(Role::Steps, label)));
    for target in &targets {
        let absorbs = target.absorber.as_ref().map(|absorber| absorber.enabled).or(target.absorbing).unwrap_or(true);
        shapes.push(target.shape(if absorbs { Role::Exit } else { Role::Waypoint }, label));
    }
    let finish_s = attributes_simulation.map_or(limits::TIME, |simulation| simulation.finish_time);
    for source in &sources {
        let plain = Start { count: source.spawn_number, ..Start::default() };
        let start = source.spawner.as_ref().map_or(plain, |spawner| spawner.start(finish_s));
        let start = Start { targets: source.target_ids.iter().map(i64::to_string).collect(), ..start };
        shapes.push(Shape { start, ..source.shape(Role::Start, label) });
    }
    Ok(Drawing { shapes, unit_m: Some(1.0), ..Drawing::default() })
}
