//! Both `vision` and `bearing`.

use glam::DVec2;

use super::{assert_all_near, eastbound};
use crate::common::{closest_pair, watch};
use crate::stage::{assert_near, probe, stage, stepped};
use crate::twins::Agent;

fn me() -> Agent {
    eastbound(0.25, 1.3)
}

/// The free lengths at 0, 5 and 10 degrees and the cost of the choice, and then the velocity that is chosen.
fn look(obstacles: &str, others: &[Agent]) -> ([f64; 4], DVec2) {
    let mut simulation = stage("kind = 'vision'", obstacles, &[&[me()], others].concat());
    let rays = "is_choosing = true; let cost = look_ahead(me).cost; return vec4f(fan[3].free.w, fan[4].free.xy, cost);";
    // From rest, a step of 0.05 s gives a tenth of it.
    (probe(&mut simulation, rays)[0], 10.0 * stepped(simulation)[0].velocity)
}

fn bound(degrees: f64, speed: f64) -> [f64; 2] {
    (speed * DVec2::from_angle(degrees.to_radians())).into()
}

#[test]
fn passes_someone_who_stands_on_the_right() {
    assert_near(look("", &[]).1, [1.3, 0.0], 1e-4);
    let (rays, chosen) = look("", &[me().at(3.0, 0.0)]);
    assert_all_near(rays, [2.5, 2.562398, 8.0, 1.944608], 1e-4);
    assert_near(chosen, bound(-10.0, 1.3), 1e-4);
}

#[test]
fn gives_an_oncoming_person_a_wider_berth() {
    let (rays, chosen) = look("", &[me().at(4.0, 0.0).moving(-1.3, 0.0)]);
    assert_all_near([rays[0], rays[3]], [1.75, 4.361494], 1e-4);
    assert_near(chosen, bound(-15.0, 1.3), 1e-4);
}

#[test]
fn slows_before_a_wall() {
    let (rays, chosen) = look("[0.75, -10, 1, 10]", &[]);
    assert_all_near([rays[0]], [0.5], 1e-4);
    assert_near(chosen, [1.0, 0.0], 1e-4);
}

#[test]
fn sees_nobody_behind_me_a_wall_or_a_body() {
    assert_eq!(look("", &[me().at(-2.0, 0.0).moving(3.0, 0.0)]), look("", &[]));
    let wall = "[2, -10, 2.1, 10]";
    assert_eq!(look(wall, &[me().at(4.0, 0.0).moving(-3.0, 0.0)]), look(wall, &[]));
    assert_eq!(look("", &[me().at(2.0, 0.0), me().at(4.0, 0.0)]), look("", &[me().at(2.0, 0.0)]));
}

#[test]
fn a_steady_bearing_is_a_threat() {
    let mut simulation = stage("kind = 'bearing', collisions = false", "", &[me().moving(1.3, 0.0)]);
    let mut seeing = |y: f64| {
        let point = format!("note_points(vec4f(4.0), vec4f({y:?}), vec2f(-2.6, 0.0), 0.5, vec4<bool>(true));");
        probe(&mut simulation, &(point + "return vec4f(soonest, rightwards, leftwards, turn_rate(me));"))[0]
    };
    // It drifts outwards, so I do not give way to it.
    let [soonest, rates @ ..] = seeing(0.2);
    assert_all_near(rates, [-0.350200, 0.415038, -0.350200], 1e-4);
    let (rate, threshold) = ((rates[0] + rates[1]) / 2.0, (rates[1] - rates[0]) / 2.0);
    assert_all_near([rate, threshold, (0.6 / threshold).powf(1.0 / 1.5)], [0.032419, 0.382619, 1.349760], 1e-4);
    assert!(soonest > 1e9 && seeing(3.0)[1] > 1e9);
    let slowed = probe(&mut simulation, "soonest = 1.0; return vec4f(length(decide(me).velocity));")[0];
    assert_all_near([slowed[0]], [0.428584], 1e-4);
}

#[test]
fn two_people_keep_a_metre_apart_by_their_bearings() {
    // A body touches these exits within 0.3 m of their middles.
    for (start, goal) in [("5, 0", "-5.04, -0.04, -4.96, 0.04"), ("0, -5", "-0.04, 4.96, 0.04, 5.04")] {
        let text = format!(
            "model = 'bearing'
            floors = [{{ area = [-15, -15, 15, 15] }}]
            exits = [{{ name = 'a', area = [4.96, -0.04, 5.04, 0.04] }}, {{ name = 'b', area = [{goal}] }}]
            crowds = [
                {{ positions = [[-5, 0]], goal = 'a', radius = 0.25, speed = 1.3 }},
                {{ positions = [[{start}]], goal = 'b', radius = 0.25, speed = 1.3 }},
            ]"
        );
        let summary = watch(&text, |time_s, people| {
            let apart = closest_pair(&Vec::from_iter(people.iter().map(|person| person.position.into())));
            assert!(apart > 1.0, "{apart} m at {time_s} s, from {start}");
        });
        assert!(summary.simulated_s <= 9.0, "{}", summary.simulated_s);
    }
}
