//! `overview.png`: the plan, the paths and the jams, with a close-up where the site is too large to read.

use glam::{DVec2, Vec2};

use super::canvas::{Canvas, Colour, circle, frame, path};
use super::{EXIT, GROUND, INK, LINE, STUCK, View, ZONE, crowd_colour, draw_ramp};
use crate::error::{excerpt, rounded};
use crate::geometry::Rectangle;
use crate::measures::Layer;
use crate::report::results::Results;
use crate::site::lattice::to_metres;

/// The width of the picture, in pixels.
const WIDTH: f32 = 1600.0;
const MAP_HEIGHT: f32 = 1100.0;
const MARGIN: f32 = 24.0;
const HEADER: f32 = 84.0;
const FOOTER: f32 = 52.0;
/// Below this scale, in pixels per metre, a door is too small to see, and the overview gets a close-up.
const READABLE_SCALE: f64 = 7.0;
/// The width and height of the ground that the close-up shows, in m.
const CLOSE_UP_M: DVec2 = DVec2::new(80.0, 32.0);
/// The shortest time in congestion for which a cell is coloured, in s.
const SHORTEST_S: f64 = 3.0;

pub(super) struct Overview<'a> {
    results: &'a Results<'a>,
    /// The time in congestion that gets the darkest colour, in s.
    full_scale_s: f64,
}

/// Draws the plan with its paths and jams as PNG.
pub fn overview(results: &Results<'_>) -> Vec<u8> {
    Overview::new(results).draw().png()
}

impl<'a> Overview<'a> {
    pub fn new(results: &'a Results<'a>) -> Self {
        Self { results, full_scale_s: Layer::Congestion.full_scale(results.maps) }
    }

    fn draw(&self) -> Canvas {
        let Results { setting, name, headline, stuck, .. } = self.results;
        let largest = Vec2::new(WIDTH - 2.0 * MARGIN, MAP_HEIGHT);
        let whole = View::around(setting.site.bounds, largest);
        let mut maps = vec![self.draw_view(whole)];
        if let Some(focus) = self.focus().filter(|_| whole.pixels_per_m < READABLE_SCALE) {
            let window = Rectangle { min: focus - CLOSE_UP_M / 2.0, max: focus + CLOSE_UP_M / 2.0 };
            let [.., top_right, top_left] = window.corners().map(|corner| whole.pixel(corner));
            maps[0].stroke(frame(top_left, top_right.with_y(whole.pixel(window.min).y)).as_ref(), INK, 2.0);
            maps.push(self.draw_view(View::fitting(window, largest)));
        }

        let height = HEADER + maps.iter().map(|map| map.size().y + MARGIN / 2.0).sum::<f32>() + FOOTER;
        let mut canvas = Canvas::new(Vec2::new(WIDTH, height), GROUND);
        let name = if name.is_empty() { String::new() } else { format!("{}. ", excerpt(name)) };
        canvas.text(&(name + headline), Vec2::new(MARGIN, 40.0), 28.0, if stuck.is_empty() { INK } else { STUCK });
        canvas.text(&self.subtitle(maps.len() > 1), Vec2::new(MARGIN, 68.0), 18.0, INK);
        let mut top = HEADER;
        for map in &maps {
            canvas.paste(map, Vec2::new((WIDTH - map.size().x) / 2.0, top));
            top += map.size().y + MARGIN / 2.0;
        }
        self.draw_legend(&mut canvas, Vec2::new(MARGIN, top + 24.0));
        canvas
    }

    pub fn draw_view(&self, view: View) -> Canvas {
        let mut canvas = view.draw_plan(&self.results.setting, |canvas| {
            self.draw_trails(canvas, view);
            self.draw_congestion(canvas, view);
        });
        self.draw_people(&mut canvas, view);
        view.draw_names(&mut canvas, self.results);
        for (index, jam) in self.results.jams.iter().enumerate().rev() {
            let (centre, number) = (view.pixel(self.results.local(jam.x, jam.y, &jam.floor)), (index + 1).to_string());
            canvas.fill(circle(centre, 10.0).as_ref(), INK);
            canvas.text(&number, centre + Vec2::new(-canvas.text_width(&number, 16.0) / 2.0, 5.0), 16.0, GROUND);
        }
        for stuck in self.results.stuck {
            let arm = (0.15 * view.pixels_per_m as f32).clamp(3.5, 8.0);
            draw_cross(&mut canvas, view.pixel(self.results.local(stuck.x, stuck.y, &stuck.floor)), arm);
        }
        canvas
    }

    fn draw_trails(&self, canvas: &mut Canvas, view: View) {
        let Results { trails, measures, setting, .. } = self.results;
        let opacity = (1500.0 / (trails.by_id.len() as f32).sqrt()).clamp(70.0, 255.0) as u8;
        // A step longer than this, in m, is not drawn.
        // It went over the end of a periodic floor, or is a gap in a recording.
        let longest = (setting.site.bounds.size().max_element() / 2.0).min(20.0);
        let atlas = setting.site.atlas;
        let is_step = |a: DVec2, b: DVec2| a.distance(b) < longest && atlas.floor_at(a) == atlas.floor_at(b);
        for (&id, trail) in &trails.by_id {
            let [red, green, blue, _] = crowd_colour(measures.journey(id).crowd);
            let runs = trail.chunk_by(|&a, &b| is_step(to_metres(a), to_metres(b)));
            let runs = runs.map(|run| run.iter().map(|&point| view.pixel(to_metres(point))));
            canvas.stroke(path(runs).as_ref(), [red, green, blue, opacity], 1.0);
            canvas.fill(circle(view.pixel(to_metres(trail[0])), 1.8).as_ref(), [red, green, blue, 200]);
        }
    }

    fn draw_congestion(&self, canvas: &mut Canvas, view: View) {
        let maps = self.results.maps;
        // Where the site has a long jam, cells that were congested only briefly are not drawn, as they would hide the
        // paths.
        let shortest_s = SHORTEST_S.max(0.03 * self.full_scale_s);
        for (index, cell) in maps.cells.iter().enumerate().filter(|(_, cell)| cell.congested_s >= shortest_s) {
            view.draw_cell(canvas, maps.grid.rectangle(index), jam_colour(cell.congested_s / self.full_scale_s));
        }
    }

    fn draw_people(&self, canvas: &mut Canvas, view: View) {
        let Results { present, stuck, measures, .. } = self.results;
        for body in present
            .iter()
            .filter(|body| !body.is_away() && stuck.binary_search_by_key(&(body.person + 1), |stuck| stuck.id).is_err())
        {
            let (centre, radius) = (view.pixel(to_metres(body.position)), body.radius * view.pixels_per_m as f32);
            let colour = crowd_colour(measures.journey(i64::from(body.person) + 1).crowd);
            if radius < 1.2 {
                canvas.block(centre - radius, centre + radius, colour);
            } else {
                canvas.fill(circle(centre, radius).as_ref(), colour);
            }
        }
    }

    /// What most needs a closer look: someone who is stuck, or else the worst jam.
    fn focus(&self) -> Option<DVec2> {
        let stuck = self.results.stuck.first().map(|stuck| (stuck.x, stuck.y, &stuck.floor));
        stuck
            .or(self.results.jams.first().map(|jam| (jam.x, jam.y, &jam.floor)))
            .map(|(x, y, floor)| self.results.local(x, y, floor))
    }

    fn subtitle(&self, has_close_up: bool) -> String {
        let Results { provenance, trails, measures, jams, .. } = self.results;
        let numbers = if jams.is_empty() { "" } else { " Numbers rank the jams." };
        let close_up = if has_close_up { " The framed part is enlarged below." } else { "" };
        format!(
            "{provenance}. Paths of {} of {} people.{numbers}{close_up}",
            trails.by_id.len(),
            measures.journeys.len()
        )
    }

    fn draw_legend(&self, canvas: &mut Canvas, start: Vec2) {
        let caption = |canvas: &mut Canvas, text: &str, pen: Vec2| canvas.text(text, pen, 17.0, INK) + Vec2::X * 22.0;
        let Results { setting, stuck, .. } = self.results;
        let mut pen = canvas.text("Time in congestion:  0 ", start, 17.0, INK);
        draw_ramp(canvas, pen - Vec2::Y * 14.0, Vec2::new(120.0, 15.0), jam_colour);
        pen = caption(canvas, &format!(" {} s", rounded(self.full_scale_s)), pen + Vec2::X * 120.0);
        if !stuck.is_empty() {
            draw_cross(canvas, pen + Vec2::new(6.0, -6.0), 6.0);
            pen = caption(canvas, "stuck", pen + Vec2::X * 20.0);
        }
        let kinds = [
            ("exit", EXIT, setting.exits.len()),
            ("line", LINE, setting.lines.len()),
            ("zone", ZONE, setting.zones.len()),
        ];
        let kinds =
            kinds.into_iter().filter(|&(.., count)| count > 0).map(|(name, colour, _)| (name.to_string(), colour, 5.0));
        let crowds = (0..).zip(&setting.crowds).map(|(index, crowd)| (excerpt(crowd), crowd_colour(index), 2.0));
        for (name, colour, width) in kinds.chain(crowds) {
            if pen.x + 28.0 + canvas.text_width(&name, 17.0) > WIDTH - 2.0 * MARGIN {
                caption(canvas, "...", pen);
                break;
            }
            canvas.stroke(path([[pen + Vec2::new(0.0, -6.0), pen + Vec2::new(20.0, -6.0)]]).as_ref(), colour, width);
            pen = caption(canvas, &name, pen + Vec2::X * 28.0);
        }
    }
}

fn draw_cross(canvas: &mut Canvas, centre: Vec2, arm: f32) {
    let cross = path([Vec2::ONE, Vec2::new(1.0, -1.0)].map(|slant| [centre - slant * arm, centre + slant * arm]));
    canvas.stroke(cross.as_ref(), GROUND, 4.5);
    canvas.stroke(cross.as_ref(), STUCK, 2.2);
}

/// The colour of a cell whose time in congestion is `share` of `full_scale_s`. Light jams let the paths show through.
fn jam_colour(share: f64) -> Colour {
    let share = share.min(1.0);
    let (red, green, blue) = colorous::YELLOW_ORANGE_RED.eval_continuous(0.2 + 0.8 * share).into_tuple();
    [red, green, blue, (110.0 + 135.0 * share.sqrt()) as u8]
}
