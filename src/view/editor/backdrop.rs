//! The picture that a floor is traced over.

use std::path::{Path, PathBuf};

use egui::{Color32, ColorImage, Context, Painter, Rect, TextureHandle, TextureOptions};
use glam::DVec2;
use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult};
use toml::Value;

use super::plan::{numbers_value, read_point, tidy};
use super::work::{Latest, Work};
use crate::geometry::Rectangle;
use crate::scenario::document::{Address, Edit, as_number, number, table};
use crate::view::camera::Camera;

pub const EXTENSIONS: [&str; 3] = ["png", "jpg", "jpeg"];
/// The width of a picture that has no scale yet, in m.
const FIRST_WIDTH_M: f64 = 30.0;
/// A larger picture is shrunk to this many pixels each way, which every adapter can hold.
const MOST_PIXELS: u32 = 4096;
const OPACITY: f32 = 0.6;

/// A floor's `backdrop`.
struct Backdrop {
    address: Address,
    file: PathBuf,
    /// Its lower left corner, in m.
    corner: DVec2,
    width_m: f64,
}

impl Backdrop {
    fn of(work: &Work, floor: usize) -> Option<Self> {
        let address = work.plan.floors.get(floor)?.address.key("backdrop");
        let table = address.find(work.tree())?;
        Some(Self {
            file: work.store.folder().join(table.get("file")?.as_str()?),
            corner: table.get("at").and_then(read_point).unwrap_or_default(),
            width_m: table.get("width").and_then(as_number).filter(|width_m| (1e-3..1e6).contains(width_m))?,
            address,
        })
    }
}

pub fn exists(work: &Work, floor: usize) -> bool {
    Backdrop::of(work, floor).is_some()
}

/// The `backdrop` for a picture, and whether it still needs a scale. Plans of one building tend to be alike, so it is
/// laid like the picture that the floor had, or else like that of the floor below.
pub fn new(work: &Work, floor: usize, name: &str) -> (Value, bool) {
    let like = Backdrop::of(work, floor).or_else(|| Backdrop::of(work, floor.checked_sub(1)?));
    let drawn = work.plan.bounds(floor).map(|bounds| (bounds.min, bounds.size().x.max(1.0)));
    let (corner, width_m) =
        like.as_ref().map(|like| (like.corner, like.width_m)).or(drawn).unwrap_or((DVec2::ZERO, FIRST_WIDTH_M));
    (
        table([("file", name.into()), ("at", numbers_value(corner.to_array())), ("width", number(tidy(width_m)))]),
        like.is_none(),
    )
}

pub fn slide(work: &Work, floor: usize, shift: DVec2) -> Vec<Edit> {
    let moved = |old: Backdrop| Edit::Set(old.address.key("at"), numbers_value((old.corner + shift).to_array()));
    Vec::from_iter(Backdrop::of(work, floor).map(moved))
}

/// Scales the picture so that two of its points are `distance_m` apart. The first stays where it is. On a floor with no
/// ground it goes to the origin, so that what is traced gets round coordinates.
pub fn scale(work: &Work, floor: usize, [first, second]: [DVec2; 2], distance_m: f64) -> Vec<Edit> {
    let Some(old) = Backdrop::of(work, floor).filter(|_| first != second) else { return Vec::new() };
    let (factor, pivot) = (distance_m / first.distance(second), work.plan.ground(floor).map_or(DVec2::ZERO, |_| first));
    let corner = pivot + (old.corner - first) * factor;
    vec![
        Edit::Set(old.address.key("at"), numbers_value(corner.to_array())),
        Edit::Set(old.address.key("width"), number(tidy(old.width_m * factor))),
    ]
}

/// A camera says in the file which way up its photo is.
fn decode(file: &Path, most_pixels: u32) -> ImageResult<ColorImage> {
    let mut decoder = ImageReader::open(file)?.with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    if picture.width().max(picture.height()) > most_pixels {
        picture = picture.thumbnail(most_pixels, most_pixels);
    }
    picture.apply_orientation(orientation);
    let pixels = picture.into_rgba8();
    Ok(ColorImage::from_rgba_unmultiplied([pixels.width() as usize, pixels.height() as usize], &pixels))
}

/// The picture of the floor that is shown. It is decoded beside the window.
#[derive(Default)]
pub struct Backdrops {
    file: Option<PathBuf>,
    decoding: Latest<ImageResult<ColorImage>>,
    texture: Option<TextureHandle>,
    /// Why the picture cannot be shown.
    pub trouble: Option<String>,
}

impl Backdrops {
    pub fn is_busy(&self) -> bool {
        self.decoding.is_busy()
    }

    pub fn keep_up(&mut self, context: &Context, work: &Work, floor: usize) {
        let file = Backdrop::of(work, floor).map(|backdrop| backdrop.file);
        if file != self.file {
            (self.file, self.texture, self.trouble) = (file.clone(), None, None);
            let most_pixels = MOST_PIXELS.min(context.input(|input| input.max_texture_side) as u32);
            file.into_iter().for_each(|file| self.decoding.ask(move || decode(&file, most_pixels)));
        }
        match (self.decoding.take(), &self.file) {
            (Some(Ok(Ok(picture))), Some(_)) => {
                self.texture = Some(context.load_texture("backdrop", picture, TextureOptions::LINEAR))
            }
            (Some(outcome), Some(file)) => {
                let cause =
                    outcome.ok().and_then(Result::err).map_or("it is damaged".into(), |cause| cause.to_string());
                self.trouble =
                    Some(format!("{}: {cause}\n  give a PNG or a JPEG of under 512 MiB when unpacked", file.display()));
            }
            _ if self.is_busy() => context.request_repaint_after_secs(0.05),
            _ => {}
        }
    }

    /// The ground that the floor's picture covers, once it is decoded.
    pub fn bounds(&self, work: &Work, floor: usize) -> Option<Rectangle> {
        let (Backdrop { corner, width_m, .. }, texture) = (Backdrop::of(work, floor)?, self.texture.as_ref()?);
        Some(Rectangle { min: corner, max: corner + DVec2::new(width_m, width_m / f64::from(texture.aspect_ratio())) })
    }

    pub fn paint(&self, painter: &Painter, camera: Camera, work: &Work, floor: usize) {
        let Some((bounds, texture)) = self.bounds(work, floor).zip(self.texture.as_ref()) else { return };
        let (rect, whole) = (
            Rect::from_two_pos(camera.to_screen(bounds.min), camera.to_screen(bounds.max)),
            Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0),
        );
        painter.image(texture.id(), rect, whole, Color32::WHITE.gamma_multiply(OPACITY));
    }
}
