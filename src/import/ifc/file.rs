//! The bytes of an IFC model, from a plain file, a gzipped one or an `.ifczip`.

use std::fs::File;
use std::path::Path;

use crate::error::{Fault, Place};
use crate::{limits, text};

/// The first and the last keyword of a model are looked for within so many bytes of its ends.
const MARGIN: usize = 4096;

pub fn is_model(path: &Path) -> bool {
    let name = text::file_name(path).to_lowercase();
    [".ifc", ".ifc.gz", ".ifczip", ".ifc.zip", ".ifcxml"].iter().any(|ending| name.ends_with(ending))
}

pub fn read(path: &Path) -> Result<Vec<u8>, Fault> {
    let place = Place::whole(path.display());
    if path.metadata().is_ok_and(|file| file.len() > limits::MODEL_BYTES) {
        return Err(text::too_large(&place, limits::MODEL_BYTES));
    }
    let bytes = match text::file_name(path).to_lowercase().ends_with("zip") {
        true => unzip(path, &place)?,
        false => text::read_bytes(text::open_unpacked(path), path, &place, limits::MODEL_BYTES)?,
    };
    let has = |part: &[u8], word: &[u8]| part.windows(word.len()).any(|there| there.eq_ignore_ascii_case(word));
    if bytes.trim_ascii().is_empty() {
        Err(place.fault("the file is empty", "export the model again"))
    } else if !has(&bytes[..bytes.len().min(MARGIN)], b"ISO-10303-21") {
        Err(place.fault("this is not an IFC model in STEP form", "export it as .ifc; ifcXML and UTF-16 are not read"))
    } else if !has(&bytes[bytes.len().saturating_sub(MARGIN)..], b"END-ISO-10303-21") {
        Err(place.fault("the model is cut short: it does not end in END-ISO-10303-21", "copy or export it again"))
    } else {
        Ok(bytes)
    }
}

fn unzip(path: &Path, place: &Place) -> Result<Vec<u8>, Fault> {
    let invalid =
        |cause| place.fault(format!("this is not a whole ZIP archive: {cause}"), "pack it again, or unpack it");
    let file = File::open(path).map_err(|cause| text::unreadable(path, place, &cause))?;
    let mut archive = zip::ZipArchive::new(file).map_err(invalid)?;
    let mut models = Vec::new();
    for index in 0..archive.len() {
        let name = String::from_utf8_lossy(archive.by_index_raw(index).map_err(invalid)?.name_raw()).to_lowercase();
        // macOS adds a metadata file of a like name for each file in an archive.
        models.extend((name.ends_with(".ifc") && !name.starts_with("__macosx/")).then_some(index));
    }
    let [model] = models[..] else {
        return Err(place.fault(format!("the archive holds {} .ifc files", models.len()), "pack exactly one"));
    };
    let member = archive.by_index(model).map_err(invalid)?;
    if member.size() > limits::MODEL_BYTES {
        return Err(text::too_large(place, limits::MODEL_BYTES));
    }
    text::read_bytes(Ok(member), path, place, limits::MODEL_BYTES)
}
