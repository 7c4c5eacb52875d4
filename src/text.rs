//! Reading users' text files, and writing them back.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use crate::error::{Fault, Place};
use crate::limits;

/// Reads a whole text file. If the file cannot be opened, the fault points to `named_at`, where the input names it.
pub fn read(path: &Path, named_at: &Place) -> Result<String, Fault> {
    read_from(File::open(path), path, named_at, limits::FILE_BYTES)
}

/// Reads a text file, which is gzipped if its name says so.
pub fn read_unpacked(path: &Path, named_at: &Place, limit: u64) -> Result<String, Fault> {
    read_from(open_unpacked(path), path, named_at, limit)
}

pub fn open_unpacked(path: &Path) -> io::Result<Box<dyn Read>> {
    let (file, is_packed) =
        (File::open(path)?, path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")));
    Ok(if is_packed { Box::new(flate2::read::MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// Reads UTF-8 text of at most `limit` bytes from any source. Messages call the source `path`.
pub fn read_from(source: io::Result<impl Read>, path: &Path, named_at: &Place, limit: u64) -> Result<String, Fault> {
    let (bytes, place) = (read_bytes(source, path, named_at, limit)?, Place::whole(path.display()));
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = Lines::of(&text).at(text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        return Err(place.at_line(line).fault("this is not UTF-8 text", "save the file as UTF-8"));
    }
    Ok(text.into_owned())
}

/// Reads all bytes of a source, and fails if there are more than `limit`. Messages call the source `path`.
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

/// Replaces a file's text, and keeps its byte order mark, its encoding, its permissions and any link that leads to it.
#[cfg(feature = "view")]
pub fn overwrite(path: &Path, text: &str) -> crate::error::Result<()> {
    use std::io::Write;

    use crate::error::Writing;

    let target = path.canonicalize().writing(path)?;
    let (old, mut start) = (File::options().read(true).append(true).open(&target).writing(path)?, Vec::new());
    (&old).take(3).read_to_end(&mut start).writing(path)?;
    let marked = format!("\u{feff}{text}");
    let bytes = match encoding_rs::Encoding::for_bom(&start).map(|(encoding, _)| encoding.name()) {
        Some("UTF-16LE") => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some("UTF-16BE") => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Some(_) => marked.into_bytes(),
        None => text.into(),
    };
    // The text goes to a temporary file that then replaces the old one, so a full disk cannot cut it short.
    let mut partial = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target)).writing(path)?;
    partial.as_file().set_permissions(old.metadata().writing(path)?.permissions()).writing(path)?;
    partial.write_all(&bytes).and_then(|()| partial.as_file().sync_all()).writing(path)?;
    drop(old);
    partial.persist(&target).map(drop).map_err(|failed| failed.error).writing(path)
}

/// A character encoding, of the kind that CAD and GIS files declare.
#[derive(Clone, Copy)]
pub enum CodePage {
    Web(&'static encoding_rs::Encoding),
    Dos(&'static dyn yore::CodePage),
}

impl CodePage {
    pub const UTF_8: Self = Self::Web(&encoding_rs::UTF_8_INIT);
    pub const WESTERN: Self = Self::Web(&encoding_rs::WINDOWS_1252_INIT);

    /// The encoding with a name such as `UTF-8`, `932`, `ANSI_1251`, `dos850` or `88591`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim_matches(|letter: char| !letter.is_ascii_alphanumeric());
        let number = name.trim_start_matches(|letter: char| !letter.is_ascii_digit());
        let iso = number.strip_prefix("8859").map(|part| format!("iso-8859-{}", part.trim_start_matches(['-', '_'])));
        let labelled = encoding_rs::Encoding::for_label(iso.as_deref().unwrap_or(name).as_bytes());
        labelled.map(Self::Web).or_else(|| Self::numbered(number.parse().ok()?))
    }

    pub fn numbered(number: u16) -> Option<Self> {
        use yore::code_pages::{CP437, CP737, CP850, CP852, CP855, CP857, CP860, CP861, CP863, CP865, CP869};
        Some(Self::Dos(match number {
            437 => &CP437,
            737 => &CP737,
            850 => &CP850,
            852 => &CP852,
            855 => &CP855,
            857 => &CP857,
            860 => &CP860,
            861 => &CP861,
            863 => &CP863,
            865 => &CP865,
            869 => &CP869,
            _ => return codepage::to_encoding(number).map(Self::Web),
        }))
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Web(encoding) => encoding.decode(bytes).0,
            Self::Dos(page) => page.decode_lossy(bytes),
        }
    }
}

/// Normalises a name, so that names are equal if they differ only in letter case, or in whether an accent is a
/// character of its own.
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

    /// The number of the line that holds a byte offset. Lines are counted from 1.
    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|&end| end < offset) + 1
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
