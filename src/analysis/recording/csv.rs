//! A table whose first row names the columns.

use super::{Rows, not_a_number, unit_m};
use crate::error::{Fault, Place, excerpt};

const EXAMPLE: &str = "name the columns in the first row, as in id,frame,x,y or id,time_s,x_m,y_m";

pub fn parse(text: &str, place: &Place) -> Result<Rows, Fault> {
    let text = text.trim_end();
    let first_row =
        text.split(['\r', '\n']).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    // Spreadsheets in countries with a decimal comma put semicolons between cells.
    let delimiter =
        [b';', b'\t'].into_iter().find(|delimiter| first_row.as_bytes().contains(delimiter)).unwrap_or(b',');
    let mut reader =
        csv::ReaderBuilder::new().delimiter(delimiter).comment(Some(b'#')).flexible(true).from_reader(text.as_bytes());
    let invalid = |cause: csv::Error| place.fault(format!("this is not valid CSV: {cause}"), EXAMPLE);
    let names: Vec<_> = reader.headers().map_err(invalid)?.iter().map(name_and_unit).collect();
    let find = |wanted: &[&str]| {
        let mut found = (0..names.len()).filter(|&column| wanted.contains(&names[column].0.as_str()));
        match (found.next(), found.next()) {
            (Some(column), None) => Ok(column),
            (None, _) => Err(place.fault(format!("`{}` names no column `{}`", excerpt(first_row), wanted[0]), EXAMPLE)),
            _ => Err(place.fault(
                format!("`{}` has two columns for `{}`", excerpt(first_row), wanted[0]),
                "remove or rename one",
            )),
        }
    };
    let id = find(&["id", "pedestrianid", "pedestrian_id", "person_id", "agent_id"])?;
    let (time, frame) = (find(&["time", "t"]), find(&["frame"]));
    let (x, y) = (find(&["x", "pos_x"])?, find(&["y", "pos_y"])?);
    if names[x].1 != names[y].1 {
        return Err(place.fault("the columns x and y have different units", "give both in one"));
    }
    let z = find(&["z", "pos_z"]).ok().filter(|&z| names[z].1 == names[x].1);
    // A time of unknown unit is no better than a frame of unknown rate.
    let seconds = time.clone().ok().filter(|&column| names[column].1 == "s");
    let when = seconds.map_or_else(
        || {
            frame.map_err(|fault| {
                if time.is_ok() {
                    place.fault("the column of times states no unit", "name it time_s if it is in seconds")
                } else {
                    fault
                }
            })
        },
        Ok,
    )?;

    let mut file = Rows { unit: unit_m(&names[x].1), is_timed: seconds.is_some(), ..Rows::default() };
    let mut record = csv::StringRecord::new();
    while reader.read_record(&mut record).map_err(invalid)? {
        // The reader's position lies before the line ends and blank lines that it skipped.
        let start = record.position().expect("a reader gives positions");
        let skipped = text[start.byte() as usize..].bytes().take_while(|byte| b"\r\n".contains(byte));
        let line = start.line() as usize + skipped.filter(|&byte| byte == b'\n').count();
        if record.iter().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        if record.len() < names.len() || record.iter().skip(names.len()).any(|cell| !cell.trim().is_empty()) {
            let problem = format!("this row has {} cells in place of {}", record.len(), names.len());
            return Err(place.at_line(line).fault(problem, "mend or remove it; between commas, decimals take a point"));
        }
        let number = |column: usize| {
            let cell = record[column].trim();
            let with_comma = || cell.replacen(',', ".", 1).parse().ok().filter(|_| delimiter != b',');
            cell.parse().ok().or_else(with_comma).ok_or_else(|| not_a_number(cell, place, line))
        };
        let [id, when, x, y] = [id, when, x, y].map(number);
        file.push([id?, when?, x?, y?], place, line)?;
        z.and_then(|z| number(z).ok()).into_iter().for_each(|z| file.note_height(z));
    }
    Ok(file)
}

/// From `x`, `x_m`, `X [m]`, `x (m)` or `x/m`.
fn name_and_unit(heading: &str) -> (String, String) {
    let heading = heading.to_lowercase();
    let mut words: Vec<_> =
        heading.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let unit = words.pop_if(|word| *word == "s" || unit_m(word).is_some()).unwrap_or_default();
    (words.join("_"), unit.into())
}
