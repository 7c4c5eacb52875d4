//! Clicks and drags on the sheet. They are taken event by event, so a slow frame loses none.

use egui::{Modifiers, PointerButton, Pos2};
use glam::DVec2;

use super::Canvas;
use crate::geometry::Rectangle;
use crate::view::editor::edits::drawing::{Stroke, Tool};
use crate::view::editor::plan::{Element, Grip, Part, Snapper, WallSpot};
use crate::view::editor::work::Work;

/// A press becomes a drag once the pointer has gone this many screen points.
const SLACK: f32 = 5.0;
/// A side has a grip if its middle is this many screen points from the grips of corners.
const ROOM_FOR_GRIP: f64 = 12.0;
/// Of what is moved, this many corners snap: those nearest to where it is held.
const SNAPPING_CORNERS: usize = 8;

pub struct Drag {
    /// Where the button went down, on the screen and on the ground.
    start: (Pos2, DVec2),
    pub has_moved: bool,
    pub held: Held,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    /// The sheet, which pans.
    Sheet,
    /// The tool. It was pressed at this point.
    Tool(DVec2),
    /// A frame that selects what lies within it.
    Frame,
    Selection,
    /// A grip of the one selected element, on the part with this index.
    Grip(usize, Grip),
}

impl Drag {
    pub fn holds_elements(&self) -> bool {
        matches!(self.held, Held::Selection | Held::Grip(..))
    }
}

impl Canvas {
    /// The grips of the one selected element that are in view, each with its part's index.
    pub(super) fn grips(&self, work: &Work) -> Vec<(usize, Grip, DVec2)> {
        let [address] = &self.selection[..] else { return Vec::new() };
        let Some(element) = work
            .plan
            .element(address)
            .filter(|element| self.tool == Tool::Select && element.floors.contains(&self.floor))
        else {
            return Vec::new();
        };
        let (visible, room_m) = (self.camera.visible(), ROOM_FOR_GRIP / self.camera.points_per_metre);
        let of_part = |(index, part): (usize, &Part)| {
            let corners = part.form.corners();
            let has_room = move |(grip, at): &(Grip, DVec2)| match *grip {
                Grip::Side(side) => corners[side].distance(*at) > room_m,
                Grip::Corner(_) => true,
            };
            part.form.grips().into_iter().filter(has_room).map(move |(grip, at)| (index, grip, at))
        };
        element.parts.iter().enumerate().flat_map(of_part).filter(|(.., at)| visible.distance(*at) == 0.0).collect()
    }

    pub(super) fn grip_at(&self, work: &Work, position: Pos2) -> Option<(usize, Grip)> {
        let spot = self.camera.to_ground(position);
        // Grips must leave some of a small element free to be held by.
        let size_m = self
            .selected(work)
            .next()
            .map(|element| element.bounds().size().max_element())
            .filter(|&size_m| size_m > 0.0);
        let reach_m = size_m.map_or(0.0, |size_m| self.reach_m().min(size_m / 4.0));
        let is_thin = |grip: Grip| {
            matches!(grip, Grip::Side(_))
                && self.selected(work).any(|one| one.bounds().size().min_element() < 3.0 * self.reach_m())
        };
        let near = self.grips(work).into_iter().filter(|&(_, grip, at)| at.distance(spot) <= reach_m && !is_thin(grip));
        near.min_by(|a, b| a.2.distance(spot).total_cmp(&b.2.distance(spot))).map(|(part, grip, _)| (part, grip))
    }

    /// Where a click would put a door or an exit, if the tool makes one and has no points yet.
    pub(super) fn wall_spot(&self, work: &Work, position: Pos2) -> Option<WallSpot> {
        let width_m = self.tool.opening_m(self.sizes).filter(|_| self.points.is_empty())?;
        Snapper { reach_m: self.reach_m(), ..self.snapper(work, &[]) }
            .wall_spot(self.camera.to_ground(position), width_m)
    }

    pub(super) fn on_move(&mut self, position: Pos2) {
        let before = self.pointer.replace(position).unwrap_or(position);
        let Some(drag) = &mut self.drag else { return };
        drag.has_moved |= drag.start.0.distance(position) > SLACK;
        if drag.held == Held::Sheet {
            self.move_camera(1.0, position, position - before);
        }
    }

    pub(super) fn on_press(&mut self, work: &Work, position: Pos2, button: PointerButton, modifiers: Modifiers) {
        (self.pointer, self.remark, self.is_free) = (Some(position), None, modifiers.command);
        let spot = self.camera.to_ground(position);
        let held = if button != PointerButton::Primary {
            Held::Sheet
        } else if self.tool != Tool::Select {
            Held::Tool(self.aim(work, position).0)
        } else if let Some((part, grip)) = self.grip_at(work, position) {
            Held::Grip(part, grip)
        } else {
            self.select_at(work, spot, modifiers.shift)
        };
        self.drag = Some(Drag { start: (position, spot), has_moved: false, held });
    }

    fn select_at(&mut self, work: &Work, spot: DVec2, adds: bool) -> Held {
        let hit = work.plan.hit(self.floor, spot, self.reach_m());
        match hit.map(|element| (element, self.selection.iter().position(|address| *address == element.address))) {
            Some((_, Some(index))) if adds => drop(self.selection.remove(index)),
            Some((element, None)) if adds => self.selection.push(element.address.clone()),
            Some((element, None)) => self.selection = vec![element.address.clone()],
            None if !adds => self.selection.clear(),
            _ => {}
        }
        if hit.is_some_and(Element::can_move) && !adds { Held::Selection } else { Held::Frame }
    }

    /// The elements that are being moved or reshaped, as they would be if the button went up now.
    pub(super) fn dragged(&self, work: &Work) -> Vec<Element> {
        let Some((drag, position)) = self.drag.as_ref().filter(|drag| drag.has_moved).zip(self.pointer) else {
            return Vec::new();
        };
        let mut moving = self.selection.clone();
        moving.sort();
        let (snapper, spot, start) = (self.snapper(work, &moving), self.camera.to_ground(position), drag.start.1);
        match drag.held {
            Held::Selection => {
                let mut corners = Vec::from_iter(
                    self.selected(work).flat_map(|element| &element.parts).flat_map(|part| part.form.corners()),
                );
                corners.sort_by(|a, b| a.distance(start).total_cmp(&b.distance(start)));
                let shift = match (&self.selection[..], &corners[..]) {
                    // A door stands in the middle of its wall, where nothing pulls it, so it slides along its own line.
                    ([door], &[a, b]) if door.key("through_wall").find(work.tree()).is_some() && a != b => {
                        let (way, shift) = ((b - a).normalize(), snapper.on_grid(spot - start));
                        if way.perp_dot(spot - start).abs() < 3.0 * snapper.reach_m {
                            shift.project_onto(way)
                        } else {
                            shift
                        }
                    }
                    _ => snapper.shift(spot - start, &corners[..corners.len().min(SNAPPING_CORNERS)]),
                };
                self.selected(work).map(|element| element.moved(shift)).collect()
            }
            Held::Grip(held, grip) => {
                let reshaped = |element: &Element| {
                    let corners = element.parts[held].form.corners();
                    let guides = match grip {
                        Grip::Corner(corner) if corners.len() > 1 => {
                            [1, corners.len() - 1].map(|step| corners[(corner + step) % corners.len()]).into()
                        }
                        _ => Vec::new(),
                    };
                    let to = snapper.point(spot, &guides).0;
                    let form = |(index, part): (usize, &Part)| {
                        if index == held { part.form.reshaped(grip, to) } else { part.form.clone() }
                    };
                    element.with_forms(element.parts.iter().enumerate().map(form))
                };
                self.selected(work).map(reshaped).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The frame that is being drawn round things to select them.
    pub(super) fn frame(&self) -> Option<Rectangle> {
        let drag = self.drag.as_ref().filter(|drag| drag.has_moved && drag.held == Held::Frame)?;
        Some(Rectangle::around([drag.start.1, self.camera.to_ground(self.pointer?)]))
    }

    pub(super) fn on_release(&mut self, work: &mut Work, position: Pos2) {
        self.on_move(position);
        let (dragged, frame) = (self.dragged(work), self.frame());
        let Some(Drag { has_moved, held, .. }) = self.drag.take() else { return };
        match held {
            Held::Sheet if !has_moved => self.on_right_click(work, position),
            Held::Sheet => {}
            Held::Tool(start) if has_moved && self.points.is_empty() && self.tool.stroke() != Stroke::Point => {
                self.points = vec![start];
                let end = self.aim(work, position).0;
                self.points.extend((end != start).then_some(end));
                self.finish(work);
            }
            Held::Tool(_) if self.points.is_empty() && self.tool.opening_m(self.sizes).is_some() => {
                let (tool, spot) = (self.tool, self.wall_spot(work, position));
                let what = format!("adding the {tool:?}").to_lowercase();
                self.add(work, &what, |additions| {
                    additions.open(tool, spot.ok_or("Click on a wall, or in a gap. Elsewhere, drag.")?)
                });
            }
            Held::Tool(_) => self.give(work, self.aim(work, position).0),
            Held::Frame => {
                let is_within = |element: &&Element| {
                    let bounds = element.bounds();
                    element.list != "floors"
                        && bounds.min.is_finite()
                        && frame.is_some_and(|frame| frame.joined(bounds) == frame)
                };
                let framed = work.plan.on(self.floor).filter(is_within).map(|element| element.address.clone());
                let all = std::collections::BTreeSet::from_iter(self.selection.drain(..).chain(framed));
                self.selection = all.into_iter().collect();
            }
            Held::Selection => self.replace_selection(work, "moving", &dragged),
            Held::Grip(..) => self.replace_selection(work, "reshaping", &dragged),
        }
    }

    /// Ends what is being drawn, or removes the corner under the pointer.
    fn on_right_click(&mut self, work: &mut Work, position: Pos2) {
        let element = self.selected(work).next();
        if let Some(((part, Grip::Corner(corner)), element)) = self.grip_at(work, position).zip(element) {
            let edits = element.parts[part].edits(&element.parts[part].form.without(corner), work.tree());
            work.change(&format!("removing a corner of {}", self.selection_in_words(work)), edits);
        } else if self.points.len() > 1 {
            self.finish(work);
        } else {
            self.points.clear();
        }
    }
}
