//! The walkable geometry, checked and in local coordinates.

pub mod geometry;
mod import;
pub mod isovist;
pub mod lattice;
mod outline;
mod region;
mod ring;
pub mod tiles;
pub mod walls;

use std::path::Path;

use geo::{Area as _, BooleanOps, Buffer, CoordsIter, LinesIter, MapCoordsInPlace, MultiPolygon, Polygon};
use glam::DVec2;

use self::geometry::{Rectangle, Segment, point};
use self::lattice::Origin;
pub use self::region::Region;
use self::ring::Ring;
use self::tiles::Tiles;
use self::walls::Walls;
use crate::error::{Fault, Findings, rounded};
use crate::limits;
use crate::scenario::{Area, Floor, Label, Labelled, Plan};

/// An exit that only adjoins the plan is grown by this much, in m, to give it a walkable part.
const THRESHOLD: f64 = 0.01;

/// An exit, a line or a zone.
#[derive(Debug, Clone)]
pub struct Named<T> {
    pub name: String,
    pub shape: T,
}

/// One floor's walkable ground.
#[derive(Debug, Clone)]
pub struct Site {
    pub origin: Origin,
    pub ground: Region,
    /// Of the ground.
    pub bounds: Rectangle,
    pub walls: Walls,
    pub ring: Option<Ring>,
    /// The plan as the scenario names it.
    label: Label,
}

impl Site {
    /// Reads the plan and cuts out the obstacles. The text of a plan file is added to `inputs`.
    pub fn load(floor: &Floor, folder: &Path, inputs: &mut Vec<String>, findings: &Findings) -> Result<Self, Fault> {
        let named = &floor.plan.label;
        let (mut polygons, label) = match &floor.plan.value {
            Plan::Area(area) => (outline::polygons(area, named, findings)?, named.clone()),
            Plan::File(name) => {
                let file = import::read(&folder.join(name), named, findings)?;
                inputs.push(file.text);
                (file.polygons, file.label)
            }
        };
        let bounds = outline::bounds(&polygons, &label)?;
        check_scale(&polygons, bounds, floor.unit_m, named)?;
        let unit_m = floor.unit_m.unwrap_or(1.0);
        polygons.iter_mut().for_each(|polygon| polygon.map_coords_in_place(|vertex| vertex * unit_m));
        let overhang = if floor.is_periodic { ring::OVERHANG } else { 0.0 };
        let origin = Origin::below(bounds.min * unit_m - overhang * DVec2::X);
        let plan = outline::clean(&polygons, origin, &label)?;

        let extent = Rectangle { min: origin.vertex(bounds.min * unit_m), max: origin.vertex(bounds.max * unit_m) };
        let obstacles = floor.obstacles.iter().filter_map(|area| obstacle(area, origin, extent, unit_m, findings));
        let obstacles: Vec<_> = obstacles.flatten().collect();
        if !obstacles.is_empty() {
            outline::check_crossings(plan.iter().chain(&obstacles), named)?;
        }
        let walkable = outline::snapped(&plan.difference(&outline::union(obstacles)));
        let ground = Region::new(walkable)
            .ok_or_else(|| named.fault("is wholly covered by obstacles", "leave some ground free"))?;
        let (bounds, label) = (ground.bounds(), named.clone());
        if !floor.is_periodic {
            return Ok(Self { origin, bounds, walls: Walls::of(&ground.shape), ground, ring: None, label });
        }
        check_length(bounds.size().x, ring::SHORTEST, &label)?;
        let (ring, repeated) = Ring::close(&ground, &label)?;
        Ok(Self { origin, bounds, walls: Walls::of(&repeated), ground, ring: Some(ring), label })
    }

    /// Refuses a periodic floor so short that someone who looks `reach` metres would see one person twice.
    pub fn check_period(&self, reach: f64) -> Result<(), Fault> {
        self.ring.as_ref().map_or(Ok(()), |ring| check_length(ring.length, 2.0 * reach, &self.label))
    }

    /// Whether a point is `margin` metres inside the ends of a periodic floor. Other floors have none.
    pub fn is_between_ends(&self, point: DVec2, margin: f64) -> bool {
        self.ring
            .as_ref()
            .is_none_or(|ring| (margin - 1e-6..=ring.length - margin + 1e-6).contains(&(point.x - ring.start)))
    }

    /// The walkable part of an area.
    pub fn clip(&self, area: &Labelled<Area>, findings: &Findings) -> Result<Region, Fault> {
        self.walkable_part(&local_area(area, self.origin, findings)?).ok_or_else(|| self.outside(&area.label))
    }

    /// Like [`Self::clip`], but an exit may also lie just beyond the outer wall and touch it.
    pub fn clip_exit(&self, area: &Labelled<Area>, findings: &Findings) -> Result<Region, Fault> {
        let shape = local_area(area, self.origin, findings)?;
        let region = self.walkable_part(&shape).or_else(|| self.walkable_part(&shape.buffer(THRESHOLD)));
        region.ok_or_else(|| self.outside(&area.label))
    }

    fn walkable_part(&self, shape: &MultiPolygon) -> Option<Region> {
        Region::new(outline::snapped(&shape.intersection(&self.ground.shape)))
    }

    /// The part of a counting line that lies within the plan's bounds.
    pub fn clip_line(&self, ends: &Labelled<[DVec2; 2]>) -> Result<Segment, Fault> {
        let [a, b] = ends.value.map(|end| self.origin.vertex(end));
        if a == b {
            return Err(ends.label.fault("starts and ends at the same point", "move `from` or `to`"));
        }
        // Shares of the way from a to b at which each axis is within bounds.
        let bounds = self.bounds.grown(0.5);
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
        Err(self.outside(&ends.label))
    }

    /// The fault for something that is not on walkable ground.
    pub fn outside(&self, label: &Label) -> Fault {
        let [min, max] = [self.bounds.min, self.bounds.max].map(|corner| self.origin.show(corner));
        label.fault(
            "lies outside the walkable area",
            format!("move it onto the plan, which spans {min} to {max} in metres, and off any obstacle"),
        )
    }

    /// The fault for a plan with more walls, or other things to list, than the kernels can look at.
    pub fn too_detailed(&self, amount: impl std::fmt::Display, limit: usize) -> Fault {
        self.label.fault(
            format!("is too detailed: it has {amount}, and the limit is {limit}"),
            "simplify its curves, or shorten the model's reach",
        )
    }

    /// Tiles that are finest along the walls and the exits, for bodies up to `radius` metres.
    pub fn tiles<'a>(&self, exits: impl Iterator<Item = &'a Region>, radius: f64) -> Result<Tiles, Fault> {
        let edges: Vec<_> =
            self.walls.all.iter().map(|wall| wall.segment).chain(exits.flat_map(Region::edges)).collect();
        Tiles::cover(&self.walls, &edges, (radius + 0.3).max(0.5)).ok_or_else(|| {
            let wall_km = edges.iter().map(|edge| edge.along().length()).sum::<f64>() / 1e3;
            let area_km2 = self.ground.shape.unsigned_area() / 1e6;
            self.label.fault(
                format!("is too large, with {} km of wall around {} km2", rounded(wall_km), rounded(area_km2)),
                format!(
                    "the limit is {} tiles, about 100 km of wall or 200 km2; check `units`, or cut the plan down",
                    limits::TILES
                ),
            )
        })
    }
}

fn check_length(length: f64, shortest: f64, label: &Label) -> Result<(), Fault> {
    if !(shortest..=limits::PERIOD).contains(&length) {
        let remedy = format!("make it {} to {} m long, along the x axis", rounded(shortest), limits::PERIOD);
        return Err(label.fault(format!("is periodic and {} m long", rounded(length)), remedy));
    }
    Ok(())
}

/// One that misses the plan is harmless, unless the floor's unit suggests that it was meant to be on it.
fn obstacle(
    area: &Labelled<Area>,
    origin: Origin,
    plan: Rectangle,
    unit_m: f64,
    findings: &Findings,
) -> Option<MultiPolygon> {
    let shape = findings.keep(local_area(area, origin, findings))?;
    let bounds = Rectangle::around(shape.coords_iter().map(point));
    if bounds.min.cmpge(plan.max).any() || bounds.max.cmple(plan.min).any() {
        let (min, max) = (origin.show(plan.min), origin.show(plan.max));
        let remedy = format!("obstacles are in metres, whatever the floor's `units`; the plan spans {min} to {max}");
        let fault = area.label.fault("lies outside the plan", remedy);
        if unit_m == 1.0 { findings.warn(fault) } else { findings.refuse(fault) }
    }
    Some(shape)
}

fn local_area(area: &Labelled<Area>, origin: Origin, findings: &Findings) -> Result<MultiPolygon, Fault> {
    let polygons = outline::polygons(&area.value, &area.label, findings)?;
    let bounds = outline::bounds(&polygons, &area.label)?;
    // Boolean operations lose precision in step with the span of their input.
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

/// Refuses a plan whose size shows that its numbers are not what the scenario takes them for.
fn check_scale(polygons: &[Polygon], bounds: Rectangle, unit_m: Option<f64>, label: &Label) -> Result<(), Fault> {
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
