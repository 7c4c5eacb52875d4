//! What `report.html` says. `tests/peers/browse_report.py` tries it in a browser.

use crate::common::{ROOM, Results};

fn report(rest: &str) -> String {
    Results::of(&format!("{ROOM} {rest}"), |_| ()).text("report.html")
}

#[test]
fn it_warns_of_attentive_profiles_and_uncalibrated_models_only() {
    let warnings = |model: &str, profile: &str| {
        let html = report(&format!(
            "model = '{model}'
            profiles = [{{ name = 'staff', like = 'adults' }}]
            crowds = [{{ count = 2, area = [15, 4, 17, 6], profile = {profile} }}]"
        ));
        ["A safety case should use the profile “design”", "is not calibrated"].map(|warning| html.contains(warning))
    };
    assert_eq!(warnings("walker", "'adults'"), [true, false]);
    assert_eq!(warnings("walker", "{ design = 0.5, staff = 0.5 }"), [true, false]);
    assert_eq!(warnings("walker", "{ design = 0.5, elderly = 0.5 }"), [false, false]);
    assert_eq!(warnings("orca", "'design'"), [false, true]);
}

#[test]
fn a_stalled_run_gives_no_evacuation_time_and_says_who_is_stuck() {
    let html =
        report("crowds = [{ positions = [[3, 3]] }] \n stall_after = 2 \n events = [{ at = 0, close = 'east' }]");
    for text in [
        "headline alarming",
        "<dd>Not reached</dd>",
        "<td>Person 1</td><td>(3.00, 3.00)</td><td>can reach no open exit</td>",
    ] {
        assert!(html.contains(text), "{text}");
    }
}

#[test]
fn a_run_without_people_or_time_has_a_report_without_false_numbers() {
    for rest in ["", "duration = 0 \n crowds = [{ count = 3 }] \n zones = [{ area = [0, 0, 5, 5] }]"] {
        let html = report(rest);
        assert!(
            html.contains("Evacuation time")
                && !html.contains(">NaN")
                && !html.contains("\"NaN")
                && !html.contains(">inf"),
            "{rest}"
        );
    }
}
