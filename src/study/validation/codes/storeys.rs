//! The tests that have stairs.

use super::{ABOVE_ONE, ANY, Test, covered, ratios};
use crate::engine::Status;
use crate::error::Result;
use crate::study::validation::trial::pick;
use crate::study::validation::{Comparison, hydraulic, within};

/// The speed band of RiMEA's test 13, as read off its chart: for each density per m2, the least and the most speed in
/// m/s, up the stairs and then down.
const BAND: [(f64, [[f64; 2]; 2]); 5] = [
    (0.6, [[0.48, 1.02], [0.66, 1.12]]),
    (0.8, [[0.46, 0.93], [0.60, 1.00]]),
    (1.0, [[0.46, 0.86], [0.55, 0.89]]),
    (1.2, [[0.46, 0.80], [0.50, 0.81]]),
    (1.4, [[0.46, 0.76], [0.48, 0.76]]),
];
/// The least density that counts as a queue, in people per m2. It is Fruin's level E for walkways.
const QUEUE: f64 = 1.08;

/// TOML for the floors "start" and "goal", joined by stairs 2 m wide that begin at x = 0, with the exit 2 m beyond
/// them. The argument `start` is the area of the floor of that name, as TOML.
fn flight(start: &str, goes_up: bool, size: [f64; 2]) -> String {
    flight_of_width(start, goes_up, size, 2.0)
}

pub fn flight_of_width(start: &str, goes_up: bool, [run, rise]: [f64; 2], width: f64) -> String {
    let ends = [("start", 0.0), ("goal", run)]
        .map(|(floor, x)| format!("{{ floor = '{floor}', from = [{x}, 0], to = [{x}, {width}] }}"));
    let (bottom, top, elevation) = if goes_up { (&ends[0], &ends[1], rise) } else { (&ends[1], &ends[0], -rise) };
    let (goal, exit) = ([run, 0.0, run + 2.5, 2.0], [run + 2.0, 0.0, run + 2.5, 2.0]);
    format!(
        "floors = [{{ name = 'start', area = {start} }}, {{ name = 'goal', area = {goal:?}, elevation = {elevation} }}]
        stairs = [{{ bottom = {bottom}, top = {top} }}]
        exits = [{{ floor = 'goal', area = {exit:?} }}]\n"
    )
}

/// Times one person on 10 m of stairs. `speed` is along the slope, in m/s.
pub fn lone_climber(test: &mut Test<'_, '_>, goes_up: bool, speed: f64) -> Result<()> {
    let (run, way) = (75f64.sqrt(), if goes_up { "up" } else { "down" });
    let scenario = flight("[-3, 0, 0, 2]", goes_up, [run, 5.0])
        + &format!(
            "profiles = [{{ name = 'set', like = 'design', speed = {speed}, speed_{way} = {} }}]\n",
            speed * run / 10.0
        )
        + "crowds = [{ floor = 'start', positions = [[-2.5, 1]], profile = 'set' }]";
    let times = test.trial.each_seed(&scenario, |mut simulation| {
        let mut steps = 0;
        while simulation.step(1)? == Status::Running {
            steps += simulation
                .people()?
                .iter()
                .filter(|person| (1e-9..5.0 - 1e-9).contains(&person.elevation.abs()))
                .count();
        }
        Ok((simulation.status() == Status::Complete).then(|| steps as f64 * simulation.scene().time_step_s()))
    })?;
    let [least, most] = within(0.05, 10.0 / speed);
    test.note(&format!("10 m {way} stairs at {speed} m/s"), "time, s", Some(10.0 / speed), least..=most, times);
    Ok(())
}

pub fn crowded_stairs(test: &mut Test<'_, '_>) -> Result<()> {
    let mut speeds = Vec::new();
    for (index, (way, upper)) in [("up", "goal"), ("down", "start")].into_iter().enumerate() {
        let scenario = flight(&covered([[-12.0, -4.0, -2.0, 6.0], [-2.0, 0.0, 0.0, 2.0]]), index == 0, [5.0, 3.0])
            + &format!("zones = [{{ floor = '{upper}', area = [0.05, 0, 4.95, 2] }}]\n")
            + &format!("lines = [{{ floor = '{upper}', from = [2.5, 0], to = [2.5, 2] }}]\n")
            + "crowds = [{ floor = 'start', count = 100, area = [-12, -4, -2, 6], profile = 'design' }]";
        let (runs, name) = (test.trial.evacuations(&scenario)?, format!("100 {way} stairs"));
        let densities = pick(&runs, |run| Some(run.zones["1"].steady.as_ref()?.density_per_m2));
        let density = densities.iter().flatten().sum::<f64>() / densities.len() as f64;
        let nearest = BAND.iter().min_by(|a, b| (a.0 - density).abs().total_cmp(&(b.0 - density).abs()));
        let [least, most] = nearest.expect("the band has points").1[index];
        speeds.push(pick(&runs, |run| run.zones["1"].steady.as_ref()?.speed_m_per_s));
        test.note(&name, "density, 1/m2", None, ANY, densities);
        test.note(&name, "speed, m/s", Some(least.midpoint(most)), least..=most, speeds[index].clone());
        let (flow, accepted) = hydraulic::stair_flow(2.0, [5.0, 3.0]);
        let flows = pick(&runs, |run| run.lines["1"].flow_per_s);
        test.trial.note(Comparison::new(name, "flow, 1/s", hydraulic::METHOD, flow, accepted, flows));
    }
    test.note("100 on stairs", "speed down over up", None, ABOVE_ONE, ratios(&speeds[1], &speeds[0]));
    Ok(())
}

pub fn queue_at_stairs(test: &mut Test<'_, '_>, count: u32, goes_up: bool) -> Result<()> {
    let scenario = flight(&covered([[-17.0, -3.0, -12.0, 5.0], [-12.0, 0.0, 0.0, 2.0]]), goes_up, [5.0, 3.0])
        + "zones = [{ floor = 'start', area = [-14, 0, -12, 2] }, { floor = 'start', area = [-2, 0, 0, 2] }]
        lines = [{ floor = 'start', from = [-12, 0], to = [-12, 2] }, { floor = 'start', from = [-1, 0], to = [-1, 2] }]\n"
        + &format!("crowds = [{{ floor = 'start', count = {count}, area = [-17, -3, -12, 5], profile = 'design' }}]");
    let runs = test.trial.evacuations(&scenario)?;
    for (zone, name) in [("1", "queue at the room's exit"), ("2", "queue at the stairs")] {
        let densities = pick(&runs, |run| Some(run.zones[zone].steady.as_ref()?.density_per_m2));
        test.note(name, "density, 1/m2", None, QUEUE..=f64::INFINITY, densities);
    }
    Ok(())
}

/// RiMEA's test 8, with several walking speeds: four rows of rooms along two corridors, on three storeys.
pub fn parameter_study(test: &mut Test<'_, '_>) -> Result<()> {
    let storey = |south_rooms: u32, more: &[[f64; 4]]| {
        let mut ground =
            [&[[0.0, 3.0, 22.0, 5.0], [0.0, 11.0, 22.0, 13.0], [0.0, 3.0, 2.0, 13.0], [20.0, 3.0, 22.0, 13.0]], more]
                .concat();
        let mut positions = Vec::new();
        for (south, door, columns) in
            [(0.0, 3.0, 0..south_rooms), (5.0, 5.0, 1..9), (8.0, 11.0, 1..9), (13.0, 13.0, 0..11)]
        {
            for west in columns.map(|column| 2.0 * f64::from(column)) {
                ground.extend([
                    [west + 0.05, south + 0.05, west + 1.95, south + 2.95],
                    [west + 0.5, door - 0.1, west + 1.5, door + 0.1],
                ]);
                positions.extend([[0.5, 1.0], [1.5, 1.0], [0.5, 2.0], [1.5, 2.0]].map(|[x, y]| [west + x, south + y]));
            }
        }
        (covered(ground), positions)
    };
    let ((ground, below), (upper, above)) = (storey(9, &[[18.5, -1.0, 20.5, 3.0]]), storey(11, &[]));
    let speeds = ["0.5", "0.75", "1.0", "{ min = 0.5, max = 1.5 }"];
    let scenarios = speeds.map(|speed| {
        format!(
            "floors = [{{ name = '0', area = {ground} }}, {{ name = 'up', area = {upper}, elevation = 3, repeat = 2, height = 3 }}]
            stairs = [{{ bottom = {{ floor = '0', from = [18.1, 5], to = [19.9, 5] }}, top = {{ floor = 'up', from = [18.1, 11], to = [19.9, 11] }} }}]
            exits = [{{ floor = '0', area = [18.5, -1, 20.5, -0.8] }}]
            crowds = [
                {{ floor = '0', positions = {below:?}, profile = 'design', speed = {speed} }},
                {{ floor = 'up', positions = {above:?}, profile = 'design', speed = {speed} }},
            ]"
        )
    });
    for (speed, times) in speeds.into_iter().zip(test.times(scenarios)?) {
        let name = format!("three storeys at {} m/s", if speed.starts_with('{') { "0.5 to 1.5" } else { speed });
        test.note(&name, "time, s", None, ANY, times);
    }
    Ok(())
}

/// RiMEA's test 14: a choice between a route of 20 m over another floor, with 8 m of stairs, and a level route of 56 m.
pub fn route_choice(test: &mut Test<'_, '_>, accepted: std::ops::RangeInclusive<f64>) -> Result<()> {
    let level = covered([
        [0.0, 0.0, 6.0, 5.0],
        [0.0, 0.0, 2.0, 22.0],
        [0.0, 20.0, 24.0, 22.0],
        [22.0, 0.0, 24.0, 22.0],
        [18.0, 0.0, 24.0, 5.0],
    ]);
    for route in ["shortest", "quickest"] {
        let scenario = format!(
            "floors = [{{ name = '0', area = {level} }}, {{ name = '1', area = [10, 1, 14, 3], elevation = 2.5 }}]
            stairs = [
                {{ bottom = {{ floor = '0', from = [6, 1], to = [6, 3] }}, top = {{ floor = '1', from = [10, 1], to = [10, 3] }} }},
                {{ bottom = {{ floor = '0', from = [18, 1], to = [18, 3] }}, top = {{ floor = '1', from = [14, 1], to = [14, 3] }} }},
            ]
            exits = [{{ floor = '0', area = [22, 0, 24, 0.5] }}]
            crowds = [{{ floor = '0', count = 100, area = [0, 0, 5, 5], profile = 'design', route = '{route}' }}]"
        );
        let shares = test.figures(&scenario, |run| Some(run.stairs["2"].count.into()))?;
        test.note(&format!("route choice, {route}"), "take the stairs, %", None, accepted.clone(), shares);
    }
    Ok(())
}
