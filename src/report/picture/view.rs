//! One view of the site from above: the plan, its names and its scale.

use geo::MultiPolygon;
use glam::{DVec2, Vec2};
use tiny_skia::Path;

use super::canvas::{Canvas, Colour, path};
use super::fixtures::Kind;
use super::{EXIT, FIXTURE, GROUND, INK, LINE, OUTSIDE, REFUGE, STUCK, TREADS, ZONE, fixtures};
use crate::error::{excerpt, rounded};
use crate::geometry::{Rectangle, Segment, point};
use crate::measures::Setting;
use crate::report::results::Results;
use crate::scenario::Thing;

/// The most names that a picture shows. More would only hide the plan.
const MOST_LABELS: usize = 40;
/// If more fixtures than this are in view, doors, services and places are not named. If that leaves too many, none is.
const MOST_FIXTURES: usize = 16;

/// The border round the plan, in pixels.
const BORDER: f32 = 48.0;

/// Which part of the site a picture shows, and at what scale.
#[derive(Clone, Copy)]
pub struct View {
    pub window: Rectangle,
    pub pixels_per_m: f64,
    /// The floor that it shows alone, under a heading of its own.
    pub floor: Option<usize>,
}

impl View {
    pub fn fitting(window: Rectangle, largest: Vec2) -> Self {
        Self { window, pixels_per_m: (largest.as_dvec2() / window.size()).min_element(), floor: None }
    }

    /// A view of the ground, with a border that leaves room for the names and the scale.
    pub fn around(ground: Rectangle, largest: Vec2) -> Self {
        let pixels_per_m = Self::fitting(ground, largest - 2.0 * BORDER).pixels_per_m;
        Self { window: ground.grown(f64::from(BORDER) / pixels_per_m), pixels_per_m, floor: None }
    }

    pub fn size(self) -> Vec2 {
        (self.window.size() * self.pixels_per_m).as_vec2()
    }

    pub fn pixel(self, local: DVec2) -> Vec2 {
        (DVec2::new(local.x - self.window.min.x, self.window.max.y - local.y) * self.pixels_per_m).as_vec2()
    }

    pub(crate) fn outline(self, shape: &MultiPolygon) -> Option<Path> {
        let rings = shape.iter().flat_map(|polygon| std::iter::once(polygon.exterior()).chain(polygon.interiors()));
        path(rings.map(|ring| ring.coords().map(|&vertex| self.pixel(point(vertex)))))
    }

    /// The plan, with what `paint` puts on its ground.
    pub fn draw_plan(self, setting: &Setting<'_>, paint: impl FnOnce(&mut Canvas)) -> Canvas {
        let mut canvas = Canvas::new(self.size(), GROUND);
        let ground = self.outline(&setting.site.ground.shape);
        paint(&mut canvas);
        self.cover_outside(&mut canvas, ground.as_ref());
        for zone in setting.zones {
            canvas.stroke(self.outline(&zone.shape.shape).as_ref(), ZONE, 1.5);
        }
        let strokes =
            |strokes: &[Segment]| path(strokes.iter().map(|stroke| [stroke.a, stroke.b].map(|end| self.pixel(end))));
        let drawings = fixtures::drawings(setting);
        for drawing in &drawings {
            canvas.stroke(strokes(&drawing.hatching).as_ref(), TREADS, (0.04 * self.pixels_per_m as f32).min(1.0));
            canvas.stroke(
                strokes(&drawing.strokes).as_ref(),
                if drawing.kind == Kind::Refuge { REFUGE } else { FIXTURE },
                (0.07 * self.pixels_per_m as f32).clamp(0.7, 2.5),
            );
        }
        canvas.stroke(
            strokes(&fixtures::walls(setting.site).collect::<Vec<_>>()).as_ref(),
            INK,
            (0.05 * self.pixels_per_m as f32).clamp(1.0, 2.0),
        );
        for exit in setting.exits {
            let outline = self.outline(&exit.shape.shape);
            canvas.fill(outline.as_ref(), EXIT);
            canvas.stroke(outline.as_ref(), EXIT, 4.0);
        }
        let lines = setting.lines.iter().map(|line| [line.shape.a, line.shape.b].map(|end| self.pixel(end)));
        canvas.stroke(path(lines).as_ref(), LINE, 2.5);
        let exits =
            setting.exits.iter().enumerate().filter(|(index, _)| setting.closures.contains_key(&Thing::Exit(*index)));
        let closed = drawings.iter().filter(|drawing| drawing.closed_s.is_some()).map(fixtures::Drawing::bounds);
        for bounds in closed.chain(exits.map(|(_, exit)| exit.shape.bounds())) {
            let (centre, arm) = (
                self.pixel(bounds.centre()),
                ((bounds.size() * self.pixels_per_m / 2.0).as_vec2()).max(Vec2::splat(4.0)),
            );
            let cross = path([arm, arm.with_y(-arm.y)].map(|arm| [centre - arm, centre + arm]));
            canvas.stroke(cross.as_ref(), STUCK, (0.12 * self.pixels_per_m as f32).clamp(1.5, 3.5));
        }
        if let Some(floor) = self.floor {
            self.cover_others(
                &mut canvas,
                setting.site.atlas.floor_rectangle(floor).joined(setting.site.floor_bounds(floor)),
            );
        }
        self.draw_scale(&mut canvas);
        canvas
    }

    /// Paints over everything outside the ground, since the cells of a map reach into the walls.
    fn cover_outside(self, canvas: &mut Canvas, ground: Option<&Path>) {
        let mut outside = tiny_skia::PathBuilder::new();
        for part in crate::report::picture::canvas::frame(Vec2::ZERO, canvas.size()).iter().chain(ground) {
            outside.push_path(part);
        }
        canvas.fill(outside.finish().as_ref(), OUTSIDE);
    }

    /// Paints over the floors that lie beside this one's rectangle in the atlas.
    fn cover_others(self, canvas: &mut Canvas, own: Rectangle) {
        let (size, [near, far]) =
            (canvas.size(), [own.min.with_y(own.max.y), own.max.with_y(own.min.y)].map(|corner| self.pixel(corner)));
        let (near, far) = (near - 4.0, far + 4.0);
        let strips = [
            [Vec2::ZERO, size.with_x(near.x)],
            [Vec2::ZERO, size.with_y(near.y)],
            [far.with_y(0.0), size],
            [far.with_x(0.0), size],
        ];
        strips
            .into_iter()
            .filter(|[min, max]| min.cmplt(*max).all())
            .for_each(|[min, max]| canvas.block(min, max, OUTSIDE));
    }

    pub fn draw_cell(self, canvas: &mut Canvas, cell: Rectangle, colour: Colour) {
        canvas.block(self.pixel(cell.min.with_y(cell.max.y)), self.pixel(cell.max.with_y(cell.min.y)), colour);
    }

    pub fn draw_names(self, canvas: &mut Canvas, Results { setting, measures, maps, .. }: &Results<'_>) {
        let window_s = measures.usage.fittings.window_s.filter(|_| maps.is_of_window);
        let is_within = |end_s: f64| window_s.is_none_or(|[from_s, to_s]| from_s < end_s && end_s <= to_s);
        let ended = measures.journeys.iter().filter(|journey| journey.end_s.is_none_or(is_within));
        let mut counts = vec![0; setting.exits.len()];
        ended.filter_map(|journey| journey.exit).for_each(|exit| counts[exit as usize] += 1);
        let is_shown = |bounds: &Rectangle| {
            self.window.distance(bounds.centre()) == 0.0
                && self.floor.is_none_or(|floor| floor == setting.site.atlas.floor_at(bounds.centre()))
        };
        let marked = |label: String, bounds: Rectangle, colour: Colour, closed_s: Option<f64>| match closed_s {
            None => (label, bounds, colour),
            Some(0.0) => (format!("{label}, closed"), bounds, STUCK),
            Some(from_s) => (format!("{label}, closed at {} s", rounded(from_s)), bounds, STUCK),
        };
        let exits = setting.named_exits().map(|(name, own, bounds)| {
            let closed_s = setting.closures.get(&Thing::Exit(own.start)).copied();
            marked(format!("{}: {}", excerpt(name), counts[own].iter().sum::<u32>()), bounds, EXIT, closed_s)
        });
        let lines = setting.lines.iter().map(|line| (excerpt(&line.name), line.shape.bounds(), LINE));
        let zones = setting
            .zones
            .iter()
            .map(|zone| (excerpt(&zone.name), Rectangle::around([zone.shape.bounds().centre()]), ZONE));
        let mut drawings = fixtures::drawings(setting);
        drawings.retain(|drawing| drawing.is_named && is_shown(&drawing.bounds()));
        if drawings.len() > MOST_FIXTURES {
            drawings.retain(|drawing| !matches!(drawing.kind, Kind::Door | Kind::Stop));
        }
        drawings.truncate(if drawings.len() > MOST_FIXTURES { 0 } else { MOST_FIXTURES });
        let fitted = drawings.iter().map(|drawing| {
            let (bounds, colour) = match drawing.kind {
                Kind::Refuge => (Rectangle::around([drawing.bounds().centre()]), REFUGE),
                _ => (drawing.bounds(), FIXTURE),
            };
            marked(excerpt(drawing.name), bounds, colour, drawing.closed_s)
        });
        let shown = exits.chain(lines).chain(fitted).chain(zones).filter(|(_, bounds, _)| is_shown(bounds));
        let mut taken: Vec<[Vec2; 2]> = Vec::new();
        for (floor, storey) in
            setting.site.floors.iter().enumerate().filter(|_| setting.site.has_several_floors() && self.floor.is_none())
        {
            let (bounds, name) = (setting.site.floor_bounds(floor), excerpt(&storey.name));
            let size = (0.1 * bounds.size().max_element() * self.pixels_per_m).clamp(11.0, 20.0) as f32;
            let start = (self.pixel(bounds.min.with_y(bounds.max.y)) - 5.0 * Vec2::Y).max(size * Vec2::Y);
            taken.push([start - size * Vec2::Y, canvas.text(&name, start, size, INK)]);
        }
        for (name, bounds, colour) in shown.take(MOST_LABELS) {
            let size = label_size(canvas, &name);
            // A label goes beside what it names, preferably on the side away from the picture's middle, where fewer
            // paths run.
            let (centre, middle) = (self.pixel(bounds.centre()), canvas.size() / 2.0);
            let reach = ((bounds.size() * self.pixels_per_m).as_vec2() + size) / 2.0 + 5.0;
            let mut corners = [Vec2::NEG_Y, Vec2::Y, Vec2::X, Vec2::NEG_X].map(|side| centre + side * reach);
            // A label at the end of a door or line might be taken for the next door's, so a spot beside its length is
            // preferred.
            let across = if bounds.size().x > bounds.size().y { Vec2::Y } else { Vec2::X };
            let rank = |spot: &Vec2| ((spot - centre).dot(across * (centre - middle)) > 0.0, spot.distance(middle));
            corners.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).expect("pixels are finite"));
            // Near the picture's edge a label slides along what it names, until all of it shows.
            let slid = corners.map(|spot| spot.min(canvas.size() - size / 2.0 - 1.0).max(size / 2.0));
            if let Some(corner) = claim_room(canvas, &mut taken, corners.into_iter().chain(slid), size) {
                draw_label(canvas, &name, corner, colour);
            }
        }
    }

    pub(crate) fn draw_scale(self, canvas: &mut Canvas) {
        let length_m = round_down(150.0 / self.pixels_per_m);
        let start = Vec2::new(12.0, canvas.size().y - 14.0);
        let end = start + Vec2::X * (length_m * self.pixels_per_m) as f32;
        canvas.stroke(path([[start - 5.0 * Vec2::Y, start, end, end - 5.0 * Vec2::Y]]).as_ref(), INK, 1.5);
        draw_label(canvas, &format!("{} m", rounded(length_m)), end + Vec2::new(5.0, -13.0), INK);
    }
}

pub fn label_size(canvas: &Canvas, text: &str) -> Vec2 {
    Vec2::new(canvas.text_width(text, 16.0) + 8.0, 20.0)
}

/// Takes the first of `centres` at which a label is on the canvas and hides no other label, and returns the label's top
/// left corner.
pub fn claim_room(
    canvas: &Canvas,
    taken: &mut Vec<[Vec2; 2]>,
    centres: impl IntoIterator<Item = Vec2>,
    size: Vec2,
) -> Option<Vec2> {
    let fits = |corner: &Vec2| corner.cmpge(Vec2::ZERO).all() && (corner + size).cmple(canvas.size()).all();
    let is_free =
        |corner: &Vec2| taken.iter().all(|[min, max]| corner.cmpge(*max).any() || (corner + size).cmple(*min).any());
    let corner = centres.into_iter().map(|centre| centre - size / 2.0).filter(fits).find(is_free)?;
    taken.push([corner, corner + size]);
    Some(corner)
}

pub fn draw_label(canvas: &mut Canvas, text: &str, corner: Vec2, colour: Colour) {
    canvas.block(corner, corner + label_size(canvas, text), [255, 255, 255, 215]);
    canvas.text(text, corner + Vec2::new(4.0, 15.0), 16.0, colour);
}

/// Rounds a value down to 1, 2 or 5 times a power of ten.
pub fn round_down(value: f64) -> f64 {
    let power = 10f64.powi(value.log10().floor() as i32);
    [5.0, 2.0].into_iter().find(|digit| digit * power <= value).unwrap_or(1.0) * power
}
