//! A straight flight in plan, and how flights are laid between landings.

use geo::Polygon;
use glam::DVec2;

use crate::error::{Fault, rounded};
use crate::geometry::{Segment, polygon};
use crate::scenario::Label;
use crate::site::Region;

/// The depth of a tread where the scenario draws none, in m.
const TREAD: f64 = 0.3;
/// The least width of a flight, in m.
pub const LEAST_WIDTH: f64 = 0.4;
/// The least length of a flight in plan, in m.
const LEAST_RUN: f64 = 0.5;

/// A straight flight or a single step, between its bottom and top edges. Both edges have the way up on their left.
#[derive(Debug, Clone, Copy)]
pub struct Flight {
    pub foot: Segment,
    pub head: Segment,
}

impl Flight {
    pub fn up(self) -> DVec2 {
        (self.head.middle() - self.foot.middle()).normalize()
    }

    pub fn run_m(self) -> f64 {
        self.head.middle().distance(self.foot.middle())
    }

    pub fn moved(self, offset: DVec2) -> Self {
        Self { foot: self.foot.moved(offset), head: self.head.moved(offset) }
    }

    /// The number of treads of a usual depth that the flight has room for.
    pub(super) fn usual_treads(self) -> u32 {
        (self.run_m() / TREAD).round().clamp(1.0, 200.0) as u32
    }

    /// The flight with `margin_m` added on both sides.
    pub(super) fn widened(self, margin_m: f64) -> Self {
        Self { foot: self.foot.stretched(margin_m), head: self.head.stretched(margin_m) }
    }

    /// The line across the flight at a share of the way up, from 0 at the foot to 1 at the head.
    pub fn across(self, share: f64) -> Segment {
        Segment { a: self.foot.a.lerp(self.head.a, share), b: self.foot.b.lerp(self.head.b, share) }
    }

    pub fn outline(self) -> Polygon {
        polygon([self.foot.a, self.foot.b, self.head.b, self.head.a])
    }

    pub fn region(self) -> Region {
        Region::new(self.outline().into()).expect("a flight has a width and a run")
    }

    /// The right and left sides of the flight, as seen going up. Each segment has the flight on its left.
    pub fn sides(self) -> [Segment; 2] {
        [Segment { a: self.foot.b, b: self.head.b }, Segment { a: self.head.a, b: self.foot.a }]
    }

    fn between(foot: Segment, head: Segment) -> Self {
        let foot = if foot.side(head.middle()) > 0.0 { foot } else { foot.reversed() };
        Self { foot, head: if head.along().dot(foot.along()) > 0.0 { head } else { head.reversed() } }
    }

    /// The flight that runs at right angles from `edge` to `landing`, whichever side of the edge that lies on. `None`
    /// if such a flight would miss the landing.
    fn towards(edge: Segment, landing: &Region) -> Option<Self> {
        [edge, edge.reversed()].into_iter().find_map(|foot| {
            // A flight is often just as wide as its landing, so rays from the very ends of the edge would only graze
            // the landing.
            let inner = foot.stretched(-1e-3);
            let hit = |start| landing.edges().filter_map(|side| side.hit(start, foot.normal())).min_by(f64::total_cmp);
            Some(Self {
                foot,
                head: Segment { a: foot.a + foot.normal() * hit(inner.a)?, b: foot.b + foot.normal() * hit(inner.b)? },
            })
        })
    }

    fn downwards(self) -> Self {
        Self { foot: self.head.reversed(), head: self.foot.reversed() }
    }

    pub(super) fn check(self, label: &Label) -> Result<Self, Fault> {
        let width = self.foot.along().length().min(self.head.along().length());
        if width < LEAST_WIDTH || self.run_m() < LEAST_RUN {
            let problem = format!("has a flight {} m wide and {} m long", rounded(width), rounded(self.run_m()));
            let remedy =
                format!("make it at least {LEAST_WIDTH} by {LEAST_RUN} m; `from` and `to` run across the steps");
            return Err(label.fault(problem, remedy));
        }
        let is_square =
            |side: Segment| [self.foot, self.head].iter().all(|edge| side.normal().dot(edge.normal()).abs() < 0.72);
        if self.sides().into_iter().all(is_square) && self.head.side(self.foot.middle()) < 0.0 {
            return Ok(self);
        }
        Err(label
            .fault("has a flight that is skewed by over 45 degrees", "let its ends face each other, or add `landings`"))
    }
}

/// The flights from `bottom` over the landings to `top`. `None` if one misses its landing.
pub fn lay_flights(bottom: Segment, landings: &[Region], top: Segment) -> Option<Vec<Flight>> {
    let Some((first, last)) = landings.first().zip(landings.last()) else {
        return Some(vec![Flight::between(bottom, top)]);
    };
    let shortest = |[lower, upper]: &[Region; 2]| {
        let up = lower.edges().filter_map(|edge| Flight::towards(edge, upper));
        let down = upper.edges().filter_map(|edge| Flight::towards(edge, lower)).map(Flight::downwards);
        up.chain(down).min_by(|a, b| a.run_m().total_cmp(&b.run_m()))
    };
    let middle = landings.array_windows().map(shortest);
    [Flight::towards(bottom, first)]
        .into_iter()
        .chain(middle)
        .chain([Flight::towards(top, last).map(Flight::downwards)])
        .collect()
}
