//! Builds a stand in 3-D: its terraces, seats, steps and walls.

use egui::Color32;
use glam::DVec2;

use super::faces::{Faces, Finish, PLAIN, TREAD};
use crate::geometry::Segment;
use crate::scenario::{SEAT_BACK_M, SeatRow, Seating};
use crate::site::Stand;

/// A stand with more seats than this shows each row as one bench, since single seats would be smaller than a pixel.
const MOST_SINGLE_SEATS: usize = 8000;
/// The heights of a seat and of its back, and of the barriers and parapets, in m.
const SEAT_HEIGHTS_M: [f64; 2] = [0.43, 0.82];
const BARRIER_M: f64 = 0.9;
const DEEPEST_SEAT_M: f64 = 0.4;
/// How far below its last row the back of a stand reaches if a concourse lies under it, in m.
const STRUCTURE_M: f64 = 0.8;

const CONCRETE: Finish = (PLAIN, Color32::from_rgb(198, 196, 192));
const TERRACE: Finish = (TREAD, Color32::from_rgb(176, 176, 178));
const AISLE: Finish = (TREAD, Color32::from_rgb(226, 214, 178));
const SEAT: Finish = (PLAIN, Color32::from_rgb(52, 96, 160));

/// Adds the level face between two edges that both have the second one's side on their left.
fn tread(faces: &mut Faces, [near, far]: [Segment; 2], elevation_m: f64, finish: Finish) {
    faces.quad([near.a, near.b, far.b, far.a].map(|corner| corner.extend(elevation_m)), finish);
}

/// Adds an upright face that is seen from both sides.
fn panel(faces: &mut Faces, edge: Segment, low_m: [f64; 2], high_m: [f64; 2], finish: Finish) {
    faces.side(edge, low_m, high_m, finish);
    faces.side(edge.reversed(), [low_m[1], low_m[0]], [high_m[1], high_m[0]], finish);
}

pub fn raise_stand(faces: &mut Faces, stand: &Stand) {
    for &row in &stand.rows {
        raise_row(faces, stand, row);
    }
    let (seating, base_m) = (&stand.seating, stand.elevation_m);
    for gangway in &seating.gangways {
        let ([near, far], elevation_m) =
            (gangway.depths_m.map(|depth_m| edges(seating, depth_m)), base_m + gangway.height_m);
        for (near, far) in near.into_iter().zip(far) {
            tread(faces, [near, far], elevation_m, AISLE);
            faces.side(near, [elevation_m - seating.row.rise_m; 2], [elevation_m; 2], CONCRETE);
        }
    }
    for (&tier, rib) in seating.tiers.iter().flat_map(|tier| seating.aisles().map(move |rib| (tier, rib))) {
        let (steps, [front_m, back_m]) = (tier.rows * seating.row.steps(), seating.depths_of(tier));
        let edge =
            |step: u32| seating.across_aisle(rib, front_m + (back_m - front_m) * f64::from(step) / f64::from(steps));
        let height_m =
            |step: u32| base_m + tier.height_m + f64::from(step * tier.rows) * seating.row.rise_m / f64::from(steps);
        for step in 0..steps {
            tread(faces, [edge(step), edge(step + 1)], height_m(step), AISLE);
            faces.side(edge(step + 1), [height_m(step); 2], [height_m(step + 1); 2], CONCRETE);
            for side in
                [Segment { a: edge(step).a, b: edge(step + 1).a }, Segment { a: edge(step).b, b: edge(step + 1).b }]
            {
                panel(faces, side, [height_m(step) - seating.row.rise_m; 2], [height_m(step); 2], CONCRETE);
            }
        }
    }
    enclose(faces, stand);
}

/// The edges of all blocks at a depth, from rib to rib.
fn edges(seating: &Seating, depth_m: f64) -> Vec<Segment> {
    seating.contour(depth_m, 0.0).array_windows().map(|&[a, b]| Segment { a, b }).collect()
}

fn raise_row(faces: &mut Faces, stand: &Stand, row: SeatRow) {
    let (seating, floor_m, up) =
        (&stand.seating, stand.elevation_m + row.height_m, stand.seating.along(row.block).perp());
    tread(faces, [row.front, row.back], floor_m, TERRACE);
    if seating.tiers.iter().any(|tier| tier.front_m == row.depth_m) {
        let barrier = row.front.moved(-SEAT_BACK_M * up);
        tread(faces, [barrier, row.front], floor_m + BARRIER_M, CONCRETE);
        [barrier, row.front.reversed()]
            .into_iter()
            .for_each(|edge| faces.side(edge, [floor_m; 2], [floor_m + BARRIER_M; 2], CONCRETE));
    } else {
        faces.side(row.front, [floor_m - seating.row.rise_m; 2], [floor_m; 2], CONCRETE);
    }
    let (seats, half) = (Vec::from_iter(seating.seats_in(row)), 0.45 * seating.row.seat_m * seating.along(row.block));
    let pan_m = (seating.row.depth_m - seating.row.seatway_m - SEAT_BACK_M).min(DEEPEST_SEAT_M);
    for bench in seats.chunks(if stand.seats.len() > MOST_SINGLE_SEATS { seats.len().max(1) } else { 1 }) {
        let to_back = |point: DVec2| point + (-row.back.ahead(point) - SEAT_BACK_M / 2.0) * up;
        let back = Segment { a: to_back(bench[0]) - half, b: to_back(bench[bench.len() - 1]) + half };
        tread(faces, [back.moved(-pan_m * up), back], floor_m + SEAT_HEIGHTS_M[0], SEAT);
        panel(faces, back, [floor_m + SEAT_HEIGHTS_M[0] / 2.0; 2], [floor_m + SEAT_HEIGHTS_M[1]; 2], SEAT);
    }
}

/// Adds the walls of the vomitories, and those at the back and at the ends of a raked stand.
fn enclose(faces: &mut Faces, stand: &Stand) {
    let (seating, base_m) = (&stand.seating, stand.elevation_m);
    let rake = seating.row.rise_m / seating.row.depth_m;
    for (all, (_, mouth)) in seating.vomitories.iter().flat_map(|all| seating.mouths().map(move |mouth| (all, mouth))) {
        let (floor_m, inner) = (base_m + all.gangway.height_m, mouth.moved(all.length_m * mouth.normal()));
        let tops_m = [floor_m + BARRIER_M, floor_m + BARRIER_M + rake * all.length_m];
        for side in [Segment { a: mouth.a, b: inner.a }, Segment { a: mouth.b, b: inner.b }] {
            panel(faces, side, [floor_m; 2], tops_m, CONCRETE);
        }
        if stand.concourse.is_none() {
            tread(faces, [mouth, inner], floor_m, AISLE);
        }
    }
    let Some(last) = seating.tiers.last().filter(|_| seating.row.rise_m > 0.0) else { return };
    let top_m = base_m + last.height_m + f64::from(last.rows) * seating.row.rise_m;
    let bottom_m = if stand.concourse.is_some() { top_m - STRUCTURE_M } else { base_m };
    edges(seating, seating.depth_m)
        .into_iter()
        .for_each(|edge| panel(faces, edge, [bottom_m; 2], [top_m + BARRIER_M; 2], CONCRETE));
    let [front, back] = [0.0, seating.depth_m].map(|depth_m| seating.contour(depth_m, 0.0));
    for rib in [0, seating.blocks()].into_iter().filter(|_| !seating.is_bowl) {
        panel(
            faces,
            Segment { a: front[rib], b: back[rib] },
            [base_m; 2],
            [base_m + BARRIER_M, top_m + BARRIER_M],
            CONCRETE,
        );
    }
    // The underside hides the terraces from the concourse.
    let under = |depth_m: f64, elevation_m: f64| {
        edges(seating, depth_m).into_iter().map(move |edge| [edge.a, edge.b].map(|end| end.extend(elevation_m)))
    };
    let from = seating.vomitories.as_ref().filter(|_| stand.concourse.is_some());
    if let Some(all) = from.filter(|all| all.gangway.depths_m[1] + all.length_m < seating.depth_m) {
        let near = under(
            all.gangway.depths_m[1] + all.length_m,
            base_m + all.gangway.height_m + rake * all.length_m - seating.row.rise_m,
        );
        for ([a, b], [c, d]) in near.zip(under(seating.depth_m, bottom_m)) {
            faces.quad([b, a, c, d], CONCRETE);
        }
    }
}
