//! A window's surface, which may go stale or be lost at any time. The run does not depend on it.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture as Current;
use wgpu::TextureFormat::{Bgra8Unorm, Rgba8Unorm};
use winit::window::Window;

use crate::error::{Error, Result};
use crate::gpu::Gpu;

pub struct Screen {
    pub window: Arc<Window>,
    pub format: wgpu::TextureFormat,
    pub is_hidden: bool,
    usage: wgpu::TextureUsages,
    gpu: Gpu,
    surface: Option<wgpu::Surface<'static>>,
    /// The size in pixels that the surface was last configured for. `None` if it must be configured again.
    configured: Option<[u32; 2]>,
}

impl Screen {
    pub fn new(gpu: &Gpu, window: Window) -> Result<Self> {
        let window = Arc::new(window);
        let (surface, adapter) = create_surface(gpu, &window)?;
        let wgpu::SurfaceCapabilities { formats, usages, .. } = surface.get_capabilities(adapter);
        let format = formats.into_iter().find(|format| matches!(format, Bgra8Unorm | Rgba8Unorm));
        let format = format.ok_or_else(|| cannot_draw(gpu, "it does not drive this display"))?;
        // Only a software adapter gains from the painter's copying a kept frame to the surface.
        let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        usage.set(wgpu::TextureUsages::COPY_DST, gpu.is_software() && usages.contains(wgpu::TextureUsages::COPY_DST));
        let mut screen = Self {
            window,
            format,
            is_hidden: false,
            usage,
            gpu: gpu.clone(),
            surface: Some(surface),
            configured: None,
        };
        screen.refresh()?;
        Ok(screen)
    }

    /// The size that the surface should have, in pixels. `None` while nothing of the window can be seen.
    fn size(&self) -> Option<[u32; 2]> {
        let (size, limit) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let is_seen = !self.is_hidden && self.window.is_minimized() != Some(true) && size.width > 0 && size.height > 0;
        is_seen.then(|| [size.width.min(limit), size.height.min(limit)])
    }

    pub fn lose(&mut self) {
        (self.surface, self.configured) = (None, None);
    }

    /// Makes the surface fit the window, and returns whether there is one to draw on.
    /// wgpu refuses this while another thread submits work, so an error is a reason to try again.
    pub fn refresh(&mut self) -> Result<bool> {
        let Some(size) = self.size() else { return Ok(false) };
        if self.configured != Some(size) {
            self.configured = None;
            let surface =
                self.surface.take().map_or_else(|| create_surface(&self.gpu, &self.window).map(|made| made.0), Ok)?;
            let configuration = wgpu::SurfaceConfiguration {
                usage: self.usage,
                format: self.format,
                color_space: Default::default(),
                width: size[0],
                height: size[1],
                present_mode: wgpu::PresentMode::AutoVsync,
                desired_maximum_frame_latency: 1,
                alpha_mode: wgpu::CompositeAlphaMode::Auto,
                view_formats: Vec::new(),
            };
            self.gpu.attempt(|| surface.configure(&self.gpu.device, &configuration))?;
            (self.surface, self.configured) = (Some(surface), Some(size));
        }
        Ok(true)
    }

    /// The texture for the next frame, if there is one now.
    pub fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        self.refresh().ok().filter(|&is_seen| is_seen)?;
        let surface = self.surface.as_ref()?;
        match self.gpu.guarded(|| Ok(surface.get_current_texture())) {
            Ok(Current::Success(frame)) => return Some(frame),
            Ok(Current::Suboptimal(frame)) => {
                self.configured = None;
                return Some(frame);
            }
            Ok(Current::Timeout | Current::Occluded) => {}
            Ok(Current::Outdated) => self.configured = None,
            Ok(Current::Lost | Current::Validation) | Err(_) => self.lose(),
        }
        None
    }

    pub fn present(&mut self, frame: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        if self.gpu.attempt(|| self.gpu.queue.present(frame)).is_err() {
            self.lose();
        }
    }
}

fn create_surface<'a>(gpu: &'a Gpu, window: &Arc<Window>) -> Result<(wgpu::Surface<'static>, &'a wgpu::Adapter)> {
    let (instance, adapter) = gpu.origin.as_ref().ok_or_else(|| cannot_draw(gpu, "Throng did not open it"))?;
    Ok((instance.create_surface(window.clone()).map_err(|cause| cannot_draw(gpu, cause))?, adapter))
}

fn cannot_draw(gpu: &Gpu, cause: impl std::fmt::Display) -> Error {
    let remedy = "choose another of `throng devices` with --device, or write a file with `throng render`";
    Error::Device { message: format!("{} cannot draw into a window: {cause}\n  {remedy}", gpu.name()) }
}
