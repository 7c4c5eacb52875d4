//! A plan file as it was read, with what was left out in grey, and its repairs and faults marked.

use geo::MultiPolygon;
use glam::{DVec2, Vec2};

use super::canvas::{Canvas, Colour, circle, frame, path};
use super::view::draw_label;
use super::{CROWDS, EXIT, FIXTURE, GROUND, INK, LINE, OUTSIDE, STUCK, View, ZONE, round_down};
use crate::error::rounded;
use crate::geometry::{Rectangle, point};
use crate::import::{Note, Plan, Role, Shape};
use crate::site::wkt::Form;

/// The size of the picture, in pixels.
pub(super) const SIZE: Vec2 = Vec2::new(1800.0, 1400.0);
/// The room for the axes at the left (x) and at the bottom (y), in pixels.
pub(super) const MARGIN: Vec2 = Vec2::new(90.0, 30.0);
/// The height of the legend under the picture, in pixels.
pub(super) const FOOTER: f32 = 40.0;
pub(super) const REPAIR: Colour = [200, 110, 0, 255];
const LEFT_OUT: Colour = [150, 150, 150, 255];
const OUTDOORS: Colour = [236, 246, 228, 255];
const MARKS: [(&str, &[Role], Colour); 4] = [
    ("exit", &[Role::Exit], EXIT),
    ("start", &[Role::Start, Role::Person], CROWDS[0]),
    ("place or route", &[Role::Waypoint, Role::Journey, Role::Steps], LINE),
    ("door", &[Role::Door], FIXTURE),
];

/// What `throng import` read from its files, as needed to draw the picture of the plan.
pub struct ImportedPlan<'a> {
    /// The plans to draw: the main plan file first, and then any files of obstacles.
    pub plans: &'a [Plan],
    pub ground: MultiPolygon,
    pub outdoors: MultiPolygon,
    /// The exits that the import makes from doors in the outer walls, for a plan that draws no exits.
    pub exits: Vec<MultiPolygon>,
    /// The storeys that lie side by side, each with its name.
    pub storeys: Vec<(String, Rectangle)>,
    /// The repairs that were made to the plan, and then the fault if there is one. The picture marks their spots with
    /// numbers from 1.
    pub notes: &'a [Note],
    /// Whether the last of `notes` is the fault that left the plan without ground.
    pub has_fault: bool,
}

fn draw(map: &mut Canvas, view: View, shape: &Shape, colour: Colour, width: f32) {
    let lines = path(shape.lines().into_iter().map(|line| line.coords().map(|&vertex| view.pixel(point(vertex)))));
    match &shape.form {
        Form::Line(line) if line.0.len() == 1 => map.fill(circle(view.pixel(point(line.0[0])), 4.0).as_ref(), colour),
        Form::Polygon(_) if shape.role == Role::Solid => map.fill(lines.as_ref(), ZONE),
        _ => {}
    }
    map.stroke(lines.as_ref(), colour, width);
}

impl ImportedPlan<'_> {
    pub fn png(&self) -> Vec<u8> {
        let bounds =
            self.plans.iter().map(|plan| plan.drawing.bounds()).reduce(Rectangle::joined).expect("there is a plan");
        let left_out =
            || self.plans.iter().flat_map(|plan| &plan.drawing.left_out).filter(|shape| shape.role != Role::Title);
        // Shapes that were left out are shown only as far as they do not dwarf the plan.
        // The picture of a street map ends at the map's bounding box.
        let reach =
            bounds.grown(if self.plans[0].surroundings.is_some() { 0.0 } else { bounds.size().max_element() / 2.0 });
        let near = left_out().map(Shape::bounds).filter(|other| reach.joined(*other) == reach);
        let view = View::around(
            near.chain(self.storeys.iter().map(|storey| storey.1)).fold(bounds, Rectangle::joined).grown(0.1),
            SIZE,
        );
        let mut map = Canvas::new(view.size(), OUTSIDE);
        map.fill(view.outline(&self.ground).as_ref(), GROUND);
        map.fill(view.outline(&self.outdoors).as_ref(), OUTDOORS);
        left_out().for_each(|shape| draw(&mut map, view, shape, LEFT_OUT, 1.0));
        for shape in self.plans.iter().flat_map(|plan| &plan.drawing.shapes) {
            match MARKS.iter().find(|(_, roles, _)| roles.contains(&shape.role)) {
                Some(&(.., colour)) => {
                    draw(&mut map, view, shape, colour, if shape.role == Role::Door { 1.5 } else { 2.5 })
                }
                None => draw(&mut map, view, shape, INK, 1.6),
            }
        }
        self.exits.iter().for_each(|exit| map.stroke(view.outline(exit).as_ref(), EXIT, 2.5));
        for (name, window) in &self.storeys {
            let corner = view.pixel(window.min.with_y(window.max.y));
            map.stroke(frame(corner, view.pixel(window.max.with_y(window.min.y))).as_ref(), LINE, 1.0);
            draw_label(&mut map, name, corner - 22.0 * Vec2::Y, LINE);
        }
        for (number, spot) in (1..).zip(self.notes).filter_map(|(number, note)| Some((number, view.pixel(note.spot?))))
        {
            let colour = if self.has_fault && number == self.notes.len() { STUCK } else { REPAIR };
            map.stroke(circle(spot, 9.0).as_ref(), colour, 2.5);
            map.text(&number.to_string(), spot + Vec2::new(11.0, -7.0), 17.0, colour);
        }

        let mut canvas = Canvas::new((map.size() + MARGIN).max(Vec2::X * 1500.0) + Vec2::Y * FOOTER, GROUND);
        canvas.paste(&map, Vec2::X * MARGIN.x);
        draw_axes(&mut canvas, view);
        self.draw_key(&mut canvas);
        canvas.png()
    }

    fn draw_key(&self, canvas: &mut Canvas) {
        let about = if self.outdoors.0.is_empty() {
            "Metres. Ground is white."
        } else {
            "Metres. Ground is white, and green outdoors."
        };
        let mut pen = canvas.text(about, Vec2::new(12.0, canvas.size().y - 14.0), 18.0, INK);
        let others = [("left out", LEFT_OUT), ("repair", REPAIR), ("fault", STUCK)];
        for (name, colour) in MARKS.map(|(name, _, colour)| (name, colour)).into_iter().chain(others) {
            canvas.stroke(circle(pen + Vec2::new(28.0, -6.0), 6.0).as_ref(), colour, 2.5);
            pen = canvas.text(name, pen + Vec2::X * 41.0, 18.0, INK);
        }
        let credit = self.plans.iter().find_map(|plan| plan.credit.as_ref()).map(|credit| format!("Map: {credit}"));
        canvas.text(&credit.unwrap_or_default(), pen + Vec2::X * 30.0, 18.0, INK);
    }
}

/// Draws axes in metres along the left and the lower edge of the map.
pub(super) fn draw_axes(canvas: &mut Canvas, view: View) {
    let (step_m, origin) = (round_down(220.0 / view.pixels_per_m), Vec2::new(MARGIN.x, view.size().y));
    canvas.stroke(path([[origin.with_y(0.0), origin, origin + Vec2::X * view.size().x]]).as_ref(), INK, 1.0);
    for axis in 0..2 {
        for tick in (view.window.min[axis] / step_m).ceil() as i64..=(view.window.max[axis] / step_m).floor() as i64 {
            let (value_m, mut spot) = (tick as f64 * step_m, origin);
            spot[axis] = (view.pixel(DVec2::splat(value_m)) + Vec2::X * MARGIN.x)[axis];
            let text = rounded(value_m).to_string();
            let width = canvas.text_width(&text, 16.0);
            let (outward, start) =
                [(Vec2::Y, Vec2::new(-width / 2.0, 22.0)), (Vec2::NEG_X, Vec2::new(-width - 9.0, 5.0))][axis];
            canvas.stroke(path([[spot, spot + 5.0 * outward]]).as_ref(), INK, 1.0);
            canvas.text(&text, spot + start, 16.0, INK);
        }
    }
}
