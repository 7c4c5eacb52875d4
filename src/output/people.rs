//! `people.csv`: one row for everyone who entered.

use std::path::Path;

use crate::engine::{Journey, Scene};
use crate::error::{Result, Writing, rounded};

pub fn write_people(path: &Path, scene: &Scene, journeys: &[Journey]) -> Result<()> {
    let crowds: Vec<_> = scene.crowds.iter().map(|crowd| as_text(&crowd.name)).collect();
    let exits: Vec<_> = scene.exits.iter().map(|exit| as_text(&exit.name)).collect();
    let mut table = csv::Writer::from_path(path).writing(path)?;
    table.write_record(["id", "crowd", "start_s", "end_s", "exit", "distance_m"]).writing(path)?;
    for &Journey { id, crowd, start_s, end, distance_m } in journeys {
        let (end_s, exit) = end.map(|(end_s, exit)| (end_s, &exits[exit as usize])).unzip();
        table.serialize((id, &crowds[crowd as usize], start_s, end_s, exit, rounded(distance_m))).writing(path)?;
    }
    table.flush().writing(path)
}

/// A spreadsheet would run a name that starts like a formula. An apostrophe in front keeps it text.
fn as_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.into() }
}
