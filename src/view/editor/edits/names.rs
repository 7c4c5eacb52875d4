//! The names of tables, and the keys that refer to them.

use toml::Value;

use crate::scenario::document::{Address, Edit, Step, items, name_of, table};

/// Each key that holds names, with the lists whose tables it may name.
const REFERENCES: [(&[&str], &[&str]); 13] = [
    (&["floor", "floors", "discharge", "order", "concourse"], &["floors"]),
    (&["warns", "when_smoke", "when_clear", "unaffected", "zone"], &["floors", "zones", "rooms"]),
    (&["goal"], &["exits", "trains", "stands"]),
    (&["knows"], &["exits"]),
    (&["close", "open"], &["exits", "doors", "stairs", "lifts", "zones", "rooms"]),
    (&["slow"], &["zones", "rooms"]),
    (&["rooms"], &["rooms"]),
    (&["via"], &["services", "places", "queues", "stands"]),
    (&["serves"], &["services", "gates"]),
    (&["seats"], &["stands"]),
    (&["train"], &["trains"]),
    (&["targets"], &["targets"]),
    (&["profile", "barred_to"], &["profiles"]),
];

fn lists_named_by(key: &str) -> &'static [&'static str] {
    REFERENCES.iter().find(|(keys, _)| keys.contains(&key)).map_or(&[], |(_, lists)| lists)
}

pub fn names_in(tree: &Value, list: &str) -> Vec<String> {
    items(tree.get(list)).iter().enumerate().map(|(index, item)| name_of(item, index)).collect()
}

/// The names that a key could be given.
pub fn choices(tree: &Value, key: &str) -> Vec<String> {
    lists_named_by(key).iter().flat_map(|list| names_in(tree, list)).collect()
}

/// One of the things in a list, such as "exit" for "exits".
pub fn singular(list: &str) -> &str {
    if ["stairs", "gates"].contains(&list) { list } else { list.strip_suffix('s').unwrap_or(list) }
}

/// `stem` and the lowest number that makes a name which is not taken.
pub fn fresh(stem: &str, taken: &[String]) -> String {
    let taken = rustc_hash::FxHashSet::from_iter(taken);
    (1..).map(|number| format!("{stem} {number}")).find(|name| !taken.contains(name)).expect("numbers do not run out")
}

/// The edits that give a table of a top-level list a new name, and make all that refers to it follow.
pub fn rename(tree: &Value, address: &Address, new: &str) -> Result<Vec<Edit>, String> {
    let mut edits = vec![Edit::Set(address.key("name"), new.into())];
    let [Step::Key(list), Step::Index(index)] = &address.0[..] else { return Ok(edits) };
    let names = names_in(tree, list);
    if names[*index] != new && names.iter().any(|name| name == new) {
        return Err(format!("Another {} has this name", singular(list)));
    }
    let floors = names_in(tree, "floors");
    let renamed = |key: &str, name: &str| {
        // The copies of a table have a storey's number or a floor's name after its own.
        let ending = name.strip_prefix(&names[*index])?;
        let is_copy = ending
            .strip_prefix(' ')
            .is_some_and(|rest| rest.parse::<u32>().is_ok() || floors.iter().any(|floor| rest.starts_with(floor)));
        let owners = choices(tree, key).iter().filter(|other| *other == name).count();
        let is_meant = lists_named_by(key).contains(&list.as_str())
            && if ending.is_empty() { owners == 1 } else { is_copy && owners == 0 };
        is_meant.then(|| format!("{new}{ending}"))
    };
    follow(tree, &Address::default(), &renamed, &mut edits);
    Ok(edits)
}

type Renamed<'a> = &'a dyn Fn(&str, &str) -> Option<String>;

/// Looks through a table or a list of tables for keys that hold names.
fn follow(value: &Value, address: &Address, renamed: Renamed<'_>, edits: &mut Vec<Edit>) {
    for (index, item) in items(Some(value)).iter().enumerate().filter(|(_, item)| item.is_table()) {
        follow(item, &address.index(index), renamed, edits);
    }
    // The keys under `where` are the properties of a plan file.
    for (key, inner) in value.as_table().into_iter().flatten().filter(|(key, _)| *key != "where") {
        let is_list_of_tables = address.0.is_empty() && inner.is_array();
        if is_list_of_tables || lists_named_by(key).is_empty() {
            follow(inner, &address.key(key), renamed, edits);
        } else {
            follow_names(inner, address.key(key), &|name| renamed(key, name), edits);
        }
    }
}

/// Renames within a name, a list of names or a table of shares.
fn follow_names(value: &Value, address: Address, renamed: &dyn Fn(&str) -> Option<String>, edits: &mut Vec<Edit>) {
    match value {
        Value::String(name) => edits.extend(renamed(name).map(|name| Edit::Set(address, name.into()))),
        Value::Array(list) => {
            (0..).zip(list).for_each(|(index, item)| follow_names(item, address.index(index), renamed, edits))
        }
        Value::Table(shares) if shares.keys().any(|name| renamed(name).is_some()) => {
            let names = Vec::from_iter(shares.keys().map(|name| renamed(name).unwrap_or(name.clone())));
            edits.push(Edit::Set(address, table(names.iter().map(String::as_str).zip(shares.values().cloned()))));
        }
        _ => {}
    }
}

/// The edits that keep the names of a list's tables when those at `removed` go. A table without a name goes by its
/// number, so what refers to it would otherwise come to mean another.
pub fn pin(tree: &Value, list: &str, removed: &[usize]) -> Vec<Edit> {
    let (first, tables) =
        (removed.iter().min().copied().unwrap_or(usize::MAX), items(tree.get(list)).iter().enumerate());
    let is_referred_to = REFERENCES.iter().any(|(_, lists)| lists.contains(&list));
    let shifted = tables.filter(|(index, item)| {
        is_referred_to && *index > first && item.get("name").is_none() && !removed.contains(index)
    });
    shifted
        .map(|(index, item)| Edit::Set(Address::of(list).index(index).key("name"), name_of(item, index).into()))
        .collect()
}
