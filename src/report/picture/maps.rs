//! One map as a picture, with its legend.

use colorous::Gradient;
use glam::Vec2;

use super::canvas::{Canvas, Colour};
use super::layers::tick_step;
use super::{GROUND, INK, View, draw_ramp};
use crate::error::excerpt;
use crate::measures::{LEVELS_OF_SERVICE, Layer, Maps, States};
use crate::report::results::Results;
use crate::scenario::Bands;

/// The width of a map, in pixels.
const WIDTH: f32 = 1000.0;
/// The greatest height of the plan within a map's picture, in pixels.
const MAP_HEIGHT: f32 = 800.0;
const MARGIN: f32 = 16.0;
const HEADER: f32 = 76.0;
/// The height of the legend, in pixels, and of the row of swatches that a fire's maps have under it.
const LEGEND: f32 = 72.0;
const SWATCHES: f32 = 32.0;
/// The height of each further row of captions, in pixels.
const CAPTIONS: f32 = 26.0;
/// The size of the legend's colour bar, in pixels.
const BAR: Vec2 = Vec2::new(720.0, 18.0);
/// The colours of the levels of service, in the customary order from blue for A to red for F.
/// Green is left out, since many people cannot tell it from yellow.
pub const LEVEL_COLOURS: [Colour; 6] = [
    [49, 94, 168, 255],
    [98, 162, 212, 255],
    [170, 220, 232, 255],
    [254, 224, 120, 255],
    [247, 140, 66, 255],
    [190, 28, 38, 255],
];

/// Ground whose safety is not known, and ground that people used and that never becomes untenable.
const UNKNOWN: Colour = [112, 112, 112, 255];
const TENABLE: Colour = [214, 238, 214, 255];

/// How the values of one layer turn into colours.
pub(super) struct Shading {
    layer: Layer,
    /// The values at the two ends of the colour bar.
    range: [f64; 2],
    /// For levels of service, the kinds of ground that the map has.
    bands: Vec<Bands>,
}

impl Shading {
    pub fn new(layer: Layer, maps: &Maps) -> Self {
        let full_scale = layer.full_scale(maps);
        let is_shown = |bands: &Bands| layer == Layer::LevelOfService && maps.bands.contains(bands);
        let bands = [Bands::Walkway, Bands::Stairs, Bands::Queue].into_iter().filter(is_shown).collect();
        Self { layer, range: [if layer == Layer::Margin { -full_scale } else { 0.0 }, full_scale], bands }
    }

    fn shade(&self, value: f64) -> Colour {
        let (gradient, share): (Gradient, _) = (self.layer.style().gradient, value / self.range[1]);
        // The pale middle of the margin's gradient is left out, so that the least failure is plainly red.
        let share = if self.layer == Layer::Margin { 0.3 * share + if value < 0.0 { 0.3 } else { 0.7 } } else { share };
        let (red, green, blue) = gradient.eval_continuous(share).into_tuple();
        [red, green, blue, 255]
    }

    fn colour(&self, maps: &Maps, cell: usize) -> Option<Colour> {
        use Layer::*;
        let (fire, value) = (maps.cells[cell].fire, maps.value(self.layer, cell));
        match (self.layer, value) {
            (LevelOfService, Some(level)) => Some(LEVEL_COLOURS[level as usize - 1]),
            (MeanDensity | PeakDensity | Congestion | Contacts | Airborne | Watched, Some(0.0)) => None,
            (Available, None) if fire.is_unknown => Some(UNKNOWN),
            (Margin, _) if (fire.is_undecided || fire.is_unknown) && value.is_none_or(|margin_s| margin_s >= 0.0) => {
                Some(UNKNOWN)
            }
            (Margin, None) => fire.required_s.map(|_| TENABLE),
            _ => value.map(|value| self.shade(value)),
        }
    }

    pub fn paint(&self, canvas: &mut Canvas, view: View, maps: &Maps) {
        for cell in (0..maps.cells.len())
            .filter(|&cell| view.window.distance(maps.grid.rectangle(cell).centre()) <= maps.grid.cell_m)
        {
            self.colour(maps, cell)
                .into_iter()
                .for_each(|colour| view.draw_cell(canvas, maps.grid.rectangle(cell), colour));
        }
    }

    fn swatches(&self) -> &'static [(Colour, &'static str)] {
        match self.layer {
            Layer::Available => &[(GROUND, "tenable while there are data"), (UNKNOWN, "no data")],
            Layer::Margin => &[(TENABLE, "used, and stays tenable"), (GROUND, "not used"), (UNKNOWN, "not known")],
            _ => &[],
        }
    }

    pub fn legend_height(&self) -> f32 {
        LEGEND
            + CAPTIONS * self.bands.len().saturating_sub(1) as f32
            + if self.swatches().is_empty() { 0.0 } else { SWATCHES }
    }

    /// Draws the legend along the canvas's lower edge.
    pub fn draw_legend(&self, canvas: &mut Canvas) {
        let corner = Vec2::new((canvas.size().x - BAR.x) / 2.0, canvas.size().y - self.legend_height() + 14.0);
        if self.layer == Layer::LevelOfService {
            return draw_levels(canvas, corner, &self.bands);
        }
        let [low, high] = self.range;
        draw_ramp(canvas, corner, BAR, |share| self.shade(low + share * (high - low)));
        let step = tick_step(high - low);
        for value in ((low / step - 1e-3).ceil() as i32..)
            .map(|tick| f64::from(tick) * step)
            .take_while(|&value| value < 1.001 * high)
        {
            draw_caption(
                canvas,
                &crate::error::rounded(value).to_string(),
                corner,
                ((value - low) / (high - low)) as f32,
            );
        }
        let mut pen = corner + Vec2::Y * (BAR.y + 24.0 + SWATCHES);
        for &(colour, meaning) in self.swatches() {
            canvas.block(pen - 18.0 * Vec2::Y, pen + Vec2::new(20.0, 2.0), INK);
            canvas.block(pen + Vec2::new(1.0, -17.0), pen + Vec2::new(19.0, 1.0), colour);
            pen = canvas.text(meaning, pen + 28.0 * Vec2::X, 22.0, INK) + 30.0 * Vec2::X;
        }
    }
}

/// Where a layer's values come from, in a few words.
pub(super) fn source(Results { maps, provenance, .. }: &Results<'_>, layer: Layer) -> String {
    match layer {
        Layer::Required | Layer::Margin if maps.fire_seeds > 1 => format!("The worst of {} seeds", maps.fire_seeds),
        Layer::Available => "From the fire's data".into(),
        _ => provenance.clone(),
    }
}

/// Draws one layer of the maps as PNG.
pub fn map(results: &Results<'_>, layer: Layer) -> Vec<u8> {
    let (Results { maps, name, .. }, shading) = (results, Shading::new(layer, results.maps));
    let watched =
        results.measures.behaviour.states.as_ref().and_then(States::watched_name).filter(|_| layer == Layer::Watched);
    let title = watched.map_or(layer.style().title.into(), |name| format!("Time {}, s", excerpt(name)));
    let name = if name.is_empty() { String::new() } else { format!("{}. ", excerpt(name)) };
    let subtitle = format!("{name}{}. Cells of {} m.", source(results, layer), maps.grid.cell_m);
    let paint = |canvas: &mut Canvas, view: View| shading.paint(canvas, view, maps);
    let mut canvas = titled_plan(results, [&title, &subtitle], shading.legend_height(), paint);
    shading.draw_legend(&mut canvas);
    canvas.png()
}

/// The plan with what `paint` puts on it, under two lines of text, and with `legend_height` pixels left free below.
fn titled_plan(
    results: &Results<'_>,
    [title, subtitle]: [&str; 2],
    legend_height: f32,
    paint: impl Fn(&mut Canvas, View),
) -> Canvas {
    let view = View::around(results.setting.site.bounds, Vec2::new(WIDTH - 2.0 * MARGIN, MAP_HEIGHT));
    let mut plan = view.draw_plan(&results.setting, |canvas| paint(canvas, view));
    view.draw_names(&mut plan, results);
    let mut canvas = Canvas::new(Vec2::new(WIDTH, HEADER + plan.size().y + legend_height), GROUND);
    canvas.text(title, Vec2::new(MARGIN, 36.0), 30.0, INK);
    canvas.text(subtitle, Vec2::new(MARGIN, 63.0), 19.0, INK);
    canvas.paste(&plan, Vec2::new((WIDTH - plan.size().x) / 2.0, HEADER));
    canvas
}

fn draw_levels(canvas: &mut Canvas, corner: Vec2, kinds: &[Bands]) {
    draw_ramp(canvas, corner, BAR, |share| LEVEL_COLOURS[((6.0 * share) as usize).min(5)]);
    for (row, &bands) in kinds.iter().enumerate() {
        let corner = corner + Vec2::Y * CAPTIONS * row as f32;
        for (index, (letter, _)) in LEVELS_OF_SERVICE.into_iter().enumerate() {
            let bound = bands.bounds_per_m2().get(index).map_or("above".into(), |highest| format!("to {highest}"));
            draw_caption(canvas, &format!("{letter}: {bound}"), corner, (index as f32 + 0.5) / 6.0);
        }
        if kinds != [Bands::Walkway] {
            draw_caption(canvas, bands.name(), corner, -0.08);
        }
    }
}

/// Draws a map of differences as PNG, with more in red and less in blue. `values` has one for each cell of the maps, and
/// the colours reach at least to `least_scale`.
pub fn difference_map(
    results: &Results<'_>,
    [title, subtitle]: [&str; 2],
    values: &[f64],
    least_scale: f64,
) -> Vec<u8> {
    let mut sizes = Vec::from_iter(values.iter().map(|value| value.abs()).filter(|&size| size > 0.0));
    sizes.sort_unstable_by(f64::total_cmp);
    // A few extreme cells, such as the head of a queue, would leave all others pale.
    let highest = sizes.get(sizes.len() * 99 / 100).map_or(least_scale, |size| size.max(least_scale));
    let step = tick_step(2.0 * highest);
    let full_scale = (highest / step - 1e-9).ceil() * step;
    let shade = |share: f64| {
        let (red, green, blue) = colorous::RED_BLUE.eval_continuous(1.0 - share).into_tuple();
        [red, green, blue, 255]
    };
    let paint = |canvas: &mut Canvas, view: View| {
        for (cell, value) in values.iter().enumerate().filter(|(_, value)| value.abs() > full_scale / 50.0) {
            view.draw_cell(canvas, results.maps.grid.rectangle(cell), shade(0.5 + 0.5 * value / full_scale));
        }
    };
    let mut canvas = titled_plan(results, [title, subtitle], LEGEND, paint);
    let corner = Vec2::new((WIDTH - BAR.x) / 2.0, canvas.size().y - LEGEND + 14.0);
    draw_ramp(&mut canvas, corner, BAR, shade);
    for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
        draw_caption(
            &mut canvas,
            &crate::error::rounded((2.0 * share - 1.0) * full_scale).to_string(),
            corner,
            share as f32,
        );
    }
    canvas.png()
}

/// Writes a label below the legend's colour bar, centred at `share` of the bar's length.
fn draw_caption(canvas: &mut Canvas, text: &str, corner: Vec2, share: f32) {
    let start = corner + Vec2::new(share * BAR.x - canvas.text_width(text, 22.0) / 2.0, BAR.y + 24.0);
    canvas.text(text, start, 22.0, INK);
}
