//! The tests of RiMEA 4.1.1, IMO MSC.1/Circ.1533, ISO 20414 and NIST TN 1822, with the profile `design`.
//!
//! Set-ups and criteria come from NIST's text and from other people's implementations, not from the standards. Passing
//! them certifies nothing.

mod behaviour;
mod components;
mod conveyances;
mod fire;
mod flows;
mod rooms;
mod storeys;

use std::ops::RangeInclusive;

use super::trial::{Trial, pick};
use super::{Comparison, bottlenecks, corridors};
use crate::error::Result;
use crate::report::Summary;

const RIMEA: &str = "RiMEA 4.1.1, second-hand from other implementations; this is no certification";
const IMO: &str = "IMO MSC.1/Circ.1533, second-hand from other implementations; this is no certification";
const ISO: &str = "NIST TN 1822, and ISO 20414 second-hand from other implementations; this is no certification";
const ANY: RangeInclusive<f64> = super::ANY[0]..=super::ANY[1];
const ABOVE_ONE: RangeInclusive<f64> = 1.001..=f64::INFINITY;

type Runs = Vec<Option<f64>>;

/// One numbered test of one standard.
struct Test<'a, 'b> {
    trial: &'a mut Trial<'b>,
    source: &'static str,
}

type Procedure = fn(&mut Test<'_, '_>) -> Result<()>;

pub fn rimea(trial: &mut Trial<'_>) -> Result<()> {
    let procedures: [Procedure; 16] = [
        |test| components::corridor(test, 1.33, 26.0..=34.0),
        |test| storeys::lone_climber(test, true, 0.7),
        |test| storeys::lone_climber(test, false, 0.8),
        |test| test.trial.fitted(corridors::fundamental_diagram),
        components::pre_movement,
        |test| components::corner(test, "area = [0, 0, 6, 2]"),
        components::speeds_by_age,
        storeys::parameter_study,
        |test| rooms::large_room(test, 20.0, 2.0).and_then(|()| rooms::large_room(test, 30.0, 3.5)),
        rooms::assigned_exits,
        rooms::exit_choice,
        rooms::bottlenecks,
        |test| test.fitted(storeys::crowded_stairs),
        |test| storeys::route_choice(test, ANY),
        |test| test.fitted(rooms::crowd_round_a_corner),
        |test| test.trial.fitted(|trial| corridors::single_files(trial, "design")),
    ];
    in_order(trial, RIMEA, &procedures)
}

pub fn imo(trial: &mut Trial<'_>) -> Result<()> {
    let procedures: [Procedure; 12] = [
        |test| components::corridor(test, 1.0, 39.5..=40.5),
        |test| storeys::lone_climber(test, true, 1.0),
        |test| storeys::lone_climber(test, false, 1.0),
        |test| test.trial.fitted(bottlenecks::design_door),
        components::pre_movement,
        |test| components::corner(test, "area = [0, 0, 6, 2]"),
        components::uniform_speeds,
        rooms::counterflow,
        |test| rooms::large_room(test, 30.0, 3.5),
        rooms::assigned_exits,
        |test| storeys::queue_at_stairs(test, 150, true),
        |test| test.trial.fitted(corridors::falling_flow),
    ];
    in_order(trial, IMO, &procedures)
}

/// The number that each of ISO's tests has in NIST TN 1822.
const NIST: [&str; 20] = [
    "1.1", "2.1", "2.2", "2.3", "2.4", "2.8", "2.10", "3.1", "4.1", "5.1", "5.2", "", "", "2.9", "3.2", "3.3", "",
    "2.5", "2.6", "2.7",
];

pub fn iso(trial: &mut Trial<'_>) -> Result<()> {
    let procedures: [Procedure; 21] = [
        |test| components::pre_movement(test).and_then(|()| components::distributions(test)),
        |test| components::corridor(test, 1.0, 39.5..=40.5).and_then(|()| components::turned_corridor(test)),
        conveyances::long_stairs,
        |test| components::corner(test, "area = [0, 0, 4, 2], speed = 1"),
        components::normal_speeds,
        rooms::counterflow,
        behaviour::impaired_mobility,
        rooms::assigned_exits,
        behaviour::closing_exit,
        |test| storeys::queue_at_stairs(test, 100, false),
        |test| test.trial.fitted(bottlenecks::design_door),
        flows::stair_widths,
        flows::densities,
        |test| test.fitted(behaviour::group),
        |test| test.fitted(behaviour::social_influence),
        |test| test.fitted(behaviour::familiar_exit),
        |test| storeys::route_choice(test, 50.01..=100.0),
        fire::speed_in_smoke,
        fire::incapacitation,
        conveyances::lift,
        conveyances::escalator,
    ];
    in_order(trial, ISO, &procedures)
}

fn in_order(trial: &mut Trial<'_>, source: &'static str, procedures: &[Procedure]) -> Result<()> {
    for (number, procedure) in (1usize..).zip(procedures) {
        let nist = NIST.get(number - 1).filter(|own| source == ISO && !own.is_empty());
        trial.test = format!("{number}{}. ", nist.map_or(String::new(), |own| format!(" (NIST {own})")));
        procedure(&mut Test { trial, source })?;
    }
    Ok(())
}

impl Test<'_, '_> {
    /// Adds one comparison of this test to the trial. Without a `reference` value, it names no source either.
    fn note(&mut self, name: &str, quantity: &str, reference: Option<f64>, accepted: RangeInclusive<f64>, runs: Runs) {
        let source = if reference.is_some() { self.source } else { "" };
        self.trial.note(Comparison::new(
            name.into(),
            quantity,
            source,
            reference.unwrap_or(0.0),
            accepted.into_inner().into(),
            runs,
        ));
    }

    fn fitted(&mut self, procedure: Procedure) -> Result<()> {
        let source = self.source;
        self.trial.fitted(|trial| procedure(&mut Test { trial, source }))
    }

    fn figures(&mut self, scenario: &str, figure: impl Fn(&Summary) -> Option<f64>) -> Result<Runs> {
        Ok(pick(&self.trial.evacuations(scenario)?, figure))
    }

    /// The evacuation times of each scenario.
    fn times<const N: usize>(&mut self, scenarios: [String; N]) -> Result<[Runs; N]> {
        let all = self.trial.all_evacuations(&scenarios)?;
        Ok(std::array::from_fn(|index| pick(&all[index], |run| run.evacuation_time_s)))
    }
}

fn ratios(of: &Runs, to: &Runs) -> Runs {
    of.iter().zip(to).map(|(of, to)| Some((*of)? / (*to)?)).collect()
}

/// The ground that some rectangles cover, as a TOML string.
fn covered(rectangles: impl IntoIterator<Item = [f64; 4]>) -> String {
    let rings = rectangles
        .into_iter()
        .map(|[x0, y0, x1, y1]| format!("(({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}, {x0} {y0}))"));
    format!("'MULTIPOLYGON ({})'", rings.collect::<Vec<_>>().join(", "))
}

/// Turns a point about the origin.
fn turned_spot(degrees: f64) -> impl Fn(f64, f64) -> [f64; 2] {
    move |x, y| glam::DVec2::from_angle(degrees.to_radians()).rotate([x, y].into()).into()
}

/// A rectangle that is turned about the origin, as a TOML string.
fn turned(degrees: f64, [x0, y0, x1, y1]: [f64; 4]) -> String {
    let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)].map(|(x, y)| turned_spot(degrees)(x, y));
    format!("'POLYGON (({}))'", corners.map(|[x, y]| format!("{x} {y}")).join(", "))
}

fn near(share: f64, figure: f64) -> RangeInclusive<f64> {
    let [least, most] = super::within(share, figure);
    least..=most
}
