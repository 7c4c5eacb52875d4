//! Draws frames into a texture, without a window.

use egui::{Pos2, RawInput, Rect};
use glam::UVec2;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::view::camera::Camera;
use crate::view::feed::{Feed, Moment, Needs};
use crate::view::look::Look;
use crate::view::painter::{Painter, Shot, Target};
use crate::view::subject::Subject;
use crate::view::{captions, legend, theme};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// In a picture that is larger than this many pixels both ways, the text grows with the picture.
const USUAL_SIZE: glam::Vec2 = glam::Vec2::new(1100.0, 620.0);

pub struct Studio<'a> {
    gpu: &'a Gpu,
    subject: &'a Subject,
    look: &'a Look,
    painter: Painter,
    context: egui::Context,
    target: Target,
    /// The camera of the last frame.
    camera: Option<Camera>,
    needs: Needs,
    /// How far a camera in 3-D has spun clockwise since the film's first frame.
    pub spun_deg: f64,
}

impl<'a> Studio<'a> {
    pub fn new(gpu: &'a Gpu, subject: &'a Subject, look: &'a Look, size: UVec2) -> Result<Self> {
        gpu.guarded(|| {
            let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
            let pixels_per_point = (size.as_vec2() / USUAL_SIZE).min_element().max(1.0);
            let target = Target { view: gpu.texture("film", size.into(), FORMAT, usage), pixels_per_point };
            let (painter, needs) = (Painter::new(gpu, FORMAT, true), Needs::default());
            Ok(Self {
                gpu,
                subject,
                look,
                painter,
                context: theme::context(),
                target,
                camera: None,
                needs,
                spun_deg: 0.0,
            })
        })
    }

    /// Draws and submits a frame of the feed at its current time.
    pub fn draw(&mut self, feed: &mut Feed) -> Result<Moment> {
        // The number of frames drawn and discarded at the start. egui learns its panels' sizes from the frame before.
        // They set the map's zoom, which decides whether the feed must supply densities.
        const REHEARSALS: usize = 3;
        if self.camera.is_none() {
            (0..REHEARSALS).try_for_each(|_| self.draw_once(feed).map(drop))?;
        }
        self.draw_once(feed)
    }

    fn draw_once(&mut self, feed: &mut Feed) -> Result<Moment> {
        let (subject, look, moment) = (self.subject, self.look, feed.moment(self.needs)?);
        let size = self.target.size().as_vec2() / self.target.pixels_per_point;
        let screen = Rect::from_min_size(Pos2::ZERO, egui::vec2(size.x, size.y));
        let mut input = RawInput { screen_rect: Some(screen), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(self.target.pixels_per_point);

        let camera = self.camera.unwrap_or(look.camera(subject, look.framed(subject), screen));
        let mut shot = Shot { subject, moment: &moment, look, camera };
        let output = self.context.run_ui(input, |ui| {
            captions::heading(ui, subject, &moment, None);
            legend::legend(ui, shot);
            let fitted = look.camera(subject, look.framed(subject), ui.available_rect_before_wrap());
            let (centre, chase) = (camera.centre, camera.chase);
            shot.camera = Camera { centre, chase, spun_deg: self.spun_deg, ..fitted };
            shot.camera.keep_up(subject, &moment);
            captions::annotate(ui, shot);
        });
        (self.camera, self.needs) = (Some(shot.camera), shot.needs(look.follow));
        self.painter.prepare(shot)?;
        self.gpu.attempt(|| self.painter.paint(&self.target, Some(shot), &self.context, output))?;
        Ok(moment)
    }

    /// The last frame as RGBA.
    pub fn pixels(&self) -> Result<Vec<u8>> {
        self.gpu.read_pixels(self.target.view.texture())
    }
}
