use egui::Event;
use glam::DVec2;

use super::plans::imported;
use super::{ROOM, User};
use crate::random::{Purpose, Random};
use crate::scenario::document::Address;

/// A wall across the room, with a gap from y = 4 to 6 that has a door in it.
fn two_rooms(floor_keys: &str, door_keys: &str) -> String {
    let walls = format!("20, 10]\nobstacles = [[10, 0, 10.2, 4], [10, 6, 10.2, 10], [2, 8, 3, 9]]\n{floor_keys}");
    ROOM.replacen("20, 10]", &walls, 1) + &format!("\n[[doors]]\nfrom = [10.1, 4]\nto = [10.1, 6]\n{door_keys}")
}

const WALL: [[f64; 2]; 2] = [[10.1, 0.0], [10.1, 10.0]];

#[test]
fn widening_an_imported_door_or_exit_cuts_its_wall() {
    let mut user = imported();
    user.write("a");
    user.click([17.4, 7.2]);
    user.fill_in("opening", "1,4");
    user.click([22.3, 3.5]);
    user.drag([22.4, 4.25], [22.4, 5.0]);
    user.settle();
    let scene = user.scene();
    let widths_m = [scene.door_widths_m()[1], scene.elements.ways_out[1].width_m.unwrap()];
    assert!(
        user.shows("People pass through 2.25 m") && (widths_m[0] - 1.4).abs() < 0.01,
        "{widths_m:?}\n{}",
        user.text()
    );

    // A click on the double door gives its width, and not the tool's.
    user.command(egui::Key::Z);
    user.press(egui::Key::Delete);
    user.write("x");
    user.click([22.3, 3.5]);
    assert!((user.scene().elements.ways_out[1].width_m.unwrap() - 1.5).abs() < 0.01, "{}", user.text());
}

/// The length of a line across the plan that lies on open ground, in m.
fn open_m(user: &User, line: [[f64; 2]; 2]) -> f64 {
    open_on_m(user, 0, line)
}

fn open_on_m(user: &User, floor: usize, [a, b]: [[f64; 2]; 2]) -> f64 {
    let site = &user.scene().site;
    let spots = (0..2000).map(|index| DVec2::from(a).lerp(b.into(), (f64::from(index) + 0.5) / 2000.0));
    let open = spots.filter(|&spot| site.walls.enclose(site.atlas.origin(floor).vertex(spot))).count();
    open as f64 / 2000.0 * DVec2::from(a).distance(b.into())
}

#[test]
fn the_gap_of_an_imported_door_narrows_and_moves_with_it() {
    let (mut user, wall) = (imported(), [[16.1, 0.0], [16.1, 7.0]]);
    user.write("a");
    let text = user.text().to_owned();
    for widths in [&["0.9"][..], &["1.3"], &["2.4", "1.2", "1.5"]] {
        user.click([16.2, 3.5]);
        widths.iter().for_each(|width| user.fill_in("opening", width));
        let width_m: f64 = widths[widths.len() - 1].parse().unwrap();
        assert!((open_m(&user, wall) - width_m).abs() < 0.01, "{}", user.text());
        user.settle();
        assert!(!user.shows("wall to wall"), "{}", user.text());
        widths.iter().for_each(|_| user.command(egui::Key::Z));
        assert_eq!(user.text(), text);
    }
    for (shift, from_m) in [("@0,-2.2\n", 0.4), ("@0,0.5\n", 3.1)] {
        user.click([16.2, 3.5]);
        user.write(shift);
        let own_m = open_m(&user, [[16.1, from_m], [16.1, from_m + 1.8]]);
        assert!((open_m(&user, wall) - 1.8).abs() < 0.01 && own_m > 1.79, "{}", user.text());
        user.command(egui::Key::Z);
    }
}

#[test]
fn a_door_that_is_moved_with_other_things_takes_its_gap_along() {
    let mut user = imported();
    user.write("a");
    user.editor.canvas.selection = vec![Address::of("doors").index(0), Address::of("crowds").index(0)];
    user.write("@0,2.2\n");
    let [old_m, new_m] = [2.6, 4.8].map(|from_m| open_m(&user, [[16.1, from_m], [16.1, from_m + 1.8]]));
    assert!(old_m == 0.0 && new_m > 1.79, "{}", user.text());
}

#[test]
fn a_door_across_a_corridor_narrows_it_but_leaves_no_wall_when_it_moves_along() {
    let door = "\n[[doors]]\nfrom = [10, 4]\nto = [10, 6]\n";
    let walls = "20, 10]\nobstacles = [[8, 0, 14, 4], [8, 6, 14, 10]]";
    let mut user = User::with(Some(&(ROOM.replacen("20, 10]", walls, 1) + door)));
    user.click([10.0, 5.0]);
    user.write("@1,0\n");
    assert_eq!(user.scene().area_m2(), 152.0);
    // Nor does it when it is nudged out of the corridor's mouth.
    user.write("@3,0\n@0.1,0\n@0.1,0\n@-3.2,0\n");
    assert_eq!(user.scene().area_m2(), 152.0);
    user.fill_in("opening", "1");
    assert!((open_m(&user, [[11.0, 3.0], [11.0, 7.0]]) - 1.0).abs() < 0.01, "{}", user.text());
    user.fill_in("opening", "3");
    assert!((user.scene().door_widths_m()[0] - 2.0).abs() < 0.01, "{}", user.text());
}

#[test]
fn the_gap_of_an_imported_door_follows_its_typed_ends() {
    let mut user = imported();
    user.write("a");
    let text = user.text().to_owned();
    // Narrowed, moved along its wall either way and by its own width, and moved into another wall.
    for (ends, wall) in [
        ([[16.2, 3.05], [16.2, 3.95]], [[16.1, 0.0], [16.1, 7.0]]),
        ([[16.2, 0.4], [16.2, 1.6]], [[16.1, 0.0], [16.1, 7.0]]),
        ([[16.2, 5.5], [16.2, 6.5]], [[16.1, 0.0], [16.1, 7.0]]),
        ([[16.2, 4.4], [16.2, 6.2]], [[16.1, 0.0], [16.1, 7.0]]),
        ([[19.0, 7.1], [20.2, 7.1]], [[18.0, 7.1], [22.0, 7.1]]),
    ] {
        for order in [[0, 1], [1, 0]] {
            user.click([16.2, 3.5]);
            order.into_iter().for_each(|end| user.fill_in(["from", "to"][end], &format!("{:?}", ends[end])));
            let width_m = DVec2::from(ends[0]).distance(ends[1].into());
            let all_m = open_m(&user, [[16.1, 0.0], [16.1, 7.0]]) + open_m(&user, [[18.0, 7.1], [22.0, 7.1]]);
            assert!((open_m(&user, wall) - width_m).abs() + (all_m - width_m).abs() < 0.02, "{}", user.text());
            let cut_m = user.editor.work.tree()["doors"][0]["through_wall"].as_float().unwrap();
            assert!(cut_m <= 0.4, "{}", user.text());
            order.into_iter().for_each(|_| user.command(egui::Key::Z));
            assert_eq!(user.text(), text);
        }
    }
}

#[test]
fn an_exit_that_is_typed_wider_cuts_its_wall() {
    let mut user = imported();
    user.write("a");
    user.click([22.3, 3.5]);
    user.fill_in("area", "22.2, 2.75, 22.4, 5");
    assert!((user.scene().elements.ways_out[1].width_m.unwrap() - 2.25).abs() < 0.01, "{}", user.text());
}

#[test]
fn a_door_on_one_storey_of_a_repeated_floor_narrows_only_there() {
    let on_the_top =
        "floor = 'level 1'\n\n[[doors]]\nname = 'top'\nfloor = 'level 3'\nfrom = [10.1, 4]\nto = [10.1, 6]\n";
    let text = two_rooms("name = 'level'\nrepeat = 3\nheight = 3", on_the_top);
    let text =
        text.replace("[[exits]]", "[[exits]]\nfloor = 'level'").replace("[[crowds]]", "[[crowds]]\nfloor = 'level'");
    let mut user = User::with(Some(&text));
    user.click([10.1, 5.0]);
    user.fill_in("opening", "1");
    let widths_m = [0, 1, 2].map(|floor| (open_on_m(&user, floor, WALL) * 100.0).round() / 100.0);
    assert_eq!((widths_m, user.scene().elements.doors.len()), ([1.0, 2.0, 2.0], 3), "{}", user.text());
}

#[test]
fn a_gap_is_walled_up_unless_its_jambs_move_with_its_door() {
    let mut user = User::with(Some(&two_rooms("", "")));
    let select = |user: &mut User, obstacles: &[usize]| {
        let obstacles = obstacles.iter().map(|&index| Address::of("floors").index(0).key("obstacles").index(index));
        user.editor.canvas.selection = obstacles.chain([Address::of("doors").index(0)]).collect();
    };
    select(&mut user, &[0, 1]);
    user.write("@0.1,0\n");
    assert!((user.scene().area_m2() - 197.4).abs() < 0.01 && !user.text().contains("through_wall"), "{}", user.text());
    user.command(egui::Key::Z);

    select(&mut user, &[2]);
    user.write("@0,-3\n");
    let own_m = open_m(&user, [[10.1, 1.0], [10.1, 3.0]]);
    assert!((open_m(&user, WALL) - 2.0).abs() < 0.01 && own_m > 1.99, "{}", user.text());
}

#[test]
fn a_second_door_in_a_gap_keeps_it_open_when_the_first_leaves() {
    let mut user = User::with(Some(&two_rooms("", "\n[[doors]]\nfrom = [10.1, 4]\nto = [10.1, 6]\n")));
    user.click([10.1, 5.0]);
    user.write("@0,3\n");
    assert!((open_m(&user, WALL) - 4.0).abs() < 0.01, "{}", user.text());
}

#[test]
fn doors_side_by_side_in_one_gap_narrow_and_move_with_their_own_parts_of_it() {
    let others = "\n[[doors]]\nfrom = [10.1, 6]\nto = [10.1, 7]\n\n[[doors]]\nfrom = [10.1, 8]\nto = [10.1, 7]\n";
    let mut user = User::with(Some(&two_rooms("", others).replace("[10, 6, 10.2", "[10, 8, 10.2")));
    let check = |user: &mut User, expected_m: [f64; 3]| {
        let widths_m = user.scene().door_widths_m();
        let wrong_m: f64 = widths_m.iter().zip(expected_m).map(|(a, b)| (a - b).abs()).sum();
        assert!(wrong_m + (open_m(user, WALL) - expected_m.iter().sum::<f64>()).abs() < 0.02, "{}", user.text());
        assert_eq!(user.editor.work.tree()["floors"][0]["obstacles"].as_array().unwrap().len(), 4);
        user.command(egui::Key::Z);
    };
    for (y_m, expected_m) in [(5.0, [0.7, 1.0, 1.0]), (6.5, [2.0, 0.7, 1.0]), (7.5, [2.0, 1.0, 0.7])] {
        user.click([10.1, y_m]);
        user.fill_in("opening", "0.7");
        check(&mut user, expected_m);
    }
    for doors in [0..1, 0..2, 0..3] {
        user.editor.canvas.selection = doors.map(|index| Address::of("doors").index(index)).collect();
        user.write("@0,-3\n");
        check(&mut user, [2.0, 1.0, 1.0]);
    }
}

#[test]
fn a_door_that_is_typed_into_any_wall_leaves_only_its_own_gap() {
    let mut user = imported();
    user.write("a");
    let (whole_m2, mut random) = (user.scene().area_m2(), Random::new(7, 0, Purpose::Shader));
    // The inner walls are 0.2 m thick. These are stretches of their middle lines.
    let walls = [[[16.1, 0.2], [16.1, 6.8]], [[16.1, 7.4], [16.1, 11.8]], [[18.1, 7.1], [21.8, 7.1]]];
    for _ in 0..30 {
        user.click([16.2, 3.5]);
        let [a, b] = walls[random.below(3)].map(DVec2::from);
        let width_m = 0.8 + random.uniform();
        let start = a.move_towards(b, random.uniform() * (a.distance(b) - width_m));
        let ends = [start, start.move_towards(b, width_m)];
        (0..2).for_each(|end| user.fill_in(["from", "to"][end], &format!("{:?}", ends[end].to_array())));
        let gained_m2 = user.scene().area_m2() - whole_m2;
        assert!((gained_m2 - 0.2 * (width_m - 1.8)).abs() < 0.005, "{gained_m2}\n{}", user.text());
        (0..2).for_each(|_| user.command(egui::Key::Z));
    }
}

#[test]
fn a_door_on_a_walls_face_at_a_corridors_end_takes_its_gap_along() {
    let walls =
        "20, 10]\nobstacles = [[10, 0, 10.2, 4], [10, 4.9, 10.2, 10], [10.2, 3, 14, 3.75], [10.2, 5.15, 14, 6]]";
    for door in ["from = [10.2, 4]\nto = [10.2, 4.9]", "from = [10.2, 4.9]\nto = [10.2, 4]"] {
        let mut user = User::with(Some(&format!("{}\n[[doors]]\n{door}", ROOM.replacen("20, 10]", walls, 1))));
        user.click([10.2, 4.45]);
        user.write("@0,4\n");
        assert!((open_m(&user, WALL) - 0.9).abs() < 0.01, "{}", user.text());
    }
}

#[test]
fn a_door_stays_open_in_the_thickest_wall_and_when_an_end_is_cleared_and_typed_anew() {
    let mut user = User::with(Some(&two_rooms("", "").replace("10.2", "10.95").replace("10.1", "10")));
    user.click([10.0, 5.0]);
    user.write("@-0.1,0\n");
    assert_eq!(user.cut_off_m2(), 0.0, "{}", user.text());
    user.command(egui::Key::Z);

    user.click([10.0, 5.0]);
    user.fill_in("from", " ");
    user.click_text("More keys");
    user.fill_in("from", "10, 5");
    assert!((open_m(&user, WALL) - 1.0).abs() < 0.01 && user.cut_off_m2() == 0.0, "{}", user.text());
}

#[test]
fn a_door_in_a_very_thick_wall_takes_its_gap_along_from_either_face_or_the_middle() {
    for x_m in [10.0, 10.75, 11.5] {
        let mut user = User::with(Some(&two_rooms("", "").replace("10.2", "11.5").replace("10.1", &x_m.to_string())));
        // A filled gap may leave a niche, so the wall is crossed where it is least open.
        let check = |user: &mut User, width_m: f64| {
            let least_m = [10.1, 10.75, 11.4]
                .map(|x_m| open_m(user, [[x_m, 0.0], [x_m, 10.0]]))
                .into_iter()
                .fold(f64::MAX, f64::min);
            let own_m = user.scene().door_widths_m()[0];
            assert!((least_m - width_m).abs() + (own_m - width_m).abs() < 0.02, "{least_m} {own_m}\n{}", user.text());
            user.command(egui::Key::Z);
        };
        for shift in ["@0,3\n", "@0,0.25\n"] {
            user.editor.canvas.selection = vec![Address::of("doors").index(0)];
            user.write(shift);
            check(&mut user, 2.0);
        }
        for width_m in [1.0, 3.0] {
            user.click([x_m, 5.0]);
            user.fill_in("opening", &width_m.to_string());
            check(&mut user, width_m);
        }
    }
}

#[test]
fn a_short_corridor_between_thin_walls_stays_open_when_its_door_is_cut_out() {
    let walls = "20, 10]\nobstacles = [[10, 3.8, 11.5, 4], [10, 6, 11.5, 6.2]]";
    let mut user =
        User::with(Some(&(ROOM.replacen("20, 10]", walls, 1) + "\n[[doors]]\nfrom = [11, 4]\nto = [11, 6]\n")));
    user.click([11.0, 5.0]);
    user.act([Event::Cut]);
    assert!((user.scene().area_m2() - 199.4).abs() < 0.01 && !user.text().contains("doors"), "{}", user.text());
}

#[test]
fn an_exit_that_is_moved_along_the_outer_wall_stays_as_wide() {
    let mut user = imported();
    user.write("a");
    for shift in ["@0,1.4\n", "@0,2\n", "@-0.1,1.5\n", "@0,-1.5\n"] {
        user.click([22.3, 3.5]);
        user.write(shift);
        assert!((user.scene().elements.ways_out[1].width_m.unwrap() - 1.5).abs() < 0.01, "{}", user.text());
        user.command(egui::Key::Z);
    }
}

#[test]
fn a_door_that_is_moved_past_a_joining_wall_leaves_that_standing() {
    let mut user = imported();
    user.write("a");
    user.click([16.2, 3.5]);
    for _ in 0..20 {
        user.write("@0,0.275\n");
        assert_eq!(open_m(&user, [[16.45, 7.1], [16.95, 7.1]]), 0.0, "{}", user.text());
    }
    assert!((open_m(&user, [[16.1, 0.0], [16.1, 12.0]]) - 1.8).abs() < 0.01, "{}", user.text());
}

#[test]
fn a_door_that_is_cut_and_pasted_takes_its_gap_along() {
    let mut user = imported();
    user.write("a");
    user.click([16.2, 3.5]);
    let pointer = user.editor.canvas.camera.to_screen([16.2, 1.25].into());
    user.act([Event::Cut, Event::PointerMoved(pointer), Event::Paste(String::new())]);
    let [old_m, new_m] = [[2.6, 7.0], [0.0, 2.6]].map(|ends| open_m(&user, ends.map(|y_m| [16.1, y_m])));
    assert!(old_m == 0.0 && (new_m - 1.8).abs() < 0.01, "{}", user.text());
}

#[test]
fn a_slanted_wall_with_level_ends_is_closed_behind_its_door() {
    let walls = "20, 10]\nobstacles = ['POLYGON ((8 0, 8.4 0, 10.4 4, 10 4, 8 0))', 'POLYGON ((11 6, 11.4 6, 13.4 10, 13 10, 11 6))']";
    let mut user =
        User::with(Some(&(ROOM.replacen("20, 10]", walls, 1) + "\n[[doors]]\nfrom = [10.2, 4]\nto = [11.2, 6]\n")));
    user.click([10.7, 5.0]);
    user.write("@-1.5,-3\n");
    let open_m = open_m(&user, [[8.2, 0.0], [13.2, 10.0]]);
    assert!((open_m - 5f64.sqrt()).abs() < 0.01, "{}", user.text());
}
