//! Columns of text: Jülich's `id frame x y ...`, and UCY's `frame id x z y vx vz vy`.

use super::{Rows, not_a_number, unit_m};
use crate::error::{Fault, Place, excerpt};

pub fn parse(text: &str, place: &Place) -> Result<Rows, Fault> {
    let mut file = Rows::default();
    let (mut numbers, mut layout, mut has_heights) = (Vec::new(), None, false);
    // Spreadsheets on a Mac may end lines with a carriage return alone.
    for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let (data, comment) = content.split_once('#').unwrap_or((content, ""));
        if data.trim().is_empty() {
            read_comment(&comment.to_lowercase(), &mut file).map_err(|what| {
                place
                    .at_line(line)
                    .fault(format!("this line contradicts an earlier one on the {what}"), "remove the wrong one")
            })?;
            has_heights |= comment.contains("x/m y/m z/m");
            continue;
        }
        numbers.clear();
        for word in data.split_whitespace() {
            numbers.push(word.parse::<f64>().map_err(|_| match layout {
                None if word.starts_with(char::is_alphabetic) => place.at_line(line).fault(
                    format!("`{}` is no row of numbers", excerpt(data.trim())),
                    "put # before a heading, or name a table with a header row .csv or .tsv",
                ),
                _ => not_a_number(word, place, line),
            })?);
        }
        // UCY's heights and vertical speeds are zero, and it has no header.
        let is_ucy =
            || matches!(numbers[..], [_, _, _, 0.0, _, _, 0.0, _]) && file.fps.is_none() && file.unit.is_none();
        let (columns, is_ucy) = *layout.get_or_insert_with(|| (numbers.len().max(4), is_ucy()));
        if numbers.len() != columns {
            let problem = format!("`{}` has {} numbers in place of {columns}", excerpt(data.trim()), numbers.len());
            return Err(place
                .at_line(line)
                .fault(problem, "write id, frame, x and y, with the same columns in every row"));
        }
        file.push(if is_ucy { [1, 0, 2, 4] } else { [0, 1, 2, 3] }.map(|column| numbers[column]), place, line)?;
        if has_heights && let Some(&z) = numbers.get(4) {
            file.note_height(z);
        }
    }
    if let Some((_, true)) = layout {
        file.unit.get_or_insert(1.0);
    }
    Ok(file)
}

/// Only whole words count, so that neither `x/mm` nor "recorded in May" means metres. The error names a contradiction.
fn read_comment(comment: &str, file: &mut Rows) -> Result<(), &'static str> {
    let words: Vec<&str> = comment
        .split(|letter: char| letter.is_whitespace() || "()[]:;=".contains(letter))
        .filter(|word| !word.is_empty())
        .collect();
    let after_rate = words.iter().skip_while(|word| **word != "framerate");
    let fps = after_rate.filter_map(|word| word.trim_end_matches("fps").replace(',', ".").parse().ok()).next();
    let column = words.iter().find_map(|word| unit_m(word.strip_prefix("x/")?));
    // A line on heights alone may have a unit of its own.
    let is_on_height = words.first().is_some_and(|word| *word == "z" || word.starts_with("height"));
    let phrase = words
        .array_windows()
        .filter(|[first, _]| *first == "in" && !is_on_height)
        .find_map(|[_, word]| unit_m(word.trim_end_matches([',', '.'])));
    for (known, found, what) in [(&mut file.fps, fps, "frame rate"), (&mut file.unit, column.or(phrase), "unit")] {
        if found.is_some_and(|found| *known.get_or_insert(found) != found) {
            return Err(what);
        }
    }
    Ok(())
}
