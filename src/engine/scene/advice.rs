//! Warnings about sound scenarios whose answers would not mean what their users expect.

use glam::DVec2;

use super::{Entrant, Scene};
use crate::error::{Findings, excerpt, rounded};
use crate::models::{Datum, Way};
use crate::scenario::{Crowd, Item, Spec};
use crate::site::Region;
use crate::site::geometry::{Segment, Triangle};
use crate::site::lattice::to_metres;
use crate::site::walls::Walls;

/// With less than this to walk between a gap and touching the exit, its flow is far too high, in m.
const LEAST_PASSAGE: f64 = 0.8;
/// A wider gap is not taken for a door, in m.
const WIDEST_DOOR: f64 = 4.0;
/// Corners looked at per exit. A door has four.
const MOST_CORNERS: usize = 64;

pub fn advise(scene: &Scene, spec: &Spec, findings: &Findings) {
    if spec.has_exposure() && !scene.entrants.is_empty() && !scene.entrants.iter().any(Entrant::walks) {
        findings.warn(scene.place.fault(
            "nobody walks, so the run is complete at once, with no contacts and no exposure",
            "for people who sit, give a `delay` in place of speed = 0",
        ));
    }
    for crowd in spec.crowds.iter().filter(|crowd| crowd.roams && crowd.behaviour.is_none()) {
        let settings = &scene.cast.settings[crowd.model];
        if settings.model.way == Way::Needed {
            let problem = format!("has no goal, so the model {} leaves its people standing", settings.name);
            findings.warn(crowd.label.fault(problem, "give it a `behaviour`, or a model that needs no route"));
        }
    }
    let radius = scene.ranges.largest_radius;
    let areas = spec.exits.iter().filter_map(|exit| Some((exit.area.as_ref()?, exit.gate)));
    for (exit, (area, _)) in scene.exits.iter().zip(areas).filter(|(_, (_, gate))| gate.max_flow_per_s.is_none()) {
        if let Some(door) = door_beside(&scene.site.walls, &exit.shape, radius) {
            let (width, place) = (rounded(door.along().length()), scene.site.show(door.a.midpoint(door.b)));
            findings.warn(area.label.fault(
                format!("is right behind the {width} m gap at {place}, so the flow there will be too high"),
                "for a door's true capacity, extend the floor beyond it and put the exit 3 m away",
            ));
        }
    }
    for (line, given) in scene.lines.iter().zip(&spec.lines) {
        let is_near = |part: &Triangle| part.distance_to_segment(line.shape) < radius + 1e-3;
        if let Some(exit) = scene.exits.iter().find(|exit| exit.shape.triangles.iter().any(is_near)) {
            findings.warn(given.label.fault(
                format!("is so near the exit \"{}\" that people may leave before they cross it", excerpt(&exit.name)),
                format!("keep it over {} m from the exit, or use the exit's own count", rounded(radius)),
            ));
        }
    }
    for crowd in spec.crowds.iter().filter(|crowd| crowd.start_s > 0.0 && crowd.start_s >= spec.duration_s) {
        let problem = format!("starts at {} s, when the run is over", crowd.start_s);
        findings.warn(crowd.label.fault(problem, format!("raise `duration`, which is {} s", spec.duration_s)));
    }
    for people in scene.entrants.chunk_by(|a, b| a.crowd == b.crowd) {
        let crowd = &spec.crowds[people[0].crowd as usize];
        advise_on_paths(scene, crowd, people, findings);
        for part in crowd.parts.iter().filter(|part| part.share * (people.len() as f64) < 1.0 - 1e-9) {
            let problem = format!(
                "has a share of less than one person for \"{}\", so some seeds have none",
                excerpt(&spec.profiles[part.profile].name)
            );
            findings.warn(crowd.label.fault(problem, "raise the share, or give that person a crowd of their own"));
        }
    }
}

/// People make for the start of their model's path in a straight line.
fn advise_on_paths(scene: &Scene, crowd: &Item<Crowd>, people: &[Entrant], findings: &Findings) {
    for datum in &scene.cast.settings[crowd.model].data.records {
        if let Datum::Path(points) = datum
            && let Some(first) = points.first()
        {
            let start = scene.site.sheet.origin(crowd.floor).position(first.value);
            if scene.site.walls.enclose(start)
                && people.iter().any(|person| scene.site.walls.hide(to_metres(person.position), start))
            {
                findings.warn(
                    first
                        .label
                        .fault("is behind a wall from where someone starts", "begin the path within their sight"),
                );
            }
        }
    }
}

/// A gap in a thin wall that is too near the exit to hold anyone up, from jamb to jamb.
fn door_beside(walls: &Walls, exit: &Region, radius: f64) -> Option<Segment> {
    let range = radius + LEAST_PASSAGE;
    let is_within =
        |point: DVec2, range: f64| exit.triangles.iter().any(|part| part.closest(point).distance(point) < range);
    let jamb = |(index, wall): (u32, Segment)| {
        // The ground is on the left, so a corner that juts into it is a turn to the right.
        let turn = (wall.a - walls.all[index as usize].before).angle_to(wall.along());
        (turn < -45f64.to_radians() && is_within(wall.a, range)).then_some(wall.a)
    };
    let jambs: Vec<_> = walls.near(exit.bounds().grown(range)).filter_map(jamb).take(MOST_CORNERS).collect();
    let gaps = jambs.iter().enumerate().flat_map(|(index, &a)| jambs[..index].iter().map(move |&b| Segment { a, b }));
    let is_door = |gap: &Segment| {
        let (middle, (along, width)) = (gap.a.midpoint(gap.b), gap.along().normalize_and_length());
        let is_open = walls.enclose(middle) && [gap.a, gap.b].iter().all(|&jamb| !walls.hide(middle, jamb));
        // A long passage before the exit does limit the flow.
        let is_passage = |side: f64| {
            let inside = middle + side * range * along.perp();
            walls.enclose(inside)
                && !is_within(inside, radius)
                && [-1.0, 1.0].iter().all(|end| walls.hide(inside, inside + end * (width / 2.0 + 0.05) * along))
        };
        (2.0 * radius..WIDEST_DOOR).contains(&width) && is_open && !is_passage(-1.0) && !is_passage(1.0)
    };
    gaps.filter(is_door).min_by(|a, b| a.along().length().total_cmp(&b.along().length()))
}
