//! Joins chains of treads and slopes to the levels at their ends, at their clear width.

use geo::{Area, BooleanOps, Intersects, MultiPolygon, Polygon};

use super::curved_ramps::Contour;
use super::levels::{BODY_M, Level, level_at};
use super::model::{Class, Element, Model};
use super::railings::{self, BESIDE_M, narrowed};
use super::solid::{Patch, Slope};
use super::surfaces::ON_LEVEL_M;
use super::treads::{Chain, edge_facing, is_landing};
use crate::geometry::{Rectangle, Segment, coord};
use crate::import::layout::{EXIT_DEPTH_M, Kind, Part, Stairs};
use crate::import::shapes::{bounds, closed, inside, largest, opened, overlap, shared_m2, union};
use crate::scenario::Climb;
use crate::site::{Flight, STAIR_THRESHOLD};

/// The widest gap between stairs and a floor that is bridged, in m.
const WIDEST_GAP_M: f64 = 0.6;
/// Raised ground outdoors that is larger than this is a place of safety, and no porch. In m2.
const LARGEST_PORCH_M2: f64 = 150.0;
/// The depth of the ground that is added where stairs end in the open air, in m.
const APRON_M: f64 = 1.2;

/// Stairs or a ramp whose levels are not yet known.
pub struct Found<'a> {
    pub element: Option<&'a Element>,
    pub ends_m: [f64; 2],
    pub stairs: Stairs,
}

impl<'a> Found<'a> {
    /// The stairs of a chain: one for each lane between its handrails.
    pub fn of_chain(model: &'a Model, chain: &Chain) -> Vec<Self> {
        let near = railings::near(model, chain);
        let lanes = railings::lanes(chain, &near);
        lanes.iter().map(|edges| Self::of_lane(chain, edges, &near)).collect()
    }

    fn of_lane(chain @ Chain { treads, riser_m, .. }: &Chain, edges: &[Segment], near: &[&'a Element]) -> Self {
        let (clear, railed): (Vec<_>, Vec<_>) =
            edges.iter().zip(chain.heights_m()).map(|(&edge, at_m)| narrowed(edge, at_m, near)).unzip();
        let landings =
            treads.iter().zip(clear.array_windows()).filter_map(|(tread, &edges)| landing(tread, edges, near));
        let stairs = Stairs {
            top_floor: 0,
            landings: landings.collect(),
            edges: clear,
            riser_m: Some(*riser_m),
            climb: Climb::Steps,
            open_sides: [0, 1].map(|side| railed.iter().take(3).all(|railed: &[bool; 2]| !railed[side])),
        };
        let (spot, at_m) = (inside(&treads[0].shape), treads[0].elevation_m);
        let bears_it = |element: &&Element| {
            matches!(element.class, Class::Stairs | Class::Slab)
                && element.solid.reaches([at_m - 0.02, at_m + 0.02])
                && element.solid.top_at(spot).is_some()
        };
        Self { element: near.iter().copied().find(bears_it), ends_m: chain.ends_m(), stairs }
    }

    pub fn of_slope(model: &Model, element: &'a Element, slope: &Slope) -> Option<Self> {
        let up = slope.gradient.normalize();
        let ends = [edge_facing(&slope.shape, -up)?, edge_facing(&slope.shape, up)?.reversed()];
        Some(Self::of_contours(model, element, &ends.map(|edge| (slope.elevation_at(edge.middle()), edge))))
    }

    /// The slope that has these level lines across it, from the bottom up.
    pub fn of_contours(model: &Model, element: &'a Element, contours: &[Contour]) -> Self {
        let ends_m = [contours[0].0, contours[contours.len() - 1].0];
        let near = railings::within(model, element.solid.bounds, ends_m);
        let edges = contours.iter().map(|&(at_m, edge)| narrowed(edge, at_m, &near).0).collect();
        let climb = if element.class == Class::Slab { Climb::Ramp } else { Climb::Steps };
        let stairs = Stairs { top_floor: 0, edges, landings: Vec::new(), riser_m: None, climb, open_sides: [false; 2] };
        Self { element: Some(element), ends_m, stairs }
    }

    /// The edge at the bottom (`end` 0) or the top, with the floor on its left.
    fn end(&self, end: usize) -> Segment {
        let edges = &self.stairs.edges;
        if end == 0 { edges[0].reversed() } else { edges[edges.len() - 1] }
    }

    /// The index of the level that has ground in front of an end.
    fn level(&self, end: usize, levels: &[Level]) -> Option<usize> {
        let front = MultiPolygon::from(self.end(end).strip(0.0, WIDEST_GAP_M + STAIR_THRESHOLD));
        let off_m = |index: &usize| (levels[*index].elevation_m - self.ends_m[end]).abs();
        let near = (0..levels.len()).filter(|index| off_m(index) <= ON_LEVEL_M);
        let reached = near.filter(|&index| shared_m2(&front, &levels[index].ground) > 0.2 * front.unsigned_area());
        reached.min_by(|a, b| off_m(a).total_cmp(&off_m(b)))
    }

    /// If the stairs lead from a small piece of ground outdoors down into the open, makes a porch of that piece.
    pub fn mark_porch(&self, levels: &mut [Level]) {
        let Some(top) = self.level(1, levels) else { return };
        let [foot, head] = [0, 1].map(|end| MultiPolygon::from(self.end(end).strip(0.0, APRON_M)));
        let mut near = levels.iter().filter(|level| (level.elevation_m - self.ends_m[0]).abs() < BODY_M[1]);
        let is_in = |area: &MultiPolygon| shared_m2(&foot, area) > 0.5 * foot.unsigned_area();
        if !is_in(&levels[top].indoors) && !near.any(|level| is_in(&level.fenced)) {
            let outdoors = levels[top].ground.difference(&levels[top].indoors).into_iter().map(MultiPolygon::from);
            let porch =
                outdoors.filter(|piece| piece.unsigned_area() < LARGEST_PORCH_M2 && shared_m2(&head, piece) > 0.1);
            levels[top].porches.0.extend(porch.flatten());
        }
    }

    /// Joins the stairs to their levels, and returns them with the exit that they end in, if they do.
    fn place(mut self, model: &Model, levels: &mut Vec<Level>, grade_m: f64) -> Result<Vec<Part>, Self> {
        let guid = self.element.map_or("", |element| &element.guid);
        let (mut floors, mut parts) = ([0, 1].map(|end| self.level(end, levels)), Vec::new());
        if let Some(end) =
            (0..2).find(|&end| floors[end].is_none() && floors[1 - end].is_some() && self.ends_m[end] <= grade_m)
        {
            let (apron, elevation_m) = (self.end(end).strip(0.0, APRON_M), self.ends_m[end]);
            let is_housed =
                |level: &Level| shared_m2(&apron.clone().into(), &level.indoors) > 0.5 * apron.unsigned_area();
            let mut near = levels.iter().filter(|level| (level.elevation_m - elevation_m).abs() < BODY_M[1]).peekable();
            // With no level at its own height, an end is indoors if it is so on the floor at the other end.
            let is_housed = match near.peek() {
                Some(_) => near.any(is_housed),
                None => floors.iter().flatten().any(|&floor| is_housed(&levels[floor])),
            };
            if !is_housed {
                let floor = level_at(levels, elevation_m).unwrap_or(levels.len());
                if floor == levels.len() {
                    levels.push(Level::new(model, elevation_m, &MultiPolygon::empty()));
                }
                levels[floor].ground = levels[floor].ground.union(&apron);
                let line = self.end(end).moved(self.end(end).normal() * (APRON_M - EXIT_DEPTH_M));
                let exit =
                    Part::new(&format!("{guid} exit"), floor, line.middle(), Kind::Exit { line, max_flow_per_s: None });
                parts.push(Part {
                    guess: Some("Stairs or a ramp end in the open here, which is taken for an exit".into()),
                    ..exit
                });
                floors[end] = Some(floor);
            }
        }
        let [Some(bottom), Some(top)] = floors else { return Err(self) };
        if bottom == top {
            return Ok(Vec::new());
        }
        for (end, floor) in [bottom, top].into_iter().enumerate() {
            let (level, edge) = (&mut levels[floor], self.end(end));
            let has_ground =
                |depth_m: &f64| level.ground.intersects(&coord(edge.middle() + edge.normal() * (depth_m - 0.05)));
            let depth_m = [0.05, 0.3, WIDEST_GAP_M].map(|gap_m| gap_m + STAIR_THRESHOLD).into_iter().find(has_ground);
            let threshold = edge.strip(-0.01, depth_m.unwrap_or(STAIR_THRESHOLD + 0.05));
            level.ground = level.ground.union(&threshold.difference(&level.walls));
        }
        let first = Flight { foot: self.stairs.edges[0], head: self.stairs.edges[1] };
        for (is_open, side) in self.stairs.open_sides.iter_mut().zip(first.sides()) {
            *is_open &= levels[bottom].ground.intersects(&coord(side.middle() - 0.2 * side.normal()));
        }
        self.stairs.top_floor = top;
        let is_escalator = self.element.is_some_and(Element::is_escalator);
        if is_escalator {
            let edges = vec![self.end(0).reversed(), self.end(1)];
            let climb = Climb::Escalator { goes_up: self.ends_m[1] <= grade_m, speed_m_per_s: 0.0 };
            self.stairs =
                Stairs { top_floor: top, edges, landings: Vec::new(), riser_m: None, climb, open_sides: [false; 2] };
        }
        let guess = match self.stairs.riser_m {
            None if is_escalator => {
                "Closed, since escalators do not count as ways out. If it runs, give it open = true".into()
            }
            Some(riser_m) => format!("{} steps of {riser_m:.3} m, measured from the treads", self.stairs.edges.len()),
            None => "A sloping face between two floors".into(),
        };
        let part = Part::new(guid, bottom, first.across(0.5).middle(), Kind::Stairs(self.stairs));
        parts.push(Part { guess: Some(guess), ..part });
        Ok(parts)
    }
}

/// The free ground of a face between two edges, if it is a landing.
fn landing(tread: &Patch, [onto, off]: [Segment; 2], near: &[&Element]) -> Option<Polygon> {
    if !is_landing(&tread.shape, onto.along().length().min(off.along().length()))
        && onto.normal().dot(off.normal()) > 0.1
    {
        return None;
    }
    let band_m = BESIDE_M.map(|height_m| tread.elevation_m + height_m);
    let in_the_way = near.iter().filter(|element| element.class != Class::Stairs && element.solid.reaches(band_m));
    let in_the_way = union(in_the_way.flat_map(|element| element.solid.shadow(band_m)));
    let free = opened(&closed(&tread.shape, 0.05).difference(&in_the_way), 0.12);
    largest(free.union(&union([onto.strip(0.0, 0.15), off.strip(-0.15, 0.0)])))
}

/// Adds the stairs and ramps to `parts`, and returns those of the model that could not be used.
pub fn place_all(
    model: &Model,
    found: Vec<Found<'_>>,
    levels: &mut Vec<Level>,
    parts: &mut Vec<Part>,
    grade_m: f64,
) -> Vec<(f64, Part)> {
    let mut taken = Vec::new();
    for one in found {
        let (window, ends_m) =
            (Rectangle::around(one.stairs.edges.iter().flat_map(|edge| [edge.a, edge.b])), one.ends_m);
        let window = one.stairs.landings.iter().map(bounds).fold(window, Rectangle::joined);
        if let Ok(placed) = one.place(model, levels, grade_m) {
            taken.push((window.grown(0.3), ends_m));
            parts.extend(placed);
        }
    }
    let is_flight = |element: &&Element| {
        ["IfcStair", "IfcRamp", "IfcTransport"].iter().any(|kind| element.entity.starts_with(kind))
    };
    let flights = model.all(Class::Stairs).chain(model.all(Class::Slab)).filter(is_flight);
    let lost = flights.filter(|element| {
        let [low_m, high_m] = element.solid.heights_m;
        high_m - low_m > 0.6
            && !taken.iter().any(|&(window, ends_m)| {
                overlap(window, element.solid.bounds) && element.solid.reaches([ends_m[0] + 0.1, ends_m[1] - 0.4])
            })
    });
    let left_out = |element: &Element| match element.is_escalator() {
        true => element.left_out("escalator", "Escalators do not count as ways out", false),
        false => element.left_out("stairs", "Its steps or its slope do not lead from one floor to another", true),
    };
    lost.map(left_out).collect()
}
