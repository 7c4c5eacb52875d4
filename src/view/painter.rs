//! Draws one whole frame: the map, and egui's text and panels over it.

use glam::UVec2;

use super::camera::Camera;
use super::feed::{Moment, Needs, Portrait};
use super::kept_frame::KeptFrame;
use super::look::{Colouring, Look};
use super::renderer::{self, Renderer, Solid};
use super::subject::Subject;
use crate::error::Result;
use crate::gpu::Gpu;

/// Between these scales, in screen points per metre, a large crowd fades from discs into a density heat map.
const BLURRING: [f64; 2] = [4.5, 3.5];
/// Up to this many people are drawn as discs at any zoom, and never fade into the density heat map.
const FEW: u32 = 2000;

/// A moment as a camera sees it.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub subject: &'a Subject,
    pub moment: &'a Moment,
    pub look: &'a Look,
    pub camera: Camera,
}

impl<'a> Shot<'a> {
    /// Which optional parts the next moment needs in order to be drawn with this camera and look. `chosen` is the id of
    /// the selected person.
    pub fn needs(self, chosen: Option<i64>) -> Needs {
        let is_far =
            !self.look.is_solid() && self.camera.points_per_metre < BLURRING[0] && self.moment.figure_count > FEW;
        let shows_density = self.look.colouring == Colouring::Density || self.look.on_ground().is_some();
        Needs { density: is_far || shows_density || chosen.is_some(), colouring: self.colouring(), chosen }
    }

    /// The colouring in effect. A city has no crowds, so it is coloured by state where the look asks for crowds.
    pub fn colouring(self) -> Colouring {
        if self.subject.cityscape().is_some() && self.look.colouring == Colouring::Crowd {
            Colouring::State
        } else {
            self.look.colouring
        }
    }

    /// How far people have faded into the density heat map, from 0 to 1.
    pub fn blur(self) -> f32 {
        let share = (BLURRING[0] - self.camera.points_per_metre) / (BLURRING[0] - BLURRING[1]);
        let can_blur = self.moment.has_density && self.moment.figure_count > FEW && !self.look.is_solid();
        if can_blur { share.clamp(0.0, 1.0) as f32 } else { 0.0 }
    }

    /// The person whose route and isovist are drawn. There is none while a camera in 3-D follows someone, since those
    /// drawings would clutter the view.
    pub fn portrait(self) -> Option<&'a Portrait> {
        self.moment.portrait.as_ref().filter(|_| !self.look.is_solid() || self.camera.chase.is_none())
    }

    /// The index of the route field to show, and the name of a crowd that follows it. The chosen person's route takes
    /// priority.
    pub fn route(self) -> Option<(usize, &'a str)> {
        let own = self.moment.portrait.as_ref().and_then(|portrait| {
            Some((portrait.route_index?, self.subject.simulated()?.population.crowds[portrait.crowd].name.as_str()))
        });
        let named = self.subject.walking_crowds().find(|crowd| Some(&crowd.name) == self.look.routes_of.as_ref());
        let crowd = named.or(self.subject.walking_crowds().next());
        own.or(crowd.map(|crowd| (crowd.classes[0].routes[0], crowd.name.as_str())))
    }
}

/// The texture that a frame is drawn into.
pub struct Target {
    pub view: wgpu::TextureView,
    pub pixels_per_point: f32,
}

impl Target {
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }

    /// The top left corner and the size of a screen rectangle, in pixels.
    pub fn pixels_of(&self, rect: egui::Rect) -> [UVec2; 2] {
        let [min, max] = [rect.min, rect.max]
            .map(|corner| (glam::vec2(corner.x, corner.y) * self.pixels_per_point).round().as_uvec2().min(self.size()));
        [min, max.saturating_sub(min)]
    }
}

impl From<&Target> for egui_wgpu::ScreenDescriptor {
    fn from(target: &Target) -> Self {
        Self { size_in_pixels: target.size().into(), pixels_per_point: target.pixels_per_point }
    }
}

pub struct Painter {
    gpu: Gpu,
    /// The renderers of the map and for 3-D, each of which is made when it is first needed.
    map: Option<Renderer>,
    solid: Option<Solid>,
    format: wgpu::TextureFormat,
    smooths: bool,
    panels: egui_wgpu::Renderer,
    kept: Option<KeptFrame>,
}

impl Painter {
    /// `format` must not be sRGB, since colours are blended as they are stored. `smooths` multisamples edges in 3-D.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, smooths: bool) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let panels = egui_wgpu::Renderer::new(&gpu.device, format, options);
        Self { gpu: gpu.clone(), map: None, solid: None, format, smooths, panels, kept: None }
    }

    #[cfg(feature = "view")]
    pub fn show(&mut self, subject: &Subject) {
        self.map.iter_mut().for_each(|map| map.show(subject));
        self.solid = None;
    }

    /// Makes the renderers that the shot needs. This fails if the device has no room for the one for 3-D.
    pub fn prepare(&mut self, shot: Shot<'_>) -> Result<()> {
        if self.map.is_none() {
            self.map = Some(self.gpu.guarded(|| Ok(Renderer::new(&self.gpu, self.format, shot.subject)))?);
        }
        if shot.look.is_solid() && self.solid.is_none() {
            self.solid = Some(self.gpu.guarded(|| Solid::new(&self.gpu, self.format, self.smooths, shot))?);
        }
        Ok(())
    }

    /// Draws and submits a frame, once [`Self::prepare`] has been called for the shot. `output` is the text and the
    /// panels that egui's `context` has laid out around the shot. With no shot, they are all there is, and a target
    /// that can be copied to gets the last frame with only the changes drawn anew.
    pub fn paint(
        &mut self,
        target: &Target,
        shot: Option<Shot<'_>>,
        context: &egui::Context,
        mut output: egui::FullOutput,
    ) {
        let Gpu { device, queue, .. } = &self.gpu;
        let mut kept = self.kept.take().filter(|kept| kept.fits(target));
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| self.panels.update_texture(device, queue, id, change));
            // A patch of the font's texture only adds glyphs, and egui replaces all of it once it is nearly full.
            if id != egui::TextureId::default() || changes.iter().any(|change| change.is_whole()) {
                kept = None;
            }
        }
        let (meshes, screen) = (context.tessellate(output.shapes, target.pixels_per_point), target.into());
        let mut encoder = self.gpu.encoder();
        let before = self.panels.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        if shot.is_none() && target.view.texture().usage().contains(wgpu::TextureUsages::COPY_DST) {
            let kept = self.kept.insert(kept.unwrap_or_else(|| KeptFrame::like(&self.gpu, target)));
            kept.draw(&mut encoder, target, &self.panels, meshes);
        } else {
            let mut pass = match (shot, &mut self.solid, &self.map) {
                (Some(shot), Some(solid), _) if shot.look.is_solid() => solid.draw(&mut encoder, target, shot),
                (Some(shot), _, Some(map)) => map.draw(&mut encoder, target, shot),
                _ => renderer::clear(&mut encoder, target),
            };
            self.panels.render(&mut pass, &meshes, &screen);
        }
        queue.submit(before.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.drain().for_each(|id| self.panels.free_texture(&id));
    }
}
