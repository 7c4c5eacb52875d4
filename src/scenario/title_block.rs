//! The `[report]` of a scenario: what the title block of a safety case says.

use super::declared::{Key, Kind, Section};
use super::node::Value;
use super::reader::{Entry, Table};

pub const REPORT: Section = Section {
    name: "report",
    about: "See [the safety case](safety-case.md#the-report).",
    includes: None,
    keys: &[
        Key::new("project", Kind::Text, "the project or the building"),
        Key::new("address", Kind::Text, "where it is"),
        Key::new("client", Kind::Text, "whom the report is for"),
        Key::new("reference", Kind::Text, "the number of the job or the document"),
        Key::new("revision", Kind::Text, "the report's revision"),
        Key::new("date", Kind::Text, "its date"),
        Key::new("author", Kind::Text, "who made it"),
        Key::new("checked_by", Kind::Text, "who checked it"),
        Key::new("purpose", Kind::Text, "a paragraph on what is to be shown"),
        Key::new("assumptions", Kind::List(&Kind::Text), "sentences to list before those that Throng writes"),
    ],
};

/// The keys of the title block, each with its label.
const FIELDS: [(&str, &str); 8] = [
    ("project", "Project"),
    ("address", "Address"),
    ("client", "Client"),
    ("reference", "Reference"),
    ("revision", "Revision"),
    ("date", "Date"),
    ("author", "Prepared by"),
    ("checked_by", "Checked by"),
];

#[derive(Debug, Clone, Default)]
pub struct TitleBlock {
    /// Each label with its text.
    pub fields: Vec<(&'static str, String)>,
    pub purpose: String,
    pub assumptions: Vec<String>,
}

fn text(entry: &Entry<'_>) -> Option<String> {
    match &entry.node.value {
        Value::Integer(number) => Some(number.to_string()),
        Value::Date(date) => Some(date.clone()),
        _ => entry.text().map(String::from),
    }
}

impl TitleBlock {
    pub fn read(table: &mut Table<'_>) -> Option<Self> {
        let assumptions = table.get("assumptions").and_then(|all| all.list("assumptions = [\"text\"]"));
        Some(Self {
            fields: FIELDS.into_iter().filter_map(|(key, label)| Some((label, text(&table.get(key)?)?))).collect(),
            purpose: table.get("purpose").and_then(|purpose| text(&purpose)).unwrap_or_default(),
            assumptions: assumptions.iter().flatten().filter_map(text).collect(),
        })
    }
}
