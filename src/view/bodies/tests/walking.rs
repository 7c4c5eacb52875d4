//! Tests of the built-in gait.

use super::*;
use crate::view::bodies::skeleton::{FOREARM, HEAD, ROOT};

/// A scenario with stairs 7 m long that rise 3.2 m, and people who cross them from the floor `from`. `kind` holds
/// further keys of the stairs, such as those of a ramp or an escalator.
fn two_floors(kind: &str, from: &str) -> String {
    let (start, exit, to) = if from == "low" {
        ("[5, 0, 9, 4]", "[19.5, 0, 20, 4]", "high")
    } else {
        ("[17.5, 0, 20, 4]", "[4, 0, 4.5, 4]", "low")
    };
    format!(
        "floors = [{{ name = 'low', area = [0, 0, 20, 4] }}, {{ name = 'high', area = [0, 0, 20, 4], elevation = 3.2 }}]
        exits = [{{ floor = '{to}', area = {exit} }}]
        crowds = [{{ floor = '{from}', count = 8, area = {start} }}]
        [[stairs]]
        bottom = {{ floor = 'low', from = [10, 1], to = [10, 3] }}
        top = {{ floor = 'high', from = [17, 1], to = [17, 3] }}
        {kind}"
    )
}

#[test]
fn steps_have_the_length_and_frequency_of_the_formula() {
    for (speed, step_m, frequency) in
        [(0.5, 0.5, 1.0), (1.0, 0.697, 1.4347), (1.34, 0.7767, 1.7252), (1.8, 0.8846, 2.0348)]
    {
        let samples = scripted(FIELD, &[], [0.04, 12.0], eastward(speed));
        let prints = Vec::from_iter(
            stances(&samples).filter(|(side, _)| *side == 0).map(|(_, stance)| stance[0].footprint(0)[0].x),
        );
        let found = [steps_per_s(&samples), f64::from(prints[4] - prints[2]) / 4.0];
        assert!((found[0] - frequency).abs() < 1e-3 && (found[1] - step_m).abs() < 1e-3, "{speed}: {found:?}");
    }
}

#[test]
fn a_hundred_metres_take_as_many_steps_at_any_frame_rate() {
    for frames in [90, 373, 1000, 4000] {
        let duration_s = 100.0 / 1.34;
        let samples = scripted(FIELD, &[], [duration_s / f64::from(frames), duration_s], eastward(1.34));
        let cycles: f32 = samples.array_windows().map(|[a, b]| (b.gait.phase - a.gait.phase).rem_euclid(1.0)).sum();
        assert!((2.0 * cycles - 128.75).abs() < 0.1, "{cycles} in {frames} frames");
        assert!(frames < 300 || (128..=129).contains(&landings(&samples).len()));
    }
}

#[test]
fn a_walker_keeps_a_foot_down_and_their_hips_level() {
    let samples = scripted(FIELD, &[], [0.005, 8.0 / 1.7252], eastward(1.34));
    assert!(samples.iter().all(|sample| sample.is_down(0) || sample.is_down(1)));
    let both = samples.iter().filter(|sample| sample.is_down(0) && sample.is_down(1)).count();
    assert!((both as f64 / samples.len() as f64 - 0.2).abs() < 0.005, "{both} of {}", samples.len());
    let [lowest, highest] = range(samples.iter().map(|sample| sample.joint(PELVIS).z));
    println!("hips from {lowest} to {highest} m, slide {} m", worst_slide(&samples));
    assert!(lowest > 0.856 && highest < 0.925 && worst_slide(&samples) < 1e-3);
    assert_bones_hold(&samples);
    // Each arm swings against the leg on its side.
    let ahead = |sample: &Sample, bone: usize| sample.joint(bone).x - sample.joint(bone + 1).x;
    assert!(
        samples
            .iter()
            .filter(|now| ahead(now, FOOT).abs() > 0.5)
            .all(|now| ahead(now, FOOT) * ahead(now, FOREARM) < 0.0)
    );
}

#[test]
fn a_runner_leaves_the_ground_and_nobody_sinks_into_it() {
    for speed in [0.2, 1.0, 1.9, 2.2, 3.0, 5.0] {
        let samples = scripted(FIELD, &[], [0.01, 4.0], eastward(speed));
        let flies = samples.iter().any(|sample| !sample.is_down(0) && !sample.is_down(1));
        let [lowest, _] = range(samples.iter().flat_map(|now| [now.sole(0), now.sole(1)]).flatten().map(|end| end.z));
        let [hips, _] = range(samples.iter().map(|sample| sample.joint(PELVIS).z));
        assert_eq!(flies, speed > 2.0, "{speed}");
        assert!(worst_slide(&samples) < 1e-3 && lowest > -1e-3 && hips > 0.78, "{speed}: {lowest} {hips}");
    }
}

#[test]
fn someone_who_stops_finishes_their_step_and_stands() {
    for stop_s in [2.0, 2.2, 2.4] {
        let samples = scripted(FIELD, &[], [0.04, 6.0], |time_s| eastward(1.34)(time_s.min(stop_s)));
        let (last, settled) = (samples[150], samples[110]);
        assert!(last.is_down(0) && last.is_down(1) && last.joint(PELVIS).z > 0.9 && worst_slide(&samples) < 0.01);
        assert!((0..BONES.len()).all(|bone| last.joint(bone).distance(settled.joint(bone)) < 0.01));
        assert!((0..2).all(|side| last.joint(FOOT + side).xy().distance(last.position) < 0.17));
    }
}

#[test]
fn feet_keep_out_of_walls() {
    let room = "floors = [{ area = [0, 0, 14, 40] }]\ncrowds = [{ count = 1, speed = 0 }]";
    for speed in [0.8, 1.1, 1.34, 1.7] {
        let samples = scripted(room, &[], [0.04, 7.0], |time_s| eastward(speed)(time_s).min(DVec2::new(13.85, 20.0)));
        let [_, farthest] = range(stances(&samples).map(|(side, stance)| stance[0].footprint(side)[1].x));
        assert!((13.9..14.0).contains(&farthest), "{speed}: {farthest}");
    }
}

#[test]
fn planted_feet_hold_in_a_crowd_that_jostles_and_nobody_is_in_step() {
    for model in ["walker", "social-force", "orca", "step-choice"] {
        let text = format!(
            "model = '{model}'
            floors = [{{ area = [0, 0, 14, 6], obstacles = [[8, 0, 8.3, 2.5], [8, 3.5, 8.3, 6]] }}]
            exits = [{{ area = [13.5, 0, 14, 6] }}]
            crowds = [{{ count = 40, area = [0, 0, 7, 6] }}, {{ count = 4, area = [0, 0, 7, 6], speed = 3.5 }}]"
        );
        let people = simulated(&text, &[], 12);
        let [_, slide] = range(people.iter().map(|samples| worst_slide(samples)));
        let [hips, _] = range(people.iter().flatten().map(|now| now.joint(PELVIS).z / now.scale()));
        let phases =
            people.iter().map(|samples| Vec2::from_angle(2.0 * std::f32::consts::TAU * samples[40].gait.phase));
        let unison = phases.sum::<Vec2>().length() / people.len() as f32;
        let walking = Vec::from_iter(people[..40].iter().flatten());
        let aloft =
            walking.iter().filter(|now| !now.is_down(0) && !now.is_down(1)).count() as f32 / walking.len() as f32;
        println!("{model}: slide {slide} m, lowest hips {hips} m, unison {unison}, aloft {aloft}");
        assert!(slide < 0.01 && hips > 0.7 && unison < 0.35 && aloft < 0.02);
        people.iter().for_each(|samples| assert_bones_hold(samples));
    }
}

#[test]
fn feet_land_on_treads_and_ramps_and_hold_there() {
    for (kind, from) in [("", "low"), ("", "high"), ("ramp = true", "low"), ("ramp = true", "high")] {
        let (text, mut on_slope) = (two_floors(kind, from), 0);
        let treads = subject(&text).site().stairs[0].shape.runs[0].treads as f32;
        let people = simulated(&text, &[], 25);
        for (side, stance) in people.iter().flat_map(|samples| stances(samples)) {
            let [heel, toe] = stance[0].footprint(side);
            let (middle, share) = (heel.midpoint(toe), (heel.midpoint(toe).x - 10.0) / 7.0);
            if (0.01..0.99).contains(&share) && (1.0..3.0).contains(&middle.y) {
                let ground = 3.2 * if kind.is_empty() { (share * treads).ceil() / (treads + 1.0) } else { share };
                assert!((middle.z - ground).abs() < 5e-3, "{kind} from {from}: {middle} over {ground}");
                on_slope += 1;
            }
        }
        let [_, slide] = range(people.iter().map(|samples| worst_slide(samples)));
        let [_, jerk] = range(
            people
                .iter()
                .flat_map(|samples| samples.array_windows())
                .map(|[a, b]| (a.joint(PELVIS).z - b.joint(PELVIS).z).abs()),
        );
        println!("{kind} from {from}: {on_slope} steps, slide {slide} m, hips by up to {jerk} m a frame");
        assert!(on_slope > 60 && slide < 0.01 && jerk < 0.12);
        assert!(people.iter().all(|samples| samples[0].gait.since == samples[samples.len() - 1].gait.since));
        people.iter().for_each(|samples| assert_bones_hold(samples));
    }
}

#[test]
fn an_escalator_carries_feet_that_stand() {
    for (kind, from) in [("escalator = 'up'", "low"), ("escalator = 'down'", "high")] {
        let people = simulated(&two_floors(kind, from), &[], 18);
        let riding = Vec::from_iter(
            people
                .iter()
                .flatten()
                .filter(|now| (12.0..15.0).contains(&now.position.x) && (0.1..3.1).contains(&now.gait.level_m)),
        );
        let standing = Vec::from_iter(riding.iter().filter(|now| now.is_down(0) && now.is_down(1)));
        assert!(
            riding.len() > 500 && standing.len() > riding.len() * 8 / 10,
            "{kind}: {} of {}",
            standing.len(),
            riding.len()
        );
        for [heel, toe] in standing.iter().flat_map(|now| [now.sole(0), now.sole(1)]) {
            let clearance = [heel, toe].map(|end| end.z - (end.x - 10.0) / 7.0 * 3.2);
            assert!(clearance[0].min(clearance[1]).abs() < 0.01, "{kind}: {clearance:?}");
        }
    }
}

#[test]
fn companions_look_at_each_other_and_strangers_do_not() {
    let text = "floors = [{ area = [0, 0, 40, 10] }]
        exits = [{ area = [39.5, 0, 40, 10] }]
        crowds = [{ positions = [[1, 2], [1, 2.8]], groups = { size = 2 } }, { positions = [[1, 7], [1, 7.8]] }]";
    let gazes = Vec::from_iter(simulated(text, &[], 20).iter().map(|samples| {
        let ahead = |now: &Sample, bone: usize| (now.pose.bones[bone].turn * Vec3::X).xy();
        range(samples.iter().map(|now| ahead(now, ROOT).angle_to(ahead(now, HEAD)).to_degrees()))
    }));
    assert!(gazes[0][0] > -10.0 && gazes[0][1] > 45.0 && gazes[1][0] < -45.0 && gazes[1][1] < 10.0, "{gazes:?}");
    assert!(gazes[2..].as_flattened().iter().all(|gaze| gaze.abs() < 10.0), "{gazes:?}");
}
