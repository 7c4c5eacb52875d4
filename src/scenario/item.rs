//! Lists of named tables, and the copies that one table makes on several floors.

use std::ops::Deref;

use rustc_hash::FxHashSet;

use super::declared::{Key, Kind};
use super::node::Value;
use super::reader::{Entry, Label, Table};
use crate::error::suggest;
use crate::limits;

pub const NAME: Key = Key::new("name", Kind::Text, "its name; by default its number from 1");
pub const GUID: Key =
    Key::new("guid", Kind::Text, "the element of a model, or the place in a drawing, that it was imported from");
pub const ON_FLOORS: Key = Key::new("floor", Kind::NAMES, "the floors that it lies on, if there are several");

/// One table of a scenario's list, such as an exit, or one of the copies that such a table makes on several floors.
#[derive(Debug, Clone)]
pub struct Item<T> {
    pub name: String,
    /// The name of the table that the item came from. All copies of that table share it.
    pub family: String,
    /// The index of the floor that the item is on.
    pub floor: usize,
    pub label: Label,
    pub value: T,
}

impl<T> Deref for Item<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// One of the copies that a scenario's table makes: the suffix of its name, its floor's index, and its value.
pub type Replica<T> = (String, usize, T);

pub fn entries<'a>(top: &mut Table<'a>, key: &'static str) -> Vec<Entry<'a>> {
    let read = |entry: Entry<'a>| {
        let items = entry.list(&format!("each one under its own [[{key}]], with double brackets"))?;
        if items.len() > limits::ITEMS {
            return entry.refuse(format!("has {} items", items.len()), format!("the limit is {}", limits::ITEMS));
        }
        Some(items)
    };
    top.get(key).and_then(read).unwrap_or_default()
}

/// Reads a list of tables that have unique names. `read` gets each table with its name, and returns the table's copies.
pub fn read_copies<'a, T>(
    top: &mut Table<'a>,
    key: &'static str,
    read: impl Fn(&str, &mut Table<'a>) -> Option<Vec<Replica<T>>>,
) -> Vec<Item<T>> {
    let (mut names, mut items) = (FxHashSet::default(), Vec::new());
    for (number, entry) in (1..).zip(entries(top, key)) {
        entry.table(|table| {
            let family = table.get("name").and_then(|name| name.text()).map_or(format!("{number}"), String::from);
            let mut is_unique = names.insert(family.clone());
            let copies = read(&family, table).unwrap_or_default();
            if copies.is_empty() && table.get("name").is_some() {
                table.note_refused(&family);
            }
            let (is_alone, before) = (copies.len() == 1, items.len());
            for (ending, floor, value) in copies.into_iter().take((limits::ITEMS + 1).saturating_sub(before)) {
                let name = if is_alone { family.clone() } else { format!("{family} {ending}") };
                is_unique &= is_alone || names.insert(name.clone());
                let mut label = table.label();
                label.subject += &if is_alone { String::new() } else { format!(" {ending}") };
                items.push(Item { name, family: family.clone(), floor, label, value });
            }
            if before <= limits::ITEMS && items.len() > limits::ITEMS {
                table.refuse_and_stop(
                    format!("brings the {key} to too many"),
                    format!("the limit is {}", limits::ITEMS),
                );
            }
            is_unique.then_some(()).or_else(|| table.refuse("is defined twice", "give each its own name"))
        });
    }
    items
}

pub fn read_named<'a, T>(
    top: &mut Table<'a>,
    key: &'static str,
    read: impl Fn(&str, &mut Table<'a>) -> Option<T>,
) -> Vec<Item<T>> {
    read_copies(top, key, |name, table| Some(vec![(String::new(), 0, read(name, table)?)]))
}

/// Reads the list of tables under `key`, and copies each table's item onto every floor that its key `floor` names.
pub fn read_placed<'a, T: Clone, F>(
    top: &mut Table<'a>,
    key: &'static str,
    floors: &[Item<F>],
    read: impl Fn(&mut Table<'a>) -> Option<T>,
) -> Vec<Item<T>> {
    read_copies(top, key, |_, table| {
        let on = read_floors(table, floors);
        Some(on_each(&on, floors, read(table)?))
    })
}

/// Checks a table's `guid`. Only `throng import` uses it, to recognise the table when the model is revised.
pub fn read_guid(table: &mut Table<'_>) {
    table.get("guid").and_then(|guid| guid.text());
}

/// The indices of the floors that a table's key `floor` names. After a fault, it gives only the first floor.
pub fn read_floors<F>(table: &mut Table<'_>, floors: &[Item<F>]) -> Vec<usize> {
    let on = match floors {
        [] | [_] => table.get("floor"),
        [first, ..] => table.require("floor", &format!("{:?}", first.name)),
    };
    on.and_then(|entry| choose(&entry, "a floor", floors)).unwrap_or(vec![0])
}

/// Copies an item's `value` onto each floor whose index is in `on`. A copy's name ends in its storey's number if all
/// those floors come from one table with `repeat`, and else in its floor's name.
pub fn on_each<T: Clone, F>(on: &[usize], floors: &[Item<F>], value: T) -> Vec<Replica<T>> {
    let is_one_repeat = on.array_windows().all(|&[a, b]| floors[a].family == floors[b].family);
    let ending = |floor: &Item<F>| {
        floor.name.strip_prefix(&floor.family).filter(|_| is_one_repeat).unwrap_or(&floor.name).trim().to_string()
    };
    on.iter().map(|&floor| (floors.get(floor).map(ending).unwrap_or_default(), floor, value.clone())).collect()
}

/// The indices of the items that have this name, or are copies of the table with this name.
pub fn named<T>(name: &str, items: &[Item<T>]) -> Vec<usize> {
    (0..items.len()).filter(|&index| items[index].name == name || items[index].family == name).collect()
}

/// Every name by which items can be referred to: those of the tables, and then those of their copies.
pub fn names<T>(items: &[Item<T>]) -> Vec<&str> {
    let mut families: Vec<_> = items.iter().map(|item| item.family.as_str()).collect();
    families.dedup();
    families.extend(items.iter().filter(|item| item.name != item.family).map(|item| item.name.as_str()));
    families
}

/// A value that may be one name or a list of them, as a list that is not empty.
pub fn one_or_more<'a>(entry: &Entry<'a>) -> Option<Vec<Entry<'a>>> {
    match &entry.node.value {
        Value::List(items) if items.is_empty() => entry.refuse("names nothing", "list at least one"),
        Value::List(_) => entry.list("a list of names"),
        _ => Some(vec![entry.clone()]),
    }
}

/// The ascending indices of the items that a name or a list of names refers to. `kind` describes the items in messages,
/// such as "an exit".
pub fn choose<T>(entry: &Entry<'_>, kind: &str, items: &[Item<T>]) -> Option<Vec<usize>> {
    let find = |name: Entry<'_>| {
        let text = name.text()?;
        let found = Some(named(text, items)).filter(|found| !found.is_empty());
        found.or_else(|| name.refuse(format!("is not {kind}"), suggest(text, &names(items))))
    };
    let found: Vec<_> = one_or_more(entry)?.into_iter().map(find).collect();
    let mut indices = found.into_iter().collect::<Option<Vec<_>>>()?.concat();
    indices.sort_unstable();
    indices.dedup();
    Some(indices)
}
