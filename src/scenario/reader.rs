//! Typed reading of a scenario's TOML tree. A bad value is noted as a fault and reads as `None`, so that reading goes
//! on.

use std::fmt;

use glam::DVec2;

use super::declared::{Bounds, DefaultValue, Key, Section};
use super::node::{Node, Value};
use crate::error::{Diagnostics, Fault, Place, rounded, suggest};
use crate::limits;

#[cfg(test)]
thread_local! {
/// For tests: each TOML table that has been read, as the name of its `Section` and the keys that were asked for.
pub static ASKED: std::cell::RefCell<Vec<(Option<&'static str>, Vec<String>)>> = const { std::cell::RefCell::new(Vec::new()) };
}

/// Identifies a value in later messages: its file and line, and its key and text.
#[derive(Debug, Clone)]
pub struct Label {
    pub place: Place,
    pub subject: String,
}

impl Label {
    /// For a value whose faults are passed over.
    #[cfg(feature = "view")]
    pub fn blank() -> Self {
        Self { place: Place::whole(""), subject: String::new() }
    }

    /// A fault about the labelled value. `problem` continues a sentence that starts with the label's subject.
    pub fn fault(&self, problem: impl fmt::Display, remedy: impl Into<String>) -> Fault {
        self.place.fault(format!("{} {problem}", self.subject), remedy)
    }
}

/// A scenario's value with its file, line and key, so that later checks can still report a fault there.
#[derive(Debug, Clone)]
pub struct Labelled<T> {
    pub value: T,
    pub label: Label,
}

/// One value of a scenario, before it is read as a number, a text or another type.
#[derive(Clone)]
pub struct Entry<'a> {
    pub node: &'a Node,
    path: String,
    /// The declaration of the value's key. `None` for a model's parameters and for keys that the user names.
    key: Option<&'static Key>,
    /// The keys that the value may have if it is a table.
    section: Option<&'static Section>,
    diagnostics: &'a Diagnostics,
}

impl<'a> Entry<'a> {
    pub fn root(node: &'a Node, section: &'static Section, diagnostics: &'a Diagnostics) -> Self {
        Self { node, path: String::new(), key: None, section: Some(section), diagnostics }
    }

    fn child(&self, name: impl fmt::Display, node: &'a Node) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { node, path: format!("{}{dot}{name}", self.path), ..*self }
    }

    /// An entry for another TOML value, `node`, which is checked and named in messages as if it had this entry's key.
    pub fn standing_for<'b>(&self, node: &'b Node) -> Entry<'b>
    where
        'a: 'b,
    {
        Entry { node, path: self.path.clone(), key: self.key, section: self.section, diagnostics: self.diagnostics }
    }

    /// An entry for `node`, which is read as a table of this section.
    pub fn table_of<'b>(&self, node: &'b Node, section: &'static Section) -> Entry<'b>
    where
        'a: 'b,
    {
        Entry::root(node, section, self.diagnostics)
    }

    pub fn label(&self) -> Label {
        Label { place: self.node.place.clone(), subject: format!("{} = {}", self.path, self.node) }
    }

    pub fn labelled<T>(&self, value: T) -> Labelled<T> {
        Labelled { value, label: self.label() }
    }

    pub fn refuse<T>(&self, problem: impl fmt::Display, remedy: impl Into<String>) -> Option<T> {
        if !self.node.text().is_some_and(|name| self.diagnostics.refused_names.borrow().contains(name)) {
            self.diagnostics.refuse(self.label().fault(problem, remedy));
        }
        None
    }

    /// The range that this value's key is declared with.
    pub fn bounds(&self) -> Bounds {
        self.key.and_then(|key| key.bounds).unwrap_or_else(|| panic!("`{}` is declared with no range", self.path))
    }

    pub fn number(&self) -> Option<f64> {
        self.number_within(self.bounds())
    }

    /// Reads a number within `bounds`, for a key whose range depends on other values.
    pub fn number_within(&self, bounds: Bounds) -> Option<f64> {
        match self.node.number() {
            Some(number) if bounds.contains(number) => Some(number),
            Some(number) if !number.is_nan() => self.refuse("is out of range", format!("give {bounds}")),
            _ if self.node.text().is_some() => {
                self.refuse("is text", format!("give {bounds}, as a number without quotes"))
            }
            _ => self.refuse("is not a number", format!("give {bounds}")),
        }
    }

    /// A whole number in the declared range.
    pub fn whole(&self) -> Option<u32> {
        let Bounds { min, max, .. } = self.bounds();
        if min > 0.0 {
            self.number()?;
        }
        Some(self.whole_within(min as u64, max as u64)? as u32)
    }

    pub fn whole_up_to(&self, max: u64) -> Option<u64> {
        self.whole_within(0, max)
    }

    fn whole_within(&self, min: u64, max: u64) -> Option<u64> {
        let whole = match self.node.value {
            Value::Integer(number) => Some(number),
            Value::Float(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        };
        let problem = if whole.is_some() { "is out of range" } else { "is not a whole number" };
        whole
            .and_then(|whole| u64::try_from(whole).ok())
            .filter(|&whole| (min..=max).contains(&whole))
            .or_else(|| self.refuse(problem, format!("give a whole number from {min} to {max}")))
    }

    pub fn text(&self) -> Option<&'a str> {
        if self.diagnostics.has_stopped() {
            return None;
        }
        self.node.text().or_else(|| self.refuse("is not text", "put it in \"quotes\""))
    }

    pub fn flag(&self) -> Option<bool> {
        match self.node.value {
            Value::Flag(flag) => Some(flag),
            _ => self.refuse("is neither true nor false", "write true or false, without quotes"),
        }
    }

    /// The index of this text among the words that its key is declared with. `kind` describes the words in messages,
    /// such as "a direction".
    pub fn word(&self, kind: &str) -> Option<usize> {
        self.choice(kind, self.key.and_then(|key| key.kind.words()).expect("the key is declared with words"))
    }

    /// The index of this text among `names`. `kind` describes the names in messages, such as "an exit".
    pub fn choice(&self, kind: &str, names: &[impl AsRef<str>]) -> Option<usize> {
        let text = self.text()?;
        let index = names.iter().position(|name| name.as_ref() == text);
        index.or_else(|| self.refuse(format!("is not {kind}"), suggest(text, names)))
    }

    /// A list of coordinates with one of the given lengths. `form` shows how to write it.
    pub fn coordinates(&self, lengths: &[usize], form: &str) -> Option<Vec<f64>> {
        let numbers: Option<Vec<f64>> = match &self.node.value {
            Value::List(items) if lengths.contains(&items.len()) => items.iter().map(Node::number).collect(),
            _ => None,
        };
        match numbers {
            Some(numbers) if numbers.iter().all(|number| number.abs() <= limits::COORDINATE) => Some(numbers),
            Some(_) => self.refuse(
                "holds a number that is no coordinate",
                format!("give finite numbers up to {}", limits::COORDINATE),
            ),
            None => self.refuse("has the wrong form", format!("write {form}")),
        }
    }

    /// A point in the plan. A third coordinate is a height, and is ignored.
    pub fn point(&self) -> Option<DVec2> {
        self.coordinates(&[2, 3], "a point as [x, y]").map(|numbers| DVec2::from_slice(&numbers))
    }

    /// The items of a list, which messages call by their `name` or else by their number. `form` shows how to write the
    /// list, for the fault if the value is no list.
    pub fn list(&self, form: &str) -> Option<Vec<Self>> {
        let Value::List(items) = &self.node.value else {
            return self.refuse("is not a list", format!("write {form}"));
        };
        let entry = |(number, item): (u32, &'a Node)| match item.get("name").and_then(Node::text) {
            Some(name) => self.child(name, item),
            None => self.child(number, item),
        };
        Some((1..).zip(items).map(entry).collect())
    }

    /// The keys and values of a table whose keys are the user's own. `None` if this is no table.
    pub fn pairs(&self) -> Option<Vec<(&'a str, Self)>> {
        let Value::Table(entries) = &self.node.value else { return None };
        Some(entries.iter().map(|(key, node)| (key.as_str(), self.child(key, node))).collect())
    }

    /// Reads a table of `names` with shares. Returns each name's index with its share, scaled so that all add up to 1.
    /// Shares of 0 are left out.
    pub fn shares(&self, kind: &str, names: &[&str], example: &str) -> Option<Vec<(usize, f64)>> {
        let pairs = self
            .pairs()
            .or_else(|| self.refuse(format!("is not {kind}"), format!("give a name, or shares as {example}")))?;
        let noun = kind.split_once(' ').map_or(kind, |(_, noun)| noun);
        let share = |(name, share): (&str, Entry<'_>)| {
            let index = names.iter().position(|known| *known == name);
            let index = index.or_else(|| share.refuse(format!("names no {noun}"), suggest(name, names)));
            index.zip(share.number_within(Bounds::new(0.0, 100.0, "")))
        };
        let shares: Vec<_> = pairs.into_iter().map(share).collect();
        let shares: Vec<_> = shares.into_iter().collect::<Option<_>>()?;
        let total = self.check_total(shares.iter().map(|(_, share)| share).sum(), example)?;
        Some(
            shares.into_iter().filter(|&(_, share)| share > 0.0).map(|(index, share)| (index, share / total)).collect(),
        )
    }

    /// Returns `total`, the sum of this value's shares, if it is about 1 or 100. Otherwise it notes a fault.
    pub fn check_total(&self, total: f64, example: &str) -> Option<f64> {
        // The total may be about 1 % off, since thirds may be typed as 0.33.
        if [1.0, 100.0].iter().all(|whole| (total / whole - 1.0).abs() > 0.011) {
            let problem = format!("has shares that add up to {}", rounded(total));
            return self.refuse(problem, format!("make them add up to 1 or to 100, as in {example}"));
        }
        Some(total)
    }

    /// Reads a table, then refuses every key that `read` did not ask for.
    pub fn table<T>(&self, read: impl FnOnce(&mut Table<'a>) -> Option<T>) -> Option<T> {
        if self.diagnostics.has_stopped() {
            return None;
        }
        let Value::Table(entries) = &self.node.value else {
            return self.refuse("is not a table", "write its keys as { key = value, ... }");
        };
        let declared = self.section.into_iter().flat_map(Section::all_keys).collect();
        let mut table = Table { entry: self.clone(), declared, known: Vec::new(), is_skipped: false };
        let value = read(&mut table);
        #[cfg(test)]
        ASKED.with_borrow_mut(|asked| asked.push((self.section.map(|section| section.name), table.known.clone())));
        for (key, node) in entries.iter().filter(|(key, _)| !table.is_skipped && !table.known.contains(key)) {
            let path = self.child(key, node).path;
            self.diagnostics.refuse(node.place.fault(format!("unknown key `{path}`"), suggest(key, &table.known)));
        }
        value
    }
}

/// A TOML table that is being read. Ask for every key before returning early, since keys that were not asked for are
/// refused as unknown.
pub struct Table<'a> {
    entry: Entry<'a>,
    declared: Vec<&'static Key>,
    /// The keys that have been asked for.
    known: Vec<String>,
    is_skipped: bool,
}

impl<'a> Table<'a> {
    pub fn get(&mut self, key: &str) -> Option<Entry<'a>> {
        if !self.known.iter().any(|known| known == key) {
            self.known.push(key.into());
        }
        let declared = self.declaration(key);
        let section = declared.and_then(|key| key.kind.section());
        self.entry.node.get(key).map(|node| Entry { key: declared, section, ..self.entry.child(key, node) })
    }

    /// Declares keys for this table beyond those in its `Section`, such as a feature's keys.
    pub fn declare(&mut self, keys: &'static [Key]) {
        self.declared.extend(keys);
    }

    fn declaration(&self, name: &str) -> Option<&'static Key> {
        self.declared.iter().copied().find(|key| key.name == name)
    }

    /// The key's number, or else its declared default.
    pub fn number(&mut self, key: &str) -> f64 {
        self.given_number(key).unwrap_or_else(|| self.default_number(key))
    }

    pub fn given_number(&mut self, key: &str) -> Option<f64> {
        self.get(key)?.number()
    }

    /// Reads a key's number within `bounds`, for a key whose range depends on other values, or that belongs to a model.
    pub fn number_within(&mut self, key: &str, bounds: Bounds) -> Option<f64> {
        self.get(key)?.number_within(bounds)
    }

    /// The key's whole number, or else its declared default.
    pub fn whole(&mut self, key: &str) -> u32 {
        self.given_whole(key).unwrap_or_else(|| self.default_number(key) as u32)
    }

    pub fn given_whole(&mut self, key: &str) -> Option<u32> {
        self.get(key)?.whole()
    }

    pub fn default_number(&self, key: &str) -> f64 {
        match self.declaration(key).and_then(|key| key.default) {
            Some(DefaultValue::Number(default)) => default,
            _ => panic!("`{key}` is declared with no default number"),
        }
    }

    /// The key's flag, or else its declared default.
    pub fn flag(&mut self, key: &str) -> bool {
        match self.declaration(key).and_then(|key| key.default) {
            Some(DefaultValue::Flag(default)) => self.given_flag(key).unwrap_or(default),
            _ => panic!("`{key}` is declared with no default flag"),
        }
    }

    pub fn given_flag(&mut self, key: &str) -> Option<bool> {
        self.get(key)?.flag()
    }

    /// Gives up on a table after a fault, so that the keys that were not yet read are not refused as unknown.
    pub fn skip_rest<T>(&mut self) -> Option<T> {
        self.is_skipped = true;
        None
    }

    pub fn require(&mut self, key: &'static str, example: &str) -> Option<Entry<'a>> {
        self.get(key).or_else(|| self.refuse(format!("has no `{key}`"), format!("add one, such as {key} = {example}")))
    }

    /// The name and the value of whichever of `keys` the table has. Having none of them, or several, is a fault.
    pub fn one_of(&mut self, keys: &[&'static str]) -> Option<(&'static str, Entry<'a>)> {
        let mut given: Vec<_> = keys.iter().filter_map(|&key| Some((key, self.get(key)?))).collect();
        let remedy = format!("give exactly one of: {}", keys.join(", "));
        match given.as_slice() {
            [_] => given.pop(),
            [] => self.refuse(format!("has no `{}`", keys[0]), remedy),
            [(a, _), (b, _), ..] => self.refuse(format!("has both `{a}` and `{b}`"), remedy),
        }
    }

    pub fn label(&self) -> Label {
        let subject = if self.entry.path.is_empty() { "the scenario" } else { &self.entry.path };
        Label { place: self.entry.node.place.clone(), subject: subject.into() }
    }

    pub fn refuse<T>(&self, problem: impl fmt::Display, remedy: impl Into<String>) -> Option<T> {
        self.note(self.label().fault(problem, remedy));
        None
    }

    /// Notes that the table with this name has been refused, so that references to it are not refused too.
    pub fn note_refused(&self, name: &str) {
        let diagnostics = self.entry.diagnostics;
        diagnostics.refused_names.borrow_mut().extend(diagnostics.has_faults().then(|| name.to_string()));
    }

    pub fn note(&self, fault: Fault) {
        self.entry.diagnostics.refuse(fault);
    }

    /// Notes a fault and stops all further reading, for a table that exceeds a size limit.
    pub fn refuse_and_stop(&self, problem: impl fmt::Display, remedy: impl Into<String>) {
        self.refuse::<()>(problem, remedy);
        self.entry.diagnostics.stop();
    }
}
