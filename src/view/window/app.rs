//! The event loop: input and the worker's news in, frames out.

use std::time::{Duration, Instant};

use egui::{Event, Key};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

use super::desk::Desk;
use super::screen::Screen;
use super::thread::News;
use super::{LEAST_SIZE, SIZE, no_display};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::view::look::Viewpoint;
use crate::view::painter::{Painter, Target};
use crate::view::theme;

/// A frame that found no surface is tried again after this long.
const RETRY: Duration = Duration::from_millis(100);

pub struct App {
    gpu: Gpu,
    pub desk: Desk,
    shown: Option<Shown>,
    redraw_at: Option<Instant>,
    /// Whether the event loop must poll for input before it sends the worker another request. It is set when a frame is
    /// drawn for the worker's reply.
    yields_to_input: bool,
    /// The error that closed the window, if any.
    pub outcome: Result<()>,
}

/// The state that exists only once the window is open.
struct Shown {
    screen: Screen,
    painter: Painter,
    input: egui_winit::State,
    title: String,
}

/// How many of the waiting events go into one frame of the editor: those up to the first that may change what the next
/// mean. egui takes one click in a frame, so on a slow adapter a quick user would otherwise lose some.
fn events_of_one_frame(events: &[Event]) -> usize {
    let is_command = |event: &Event| matches!(event, Event::Key { modifiers, .. } if modifiers.command);
    let ends_frame = |event: &Event| match event {
        Event::PointerButton { pressed, .. } => !pressed,
        Event::Key { key, .. } => is_command(event) || matches!(key, Key::Enter | Key::Escape | Key::Tab),
        _ => false,
    };
    // A command may open a dialog, which must not get the letters that were typed before it.
    let end = |last: usize| if last > 0 && is_command(&events[last]) { last } else { last + 1 };
    events.iter().position(ends_frame).map_or(events.len(), end)
}

impl App {
    pub fn new(gpu: &Gpu, desk: Desk) -> Self {
        Self { gpu: gpu.clone(), desk, shown: None, redraw_at: None, yields_to_input: false, outcome: Ok(()) }
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<Shown> {
        let ([size, least], title) =
            ([SIZE, LEAST_SIZE].map(|size| LogicalSize::new(size.x, size.y)), self.desk.title());
        let attributes =
            Window::default_attributes().with_title(&title).with_inner_size(size).with_min_inner_size(least);
        let screen = Screen::new(&self.gpu, event_loop.create_window(attributes).map_err(no_display)?)?;
        let painter = self.gpu.guarded(|| Ok(Painter::new(&self.gpu, screen.format, !self.gpu.is_software())))?;
        let (scale, largest) =
            (screen.window.scale_factor() as f32, self.gpu.device.limits().max_texture_dimension_2d.min(4096));
        let input = egui_winit::State::new(
            theme::context(),
            egui::ViewportId::ROOT,
            &screen.window,
            Some(scale),
            None,
            Some(largest as usize),
        );
        Ok(Shown { screen, painter, input, title })
    }

    fn draw(&mut self) -> Result<()> {
        let Some(Shown { screen, painter, input, title }) = &mut self.shown else { return Ok(()) };
        let Some(frame) = screen.acquire() else {
            self.redraw_at = Some(Instant::now() + RETRY);
            return Ok(());
        };
        let (context, mut taken) = (input.egui_ctx().clone(), input.take_egui_input(&screen.window));
        if self.desk.editor().is_some() {
            input.egui_input_mut().events = taken.events.split_off(events_of_one_frame(&taken.events));
        }
        let mut output = context.run_ui(taken, |ui| {
            self.desk.editor().into_iter().for_each(|editor| editor.lay_out(ui));
            self.desk.session().into_iter().for_each(|session| session.lay_out(ui));
        });
        input.handle_platform_output(&screen.window, std::mem::take(&mut output.platform_output));
        let delay = output.viewport_output[&egui::ViewportId::ROOT].repaint_delay;
        self.redraw_at =
            Instant::now().checked_add(if input.egui_input().events.is_empty() { delay } else { Duration::ZERO });
        if std::mem::replace(title, self.desk.title()) != *title {
            screen.window.set_title(title);
        }
        let mut session = self.desk.session();
        if let Some(session) = &mut session
            && let Err(error) = painter.prepare(session.shot())
        {
            if !session.look.is_solid() {
                return Err(error);
            }
            session.look_from(Viewpoint::Map);
            session.refusal = Some(("This cannot be shown in 3-D.", error.to_string()));
            screen.window.request_redraw();
        }
        let target =
            Target { view: frame.texture.create_view(&Default::default()), pixels_per_point: output.pixels_per_point };
        self.gpu
            .attempt(|| painter.paint(&target, session.as_ref().map(|session| session.shot()), &context, output))?;
        screen.present(frame);
        Ok(())
    }

    fn end_on_error(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        if outcome.is_err() {
            self.outcome = outcome;
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<News> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.shown.is_none() {
            let outcome = self.open(event_loop).map(|shown| self.shown = Some(shown));
            self.end_on_error(event_loop, outcome);
        }
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.shown.iter_mut().for_each(|shown| shown.screen.lose());
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, news: News) {
        let new = self.desk.receive(news);
        let Some(Shown { screen, painter, .. }) = &mut self.shown else { return };
        // The worker is idle now, so resizing the surface is sure to succeed. If it fails anyway, drawing tries again.
        screen.refresh().ok();
        screen.window.request_redraw();
        self.yields_to_input = true;
        if let Some(subject) = new {
            let outcome = self.gpu.attempt(|| painter.show(subject));
            self.end_on_error(event_loop, outcome);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(Shown { screen, input, .. }) = &mut self.shown else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let outcome = self.draw();
                return self.end_on_error(event_loop, outcome);
            }
            WindowEvent::CloseRequested if !self.desk.close() => return screen.window.request_redraw(),
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::Occluded(is_hidden) => screen.is_hidden = is_hidden,
            // A key release does nothing, and drawing a frame for it would hold up the next key press.
            WindowEvent::KeyboardInput { ref event, .. } if !event.state.is_pressed() => return,
            // F12 lets tests simulate a lost surface, since no test can make a driver lose one.
            #[cfg(feature = "probe")]
            WindowEvent::KeyboardInput { ref event, .. } if event.logical_key == winit::keyboard::NamedKey::F12 => {
                screen.lose()
            }
            _ => {}
        }
        let waiting = input.egui_input().events.len();
        if input.on_window_event(&screen.window, &event).repaint {
            screen.window.request_redraw();
        }
        // egui drops Ctrl+V while the system's clipboard is empty, as it still is if the copy waits for the next frame.
        if let WindowEvent::KeyboardInput { event, .. } = &event
            && event.logical_key.to_text().is_some_and(|text| text.eq_ignore_ascii_case("v"))
            && input.egui_input().events.len() == waiting
        {
            input.egui_input_mut().events.push(Event::Paste(String::new()));
        }
        if let Some(session) = self.desk.session().filter(|_| !input.egui_ctx().text_edit_focused()) {
            session.take_keys(&mut input.egui_input_mut().events);
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(Shown { screen, .. }) = &self.shown else { return };
        // Input that came while the worker's last reply was being drawn is handled first, before another request queues
        // simulation steps ahead of it.
        if std::mem::take(&mut self.yields_to_input) {
            return event_loop.set_control_flow(ControlFlow::Poll);
        }
        let turn = self.desk.turn();
        let is_stale = self.redraw_at.take_if(|at| *at <= Instant::now()).is_some() || turn.is_stale;
        // While the worker is stepping, its reply will cause a redraw, and an extra one would take time
        // from the simulation.
        if is_stale && !self.desk.session().is_some_and(|session| session.is_stepping()) {
            screen.window.request_redraw();
        }
        if turn.closes {
            event_loop.exit();
        }
        let wake_at = self.desk.next_turn();
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.redraw_at.map_or(wake_at, |at| at.min(wake_at))));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}
