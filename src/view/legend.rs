//! The strip under the map that says what its colours mean.

use egui::{Align2, Color32, FontId, Pos2, Rect, Sense, Ui, Vec2, vec2};

use super::figure::{TRAIL_INTERVAL_S, TRAIL_SAMPLES};
use super::look::{Colouring, Overlay};
use super::painter::Shot;
use super::palette::{self, DENSITY, FAINT_INK, INK, KINDS, NEUTRAL, Ramp, SPEED};
use super::theme;
use crate::city::keys::{Mode, OUTLIERS};
use crate::error::excerpt;
use crate::measures::LEVELS_OF_SERVICE;

/// The height of a row of the legend, in screen points.
const ROW_HEIGHT: f32 = 32.0;
const BAR: Vec2 = vec2(200.0, 14.0);
const GAP: f32 = 14.0;

pub fn legend(ui: &mut Ui, shot: Shot<'_>) {
    let is_overlaid =
        shot.look.on_ground().is_some() || shot.look.has(Overlay::Trails) || shot.look.has(Overlay::Routes);
    if shot.colouring() == Colouring::Clothes && !is_overlaid && shot.blur() == 0.0 && shot.subject.credit().is_none() {
        return;
    }
    let frame = theme::panel().inner_margin(egui::Margin::symmetric(14, 5));
    egui::Panel::bottom("legend").frame(frame).resizable(false).show(ui, |ui| {
        ui.spacing_mut().interact_size.y = ROW_HEIGHT;
        ui.spacing_mut().item_spacing = vec2(GAP, 0.0);
        ui.horizontal_wrapped(|ui| entries(ui, shot));
    });
}

fn entries(ui: &mut Ui, shot: Shot<'_>) {
    let Shot { subject, look, moment, .. } = shot;
    let colouring = (shot.blur() < 1.0).then_some(shot.colouring());
    let ground = look.on_ground().or((shot.blur() > 0.0).then_some(Overlay::Density));
    match colouring {
        Some(Colouring::Crowd) => kinds(ui, &subject.setting().crowds),
        Some(Colouring::Goal) => {
            kinds(ui, &subject.goals());
            let some_stand = subject
                .simulated()
                .is_some_and(|scene| scene.population.crowds.iter().any(|crowd| crowd.classes.is_empty()));
            if some_stand || moment.is_open.contains(&false) {
                swatch(ui, NEUTRAL, "no goal");
            }
        }
        Some(colouring @ (Colouring::State | Colouring::Health)) if let Some(scape) = subject.cityscape() => {
            scape
                .classes(colouring == Colouring::Health)
                .into_iter()
                .for_each(|(_, name, kind)| swatch(ui, palette::kind(kind), name));
        }
        Some(Colouring::Community) if let Some(scape) = subject.cityscape() => {
            let sizes = Vec::from_iter(scape.city.communities.sizes.iter().map(|size| format!("{size} people")));
            kinds(ui, &Vec::from_iter(sizes.iter().map(String::as_str)));
        }
        Some(Colouring::Group) => {
            entry(ui, "Companions share a colour", INK, [0.0; 2]);
            swatch(ui, NEUTRAL, "alone");
        }
        Some(Colouring::Mode) => {
            let has_transit = subject.cityscape().is_some_and(|scape| !scape.city.spec.transit.is_empty());
            kinds(ui, &Vec::from_iter(Mode::NAMES.into_iter().chain(has_transit.then_some("transit"))));
            swatch(ui, NEUTRAL, "indoors");
        }
        Some(Colouring::Outlier) => {
            kinds(ui, &OUTLIERS);
            swatch(ui, NEUTRAL, "no outlier today");
        }
        Some(Colouring::State) => kinds(ui, &subject.states()),
        Some(Colouring::Speed) => ramp(ui, SPEED),
        Some(Colouring::Density) if ground != Some(Overlay::Density) => ramp(ui, DENSITY),
        _ => {}
    }
    match ground {
        Some(Overlay::LevelOfService) => levels(ui),
        Some(_) => ramp(ui, DENSITY),
        None => {}
    }
    if look.has(Overlay::Trails) && colouring.is_some() {
        let stride = moment.trails.stride;
        let who = if stride > 1 { format!(", of one in {stride}") } else { String::new() };
        entry(ui, &format!("Trails: {} s{who}", f64::from(TRAIL_SAMPLES) * TRAIL_INTERVAL_S), FAINT_INK, [0.0; 2]);
    }
    if let Some((_, crowd)) = shot.route().filter(|_| look.has(Overlay::Routes)) {
        entry(ui, &format!("Arrows: routes of {}", excerpt(crowd)), FAINT_INK, [0.0; 2]);
    }
    if let Some(credit) = subject.credit() {
        entry(ui, &format!("Map: {credit}"), FAINT_INK, [0.0; 2]);
    }
}

/// Draws a text with `before` and `after` screen points of room around it, as one piece that is never split across
/// lines.
fn entry(ui: &mut Ui, text: &str, ink: Color32, [before, after]: [f32; 2]) -> Rect {
    let galley = ui.painter().layout_no_wrap(text.replace(char::is_control, " "), FontId::proportional(15.0), ink);
    let (rect, _) = ui.allocate_exact_size(vec2(before + galley.size().x + after, ROW_HEIGHT), Sense::hover());
    ui.painter().galley(rect.left_center() + vec2(before, -galley.size().y / 2.0), galley, ink);
    rect
}

fn kinds(ui: &mut Ui, names: &[&str]) {
    for (index, name) in names.iter().take(KINDS.len()).enumerate() {
        swatch(ui, palette::kind(index), &excerpt(name));
    }
    if let more @ 1.. = names.len().saturating_sub(KINDS.len()) {
        entry(ui, &format!("{more} more repeat these colours"), FAINT_INK, [0.0; 2]);
    }
}

fn swatch(ui: &mut Ui, colour: Color32, name: &str) {
    let rect = entry(ui, name, INK, [18.0, 0.0]);
    ui.painter().circle(
        rect.left_center() + vec2(6.0, 0.0),
        5.5,
        colour,
        (1.0, colour.lerp_to_gamma(Color32::BLACK, 0.4)),
    );
}

/// Draws a colour bar's title, and returns the rectangle for the bar after it.
fn bar(ui: &mut Ui, title: &str) -> Rect {
    let width = ui.painter().layout_no_wrap(title.into(), FontId::proportional(15.0), INK).size().x;
    // In a narrow picture the colour bar goes below its title, and not beside it.
    let is_apart = width + BAR.x + 2.0 * GAP > ui.max_rect().width();
    if is_apart {
        entry(ui, title, INK, [0.0; 2]);
    }
    let rect = entry(ui, if is_apart { "" } else { title }, INK, [0.0, BAR.x + 2.0 * GAP]);
    Rect::from_min_size(rect.right_top() + vec2(-BAR.x - GAP, 2.0), BAR)
}

fn under(ui: &Ui, point: Pos2, text: String) {
    ui.painter().text(point + Vec2::DOWN, Align2::CENTER_TOP, text, FontId::proportional(13.0), INK);
}

fn ramp(ui: &mut Ui, ramp: Ramp) {
    let (bar, stops, mut mesh) = (bar(ui, ramp.title), ramp.stops(), egui::Mesh::default());
    for (index, colour) in (0..).zip(stops) {
        let share = index as f32 / (stops.len() - 1) as f32;
        [0.0, 1.0].into_iter().for_each(|depth| mesh.colored_vertex(bar.lerp_inside(vec2(share, depth)), colour));
    }
    (0..mesh.vertices.len() as u32 - 2).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
    ui.painter().add(mesh);
    for value in (0..=(ramp.top / ramp.tick) as u32).map(|tick| tick as f32 * ramp.tick) {
        let more = if value == ramp.top { "+" } else { "" };
        under(ui, bar.lerp_inside(vec2(value / ramp.top, 1.0)), format!("{value}{more}"));
    }
}

fn levels(ui: &mut Ui) {
    let bar = bar(ui, "Level of service, by people per m²");
    let size = vec2(BAR.x / LEVELS_OF_SERVICE.len() as f32, BAR.y);
    for (index, ((letter, highest), colour)) in LEVELS_OF_SERVICE.into_iter().zip(palette::levels()).enumerate() {
        let block = Rect::from_min_size(bar.min + Vec2::X * size.x * index as f32, size);
        ui.painter().rect_filled(block, 0.0, colour);
        let ink = if colour.intensity() < 0.5 { Color32::WHITE } else { INK };
        ui.painter().text(block.center(), Align2::CENTER_CENTER, letter, FontId::monospace(12.0), ink);
        if highest.is_finite() {
            under(ui, block.right_bottom(), highest.to_string());
        }
    }
}
