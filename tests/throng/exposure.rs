//! Contacts, and what people breathe.

use throng::Summary;

use crate::common::{Results, faults, finish, number, say, scene, start, summary, with_room};

/// Two rooms with a thin wall between them, through the middle of some cells.
const ROOMS: &str = "
    model = 'step-choice'
    floors = [{ area = [0, 0, 10, 4], obstacles = [[5.1, 0, 5.15, 4]] }]
    exits = [{ area = [0, 0, 0.3, 4] }]
";

fn after(text: &str, steps: u32) -> Summary {
    let mut simulation = start(text);
    simulation.step(steps).unwrap();
    Summary::of(&simulation).unwrap()
}

#[test]
fn a_contact_needs_nearness_and_no_wall() {
    let text = format!(
        "{ROOMS}contacts = {{}}\ncrowds = [{{ speed = 0, positions = [[4.5, 1], [5.6, 1], [3.1, 1], [3.1, 2.6]] }}]"
    );
    let contacts = after(&text, 20).contacts.unwrap();
    assert_eq!((contacts.episodes, contacts.pair_s, contacts.per_person_s.unwrap().mean), (1, 10.0, 5.0));
}

#[test]
fn each_passing_is_one_episode_and_companions_are_none() {
    let contacts = finish(
        "floors = [{ area = [0, 0, 30, 6] }]
        exits = [{ area = [29, 0, 30, 6] }]
        contacts = { distance = 3 }
        crowds = [{ speed = 0, positions = [[10, 5], [20, 5]] }, { speed = 1, positions = [[1, 2.6], [1, 3.4]], groups = { size = 2 } }]",
    )
    .contacts
    .unwrap();
    // The chords of the circle at 1.6 m and at 2.4 m, at 1 m/s.
    assert!(contacts.episodes == 4 && (contacts.pair_s - 2.0 * (5.08 + 3.6)).abs() < 1.5, "{contacts:?}");
}

#[test]
fn without_losses_the_air_holds_all_that_was_emitted_and_masks_hold_some_back() {
    for (masked, share) in [(0, 1.0), (1, 0.53 * 0.4 + 0.47 * 0.04)] {
        let text = format!(
            "{ROOMS}air = {{ ventilation = 0, aerosol_decay = 0, droplet_decay = 0, breathing = 0, diffusion = 0.1 }}
            crowds = [{{ speed = 0, positions = [[4.8, 0.3], [2, 2]], infectious = 1, masked = {masked} }}]"
        );
        assert!((after(&text, 360).exposure.unwrap().airborne / (2.0 * share * 1e6 / 20.0) - 1.0).abs() < 1e-4);
    }
}

#[test]
fn an_hour_leaves_0_1809_of_the_aerosol() {
    let mut simulation =
        start(&format!("{ROOMS}air = {{ aerosol_share = 1 }}\ncrowds = [{{ positions = [[3, 2]], infectious = 1 }}]"));
    simulation.finish().unwrap();
    let before = Summary::of(&simulation).unwrap().exposure.unwrap().airborne;
    simulation.step(7200).unwrap();
    assert!((Summary::of(&simulation).unwrap().exposure.unwrap().airborne / before - 0.1809).abs() < 1e-3);
}

#[test]
fn the_dose_falls_with_distance_masks_and_ventilation_and_stops_at_a_wall() {
    let run = |air: &str, masked: u32| {
        let text = format!(
            "duration = 300{ROOMS}air = {{ {air} }}\ncontacts = {{}}
            crowds = [{{ speed = 0, positions = [[4.9, 2.2]], infectious = 1 }}, {{ positions = [[1, 1]], delay = 999 }},
                      {{ speed = 0, positions = [[4.3, 2.2], [3.3, 2.2], [5.4, 2.2]], masked = {masked} }}]"
        );
        let results = Results::of(&text, |_| ());
        assert!(
            results
                .table("maps.csv")
                .iter()
                .any(|row| number(row, "particles_per_m2") > 1e3 && number(row, "contact_s") == 300.0)
        );
        assert!(
            results.text("report.html").contains("Particles in the air")
                && results.bytes("map-contacts.png").len() > 1000
        );
        Vec::from_iter(results.table("people.csv")[2..].iter().map(|row| number(row, "dose")))
    };
    let usual = run("", 0);
    assert!(usual[0] > 10.0 * usual[1] && usual[1] > 0.0 && usual[2] == 0.0, "{usual:?}");
    assert!((0.2..0.4).contains(&(run("", 1)[0] / usual[0])) && run("ventilation = 20", 0)[0] < 0.8 * usual[0]);
}

#[test]
fn a_sweep_compares_contacts_and_doses_and_a_plain_run_removes_their_maps() {
    let folder = with_room();
    let (here, out) = (folder.path(), folder.path().join("room-results"));
    let sets = "--set contacts={} --set air={} --set crowds.guests.infectious=0.2 --set crowds.guests.rate=20";
    let said = say(here, &format!("run room.toml --model orca {sets} --seeds 4 --sweep max_inside=40,5"), 0);
    let lower = &summary(&out)["variants"][1]["outcomes"]["contact_s"]["difference"]["mean_interval"][1];
    assert!(lower.as_f64().unwrap() < 0.0 && said.contains("dose, per person"), "{said}");
    assert!(std::fs::read_to_string(out.join("report.html")).unwrap().contains("Time in contact per person"));
    say(here, "run room.toml --duration 1", 0);
    assert!(!out.join("map-airborne.png").exists());
}

#[test]
fn nobody_is_infectious_without_air() {
    assert!(
        faults(&format!("{ROOMS}crowds = [{{ positions = [[1, 1]], infectious = 1 }}]"))[0].remedy.contains("[air]")
    );
}

#[test]
fn a_crowd_that_only_stands_is_warned_that_no_time_will_pass() {
    let scene = scene(&format!("{ROOMS}air = {{}}\ncrowds = [{{ speed = 0, positions = [[1, 1]] }}]"));
    assert!(scene.warnings().iter().any(|warning| warning.remedy.contains("`delay`")));
}
