//! Brings a scenario up to date with a revised model or drawing, and keeps what the user has changed.
//!
//! Three versions are compared, key by key and by each table's `guid`: the earlier import, the user's file, and the new
//! import. Where the user and the model have both changed a key, the user's value stays.

use std::path::Path;

use rstar::primitives::GeomWithData;
use rustc_hash::{FxHashMap, FxHashSet};
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table};

use crate::error::{Fault, Place, Result};
use crate::import::layout::place_of;
use crate::scenario::Node;
use crate::text;

/// A part that is told by its place is still the same if it has moved by up to this, in m.
const MOVED_M: f64 = 1.5;
/// Each list that an import writes, with the word for one of its tables.
const LISTS: [(&str, &str); 9] = [
    ("floors", "floor"),
    ("exits", "exit"),
    ("stairs", "stairs"),
    ("lifts", "lift"),
    ("rooms", "room"),
    ("doors", "door"),
    ("places", "place"),
    ("zones", "zone"),
    ("crowds", "crowd"),
];

/// The list that a new import's table belongs in, its GUID, and its name.
pub type Named<'a> = (&'static str, &'a str, &'a mut String);

pub struct Revision {
    place: Place,
    /// The user's file.
    pub text: String,
    edited: DocumentMut,
    imported: DocumentMut,
}

fn parse(path: &Path) -> Result<(String, DocumentMut)> {
    let place = Place::whole(path.display());
    let text = text::read(path, &place)?;
    // The scenario's own parser has the better messages.
    Node::parse(&text, &place)?;
    let mut document: DocumentMut = text.parse().map_err(|cause| place.fault(format!("{cause}"), "mend it"))?;
    for (list, _) in LISTS {
        if let Some(item) = document.get_mut(list).filter(|item| item.is_array()) {
            *item = std::mem::take(item).into_array_of_tables().map_or_else(|item| item, Item::ArrayOfTables);
        }
    }
    Ok((text, document))
}

fn tables<'a>(document: &'a DocumentMut, list: &str) -> impl Iterator<Item = &'a Table> + use<'a> {
    document.get(list).and_then(Item::as_array_of_tables).into_iter().flat_map(ArrayOfTables::iter)
}

fn word<'a>(table: &'a Table, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

/// What a table is known by: its GUID, or else its name.
fn identity(table: &Table) -> Option<&str> {
    word(table, "guid").or(word(table, "name"))
}

/// The first table of a list that has each identity.
fn by_guid<'a>(document: &'a DocumentMut, list: &str) -> FxHashMap<&'a str, &'a Table> {
    let found = Vec::from_iter(tables(document, list).filter_map(|table| Some((identity(table)?, table))));
    found.into_iter().rev().collect()
}

/// A key's value, whatever its layout and comments, and with whole numbers as fractions.
fn value(table: &Table, key: &str) -> Option<toml::Value> {
    fn plain(value: toml::Value) -> toml::Value {
        match value {
            toml::Value::Integer(whole) => (whole as f64).into(),
            toml::Value::Array(items) => Vec::from_iter(items.into_iter().map(plain)).into(),
            toml::Value::Table(keys) => {
                toml::Table::from_iter(keys.into_iter().map(|(key, value)| (key, plain(value)))).into()
            }
            other => other,
        }
    }
    let bare = table.get(key)?.clone().into_value().ok()?.decorated("", "");
    bare.to_string().parse().ok().map(plain)
}

/// Whether a table has the values that it had, and no further comment.
fn is_unchanged(table: &Table, from: &Table) -> bool {
    let marks = |table: &Table| {
        let above = table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default();
        above.matches('#').count() + table.to_string().matches('#').count()
    };
    table.len() == from.len()
        && table.iter().all(|(key, _)| value(table, key) == value(from, key))
        && marks(table) <= marks(from)
}

impl Revision {
    pub fn open(scenario: &Path, as_imported: &Path) -> Result<Self> {
        let (text, edited) = parse(scenario)?;
        Ok(Self { place: Place::whole(scenario.display()), text, edited, imported: parse(as_imported)?.1 })
    }

    /// By each floor's GUID, the stem of the name of its plan file.
    pub fn stems(&self) -> FxHashMap<&str, String> {
        let stem = |floor| Some(Path::new(word(floor, "file")?).file_stem()?.to_string_lossy().into());
        tables(&self.imported, "floors")
            .filter(|floor| word(floor, "file").is_some_and(|file| file.ends_with(".wkt")))
            .filter_map(|floor| word(floor, "guid").zip(stem(floor)))
            .collect()
    }

    /// Gives each table that is told by its place the GUID of the nearest new one, if that is not far.
    fn follow_moves(&mut self, list: &str, now: &[&str]) {
        let before = FxHashSet::from_iter(tables(&self.imported, list).filter_map(|table| word(table, "guid")));
        let stayed = FxHashSet::from_iter(now.iter().copied().filter(|guid| before.contains(guid)));
        let entry = |guid| place_of(guid).map(|(floor, spot)| GeomWithData::new(spot.to_array(), (floor, guid)));
        let new = rstar::RTree::bulk_load(
            now.iter().copied().filter(|guid| !stayed.contains(guid)).filter_map(entry).collect(),
        );
        let mut pairs = Vec::new();
        for (old, (floor, spot)) in before.difference(&stayed).filter_map(|&old| Some((old, place_of(old)?))) {
            let near = new.locate_within_distance(spot.to_array(), MOVED_M * MOVED_M).filter(|new| new.data.0 == floor);
            pairs.extend(near.map(|new| (spot.distance((*new.geom()).into()), old, new.data.1)));
        }
        pairs.sort_by(|a, b| a.partial_cmp(b).expect("places are finite"));
        let (mut moves, mut taken) = (FxHashMap::<String, &str>::default(), FxHashSet::default());
        for (_, old, new) in pairs {
            if !moves.contains_key(old) && taken.insert(new) {
                moves.insert(old.into(), new);
            }
        }
        let lists =
            [&mut self.imported, &mut self.edited].map(|document| document.get_mut(list)?.as_array_of_tables_mut());
        for table in lists.into_iter().flatten().flat_map(ArrayOfTables::iter_mut) {
            if let Some(&new) = word(table, "guid").and_then(|old| moves.get(old)) {
                table["guid"] = toml_edit::value(new);
            }
        }
    }

    /// Gives new tables the names that they have in the scenario, so that whatever refers to them still does. Returns
    /// whether the scenario has any of them.
    pub fn keep_names<'a>(&mut self, named: impl Iterator<Item = Named<'a>>) -> bool {
        let (mut named, mut has_match) = (Vec::from_iter(named), false);
        for (list, _) in LISTS {
            let own = Vec::from_iter(named.extract_if(.., |one| one.0 == list));
            self.follow_moves(list, &Vec::from_iter(own.iter().map(|one| one.1)));
            let both = || tables(&self.imported, list).chain(tables(&self.edited, list));
            let known = FxHashMap::from_iter(both().filter_map(|table| word(table, "guid").zip(word(table, "name"))));
            let mut taken = FxHashSet::from_iter(both().filter_map(|table| word(table, "name")).map(String::from));
            for (_, guid, name) in own {
                has_match |= known.contains_key(guid);
                let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
                let other =
                    |count| if stem.len() == 1 { format!("{stem}{count}") } else { format!("{name} ({count})") };
                let free = || [name.clone()].into_iter().chain((2..).map(other)).find(|name| !taken.contains(name));
                *name = known.get(guid).map(|&name| name.into()).or_else(free).unwrap_or_default();
                taken.insert(name.clone());
            }
        }
        has_match
    }

    /// The fault of a scenario that shares nothing with the new import.
    pub fn stranger(&self) -> Fault {
        self.place.fault("this scenario is of another model: they share no GUID", "choose another name with --to")
    }

    /// Replaces the earlier import's warnings by the new one's, without those that the user has deleted.
    fn merge_warnings(&self, merged: &mut DocumentMut, drafted: &DocumentMut) {
        let texts = |document: &DocumentMut| {
            let items = document.get("warnings").and_then(Item::as_array).into_iter().flatten();
            Vec::from_iter(items.filter_map(|item| item.as_str().map(String::from)))
        };
        let [before, edited, now] = [&self.imported, &self.edited, drafted].map(texts);
        let own = edited.iter().filter(|text| !before.contains(text));
        let all = Vec::from_iter(now.iter().filter(|text| !before.contains(text) || edited.contains(text)).chain(own));
        if all.is_empty() {
            merged.remove("warnings");
        } else if !all.iter().copied().eq(&edited) {
            let lines = all.into_iter().map(|text| toml_edit::Value::from(text).decorated("\n    ", ""));
            let mut list = toml_edit::Array::from_iter(lines);
            list.set_trailing("\n");
            merged["warnings"] = toml_edit::value(list);
        }
    }

    /// The user's scenario with the changes from the earlier import to `drafted`. Each is added to `changes`.
    pub fn merged(&self, drafted: &str, changes: &mut Vec<String>) -> String {
        let (mut merged, drafted) = (self.edited.clone(), drafted.parse::<DocumentMut>().expect("a draft is TOML"));
        for (list, kind) in LISTS {
            let [before, edited, now] =
                [&self.imported, &self.edited, &drafted].map(|document| by_guid(document, list));
            let (mut kept, mut seen) = (ArrayOfTables::new(), FxHashSet::default());
            let title = |table: &Table| format!("{kind} {:?}", word(table, "name").unwrap_or_default());
            for own in tables(&self.edited, list) {
                // A later table with the same GUID is the user's copy.
                let guid = identity(own).filter(|&guid| seen.insert(guid)).unwrap_or_default();
                match (before.get(guid), now.get(guid)) {
                    (Some(before), Some(now)) => kept.push(merge(own, before, now, &title(own), changes)),
                    (Some(before), None) if is_unchanged(own, before) => {
                        changes.push(format!("{} is gone", title(own)))
                    }
                    (Some(_), None) => {
                        changes.push(format!("{} is gone from the model, but kept, as you have edited it", title(own)));
                        kept.push(own.clone());
                    }
                    (None, _) => kept.push(own.clone()),
                }
            }
            let is_new = |table: &&Table| {
                identity(table).is_some_and(|guid| !before.contains_key(guid) && !edited.contains_key(guid))
            };
            for new in tables(&drafted, list).filter(is_new) {
                changes.push(format!("{} is new", title(new)));
                let mut new = new.clone();
                new.set_position(None);
                new.decor_mut().set_prefix("\n");
                // A door that has become an exit, or the other way round, stays as the user has set it.
                let mut gates = tables(&self.edited, "doors").chain(tables(&self.edited, "exits"));
                if let Some(old) =
                    gates.find(|old| word(old, "guid").is_some_and(|guid| Some(guid) == word(&new, "guid")))
                {
                    new.extend(
                        ["open", "max_flow", "closes_after"]
                            .into_iter()
                            .filter_map(|key| Some((key, old.get(key)?.clone()))),
                    );
                }
                kept.push(new);
            }
            if kept.is_empty() { drop(merged.remove(list)) } else { merged[list] = Item::ArrayOfTables(kept) }
        }
        self.merge_warnings(&mut merged, &drafted);
        merged.to_string()
    }
}

/// The user's table `own`, with what has changed from `before` to `now`.
fn merge(own: &Table, before: &Table, now: &Table, title: &str, changes: &mut Vec<String>) -> Table {
    let (mut merged, mut changed) = (own.clone(), Vec::new());
    let keys = now.iter().chain(before.iter().filter(|(key, _)| !now.contains_key(key)));
    for (key, _) in keys.filter(|(key, _)| value(now, key) != value(before, key) && value(now, key) != value(own, key))
    {
        if value(own, key) != value(before, key) {
            changes.push(format!("{title} has another `{key}` in the model, but yours is kept"));
            continue;
        }
        changed.push(format!("`{key}`"));
        match now.get(key).and_then(Item::as_value) {
            Some(new) => {
                let mut new = new.clone();
                *new.decor_mut() =
                    own.get(key).and_then(Item::as_value).map(|old| old.decor().clone()).unwrap_or_default();
                merged[key] = new.into();
            }
            None => drop(merged.remove(key)),
        }
    }
    changes.extend((!changed.is_empty()).then(|| format!("{title} has changed its {}", changed.join(" and "))));
    merged
}
