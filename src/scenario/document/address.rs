//! Where a value stands in a scenario's tree.

use std::fmt;

use toml::Value;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

/// The keys and indices that lead from the top level to a value. The default is the top level itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub Vec<Step>);

impl Address {
    /// The address of a top-level key.
    pub fn of(key: &str) -> Self {
        Self::default().key(key)
    }

    pub fn key(&self, key: &str) -> Self {
        Self([&self.0[..], &[Step::Key(key.into())]].concat())
    }

    pub fn index(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Index(index)]].concat())
    }

    /// The table or list that holds the value, and the step from there. `None` for the top level.
    pub fn split_last(&self) -> Option<(Self, &Step)> {
        self.0.split_last().map(|(last, rest)| (Self(rest.into()), last))
    }

    pub fn find<'a>(&self, tree: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(tree, |value, step| match step {
            Step::Key(key) => value.get(key),
            Step::Index(index) => value.get(index),
        })
    }

    pub fn find_mut<'a>(&self, tree: &'a mut Value) -> Option<&'a mut Value> {
        self.0.iter().try_fold(tree, |value, step| match step {
            Step::Key(key) => value.get_mut(key),
            Step::Index(index) => value.get_mut(index),
        })
    }

    /// The innermost value whose [spelled](Self::spelled) address a message starts with.
    pub fn at_start_of(message: &str, tree: &Value) -> Self {
        let (mut address, mut value, mut rest) = (Self::default(), tree, message);
        loop {
            let children: Vec<(String, Step, &Value)> = match value {
                Value::Table(table) => {
                    table.iter().map(|(key, inner)| (key.clone(), Step::Key(key.clone()), inner)).collect()
                }
                Value::Array(list) => {
                    (0..).zip(list).map(|(index, item)| (name_of(item, index), Step::Index(index), item)).collect()
                }
                _ => Vec::new(),
            };
            let fits = |name: &str| rest.strip_prefix(name).is_some_and(|after| after.starts_with(['.', ' ']));
            let Some((name, step, inner)) =
                children.into_iter().filter(|child| fits(&child.0)).max_by_key(|child| child.0.len())
            else {
                return address;
            };
            address.0.push(step);
            (value, rest) = (inner, rest[name.len()..].strip_prefix('.').unwrap_or_default());
        }
    }

    /// The address as messages and `--set` write it, with each table of a list by its name.
    pub fn spelled(&self, tree: &Value) -> String {
        let step = |end: usize| {
            let name = Self(self.0[..=end].into()).key("name").find(tree).and_then(Value::as_str);
            name.filter(|_| matches!(self.0[end], Step::Index(_))).map_or_else(|| self.0[end].to_string(), String::from)
        };
        Vec::from_iter((0..self.0.len()).map(step)).join(".")
    }
}

/// The name of a list's item, which by default is its number from 1.
pub fn name_of(item: &Value, index: usize) -> String {
    item.get("name").and_then(Value::as_str).map_or_else(|| (index + 1).to_string(), String::from)
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(key) => write!(f, "{key}"),
            Self::Index(index) => write!(f, "{}", index + 1),
        }
    }
}
