//! The walkable geometry, checked and in local coordinates.

mod assembly;
mod atlas;
mod doorway;
mod exits;
pub mod isovist;
pub mod lattice;
pub(crate) mod map;
pub mod outline;
mod periodic;
mod pitch;
mod region;
mod shafts;
mod stairs;
mod stand;
pub mod tiles;
pub mod walls;
pub mod wkt;

use std::sync::Arc;

use ::wkt::ToWkt;
use geo::{Area as _, Buffer, LinesIter, MapCoords, MultiPolygon, Polygon};
use glam::DVec2;

use self::atlas::FloorAtlas;
pub use self::doorway::{DEEPEST_LINE, Doorway, RUN_OUT};
pub use self::exits::WayOut;
use self::lattice::Origin;
use self::periodic::PeriodicBoundary;
pub use self::pitch::Pitch;
pub use self::region::Region;
pub use self::stairs::{Flight, Portal, Run, Stairs, THRESHOLD as STAIR_THRESHOLD};
pub use self::stand::{Piece as StandPiece, Stand};
use self::tiles::Tiles;
pub use self::walls::Walls;
use crate::error::{Diagnostics, Fault, on_floor, rounded};
use crate::geometry::{Rectangle, Segment, coord, point};
use crate::limits;
use crate::scenario::{Area, Exit, Item, Label, Labelled};

/// An exit that only adjoins the plan is grown by this much, in m, to give it a walkable part.
const THRESHOLD: f64 = 0.01;
/// An end of a door that stops less than this short of a wall, in m, is extended to the wall.
pub const DOOR_PLAY: f64 = 0.3;
/// A door that is more than this shorter than its gap, in m, may have been meant to narrow it.
const DOOR_FRAME: f64 = 0.15;
/// A point that is off the ground, but nearer to it than this, counts as lying within a wall. In m.
const IN_WALL: f64 = 0.3;

/// A shape with its name from the scenario, such as an exit, a line or a zone.
#[derive(Debug, Clone)]
pub struct Named<T> {
    pub name: String,
    pub shape: T,
}

/// A one-way lane of a gate line or a queue, or a moving walkway, as pictures show it.
#[derive(Debug, Clone, Copy)]
pub struct Lane {
    /// Its centre line, in the way that people go.
    pub axis: Segment,
    /// The width in m and the speed in m/s of its belt, if it has one.
    pub belt: Option<[f64; 2]>,
}

/// One floor.
#[derive(Debug, Clone)]
pub struct Storey {
    pub name: String,
    pub elevation_m: f64,
    /// The floor's ground, with its lifts, and its parts of stairs.
    pub walkable: MultiPolygon,
    /// The floor's ground without its lifts, stairs and stands.
    pub level: Region,
    /// The indoor part of `level`, if some of the floor's ground is outdoors.
    pub indoors: Option<Region>,
    /// The cabins of the lifts that stop at this floor.
    pub cabins: Vec<Region>,
    /// Where the floor is open to the one below.
    pub voids: MultiPolygon,
    /// The waist-high obstacles of gate lines, queues and moving walkways.
    pub barriers: MultiPolygon,
    /// The outer rings of the floor's plan, in metres and in the plan's coordinates.
    pub outline: Arc<[Polygon]>,
    /// What lies around the ground, if its plan is a street map.
    pub surroundings: Option<Arc<map::Surroundings>>,
}

/// What a floor's plan file holds in addition to the walkable ground.
#[derive(Debug, Clone, Default)]
pub struct FloorContext {
    /// The footprint of the building, if some of the ground is outdoors.
    pub indoors: Option<Arc<[Polygon]>>,
    /// The buildings, roads and water of a street map.
    pub surroundings: Option<Arc<map::Surroundings>>,
}

/// The walkable ground of all floors.
#[derive(Debug, Clone)]
pub struct Site {
    pub atlas: FloorAtlas,
    pub floors: Vec<Storey>,
    pub stairs: Vec<Named<Stairs>>,
    pub stands: Vec<Named<Stand>>,
    pub lanes: Vec<Lane>,
    /// For each lift, the floors that it serves, lowest first, each with the cabin's ground on that floor.
    pub lifts: Vec<Named<Vec<(usize, Region)>>>,
    pub ground: Region,
    /// The bounds of the ground.
    pub bounds: Rectangle,
    pub walls: Walls,
    pub periodic: Option<PeriodicBoundary>,
    /// Where the scenario gives the first floor's plan. Faults about the whole site are reported there.
    label: Label,
}

impl Site {
    /// Each flight and landing, with the step from it to the same spot on the other floor of its stairs, in m.
    pub fn stairs_pieces(&self) -> impl Iterator<Item = (Region, DVec2)> {
        self.stairs.iter().map(|stairs| &stairs.shape).flat_map(move |stairs| {
            let upper = self.atlas.floor_at(stairs.runs[0].flight.across(0.5).middle());
            stairs.flights().map(|flight| flight.region()).chain(stairs.landings()).map(move |piece| {
                let is_above = self.atlas.floor_at(piece.bounds().centre()) == upper;
                (piece, if is_above { stairs.lowering } else { -stairs.lowering })
            })
        })
    }

    pub fn has_several_floors(&self) -> bool {
        self.floors.len() > 1
    }

    /// The conversion between local and plan coordinates for the floor that a local point is on.
    pub fn origin_at(&self, local: DVec2) -> Origin {
        self.atlas.origin(self.atlas.floor_at(local))
    }

    /// The name of the floor that a local point is on. `None` if the site has only one floor.
    pub fn floor_name(&self, local: DVec2) -> Option<&str> {
        self.has_several_floors().then(|| self.floors[self.atlas.floor_at(local)].name.as_str())
    }

    /// Converts a point from the plan's coordinates to local ones, on the named floor or else on the first floor.
    pub fn local(&self, point: DVec2, floor: Option<&str>) -> DVec2 {
        let floor = self.floors.iter().position(|storey| Some(storey.name.as_str()) == floor);
        self.atlas.origin(floor.unwrap_or(0)).position(point)
    }

    /// A local point as messages show it.
    pub fn show(&self, local: DVec2) -> String {
        self.origin_at(local).show(local) + &on_floor(self.floor_name(local))
    }

    /// A floor's walkable ground as WKT, in the plan's coordinates.
    pub fn wkt_of(&self, floor: &Storey) -> String {
        let in_plan = |local| self.origin_at(local).to_plan(lattice::to_units(local));
        let ground = floor.walkable.map_coords(|vertex| coord(in_plan(point(vertex))));
        if let [piece] = ground.0.as_slice() { piece.wkt_string() } else { ground.wkt_string() }
    }

    pub fn elevation_m(&self, local: DVec2) -> f64 {
        let floor = self.atlas.floor_at(local);
        let on_stairs = self.stairs.iter().find_map(|stairs| stairs.shape.elevation_at(local, floor));
        let in_stand = || self.stands.iter().find_map(|stand| stand.shape.elevation_at(local));
        on_stairs.or_else(in_stand).unwrap_or(self.floors[floor].elevation_m)
    }

    pub fn portals(&self) -> impl Iterator<Item = Portal> {
        self.stairs.iter().flat_map(|stairs| stairs.shape.portals)
    }

    /// The ground of each lift's cabin on every floor that it serves, one lift after another.
    pub fn cabins(&self) -> impl Iterator<Item = &Region> {
        self.lifts.iter().flat_map(|lift| &lift.shape).map(|(_, cabin)| cabin)
    }

    /// Refuses a periodic floor so short that someone who looks `reach` metres would see one person twice.
    pub fn check_period(&self, reach: f64) -> Result<(), Fault> {
        self.periodic.as_ref().map_or(Ok(()), |periodic| check_length(periodic.length, 2.0 * reach, &self.label))
    }

    /// Whether a point is at least `margin` metres inside both ends of a periodic floor. Always true on other floors.
    pub fn is_between_ends(&self, point: DVec2, margin: f64) -> bool {
        self.periodic.as_ref().is_none_or(|periodic| {
            (margin - 1e-6..=periodic.length - margin + 1e-6).contains(&(point.x - periodic.start))
        })
    }

    /// The walkable part of an area on a floor.
    pub fn clip(&self, area: &Labelled<Area>, floor: usize) -> Result<Region, Fault> {
        let shape = local_area(area, self.atlas.origin(floor))?;
        common(&shape, &self.floors[floor].walkable).ok_or_else(|| self.outside(&area.label, floor))
    }

    /// Like [`Self::clip`], but with whatever stands in the area, such as stairs that belong to the floor above.
    pub fn clip_to_floor(&self, area: &Labelled<Area>, floor: usize) -> Option<Region> {
        let bounds = crate::geometry::polygon(self.floor_bounds(floor).corners());
        common(&local_area(area, self.atlas.origin(floor)).ok()?, &bounds.into())
    }

    /// The size of an area as it is drawn, in m2, with whatever stands in it.
    pub fn drawn_area_m2(&self, area: &Labelled<Area>, floor: usize) -> Result<f64, Fault> {
        Ok(local_area(area, self.atlas.origin(floor))?.unsigned_area())
    }

    /// Converts a point of the plan to local coordinates. A point that is drawn on a desk, a shelf or a wall is moved
    /// to the nearest ground.
    pub fn ground_beside(&self, Labelled { value, label }: &Labelled<DVec2>, floor: usize) -> Result<DVec2, Fault> {
        const DEEPEST_M: f64 = 1.0;
        let point = self.atlas.origin(floor).position(*value);
        if self.floor_bounds(floor).distance(point) > DEEPEST_M {
            return Err(self.outside(label, floor));
        }
        if self.walls.enclose(point) {
            return Ok(point);
        }
        let wall = self.walls.nearest(point, DEEPEST_M).ok_or_else(|| self.outside(label, floor))?;
        Ok(wall.stretched(-1e-3).closest(point) + 1e-3 * wall.normal())
    }

    /// Like [`Self::clip`], for a start area: stairs, lifts and stands are left out, unless the area lies on nothing else.
    pub fn clip_start(&self, area: &Labelled<Area>, floor: usize) -> Result<Region, Fault> {
        let whole = self.clip(area, floor)?;
        if self.stairs.is_empty() && self.lifts.is_empty() && self.stands.is_empty() {
            return Ok(whole);
        }
        Ok(common(&whole.shape, &self.floors[floor].level.shape).unwrap_or(whole))
    }

    /// Like [`Self::clip`], but an exit may also lie just beyond the outer wall and touch it.
    /// `doors` holds every door of the site.
    pub fn place_exit(&self, exit: &Item<Exit>, doors: &[Segment]) -> Option<Result<(Region, WayOut), Fault>> {
        let (area, walkable) = (exit.area.as_ref()?, &self.floors[exit.floor].walkable);
        let place = || {
            let drawn = assembly::exit_shape(exit, area, self.atlas.origin(exit.floor))?;
            let region = common(&drawn, walkable).or_else(|| common(&drawn.buffer(THRESHOLD), walkable));
            let region = region.ok_or_else(|| self.outside(&area.label, exit.floor))?;
            let way = self.way_out(&region, &drawn, exit.floor, doors);
            Ok((region, way))
        };
        Some(place())
    }

    /// The line of a door, with each end extended to a wall that it nearly reaches. `doors` holds the ends of
    /// every door of its floor, in the plan's coordinates.
    pub fn hang_door(
        &self,
        ends: &Labelled<[DVec2; 2]>,
        floor: usize,
        doors: impl Iterator<Item = [DVec2; 2]> + Clone,
        diagnostics: &Diagnostics,
    ) -> Result<Segment, Fault> {
        let door = self.clip_line(ends, floor)?;
        let doors = doors.map(|ends| ends.map(|end| self.atlas.origin(floor).vertex(end)));
        let [b, a] = [door, door.reversed()].map(|door| {
            let (way, near) = (door.along().normalize(), self.walls.near(Rectangle::around([door.b]).grown(DOOR_PLAY)));
            let gap = near
                .filter_map(|(_, wall)| wall.hit(door.b - 1e-3 * way, way))
                .filter(|&gap| gap < DOOR_PLAY)
                .min_by(f64::total_cmp);
            let is_clear =
                gap.is_none() && self.walls.enclose(door.b) && self.walls.nearest(door.b, DOOR_PLAY / 2.0).is_none();
            if is_clear && !doors.clone().any(|[a, b]| leads_on(door, Segment { a, b })) {
                let problem = format!("ends in the open at {}, so people can walk round it", self.show(door.b));
                diagnostics.warn(ends.label.fault(problem, "draw it from wall to wall"));
            }
            door.b + way * gap.unwrap_or(0.0)
        });
        let (hung, drawn_m) = (Segment { a, b }, door.along().length());
        let is_wider = |width_m: &f64| *width_m > drawn_m + DOOR_FRAME;
        let gap_m = is_wider(&hung.along().length()).then(|| self.walls.clear_length(hung)).filter(is_wider);
        if let Some([drawn, gap]) = gap_m.map(|gap_m| [drawn_m, gap_m].map(rounded)) {
            let problem = format!("is {drawn} m long, but people pass through the whole of its gap, which is {gap} m");
            let remedy = format!("draw it from wall to wall, and give it width = {drawn} if it is that narrow");
            diagnostics.warn(ends.label.fault(problem, remedy));
        }
        Ok(hung)
    }

    /// Like [`Self::clip_line`], but a counting line may also lie within a wall or a window, to show that nobody passes
    /// there.
    pub fn counting_line(
        &self,
        ends: &Labelled<[DVec2; 2]>,
        floor: usize,
        diagnostics: &Diagnostics,
    ) -> Result<Segment, Fault> {
        self.clip_line(ends, floor).or_else(|fault| {
            let [a, b] = ends.value.map(|end| self.atlas.origin(floor).vertex(end));
            let is_in_wall = |end: DVec2| {
                self.floor_bounds(floor).distance(end) == 0.0 && self.walls.nearest(end, IN_WALL).is_some()
            };
            (a != b && a.distance(b) <= limits::LINE_LENGTH && is_in_wall(a) && is_in_wall(b))
                .then_some(())
                .ok_or(fault)?;
            diagnostics.warn(
                ends.label
                    .fault("lies within a wall, and so counts nobody", "if people are to pass there, leave a gap"),
            );
            Ok(Segment { a, b })
        })
    }

    /// The part of a line that lies within the plan's bounds.
    pub fn clip_line(&self, ends: &Labelled<[DVec2; 2]>, floor: usize) -> Result<Segment, Fault> {
        let [a, b] = ends.value.map(|end| self.atlas.origin(floor).vertex(end));
        if a == b {
            return Err(ends.label.fault("starts and ends at the same point", "move `from` or `to`"));
        }
        // The line is clipped to the floor's bounds. `first` and `last` are its new ends, as shares of the way from a
        // to b.
        let bounds = self.floor_bounds(floor).grown(0.5);
        let (to_min, to_max) = ((bounds.min - a) / (b - a), (bounds.max - a) / (b - a));
        let (first, last) = (to_min.min(to_max).max_element().max(0.0), to_min.max(to_max).min_element().min(1.0));
        let [a, b] = [first, last].map(|share| a.lerp(b, share));
        let line = Segment { a, b };
        if first < last && a.distance(b) > limits::LINE_LENGTH {
            let problem =
                format!("runs {} m across the plan, and the limit is {} m", a.distance(b).round(), limits::LINE_LENGTH);
            return Err(ends.label.fault(problem, "split it into several lines"));
        }
        if first < last && (self.walls.enclose(a) || self.walls.near(line.bounds()).any(|(_, wall)| wall.meets(line))) {
            return Ok(line);
        }
        Err(self.outside(&ends.label, floor))
    }

    pub fn floor_bounds(&self, floor: usize) -> Rectangle {
        if self.has_several_floors() { self.atlas.floor_rectangle(floor) } else { self.bounds }
    }

    /// The fault for something that is not on walkable ground.
    pub fn outside(&self, label: &Label, floor: usize) -> Fault {
        let bounds = self.floor_bounds(floor);
        let [min, max] = [bounds.min, bounds.max].map(|corner| self.atlas.origin(floor).show(corner));
        label.fault(
            format!("lies outside the walkable area{}", on_floor(self.floor_name(bounds.centre()))),
            format!("move it onto the plan, which spans {min} to {max} in metres, and off any obstacle"),
        )
    }

    /// The fault for a plan with more walls or other shapes than the kernels can search. `amount` says what it has.
    pub fn too_detailed(&self, amount: impl std::fmt::Display, limit: usize) -> Fault {
        self.label.fault(
            format!("is too detailed: it has {amount}, and the limit is {limit}"),
            "simplify its curves, or shorten the model's reach",
        )
    }

    /// Covers the ground with tiles that are finest along the walls and `edges`, for bodies up to `radius` metres.
    pub fn tiles(&self, edges: impl Iterator<Item = Segment>, radius: f64) -> Result<Tiles, Fault> {
        let edges: Vec<_> = self.walls.all.iter().map(|wall| wall.segment).chain(edges).collect();
        Tiles::cover(&self.walls, &edges, (radius + 0.3).max(0.5)).ok_or_else(|| {
            let wall_km = edges.iter().map(|edge| edge.along().length()).sum::<f64>() / 1e3;
            let area_km2 = self.ground.shape.unsigned_area() / 1e6;
            self.label.fault(
                format!("is too large, with {} km of wall around {} km2", rounded(wall_km), rounded(area_km2)),
                format!(
                    "the limit is {} tiles, about 100 km of wall or 200 km2; check `units`, or cut the plan down, as `box` does for a map",
                    limits::TILES
                ),
            )
        })
    }
}

fn common(a: &MultiPolygon, b: &MultiPolygon) -> Option<Region> {
    Region::new(outline::snapped(&outline::shared(a, b)))
}

fn check_length(length: f64, shortest: f64, label: &Label) -> Result<(), Fault> {
    if !(shortest..=limits::PERIOD).contains(&length) {
        let remedy = format!("make it {} to {} m long, along the x axis", rounded(shortest), limits::PERIOD);
        return Err(label.fault(format!("is periodic and {} m long", rounded(length)), remedy));
    }
    Ok(())
}

fn local_area(area: &Labelled<Area>, origin: Origin) -> Result<MultiPolygon, Fault> {
    let polygons = outline::polygons(&area.value, &area.label)?;
    let bounds = outline::bounds(&polygons, &area.label)?;
    // An area that reaches far outside the site is refused, since clipping loses precision with very large polygons.
    if [bounds.min, bounds.max]
        .iter()
        .any(|&corner| origin.vertex(corner).abs().max_element() > 2.0 * limits::SITE_SPAN)
    {
        let remedy =
            format!("give it in metres and in the plan's coordinates, which start near {}", origin.show(DVec2::ZERO));
        return Err(area.label.fault("reaches far outside the plan", remedy));
    }
    outline::clean(&polygons, origin, &area.label)
}

/// Refuses a plan whose size shows that its coordinates are in another unit than the scenario assumes.
pub fn check_scale(polygons: &[Polygon], bounds: Rectangle, unit_m: Option<f64>, label: &Label) -> Result<(), Fault> {
    let span = bounds.size().max_element();
    let span_m = span * unit_m.unwrap_or(1.0);
    let edges = polygons.iter().flat_map(Polygon::lines_iter).map(|edge| point(edge.delta()).length());
    if unit_m.is_none() && span > 5000.0 && edges.filter(|&length| length > 0.0).all(|length| length >= 50.0) {
        return Err(label.fault(
            format!("is {} across with no edge under 50, so it is probably in millimetres", rounded(span)),
            "add units = \"mm\" to the floor, or units = \"m\" if it really is this large",
        ));
    }
    if span_m > limits::SITE_SPAN {
        return Err(label.fault(
            format!("is {} m across, and the limit is {} m", rounded(span_m), limits::SITE_SPAN),
            "if it is in millimetres or centimetres, add units = \"mm\" or \"cm\" to the floor; else cut it down",
        ));
    }
    if span > 0.0 && span_m < 0.5 {
        return Err(label.fault(
            format!("is only {span_m:.4} m across"),
            "check `units`; if it is in degrees of longitude and latitude, project it to metres first",
        ));
    }
    Ok(())
}

/// Whether another door goes on from the end `b` of a door, straight or round a corner.
fn leads_on(door: Segment, other: Segment) -> bool {
    const TOUCHING_M: f64 = 0.01;
    let is_beyond = |offset: DVec2| offset.length() > TOUCHING_M && offset.dot(door.along().normalize()) > -TOUCHING_M;
    other.distance(door.b) <= TOUCHING_M && (is_beyond(other.a - door.b) || is_beyond(other.b - door.b))
}
