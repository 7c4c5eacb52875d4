//! The names and the colour scales of the mapped quantities.

use colorous::Gradient;

use super::round_down;
use crate::measures::{Layer, Maps};

/// How a layer, which is one mapped quantity such as density or speed, is named and drawn.
pub struct Style {
    /// The mapped quantity's name in the names of files.
    pub name: &'static str,
    /// The heading of the mapped quantity's column in a table.
    pub column: &'static str,
    pub title: &'static str,
    pub meaning: &'static str,
    pub(super) gradient: Gradient,
    /// The colour scale runs at least up to this value, in the mapped quantity's unit, so that a harmless map looks
    /// harmless.
    least_scale: f64,
}

impl Layer {
    pub fn style(self) -> Style {
        let style = |[name, column, title, meaning]: [&'static str; 4], gradient, least_scale| Style {
            name,
            column,
            title,
            meaning,
            gradient,
            least_scale,
        };
        let warm = colorous::YELLOW_ORANGE_RED;
        match self {
            Self::MeanDensity => style(
                [
                    "mean-density",
                    "mean_density_per_m2",
                    "Mean density, people per m²",
                    "People in each cell, averaged over the whole time.",
                ],
                warm,
                0.1,
            ),
            Self::PeakDensity => style(
                [
                    "peak-density",
                    "peak_density_per_m2",
                    "Peak density, people per m²",
                    "The highest local density that anyone met there.",
                ],
                warm,
                4.0,
            ),
            Self::Speed => style(
                [
                    "speed",
                    "speed_m_per_s",
                    "Mean speed, m/s",
                    "The distance walked in each cell over the time spent in it.",
                ],
                colorous::VIRIDIS,
                1.5,
            ),
            Self::LevelOfService => style(
                [
                    "level-of-service",
                    "level_of_service",
                    "Level of service, by people per m²",
                    "Fruin's levels for walkways, stairs or queues, from the mean local density of those who were there.",
                ],
                warm,
                6.0,
            ),
            Self::Congestion => style(
                [
                    "congestion",
                    "congestion_s",
                    "Time in congestion, s",
                    "How long someone there was slower than 0.5 m/s at level of service E or F.",
                ],
                warm,
                20.0,
            ),
            Self::Pressure => style(
                [
                    "pressure",
                    "pressure_per_s2",
                    "Crowd pressure, 1/s²",
                    "Local density times the variance over time of the local velocity (R = 1 m). An index of unsteady motion, not a force.",
                ],
                colorous::RED_PURPLE,
                0.1,
            ),
            Self::Contacts => style(
                [
                    "contacts",
                    "contact_s",
                    "Time in contact, s",
                    "How long those in each cell had someone within the distance of a contact, counted for each such person.",
                ],
                warm,
                10.0,
            ),
            Self::Watched => style(
                [
                    "state",
                    "state_s",
                    "Time in the watched state, s",
                    "How long people were in the watched state in each cell, added up over them.",
                ],
                colorous::RED_PURPLE,
                5.0,
            ),
            Self::Available => style(
                [
                    "available-time",
                    "available_s",
                    "Available time, s",
                    "When each cell first passes a limit of tenability.",
                ],
                colorous::PLASMA,
                10.0,
            ),
            Self::Required => style(
                [
                    "required-time",
                    "required_s",
                    "Required time, s",
                    "The last time at which anyone was in each cell, with any seed.",
                ],
                colorous::VIRIDIS,
                10.0,
            ),
            Self::Margin => style(
                ["margin", "margin_s", "Margin, s", "The available time less the required time. Red ground fails."],
                colorous::RED_BLUE,
                10.0,
            ),
            Self::Airborne => style(
                [
                    "airborne",
                    "particles_per_m2",
                    "Particles in the air, per m²",
                    "Aerosol and droplets from the infectious, averaged over the whole time.",
                ],
                colorous::RED_PURPLE,
                1.0,
            ),
        }
    }

    /// The value at the top of the colour scale: the layer's highest value, rounded up to a tick mark.
    pub fn full_scale(self, maps: &Maps) -> f64 {
        let values = (0..maps.cells.len()).filter_map(|cell| maps.value(self, cell)).map(f64::abs);
        let highest = values.fold(self.style().least_scale, f64::max);
        (highest / tick_step(highest) - 1e-9).ceil() * tick_step(highest)
    }
}

pub(super) fn tick_step(full_scale: f64) -> f64 {
    round_down(full_scale / 4.0)
}
