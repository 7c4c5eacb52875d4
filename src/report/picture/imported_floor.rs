//! One floor of an imported building, with what was found on it and each guess numbered.

use geo::{BooleanOps, MultiPolygon};
use glam::Vec2;

use super::canvas::{Canvas, Colour, circle, path};
use super::imported_plan::{FOOTER, MARGIN, REPAIR, SIZE, draw_axes};
use super::view::draw_label;
use super::{EXIT, FIXTURE, GROUND, INK, LINE, OUTSIDE, STUCK, View};
use crate::error::excerpt;
use crate::geometry::{Rectangle, Segment};
use crate::import::layout::{Floor, Kind, Part};
use crate::import::shapes::{bounds, shared};

/// A part with the number of its guess, if it has one, and with its occupants, if it is a room.
pub type Mark<'a> = (Option<usize>, &'a Part, Option<usize>);

const OCCUPIED: Colour = [214, 232, 250, 255];
const UNUSED: Colour = [196, 200, 206, 255];
const STEPS: Colour = [255, 226, 170, 255];
/// The margin round the ground within which the rest of the model is shown, in m.
const AROUND_M: f64 = 2.0;
const KEY: [(&str, Colour); 8] = [
    ("occupied", OCCUPIED),
    ("floor that is not used", UNUSED),
    ("stairs", STEPS),
    ("lift", LINE),
    ("door", FIXTURE),
    ("exit", EXIT),
    ("guess", REPAIR),
    ("left out", STUCK),
];

/// The picture of the floor with this index, as PNG. `marks` holds the parts of all floors.
pub fn imported_floor(index: usize, floor: &Floor, marks: &[Mark<'_>]) -> Vec<u8> {
    let marks = Vec::from_iter(marks.iter().filter(|(_, part, _)| part.is_on(index)));
    let ground = bounds(if floor.ground.0.is_empty() { &floor.slabs } else { &floor.ground });
    let near = ground.grown(ground.size().max_element().max(AROUND_M));
    let spots = marks.iter().map(|(_, part, _)| part.spot).filter(|&spot| near.distance(spot) == 0.0);
    let view = View::around(ground.joined(Rectangle::around(spots)).grown(AROUND_M), SIZE);
    let mut map = Canvas::new(view.size(), OUTSIDE);
    map.fill(view.outline(&floor.slabs).as_ref(), UNUSED);
    map.fill(view.outline(&floor.ground).as_ref(), GROUND);
    for (_, part, people) in &marks {
        if let Kind::Room { outline, .. } = &part.kind {
            map.fill(
                view.outline(&shared(outline, &floor.ground)).as_ref(),
                if *people > Some(0) { OCCUPIED } else { GROUND },
            );
            map.stroke(view.outline(outline).as_ref(), UNUSED, 1.0);
        }
    }
    map.fill(view.outline(&floor.obstacles.difference(&floor.ground)).as_ref(), INK);
    // A drawing's wall may be a single line.
    map.stroke(view.outline(&floor.ground).as_ref(), INK, 1.0);
    marks.iter().for_each(|(_, part, _)| draw_fixture(&mut map, view, &part.kind));
    marks.iter().for_each(|mark| draw_words(&mut map, view, index, mark));
    if !floor.name.is_empty() {
        draw_label(&mut map, &format!("{}, at {} m", excerpt(&floor.name), floor.elevation_m), Vec2::splat(8.0), INK);
    }

    let mut canvas = Canvas::new((map.size() + MARGIN).max(Vec2::X * 1200.0) + Vec2::Y * FOOTER, GROUND);
    canvas.paste(&map, Vec2::X * MARGIN.x);
    draw_axes(&mut canvas, view);
    let mut pen = canvas.text("Metres.", Vec2::new(12.0, canvas.size().y - 14.0), 18.0, INK);
    for (name, colour) in KEY {
        canvas.fill(circle(pen + Vec2::new(28.0, -6.0), 8.0).as_ref(), colour);
        pen = canvas.text(name, pen + Vec2::X * 41.0, 18.0, INK);
    }
    canvas.png()
}

fn draw_fixture(map: &mut Canvas, view: View, kind: &Kind) {
    let strokes = |lines: &[Segment]| path(lines.iter().map(|line| [line.a, line.b].map(|end| view.pixel(end))));
    match kind {
        Kind::Door { line, .. } => map.stroke(strokes(&[*line]).as_ref(), FIXTURE, 3.0),
        Kind::Exit { line, .. } => map.stroke(strokes(&[*line]).as_ref(), EXIT, 8.0),
        Kind::Lift { cabin, .. } => map.stroke(view.outline(&cabin.clone().into()).as_ref(), LINE, 3.0),
        Kind::Stairs(stairs) => {
            let treads = stairs.edges.array_windows().map(|&[foot, head]| crate::site::Flight { foot, head }.outline());
            for piece in treads.chain(stairs.landings.iter().cloned()) {
                map.fill(view.outline(&MultiPolygon::from(piece)).as_ref(), STEPS);
            }
            map.stroke(strokes(&stairs.edges).as_ref(), INK, 1.0);
        }
        Kind::Room { .. } | Kind::LeftOut(_) => {}
    }
}

/// Writes a room's name, use and people as far as they fit, and the number of any guess.
fn draw_words(map: &mut Canvas, view: View, floor: usize, &(number, part, people): &Mark<'_>) {
    let mut spot = view.pixel(match &part.kind {
        Kind::Stairs(stairs) if stairs.top_floor == floor => stairs.edges[stairs.edges.len() - 1].middle(),
        _ => part.spot,
    });
    if let Kind::Room { outline, purpose, .. } = &part.kind {
        let room = (bounds(outline).size().x * view.pixels_per_m) as f32;
        let load =
            people.filter(|&people| people > 0).map_or(purpose.to_string(), |people| format!("{purpose}: {people}"));
        for (line, drop) in [(excerpt(&part.name), -3.0), (load, 13.0)] {
            let size = (14.0 * room / map.text_width(&line, 14.0).max(1.0)).clamp(9.0, 14.0).floor();
            map.text(&line, spot + Vec2::new(-map.text_width(&line, size) / 2.0, drop), size, INK);
        }
        spot.y -= 30.0;
    }
    if let Some(number) = number.map(|number| number.to_string()) {
        // The number stands clear of a door, which it would hide.
        spot += if part.kind.width_m().is_some() { Vec2::new(16.0, -16.0) } else { Vec2::ZERO };
        map.fill(circle(spot, 12.0).as_ref(), if part.is_left_out() { STUCK } else { REPAIR });
        map.text(&number, spot + Vec2::new(-map.text_width(&number, 15.0) / 2.0, 5.0), 15.0, GROUND);
    }
}
