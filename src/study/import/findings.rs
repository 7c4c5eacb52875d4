//! Tells the user which parts of a building were found, and what was assumed of them.

use std::path::Path;

use geo::Area;

use crate::error::{Result, on_floor, rounded};
use crate::import::layout::{Kind, Part};
use crate::import::{Fate, Inventory};
use crate::report::{as_text, tables};
use crate::site::lattice::show;

/// A part and what was assumed of it, in words.
pub fn describe(part: &Part, floors: &[String]) -> String {
    let width = part.kind.width_m().map_or(String::new(), |width_m| format!(", {width_m:.2} m wide"));
    let left_out = if part.is_left_out() { " is left out" } else { "" };
    let place = format!(
        "at {}{}{width}",
        show(part.spot),
        on_floor(floors.get(part.floor).map(String::as_str).filter(|name| !name.is_empty()))
    );
    format!("{} \"{}\" {place}{left_out}. {}.", part.kind.word(), part.name, part.guess.as_deref().unwrap_or_default())
}

/// Adds the numbers of the parts that were found in a drawing to its inventory.
pub fn count(parts: &[Part], inventory: &mut Inventory) {
    for part in parts {
        match part.kind {
            Kind::Door { .. } => inventory.add("swings between two rooms", 1, Fate::Taken("doors")),
            Kind::Room { .. } => inventory.add("labelled areas", 1, Fate::Taken("rooms")),
            Kind::Stairs(_) => inventory.add("rows of steps on two floors", 1, Fate::Taken("stairs")),
            _ => {}
        }
    }
}

/// Each part that has a guess, with the number that marks it in the pictures.
pub fn numbered(parts: &[Part]) -> impl Iterator<Item = (Option<usize>, &Part)> {
    parts.iter().scan(0, |count, part| {
        *count += usize::from(part.guess.is_some());
        Some((part.guess.as_ref().map(|_| *count), part))
    })
}

/// The guesses that are grave, or else the others, each in words and with its number.
pub fn guesses(parts: &[Part], floors: &[String], are_grave: bool) -> Vec<String> {
    let chosen = numbered(parts).filter(|(_, part)| part.is_grave == are_grave);
    chosen.filter_map(|(number, part)| Some(format!("{}: {}", number?, describe(part, floors)))).collect()
}

/// Writes a row for each part, whether it is used or left out.
pub fn write_list(path: &Path, parts: &[Part], floors: &[String]) -> Result<()> {
    let rows = numbered(parts).map(|(number, part)| {
        let (mut area_m2, mut purpose, mut riser_m) = (None, None, None);
        match &part.kind {
            Kind::Room { outline, purpose: own, .. } => {
                (area_m2, purpose) = (Some(outline.unsigned_area()), Some(*own))
            }
            Kind::Stairs(stairs) => riser_m = stairs.riser_m,
            _ => {}
        }
        let what = (number, part.kind.word(), as_text(&part.name), as_text(&floors[part.floor]), !part.is_left_out());
        let sizes = [part.kind.width_m(), riser_m, area_m2].map(|size| size.map(rounded));
        (
            what,
            part.spot.to_array().map(rounded),
            sizes,
            purpose,
            part.occupants(),
            &part.guess,
            as_text(&part.guids.join("; ")),
        )
    });
    let columns = "number kind name floor used x y width_m riser_m area_m2 use people guess guid";
    tables::write(path, &Vec::from_iter(columns.split(' ')), rows)
}
