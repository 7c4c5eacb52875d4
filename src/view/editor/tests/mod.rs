//! Tests of the editor, driven with the events that a window would give it.

mod drawing;
mod files;
mod openings;
mod plans;

use std::fs;
use std::path::PathBuf;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect};
use glam::DVec2;
use tempfile::TempDir;

use super::{Editor, Priority};
use crate::engine::Scene;
use crate::view::theme;

const ROOM: &str = "# A room\n\n[[floors]]\narea = [0, 0, 20, 10]\n\n[[exits]]\nname = 'east'  # main\narea = [19.7, 4, 20, 6]\n\n[[crowds]]\ncount = 5\narea = [1, 1, 5, 5]\n";

struct User {
    editor: Editor,
    context: egui::Context,
    file: PathBuf,
    /// The texts of the last frame, each with its middle.
    texts: Vec<(String, Pos2)>,
    /// What was last given to the system's clipboard.
    clipboard: String,
    folder: TempDir,
}

impl User {
    /// Opens a file with this text, or with none a file that does not exist.
    fn with(text: Option<&str>) -> Self {
        let folder = TempDir::new().unwrap();
        text.into_iter().for_each(|text| fs::write(folder.path().join("scene.toml"), text).unwrap());
        Self::within(folder)
    }

    fn within(folder: TempDir) -> Self {
        let file = folder.path().join("scene.toml");
        let editor = Editor::open(Some(&file), false, Priority::Normal).unwrap();
        let mut user =
            Self { editor, context: theme::context(), file, texts: Vec::new(), clipboard: String::new(), folder };
        user.settle();
        user
    }

    /// Ends the editor without closing it, and opens the file again.
    fn crashed(self) -> Self {
        drop(self.editor);
        Self::within(self.folder)
    }

    fn frame(&mut self, events: Vec<Event>) {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, egui::vec2(1280.0, 1000.0)));
        let mut output =
            self.context.run_ui(RawInput { screen_rect, events, ..Default::default() }, |ui| self.editor.lay_out(ui));
        output.textures_delta.clear();
        if let Some(egui::OutputCommand::CopyText(text)) = output.platform_output.commands.pop() {
            self.clipboard = text;
        }
        let text = |clipped: &egui::epaint::ClippedShape| match &clipped.shape {
            egui::Shape::Text(text) => Some((text.galley.text().into(), text.visual_bounding_rect().center())),
            _ => None,
        };
        self.texts = output.shapes.iter().filter_map(text).collect();
    }

    fn act(&mut self, events: impl IntoIterator<Item = Event>) {
        events.into_iter().for_each(|event| self.frame(vec![event]));
        self.frame(Vec::new());
        self.frame(Vec::new());
    }

    /// Waits for all that is checked and read beside the window.
    fn settle(&mut self) {
        self.act([]);
        while self.editor.work.is_checking() || self.editor.work.is_reading() || self.editor.backdrops.is_busy() {
            std::thread::sleep(std::time::Duration::from_millis(2));
            self.editor.poll();
            self.frame(Vec::new());
        }
        self.act([]);
    }

    fn drag_on_screen(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.act([Event::PointerMoved(from), button(from, true), Event::PointerMoved(to), button(to, false)]);
    }

    /// Drags between two points of the plan, and misses both by a pixel or so.
    fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        let [from, to] =
            [from, to].map(|spot| self.editor.canvas.camera.to_screen(DVec2::from(spot)) + egui::vec2(1.1, -0.9));
        self.drag_on_screen(from, to);
    }

    fn click(&mut self, spot: [f64; 2]) {
        self.drag(spot, spot);
    }

    /// Clicks the last text that starts like this.
    fn click_text(&mut self, start: &str) {
        let at = self
            .texts
            .iter()
            .rfind(|(text, _)| text.starts_with(start))
            .unwrap_or_else(|| panic!("no {start} in {:?}", self.texts))
            .1;
        self.drag_on_screen(at, at);
    }

    fn shows(&self, part: &str) -> bool {
        self.texts.iter().any(|(text, _)| text.contains(part))
    }

    fn press_with(&mut self, key: Key, modifiers: Modifiers) {
        self.act([Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers }]);
    }

    fn press(&mut self, key: Key) {
        self.press_with(key, Modifiers::NONE);
    }

    fn command(&mut self, key: Key) {
        self.press_with(key, Modifiers::COMMAND);
    }

    /// Types a text, in which a line end stands for Enter.
    fn write(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.act([Event::Text(piece.trim_end_matches('\n').into())]);
            piece.ends_with('\n').then(|| self.press(Key::Enter));
        }
    }

    /// Types into the field beside a key's name.
    fn fill_in(&mut self, key: &str, text: &str) {
        let label = self
            .texts
            .iter()
            .find(|(own, at)| own == key && at.x > 960.0)
            .unwrap_or_else(|| panic!("no {key} in {:?}", self.texts))
            .1;
        self.drag_on_screen(Pos2::new(1110.0, label.y), Pos2::new(1110.0, label.y));
        self.write(&format!("{text}\n"));
    }

    fn text(&self) -> &str {
        self.editor.text()
    }

    fn saved(&self) -> String {
        fs::read_to_string(&self.file).unwrap()
    }

    fn scene(&self) -> Scene {
        Scene::new(&self.editor.loader()().unwrap()).unwrap_or_else(|error| panic!("{error}\n{}", self.text()))
    }

    fn cut_off_m2(&mut self) -> f64 {
        self.settle();
        self.editor.work.checked.floors.values().flat_map(|floor| &floor.cut_off).map(|triangle| triangle.area()).sum()
    }
}
