//! A scenario's text, changed value by value. Every byte that an edit does not concern stays as it is.

mod address;
mod merge;
mod splice;
#[cfg(test)]
mod tests;

use toml::Value;

pub use self::address::{Address, Step, name_of};
pub use self::merge::{Merged, merge};
use self::splice::{Source, Splices};
use super::Node;
use crate::error::{Place, Result};

#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Gives a key a value, and makes the tables that lead to it.
    Set(Address, Value),
    /// Adds an item to the end of a list, and makes the list if there is none.
    Push(Address, Value),
    Remove(Address),
}

/// Valid TOML, whose values need not be valid for a scenario.
#[derive(Debug, Clone)]
pub struct Document {
    place: Place,
    /// The text, with the position of each value in it.
    spans: toml_edit::Document<String>,
    tree: Value,
}

impl Document {
    pub fn parse(text: String, place: &Place) -> Result<Self> {
        let tree = Node::parse(&text, place)?.to_toml();
        let spans = toml_edit::Document::parse(text)
            .map_err(|cause| place.fault(cause.message(), "mend it in a text editor"))?;
        Ok(Self { place: place.clone(), spans, tree })
    }

    pub fn text(&self) -> &str {
        self.spans.raw()
    }

    pub fn tree(&self) -> &Value {
        &self.tree
    }

    /// The document after some edits. All their addresses are those from before the first edit.
    pub fn edited(&self, edits: impl IntoIterator<Item = Edit>) -> Result<Self> {
        let (mut removals, others): (Vec<_>, Vec<_>) =
            edits.into_iter().partition(|edit| matches!(edit, Edit::Remove(_)));
        // Removing from the back leaves the addresses of the other removals as they are.
        removals.sort_by(|a, b| b.address().cmp(a.address()));
        removals.dedup();
        let all = Vec::from_iter(removals.iter().map(|edit| edit.address().clone()));
        let is_removed = |address: &Address| all.binary_search_by(|other| address.cmp(other)).is_ok();
        removals.retain(|edit| {
            !(1..edit.address().0.len()).any(|end| is_removed(&Address(edit.address().0[..end].into())))
        });
        self.clone().spliced(&others)?.spliced(&removals)
    }

    /// Makes edits in their order. Those that do not affect each other share one parse, or a thousand edits of a large
    /// file would take a minute.
    fn spliced(mut self, edits: &[Edit]) -> Result<Self> {
        let mut pending = Vec::new();
        for run in edits.chunk_by(|a, b| matches!((a, b), (Edit::Push(a, _), Edit::Push(b, _)) if a == b)) {
            if let Edit::Set(address, _) = &run[0]
                && self.source().is_spread_out(address)
            {
                self = self.with(std::mem::take(&mut pending))?.spliced(&[Edit::Remove(address.clone())])?;
            }
            match self.splices(run)? {
                Splices::Apart(splices) => pending.extend(splices),
                Splices::Alone(_) => {
                    self = self.with(std::mem::take(&mut pending))?;
                    let (Splices::Apart(splices) | Splices::Alone(splices)) = self.splices(run)?;
                    self = self.with(splices)?;
                }
            }
        }
        self.with(pending)
    }

    fn splices(&self, run: &[Edit]) -> Result<Splices> {
        self.source().splices(run).ok_or_else(|| {
            let problem = format!("`{}` has another form than is usual", run[0].address().spelled(&self.tree));
            self.place.fault(problem, "mend it in a text editor").into()
        })
    }

    fn with(self, mut splices: Vec<splice::Splice>) -> Result<Self> {
        if splices.is_empty() {
            return Ok(self);
        }
        // A key that is added to a table goes before a table that is added after it.
        splices.sort_by_key(|(range, new)| (range.start, new.starts_with("\n\n")));
        let (old, mut text, mut done) = (self.text(), String::new(), 0);
        let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        for (range, new) in splices {
            text += &old[done..range.start.max(done)];
            text += &new.replace("\r\n", "\n").replace('\n', line_end);
            done = done.max(range.end);
        }
        Self::parse(text + &old[done..], &self.place)
    }

    fn source(&self) -> Source<'_> {
        Source { text: self.text(), root: self.spans.as_item(), tree: &self.tree }
    }
}

impl Edit {
    pub fn address(&self) -> &Address {
        let (Self::Set(address, _) | Self::Push(address, _) | Self::Remove(address)) = self;
        address
    }
}

/// A number as a person would write it, without a point if it is whole.
pub fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { Value::Integer(value as i64) } else { Value::Float(value) }
}

pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

pub fn table<'a>(pairs: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::Table(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

/// The items of a value that is a list, and none if it is missing or something else.
pub fn items(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}
