use egui::{Event, Key};

use super::{ROOM, User};
use crate::random::{Purpose, Random};
use crate::view::editor::edits::drawing::TOOLS;

#[test]
fn every_tool_draws_something_that_runs() {
    let mut user = User::with(None);
    user.write("g24x16\n");
    for (key, from, to) in [
        ("o", [1.0, 1.0], [2.0, 3.0]),
        ("c", [3.0, 1.0], [9.0, 7.0]),
        ("r", [3.0, 9.0], [6.0, 12.0]),
        ("n", [12.0, 0.0], [12.0, 16.0]),
        ("z", [13.0, 1.0], [15.0, 3.0]),
        ("v", [14.0, 6.0], [14.0, 6.0]),
        ("p", [13.0, 9.0], [15.0, 12.0]),
        ("x", [24.0, 8.0], [24.0, 8.0]),
    ] {
        user.write(key);
        user.drag(from, to);
    }
    user.click_text("Add above");
    for (key, from, to) in
        [("u", [1.0, 13.0], [4.0, 15.0]), ("l", [20.0, 0.0], [22.0, 2.0]), ("s", [16.0, 14.0], [21.0, 14.0])]
    {
        user.write(key);
        user.drag(from, to);
    }
    // Stairs that turn back on one landing.
    user.write("s18,6\n2.5<0\n@0,1.3\n@-2.5,0\n\n");
    for part in [
        "name = \"ground\"\narea = [0, 0, 24, 16]\nobstacles = [\n    [1, 1, 2, 3],\n]\n",
        "name = \"level 1\"\nelevation = 3\narea = [0, 0, 24, 16]\n",
        "name = \"exit 1\"\narea = [23.7, 7.4, 24, 8.6]\nfloor = \"ground\"\n",
        "name = \"refuge 1\"\nfloor = \"level 1\"\narea = [1, 13, 4, 15]\n",
        "bottom = { floor = \"ground\", from = [16, 14.6], to = [16, 13.4] }\n",
        "landings = [[19.9, 5.4, 21.1, 7.9]]",
    ] {
        assert!(user.text().contains(part), "{part}\n{}", user.text());
    }
    let scene = user.scene();
    assert_eq!(
        (scene.head_count(), scene.site.stairs.len(), scene.site.lifts.len(), scene.elements.stops.len()),
        (50, 2, 1, 2)
    );
}

#[test]
fn a_wall_cuts_ground_off_until_a_door_is_clicked_into_it() {
    let mut user = User::with(Some(ROOM));
    user.write("w");
    user.drag([8.0, 0.0], [8.0, 10.0]);
    assert!((user.cut_off_m2() - 79.0).abs() < 0.01);
    assert!(user.shows("cannot reach the exit") && user.editor.work.checked.findings[0].spot.is_some());
    user.write("d");
    user.click([7.9, 5.0]);
    assert!(user.text().ends_with("from = [8, 4.55]\nto = [8, 5.45]\nthrough_wall = 0.2\n"), "{}", user.text());
    assert_eq!(user.cut_off_m2(), 0.0);
    assert!((user.scene().area_m2() - (200.0 - 2.0 + 0.18)).abs() < 1e-6);

    // The gap goes with its door.
    user.write("a");
    user.drag([8.0, 5.0], [8.0, 8.0]);
    assert!(user.scene().site.walls.enclose(user.scene().site.local([8.0, 8.0].into(), None)));
    user.press(Key::Delete);
    assert!((user.cut_off_m2() - 79.0).abs() < 0.01);
    user.write("d");
    user.click([20.0, 8.0]);
    assert!(user.shows("use Exit") && !user.text().contains("doors"));
}

#[test]
fn a_click_in_a_gap_spans_it_and_an_exit_follows_a_slanting_wall() {
    let slanting = "'POLYGON ((0 0, 20 0, 26 8, 0 8, 0 0))'\nobstacles = [[8, 0, 8.2, 3], [8, 4.4, 8.2, 8]]";
    let mut user = User::with(Some(&format!("[[floors]]\narea = {slanting}\n")));
    user.write("d");
    user.click([8.1, 3.7]);
    user.write("x");
    user.click([23.0, 4.0]);
    user.write("c");
    user.drag([1.0, 1.0], [6.0, 6.0]);
    let scene = user.scene();
    assert!(
        (scene.elements.doors[0].shape.along().length() - 1.4).abs() < 3e-3 && !user.text().contains("through_wall")
    );
    assert!((scene.elements.ways_out[0].width_m.unwrap() - 1.2).abs() < 2e-3, "{}", user.text());
}

#[test]
fn shapes_are_moved_reshaped_and_copied() {
    let mut user = User::with(Some(ROOM));
    user.drag([3.0, 3.0], [10.0, 4.0]);
    assert_eq!(user.text(), ROOM.replace("[1, 1, 5, 5]", "[8, 2, 12, 6]"));
    user.drag([12.0, 6.0], [13.0, 8.0]);
    user.drag([8.0, 5.0], [7.0, 5.5]);
    user.write("@0.25,-1\n");
    assert_eq!(user.text(), ROOM.replace("[1, 1, 5, 5]", "[7.25, 1, 13.25, 7]"));
    user.act([Event::Copy]);
    assert_eq!(user.clipboard, "[[crowds]]\ncount = 5\narea = [7.25, 1, 13.25, 7]\n");
    user.click_text("Add above");
    user.act([Event::Paste("copy".into())]);
    assert!(
        user.text().ends_with("name = \"crowd 1\"\nfloor = \"level 1\"\ncount = 5\narea = [7.25, 1, 13.25, 7]\n"),
        "{}",
        user.text()
    );

    user.write("o");
    [[1.0, 1.0], [4.0, 1.0], [1.0, 4.0], [1.0, 1.0]].into_iter().for_each(|corner| user.click(corner));
    user.write("a");
    user.drag([2.5, 2.5], [5.0, 5.0]);
    assert!(user.text().contains("\"POLYGON ((1 1, 4 1, 5 5, 1 4, 1 1))\""), "{}", user.text());
}

#[test]
fn the_panel_sets_keys_refuses_slips_and_keeps_references_right() {
    let text = ROOM.replace("count = 5", "count = 5\ngoal = { east = 0.5, 3 = 0.5 }")
        + "[[exits]]\narea = [0, 8, 0.3, 9]\n[[exits]]\narea = [0, 6, 0.3, 7]\n";
    let mut user = User::with(Some(&text));
    user.click([3.0, 3.0]);
    assert!(user.shows("the pre-movement time") && user.shows("0 to 1000000 s"));
    user.fill_in("count", "1,000");
    assert!(user.shows("Give a whole number") && user.text() == text);
    user.fill_in("count", "30");
    user.fill_in("delay", "min = 10, max = 20");
    assert!(
        user.text().contains("count = 30\n") && user.text().contains("delay = { min = 10, max = 20 }\n"),
        "{}",
        user.text()
    );

    user.click([19.85, 5.0]);
    user.fill_in("name", "main door");
    assert!(
        user.text().contains("name = \"main door\"  # main")
            && user.text().contains("{ \"main door\" = 0.5, 3 = 0.5 }")
    );
    user.click([19.85, 5.0]);
    user.act([Event::Cut, Event::Paste("exit".into())]);
    assert!(user.text().ends_with("[[exits]]\nname = \"main door\"\narea = [19.7, 4, 20, 6]\n"), "{}", user.text());
    user.command(Key::Z);
    user.command(Key::Z);
    user.click([0.15, 8.5]);
    user.press(Key::Delete);
    assert_eq!(Vec::from_iter(user.scene().elements.exits.iter().map(|exit| exit.name.clone())), ["main door", "3"]);
}

#[test]
fn random_edits_and_undos_return_to_the_first_bytes() {
    for (seed, text) in
        [ROOM.replace('\n', "\r\n"), include_str!("../../../../scenarios/room.toml").into()].into_iter().enumerate()
    {
        let (mut user, mut random) = (User::with(Some(&text)), Random::new(seed as u64, 0, Purpose::Shader));
        let (mut texts, mut changes) = (vec![text.clone()], 0);
        for _ in 0..120 {
            let [from, to] = [(); 2].map(|()| [10.0 * random.uniform(), 8.0 * random.uniform()]);
            let choice = random.below(12);
            match choice {
                0 => user.press(Key::Delete),
                1 => user.command(Key::D),
                2 if user.editor.work.plan.floors.len() < 3 => user.click_text("Copy above"),
                3 => user.command(Key::Z),
                4..=6 => user.write("a"),
                _ => user.write(&TOOLS[random.below(TOOLS.len())].2.to_string()),
            }
            if choice == 3 {
                texts.truncate((texts.len() - 1).max(1));
                assert_eq!(user.text(), texts[texts.len() - 1]);
            } else if choice > 3 {
                user.drag(from, to);
            }
            assert_eq!(user.editor.work.trouble, None);
            if user.text() != texts[texts.len() - 1] {
                changes += 1;
                texts.push(user.text().into());
            }
        }
        assert!(changes > 50, "{changes}");
        (1..texts.len()).for_each(|_| user.command(Key::Z));
        assert_eq!(user.text(), text);
        (1..texts.len()).for_each(|_| user.command(Key::Y));
        assert_eq!(user.text(), texts[texts.len() - 1]);
    }
}
