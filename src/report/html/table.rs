//! The tables of a report.

use serde::Serialize;

use crate::error::excerpt;

/// The most rows that a table shows, and that a safety case's schedule does. The CSV and JSON files have all rows.
const MOST_ROWS: usize = 40;
const MOST_SCHEDULED: usize = 2000;
/// A word of more characters than this may be broken anywhere.
pub const LONGEST_WORD: usize = 14;
/// The characters that fit across a page of A4, and those that the gap between two columns takes.
const PAGE_WIDTH: usize = 92;
const GAP: usize = 2;

#[derive(Serialize)]
pub struct Table {
    pub(super) caption: String,
    /// The columns' headings. If there are none, each row is a name and its value.
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
    /// The number of rows that are not shown.
    left_out: usize,
    note: String,
}

pub fn longest_word(text: &str) -> usize {
    text.split_whitespace().map(|word| word.chars().count()).max().unwrap_or(0)
}

impl Table {
    /// A table whose rows each start with a name, which is cut short if it is too long. `None` without rows.
    pub(crate) fn new(caption: &str, columns: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Option<Self> {
        Self::of_at_most(MOST_ROWS, caption, columns, rows)
    }

    /// Like `new`, for a table that is to be complete.
    pub(super) fn schedule(
        caption: &str,
        columns: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Option<Self> {
        Self::of_at_most(MOST_SCHEDULED, caption, columns, rows)
    }

    fn of_at_most(
        most: usize,
        caption: &str,
        columns: &[&str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Option<Self> {
        let mut rest = rows.into_iter();
        let mut rows: Vec<_> = rest.by_ref().take(most).collect();
        rows.iter_mut().for_each(|row| row[0] = excerpt(&row[0]));
        let columns = columns.iter().map(|column| excerpt(column)).collect();
        (!rows.is_empty()).then(|| Self {
            caption: caption.into(),
            columns,
            rows,
            left_out: rest.count(),
            note: String::new(),
        })
    }

    pub(super) fn leaving_out(self, left_out: usize) -> Self {
        Self { left_out, ..self }
    }

    /// The table without those columns that have only dashes.
    pub(super) fn without_blank_columns(mut self) -> Self {
        for column in (1..self.columns.len()).rev() {
            if self.rows.iter().all(|row| row[column] == "–") {
                self.rows.iter_mut().chain([&mut self.columns]).for_each(|row| drop(row.remove(column)));
            }
        }
        self
    }

    /// The table with a note under it.
    pub(super) fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Cuts a table that is too wide for a page into several that fit, each with the first column.
    pub(super) fn in_bands(self) -> Vec<Self> {
        let all_rows = || self.rows.iter().chain([&self.columns]);
        let width = |column: usize| {
            GAP + all_rows()
                .filter_map(|row| row.get(column))
                .map(|cell| longest_word(cell).min(LONGEST_WORD))
                .max()
                .unwrap_or(0)
        };
        let (widths, others) =
            (Vec::from_iter((0..self.columns.len()).map(width)), Vec::from_iter(1..self.columns.len()));
        let fits = |band: &[usize]| widths[0] + band.iter().map(|&column| widths[column]).sum::<usize>() <= PAGE_WIDTH;
        if others.is_empty() || fits(&others) {
            return vec![self];
        }
        let mut sizes = (2..).map(|bands| others.len().div_ceil(bands));
        let size = sizes.find(|&size| others.chunks(size).all(fits)).expect("two columns fit");
        let band = |own: &[usize]| {
            let pick =
                |row: &Vec<String>| [0].iter().chain(own).filter_map(|&column| row.get(column).cloned()).collect();
            let is_last = own.last() == others.last();
            Self {
                caption: format!("{}{}", self.caption, if own[0] > 1 { " (continued)" } else { "" }),
                columns: pick(&self.columns),
                rows: self.rows.iter().map(pick).collect(),
                left_out: if is_last { self.left_out } else { 0 },
                note: if is_last { self.note.clone() } else { String::new() },
            }
        };
        others.chunks(size).map(band).collect()
    }
}
