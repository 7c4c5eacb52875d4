//! Companions: how they walk, wait and keep together.

use std::collections::BTreeMap;
use std::io::Read;

use glam::DVec2;
use throng::results::GroupSummary;
use throng::{Person, Status, Summary};

use crate::common::{
    ALL_MODELS, ROOM, Results, data_folder, example, faults, finish, in_batches, number, positions, seeds, start,
};

/// A street 30 m round, with people going both ways at this density.
fn street(density: f64, groups: &str) -> String {
    let crowd = |direction| {
        format!(
            "{{ density = {}, direction = '{direction}', speed = {{ mean = 1.34, sd = 0.2 }}, groups = {{ {groups} }} }}",
            density / 2.0
        )
    };
    format!(
        "duration = 60\nfloors = [{{ area = [0, 0, 30, 8], periodic = true }}]\ncrowds = [{}, {}]",
        crowd("east"),
        crowd("west")
    )
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<_> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn over_runs(runs: &[Summary], size: &str, figure: impl Fn(&GroupSummary) -> f64) -> f64 {
    mean(runs.iter().filter_map(|run| run.groups.get(size)).map(figure))
}

/// Each member's place, from the right to the left, as metres ahead of the group's middle and to its left.
fn formation(points: &[DVec2], velocity: DVec2) -> Vec<DVec2> {
    let (middle, ahead) = (points.iter().sum::<DVec2>() / points.len() as f64, velocity.normalize());
    let mut places: Vec<_> =
        points.iter().map(|&point| DVec2::new(ahead.dot(point - middle), ahead.perp_dot(point - middle))).collect();
    places.sort_by(|a, b| a.y.total_cmp(&b.y));
    places
}

/// The formations of groups of one size in the street, with their speeds, once they have settled.
fn formations(density: f64, size: usize) -> Vec<(Vec<DVec2>, f64)> {
    // Whole groups in each direction.
    let density = (density * 120.0 / size as f64).round() * size as f64 / 120.0;
    let (mut simulation, mut seen) = (start(&street(density, &format!("size = {size}"))), Vec::new());
    simulation.step(100).unwrap();
    for _ in 0..100 {
        simulation.step(10).unwrap();
        for group in simulation.people().unwrap().chunks(size) {
            let points = Vec::from_iter(group.iter().map(|member| DVec2::from(member.position)));
            let velocity =
                group.iter().map(|member| DVec2::from(member.velocity.map(f64::from))).sum::<DVec2>() / size as f64;
            if points.iter().all(|point| (point.x - points[0].x).abs() < 15.0) && velocity.length() > 0.3 {
                seen.push((formation(&points, velocity), velocity.length()));
            }
        }
    }
    seen
}

/// How far the middle one of three is behind the others, in m.
fn depth_of_v(seen: &[(Vec<DVec2>, f64)]) -> f64 {
    mean(seen.iter().map(|(places, _)| places[0].x.midpoint(places[2].x) - places[1].x))
}

fn spread_of(people: &[Person<'_>]) -> f64 {
    let distances =
        people.iter().flat_map(|a| people.iter().map(|b| DVec2::from(a.position).distance(b.position.into())));
    distances.fold(0.0, f64::max)
}

#[test]
fn a_group_of_one_moves_as_someone_alone() {
    let walk = |groups: &str| {
        let mut simulation = start(&format!("{ROOM}crowds = [{{ count = 40, area = [0, 0, 8, 10] {groups} }}]"));
        simulation.step(50).unwrap();
        positions(&simulation)
    };
    assert_eq!(walk(""), walk(", groups = { size = 1 }"));
}

#[test]
fn triples_walk_abreast_with_room_and_close_up_into_a_v_without() {
    let [roomy, dense] = [0.03, 0.5].map(|density| {
        let seen = formations(density, 3);
        let width = mean(seen.iter().map(|(places, _)| places[2].y - places[0].y));
        let depth = depth_of_v(&seen);
        println!("at {density} per m2: {width:.2} m wide, with the middle one {depth:.3} m behind");
        (width, depth)
    });
    assert!(roomy.0 > 1.2 && roomy.1.abs() < 0.1 * roomy.0);
    assert!(dense.0 < roomy.0 && dense.1 > roomy.1.max(0.0));
}

#[test]
fn larger_groups_are_slower_and_more_social_than_with_moussaids_forces_or_none() {
    let [own, moussaid, blind] = ["", ", forces = 'moussaid'", ", visual = 0"]
        .map(|rules| seeds(&street(0.15, &format!("shares = [0, 0.4, 0.3, 0.3]{rules}")), 20));
    let speeds = ["2", "3", "4"].map(|size| over_runs(&own, size, |life| life.mean_speed_m_per_s.unwrap()));
    println!("speeds {speeds:.2?}");
    for size in ["2", "3", "4"] {
        let partially =
            [&own, &moussaid, &blind].map(|runs| over_runs(runs, size, |life| life.partially_social_percent));
        let totally = [&own, &moussaid, &blind].map(|runs| over_runs(runs, size, |life| life.totally_social_percent));
        println!("size {size}: partially {partially:.0?}, totally {totally:.0?}");
        assert!(totally[0] > totally[2] && if size == "2" { totally == partially } else { totally[0] <= partially[0] });
        assert!(size == "2" || (totally[0] > totally[1] && partially[0] > partially[1]));
    }
    assert!(speeds[0] > speeds[1] && speeds[1] > speeds[2]);
}

#[test]
fn a_family_of_unlike_speeds_stays_within_3_m_with_every_model() {
    for model in ALL_MODELS {
        let text = format!(
            "model = '{model}'
            floors = [{{ area = [0, 0, 30, 12], obstacles = [[10, 0, 10.2, 7], [20, 5, 20.2, 12]] }}]
            exits = [{{ area = [29.5, 8, 30, 12] }}]
            profiles = [{{ name = 'slow', speed = 0.8 }}, {{ name = 'usual', speed = 1.2 }}, {{ name = 'fast', speed = 1.5 }}]
            crowds = [{{ count = 3, area = [0, 0, 4, 4], profile = {{ slow = 0.333, usual = 0.333, fast = 0.333 }}, groups = {{ size = 3 }} }}]"
        );
        let (mut simulation, mut widest) = (start(&text), 0f64);
        while simulation.step((0.25 / simulation.scene().time_step_s()).ceil() as u32).unwrap() == Status::Running {
            widest = widest.max(spread_of(&simulation.people().unwrap()));
        }
        let summary = Summary::of(&simulation).unwrap();
        assert_eq!(summary.status, Status::Complete);
        println!("{model}: {widest:.2} m");
        assert!(summary.profiles.len() == 3 && widest < 3.0, "{model}");
    }
}

#[test]
fn the_leader_waits_for_someone_who_is_held_but_not_for_ever() {
    for (held_speed, is_released) in [(0.0, true), (0.45, true), (0.0, false)] {
        let mut simulation = start(
            "floors = [{ area = [0, 0, 60, 4] }]
            exits = [{ area = [59, 0, 60, 4] }]
            crowds = [{ positions = [[2, 1], [2, 2], [2, 3]], speed = 1.3, groups = { size = 3, visual = 0, attraction = 0 } }]",
        );
        simulation.edit_agents(|bodies| bodies[1].speed = held_speed, |_| ()).unwrap();
        for _ in 0..40 {
            simulation.step(10).unwrap();
            assert!(spread_of(&simulation.people().unwrap()) < 13.0);
        }
        if is_released {
            simulation.edit_agents(|bodies| bodies[1].speed = 1.3, |_| ()).unwrap();
            simulation.step(120).unwrap();
            // Without forces, only waiting closes a gap, and the slow one may have been let go before the next wait.
            assert!(held_speed > 0.0 || spread_of(&simulation.people().unwrap()) < 3.5);
            assert!(positions(&simulation)[0].x > 15.0);
        }
        assert_eq!(simulation.finish().unwrap(), if is_released { Status::Complete } else { Status::Stalled });
        assert_eq!(simulation.progress().left, if is_released { 3 } else { 2 });
    }
}

#[test]
fn companions_who_start_in_different_rooms_find_each_other_and_take_one_exit() {
    // Each room has an exit of its own, and the way between them leads round two corners and through a metered door.
    let text = |model: &str, waiting: bool| {
        format!(
            "model = '{model}'
            floors = [{{ area = [0, 0, 30, 10], obstacles = [[14, 0, 14.2, 8], [16, 2, 16.2, 10]] }}]
            doors = [{{ from = [16.1, 0], to = [16.1, 2], max_flow = 1 }}]
            exits = [{{ area = [0, 0, 0.5, 2] }}, {{ area = [29.5, 0, 30, 2] }}]
            crowds = [{{ positions = [[10, 2], [19.5, 5]], speed = 1.3, groups = {{ size = 2, waiting = {waiting} }} }}]"
        )
    };
    let exits_used = |summary: &Summary| summary.exits.values().filter(|exit| exit.count > 0).count();
    assert_eq!(exits_used(&finish(&text("walker", false))), 2);
    for model in ALL_MODELS {
        let summary = finish(&text(model, true));
        println!("{model}: {} s", summary.simulated_s);
        assert!(exits_used(&summary) == 1 && summary.evacuation_time_s.unwrap() < 50.0, "{model}");
    }
    let text = text("walker", true);
    let (alone, people) = in_batches(&text, 1);
    assert_eq!((alone.clone(), people), in_batches(&text, 97));
    assert_eq!(seeds(&text, 2)[0].travel, alone.travel);
}

#[test]
fn those_whom_a_lift_parts_wait_for_the_next_trip() {
    // With `design`, those who are left upstairs may all have companions below, and must still call the lift.
    for (profile, longest_gap_s) in [("adults", 3.0), ("design", 6.0)] {
        let text = format!(
            "floors = [{{ name = 'ground', area = [0, 0, 30, 10] }}, {{ name = 'first', area = [0, 0, 20, 10], elevation = 3.2 }}]
            exits = [{{ floor = 'ground', area = [29.5, 4, 30, 6] }}]
            lifts = [{{ name = 'A', area = [4, 8, 6, 10], floors = ['ground', 'first'], capacity = 4, travel_time = 10 }}]
            crowds = [{{ floor = 'first', count = 12, area = [1, 1, 19, 5], profile = '{profile}', groups = {{ size = 3 }} }}]"
        );
        let results = Results::of(&text, |_| ());
        let lift = &results.summary.lifts["A"];
        assert_eq!((results.summary.status, lift.count, lift.peak_load), (Status::Complete, 12, 4));
        let gaps_s = gaps_at_the_exit(&results);
        // A round trip takes half a minute.
        assert!(gaps_s.len() == 4 && gaps_s[3] < longest_gap_s);
    }
}

#[test]
#[ignore = "takes half a minute"]
fn no_stall_at_a_door_in_100_seeds() {
    let runs = seeds(
        "floors = [{ area = [0, 0, 14, 8], obstacles = [[8, 0, 8.2, 3.6], [8, 4.4, 8.2, 8]] }]
        exits = [{ area = [13.5, 0, 14, 8] }]
        crowds = [{ count = 40, area = [0, 0, 7, 8], route = 'shortest', groups = { shares = [0.2, 0.3, 0.3, 0.2] } }]",
        100,
    );
    let longest_s = runs.iter().map(|run| run.evacuation_time_s.expect("it is complete")).fold(0.0, f64::max);
    println!("mean {:.1} s, longest {longest_s:.1} s", mean(runs.iter().map(|run| run.simulated_s)));
    // The hydraulic method lets 0.65 a second through this door.
    assert!(longest_s < 1.5 * 40.0 / 0.65);
}

/// The time from each group's first member out to its last, in order. All must take one exit.
fn gaps_at_the_exit(results: &Results) -> Vec<f64> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for row in results.table("people.csv").into_iter().filter(|row| !row["group"].is_empty()) {
        groups.entry(row["group"].clone()).or_default().push((row["exit"].clone(), number(&row, "end_s")));
    }
    let mut gaps_s = Vec::new();
    for members in groups.values() {
        assert!(members.iter().all(|member| member.0 == members[0].0), "{members:?}");
        gaps_s.push(members.iter().flat_map(|a| members.iter().map(|b| a.1 - b.1)).fold(0.0, f64::max));
    }
    gaps_s.sort_by(f64::total_cmp);
    println!("first to last member out, s: {gaps_s:.1?}");
    gaps_s
}

#[test]
#[ignore = "takes half a minute"]
fn groups_leave_together_after_queues_stairs_and_forks() {
    let text = example("station").replace("[[crowds]]", "[[crowds]]\ngroups = { size = 3 }");
    let results = Results::of(&text, |_| ());
    assert_eq!(results.summary.status, Status::Complete);
    let gaps_s = gaps_at_the_exit(&results);
    assert!(gaps_s.len() > 30 && gaps_s[gaps_s.len() / 2] < 2.0 && gaps_s[gaps_s.len() - 1] < 12.0);
}

#[test]
fn groups_start_together_however_dense_and_large_ones_divide() {
    for crowd in ["count = 70", "count = 70, rate = 5", "count = 700, area = [0, 0, 8, 10]"] {
        let (mut simulation, mut widest) =
            (start(&format!("{ROOM}crowds = [{{ {crowd}, groups = {{ size = 2 }} }}]")), Vec::new());
        simulation.step(20 * u32::from(crowd.contains("rate"))).unwrap();
        widest.extend(simulation.people().unwrap().chunk_by(|a, b| (a.id - 1) / 2 == (b.id - 1) / 2).map(spread_of));
        assert!(widest.len() > 3 && mean(widest.into_iter()) < 1.0, "{crowd}");
    }
    let summary = finish(&format!("{ROOM}crowds = [{{ count = 70, area = [0, 0, 9, 10], groups = {{ size = 7 }} }}]"));
    assert_eq!(
        Vec::from_iter(summary.groups.iter().map(|(size, life)| (size.as_str(), life.count))),
        [("2", 20), ("3", 10)]
    );
}

#[test]
fn groups_repeat_in_any_batch_and_pack() {
    let text = format!("{ROOM}crowds = [{{ count = 60, area = [0, 0, 9, 10], groups = {{ poisson = 2 }} }}]");
    let (alone, people) = in_batches(&format!("seed = 3{text}"), 1);
    assert_eq!((alone.clone(), people), in_batches(&format!("seed = 3{text}"), 97));
    let packed = &seeds(&text, 4)[2];
    assert_eq!((&packed.groups, &packed.travel), (&alone.groups, &alone.travel));
}

#[test]
fn bad_groups_are_refused() {
    for (groups, words) in [
        ("3", "is not a table"),
        ("{}", "has no `size`"),
        ("{ size = 0 }", "out of range"),
        ("{ size = 2.5 }", "not a whole number"),
        ("{ shares = [0.5, 0.2] }", "add up to 0.7"),
        ("{ size = 2, poisson = 1 }", "has both"),
    ] {
        let faults = faults(&format!("{ROOM}crowds = [{{ count = 6, groups = {groups} }}]"));
        assert!(faults.len() == 1 && faults[0].problem.contains(words), "{faults:?}");
    }
}

/// The formations of one UCY scene's groups of a size while all their members walk.
fn recorded(scene: &str, size: usize) -> Vec<(Vec<DVec2>, f64)> {
    let (folder, mut text) = (data_folder().join("outdoor").join(scene), String::new());
    flate2::read::GzDecoder::new(std::fs::File::open(folder.join("obsmat.txt.gz")).unwrap())
        .read_to_string(&mut text)
        .unwrap();
    let numbers = |line: &str| Vec::<f64>::from_iter(line.split_whitespace().map(|word| word.parse().unwrap()));
    let rows = text
        .lines()
        .map(numbers)
        .map(|row| ((row[1] as i64, row[0] as i64), [DVec2::new(row[2], row[4]), DVec2::new(row[5], row[7])]));
    let (rows, mut seen) = (BTreeMap::from_iter(rows), Vec::new());
    for ids in
        std::fs::read_to_string(folder.join("groups.txt")).unwrap().lines().map(numbers).filter(|ids| ids.len() == size)
    {
        for &(_, frame) in rows.keys().filter(|(id, _)| *id == ids[0] as i64) {
            let Some(members) = ids.iter().map(|&id| rows.get(&(id as i64, frame))).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let velocity = members.iter().map(|member| member[1]).sum::<DVec2>() / size as f64;
            if velocity.length() > 0.3 {
                seen.push((
                    formation(&Vec::from_iter(members.iter().map(|member| member[0])), velocity),
                    velocity.length(),
                ));
            }
        }
    }
    seen
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn spacing_and_speed_are_near_those_of_real_groups() {
    let figures = |seen: Vec<(Vec<DVec2>, f64)>| {
        let spacings = seen.iter().flat_map(|(places, _)| places.array_windows().map(|[a, b]| a.distance(*b)));
        [mean(spacings), mean(seen.iter().map(|(_, speed)| *speed))]
    };
    for size in [2, 3] {
        let [street, square] = ["zara01", "students03"].map(|scene| figures(recorded(scene, size)));
        let [roomy, busy] = [0.05, 0.2].map(|density| figures(formations(density, size)));
        println!(
            "size {size}, spacing and speed: zara01 {street:.2?}, students03 {square:.2?}, Throng {roomy:.2?} and {busy:.2?}"
        );
        assert!((roomy[0] - street[0]).abs() < 0.25 && (roomy[1] - street[1]).abs() < 0.25);
    }
    let [street, square] = ["zara01", "students03"].map(|scene| depth_of_v(&recorded(scene, 3)));
    let own = depth_of_v(&formations(0.5, 3));
    println!("the middle one of three is behind by: zara01 {street:.2} m, students03 {square:.2} m, Throng {own:.2} m");
    assert!((0.1..0.3).contains(&own) && (own - street).abs() < 0.1);
}

#[test]
fn a_whole_group_of_seven_keeps_to_its_slowest_member() {
    for seed in 1..=2 {
        let text = format!(
            "floors = [{{ area = [0, 0, 30, 10] }}]\nexits = [{{ area = [29.5, 0, 30, 10] }}]
            crowds = [{{ count = 7, area = [0, 3, 4, 7], speed = {{ min = 0.5, max = 1.5 }}, groups = {{ size = 7, split = false }} }}]
            seed = {seed}"
        );
        let results = Results::of(&text, |_| ());
        let ends_s = Vec::from_iter(results.table("people.csv").iter().map(|row| number(row, "end_s")));
        let last_s = results.summary.evacuation_time_s.unwrap();
        assert!(last_s > 28.0 && ends_s.iter().all(|end_s| last_s - end_s < 8.0), "{ends_s:?}");
        assert_eq!(Vec::from_iter(results.summary.groups.keys()), ["7"]);
    }
}
