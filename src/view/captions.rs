//! The text that a window and a film share: the heading, the names on the map, and the scale bar.

use egui::{Align, Align2, Color32, FontId, Layout, Painter, Rect, RichText, Stroke, Ui, Vec2, vec2};
use glam::DVec2;

use super::eye::Eye;
use super::feed::Moment;
use super::look::Viewpoint;
use super::painter::Shot;
use super::palette::{FAINT_INK, GROUND, INK, LINE, OPEN, SHUT};
use super::subject::Subject;
use super::theme;
use crate::city::keys::show_clock;
use crate::error::excerpt;
use crate::report::{fixtures, round_down};

/// The length of the longest scale bar, in screen points.
const SCALE_BAR: f64 = 130.0;
/// The limit on labels, since more would hide the map.
const MOST_NAMES: usize = 60;
/// The most stuck people who get a circle around them, since more would hide the map.
const MOST_RINGS: usize = 500;
/// Stairs, lifts, doors and stops get labels when the zoom is above this, in screen points per metre.
const NAMING_SCALE: f64 = 12.0;

/// Draws the top bar: the name of what is shown on the left, and on the right the head counts, the clock, and `pace`, a
/// window's text about its playback.
pub fn heading(ui: &mut Ui, subject: &Subject, moment: &Moment, pace: Option<String>) {
    egui::Panel::top("heading").frame(theme::panel()).resizable(false).exact_size(42.0).show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            // Each number has a fixed width, or the labels would shift as their digits change.
            let mut figure = |text: RichText, widest: f32| {
                ui.allocate_ui_with_layout(vec2(widest, 26.0), Layout::right_to_left(Align::Center), |ui| {
                    ui.set_min_width(widest);
                    ui.add(egui::Label::new(text).extend());
                });
            };
            let digits = |count: u32| 8.5 * grouped(count).len() as f32;
            let (clock, widest) = match subject.cityscape() {
                Some(_) => (format!("{}:{:02}", show_clock(moment.time_s), moment.time_s as u32 % 60), 170.0),
                None => (format!("{:.2} s", moment.time_s), 100.0),
            };
            figure(RichText::new(clock).monospace().size(18.0), widest);
            if let Some(pace) = pace {
                figure(RichText::new(pace).color(FAINT_INK), 200.0);
            }
            let ([inside, left], more) =
                (subject.count_names(), if subject.cityscape().is_some() { 30.0 } else { 0.0 });
            if !subject.is_endless() || moment.left > 0 {
                figure(format!("{} {left}", grouped(moment.left)).into(), more + 38.0 + digits(moment.figure_count));
            }
            figure(format!("{} {inside}", grouped(moment.present)).into(), more + 52.0 + digits(moment.figure_count));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(egui::Label::new(RichText::new(excerpt(&subject.name)).heading()).truncate());
            });
        });
    });
}

/// A count as text, with a comma between the thousands.
pub fn grouped(count: u32) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// Draws the labels on the map. Returns the index of each exit that got a label, with the label's rectangle.
pub fn annotate(ui: &Ui, shot: Shot<'_>) -> Vec<(usize, Rect)> {
    if shot.look.is_solid() {
        return annotate_solid(ui, shot);
    }
    let Shot { subject, moment, camera, .. } = shot;
    let (painter, setting) = (ui.painter_at(camera.rect), subject.setting());
    let ring = |point, radius_m: f64, colour| {
        ring(&painter, camera.to_screen(point), radius_m * camera.points_per_metre, colour)
    };
    moment.stuck.iter().take(MOST_RINGS).for_each(|&point| ring(point, 0.2, SHUT));
    moment.portrait.iter().for_each(|portrait| ring(portrait.position, portrait.radius_m, INK));

    let mut names = Names { painter: &painter, taken: vec![scale_bar(&painter, shot)] };
    names.put_ending(moment);
    let on_screen = |corners: [DVec2; 2]| Rect::from_points(&corners.map(|corner| camera.to_screen(corner)));
    for (floor, storey) in setting.site.floors.iter().enumerate().filter(|_| setting.site.has_several_floors()) {
        let bounds = setting.site.floor_bounds(floor);
        let corner = on_screen([bounds.min, bounds.max]).left_top() + 3.0 * Vec2::UP;
        let size = (0.1 * bounds.size().max_element() * camera.points_per_metre).clamp(10.0, 17.0).round() as f32;
        painter.text(
            corner,
            Align2::LEFT_BOTTOM,
            excerpt(&storey.name).replace(char::is_control, " "),
            FontId::proportional(size),
            INK,
        );
    }
    let mut exits = Vec::new();
    for (index, (exit, &is_open)) in setting.exits.iter().zip(&moment.is_open).enumerate() {
        let bounds = exit.shape.bounds();
        let side = outer_side(
            bounds.size(),
            bounds.centre() - setting.site.floor_bounds(setting.site.atlas.floor_at(bounds.centre())).centre(),
        );
        exits.extend(
            names.put_exit(on_screen([bounds.min, bounds.max]), side, &exit.name, is_open).map(|rect| (index, rect)),
        );
    }
    let backdrop = GROUND.gamma_multiply(0.7);
    for line in setting.lines {
        // Counting lines tend to lie in doors. So a line's label goes off its corner on the side of the nearest exit,
        // where it hides neither the wall nor the queue.
        let ways = setting.exits.iter().map(|exit| exit.shape.bounds().centre() - line.shape.bounds().centre());
        let way = ways.min_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or(DVec2::ONE).signum().as_vec2();
        let side = vec2(way.x, -way.y);
        names.put(on_screen([line.shape.a, line.shape.b]), side, &excerpt(&line.name), [LINE, backdrop], 13.0);
    }
    for drawing in
        fixtures::drawings(&setting).iter().filter(|drawing| drawing.is_named && camera.points_per_metre > NAMING_SCALE)
    {
        names.put(
            on_screen([drawing.bounds().min, drawing.bounds().max]),
            Vec2::UP,
            &excerpt(drawing.name),
            [FAINT_INK, backdrop],
            13.0,
        );
    }
    for zone in setting.zones {
        let rect = on_screen([zone.shape.bounds().min, zone.shape.bounds().max]);
        names.put(Rect::from_pos(rect.center_bottom()), Vec2::UP, &excerpt(&zone.name), [FAINT_INK, backdrop], 13.0);
    }
    exits
}

/// Labels the view in 3-D. Only exits are named, and not while the camera looks through someone's eyes.
fn annotate_solid(ui: &Ui, shot: Shot<'_>) -> Vec<(usize, Rect)> {
    let (painter, eye, setting, moment) =
        (ui.painter_at(shot.camera.rect), Eye::of(shot), shot.subject.setting(), shot.moment);
    let above =
        |point, height_m| eye.to_screen(setting.site, point, height_m).filter(|_| !eye.is_hidden(setting.site, point));
    let marked = moment.stuck.iter().take(MOST_RINGS).map(|&point| (point, SHUT));
    for (point, colour) in marked.chain(shot.portrait().map(|portrait| (portrait.position, INK))) {
        above(point, 2.1).into_iter().for_each(|place| ring(&painter, place, 2.0, colour));
    }
    let mut names = Names { painter: &painter, taken: Vec::new() };
    names.put_ending(moment);
    let exits =
        setting.exits.iter().zip(&moment.is_open).enumerate().filter(|_| shot.look.viewpoint == Viewpoint::Orbit);
    let labels = exits.filter_map(|(index, (exit, &is_open))| {
        let place = Rect::from_pos(above(exit.shape.bounds().centre(), 2.0)?);
        Some((index, names.put_exit(place, Vec2::UP, &exit.name, is_open)?))
    });
    labels.collect()
}

/// Draws a circle around a disc whose radius is `radius` screen points.
fn ring(painter: &Painter, centre: egui::Pos2, radius: f64, colour: Color32) {
    for stroke in [Stroke::new(4.5, GROUND), Stroke::new(2.0, colour)] {
        painter.circle_stroke(centre, radius as f32 + 4.5 - stroke.width / 2.0, stroke);
    }
}

/// The side of an exit that its label goes on: a long side, facing away from the middle of the plan.
fn outer_side(size: DVec2, from_middle: DVec2) -> Vec2 {
    let is_square = size.max_element() < 1.2 * size.min_element();
    let is_sideways = if is_square { from_middle.x.abs() > from_middle.y.abs() } else { size.y > size.x };
    if is_sideways { Vec2::RIGHT * from_middle.x.signum() as f32 } else { Vec2::UP * from_middle.y.signum() as f32 }
}

struct Names<'a> {
    painter: &'a Painter,
    taken: Vec<Rect>,
}

impl Names<'_> {
    fn put_ending(&mut self, moment: &Moment) {
        if let Some(ending) = &moment.ending {
            self.put(Rect::from_pos(self.painter.clip_rect().center_top()), Vec2::DOWN, ending, [GROUND, INK], 15.0);
        }
    }

    fn put_exit(&mut self, thing: Rect, side: Vec2, name: &str, is_open: bool) -> Option<Rect> {
        let text = if is_open { excerpt(name) } else { format!("× {} shut", excerpt(name)) };
        self.put(thing, side, &text, [GROUND, if is_open { OPEN } else { SHUT }], 14.0)
    }

    /// Puts a label beside the rectangle `thing`, if that is in view: on `side`, or else on any side with room.
    fn put(&mut self, thing: Rect, side: Vec2, text: &str, [ink, fill]: [Color32; 2], size: f32) -> Option<Rect> {
        let map = self.painter.clip_rect();
        if self.taken.len() > MOST_NAMES || !map.intersects(thing) {
            return None;
        }
        let (thing, padding) = (thing.intersect(map), vec2(7.0, 2.0));
        let galley = self.painter.layout_no_wrap(text.replace(char::is_control, " "), FontId::proportional(size), ink);
        let size = galley.size() + 2.0 * padding;
        let beside = |side: Vec2| {
            let centre = thing.center() + side * ((thing.size() + size) / 2.0 + Vec2::splat(5.0));
            let room = map.shrink2(size / 2.0 + Vec2::splat(3.0));
            Rect::from_center_size(centre.max(room.min).min(room.max), size)
        };
        let mut places = [side, side.rot90(), -side.rot90(), -side].into_iter().map(beside);
        let rect = places.find(|rect| self.taken.iter().chain([&thing]).all(|other| !other.intersects(*rect)))?;
        self.painter.rect_filled(rect, 5.0, fill);
        // Light text is drawn twice, since the font is thin and looks thinner still on a dark fill.
        let strikes = if ink == GROUND { 2 } else { 1 };
        (0..strikes).for_each(|_| self.painter.galley(rect.min + padding, galley.clone(), ink));
        self.taken.push(rect);
        Some(rect)
    }
}

fn scale_bar(painter: &Painter, Shot { camera, .. }: Shot<'_>) -> Rect {
    let metres = round_down(SCALE_BAR / camera.points_per_metre);
    let text = if metres >= 1000.0 {
        format!("{} km", metres / 1000.0)
    } else {
        format!("{} m", crate::error::rounded(metres))
    };
    let start = camera.rect.left_bottom() + vec2(16.0, -12.0);
    let end = start + Vec2::X * (metres * camera.points_per_metre) as f32;
    let backdrop = painter.add(egui::Shape::Noop);
    painter.line(vec![start + 6.0 * Vec2::UP, start, end, end + 6.0 * Vec2::UP], Stroke::new(1.5, INK));
    let label = painter.text(end + vec2(7.0, -3.0), Align2::LEFT_CENTER, text, FontId::proportional(14.0), INK);
    let rect = label.union(Rect::from_pos(start)).expand2(vec2(7.0, 2.0));
    painter.set(backdrop, egui::Shape::rect_filled(rect, 5.0, GROUND.gamma_multiply(0.85)));
    rect
}
