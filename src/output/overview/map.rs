//! One view of the site from above, with all that happened on it.

use geo::MultiPolygon;
use glam::{DVec2, UVec2, Vec2};
use tiny_skia::Path;

use super::canvas::{Canvas, Colour, circle, path};
use super::{EXIT, GROUND, INK, LINE, OUTSIDE, STUCK, Story, ZONE, crowd_colour, jam_colour};
use crate::error::{excerpt, rounded};
use crate::site::geometry::{Rectangle, point};
use crate::site::lattice::to_metres;

/// Names beyond this many would only hide the plan.
const MOST_LABELS: usize = 40;

/// Which part of the site a map shows, and how large.
#[derive(Clone, Copy)]
pub struct View {
    pub window: Rectangle,
    pub pixels_per_m: f64,
}

impl View {
    pub fn fitting(window: Rectangle, largest: Vec2) -> Self {
        Self { window, pixels_per_m: (largest.as_dvec2() / window.size()).min_element() }
    }

    pub fn size(self) -> Vec2 {
        (self.window.size() * self.pixels_per_m).as_vec2()
    }

    pub fn pixel(self, local: DVec2) -> Vec2 {
        (DVec2::new(local.x - self.window.min.x, self.window.max.y - local.y) * self.pixels_per_m).as_vec2()
    }

    fn outline(self, shape: &MultiPolygon) -> Option<Path> {
        let rings = shape.iter().flat_map(|polygon| std::iter::once(polygon.exterior()).chain(polygon.interiors()));
        path(rings.map(|ring| ring.coords().map(|&vertex| self.pixel(point(vertex)))))
    }

    pub fn draw(self, story: &Story<'_>) -> Canvas {
        let mut canvas = Canvas::new(self.size(), OUTSIDE);
        let (scene, ground) = (story.scene, self.outline(&story.scene.site.ground.shape));
        canvas.fill(ground.as_ref(), GROUND);
        self.draw_trails(&mut canvas, story);
        self.draw_jams(&mut canvas, story);
        self.cover_outside(&mut canvas, ground.as_ref());
        for zone in &scene.zones {
            canvas.stroke(self.outline(&zone.shape.shape).as_ref(), ZONE, 1.5);
        }
        canvas.stroke(ground.as_ref(), INK, (0.05 * self.pixels_per_m as f32).clamp(1.0, 2.0));
        for exit in &scene.exits {
            let outline = self.outline(&exit.shape.shape);
            canvas.fill(outline.as_ref(), EXIT);
            canvas.stroke(outline.as_ref(), EXIT, 4.0);
        }
        let lines = scene.lines.iter().map(|line| [line.shape.a, line.shape.b].map(|end| self.pixel(end)));
        canvas.stroke(path(lines).as_ref(), LINE, 2.5);
        self.draw_people(&mut canvas, story);
        self.draw_names(&mut canvas, story);
        self.draw_scale(&mut canvas);
        canvas
    }

    /// Jams are counted in square cells, which reach into the walls.
    fn cover_outside(self, canvas: &mut Canvas, ground: Option<&Path>) {
        let mut outside = tiny_skia::PathBuilder::new();
        for part in super::canvas::frame(Vec2::ZERO, canvas.size()).iter().chain(ground) {
            outside.push_path(part);
        }
        canvas.fill(outside.finish().as_ref(), OUTSIDE);
    }

    fn draw_trails(self, canvas: &mut Canvas, story: &Story<'_>) {
        let opacity = (1500.0 / (story.trails.by_id.len() as f32).sqrt()).clamp(70.0, 255.0) as u8;
        for (&id, trail) in &story.trails.by_id {
            let [red, green, blue, _] = crowd_colour(story.simulation.crowd_of(id - 1));
            let pixels = || trail.iter().map(|&point| self.pixel(to_metres(point)));
            canvas.stroke(path([pixels()]).as_ref(), [red, green, blue, opacity], 1.0);
            canvas.fill(pixels().next().and_then(|start| circle(start, 1.8)).as_ref(), [red, green, blue, 200]);
        }
    }

    fn draw_jams(self, canvas: &mut Canvas, story: &Story<'_>) {
        for &(cell, held_up) in &story.jams.cells {
            let corner = |offset: UVec2| self.pixel(to_metres((cell + offset) * story.jams.cell_units));
            canvas.block(corner(UVec2::Y), corner(UVec2::X), jam_colour(held_up / story.jams.full_scale));
        }
    }

    fn draw_people(self, canvas: &mut Canvas, story: &Story<'_>) {
        let is_free = |id: u32| story.summary.stalled.binary_search_by_key(&id, |stuck| stuck.id).is_err();
        for person in story.present.iter().filter(|body| is_free(body.person + 1)) {
            let (centre, radius) = (self.pixel(to_metres(person.position)), person.radius * self.pixels_per_m as f32);
            let colour = crowd_colour(story.simulation.crowd_of(person.person));
            if radius < 1.2 {
                canvas.block(centre - radius, centre + radius, colour);
            } else {
                canvas.fill(circle(centre, radius).as_ref(), colour);
            }
        }
        for &stuck in &story.stuck {
            draw_cross(canvas, self.pixel(stuck), (0.15 * self.pixels_per_m as f32).clamp(3.5, 8.0));
        }
    }

    fn draw_names(self, canvas: &mut Canvas, story: &Story<'_>) {
        let scene = story.scene;
        let exits = scene.exits.iter().map(|exit| {
            (format!("{}: {}", excerpt(&exit.name), story.summary.exits[&exit.name].count), exit.shape.bounds(), EXIT)
        });
        let lines = scene.lines.iter().map(|line| (excerpt(&line.name), line.shape.bounds(), LINE));
        let zones = scene
            .zones
            .iter()
            .map(|zone| (excerpt(&zone.name), Rectangle::around([zone.shape.bounds().centre()]), ZONE));
        let shown =
            exits.chain(lines).chain(zones).filter(|(_, bounds, _)| self.window.distance(bounds.centre()) == 0.0);
        let mut taken: Vec<[Vec2; 2]> = Vec::new();
        for (name, bounds, colour) in shown.take(MOST_LABELS) {
            let size = Vec2::new(canvas.text_width(&name, 16.0) + 8.0, 20.0);
            // Beside the thing itself, and best on the side away from the middle, where fewer paths run.
            let (centre, middle) = (self.pixel(bounds.centre()), canvas.size() / 2.0);
            let reach = ((bounds.size() * self.pixels_per_m).as_vec2() + size) / 2.0 + 5.0;
            let mut corners = [Vec2::NEG_Y, Vec2::Y, Vec2::X, Vec2::NEG_X].map(|side| centre + side * reach);
            corners.sort_by(|a, b| b.distance(middle).total_cmp(&a.distance(middle)));
            let fits = |corner: &Vec2| corner.cmpge(Vec2::ZERO).all() && (corner + size).cmple(canvas.size()).all();
            let is_free = |corner: &Vec2| {
                taken.iter().all(|[min, max]| corner.cmpge(*max).any() || (corner + size).cmple(*min).any())
            };
            if let Some(corner) = corners.into_iter().map(|centre| centre - size / 2.0).filter(fits).find(is_free) {
                taken.push([corner, corner + size]);
                draw_label(canvas, &name, corner, colour);
            }
        }
    }

    fn draw_scale(self, canvas: &mut Canvas) {
        let length_m = round_down(150.0 / self.pixels_per_m);
        let start = Vec2::new(12.0, canvas.size().y - 14.0);
        let end = start + Vec2::X * (length_m * self.pixels_per_m) as f32;
        canvas.stroke(path([[start - 5.0 * Vec2::Y, start, end, end - 5.0 * Vec2::Y]]).as_ref(), INK, 1.5);
        draw_label(canvas, &format!("{length_m} m"), end + Vec2::new(5.0, -13.0), INK);
    }
}

fn draw_label(canvas: &mut Canvas, text: &str, corner: Vec2, colour: Colour) {
    canvas.block(corner, corner + Vec2::new(canvas.text_width(text, 16.0) + 8.0, 20.0), [255, 255, 255, 215]);
    canvas.text(text, corner + Vec2::new(4.0, 15.0), 16.0, colour);
}

pub fn draw_cross(canvas: &mut Canvas, centre: Vec2, arm: f32) {
    let cross = path([Vec2::ONE, Vec2::new(1.0, -1.0)].map(|slant| [centre - slant * arm, centre + slant * arm]));
    canvas.stroke(cross.as_ref(), GROUND, 4.5);
    canvas.stroke(cross.as_ref(), STUCK, 2.2);
}

/// Down to 1, 2 or 5 times a power of ten.
fn round_down(value: f64) -> f64 {
    let power = 10f64.powi(value.log10().floor() as i32);
    rounded([5.0, 2.0].into_iter().find(|digit| digit * power <= value).unwrap_or(1.0) * power)
}
