//! The text of a key's field, and the value that such a text means.

use toml::Value;

use crate::error::rounded;
use crate::models::models;
use crate::scenario::document::as_number;
use crate::scenario::{DefaultValue, Key, Kind, Profile, pre_movement, rooms};
use crate::view::editor::edits::names;

/// Whether a value has the form of a kind. What is within a table is left to checking.
fn admits(kind: Kind, value: &Value) -> bool {
    match kind {
        Kind::Number => as_number(value).is_some_and(f64::is_finite),
        Kind::Whole => value.as_integer().is_some_and(|whole| whole >= 0),
        Kind::Text => value.is_str(),
        Kind::Flag => value.is_bool(),
        Kind::False => value.as_bool() == Some(false),
        Kind::Words(words) => value.as_str().is_some_and(|word| words.contains(&word)),
        Kind::Values(values) => as_number(value).is_some_and(|number| values.contains(&number)),
        Kind::Coordinates(least, most) => {
            admits(Kind::List(&Kind::Number), value)
                && value.as_array().is_some_and(|list| (least..=most).contains(&list.len()))
        }
        Kind::Pairs(_) | Kind::Table(_) => value.is_table(),
        Kind::List(item) => value.as_array().is_some_and(|list| list.iter().all(|one| admits(*item, one))),
        Kind::Either(kinds) => kinds.iter().any(|kind| admits(*kind, value)),
        Kind::Named(_, inner) => admits(*inner, value),
    }
}

fn example(kind: Kind) -> String {
    match kind {
        Kind::Number | Kind::Values(_) => "a number, with a point in decimals".into(),
        Kind::Whole => "a whole number".into(),
        Kind::Text => "a name".into(),
        Kind::Flag => "true, false".into(),
        Kind::False => "false".into(),
        Kind::Words(words) => words.join(", "),
        Kind::Coordinates(4, _) => "x0, y0, x1, y1".into(),
        Kind::Coordinates(..) => "x, y".into(),
        Kind::Pairs(_) => "a = 0.7, b = 0.3".into(),
        Kind::Table(section) => {
            Vec::from_iter(section.keys.iter().take(2).map(|key| format!("{} = ...", key.name))).join(", ")
        }
        Kind::List(item) => format!("a list of [{}]", example(*item)),
        Kind::Either(kinds) => Vec::from_iter(kinds.iter().take(2).map(|kind| example(*kind))).join("; or "),
        Kind::Named(_, inner) => example(*inner),
    }
}

/// A value as its field shows it: as in the file, but without the quotes or brackets that [`read`] does not need.
pub fn show(key: &Key, value: &Value) -> String {
    let bare = match value {
        Value::String(text) => text.clone(),
        Value::Array(list) => {
            Vec::from_iter(list.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), String::from)))
                .join(", ")
        }
        Value::Table(_) => value.to_string().trim_start_matches("{ ").trim_end_matches(" }").into(),
        _ => value.to_string(),
    };
    if read(key, &bare, &[]).is_ok_and(|again| again == *value) { bare } else { value.to_string() }
}

/// The value that a field's text means. `known` are names that count as one even with a comma in them. The error
/// says what to write.
pub fn read(key: &Key, text: &str, known: &[String]) -> Result<Value, String> {
    let (text, unit) = (text.trim(), key.bounds.map_or("", |bounds| bounds.unit));
    let written = text.strip_suffix(unit).unwrap_or(text).trim_end();
    let forms = [written.into(), format!("[{written}]"), format!("{{ {written} }}")];
    let as_toml = forms
        .into_iter()
        .filter_map(|form: String| form.parse::<Value>().ok())
        .filter(|_| !matches!(key.kind, Kind::Text));
    let names = Vec::from_iter(text.split(',').map(|name| Value::from(name.trim())));
    let as_names = (names.len() > 1 && !known.iter().any(|name| name == text)).then(|| names.into());
    // Text that starts like a number is a slip, and no name, where a number could stand.
    let is_slip = admits(key.kind, &1.into()) && !text.starts_with(char::is_alphabetic);
    let as_text = as_names.into_iter().chain([text.into()]).filter(|_| !is_slip);
    let value = as_toml
        .chain(as_text)
        .find(|value| admits(key.kind, value))
        .ok_or_else(|| format!("Give {}", example(key.kind)))?;
    match key.bounds.filter(|bounds| as_number(&value).is_some_and(|number| !bounds.contains(number))) {
        Some(bounds) => Err(format!("Give {bounds}")),
        None => Ok(value),
    }
}

pub fn default(key: &Key) -> Option<Value> {
    key.default.map(|default| match default {
        DefaultValue::Number(value) => {
            crate::scenario::document::number(if value.abs() < 0.01 { value } else { rounded(value) })
        }
        DefaultValue::Flag(flag) => flag.into(),
    })
}

/// The words and names that a key's menu offers. `holder` is the key of the table that it stands in.
pub fn choices(tree: &Value, key: &Key, holder: &str) -> Vec<String> {
    let of_models = |are_behaviours: bool| {
        models()
            .into_iter()
            .filter(|model| model.is_behaviour == are_behaviours)
            .map(|model| model.name.into())
            .collect()
    };
    let own: Vec<String> = match (key.name, holder) {
        ("behaviour", _) | ("kind", "behaviour") => of_models(true),
        ("model", _) | ("kind", "model") => of_models(false),
        ("profile" | "like" | "barred_to", _) => Profile::built_in().into_iter().map(|profile| profile.name).collect(),
        ("use", _) => rooms::uses().map(String::from).collect(),
        ("delay", "crowds") => pre_movement::published().map(String::from).collect(),
        _ => key.kind.words().unwrap_or_default().iter().map(|&word| word.into()).collect(),
    };
    own.into_iter()
        .chain(names::choices(tree, key.name).into_iter().filter(|name| admits(key.kind, &name.as_str().into())))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::CROWD;

    #[test]
    fn fields_take_what_people_type() {
        let key = |name: &str| CROWD.keys.iter().find(|key| key.name == name).unwrap();
        let meant = |name, text| read(key(name), text, &["north, east".into()]).map(|value| value.to_string());
        for (name, text, value) in [
            ("name", "12", "\"12\""),
            ("count", " 80 ", "80"),
            ("floor", "1", "\"1\""),
            ("floor", "ground, level 1", "[\"ground\", \"level 1\"]"),
            ("goal", "north, east", "\"north, east\""),
            ("goal", "false", "false"),
            ("area", "0, 0, 4.5, 2", "[0, 0, 4.5, 2]"),
            ("area", "POLYGON ((0 0, 1 0, 1 1, 0 0))", "\"POLYGON ((0 0, 1 0, 1 1, 0 0))\""),
            ("delay", "min = 30, max = 60", "{ min = 30, max = 60 }"),
            ("delay", "30 s", "30"),
            ("delay", "pd7974-a-m1", "\"pd7974-a-m1\""),
            ("positions", "[1, 2]", "[[1, 2]]"),
        ] {
            assert_eq!(meant(name, text).as_deref(), Ok(value), "{name} {text}");
            let value = value.parse().unwrap();
            assert_eq!(read(key(name), &show(key(name), &value), &[]), Ok(value));
        }
        for (name, text) in [
            ("count", "1,000"),
            ("count", "2.5"),
            ("speed", "1,2"),
            ("speed", "16"),
            ("delay", "1,5"),
            ("route", "best"),
        ] {
            assert!(meant(name, text).is_err_and(|remedy| remedy.starts_with("Give")), "{name} {text}");
        }
    }
}
