//! From floors, stairs and lifts to one atlas of walkable ground.

use std::sync::Arc;

use geo::{Area as _, BooleanOps, Buffer, CoordsIter, MapCoordsInPlace, MultiPolygon, Polygon};
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::atlas::FloorAtlas;
use super::lattice::Origin;
use super::periodic::{self, PeriodicBoundary};
use super::stairs::Stairs;
use super::walls::Walls;
use super::{
    FloorContext, Lane, Named, Region, Site, Stand, Storey, check_length, check_scale, exits, local_area, outline,
    shafts,
};
use crate::error::{Diagnostics, Fault, excerpt, rounded};
use crate::geometry::{Rectangle, Segment, point, polygon};
use crate::limits;
use crate::scenario::{Area, Building, Exit, Floor, Item, Labelled, LaneKind};

/// The jambs that narrow a door are this thick, in m.
const JAMB: f64 = 0.1;
/// Stairs are refused if less than this share of the strip in front of either end is walkable.
const BLOCKED: f64 = 0.6;
/// Stairs get a warning if less than this share of the strip in front of either end is walkable.
const CLEAR: f64 = 0.98;
/// Two shapes that overlap by less than this area, in m2, count as only touching.
const SLIVER_M2: f64 = 0.005;

/// A floor's polygons in metres and in the plan's coordinates, before they are snapped and merged.
#[derive(Clone)]
struct Drawn<'a> {
    floor: &'a Floor,
    polygons: Vec<Polygon>,
    bounds: Rectangle,
}

impl Site {
    /// Builds the site from a scenario's building, whose plan files must have been read. `None` after a fault.
    pub fn load(
        building: &Building,
        contexts: &[FloorContext],
        exits: &[Item<Exit>],
        diagnostics: &Diagnostics,
    ) -> Option<Self> {
        let mut drawn = Vec::new();
        for copies in building.floors.chunk_by(|a, b| a.family == b.family) {
            let read = copies[0].value.as_ref().and_then(|floor| diagnostics.keep(draw(floor)));
            drawn.push(read.map(|read| (read, copies.len())));
        }
        let drawn = drawn.into_iter().collect::<Option<Vec<_>>>()?;
        let first = &drawn.first()?.0;
        let label = first.floor.plan.label.clone();
        let extent = drawn
            .iter()
            .map(|(drawn, _)| drawn.bounds)
            .chain(stairs_and_lifts_bounds(building))
            .chain(building.stands.iter().map(|stand| Stand::bounds_of(&stand.seating)))
            .reduce(Rectangle::joined)?;
        let overhang = if building.is_periodic() { periodic::OVERHANG } else { 0.0 };
        let atlas = FloorAtlas::new(Origin::below(extent.min - overhang * DVec2::X), extent, building.floors.len());
        if atlas.span_m() > limits::SITE_SPAN {
            let problem =
                format!("and all else span {} m when the floors are laid side by side", rounded(atlas.span_m()));
            let remedy =
                format!("the limit is {} m; give all floors and stairs in the same coordinates", limits::SITE_SPAN);
            return diagnostics.keep(Err(label.fault(problem, remedy)));
        }

        let (mut grounds, mut outlines) = (Vec::new(), Vec::new());
        for (drawn, copies) in &drawn {
            let rings = drawn.polygons.iter().map(|polygon| Polygon::new(polygon.exterior().clone(), Vec::new()));
            outlines.extend(std::iter::repeat_n(rings.collect(), *copies));
            let (ground, first) =
                (diagnostics.keep(bare_ground(drawn, atlas.origin(grounds.len()), diagnostics))?, grounds.len());
            for offset in (first..first + copies).map(|floor| atlas.offset(floor) - atlas.offset(first)) {
                grounds.push(outline::snapped(&geo::Translate::translate(&ground, offset.x, offset.y)));
            }
        }
        let elevation_m = |floor: usize| building.floors[floor].value.as_ref().map_or(0.0, |floor| floor.elevation_m);
        let stand = |given: &Item<_>| Named {
            name: given.name.clone(),
            shape: Stand::new(given, atlas, elevation_m(given.floor)),
        };
        let stands = building.stands.iter().map(stand).collect();
        let mut assembly = Assembly { building, atlas, grounds, outlines, stands, diagnostics };
        diagnostics.keep(assembly.cut_doorways(exits))?;
        diagnostics.keep(assembly.furnish())?;
        diagnostics.keep(assembly.narrow_openings(exits))?;
        let stairs = diagnostics.keep(assembly.stairs(elevation_m))?;
        let lifts = building
            .lifts
            .iter()
            .map(|lift| Some(Named { name: lift.name.clone(), shape: diagnostics.keep(assembly.cabins(lift))? }));
        let lifts = lifts.collect::<Option<Vec<_>>>()?;
        for (floor, ground) in assembly.grounds.iter_mut().enumerate() {
            let cabins = lifts.iter().flat_map(|lift| &lift.shape).filter(|(on, _)| *on == floor);
            shafts::wall_off_blind_sides(ground, &Vec::from_iter(cabins.map(|(_, cabin)| cabin)));
        }
        let floors = (0..building.floors.len()).map(|floor| {
            diagnostics.keep(assembly.storey(floor, &contexts[floor], elevation_m(floor), &stairs, &lifts))
        });
        let floors = floors.collect::<Option<Vec<_>>>()?;

        let ground = Region::new(floors.iter().flat_map(|floor| floor.walkable.clone()).collect())?;
        let (bounds, mut periodic) = (ground.bounds(), None);
        let walls = if building.is_periodic() {
            diagnostics.keep(check_length(bounds.size().x, periodic::SHORTEST, &label))?;
            let (closed, repeated) = diagnostics.keep(PeriodicBoundary::close(&ground, &label))?;
            periodic = Some(closed);
            Walls::of(&repeated)
        } else {
            Walls::of(&ground.shape)
        };
        Some(Self {
            atlas,
            floors,
            stairs,
            stands: assembly.stands,
            lanes: lanes(building, atlas),
            lifts,
            ground,
            bounds,
            walls,
            periodic,
            label,
        })
    }
}

fn lanes(building: &Building, atlas: FloorAtlas) -> Vec<Lane> {
    /// Half the length of the line that stands for a lane without a belt, in m.
    const HALF_M: f64 = 0.45;
    let lanes = building.lanes.iter().filter_map(|lane| {
        let origin = atlas.origin(lane.floor);
        let middle = Rectangle::around(local_area(&lane.area, origin).ok()?.coords_iter().map(point)).centre();
        let (ends, belt) = match lane.kind {
            LaneKind::Apron => return None,
            LaneKind::OneWay => ([-HALF_M, HALF_M].map(|along_m| middle + along_m * lane.way), None),
            LaneKind::Belt { belt, axis, width_m } => {
                ([axis.a, axis.b].map(|end| origin.vertex(end)), Some([width_m, belt.speed_m_per_s]))
            }
        };
        Some(Lane { axis: Segment { a: ends[0], b: ends[1] }, belt })
    });
    lanes.collect()
}

fn draw(floor: &Floor) -> Result<Drawn<'_>, Fault> {
    let Labelled { value, label } = &floor.plan;
    let mut polygons = outline::polygons(value, label)?;
    if !matches!(value, Area::Polygons(_)) {
        check_scale(&polygons, outline::bounds(&polygons, label)?, floor.unit_m, label)?;
        polygons
            .iter_mut()
            .for_each(|polygon| polygon.map_coords_in_place(|vertex| vertex * floor.unit_m.unwrap_or(1.0)));
    }
    Ok(Drawn { floor, bounds: outline::bounds(&polygons, label)?, polygons })
}

/// The bounds of the stairs' ends, the landings and the lifts, which may stand outside every floor.
/// Faulty areas are skipped here, and reported later.
fn stairs_and_lifts_bounds(building: &Building) -> impl Iterator<Item = Rectangle> {
    let ends = building.stairs.iter().flat_map(|stairs| [stairs.bottom.value, stairs.top.value]).map(Rectangle::around);
    let steps = building.stairs.iter().flat_map(|stairs| stairs.steps.iter().flatten().copied()).map(Rectangle::around);
    let spirals = building.stairs.iter().filter_map(|stairs| {
        let (newel, _) = stairs.winding?;
        let ends = stairs.bottom.value.into_iter().chain(stairs.top.value);
        Some(Rectangle::around([newel]).grown(ends.map(|end| end.distance(newel)).fold(0.0, f64::max)))
    });
    let areas =
        building.stairs.iter().flat_map(|stairs| &stairs.landings).chain(building.lifts.iter().map(|lift| &lift.area));
    ends.chain(steps).chain(spirals).chain(
        areas.filter_map(|Labelled { value, label }| {
            outline::bounds(&outline::polygons(value, label).ok()?, label).ok()
        }),
    )
}

/// The plan less its obstacles.
fn bare_ground(
    Drawn { floor, polygons, bounds }: &Drawn<'_>,
    origin: Origin,
    diagnostics: &Diagnostics,
) -> Result<MultiPolygon, Fault> {
    let plan = outline::clean(polygons, origin, &floor.plan.label)?;
    let (extent, unit_m) =
        (Rectangle { min: origin.vertex(bounds.min), max: origin.vertex(bounds.max) }, floor.unit_m.unwrap_or(1.0));
    let obstacles = floor.obstacles.iter().filter_map(|area| obstacle(area, origin, extent, unit_m, diagnostics));
    let voids = floor.voids.iter().filter_map(|area| diagnostics.keep(local_area(area, origin)));
    let obstacles: Vec<_> = obstacles.chain(voids).flatten().collect();
    if !obstacles.is_empty() {
        outline::check_crossings(plan.iter().chain(&obstacles), &floor.plan.label)?;
    }
    let ground = outline::snapped(&plan.difference(&outline::union(obstacles)));
    if ground.unsigned_area() == 0.0 {
        return Err(floor.plan.label.fault("is wholly covered by obstacles", "leave some ground free"));
    }
    Ok(ground)
}

/// An obstacle's area in local metres. An obstacle that misses the plan gets a warning, or a fault if the floor's unit
/// is not metres, since it was then probably given in the wrong unit.
fn obstacle(
    area: &Labelled<Area>,
    origin: Origin,
    plan: Rectangle,
    unit_m: f64,
    diagnostics: &Diagnostics,
) -> Option<MultiPolygon> {
    let shape = diagnostics.keep(local_area(area, origin))?;
    let bounds = Rectangle::around(shape.coords_iter().map(point));
    if bounds.min.cmpge(plan.max).any() || bounds.max.cmple(plan.min).any() {
        let (min, max) = (origin.show(plan.min), origin.show(plan.max));
        let remedy = format!("obstacles are in metres, whatever the floor's `units`; the plan spans {min} to {max}");
        let fault = area.label.fault("lies outside the plan", remedy);
        if unit_m == 1.0 { diagnostics.warn(fault) } else { diagnostics.refuse(fault) }
    }
    Some(shape)
}

/// How much narrower the key `width` makes an opening than the plan has it, in m. A larger `width` is a fault.
fn spare_width(opening: Segment, width: &Labelled<f64>) -> Result<f64, Fault> {
    let spare = opening.along().length() - width.value;
    if spare < -1e-3 {
        let problem = format!("is wider than the {} m that are drawn", rounded(opening.along().length()));
        return Err(width.label.fault(problem, "`width` only narrows; widen the opening in the plan"));
    }
    Ok(spare)
}

/// The line along the middle of an exit that has a `width`, and the exit's depth in m.
fn exit_axis(shape: &MultiPolygon, width: &Labelled<f64>) -> Result<(Segment, f64), Fault> {
    let (axis, depth_m) = outline::long_axis(shape);
    if axis.along().length() < 1.2 * depth_m {
        return Err(width
            .label
            .fault("could narrow this exit either way", "draw the exit clearly wider than it is deep"));
    }
    Ok((axis, depth_m))
}

/// An exit's area in local metres, narrowed about its centre to its `width`.
pub(super) fn exit_shape(exit: &Exit, area: &Labelled<Area>, origin: Origin) -> Result<MultiPolygon, Fault> {
    let shape = local_area(area, origin)?;
    let Some(width) = &exit.width_m else { return Ok(shape) };
    let (axis, depth_m) = exit_axis(&shape, width)?;
    let kept = axis.stretched(-spare_width(axis, width)? / 2.0).strip(-depth_m, depth_m);
    Ok(outline::snapped(&shape.intersection(&kept)))
}

struct Assembly<'a> {
    building: &'a Building,
    atlas: FloorAtlas,
    /// The ground of each floor, without its stairs and lifts.
    grounds: Vec<MultiPolygon>,
    outlines: Vec<Arc<[Polygon]>>,
    stands: Vec<Named<Stand>>,
    diagnostics: &'a Diagnostics,
}

impl Assembly<'_> {
    /// Opens the walls in which the doors and exits with `through_wall` stand.
    fn cut_doorways(&mut self, exits: &[Item<Exit>]) -> Result<(), Fault> {
        /// A cut reaches this far past each face of its wall, in m, so that rounding leaves no skin.
        const PAST_M: f64 = 0.005;
        let mut gaps = vec![Vec::new(); self.grounds.len()];
        let mut cut = |floor: usize, line: Segment, wall_m: f64| {
            let line = line.within(self.atlas.floor_rectangle(floor).grown(wall_m));
            gaps[floor].extend(line.map(|line| line.strip(-wall_m / 2.0 - PAST_M, wall_m / 2.0 + PAST_M)));
        };
        for (door, wall_m) in self.building.doors.iter().filter_map(|door| Some((door, door.wall_m?))) {
            let [a, b] = door.ends.value.map(|end| self.atlas.origin(door.floor).vertex(end));
            cut(door.floor, Segment { a, b }, wall_m);
        }
        for (exit, area, wall_m) in exits.iter().filter_map(|exit| Some((exit, exit.area.as_ref()?, exit.wall_m?))) {
            cut(exit.floor, outline::long_axis(&local_area(area, self.atlas.origin(exit.floor))?).0, wall_m);
        }
        for (floor, gaps) in gaps.into_iter().enumerate().filter(|(_, gaps)| !gaps.is_empty()) {
            let gaps = outline::union(gaps).intersection(&polygon(self.atlas.floor_rectangle(floor).corners()));
            self.grounds[floor] = outline::snapped(&self.grounds[floor].union(&gaps));
        }
        Ok(())
    }

    /// Builds the stands and the barriers on their floors.
    fn furnish(&mut self) -> Result<(), Fault> {
        for (floor, low) in self.stands.iter().filter_map(|stand| stand.shape.lacking_headroom(self.atlas)) {
            self.grounds[floor] = outline::snapped(&self.grounds[floor].difference(&low));
        }
        for (index, Named { shape: stand, .. }) in self.stands.iter().enumerate() {
            let outline = |stand: &Stand| stand.seating.outline([0.0, stand.seating.depth_m], 0.0);
            let overlaps =
                |other: &&Named<Stand>| outline(&other.shape).intersection(&outline(stand)).unsigned_area() > SLIVER_M2;
            if let Some(other) = self.stands[..index].iter().find(overlaps) {
                let problem = format!("overlaps the stand \"{}\"", excerpt(&other.name));
                return Err(self.building.stands[index]
                    .label
                    .fault(problem, "part them, or give an upper tier a floor of its own"));
            }
            self.grounds[stand.floor] = stand.built_on(&self.grounds[stand.floor]);
        }
        for floor in 0..self.grounds.len() {
            let barriers = self.barriers(floor)?;
            if !barriers.0.is_empty() {
                self.grounds[floor] = outline::snapped(&self.grounds[floor].difference(&barriers));
            }
        }
        Ok(())
    }

    fn barriers(&self, floor: usize) -> Result<MultiPolygon, Fault> {
        let own = self.building.barriers.iter().filter(|barrier| barrier.floor == floor);
        let shapes = own.map(|barrier| local_area(barrier, self.atlas.origin(floor))).collect::<Result<Vec<_>, _>>()?;
        Ok(outline::union(shapes.into_iter().flatten()))
    }

    /// Builds jambs at both ends of each door that has a `width`, and of each exit that has one and is not on a wall.
    fn narrow_openings(&mut self, exits: &[Item<Exit>]) -> Result<(), Fault> {
        for (door, width) in self.building.doors.iter().filter_map(|door| Some((door, door.width_m.as_ref()?))) {
            let [a, b] = door.ends.value.map(|end| self.atlas.origin(door.floor).vertex(end));
            self.narrow(door.floor, Segment { a, b }, [1e-3, JAMB], width)?;
        }
        let mut walls = FxHashMap::default();
        for (exit, area, width) in
            exits.iter().filter_map(|exit| Some((exit, exit.area.as_ref()?, exit.width_m.as_ref()?)))
        {
            let (axis, depth_m) = exit_axis(&local_area(area, self.atlas.origin(exit.floor))?, width)?;
            let walls = walls.entry(exit.floor).or_insert_with(|| Walls::of(&self.grounds[exit.floor]));
            // An exit that has a wall behind it is a door in that wall, and only its area is narrowed.
            let reach = (depth_m / 2.0 + exits::SLACK) * axis.normal();
            let inner = axis.stretched((width.value - axis.along().length()) / 2.0 - 0.01);
            if ![inner.a, inner.middle(), inner.b].iter().all(|&point| walls.hide(point - reach, point + reach)) {
                // The exit gets jambs even if `width` is as wide as it was drawn. Otherwise, in a sweep of widths, only
                // the widest exit could be entered from its sides.
                self.narrow(exit.floor, axis, [0.02, depth_m + 2e-4], width)?;
            }
        }
        Ok(())
    }

    /// Narrows an opening to `width` with two jambs, which are `depth_m` thick and reach `beyond_m` past its ends.
    fn narrow(
        &mut self,
        floor: usize,
        opening: Segment,
        [beyond_m, depth_m]: [f64; 2],
        width: &Labelled<f64>,
    ) -> Result<(), Fault> {
        let spare = spare_width(opening, width)?;
        if spare + beyond_m > 2e-3 {
            let (outer, inner) = (opening.stretched(beyond_m), opening.stretched(-spare / 2.0));
            let jambs = [Segment { a: outer.a, b: inner.a }, Segment { a: inner.b, b: outer.b }];
            let jambs = outline::union(jambs.map(|jamb| jamb.strip(-depth_m / 2.0, depth_m / 2.0)));
            self.grounds[floor] = outline::snapped(&self.grounds[floor].difference(&jambs));
        }
        Ok(())
    }

    /// All stairs, in the scenario's order. Plain ones are laid first, as they have no choice of where to be parted, and
    /// then the others from the bottom up.
    fn stairs(&self, elevation_m: impl Fn(usize) -> f64) -> Result<Vec<Named<Stairs>>, Fault> {
        let mut order = Vec::from_iter(self.building.stairs.iter().enumerate());
        let rank = |given: &Item<crate::scenario::Stairs>| (given.is_stepwise(), elevation_m(given.bottom_floor));
        order.sort_by(|a, b| rank(a.1).partial_cmp(&rank(b.1)).expect("elevations are finite"));
        let (mut laid, mut on_floor) = (Vec::<(usize, Named<Stairs>)>::new(), vec![Vec::new(); self.grounds.len()]);
        for (index, given) in order {
            let floors = [given.bottom_floor, given.floor];
            let near = floors.iter().flat_map(|&floor| &on_floor[floor]).map(|&at: &usize| &laid[at].1.shape);
            let elevations_m = [elevation_m(floors[0]), given.top_elevation_m.unwrap_or(elevation_m(floors[1]))];
            let shape = Stairs::new(given, self.atlas, elevations_m, &Vec::from_iter(near), self.diagnostics)?;
            floors.into_iter().for_each(|floor| on_floor[floor].push(laid.len()));
            laid.push((index, Named { name: given.name.clone(), shape }));
        }
        laid.sort_by_key(|(index, _)| *index);
        Ok(laid.into_iter().map(|(_, stairs)| stairs).collect())
    }

    /// Each floor that a lift serves, with its cabin there.
    fn cabins(&self, lift: &crate::scenario::Lift) -> Result<Vec<(usize, Region)>, Fault> {
        let label = &lift.area.label;
        let cabin = |&floor: &usize| {
            let shape = local_area(&lift.area, self.atlas.origin(floor))?;
            if shape.0.len() > 1 || shape.buffer(-0.2).0.is_empty() {
                return Err(label.fault("is no cabin", "give one piece of ground that is over 0.4 m wide"));
            }
            if shape.buffer(1e-3).intersection(&self.grounds[floor]).unsigned_area() < 4e-4 {
                let problem = format!("does not touch the floor \"{}\"", excerpt(&self.building.floors[floor].name));
                return Err(label.fault(problem, "move it onto or against that floor, or leave that out of `floors`"));
            }
            Ok((floor, Region::new(shape).expect("it has an area")))
        };
        lift.floors.iter().map(cabin).collect()
    }

    fn storey(
        &self,
        floor: usize,
        context: &FloorContext,
        elevation_m: f64,
        stairs: &[Named<Stairs>],
        lifts: &[Named<Vec<(usize, Region)>>],
    ) -> Result<Storey, Fault> {
        let (given, origin) = (&self.building.floors[floor], self.atlas.origin(floor));
        let all = stairs.iter().map(|stairs| &stairs.shape).zip(&self.building.stairs);
        let ends = all.flat_map(|(stairs, given)| [(stairs, 0, &given.bottom.label), (stairs, 1, &given.top.label)]);
        let ends: Vec<_> = ends.filter(|(stairs, end, _)| stairs.floors[*end] == floor).collect();
        let cabins = lifts.iter().zip(&self.building.lifts).flat_map(|(lift, given)| {
            lift.shape.iter().filter(|(on, _)| *on == floor).map(|(_, cabin)| (cabin, &given.area.label))
        });
        let own_cabins = cabins.clone().map(|(cabin, _)| cabin.clone()).collect();
        let cabins = cabins.map(|(cabin, label)| (&cabin.shape, label));
        let mut added = MultiPolygon::empty();
        let parts = ends.iter().map(|&(stairs, end, label)| (&stairs.shapes[end], label));
        for (shape, label) in parts.filter(|(shape, _)| !shape.0.is_empty()).chain(cabins.clone()) {
            if shape.intersection(&added).unsigned_area() > SLIVER_M2 {
                let problem = format!("overlaps other stairs or a lift on the floor \"{}\"", excerpt(&given.name));
                return Err(
                    label.fault(problem, "keep them apart in plan; only stairs of different storeys may be stacked")
                );
            }
            added = added.union(shape);
        }

        let footprints = outline::union(ends.iter().flat_map(|(stairs, end, _)| stairs.footprint(*end)));
        let is_plain = ends.is_empty() && added.0.is_empty();
        let level = if is_plain { self.grounds[floor].clone() } else { self.grounds[floor].difference(&footprints) };
        let mut pieces: Vec<Polygon> = level.iter().chain(&added).cloned().collect();
        for &(stairs, end, label) in &ends {
            let [front, joined] = stairs.threshold(end);
            let share = front.intersection(&level).unsigned_area() / front.unsigned_area();
            let place = origin.show(Rectangle::around(front.coords_iter().map(point)).centre());
            let problem =
                format!("has no clear ground in front of it at {place} on the floor \"{}\"", excerpt(&given.name));
            if share < BLOCKED || front.intersection(&added).unsigned_area() > 0.2 * front.unsigned_area() {
                return Err(label.fault(problem, "let the floor reach this edge, with at least 0.35 m to stand on"));
            }
            if share < CLEAR {
                self.diagnostics.warn(label.fault(problem, "0.35 m in front of it are cleared"));
            }
            pieces.push(joined);
        }
        let cabins = outline::union(cabins.flat_map(|(shape, _)| shape.clone()));
        let (walkable, level) = if is_plain {
            (level.clone(), level)
        } else {
            (outline::snapped(&outline::union(pieces)), outline::snapped(&level.difference(&cabins)))
        };
        let stands = self.stands.iter().map(|stand| &stand.shape);
        let built = outline::union(stands.clone().filter(|stand| stand.floor == floor).flat_map(Stand::footprint));
        let level = if built.0.is_empty() { level } else { outline::snapped(&level.difference(&built)) };
        let taken_up = || given.label.fault("is wholly taken up by stairs, lifts and stands", "make it larger");
        let level = Region::new(level).ok_or_else(taken_up)?;
        let under_stands = stands.filter_map(|stand| stand.lacking_headroom(self.atlas)).filter(|(on, _)| *on == floor);
        let (outline, surroundings) = (self.outlines[floor].clone(), context.surroundings.clone());
        let indoors = context
            .indoors
            .as_deref()
            .and_then(|building| super::common(&level.shape, &outline::clean(building, origin, &given.label).ok()?));
        let voids = given.value.iter().flat_map(|floor| &floor.voids).filter_map(|void| local_area(void, origin).ok());
        Ok(Storey {
            voids: outline::union(voids.flatten().chain(under_stands.map(|(_, low)| low))),
            barriers: self.barriers(floor)?,
            name: given.name.clone(),
            elevation_m,
            walkable,
            level,
            indoors,
            cabins: own_cabins,
            outline,
            surroundings,
        })
    }
}
