//! Warnings about valid scenarios whose answers would not mean what their users expect.

use geo::{Area, BooleanOps};
use glam::DVec2;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};

use super::SpawnRecord;
use super::World;
use crate::error::{Diagnostics, excerpt, on_floor, rounded};
use crate::models::{Datum, Way};
use crate::scenario::{Amount, Change, Crowd, GateKind, Item, Labelled, Spec, Step};
use crate::site::lattice::to_metres;
use crate::site::{Doorway, Named, Region, Storey};

/// The density, in people per m2, that is used to estimate how many people an exit's area could hold.
const PACKED_PER_M2: f64 = 4.0;
/// An exit on an upper floor that is deeper than this, in m, looks like a refuge and not like a door.
const DEEPEST_DOOR: f64 = 0.6;

pub fn advise(world: &World, spec: &Spec, diagnostics: &Diagnostics) {
    for crowd in spec.crowds.iter().filter(|crowd| crowd.roams && crowd.behaviour.is_none() && !crowd.needs.is_driven) {
        let settings = &world.model_table.settings[crowd.model];
        if settings.model.way == Way::Needed {
            let problem = format!("has no goal, so the model {} leaves its people standing", settings.name);
            diagnostics.warn(crowd.label.fault(problem, "give it a `behaviour`, or a model that needs no route"));
        }
    }
    let is_anywhere = |crowd: &&Item<Crowd>| {
        let has_spots = crowd.starts_seated || crowd.train.is_some();
        crowd.area.is_none()
            && !has_spots
            && !matches!(crowd.amount, Some(Labelled { value: Amount::Positions(_), .. }))
    };
    for crowd in spec.crowds.iter().filter(is_anywhere) {
        let Storey { indoors: Some(indoors), level, .. } = &world.site.floors[crowd.floor] else { continue };
        let problem =
            format!("starts only indoors, on {:.0} of the floor's {:.0} m2", indoors.area_m2(), level.area_m2());
        diagnostics.warn(crowd.label.fault(problem, "give it an `area` to choose for yourself"));
    }
    advise_on_exits(world, spec, diagnostics);
    advise_on_widths(world, spec, diagnostics);
    advise_on_rooms(world, spec, diagnostics);
    advise_on_gates(world, spec, diagnostics);
    advise_on_stands(world, spec, diagnostics);
    for crowd in spec.crowds.iter().filter(|crowd| crowd.start_s > 0.0 && crowd.start_s >= spec.duration_s) {
        let problem = format!("starts at {} s, when the run is over", crowd.start_s);
        diagnostics.warn(crowd.label.fault(problem, format!("raise `duration`, which is {} s", spec.duration_s)));
    }
    for people in world.population.spawns.chunk_by(|a, b| a.crowd == b.crowd) {
        let crowd = &spec.crowds[people[0].crowd as usize];
        advise_on_paths(world, crowd, people, diagnostics);
    }
    let is_one_pool = |a: &SpawnRecord, b: &SpawnRecord| {
        a.crowd == b.crowd || spec.share_profiles(a.crowd as usize, b.crowd as usize)
    };
    for people in world.population.spawns.chunk_by(is_one_pool) {
        let crowd = &spec.crowds[people[0].crowd as usize];
        for part in crowd.parts.iter().filter(|part| part.share * (people.len() as f64) < 1.0 - 1e-9) {
            let problem = format!(
                "has a share of less than one person for \"{}\", so some seeds have none",
                excerpt(&spec.profiles[part.profile].name)
            );
            diagnostics.warn(crowd.label.fault(problem, "raise the share, or give that person a crowd of their own"));
        }
    }
}

/// Warns of a stand that is neither within its floor nor beside it.
fn advise_on_stands(world: &World, spec: &Spec, diagnostics: &Diagnostics) {
    for (given, Named { shape: stand, .. }) in spec.building.stands.iter().zip(&world.site.stands) {
        let floor = world.site.floors[given.floor].level.bounds();
        let outside = stand.seats.iter().filter(|seat| floor.distance(seat.position) > 0.0).count();
        if outside > 0 && 4 * outside < 3 * stand.seats.len() {
            let problem = format!("has {outside} of its {} seats beyond the edge of its floor", stand.seats.len());
            diagnostics.warn(given.label.fault(problem, "check its `faces` and its `rows`, or make the floor larger"));
        }
    }
}

/// Warns of gate lines and queues that people can pass by.
fn advise_on_gates(world: &World, spec: &Spec, diagnostics: &Diagnostics) {
    /// A gap of this width lets someone through, in m.
    const GAP_M: f64 = 0.3;
    /// A point this far beyond a queue's stop line is just outside its head, in m.
    const BEYOND_STOP_LINE_M: f64 = 1.8;
    for lines in spec.building.gate_lines.chunk_by(|a, b| a.family == b.family && a.floor == b.floor) {
        let (line, origin) = (&lines[0], world.site.atlas.origin(lines[0].floor));
        match line.kind {
            GateKind::Lanes(fence) => {
                let beyond = [fence.stretched(GAP_M).a, fence.stretched(GAP_M).b].map(|end| origin.vertex(end));
                let is_open =
                    |end: &DVec2| world.site.walls.enclose(*end) && world.site.walls.nearest(*end, 0.04).is_none();
                if let Some(end) = beyond.into_iter().find(is_open) {
                    let problem = format!("ends in the open at {}, so people can walk round it", world.site.show(end));
                    diagnostics.warn(line.label.fault(problem, "draw it from wall to wall"));
                }
            }
            GateKind::Queue { stop, .. } => {
                let (stop_line, head) =
                    (world.elements.doors[line.doors.start].shape.middle(), &world.elements.stops[stop]);
                let outside =
                    stop_line + BEYOND_STOP_LINE_M * (head.shape.bounds().centre() - stop_line).normalize_or_zero();
                if world.site.walls.nearest(outside, 2.0 * GAP_M).is_some() {
                    let problem = "has a wall or a gate right before its head, so people cannot spread out";
                    diagnostics
                        .warn(line.label.fault(problem, "leave 1.5 m free; lanes stand out from their gate line"));
                }
                if !spec.crowds.iter().flat_map(|crowd| &crowd.via).flat_map(Step::goals).any(|goal| goal == stop) {
                    let remedy = format!("add via = [\"{}\"] to the crowds that are to join it", excerpt(&line.name));
                    diagnostics.warn(
                        line.label.fault("is on nobody's journey, so people take any shorter way past it", remedy),
                    );
                }
            }
        }
    }
}

/// Warns of occupied rooms whose loads count ground that is not there, or that another room counts too.
fn advise_on_rooms(world: &World, spec: &Spec, diagnostics: &Diagnostics) {
    let placed =
        spec.zones.iter().zip(&world.elements.zones).filter(|_| spec.zones.len() == world.elements.zones.len());
    let rooms =
        Vec::from_iter(placed.filter(|(zone, _)| zone.room.as_ref().is_some_and(|room| room.occupants.is_some())));
    let entry = |(index, (_, room)): (usize, &(_, &Named<Region>))| {
        GeomWithData::new(Rectangle::from(room.shape.bounds().envelope()), index)
    };
    let tree = RTree::bulk_load(rooms.iter().enumerate().map(entry).collect());
    for (index, (zone, Named { shape: ground, .. })) in rooms.iter().enumerate() {
        let drawn_m2 =
            zone.area.as_ref().and_then(|area| world.site.drawn_area_m2(area, zone.floor).ok()).unwrap_or(0.0);
        if 3.0 * ground.area_m2() < drawn_m2 {
            let problem =
                format!("has ground on only {:.1} of its {drawn_m2:.1} m2, but people for all", ground.area_m2());
            diagnostics.warn(zone.label.fault(problem, "check its `area` and its `floor`"));
        }
        let earlier =
            tree.locate_in_envelope_intersecting(ground.bounds().envelope()).filter(|other| other.data < index);
        let overlaps = |other: &&Named<Region>| {
            other.shape.shape.intersection(&ground.shape).unsigned_area()
                > 0.2 * other.shape.area_m2().min(ground.area_m2())
        };
        if let Some(other) = earlier.map(|other| rooms[other.data].1).find(overlaps) {
            let problem = format!("overlaps the room \"{}\", so people are counted twice there", excerpt(&other.name));
            diagnostics.warn(zone.label.fault(problem, "draw them apart, or give only one a `use`"));
        }
    }
}

/// Warns of each exit that both does not look like a door and takes more people than could stand in its area.
fn advise_on_exits(world: &World, spec: &Spec, diagnostics: &Diagnostics) {
    let elevation_m = |exit: &Item<_>| world.site.floors[exit.floor].elevation_m;
    let lowest_m = spec.exits.iter().map(elevation_m).fold(f64::INFINITY, f64::min);
    let is_suspect = |index: &usize| {
        let (exit, way) = (&spec.exits[*index], &world.elements.ways_out[*index]);
        let is_upstairs = elevation_m(exit) > lowest_m.max(0.0);
        !exit.gate.is_metered() && (way.stands_free || (is_upstairs && way.depth_m > DEEPEST_DOOR))
    };
    // If an exit could not be placed, the world's exits no longer line up with `spec.exits`. That is harmless, since
    // the exit's fault keeps the scene from being used.
    let suspects = Vec::from_iter((0..world.elements.exits.len()).filter(is_suspect));
    let takers = if suspects.is_empty() { Vec::new() } else { likely_takers(world, spec) };
    for index in suspects {
        let (exit, area_m2) = (&spec.exits[index], world.elements.exits[index].shape.area_m2());
        let room = (PACKED_PER_M2 * area_m2).ceil() as usize;
        let (stands, remedy) = if world.elements.ways_out[index].stands_free {
            (
                "stands in open floor, where nothing limits its flow".into(),
                "draw it along a wall, at least as wide as a body, or in a gap, or give it a `max_flow`",
            )
        } else {
            let floor = on_floor(Some(&world.site.floors[exit.floor].name));
            (format!("lies{floor}, above the other exits"), "if it is a door, draw it thinner")
        };
        if takers[index] > room {
            let problem = format!(
                "{stands}, and {} people may vanish into its {} m2, which hold {room}",
                takers[index],
                rounded(area_m2)
            );
            let remedy =
                format!("{remedy}; if it is a refuge, make it one of [[refuges]], or give it closes_after = {room}");
            diagnostics.warn(exit.label.fault(problem, remedy));
        }
    }
}

/// Warns of each exit and door that nobody fits through, since people then silently take the others.
fn advise_on_widths(world: &World, spec: &Spec, diagnostics: &Diagnostics) {
    let radii_m = world.population.spawns.iter().map(|spawn| f64::from(spawn.radius));
    let Some(body_m) = radii_m.reduce(f64::min).map(|radius_m| 2.0 * radius_m) else { return };
    let ways =
        spec.exits.iter().zip(&*world.elements.ways_out).filter(|_| world.elements.exits.len() == spec.exits.len());
    let exits = ways
        .filter(|(_, way)| way.ground.is_none())
        .filter_map(|(exit, way)| Some((&exit.label, way.doorways.iter().map(Doorway::width_m).reduce(f64::max)?)));
    let doors = spec.building.doors.iter().map(|door| &door.label).zip(world.door_widths_m());
    for (label, width_m) in exits.chain(doors).filter(|&(_, width_m)| width_m < body_m) {
        let problem = format!("leaves {} m open, which is too narrow for anyone", rounded(width_m));
        diagnostics.warn(label.fault(problem, "move it into a gap, or give it a `through_wall` that cuts one"));
    }
}

/// For each exit, the number of people whose route leads there from their start. Someone whose exit may change is
/// counted at every exit that they know.
fn likely_takers(world: &World, spec: &Spec) -> Vec<usize> {
    let mut takers = vec![0; world.elements.exits.len()];
    let may_change = spec.events.iter().any(|event| event.change == Change::Close)
        || spec.exits.iter().any(|exit| !exit.gate.is_open || exit.gate.is_metered());
    for spawn in world.population.spawns.iter().filter(|spawn| spawn.walks()) {
        let Some(class) = spawn.class(world) else { continue };
        let is_direct = !may_change && spec.crowds[spawn.crowd as usize].via.is_empty() && class.routes.len() == 1;
        let course = world.field(class.routes[0]).course(&world.tiles, to_metres(spawn.position)).filter(|_| is_direct);
        let known = || spec.crowds[spawn.crowd as usize].goal.iter().flat_map(Step::goals).collect();
        for exit in course.map_or_else(known, |course| vec![course.exit]) {
            takers.get_mut(exit).into_iter().for_each(|count| *count += 1);
        }
    }
    takers
}

/// For a model that follows a path of given points: warns if a wall hides the first point from where someone starts,
/// since people walk to that point in a straight line.
fn advise_on_paths(world: &World, crowd: &Item<Crowd>, people: &[SpawnRecord], diagnostics: &Diagnostics) {
    for datum in &world.model_table.settings[crowd.model].data.records {
        if let Datum::Path(points) = datum
            && let Some(first) = points.first()
        {
            let start = world.site.atlas.origin(crowd.floor).position(first.value);
            if world.site.walls.enclose(start)
                && people.iter().any(|person| world.site.walls.hide(to_metres(person.position), start))
            {
                diagnostics.warn(
                    first
                        .label
                        .fault("is behind a wall from where someone starts", "begin the path within their sight"),
                );
            }
        }
    }
}
