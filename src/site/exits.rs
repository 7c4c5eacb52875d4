//! Where people pass out of an exit, whichever way its area is drawn.
//!
//! The outline of an exit's walkable part runs partly along walls and partly over open floor. Each stretch over open
//! floor is a *front*. The line between the two ends of a front is where the exit is narrowest: the wall that the exit
//! is drawn on, or the mouth of the gap that it lies in.

use geo::{BooleanOps, CoordsIter, Intersects, LineString, MultiPolygon, Polygon};
use glam::DVec2;

use super::doorway::{Doorway, RUN_OUT};
use super::{Region, Site, outline};
use crate::geometry::{Rectangle, Segment, point};

/// A point this near a wall is on it, in m. Snapping moves points by a fifth of that.
const ON_WALL: f64 = 5e-4;
/// A stretch of an exit's outline counts as straight if it strays less than this from the line between its ends, in m.
const STRAIGHT: f64 = 2e-3;
/// An exit that is this near a wall, in m, is taken to reach the wall, since no body fits between them.
pub(super) const SLACK: f64 = 0.301;
/// An exit that reaches farther than this from its wall, in m, is an area to gather in, and not a door.
const DEEPEST: f64 = 3.0;
/// A recess in the wall behind an exit must be wider than this, in m, to count as a gap to leave by.
const LEAST_GAP: f64 = 0.45;
/// A door in an exit's area that is up to this far past the exit's opening, in m, must be passed before people leave.
const DOOR_RANGE: f64 = 1.0;
/// How far behind a door in an exit the doorway is put, in m, so that nobody leaves before they are through the door.
const PAST_DOOR: f64 = 0.07;

/// How people leave by one exit.
#[derive(Debug, Clone, Default)]
pub struct WayOut {
    pub doorways: Vec<Doorway>,
    /// The part of the exit's area where people leave on touching it, unless they come through a doorway.
    pub ground: Option<Region>,
    /// The total width of the exit's doorways, and of the corridors whose whole end it takes up.
    /// `None` if the exit has neither.
    pub width_m: Option<f64>,
    /// Whether the exit can be entered from all sides, so that nothing limits its flow.
    pub stands_free: bool,
    /// How far the exit's area reaches from its wall into the room that people come from, in m. Zero if the exit has no
    /// `Front::Around`.
    pub depth_m: f64,
}

/// The kind of a front, which is a stretch of an exit's outline that runs over open floor.
/// Each segment here has the approaching people on its left.
enum Front {
    /// The stretch of outline runs straight from wall to wall.
    Across(Segment),
    /// The stretch of outline runs round a piece of wall, or round the mouths of gaps in a wall.
    Around { wall: Segment, openings: Vec<Segment>, depth_m: f64 },
    /// The stretch of outline follows the walls round a corner, or round the whole plan.
    Along,
    /// The exit stands in the open, or reaches too far from its wall to be a door.
    Free,
}

impl Site {
    /// Finds how people leave by an exit. `area` is the walkable part of the `drawn` exit, and `doors` holds every door
    /// of the site.
    pub fn way_out(&self, area: &Region, drawn: &MultiPolygon, floor: usize, doors: &[Segment]) -> WayOut {
        let (mut way, mut passages, mut lobbies) = (WayOut::default(), Vec::new(), Vec::new());
        let pieces = self.reaching_walls(area, floor);
        // An exit at the foot of stairs gets no doorway: people step off the stairs into the middle of the exit, and
        // the stairs limit their flow.
        for piece in pieces.iter().filter(|piece| !self.is_at_foot_of_stairs(piece)) {
            let fronts = self.fronts(piece, drawn);
            let is_narrow = |front: &Front| match front {
                Front::Across(line) => self.narrows_before(*line, doors),
                Front::Around { .. } => true,
                Front::Along | Front::Free => false,
            };
            let has_doorways = fronts.iter().any(is_narrow);
            way.stands_free |= fronts.iter().all(|front| matches!(front, Front::Free)) && !fronts.is_empty();
            for front in fronts {
                let (openings, lobby) = match front {
                    Front::Across(line) => (vec![line], None),
                    Front::Around { wall, openings, depth_m } => {
                        way.depth_m = way.depth_m.max(depth_m);
                        (openings, Some(wall.stretched(DEEPEST).strip(-STRAIGHT, DEEPEST + SLACK)))
                    }
                    Front::Along | Front::Free => continue,
                };
                passages.extend(&openings);
                lobbies.extend(lobby.into_iter().flat_map(|lobby| lobby.intersection(piece)));
                for opening in openings.into_iter().filter(|_| has_doorways) {
                    let set_back_m = self.room_for_doors(opening, piece, doors);
                    lobbies.extend((set_back_m > 0.0).then(|| opening.stretched(SLACK).strip(-set_back_m, 0.0)));
                    let line = opening.moved(-set_back_m * opening.normal());
                    way.doorways.push(Doorway::new(line, piece, &self.walls));
                }
            }
        }
        way.ground = match lobbies.is_empty() {
            true => Some(area.clone()),
            false => Region::new(outline::snapped(&area.shape.difference(&outline::union(lobbies)))),
        };
        way.width_m = clear_width(&passages);
        way
    }

    /// An exit's area, grown to reach any wall that one of its sides stops just short of. Only sides that are longer
    /// than the exit's contact with walls are moved.
    fn reaching_walls(&self, area: &Region, floor: usize) -> MultiPolygon {
        let mut added = Vec::new();
        for piece in &area.shape {
            let (on_walls, open): (Vec<_>, Vec<_>) =
                self.sides(piece.exterior()).into_iter().partition(|&side| self.is_on_wall(side.middle()));
            // The length of the exit's sides that lie on walls, in m. Those opposite `side` are left out, so that an
            // exit that nearly spans a corridor is grown to span it.
            let contact_m = |side: &Segment| -> f64 {
                let beside = on_walls.iter().filter(|other| other.normal().dot(side.normal()) > -0.9);
                beside.map(|other| other.along().length()).sum()
            };
            let faces_wall = |side: &Segment| {
                let inner = side.stretched(-STRAIGHT);
                [inner.a, inner.middle(), inner.b].iter().all(|&at| self.walls.hide(at, at - SLACK * side.normal()))
            };
            let short = open.into_iter().filter(|side| side.along().length() > contact_m(side)).filter(faces_wall);
            added.extend(short.map(|side| side.strip(-SLACK, STRAIGHT)));
        }
        if added.is_empty() {
            return area.shape.clone();
        }
        let grown = outline::union(added.into_iter().chain(area.shape.clone()));
        let pieces = outline::snapped(&grown.intersection(&self.floors[floor].walkable));
        // The added strips may reach through a thin wall, so pieces that do not touch the exit are dropped.
        pieces.into_iter().filter(|piece| piece.intersects(&area.shape)).collect()
    }

    fn is_on_wall(&self, point: DVec2) -> bool {
        self.walls.nearest(point, ON_WALL).is_some()
    }

    fn is_at_foot_of_stairs(&self, piece: &Polygon) -> bool {
        self.portals().any(|portal| piece.intersects(&portal.face.stretched(-0.01).strip(0.0, SLACK)))
    }

    /// The edges of a ring, cut wherever a wall begins or ends on them.
    fn sides(&self, ring: &LineString) -> Vec<Segment> {
        let edges = ring.lines().map(Segment::from);
        edges.flat_map(|edge| self.cut_at_corners(edge)).collect()
    }

    fn cut_at_corners(&self, line: Segment) -> Vec<Segment> {
        let corners = self.walls.near(line.bounds().grown(ON_WALL)).map(|(_, wall)| wall.a);
        let is_inside = |corner: &DVec2| line.distance(*corner) < ON_WALL && line.is_abreast(*corner, -ON_WALL);
        let mut points = Vec::from_iter(corners.filter(is_inside).chain([line.a, line.b]));
        points.sort_by(|a, b| a.distance(line.a).total_cmp(&b.distance(line.a)));
        points.array_windows().map(|&[a, b]| Segment { a, b }).collect()
    }

    fn fronts(&self, piece: &Polygon, drawn: &MultiPolygon) -> Vec<Front> {
        let mut sides = self.sides(piece.exterior());
        let Some(first) = sides.iter().position(|side| self.is_on_wall(side.a)) else { return vec![Front::Free] };
        sides.rotate_left(first);
        let (backing, open): (Vec<_>, Vec<_>) = sides.into_iter().partition(|side| self.is_on_wall(side.middle()));
        let chains = open.chunk_by(|_, next| !self.is_on_wall(next.a));
        let mut fronts = Vec::from_iter(chains.map(|chain| self.front(chain, &backing, drawn)));
        // If the exit surrounds a building, the building's door openings are edges of a hole in the exit's area.
        for ring in piece.interiors() {
            let open = self.sides(ring).into_iter().filter(|side| !self.is_on_wall(side.middle()));
            fronts.extend(open.map(|side| match self.is_on_wall(side.a) && self.is_on_wall(side.b) {
                true => Front::Across(side.reversed()),
                false => Front::Along,
            }));
        }
        fronts
    }

    /// Classifies one open stretch of an exit's outline. That stretch, `chain`, runs from wall to wall with the exit on
    /// its left. `backing` holds the exit's sides that lie on walls.
    fn front(&self, chain: &[Segment], backing: &[Segment], drawn: &MultiPolygon) -> Front {
        let chord = Segment { a: chain[chain.len() - 1].b, b: chain[0].a };
        let ahead = |line: Segment| chain.iter().map(move |side| line.ahead(side.a));
        let [behind_m, before_m] = [-1.0, 1.0].map(|sign| ahead(chord).map(|by| sign * by).fold(0.0, f64::max));
        if chord.along().length() < STRAIGHT {
            return Front::Free;
        } else if behind_m > SLACK {
            return Front::Along;
        } else if before_m < STRAIGHT {
            return Front::Across(chord);
        }
        let wall = wall_of_corner(chord, backing, drawn).unwrap_or(chord);
        // A pier or a curved wall may jut out in front of `wall`. The opening is then moved forward to clear it.
        let corners = backing.iter().map(|side| side.a).filter(|&corner| wall.is_abreast(corner, -STRAIGHT));
        let bulge_m = corners.map(|corner| wall.ahead(corner)).filter(|&by| by > STRAIGHT).fold(0.0, f64::max);
        let depth_m = ahead(wall).fold(0.0, f64::max);
        let width_m = wall.along().length();
        if bulge_m > SLACK || depth_m > DEEPEST || (width_m < LEAST_GAP && depth_m > 2.0 * width_m) {
            return Front::Free;
        }
        let parts = self.cut_at_corners(wall).into_iter();
        let is_gap = |part: &Segment| !self.is_on_wall(part.middle()) && part.along().length() > LEAST_GAP;
        let mut openings = Vec::from_iter(parts.filter(is_gap));
        if openings.is_empty() || bulge_m > 0.0 {
            openings = vec![as_drawn(wall, drawn).moved(bulge_m * wall.normal())];
        }
        Front::Around { wall, openings, depth_m }
    }

    /// Whether `line`, an exit's edge, lies on a wall, or so near a jutting corner or a door that people who queue
    /// there stand at the line.
    fn narrows_before(&self, line: Segment, doors: &[Segment]) -> bool {
        let inner = line.stretched(-0.01).moved(0.01 * line.normal());
        let is_near = |at: DVec2| {
            (-DOOR_RANGE..RUN_OUT).contains(&line.ahead(at))
                && line.is_abreast(at, 0.02)
                && !self.walls.hide(inner.closest(at), at)
        };
        let mut walls = self.walls.near(line.bounds().grown(RUN_OUT)).map(|(index, _)| self.walls.all[index as usize]);
        // The ground is on the left, so a corner that juts into it is a turn to the right.
        let is_jamb = |before: DVec2, wall: Segment| (wall.a - before).angle_to(wall.along()) < -0.2;
        self.is_on_wall(line.middle())
            || doors.iter().any(|door| is_near(door.middle()))
            || walls.any(|wall| {
                is_jamb(wall.before, wall.segment) && line.ahead(wall.segment.a) > -STRAIGHT && is_near(wall.segment.a)
            })
    }

    /// How far a doorway must move back to lie behind the doors in its exit, in m, but no farther than the floor goes.
    fn room_for_doors(&self, opening: Segment, piece: &Polygon, doors: &[Segment]) -> f64 {
        let is_in_exit = |door: &&Segment| {
            (-DOOR_RANGE..PAST_DOOR).contains(&opening.ahead(door.middle()))
                && opening.is_abreast(door.middle(), 0.0)
                && piece.intersects(&door.strip(-PAST_DOOR, PAST_DOOR))
        };
        let ends = doors.iter().filter(is_in_exit).flat_map(|door| [door.a, door.b]);
        let wanted_m = ends.map(|end| PAST_DOOR - opening.ahead(end)).fold(0.0, f64::max);
        let (start, outward) = (opening.middle() + ON_WALL * opening.normal(), -opening.normal());
        let walls = self.walls.near(Rectangle::around([start, start + wanted_m * outward]).grown(ON_WALL));
        walls.filter_map(|(_, wall)| Some((wall.hit(start, outward)? - ON_WALL).max(0.0))).fold(wanted_m, f64::min)
    }
}

/// For an exit in the corner of a room, the wall that it is a door in: the wall that it is drawn across, or else the
/// longer of the two. `None` if the exit is not in a corner.
fn wall_of_corner(chord: Segment, backing: &[Segment], drawn: &MultiPolygon) -> Option<Segment> {
    let deepest = |a: &DVec2, b: &DVec2| chord.ahead(*a).total_cmp(&chord.ahead(*b));
    let corner = backing.iter().map(|side| side.a).min_by(deepest)?;
    let legs = [Segment { a: chord.a, b: corner }, Segment { a: corner, b: chord.b }];
    let is_on_legs = |side: &Segment| legs.iter().any(|leg| leg.distance(side.middle()) < ON_WALL);
    let is_corner = legs[0].along().angle_to(legs[1].along()) > 45f64.to_radians() && backing.iter().all(is_on_legs);
    let merit = |leg: &Segment| {
        let is_straddled = drawn.coords_iter().any(|vertex| leg.ahead(point(vertex)) < -STRAIGHT);
        let length_m = leg.along().length();
        (is_straddled && length_m > LEAST_GAP, length_m)
    };
    let best = legs.into_iter().max_by(|a, b| merit(a).partial_cmp(&merit(b)).expect("lengths are finite"));
    best.filter(|_| is_corner)
}

/// The part of `wall` that the exit spans as it was drawn.
/// An exit that only adjoins the plan was grown to give it a walkable part, which must not widen its door.
fn as_drawn(wall: Segment, drawn: &MultiPolygon) -> Segment {
    let (along, length_m) = wall.along().normalize_and_length();
    let shares = || drawn.coords_iter().map(|vertex| along.dot(point(vertex) - wall.a));
    let (first_m, last_m) = (shares().fold(length_m, f64::min).max(0.0), shares().fold(0.0, f64::max).min(length_m));
    if first_m < last_m { Segment { a: wall.a + first_m * along, b: wall.a + last_m * along } } else { wall }
}

/// The total width of an exit's openings, in m. The two mouths of one gap in a wall count once.
fn clear_width(passages: &[Segment]) -> Option<f64> {
    let is_far_side = |index: usize| {
        let passage = passages[index];
        passages[..index].iter().any(|earlier| {
            earlier.normal().dot(passage.normal()) < -0.9
                && earlier.is_abreast(passage.middle(), 0.0)
                && (-DEEPEST..STRAIGHT).contains(&earlier.ahead(passage.middle()))
        })
    };
    let counted = (0..passages.len()).filter(|&index| !is_far_side(index));
    counted.map(|index| passages[index].along().length()).reduce(|sum, width_m| sum + width_m)
}
