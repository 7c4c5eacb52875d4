//! A plan file as it was read, with its repairs and faults marked.

use geo::MultiPolygon;
use glam::Vec2;

use super::canvas::{Canvas, circle, path};
use super::{CROWDS, EXIT, GROUND, INK, LINE, OUTSIDE, STUCK, TREADS, View};
use crate::site::geometry::point;
use crate::site::import::{Note, Plan, Role};

/// In pixels.
const SIZE: Vec2 = Vec2::new(1800.0, 1400.0);
const FOOTER: f32 = 40.0;
const REPAIR: [u8; 4] = [200, 110, 0, 255];

/// As PNG. Marks have the numbers of their `notes`, from 1, of which a fault is the last.
pub fn survey(plans: &[&Plan], ground: Option<&MultiPolygon>, notes: &[Note], has_fault: bool) -> Vec<u8> {
    let bounds = plans.iter().map(|plan| plan.drawing.bounds()).reduce(|a, b| a.joined(b)).expect("there is a plan");
    let view = View::around(bounds.grown(0.1), SIZE);
    let mut map = Canvas::new(view.size(), OUTSIDE);
    map.fill(ground.and_then(|ground| view.outline(ground)).as_ref(), GROUND);
    let kinds = [("exit", Role::Exit, EXIT), ("start", Role::Start, CROWDS[0]), ("place", Role::Waypoint, LINE)];
    for shape in plans.iter().flat_map(|plan| &plan.drawing.shapes) {
        let kind = kinds.iter().find(|kind| kind.1 == shape.role);
        let plain = if matches!(shape.role, Role::Journey | Role::Steps) { TREADS } else { INK };
        let lines = path(shape.lines().into_iter().map(|line| line.coords().map(|&vertex| view.pixel(point(vertex)))));
        map.stroke(lines.as_ref(), kind.map_or(plain, |kind| kind.2), if kind.is_some() { 2.5 } else { 1.0 });
    }
    for (number, spot) in (1..).zip(notes).filter_map(|(number, note)| Some((number, view.pixel(note.spot?)))) {
        let colour = if has_fault && number == notes.len() { STUCK } else { REPAIR };
        map.stroke(circle(spot, 9.0).as_ref(), colour, 2.5);
        map.text(&number.to_string(), spot + Vec2::new(11.0, -7.0), 17.0, colour);
    }
    view.draw_scale(&mut map);

    let mut canvas = Canvas::new(map.size().max(Vec2::X * 1000.0) + Vec2::Y * FOOTER, GROUND);
    canvas.paste(&map, Vec2::ZERO);
    let mut pen = canvas.text("Ground is white.", Vec2::new(12.0, map.size().y + 26.0), 18.0, INK);
    for (name, colour) in
        kinds.map(|(name, _, colour)| (name, colour)).into_iter().chain([("repair", REPAIR), ("fault", STUCK)])
    {
        canvas.stroke(circle(pen + Vec2::new(32.0, -6.0), 6.0).as_ref(), colour, 2.5);
        pen = canvas.text(name, pen + Vec2::X * 45.0, 18.0, INK);
    }
    let credit = plans.iter().find_map(|plan| plan.credit.as_ref()).map(|credit| format!("Map: {credit}"));
    canvas.text(&credit.unwrap_or_default(), pen + Vec2::X * 30.0, 18.0, INK);
    canvas.png()
}
