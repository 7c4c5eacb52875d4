//! Turns an edit into replacements of bytes, in the style that the text has at that place.
//!
//! `toml_edit` finds the values. Its own writer is not used, since it changes line ends and regroups dotted keys.

use std::ops::Range;

use toml::Value;
use toml_edit::{Item, Key, Table};

use super::{Address, Edit, Step, table};

/// A list that would make its line longer than this, in bytes, goes on in the next line.
const LONGEST_LINE: usize = 110;
const INDENT: &str = "    ";

/// A range of bytes, and the text that takes its place.
pub type Splice = (Range<usize>, String);

pub enum Splices {
    /// They are right whatever other edits are made at the same time.
    Apart(Vec<Splice>),
    /// They add or remove a comma, or make a table or a list, which the next edit must see.
    Alone(Vec<Splice>),
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    pub root: &'a Item,
    pub tree: &'a Value,
}

/// Whether a table has a line of its own, such as `[model]` or `[[exits]]`.
fn has_header(table: &Table) -> bool {
    !table.is_dotted() && !table.is_implicit()
}

fn is_dotted(item: &Item) -> bool {
    item.as_table_like().is_some_and(|table| table.is_dotted())
}

/// The end of a table's last line of `key = value`, without its comment.
fn last_value(table: &Table) -> Option<usize> {
    table.get_values().iter().filter_map(|(_, value)| Some(value.span()?.end)).max()
}

/// The end of all that belongs to an item, including the tables within it.
fn end_of(item: &Item) -> usize {
    let of_table =
        |table: &Table| table.iter().map(|(_, inner)| end_of(inner)).chain(table.span().map(|span| span.end)).max();
    match item {
        Item::Table(table) => of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().filter_map(of_table).max(),
        _ => item.span().map(|span| span.end),
    }
    .unwrap_or(0)
}

/// A value as it stands after `key = ` on a line of its own. A long list of areas gets a line for each.
fn spelled(value: &Value, is_growing: bool) -> String {
    let short = value.to_string();
    match value.as_array().filter(|items| items.iter().all(|item| super::as_number(item).is_none())) {
        Some(items) if is_growing || short.len() > LONGEST_LINE => {
            format!("[\n{}]", String::from_iter(items.iter().map(|item| format!("{INDENT}{item},\n"))))
        }
        _ => short,
    }
}

impl<'a> Source<'a> {
    fn item(self, address: &Address) -> Option<&'a Item> {
        address.0.iter().try_fold(self.root, |item, step| match step {
            Step::Key(key) => item.get(key),
            Step::Index(index) => item.get(index),
        })
    }

    /// Whether a value is there, but is written as tables or dotted keys, and so not in one piece.
    pub fn is_spread_out(self, address: &Address) -> bool {
        self.item(address).is_some_and(|item| !item.is_value() || is_dotted(item))
    }

    /// `run` is one edit, or several that add to one list. `None` if the address leads through something that is no
    /// table or list.
    pub fn splices(self, run: &[Edit]) -> Option<Splices> {
        let pushed = Vec::from_iter(
            run.iter().filter_map(|edit| if let Edit::Push(_, item) = edit { Some(item.clone()) } else { None }),
        );
        match (&run[0], self.item(run[0].address())) {
            (Edit::Set(_, value), Some(item)) => Some(Splices::Apart(vec![(item.span()?, spelled(value, false))])),
            (Edit::Set(address, value), None) => self.insert(address, value, false),
            (Edit::Push(address, _), Some(list @ Item::ArrayOfTables(_))) => {
                Some(Splices::Apart(vec![self.new_tables(end_of(list), address, &pushed)?]))
            }
            (Edit::Push(..), Some(list)) => {
                let entries = Vec::from_iter(pushed.iter().map(Value::to_string));
                Some(Splices::Alone(vec![self.append(list.as_array().and(Some(list))?, &entries)?]))
            }
            (Edit::Push(address, _), None) if address.0.len() == 1 && pushed.iter().all(Value::is_table) => {
                Some(Splices::Alone(vec![self.new_tables(self.text.trim_end().len(), address, &pushed)?]))
            }
            (Edit::Push(address, _), None) => self.insert(address, &pushed.into(), true),
            (Edit::Remove(address), Some(item)) => self.remove(address, item),
            (Edit::Remove(_), None) => Some(Splices::Apart(Vec::new())),
        }
    }

    fn insert(self, address: &Address, value: &Value, is_growing: bool) -> Option<Splices> {
        let (parent, Step::Key(key)) = address.split_last()? else { return None };
        if self.item(&parent).is_none() {
            let (Splices::Apart(splices) | Splices::Alone(splices)) =
                self.insert(&parent, &table([(key.as_str(), value.clone())]), false)?;
            return Some(Splices::Alone(splices));
        }
        let (holder, depth) = self.holder(address)?;
        let keys = Vec::from_iter(address.0[depth..].iter().map(|step| Key::new(step.to_string()).to_string()));
        let pair = format!("{} = {}", keys.join("."), spelled(value, is_growing));
        let Item::Table(table) = holder else {
            return Some(Splices::Alone(vec![self.append(holder.as_inline_table().and(Some(holder))?, &[pair])?]));
        };
        let after = last_value(table).or(table.span().map(|header| header.end).filter(|_| depth > 0));
        Some(match after.map(|after| self.line_end(after)) {
            Some(end) if !is_growing => Splices::Apart(vec![(end..end, format!("\n{pair}"))]),
            Some(end) => Splices::Alone(vec![(end..end, format!("\n{pair}"))]),
            None => Splices::Alone(vec![self.first_pair(&pair)]),
        })
    }

    /// The innermost table or list round an address that has brackets or a header of its own, and its address's length.
    fn holder(self, address: &Address) -> Option<(&'a Item, usize)> {
        (0..address.0.len()).rev().find_map(|depth| {
            let item = self.item(&Address(address.0[..depth].into()))?;
            (depth == 0 || item.as_table().map_or(!is_dotted(item), has_header)).then_some((item, depth))
        })
    }

    /// Adds the first key of the top level, below the comments that head the file.
    fn first_pair(self, pair: &str) -> Splice {
        let comments = self.text.split_inclusive('\n').take_while(|line| line.starts_with('#') && line.ends_with('\n'));
        let start = comments.map(str::len).sum();
        let is_apart = self.text[start..].lines().next().is_none_or(|line| line.trim().is_empty());
        (start..start, format!("{pair}\n{}", if is_apart { "" } else { "\n" }))
    }

    /// Tables of a list, each with its header, after the line that holds the offset `after`.
    fn new_tables(self, after: usize, list: &Address, tables: &[Value]) -> Option<Splice> {
        let keys =
            list.0.iter().filter(|step| matches!(step, Step::Key(_))).map(|key| Key::new(key.to_string()).to_string());
        let header = format!("[[{}]]", Vec::from_iter(keys).join("."));
        let pair = |(key, value): (&String, &Value)| format!("\n{} = {}", Key::new(key), spelled(value, false));
        let table = |table: &Value| Some(header.clone() + &String::from_iter(table.as_table()?.iter().map(pair)));
        let (text, end) = (tables.iter().map(table).collect::<Option<Vec<_>>>()?.join("\n\n"), self.line_end(after));
        Some((end..end, if after == 0 { text + "\n" } else { format!("\n\n{text}") }))
    }

    /// The entries between a pair of brackets or braces, each from its key or its start to its end.
    fn entries(self, holder: &Item) -> Option<Vec<Range<usize>>> {
        let values = match holder.as_value()? {
            toml_edit::Value::Array(list) => Vec::from_iter(list.iter()),
            other => other.as_inline_table()?.get_values().into_iter().map(|(_, value)| value).collect(),
        };
        let mut ends = Vec::from_iter(values.iter().filter_map(|value| Some(value.span()?.end)));
        ends.sort_unstable();
        let marks = std::iter::once(holder.span()?.start).chain(ends.iter().map(|&end| self.next_word(end)));
        Some(marks.zip(&ends).map(|(mark, &end)| self.next_word(mark + 1)..end).collect())
    }

    fn append(self, holder: &Item, new: &[String]) -> Option<Splice> {
        let (span, entries) = (holder.span()?, self.entries(holder)?);
        let Some(last) = entries.last() else {
            let padding = if holder.is_inline_table() { " " } else { "" };
            return Some((
                span.start + 1..span.start + 1,
                format!("{padding}{}{padding}", new.join(&format!(",\n{INDENT}"))),
            ));
        };
        let (start, end) = (self.line_start(last.start), self.line_end(last.end));
        let rest = &self.text[last.end..end];
        let has_comma = self.text[self.next_word(last.end)..].starts_with(',');
        if start > span.start && end < span.end && has_comma == rest.trim_start().starts_with(',') {
            let line = &self.text[start..end];
            let indent = &line[..line.len() - line.trim_start().len()];
            let [before, after] = if has_comma { ["", ","] } else { [",", ""] };
            return Some((
                last.end..end,
                format!("{before}{rest}\n{indent}{}{after}", new.join(&format!(",\n{indent}"))),
            ));
        }
        let entry = new.join(", ");
        let is_full = holder.is_array() && last.end - start + entry.len() > LONGEST_LINE;
        Some((
            last.end..last.end,
            if is_full {
                String::from_iter(new.iter().map(|entry| format!(",\n{INDENT}{entry}")))
            } else {
                format!(", {entry}")
            },
        ))
    }

    fn remove(self, address: &Address, item: &Item) -> Option<Splices> {
        let (holder, depth) = self.holder(address)?;
        if !holder.is_value() {
            let mut lines = Vec::new();
            self.lines_of(item, &mut lines);
            return Some(Splices::Apart(lines.into_iter().map(|range| (range, String::new())).collect()));
        }
        if is_dotted(item) {
            // Its keys may be anywhere between the braces, so all that is there is written again.
            let mut value = Address(address.0[..depth].into()).find(self.tree)?.clone();
            let (parent, key) =
                Address(address.0[depth..].into()).split_last().map(|(at, key)| (at, key.to_string()))?;
            parent.find_mut(&mut value)?.as_table_mut()?.remove(&key);
            return Some(Splices::Alone(vec![(holder.span()?, value.to_string())]));
        }
        let (entries, end) = (self.entries(holder)?, item.span()?.end);
        let index = entries.iter().position(|entry| entry.end == end)?;
        let (start, comma) = (entries[index].start, self.next_word(end));
        let past = if self.text[comma..].starts_with(',') { comma + 1 } else { end };
        let before = self.text[..start].trim_end_matches([' ', '\t']).len();
        let (starts_line, ends_line) = (before == self.line_start(start), self.next_word(past) > self.line_end(past));
        let range = match index.checked_sub(1).map(|previous| entries[previous].end) {
            _ if starts_line && ends_line => before..self.next_line(past),
            Some(previous) if past == end && !starts_line => previous..end,
            _ if ends_line || past == end => before..past,
            _ => start..self.next_word(past),
        };
        let has_own_comma = holder.is_array() && past > end;
        Some(if has_own_comma { Splices::Apart } else { Splices::Alone }(vec![(range, String::new())]))
    }

    /// Gathers the whole lines that an item takes up, outside any braces.
    fn lines_of(self, item: &Item, lines: &mut Vec<Range<usize>>) {
        let mut of_table = |table: &Table| {
            if let Some(header) = table.span().filter(|_| has_header(table)) {
                lines.push(self.above(header.start)..self.next_line(last_value(table).unwrap_or(header.end)));
            }
            table.iter().for_each(|(_, inner)| self.lines_of(inner, lines));
        };
        match item {
            Item::Table(table) => of_table(table),
            Item::ArrayOfTables(tables) => tables.iter().for_each(of_table),
            _ => lines.extend(item.span().map(|span| self.line_start(span.start)..self.next_line(span.end))),
        }
    }

    /// The start of the comments right above a header, which are about its table, and of an empty line above those.
    /// Comments that head the file are about the whole.
    fn above(self, header: usize) -> usize {
        let header = self.line_start(header);
        let mut lines = self.text[..header].split_inclusive('\n').rev().peekable();
        let comments: usize =
            std::iter::from_fn(|| lines.next_if(|line| line.trim_start().starts_with('#'))).map(str::len).sum();
        lines.next().filter(|line| line.trim().is_empty()).map_or(header, |empty| header - comments - empty.len())
    }

    fn line_start(self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    fn line_end(self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |end| offset + end)
    }

    fn next_line(self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |end| offset + end + 1)
    }

    /// The offset of the next thing that is neither space nor a comment.
    fn next_word(self, mut offset: usize) -> usize {
        loop {
            offset = self.text.len() - self.text[offset..].trim_ascii_start().len();
            if !self.text[offset..].starts_with('#') {
                return offset;
            }
            offset = self.next_line(offset);
        }
    }
}
