//! Points and lengths that are typed while drawing.

use glam::DVec2;

use crate::limits;

pub const FORMS: &str =
    "x,y for a point · 5 for a length · 5<90 with an angle · @3,4 for a step · 20x10 for a rectangle";

/// Lengths are in m.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Typed {
    Point(DVec2),
    /// A step from the last point.
    Step(DVec2),
    /// A length from the last point towards the pointer.
    Length(f64),
    /// The width and the depth of a rectangle.
    Size(DVec2),
}

impl Typed {
    pub fn parse(text: &str) -> Option<Self> {
        let number = |text: &str| {
            text.trim()
                .trim_end_matches('m')
                .trim_end()
                .parse()
                .ok()
                .filter(|value: &f64| value.abs() <= limits::COORDINATE)
        };
        let pair = |text: &str, marks: &[char]| {
            text.trim().split_once(marks).and_then(|(a, b)| Some(DVec2::new(number(a)?, number(b)?)))
        };
        let polar = |DVec2 { x: length_m, y: degrees }| Self::Step(length_m * DVec2::from_angle(degrees.to_radians()));
        let relative = text.trim().strip_prefix('@');
        let text = relative.unwrap_or(text);
        (pair(text, &['x', 'X', '*']).map(Self::Size))
            .or(pair(text, &['<']).map(polar))
            .or(pair(text, &[',', ';', ' ']).map(if relative.is_some() { Self::Step } else { Self::Point }))
            .or(number(text).map(Self::Length))
    }

    /// The point that is meant after `last`, with the pointer at `pointer`. `None` if that takes a last point or a
    /// direction, and there is none.
    pub fn point(self, last: Option<DVec2>, pointer: Option<DVec2>) -> Option<DVec2> {
        match self {
            Self::Point(spot) => Some(spot),
            Self::Step(step) | Self::Size(step) => Some(last? + step),
            Self::Length(length_m) => Some(last? + length_m * (pointer? - last?).try_normalize()?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gives_its_point() {
        let point = |text| {
            Typed::parse(text)?.point(Some(DVec2::ONE), Some(DVec2::new(1.0, 9.0))).map(|at| (at * 1e6).round() / 1e6)
        };
        for (text, meant) in [
            ("2.5,-3", [2.5, -3.0]),
            (" 2 3 ", [2.0, 3.0]),
            ("2, 3", [2.0, 3.0]),
            ("@2,3", [3.0, 4.0]),
            ("4 m", [1.0, 5.0]),
            ("2<180", [-1.0, 1.0]),
            ("20 x 10", [21.0, 11.0]),
        ] {
            assert_eq!(point(text), Some(meant.into()), "{text}");
        }
        assert_eq!(["", "1,2,3", "nan", "1e30,0", "2,5x3"].map(Typed::parse), [None; 5]);
    }
}
