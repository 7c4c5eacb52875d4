//! Adds a user's opening and shutting of exits to a scenario file, as events.

use std::path::Path;

use toml::Value;

use super::Scenario;
use super::document::{Address, Document, Edit, items, number, table};
use crate::error::{Place, Result};
use crate::text;

/// An event that opens or closes an exit.
#[derive(Debug, Clone, PartialEq)]
pub struct Switch {
    pub at_s: f64,
    pub exit: String,
    pub opens: bool,
}

impl Switch {
    /// The edit that adds it to a scenario.
    pub fn edit(&self) -> Edit {
        Edit::Push(Address::of("events"), self.event())
    }

    fn event(&self) -> Value {
        table([("at", number(self.at_s)), (if self.opens { "open" } else { "close" }, self.exit.as_str().into())])
    }
}

/// The events go after the scenario's own, since events with the same time take effect in the order of the file.
fn with_events(text: String, place: &Place, switches: &[Switch]) -> Result<Document> {
    Document::parse(text, place)?.edited(switches.iter().map(Switch::edit))
}

/// The events as the TOML text of `[[events]]` tables, each after an empty line.
pub fn as_tables(switches: &[Switch]) -> Result<String> {
    let tables = with_events(String::new(), &Place::whole("events"), switches)?;
    Ok(if switches.is_empty() { String::new() } else { format!("\n{}", tables.text()) })
}

/// The scenario with the events added by an override, so that its results name the inputs that they come from.
pub fn overridden(scenario: &Scenario, switches: &[Switch]) -> Result<Scenario> {
    let mut scenario = scenario.clone();
    if !switches.is_empty() {
        let own = scenario.root.get("events").map(|events| events.to_toml());
        let all = Vec::from_iter(items(own.as_ref()).iter().cloned().chain(switches.iter().map(Switch::event)));
        scenario.set("events", &Value::Array(all).to_string())?;
    }
    Ok(scenario)
}

pub fn add_events(path: &Path, switches: &[Switch]) -> Result<()> {
    let place = Place::whole(path.display());
    text::overwrite(path, with_events(text::read(path, &place)?, &place, switches)?.text())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn amended(before: &[u8]) -> Vec<u8> {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, before).unwrap();
        let outcome = add_events(file.path(), &[Switch { at_s: 1.25, exit: "a\"b".into(), opens: false }]);
        let after = fs::read(&file).unwrap();
        assert_eq!(outcome.is_err(), after == before);
        after
    }

    #[test]
    fn events_are_added_in_the_form_and_the_encoding_that_the_file_has() {
        let table = "\n[[events]]\nat = 1.25\nclose = 'a\"b'\n";
        for before in ["seed = 1 # note\n", "[[events]]\nat = 2\n", "\u{feff}seed = 1\n"] {
            assert_eq!(amended(before.as_bytes()), (before.to_owned() + table).as_bytes());
        }
        let wide = |text: &str| Vec::from_iter(text.replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(amended(&wide("\u{feff}# é\n")), wide(&format!("\u{feff}# é\n{table}")));
        assert_eq!(amended(b"events = []\n"), b"events = [{ at = 1.25, close = 'a\"b' }]\n");
    }

    #[test]
    fn a_file_with_a_fault_is_left_alone() {
        assert_eq!(amended(b"seed = \n"), b"seed = \n");
    }
}
