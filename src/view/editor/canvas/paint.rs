//! What the sheet shows, from the ground up.

use egui::{Align2, Color32, CursorIcon, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2, vec2};

use geo::InteriorPoint;

use super::Canvas;
use super::pen::{Pen, metres};
use super::pointer::Held;
use super::typed::Typed;
use crate::geometry::{Rectangle, Segment, point};
use crate::scenario::document::as_number;
use crate::view::editor::backdrop::Backdrops;
use crate::view::editor::edits::drawing::{Stroke as Takes, Tool};
use crate::view::editor::plan::{Element, Form, Grip, Polyline, Shape, Snap, WallSpot};
use crate::view::editor::work::{Detail, Finding, Work};
use crate::view::palette::{self, ACCENT, CAUTION, FAINT_INK, GROUND, INK, LINE, NEUTRAL, OPEN, OUTSIDE, SHUT};

const SOLID: Color32 = Color32::from_rgb(66, 75, 89);
/// The colour of the floor below.
const BELOW: Color32 = Color32::from_rgb(150, 176, 204);
/// A shape with more sides than this gets no lengths written along them.
const MOST_DIMENSIONS: usize = 24;

/// The colour of the things in a list.
pub fn colour_of(list: &str) -> Color32 {
    match list {
        "floors" => INK,
        "obstacles" => SOLID,
        "exits" | "doors" => OPEN,
        "crowds" => palette::kind(0),
        "lines" => LINE,
        "rooms" => Color32::from_rgb(150, 112, 60),
        "services" | "places" | "targets" | "queues" => Color32::from_rgb(196, 118, 0),
        "refuges" => Color32::from_rgb(0, 140, 160),
        "zones" => Color32::from_rgb(112, 104, 178),
        _ => FAINT_INK,
    }
}

impl Finding {
    pub fn colour(&self) -> Color32 {
        if self.is_warning { CAUTION } else { SHUT }
    }
}

/// The ground that a door or an exit opens in its wall, with the lines of that wall's faces. `margin_m` is half the
/// width of such a line.
fn doorway(work: &Work, element: &Element, margin_m: f64) -> Option<Shape> {
    let wall_m = element.address.key("through_wall").find(work.tree()).and_then(as_number);
    let half_m = wall_m.filter(|wall_m| wall_m.is_finite())? / 2.0 + margin_m;
    let line = element.opening()?;
    let line = line.stretched(-margin_m.min(line.along().length() / 4.0));
    Some(Shape::of_polygons(vec![line.strip(-half_m, half_m)]))
}

fn paint_element(pen: &Pen, work: &Work, element: &Element) {
    let colour = colour_of(element.list);
    let (fill, width) = match element.list {
        "obstacles" => (colour, 1.0),
        "voids" => (OUTSIDE, 1.0),
        "exits" => (colour.gamma_multiply(0.65), 2.0),
        "stairs" | "lifts" => (Color32::from_rgb(236, 239, 243), 1.5),
        "doors" | "lines" => (Color32::TRANSPARENT, 2.0),
        "trains" | "gates" | "walkways" | "stands" => (Color32::TRANSPARENT, 3.0),
        "zones" => (Color32::TRANSPARENT, 1.0),
        _ => (colour.gamma_multiply(0.06), 1.0),
    };
    doorway(work, element, pen.in_metres(1.5)).iter().for_each(|gap| pen.fill(gap, GROUND));
    for shape in element.drawn_shapes() {
        pen.fill(shape, fill);
        pen.outline(shape, width, colour);
    }
}

fn paint_detail(pen: &Pen, detail: &Detail, wall_width: f32, opacity: f32) {
    pen.segments(&detail.jambs, wall_width, INK.gamma_multiply(opacity));
    pen.segments(&detail.hatching, 1.0, NEUTRAL.gamma_multiply(opacity));
    pen.segments(&detail.strokes, 1.5, FAINT_INK.gamma_multiply(opacity));
    pen.dots(&detail.people, colour_of("crowds").gamma_multiply(0.7 * opacity));
}

fn dimensions(pen: &mut Pen, form: &Form) {
    let edges = Vec::from_iter(form.shape().lines.iter().flat_map(Polyline::edges));
    let count = if matches!(form, Form::Rectangle(_)) { 2 } else { edges.len() };
    edges.iter().take(if count > MOST_DIMENSIONS { 0 } else { count }).for_each(|&edge| pen.dimension(edge));
}

impl Canvas {
    /// `pointer` is where the pointer is, if it is over the sheet.
    pub(super) fn paint(&self, ui: &Ui, work: &Work, backdrops: &Backdrops, pointer: Option<Pos2>) {
        let mut pen = Pen::new(ui.painter_at(self.camera.rect), self.camera);
        let dragged = self.dragged(work);
        let lifted = rustc_hash::FxHashSet::from_iter(dragged.iter().map(|element| &element.address));
        let mut elements =
            Vec::from_iter(work.plan.on(self.floor).filter(|one| !lifted.contains(&one.address)).chain(&dragged));
        let layer = |element: &Element| {
            ["floors", "", "obstacles", "voids", "stairs", "lifts", "doors", "lines", "exits"]
                .iter()
                .position(|list| *list == element.list)
                .unwrap_or(1)
        };
        elements.sort_by_key(|element| layer(element));
        let (floors, others) = elements.split_at(elements.partition_point(|element| element.list == "floors"));
        let floor = work.plan.floors.get(self.floor);
        let detail = floor.and_then(|floor| work.checked.floors.get(&floor.name));
        // What the last check found is pale while it is out of date.
        let freshness = if work.is_checking() || !dragged.is_empty() { 0.35 } else { 1.0 };

        floors.iter().flat_map(|floor| floor.shapes()).for_each(|ground| pen.fill(ground, GROUND));
        backdrops.paint(&pen.painter, self.camera, work, self.floor);
        pen.grid();
        let below = self.floor.checked_sub(1).into_iter().flat_map(|floor| work.plan.on(floor));
        for element in
            below.filter(|element| element.is_solid() || matches!(element.list, "floors" | "exits" | "stairs"))
        {
            element.drawn_shapes().for_each(|shape| pen.outline(shape, 1.0, BELOW));
        }
        floor
            .and_then(|floor| floor.source.as_ref())
            .iter()
            .for_each(|source| pen.outline(&source.linework, 1.0, NEUTRAL));
        detail.iter().for_each(|detail| pen.triangles(&detail.cut_off, SHUT.gamma_multiply(0.25 * freshness)));
        let wall_width = (self.camera.points_per_metre as f32 / 8.0).clamp(1.0, 2.0);
        let (marked, built) = others.split_at(others.partition_point(|element| layer(element) == 1));
        marked.iter().for_each(|element| paint_element(&pen, work, element));
        floors.iter().flat_map(|floor| floor.shapes()).for_each(|ground| pen.outline(ground, wall_width, INK));
        built.iter().for_each(|element| paint_element(&pen, work, element));
        detail.iter().for_each(|detail| paint_detail(&pen, detail, wall_width, freshness));

        self.paint_selection(&mut pen, work, &elements, dragged.is_empty());
        self.paint_findings(&mut pen, work, freshness);
        if self.tool != Tool::Select {
            self.paint_tool(&mut pen, work, pointer);
        }
        others.iter().rev().for_each(|element| self.name(&mut pen, work, element));
        pen.rulers();
        if self.is_typing() || (self.tool == Tool::Scale && self.points.len() == 2) {
            let text = if self.tool == Tool::Scale {
                format!("True distance: {}_ m", self.typed)
            } else {
                format!("{}_", self.typed)
            };
            let at = pointer.map_or(self.camera.rect.center(), |at| at + vec2(16.0, 22.0));
            Pen::new(pen.painter.clone(), self.camera).label(at, Align2::LEFT_TOP, &text, [GROUND, ACCENT]);
        }
        pointer.into_iter().for_each(|position| ui.ctx().set_cursor_icon(self.cursor(work, position)));
    }

    fn cursor(&self, work: &Work, position: Pos2) -> CursorIcon {
        let hit = || work.plan.hit(self.floor, self.camera.to_ground(position), self.reach_m());
        match self.drag.as_ref().map(|drag| drag.held) {
            Some(Held::Sheet | Held::Selection) => CursorIcon::Grabbing,
            _ if self.tool != Tool::Select || self.grip_at(work, position).is_some() => CursorIcon::Crosshair,
            None if hit().is_some_and(Element::can_move) => CursorIcon::Grab,
            _ => CursorIcon::Default,
        }
    }

    fn name(&self, pen: &mut Pen, work: &Work, element: &Element) {
        let bounds = element.bounds();
        let (rect, colour) = (pen.rect(bounds), colour_of(element.list));
        let plain = [colour.lerp_to_gamma(INK, 0.3), GROUND.gamma_multiply(0.8)];
        if element.is_solid() || !bounds.min.is_finite() || !rect.intersects(self.camera.rect) {
            return;
        }
        if element.list == "exits" {
            // The label goes outside, on the long side that faces away from the middle of the floor.
            let outward =
                bounds.centre() - work.plan.ground(self.floor).map_or(bounds, |ground| ground.shape.bounds).centre();
            let (at, anchor) = match (rect.height() > rect.width(), outward.x > 0.0, outward.y > 0.0) {
                (true, true, _) => (rect.right_center() + vec2(7.0, 0.0), Align2::LEFT_CENTER),
                (true, false, _) => (rect.left_center() - vec2(7.0, 0.0), Align2::RIGHT_CENTER),
                (false, _, true) => (rect.center_top() - vec2(0.0, 7.0), Align2::CENTER_BOTTOM),
                (false, _, false) => (rect.center_bottom() + vec2(0.0, 7.0), Align2::CENTER_TOP),
            };
            pen.label(at, anchor, &element.name, [GROUND, colour]);
        } else if element.list == "crowds" && rect.width() > 50.0 {
            let mut label = element.name.clone();
            // A crowd without a name goes by its number, which alone would read as a count.
            if element.address.key("name").find(work.tree()).is_none() {
                label.insert_str(0, "Crowd ");
            }
            if let Some(count) = element.address.key("count").find(work.tree()) {
                label += &format!(" · {count}");
            }
            pen.label(rect.left_top() + Vec2::splat(3.0), Align2::LEFT_TOP, &label, plain);
        } else if matches!(element.list, "rooms" | "zones" | "places" | "refuges") {
            let inside =
                || element.parts[0].shape.polygons.interior_point().map(|at| self.camera.to_screen(point(at.0)));
            (rect.width() > 50.0)
                .then(inside)
                .flatten()
                .into_iter()
                .for_each(|at| pen.label(at, Align2::CENTER_CENTER, &element.name, plain));
        } else if self.camera.points_per_metre > if element.list == "doors" { 60.0 } else { 10.0 } {
            pen.label(rect.center_top() - vec2(0.0, 5.0), Align2::CENTER_BOTTOM, &element.name, plain);
        }
    }

    fn paint_findings(&self, pen: &mut Pen, work: &Work, freshness: f32) {
        for (number, finding) in (1..).zip(&work.checked.findings) {
            let element = work.plan.element_around(&finding.address);
            if element.is_some_and(|element| !element.floors.contains(&self.floor)) {
                continue;
            }
            let element = element.filter(|element| element.list != "floors" && !work.is_checking());
            element
                .iter()
                .flat_map(|element| element.shapes())
                .for_each(|shape| pen.outline(shape, 2.5, finding.colour()));
            let spot = finding.spot.or(element.map(|element| element.bounds().max)).filter(|spot| spot.is_finite());
            spot.into_iter().for_each(|spot| pen.badge(spot, number, finding.colour().gamma_multiply(freshness)));
        }
    }

    fn paint_selection(&self, pen: &mut Pen, work: &Work, elements: &[&Element], shows_grips: bool) {
        let selection = rustc_hash::FxHashSet::from_iter(&self.selection);
        for element in elements.iter().filter(|element| selection.contains(&element.address)) {
            element.drawn_shapes().for_each(|shape| pen.outline(shape, 2.5, ACCENT));
            element
                .parts
                .iter()
                .take(4)
                .filter(|_| selection.len() == 1 && self.tool == Tool::Select)
                .for_each(|part| dimensions(pen, &part.form));
        }
        for (_, grip, at) in self.grips(work).into_iter().filter(|_| shows_grips) {
            let size = if matches!(grip, Grip::Corner(_)) { 8.0 } else { 6.0 };
            let square = Rect::from_center_size(self.camera.to_screen(at), Vec2::splat(size));
            pen.painter.rect(
                square,
                if size < 8.0 { 3.0 } else { 0.0 },
                GROUND,
                Stroke::new(1.5, ACCENT),
                StrokeKind::Middle,
            );
        }
        if let Some(frame) = self.frame() {
            pen.painter.rect(
                pen.rect(frame),
                0.0,
                ACCENT.gamma_multiply(0.08),
                Stroke::new(1.0, ACCENT),
                StrokeKind::Middle,
            );
        }
    }

    /// Shows what the tool would make if the pointer were clicked or let go now.
    fn paint_tool(&self, pen: &mut Pen, work: &Work, pointer: Option<Pos2>) {
        let preview = |pen: &Pen, form: &Form| {
            let shape = form.shape();
            pen.fill(&shape, ACCENT.gamma_multiply(0.18));
            pen.outline(&shape, 2.0, ACCENT);
        };
        let dragged_from =
            self.drag.as_ref().filter(|drag| drag.has_moved && self.points.is_empty()).and_then(|drag| {
                match drag.held {
                    Held::Tool(start) => Some(start),
                    _ => None,
                }
            });
        if let Some(spot) =
            pointer.filter(|_| dragged_from.is_none()).and_then(|position| self.wall_spot(work, position))
        {
            let (WallSpot::Face { line, .. } | WallSpot::Gap(line)) = spot;
            preview(pen, &spot.form(self.tool));
            let at = self.camera.to_screen(line.middle()) + vec2(14.0, -14.0);
            return pen.label(at, Align2::LEFT_BOTTOM, &metres(line.along().length()), [ACCENT, GROUND]);
        }
        let aimed = pointer
            .map(|position| self.aim(work, position))
            .filter(|_| self.tool != Tool::Scale || self.points.len() < 2);
        let typed = Typed::parse(&self.typed).filter(|_| self.tool != Tool::Scale);
        let next = typed
            .and_then(|typed| typed.point(self.points.last().copied(), aimed.map(|(at, _)| at)))
            .or(aimed.map(|(at, _)| at));
        let mut points = Vec::from_iter(self.points.iter().copied().chain(dragged_from).chain(next));
        points.dedup();
        let is_rectangle =
            self.tool.stroke() == Takes::Area && (dragged_from.is_some() || matches!(typed, Some(Typed::Size(_))));
        match points[..] {
            [a, b] if is_rectangle => {
                let form = Form::Rectangle(Rectangle::around([a, b]));
                preview(pen, &form);
                dimensions(pen, &form);
            }
            [_, _, ..] => {
                self.tool.forms(&points, self.sizes).iter().for_each(|form| preview(pen, form));
                let legs = Vec::from_iter(points.array_windows().map(|&[a, b]| Segment { a, b }));
                pen.segments(&legs, 1.5, ACCENT);
                legs.into_iter().rev().filter(|_| self.tool != Tool::Scale).for_each(|leg| pen.dimension(leg));
            }
            _ => {}
        }
        self.points
            .iter()
            .for_each(|&at| _ = pen.painter.circle(self.camera.to_screen(at), 3.5, GROUND, Stroke::new(1.5, ACCENT)));
        if let Some((at, snap)) = aimed {
            let (centre, stroke) = (self.camera.to_screen(at), Stroke::new(2.0, CAUTION));
            match snap {
                Snap::Corner => pen.painter.rect_stroke(
                    Rect::from_center_size(centre, Vec2::splat(11.0)),
                    0.0,
                    stroke,
                    StrokeKind::Middle,
                ),
                Snap::Wall => pen.painter.circle_stroke(centre, 5.5, stroke),
                Snap::Grid => pen.painter.circle_filled(centre, 2.5, ACCENT),
            };
        }
    }
}
