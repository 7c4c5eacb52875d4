use std::fs;

use tempfile::TempDir;

use super::{ROOM, User};
use crate::study::Import;

pub fn imported() -> User {
    let folder = TempDir::new().unwrap();
    fs::copy("docs/tutorial/plan.dxf", folder.path().join("plan.dxf")).unwrap();
    let import = Import::new(folder.path().join("plan.dxf"), folder.path().join("scene.toml"));
    Import { units: Some("mm".into()), ..import }.run().unwrap();
    let mut user = User::within(folder);
    user.write("c");
    user.drag([5.0, 2.0], [14.0, 10.0]);
    user
}

#[test]
fn a_picture_is_scaled_by_two_points_and_a_distance() {
    for name in ["plan.png", "plan.JPG"] {
        let mut user = User::with(None);
        image::RgbImage::new(300, 200).save(user.folder.path().join(name)).unwrap();
        user.click_text("Open…");
        user.click_text(name);
        user.settle();
        // The picture is 30 m wide at first, so these points are a third of its width apart.
        user.click([5.0, 4.0]);
        user.click([15.0, 4.0]);
        user.write("12,5\n");
        let bounds = user.editor.backdrops.bounds(&user.editor.work, 0).unwrap();
        assert!(
            bounds.size().distance([37.5, 25.0].into()) < 0.01 && bounds.min.distance([-6.25, -5.0].into()) < 0.1,
            "{bounds:?}"
        );
        user.write("10x8\nc2,2\n5x5\nx");
        user.click([10.0, 4.0]);
        assert_eq!(user.scene().area_m2(), 80.0);
    }
}

#[test]
fn ground_in_pieces_has_no_wall_where_they_meet() {
    let wkt = "MULTIPOLYGON (((0 0, 10 0, 10 10, 0 10, 0 0)), ((10 0, 20 0, 20 10, 10 10, 10 0)))";
    for ground in [format!("area = '{wkt}'"), "file = 'ground.wkt'".into()] {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("ground.wkt"), wkt).unwrap();
        fs::write(folder.path().join("scene.toml"), ROOM.replace("area = [0, 0, 20, 10]", &ground)).unwrap();
        let mut user = User::within(folder);
        let lines = &user.editor.work.plan.ground(0).unwrap().shape.lines;
        assert_eq!(lines.iter().flat_map(|line| line.edges()).map(|edge| edge.along().length()).sum::<f64>(), 60.0);
        user.write("d");
        user.click([10.0, 7.0]);
        assert!(user.shows("Click on a wall"), "{}", user.text());
    }
}

#[test]
fn layers_are_turned_off_and_given_roles() {
    let mut user = imported();
    let (text, whole_m2) = (user.text().to_owned(), user.scene().area_m2());
    user.editor.canvas.selection = vec![user.editor.work.plan.floors[0].address.clone()];
    user.settle();
    assert!(user.shows("is read without layer \"A-FURN\""));
    user.click_text("A-FURN");
    user.settle();
    assert!(
        user.text().contains("layers = { ignore = [\"A-FURN\"] }") && user.shows("Ready to run"),
        "{}",
        user.text()
    );
    user.click_text("A-FURN");
    assert_eq!(user.text(), text);

    // The walls stay walls when another layer becomes one.
    user.click_text("unused");
    user.click_text("walls");
    assert!(user.text().contains("layers = { walls = [\"A-WALL\", \"A-FURN\"] }"), "{}", user.text());
    user.settle();
    user.click_text("A-FURN");
    assert_eq!(user.scene().area_m2(), whole_m2);
}

#[test]
fn guesses_are_stepped_through_and_a_door_is_cut_through_a_drawings_wall() {
    let mut user = imported();
    user.click_text("Step through");
    user.click_text("Next");
    assert!(user.shows("Guess 2 of 2: exit \"door 2\"") && user.shows("A door in the outer wall"));
    assert_eq!(user.editor.work.plan.element(&user.editor.canvas.selection[0]).unwrap().name, "door 2");
    assert_eq!(user.editor.canvas.camera.centre.to_array(), [22.3, 3.5]);

    let before_m2 = user.scene().area_m2();
    user.write("d");
    user.click([16.0, 10.0]);
    assert!((user.scene().area_m2() - before_m2 - 0.9 * 0.2).abs() < 1e-3, "{}", user.text());
}

#[test]
fn a_drawing_with_no_unit_is_imported_once_it_has_one() {
    let mut user = User::with(None);
    fs::copy("docs/tutorial/plan.dxf", user.folder.path().join("plan.dxf")).unwrap();
    user.editor.open_beneath(&user.folder.path().join("plan.dxf")).unwrap();
    for button in ["Use mm", "Find its exits"] {
        user.settle();
        user.click_text(button);
    }
    assert!(
        user.shows("The import made 2 guesses") && user.text() == user.saved() && user.text().contains("[[rooms]]")
    );
}

#[test]
fn what_is_drawn_before_a_drawing_is_imported_is_kept() {
    let mut user = User::with(None);
    fs::copy("docs/tutorial/plan.dxf", user.folder.path().join("plan.dxf")).unwrap();
    user.editor.open_beneath(&user.folder.path().join("plan.dxf")).unwrap();
    user.settle();
    user.click_text("Use mm");
    user.settle();
    user.write("c5,2\n8x8\nx");
    user.click([0.0, 6.0]);
    user.click_text("Find its exits");
    let scene = user.scene();
    assert_eq!((scene.head_count(), scene.elements.exits.len()), (50, 3), "{}", user.text());
}
