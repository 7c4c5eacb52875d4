//! The colours, for the legend and the shaders alike.

use std::fmt::Write;

use egui::Color32;

use crate::city::results::pictures;
use crate::measures::LEVELS_OF_SERVICE;
use crate::report::LEVEL_COLOURS;

pub const GROUND: Color32 = Color32::WHITE;
pub const OUTSIDE: Color32 = Color32::from_rgb(226, 229, 233);
pub const PAPER: Color32 = Color32::from_rgb(248, 249, 250);
pub const INK: Color32 = Color32::from_rgb(24, 29, 37);
pub const FAINT_INK: Color32 = Color32::from_rgb(74, 84, 98);
/// The colour for someone without a goal, and for edges that are not walls.
pub const NEUTRAL: Color32 = Color32::from_rgb(176, 181, 188);
/// The colour of open exits and doors. Open and shut exits also differ in their labels.
pub const OPEN: Color32 = Color32::from_rgb(0, 122, 94);
pub const SHUT: Color32 = Color32::from_rgb(190, 60, 0);
#[cfg(feature = "view")]
pub const CAUTION: Color32 = Color32::from_rgb(178, 122, 0);
pub const LINE: Color32 = Color32::from_rgb(123, 50, 148);
pub const ACCENT: Color32 = Color32::from_rgb(0, 98, 168);
pub const SIGHT: Color32 = Color32::from_rgb(255, 200, 40);

pub const SKY: Color32 = Color32::from_rgb(222, 231, 240);

pub const BUILT: Color32 = Color32::from_rgb(pictures::BUILT[0], pictures::BUILT[1], pictures::BUILT[2]);
pub const WATER: Color32 = Color32::from_rgb(pictures::WATER[0], pictures::WATER[1], pictures::WATER[2]);
/// The colours for crowds and goals. They repeat from the ninth crowd or goal on.
pub use pictures::KINDS;

const STOPS: usize = 9;

/// A colour scale for a quantity, such as speed, from zero to the value `top`. Its colours' lightness alone
/// tells their order.
#[derive(Clone, Copy)]
pub struct Ramp {
    pub title: &'static str,
    pub top: f32,
    /// The spacing of the numbers under the legend's colour bar, in the quantity's unit.
    pub tick: f32,
    gradient: colorous::Gradient,
    /// The share of the gradient that is left out at its start, since those colours would not show on white ground.
    palest: f64,
}

pub const SPEED: Ramp = Ramp { title: "Speed, m/s", top: 2.0, tick: 0.5, gradient: colorous::VIRIDIS, palest: 0.0 };
pub const DENSITY: Ramp =
    Ramp { title: "People per m²", top: 5.0, tick: 1.0, gradient: colorous::YELLOW_ORANGE_RED, palest: 0.12 };

impl Ramp {
    /// The colours at evenly spaced values from zero to `top`. Values between them get a blend.
    pub fn stops(self) -> [Color32; STOPS] {
        std::array::from_fn(|stop| {
            let share = self.palest + (1.0 - self.palest) * stop as f64 / (STOPS - 1) as f64;
            let colorous::Color { r, g, b } = self.gradient.eval_continuous(share);
            Color32::from_rgb(r, g, b)
        })
    }

    fn wgsl(self, name: &str) -> String {
        let step = self.top / (STOPS - 1) as f32;
        let shares = (0..STOPS).map(|stop| format!("value / {step:?} - {stop}.0"));
        blend_wgsl(&format!("{name}(value: f32)"), &self.stops(), shares)
    }
}

pub fn kind(index: usize) -> Color32 {
    let [r, g, b] = KINDS[index % KINDS.len()];
    Color32::from_rgb(r, g, b)
}

fn all_kinds() -> [Color32; KINDS.len()] {
    std::array::from_fn(kind)
}

pub fn levels() -> [Color32; 6] {
    LEVEL_COLOURS.map(|[r, g, b, _]| Color32::from_rgb(r, g, b))
}

pub fn vector(colour: Color32) -> String {
    format!("(vec3f({}, {}, {}) / 255.0)", colour.r(), colour.g(), colour.b())
}

/// The WGSL of a function that starts from the first colour and blends in each later one. `shares` has a WGSL
/// expression for each later colour's weight, which is clamped to between 0 and 1.
fn blend_wgsl(signature: &str, colours: &[Color32], shares: impl Iterator<Item = String>) -> String {
    let mut text = format!("fn {signature} -> vec3f {{\n    var colour = {};\n", vector(colours[0]));
    for (&colour, share) in colours[1..].iter().zip(shares) {
        writeln!(text, "    colour = mix(colour, {}, saturate({share}));", vector(colour)).expect("text takes text");
    }
    text + "    return colour;\n}\n"
}

/// The WGSL that declares the dark colour `INK`, the grey `NEUTRAL`, and a function for each colour scale.
pub fn wgsl() -> String {
    let kinds = (0..KINDS.len()).map(|kind| format!("f32(kind % {}u) - {kind}.0", KINDS.len()));
    let bounds = LEVELS_OF_SERVICE.iter().map(|(_, highest)| format!("(density - {highest:?}) / blur + 0.5"));
    [
        format!("const INK = {}; const NEUTRAL = {};\n", vector(INK), vector(NEUTRAL)),
        SPEED.wgsl("speed_colour"),
        DENSITY.wgsl("density_colour"),
        blend_wgsl("kind_colour(kind: u32)", &all_kinds(), kinds),
        blend_wgsl("level_colour(density: f32, blur: f32)", &levels(), bounds),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use glam::{Mat3, Vec3};

    use super::*;

    /// Matrices for linear RGB, row by row, that simulate normal vision, protanopia, deuteranopia and tritanopia. They
    /// are from Machado, Oliveira and Fernandes (2009).
    const EYES: [[f32; 9]; 4] = [
        [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        [0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116, 1.051998],
        [0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.011820, 0.042940, 0.968881],
        [1.255528, -0.076749, -0.178779, -0.078411, 0.930809, 0.147602, 0.004733, 0.691367, 0.303900],
    ];
    const TO_XYZ_OVER_WHITE: [f32; 9] = [0.4339, 0.3762, 0.1899, 0.2126, 0.7152, 0.0722, 0.0177, 0.1095, 0.8728];

    fn cielab(colour: Color32, eye: &[f32; 9]) -> Vec3 {
        let by_rows = |rows| Mat3::from_cols_array(rows).transpose();
        let seen = by_rows(eye) * Vec3::from_slice(&egui::Rgba::from(colour).to_array());
        let xyz = by_rows(&TO_XYZ_OVER_WHITE) * seen.clamp(Vec3::ZERO, Vec3::ONE);
        let root = xyz.map(|part| if part > 0.008856 { part.cbrt() } else { 7.787 * part + 16.0 / 116.0 });
        Vec3::new(116.0 * root.y - 16.0, 500.0 * (root.x - root.y), 200.0 * (root.y - root.z))
    }

    #[test]
    fn colours_of_one_legend_stay_apart_for_colour_blind_eyes() {
        for (eye, colours) in
            EYES.iter().flat_map(|eye| [&all_kinds()[..], &levels(), &[OPEN, SHUT]].map(|set| (eye, set.to_vec())))
        {
            let seen: Vec<_> = colours.iter().chain([&GROUND]).map(|&colour| cielab(colour, eye)).collect();
            for (index, a) in seen.iter().enumerate() {
                let nearest = seen[..index].iter().map(|b| a.distance(*b)).fold(f32::MAX, f32::min);
                assert!(nearest > 15.0, "colour {index} of {colours:?} is {nearest} from another, through {eye:?}");
            }
        }
    }

    #[test]
    fn lightness_alone_orders_each_ramp_for_every_eye() {
        for eye in &EYES {
            assert!(SPEED.stops().map(|stop| cielab(stop, eye).x).is_sorted());
            assert!(DENSITY.stops().map(|stop| -cielab(stop, eye).x).is_sorted());
        }
    }
}
