//! A JSON Schema for scenarios, made from the tables of `docs/reference.md`.

use serde_json::{Map, Value, json};

use crate::models::models;

const REFERENCE: &str = include_str!("../../docs/reference.md");
/// The key of a row that stands for all keys of another table.
const AND_THOSE_OF: &str = "and those of";

/// A JSON Schema (draft 7) of scenario files, with which editors complete keys and flag unknown ones.
///
/// It does not check ranges or names, as `throng check` does.
pub fn schema() -> Value {
    let (mut definitions, models) = (Map::new(), models());
    for name in REFERENCE.lines().filter_map(|line| line.strip_prefix("## ")) {
        definitions.insert(
            name.into(),
            json!({ "type": "object", "properties": properties(name), "additionalProperties": false }),
        );
    }
    for model in &models {
        let mut own = Map::new();
        for parameter in &model.parameters {
            let description =
                format!("{}: {} to {} {}", model.name, parameter.range[0], parameter.range[1], parameter.unit);
            own.insert(
                parameter.name.into(),
                json!({ "description": description.trim_end(), "default": parameter.default }),
            );
        }
        definitions["profile"]["properties"][model.name] = json!({ "type": "object", "properties": own });
        own.extend(
            model
                .other_keys
                .iter()
                .map(|&key| (key.into(), json!({ "description": format!("{}: see its page", model.name) }))),
        );
        let cases = &mut definitions["model"]["allOf"];
        // Without a `kind` it is the first.
        let required = if cases.is_null() { json!([]) } else { json!(["kind"]) };
        let case = json!({ "if": { "properties": { "kind": { "const": model.name } }, "required": required }, "then": { "properties": own } });
        *cases = cases.as_array().into_iter().flatten().cloned().chain([case]).collect();
    }
    // A model of one's own has any keys.
    definitions["model"]["additionalProperties"] = true.into();
    definitions.insert(
        "model-name".into(),
        json!({ "type": "string", "examples": Vec::from_iter(models.iter().map(|model| model.name)) }),
    );
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Throng scenario",
        "if": { "required": ["city"] },
        "then": { "$ref": "#/definitions/city-scenario" },
        "else": { "$ref": "#/definitions/scenario" },
        "definitions": definitions,
    })
}

/// The cells of a table's rows: keys, type and meaning.
fn rows(table: &str) -> impl Iterator<Item = [&'static str; 3]> {
    let lines = REFERENCE.lines().skip_while(move |line| line.strip_prefix("## ") != Some(table)).skip(1);
    let rows = lines
        .take_while(|line| !line.starts_with("## "))
        .filter_map(|line| line.strip_prefix("| ")?.strip_suffix(" |"))
        .skip(1);
    rows.map(|row| Vec::from_iter(row.split(" | ")).try_into().expect("the reference has three columns"))
}

fn linked(kind: &str) -> Option<&str> {
    Some(kind.strip_prefix('[')?.split_once(']')?.0)
}

fn properties(table: &str) -> Map<String, Value> {
    let mut all = Map::new();
    for [keys, kinds, meaning] in rows(table) {
        if keys == AND_THOSE_OF {
            all.extend(linked(kinds).into_iter().flat_map(properties));
            continue;
        }
        let property = json!({ "description": meaning, "anyOf": Vec::from_iter(kinds.split(" or ").map(of_kind)) });
        all.extend(keys.split(", ").map(|key| (key.trim_matches('`').into(), property.clone())));
    }
    all
}

fn of_kind(kind: &str) -> Value {
    let any_of = |kinds: &[&str]| json!({ "anyOf": Vec::from_iter(kinds.iter().copied().map(of_kind)) });
    let numbers = |least: u32, most: u32| json!({ "type": "array", "items": { "type": "number" }, "minItems": least, "maxItems": most });
    match kind {
        _ if let Some(item) = kind.strip_prefix("list of ") => json!({ "type": "array", "items": of_kind(item) }),
        _ if let Some(table) = linked(kind) => json!({ "$ref": format!("#/definitions/{table}") }),
        _ if let Some(value) = kind.strip_prefix('`') => {
            json!({ "const": value.trim_end_matches('`').parse::<Value>().expect("it is JSON") })
        }
        "number" => json!({ "type": "number" }),
        "whole" => json!({ "type": "integer" }),
        "text" | "time" => json!({ "type": "string" }),
        "flag" => json!({ "type": "boolean" }),
        "table" => json!({ "type": "object" }),
        "shares" => json!({ "type": "object", "additionalProperties": { "type": "number" } }),
        "model" => of_kind("[model-name]"),
        "point" => numbers(2, 3),
        "rectangle" => numbers(4, 4),
        "span" => any_of(&["number", "text"]),
        "names" => any_of(&["text", "list of text"]),
        "step" => any_of(&["names", "shares"]),
        "area" => any_of(&["rectangle", "text", "[plan-file]"]),
        "quantity" => any_of(&["number", "[distribution]"]),
        _ => panic!("the reference has the unknown type {kind}"),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;
    use crate::scenario::ASKED;
    use crate::{City, Scenario, Scene};

    /// Between them they have every kind of table. Their values need not be right.
    const SCENARIOS: [&str; 2] = [
        r#"model = { kind = "orca", collisions = {} }
        floors = [{ file = "a", layers = {} }]
        exits = [{ area = { file = "a" } }]
        stairs = [{ bottom = {} }]
        events = [{ slow = "a" }]
        crowds = [{ count = 1, speed = {}, groups = {}, errands = {}, knowledge = {} }, { model = { kind = "steering" } }]
        lifts = [{}]
        doors = [{}]
        lines = [{}]
        zones = [{}]
        services = [{}]
        places = [{}]
        targets = [{}]
        profiles = [{}]
        contacts = {}
        air = {}"#,
        "city.speeds = {}\nschedule.wake = {}\nhomes = [{}]\ntransit = [{}]\nfriends = {}\noutliers = {}\nepidemic = {}\nrumour = {}\nevacuation = {}",
    ];

    /// The table that a key holds, by itself or in a list.
    fn table_under(table: &str, key: &str) -> &'static str {
        let found = rows(table).find_map(|[keys, kinds, _]| match keys {
            AND_THOSE_OF => Some(table_under(linked(kinds)?, key)).filter(|table| !table.is_empty()),
            _ if !keys.contains(&format!("`{key}`")) => None,
            _ if kinds.contains("area") => Some("plan-file"),
            _ if kinds.contains("quantity") => Some("distribution"),
            _ => kinds.split(" or ").find_map(|kind| linked(kind.trim_start_matches("list of "))),
        });
        found.unwrap_or_default()
    }

    #[test]
    fn the_reference_lists_exactly_the_keys_that_are_read() {
        let (mut read, models) = (BTreeMap::<_, BTreeSet<_>>::new(), models());
        for (text, top) in SCENARIOS.into_iter().zip(["scenario", "city-scenario"]) {
            let scenario = Scenario::parse(text).unwrap();
            assert!(if scenario.is_city() { City::new(&scenario).is_err() } else { Scene::new(&scenario).is_err() });
            for (path, keys) in ASKED.take() {
                let steps = path.split('.').filter(|step| step.starts_with(char::is_alphabetic));
                read.entry(steps.fold(top, table_under)).or_default().extend(keys);
            }
        }
        // The models' own keys have their pages, which another test keeps in step.
        for model in &models {
            let own = model.parameters.iter().map(|parameter| parameter.name).chain(model.other_keys.iter().copied());
            own.for_each(|key| _ = read.get_mut("model").unwrap().remove(key));
            read.get_mut("profile").unwrap().remove(model.name);
        }
        let tables = REFERENCE.lines().filter_map(|line| line.strip_prefix("## "));
        for table in tables.chain(read.clone().into_keys()) {
            assert_eq!(
                BTreeSet::from_iter(properties(table).into_iter().map(|(key, _)| key)),
                read.get(table).cloned().unwrap_or_default(),
                "{table}"
            );
        }
        assert!(schema()["definitions"]["crowd"]["properties"]["count"].is_object());
    }
}
