//! The text of a DXF file as records of numbered values.
//!
//! The `dxf` crate is not used, since it drops a layer's frozen flag and does not say on which line an entity stands.

use glam::DVec2;

use crate::error::{Fault, excerpt};
use crate::scenario::Label;

const REMEDY: &str = "save it again from the CAD program, as ASCII DXF";

/// An entity, a table's entry or the like.
#[derive(Debug)]
pub struct Record<'a> {
    pub kind: &'a str,
    pub line: usize,
    pub groups: Vec<(i32, &'a str)>,
}

fn is_number(code: i32) -> bool {
    matches!(code, 10..=99 | 210..=239)
}

impl<'a> Record<'a> {
    pub fn text(&self, code: i32) -> Option<&'a str> {
        self.groups.iter().find(|group| group.0 == code).map(|group| group.1)
    }

    pub fn numbers(&self, code: i32) -> impl Iterator<Item = f64> {
        self.groups.iter().filter(move |group| group.0 == code).filter_map(|group| group.1.parse().ok())
    }

    pub fn number(&self, code: i32, default: f64) -> f64 {
        self.numbers(code).next().unwrap_or(default)
    }

    pub fn has_flag(&self, bits: u32) -> bool {
        self.number(70, 0.0) as u32 & bits != 0
    }

    /// Each y has the code of its x plus 10.
    pub fn points(&self, code: i32) -> impl Iterator<Item = DVec2> {
        self.numbers(code).zip(self.numbers(code + 10)).map(DVec2::from)
    }

    pub fn point(&self, code: i32) -> DVec2 {
        DVec2::new(self.number(code, 0.0), self.number(code + 10, 0.0))
    }
}

/// From release 2007 on a file is UTF-8. Before that it is in a code page, which is taken for the Western one.
pub fn decode(bytes: &[u8]) -> String {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(4096)]);
    let release = head.lines().map(str::trim).find(|line| line.len() == 6 && line.starts_with("AC10"));
    let encoding =
        if release.is_some_and(|release| release >= "AC1021") { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    encoding.decode(bytes).0.into()
}

pub fn records<'a>(text: &'a str, label: &Label) -> Result<Vec<Record<'a>>, Fault> {
    if text.starts_with("AutoCAD Binary DXF") {
        return Err(label.fault("is a binary DXF file", REMEDY));
    }
    let (mut records, mut lines) = (Vec::<Record<'_>>::new(), (1..).zip(text.trim_end().lines().map(str::trim)));
    while let Some((line, code)) = lines.next() {
        let invalid = |line: usize, problem: String| {
            label.place.at_line(line).fault(format!("the plan is not valid DXF: {problem}"), REMEDY)
        };
        let code: i32 = code.parse().map_err(|_| invalid(line, format!("`{}` is no group code", excerpt(code))))?;
        match (code, lines.next().map_or("", |(_, value)| value), records.last_mut()) {
            (0, "EOF", _) => return Ok(records),
            (0, kind, _) => records.push(Record { kind, line: line + 1, groups: Vec::new() }),
            (_, value, _) if is_number(code) && !value.parse().is_ok_and(f64::is_finite) => {
                return Err(invalid(line + 1, format!("`{}` is not a finite number", excerpt(value))));
            }
            (_, value, Some(record)) => record.groups.push((code, value)),
            _ => {}
        }
    }
    if records.last().is_some_and(|record| record.kind == "ENDSEC") {
        Ok(records)
    } else {
        Err(label.fault("is cut short", REMEDY))
    }
}
