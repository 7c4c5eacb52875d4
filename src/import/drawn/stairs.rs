//! Stairs in a drawing of several storeys: rows of lines on a layer of stairs, at one place on two floors.

use geo::{BooleanOps, ConvexHull, MultiPolygon, Polygon, Translate};

use super::Sheet;
use crate::geometry::{Rectangle, Segment};
use crate::import::layout::{Kind, Part, Stairs};
use crate::import::shapes::{Indexed, largest, overlap, union};
use crate::import::words::{has_any, words};
use crate::scenario::Climb;
use crate::site::Flight;

const STAIR_LAYERS: &str = "strs stair* steps *treppe* stufe*";
/// The least and the greatest width of a step, and depth of a tread, in m.
const WIDTHS_M: std::ops::Range<f64> = 0.6..8.0;
const GOINGS_M: std::ops::Range<f64> = 0.12..0.5;
/// The fewest steps that can climb a storey. Fewer are a flight that the drawing cuts off.
const FEWEST_STEPS: usize = 11;
/// The most lines of one floor that are looked at.
const MOST_LINES: usize = 4000;
/// A text says which way stairs go if it is this near their end, in m.
const NEAR_M: f64 = 2.0;

/// Whether a text marks the way up or the way down, if it is such a mark.
pub fn direction(text: &str) -> Option<bool> {
    let words = Some(words(text)).filter(|words| words.len() <= 2)?;
    [(true, "up auf aufwärts"), (false, "dn down ab abwärts")]
        .into_iter()
        .find(|(_, list)| has_any(&words, list))
        .map(|mark| mark.0)
}

/// The rows of three or more lines that lie a tread apart, in the scenario's coordinates.
fn flights(sheet: &Sheet<'_>) -> Vec<Vec<Segment>> {
    let (ground, mut lines) = (Indexed::new(sheet.ground), Vec::<Segment>::new());
    let pieces = sheet.on_layers(STAIR_LAYERS).flat_map(|shape| shape.pieces());
    for line in
        pieces.filter(|line| WIDTHS_M.contains(&line.along().length()) && ground.holds(line.middle())).take(MOST_LINES)
    {
        // A nosing is often drawn twice.
        if !lines.iter().any(|known| known.middle().distance(line.middle()) < 0.08 && is_alike(*known, line)) {
            lines.push(line);
        }
    }
    let mut rows = Vec::new();
    while let Some(seed) = lines.pop() {
        let mut row = vec![seed];
        for _ in 0..2 {
            while let Some(next) = lines.iter().position(|&line| follows(row[row.len() - 1], line)) {
                row.push(lines.swap_remove(next));
            }
            row.reverse();
        }
        rows.extend((row.len() > 2).then(|| row.into_iter().map(|line| line.moved(sheet.offset)).collect()));
    }
    rows
}

fn is_alike(a: Segment, b: Segment) -> bool {
    a.normal().dot(b.normal()).abs() > 0.8 && (0.6..1.67).contains(&(a.along().length() / b.along().length()))
}

fn follows(step: Segment, next: Segment) -> bool {
    let way = next.middle() - step.middle();
    is_alike(step, next) && GOINGS_M.contains(&way.length()) && way.normalize().dot(step.normal()).abs() > 0.7
}

/// A flight's edges, each turned so that the way on is on its left.
fn facing_on(row: &[Segment]) -> Vec<Segment> {
    let turned = |(index, &edge): (usize, &Segment)| {
        let way = row[(index + 1).min(row.len() - 1)].middle() - row[index.saturating_sub(1)].middle();
        if edge.normal().dot(way) > 0.0 { edge } else { edge.reversed() }
    };
    row.iter().enumerate().map(turned).collect()
}

/// The flights of a floor, gathered by which lie within a landing's reach of each other.
fn stairwells(sheet: &Sheet<'_>) -> Vec<(Rectangle, Vec<Vec<Segment>>)> {
    let mut wells = Vec::<(Rectangle, Vec<Vec<Segment>>)>::new();
    for row in flights(sheet) {
        let (mut bounds, reach_m) =
            (Rectangle::around(row.iter().flat_map(|edge| [edge.a, edge.b])), 1.5 * row[0].along().length());
        let (window, mut rows) = (bounds.grown(reach_m), vec![row]);
        for (other, more) in wells.extract_if(.., |well| overlap(well.0, window)) {
            bounds = bounds.joined(other);
            rows.extend(more);
        }
        wells.push((bounds, rows));
    }
    wells
}

/// The stairs from each sheet to the next.
pub fn between(sheets: &[Sheet<'_>]) -> Vec<Part> {
    let (wells, mut parts) = (Vec::from_iter(sheets.iter().map(stairwells)), Vec::new());
    for (floor, [below, above]) in wells.array_windows().enumerate() {
        for (bounds, upper) in above {
            let Some((_, lower)) = below.iter().find(|well| overlap(well.0, *bounds)) else { continue };
            let count = |rows: &[Vec<Segment>]| rows.iter().map(Vec::len).sum::<usize>();
            let rows = if count(lower) > count(upper) { lower } else { upper };
            let (stairs, is_marked) = join(rows, [&sheets[floor], &sheets[floor + 1]], floor + 1);
            let way = if is_marked {
                "as their text says"
            } else {
                "from the end with more room before it, as no text says UP or DN"
            };
            let (steps, spot) = (stairs.edges.len(), stairs.edges[0].middle());
            let mut part = Part::new("", floor, spot, Kind::Stairs(stairs));
            part.guess = Some(format!("{steps} steps, taken to rise {way}"));
            if steps < FEWEST_STEPS {
                part.leave_out(format!("Only {steps} of its steps are drawn. Add it as [[stairs]]"), true);
            }
            parts.push(part);
        }
    }
    parts
}

/// The flights as one stairs, and whether a text told which end is the foot.
fn join(rows: &[Vec<Segment>], [lower, upper]: [&Sheet<'_>; 2], top_floor: usize) -> (Stairs, bool) {
    let ground = lower.ground.translate(lower.offset.x, lower.offset.y);
    let both_ways = |row: &Vec<Segment>| [facing_on(row), facing_on(&Vec::from_iter(row.iter().rev().copied()))];
    let ways = Vec::from_iter(rows.iter().enumerate().flat_map(|(index, row)| both_ways(row).map(|way| (index, way))));
    let from = |first: usize| {
        let (mut used, mut edges, mut landings) = (vec![ways[first].0], ways[first].1.clone(), Vec::new());
        loop {
            let onto = edges[edges.len() - 1];
            let gap_m = |way: &&(usize, Vec<Segment>)| way.1[0].middle().distance(onto.middle() + 0.3 * onto.normal());
            let free = ways.iter().filter(|way| !used.contains(&way.0));
            let Some((index, next)) = free.min_by(|a, b| gap_m(a).total_cmp(&gap_m(b))) else {
                break (edges, landings);
            };
            landings.extend(landing([edges[edges.len() - 2], onto, next[0], next[1]], &ground));
            used.push(*index);
            edges.extend(next);
        }
    };
    let marks = |sheet: &Sheet<'_>, is_up: bool| {
        let marks = sheet.drawing.labels.iter().filter(|label| direction(&label.name) == Some(is_up));
        Vec::from_iter(marks.flat_map(|label| label.points()).map(|spot| spot + sheet.offset))
    };
    let (marks, indexed) = ([marks(lower, true), marks(upper, false)], Indexed::new(&ground));
    let off_m = |edges: &[Segment]| {
        let ends = [edges[0], edges[edges.len() - 1]].into_iter().zip(&marks);
        ends.flat_map(|(end, marks)| marks.iter().map(move |&mark| end.middle().distance(mark))).fold(NEAR_M, f64::min)
    };
    let room = |edges: &[Segment]| {
        (1..40).take_while(|&step| indexed.holds(edges[0].middle() - 0.1 * f64::from(step) * edges[0].normal())).count()
    };
    let choices = (0..ways.len().min(16)).map(from);
    let best = choices.min_by(|a, b| off_m(&a.0).total_cmp(&off_m(&b.0)).then(room(&b.0).cmp(&room(&a.0))));
    let (edges, landings) = best.expect("a stairwell has a flight");
    let is_marked = off_m(&edges) < NEAR_M;
    (Stairs { top_floor, edges, landings, riser_m: None, climb: Climb::Steps, open_sides: [false; 2] }, is_marked)
}

/// The landing between the second and the third of four edges, as deep as the flights are wide.
fn landing([before, onto, off, after]: [Segment; 4], ground: &MultiPolygon) -> Option<Polygon> {
    let is_straight = onto.normal().dot(off.normal()) > 0.9;
    let depth_m = if is_straight { 0.01 } else { onto.along().length() };
    let hull = MultiPolygon(vec![onto.strip(0.0, depth_m), off.strip(-depth_m, 0.0)]).convex_hull();
    let treads = union([Flight { foot: before, head: onto }, Flight { foot: off, head: after }].map(Flight::outline));
    largest(hull.intersection(ground).difference(&treads))
}
