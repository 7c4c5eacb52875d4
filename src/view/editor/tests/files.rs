use std::fs;

use egui::Key;
use glam::DVec2;
use tempfile::TempDir;

use super::{ROOM, User};
use crate::scenario::{EXAMPLES, Scenario};
use crate::view::editor::edits::reshape;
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
        store.edit("moving", reshape(store.document.tree(), exit, &exit.moved(DVec2::new(0.5, 0.25)))).unwrap();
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
    assert_eq!(user.saved(), theirs.replace("[1, 1, 5, 5]", "[8, 2, 12, 6]"));
}

#[test]
fn unsaved_work_survives_a_crash_and_closing_asks() {
    let mut user = User::with(Some(ROOM));
    user.drag([3.0, 3.0], [10.0, 4.0]);
    fs::write(&user.file, format!("seed = 2\n{ROOM}")).unwrap();
    let mut user = User::within(user.folder);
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
        Editor::open(Some(&user.file), false).err().unwrap().to_string(),
        Scenario::load(&user.file).unwrap_err().to_string()
    );
}
