//! Which ground lies where on the screen.

use egui::{Pos2, Rect};
use glam::DVec2;

use crate::site::geometry::Rectangle;

/// Room for the exits' labels around a fitted plan, in points.
const MARGIN: f32 = 34.0;
/// The closest view, in points per metre.
const CLOSEST: f64 = 600.0;

#[derive(Debug, Clone, Copy)]
pub struct Camera {
    /// The local point in the middle of the map, in m.
    pub centre: DVec2,
    pub points_per_metre: f64,
    /// The map's place on the screen.
    pub rect: Rect,
}

impl Camera {
    pub fn fitting(area: Rectangle, rect: Rect) -> Self {
        let room = (rect.size() - egui::Vec2::splat(2.0 * MARGIN)).max(0.6 * rect.size()).max(egui::Vec2::splat(1.0));
        let points_per_metre = (DVec2::new(room.x.into(), room.y.into()) / area.size()).min_element().min(CLOSEST);
        Self { centre: area.centre(), points_per_metre, rect }
    }

    pub fn to_screen(self, point: DVec2) -> Pos2 {
        let offset = ((point - self.centre) * self.points_per_metre).as_vec2();
        self.rect.center() + egui::vec2(offset.x, -offset.y)
    }

    pub fn to_ground(self, position: Pos2) -> DVec2 {
        let offset = position - self.rect.center();
        self.centre + DVec2::new(offset.x.into(), (-offset.y).into()) / self.points_per_metre
    }

    pub fn visible(self) -> Rectangle {
        Rectangle::around([self.rect.min, self.rect.max].map(|corner| self.to_ground(corner)))
    }

    /// Zooms about `pivot` and then drags the ground along, as far as keeps some of `bounds` in sight.
    #[cfg(feature = "view")]
    pub fn moved(self, zoom: f64, pivot: Pos2, drag: egui::Vec2, bounds: Rectangle) -> Self {
        let farthest = (Self::fitting(bounds, self.rect).points_per_metre / 4.0).min(self.points_per_metre);
        let zoomed = Self { points_per_metre: (self.points_per_metre * zoom).clamp(farthest, CLOSEST), ..self };
        let centre = zoomed.centre + self.to_ground(pivot) - zoomed.to_ground(pivot + drag);
        let slack = 0.4 * zoomed.visible().size().abs();
        Self { centre: centre.clamp(bounds.min - slack, bounds.max + slack), ..zoomed }
    }
}
