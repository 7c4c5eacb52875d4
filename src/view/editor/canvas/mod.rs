//! The sheet in the middle of the window: what is selected, what is being drawn, and how it all looks.

mod keys;
mod paint;
mod pen;
mod pointer;
mod typed;

use egui::{Event, Pos2, Rect, Sense, Ui};
use glam::DVec2;

pub use self::keys::HELP;
pub use self::paint::colour_of;
use self::pointer::Drag;
use self::typed::Typed;
use super::backdrop::{self, Backdrops};
use super::edits::drawing::{Sizes, Stroke, Tool};
use super::edits::{self, Additions, Copied};
use super::plan::{Element, Snap, Snapper};
use super::work::Work;
use crate::geometry::Rectangle;
use crate::scenario::document::Address;
use crate::view::camera::Camera;

/// The ground that an empty sheet shows, in m.
const EMPTY_SHEET: Rectangle = Rectangle { min: DVec2::ZERO, max: DVec2::new(30.0, 20.0) };
/// The pointer hits and snaps to what is within this many screen points.
const REACH: f64 = 7.0;
/// The steps of the grid that points snap to, in m.
pub const GRIDS_M: [f64; 9] = [0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 10.0, 100.0];
/// Unless the user chooses one, the grid is the finest whose step is this many screen points.
const LEAST_GRID: f64 = 5.0;

pub struct Canvas {
    pub camera: Camera,
    /// The ground that stays fitted to the window, until the user moves the camera.
    fitted: Option<Rectangle>,
    /// An index into the plan's floors.
    pub floor: usize,
    /// The floor's name and table, by which it is found again after a change.
    floor_known_as: Option<(String, Address)>,
    /// Elements, or one other table whose keys the panel shows.
    pub selection: Vec<Address>,
    pub tool: Tool,
    pub sizes: Sizes,
    /// The step of the grid in m, if the user has chosen one.
    pub grid_m: Option<f64>,
    pub snaps: bool,
    /// Why the last action came to nothing.
    pub remark: Option<String>,
    /// The points that the tool has been given so far.
    points: Vec<DVec2>,
    typed: String,
    pointer: Option<Pos2>,
    /// Whether the key that turns snapping off is held.
    is_free: bool,
    drag: Option<Drag>,
    /// What was copied, and the floor that it was on.
    clipboard: (Vec<Copied>, usize),
    /// The revision of the plan that all this belongs to.
    revision: u64,
    outside_changes: u64,
    has_been_fitted: bool,
}

impl Canvas {
    pub fn new() -> Self {
        Self {
            camera: Camera::fitting(EMPTY_SHEET, Rect::from_min_size(Pos2::ZERO, egui::vec2(800.0, 700.0))),
            fitted: Some(EMPTY_SHEET),
            floor: 0,
            floor_known_as: None,
            selection: Vec::new(),
            tool: Tool::Select,
            sizes: Sizes::default(),
            grid_m: None,
            snaps: true,
            remark: None,
            points: Vec::new(),
            typed: String::new(),
            pointer: None,
            is_free: false,
            drag: None,
            clipboard: Default::default(),
            revision: 0,
            outside_changes: 0,
            has_been_fitted: false,
        }
    }

    /// Keeps the floor and the selection valid after the plan has changed.
    pub fn keep_up(&mut self, work: &Work) {
        if std::mem::replace(&mut self.revision, work.revision) == work.revision {
            return;
        }
        let floors = &work.plan.floors;
        let found = self.floor_known_as.as_ref().and_then(|(name, address)| {
            floors
                .iter()
                .position(|floor| floor.name == *name)
                .or_else(|| floors.iter().position(|floor| floor.address == *address))
        });
        self.floor = found.unwrap_or(self.floor).min(floors.len().saturating_sub(1));
        self.floor_known_as = floors.get(self.floor).map(|floor| (floor.name.clone(), floor.address.clone()));
        let is_reshuffled = std::mem::replace(&mut self.outside_changes, work.outside_changes) != work.outside_changes;
        self.selection.retain(|address| !is_reshuffled && address.find(work.tree()).is_some());
        self.drag.take_if(|drag| drag.holds_elements());
    }

    pub fn go_to_floor(&mut self, work: &Work, floor: usize) {
        let Some(own) = work.plan.floors.get(floor) else { return };
        (self.floor, self.floor_known_as, self.drag) = (floor, Some((own.name.clone(), own.address.clone())), None);
        self.selection
            .retain(|address| work.plan.element(address).is_none_or(|element| element.floors.contains(&floor)));
    }

    /// Fits the floor, and its backdrop if that is given, to the window.
    pub fn fit(&mut self, work: &Work, backdrop: Option<Rectangle>) {
        // The margin is for the names of exits. A picture has its own.
        let drawn =
            work.plan.bounds(self.floor).map(|bounds| bounds.grown((0.07 * bounds.size().max_element()).max(0.5)));
        self.fitted = Some(drawn.into_iter().chain(backdrop).reduce(Rectangle::joined).unwrap_or(EMPTY_SHEET));
        self.has_been_fitted = true;
    }

    /// Fits the floor to the window once its plan file and its backdrop have been read.
    pub fn fit_later(&mut self) {
        self.has_been_fitted = false;
    }

    /// Selects a value, goes to its floor, and brings `spot` or else the value into view.
    pub fn show(&mut self, work: &Work, address: Address, spot: Option<DVec2>) {
        let element = work.plan.element_around(&address);
        if let Some(element) = element.filter(|element| !element.floors.contains(&self.floor)) {
            self.go_to_floor(work, element.floors[0]);
        }
        let middle = element.map(|element| element.bounds().centre()).filter(|middle| middle.is_finite());
        spot.or(middle).into_iter().for_each(|spot| self.bring_into_view(spot));
        self.selection = Vec::from_iter((!address.0.is_empty()).then_some(address));
    }

    pub fn bring_into_view(&mut self, spot: DVec2) {
        if !self.camera.rect.shrink(30.0).contains(self.camera.to_screen(spot)) {
            (self.camera.centre, self.fitted) = (spot, None);
        }
    }

    /// Centres a point, at a zoom at which a door can be made out.
    pub fn close_in_on(&mut self, spot: DVec2) {
        (self.camera.centre, self.camera.points_per_metre, self.fitted) =
            (spot, self.camera.points_per_metre.max(30.0), None);
    }

    pub fn take_up(&mut self, tool: Tool) {
        (self.tool, self.points, self.typed, self.remark, self.drag) = (tool, Vec::new(), String::new(), None, None);
    }

    pub fn grid_step_m(&self) -> f64 {
        let fitting = GRIDS_M.into_iter().find(|step_m| step_m * self.camera.points_per_metre >= LEAST_GRID);
        self.grid_m.or(fitting).unwrap_or(GRIDS_M[GRIDS_M.len() - 1])
    }

    fn reach_m(&self) -> f64 {
        REACH / self.camera.points_per_metre
    }

    fn snapper<'a>(&self, work: &'a Work, moving: &'a [Address]) -> Snapper<'a> {
        let snaps = self.snaps && !self.is_free && !matches!(self.tool, Tool::Scale | Tool::Slide);
        let (reach_m, grid_m) = if snaps { (self.reach_m(), self.grid_step_m()) } else { (0.0, 0.001) };
        Snapper { plan: &work.plan, floor: self.floor, reach_m, grid_m, moving }
    }

    /// The point that the tool would be given at a place on the screen.
    fn aim(&self, work: &Work, position: Pos2) -> (DVec2, Snap) {
        let spot = self.camera.to_ground(position);
        let ends = Vec::from_iter(self.points.first().into_iter().chain(self.points.last()).copied());
        // The backdrop is slid onto the plan, so only where it goes to snaps.
        let snapper = match self.snapper(work, &[]) {
            snapper if self.tool == Tool::Slide && !ends.is_empty() && self.snaps && !self.is_free => {
                Snapper { reach_m: self.reach_m(), ..snapper }
            }
            snapper => snapper,
        };
        let own = ends.iter().rev().find(|end| end.distance(spot) <= snapper.reach_m);
        own.map_or_else(|| snapper.point(spot, &ends), |&end| (end, Snap::Corner))
    }

    /// The point under the pointer as the tool would take it, in m.
    pub fn coordinates(&self, work: &Work) -> Option<DVec2> {
        let position = self.pointer.filter(|&position| self.camera.rect.contains(position))?;
        Some(if self.tool == Tool::Select { self.camera.to_ground(position) } else { self.aim(work, position).0 })
    }

    fn selected<'a>(&self, work: &'a Work) -> impl Iterator<Item = &'a Element> {
        self.selection.iter().filter_map(|address| work.plan.element(address))
    }

    fn selection_in_words(&self, work: &Work) -> String {
        match &self.selection[..] {
            [one] => work.plan.element(one).map_or_else(|| one.spelled(work.tree()), |element| element.name.clone()),
            several => format!("{} things", several.len()),
        }
    }

    /// Makes additions to the floor as one step, and selects them.
    pub fn add(&mut self, work: &mut Work, what: &str, add: impl FnOnce(&mut Additions<'_>) -> Result<(), String>) {
        let mut additions = Additions::on(work.tree(), &work.plan, self.floor);
        self.remark = add(&mut additions).err();
        let Additions { edits, added, .. } = additions;
        if self.remark.is_none() && work.change(what, edits) {
            self.selection = added;
        }
    }

    pub fn delete(&mut self, work: &mut Work) {
        let what = format!("deleting {}", self.selection_in_words(work));
        work.change(&what, edits::delete(work.tree(), &work.plan, &std::mem::take(&mut self.selection)));
    }

    /// Gives the tool its next point, which may complete what is drawn.
    fn give(&mut self, work: &mut Work, spot: DVec2) {
        let (stroke, is_repeated) = (self.tool.stroke(), self.points.last() == Some(&spot));
        let closes = self.points.len() > 2 && self.points[0] == spot;
        if self.tool == Tool::Scale && self.points.len() == 2 {
            self.points.clear();
        }
        if !(is_repeated || (closes && stroke == Stroke::Area)) {
            self.points.push(spot);
        }
        let count = self.points.len();
        if stroke == Stroke::Point || (count > 1 && (is_repeated || closes || stroke == Stroke::Pair)) {
            self.finish(work);
        }
    }

    fn finish(&mut self, work: &mut Work) {
        // The backdrop's scale still takes a distance.
        if self.tool == Tool::Scale {
            return;
        }
        let (tool, points, sizes, floor) = (self.tool, std::mem::take(&mut self.points), self.sizes, self.floor);
        if let (Tool::Slide, &[from, to]) = (tool, &points[..]) {
            work.change("moving the picture", backdrop::slide(work, floor, to - from));
        } else {
            self.add(work, &format!("drawing the {tool:?}").to_lowercase(), |additions| {
                additions.draw(tool, &points, sizes, floor)
            });
        }
    }

    /// Acts on what has been typed.
    fn enter(&mut self, work: &mut Work) {
        let text = std::mem::take(&mut self.typed);
        if self.tool == Tool::Scale {
            return self.scale_backdrop(work, &text);
        }
        let (typed, pointer) = (Typed::parse(&text), self.coordinates(work));
        if let Some(Typed::Size(_)) = typed.filter(|_| self.tool.stroke() == Stroke::Area && self.tool != Tool::Select)
        {
            self.points = vec![
                self.points
                    .last()
                    .copied()
                    .or(pointer.filter(|_| work.plan.ground(self.floor).is_some()))
                    .unwrap_or_default(),
            ];
        }
        let corner = self
            .selected(work)
            .map(|element| element.bounds().min)
            .reduce(DVec2::min)
            .filter(|corner| corner.is_finite());
        let last = if self.tool == Tool::Select { corner } else { self.points.last().copied() };
        match (typed.and_then(|typed| typed.point(last, pointer)), self.tool, last) {
            (Some(spot), Tool::Select, Some(corner)) => self.shift_selection(work, spot - corner),
            (Some(spot), tool, _) if tool != Tool::Select => {
                self.give(work, spot.map(super::plan::tidy));
                self.bring_into_view(spot);
                if matches!(typed, Some(Typed::Size(_))) && !self.points.is_empty() && tool.stroke() == Stroke::Area {
                    self.finish(work);
                }
            }
            _ => self.remark = Some(format!("\"{text}\" gives no point here. Type {}", typed::FORMS)),
        }
    }

    fn scale_backdrop(&mut self, work: &mut Work, distance: &str) {
        match (Typed::parse(&distance.replace(',', ".")), &self.points[..]) {
            (Some(Typed::Length(length_m)), &[a, b]) if length_m > 0.0 => {
                work.change("scaling the picture", backdrop::scale(work, self.floor, [a, b], length_m));
                self.take_up(if work.plan.ground(self.floor).is_some() { Tool::Select } else { Tool::Ground });
                self.fit_later();
            }
            _ => self.remark = Some("Click two points, and then type the metres between them, as in 12.5".into()),
        }
    }

    fn shift_selection(&mut self, work: &mut Work, shift: DVec2) {
        let moved = Vec::from_iter(self.selected(work).map(|element| element.moved(shift)));
        self.replace_selection(work, "moving", &moved);
    }

    /// Gives the selected elements other forms.
    fn replace_selection(&self, work: &mut Work, verb: &str, new: &[Element]) {
        let edits = edits::replace(work.tree(), &work.plan, new);
        work.change(&format!("{verb} {}", self.selection_in_words(work)), edits);
    }

    /// Lays the sheet out in the room that the panels leave, acts on the events that are meant for it, and draws it.
    pub fn lay_out(&mut self, ui: &mut Ui, work: &mut Work, backdrops: &Backdrops, takes_keys: bool) {
        let rect = ui.available_rect_before_wrap();
        let response = ui.allocate_rect(rect, Sense::CLICK | Sense::DRAG);
        if !self.has_been_fitted && !work.is_reading() && !backdrops.is_busy() {
            self.fit(work, backdrops.bounds(work, self.floor));
        }
        if rect != self.camera.rect {
            ui.ctx().request_repaint();
        }
        self.camera = self.fitted.map_or(Camera { rect, ..self.camera }, |area| Camera::fitting(area, rect));
        let zoom = ui.input(|input| input.zoom_delta() * (0.005 * input.smooth_scroll_delta().y).exp());
        if let Some(pivot) = response.hover_pos().filter(|_| zoom != 1.0) {
            self.move_camera(zoom.into(), pivot, egui::Vec2::ZERO);
        }
        let is_uncovered = |position: Pos2| {
            rect.contains(position)
                && ui.ctx().layer_id_at(position).is_none_or(|layer| layer == ui.layer_id())
                && !ui.ctx().any_popup_open()
        };
        let revision = work.revision;
        for event in ui.input(|input| input.events.clone()) {
            match event {
                Event::PointerMoved(position) => self.on_move(position),
                Event::PointerGone => self.pointer = None,
                Event::ModifiersChanged(modifiers) => self.is_free = modifiers.command,
                Event::PointerButton { pos, button, pressed: true, modifiers } if is_uncovered(pos) => {
                    self.on_press(work, pos, button, modifiers)
                }
                Event::PointerButton { pos, pressed: false, .. } => self.on_release(work, pos),
                event if takes_keys => self.on_key(ui.ctx(), work, backdrops, &event),
                _ => {}
            }
            self.keep_up(work);
        }
        if work.revision != revision {
            ui.ctx().request_repaint();
        }
        self.paint(ui, work, backdrops, self.pointer.filter(|&position| is_uncovered(position) || self.drag.is_some()));
    }

    fn move_camera(&mut self, zoom: f64, pivot: Pos2, drag: egui::Vec2) {
        // A sheet has no edge, so the camera may go anywhere.
        let room = Rectangle::around([self.camera.centre]).grown(crate::limits::SITE_SPAN / 4.0);
        (self.camera, self.fitted) = (self.camera.moved(zoom, pivot, drag, room), None);
    }
}
