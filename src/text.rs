//! Users' text files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, Place};
use crate::limits;

/// Reads a whole text file. A file that cannot be opened is blamed on `named_at`.
pub fn read(path: &Path, named_at: &Place) -> Result<String, Fault> {
    read_from(File::open(path), path, named_at, limits::FILE_BYTES)
}

/// The same for a file that is gzipped if its name says so.
pub fn read_unpacked(path: &Path, named_at: &Place, limit: u64) -> Result<String, Fault> {
    read_from(open_unpacked(path), path, named_at, limit)
}

pub fn open_unpacked(path: &Path) -> io::Result<Box<dyn Read>> {
    let (file, is_packed) =
        (File::open(path)?, path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")));
    Ok(if is_packed { Box::new(flate2::read::MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// The same for any source of at most `limit` bytes that `path` stands for.
pub fn read_from(source: io::Result<impl Read>, path: &Path, named_at: &Place, limit: u64) -> Result<String, Fault> {
    let (bytes, place) = (read_bytes(source, path, named_at, limit)?, Place::whole(path.display()));
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = Lines::of(&text).at(text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(place.at_line(line).fault("this is not UTF-8 text", "save the file as UTF-8"));
    }
    Ok(text.into_owned())
}

/// The same without decoding it.
pub fn read_bytes(source: io::Result<impl Read>, path: &Path, named_at: &Place, limit: u64) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| unreadable(path, named_at, &cause))?;
    if bytes.len() as u64 > limit {
        return Err(too_large(&Place::whole(path.display()), limit));
    }
    Ok(bytes)
}

/// The same for names that differ only in letter case, or in whether an accent is a character of its own.
pub fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

pub fn unreadable(path: &Path, named_at: &Place, cause: &io::Error) -> Fault {
    named_at.fault(
        format!("cannot read \"{}\": {cause}", path.display()),
        "check the file's name and folder, and that it is whole",
    )
}

pub fn too_large(place: &Place, limit: u64) -> Fault {
    place.fault(
        format!("the file is over the limit of {} MiB", limit >> 20),
        "simplify it, or cut it down to the part that is needed",
    )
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
