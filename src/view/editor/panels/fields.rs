//! Text fields that change the scenario once they are left.

use egui::text::CCursorRange;
use egui::{Id, Pos2, Rect, RichText, TextEdit, Ui};
use glam::DVec2;

use super::values;
use crate::geometry::Rectangle;
use crate::scenario::Key;
use crate::scenario::document::{Address, Edit};
use crate::view::editor::edits::{self, names};
use crate::view::editor::plan::{Element, Form, Part};
use crate::view::editor::work::Work;
use crate::view::palette::{NEUTRAL, SHUT};
use crate::view::theme;

/// What a field stands for.
#[derive(Clone)]
pub enum Target {
    /// The value at an address. The names are those that its menu offers.
    Value(Address, Key, Vec<String>),
    /// A rectangle's size along an axis, or the length of a line or of both ends of stairs.
    Size(Element, usize),
}

struct Typing {
    id: Id,
    target: Target,
    text: String,
    /// What to write, if the text has been refused.
    remedy: Option<String>,
    /// The scenario's count of changes when it was typed. After another, its address may mean something else.
    changes: u64,
    /// Where its field was in this frame, if it has been shown.
    rect: Option<Rect>,
}

#[derive(Default)]
pub struct Fields {
    typing: Option<Typing>,
    /// The field that has just been entered, whose text is to be selected once the button is up.
    entered: Option<Id>,
}

/// The size that a field can change, in m: a rectangle's along an axis, or a line's length.
pub fn size_m(form: &Form, axis: usize) -> Option<f64> {
    match form {
        Form::Rectangle(rectangle) => Some(rectangle.size()[axis]),
        Form::Line([a, b]) if axis == 0 => Some(a.distance(*b)),
        _ => None,
    }
}

impl Target {
    fn edits(&self, work: &Work, text: &str) -> Result<(String, Vec<Edit>), String> {
        match self {
            Self::Value(address, key, known) => {
                let (what, table) = (
                    format!("changing {}", address.spelled(work.tree())),
                    address.split_last().map(|(table, _)| table),
                );
                let with_walls = |edit| edits::with_walls(&work.store.document, &work.plan, edit);
                let edits = match table.filter(|_| key.name == "name") {
                    Some(table) if table.0.len() == 2 && text.trim().is_empty() => return Err("Give a name".into()),
                    _ if text.trim().is_empty() => with_walls(Edit::Remove(address.clone())),
                    Some(table) => names::rename(work.tree(), &table, text.trim())?,
                    None => with_walls(Edit::Set(address.clone(), values::read(key, text, known)?)),
                };
                Ok((what, edits))
            }
            Self::Size(element, axis) => {
                let size_m = text
                    .trim()
                    .trim_end_matches('m')
                    .trim()
                    .replace(',', ".")
                    .parse()
                    .ok()
                    .filter(|size_m| (1e-3..1e5).contains(size_m));
                let size_m: f64 = size_m.ok_or("Give a length in metres, such as 1.2")?;
                let form = |part: &Part| match part.form {
                    // An exit that is widened keeps its middle, and any other rectangle its lower left corner.
                    Form::Rectangle(old @ Rectangle { mut min, mut max }) => {
                        let is_widened = element.list == "exits" && old.size()[*axis] == old.size().max_element();
                        min[*axis] -= if is_widened { (size_m - old.size()[*axis]) / 2.0 } else { 0.0 };
                        max[*axis] = min[*axis] + size_m;
                        Form::Rectangle(Rectangle { min, max })
                    }
                    // A line keeps its middle, as a door that is widened should.
                    Form::Line([a, b]) => Form::Line(
                        [-0.5, 0.5].map(|share| a.midpoint(b) + share * size_m * (b - a).normalize_or(DVec2::X)),
                    ),
                    _ => part.form.clone(),
                };
                let resized = element.with_forms(element.parts.iter().map(form));
                Ok((format!("resizing {}", element.name), edits::replace(work.tree(), &work.plan, &[resized])))
            }
        }
    }
}

impl Fields {
    /// Puts what has been typed into the scenario. Returns false if it is refused, and it then stays in its field.
    pub fn commit(&mut self, work: &mut Work) -> bool {
        self.typing.take_if(|typing| typing.changes != work.changes);
        let Some(typing) = &mut self.typing else { return true };
        match typing.target.edits(work, &typing.text) {
            Ok((what, edits)) => {
                self.typing = None;
                work.change(&what, edits);
            }
            Err(remedy) => typing.remedy = Some(remedy),
        }
        self.typing.is_none()
    }

    /// Commits what has been typed, unless the press is in its own field.
    pub fn on_press(&mut self, work: &mut Work, position: Pos2) {
        if self.typing.as_ref().is_some_and(|typing| typing.rect.is_none_or(|rect| !rect.contains(position))) {
            self.commit(work);
        }
    }

    /// Lays out the panel that has the fields. Refused text goes with its field, or it would hold up saving unseen.
    pub fn within(&mut self, work: &mut Work, lay_out: impl FnOnce(&mut Self, &mut Work)) {
        self.typing.take_if(|typing| typing.changes != work.changes);
        self.typing.iter_mut().for_each(|typing| typing.rect = None);
        lay_out(self, work);
        if self.typing.as_ref().is_some_and(|typing| typing.rect.is_none()) && !self.commit(work) {
            self.drop_typing();
        }
    }

    pub fn drop_typing(&mut self) {
        self.typing = None;
    }

    /// A field that is `width` screen points wide, and shows `text`, or `hint` while it is empty.
    pub fn field(&mut self, ui: &mut Ui, work: &mut Work, id: Id, [text, hint]: [&str; 2], width: f32, target: Target) {
        let own = self.typing.as_ref().filter(|typing| typing.id == id);
        let mut text = own.map_or(text, |typing| &typing.text).to_owned();
        let is_refused = own.is_some_and(|typing| typing.remedy.is_some());
        let field =
            TextEdit::singleline(&mut text).id(id).hint_text(RichText::new(hint).color(NEUTRAL)).desired_width(width);
        let mut output = theme::field(ui, field.text_color_opt(is_refused.then_some(SHUT)));
        if output.response.gained_focus() {
            self.entered = Some(id);
        }
        if self.entered == Some(id) && !ui.input(|input| input.pointer.any_down()) {
            self.entered = None;
            output.state.cursor.set_char_range(Some(CCursorRange::select_all(&output.galley)));
            output.state.store(ui.ctx(), id);
        }
        if output.response.changed() {
            self.typing = Some(Typing { id, target, text, remedy: None, changes: work.changes, rect: None });
        }
        self.typing
            .iter_mut()
            .filter(|typing| typing.id == id)
            .for_each(|typing| typing.rect = Some(output.response.rect));
        if output.response.lost_focus() && self.typing.as_ref().is_some_and(|typing| typing.id == id) {
            if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
                self.drop_typing()
            } else {
                _ = self.commit(work)
            }
        }
    }

    /// What to write in a field whose text has been refused.
    pub fn remedy(&self, id: Id) -> Option<&str> {
        self.typing.as_ref().filter(|typing| typing.id == id)?.remedy.as_deref()
    }
}
