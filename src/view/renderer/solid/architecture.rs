//! Builds floors, walls, stairs and buildings in 3-D from a plan, which tells only where people can walk.

use egui::Color32;
use geo::algorithm::buffer::{BufferStyle, LineJoin};
use geo::{BooleanOps, Buffer, MapCoords, MultiPolygon, Polygon};
use glam::{DVec2, DVec3};

use super::faces::{BELT, BUILDING, Faces, Finish, LAND, PAVED, PLAIN, TREAD, WALL};
use super::stands::raise_stand;
use crate::geometry::{Rectangle, Segment, coord, point, polygon};
use crate::report::fixtures;
use crate::scenario::Climb;
use crate::site::map::Surroundings;
use crate::site::{Region, Run, Site, Stairs, outline};
use crate::view::figure::from_grains;
use crate::view::palette;
use crate::view::sketch::Sketch;
use crate::view::subject::Subject;

/// The thickness of a floor's slab, in m.
const SLAB: f64 = 0.2;
const WALL_THICKNESS: f64 = 0.15;
const WALL_HEIGHT: f64 = 2.8;
const RAIL_HEIGHT: f64 = 0.95;
const POST_SPACING: f64 = 1.6;
/// Outdoors the streets lie this far above the land, in m, and water half as far.
const KERB: f64 = 0.06;

const FLOOR: Finish = (PAVED, Color32::from_rgb(232, 229, 222));
const CONCRETE: Finish = (PLAIN, Color32::from_rgb(206, 204, 200));
const STEPS: Finish = (TREAD, Color32::from_rgb(214, 208, 196));
const STEEL: Finish = (PLAIN, Color32::from_rgb(120, 128, 138));
const PLASTER: Finish = (WALL, Color32::from_rgb(240, 240, 238));
const WALL_TOP: Finish = (WALL, Color32::from_rgb(138, 146, 158));
const STREET: Color32 = Color32::from_rgb(205, 204, 203);
const GRASS: Color32 = Color32::from_rgb(192, 205, 178);
const TABLE: Color32 = Color32::from_rgb(200, 207, 215);
const ROOF: Color32 = Color32::from_rgb(168, 164, 162);
const FACADES: [[u8; 3]; 5] = [[238, 230, 214], [226, 204, 182], [232, 232, 230], [214, 188, 172], [222, 218, 200]];

pub fn raise(subject: &Subject) -> Faces {
    let (site, mut faces) = (subject.site(), Faces::default());
    let edges = Vec::from_iter(fixtures::walls(site));
    for (floor, storey) in site.floors.iter().enumerate() {
        faces.enter(site, floor);
        if subject.cityscape().is_some() {
            lay_streets(&mut faces, subject);
        } else {
            lay_floor(&mut faces, site, floor, &edges);
        }
        match &storey.surroundings {
            Some(around) => raise_surroundings(&mut faces, site, floor, around),
            None if subject.has_walls() => raise_walls(&mut faces, subject, floor),
            None => {}
        }
    }
    site.stairs.iter().for_each(|stairs| raise_stairs(&mut faces, site, &stairs.shape));
    for stand in site.stands.iter().map(|stand| &stand.shape) {
        faces.enter(site, stand.floor);
        raise_stand(&mut faces, stand);
    }
    for (axis, [width_m, _]) in site.lanes.iter().filter_map(|lane| Some((lane.axis, lane.belt?))) {
        faces.enter(site, site.atlas.floor_at(axis.a));
        let (belt, elevation_m) = (Region::new(axis.strip(-width_m / 2.0, width_m / 2.0).into()), faces.base_m + 0.005);
        belt.iter().for_each(|belt| faces.lid(&belt.triangles, elevation_m, (TREAD, Color32::from_gray(140))));
    }
    lay_land(&mut faces, site);
    faces
}

/// The distance in m beyond the plan at which the land ends.
pub fn land_reach_m(site: &Site) -> f64 {
    (8.0 * site.floor_bounds(0).size().max_element()).clamp(600.0, 80_000.0)
}

/// Adds the land around the plan. It is drawn last, so that the depth test skips the pixels that other faces cover.
fn lay_land(faces: &mut Faces, site: &Site) {
    let lowest =
        (0..site.floors.len()).min_by(|&a, &b| site.floors[a].elevation_m.total_cmp(&site.floors[b].elevation_m));
    let lowest = lowest.unwrap_or(0);
    let (depth_m, colour) = if site.floors[lowest].surroundings.is_some() { (KERB, GRASS) } else { (SLAB, TABLE) };
    faces.enter(site, lowest);
    let (land, elevation_m) = (site.floor_bounds(lowest).grown(land_reach_m(site)), faces.base_m - depth_m);
    faces.quad(land.corners().map(|corner| corner.extend(elevation_m)), (LAND, colour));
}

/// The ground taken up by the stairs that end on `floor`. `end` is 0 for stairs whose bottom is there, and 1 for those
/// whose top is.
fn footprints(site: &Site, floor: usize, end: usize) -> MultiPolygon {
    let ending = site.stairs.iter().filter(|stairs| stairs.shape.floors[end] == floor);
    outline::union(ending.flat_map(|stairs| stairs.shape.footprint(end)))
}

fn cabins(site: &Site, floor: usize) -> impl Iterator<Item = &Region> {
    site.lifts.iter().flat_map(|lift| &lift.shape).filter(move |(on, _)| *on == floor).map(|(_, cabin)| cabin)
}

fn lay_floor(faces: &mut Faces, site: &Site, floor: usize, edges: &[Segment]) {
    let (storey, elevation_m, well) = (&site.floors[floor], faces.base_m, footprints(site, floor, 1));
    let finish = if storey.surroundings.is_some() { (PAVED, STREET) } else { FLOOR };
    let under_stairs = Region::new(footprints(site, floor, 0).difference(&well));
    for region in [&storey.level].into_iter().chain(&under_stairs).chain(cabins(site, floor)) {
        faces.slab(region, [elevation_m - SLAB, elevation_m], CONCRETE, finish);
    }
    Region::new(storey.barriers.clone())
        .iter()
        .for_each(|all| faces.block(all, [elevation_m, elevation_m + RAIL_HEIGHT], STEEL, STEEL));
    let Some(well) = Region::new(well) else { return };
    let is_guarded = |rim: &Segment| {
        rim.along().length() > 0.3
            && well.distance(rim.middle()) < 2e-3
            && edges.iter().any(|edge| edge.distance(rim.middle()) < 1e-3)
    };
    for Segment { a, b } in storey.level.edges().filter(is_guarded) {
        railing(faces, [a, b].map(|end| end.extend(elevation_m)));
    }
}

/// Adds a floor's walls. Whatever lies within the plan's outline and is not ground is solid, and a wall runs around the
/// outline except at the exits.
fn raise_walls(faces: &mut Faces, subject: &Subject, floor: usize) {
    let (site, elevation_m) = (subject.site(), faces.base_m);
    let (storey, origin) = (&site.floors[floor], site.atlas.origin(floor));
    let grown = |shape: &MultiPolygon, by_m: f64| {
        shape.buffer_with_style(BufferStyle::new(by_m).line_join(LineJoin::Miter(0.5)))
    };
    let plan = storey.outline.iter().map(|ring| ring.map_coords(|corner| coord(origin.vertex(point(corner)))));
    let open = [footprints(site, floor, 0), footprints(site, floor, 1), storey.walkable.clone(), storey.voids.clone()];
    let stands = site.stands.iter().filter(|stand| stand.shape.floor == floor).map(|stand| stand.shape.footprint());
    let open = outline::union(open.into_iter().chain(stands).chain([storey.barriers.clone()]).flatten());
    let inside = outline::union(plan.chain(open.clone()));
    let exits = subject.setting().exits.iter().flat_map(|exit| exit.shape.shape.clone());
    let gaps = grown(&outline::union(exits), 1.1 * WALL_THICKNESS).difference(&inside);
    let mut solid = grown(&inside, WALL_THICKNESS).difference(&open).difference(&gaps);
    if let Some(periodic) = &site.periodic {
        let Rectangle { min, max } = site.bounds.grown(1.0);
        let between_ends = Rectangle {
            min: min.with_x(periodic.start + 1e-3),
            max: max.with_x(periodic.start + periodic.length - 1e-3),
        };
        solid = solid.intersection(&polygon(between_ends.corners()));
    }
    // Boolean operations leave slivers along edges that should coincide.
    solid.0.retain(|piece| {
        geo::Area::unsigned_area(piece)
            > 1e-3 * piece.exterior().lines().map(|edge| point(edge.delta()).length()).sum::<f64>()
    });
    let above = site.floors.iter().map(|other| other.elevation_m - SLAB).filter(|&other_m| other_m > elevation_m + 2.0);
    let top_m = above.reduce(f64::min).unwrap_or(elevation_m + WALL_HEIGHT);
    Region::new(solid).iter().for_each(|solid| faces.slab(solid, [elevation_m - SLAB, top_m], PLASTER, WALL_TOP));
}

fn raise_surroundings(faces: &mut Faces, site: &Site, floor: usize, around: &Surroundings) {
    let (origin, elevation_m) = (site.atlas.origin(floor), faces.base_m);
    let local = |area: &Polygon| Region::new(area.map_coords(|corner| coord(origin.vertex(point(corner)))).into());
    for water in around.water.iter().filter_map(local) {
        faces.lid(&water.triangles, elevation_m - KERB / 2.0, (LAND, palette::WATER));
    }
    for ((area, height_m), [red, green, blue]) in around.buildings.iter().zip(FACADES.into_iter().cycle()) {
        let (heights_m, facade) = ([elevation_m - KERB, elevation_m + height_m], Color32::from_rgb(red, green, blue));
        if let Some(region) = local(area) {
            faces.middle = region.bounds().centre();
            faces.block(&region, heights_m, (BUILDING, facade), (BUILDING, ROOF));
        }
    }
}

fn lay_streets(faces: &mut Faces, subject: &Subject) {
    for mark in Sketch::of_plan(subject).fills.iter().filter(|mark| mark.colour == palette::GROUND) {
        faces.triangle(mark.corners.map(|corner| from_grains(corner).extend(0.0)), (PAVED, STREET));
    }
}

fn raise_stairs(faces: &mut Faces, site: &Site, stairs: &Stairs) {
    faces.enter(site, stairs.floors[1]);
    faces.base_m = stairs.elevations_m[0];
    for (index, &Run { flight, ref landing, elevations_m: [foot_m, head_m], treads: count, .. }) in
        stairs.runs.iter().enumerate()
    {
        let sloping = |[low, high]: [Segment; 2], [low_m, high_m]: [f64; 2]| {
            [low.a.extend(low_m), low.b.extend(low_m), high.b.extend(high_m), high.a.extend(high_m)]
        };
        if stairs.climb == Climb::Steps {
            let treads = f64::from(count);
            let height_m = |riser: f64| foot_m + (head_m - foot_m) * riser / (treads + 1.0);
            for tread in (0..=count).map(f64::from) {
                let (nose, top_m) = (flight.across(tread / treads), height_m(tread + 1.0));
                faces.side(nose, [height_m(tread); 2], [top_m; 2], CONCRETE);
                if tread < treads {
                    faces.quad(sloping([nose, flight.across((tread + 1.0) / treads)], [top_m; 2]), STEPS);
                }
            }
        } else {
            faces.belt_m_per_s = stairs.belt_speed();
            let finish = if stairs.climb == Climb::Ramp { STEPS } else { (BELT, Color32::from_gray(140)) };
            faces.quad(sloping([flight.foot, flight.head], [foot_m, head_m]), finish);
        }
        let under_m = [foot_m - SLAB, head_m - SLAB - 0.1];
        faces.quad(sloping([flight.foot.reversed(), flight.head.reversed()], under_m), CONCRETE);
        let [right, (left, is_left_open)] = stairs.sides_of(index);
        for (side, is_open) in [right, (left.reversed(), is_left_open)] {
            // The stringer, the side panel that hides the ends of the steps, is visible from both sides.
            let over_m = [foot_m + 0.18, head_m + 0.02];
            faces.side(side, under_m, over_m, CONCRETE);
            faces.side(side.reversed(), [under_m[1], under_m[0]], [over_m[1], over_m[0]], CONCRETE);
            if !is_open && side.along().length() > 0.01 {
                railing(faces, [side.a.extend(foot_m), side.b.extend(head_m)]);
            }
        }
        landing.iter().for_each(|landing| faces.slab(landing, [head_m - SLAB, head_m], CONCRETE, STEPS));
    }
}

/// Adds a railing with posts along a line on the ground.
fn railing(faces: &mut Faces, [start, end]: [DVec3; 2]) {
    let (up, bays) = (DVec2::ZERO.extend(RAIL_HEIGHT), (start.distance(end) / POST_SPACING).ceil().clamp(1.0, 100.0));
    faces.bar([start + up, end + up], 0.028, STEEL);
    for foot in (0..=bays as u32).map(|post| start.lerp(end, f64::from(post) / bays)) {
        faces.bar([foot, foot + up], 0.018, STEEL);
    }
}
