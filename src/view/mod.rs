//! Drawing a crowd, in a window or into a file.
//!
//! A feed turns a simulation or a recording into moments, whose figures lie on the device. The painter draws one
//! moment: the renderer draws the map or the view in 3-D, and egui the text around it.

mod animation;
mod bodies;
mod camera;
mod captions;
mod cityscape;
#[cfg(feature = "view")]
mod editor;
mod eye;
mod feed;
mod figure;
mod film;
mod kept_frame;
mod legend;
mod look;
#[cfg(feature = "view")]
mod notice;
mod painter;
mod palette;
mod renderer;
mod sketch;
mod subject;
mod theme;
#[cfg(feature = "view")]
mod watcher;
#[cfg(feature = "view")]
mod window;

pub use self::animation::{Animated, Animation};
pub use self::bodies::Clip;
pub use self::film::{Film, Filmed, FrameTimes};
pub use self::look::{Colouring, Look, Overlay, Viewpoint};
pub use self::subject::Subject;
#[cfg(feature = "view")]
pub use self::window::{Editing, Viewed, Viewer};
