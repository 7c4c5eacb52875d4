//! Triangles and strokes on the ground: the plan, and what changes with the moment.

use egui::Color32;
use glam::{DVec2, IVec2};

use super::cityscape::Cityscape;
use super::feed::{LEAST_JUMP_M, Portrait};
use super::figure::to_grains;
use super::look::Overlay;
use super::painter::Shot;
use super::palette::{BUILT, FAINT_INK, GROUND, INK, LINE, NEUTRAL, OPEN, SHUT, SIGHT, WATER};
use super::subject::Subject;
use crate::city::network::Network;
use crate::fire::{Cells, opacity};
use crate::geometry::{Segment, Triangle};
use crate::report::fixtures::{self, Drawing, Kind};
use crate::report::round_down;
use crate::site::Region;

const SMOKE: Color32 = Color32::from_rgb(56, 52, 48);
/// Arrows of the route field are at least this far apart, in screen points.
const ARROW_SPACING: f64 = 22.0;
/// Half the width of the cross that marks a goal, in screen points.
const GOAL_ARM: f64 = 5.0;

/// A filled triangle or a stroke, with the same layout as in `shaders/view/marks.wgsl`.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Mark {
    pub corners: [IVec2; 3],
    pub colour: Color32,
    pub width_points: f32,
}

#[derive(Default)]
pub struct Sketch {
    pub fills: Vec<Mark>,
    pub strokes: Vec<Mark>,
    /// Dots, as strokes of no length, and the crosses of goals. They are drawn over the people, since a dot that marks a possible next step may
    /// lie within the person's body.
    pub dots: Vec<Mark>,
}

impl Sketch {
    /// A sketch of what stays the same through a run, such as the ground and the walls.
    pub fn of_plan(subject: &Subject) -> Self {
        if let Some(scape) = subject.cityscape() {
            return Self::of_city(scape);
        }
        let (site, mut sketch) = (subject.site(), Self::of_markings(subject, |_| true));
        sketch.fill(&site.ground.triangles, GROUND);
        fixtures::walls(site)
            .for_each(|wall| sketch.stroke(wall, if subject.has_walls() { INK } else { NEUTRAL }, 1.7));
        sketch
    }

    /// A sketch of zones, counting lines, and the fixtures whose kind `shows` accepts. Doors are left out.
    pub fn of_markings(subject: &Subject, shows: fn(Kind) -> bool) -> Self {
        let (setting, mut sketch) = (subject.setting(), Self::default());
        for zone in setting.zones {
            sketch.outline(&zone.shape, NEUTRAL, 1.2);
        }
        for line in setting.lines {
            sketch.stroke(line.shape, LINE, 1.6);
        }
        for Drawing { kind, strokes, hatching, .. } in fixtures::drawings(&setting) {
            if shows(kind) && kind != Kind::Door {
                hatching.into_iter().for_each(|tread| sketch.stroke(tread, NEUTRAL, 1.0));
                strokes.into_iter().for_each(|stroke| sketch.stroke(stroke, FAINT_INK, 1.6));
            }
        }
        sketch
    }

    fn of_city(scape: &Cityscape) -> Self {
        let (Network { map, streets, .. }, mut sketch) = (&scape.city.network, Self::default());
        let local = |spot: DVec2| scape.site.local(spot, None);
        let squares = map.squares.iter().filter(|(_, level)| *level == 0).map(|(square, _)| (square, GROUND));
        let areas = map
            .water
            .iter()
            .map(|water| (water, WATER))
            .chain(squares)
            .chain(map.buildings.iter().map(|one| (&one.outline, BUILT)));
        for (area, colour) in areas {
            scape.region(area).into_iter().for_each(|region| sketch.fill(&region.triangles, colour));
        }
        for (_, link) in streets.stretches().filter(|(_, link)| link.street.level >= 0) {
            let Segment { a, b } = streets.segment(link);
            let middle = Segment { a: local(a), b: local(b) }.stretched(link.half_width_m / 2.0);
            let [left, right] = [1.0, -1.0].map(|side| middle.moved(middle.normal() * side * link.half_width_m));
            sketch.fill(&[Triangle([right.a, right.b, left.b]), Triangle([right.a, left.b, left.a])], GROUND);
        }
        for line in &scape.city.spec.transit {
            line.stops
                .array_windows()
                .for_each(|[a, b]| sketch.stroke(Segment { a: local(a.value), b: local(b.value) }, LINE, 1.0));
        }
        sketch
    }

    /// A sketch of what changes: smoke, exits, doors and zones as they are now, the route field, and the chosen person's route
    /// and isovist.
    pub fn of_moment(shot: Shot<'_>) -> Self {
        let mut sketch = Self::default();
        let setting = shot.subject.setting();
        for (zone, _) in setting.zones.iter().zip(&shot.moment.is_impeded).filter(|(_, is_impeded)| **is_impeded) {
            sketch.fill(&zone.shape.triangles, INK.gamma_multiply(0.2));
        }
        if let Some(fire) = shot.subject.simulated().and_then(|scene| scene.fire.as_ref()) {
            sketch.smoke(&fire.cells, &shot.moment.smoke);
        }
        for (door, &is_open) in setting.doors.iter().zip(&shot.moment.open_doors) {
            sketch.stroke(door.shape, if is_open { OPEN } else { SHUT }, if is_open { 1.2 } else { 4.5 });
        }
        if shot.look.has(Overlay::Routes) {
            sketch.route_field(shot);
        }
        if let Some(portrait) = shot.portrait() {
            sketch.portrait(
                |point| setting.site.atlas.floor_at(point),
                portrait,
                GOAL_ARM / shot.camera.points_per_metre,
            );
        }
        for (exit, &is_open) in setting.exits.iter().zip(&shot.moment.is_open) {
            let colour = if is_open { OPEN } else { SHUT };
            sketch.fill(&exit.shape.triangles, colour.gamma_multiply(0.6));
            sketch.outline(&exit.shape, colour, 3.0);
        }
        sketch
    }

    fn smoke(&mut self, cells: &Cells, extinctions: &[f32]) {
        for (cell, &spot) in cells.spot_of_cell.iter().enumerate() {
            let extinction = cells.patch_of_spot.get(spot as usize).and_then(|&patch| extinctions.get(patch as usize));
            if let Some(opacity) = extinction.map(|&extinction| opacity(extinction)).filter(|&opacity| opacity > 0.01) {
                let [a, b, c, d] = cells.grid.rectangle(cell).corners();
                self.fill(&[Triangle([a, b, c]), Triangle([a, c, d])], SMOKE.gamma_multiply(opacity));
            }
        }
    }

    fn portrait(
        &mut self,
        floor_of: impl Fn(DVec2) -> usize,
        Portrait { position, sight, route, errands, companions, options, .. }: &Portrait,
        goal_arm_m: f64,
    ) {
        for (&a, &b) in sight.iter().zip(sight.iter().cycle().skip(1)) {
            self.fill(&[Triangle([*position, a, b])], SIGHT.gamma_multiply(0.25));
            self.stroke(Segment { a, b }, SIGHT, 1.4);
        }
        for (colour, width_points) in [(GROUND, 5.0), (INK, 2.2)] {
            // A long segment is a jump between floors and is not drawn, except on errands, whose legs are long and keep
            // to one floor.
            let pieces = route.array_windows().filter(|[a, b]| a.distance(*b) < LEAST_JUMP_M || !errands.is_empty());
            pieces.for_each(|&[a, b]| self.stroke(Segment { a, b }, colour, width_points));
        }
        for &(_, mate) in companions.iter().filter(|(_, mate)| floor_of(*mate) == floor_of(*position)) {
            self.stroke(Segment { a: *position, b: mate }, LINE, 3.0);
        }
        // A goal is a cross, since anything round would be taken for a person.
        for (colour, width_points) in [(INK, 5.5), (SIGHT, 2.5)] {
            for (&goal, arm) in
                errands.iter().flat_map(|goal| [DVec2::ONE, DVec2::ONE.perp()].map(|arm| (goal, arm * goal_arm_m)))
            {
                self.dots.push(Mark {
                    corners: [goal - arm, goal + arm, goal + arm].map(to_grains),
                    colour,
                    width_points,
                });
            }
        }
        options.iter().for_each(|&(landing, chance)| self.dot(landing, SHUT, 3.0 + 11.0 * chance.sqrt()));
    }

    /// Adds the route field's arrows. They stand on round coordinates, so that they keep their place on the ground as
    /// the map is dragged.
    fn route_field(&mut self, shot: Shot<'_>) {
        let Some((scene, (route, _))) = shot.subject.simulated().zip(shot.route()) else { return };
        let (camera, field) = (shot.camera, &shot.moment.fields[route]);
        let spacing = round_down(2.5 * ARROW_SPACING / camera.points_per_metre);
        let length = (0.6 * spacing).min(18.0 / camera.points_per_metre);
        let (visible, bounds) = (camera.visible(), scene.site.bounds);
        let [low, high] = [visible.min.max(bounds.min), visible.max.min(bounds.max)]
            .map(|corner| ((corner - bounds.min) / spacing).floor().as_ivec2());
        for node in (low.y..=high.y).flat_map(|row| (low.x..=high.x).map(move |column| IVec2::new(column, row))) {
            let point = bounds.min + (node.as_dvec2() + 0.5) * spacing;
            let course = field.course(&scene.tiles, point).filter(|_| bounds.distance(point) == 0.0);
            if let Some(way) = course.and_then(|course| course.direction.try_normalize()) {
                let tip = point + way * length / 2.0;
                for (angle, share) in [(0.0, 1.0), (0.5, 0.35), (-0.5, 0.35)] {
                    let tail = tip - DVec2::from_angle(angle).rotate(way) * length * share;
                    self.stroke(Segment { a: tail, b: tip }, FAINT_INK.lerp_to_gamma(GROUND, 0.3), 1.3);
                }
            }
        }
    }

    fn fill(&mut self, triangles: &[Triangle], colour: Color32) {
        let mark = |triangle: &Triangle| Mark { corners: triangle.0.map(to_grains), colour, width_points: 0.0 };
        self.fills.extend(triangles.iter().map(mark));
    }

    fn outline(&mut self, region: &Region, colour: Color32, width_points: f32) {
        region.edges().for_each(|edge| self.stroke(edge, colour, width_points));
    }

    fn dot(&mut self, point: DVec2, colour: Color32, width_points: f32) {
        self.dots.push(Mark { corners: [to_grains(point); 3], colour, width_points });
    }

    fn stroke(&mut self, Segment { a, b }: Segment, colour: Color32, width_points: f32) {
        self.strokes.push(Mark { corners: [a, b, b].map(to_grains), colour, width_points });
    }
}
