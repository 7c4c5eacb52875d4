//! IFC models: files as users have them, revisions, and four real buildings. `tests/peers/write_models.py` has other shapes.

use std::fs;
use std::io::Write;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;

use crate::common::{data_folder, number, say, summary, table};

const OFFICE: &str = include_str!("../../docs/tutorial/office.ifc");

fn with_model(name: &str, bytes: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    folder
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

/// The model without the entity that has this name.
fn without(model: &str, name: &str) -> String {
    model.lines().filter(|line| !line.contains(&format!("'{name}'"))).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn a_model_is_the_same_however_it_is_saved() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzipped.write_all(OFFICE.as_bytes()).unwrap();
    let mut zipped = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zipped.start_file("Models/Office.IFC", zip::write::SimpleFileOptions::default()).unwrap();
    zipped.write_all(OFFICE.as_bytes()).unwrap();
    let files = [
        ("a.ifc", OFFICE.into()),
        ("a.IFC", format!("\u{feff}{}\r\n", OFFICE.replace('\n', "\r\n")).into_bytes()),
        ("a.ifc.gz", gzipped.finish().unwrap()),
        ("a.ifczip", zipped.finish().unwrap().into_inner()),
    ];
    let written = files.map(|(name, bytes): (_, Vec<u8>)| {
        let folder = with_model(name, bytes);
        assert!(say(folder.path(), &format!("import {name} --to a.toml"), 0).contains("(exits: 2, people: 54)"));
        ["a.toml", "a.plans/floor-first-floor.wkt", "a.plans/to-confirm.csv"].map(|name| read(folder.path(), name))
    });
    assert!(written.iter().all(|files| *files == written[0]));
}

#[test]
fn broken_and_empty_models_are_refused_and_nothing_is_written() {
    let (head, data) = OFFICE.split_once("DATA;").unwrap();
    let kept = |is_kept: fn(&str) -> bool| String::from_iter(OFFICE.split_inclusive('\n').filter(|line| is_kept(line)));
    for (text, words) in [
        (String::new(), "the file is empty"),
        ("<?xml version='1.0'?><ifcXML/>".into(), "not an IFC model in STEP form"),
        (OFFICE[..OFFICE.len() / 2].into(), "cut short"),
        (format!("{head}DATA;\nENDSEC;\nEND-ISO-10303-21;\n"), "the model is empty"),
        (format!("{head}DATA;{}", data.replacen("IFCWALL(", "IFCWALL((", 1)), "this entity is broken"),
        (kept(|line| !line.contains("IFCUNITASSIGNMENT")), "no unit of length"),
        (kept(|line| !line.contains("IFCSIUNIT")), "no unit of length"),
        (kept(|line| !line.contains("IFCSLAB") && !line.contains("IFCSPACE")), "no floor to walk on"),
    ] {
        let folder = with_model("a.ifc", text);
        let said = say(folder.path(), "import a.ifc --to a.toml", 2);
        assert!(said.contains(words) && fs::read_dir(folder.path()).unwrap().count() == 1, "{words}: {said}");
    }
    let folder = with_model("a.ifc", OFFICE);
    fs::File::create(folder.path().join("huge.ifc")).unwrap().set_len(600 << 20).unwrap();
    assert!(say(folder.path(), "import huge.ifc --to a.toml", 2).contains("over the limit of 512 MiB"));
    assert!(say(folder.path(), "import a.ifc --to a.toml --units mm", 2).contains("give no option"));
}

#[test]
fn an_element_that_cannot_be_meshed_is_named() {
    let wall = OFFICE.find("=IFCWALL(").unwrap();
    let solid = OFFICE[..wall].rfind("IFCEXTRUDEDAREASOLID").unwrap();
    let text = format!("{}{}", &OFFICE[..solid], OFFICE[solid..].replacen("IFCEXTRUDEDAREASOLID", "IFCNOSUCHSOLID", 1));
    let folder = with_model("a.ifc", text);
    let said = say(folder.path(), "import a.ifc --to a.toml", 0);
    assert!(said.contains("IfcWall") && said.contains("could not be meshed"), "{said}");
    assert!(say(folder.path(), "check a.toml", 0).contains("could not be meshed"));
}

#[test]
fn furniture_takes_ground_and_no_people() {
    let [bare, furnished] = ["", "--furniture"].map(|flag| {
        let folder = with_model("a.ifc", OFFICE);
        say(folder.path(), &format!("import a.ifc --to a.toml {flag}"), 0);
        let said = say(folder.path(), "check a.toml", 0);
        said.split_once("54 people on ").unwrap().1.split(' ').next().unwrap().parse::<i32>().unwrap()
    });
    assert!((7..=8).contains(&(bare - furnished)), "{bare} and {furnished} m2");
}

#[test]
fn names_stay_text() {
    let folder = with_model(
        "a.ifc",
        OFFICE.replace("0.1 Office", r#"=1+1 "x"\X2\000A\X0\[[exits]]"#).replace("First floor", "../../up"),
    );
    say(folder.path(), "import a.ifc --to a.toml", 0);
    assert!(say(folder.path(), "check a.toml", 0).contains("ready to run"));
    assert!(
        read(folder.path(), "a.plans/to-confirm.csv").contains("'=1+1")
            && folder.path().join("a.plans/floor-up.wkt").exists()
    );
}

#[test]
fn a_revised_model_keeps_the_users_edits() {
    let folder = with_model("a.ifc", without(OFFICE, "1.2 Office"));
    let (path, import) = (folder.path(), "import a.ifc --to a.toml");
    say(path, import, 0);
    let edited = read(path, "a.toml")
        .replace("rooms = true", "rooms = true\ndelay = 45 # by the fire strategy")
        .replace("\"First floor\"", "\"upstairs\"")
        .replace("use = \"meeting\"", "use = \"classroom\"")
        .replace("name = \"E1\"", "name = \"main\"\nmax_flow = 1")
        + "\n[[events]]\nat = 60\nclose = \"main\"\n";
    fs::write(path.join("a.toml"), &edited).unwrap();
    assert!(say(path, import, 0).contains("Nothing has changed"));
    assert_eq!(read(path, "a.toml"), edited);

    let revised = OFFICE.replace("1.3 Meeting room", "1.3 Library").replace("0.3 Studio", "0.3 Shop");
    fs::write(path.join("a.ifc"), without(&revised, "Door 0a")).unwrap();
    let said = say(path, import, 0);
    for change in [
        "room \"0.3 Studio\" has changed its `use`",
        "room \"1.3 Meeting room\" has another `use` in the model, but yours is kept",
        "room \"1.2 Office\" is new",
        "door \"D1\" is gone",
    ] {
        assert!(said.contains(change), "{change}: {said}");
    }
    let merged = read(path, "a.toml");
    for kept in ["delay = 45 # by the fire strategy", "\"classroom\"", "\"shop\"", "max_flow = 1", "close = \"main\""] {
        assert!(merged.contains(kept) && !merged.contains("\"First floor\""), "{kept}: {merged}");
    }
    assert!(say(path, "check a.toml", 0).contains("ready to run"));
    assert_eq!(read(path, "a.plans/before-revision.toml"), edited);

    fs::write(path.join("a.plans/floor-ground-floor.wkt"), "POLYGON ((0 0, 20 0, 20 10, 0 10, 0 0))").unwrap();
    assert!(say(path, import, 0).contains("kept your floor-ground-floor.wkt"));
    fs::write(path.join("mine.toml"), "# mine").unwrap();
    assert!(say(path, "import a.ifc --to mine.toml", 2).contains("already exists"));
}

/// Each building with its walking levels, the numbers of its entrances, and the rises of its stairs.
#[test]
#[ignore = "needs THRONG_DATA"]
fn real_buildings_match_their_references_and_empty() {
    for (name, levels, entrances, rises) in [
        ("fzk-haus", &[0.0, 2.7][..], &[27013, 31079][..], &[0.177][..]),
        ("duplex", &[0.019, 3.119], &[6652, 6757, 21821, 21929], &[0.194; 2]),
        ("kit-institute", &[-3.0, 0.0, 3.0, 6.0, 9.0], &[90012], &[0.136; 4]),
        ("digitalhub", &[-3.37, 0.0, 3.9], &[66265, 94959, 172011, 173959], &[0.179, 0.179, 0.177, 0.177, 0.177]),
    ] {
        let (data, folder) = (data_folder().join("plans/ifc"), TempDir::new().unwrap());
        let (path, model) = (folder.path(), data.join(format!("{name}.ifc.gz")));
        let said =
            say(path, &format!("import {} --to a.toml", model.display()), 0) + &say(path, "run a.toml --out out", 0);
        assert!(!said.contains("warning") && summary(&path.join("out"))["status"] == "complete", "{said}");
        let scenario: toml::Table = read(path, "a.toml").parse().unwrap();
        let floors = scenario["floors"].as_array().unwrap().iter().map(|floor| floor["elevation"].as_float().unwrap());
        assert_eq!(Vec::from_iter(floors), levels, "{name}");

        let reference: Value = serde_json::from_str(&read(&data, &format!("reference/{name}.json"))).unwrap();
        let rows = table(&path.join("a.plans/to-confirm.csv"));
        let row = |element: &Value| {
            rows.iter().find(|row| row["guid"].split("; ").any(|guid| element["guid"] == guid)).unwrap()
        };
        for door in reference["doors"].as_array().unwrap().iter().filter(|door| door["centre"].is_array()) {
            let kind = if entrances.iter().any(|&id| door["id"] == id) { "exit" } else { "door" };
            assert_eq!([&row(door)["kind"], &row(door)["used"]], [kind, "true"], "{door}");
        }
        let stairs =
            Vec::from_iter(rows.iter().filter(|row| row["kind"] == "stairs").map(|row| number(row, "riser_m")));
        assert!(
            stairs.len() == rises.len() && stairs.iter().zip(rises).all(|(a, b)| (a - b).abs() < 0.01),
            "{stairs:?}"
        );
        for space in reference["spaces"].as_array().unwrap().iter().filter(|space| row(space)["used"] == "true") {
            let (drawn_m2, found_m2) = (space["area"].as_f64().unwrap(), number(row(space), "area_m2"));
            let void_m2 = match space["long_name"].as_str().unwrap() {
                "Galerie" => 15.8,
                "Flur - OG" => 73.6,
                // The reference has no figure for the wells of stairs.
                name if name.contains("Treppe") || name == "Flur EG Eingang" => continue,
                _ => 0.0,
            };
            assert!((found_m2 / (drawn_m2 - void_m2) - 1.0).abs() < 0.05, "{found_m2} m2 for {space}");
        }
    }
}

#[test]
fn people_who_are_cut_off_are_missed_until_the_model_is_mended() {
    let folder = with_model("a.ifc", OFFICE);
    let after = |model: &str| {
        fs::write(folder.path().join("a.ifc"), model).unwrap();
        say(folder.path(), "import a.ifc --to a.toml", 0);
        say(folder.path(), "check a.toml", 0)
    };
    assert!(!after(OFFICE).contains("warning"));
    let said = after(&without(OFFICE, "Stairs"));
    assert!(said.contains("\"First floor\" is left out. No exit can be reached from it, so its 38 people"), "{said}");
    assert!(folder.path().join("a.plans/cut-off-at-3.06-m.png").exists());
    let said = after(OFFICE);
    assert!(said.contains("54 people") && !said.contains("warning"), "{said}");
}
