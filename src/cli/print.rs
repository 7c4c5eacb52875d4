//! Text for the terminal. A closed pipe is no error: whoever read it has seen enough.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

/// An answer, on standard output.
pub fn say(text: impl Display) {
    writeln!(stdout(), "{text}").ok();
}

/// Progress, warnings and errors, on standard error.
pub fn note(text: impl Display) {
    writeln!(stderr(), "{text}").ok();
}

pub fn json(value: &impl serde::Serialize) {
    say(serde_json::to_string_pretty(value).expect("numbers and text make valid JSON"));
}

/// Rows with their columns aligned.
pub fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(60);
    let widths: [usize; COLUMNS] = std::array::from_fn(width);
    for row in rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        say(line.trim_end());
    }
}

pub fn people(count: usize) -> String {
    if count == 1 { "1 person".into() } else { format!("{count} people") }
}
