//! A TOML tree in which every value remembers where it came from.

use std::fmt;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Place, Result, excerpt};
use crate::text::Lines;

#[derive(Debug, Clone)]
pub struct Node {
    pub value: Value,
    pub place: Place,
}

#[derive(Debug, Clone)]
pub enum Value {
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(Vec<(String, Node)>),
    Flag(bool),
    /// A TOML date or time, as it was written.
    Date(String),
}

impl Node {
    pub fn empty_table(place: &Place) -> Self {
        Self { value: Value::Table(Vec::new()), place: place.clone() }
    }

    /// Parses a TOML document. Only the first syntax error is reported, as later ones tend to follow from it.
    pub fn parse(text: &str, place: &Place) -> Result<Self> {
        let lines = Lines::of(text);
        match DeTable::parse(text) {
            Ok(table) => {
                let value = Value::from_table(table.into_inner(), &|offset| place.at_line(lines.at(offset)));
                Ok(Self { value, place: place.clone() })
            }
            Err(error) => {
                let line = lines.at(error.span().map_or(0, |span| span.start));
                // A no-break space or the like would look like a plain space in the message, so it is shown as a
                // Unicode escape.
                let visible = |letter: char| {
                    if letter.is_whitespace() && !matches!(letter, ' ' | '\t') {
                        letter.escape_unicode().collect()
                    } else {
                        letter.to_string()
                    }
                };
                let shown: String =
                    excerpt(text.lines().nth(line - 1).unwrap_or_default().trim_ascii()).chars().map(visible).collect();
                Err(Error::from(place.at_line(line).fault(
                    format!("`{shown}` is not valid TOML: {}", error.message()),
                    match error.message().starts_with("duplicate") {
                        true => "an earlier line gives this key too; remove one of them",
                        false => {
                            "write key = value, with text in straight \"quotes\", a point in decimals and / in paths"
                        }
                    },
                )))
            }
        }
    }

    /// A value typed on the command line: TOML if it parses, else text.
    pub fn parse_value(text: &str, place: &Place) -> Self {
        match DeValue::parse(text) {
            Ok(value) => Self::convert(value, &|_| place.clone()),
            Err(_) => Self { value: Value::Text(text.into()), place: place.clone() },
        }
    }

    fn convert(value: Spanned<DeValue<'_>>, locate: &dyn Fn(usize) -> Place) -> Self {
        let place = locate(value.span().start);
        let value = match value.into_inner() {
            DeValue::String(text) => Value::Text(text.into()),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_or(Value::Float(f64::INFINITY), Value::Integer),
            DeValue::Float(number) => Value::Float(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Datetime(date) => Value::Date(date.to_string()),
            DeValue::Array(items) => Value::List(items.into_iter().map(|item| Self::convert(item, locate)).collect()),
            DeValue::Table(table) => Value::from_table(table, locate),
        };
        Self { value, place }
    }

    pub fn to_toml(&self) -> toml::Value {
        match &self.value {
            Value::Integer(number) => i64::try_from(*number).map_or((*number as f64).into(), toml::Value::from),
            Value::Float(number) => (*number).into(),
            Value::Text(text) | Value::Date(text) => text.as_str().into(),
            Value::Flag(flag) => (*flag).into(),
            Value::List(items) => toml::Value::Array(items.iter().map(Self::to_toml).collect()),
            Value::Table(entries) => {
                toml::Value::Table(entries.iter().map(|(key, node)| (key.clone(), node.to_toml())).collect())
            }
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, node)| node)
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }
}

impl Value {
    fn from_table(table: DeTable<'_>, locate: &dyn Fn(usize) -> Place) -> Self {
        Self::Table(
            table.into_iter().map(|(key, value)| (key.into_inner().into(), Node::convert(value, locate))).collect(),
        )
    }
}

/// Formats the value for an error message: like TOML, with long values cut short.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn joined(items: impl Iterator<Item = String>) -> String {
            excerpt(&items.take(30).collect::<Vec<_>>().join(", "))
        }
        match &self.value {
            Value::Integer(number) => write!(f, "{number}"),
            Value::Float(number) if number.is_nan() => write!(f, "nan"),
            Value::Float(number) => write!(f, "{number:?}"),
            Value::Text(text) => write!(f, "{:?}", excerpt(text)),
            Value::Flag(flag) => write!(f, "{flag}"),
            Value::Date(text) => write!(f, "{text}"),
            Value::List(items) => write!(f, "[{}]", joined(items.iter().map(Self::to_string))),
            Value::Table(entries) => {
                write!(f, "{{ {} }}", joined(entries.iter().map(|(key, node)| format!("{key} = {node}"))))
            }
        }
    }
}
