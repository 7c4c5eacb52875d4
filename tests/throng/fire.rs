//! Smoke, heat and gases act on people as their laws say, and the verdict follows.

use throng::results::Timeliness;
use throng::{Status, Summary};

use crate::assistance::HOUSE;
use crate::common::{Results, data_folder, example, finish, gpu, number, scene, table};

/// Runs that share their dispatches.
fn together(texts: impl IntoIterator<Item = String>) -> Vec<Summary> {
    let scenes = Vec::from_iter(texts.into_iter().map(|text| scene(&text)));
    throng::probe::summaries(gpu(), &scenes, &[1]).unwrap().into_iter().flatten().collect()
}

fn held_in(air: &str, time_s: f64, keys: &str) -> String {
    format!(
        "duration = {time_s}\nfloors = [{{ name = 'room', area = [0, 0, 4, 4] }}]\nexits = [{{ area = [0, 0, 0.2, 1] }}]
        crowds = [{{ positions = [[2, 2]], delay = 100000 }}]
        [fire]\nzones = [{{ zone = 'room', timetable = [{{ {air} }}] }}]\n{keys}"
    )
}

/// Someone who reaches a refuge at once, and stays for `time_s`.
fn sheltering_in(air: &str, time_s: f64, keys: &str) -> String {
    format!(
        "floors = [{{ name = 'room', area = [0, 0, 4, 4] }}]\ncrowds = [{{ positions = [[2, 2]], profile = 'wheelchair' }}]
        exits = [{{ area = [0, 0, 0.2, 1], open = false }}]
        refuges = [{{ area = [1.2, 1.2, 2.8, 2.8], capacity = 1, until = {time_s} }}]
        [fire]\nzones = [{{ zone = 'room', timetable = [{{ {air} }}] }}]\n{keys}"
    )
}

fn standing_in(air: &str, time_s: f64, keys: &str) -> String {
    held_in(air, time_s, keys).replace("delay = 100000", "speed = 0")
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64, case: &str) {
    assert!((found - expected).abs() <= share * expected, "{case}: {found} in place of {expected}");
}

#[test]
fn speeds_follow_each_law() {
    let extinctions = [0.5, 1.0, 3.0, 7.5, 10.0];
    let laws: [(&str, &[f64], &[f64]); 6] = [
        ("", &extinctions, &[1.25, 0.91, 0.4567, 0.3207, 0.298]),
        ("fridolf_factor = 3", &extinctions, &[1.25, 1.25, 0.57, 0.366, 0.332]),
        ("speed_law = 'frantzich-nilsson'", &extinctions, &[1.1995, 1.1491, 0.9472, 0.4931, 0.2408]),
        ("speed_law = 'purser'", &extinctions, &[0.7368, 0.6423, 0.4924, 0.3675, 0.3282]),
        ("speed_law = 'jin'", &[0.5, 1.0], &[0.841, 0.625]),
        ("speed_law = 'jin-irritant'", &[0.35, 0.5], &[0.816, 0.673]),
    ];
    let cases =
        Vec::from_iter(laws.iter().flat_map(|(law, all, speeds)| all.iter().zip(*speeds).map(move |own| (law, own))));
    let texts = cases.iter().map(|(law, (extinction, _))| {
        format!(
            "floors = [{{ name = 'hall', area = [0, 0, 24, 2] }}]\nexits = [{{ area = [23.8, 0, 24, 2] }}]
            lines = [{{ from = [3, 0], to = [3, 2] }}, {{ from = [23, 0], to = [23, 2] }}]
            crowds = [{{ positions = [[0.5, 1]], speed = 1.25 }}]
            [fire]\nzones = [{{ zone = 'hall', timetable = [{{ extinction = {extinction} }}] }}]\n{law}"
        )
    });
    for (run, &(law, (extinction, &speed))) in together(texts).iter().zip(&cases) {
        let time_s = run.lines["2"].first_s.unwrap() - run.lines["1"].first_s.unwrap();
        assert_near(20.0 / time_s, speed, 0.01, &format!("{law} at {extinction}"));
    }
}

#[test]
fn doses_follow_each_law_in_the_run_and_for_those_who_stay_after_it() {
    // Each with the time to a dose of 1.
    let cases = [
        ("co = 1000, co2 = 2, o2 = 15", "", 981.6),
        ("hcn = 100", "", 1429.7),
        ("hcn = 100", "dose_law = 'iso-13571'", 1371.9),
        ("co = 1000, co2 = 3", "dose_law = 'iso-13571'", 1152.5),
        ("co = 1000", "activity = 'heavy'", 1692.7 / 3.0),
        (
            "no = 30, no2 = 19, hcl = 1140, hbr = 1140, hf = 870, so2 = 120, acrolein = 45, formaldehyde = 225",
            "",
            584.4,
        ),
        ("temperature = 100", "", 1482.0),
        ("temperature = 100", "clothed = false", 475.5),
        ("temperature = 100, radiation = 2.5", "", 42.9),
    ];
    for (scenario, time_s) in
        [(held_in as fn(&str, f64, &str) -> String, 10.0), (sheltering_in, 2000.0), (standing_in, 2000.0)]
    {
        for (run, (air, keys, whole_s)) in
            together(cases.map(|(air, keys, _)| scenario(air, time_s, keys))).into_iter().zip(cases)
        {
            let fire = run.fire.unwrap();
            assert_near(
                fire.toxic_dose.or(fire.heat_dose).unwrap().max,
                time_s / whole_s,
                0.005,
                &format!("{air} {keys}"),
            );
            if time_s > whole_s {
                assert_near(fire.first_incapacitated_s.unwrap(), whole_s, 0.005, air);
                assert_eq!(fire.verdict, Timeliness::TooLate);
            }
        }
    }
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn doses_match_the_cases_of_nist_and_fds_evac() {
    let cases = table(&data_folder().join("fire/fed-cases.csv"));
    let texts = cases.iter().map(|case| {
        let gas = |(name, value): (&String, _)| {
            Some(format!("{} = {value}", name.strip_suffix("_ppm").or(name.strip_suffix("_percent"))?))
        };
        held_in(&Vec::from_iter(case.iter().filter_map(gas)).join(", "), number(case, "time_s"), "")
    });
    assert_eq!(cases.len(), 8);
    for (run, case) in together(texts).into_iter().zip(&cases) {
        let fire = run.fire.unwrap();
        println!("{}: {} {}", case["case"], fire.toxic_dose.unwrap().max, fire.irritants.unwrap().max);
        assert_near(fire.toxic_dose.unwrap().max, number(case, "fed"), 0.005, &case["case"]);
        assert_near(fire.irritants.unwrap().max, number(case, "fic"), 0.005, &case["case"]);
    }
}

const TWO_WAYS: &str = "floors = [{ name = 'hall', area = [0, 0, 30, 4] }]
    exits = [{ name = 'west', area = [0, 0, 0.2, 4] }, { name = 'east', area = [29.8, 0, 30, 4] }]
    zones = [{ name = 'end', area = [0, 0, 5, 4] }]\n";

#[test]
fn people_go_round_smoke_unless_told_not_to() {
    let text = |keys: &str| {
        format!(
            "{TWO_WAYS}crowds = [{{ count = 10, area = [8, 0, 12, 4], delay = 20 }}]
            [fire]\nzones = [{{ zone = 'end', timetable = [{{ at = 5, extinction = 0 }}, {{ at = 10, extinction = 1 }}] }}]\n{keys}"
        )
    };
    let [wary, heedless] = ["", "avoidance = 0"].map(|keys| finish(&text(keys)));
    assert_eq!([wary.exits["east"].count, heedless.exits["west"].count], [10, 10]);
    assert_eq!((wary.fire.unwrap().failing_m2, heedless.fire.unwrap().verdict), (0.0, Timeliness::TooLate));
}

#[test]
fn smoke_hides_an_exit_from_those_who_do_not_know_it() {
    let west = |air: &str, signs: &str| {
        let run = finish(&format!(
            "{TWO_WAYS}crowds = [{{ positions = [[8, 2]], knowledge = {{ knows = 'east' }} }}]
            [fire]\nsigns = '{signs}'\nzones = [{{ zone = 'hall', timetable = [{{ {air} }}] }}]"
        ));
        run.exits["west"].count
    };
    // A sign is seen from 3 / 0.5 = 6 m, and a lit one from 16 m.
    let cases = [("extinction = 0.2", "reflecting"), ("extinction = 0.5", "reflecting"), ("extinction = 0.5", "lit")];
    assert_eq!(cases.map(|(air, signs)| west(air, signs)), [1, 0, 1]);
}

#[test]
fn people_walk_on_unless_they_are_to_fall() {
    let text = |keys: &str| {
        format!(
            "{TWO_WAYS}crowds = [{{ positions = [[14, 2]], speed = 1 }}]
            [fire]\nzones = [{{ zone = 'hall', timetable = [{{ radiation = 10 }}] }}]\n{keys}"
        )
    };
    let walking = finish(&text(""));
    assert_eq!((walking.people.left, walking.fire.as_ref().unwrap().over_limits), (1, 1));
    let falling = Results::of(&text("fall = 1"), |_| ());
    let fire = falling.summary.fire.as_ref().unwrap();
    assert_eq!((falling.summary.people.left, fire.fallen, fire.verdict), (0, 1, Timeliness::TooLate));
    assert!((number(&falling.table("people.csv")[0], "fell_s") - 3.2).abs() < 0.6);
}

#[test]
fn the_margin_is_the_available_time_less_the_last_time_on_each_piece_of_ground() {
    let text = |delay_s: u32| {
        format!(
            "{TWO_WAYS}crowds = [{{ positions = [[10, 2.25]], speed = 1, delay = {delay_s} }}]
            [fire]\navoidance = 0
            zones = [{{ zone = 'end', timetable = [{{ extinction = 0, temperature = 20, co = 0 }}, {{ at = 100, extinction = 1 }}] }}]"
        )
    };
    // 10 m of visibility are an extinction of 0.3 per m, which comes at 30 s.
    for (delay_s, verdict) in [(0, Timeliness::InTime), (23, Timeliness::TooLate)] {
        let results = Results::of(&text(delay_s), |_| ());
        let (fire, out_s) = (results.summary.fire.clone().unwrap(), results.summary.evacuation_time_s.unwrap());
        let least = fire.least_margin.unwrap();
        assert!((least.available_s - 30.0).abs() < 0.01 && (least.margin_s - 30.0 + out_s).abs() < 0.15, "{least:?}");
        assert_eq!((fire.verdict, results.summary.verdict()), (verdict, Some(verdict)));
        // A strip one cell wide, with a cell at each end that is only partly crossed.
        assert!((0.0..=0.5).contains(&(fire.failing_m2 - 0.5 * (out_s - 30.0).max(0.0))), "{} m2", fire.failing_m2);
        assert!(
            ["available-time", "required-time", "margin"]
                .iter()
                .all(|map| !results.bytes(&format!("map-{map}.png")).is_empty())
        );
    }
}

#[test]
fn the_office_is_in_time_with_its_west_stair_lost() {
    let run = finish(example("office"));
    assert_eq!((run.status, run.verdict(), run.people.present), (Status::Complete, Some(Timeliness::InTime), 0));
    assert_eq!((run.stairs["west stair 1"].count, run.helped), (0, Some(6)));
    let parts = run.required_time.unwrap();
    assert!(parts.until_helped_s > 100.0 && parts.travel_s < 60.0, "{parts:?}");
    let sum_s = parts.detection_s + parts.alarm_s + parts.pre_movement_s + parts.until_helped_s + parts.travel_s;
    assert!(
        (parts.detection_s - 19.8).abs() < 0.11 && (sum_s - run.evacuation_time_s.unwrap()).abs() < 0.05,
        "{parts:?}"
    );
}

#[test]
fn stairs_have_the_smoke_of_the_floor_below_and_a_refuge_only_its_own() {
    let verdict = |rest: &str, zone: &str, at_s: u32| {
        let fire = format!(
            "fire.zones = [{{ zone = 'z', timetable = [{{ at = {at_s}, extinction = 5, co = 0, temperature = 20 }}] }}]"
        );
        finish(&format!("{HOUSE}{rest}\nzones = [{{ name = 'z', {zone} }}]\n{fire}")).verdict().unwrap()
    };
    let walker = "crowds = [{ floor = 'first', positions = [[12, 1]] }]";
    assert_eq!(verdict(walker, "floor = 'ground', area = [6, 0, 11, 1.6]", 0), Timeliness::TooLate);
    let sheltering = "crowds = [{ floor = 'first', positions = [[12, 4]], profile = 'wheelchair' }]
        refuges = [{ floor = 'first', area = [15, 4.3, 20, 6] }]";
    assert_eq!(verdict(sheltering, "floor = 'first', area = [0, 0, 20, 4.3]", 100), Timeliness::InTime);
}

#[test]
fn the_hand_calculation_keeps_its_own_speed_in_smoke() {
    let run = finish(&format!(
        "{TWO_WAYS}crowds = [{{ positions = [[12.1, 2]], delay = 5 }}]\nfire.zones = [{{ zone = 'hall', timetable = [{{ extinction = 3 }}] }}]"
    ));
    // 11.9 m at 1.19 m/s.
    assert_near(run.hand_calculation.unwrap().time_s, 5.0 + 10.0, 0.02, "by hand");
    assert!(run.evacuation_time_s.unwrap() > 20.0);
}

#[test]
fn what_a_first_row_leaves_out_rises_from_clean_air_and_what_a_zone_leaves_out_is_unknown() {
    let fire = |zones: &str| {
        finish(&format!("{TWO_WAYS}crowds = [{{ positions = [[9, 2]], delay = 20 }}]\nfire.zones = [{zones}]"))
            .fire
            .unwrap()
    };
    let rising = fire("{ zone = 'hall', timetable = [{ extinction = 0, co = 0 }, { at = 100, temperature = 220 }] }");
    assert_eq!((rising.verdict, rising.least_margin.unwrap().available_s), (Timeliness::TooLate, 20.0));
    let partial = "{ zone = 'hall', timetable = [{ extinction = 0 }] }, { zone = 'end', timetable = [{ temperature = 20, co = 0 }] }";
    assert_eq!(fire(partial).verdict, Timeliness::Undecided);
}
