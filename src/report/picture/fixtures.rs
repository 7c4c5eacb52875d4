//! Stairs, lifts, doors, services and places as strokes, for the pictures and the live view alike.

use glam::DVec2;

use crate::geometry::{Rectangle, Segment};
use crate::measures::Setting;
use crate::scenario::{Climb, Thing};
use crate::site::{Lane, Region, Run, Site};

/// The length of an arrowhead, in m.
const ARROWHEAD: f64 = 0.3;
/// The distance from the centre to a corner of the diamond that marks a service, in m.
const DESK_MARK: f64 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Stairs,
    Lift,
    Door,
    Stop,
    Refuge,
    Lane,
}

pub struct Drawing<'a> {
    pub kind: Kind,
    pub name: &'a str,
    /// Whether its name is worth a label.
    pub is_named: bool,
    /// The time from which it is shut for good, in s.
    pub closed_s: Option<f64>,
    pub strokes: Vec<Segment>,
    /// Fainter lines, such as the treads of stairs and the diagonals of a lift's cabin.
    pub hatching: Vec<Segment>,
}

impl Drawing<'_> {
    pub fn bounds(&self) -> Rectangle {
        Rectangle::around(self.strokes.iter().chain(&self.hatching).flat_map(|stroke| [stroke.a, stroke.b]))
    }
}

/// The edges of the ground that are walls, without the portals at the foot of stairs and the ends of a periodic floor.
pub fn walls(site: &Site) -> impl Iterator<Item = Segment> {
    let is_portal = |edge: &Segment| {
        site.portals().any(|portal| portal.face.distance(edge.a).max(portal.face.distance(edge.b)) < 1e-3)
    };
    site.ground.edges().filter(move |edge| site.is_between_ends(edge.middle(), 1e-3) && !is_portal(edge))
}

pub fn drawings<'a>(
    Setting { site, doors, services, places, refuges, closures, one_ways, .. }: &Setting<'a>,
) -> Vec<Drawing<'a>> {
    let plain = |kind, name: &'a String, strokes| Drawing {
        kind,
        name,
        is_named: true,
        closed_s: None,
        strokes,
        hatching: Vec::new(),
    };
    let closed_s = |thing| closures.get(&thing).copied();
    let mut all = Vec::new();
    for (index, stairs) in site.stairs.iter().enumerate() {
        let (name, stairs) = (&stairs.name, &stairs.shape);
        // Stairs that lie wholly on the upper floor are also drawn on the lower, unless other ground lies under them.
        let is_shown_below =
            stairs.part(0).is_empty() && !site.walls.enclose(stairs.counting_line().middle() + stairs.lowering);
        let below = if is_shown_below { stairs.part(1) } else { stairs.part(0) };
        for (end, part) in [(1, stairs.part(1)), (0, below)].into_iter().filter(|(_, part)| !part.is_empty()) {
            let drawing = draw_stairs(name, stairs.climb, &stairs.runs[part], stairs.offset_of(end));
            all.push(Drawing { closed_s: closed_s(Thing::Stairs(index)), ..drawing });
        }
    }
    for (index, name, (_, cabin)) in site
        .lifts
        .iter()
        .enumerate()
        .flat_map(|(index, lift)| lift.shape.iter().map(move |cabin| (index, &lift.name, cabin)))
    {
        let hatching = cabin.edges().map(|edge| Segment { a: edge.a, b: cabin.bounds().centre() }).collect();
        all.push(Drawing {
            hatching,
            closed_s: closed_s(Thing::Lift(index)),
            ..plain(Kind::Lift, name, cabin.edges().collect())
        });
    }
    all.extend(doors.iter().enumerate().map(|(index, door)| Drawing {
        closed_s: closed_s(Thing::Door(index)),
        ..plain(Kind::Door, &door.name, vec![door.shape])
    }));
    let unnamed =
        |kind, strokes, hatching| Drawing { kind, name: "", is_named: false, closed_s: None, strokes, hatching };
    for Lane { axis, .. } in &site.lanes {
        let shaft = axis.stretched(-0.1 * axis.along().length());
        all.push(unnamed(Kind::Lane, [&[shaft][..], &barbs(shaft)].concat(), Vec::new()));
    }
    all.extend(one_ways.iter().map(|&(ground, way)| unnamed(Kind::Lane, arrows_over(ground, way), Vec::new())));
    for seating in site.stands.iter().map(|stand| &stand.shape.seating).filter(|seating| seating.row.rise_m > 0.0) {
        let depths_m = seating
            .tiers
            .iter()
            .flat_map(|tier| (0..=tier.rows).map(|row| tier.front_m + f64::from(row) * seating.row.depth_m));
        let steps = depths_m.flat_map(|depth_m| seating.aisles().map(move |rib| seating.across_aisle(rib, depth_m)));
        all.push(unnamed(Kind::Stairs, Vec::new(), steps.collect()));
    }
    all.extend(refuges.iter().map(|refuge| plain(Kind::Refuge, &refuge.name, refuge.shape.edges().collect())));
    for service in *services {
        let corner = |turn: u32| {
            service.shape.bounds().centre() + DESK_MARK * DVec2::from_angle(f64::from(turn * 90).to_radians())
        };
        all.push(plain(
            Kind::Stop,
            &service.name,
            (0..4).map(|turn| Segment { a: corner(turn), b: corner(turn + 1) }).collect(),
        ));
    }
    all.extend(places.iter().map(|place| plain(Kind::Stop, &place.name, place.shape.edges().collect())));
    all
}

/// Arrows along `way`, spread evenly over some ground.
fn arrows_over(ground: &Region, way: DVec2) -> Vec<Segment> {
    /// The usual distance between arrows, in m. On large ground it grows, so that there are some hundreds at most.
    const SPACING_M: f64 = 2.5;
    let (way, corners) = (way.normalize(), ground.triangles.iter().flat_map(|triangle| triangle.0));
    // The grid is laid out along the way and across it, so that a narrow aisle gets its arrows down the middle.
    let turned = Rectangle::around(corners.map(|corner| DVec2::new(way.dot(corner), way.perp_dot(corner))));
    let spacing_m = SPACING_M.max(turned.size().max_element() / 25.0);
    let counts = (turned.size() / spacing_m).round().max(DVec2::ONE);
    let (cell, counts) = (turned.size() / counts, counts.as_uvec2());
    let middles = (0..counts.x * counts.y)
        .map(|index| turned.min + cell * (DVec2::new((index % counts.x).into(), (index / counts.x).into()) + 0.5));
    let half = way * 0.2 * cell.x.min(spacing_m).max(1.0);
    let shafts = middles
        .map(|middle| way.rotate(middle))
        .filter(|&middle| ground.contains(middle))
        .map(|middle| Segment { a: middle - half, b: middle + half });
    shafts.flat_map(|shaft| [shaft].into_iter().chain(barbs(shaft))).collect()
}

/// The head of an arrow at the end of `shaft`.
fn barbs(shaft: Segment) -> [Segment; 2] {
    [0.5, -0.5].map(|angle| Segment {
        a: shaft.b - ARROWHEAD * DVec2::from_angle(angle).rotate(shaft.along().normalize()),
        b: shaft.b,
    })
}

/// The treads and arrows of stairs, moved by `offset`. The arrows point upstairs, or the way that an escalator runs.
fn draw_stairs<'a>(name: &'a str, climb: Climb, runs: &[Run], offset: DVec2) -> Drawing<'a> {
    let (mut strokes, mut hatching) = (Vec::new(), Vec::new());
    for Run { flight, treads, .. } in runs {
        let treads = if climb == Climb::Ramp { 1 } else { *treads };
        hatching.extend((0..=treads).map(|tread| flight.across(f64::from(tread) / f64::from(treads)).moved(offset)));
    }
    for between_landings in runs.split_inclusive(|run| run.landing.is_some()) {
        let mut way = match between_landings {
            [run] => vec![run.flight.across(0.15).middle(), run.flight.across(0.85).middle()],
            steps => steps.iter().map(|run| run.flight.across(0.5).middle()).collect(),
        };
        if let Climb::Escalator { goes_up: false, .. } = climb {
            way.reverse();
        }
        strokes.extend(way.array_windows().map(|&[a, b]| Segment { a, b }.moved(offset)));
        strokes.extend(barbs(strokes[strokes.len() - 1]));
    }
    Drawing { kind: Kind::Stairs, name, is_named: true, closed_s: None, strokes, hatching }
}
