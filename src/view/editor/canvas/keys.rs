//! The keyboard on the sheet.

use egui::{Event, Key, Modifiers};
use glam::DVec2;

use super::pointer::Drag;
use super::{Canvas, typed};
use crate::view::editor::backdrop::Backdrops;
use crate::view::editor::edits::drawing::{Stroke, TOOLS, Tool};
use crate::view::editor::edits::{self, Copied};
use crate::view::editor::work::{History, Travel, Work};

const ZOOM_STEP: f64 = 1.5;

/// The keys and their effects, for the help. `docs/editor.md` has the same table, and a test keeps the two in step.
pub const HELP: [(&str, &str); 19] = [
    ("Drag", "draw a rectangle or a line; with Select, move, reshape or frame"),
    ("Click", "set a corner; with Select, choose; with Shift, choose more"),
    ("Enter, double click", "end what is being drawn"),
    ("Backspace", "take back the last corner"),
    ("Esc", "drop what is being drawn, then the tool, then the selection"),
    ("2,3", "type a point, and press Enter"),
    ("5, 5<90, @3,4", "a length towards the pointer, one at an angle, a step"),
    ("20x10", "a rectangle of that size"),
    ("Hold Ctrl", "no snapping"),
    ("Arrows", "move the selection by one step of the grid"),
    ("Right click a corner", "remove it"),
    ("Delete", "delete the selection"),
    ("Ctrl+C, X, V, D, A", "copy, cut, paste, duplicate, select all"),
    ("Ctrl+Z, Y", "undo, redo"),
    ("Right drag, wheel, F", "pan, zoom, fit"),
    ("Page up, down", "next floor"),
    ("Ctrl+S", "save; with Shift, under another name"),
    ("E, Space", "run; E comes back"),
    ("?, Ctrl+Q", "this help, quit"),
];

impl Canvas {
    /// Whether letters go to what is being typed, and so are no shortcuts.
    pub fn is_typing(&self) -> bool {
        !self.typed.is_empty()
    }

    /// What to do next with the tool.
    pub fn hint(&self) -> String {
        let hint = match (self.tool, self.points.len()) {
            _ if self.is_typing() && self.tool != Tool::Scale => return format!("Press Enter. {}", typed::FORMS),
            (Tool::Select, _) if self.selection.is_empty() => {
                "Click a thing to change it, or drag a frame round several."
            }
            (Tool::Select, _) => "Drag it to move it, or drag a handle to reshape it. Type @dx,dy to move it exactly.",
            (Tool::Scale, 2) => "Type the true distance between the two points in metres, and press Enter.",
            (Tool::Scale, _) => {
                "Click two points of the picture whose distance you know, the farther apart the better."
            }
            (Tool::Slide, _) => "Drag a point of the picture to where it belongs on the plan.",
            (Tool::Ground, 0) => {
                "Drag the inside of the outer walls, or click its corners, or type a size such as 20x10."
            }
            (Tool::Wall, 0) => {
                "Drag along the middle of a wall, or click its corners. Doors are cut into it afterwards."
            }
            (Tool::Door, 0) => "Click an inner wall to cut a door into it, or click in a gap.",
            (Tool::Exit, 0) => "Click an outer wall where people leave.",
            (Tool::Stairs, 0) => {
                "Drag from the foot to the head, about 5 m, with as much room at each end as they are wide. To turn, click at each landing."
            }
            (Tool::Crowd, 0) => "Drag over the ground on which the people start.",
            (Tool::Lift, 0) => "Drag its cabin. It serves all floors.",
            (Tool::Room, 0) => "Drag its outline, and then give it a use, which fills it with people.",
            (Tool::Line, 0) => "Drag a line that counts who crosses it.",
            (Tool::Service, _) => "Click where its desk stands, and then name it in a crowd's via.",
            (Tool::Place, 0) => "Drag where people wait, and then name it in a crowd's via.",
            (_, 0) => "Drag a rectangle, or click the corners of any shape.",
            (tool, _) if tool.stroke() == Stroke::Pair => "Click the other end, or type a length.",
            _ => "Click the next point, or type a length. Enter ends it, and Esc drops it.",
        };
        hint.into()
    }

    pub(super) fn on_key(&mut self, context: &egui::Context, work: &mut Work, backdrops: &Backdrops, event: &Event) {
        // A drag holds on to the selection, which must not change under it.
        if self.drag.as_ref().is_some_and(Drag::holds_elements) && !matches!(event, Event::Key { key: Key::Escape, .. })
        {
            return;
        }
        match event {
            Event::Text(text) => text.chars().for_each(|letter| self.on_letter(work, backdrops, letter)),
            Event::Key { key, pressed: true, modifiers, .. } => self.on_command(work, *key, *modifiers),
            Event::Copy | Event::Cut => {
                self.clipboard = (self.copies(work), self.floor);
                if !self.clipboard.0.is_empty() {
                    context.copy_text(Vec::from_iter(self.clipboard.0.iter().map(Copied::text)).join("\n"));
                }
                if *event == Event::Cut && self.clipboard.0.len() == self.selection.len() {
                    let what = format!("cutting {}", self.selection_in_words(work));
                    work.change(&what, edits::cut(work.tree(), &work.plan, &std::mem::take(&mut self.selection)));
                }
            }
            Event::Paste(_) => {
                let (copies, floor) = std::mem::take(&mut self.clipboard);
                self.paste(work, &copies, floor);
                self.clipboard = (copies, floor);
            }
            _ => {}
        }
    }

    fn on_letter(&mut self, work: &Work, backdrops: &Backdrops, letter: char) {
        let takes_numbers = self.tool != Tool::Select || (!self.selection.is_empty() && letter != '-');
        let zoom =
            [('+', ZOOM_STEP), ('=', ZOOM_STEP), ('-', 1.0 / ZOOM_STEP)].into_iter().find(|(key, _)| *key == letter);
        if self.is_typing() || (takes_numbers && (letter.is_ascii_digit() || "-.@".contains(letter))) {
            self.remark = None;
            self.typed.push(letter);
        } else if let Some((tool, ..)) = TOOLS.into_iter().find(|(_, _, key, _)| key.eq_ignore_ascii_case(&letter)) {
            self.take_up(tool);
        } else if letter.eq_ignore_ascii_case(&'f') {
            self.fit(work, backdrops.bounds(work, self.floor));
        } else if let Some((_, zoom)) = zoom {
            self.move_camera(zoom, self.camera.rect.center(), egui::Vec2::ZERO);
        }
    }

    fn on_command(&mut self, work: &mut Work, key: Key, modifiers: Modifiers) {
        let arrows = [
            (Key::ArrowLeft, DVec2::NEG_X),
            (Key::ArrowRight, DVec2::X),
            (Key::ArrowUp, DVec2::Y),
            (Key::ArrowDown, DVec2::NEG_Y),
        ];
        match (key, modifiers.command) {
            (Key::Z, true) if !modifiers.shift && !self.points.is_empty() => drop(self.points.pop()),
            (Key::Z, true) if !modifiers.shift => self.travel(work, History::undo),
            (Key::Z | Key::Y, true) => self.travel(work, History::redo),
            (Key::D, true) => self.duplicate(work),
            (Key::A, true) => {
                self.selection = work
                    .plan
                    .on(self.floor)
                    .filter(|element| element.list != "floors")
                    .map(|element| element.address.clone())
                    .collect()
            }
            (Key::Enter, _) if self.is_typing() => self.enter(work),
            (Key::Enter, _) if !self.points.is_empty() => self.finish(work),
            (Key::Backspace, _) if self.is_typing() => drop(self.typed.pop()),
            (Key::Backspace, _) if self.tool != Tool::Select => drop(self.points.pop()),
            (Key::Backspace | Key::Delete, _) => self.delete(work),
            (Key::Escape, _) if self.is_typing() || !self.points.is_empty() || self.drag.is_some() => {
                self.take_up(self.tool)
            }
            (Key::Escape, _) if self.tool != Tool::Select => self.take_up(Tool::Select),
            (Key::Escape, _) => self.selection.clear(),
            (Key::PageUp, _) => self.go_to_floor(work, self.floor + 1),
            (Key::PageDown, _) => self.go_to_floor(work, self.floor.saturating_sub(1)),
            _ if let Some((_, way)) = arrows.into_iter().find(|(arrow, _)| *arrow == key) => {
                self.shift_selection(work, way * self.grid_step_m())
            }
            _ => {}
        }
    }

    /// Undoes or redoes. If that adds or removes things, an address may then mean another, so nothing stays selected.
    pub fn travel(&mut self, work: &mut Work, step: Travel) {
        let count = work.plan.elements.len();
        if work.act(|store| store.travel(step)) && work.plan.elements.len() != count {
            self.selection.clear();
        }
    }

    fn copies(&self, work: &Work) -> Vec<Copied> {
        self.selected(work).filter_map(|element| Copied::of(work.tree(), element)).collect()
    }

    pub fn duplicate(&mut self, work: &mut Work) {
        let (copies, shift) = (self.copies(work), DVec2::new(1.0, -1.0) * (4.0 * self.grid_step_m()).max(0.5));
        self.add_copies(work, &copies, shift, 0);
    }

    /// Copies go to the same place on another floor, and to the pointer on their own.
    fn paste(&mut self, work: &mut Work, copies: &[Copied], floor: usize) {
        let bounds = copies.iter().map(|copy| copy.element.bounds()).reduce(crate::geometry::Rectangle::joined);
        let shift = bounds.zip(self.coordinates(work)).map(|(bounds, pointer)| pointer - bounds.centre());
        let shift = shift.filter(|shift| floor == self.floor && shift.is_finite()).unwrap_or_default();
        self.add_copies(work, copies, self.snapper(work, &[]).on_grid(shift), self.floor as isize - floor as isize);
    }

    fn add_copies(&mut self, work: &mut Work, copies: &[Copied], shift: DVec2, rise: isize) {
        self.add(work, "copying", |additions| {
            copies.iter().for_each(|copy| additions.copy(copy, shift, rise));
            if copies.is_empty() {
                Err("Select what to copy. A floor is copied with \"Copy above\".".into())
            } else {
                Ok(())
            }
        });
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_the_same_keys() {
        let table: String = super::HELP.iter().map(|(keys, effect)| format!("| {keys} | {effect} |\n")).collect();
        assert!(include_str!("../../../../docs/editor.md").replace('\r', "").contains(&table), "{table}");
    }
}
