//! Real buildings. The plans are not part of this repository: `THRONG_DATA` names their folder.

use throng::Status;

use crate::common::{data_folder, finish, size};

/// The text of a scenario under `tests/plans`, with the data folder filled in.
fn scenario(text: &str) -> String {
    text.replace("$THRONG_DATA", data_folder().to_str().unwrap())
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn a_thousand_people_leave_a_university_building() {
    let summary = finish(&scenario(include_str!("../plans/university.toml")));
    assert_eq!((summary.status, summary.people.left), (Status::Complete, 1000));
    assert!(summary.exits.values().all(|exit| exit.count > 50), "{summary:?}");
}

#[test]
#[ignore = "needs THRONG_DATA"]
fn thousands_pass_half_metre_gates_in_a_large_site() {
    let (people, text) = (size(2000, 10_000), scenario(include_str!("../plans/festival.toml")));
    let [north, south] = [4, 6].map(|tenths| format!("count = {}", tenths * people / 10));
    let summary = finish(&text.replace("count = 4000", &north).replace("count = 6000", &south));
    assert_eq!((summary.status, summary.people.left), (Status::Complete, people));
    assert_eq!(summary.lines.values().map(|line| line.count).sum::<u32>(), people);
}
