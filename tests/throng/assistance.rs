//! Those who cannot take stairs wait in refuges, are fetched, or take evacuation lifts.

use throng::Status;
use throng::results::StallCause;

use crate::common::{Results, faults, finish, in_batches, number, watch};

pub const HOUSE: &str = "floors = [{ name = 'ground', area = [0, 0, 20, 6] }, { name = 'first', area = [0, 0, 20, 6], elevation = 3 }]
    exits = [{ floor = 'ground', area = [0, 0, 0.2, 2] }]
    stairs = [{ bottom = { floor = 'ground', from = [5, 0], to = [5, 1.5] }, top = { floor = 'first', from = [10, 0], to = [10, 1.5] } }]\n";
const REFUGE: &str = "refuges = [{ name = 'lobby', floor = 'first', area = [0, 3, 3, 6], capacity = 3 }]\n";

fn wheelchairs(count: u32) -> String {
    format!("{{ floor = 'first', area = [12, 2, 20, 6], count = {count}, profile = 'wheelchair' }}")
}

#[test]
fn only_those_with_no_other_way_go_to_a_refuge_and_they_take_up_room() {
    let text = format!(
        "{HOUSE}{REFUGE}crowds = [{}, {{ floor = 'first', area = [12, 2, 20, 6], count = 10 }}]",
        wheelchairs(3)
    );
    let mut last = Vec::new();
    let run =
        watch(&text, |_, people| last = people.iter().take(3).map(|one| glam::DVec2::from(one.position)).collect());
    assert_eq!((run.refuges["lobby"].count, run.people.left, run.people.present), (3, 10, 3));
    assert!(
        last.iter().all(|spot| spot.x < 3.0 && spot.y > 3.0) && crate::common::closest_pair(&last) > 0.65,
        "{last:?}"
    );
}

#[test]
fn a_full_refuge_sends_people_to_the_next_or_is_named_as_the_cause() {
    let crowds = format!("crowds = [{}]", wheelchairs(4));
    let run = finish(&format!("{HOUSE}{REFUGE}{crowds}"));
    assert_eq!(
        (run.status, run.refuges["lobby"].count, run.stalled[0].cause),
        (Status::Stalled, 3, StallCause::RefugeFull)
    );
    let both = REFUGE.replace("}]", "}, { name = 'near', floor = 'first', area = [18, 0, 20, 2], capacity = 1 }]");
    let run = finish(&format!("{HOUSE}{both}{crowds}"));
    assert_eq!((run.status, run.refuges["lobby"].count, run.refuges["near"].count), (Status::Complete, 3, 1));
}

#[test]
fn a_helper_fetches_one_person_after_another_in_the_time_by_hand() {
    let text = format!(
        "{HOUSE}crowds = [
            {{ floor = 'first', positions = [[15, 0.75], [17, 0.75]], profile = 'patient' }},
            {{ floor = 'first', positions = [[12, 0.75]], speed = 1.2, helps = 'chair' }},
        ]"
    );
    let results = Results::of(&text, |_| ());
    assert_eq!(
        (results.summary.status, results.summary.helped, results.summary.people.left),
        (Status::Complete, Some(2), 3)
    );
    let people = results.table("people.csv");
    let [helped_s, out_s] = ["helped_s", "end_s"].map(|column| [0, 1].map(|one| number(&people[one], column)));
    // 2 m to the first, 33 s to prepare, and then 10 m at 1.5 m/s and 5.8 m of stairs at 0.83 m/s.
    assert!(
        (34.0..38.0).contains(&helped_s[0]) && (out_s[0] - helped_s[0] - 13.7).abs() < 1.5,
        "{helped_s:?} {out_s:?}"
    );
    // Back over 9.5 m of floor at 1.2 m/s, and up 5 m of stairs at 0.55 m/s.
    assert!((helped_s[1] - out_s[0] - 33.0 - 17.0).abs() < 4.0, "{helped_s:?} {out_s:?}");
    assert_eq!(in_batches(&text, 3), in_batches(&text, 64));
}

#[test]
fn a_chair_is_slower_on_steep_stairs() {
    let [gentle_s, steep_s] = [3.0, 4.8].map(|rise_m| {
        let house = HOUSE.replace("elevation = 3", &format!("elevation = {rise_m}"));
        let crowds = "crowds = [{ floor = 'first', positions = [[12, 0.75]], profile = 'patient' }, { floor = 'first', positions = [[13, 0.75]], helps = 'chair' }]";
        let patient = Results::of(&(house + crowds), |_| ()).table("people.csv").remove(0);
        number(&patient, "end_s") - number(&patient, "helped_s")
    });
    // The same 5 m in plan are 1.1 m longer along the slope, which takes 1.3 s at 0.83 m/s.
    assert!(steep_s > gentle_s + 1.0, "{gentle_s} s and {steep_s} s");
}

#[test]
fn beds_take_no_stairs_and_are_moved_to_a_refuge() {
    let crowds = "crowds = [
        { floor = 'first', positions = [[15, 4], [18, 4]], profile = 'patient' },
        { floor = 'first', positions = [[12, 4]], helps = { with = 'bed', preparation = 5 } },
    ]";
    let run = finish(&format!("{HOUSE}{REFUGE}{crowds}"));
    assert_eq!((run.status, run.refuges["lobby"].count, run.people.left), (Status::Complete, 2, 1));
    let fault =
        faults(&format!("{HOUSE}crowds = [{{ floor = 'first', count = 1, profile = 'patient' }}]"))[0].to_string();
    assert!(fault.contains("help"), "{fault}");
}

#[test]
fn a_door_that_is_barred_to_a_profile_sends_only_them_round() {
    let counts = |crowds: &str| {
        let run = finish(&format!(
            "floors = [{{ area = [0, 0, 20, 10], obstacles = [[10, 0, 10.2, 1], [10, 2.2, 10.2, 8], [10, 9.2, 10.2, 10]] }}]
            doors = [{{ name = 'staff', from = [10.1, 1], to = [10.1, 2.2], barred_to = ['elderly', 'patient'] }}, {{ name = 'far', from = [10.1, 8], to = [10.1, 9.2] }}]
            exits = [{{ area = [19.8, 0, 20, 3] }}]\ncrowds = [{crowds}]"
        ));
        [run.doors["staff"].count, run.doors["far"].count]
    };
    assert_eq!(
        counts("{ count = 10, area = [4, 0, 8, 3], profile = { design = 0.6, elderly = 0.4 }, route = 'shortest' }"),
        [6, 4]
    );
    let moved = "{ positions = [[6, 2]], profile = 'patient' }, { positions = [[4, 2]], helps = { with = 'bed', preparation = 2 } }";
    assert_eq!(counts(moved)[0], 0);
}

fn tower(lifts: &str) -> Results {
    Results::of(
        &format!(
            "floors = [{{ name = 'ground', area = [0, 0, 12, 8] }}, {{ name = 'level', area = [0, 0, 12, 8], elevation = 3, repeat = 3, height = 3 }}]
            exits = [{{ floor = 'ground', area = [11.8, 3, 12, 5] }}]
            lifts = [{lifts}]
            crowds = [{{ floor = 'level', area = [3, 2, 6, 6], count = 4 }}]"
        ),
        |_| (),
    )
}

#[test]
fn evacuation_lifts_keep_their_order_of_floors_and_share_their_calls() {
    let order = |results: &Results| {
        let mut levels = [1, 2, 3];
        levels.sort_by_key(|level| {
            (10.0 * results.summary.floors[&format!("level {level}")].clearance_time_s.unwrap()) as u32
        });
        levels
    };
    let lift = "{ name = 'a', area = [0, 1, 2, 3], discharge = 'ground' }";
    let (alone, given) = (tower(lift), tower(&lift.replace(" }", ", order = ['level 2', 'level 1'] }")));
    assert_eq!([order(&alone), order(&given)], [[3, 2, 1], [2, 1, 3]]);
    let bank = tower(&format!("{lift}, {{ name = 'b', area = [0, 4, 2, 6], discharge = 'ground' }}")).summary;
    assert_eq!(bank.lifts["a"].trips + bank.lifts["b"].trips, 3, "{:?}", bank.lifts);
    assert!(bank.evacuation_time_s.unwrap() < 0.8 * alone.summary.evacuation_time_s.unwrap());
}

#[test]
fn a_companion_walks_and_an_early_few_do_not_shorten_the_hand_calculation() {
    let run = finish(&format!(
        "{HOUSE}{REFUGE}crowds = [
            {{ floor = 'first', positions = [[14, 4], [15, 4]], profile = {{ design = 0.5, wheelchair = 0.5 }}, groups = {{ size = 2 }} }},
            {{ floor = 'ground', positions = [[3, 1]], helps = 'chair' }},
            {{ floor = 'first', area = [11, 0, 20, 3], count = 30, delay = 120 }},
        ]"
    ));
    assert_eq!((run.status, run.helped, run.people.left), (Status::Complete, Some(1), 33));
    let by_hand_s = run.hand_calculation.unwrap().time_s;
    assert!(by_hand_s > 150.0 && (by_hand_s / run.evacuation_time_s.unwrap() - 1.0).abs() < 0.1, "{by_hand_s}");
}
