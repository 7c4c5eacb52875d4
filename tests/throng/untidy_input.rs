//! A plan or scenario as users really save it gives the same run as a clean one.

use std::fs;

use tempfile::TempDir;
use throng::{Scenario, Scene, Simulation};

use crate::common::{gpu, positions};

const CLEAN: &str = "POLYGON ((0 0, 12 0, 12 8, 0 8, 0 0), (5 3, 5 5, 6 5, 6 3, 5 3))";
const RINGS: &str = "[[[0, 0], [12, 0], [12, 8], [0, 8], [0, 0]], [[5, 3], [5, 5], [6, 5], [6, 3], [5, 3]]]";

/// Where a crowd is after two seconds, with the plan in a file beside the scenario.
fn outcome(file: &str, plan: &[u8], floor_keys: &str, resave: fn(String) -> Vec<u8>) -> Vec<glam::DVec2> {
    let folder = TempDir::new().unwrap();
    let scenario = format!(
        "[[floors]]\nfile = \"{file}\"\n{floor_keys}\n[[exits]]\narea = [11.5, 3, 12, 5]\n[[crowds]]\ncount = 30\narea = [0, 0, 7, 8]\n"
    );
    fs::write(folder.path().join(file), plan).unwrap();
    fs::write(folder.path().join("scenario.toml"), resave(scenario)).unwrap();
    let scene = Scenario::load(folder.path().join("scenario.toml")).and_then(|scenario| Scene::new(&scenario));
    let mut simulation = Simulation::new(gpu(), scene.unwrap_or_else(|error| panic!("{error}"))).unwrap();
    simulation.step(40).unwrap();
    positions(&simulation)
}

fn same_as_clean(file: &str, plans: &[&str]) {
    let clean = outcome("plan.wkt", CLEAN.as_bytes(), "", String::into_bytes);
    for plan in plans {
        assert!(outcome(file, plan.as_bytes(), "", String::into_bytes) == clean, "{plan}");
    }
}

#[test]
fn untidy_wkt() {
    same_as_clean(
        "Plan 1.WKT",
        &[
            "POLYGON ((0 0, 0 8, 12 8, 12 0, 0 0), (5 3, 6 3, 6 5, 5 5, 5 3))",
            "POLYGON ((12 8, 0 8, 0 0, 12 0, 12 8), (6 5, 6 3, 5 3, 5 5, 6 5))",
            "POLYGON Z ((0 0 3, 12 0 3, 12 8 3, 0 8 3, 0 0 3), (5 3 3, 5 5 3, 6 5 3, 6 3 3, 5 3 3))",
            "POLYGON ((0 0 0, 12 0 0, 12 8 0, 0 8 0, 0 0 0), (5 3 0, 5 5 0, 6 5 0, 6 3 0, 5 3 0))",
            "POLYGON ((0 0, 0 0, 4 0, 7 0, 12 0, 12 8, 12 8, 0 8, 0 0), (5 3, 5 4, 5 5, 6 5, 6 3, 5 3))",
            "MULTIPOLYGON (((0 0, 8 0, 8 8, 0 8, 0 0), (5 3, 5 5, 6 5, 6 3, 5 3)), ((7 0, 12 0, 12 8, 7 8, 7 0)))",
            &format!("GEOMETRYCOLLECTION (GEOMETRYCOLLECTION ({CLEAN}), POINT (1 1), POLYGON EMPTY)"),
            &format!("SRID=25832;{}", CLEAN.to_lowercase()),
            &format!("\u{feff}{}\r\n", CLEAN.replace(", ", ",\r\n\t")),
            "POLYGON ((0 0, 8 0, 8 8, 0 8, 0 0), (5 3, 5 5, 6 5, 6 3, 5 3))\nPOLYGON ((8 0, 12 0, 12 8, 8 8, 8 0))\n",
        ],
    );
}

#[test]
fn geojson_in_all_its_wrappings() {
    let polygon = format!(r#"{{"type": "Polygon", "coordinates": {RINGS}}}"#);
    let feature = format!(r#"{{"type": "Feature", "properties": {{"level": 0}}, "geometry": {polygon}}}"#);
    let empty = r#"{"type": "Feature", "properties": null, "geometry": null}"#;
    same_as_clean(
        "plan.geojson",
        &[
            &polygon,
            &feature,
            &format!("\u{feff}{{\"type\": \"FeatureCollection\",\r\n\"features\": [{empty}, {feature}, {feature}]}}"),
            &format!(
                r#"{{"type": "MultiPolygon", "coordinates": [{}]}}"#,
                RINGS.replace("0]", "0, 2.5]").replace("8]", "8, 2.5]")
            ),
        ],
    );
}

#[test]
fn other_units_and_encodings() {
    let clean = outcome("plan.wkt", CLEAN.as_bytes(), "", String::into_bytes);
    let millimetres =
        "POLYGON ((0 0, 12000 0, 12000 8000, 0 8000, 0 0), (5000 3000, 5000 5000, 6000 5000, 6000 3000, 5000 3000))";
    assert!(outcome("plan.wkt", millimetres.as_bytes(), "units = 'mm'", String::into_bytes) == clean);
    let as_notepad = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let as_powershell =
        |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert!(outcome("plan.wkt", CLEAN.as_bytes(), "", as_notepad) == clean);
    assert!(outcome("plan.wkt", &as_powershell(CLEAN.into()), "", as_powershell) == clean);
}
