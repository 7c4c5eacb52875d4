//! One floor to a picture, with axes, for the report of a safety case.

use glam::Vec2;

use super::canvas::Canvas;
use super::imported_plan::{MARGIN, draw_axes};
use super::maps::{Shading, source};
use super::overview::Overview;
use super::{GROUND, INK, View};
use crate::geometry::Rectangle;
use crate::measures::Layer;
use crate::report::results::Results;

/// The largest size of the plan, in pixels. Two such sheets fit a page of A4, with lettering of about 7 points.
const PLAN: Vec2 = Vec2::new(1000.0, 520.0);
const HEADER: f32 = 40.0;

/// A floor as PNG, with one layer of the maps or else with paths and jams.
pub fn sheet(results: &Results<'_>, floor: usize, layer: Option<Layer>) -> Vec<u8> {
    let (site, shading) = (results.setting.site, layer.map(|layer| Shading::new(layer, results.maps)));
    let view = View { floor: Some(floor), ..View::around(site.floor_bounds(floor), PLAN) };
    let plan = match &shading {
        Some(shading) => {
            let mut plan = view.draw_plan(&results.setting, |canvas| shading.paint(canvas, view, results.maps));
            view.draw_names(&mut plan, results);
            plan
        }
        None => Overview::new(results).draw_view(view),
    };
    let mut framed = Canvas::new(plan.size() + MARGIN + 30.0 * Vec2::X, GROUND);
    framed.paste(&plan, Vec2::X * MARGIN.x);
    let [min, max] = [view.window.min, view.window.max].map(|corner| site.atlas.origin(floor).in_plan(corner));
    draw_axes(&mut framed, View { window: Rectangle { min, max }, ..view });

    let height = HEADER + framed.size().y + shading.as_ref().map_or(0.0, Shading::legend_height);
    let mut canvas = Canvas::new(Vec2::new(PLAN.x + MARGIN.x + 30.0, height), GROUND);
    let (title, source) = layer
        .map_or(("Paths and jams", results.provenance.clone()), |layer| (layer.style().title, source(results, layer)));
    let pen = canvas.text(title, Vec2::new(4.0, 27.0), 26.0, INK);
    canvas.text(&format!("{source}. Axes in m."), pen + 16.0 * Vec2::X, 18.0, INK);
    canvas.paste(&framed, Vec2::new((canvas.size().x - framed.size().x) / 2.0, HEADER));
    shading.iter().for_each(|shading| shading.draw_legend(&mut canvas));
    canvas.png()
}
