//! Handles keyboard shortcuts, and the mouse on the map.

use egui::{CursorIcon, Event, Key, PointerButton, Rect, Response, Sense, Ui, Vec2};

use super::session::{Session, Wish};
use super::worker::Order;
use crate::geometry::Segment;
use crate::view::camera::{CLOSEST, Camera};
use crate::view::captions;
use crate::view::eye::Eye;
use crate::view::look::{Overlay, Viewpoint};

/// A click may miss a person or an exit by this many screen points.
const REACH: f64 = 7.0;
const DEGREES_PER_POINT: f64 = 0.3;
const LOW_CUT_M: f64 = 0.2;
const ZOOM_STEP: f64 = 1.5;
/// Scrolling the mouse wheel by one screen point multiplies the zoom by e to this power.
const ZOOM_PER_POINT: f32 = 0.005;

/// The keys and their effects, for the help. `docs/viewing.md` has the same table, and a test keeps the two in step.
pub const HELP: [(&str, &str); 22] = [
    ("Space", "play or pause"),
    ("Right, Left", "one step on, or back in a recording"),
    ("Up, Down", "faster, slower"),
    ("R", "restart"),
    ("E", "edit the scenario"),
    ("V", "next camera: map, 3-D, and behind or as a chosen person"),
    ("Drag", "pan, or in 3-D turn"),
    ("Right or Shift drag", "pan in 3-D"),
    ("Wheel, +, -", "zoom"),
    ("F", "fit the plan"),
    ("Page up, down", "next floor, or all"),
    ("X", "in 3-D, cut walls and buildings low, or not"),
    ("C", "next colouring"),
    ("D, L", "density, level of service"),
    ("T, A", "trails, arrows of the route field"),
    ("Click a person", "their speed, goal, route and sight"),
    ("G", "go along with them"),
    ("Click an exit", "shut or open it"),
    ("Ctrl+S", "save those clicks as events"),
    ("Esc", "close the help, or let the person go"),
    ("?", "this help"),
    ("Ctrl+Q", "quit"),
];

impl Session {
    /// Acts on shortcut keys and removes them from `events`, or a button that has the focus would act on them too.
    pub fn take_keys(&mut self, events: &mut Vec<Event>) {
        events.retain(|event| match *event {
            Event::Key { key, pressed: true, modifiers, .. } => !self.press(key, modifiers.command),
            // Typed text is dropped: no field has the keyboard, and egui would draw a second frame for it.
            Event::Text(_) => false,
            _ => true,
        });
    }

    fn press(&mut self, key: Key, with_command: bool) -> bool {
        match (key, with_command) {
            (Key::S, true) => self.wish = Some(Wish::Save),
            (Key::Q | Key::W, true) => self.wish = Some(Wish::Close),
            (_, true) => return false,
            (Key::Space, _) => self.play_or_pause(),
            (Key::ArrowRight, _) => self.order(Order::Step(1)),
            (Key::ArrowLeft, _) => self.order(Order::Step(-1)),
            (Key::ArrowUp, _) => self.pace.faster(),
            (Key::ArrowDown, _) => self.pace.slower(),
            (Key::E, _) if self.can_be_edited() => self.wish = Some(Wish::Edit),
            (Key::R, _) => self.order(Order::Restart),
            (Key::Plus | Key::Equals, _) => self.move_camera(ZOOM_STEP, self.camera.rect.center(), Vec2::ZERO),
            (Key::Minus, _) => self.move_camera(1.0 / ZOOM_STEP, self.camera.rect.center(), Vec2::ZERO),
            (Key::F, _) => self.fit(),
            (Key::PageUp, _) => self.change_floor(1),
            (Key::PageDown, _) => self.change_floor(-1),
            (Key::C, _) => {
                let all = self.colourings();
                let now = all.iter().position(|&one| one == self.shot().colouring()).unwrap_or(0);
                self.look.colouring = all[(now + 1) % all.len()];
            }
            (Key::V, _) => {
                let all = self.viewpoints();
                let now = all.iter().position(|&one| one == self.look.viewpoint).unwrap_or(all.len() - 1);
                self.look_from(all[(now + 1) % all.len()]);
            }
            (Key::X, _) => self.look.cut_m = self.look.cut_m.is_none().then_some(LOW_CUT_M),
            (Key::D, _) => self.toggle(Overlay::Density),
            (Key::L, _) => self.toggle(Overlay::LevelOfService),
            (Key::T, _) => self.toggle(Overlay::Trails),
            (Key::A, _) => self.toggle(Overlay::Routes),
            (Key::G, _) => self.is_following = !self.is_following && self.chosen.is_some(),
            (Key::Escape, _) if self.shows_help => self.shows_help = false,
            (Key::Escape, _) => (self.chosen, self.is_following) = (None, false),
            (Key::Questionmark | Key::F1, _) => self.shows_help = !self.shows_help,
            _ => return false,
        }
        true
    }

    fn move_camera(&mut self, zoom: f64, pivot: egui::Pos2, drag: Vec2) {
        self.camera = if self.look.is_solid() {
            self.moved_in_3d(zoom, drag)
        } else {
            self.camera.moved(zoom, pivot, drag, self.subject.site().bounds)
        };
        self.fitted = None;
        self.is_following &= drag == Vec2::ZERO;
    }

    /// The camera in 3-D after a zoom and a pan. The point that it looks at stays within its floor's part of the atlas.
    fn moved_in_3d(&self, zoom: f64, drag: Vec2) -> Camera {
        let (site, camera, eye) = (self.subject.site(), self.camera, Eye::of(self.shot()));
        let (bounds, right) = (site.floor_bounds(site.atlas.floor_at(camera.centre)), eye.axes[0].truncate());
        let shift = right.perp() * f64::from(drag.y) / (-eye.axes[2].z).max(0.3) - right * f64::from(drag.x);
        let farthest = (self
            .look
            .camera(&self.subject, bounds, camera.rect)
            .points_per_metre
            .min(eye.focal_points / bounds.size().length())
            / 4.0)
            .min(camera.points_per_metre);
        Camera {
            centre: (camera.centre + shift * eye.distance_m() / eye.focal_points).clamp(bounds.min, bounds.max),
            points_per_metre: (camera.points_per_metre * zoom).min(CLOSEST).max(farthest),
            ..camera
        }
    }

    fn turn_camera(&mut self, drag: Vec2) {
        // At eye level a drag turns the camera the other way, and more slowly, so that the scene still
        // moves with the pointer.
        let rate = DEGREES_PER_POINT * if self.look.viewpoint == Viewpoint::Eye { -0.4 } else { 1.0 };
        let [bearing_deg, tilt_deg] = self.look.angles_deg();
        let tilts = self.look.tilts();
        self.look.bearing_deg = Some((bearing_deg + rate * f64::from(drag.x)) % 360.0);
        self.look.tilt_deg = Some((tilt_deg + rate * f64::from(drag.y)).clamp(tilts.min, tilts.max));
        self.fitted = None;
    }

    /// Lays out the map in the space that the panels leave, and handles the mouse on it.
    pub fn map(&mut self, ui: &mut Ui) {
        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        // egui clips a panel that has grown to its old size for one frame, so a change of layout needs another frame.
        if rect != self.camera.rect {
            ui.ctx().request_repaint();
        }
        let fitted = self.fitted.map(|area| self.look.camera(&self.subject, area, rect));
        self.camera = Camera { rect, ..fitted.unwrap_or(self.camera) };
        let wheel = ui.input(|input| input.zoom_delta() * (ZOOM_PER_POINT * input.smooth_scroll_delta().y).exp());
        let zoom = if response.hovered() { wheel } else { 1.0 };
        let turns = self.look.is_solid()
            && response.dragged_by(PointerButton::Primary)
            && !ui.input(|input| input.modifiers.shift);
        let pan = if turns { Vec2::ZERO } else { response.drag_delta() };
        if turns {
            self.turn_camera(response.drag_delta());
        }
        if zoom != 1.0 || pan != Vec2::ZERO {
            self.move_camera(zoom.into(), response.hover_pos().unwrap_or(rect.center()), pan);
        }
        if !self.is_following {
            self.let_go();
        } else if self.moment.portrait.is_some() {
            self.camera.keep_up(&self.subject, &self.moment);
            self.fitted = None;
        }
        let labels = captions::annotate(ui, self.shot());
        self.point_at(response, &labels);
    }

    fn point_at(&mut self, response: Response, labels: &[(usize, Rect)]) {
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let (point, reach_m) = (self.camera.to_ground(pointer), REACH / self.camera.points_per_metre);
        let ray = match self.look.is_solid() {
            true => Eye::of(self.shot()).ray(self.subject.site(), pointer),
            false => Some(Segment { a: point, b: point }),
        };
        let exits = self.subject.simulated().map_or(&[][..], |scene| &scene.elements.exits);
        let on_label = labels.iter().find(|(_, label)| label.contains(pointer)).map(|&(exit, _)| exit);
        let exit = on_label
            .filter(|_| !exits.is_empty())
            .or_else(|| exits.iter().position(|exit| ray.is_some_and(|ray| exit.shape.distance(ray.b) <= reach_m)));
        if response.clicked() {
            let order = exit.map(|exit| Order::Switch { exit }).or(ray.map(|ray| Order::Pick { ray, reach_m }));
            order.into_iter().for_each(|order| self.order(order));
        } else if let Some(exit) = exit {
            let hint = if self.moment.is_open[exit] { "Click to shut" } else { "Click to open" };
            response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(hint);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_the_same_keys() {
        let table: String = super::HELP.iter().map(|(keys, effect)| format!("| {keys} | {effect} |\n")).collect();
        assert!(include_str!("../../../docs/viewing.md").replace('\r', "").contains(&table), "{table}");
    }
}
