//! The keys, and the mouse on the map.

use egui::{CursorIcon, Event, Key, Rect, Response, Sense, Ui, Vec2};

use super::session::Session;
use super::worker::Order;
use crate::view::camera::Camera;
use crate::view::captions;
use crate::view::look::Overlay;

/// A click may miss a person or an exit by this many points.
const REACH: f64 = 7.0;
const ZOOM_STEP: f64 = 1.5;
/// The logarithm of the zoom for each point that the wheel scrolls.
const ZOOM_PER_POINT: f32 = 0.005;

/// `docs/viewing.md` has the same table, and a test keeps the two in step.
pub const HELP: [(&str, &str); 18] = [
    ("Space", "play or pause"),
    ("Right, Left", "one step on, or back in a recording"),
    ("Up, Down", "faster, slower"),
    ("R", "restart"),
    ("Drag", "pan"),
    ("Wheel, +, -", "zoom"),
    ("F", "fit the plan"),
    ("Page up, down", "next floor, or all"),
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
    /// Takes the keys out of the input, or a button that has the focus would act on them too.
    pub fn take_keys(&mut self, events: &mut Vec<Event>) {
        events.retain(|event| match *event {
            Event::Key { key, pressed: true, modifiers, .. } => !self.press(key, modifiers.command),
            // There is nowhere to type, and egui would draw a second frame for it.
            Event::Text(_) => false,
            _ => true,
        });
    }

    fn press(&mut self, key: Key, with_command: bool) -> bool {
        match (key, with_command) {
            (Key::S, true) => self.order(Order::SaveSwitches),
            (Key::Q | Key::W, true) => self.wants_to_close = true,
            (_, true) => return false,
            (Key::Space, _) => self.play_or_pause(),
            (Key::ArrowRight, _) => self.order(Order::Step(1)),
            (Key::ArrowLeft, _) => self.order(Order::Step(-1)),
            (Key::ArrowUp, _) => self.pace.faster(),
            (Key::ArrowDown, _) => self.pace.slower(),
            (Key::R, _) => self.order(Order::Restart),
            (Key::Plus | Key::Equals, _) => self.move_camera(ZOOM_STEP, self.camera.rect.center(), Vec2::ZERO),
            (Key::Minus, _) => self.move_camera(1.0 / ZOOM_STEP, self.camera.rect.center(), Vec2::ZERO),
            (Key::F, _) => self.fit(),
            (Key::PageUp, _) => self.change_floor(1),
            (Key::PageDown, _) => self.change_floor(-1),
            (Key::C, _) => {
                let all = self.subject.colourings();
                let now = all.iter().position(|&one| one == self.shot().colouring()).unwrap_or(0);
                self.look.colouring = all[(now + 1) % all.len()];
            }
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
        self.camera = self.camera.moved(zoom, pivot, drag, self.subject.site().bounds);
        self.fitted = None;
        self.is_following &= drag == Vec2::ZERO;
    }

    /// Gives the map what is left of the window.
    pub fn map(&mut self, ui: &mut Ui) {
        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        // A panel that has grown is cut to its old size until the next frame.
        if rect != self.camera.rect {
            ui.ctx().request_repaint();
        }
        let fitted = self.fitted.map(|area| Camera::fitting(area, rect));
        self.camera = Camera { rect, ..fitted.unwrap_or(self.camera) };
        let wheel = ui.input(|input| input.zoom_delta() * (ZOOM_PER_POINT * input.smooth_scroll_delta().y).exp());
        let zoom = if response.hovered() { wheel } else { 1.0 };
        if zoom != 1.0 || response.drag_delta() != Vec2::ZERO {
            self.move_camera(zoom.into(), response.hover_pos().unwrap_or(rect.center()), response.drag_delta());
        }
        if let Some(portrait) = self.moment.portrait.as_ref().filter(|_| self.is_following) {
            (self.camera.centre, self.fitted) = (portrait.position, None);
        }
        let labels = captions::annotate(ui, self.shot());
        self.point_at(response, &labels);
    }

    fn point_at(&mut self, response: Response, labels: &[(usize, Rect)]) {
        let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
        let (point, reach_m) = (self.camera.to_ground(pointer), REACH / self.camera.points_per_metre);
        let exits = self.subject.simulated().map_or(&[][..], |scene| &scene.exits);
        let on_label = labels.iter().find(|(_, label)| label.contains(pointer)).map(|&(exit, _)| exit);
        let exit = on_label
            .filter(|_| !exits.is_empty())
            .or_else(|| exits.iter().position(|exit| exit.shape.distance(point) <= reach_m));
        if response.clicked() {
            self.order(exit.map_or(Order::Pick { point, reach_m }, |exit| Order::Switch { exit }));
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
