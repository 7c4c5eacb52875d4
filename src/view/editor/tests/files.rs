use std::fs;

use egui::Key;
use glam::DVec2;
use tempfile::TempDir;

use super::{ROOM, User};
use crate::scenario::{EXAMPLES, Scenario};
use crate::view::editor::Priority;
use crate::view::editor::edits::replace;
use crate::view::editor::plan::{Plan, Sources};
use crate::view::editor::work::{History, Store};
use crate::view::editor::{Editor, Wish};

#[test]
fn saving_an_example_changes_no_byte_and_moving_an_exit_one_line() {
    let (folder, mut moved) = (TempDir::new().unwrap(), 0);
    let file = folder.path().join("example.toml");
    for text in EXAMPLES
        .iter()
        .flat_map(|example| [example.text.into(), format!("\u{feff}{}", example.text.replace('\n', "\r\n"))])
    {
        fs::write(&file, &text).unwrap();
        let mut store = Store::open(&file, true).unwrap();
        store.save().unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), text);

        let plan = Plan::read(store.document.tree(), &Sources::default());
        let Some(exit) = plan.elements.iter().find(|element| element.list == "exits") else { continue };
        store.edit("moving", replace(store.document.tree(), &plan, &[exit.moved(DVec2::new(0.5, 0.25))])).unwrap();
        store.save().unwrap();
        let after = fs::read_to_string(&file).unwrap();
        assert_eq!(after.split('\n').count(), text.split('\n').count());
        assert_eq!(after.split('\n').zip(text.split('\n')).filter(|(a, b)| a != b).count(), 1, "{after}");
        store.travel(History::undo).and_then(|_| store.save()).unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
        moved += 1;
    }
    assert!(moved > 20 && fs::read_dir(&folder).unwrap().count() == 1);
}

#[test]
fn a_change_in_a_text_editor_is_kept_when_saving_and_when_running() {
    let mut user = User::with(Some(ROOM));
    user.drag([3.0, 3.0], [10.0, 4.0]);
    let theirs = ROOM.replace("count = 5", "count = 7 # counted");
    fs::write(&user.file, theirs.replace("= 7", "=")).unwrap();
    user.command(Key::S);
    assert!(user.shows("Nothing was saved") && user.saved() == theirs.replace("= 7", "="));
    fs::write(&user.file, &theirs).unwrap();
    assert_eq!(user.scene().head_count(), 7);
    user.command(Key::S);
    let both = theirs.replace("[1, 1, 5, 5]", "[8, 2, 12, 6]");
    assert_eq!(user.saved(), both);

    // Undo and redo pass over it.
    user.drag([10.0, 4.0], [11.0, 4.0]);
    for (key, text) in [(Key::Z, &both), (Key::Z, &theirs), (Key::Z, &theirs), (Key::Y, &both)] {
        user.command(key);
        assert_eq!(user.text(), text);
    }
}

#[test]
fn unsaved_work_survives_a_crash_and_closing_asks() {
    let mut user = User::with(Some(ROOM));
    user.drag([3.0, 3.0], [10.0, 4.0]);
    fs::write(&user.file, format!("seed = 2\n{ROOM}")).unwrap();
    let mut user = user.crashed();
    assert!(user.shows("Unsaved work has been restored"));
    assert_eq!(user.text(), format!("seed = 2\n{}", ROOM.replace("[1, 1, 5, 5]", "[8, 2, 12, 6]")));

    user.command(Key::Q);
    assert_eq!(user.editor.wish, None);
    user.click_text("Drop them");
    assert_eq!((user.editor.wish, fs::read_dir(&user.folder).unwrap().count()), (Some(Wish::Close), 1));
    assert_eq!(user.saved(), format!("seed = 2\n{ROOM}"));
}

#[test]
fn saving_under_a_name_replaces_no_file() {
    let mut user = User::with(Some(ROOM));
    fs::write(user.folder.path().join("other.toml"), "seed = 9").unwrap();
    user.press_with(Key::S, egui::Modifiers::COMMAND | egui::Modifiers::SHIFT);
    user.write("other\n");
    assert!(user.shows("already exists"));
    user.write(" one\n");
    assert_eq!(fs::read_to_string(user.folder.path().join("other.toml")).unwrap(), "seed = 9");
    assert_eq!(fs::read_to_string(user.folder.path().join("other one.toml")).unwrap(), ROOM);
}

#[test]
fn values_of_any_form_are_shown_without_a_panic() {
    let odd = "model = 3\nfloors = [3, { area = 'POLYGON', repeat = 1e9, height = nan, obstacles = [[], 'x', {}], backdrop = 1 }]
        exits = [{ area = [0, 0, inf, 1] }, { area = [1, 1, 1, 1], floor = 2 }]\nstairs = [{ bottom = { from = [0, 0], to = [0, 0] }, top = 1 }]
        crowds = 'many'\n'' = {}\n'é' = [{}]";
    let mut user = User::with(Some(odd));
    for address in Vec::from_iter(user.editor.work.plan.elements.iter().map(|element| element.address.clone())) {
        user.editor.canvas.show(&user.editor.work, address, None);
        user.press(Key::ArrowLeft);
    }
    user.write("c");
    user.drag([1.0, 1.0], [2.0, 2.0]);
    assert!(user.shows("`crowds` has another form"));
    fs::write(&user.file, "a = ").unwrap();
    assert_eq!(
        Editor::open(Some(&user.file), false, Priority::Normal).err().unwrap().to_string(),
        Scenario::load(&user.file).unwrap_err().to_string()
    );
}

#[test]
fn a_second_window_leaves_unsaved_work_alone() {
    let mut user = User::with(Some(ROOM));
    let mut other = Store::open(&user.file, true).unwrap();
    user.drag([3.0, 3.0], [10.0, 4.0]);
    assert!(Store::open(&user.file, true).is_err_and(|error| error.to_string().contains("another window")));
    other.save().unwrap();
    assert!(user.crashed().text().contains("[8, 2, 12, 6]"));
}

#[test]
fn a_value_that_clashes_after_a_crash_is_one_undo_away() {
    let mut user = User::with(Some(ROOM));
    user.drag([3.0, 3.0], [10.0, 4.0]);
    fs::write(&user.file, ROOM.replace("[1, 1, 5, 5]", "[1, 1, 6, 6]")).unwrap();
    let mut user = user.crashed();
    assert!(user.shows("crowds.1.area, which was [8, 2, 12, 6] here") && user.text().contains("[1, 1, 6, 6]"));
    user.command(Key::Z);
    assert!(user.text().contains("[8, 2, 12, 6]"));
}

#[test]
fn what_is_selected_or_typed_does_not_pass_to_another_table() {
    let mut user = User::with(Some(ROOM));
    user.click([3.0, 3.0]);
    user.fill_in("count", "many");
    user.click([10.0, 8.0]);
    user.drag([3.0, 3.0], [10.0, 4.0]);
    user.command(Key::S);
    let shifted = user.saved().replace("[[crowds]]", "[[crowds]]\ncount = 1\n\n[[crowds]]");
    assert!(shifted.contains("[8, 2, 12, 6]"));
    fs::write(&user.file, &shifted).unwrap();
    user.editor.catch_up();
    user.press(Key::Delete);
    assert_eq!(user.text(), shifted);
}
