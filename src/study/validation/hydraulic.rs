//! Compares the default profile with the hydraulic method, and escalators with their planning capacities.

use super::bottlenecks::{flow_case, thin_door};
use super::trial::{Trial, pick};
use super::{Comparison, within};
use crate::error::Result;
use crate::measures::hydraulic::{LAYERS_M, LEVEL_FLOW};
use crate::report::Summary;
use crate::study::calibration;

pub const METHOD: &str = "The hydraulic method of the SFPE, second-hand";
const EXAMPLES: &str = "The worked examples of the SFPE's handbook and guide, second-hand";
const PLANNING: &str = "Barney's practical capacities, second-hand";
/// Riser and tread in inches, and the flow on such stairs in people per second and metre of effective width.
const PITCHES: [(f64, f64, f64); 4] = [(7.5, 10.0, 0.94), (7.0, 11.0, 1.01), (6.5, 12.0, 1.09), (6.5, 13.0, 1.16)];
/// The least and the most flow that pass, as shares of the reference flow. The range is wider below, since too low a
/// flow errs on the safe side.
const FLOW_SHARES: [f64; 2] = [0.8, 1.1];
/// The least and the most evacuation time that pass, as shares of the reference.
const TIME_SHARES: [f64; 2] = [0.95, 1.25];
const ESCALATOR_TOLERANCE: f64 = 0.15;

struct Case {
    name: String,
    scenario: String,
    reference: f64,
}

/// The hydraulic method's flow on stairs of any pitch, in people per second, and the range that passes. The formula
/// fits `PITCHES` to about 1 %.
pub fn stair_flow(width: f64, [run, rise]: [f64; 2]) -> (f64, [f64; 2]) {
    let flow = 0.94 * 0.863 * (run / rise).sqrt() * (width - LAYERS_M);
    (flow, FLOW_SHARES.map(|share| share * flow))
}

/// The number of people who keep up a steady flow through this width, in m, for most of a minute.
fn crowd_for(width: f64) -> u32 {
    (75.0 * (width - 0.1)) as u32
}

fn thin_doors() -> [Case; 8] {
    [0.75, 0.85, 1.0, 1.2, 1.5, 1.8, 2.4, 3.0].map(|width| Case {
        name: format!("door {width:.2} m"),
        scenario: thin_door("design", crowd_for(width), width),
        reference: LEVEL_FLOW * (width - LAYERS_M),
    })
}

pub fn doors(trial: &mut Trial<'_>) -> Result<()> {
    compare(trial, &thin_doors(), ("flow, 1/s", METHOD), FLOW_SHARES, |run| run.lines["mouth"].flow_per_s)
}

/// Doors behind which people turn at once, as they do from a room into a corridor.
pub fn doors_onto_corridors(trial: &mut Trial<'_>) -> Result<()> {
    let (east, west) = ("{ area = [13.8, 4.1, 14, 6.5] }", "{ area = [0, 4.1, 0.2, 6.5] }");
    let mut cases = Vec::new();
    for (ways, exits) in [("one way", east.to_string()), ("both ways", format!("{east}, {west}"))] {
        cases.extend([0.9, 1.5].map(|width: f64| {
            let (left, right, count) = (7.0 - width / 2.0, 7.0 + width / 2.0, crowd_for(width));
            Case {
                name: format!("door {width:.2} m onto a corridor, {ways}"),
                scenario: format!(
                    "floors = [{{ area = [0, -2, 14, 6.5], obstacles = [[0, 3.9, {left}, 4.1], [{right}, 3.9, 14, 4.1]] }}]
                    exits = [{exits}]
                    lines = [{{ name = 'mouth', from = [{left}, 4], to = [{right}, 4] }}]
                    crowds = [{{ area = [2, -2, 12, 3.9], count = {count}, profile = 'design' }}]"
                ),
                reference: LEVEL_FLOW * (width - LAYERS_M),
            }
        }));
    }
    compare(trial, &cases, ("flow, 1/s", METHOD), FLOW_SHARES, |run| run.lines["mouth"].flow_per_s)
}

pub fn door_cases() -> Result<Vec<calibration::Case>> {
    let case = |(index, door): (usize, Case)| flow_case(door.name, &door.scenario, door.reference, index % 3 == 1);
    thin_doors().into_iter().enumerate().map(case).collect()
}

pub fn stairs(trial: &mut Trial<'_>) -> Result<()> {
    let mut cases = Vec::new();
    for (shape, scenario) in [("straight", straight as fn(f64, f64) -> String), ("dog-leg", dog_leg)] {
        for (riser, tread, flow) in PITCHES {
            cases.extend([1.0, 1.6, 2.4].map(|width| Case {
                name: format!("{shape} stairs {width:.1} m, {riser}/{tread}"),
                scenario: scenario(width, riser / tread),
                reference: flow * (width - LAYERS_M),
            }));
        }
    }
    compare(trial, &cases, ("flow, 1/s", METHOD), FLOW_SHARES, |run| run.stairs["1"].flow_per_s)
}

/// A scenario with a straight flight of stairs that leads 3 m down from a room.
fn straight(width: f64, pitch: f64) -> String {
    let (foot, side, count) = (3.0 / pitch, width / 2.0, crowd_for(width));
    let end = |floor, x| format!("{{ floor = '{floor}', from = [{x}, -{side}], to = [{x}, {side}] }}");
    format!(
        "floors = [{{ name = 'up', area = [-10, -4.5, 0, 4.5], elevation = 3 }}, {{ name = 'down', area = {:?} }}]
        stairs = [{{ top = {}, bottom = {} }}]
        exits = [{{ floor = 'down', area = {:?} }}]
        crowds = [{{ floor = 'up', count = {count} }}]",
        [foot, -4.5, foot + 6.0, 4.5],
        end("up", 0.0),
        end("down", foot),
        [foot + 5.5, -4.5, foot + 6.0, 4.5],
    )
}

/// A scenario with dog-leg stairs, two flights and a landing, that lead 3.6 m down from a corner of a room.
fn dog_leg(width: f64, pitch: f64) -> String {
    let (run, count, outer) = (1.8 / pitch, crowd_for(width), 2.0 * width + 0.1);
    format!(
        "floors = [{{ name = 'up', area = [0, 0, 10, 8], elevation = 3.6 }}, {{ name = 'down', area = [0, 0, 10, 8] }}]
        exits = [{{ floor = 'down', area = [9.5, 0, 10, 8] }}]
        crowds = [{{ floor = 'up', count = {count} }}]
        [[stairs]]
        bottom = {{ floor = 'down', from = [0, 0], to = [0, {width}] }}
        top = {{ floor = 'up', from = [0, {}], to = [0, {outer}] }}
        landings = [{:?}]",
        outer - width,
        [-run - width, 0.0, -run, outer],
    )
}

pub fn escalators(trial: &mut Trial<'_>) -> Result<()> {
    let mut cases = Vec::new();
    for (width, capacities) in [(0.6, [38.0, 49.0, 57.0]), (0.8, [57.0, 73.0, 85.0]), (1.0, [75.0, 98.0, 113.0])] {
        for (speed, reference) in [0.5, 0.65, 0.75].into_iter().zip(capacities) {
            let scenario = format!(
                "floors = [{{ name = 'down', area = [0, -4, 10, 5] }}, {{ name = 'up', area = [20.4, -4, 27, 5], elevation = 6 }}]
                exits = [{{ floor = 'up', area = [26.5, -4, 27, 5] }}]
                crowds = [{{ floor = 'down', count = {reference:.0} }}]
                [[stairs]]
                bottom = {{ floor = 'down', from = [10, 0], to = [10, {width}] }}
                top = {{ floor = 'up', from = [20.4, 0], to = [20.4, {width}] }}
                escalator = 'up'
                speed = {speed}"
            );
            cases.push(Case { name: format!("escalator {width:.1} m at {speed} m/s"), scenario, reference });
        }
    }
    let shares = within(ESCALATOR_TOLERANCE, 1.0);
    compare(trial, &cases, ("flow, 1/min", PLANNING), shares, |run| Some(60.0 * run.stairs["1"].flow_per_s?))
}

const ROOM: &str = "
    floors = [{ area = [0, 0, 10, 10] }]
    exits = [{ area = [9.8, 4.5, 10, 5.5] }]
    crowds = [{ count = 100 }]";

/// A long room. At each end it has a door of 0.81 m, a landing, and 15.2 m of stairs 1.12 m wide, with risers of 7 and
/// treads of 11 inches.
const LONG_ROOM: &str = "
    exits = [{ floor = 'down', area = [-16.22, 4, -16, 5.12] }, { floor = 'down', area = [77, 4, 77.22, 5.12] }]
    crowds = [{ floor = 'up', count = 300, area = [0, 0, 61, 9.1] }]
    [[floors]]
    name = 'up'
    elevation = 8.16
    area = [-1.4, 0, 62.4, 9.1]
    obstacles = [
        [-1.4, 0, 0, 4], [-0.2, 4, 0, 4.155], [-0.2, 4.965, 0, 5.12], [-1.4, 5.12, 0, 9.1],
        [61, 0, 62.4, 4], [61, 4, 61.2, 4.155], [61, 4.965, 61.2, 5.12], [61, 5.12, 62.4, 9.1],
    ]
    [[floors]]
    name = 'down'
    area = [-16.22, 4, 77.22, 5.12]
    obstacles = [[-14.22, 4, 75.22, 5.12]]
    [[stairs]]
    top = { floor = 'up', from = [-1.4, 4], to = [-1.4, 5.12] }
    bottom = { floor = 'down', from = [-14.22, 4], to = [-14.22, 5.12] }
    [[stairs]]
    top = { floor = 'up', from = [62.4, 4], to = [62.4, 5.12] }
    bottom = { floor = 'down', from = [75.22, 4], to = [75.22, 5.12] }";

/// A building of nine storeys. Each upper floor is a corridor with a door of 0.91 m at each end, which leads to stairs
/// 1.12 m wide, with risers of 7 and treads of 11 inches. The stairs have another such door at their foot.
const NINE_STOREYS: &str = "
    exits = [{ floor = 'ground', area = [-0.4, 0.745, -0.2, 1.655] }, { floor = 'ground', area = [91.2, 0.745, 91.4, 1.655] }]
    crowds = [{ floor = 'upper', count = 300, area = [0, 0, 91, 2.4] }]
    [[floors]]
    name = 'ground'
    area = [-1.4, 0, 92.4, 2.4]
    obstacles = [[-0.2, 0, 91.2, 2.4]]
    [[floors]]
    name = 'upper'
    elevation = 3.66
    repeat = 8
    height = 3.66
    area = [-1.4, 0, 92.4, 2.4]
    obstacles = [[-0.2, 0, 0, 0.745], [-0.2, 1.655, 0, 2.4], [91, 0, 91.2, 0.745], [91, 1.655, 91.2, 2.4]]
    [[stairs]]
    bottom = { floor = 'ground', from = [-1.4, 0], to = [-1.4, 1.12] }
    top = { floor = 'upper', from = [-1.4, 1.28], to = [-1.4, 2.4] }
    landings = [[-5.4, 0, -4.28, 2.4]]
    [[stairs]]
    bottom = { floor = 'ground', from = [92.4, 0], to = [92.4, 1.12] }
    top = { floor = 'upper', from = [92.4, 1.28], to = [92.4, 2.4] }
    landings = [[95.28, 0, 96.4, 2.4]]";

pub fn worked_examples(trial: &mut Trial<'_>) -> Result<()> {
    let long_room = ("300 through two doors and down stairs", LONG_ROOM, 246.0);
    compare_times(trial, &[("100 through a door of 1 m", ROOM, 110.0), long_room])
}

/// The SFPE's third worked example. It is a suite of its own, since it takes longer than the other hydraulic cases
/// together.
pub fn nine_storeys(trial: &mut Trial<'_>) -> Result<()> {
    compare_times(trial, &[("2,400 out of nine storeys", NINE_STOREYS, 1524.0)])
}

fn compare_times(trial: &mut Trial<'_>, examples: &[(&str, &str, f64)]) -> Result<()> {
    let case = |&(name, scenario, reference): &(&str, &str, f64)| Case {
        name: name.into(),
        scenario: scenario.into(),
        reference,
    };
    compare(trial, &Vec::from_iter(examples.iter().map(case)), ("time, s", EXAMPLES), TIME_SHARES, |run| {
        run.evacuation_time_s
    })
}

/// Runs each case's scenario, and adds a comparison for it to `trial`. `figure` takes the compared value from a run's
/// summary. `shares` are the least and the most value that pass, as shares of the case's reference value.
fn compare(
    trial: &mut Trial<'_>,
    cases: &[Case],
    (quantity, source): (&str, &str),
    shares: [f64; 2],
    figure: impl Fn(&Summary) -> Option<f64>,
) -> Result<()> {
    let scenarios: Vec<_> = cases.iter().map(|case| case.scenario.clone()).collect();
    for (Case { name, reference, .. }, runs) in cases.iter().zip(trial.all_evacuations(&scenarios)?) {
        let accepted = shares.map(|share| share * reference);
        trial.note(Comparison::new(name.clone(), quantity, source, *reference, accepted, pick(&runs, &figure)));
    }
    Ok(())
}
