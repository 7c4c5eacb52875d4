//! What `throng check` finds, with each finding's place on the plan, and what only the checked scene can show.

use glam::DVec2;
use rustc_hash::FxHashMap;
use toml::Value;

use crate::city::City;
use crate::engine::Scene;
use crate::error::{Error, Fault, Result};
use crate::geometry::{Rectangle, Segment, Triangle};
use crate::report::fixtures::{self, Kind};
use crate::scenario::document::Address;
use crate::scenario::{Scenario, Steering};
use crate::scene::World;
use crate::site::lattice::to_metres;
use crate::site::outline;

/// Of a larger population, only some are drawn.
const MOST_DOTS: usize = 4000;

pub struct Finding {
    pub fault: Fault,
    /// Whether the scenario can be run all the same.
    pub is_warning: bool,
    /// The value that the finding is about.
    pub address: Address,
    /// The point that the message names, in m, if it names one.
    pub spot: Option<DVec2>,
}

/// What the checked scene has on one floor. Points are in the plan's coordinates, in m.
#[derive(Default)]
pub struct Detail {
    pub cut_off: Vec<Triangle>,
    /// The arrows of stairs and lanes, and the edges of stands and barriers.
    pub strokes: Vec<Segment>,
    /// The walls round doors and exits that cut or narrow their own gaps.
    pub jambs: Vec<Segment>,
    /// The treads of stairs and the like.
    pub hatching: Vec<Segment>,
    /// Where people start, each with their radius in m.
    pub people: Vec<(DVec2, f32)>,
    /// By list and name, the clear width of each door and exit in m, and the slope of stairs.
    pub measures: FxHashMap<(&'static str, String), f64>,
}

#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    /// By the floors' names. It is empty if faults left no ground.
    pub floors: FxHashMap<String, Detail>,
    /// The number of people, if the scenario can be run.
    pub people: Option<usize>,
}

/// The first point in a message that follows "at" or "from".
fn spot_in(message: &str) -> Option<DVec2> {
    message.match_indices(" (").find_map(|(start, _)| {
        let (x, y) = message[start + 2..].split_once(')')?.0.split_once(", ")?;
        let is_place = [" at", " from"].iter().any(|word| message[..start].ends_with(word));
        Some(DVec2::new(x.parse().ok()?, y.parse().ok()?)).filter(|_| is_place)
    })
}

impl Checked {
    pub fn of(scenario: Result<Scenario>, tree: &Value) -> Self {
        let mut floors = FxHashMap::default();
        let outcome = scenario.and_then(|scenario| match scenario {
            scenario if scenario.is_city() => {
                City::new(&scenario).map(|city| (city.head_count(), city.warnings().to_vec()))
            }
            scenario => Scene::inspected(&scenario, None, Steering::Off, |world| floors = details(world))
                .map(|scene| (scene.head_count(), scene.warnings().to_vec())),
        });
        let (people, faults) = match outcome {
            Ok((people, warnings)) => (Some(people), warnings),
            Err(Error::Input(faults)) => (None, faults),
            Err(other) => return Self::failed(&other.to_string()),
        };
        let finding = |fault: Fault| Finding {
            is_warning: people.is_some(),
            address: Address::at_start_of(&fault.problem, tree),
            spot: spot_in(&fault.problem),
            fault,
        };
        Self { findings: faults.into_iter().map(finding).collect(), floors, people }
    }

    pub fn failed(cause: &str) -> Self {
        let fault =
            crate::error::Place::whole("check").fault(cause, "undo the last change, or save and run `throng check`");
        Self {
            findings: vec![Finding { fault, is_warning: false, address: Address::default(), spot: None }],
            ..Self::default()
        }
    }
}

fn details(world: &World) -> FxHashMap<String, Detail> {
    let site = &world.site;
    let mut floors = Vec::from_iter(site.floors.iter().map(|_| Detail::default()));
    let in_plan = |local: DVec2| site.origin_at(local).in_plan(local);
    for triangle in world.cut_off_ground() {
        floors[site.atlas.floor_at(triangle.0[0])].cut_off.push(Triangle(triangle.0.map(in_plan)));
    }
    let drawings = fixtures::drawings(&world.setting());
    let drawings = drawings.iter().filter(|drawing| matches!(drawing.kind, Kind::Stairs | Kind::Lift | Kind::Lane));
    let barriers = site.floors.iter().flat_map(|floor| geo::LinesIter::lines_iter(&floor.barriers));
    let seats = fixtures::walls(site).filter(|_| !site.stands.is_empty()).map(|wall| (wall, true));
    let lines = drawings
        .flat_map(|drawing| [(&drawing.strokes, false), (&drawing.hatching, true)])
        .flat_map(|(lines, is_faint)| lines.iter().map(move |&line| (line, is_faint)))
        .chain(barriers.map(|line| (Segment::from(line), false)));
    for (line, is_faint) in lines.chain(seats) {
        let floor = &mut floors[site.atlas.floor_at(line.a)];
        if is_faint { &mut floor.hatching } else { &mut floor.strokes }
            .push(Segment { a: in_plan(line.a), b: in_plan(line.b) });
    }
    for wall in jambs(world) {
        floors[site.atlas.floor_at(wall.a)].jambs.push(Segment { a: in_plan(wall.a), b: in_plan(wall.b) });
    }
    let (building, elements) = (&world.spec.building, &world.elements);
    // Faulty exits are missing from the elements, which then cannot be paired with their tables.
    let exits =
        world.spec.exits.iter().zip(&*elements.ways_out).filter(|_| elements.exits.len() == world.spec.exits.len());
    let doors = building.doors.iter().zip(world.door_widths_m());
    let stairs = building.stairs.iter().zip(&site.stairs).flat_map(|(given, stairs)| {
        [given.floor, given.bottom_floor].map(|floor| (floor, "stairs", &given.family, stairs.shape.slope()))
    });
    let measures = (exits.filter_map(|(exit, way)| Some((exit.floor, "exits", &exit.family, way.width_m?))))
        .chain(doors.map(|(door, width_m)| (door.floor, "doors", &door.family, width_m)));
    for (floor, list, name, measure) in measures.chain(stairs) {
        floors[floor].measures.insert((list, name.clone()), measure);
    }
    let spawns = &world.population.spawns;
    for spawn in spawns.iter().step_by(spawns.len().div_ceil(MOST_DOTS).max(1)) {
        let local = to_metres(spawn.position);
        floors[site.atlas.floor_at(local)].people.push((in_plan(local), spawn.radius));
    }
    site.floors.iter().map(|floor| floor.name.clone()).zip(floors).collect()
}

/// The pieces of wall round each door and exit that changes the walls, in local metres.
fn jambs(world: &World) -> impl Iterator<Item = Segment> {
    let (site, spec) = (&world.site, &world.spec);
    let doors = spec.building.doors.iter().filter(|door| door.wall_m.is_some() || door.width_m.is_some());
    let doors = doors.map(|door| (door.floor, Rectangle::around(door.ends.value), door.wall_m));
    let exits = spec.exits.iter().filter(|exit| exit.wall_m.is_some()).filter_map(|exit| {
        let area = exit.area.as_ref()?;
        let polygons = outline::polygons(&area.value, &area.label).ok()?;
        Some((exit.floor, outline::bounds(&polygons, &area.label).ok()?, exit.wall_m))
    });
    doors.chain(exits).flat_map(|(floor, bounds, wall_m)| {
        let corners = [bounds.min, bounds.max].map(|corner| site.atlas.origin(floor).vertex(corner));
        let window = Rectangle::around(corners).grown(wall_m.unwrap_or(0.0) / 2.0 + 0.1);
        site.walls.near(window).filter_map(move |(_, wall)| wall.within(window))
    })
}
