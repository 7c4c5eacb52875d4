//! Seeded damage to files of every kind. A reader may accept or refuse the result, and must do one of the two.

use std::fs;

use tempfile::TempDir;
use throng::{Error, Scenario, Scene};

use crate::common::Dice;
use crate::importing::{FIVE_PARTS, VADERE, geojson, hall_dxf, shapefile, zipped};

const CASES: u32 = 250;
const WORDS: [&str; 14] =
    ["0", "-1", "1e308", "1e-308", "nan", "65535", "99999999999", "column", "\n", "\"", "[", ",", ";", "\u{feff}"];

fn damaged(whole: &[u8], dice: &mut Dice) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    for _ in 0..dice.between(1.0, 4.0) as u32 {
        let [at, from] = [(); 2].map(|()| dice.between(0.0, bytes.len() as f64) as usize);
        let stretch = |start: usize, length: usize| start..(start + length).min(bytes.len());
        let digits = bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (range, new) = match dice.between(0.0, 7.0) as u32 {
            0 => (stretch(at, 1), vec![dice.between(0.0, 256.0) as u8]),
            1 => (stretch(at, 4), vec![0xff, 0xff, 0xff, 0x7f]),
            2 => (stretch(at, 20), Vec::new()),
            3 => (stretch(at, 0), bytes[stretch(from, 60)].to_vec()),
            4 => (stretch(at, usize::MAX / 2), Vec::new()),
            _ => (stretch(at, digits), WORDS[dice.between(0.0, WORDS.len() as f64) as usize].into()),
        };
        bytes.splice(range, new);
    }
    bytes
}

/// Damages each file in turn. The scenario has a fault of its own after its files are read, which spares planning routes.
fn survives(files: &[(&str, &[u8])], keys: &str) {
    let (folder, mut dice) = (TempDir::new().unwrap(), Dice(files[0].1.len() as u64));
    let path = folder.path().join("scene.toml");
    fs::write(&path, format!("stall_after = 0\n{keys}")).unwrap();
    let mut refusals = 0;
    for case in 0..CASES {
        for (index, (name, bytes)) in files.iter().enumerate() {
            let is_damaged = index == case as usize % files.len();
            fs::write(folder.path().join(name), if is_damaged { damaged(bytes, &mut dice) } else { bytes.to_vec() })
                .unwrap();
        }
        let Err(Error::Input(faults)) = Scene::new(&Scenario::load(&path).unwrap()) else { panic!("case {case}") };
        assert!(faults.iter().all(|fault| !fault.remedy.is_empty() && fault.to_string().len() < 2000), "{faults:?}");
        refusals += u32::from(faults.len() > 1);
    }
    assert!((CASES / 10..CASES).contains(&refusals), "{refusals} refusals");
}

#[test]
fn drawings() {
    survives(&[("a.dxf", &hall_dxf())], "floors = [{ file = 'a.dxf' }]");
}

#[test]
fn shapefiles() {
    let [shp, dbf] = shapefile(500_000.0, 5_500_000.0);
    let prj = br#"PROJCS["UTM",GEOGCS["WGS",DATUM["D",SPHEROID["WGS",6378137,298.257223563]],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000],PARAMETER["Central_Meridian",9],PARAMETER["Scale_Factor",0.9996],UNIT["Meter",1]]"#;
    survives(
        &[("a.shp", &shp), ("a.dbf", &dbf), ("a.prj", prj)],
        "floors = [{ file = 'a.shp', where = { use = 'hall' } }]",
    );
    survives(&[("a.zip", &zipped(&[("a.shp", &shp), ("a.dbf", &dbf)]))], "floors = [{ file = 'a.zip' }]");
}

#[test]
fn text_formats() {
    let plan = geojson("EPSG:4326", &[("a", [9.0, 50.0, 9.0002, 50.0001]), ("b", [9.0002, 50.0, 9.0003, 50.0001])]);
    for (name, bytes) in [("a.geojson", &plan[..]), ("a.scenario", VADERE.as_bytes()), ("a.wkt", FIVE_PARTS.as_bytes())]
    {
        survives(&[(name, bytes)], &format!("floors = [{{ file = '{name}' }}]"));
    }
}

#[test]
fn tables() {
    let hall = "floors = [{ area = [0, 0, 4, 2] }]\nexits = [{ name = 'a', area = [0, 0, 1, 2] }, { name = 'b', area = [3, 0, 4, 2] }]";
    survives(
        &[("a.csv", b"Title\norigin;destination;count;start;end\na;b;2;0,5;5\nb;a;1;8;\n")],
        &format!("{hall}\ncrowds = [{{ trips = 'a.csv' }}]"),
    );
}
