//! Plans in the formats of CAD and GIS programs, and `throng import`.

use std::fs;
use std::io::{Cursor, Write};

use shapefile::dbase::{FieldValue, Record, TableWriterBuilder};
use tempfile::TempDir;
use throng::commands::Import;
use throng::{Scenario, Scene};

use crate::common::throng;

/// Each record is its kind and then its codes and values, with `|` between them.
pub fn dxf(units: u32, blocks: &[&str], entities: &[&str]) -> Vec<u8> {
    let header = format!("SECTION|2|HEADER|9|$INSUNITS|70|{units}");
    let tables = ["ENDSEC", "SECTION|2|TABLES", "LAYER|2|old-obstacles|70|1|62|7", "ENDSEC", "SECTION|2|BLOCKS"];
    let records =
        [&[header.as_str()], &tables[..], blocks, &["ENDSEC", "SECTION|2|ENTITIES"], entities, &["ENDSEC", "EOF"]]
            .concat();
    records.iter().flat_map(|record| format!("  0|{record}|").replace('|', "\r\n").into_bytes()).collect()
}

pub fn line(layer: &str, [x0, y0, x1, y1]: [f64; 4]) -> String {
    format!("LINE|8|{layer}|10|{x0}|20|{y0}|11|{x1}|21|{y1}")
}

pub fn rectangle(layer: &str, [x0, y0, x1, y1]: [f64; 4]) -> String {
    format!("LWPOLYLINE|8|{layer}|70|1|10|{x0}|20|{y0}|10|{x1}|20|{y0}|10|{x1}|20|{y1}|10|{x0}|20|{y1}")
}

/// A room with a round end, six columns from a block, an exit and a start area.
pub fn hall_dxf() -> Vec<u8> {
    let blocks = ["BLOCK|2|Column|10|5|20|5", &rectangle("0", [5.0, 5.0, 5.5, 6.0]), "ENDBLK"];
    let entities = [
        "LWPOLYLINE|8|JPS-WalkableArea|70|1|10|0|20|0|10|20|20|0|42|1|10|20|20|10|10|0|20|10",
        "INSERT|8|jps-obstacles|2|column|10|5|20|2|41|2|50|10|70|3|71|2|44|4|45|4",
        "CIRCLE|8|jps-obstacles|10|-21|20|5|40|1|230|-1",
        "ELLIPSE|8|jps-obstacles|10|18|20|8.5|11|1|21|0|40|0.5",
        &rectangle("old-obstacles", [0.0, 0.0, 5.0, 5.0]),
        &(rectangle("jps-obstacles", [0.0, 0.0, 5.0, 5.0]) + "|67|1"),
        &rectangle("jps-exits", [0.0, 4.0, 0.5, 6.0]),
        &rectangle("jps-distributions", [16.0, 1.0, 19.0, 4.0]),
        "MTEXT|8|notes|10|17|20|2|1|number=7\\Pradius=0.2",
    ];
    dxf(6, &blocks, &entities)
}

/// The `.shp` and `.dbf` files of a hall of 20 x 10 with a hole of 2 x 2, and of a shop.
pub fn shapefile(x: f64, y: f64) -> [Vec<u8>; 2] {
    let ring = |[x0, y0, x1, y1]: [f64; 4]| {
        [[x0, y0], [x0, y1], [x1, y1], [x1, y0]].map(|[a, b]| shapefile::Point::new(x + a, y + b)).to_vec()
    };
    let (outer, inner) = (shapefile::PolygonRing::Outer, shapefile::PolygonRing::Inner);
    let hall =
        shapefile::Polygon::with_rings(vec![inner(ring([4.0, 4.0, 6.0, 6.0])), outer(ring([0.0, 0.0, 20.0, 10.0]))]);
    let mut files = [Cursor::new(Vec::new()), Cursor::new(Vec::new())];
    let [shp, dbf] = &mut files;
    let table = TableWriterBuilder::new().add_character_field("USE".try_into().unwrap(), 10).build_with_dest(dbf);
    let mut writer = shapefile::Writer::new(shapefile::ShapeWriter::new(shp), table);
    for (polygon, purpose) in [(hall, "hall"), (shapefile::Polygon::new(outer(ring([30.0, 0.0, 35.0, 10.0]))), "shop")]
    {
        let mut record = Record::default();
        record.insert("USE".into(), FieldValue::Character(Some(purpose.into())));
        writer.write_shape_and_record(&polygon, &record).unwrap();
    }
    drop(writer);
    files.map(Cursor::into_inner)
}

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub const VADERE: &str = r#"{"scenario": {"topography": {
    "attributes": {"bounds": {"x": 0, "y": 0, "width": 21, "height": 11}, "boundingBoxWidth": 0.5, "bounded": true},
    "obstacles": [{"id": 1, "shape": {"type": "POLYGON", "points": [{"x": 5, "y": 0}, {"x": 7, "y": 0}, {"x": 7, "y": 3.5}, {"x": 5, "y": 3.5}]}}],
    "targets": [{"id": 2, "shape": {"type": "RECTANGLE", "x": 19, "y": 4, "width": 1, "height": 2}, "absorber": {"enabled": true}},
                {"id": 3, "shape": {"type": "CIRCLE", "center": {"x": 10, "y": 8}, "radius": 1}, "absorbing": false}],
    "sources": [{"id": 4, "shape": {"type": "RECTANGLE", "x": 1, "y": 1, "width": 3, "height": 3}, "targetIds": [3, 2],
                 "spawner": {"eventElementCount": 2, "constraintsTimeEnd": 8, "distribution": {"updateFrequency": 4}}}]}}}"#;

pub const FIVE_PARTS: &str = "GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POLYGON ((0 0, 20 0, 20 10, 0 10, 0 0))),
    GEOMETRYCOLLECTION (POLYGON ((0 4, 1 4, 1 6, 0 6, 0 4)), POLYGON ((19 4, 20 4, 20 6, 19 6, 19 4))),
    GEOMETRYCOLLECTION (POLYGON ((2 2, 5 2, 5 5, 2 2))), GEOMETRYCOLLECTION EMPTY, GEOMETRYCOLLECTION (LINESTRING (4 3, 19.5 5)))";

/// Rectangles, each with its `kind`.
pub fn geojson(crs: &str, rectangles: &[(&str, [f64; 4])]) -> Vec<u8> {
    let feature = |&(kind, [x0, y0, x1, y1]): &(&str, [f64; 4])| {
        let geometry = serde_json::json!({ "type": "Polygon", "coordinates": [[[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]]] });
        serde_json::json!({ "type": "Feature", "properties": { "kind": kind }, "geometry": geometry })
    };
    let mut document = serde_json::json!({ "type": "FeatureCollection", "features": rectangles.iter().map(feature).collect::<Vec<_>>() });
    if !crs.is_empty() {
        document["crs"] = serde_json::json!({ "type": "name", "properties": { "name": crs } });
    }
    document.to_string().into()
}

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    folder
}

/// A floor from the first file, with further `keys`. `top` comes before it.
fn load(files: &[(&str, &[u8])], keys: &str, top: &str) -> Result<Scene, String> {
    let text = format!("{top}\nfloors = [{{ file = '{}', {keys} }}]", files[0].0);
    let folder = folder(&[files, &[("scene.toml", text.as_bytes())]].concat());
    Scene::new(&Scenario::load(folder.path().join("scene.toml")).unwrap()).map_err(|error| error.to_string())
}

#[track_caller]
pub fn has_area(scene: Result<Scene, String>, area_m2: f64, slack_m2: f64) -> String {
    let scene = scene.unwrap_or_else(|fault| panic!("{fault}"));
    assert!((scene.area_m2() - area_m2).abs() <= slack_m2, "{} m2", scene.area_m2());
    scene.warnings().iter().map(ToString::to_string).collect()
}

#[track_caller]
pub fn is_refused(scene: Result<Scene, String>, expected: &str) {
    assert!(scene.as_ref().is_err_and(|fault| fault.contains(expected)), "{scene:?}");
}

#[test]
fn a_drawing_has_its_arcs_blocks_and_circles_but_nothing_frozen_or_on_paper() {
    use std::f64::consts::PI;
    has_area(load(&[("hall.DXF", &hall_dxf())], "", ""), 200.0 + 12.5 * PI - 6.0 - PI - 0.5 * PI, 0.1);
    // Nine control points make an exact circle.
    let corners = "10|1|20|0|10|1|20|1|10|0|20|1|10|-1|20|1|10|-1|20|0|10|-1|20|-1|10|0|20|-1|10|1|20|-1|10|1|20|0";
    let knots = [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4].map(|knot| format!("40|{knot}|")).concat();
    let spline = format!("SPLINE|8|0|71|2|{knots}{}41|1|{corners}", "41|1|41|0.70710678|".repeat(4));
    has_area(load(&[("a.dxf", &dxf(6, &[], &[&spline]))], "", ""), PI, 0.025);
}

#[test]
fn loose_lines_are_joined_within_the_tolerance_and_each_gap_is_listed() {
    let lines = [[0.0, 0.0, 20.0, 0.0], [20.0, 0.0, 0.0, 0.0], [0.0, 10.0, 20.0, 10.0], [0.0, 0.015, 0.0, 10.0]]
        .map(|ends| line("floor", ends));
    let plan = dxf(6, &[], &[&lines[0], &lines[1], "ARC|8|floor|10|20|20|5|40|5|50|270|51|90", &lines[2], &lines[3]]);
    let warnings = has_area(load(&[("a.dxf", &plan)], "", ""), 239.2, 0.2);
    assert!(warnings.contains("a gap of 15 mm between two lines at (0, 0"), "{warnings}");
    is_refused(load(&[("a.dxf", &plan)], "tolerance = 0.01", ""), "has a gap of 0.015 m at (0, 0");
}

#[test]
fn walls_that_are_single_lines_part_the_rooms() {
    let walls = [
        rectangle("A-100", [0.0, 0.0, 20.0, 10.0]),
        line("A-100", [10.0, 0.0, 10.0, 9.99]),
        rectangle("A-100", [4.0, 4.0, 4.5, 4.5]),
    ];
    let plan = dxf(6, &[], &[&walls[0], &walls[1], &walls[2], &line("A-200", [0.0, 5.0, 20.0, 5.0])]);
    is_refused(load(&[("a.dxf", &plan)], "", ""), "A-100, A-200");
    is_refused(load(&[("a.dxf", &plan)], "layers = { walls = 'A-10' }", ""), "did you mean `A-100`");
    has_area(load(&[("a.dxf", &plan)], "layers = { walls = 'a-100' }", ""), 200.0 - 0.25, 0.05);
    let walkers = "exits = [{ area = [19, 0, 20, 10] }]\ncrowds = [{ positions = [[2, 2]] }]";
    is_refused(load(&[("a.dxf", &plan)], "layers = { walls = 'A-100' }", walkers), "walls cut it off");
}

#[test]
fn a_header_that_contradicts_the_numbers_is_named_and_can_be_overruled() {
    let room = |units, scale: f64| dxf(units, &[], &[&rectangle("0", [0.0, 0.0, 20.0 * scale, 10.0 * scale])]);
    has_area(load(&[("a.dxf", &room(4, 1000.0))], "", ""), 200.0, 1e-6);
    is_refused(load(&[("a.dxf", &room(4, 1.0))], "", ""), "0.02 m across, since its header ($INSUNITS)");
    is_refused(load(&[("a.dxf", &room(6, 1000.0))], "", ""), "20000 m across");
    has_area(load(&[("a.dxf", &room(4, 1.0))], "units = 'm'", ""), 200.0, 1e-6);

    let ([shp, _], degrees) = (shapefile(11_820_000.0, 6_980_000.0), br#"GEOGCS["NAD83",DATUM["D",SPHEROID["GRS",6378137,298.257222101]],PRIMEM["Greenwich",0],UNIT["Degree",0.0174532925199433]]"#);
    let files = [("a.shp", &shp[..]), ("a.prj", degrees)];
    is_refused(load(&files, "", ""), "is said to be in degrees, but its numbers run from (11820000, 6980000)");
    has_area(load(&files, "units = 'ft'", ""), 246.0 * 0.3048 * 0.3048, 0.01);
    has_area(load(&files, "crs = 'EPSG:2283'", ""), 246.0 * 0.3048 * 0.3048, 0.01);
}

#[test]
fn features_are_chosen_by_their_properties() {
    let [shp, dbf] = shapefile(0.0, 0.0);
    let archive = zipped(&[("__MACOSX/x/._a.shp", b"junk"), ("x/A.SHP", &shp), ("x/a.dbf", &dbf)]);
    has_area(load(&[("a.shp", &shp), ("a.DBF", &dbf)], "where = { use = 'Hall' }", ""), 196.0, 1e-6);
    has_area(load(&[("a.zip", &archive)], "where = { USE = ['hall', 'shop'] }", ""), 246.0, 1e-6);
    is_refused(load(&[("a.zip", &archive)], "where = { USE = 'hal' }", ""), "did you mean `hall`");
    let plan = geojson("", &[("hall", [0.0, 0.0, 20.0, 10.0]), ("1", [2.0, 2.0, 4.0, 4.0])]);
    let keys = "where = { kind = 'hall' }, obstacles = [{ file = 'a.geojson', where = { kind = 1 } }]";
    has_area(load(&[("a.geojson", &plan)], keys, ""), 196.0, 1e-6);
    is_refused(load(&[("a.geojson", &plan)], "where = { knid = 'hall' }", ""), "has no property `knid`");
}

#[test]
fn a_crack_between_two_polygons_is_closed_but_a_wall_is_not() {
    let walkers = "exits = [{ area = [19, 0, 20, 10] }]\ncrowds = [{ positions = [[2, 2]] }]";
    let rooms = |gap: f64| geojson("", &[("a", [0.0, 0.0, 10.0, 10.0]), ("b", [10.0 + gap, 2.0, 20.0, 12.0])]);
    let warnings = has_area(load(&[("a.geojson", &rooms(0.004))], "", walkers), 200.0, 0.02);
    assert!(warnings.contains("a crack of 4 mm between two polygons at (10, 6)"), "{warnings}");
    is_refused(load(&[("a.geojson", &rooms(0.05))], "", walkers), "walls cut it off");
}

#[test]
fn longitude_and_latitude_are_projected() {
    // On the central meridian of UTM zone 32, at 50 degrees north, these are 71.70 m by 111.23 m, at a scale of 0.9996.
    let plan = geojson("", &[("", [9.0, 50.0, 9.001, 50.001])]);
    let (area_m2, exit) =
        (71.696 * 111.229 * 0.9996 * 0.9996, "exits = [{ area = [500000, 5538631, 500001, 5538632] }]");
    assert!(has_area(load(&[("a.geojson", &plan)], "", exit), area_m2, 1.0).contains("EPSG:32632"));
    assert!(
        !has_area(load(&[("a.geojson", &plan)], "", &format!("crs = 'EPSG:25832'\n{exit}")), area_m2, 1.0)
            .contains("UTM")
    );
    let mercator =
        geojson("urn:ogc:def:crs:EPSG::3857", &[("", [1_001_875.42, 6_446_275.84, 1_001_986.74, 6_446_449.03])]);
    has_area(load(&[("a.geojson", &mercator)], "", exit), area_m2, 2.0);
    is_refused(load(&[("a.geojson", &plan)], "", "crs = 'EPSG:3857'"), "does not keep lengths true");
    is_refused(load(&[("a.geojson", &plan)], "", "crs = 'EPSG:4326'"), "is in degrees");
}

#[test]
fn a_file_with_exits_and_start_areas_imports_ready_to_run() {
    for (name, bytes, people, expected) in [
        ("it's.dxf", hall_dxf(), 7, "area = [16.0, 1.0, 19.0, 4.0]"),
        ("a.scenario", VADERE.into(), 6, "rate = 0.5\nvia = [\"place 3\"]\ngoal = \"exit 2\""),
        ("a.wkt", FIVE_PARTS.into(), 5, "goal = \"exit 2\""),
    ] {
        let folder = folder(&[(name, &bytes)]);
        let to = folder.path().join("scenarios/a.toml");
        fs::create_dir(to.parent().unwrap()).unwrap();
        let imported = Import::new(folder.path().join(name), &to).run().unwrap();
        let text = fs::read_to_string(&to).unwrap();
        assert!(
            imported.left_to_do.is_empty()
                && imported.picture.is_file()
                && text.contains(expected)
                && text.contains("../"),
            "{text}"
        );
        let mut simulation =
            throng::Simulation::new(crate::common::gpu(), Scene::new(&Scenario::load(&to).unwrap()).unwrap()).unwrap();
        simulation.finish().unwrap();
        assert_eq!(simulation.progress().left, people, "{name}");
        // Only a CAD drawing is revised, and any other import leaves an existing scenario alone.
        match Import::new(folder.path().join(name), &to).run() {
            Ok(again) => assert_eq!((name.ends_with(".dxf"), again.changes), (true, Some(Vec::new()))),
            Err(refusal) => assert!(refusal.to_string().contains("already exists") && !name.ends_with(".dxf")),
        }
    }
}

#[test]
fn a_fault_is_marked_in_the_picture_and_no_scenario_is_written() {
    let folder =
        folder(&[("a.dxf", &dxf(6, &[], &["LWPOLYLINE|8|0|10|0|20|0|10|20|20|0|10|20|20|10|10|0|20|10|10|0|20|1"]))]);
    let output = throng(folder.path()).args(["import", "a.dxf", "--to", "a.toml"]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(2)
            && said.contains("a gap of 1 m at (0, 1)")
            && !folder.path().join("a.toml").exists(),
        "{said}"
    );
    let picture = tiny_skia::Pixmap::load_png(folder.path().join("a.plan.png")).unwrap();
    let above_legend = &picture.data().as_chunks::<4>().0[..((picture.height() - 40) * picture.width()) as usize];
    assert!(above_legend.iter().filter(|&&pixel| pixel == [214, 0, 110, 255]).count() > 50);
}
