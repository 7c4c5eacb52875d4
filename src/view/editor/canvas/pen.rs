//! Draws shapes of the plan with egui, leaving out what is off the screen or finer than a pixel.

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Stroke, Vec2, vec2};
use glam::DVec2;

use crate::error::{excerpt, rounded};
use crate::geometry::{Rectangle, Segment, Triangle};
use crate::report::round_down;
use crate::view::camera::Camera;
use crate::view::editor::plan::{Shape, overlap};
use crate::view::palette::{ACCENT, FAINT_INK, GROUND, INK};

/// Corners of a line that are nearer to each other than this, in screen points, are drawn as one while the zoom is
/// below `DETAILED` screen points per metre.
const FINEST: f32 = 1.5;
const DETAILED: f64 = 10.0;
const MOST_LABELS: usize = 150;
/// The lines of the grid are at most this many screen points apart.
const GRID_SPACING: f64 = 45.0;

pub struct Pen {
    pub painter: Painter,
    camera: Camera,
    visible: Rectangle,
    /// The places of the labels so far, which later ones keep off.
    taken: Vec<Rect>,
}

/// A length as the sheet shows it.
pub fn metres(length_m: f64) -> String {
    format!("{} m", rounded((length_m * 100.0).round() / 100.0))
}

impl Pen {
    pub fn new(painter: Painter, camera: Camera) -> Self {
        Self { painter, camera, visible: camera.visible(), taken: Vec::new() }
    }

    pub fn rect(&self, bounds: Rectangle) -> Rect {
        Rect::from_two_pos(self.camera.to_screen(bounds.min), self.camera.to_screen(bounds.max))
    }

    pub fn in_metres(&self, points: f64) -> f64 {
        points / self.camera.points_per_metre
    }

    pub fn fill(&self, shape: &Shape, colour: Color32) {
        if overlap(shape.bounds, self.visible) {
            self.triangles(shape.triangles(), colour);
        }
    }

    pub fn triangles(&self, triangles: &[Triangle], colour: Color32) {
        let mut mesh = Mesh::default();
        for Triangle(corners) in
            triangles.iter().filter(|triangle| overlap(Rectangle::around(triangle.0), self.visible))
        {
            let first = mesh.vertices.len() as u32;
            corners.iter().for_each(|&corner| mesh.colored_vertex(self.camera.to_screen(corner), colour));
            mesh.add_triangle(first, first + 1, first + 2);
        }
        self.painter.add(mesh);
    }

    pub fn outline(&self, shape: &Shape, width: f32, colour: Color32) {
        let mut mesh = Mesh::default();
        let finest = if self.camera.points_per_metre < DETAILED { FINEST } else { 0.0 };
        for line in shape.lines_in(self.visible) {
            let mut from = self.camera.to_screen(line.points[0]);
            if line.points.len() == 1 {
                self.painter.circle_filled(from, 2.0 + width, colour);
            }
            for (index, &corner) in line.points.iter().enumerate().skip(1) {
                let to = self.camera.to_screen(corner);
                if from.distance(to) >= finest || index + 1 == line.points.len() {
                    self.stroke(&mut mesh, [std::mem::replace(&mut from, to), to], width, colour);
                }
            }
        }
        self.painter.add(mesh);
    }

    pub fn segments(&self, segments: &[Segment], width: f32, colour: Color32) {
        let mut mesh = Mesh::default();
        segments.iter().for_each(|Segment { a, b }| {
            self.stroke(&mut mesh, [*a, *b].map(|end| self.camera.to_screen(end)), width, colour)
        });
        self.painter.add(mesh);
    }

    /// Adds a line whose sides fade out over a pixel. It has a third of the triangles that egui would make, and those are
    /// what a frame costs on a software adapter.
    fn stroke(&self, mesh: &mut Mesh, [a, b]: [Pos2; 2], width: f32, colour: Color32) {
        if a == b || !Rect::from_two_pos(a, b).intersects(self.camera.rect) {
            return;
        }
        let (along, pixel) = ((b - a).normalized(), 1.0 / self.painter.pixels_per_point());
        let core = ((width - pixel) / 2.0).max(0.0);
        let across = [
            (-core - pixel, Color32::TRANSPARENT),
            (-core, colour),
            (core, colour),
            (core + pixel, Color32::TRANSPARENT),
        ];
        let first = mesh.vertices.len() as u32;
        for (offset, colour) in across {
            [a - core * along, b + core * along]
                .into_iter()
                .for_each(|end| mesh.colored_vertex(end + offset * along.rot90(), colour));
        }
        for strip in [0, 2, 4].into_iter().filter(|&strip| strip != 2 || core > 0.0).map(|strip| first + strip) {
            mesh.add_triangle(strip, strip + 1, strip + 2);
            mesh.add_triangle(strip + 1, strip + 3, strip + 2);
        }
    }

    /// Draws discs, each given with its radius in m. Those too small to look round are squares, which cost far less.
    pub fn dots(&self, dots: &[(DVec2, f32)], colour: Color32) {
        let (mut squares, mut discs) = (Mesh::default(), Vec::new());
        for &(at, radius_m) in dots.iter().filter(|(at, _)| self.visible.distance(*at) == 0.0) {
            match (self.camera.to_screen(at), radius_m * self.camera.points_per_metre as f32) {
                (at, ..1.5) => squares.add_colored_rect(Rect::from_center_size(at, Vec2::splat(2.0)), colour),
                (at, radius) => discs.push(egui::Shape::circle_filled(at, radius, colour)),
            }
        }
        self.painter.extend(discs.into_iter().chain([squares.into()]));
    }

    /// Puts a label with its `anchor` at a point, unless another is there.
    pub fn label(&mut self, at: Pos2, anchor: Align2, text: &str, [ink, fill]: [Color32; 2]) {
        if self.taken.len() >= MOST_LABELS || !self.camera.rect.expand(20.0).contains(at) {
            return;
        }
        let galley =
            self.painter.layout_no_wrap(excerpt(text).replace(char::is_control, " "), FontId::proportional(13.5), ink);
        let rect = anchor.anchor_size(at, galley.size() + vec2(10.0, 3.0));
        let room = self.camera.rect.shrink(2.0);
        let rect = rect.translate((room.min - rect.min).max(Vec2::ZERO) + (room.max - rect.max).min(Vec2::ZERO));
        if self.taken.iter().all(|other| !other.intersects(rect)) {
            self.painter.rect_filled(rect, 4.0, fill);
            // Light text is drawn twice, since the font is thin and looks thinner still on a dark fill.
            (0..if ink == GROUND { 2 } else { 1 })
                .for_each(|_| self.painter.galley(rect.min + vec2(5.0, 1.5), galley.clone(), ink));
            self.taken.push(rect);
        }
    }

    /// Writes the length of an edge beside it, on its right, if there is room.
    pub fn dimension(&mut self, edge: Segment) {
        let [a, b] = [edge.a, edge.b].map(|end| self.camera.to_screen(end));
        if a.distance(b) > 24.0 {
            let aside = -(b - a).normalized().rot90() * vec2(32.0, 16.0);
            self.label(
                a.lerp(b, 0.5) + aside,
                Align2::CENTER_CENTER,
                &metres(edge.along().length()),
                [ACCENT, GROUND.gamma_multiply(0.9)],
            );
        }
    }

    pub fn badge(&mut self, spot: DVec2, number: usize, colour: Color32) {
        let centre = self.camera.to_screen(spot);
        self.painter.circle(centre, 11.0, colour, Stroke::new(1.5, GROUND));
        (0..2).for_each(|_| {
            _ = self.painter.text(centre, Align2::CENTER_CENTER, number, FontId::proportional(13.0), GROUND)
        });
        self.taken.push(Rect::from_center_size(centre, Vec2::splat(22.0)));
    }

    /// The steps of the lines of the grid, and of its numbers, in m.
    fn grid_steps_m(&self) -> [f64; 2] {
        let lines_m = round_down(GRID_SPACING / self.camera.points_per_metre);
        let leading = lines_m / 10f64.powf(lines_m.log10().floor());
        [lines_m, lines_m * if (leading - 5.0).abs() < 0.1 { 4.0 } else { 5.0 }]
    }

    /// Each multiple of a step that is in view along an axis, with its place on the screen.
    fn ticks(&self, axis: usize, step_m: f64) -> impl Iterator<Item = (f64, f32)> {
        let [first, last] =
            [(self.visible.min[axis] / step_m).ceil() as i64, (self.visible.max[axis] / step_m).floor() as i64];
        (first..=last)
            .take(500)
            .map(move |tick| tick as f64 * step_m)
            .map(move |value| (value, self.camera.to_screen(DVec2::splat(value))[axis].round()))
    }

    pub fn grid(&self) {
        let (mut mesh, rect) = (Mesh::default(), self.camera.rect);
        for (step_m, opacity) in self.grid_steps_m().into_iter().zip([0.045, 0.06]) {
            let across = self.ticks(0, step_m).map(|(_, x)| Rect::from_x_y_ranges(x..=x + 1.0, rect.y_range()));
            let along = self.ticks(1, step_m).map(|(_, y)| Rect::from_x_y_ranges(rect.x_range(), y..=y + 1.0));
            across.chain(along).for_each(|line| mesh.add_colored_rect(line, INK.gamma_multiply(opacity)));
        }
        self.painter.add(mesh);
    }

    /// Writes the coordinates of the grid's lines along the bottom and the left.
    pub fn rulers(&self) {
        let (rect, step_m) = (self.camera.rect, self.grid_steps_m()[1]);
        let bottom = self.ticks(0, step_m).map(|(value, x)| (value, Pos2::new(x + 3.0, rect.bottom() - 2.0)));
        let left = self.ticks(1, step_m).map(|(value, y)| (value, Pos2::new(rect.left() + 4.0, y - 1.0)));
        for (value, at) in bottom.filter(|(_, at)| at.x > rect.left() + 40.0).chain(left) {
            self.painter.text(at, Align2::LEFT_BOTTOM, metres(value), FontId::proportional(12.0), FAINT_INK);
        }
    }
}
