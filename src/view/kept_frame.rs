//! The last frame, of which only the parts that change are drawn again. A software adapter takes tens of milliseconds
//! to fill a window, and about one to copy it.

use egui::epaint::{Primitive, Vertex};
use egui::{ClippedPrimitive, Mesh, Rect};
use egui_wgpu::ScreenDescriptor;
use glam::UVec2;
use wgpu::TextureUsages;

use super::painter::Target;
use super::renderer;
use crate::gpu::Gpu;

pub struct KeptFrame {
    picture: wgpu::TextureView,
    /// Where patches are drawn. A pass can clear only a whole texture, which is far quicker than to paint over a part.
    scratch: Target,
    /// What the picture shows. `None` until it has been drawn.
    meshes: Option<Vec<ClippedPrimitive>>,
}

impl KeptFrame {
    pub fn like(gpu: &Gpu, target: &Target) -> Self {
        let texture = |label, usage| {
            gpu.texture(label, target.size().into(), target.view.texture().format(), TextureUsages::COPY_SRC | usage)
        };
        let view = texture("patches", TextureUsages::RENDER_ATTACHMENT);
        Self {
            // A texture that can only be copied has no view.
            picture: texture("kept frame", TextureUsages::COPY_DST | TextureUsages::RENDER_ATTACHMENT),
            scratch: Target { view, pixels_per_point: target.pixels_per_point },
            meshes: None,
        }
    }

    pub fn fits(&self, target: &Target) -> bool {
        self.scratch.size() == target.size() && self.scratch.pixels_per_point == target.pixels_per_point
    }

    /// Makes the picture show `meshes`, which `panels` has in its buffers, and copies it to the target.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &Target,
        panels: &egui_wgpu::Renderer,
        mut meshes: Vec<ClippedPrimitive>,
    ) {
        let screen = ScreenDescriptor::from(target);
        let changed = self.meshes.as_ref().map_or(vec![Rect::EVERYTHING], |old| changed_areas(old, &meshes));
        let patches = patches(changed, target);
        let clips = Vec::from_iter(meshes.iter().map(|mesh| mesh.clip_rect));
        let mut pass = renderer::clear(encoder, &self.scratch);
        for &patch in &patches {
            meshes.iter_mut().zip(&clips).for_each(|(mesh, clip)| mesh.clip_rect = clip.intersect(patch));
            panels.render(&mut pass, &meshes, &screen);
        }
        drop(pass);
        for patch in patches {
            copy(encoder, &self.scratch.view, &self.picture, target.pixels_of(patch));
        }
        copy(encoder, &self.picture, &target.view, [UVec2::ZERO, target.size()]);
        meshes.iter_mut().zip(clips).for_each(|(mesh, clip)| mesh.clip_rect = clip);
        self.meshes = Some(meshes);
    }
}

fn copy(encoder: &mut wgpu::CommandEncoder, from: &wgpu::TextureView, to: &wgpu::TextureView, area: [UVec2; 2]) {
    let [corner, size] = area;
    let origin = wgpu::Origin3d { x: corner.x, y: corner.y, z: 0 };
    let [from, to] = [from, to].map(|view| wgpu::TexelCopyTextureInfo { origin, ..view.texture().as_image_copy() });
    encoder.copy_texture_to_texture(
        from,
        to,
        wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
    );
}

/// What is left of two lists without the items that both start or end with.
fn middles<'a, T>(old: &'a [T], new: &'a [T], is_same: impl Fn(&T, &T) -> bool) -> [&'a [T]; 2] {
    let start = old.iter().zip(new).take_while(|(old, new)| is_same(old, new)).count();
    let [old, new] = [&old[start..], &new[start..]];
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| is_same(old, new)).count();
    [old, new].map(|items| &items[..items.len() - end])
}

fn mesh_of(clipped: &ClippedPrimitive) -> Option<&Mesh> {
    match &clipped.primitive {
        Primitive::Mesh(mesh) => Some(mesh),
        Primitive::Callback(_) | Primitive::Clear(_) => None,
    }
}

/// Rectangles outside which two frames have the same triangles in the same order, and so the same pixels.
fn changed_areas(old: &[ClippedPrimitive], new: &[ClippedPrimitive]) -> Vec<Rect> {
    let is_same = |old: &ClippedPrimitive, new: &ClippedPrimitive| {
        old.clip_rect == new.clip_rect && mesh_of(old).is_some() && mesh_of(old) == mesh_of(new)
    };
    // A clip is rounded to whole pixels, so it may let through a triangle that lies just outside it.
    let within = |clip: Rect, bounds: Rect| clip.intersect(bounds.expand(1.0));
    let whole =
        |one: &ClippedPrimitive| within(one.clip_rect, mesh_of(one).map_or(Rect::EVERYTHING, Mesh::calc_bounds));
    let [old, new] = middles(old, new, is_same);
    let paired = old.iter().zip(new).flat_map(|(old, new)| match mesh_of(old).zip(mesh_of(new)) {
        Some((was, is)) if old.clip_rect == new.clip_rect && was.texture_id == is.texture_id => {
            vec![within(new.clip_rect, changed_triangles(was, is))]
        }
        _ => vec![whole(old), whole(new)],
    });
    paired.chain(old.iter().skip(new.len()).chain(new.iter().skip(old.len())).map(whole)).collect()
}

/// The bounds of the triangles in which two meshes differ.
fn changed_triangles(old: &Mesh, new: &Mesh) -> Rect {
    let corners = |mesh: &Mesh, triangle: &[u32; 3]| -> [Vertex; 3] { triangle.map(|at| mesh.vertices[at as usize]) };
    let is_same = |was: &[u32; 3], is: &[u32; 3]| corners(old, was) == corners(new, is);
    let changed = middles(old.indices.as_chunks().0, new.indices.as_chunks().0, is_same);
    let mut bounds = Rect::NOTHING;
    for (mesh, triangles) in [old, new].into_iter().zip(changed) {
        triangles.as_flattened().iter().for_each(|&at| bounds.extend_with(mesh.vertices[at as usize].pos));
    }
    bounds
}

/// Rectangles of whole pixels that cover the areas. They do not overlap, or what is translucent would be drawn twice.
fn patches(areas: Vec<Rect>, target: &Target) -> Vec<Rect> {
    let (scale, size) = (target.pixels_per_point, target.size().as_vec2());
    let screen = Rect::from_x_y_ranges(0.0..=size.x, 0.0..=size.y);
    let mut patches: Vec<Rect> = Vec::new();
    for area in areas.into_iter().map(|area| (area * scale).intersect(screen)).filter(Rect::is_positive) {
        let mut patch = Rect::from_min_max(area.min.floor(), area.max.ceil());
        while let Some(at) = patches.iter().position(|other| other.intersect(patch).is_positive()) {
            patch |= patches.swap_remove(at);
        }
        patches.push(patch);
    }
    patches.into_iter().map(|patch| patch / scale).collect()
}

#[cfg(test)]
mod tests {
    use egui::{Align2, Color32, ColorImage, Context, FontId, Pos2, RawInput, TextureHandle, Vec2, pos2};

    use super::*;
    use crate::random::{Purpose, Random};
    use crate::view::painter::Painter;
    use crate::view::theme;

    const SIZE: [u32; 2] = [160, 120];
    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// A translucent shape, a text or a picture, within one of a few clips that overlap.
    struct Thing {
        kind: u32,
        at: Pos2,
        size: f32,
        clip: Rect,
        colour: Color32,
    }

    impl Thing {
        fn any(draw: &mut impl FnMut(u32) -> u32) -> Self {
            let clip = Rect::from_min_size(pos2(20.3, 11.5) * draw(3) as f32, Vec2::splat(90.4));
            let colour = Color32::from_rgba_unmultiplied(draw(256) as u8, draw(256) as u8, 90, 130);
            let at = pos2(draw(1400) as f32, draw(1100) as f32) / 9.7;
            Self { kind: draw(4), at, size: 1.0 + draw(40) as f32, clip, colour }
        }
    }

    fn lay_out(context: &Context, things: &[Thing], picture: &TextureHandle, scale: f32) -> egui::FullOutput {
        let mut input = RawInput::default();
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(scale);
        context.run_ui(input, |ui| {
            for &Thing { kind, at, size, clip, colour } in things {
                let (painter, square) = (ui.painter_at(clip), Rect::from_min_size(at, Vec2::splat(size)));
                match kind {
                    0 => _ = painter.circle_filled(at, size, colour),
                    1 => _ = painter.line_segment([square.min, square.max], (2.5, colour)),
                    2 => _ = painter.text(at, Align2::LEFT_TOP, size, FontId::proportional(size), colour),
                    _ => _ = painter.image(picture.id(), square, Rect::from_min_size(Pos2::ZERO, Vec2::ONE), colour),
                }
            }
        })
    }

    #[test]
    fn a_frame_that_is_drawn_in_patches_has_the_pixels_of_one_that_is_drawn_whole() {
        let gpu = &Gpu::new().unwrap();
        let mut random = Random::new(1, 0, Purpose::Shader);
        let mut draw = |count: u32| random.below(count as usize) as u32;
        let mut windows = [TextureUsages::empty(), TextureUsages::COPY_DST].map(|usage| {
            let view =
                gpu.texture("", SIZE, FORMAT, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC | usage);
            (Painter::new(gpu, FORMAT, false), view)
        });
        let (context, filled) = (theme::context(), |colour| ColorImage::filled([2, 2], colour));
        let mut picture = context.load_texture("", filled(Color32::WHITE), Default::default());
        let mut things = Vec::from_iter((0..12).map(|_| Thing::any(&mut draw)));
        for frame in 0..150 {
            let (scale, at) = (if frame < 75 { 1.0 } else { 1.25 }, draw(things.len() as u32) as usize);
            match draw(7) {
                0 | 1 => things.insert(at, Thing::any(&mut draw)),
                2 if things.len() > 1 => _ = things.remove(at),
                3 => things.swap(0, at),
                4 => things[at].clip = Thing::any(&mut draw).clip,
                5 => picture.set(filled(Thing::any(&mut draw).colour), Default::default()),
                _ => things[at].at.x += 0.4,
            }
            let shown = if frame % 40 == 39 { &[] } else { &things[..] };
            let mut output = lay_out(&context, shown, &picture, scale);
            let [whole, patched] = windows.each_mut().map(|(painter, view)| {
                let target = Target { view: view.clone(), pixels_per_point: scale };
                gpu.attempt(|| painter.paint(&target, None, &context, output.clone())).unwrap();
                gpu.read_pixels(view.texture()).unwrap()
            });
            output.textures_delta.clear();
            assert!(whole == patched, "frame {frame}");
        }
    }

    #[test]
    fn only_where_a_thing_was_and_is_counts_as_changed() {
        let frame = |x: f32| {
            let mut mesh = Mesh::default();
            for (at, size) in [(0.0, 100.0), (x, 5.0), (60.0, 30.0)] {
                mesh.add_colored_rect(Rect::from_min_size(pos2(at, 10.0), Vec2::splat(size)), Color32::RED);
            }
            [ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive: Primitive::Mesh(mesh) }]
        };
        assert_eq!(changed_areas(&frame(20.0), &frame(20.0)), []);
        assert_eq!(changed_areas(&frame(20.0), &frame(23.0)), [Rect::from_x_y_ranges(19.0..=29.0, 9.0..=16.0)]);
    }
}
