//! The view in 3-D: the stacked floors and walking bodies, in the light of one sun.

mod architecture;
mod crowd;
mod faces;
mod optics;
mod pipelines;
mod stands;

use glam::{DVec2, Vec3Swizzles};
use wgpu::{BindingResource, RenderPass, RenderPipeline};

use self::crowd::Crowd;
use self::faces::{Corner, Faces};
use self::optics::{Optics, SHADOW_SIDE};
use self::pipelines::{Canvas, Coat, begin};
use super::{FIGURES, FOOTPRINTS, Heat, LENS, Lens, map_source};
use crate::error::Result;
use crate::geometry::Rectangle;
use crate::gpu::{Gpu, Shader, UniformTable, bind_numbered};
use crate::report::fixtures::Kind;
use crate::view::camera::Camera;
use crate::view::eye::Eye;
use crate::view::figure::TRAIL_SAMPLES;
use crate::view::look::Overlay;
use crate::view::painter::{Shot, Target};
use crate::view::sketch::Sketch;
use crate::view::{bodies, palette};

/// This constant and the next two are `@binding` numbers in the shaders of the view in 3-D.
const OPTICS: u32 = 10;
const SHADOWS: u32 = 11;
const COMPARISON: u32 = 12;

type Bindings<'a> = [(u32, BindingResource<'a>)];

pub struct Solid {
    gpu: Gpu,
    canvas: Canvas,
    /// The depth texture and, with multisampling, the colour texture. Both have the last frame's size.
    attachments: (wgpu::TextureView, Option<wgpu::TextureView>),
    shadow_map: (wgpu::TextureView, wgpu::Sampler),
    lens: UniformTable<Lens>,
    optics: UniformTable<Optics>,
    heat: Heat,
    crowd: Crowd,
    architecture: Uploaded,
    markings: Sketch,
    faces: RenderPipeline,
    faces_with_heat: RenderPipeline,
    shadows: RenderPipeline,
    marks: RenderPipeline,
    trails: RenderPipeline,
}

struct Uploaded {
    corners: wgpu::Buffer,
    count: u32,
}

impl Uploaded {
    fn new(gpu: &Gpu, faces: &Faces) -> Self {
        Self {
            corners: gpu.upload("faces", &faces.corners, wgpu::BufferUsages::VERTEX),
            count: faces.corners.len() as u32,
        }
    }

    fn draw(&self, pass: &mut RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.corners.slice(..));
        pass.draw(0..self.count, 0..1);
    }
}

fn use_pipeline(gpu: &Gpu, pass: &mut RenderPass<'_>, pipeline: &RenderPipeline, bindings: &[&Bindings<'_>]) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &bind_numbered(gpu, &pipeline.get_bind_group_layout(0), bindings.concat()), &[]);
}

impl Solid {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, smooths: bool, shot: Shot<'_>) -> Result<Self> {
        let source = map_source()
            .file("view/solid/architecture")
            .file("view/solid/choose")
            .file("view/solid/bodies")
            .with(bodies::declarations())
            .with(Optics::declarations())
            .text(faces::wgsl())
            .text(crowd::wgsl());
        let (shader, canvas) =
            (Shader::new(gpu, "solid", source), Canvas { format, samples: if smooths { 4 } else { 1 } });
        let architecture = architecture::raise(shot.subject);
        let (words, most) =
            (architecture.corners.len() * size_of::<Corner>() / 4, gpu.device.limits().max_buffer_size / 4);
        gpu.check_size(&shot.subject.place(), "walls in 3-D", words, most as usize)?;
        let of_faces = |vertex, coat| canvas.pipeline(gpu, &shader, vertex, coat, &[faces::LAYOUT]);
        Ok(Self {
            gpu: gpu.clone(),
            attachments: canvas.attachments(gpu, glam::UVec2::ONE),
            shadow_map: pipelines::shadow_map(gpu, SHADOW_SIDE),
            lens: UniformTable::new(gpu, 1),
            optics: UniformTable::new(gpu, 1),
            heat: Heat::new(gpu, &Shader::new(gpu, "map", map_source())),
            crowd: Crowd::new(gpu, &shader, &canvas, shot)?,
            architecture: Uploaded::new(gpu, &architecture),
            markings: Sketch::of_markings(shot.subject, |kind| kind != Kind::Stairs),
            faces: of_faces("face_corner", Coat::Opaque("face")),
            faces_with_heat: of_faces("face_corner", Coat::Opaque("face_with_heat")),
            shadows: of_faces("face_shadow", Coat::Shadow),
            marks: of_faces("face_corner", Coat::Glaze("marking")),
            trails: canvas.pipeline(gpu, &shader, "ribbon_corner", Coat::Glaze("ribbon"), &[]),
            canvas,
        })
    }

    /// Clears the target and draws the scene. The render pass that it returns is for egui's text.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target, shot: Shot<'_>) -> RenderPass<'static> {
        let (gpu, moment, eye) = (&self.gpu, shot.moment, Eye::of(shot));
        let lens = Lens::new(overlaid(shot, &eye, 4000.0), target);
        self.lens.write(gpu, &[lens]);
        self.optics.write(gpu, &[Optics::new(shot, &eye, target.pixels_per_point, self.crowd.room)]);
        let uniforms = [(LENS, self.lens.resource()), (OPTICS, self.optics.resource())];
        if lens.heat_opacity > 0.0 {
            let bindings = [uniforms[0].clone(), (FIGURES, moment.figures.as_entire_binding())];
            self.heat.make(gpu, encoder, &lens, bindings, moment.figure_count);
        }
        self.crowd.pose(encoder, moment, eye.focus.xy(), &uniforms);

        let mut pass = begin(encoder, None, Some(&self.shadow_map.0));
        use_pipeline(gpu, &mut pass, &self.shadows, &[&uniforms[1..]]);
        self.architecture.draw(&mut pass);
        self.crowd.cast_shadows(&mut pass, &uniforms[1..]);
        drop(pass);

        if self.attachments.0.texture().size() != target.view.texture().size() {
            self.attachments = self.canvas.attachments(gpu, target.size());
        }
        let [r, g, b, a] = palette::SKY.to_normalized_gamma_f32().map(f64::from);
        let onto = |view, resolve_target, load| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
        };
        let ((depth, samples), sky) = (&self.attachments, wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }));
        let colour = onto(samples.as_ref().unwrap_or(&target.view), samples.as_ref().map(|_| &target.view), sky);
        let mut pass = begin(encoder, Some(colour), Some(depth));
        let [corner, size] = target.pixels_of(eye.rect).map(|pixels| pixels.as_vec2());
        if size.min_element() > 0.0 {
            pass.set_viewport(corner.x, corner.y, size.x, size.y, 0.0, 1.0);
            self.draw_opaque(&mut pass, &uniforms, lens.heat_opacity > 0.0);
            self.draw_marks(&mut pass, &uniforms, shot, &eye);
        }
        drop(pass);
        begin(encoder, Some(onto(&target.view, None, wgpu::LoadOp::Load)), None)
    }

    fn draw_opaque(&self, pass: &mut RenderPass<'_>, uniforms: &Bindings<'_>, has_heat: bool) {
        let light = [
            (SHADOWS, BindingResource::TextureView(&self.shadow_map.0)),
            (COMPARISON, BindingResource::Sampler(&self.shadow_map.1)),
        ];
        self.crowd.draw(pass, &uniforms[1..], &light);
        if has_heat {
            use_pipeline(&self.gpu, pass, &self.faces_with_heat, &[uniforms, &light, &self.heat.bindings()]);
        } else {
            use_pipeline(&self.gpu, pass, &self.faces, &[uniforms, &light]);
        }
        self.architecture.draw(pass);
    }

    fn draw_marks(&self, pass: &mut RenderPass<'_>, uniforms: &Bindings<'_>, shot: Shot<'_>, eye: &Eye) {
        let (mut marks, moment) = (Faces::default(), shot.moment);
        let point_m = (eye.distance_m() / eye.focal_points).max(0.025);
        for sketch in [&self.markings, &Sketch::of_moment(overlaid(shot, eye, 1000.0))] {
            marks.mark(shot.subject.site(), sketch, point_m);
        }
        use_pipeline(&self.gpu, pass, &self.marks, &[uniforms]);
        Uploaded::new(&self.gpu, &marks).draw(pass);
        if shot.look.has(Overlay::Trails) {
            let people =
                [(FIGURES, moment.figures.as_entire_binding()), (FOOTPRINTS, moment.footprints.as_entire_binding())];
            use_pipeline(&self.gpu, pass, &self.trails, &[uniforms, &people, &self.crowd.bodies.site_table.bindings()]);
            pass.draw(0..6 * TRAIL_SAMPLES * moment.trails.count, 0..1);
        }
        self.crowd.darken_ground(pass, &uniforms[1..]);
    }
}

/// The same shot with a camera that looks straight down on a square `points` screen points wide. The overlays that lie
/// on the ground in 3-D are made for that camera.
fn overlaid<'a>(shot: Shot<'a>, eye: &Eye, points: f32) -> Shot<'a> {
    let site = shot.subject.site();
    let near = Rectangle::around([eye.focus.xy()]).grown((4.0 * eye.distance_m()).max(60.0));
    let within = Rectangle { min: near.min.max(site.bounds.min), max: near.max.min(site.bounds.max) };
    let area = if site.has_several_floors() || within.size().cmple(DVec2::ONE).any() { site.bounds } else { within };
    let camera = Camera::fitting(area, egui::Rect::from_min_size(egui::Pos2::ZERO, egui::Vec2::splat(points)));
    Shot { camera: Camera { chase: shot.camera.chase, ..camera }, ..shot }
}
