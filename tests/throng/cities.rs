//! A city's day: the schedule, the ways of travelling, friends, and what is refused.

use std::fs;

use glam::DVec2;
use throng::Activity::{Asleep, AtHome, AtWork};
use throng::commands::TOWN_EXAMPLES;
use throng::{Error, Status};

use crate::common::{data_folder, number, say, summary, table};
use crate::towns::{Sketch, Town, rush};

const ROAD: [[f64; 2]; 2] = [[0.0, 0.0], [400.0, 0.0]];

#[test]
fn people_keep_the_schedule_sleepers_lie_still_and_nobody_goes_from_bed_to_work() {
    let mut simulation = Town::drawn("[city]\npeople = 500\nmap = 'town.osm'\ntime_step = 1").start();
    let (mut before, mut potterers) = (simulation.residents().unwrap(), 0);
    while !simulation.is_over() {
        simulation.advance_to(simulation.time_s() + 120.0).unwrap();
        let now = simulation.residents().unwrap();
        for (before, now) in before.iter().zip(&now) {
            let pair = [before.activity, now.activity];
            assert!(pair != [Asleep, AtWork] && pair != [AtWork, Asleep]);
            assert!(pair != [Asleep; 2] || (before.position == now.position && now.velocity == [0.0; 2]));
            assert!(pair != [AtWork; 2] || DVec2::from(before.position).distance(now.position.into()) <= 20.0);
            potterers += u32::from(pair == [AtWork; 2] && before.position != now.position);
        }
        before = now;
    }
    assert!(potterers > 5000);
    let count = |hour: f64, activity| {
        simulation.censuses().iter().find(|census| census.time_s == 3600.0 * hour).unwrap().doing(activity)
    };
    assert_eq!([count(4.0, Asleep), count(13.0, AtWork), count(28.0, Asleep)], [500; 3]);
    assert!(count(24.0, Asleep).abs_diff(373) < 30 && count(21.5, AtHome) == 500);
}

#[test]
fn stops_and_repeats_change_nothing() {
    let town = Town::drawn(&rush(20, "people = 600\n[friends]\n[epidemic]\ncases = 100\nrate = 20"));
    let (mut straight, mut halting) = (town.start(), town.start());
    straight.advance_to(32_700.0).unwrap();
    while halting.time_s() < 32_700.0 {
        halting.advance_to((halting.time_s() + 37.25).min(32_700.0)).unwrap();
        halting.residents().unwrap();
    }
    let residents = straight.residents().unwrap();
    assert!(residents.iter().filter(|one| one.is_in_street).count() > 100);
    assert_eq!(residents, halting.residents().unwrap());
}

#[test]
fn each_mode_takes_the_time_that_its_speed_gives() {
    let map = Sketch::two_buildings().way(&ROAD, "highway=residential maxspeed=18").xml();
    for (mode, speed) in [("foot", 1.5), ("bicycle", 4.5), ("car", 5.0)] {
        let summary = Town::on(&map, &rush(20, &format!("people = 1\nmodes = '{mode}'\nspeeds.foot = 1.5"))).run();
        let (found, expected_s) = (&summary.modes[mode], 400.0 / speed + 10.0 / 1.5);
        assert!(
            (found.distance_m.mean - 410.0).abs() < 3.0 && (found.time_s.mean - expected_s).abs() < 5.0,
            "{found:?}"
        );
    }
}

#[test]
fn a_jammed_lane_passes_over_half_of_what_the_time_gap_allows() {
    // A car takes 7 m and 1.3 s, and a bicycle 1.5 m and 1 s. Stopping and starting cost the rest.
    for (mode, limit_km_per_h, headway_s) in [("car", 36, 2.0), ("car", 10, 3.82), ("bicycle", 36, 1.33)] {
        let map = Sketch::two_buildings().way(&ROAD, &format!("highway=residential maxspeed={limit_km_per_h}")).xml();
        let town = Town::on(&map, &rush(45, &format!("people = 300\nmodes = '{mode}'")));
        town.run();
        let mut times_s =
            Vec::from_iter(table(&town.path("journeys.csv")).iter().map(|trip| number(trip, "arrived_s")));
        times_s.sort_by(f64::total_cmp);
        let found_s = (times_s[250] - times_s[50]) / 200.0;
        println!("{mode} at {limit_km_per_h} km/h: {found_s} s");
        assert!((0.9..2.0).contains(&(found_s / headway_s)));
    }
}

#[test]
fn cars_go_round_a_one_way_street_that_walkers_take() {
    let detour = [ROAD[0], [0.0, 100.0], [400.0, 100.0], ROAD[1]];
    let map =
        Sketch::two_buildings().way(&ROAD, "highway=residential oneway=-1").way(&detour, "highway=residential").xml();
    let summary = Town::on(&map, &rush(30, "people = 20\nmodes = { foot = 0.5, car = 0.5 }")).run();
    assert_eq!(["foot", "car"].map(|mode| (summary.modes[mode].distance_m.mean / 10.0).round()), [41.0, 61.0]);
}

#[test]
fn riders_wait_for_the_timetable_and_are_out_of_the_street() {
    let map = Sketch::two_buildings().way(&ROAD, "highway=footway").xml();
    let town = Town::on(
        &map,
        &rush(
            30,
            "people = 40\nmodes = 'foot'\n[[transit]]\nstops = [[0, 0], [400, 0]]\ntimes = [60]\nheadway = '3 min'",
        ),
    );
    assert_eq!(town.run().modes["transit"].time_s.count, 40);
    for trip in table(&town.path("journeys.csv")) {
        assert!((60.0..80.0).contains(&(number(&trip, "arrived_s") % 180.0)), "{trip:?}");
    }
    let mut simulation = town.start();
    simulation.advance_to(9.0 * 3600.0 + 30.0).unwrap();
    assert!(
        simulation
            .residents()
            .unwrap()
            .iter()
            .filter(|one| one.activity == throng::Activity::Travelling && !one.is_in_street)
            .count()
            > 10
    );
}

#[test]
fn binding_keeps_friends_together_and_everyone_still_arrives() {
    let together_s = |binding: f64| {
        let city = format!("people = 400\nmodes = 'foot'\n[friends]\ninside = 0.8\nbinding = {binding}");
        let summary = Town::drawn(&rush(60, &city)).run();
        assert_eq!(summary.unfinished_trips, 0);
        summary.friends.unwrap().together_s.unwrap()
    };
    let [without, with] = [0.0, 1.0].map(together_s);
    println!("together for {with} s with binding, and {without} s without");
    assert!(with > 2.0 * without);
}

#[test]
fn friends_who_ride_together_do_not_hold_each_other_up() {
    for mode in ["bicycle", "car"] {
        let [apart, bound] = [0.0, 1.0].map(|binding| {
            let city = format!("people = 20\nmodes = '{mode}'\n[friends]\nbinding = {binding}");
            let summary = Town::drawn(&rush(60, &city)).run();
            (summary.modes[mode].time_s.mean, summary.friends.unwrap().together_s.unwrap())
        });
        assert!(bound.0 < 1.15 * apart.0 && bound.1 > 2.0 * apart.1, "{mode}: {bound:?} against {apart:?}");
    }
}

#[test]
fn a_city_with_no_map_has_its_homes_in_the_default_district() {
    let town = Town::on("", "duration = 60\n[city]\npeople = 20000");
    town.run();
    let people = table(&town.path("people.csv"));
    for (deviations, share) in [(1.0, 0.393), (2.0, 0.865)] {
        let is_within = |row: &&_| (number(row, "home_x") + 1000.0).hypot(number(row, "home_y")) < 400.0 * deviations;
        assert!((people.iter().filter(is_within).count() as f64 / 20_000.0 - share).abs() < 0.015);
    }
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn the_karate_club_splits_as_published() {
    let file = data_folder().join("people/karate.gml");
    let friends = Town::drawn(&rush(1, &format!("people = 34\n[friends]\nfile = {file:?}"))).run().friends.unwrap();
    assert_eq!((friends.communities, (friends.modularity * 1e4).round()), (vec![17, 9, 8], 3807.0));
}

#[test]
fn each_fault_names_its_line_and_its_cause() {
    for (text, cause) in [
        ("start = 9", "not a time of day"),
        ("time_step = 0.3", "time step"),
        ("[[homes]]\ncentre = [9000, 0]\nsd = 10", "hardly any buildings"),
        ("[evacuation]\nat = '09:00'\nsafe = [[-30, 100, -20, 110]]", "holds no street"),
        ("[[transit]]\nspeed = 8\nstops = [[0, 0], [5000, 0]]", "from the nearest street"),
        ("[rumour]", "only among friends"),
        ("[epidemic]\ncases = 11", "more `cases`"),
        ("[friends]\nfile = 'absent.csv'", "cannot read"),
        ("[schedule]\noff = '08:00'", "before `leave`"),
        ("[[crowds]]", "unknown key"),
    ] {
        let Err(Error::Input(faults)) = Town::drawn(&format!("[city]\npeople = 10\nmap = 'town.osm'\n{text}")).city()
        else {
            panic!("{text}")
        };
        assert!(faults[0].problem.contains(cause) && faults[0].line >= Some(5), "{faults:?}");
    }
}

#[test]
fn the_command_checks_runs_and_draws_a_city() {
    let town = Town::drawn(&rush(15, "people = 200\n[friends]\n[rumour]"));
    let folder = town.0.path();
    for example in TOWN_EXAMPLES {
        say(folder, &format!("new {}", example.name), 0);
        assert!(say(folder, &format!("check {}.toml", example.name), 0).contains("ready to run"));
    }
    assert!(say(folder, "run city.toml --out out --geojson", 0).contains("communities"));
    assert_eq!(summary(&town.path("out"))["status"], Status::Complete.to_string());
    assert!(fs::read_to_string(town.path("out/report.html")).unwrap().contains("drawn for Throng"));
    let streets: serde_json::Value =
        serde_json::from_slice(&fs::read(town.path("out/streets.geojson")).unwrap()).unwrap();
    let longitude = streets["features"][0]["geometry"]["coordinates"][0][0].as_f64().unwrap();
    assert!((longitude + 30.0).abs() < 0.006 && streets["attribution"] == "drawn for Throng");
    say(folder, "run city.toml --out out", 0);
    assert!(!town.path("out/streets.geojson").exists());

    let pictures = ["state", "health", "community"].map(|colour| {
        assert!(
            say(folder, &format!("render city.toml --at 09:02 --colour {colour} --to a.png"), 0)
                .contains("at 32520.00 s")
        );
        fs::read(town.path("a.png")).unwrap()
    });
    assert!(pictures[0] != pictures[1] && pictures[1] != pictures[2]);
    say(folder, "new room", 0);
    say(folder, "run room.toml --out out", 0);
    assert!(!town.path("out/journeys.csv").exists() && !town.path("out/people-1.png").exists());
    say(folder, "run city.toml --out out", 0);
    assert!(!town.path("out/map-speed.png").exists() && town.path("out/people.csv").exists());
    assert!(say(folder, "render commuting.toml --to a.gif", 2).contains("24.0 h"));
    for refused in [
        "run city.toml --trajectories txt",
        "render city.toml --to a.png --colour goal",
        "compare city.toml --models walker,orca",
    ] {
        assert!(say(folder, refused, 2).contains("a city"), "{refused}");
    }
}
