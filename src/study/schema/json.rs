//! The JSON Schema of scenario files.

use serde_json::{Map, Value, json};

use super::{all_keys_of, sections};
use crate::models::{ModelInfo, models};
use crate::scenario::{Bounds, DefaultValue, Key, Kind, MODEL, PROFILE, Section};

/// A JSON Schema (draft 7) of scenario files, with which editors complete keys, and flag unknown ones and numbers out
/// of range.
///
/// Unlike `throng check`, the schema does not check names, geometry or the numbers of a distribution.
pub fn schema() -> Value {
    let mut definitions = Map::from_iter(sections().into_iter().map(|section| (section.name.into(), table(section))));
    for model in models() {
        let own = json!({ "type": "object", "properties": own_keys(&model) });
        definitions[PROFILE.name]["properties"][model.name] = own;
    }
    definitions[MODEL.name]["allOf"] =
        models().iter().enumerate().map(|(index, model)| case(model, index == 0)).collect();
    // A user's own model may have any keys.
    definitions[MODEL.name]["additionalProperties"] = true.into();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Throng scenario",
        "if": { "required": ["city"] },
        "then": { "$ref": "#/definitions/city-scenario" },
        "else": { "$ref": "#/definitions/scenario" },
        "definitions": definitions,
    })
}

fn table(section: &Section) -> Value {
    let keys = all_keys_of(section).into_iter();
    let properties = Map::from_iter(keys.map(|key| (key.name.into(), property(key))));
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

fn property(&Key { kind, bounds, default, help, .. }: &Key) -> Value {
    let description = bounds.map_or(help.into(), |bounds| format!("{help} ({bounds})"));
    let mut property = json!({ "description": description, "allOf": [of_kind(kind, bounds)] });
    match default {
        Some(DefaultValue::Number(number)) if matches!(kind, Kind::Whole) => {
            property["default"] = (number as u64).into()
        }
        Some(DefaultValue::Number(number)) => property["default"] = number.into(),
        Some(DefaultValue::Flag(flag)) => property["default"] = flag.into(),
        None => {}
    }
    property
}

fn of_kind(kind: Kind, bounds: Option<Bounds>) -> Value {
    let number = |name: &str| match bounds {
        Some(Bounds { min, max, .. }) => json!({ "type": name, "minimum": min, "maximum": max }),
        None => json!({ "type": name }),
    };
    match kind {
        Kind::Number => number("number"),
        Kind::Whole => number("integer"),
        Kind::Text => json!({ "type": "string" }),
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::False => json!({ "const": false }),
        Kind::Words(words) => json!({ "enum": words }),
        Kind::Values(values) => json!({ "enum": values }),
        Kind::Coordinates(least, most) => {
            json!({ "type": "array", "items": { "type": "number" }, "minItems": least, "maxItems": most })
        }
        Kind::Pairs(&value) => json!({ "type": "object", "additionalProperties": of_kind(value, None) }),
        Kind::Table(section) => json!({ "$ref": format!("#/definitions/{}", section.name) }),
        Kind::List(&item) => json!({ "type": "array", "items": of_kind(item, bounds) }),
        Kind::Either(kinds) => json!({ "anyOf": Vec::from_iter(kinds.iter().map(|&kind| of_kind(kind, bounds))) }),
        Kind::Named(name, _) if name == MODEL.name => {
            json!({ "type": "string", "examples": Vec::from_iter(models().iter().map(|model| model.name)) })
        }
        Kind::Named(_, &inner) => of_kind(inner, bounds),
    }
}

fn own_keys(model: &ModelInfo) -> Map<String, Value> {
    let numbers = model.parameters.iter().map(|parameter| {
        let bounds = Bounds::new(parameter.range[0], parameter.range[1], parameter.unit);
        (parameter.name.into(), property(&Key::number(parameter.name, bounds, model.name).or(parameter.default)))
    });
    let other = |&key: &&str| (key.into(), json!({ "description": format!("{}: see its page", model.name) }));
    numbers.chain(model.other_keys.iter().map(other)).collect()
}

/// The schema's rule for the keys of a `model` table whose `kind` is this model. The default model needs no `kind`.
fn case(model: &ModelInfo, is_default: bool) -> Value {
    let mut own = own_keys(model);
    own.insert(
        "variant".into(),
        if model.variants.is_empty() { false.into() } else { json!({ "enum": model.variants }) },
    );
    let names = std::collections::BTreeSet::from_iter(
        own.keys().map(String::as_str).chain(MODEL.keys.iter().map(|key| key.name)),
    );
    json!({
        "if": { "properties": { "kind": { "const": model.name } }, "required": Vec::from_iter((!is_default).then_some("kind")) },
        "then": { "properties": own, "propertyNames": { "enum": names } },
    })
}
