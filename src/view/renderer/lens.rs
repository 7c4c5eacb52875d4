//! The uniform that tells the map's shaders which ground is in view, at what scale, and how it is coloured.

use super::heat;
use crate::gpu::record;
use crate::view::feed::LEAST_JUMP_M;
use crate::view::figure::to_grains;
use crate::view::painter::{Shot, Target};

/// Over a heat map, people shrink to this share of their width so that the ground's colour shows.
const BODY_SHARE_OVER_HEAT: f32 = 0.55;
/// The size of a traveller in a city, in screen points. It shrinks when more than `FEW_TRAVELLERS` are under way.
const DART_POINTS: f32 = 5.0;
const FEW_TRAVELLERS: f32 = 1000.0;
const OVERLAY_OPACITY: f32 = 0.9;
/// The usual width of a cell of the density heat map, in screen points.
const CELL_POINTS: f64 = 3.0;
/// The smallest width of a cell of the density heat map, in m.
const FINEST_CELL_M: f64 = 0.25;

record! {
    struct Lens {
        /// The point that the camera looks at, in grains.
        centre_x: i32,
        centre_y: i32,
        /// The column and the row of the render target's pixel that shows (`centre_x`, `centre_y`).
        centre_column: f32,
        centre_row: f32,
        /// The width of the whole render target, in pixels.
        width: f32,
        height: f32,
        pixels_per_metre: f32,
        pixels_per_point: f32,

        colouring: u32,
        body_share: f32,
        people_opacity: f32,
        /// The least size of someone in a city's streets, in screen points. Zero for a plan.
        dart_points: f32,
        trail_stride: u32,
        newest_sample: u32,
        /// A trail segment longer than this is not drawn, since it has wrapped round a periodic floor or changed
        /// floors.
        longest_stride_m: f32,

        heat_opacity: f32,
        /// The density heat map's south-west corner, relative to the point that the camera looks at.
        heat_west_m: f32,
        heat_south_m: f32,
        heat_cell_m: f32,

        heat_columns: u32,
        heat_rows: u32,
    }
}

impl Lens {
    pub fn new(shot: Shot<'_>, target: &Target) -> Self {
        let Shot { camera, moment, look, subject } = shot;
        let (centre, scale) = (to_grains(camera.centre), target.pixels_per_point);
        let visible = camera.visible();
        // The heat map's cells keep their place on the ground, or they would shimmer as the map is dragged.
        let coarsest_needed = visible.size().max_element() / f64::from(heat::SIDE - 4);
        let cell_m = (CELL_POINTS / camera.points_per_metre).max(FINEST_CELL_M).max(coarsest_needed);
        let corner = ((visible.min / cell_m).floor() - 1.0) * cell_m;
        let cells = ((visible.max - corner) / cell_m).as_uvec2() + 2;
        let otherwise = if subject.site().has_several_floors() { LEAST_JUMP_M } else { f32::MAX.into() };
        let longest_stride_m = subject.site().periodic.as_ref().map_or(otherwise, |periodic| periodic.length / 2.0);
        let has_heat = look.on_ground().is_some() && moment.has_density;
        Self {
            centre_x: centre.x,
            centre_y: centre.y,
            centre_column: camera.rect.center().x * scale,
            centre_row: camera.rect.center().y * scale,
            width: target.size().x as f32,
            height: target.size().y as f32,
            pixels_per_metre: camera.points_per_metre as f32 * scale,
            pixels_per_point: scale,
            colouring: shot.colouring() as u32,
            body_share: if has_heat { BODY_SHARE_OVER_HEAT } else { 1.0 },
            people_opacity: 1.0 - shot.blur(),
            dart_points: subject
                .cityscape()
                .map_or(0.0, |_| DART_POINTS * (FEW_TRAVELLERS / moment.present as f32).sqrt().min(1.0)),
            trail_stride: moment.trails.stride,
            newest_sample: moment.newest_sample,
            longest_stride_m: longest_stride_m as f32,
            heat_opacity: if has_heat { shot.blur().max(OVERLAY_OPACITY) } else { shot.blur() },
            heat_west_m: (corner.x - camera.centre.x) as f32,
            heat_south_m: (corner.y - camera.centre.y) as f32,
            heat_cell_m: cell_m as f32,

            heat_columns: cells.x,
            heat_rows: cells.y,
        }
    }
}
