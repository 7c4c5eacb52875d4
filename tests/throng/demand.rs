//! `throng demand`.

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{data_folder, say, summary};

/// Latitude, longitude and tag. They are about 100 m apart.
const SIGHTS: [(&str, &str, &str); 3] =
    [("51.051", "13.741", "church"), ("51.052", "13.741", "=bridge"), ("51.051", "13.7425", "opera")];
const FLAGS: &str = "--scales 200,50 --min-points 5 --people 30 --duration 10";

/// Twelve people go from the church to the bridge, six of them back, and two on to the opera, which five more see alone.
/// Each row has the user, the hour and the sight.
fn visits() -> Vec<(String, usize, usize)> {
    let tour = |user: usize| match user {
        0..6 => vec![0, 1, 0],
        6..8 => vec![0, 1, 2],
        8..12 => vec![0, 1],
        _ => vec![2],
    };
    (0..17)
        .flat_map(|user| (9..).zip(tour(user)).map(move |(hour, sight)| (format!("secret{user}"), hour, sight)))
        .collect()
}

fn table(header: &str, row: impl Fn(&str, usize, usize, [&str; 3]) -> String) -> String {
    let rows = visits().into_iter().map(|(user, hour, sight)| row(&user, hour, sight, SIGHTS[sight].into()) + "\n");
    [header.into()].into_iter().chain(rows).collect()
}

fn clean() -> String {
    table("user,time,lat,lon,tags\n", |user, hour, _, [lat, lon, tag]| {
        format!("{user},2012-04-03T{hour:02}:00:00Z,{lat},{lon},{tag};town;person;{user};@secret;secret0")
    })
}

fn demanded(text: &str, flags: &str, status: i32) -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.csv"), text).unwrap();
    let places = SIGHTS.iter().zip(0..).map(|((lat, lon, name), id)| format!("{id},{name},{lat},{lon}\n"));
    fs::write(folder.path().join("places.csv"), "id,name,lat,lon\n".to_owned() + &String::from_iter(places)).unwrap();
    let said = say(folder.path(), format!("demand a.csv {FLAGS} {flags}").trim(), status);
    (folder, said)
}

fn file(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join("a-demand").join(name)).unwrap()
}

#[test]
fn photos_give_trips_that_a_scenario_runs_as_they_are() {
    let (folder, _) = demanded(&clean(), "", 0);
    assert_eq!(
        file(&folder, "trips.csv"),
        "origin,destination,count,start,end\n1 church,2 =bridge,20,0,10\n2 =bridge,1 church,10,0,10\n"
    );
    let found = summary(&folder.path().join("a-demand"));
    assert_eq!(
        (&found["scales"][1]["hidden_moves"], &found["scales"][1]["regions"][2]["parent"]),
        (&2.into(), &1.into())
    );

    assert!(!say(folder.path(), "run a-demand/demand.toml", 0).contains("warning"));
    let run = summary(&folder.path().join("demand-results"));
    assert_eq!((&run["exits"]["2 =bridge"]["count"], &run["exits"]["1 church"]["count"]), (&20.into(), &10.into()));
}

#[test]
fn with_no_flow_near_enough_there_are_no_trips() {
    let (folder, said) = demanded(&clean(), "--trips-radius 100", 0);
    assert!(said.contains("no trips are written") && !folder.path().join("a-demand/trips.csv").exists(), "{said}");
}

#[test]
fn rows_of_few_trips_do_not_all_start_at_once() {
    let folder = demanded(&clean(), "", 0).0;
    say(folder.path(), "demand a.csv --scales 50 --min-points 5 --people 3 --duration 100", 0);
    assert!(file(&folder, "trips.csv").ends_with(",2,0,100\n2 =bridge,1 church,1,61,161\n"));
}

#[test]
fn a_result_never_replaces_the_input() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("flows.csv"), clean()).unwrap();
    assert!(say(folder.path(), "demand flows.csv --out .", 2).contains("is an input"));
}

#[test]
fn a_centre_is_not_where_the_keenest_visitor_lives() {
    let at_home = (1..=28).map(|day| format!("keen,2012-02-{day:02} 12:00,51.0513,13.7425,\n"));
    let found = summary(&demanded(&(clean() + &String::from_iter(at_home)), "", 0).0.path().join("a-demand"));
    // Seven others were at 51.051.
    assert_eq!(found["scales"][1]["regions"][2]["centre"][1], 51.05104);
}

#[test]
fn no_output_has_a_users_id_even_as_a_tag() {
    let (folder, said) = demanded(&clean(), "", 0);
    let files = Vec::from_iter(
        fs::read_dir(folder.path().join("a-demand")).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap()),
    );
    assert_eq!(files.len(), 11);
    assert!(!said.contains("secret") && files.iter().all(|bytes| !String::from_utf8_lossy(bytes).contains("secret")));
}

#[test]
fn other_layouts_give_the_same_flows() {
    let expected = file(&demanded(&clean(), "", 0).0, "flows.csv");
    let german = table("\u{feff}Export\r\n\r\nLng;Lat;Date;Time;User ID;Tags\r\n", |user, hour, _, [lat, lon, tag]| {
        format!("{lon};{lat};03.04.2012;{hour}:00;{user};{tag}\r").replacen('.', ",", 2)
    });
    let gowalla = table("", |user, hour, sight, [lat, lon, _]| {
        format!("{user}\t2012-04-03T{hour:02}:00:00Z\t{lat}\t{lon}\t{sight}")
    });
    let by_place = table("poiID,userID,startTime\n", |user, hour, sight, _| {
        format!("{sight},{user},{}", 1_333_411_200 + 3600 * hour)
    });
    for (text, flags) in [
        (german, ""),
        (gowalla, "--columns user,time,lat,lon,place --places places.csv"),
        (by_place, "--places places.csv"),
        (
            table(
                "Author,Date taken,Time taken,Latitude (deg),Longitude (deg),Tags\n",
                |user, hour, _, [lat, lon, tag]| {
                    format!("{user},2012-04-03 00:00:00,{hour}:00,{lat},{lon},\"['{tag}', 'town']\"")
                },
            ),
            "",
        ),
        (clean().replace("2012-04-03T", "4/3/2012 "), "--dates month-first"),
        (clean() + "someone,,51,13,\nsomeone,2012-04-03,0,0,\n,2012-04-03,51,13,\n", ""),
    ] {
        assert_eq!(file(&demanded(&text, flags, 0).0, "flows.csv"), expected, "{text}");
    }
}

#[test]
fn what_is_unclear_is_refused_with_its_line() {
    for (text, flags, expected) in [
        (clean().replace("2012-04-03T", "4/3/2012 "), "", ["a.csv:2", "--dates"]),
        (clean().replace("51.052", "51°3'"), "", ["a.csv:3", "decimal degrees"]),
        (clean().replace("51.05", "151.05"), "", ["a.csv:2", "swapped"]),
        (clean().replace(",lat,", ",y,"), "", ["a.csv:1", "`latitude`"]),
        (clean().replace("user,time,lat,lon,tags\n", "").replace("person;", ""), "", ["a.csv", "--columns"]),
        (clean().replacen(",church", ",\"church", 1), "", ["a.csv:2", "quote"]),
        (clean(), "--scales nan", ["--scales", "out of range"]),
        (clean(), "--images .", ["--images", "`image`"]),
    ] {
        let (folder, said) = demanded(&text, flags, 2);
        assert!(expected.iter().all(|part| said.contains(part)) && !folder.path().join("a-demand").exists(), "{said}");
    }
}

#[test]
fn a_picture_posted_again_smaller_is_a_duplicate() {
    let folder = TempDir::new().unwrap();
    let picture = |name: &str, size: u32, waves: f32| {
        let shade = |x: u32, y: u32| (127.0 + 100.0 * (waves * (x + 2 * y) as f32 / size as f32).sin()) as u8;
        image::RgbImage::from_fn(size, size, |x, y| [shade(x, y); 3].into()).save(folder.path().join(name)).unwrap();
    };
    picture("first.png", 300, 7.0);
    picture("again.jpg", 120, 7.0);
    picture("other.jpg", 300, 11.0);
    let rows = (1..)
        .zip(["first.png", "again.jpg", "other.jpg", "lost.jpg"])
        .map(|(day, name)| format!("a,2012-04-0{day} 12:00,51,13,{name}\n"));
    fs::write(folder.path().join("a.csv"), "user,time,lat,lon,image\n".to_owned() + &String::from_iter(rows)).unwrap();
    assert!(say(folder.path(), "demand a.csv --images .", 0).contains("1 of 4 images"));
    assert_eq!(summary(&folder.path().join("a-demand"))["duplicates"], 1);
}

fn of_real(here: &Path, file: &str, flags: &str) -> Value {
    say(here, format!("demand {} --out found {flags}", data_folder().join("people").join(file).display()).trim(), 0);
    summary(&here.join("found"))
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn dresdens_regions_are_its_sights() {
    let found = of_real(TempDir::new().unwrap().path(), "dresden_photos.csv.gz", "");
    let regions = Vec::from_iter(
        found["scales"].as_array().unwrap().iter().flat_map(|scale| scale["regions"].as_array().unwrap()),
    );
    for (name, latitude, longitude) in [
        ("pillnitz", 51.009, 13.870),
        ("hauptbahnhof", 51.040, 13.732),
        ("blaueswunder", 51.053, 13.810),
        ("zwinger", 51.053, 13.734),
        ("frauenkirche", 51.052, 13.741),
    ] {
        let is_there = |region: &&Value| {
            let near = |axis: usize, degrees: f64| (region["centre"][axis].as_f64().unwrap() - degrees).abs() < 0.004;
            region["name"].as_str().unwrap().contains(name) && near(0, longitude) && near(1, latitude)
        };
        assert!(regions.iter().any(is_there), "{name}");
    }
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn melbournes_visits_drive_a_run() {
    let folder = TempDir::new().unwrap();
    let places = data_folder().join("people/melbourne_pois.csv");
    of_real(
        folder.path(),
        "melbourne_visits.csv.gz",
        &format!("--places {} --trips-radius 500 --people 100 --duration 60", places.display()),
    );
    say(folder.path(), "run found/demand.toml", 0);
    assert_eq!(summary(&folder.path().join("demand-results"))["people"]["left"], 100);
}
