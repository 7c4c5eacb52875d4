//! Pictures of the site from above.

pub(crate) mod canvas;
pub mod fixtures;
mod imported_floor;
mod imported_plan;
mod layers;
mod lettering;
mod maps;
mod overview;
mod sheets;
mod smoke;
pub(crate) mod view;

use glam::Vec2;

use self::canvas::{Canvas, Colour};
pub use self::imported_floor::imported_floor;
pub use self::imported_plan::ImportedPlan;
pub use self::maps::{LEVEL_COLOURS, difference_map, map};
pub use self::overview::overview;
pub use self::sheets::sheet;
pub use self::smoke::smoke_frames;
pub use self::view::{View, round_down};
use super::results::Results;
use crate::geometry::Rectangle;

pub const GROUND: Colour = [255, 255, 255, 255];
pub const OUTSIDE: Colour = [226, 229, 233, 255];
pub const INK: Colour = [33, 39, 48, 255];
pub const EXIT: Colour = [0, 135, 68, 255];
pub const LINE: Colour = [123, 50, 148, 255];
const ZONE: Colour = [96, 108, 124, 255];
const FIXTURE: Colour = [0, 102, 136, 255];
const REFUGE: Colour = [0, 120, 200, 255];
const TREADS: Colour = [160, 168, 178, 255];
pub const STUCK: Colour = [214, 0, 110, 255];
/// The crowds' colours. They include no reds or oranges, which show jams.
const CROWDS: [Colour; 6] = [
    [31, 104, 190, 255],
    [110, 140, 20, 255],
    [136, 96, 208, 255],
    [0, 158, 150, 255],
    [86, 180, 233, 255],
    [70, 70, 90, 255],
];

/// The largest size of the replay's plan, in pixels.
const BACKDROP: Vec2 = Vec2::new(2000.0, 1300.0);

/// The replay's background: the plan of `ground` without people, as PNG, and the view that it shows.
/// `among` is the number of such pictures, and more of them make each one smaller.
pub fn backdrop(results: &Results<'_>, ground: Rectangle, among: usize) -> (Vec<u8>, View) {
    let view = View::around(ground, BACKDROP * (8.0 / among as f32).sqrt().clamp(0.4, 1.0));
    let mut canvas = view.draw_plan(&results.setting, |_| ());
    view.draw_names(&mut canvas, results);
    (canvas.png(), view)
}

fn crowd_colour(crowd: u32) -> Colour {
    CROWDS[crowd as usize % CROWDS.len()]
}

/// A crowd's colour in CSS's hexadecimal notation.
pub fn crowd_css(crowd: u32) -> String {
    format!("#{}", hex::encode(&crowd_colour(crowd)[..3]))
}

/// Draws a colour bar with its top left at `corner`. `colour` gives the colour at each share of the bar, from 0 to 1.
fn draw_ramp(canvas: &mut Canvas, corner: Vec2, size: Vec2, colour: impl Fn(f64) -> Colour) {
    for step in 0..size.x as u32 {
        let start = corner + Vec2::X * step as f32;
        canvas.block(start, start + size.with_x(1.0), colour(f64::from(step) / f64::from(size.x - 1.0)));
    }
}
