//! The measures by which variants are compared: any number of a run's summary, by its path in `summary.json`.

use serde_json::Value;

use super::summary::Summary;
use crate::error::{excerpt, suggest};

/// The measures that runs are compared by unasked, each as its path and its title. Less is better in all. A `*` stands for
/// each name.
const USUAL: [(&str, &str); 8] = [
    ("operation.journey_time_s.mean", "Mean journey time, s"),
    ("operation.gate_wait_s.mean", "Mean wait at all gates, s"),
    ("gates.*.wait_s.mean", "Mean wait at *, s"),
    ("gates.*.wait_s.p95", "95th percentile of the wait at *, s"),
    ("trains.*.left_behind", "Left behind by *"),
    ("operation.unfinished", "Short of their goal at the end"),
    ("window.zones.*.peak_minute_per_m2", "Density of * in its busiest minute, per m²"),
    ("stands.*.egress_time_s", "Egress time of *, s"),
];

/// The paths of the usual measures that a run has.
pub fn usual(run: &Summary) -> Vec<String> {
    let zones = run.window.iter().flat_map(|window| window.zones.keys());
    let names = Vec::from_iter(run.gates.keys().chain(run.trains.keys()).chain(run.stands.keys()).chain(zones));
    if names.is_empty() && run.operation.is_none() {
        return Vec::new();
    }
    let tree = tree_of(run);
    let paths =
        USUAL.iter().flat_map(|(path, _)| names.iter().map(|name| path.replace('*', name)).chain([path.to_string()]));
    let repeats = |path: &str| path.starts_with("operation.gate_wait_s") && run.gates.len() == 1;
    paths.filter(|path| !repeats(path) && number_at(&tree, path).is_some()).collect()
}

/// The place among the usual measures of the one with this path, and its title.
fn as_usual(path: &str) -> Option<(usize, String)> {
    USUAL.iter().enumerate().find_map(|(place, (pattern, title))| match pattern.split_once('*') {
        Some((start, end)) => Some((place, title.replace('*', &excerpt(path.strip_prefix(start)?.strip_suffix(end)?)))),
        None => (*pattern == path).then(|| (place, title.to_string())),
    })
}

/// Whether less of a measure is known to be better.
pub fn is_usual(path: &str) -> bool {
    as_usual(path).is_some()
}

/// A measure's place in a table, where those that were asked for come first, and its title.
pub fn heading(path: &str) -> (Option<usize>, String) {
    as_usual(path).map_or((None, path.into()), |(place, title)| (Some(place), title))
}

pub fn tree_of(run: &Summary) -> Value {
    serde_json::to_value(run).expect("a summary is JSON")
}

/// The parts of a table or a list, by their keys or their numbers from 1.
fn branches(tree: &Value) -> Vec<(String, &Value)> {
    match tree {
        Value::Object(table) => table.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(list) => (1..).zip(list).map(|(number, value): (u32, _)| (number.to_string(), value)).collect(),
        _ => Vec::new(),
    }
}

/// The parts of a tree that a path may go on into, each with the rest of that path. A name may itself hold a dot.
fn onward<'a>(tree: &'a Value, path: &'a str) -> impl Iterator<Item = (&'a Value, &'a str)> {
    branches(tree).into_iter().filter_map(move |(key, value)| {
        let rest = path.strip_prefix(&key)?;
        Some((value, if rest.is_empty() { rest } else { rest.strip_prefix('.')? }))
    })
}

pub fn number_at(tree: &Value, path: &str) -> Option<f64> {
    if path.is_empty() { tree.as_f64() } else { onward(tree, path).find_map(|(value, rest)| number_at(value, rest)) }
}

/// What to write in place of a path that leads to no number.
pub fn advice(tree: &Value, path: &str) -> String {
    let keys = Vec::from_iter(branches(tree).into_iter().map(|(key, _)| key));
    match onward(tree, path).next() {
        Some((value, rest)) => advice(value, rest),
        None if keys.is_empty() => "it has no number in these runs".into(),
        None if path.is_empty() => format!("add one of: {}", excerpt(&keys.join(", "))),
        None => suggest(path.split('.').next().unwrap_or(path), &keys),
    }
}
