//! The ground from which no exit can be reached.

use super::World;
use crate::geometry::Triangle;
use crate::route::field::{Means, Route, SMALLEST_RADIUS};
use crate::scenario::Access;

/// The border of the ground that is cut off is found to within this, in m.
const GRAIN_M: f64 = 0.4;

impl World {
    /// The ground from which someone who can take stairs has no way to an exit, with everything open. They are as wide
    /// as the narrowest class of people that any route is planned for. It is empty if there is no exit.
    pub(crate) fn cut_off_ground(&self) -> Vec<Triangle> {
        if self.elements.exits.is_empty() || self.site.periodic.is_some() {
            return Vec::new();
        }
        let radius = self.routing.stages.routes.iter().map(|route| route.radius).reduce(f64::min);
        let means = Means { access: Access { takes_steps: true, barred: 0 }, ..Means::default() };
        let route = Route::new((0..self.elements.exits.len()).collect(), radius.unwrap_or(SMALLEST_RADIUS), means);
        let field = self.solve(std::slice::from_ref(&route), &self.all_open()).remove(0);
        let leads = |point| field.leads_from(&self.tiles, self.site.walls.step_clear(point, route.radius));
        let (mut open, mut cut_off) = (self.site.ground.triangles.clone(), Vec::new());
        while let Some(triangle) = open.pop() {
            let middle = triangle.0.into_iter().sum::<glam::DVec2>() / 3.0;
            let (is_reached, longest_m) =
                (leads(middle), triangle.edges().map(|edge| edge.along().length()).into_iter().fold(0.0, f64::max));
            if longest_m > GRAIN_M && triangle.0.iter().any(|corner| leads(corner.lerp(middle, 0.1)) != is_reached) {
                open.extend(triangle.cut_to(0.999 * longest_m));
            } else if !is_reached {
                cut_off.push(triangle);
            }
        }
        cut_off
    }
}
