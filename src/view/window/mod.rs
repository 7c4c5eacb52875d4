//! The window, which shows a run or the editor.

mod app;
mod controls;
mod desk;
mod pace;
mod panels;
mod report;
mod screen;
mod session;
mod sidebar;
#[cfg(test)]
mod tests;
mod thread;
mod timeline;
mod trial;
mod worker;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use winit::event_loop::EventLoop;

use self::app::App;
use self::desk::{Desk, Tell};
use super::editor::{Editor, Priority};
use super::film::SPEED;
use super::look::Look;
use super::subject::Subject;
use crate::error::{Diagnostics, Error, Place, Result};
use crate::gpu::Gpu;
use crate::report::Summary;

/// The window's size at first, in screen points.
const SIZE: egui::Vec2 = egui::vec2(1280.0, 800.0);
/// The window's smallest size, in screen points.
const LEAST_SIZE: egui::Vec2 = egui::vec2(640.0, 480.0);

/// The settings with which a window starts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Viewer {
    /// What the window shows.
    pub look: Look,
    /// Simulated seconds per second. Infinity means as fast as it goes.
    pub speed: f64,
    /// Whether the window starts paused.
    pub is_paused: bool,
    /// A function that is called several times a second. If it returns `Break`, the window closes.
    pub goes_on: fn() -> ControlFlow<()>,
}

/// The state of the run when its window was closed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Viewed {
    /// The summary of the run so far. A recording or a city has none.
    pub summary: Option<Summary>,
    /// The user's unsaved opening and shutting of exits, as the TOML of `[[events]]`.
    pub unsaved_events: String,
    /// The model and the parameters that the user has tried, as options of `throng run`.
    pub tried_options: String,
}

/// What [`Viewer::edit`] opens.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Editing {
    /// The scenario, which need not exist yet. Without one, the user names it when they first save.
    pub scenario: Option<PathBuf>,
    /// A picture for the first floor to be traced over, or a plan file for its ground.
    pub beneath: Option<PathBuf>,
    /// Whether the queries of the scenario's `.sql` files may run.
    pub allows_sql: bool,
}

impl Default for Viewer {
    fn default() -> Self {
        Self { look: Look::default(), speed: 1.0, is_paused: false, goes_on: || ControlFlow::Continue(()) }
    }
}

impl Viewer {
    /// Opens a window until the user closes it, as `throng view` does. Call it once, on the main thread.
    ///
    /// `load` gives the subject at first, and again whenever one of a scene's [files](crate::Scene::files) is saved.
    /// The device must not come from [`Gpu::from_device`].
    pub fn show(&self, gpu: &Gpu, load: impl Fn() -> Result<Subject> + Send + 'static) -> Result<Viewed> {
        let (subject, diagnostics) = (load()?, Diagnostics::default());
        if !SPEED.contains(self.speed) && self.speed != f64::INFINITY {
            diagnostics.refuse(
                Place::whole("--speed")
                    .fault(format!("{} is out of range", self.speed), format!("give {SPEED}, or max")),
            );
        }
        self.look.check(&subject, &diagnostics);
        diagnostics.conclude(Some(()))?;
        open(gpu, |tell| Ok(Desk::running(gpu, self, tell, thread::start(gpu, subject, Box::new(load))?)))
    }

    /// Like [`Self::show`], but the window opens in the editor, as with `throng edit`.
    pub fn edit(&self, gpu: &Gpu, editing: &Editing) -> Result<Viewed> {
        open(gpu, |tell| {
            let mut editor = Editor::open(editing.scenario.as_deref(), editing.allows_sql, Priority::beside(gpu))?;
            if let Some(file) = editing.beneath.as_ref().filter(|_| editor.text().is_empty()) {
                editor
                    .open_beneath(file)
                    .map_err(|problem| Place::whole(file.display()).fault(problem, "check its name"))?;
            }
            Ok(Desk::editing(gpu, self, tell, editor))
        })
    }
}

fn open(gpu: &Gpu, make: impl FnOnce(Tell) -> Result<Desk>) -> Result<Viewed> {
    #[cfg(target_os = "linux")]
    check_keyboard_library()?;
    let event_loop = EventLoop::with_user_event().build().map_err(no_display)?;
    let proxy = event_loop.create_proxy();
    // Sending fails only once the event loop and its window are gone, and then nobody needs the news.
    let mut app = App::new(gpu, make(Arc::new(move |news| drop(proxy.send_event(news))))?);
    let ran = event_loop.run_app(&mut app).map_err(no_display);
    let viewed = app.desk.conclude();
    ran.and(app.outcome).and(viewed)
}

/// Checks for libxkbcommon-x11. winit panics on X11 without it, and servers reached with `ssh -X` often lack it.
#[cfg(target_os = "linux")]
fn check_keyboard_library() -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_x11 = is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") && !is_set("WAYLAND_SOCKET");
    if is_x11 && xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        let remedy = "install it (libxkbcommon-x11-0 on Debian and Ubuntu), or write a file with `throng render`";
        return Err(Error::System { message: format!("a window on X11 needs libxkbcommon-x11\n  {remedy}") });
    }
    Ok(())
}

fn no_display(cause: impl std::fmt::Display) -> Error {
    // winit starts its error messages with a file and line of its own source, which are cut off here.
    let cause = cause.to_string();
    let cause =
        cause.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*cause, |(_, cause)| cause);
    let remedy = "write a picture or a film instead, as in: throng render FILE --to crowd.gif";
    Error::System {
        message: format!("there is no display to open a window on ({})\n  {remedy}", cause.trim_end_matches('.')),
    }
}
