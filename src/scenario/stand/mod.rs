//! The `[[stands]]` of a scenario: raked rows of seats, with their aisles, gangways and vomitories.

mod front;
mod seating;

use glam::DVec2;

use self::front::{Front, MOST_BLOCKS};
use self::seating::{Gangway, RowSize, Tier, Vomitories};
pub use self::seating::{Row, SEAT_BACK_M, Seating};
use super::building::{Building, Gate, read_ends};
use super::declared::{Bounds, Key, Kind, Section};
use super::fittings::append_unique;
use super::ground::{DIRECTION, Exit, read_direction};
use super::item::{Item, NAME, ON_FLOORS, choose, read_placed};
use super::node::Value;
use super::reader::{Entry, Labelled, Table};
use super::spec::{Spec, TIME};
use super::stairs::{Climb, Stairs};
use crate::error::rounded;
use crate::geometry::{Rectangle, Segment};
use crate::limits;

const MOST_ROWS: u32 = 200;
/// See [`Stand::entrance_classes`].
pub const CLASS_SPACING: usize = 6;
pub const MOST_CLASSES: usize = 2 * CLASS_SPACING - 1;
/// The height that the rows over a vomitory leave, with their own structure, in m.
const HEADROOM_M: f64 = 2.6;
const SHORTEST_VOMITORY_M: f64 = 2.0;
/// A vomitory is a ramp up to the first of these slopes. Else it has steps, and is long enough for the second.
const VOMITORY_SLOPES: [f64; 2] = [1.0 / 12.0, 0.6];
/// The least depth of a seat that is tipped up, with its back, in m.
const FOLDED_SEAT_M: f64 = 0.25;

pub const STAND: Section = Section {
    name: "stand",
    about: "See [stands](stands.md).",
    includes: None,
    keys: &[
        NAME,
        ON_FLOORS,
        Key::new("from", Kind::POINT, "one end of its front"),
        Key::new("to", Kind::POINT, "the other end"),
        Key::new("faces", DIRECTION, "the way that its spectators look"),
        Key::number("curve", Bounds::new(0.0, 270.0, "degrees"), "how far it bends round what it faces").or(0.0),
        Key::new("around", Kind::RECTANGLE, "makes it a bowl round this ground, in place of `from` and `to`"),
        Key::number("corner_radius", Bounds::new(1.0, 500.0, "m"), "of a bowl's front; by default 0.4 of its depth"),
        Key::whole("rows", 1, MOST_ROWS, "the number of its rows"),
        Key::number("row_depth", Bounds::new(0.65, 2.0, "m"), "from one row to the next").or(0.8),
        Key::number("rise", Bounds::new(0.0, 0.7, "m"), "how much higher each row is than the one in front").or(0.35),
        Key::number("seatway", Bounds::new(0.3, 1.5, "m"), "the clear width in front of the seats").or(0.3),
        Key::number("seat_width", Bounds::new(0.4, 1.0, "m"), "from one seat to the next").or(0.5),
        Key::whole("seats_per_row", 2, 200, "the most seats between two aisles").or(28.0),
        Key::whole("blocks", 1, MOST_BLOCKS as u32, "the number of its blocks, in place of `seats_per_row`"),
        Key::number("aisle_width", Bounds::new(0.7, 5.0, "m"), "the width of the aisles that climb it").or(1.2),
        Key::flag("side_aisles", true, "whether it has an aisle at each end"),
        Key::new("gangways", Kind::List(&Kind::Whole), "the rows that have a level gangway behind them"),
        Key::number("gangway_width", Bounds::new(0.9, 10.0, "m"), "the width of those").or(2.0),
        Key::new(
            "vomitories",
            Kind::Either(&[Kind::Whole, Kind::Flag]),
            "the number of passages out of the first of `gangways`, or true for one in each block",
        ),
        Key::number("vomitory_width", Bounds::new(0.9, 10.0, "m"), "the width of those").or(2.4),
        Key::new("concourse", Kind::Text, "the floor that they lead to; without it they are exits"),
        Key::new(
            "open_front",
            Kind::Flag,
            "whether the aisles open onto the floor; by default unless it has vomitories",
        ),
        Key::number("release", TIME, "nobody leaves their seat before this time"),
    ],
};

#[derive(Debug, Clone)]
pub struct Stand {
    pub seating: Seating,
    /// The floor that its vomitories lead to.
    pub concourse: Option<usize>,
    pub has_stepped_vomitories: bool,
    pub release_s: Option<f64>,
}

fn read_front(table: &mut Table<'_>, depth_m: f64) -> Option<Front> {
    let (curve, radius_m) = (table.number("curve").to_radians(), table.given_number("corner_radius"));
    let others = ["from", "to", "faces", "curve", "blocks"].map(|key| table.get(key));
    if let Some(around) = table.get("around") {
        if let Some(given) = others.into_iter().flatten().next() {
            return given.refuse("cannot go with `around`, which makes a whole bowl", "remove one of the two");
        }
        let corners = around.coordinates(&[4], "[x0, y0, x1, y1]")?;
        let pitch = Rectangle::around([DVec2::from_slice(&corners), DVec2::from_slice(&corners[2..])]);
        let most_m = pitch.size().min_element() / 2.0;
        if radius_m.unwrap_or(1.0) > most_m + 1e-9 {
            let problem = format!("is only {} m across", rounded(2.0 * most_m));
            return around.refuse(problem, "make it at least twice the `corner_radius`");
        }
        let radius_m = radius_m.unwrap_or((0.4 * depth_m).max(8.0)).min(most_m);
        // A side too short for a block would leave two aisles with nothing between them.
        let leaves_stub = most_m - radius_m < 2.0;
        return Some(Front::Bowl(pitch, if leaves_stub { most_m } else { radius_m }));
    } else if radius_m.is_some() {
        return table.refuse("has a `corner_radius` and is no bowl", "remove it, or give `around`");
    }
    let (ends, faces) = (read_ends(table), table.require("faces", "\"south\""));
    let ([a, b], faces) = (ends?.value, faces?);
    let (chord, facing) = (Segment { a, b }, read_direction(&faces)?);
    if chord.normal().dot(facing).abs() < 0.3 {
        return faces.refuse(
            "runs along the stand's front",
            "`from` and `to` are the ends of the front row, which people look across",
        );
    }
    Some(Front::Line(if chord.normal().dot(facing) < 0.0 { chord } else { chord.reversed() }, curve))
}

/// The tiers, the gangways in the order in which the scenario lists them, and the whole depth in m.
fn read_section(table: &mut Table<'_>, row: RowSize) -> Option<(Vec<Tier>, Vec<Gangway>, f64)> {
    let (rows, width_m) = (table.require("rows", "20").and_then(|rows| rows.whole()), table.number("gangway_width"));
    let given = table.get("gangways").map_or(Some(Vec::new()), |gangways| gangways.list("gangways = [10]"));
    let rows = rows?;
    let behind = given?.iter().map(|row| Some(row.whole_up_to(rows.into())? as u32)).collect::<Option<Vec<_>>>()?;
    let (mut tiers, mut gangways, mut depth_m, mut laid) = (Vec::new(), Vec::new(), 0.0, 0);
    for end in (0..=rows).filter(|end| behind.contains(end) || *end == rows) {
        if end > laid {
            tiers.push(Tier {
                front_m: depth_m + SEAT_BACK_M,
                height_m: f64::from(laid) * row.rise_m,
                rows: end - laid,
            });
            (depth_m, laid) = (depth_m + SEAT_BACK_M + f64::from(end - laid) * row.depth_m, end);
        }
        if let Some(place) = behind.iter().position(|&own| own == end) {
            gangways.push((
                place,
                Gangway { depths_m: [depth_m, depth_m + width_m], height_m: f64::from(end) * row.rise_m },
            ));
            depth_m += width_m;
        }
    }
    gangways.sort_by_key(|&(place, _)| place);
    Some((tiers, gangways.into_iter().map(|(_, gangway)| gangway).collect(), depth_m))
}

fn read_vomitories(given: &Entry<'_>, seating: &Seating, width_m: f64) -> Option<Vomitories> {
    let (blocks, row) = (seating.blocks(), seating.row);
    let count = match given.node.value {
        Value::Flag(is_in_each) => usize::from(is_in_each) * blocks,
        _ => given.whole_up_to(u32::MAX.into())? as usize,
    };
    let Some(&gangway) = seating.gangways.first().filter(|_| count > 0) else {
        return (count > 0).then(|| given.refuse("have no gangway to open off", "add one, as in gangways = [10]"))?;
    };
    if count > blocks {
        let remedy = "give at most one to a block, or make more blocks with a lower `seats_per_row`";
        return given.refuse(format!("are more than the stand's {blocks} blocks"), remedy);
    }
    let blocks = Vec::from_iter((0..count).map(|index| (2 * index + 1) * blocks / (2 * count)));
    let room_m = blocks
        .iter()
        .map(|&block| seating.across(block, gangway.depths_m[1]).along().length())
        .fold(f64::MAX, f64::min);
    if room_m < width_m + 1.0 {
        let problem = format!("are {width_m} m wide, and one lies in a block of {} m", rounded(room_m));
        return given.refuse(problem, "lower `vomitory_width`, or make the blocks wider");
    }
    let behind = seating.tiers.iter().find(|tier| tier.front_m > gangway.depths_m[1]).map_or(0, |tier| tier.rows);
    let rows = (HEADROOM_M / row.rise_m).max(SHORTEST_VOMITORY_M / row.depth_m).ceil().min(behind.into());
    Some(Vomitories { gangway, blocks, width_m, length_m: (rows * row.depth_m).max(SHORTEST_VOMITORY_M) })
}

impl Stand {
    fn read(table: &mut Table<'_>, building: &Building) -> Option<Self> {
        let [depth_m, rise_m, seatway_m, seat_m, aisle_m, vomitory_m] =
            ["row_depth", "rise", "seatway", "seat_width", "aisle_width", "vomitory_width"]
                .map(|key| table.number(key));
        let row = RowSize { depth_m, rise_m, seatway_m, seat_m };
        let (longest_m, blocks) =
            (f64::from(table.whole("seats_per_row")) * seat_m + aisle_m, table.given_whole("blocks"));
        let (has_side_aisles, is_open, release_s) =
            (table.flag("side_aisles"), table.given_flag("open_front"), table.given_number("release"));
        let (vomitories, concourse, section) =
            (table.get("vomitories"), table.get("concourse"), read_section(table, row));
        let front = read_front(table, section.as_ref().map_or(0.0, |section| section.2));
        let ((tiers, gangways, depth_m), front) = (section?, front?);
        if seatway_m + FOLDED_SEAT_M > row.depth_m + 1e-9 {
            let remedy = format!("make `row_depth` at least {FOLDED_SEAT_M} m more than `seatway`");
            return table.refuse("has no room for seats behind its `seatway`", remedy);
        }
        let inset_m = if has_side_aisles { aisle_m / 2.0 } else { 0.0 };
        let mut corners = front.corners(depth_m, longest_m, blocks.map(|blocks| blocks as usize), inset_m);
        if corners.len() == 2 && !has_side_aisles {
            corners = front.corners(depth_m, longest_m, Some(2), inset_m);
        } else if corners.len() > MOST_BLOCKS + 1 {
            return table.refuse("has too many blocks", format!("the limit is {MOST_BLOCKS}; give its size in metres"));
        }
        let (ribs, is_bowl) = (front.ribs(&corners, aisle_m, has_side_aisles), matches!(front, Front::Bowl(..)));
        let mut seating =
            Seating { ribs, is_bowl, row, tiers, gangways, depth_m, aisle_m, vomitories: None, is_open: true };
        seating.check(table, front)?;
        seating.vomitories = vomitories.and_then(|given| read_vomitories(&given, &seating, vomitory_m));
        if seating.rows().all(|own| seating.seats_in(own).next().is_none()) {
            return table
                .refuse("has no room for a seat between its aisles", "lengthen its front, or lower `aisle_width`");
        }
        seating.is_open = is_open.unwrap_or(seating.vomitories.is_none());
        let concourse = match (concourse, &seating.vomitories) {
            (None, _) => None,
            (Some(given), None) => return given.refuse("has no vomitories that lead to it", "add `vomitories`"),
            (Some(given), Some(_)) => match choose(&given, "a floor", &building.floors)?[..] {
                [floor] => Some(floor),
                _ => return given.refuse("is several floors", "name one"),
            },
        };
        Some(Self { seating, concourse, has_stepped_vomitories: false, release_s })
    }

    /// Whether people can come in from outside, to find their seats.
    pub fn has_entrances(&self) -> bool {
        self.concourse.is_some() || self.seating.is_open
    }

    /// The class of each entrance: each vomitory to a concourse, or else the foot of each aisle. One route leads to all
    /// entrances of a class, so a stadium needs few routes. Two of a class are at least `CLASS_SPACING` entrances apart.
    pub fn entrance_classes(&self) -> Vec<usize> {
        let count =
            if self.concourse.is_some() { self.seating.mouths().count() } else { self.seating.aisles().count() };
        let runs = (count / CLASS_SPACING).max(1);
        (0..runs).flat_map(|run| 0..(run + 1) * count / runs - run * count / runs).collect()
    }
}

impl Seating {
    fn check(&self, table: &Table<'_>, front: Front) -> Option<()> {
        let front_m = |block: usize| self.across(block, 0.0).along().dot(self.along(block));
        let is_reversed =
            matches!(front, Front::Line(chord, _) if chord.along().length() < self.aisle_m + self.row.seat_m);
        if is_reversed || !(0..self.blocks()).all(|block| front_m(block) >= self.row.seat_m / 2.0) {
            let remedy = "lengthen its front, raise `seats_per_row` or `corner_radius`, or lower `aisle_width`";
            return table.refuse("has aisles that run into each other at its front", remedy);
        }
        let back_m: f64 = (0..self.blocks()).map(|block| self.across(block, self.depth_m).along().length()).sum();
        let seats = back_m / self.row.seat_m * f64::from(self.tiers.iter().map(|tier| tier.rows).sum::<u32>());
        if seats > limits::SEATS as f64 {
            return table
                .refuse("has too many seats", format!("the limit is {}; give its size in metres", limits::SEATS));
        }
        Some(())
    }
}

impl Spec {
    /// Reads the stands, and adds their vomitories to the stairs or to the exits.
    pub(super) fn read_stands(&mut self, top: &mut Table<'_>) {
        let mut stands = read_placed(top, "stands", &self.building.floors, |table| Stand::read(table, &self.building));
        for stand in &mut stands {
            match stand.concourse {
                Some(_) => _ = self.building.lead_to_concourse(top, stand),
                None => append_unique(
                    top,
                    &mut self.exits,
                    vomitories_as(stand, |mouth, length_m| exit_at(stand, mouth, length_m)),
                ),
            }
        }
        self.building.stands = stands;
    }
}

/// What `make` gives for the mouth and the length of each vomitory, under the name of that vomitory.
fn vomitories_as<T>(stand: &Item<Stand>, make: impl Fn(Segment, f64) -> T) -> Vec<Item<T>> {
    let length_m = stand.seating.vomitories.as_ref().map_or(0.0, |all| all.length_m);
    let named = |(number, (_, mouth)): (u32, (usize, Segment))| Item {
        family: format!("{} vomitory", stand.name),
        ..stand.part_named(format!("vomitory {number}"), make(mouth, length_m))
    };
    (1..).zip(stand.seating.mouths()).map(named).collect()
}

fn exit_at(stand: &Item<Stand>, mouth: Segment, length_m: f64) -> Exit {
    let gate = Gate { is_open: true, max_flow_per_s: None, closes_after: None };
    Exit { area: Some(stand.area_of(mouth.strip(length_m - 0.3, length_m))), gate, width_m: None, wall_m: None }
}

impl Building {
    fn lead_to_concourse(&mut self, top: &Table<'_>, stand: &mut Item<Stand>) -> Option<()> {
        let (floor, all) = (stand.concourse?, stand.seating.vomitories.as_ref()?);
        let open_m = all.length_m;
        let gangway_m = self.elevation_m(stand.floor) + all.gangway.height_m;
        let drop_m = gangway_m - self.elevation_m(floor);
        if floor == stand.floor {
            top.note(
                stand
                    .label
                    .fault("has its own floor as its `concourse`", "give the concourse under it a floor of its own"),
            );
            return None;
        } else if drop_m < -0.05 {
            let problem = format!("has its gangway at an elevation of {} m, below its `concourse`", rounded(gangway_m));
            top.note(stand.label.fault(problem, "give that floor this `elevation`, or a lower one"));
            return None;
        }
        let length_m = open_m.max(drop_m / VOMITORY_SLOPES[1]);
        let climb = if drop_m <= VOMITORY_SLOPES[0] * length_m { Climb::Ramp } else { Climb::Steps };
        stand.value.has_stepped_vomitories = climb == Climb::Steps;
        if length_m > open_m {
            // Stairs lie on the floor at their top, so no row can go on over them.
            let rows = (length_m / stand.seating.row.depth_m).ceil();
            stand.value.seating.vomitories.as_mut()?.length_m = rows * stand.seating.row.depth_m;
        }
        let end = |edge: Segment| Labelled { value: [edge.a, edge.b], label: stand.label.clone() };
        let stairs = vomitories_as(stand, |mouth, length_m| Stairs {
            top_elevation_m: Some(gangway_m.max(self.elevation_m(floor))),
            ..Stairs::straight(floor, end(mouth.moved(length_m * mouth.normal())), end(mouth), climb)
        });
        append_unique(top, &mut self.stairs, stairs);
        Some(())
    }
}
