//! FDS's output is read as FDS means it, and what it does not cover never reads as safe.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use throng::results::Timeliness;

use crate::common::{Results, data_folder, faults, finish, in_batches, number, scene, start};

const SMOKE: &str = "SOOT EXTINCTION COEFFICIENT";
const CLEAN: [(&str, f32); 4] = [
    ("TEMPERATURE", 20.0),
    ("CARBON MONOXIDE VOLUME FRACTION", 0.0),
    ("CARBON DIOXIDE VOLUME FRACTION", 0.0004),
    ("OXYGEN VOLUME FRACTION", 0.209),
];
const CORRIDOR: &str = "floors = [{ name = 'hall', area = [0, 0, 20, 4] }]
    exits = [{ area = [19.8, 0, 20, 4] }]
    crowds = [{ positions = [[1, 2]], speed = 1 }]\n";

/// A case with cubic cells of 0.5 m, which is written as its meshes and slices are added.
struct Case {
    folder: TempDir,
    index: String,
    meshes: Vec<[f32; 6]>,
    times_s: Vec<f32>,
    files: usize,
}

impl Case {
    fn new(meshes: &[[f32; 6]], end_s: u32) -> Self {
        let mut index = format!("NMESHES\n {}\n", meshes.len());
        for mesh in meshes {
            let cells = [0, 2, 4].map(|axis| (2.0 * (mesh[axis + 1] - mesh[axis])) as usize);
            index += &format!("\nGRID  mesh\n {} {} {} 0\n", cells[0], cells[1], cells[2]);
            for (axis, name) in ["TRNX", "TRNY", "TRNZ"].into_iter().enumerate() {
                index += &format!("\n{name}\n 0\n");
                (0..=cells[axis])
                    .for_each(|node| index += &format!(" {node} {}\n", mesh[2 * axis] + node as f32 / 2.0));
            }
        }
        let times_s = (0..=end_s / 2).map(|frame| 2.0 * frame as f32).collect();
        Self { folder: TempDir::new().unwrap(), index, meshes: meshes.into(), times_s, files: 0 }
    }

    /// Adds a plane to each mesh that has it. `value` gets x and the time.
    fn slice(mut self, (keyword, quantity): (&str, &str), z: f32, value: impl Fn(f32, f32) -> f32) -> Self {
        let record =
            |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes, &(bytes.len() as u32).to_le_bytes()].concat();
        for (number, mesh) in (1..).zip(self.meshes.clone()).filter(|(_, mesh)| (mesh[4]..mesh[5]).contains(&z)) {
            let [i, j, k] = [mesh[1] - mesh[0], mesh[3] - mesh[2], z - mesh[4]].map(|span| (2.0 * span) as u32);
            let mut bytes = record(&[b' '; 30]).repeat(3);
            bytes.extend(record(&[0, i, 0, j, k, k].map(u32::to_le_bytes).concat()));
            for &time_s in &self.times_s {
                let x = |node: u32| mesh[0] + node as f32 / 2.0 - if keyword == "SLCC" { 0.25 } else { 0.0 };
                let row = Vec::from_iter((0..=i).flat_map(|node| value(x(node), time_s).to_le_bytes()));
                bytes.extend([record(&time_s.to_le_bytes()), record(&row.repeat(j as usize + 1))].concat());
            }
            self.files += 1;
            fs::write(self.file(self.files), bytes).unwrap();
            self.index += &format!(
                "\n{keyword} {number} # STRUCTURED & 0 {i} 0 {j} {k} {k} ! 1\n case_{}.sf\n {quantity}\n short\n unit\n",
                self.files
            );
        }
        fs::write(self.folder.path().join("case.smv"), &self.index).unwrap();
        self
    }

    fn with_clean_gases(self, z: f32) -> Self {
        CLEAN.into_iter().fold(self, |case, (quantity, value)| case.slice(("SLCF", quantity), z, |_, _| value))
    }

    fn file(&self, number: usize) -> PathBuf {
        self.folder.path().join(format!("case_{number}.sf"))
    }

    fn fire(&self, keys: &str) -> String {
        fire(&self.folder.path().join("case.smv"), keys)
    }
}

fn fire(index: &Path, keys: &str) -> String {
    format!("[fire]\nfds = '{}'\n{keys}", index.display())
}

fn clean_hall(east: f32, end_s: u32) -> Case {
    Case::new(&[[0.0, east, 0.0, 4.0, 0.0, 3.0]], end_s).slice(("SLCF", SMOKE), 2.0, |_, _| 0.0)
}

fn column(text: &str, name: &str) -> Vec<f64> {
    Results::of(text, |_| ()).table("people.csv").iter().map(|row| number(row, name)).collect()
}

#[test]
fn each_floor_reads_its_own_slices_on_nodes_and_in_cells_between_frames() {
    let meshes = [[0.0, 10.0, 0.0, 4.0, 0.0, 6.0], [10.0, 20.0, 0.0, 4.0, 0.0, 6.0]];
    let case = Case::new(&meshes, 20).slice(("SLCF", SMOKE), 2.0, |x, time_s| x * time_s / 100.0).slice(
        ("SLCC", SMOKE),
        5.0,
        |x, time_s| (20.0 - x) * time_s / 100.0,
    );
    let text = "duration = 0.2
        floors = [{ name = 'low', area = [100, 0, 120, 4] }, { name = 'high', area = [100, 0, 120, 4], elevation = 3 }]
        crowds = [{ floor = ['low', 'high'], positions = [[103.125, 2], [115.375, 2]], delay = 100, goal = false }]\n";
    let read = column(&(text.to_string() + &case.fire("offset = [100, 0]\nstart = 5")), "extinction_per_m");
    // Upstairs they are in the cells whose middles are at 3.25 and 15.25 m.
    for (read, x) in read.iter().zip([3.125, 15.375, 16.75, 4.75]) {
        assert!((read - 0.05 * x).abs() < 1e-3, "{read} at {x}");
    }
}

#[test]
fn gases_come_in_the_units_of_fds() {
    let gases = [("CARBON MONOXIDE", 0.001), ("CARBON DIOXIDE", 0.02), ("OXYGEN", 0.15)];
    let case = gases.into_iter().fold(clean_hall(20.0, 40), |case, (gas, share)| {
        case.slice(("SLCF", &format!("{gas} VOLUME FRACTION")), 2.0, |_, _| share)
    });
    let run = finish(&(CORRIDOR.to_string() + &case.fire("")));
    let by_hand = run.evacuation_time_s.unwrap() / 981.6;
    assert!((run.fire.unwrap().toxic_dose.unwrap().max / by_hand - 1.0).abs() < 0.005);
}

#[test]
fn only_a_case_that_covers_the_whole_run_is_in_time() {
    let outcome = |case: Case, keys: &str| {
        let text = CORRIDOR.to_string() + &case.fire(keys);
        (finish(&text).fire.unwrap(), String::from_iter(scene(&text).warnings().iter().map(ToString::to_string)))
    };
    let (whole, warnings) = outcome(clean_hall(20.0, 30).with_clean_gases(2.0), "");
    assert_eq!((whole.verdict, warnings.as_str()), (Timeliness::InTime, ""));

    let (short, warnings) = outcome(clean_hall(10.0, 30).with_clean_gases(2.0), "");
    assert!(short.verdict == Timeliness::Undecided && short.uncovered_m2 > 4.0, "{short:?}");
    assert!(warnings.contains("lacks data for"), "{warnings}");

    let (brief, _) = outcome(clean_hall(20.0, 10).with_clean_gases(2.0), "");
    assert!(brief.verdict == Timeliness::Undecided && brief.outlasted_m2 > 3.0, "{brief:?}");

    // Neither a timetable nor `unaffected` makes up for data that end or are lacking, unless it gives all.
    let zone = |air: &str| format!("zones = [{{ zone = 'hall', timetable = [{{ {air} }}] }}]");
    for (east, end_s, keys, verdict) in [
        (20.0, 10, zone("hcn = 1"), Timeliness::Undecided),
        (20.0, 10, zone("at = 99, temperature = 80"), Timeliness::Undecided),
        (20.0, 10, zone("at = 15, temperature = 80"), Timeliness::TooLate),
        (20.0, 10, "unaffected = 'hall'".into(), Timeliness::Undecided),
        (10.0, 30, zone("hcn = 1"), Timeliness::Undecided),
        (10.0, 30, zone("extinction = 0, temperature = 20, co = 0"), Timeliness::InTime),
        (10.0, 30, "unaffected = 'hall'".into(), Timeliness::InTime),
    ] {
        assert_eq!(outcome(clean_hall(east, end_s).with_clean_gases(2.0), &keys).0.verdict, verdict, "{keys}");
    }
    let least = whole.least_margin.unwrap();
    assert_eq!((least.available_s, least.hazard.as_str()), (30.0, "end of data"));

    let (smoke_only, warnings) = outcome(clean_hall(20.0, 30), "");
    assert_eq!(smoke_only.verdict, Timeliness::Undecided);
    assert!(smoke_only.missing == ["temperature", "co", "co2", "o2"] && warnings.contains("co2"), "{warnings}");
    let dropped = "limits = { temperature = false, toxic_dose = false, heat_dose = false }";
    assert_eq!(outcome(clean_hall(20.0, 30), dropped).0.verdict, Timeliness::InTime);
}

#[test]
fn a_limit_is_reached_between_frames_and_a_case_must_begin_with_the_run() {
    let case = |times_s: &[f32]| {
        let empty = Case { times_s: times_s.into(), ..Case::new(&[[0.0, 20.0, 0.0, 4.0, 0.0, 3.0]], 0) };
        empty.slice(("SLCF", SMOKE), 2.0, |_, time_s| time_s / 30.0)
    };
    let (sparse, late) = (case(&[0.0, 60.0]), case(&[100.0, 200.0]));
    let fire = finish(&(CORRIDOR.to_string() + &sparse.fire(""))).fire.unwrap();
    assert_eq!((fire.verdict, fire.least_margin.unwrap().available_s), (Timeliness::TooLate, 9.0));
    let fault = faults(&(CORRIDOR.to_string() + &late.fire("")))[0].to_string();
    assert!(fault.contains("start = 100"), "{fault}");
}

#[test]
fn a_slice_at_another_height_or_beside_the_plan_is_refused() {
    let case = clean_hall(20.0, 10);
    for (keys, words) in [("height = 1", "the nearest is at 2 m"), ("offset = [50, 0]", "has no slice over the plan")] {
        let fault = faults(&(CORRIDOR.to_string() + &case.fire(keys)))[0].to_string();
        assert!(fault.contains(words), "{fault}");
    }
}

#[test]
fn cut_and_corrupt_files_are_refused_with_their_place() {
    let case = clean_hall(20.0, 10);
    let (text, whole) = (CORRIDOR.to_string() + &case.fire(""), fs::read(case.file(1)).unwrap());
    let second_frame = 146 + 20 + 4 * 41 * 9;
    let with = |at: usize, bytes: [u8; 4]| [&whole[..at], &bytes, &whole[at + 4..]].concat();
    for (bytes, byte) in [
        (whole[..whole.len() - 7].to_vec(), whole.len() - 7),
        (whole[..100].to_vec(), 114),
        (with(122, [9; 4]), 114),
        (with(second_frame, [0; 4]), second_frame),
        (with(second_frame + 40, f32::NAN.to_le_bytes()), second_frame),
        (with(second_frame + 40, (-1e33f32).to_le_bytes()), second_frame),
    ] {
        fs::write(case.file(1), bytes).unwrap();
        let fault = faults(&text)[0].to_string();
        assert!(fault.contains("case_1.sf") && fault.contains(&format!("at byte {byte},")), "{fault}");
    }
    fs::write(case.file(1), whole).unwrap();
    let index = case.folder.path().join("case.smv");
    for lines in 0..case.index.lines().count() - 2 {
        fs::write(&index, String::from_iter(case.index.split_inclusive('\n').take(lines))).unwrap();
        let fault = faults(&text)[0].to_string();
        assert!(fault.contains("case.smv"), "after {lines} lines: {fault}");
    }
    fs::write(&index, case.index.replacen(" 3 1.5", " 3 *****", 1)).unwrap();
    let fault = faults(&text)[0].to_string();
    assert!(fault.contains("case.smv:12"), "{fault}");
}

#[test]
fn a_long_fire_takes_no_more_of_the_device_than_a_short_one_and_batches_change_nothing() {
    let texts = [10, 60].map(|end_s| {
        let case = Case::new(&[[0.0, 200.0, 0.0, 100.0, 0.0, 3.0]], end_s);
        let case = case.slice(("SLCF", SMOKE), 2.0, |_, time_s| time_s / 10.0);
        (CORRIDOR.to_string() + &case.fire("avoidance = 0"), case)
    });
    assert_eq!(start(&texts[0].0).bytes_on_device(), start(&texts[1].0).bytes_on_device());
    let (run, people) = in_batches(&texts[1].0, 7);
    assert_eq!((run.clone(), people), in_batches(&texts[1].0, 100));
    let (thickest, end_s) = (column(&texts[1].0, "extinction_per_m")[0], run.evacuation_time_s.unwrap());
    assert!(end_s > 25.0 && (thickest - end_s / 10.0).abs() < 0.06, "{thickest} at {end_s} s");
}

/// The offset puts the case's nodes where Throng reads the fire.
#[test]
#[ignore = "needs THRONG_DATA"]
fn the_samples_give_the_values_of_their_readme() {
    let folder = data_folder().join("fire");
    let junction = |time_s: f64| {
        "duration = 0.1
        floors = [{ area = 'POLYGON ((0.5 10.5, 17.5 10.5, 17.5 0.5, 23 0.5, 23 10.5, 30 10.5, 30 13, 0.5 13, 0.5 10.5))' }]
        crowds = [{ positions = [[5.125, 11.625], [20.125, 11.625], [20.125, 5.125], [28.125, 11.625]], delay = 100, goal = false }]\n"
            .to_string()
            + &fire(&folder.join("t-junction/t_junction.smv"), &format!("offset = [0.125, 0.125]\nstart = {time_s}"))
    };
    for (time_s, expected) in [
        (60.008, [6.3751, 5.1505, 4.7111, 8.3962]),
        (120.012, [8.0403, 18.1067, 17.7639, 12.3324]),
        (299.9999, [18.0471, 20.2853, 23.3955, 16.4389]),
    ] {
        let read = column(&junction(time_s), "extinction_per_m");
        assert!(read.iter().zip(expected).all(|(read, own)| (read - own).abs() < 0.002), "{read:?} at {time_s} s");
    }
    let room = "floors = [{ area = [-1, -1, 1, 1] }]\ncrowds = [{ count = 1, goal = false }]\nduration = 1\n";
    let fault = faults(&(room.to_string() + &fire(&folder.join("vertical/hfg_slice.smv"), "")))[0].to_string();
    assert!(fault.contains("has no horizontal slice"), "{fault}");
}
