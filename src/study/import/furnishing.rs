//! The exits, places and crowds that a plan file gives one floor of an imported scenario.

use geo::{Area, BooleanOps, Distance, Euclidean, Intersects, MinimumRotatedRect, MultiPolygon, Polygon, Translate};
use glam::DVec2;
use toml::Value;

use super::draft::{Draft, area, elevation_m, floor_name, storey_guid};
use super::revision::Named;
use crate::error::rounded;
use crate::geometry::{Segment, coord, point, polygon};
use crate::import::drawn::Sheet;
use crate::import::layout::{self, Floor, Kind, by_place};
use crate::import::shapes::{bounds, closed};
use crate::import::storeys::DrawnStorey;
use crate::import::{Drawing, Fate, Inventory, People, Role, Shape, Swing};
use crate::limits;
use crate::scenario::{Batch, STAIR_SHARES};
use crate::site::wkt::Form;

/// The density at which a start area is filled if the file gives no head count, in people per m2.
const DENSITY: f64 = 1.0;
/// A drawn area that is thinner than this, in m, is taken to be a line, and is widened by `LINE_WIDTH`.
const LINE_THIN: f64 = 0.01;
/// The width that is added to a drawn area that is as thin as a line, in m, so that people can stand in it.
const LINE_WIDTH: f64 = 0.4;
/// How far the line of a drawn journey may end from its exit, and a door's hinge may lie from its opening, in m.
const NEAR: f64 = 0.5;
/// An exit that is made for an opening in the outer wall reaches this far to each side of the wall's outer face, in m.
const IN_OPENING: f64 = 0.1;
/// A picture shows a gap in the ground as a wall if it is at most twice this wide, in m.
const HALF_WALL_M: f64 = 0.3;
/// The lowest `rate` that a crowd may have, in people per second.
const SLOWEST: f64 = 0.001;

/// One exit, place, flight of stairs or start area: all drawn shapes that share a name, or one shape without a name.
pub struct Part<'a> {
    name: String,
    /// What stands in for its GUID, if it is an exit of a CAD drawing.
    guid: Option<String>,
    /// The first of the part's drawn shapes. `None` for an exit that is made from a door in the outer wall.
    first: Option<&'a Shape>,
    area: MultiPolygon,
}

impl Part<'_> {
    /// An exit, for a revision to name.
    pub fn named(&mut self) -> Option<Named<'_>> {
        Some(("exits", self.guid.as_deref()?, &mut self.name))
    }

    fn is_named(&self, name: &str) -> bool {
        self.first.is_some_and(|first| first.name == name)
    }

    fn is_drawn_again_as(&self, area: &Polygon) -> bool {
        self.area.intersects(area) && self.area.xor(area).unsigned_area() < 0.02 * area.unsigned_area()
    }
}

/// One floor in the drawing's own coordinates, before the option `offset` shifts it. The scenario's exits, places and
/// crowds are written from this.
pub struct Furnishing<'a> {
    pub drawing: &'a Drawing,
    pub ground: &'a MultiPolygon,
    pub openings: &'a [Segment],
    /// Which storey this floor is, if the drawing has several.
    pub storey: Option<&'a DrawnStorey>,
}

impl<'a> Furnishing<'a> {
    /// The openings in the outer wall: first those that are taken for exits, then those that are only suggested as
    /// exits.
    ///
    /// An opening is taken if it has a door and is on the ground floor. On other floors a door may lead onto a balcony.
    pub fn ways_out(&self) -> [Vec<MultiPolygon>; 2] {
        if self.drawing.with_role(Role::Exit).next().is_some() {
            return Default::default();
        }
        let marks = self.drawing.with_role(Role::Door).flat_map(|door| match Swing::of(door) {
            Some(swing) => vec![swing.hinge],
            None => Vec::from_iter(door.points()),
        });
        let marks = Vec::from_iter(marks);
        let is_door = |&&opening: &&Segment| {
            let behind = marks.iter().filter(|&&mark| opening.is_abreast(mark, 0.0)).map(|&mark| opening.ahead(mark));
            marks.iter().any(|&mark| opening.distance(mark) < NEAR)
                || behind
                    .filter(|&depth| depth > 0.0)
                    .reduce(f64::min)
                    .is_some_and(|depth| self.is_recess(opening, depth))
        };
        let (doors, gaps): (Vec<&Segment>, Vec<&Segment>) = self.openings.iter().take(limits::ITEMS).partition(is_door);
        let lists =
            if self.storey.is_none_or(|storey| storey.level == 0) { [doors, gaps] } else { [Vec::new(), doors] };
        lists.map(|openings| openings.iter().map(|opening| opening.strip(-IN_OPENING, IN_OPENING).into()).collect())
    }

    /// Whether walls lead straight from both ends of an opening to a door `depth_m` behind it. A space that is deeper
    /// than it is wide counts as a room, and not as a recess.
    fn is_recess(&self, opening: Segment, depth_m: f64) -> bool {
        let is_walled = |spot: DVec2| {
            let aside = 0.1 * opening.along().normalize();
            let probe = geo::Line::new(coord(spot - aside), coord(spot + aside));
            let mut rings = self.ground.iter().flat_map(|piece| piece.interiors().iter().chain([piece.exterior()]));
            rings.any(|ring| ring.intersects(&probe))
        };
        let inward = [0.3, 0.5, 0.7].map(|share| opening.moved(share * depth_m * opening.normal()));
        depth_m < opening.along().length() && inward.iter().all(|across| is_walled(across.a) && is_walled(across.b))
    }

    fn name(&self, kind: &str, number: impl std::fmt::Display) -> String {
        format!("{}{kind} {number}", self.storey.map_or(String::new(), |storey| floor_name(storey) + " "))
    }

    /// The drawn shapes of one role, such as the exits, gathered by name. Shapes off the ground are left out, unless
    /// they are exits.
    fn parts(&self, role: Role, kind: &str, inventory: &mut Inventory) -> Vec<Part<'a>> {
        let mut parts = Vec::<Part<'_>>::new();
        for (index, shape) in self.drawing.with_role(role).enumerate() {
            let Form::Polygon(drawn) = &shape.form else { continue };
            let is_thin = shape.bounds().size().min_element() < LINE_THIN;
            let area = if is_thin { polygon(shape.bounds().grown(LINE_WIDTH / 2.0).corners()) } else { drawn.clone() };
            let has_name = role != Role::Start && !shape.name.is_empty();
            if index >= limits::ITEMS {
                inventory.add(format!("{kind} areas"), 1, Fate::LeftOut("they are over the limit"));
            } else if role != Role::Exit && area.intersection(self.ground).unsigned_area() == 0.0 {
                inventory.add(format!("{kind} areas"), 1, Fate::LeftOut("they lie off the ground"));
            } else if self.drawing.is_linework && parts.iter().any(|part| part.is_drawn_again_as(&area)) {
                inventory.add(
                    format!("{kind} areas"),
                    1,
                    Fate::LeftOut("they repeat others, as a hatch does its outline"),
                );
            } else if let Some(part) = parts.iter_mut().find(|part| has_name && part.is_named(&shape.name)) {
                let has_own_wait = part.first.is_some_and(|first| first.people.wait_s != shape.people.wait_s);
                inventory.add(
                    "waits of targets with one id",
                    has_own_wait.into(),
                    Fate::LeftOut("all have that of the first"),
                );
                part.area.0.push(area);
            } else {
                let name = if has_name { self.name(kind, &shape.name) } else { self.name(kind, parts.len() + 1) };
                parts.push(Part { name, guid: None, first: Some(shape), area: area.into() });
            }
        }
        parts
    }

    /// The floor as a sheet in which to look for doors, rooms and stairs.
    pub fn sheet(&self) -> Sheet<'a> {
        let drawn = self.drawing.polygons(Role::Exit).cloned().map(MultiPolygon::from);
        let exits = self.ways_out().into_iter().flatten().chain(drawn).collect();
        Sheet { drawing: self.drawing, ground: self.ground, exits, offset: self.offset(), guid: self.guid() }
    }

    fn guid(&self) -> String {
        storey_guid(self.storey)
    }

    fn offset(&self) -> DVec2 {
        self.storey.map_or(DVec2::ZERO, |storey| storey.offset)
    }

    fn placed(&self, shape: &MultiPolygon) -> [(&'static str, Option<Value>); 2] {
        let (floor, offset) = (self.storey.map(|storey| floor_name(storey).into()), self.offset());
        [("floor", floor), ("area", Some(area(&shape.translate(offset.x, offset.y))))]
    }

    fn table<'k>(
        &self,
        draft: &mut Draft,
        list: &str,
        part: &Part<'_>,
        keys: impl IntoIterator<Item = (&'k str, Option<Value>)>,
    ) {
        draft.table(list, [("name", Some(part.name.as_str().into()))].into_iter().chain(self.placed(&part.area)));
        draft.keys(keys.into_iter().chain([("guid", part.guid.clone().map(Value::from))]));
    }

    /// The drawn exits, or else the doors in the outer wall.
    pub fn exits(&self, inventory: &mut Inventory) -> Vec<Part<'a>> {
        let (mut exits, [doors, _]) = (self.parts(Role::Exit, "exit", inventory), self.ways_out());
        inventory.add("doors in the outer wall", doors.len(), Role::Exit.taken());
        let door = |(number, area)| Part { name: self.name("door", number), guid: None, first: None, area };
        exits.extend((1..).zip(doors).map(door));
        for exit in exits.iter_mut().filter(|_| self.drawing.is_linework) {
            exit.guid = Some(by_place(&self.guid(), bounds(&exit.area).centre() + self.offset()));
        }
        exits
    }

    /// The exits and the other openings in the outer wall, for the picture and the list of the floor with this index.
    pub fn listed(&self, floor: usize, exits: &[Part<'_>]) -> Vec<layout::Part> {
        let listed = |area: &MultiPolygon, guid: &str| {
            let corners = area
                .minimum_rotated_rect()
                .map_or(Vec::new(), |all| all.exterior().coords().copied().map(point).collect());
            let [a, b, c, d, ..] = corners[..] else { return None };
            let lines =
                [Segment { a: a.midpoint(d), b: b.midpoint(c) }, Segment { a: a.midpoint(b), b: d.midpoint(c) }];
            let line = lines[usize::from(a.distance(b) < a.distance(d))].moved(self.offset());
            Some(layout::Part::new(guid, floor, line.middle(), Kind::Exit { line, max_flow_per_s: None }))
        };
        let exit = |exit: &Part<'_>| {
            let guess = exit.first.is_none().then(|| "A door in the outer wall, which is taken for an exit".into());
            Some(layout::Part { name: exit.name.clone(), guess, ..listed(&exit.area, exit.guid.as_ref()?)? })
        };
        let gap = |(number, area): (u32, &MultiPolygon)| {
            let mut gap = layout::Part { name: self.name("opening", number), ..listed(area, "")? };
            gap.leave_out("It may be a window or lead onto a balcony. The scenario has it as a comment", false);
            Some(gap)
        };
        exits.iter().filter_map(exit).chain((1..).zip(&self.ways_out()[1]).filter_map(gap)).collect()
    }

    /// The floor as its picture shows it.
    pub fn floor(&self) -> Floor {
        let ground = self.ground.translate(self.offset().x, self.offset().y);
        Floor {
            name: self.storey.map_or(String::new(), floor_name),
            guid: self.guid(),
            elevation_m: self.storey.map_or(0.0, elevation_m),
            voids: MultiPolygon::empty(),
            slabs: ground.clone(),
            obstacles: closed(&ground, HALF_WALL_M),
            ground,
        }
    }

    /// Adds the floor's exits, places, zones and crowds to the draft, and returns the numbers of exits and of crowds.
    /// Shapes that cannot be used are noted in the inventory.
    pub fn write(&self, exits: &[Part<'_>], draft: &mut Draft, inventory: &mut Inventory) -> [usize; 2] {
        let kinds = [(Role::Waypoint, "place"), (Role::Steps, "stairs"), (Role::Start, "start")];
        let [mut places, stairs, mut starts] = kinds.map(|(role, kind)| self.parts(role, kind, inventory));
        let [_, gaps] = self.ways_out();
        exits.iter().for_each(|exit| self.table(draft, "exits", exit, []));
        for gap in &gaps {
            let mut exit = Draft { text: "An opening in the outer wall. If it is a way out:".into() };
            exit.table("exits", self.placed(gap));
            draft.comment(&exit.text);
        }

        let people = || self.drawing.shapes.iter().map(|shape| &shape.people);
        let is_visited = |name: &String| name.is_empty() || people().any(|people| people.targets.contains(name));
        let unvisited =
            places.extract_if(.., |place| !place.first.is_some_and(|first| is_visited(&first.name))).count();
        inventory.add("places", unvisited, Fate::LeftOut("no source names them"));
        for place in &places {
            self.table(draft, "places", place, [("time", place.first.and_then(|first| first.people.wait_s).map(stay))]);
        }
        let on_steps = (100.0 * STAIR_SHARES[0].midpoint(STAIR_SHARES[1])).round() / 100.0;
        stairs.iter().for_each(|stairs| self.table(draft, "zones", stairs, [("speed_factor", Some(on_steps.into()))]));

        let is_empty = |start: &mut Part<'_>| {
            start.first.and_then(|first| first.people.batches.as_ref()).is_some_and(Vec::is_empty)
        };
        inventory.add("start areas", starts.extract_if(.., is_empty).count(), Fate::LeftOut("they let nobody in"));
        for (crowd, people) in starts.iter().filter_map(|start| Some((start, &start.first?.people))) {
            let count = (DENSITY * crowd.area.intersection(self.ground).unsigned_area()).round().max(1.0) as u32;
            self.table(
                draft,
                "crowds",
                crowd,
                arrivals(people.batches.as_deref().unwrap_or(&[Batch { span_s: [0.0; 2], count }])),
            );
            draft.keys(journey(people, &places, exits, self.drawn_goal(crowd, exits), inventory));
        }
        let mut placed = Vec::from_iter(self.drawing.with_role(Role::Person));
        placed.sort_by_key(|person| &person.people.targets);
        let parties = Vec::from_iter(placed.chunk_by(|a, b| a.people.targets == b.people.targets));
        for (number, party) in (1..).zip(&parties) {
            let positions =
                party.iter().flat_map(|person| person.points()).map(|spot| spot.to_array().map(rounded).to_vec());
            draft.table(
                "crowds",
                [
                    ("name", Some(self.name("placed", number).into())),
                    ("positions", Some(Vec::from_iter(positions).into())),
                ],
            );
            draft.keys(journey(&party[0].people, &places, exits, None, inventory));
        }
        [exits.len(), starts.len() + parties.len()]
    }

    /// The name of the exit that a drawn journey line leads to from this start area.
    fn drawn_goal(&self, start: &Part<'_>, exits: &[Part<'_>]) -> Option<String> {
        let ends =
            self.drawing.with_role(Role::Journey).filter_map(|line| line.points().next().zip(line.points().last()));
        let mut far_ends =
            ends.flat_map(|(a, b)| [(a, b), (b, a)]).filter(|&(near, _)| start.area.intersects(&coord(near)));
        let is_at = |exit: &Part<'_>, end: DVec2| Euclidean.distance(&geo::Point(coord(end)), &exit.area) < NEAR;
        far_ends.find_map(|(_, far)| exits.iter().find(|exit| is_at(exit, far))).map(|exit| exit.name.clone())
    }

    /// Adds commented-out templates for exits and crowds to the draft, if the plan has none.
    pub fn hint(&self, draft: &mut Draft, [exits, crowds]: [usize; 2]) {
        let floor =
            self.storey.map_or(String::new(), |storey| format!("floor = {}\n", Value::from(floor_name(storey))));
        let spans = super::draft::rectangle(bounds(&self.ground.translate(self.offset().x, self.offset().y)));
        if exits == 0 {
            draft.comment(&format!(
                "The plan has no exits. Its ground spans {spans} in metres.\n[[exits]]\n{floor}area = [x0, y0, x1, y1]"
            ));
        }
        if crowds == 0 {
            draft.comment(&format!("The plan has no start areas. Without an `area`, people start anywhere indoors.\n[[crowds]]\n{floor}count = 100"));
        }
    }
}

/// A distribution of waiting times with this mean and standard deviation, as TOML. A wide one is log-normal, since no
/// wait is negative.
fn stay([mean_s, sd_s]: [f64; 2]) -> Value {
    let sigma = (sd_s / mean_s).powi(2).ln_1p().sqrt();
    let keys = match sd_s {
        0.0 => return rounded(mean_s).into(),
        _ if 3.0 * sd_s <= mean_s => [("mean", mean_s), ("sd", sd_s)],
        _ => [("median", mean_s * (-sigma * sigma / 2.0).exp()), ("sigma", sigma)],
    };
    toml::Table::from_iter(keys.map(|(key, value)| (key.into(), rounded(value).into()))).into()
}

fn arrivals(batches: &[Batch]) -> Vec<(&'static str, Option<Value>)> {
    match *batches {
        [Batch { span_s: [from_s, to_s], count }] if f64::from(count) >= SLOWEST * (to_s - from_s) => {
            let rate = (to_s > from_s).then(|| (1e6 * f64::from(count) / (to_s - from_s)).round() / 1e6);
            let start = (from_s > 0.0).then_some(from_s);
            vec![("count", Some(count.into())), ("rate", rate.map(Value::from)), ("start", start.map(Value::from))]
        }
        _ => {
            let row = |batch: &Batch| {
                Vec::from_iter(
                    batch.span_s.map(|time_s| Value::from(rounded(time_s))).into_iter().chain([batch.count.into()]),
                )
            };
            vec![("timetable", Some(Vec::from_iter(batches.iter().map(row)).into()))]
        }
    }
}

/// A crowd's keys `via` and `goal`, from the targets that the plan file lists for it. `via` has the places before the
/// first exit in that list. `goal` is that exit, or else `drawn`, the exit that a drawn journey line leads to.
fn journey(
    people: &People,
    places: &[Part<'_>],
    exits: &[Part<'_>],
    drawn: Option<String>,
    inventory: &mut Inventory,
) -> [(&'static str, Option<Value>); 2] {
    let (mut via, mut goal) = (Vec::new(), None);
    for target in &people.targets {
        let [place, exit] =
            [places, exits].map(|parts| parts.iter().find(|part| part.is_named(target)).map(|part| part.name.clone()));
        inventory.add(
            "targets of crowds",
            (place.is_none() && exit.is_none()).into(),
            Fate::LeftOut("there is no such place or exit"),
        );
        via.extend(place);
        goal = exit;
        if goal.is_some() {
            break;
        }
    }
    let stays = goal.is_none() && !via.is_empty();
    inventory.add("crowds' stays at their last targets", stays.into(), Fate::LeftOut("they go on to the nearest exit"));
    [("via", (!via.is_empty()).then(|| via.into())), ("goal", goal.or(drawn).map(Value::from))]
}
