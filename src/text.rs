//! Users' text files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Fault, Place};
use crate::limits;

/// Reads a whole text file. A file that cannot be opened is blamed on `named_at`.
pub fn read(path: &Path, named_at: &Place) -> Result<String, Fault> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)).map_err(|cause| {
        named_at.fault(format!("cannot read \"{}\": {cause}", path.display()), "check the file's name and folder")
    })?;
    let place = Place::whole(path.display());
    if bytes.len() as u64 > limits::FILE_BYTES {
        let problem = format!("the file is over the limit of {} MiB", limits::FILE_BYTES >> 20);
        return Err(place.fault(problem, "simplify it, or cut it down to the part that is simulated"));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = Lines::of(&text).at(text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(place.at_line(line).fault("this is not UTF-8 text", "save the file as UTF-8"));
    }
    Ok(text.into_owned())
}

/// Finds the line of a byte offset.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    /// Counted from 1.
    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| end < offset) + 1
    }
}
