//! Several models in one scene, and movers that keep to a script.

use glam::DVec2;

use crate::common::{ROOM, faults, finish, positions, start, watch};
use crate::repeatable::scenario;

/// Crowds with steps of three lengths, collisions, a script, a behaviour, a user's model and limited knowledge.
pub fn mixture(area: &str) -> String {
    let crowd = |keys: &str| format!("{{ count = 6, area = {area}, {keys} }},\n");
    String::from_iter(
        [
            "model = 'orca'",
            "model = 'step-choice'",
            "model = 'scripted', goal = false",
            "model = { kind = 'scenarios/own-model.wgsl', collisions = true }",
            "behaviour = { kind = 'unrest', legitimacy = 0, hold_time = 0.5, longest_jail_time = 1, sight = 2 }, goal = false",
            "behaviour = { kind = 'unrest', variant = 'police' }, goal = false",
            "knowledge = { sight = 3 }",
        ]
        .map(crowd),
    )
}

/// The scene of the tests on repeating, with those crowds too.
pub fn mixed_scenario() -> String {
    scenario("walker", 0.0, 0.0).replace("crowds = [", &format!("crowds = [{}", mixture("[0, 0, 10, 6]")))
}

#[test]
fn a_crowd_far_from_the_others_walks_as_it_would_with_its_model_alone() {
    let end = |model: &str, others: &str| {
        let mut simulation = start(&format!(
            "model = '{model}'
            floors = [{{ area = [0, 0, 20, 40] }}]
            exits = [{{ area = [19.5, 0, 20, 40] }}]
            crowds = [{{ positions = [[1, 1], [1.5, 1.2], [2, 0.9]], speed = {{ min = 1, max = 1.6 }} }}, {others}]"
        ));
        simulation.step((4.0 / simulation.scene().time_step_s()).round() as u32).unwrap();
        positions(&simulation)
    };
    for (model, other) in [("walker", "orca"), ("continuum", "collision-free-speed")] {
        let beside = end(model, &format!("{{ positions = [[1, 38]], model = '{other}' }}"));
        for (alone, beside) in end(model, "").into_iter().zip(beside) {
            assert!(alone.x > 4.0 && alone.distance(beside) < 0.01, "{model}: {alone} and {beside}");
        }
    }
}

#[test]
fn the_summary_names_each_crowds_model() {
    let summary = finish(&format!(
        "{ROOM} crowds = [{{ name = 'a', count = 10 }}, {{ name = 'b', count = 10, model = 'orca' }}]"
    ));
    assert_eq!(
        (summary.people.left, &summary.crowd_models["a"][..], &summary.crowd_models["b"][..]),
        (20, &["walker".into()][..], &["orca".into()][..])
    );
}

#[test]
fn a_cart_keeps_to_its_script_and_the_crowd_gives_way() {
    let text = "floors = [{ area = [0, 0, 12, 12] }]
        exits = [{ area = [0, 11.7, 12, 12] }]
        crowds = [
            { positions = [[1, 6]], radius = 0.6, speed = 2, model = { kind = 'scripted', path = [[11, 6], [1, 6]], repeat = true, pause = 1 } },
            { count = 80, area = [2, 0, 10, 5] },
        ]";
    let mut least_gap = f64::MAX;
    let summary = watch(text, |time_s, people| {
        let (cart, phase_s) = (DVec2::from(people[0].position), time_s % 12.0);
        let due = 1.0 + 2.0 * (phase_s.min(5.0) - (phase_s - 6.0).clamp(0.0, 5.0));
        assert!(cart.abs_diff_eq(DVec2::new(due, 6.0), 0.01), "{cart} at {time_s} s");
        let gaps =
            people[1..].iter().map(|person| cart.distance(person.position.into()) - 0.6 - f64::from(person.radius));
        least_gap = gaps.fold(least_gap, f64::min);
    });
    assert_eq!((summary.people.left, summary.people.present), (80, 1));
    assert!((-0.05..0.1).contains(&least_gap), "{least_gap}");
}

#[test]
fn mistakes_in_rules_and_scripts_are_named() {
    for (keys, expected) in [
        ("model = 'unrest'", "give it as a crowd's `behaviour`"),
        ("behaviour = 'orca'", "give it as a crowd's `model`"),
        ("model = { kind = 'steering', rules = [{ rule = 'sek' }] }", "seek"),
        ("model = { kind = 'steering', rules = [{ rule = 'flee', target = 'polise' }] }", "police"),
        ("model = { kind = 'steering', rules = [{ rule = 'follow-path' }] }", "has no `path`"),
        ("model = { kind = 'steering', rules = [] }", "give 1 to 16"),
        ("model = { kind = 'scripted', path = [[1, 1], [50, 1]] }", "50"),
        ("model = { kind = 'learned', library = 'missing.csv' }", "missing.csv"),
    ] {
        let found = faults(&format!("{ROOM} crowds = [{{ name = 'police', count = 2 }}, {{ count = 2, {keys} }}]"));
        assert!(found.len() == 1 && found[0].to_string().contains(expected), "{keys}: {found:?}");
    }
}

#[test]
fn a_path_that_starts_behind_a_wall_gets_a_warning() {
    let text = "floors = [{ area = [0, 0, 20, 10], obstacles = [[5, 0, 6, 8]] }]
        crowds = [{ positions = [[2, 2]], model = { kind = 'scripted', path = [[10, 2]] } }]";
    let scene = throng::Scene::new(&throng::Scenario::parse(text).unwrap()).unwrap();
    assert!(scene.warnings()[0].problem.contains("behind a wall"));
}

#[test]
fn any_model_can_be_immovable() {
    let walked = |collisions: &str| {
        let mut simulation = start(&format!(
            "{ROOM} crowds = [
                {{ positions = [[2, 5]], speed = 1, model = {{ kind = 'steering', rules = [{{ rule = 'seek' }}], collisions = {collisions} }} }},
                {{ positions = [[3, 5]], speed = 0, radius = 0.5, model = {{ kind = 'steering', collisions = {{ mass = 1e4 }} }} }},
            ]"
        ));
        simulation.step(40).unwrap();
        simulation.people().unwrap()[0].position[0] - 2.0
    };
    assert!(walked("true") < 1.0 && walked("{ immovable = true }") > 1.7);
}
