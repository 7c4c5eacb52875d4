//! The map: ground, walls and people, drawn from buffers on the device.
//!
//! Edges are smoothed in the shaders, since multisampling is slow on a software adapter.

mod heat;
mod lens;
mod solid;

use self::heat::Heat;
use self::lens::Lens;
pub use self::solid::Solid;
use super::figure::{self, TRAIL_SAMPLES};
use super::look::{Colouring, Overlay};
use super::painter::{Shot, Target};
use super::palette;
use super::sketch::Sketch;
use super::subject::Subject;
use crate::gpu::{Gpu, Shader, Source, UniformTable, bind_numbered};

/// This constant and the next three are `@binding` numbers in the map's shaders.
const LENS: u32 = 0;
const MARKS: u32 = 1;
const FIGURES: u32 = 2;
const FOOTPRINTS: u32 = 3;

pub struct Renderer {
    gpu: Gpu,
    lens: UniformTable<Lens>,
    heat: Heat,
    ground_by_density: wgpu::RenderPipeline,
    ground_by_level: wgpu::RenderPipeline,
    fills: wgpu::RenderPipeline,
    strokes: wgpu::RenderPipeline,
    trails: wgpu::RenderPipeline,
    discs: wgpu::RenderPipeline,
    plan: Uploaded,
}

/// A `Sketch` on the device, in one buffer: its filled triangles, its strokes, and then its dots.
struct Uploaded {
    marks: wgpu::Buffer,
    fills: u32,
    strokes: u32,
    dots: u32,
}

impl Uploaded {
    fn new(gpu: &Gpu, sketch: &Sketch) -> Self {
        let marks = [&sketch.fills[..], &sketch.strokes, &sketch.dots].concat();
        Self {
            marks: gpu.upload("marks", &marks, wgpu::BufferUsages::STORAGE),
            fills: sketch.fills.len() as u32,
            strokes: sketch.strokes.len() as u32,
            dots: sketch.dots.len() as u32,
        }
    }

    fn fill_vertices(&self) -> std::ops::Range<u32> {
        0..3 * self.fills
    }

    fn stroke_vertices(&self) -> std::ops::Range<u32> {
        3 * self.fills..3 * (self.fills + self.strokes)
    }

    fn dot_vertices(&self) -> std::ops::Range<u32> {
        self.stroke_vertices().end..self.stroke_vertices().end + 3 * self.dots
    }
}

/// The WGSL source of the map's shaders, which the view in 3-D extends.
fn map_source() -> Source {
    let name =
        |source: Source, &by: &Colouring| source.constant(&format!("BY_{}", by.name().to_uppercase()), by as u32);
    let files = Source::of("view/marks").file("view/people").file("view/heat");
    let source =
        files.constant("HEAT_SIDE", heat::SIDE).shared::<Lens>().with(figure::constants()).text(palette::wgsl());
    Colouring::ALL.iter().fold(source, name)
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, subject: &Subject) -> Self {
        let shader = Shader::new(gpu, "map", map_source());
        let blended = |vertex, fragment| shader.drawing(gpu, [vertex, fragment], format, true);
        Self {
            gpu: gpu.clone(),
            lens: UniformTable::new(gpu, 1),
            heat: Heat::new(gpu, &shader),
            ground_by_density: shader.drawing(gpu, ["fill_corner", "ground_by_density"], format, false),
            ground_by_level: shader.drawing(gpu, ["fill_corner", "ground_by_level"], format, false),
            fills: blended("fill_corner", "fill"),
            strokes: blended("stroke_corner", "stroke"),
            trails: blended("trail_corner", "stroke"),
            discs: blended("disc_corner", "disc"),
            plan: Uploaded::new(gpu, &Sketch::of_plan(subject)),
        }
    }

    #[cfg(feature = "view")]
    pub fn show(&mut self, subject: &Subject) {
        self.plan = Uploaded::new(&self.gpu, &Sketch::of_plan(subject));
    }

    /// Clears the target and draws the map. The render pass is returned open, for egui's text.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        shot: Shot<'_>,
    ) -> wgpu::RenderPass<'static> {
        let (gpu, moment, lens) = (&self.gpu, shot.moment, Lens::new(shot, target));
        self.lens.write(gpu, &[lens]);
        let uniform = (LENS, self.lens.resource());
        let figures = (FIGURES, moment.figures.as_entire_binding());
        if lens.heat_opacity > 0.0 {
            self.heat.make(gpu, encoder, &lens, [uniform.clone(), figures.clone()], moment.figure_count);
        }

        let (mut pass, [corner, size]) = (clear(encoder, target), target.pixels_of(shot.camera.rect));
        pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
        let mut draw = |pipeline: &wgpu::RenderPipeline, bindings: &[(u32, wgpu::BindingResource<'_>)], vertices| {
            let bindings = [bindings, std::slice::from_ref(&uniform)].concat();
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bind_numbered(gpu, &pipeline.get_bind_group_layout(0), bindings), &[]);
            pass.draw(vertices, 0..1);
        };
        let sketch = Uploaded::new(gpu, &Sketch::of_moment(shot));
        let [of_plan, of_moment] = [&self.plan, &sketch].map(|sketch| [(MARKS, sketch.marks.as_entire_binding())]);
        if lens.heat_opacity > 0.0 {
            let ground =
                if shot.look.has(Overlay::LevelOfService) { &self.ground_by_level } else { &self.ground_by_density };
            draw(ground, &[&of_plan[..], &self.heat.bindings()].concat(), self.plan.fill_vertices());
        } else {
            draw(&self.fills, &of_plan, self.plan.fill_vertices());
        }
        draw(&self.fills, &of_moment, sketch.fill_vertices());
        if lens.people_opacity > 0.0 && shot.look.has(Overlay::Trails) {
            let bindings = [figures.clone(), (FOOTPRINTS, moment.footprints.as_entire_binding())];
            draw(&self.trails, &bindings, 0..3 * TRAIL_SAMPLES * moment.trails.count);
        }
        draw(&self.strokes, &of_plan, self.plan.stroke_vertices());
        draw(&self.strokes, &of_moment, sketch.stroke_vertices());
        if lens.people_opacity > 0.0 {
            draw(&self.discs, &[figures], 0..3 * moment.figure_count);
        }
        draw(&self.strokes, &of_moment, sketch.dot_vertices());
        pass
    }
}

/// Begins a render pass that clears the target.
pub fn clear(encoder: &mut wgpu::CommandEncoder, target: &Target) -> wgpu::RenderPass<'static> {
    let [r, g, b, a] = palette::OUTSIDE.to_normalized_gamma_f32().map(f64::from);
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.view,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }), store: wgpu::StoreOp::Store },
    };
    let descriptor = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
