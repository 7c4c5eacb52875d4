//! Adding, moving, copying and deleting, as edits of the scenario's values.

pub mod drawing;
pub mod names;
mod openings;

use glam::DVec2;
use rustc_hash::FxHashMap;
use toml::Value;

use self::names::{fresh, names_in, singular};
use self::openings::{centred, refit};
use super::plan::{Element, Plan, Sources, tidy};
use crate::scenario::PLAN_FILE;
use crate::scenario::document::{Address, Document, Edit, Step, as_number, items, name_of, number, table};

/// The rise to a new floor, in m, unless the floors below have another.
const STOREY_M: f64 = 3.0;

/// Edits that add things to a floor, and the addresses that those get.
pub struct Additions<'a> {
    tree: &'a Value,
    plan: &'a Plan,
    pub floor_address: Address,
    /// The floor's name, if tables must say it.
    floor_name: Option<String>,
    pub edits: Vec<Edit>,
    pub added: Vec<Address>,
    /// For each list, how many items are added to it.
    counts: FxHashMap<Address, usize>,
    /// For each top-level list, the names that it has with those items.
    names: FxHashMap<String, Vec<String>>,
}

impl<'a> Additions<'a> {
    pub fn on(tree: &'a Value, plan: &'a Plan, floor: usize) -> Self {
        let own = plan.floors.get(floor);
        Self {
            tree,
            plan,
            floor_address: own.map_or(Address::of("floors").index(0), |floor| floor.address.clone()),
            floor_name: own.filter(|_| plan.floors.len() > 1).map(|floor| floor.name.clone()),
            edits: Vec::new(),
            added: Vec::new(),
            counts: FxHashMap::default(),
            names: FxHashMap::default(),
        }
    }

    /// Sets a key of the floor, which is made if the scenario has none yet.
    pub fn set_on_floor(&mut self, key: &str, value: Value) {
        self.added.push(self.floor_address.clone());
        self.edits.push(match self.plan.floors.is_empty() {
            true => Edit::Push(Address::of("floors"), table([("name", "ground".into()), (key, value)])),
            false => Edit::Set(self.floor_address.key(key), value),
        });
    }

    pub fn push(&mut self, list: Address, value: Value) {
        let count = self.counts.entry(list.clone()).or_default();
        self.added.push(list.index(items(list.find(self.tree)).len() + *count));
        *count += 1;
        self.edits.push(Edit::Push(list, value));
    }

    /// Adds a table to a top-level list, with a name of its own that starts with `stem`, and with its floor,
    /// unless `pairs` give others.
    pub fn table<'b>(&mut self, list: &str, stem: &str, pairs: impl IntoIterator<Item = (&'b str, Value)>) {
        let taken = self.names.entry(list.into()).or_insert_with(|| names_in(self.tree, list));
        let floor = self.floor_name.clone().filter(|_| !matches!(list, "stairs" | "lifts"));
        let heading = [("name", Some(fresh(stem, taken))), ("floor", floor)]
            .into_iter()
            .filter_map(|(key, text)| Some((key, text?.into())));
        let new = table(heading.chain(pairs));
        taken.push(name_of(&new, 0));
        self.push(Address::of(list), new);
    }

    /// Adds a copy, `shift` metres from where the original was, on the floor that lies `rise` floors above its own.
    pub fn copy(&mut self, Copied { element, value }: &Copied, shift: DVec2, rise: isize) {
        let mut value = value.clone();
        // The edits are those that would move the original, and so their addresses start with its own.
        let moved = element.moved(shift);
        for edit in reshape(&table([]), element, &moved) {
            let Edit::Set(address, new) = edit else { continue };
            Address(address.0[element.address.0.len()..].into())
                .find_mut(&mut value)
                .into_iter()
                .for_each(|old| *old = new.clone());
        }
        if element.is_solid() {
            return self.push(self.floor_address.key(element.list), value);
        }
        let floors = moved.floors.iter().filter(|_| moved.opening().is_some());
        let floors = floors.filter_map(|floor| floor.checked_add_signed(rise));
        let wall_m =
            floors.filter_map(|floor| self.plan.masonry(floor).wall_to_cut_m(element, &moved)).reduce(f64::max);
        let wall_m = wall_m.filter(|&wall_m| wall_m > value.get("through_wall").and_then(as_number).unwrap_or(0.0));
        if let Some((keys, wall_m)) = value.as_table_mut().zip(wall_m) {
            keys.insert("through_wall".into(), number(wall_m));
        }
        for end in ["bottom", "top"] {
            let Some(name) = Address::of(end).key("floor").find_mut(&mut value).filter(|_| rise != 0) else { continue };
            let raised = self
                .plan
                .floors_named(name)
                .first()
                .and_then(|floor| self.plan.floors.get(floor.checked_add_signed(rise)?));
            raised.into_iter().for_each(|floor| *name = floor.name.as_str().into());
        }
        // What has been cut comes back as it was, so that all that refers to it still does.
        let taken = self.names.entry(element.list.into()).or_insert_with(|| names_in(self.tree, element.list));
        let is_back = value.get("name").is_some() && !taken.contains(&element.name);
        let stem = element.name.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end();
        let is_kept = |key: &str| match key {
            "name" | "guid" => is_back,
            "floor" => rise == 0,
            _ => true,
        };
        let pairs = value
            .as_table()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), value.clone()))
            .filter(|(key, _)| is_kept(key));
        self.table(element.list, if stem.is_empty() { singular(element.list) } else { stem }, pairs);
    }
}

/// An element with its value, which outlasts changes to the scenario.
pub struct Copied {
    pub element: Element,
    value: Value,
}

impl Copied {
    /// `None` for a floor, which is copied with [`add_floor`].
    pub fn of(tree: &Value, element: &Element) -> Option<Self> {
        let value = element.address.find(tree).filter(|_| element.list != "floors")?;
        Some(Self { element: element.clone(), value: value.clone() })
    }

    /// As it would stand in a scenario: a table, or an item of a floor's list.
    pub fn text(&self) -> String {
        match self.value.as_table().filter(|_| !self.element.is_solid()) {
            Some(table) => {
                let lines = table.iter().map(|(key, value)| format!("{} = {value}\n", toml_edit::Key::new(key)));
                format!("[[{}]]\n{}", self.element.list, String::from_iter(lines))
            }
            None => format!("{},", self.value),
        }
    }
}

/// Gives elements the forms of those in `changed`, with all that this means for the walls.
pub fn replace(tree: &Value, plan: &Plan, changed: &[Element]) -> Vec<Edit> {
    let changed = &centred(plan, changed);
    let own = changed.iter().filter_map(|new| Some(reshape(tree, plan.element(&new.address)?, new)));
    own.flatten().chain(refit(tree, plan, changed)).collect()
}

/// An edit of one key, with all that it means for the walls if the key says where a door or an exit is.
pub fn with_walls(document: &Document, plan: &Plan, edit: Edit) -> Vec<Edit> {
    let is_place = |step: &Step| matches!(step, Step::Key(key) if ["from", "to", "area", "floor"].contains(&&**key));
    let opening = plan.element_around(edit.address()).filter(|old| matches!(old.list, "doors" | "exits"));
    let changed = opening.filter(|_| edit.address().0.iter().any(is_place)).and_then(|old| {
        let edited = document.edited([edit.clone()]).ok()?;
        Plan::read(edited.tree(), &Sources::default()).element(&old.address).cloned()
    });
    [edit].into_iter().chain(refit(document.tree(), plan, changed.as_slice())).collect()
}

/// The edits that give an element the forms of `new`.
fn reshape(tree: &Value, old: &Element, new: &Element) -> Vec<Edit> {
    old.parts.iter().zip(&new.parts).flat_map(|(old, new)| old.edits(&new.form, tree)).collect()
}

/// Deletes values. With a floor goes all that lies on it alone, and the stairs to it.
pub fn delete(tree: &Value, plan: &Plan, addresses: &[Address]) -> Vec<Edit> {
    let is_gone = |floor: &usize| plan.floors.get(*floor).is_some_and(|floor| addresses.contains(&floor.address));
    let with_floors = plan.elements.iter().filter(|element| {
        let left = element.floors.iter().filter(|floor| !is_gone(floor)).count();
        left < element.floors.len() && left < if matches!(element.list, "stairs" | "lifts") { 2 } else { 1 }
    });
    let mut by_list = std::collections::BTreeMap::<Address, Vec<usize>>::new();
    let mut edits = Vec::new();
    for address in
        std::collections::BTreeSet::from_iter(addresses.iter().chain(with_floors.map(|element| &element.address)))
    {
        if let Some((list, Step::Index(index))) = address.split_last() {
            by_list.entry(list).or_default().push(*index);
        }
        edits.push(Edit::Remove(address.clone()));
    }
    for (list, removed) in by_list {
        match &list.0[..] {
            _ if removed.len() == items(list.find(tree)).len() => edits.push(Edit::Remove(list)),
            [Step::Key(key)] => edits.extend(names::pin(tree, key, &removed)),
            _ => {}
        }
    }
    edits
}

/// Like [`delete`], for things that are to be pasted elsewhere. So a door takes its gap along.
pub fn cut(tree: &Value, plan: &Plan, addresses: &[Address]) -> Vec<Edit> {
    let lifted = addresses
        .iter()
        .filter_map(|address| plan.element(address))
        .map(|element| Element { parts: Vec::new(), ..element.clone() });
    let mut edits = refit(tree, plan, &Vec::from_iter(lifted));
    let refilled = Vec::from_iter(edits.iter().map(|edit| edit.address().clone()));
    edits.extend(delete(tree, plan, addresses).into_iter().filter(|edit| !refilled.contains(edit.address())));
    edits
}

/// Adds a floor above the highest, with the outline of the floor `like`. If `is_furnished`, it also gets its walls and
/// all else but its exits, stairs and lifts. Returns the edits and the new floor's name.
pub fn add_floor(tree: &Value, plan: &Plan, like: usize, is_furnished: bool) -> (Vec<Edit>, String) {
    let taken = Vec::from_iter(plan.floors.iter().map(|floor| floor.name.clone()));
    let (name, top_m) = (fresh("level", &taken), plan.floors.last().map_or(0.0, |floor| floor.elevation_m));
    let below_m = plan.floors.iter().rev().map(|floor| floor.elevation_m).find(|&elevation_m| elevation_m < top_m);
    let elevation_m = top_m + below_m.map_or(STOREY_M, |below_m| top_m - below_m);
    let is_taken_over = |key: &str| {
        key == "area"
            || PLAN_FILE.keys.iter().any(|known| known.name == key)
            || (is_furnished && ["obstacles", "voids"].contains(&key))
    };
    let model = plan.floors[like].address.find(tree).and_then(Value::as_table).into_iter().flatten();
    let taken_over = model.filter(|(key, _)| is_taken_over(key)).map(|(key, value)| (key.as_str(), value.clone()));
    let heading = [("name", name.as_str().into()), ("elevation", number(tidy(elevation_m)))];

    let mut new = Additions { floor_name: Some(name.clone()), ..Additions::on(tree, plan, like) };
    new.push(Address::of("floors"), table(heading.into_iter().chain(taken_over)));
    let placed =
        plan.on(like).filter(|element| !element.is_solid() && !matches!(element.list, "floors" | "stairs" | "lifts"));
    for element in placed {
        let Some(original) = Copied::of(tree, element) else { continue };
        if original.value.get("floor").is_none() {
            new.edits.push(Edit::Set(element.address.key("floor"), plan.floors[0].name.as_str().into()));
        }
        if is_furnished && element.list != "exits" {
            new.copy(&original, DVec2::ZERO, (plan.floors.len() - like) as isize);
        }
    }
    (new.edits, name)
}
