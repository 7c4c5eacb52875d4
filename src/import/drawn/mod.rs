//! The doors, rooms and stairs that a CAD drawing shows.

mod stairs;

use geo::{Area, BooleanOps, Intersects, LinesIter, MultiPolygon, Polygon, Translate};
use glam::DVec2;

use super::layout::{Kind, Part, by_place, name_all};
use super::rooms::{enclosed_by, guess_use};
use super::shapes::{Indexed, inside, shared_m2, union};
use super::words::{has_any, words};
use super::{Drawing, Role, Shape, Swing, uses};
use crate::geometry::{Segment, coord};
use crate::limits;
use crate::site::outline::self_crossing;

/// The words of layers that hold the outlines of rooms.
const ROOM_LAYERS: &str = "area areas room rooms space spaces spce *raum* räume raeume *fläche* *flaeche*";
/// A door's jamb is at most this far from the end of its leaf, in m.
const JAMB_M: f64 = 0.15;
/// The lines of one room's label, such as its number and its name, are this near each other, in m.
const STAMP_M: f64 = 1.2;
/// A door this near an exit is that exit, in m.
const AT_EXIT_M: f64 = 0.6;

/// One floor of a drawing, in the drawing's own coordinates.
pub struct Sheet<'a> {
    pub drawing: &'a Drawing,
    pub ground: &'a MultiPolygon,
    pub exits: Vec<MultiPolygon>,
    /// What moves it into the scenario's coordinates.
    pub offset: DVec2,
    /// What stands in for its GUID.
    pub guid: String,
}

/// The parts of all floors, in the scenario's coordinates. The sheets are in order from the lowest up.
pub fn parts(sheets: &[Sheet<'_>]) -> Vec<Part> {
    let mut parts = stairs::between(sheets);
    for (floor, sheet) in sheets.iter().enumerate() {
        let doors = sheet.doors();
        let door = |line: Segment| Part::new("", floor, line.middle(), Kind::Door { line, max_flow_per_s: None });
        parts.extend(doors.iter().map(|line| door(line.moved(sheet.offset))));
        let rooms = sheet.rooms(floor, &doors, &parts);
        parts.extend(rooms);
    }
    for part in &mut parts {
        // A point inside a room may jump when a wall moves a little, and the middle of its bounds does not.
        let spot = if let Kind::Room { outline, .. } = &part.kind {
            super::shapes::bounds(outline).centre()
        } else {
            part.spot
        };
        part.guids = vec![by_place(&sheets[part.floor].guid, spot)];
    }
    name_all(&mut parts);
    parts
}

impl Sheet<'_> {
    /// The shapes that are no part of the plan, and lie on a layer with one of these words.
    fn on_layers(&self, list: &str) -> impl Iterator<Item = &Shape> {
        let layers = self.drawing.left_out.chunk_by(|a, b| a.name == b.name);
        layers
            .filter(move |run| has_any(&words(&run[0].name), list))
            .flatten()
            .filter(|shape| shape.role == Role::Other)
    }

    /// The inner doors, from jamb to jamb.
    fn doors(&self) -> Vec<Segment> {
        let ground = Indexed::new(self.ground);
        let walls = rstar::RTree::bulk_load(self.ground.lines_iter().collect());
        let is_at_wall = |end: DVec2| walls.locate_within_distance(coord(end).into(), JAMB_M * JAMB_M).next().is_some();
        let swings = self.drawing.with_role(Role::Door).filter_map(Swing::of).take(limits::ITEMS / 2);
        let leaves = Vec::from_iter(swings.flat_map(|swing| swing.tips.map(|tip| Segment { a: swing.hinge, b: tip })));
        let mut doors = Vec::<Segment>::new();
        for &leaf in &leaves {
            let meets_it =
                |other: &&Segment| other.b.distance(leaf.b) < JAMB_M && other.along().dot(leaf.along()) < -0.1;
            let line = Segment { a: leaf.a, b: leaves.iter().find(meets_it).map_or(leaf.b, |other| other.a) };
            let spans_gap = is_at_wall(line.a)
                && is_at_wall(line.b)
                && [-0.5, -0.1, 0.1, 0.5].iter().all(|aside| ground.holds(line.middle() + aside * line.normal()));
            let is_exit =
                || self.exits.iter().any(|exit| exit.intersects(&line.stretched(-0.1).strip(-AT_EXIT_M, AT_EXIT_M)));
            if spans_gap && !doors.iter().any(|known| known.distance(line.middle()) < JAMB_M) && !is_exit() {
                doors.push(line);
            }
        }
        doors
    }

    /// The name of an outline: the text in it that tells a use, or else the one nearest its middle, with those beside that.
    fn name_in(&self, outline: &MultiPolygon) -> String {
        let window = super::shapes::bounds(outline);
        let is_inside = |label: &&Shape| {
            label.points().any(|spot| window.distance(spot) == 0.0 && outline.intersects(&coord(spot)))
        };
        let is_figure = |text: &str| {
            ["m2", "m²", "sq", "sf", "ft2", "="]
                .iter()
                .any(|unit| text.to_lowercase().contains(unit) && text.contains(char::is_numeric))
        };
        let texts = self.drawing.labels.iter().filter(is_inside);
        let texts =
            Vec::from_iter(texts.filter(|label| !is_figure(&label.name) && stairs::direction(&label.name).is_none()));
        let apart_m = |label: &Shape, spot: DVec2| label.bounds().distance(spot);
        let rank = |label: &Shape| (uses::by_name(&label.name).is_empty(), apart_m(label, window.centre()));
        let Some(main) = texts.iter().min_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("spots are finite")) else {
            return String::new();
        };
        let stamp = texts.iter().filter(|label| apart_m(label, main.bounds().centre()) < STAMP_M);
        Vec::from_iter(stamp.map(|label| label.name.as_str()).take(3)).join(" ")
    }

    /// The labelled outlines on layers of rooms, with their uses. Where there are none, whatever the walls and doors
    /// enclose is a room if a text in it names one, but gets no people unasked.
    fn rooms(&self, floor: usize, doors: &[Segment], parts: &[Part]) -> Vec<Part> {
        let rings = self.on_layers(ROOM_LAYERS).map(|shape| shape.lines()[0]).filter(|line| line.is_closed());
        let drawn =
            rings.map(|ring| Polygon::new(ring.clone(), Vec::new())).filter(|ring| self_crossing(ring).is_none());
        let mut drawn = Vec::from_iter(drawn.map(MultiPolygon::from).take(limits::ITEMS / 2));
        drawn.retain(|outline| shared_m2(outline, self.ground) > (0.5 * outline.unsigned_area()).max(1.0));
        drawn.sort_by(|a, b| a.unsigned_area().total_cmp(&b.unsigned_area()));
        let mut outlines = Vec::<MultiPolygon>::new();
        for outline in drawn {
            // A larger outline round rooms is that of a flat or of the whole floor.
            if outlines.iter().map(|room| shared_m2(&outline, room)).sum::<f64>() < 0.5 * outline.unsigned_area() {
                outlines.push(outline);
            }
        }
        let has_outlines = outlines.iter().any(|outline| !self.name_in(outline).is_empty());
        if !has_outlines {
            let is_named = self.drawing.labels.iter().any(|label| !uses::by_name(&label.name).is_empty());
            let shut = union(doors.iter().map(|door| door.stretched(JAMB_M).strip(-0.01, 0.01)));
            outlines = if is_named { enclosed_by(self.ground, &shut) } else { Vec::new() };
        }
        let is_filled = has_outlines && self.drawing.with_role(Role::Start).next().is_none();
        let room = |outline: MultiPolygon| {
            let name = Some(self.name_in(&outline)).filter(|name| has_outlines || !name.is_empty())?;
            let outline = outline.union(&MultiPolygon::empty()).translate(self.offset.x, self.offset.y);
            let (purpose, guess) = match guess_use(&name, &outline, floor, parts) {
                filled if is_filled => filled,
                _ => ("", None),
            };
            Some(Part {
                name,
                guess,
                ..Part::new("", floor, inside(&outline), Kind::Room { outline, purpose, people: None })
            })
        };
        outlines.into_iter().filter_map(room).collect()
    }
}
