//! An `.sf` file: Fortran records with the time and the values of each frame of one slice in one mesh.

use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::index::Slice;
use crate::error::{Fault, Place};
use crate::{limits, text};

/// The bytes of the three names, of 30 bytes each, with their records' markers.
const NAMES_BYTES: u64 = 114;
const HEADER_BYTES: u64 = 146;
/// The bytes of a frame before its values: the time's record, and the first marker of the values' record.
const BEFORE_VALUES: u64 = 16;
const REMEDY: &str = "let FDS finish, and copy all its files again";

pub struct SliceFile {
    /// The file as the user has it.
    pub path: PathBuf,
    /// An unpacked copy, if that file is gzipped.
    unpacked: Option<TempPath>,
    /// The number of values in one layer, and the number of layers.
    layer_values: usize,
    layers: usize,
    /// The time of each frame in s, with its number in the file. Of the frames that a restart repeats, it has the later.
    pub frames: Vec<(f64, u64)>,
    /// A hash of all that `scan` has read.
    pub fingerprint: u64,
}

/// An open [`SliceFile`].
pub struct Reader<'a> {
    of: &'a SliceFile,
    file: File,
}

impl SliceFile {
    /// Finds a slice's file in `folder`, plain or gzipped, and checks its header against the index.
    pub fn open(folder: &Path, slice: &Slice) -> Result<Self, Fault> {
        let [plain, packed] = ["", ".gz"].map(|ending| folder.join(format!("{}{ending}", slice.file)));
        let is_packed = !plain.exists() && packed.exists();
        let (path, [columns, rows, layers]) = (if is_packed { packed } else { plain }, slice.size());
        let unpack = || -> io::Result<TempPath> {
            let mut copy = tempfile::NamedTempFile::new()?;
            io::copy(&mut text::open_unpacked(&path)?.take(limits::SLICE_BYTES + 1), &mut copy)?;
            Ok(copy.into_temp_path())
        };
        let unpacked =
            is_packed.then(unpack).transpose().map_err(|cause| text::unreadable(&path, &slice.place, &cause))?;
        let file = Self { path, unpacked, layer_values: columns * rows, layers, frames: Vec::new(), fingerprint: 0 };
        let opened = File::open(file.readable()).map_err(|cause| text::unreadable(&file.path, &slice.place, &cause))?;
        let (mut reader, mut header) = (Reader { of: &file, file: opened }, [0u32; 8]);
        reader.read(NAMES_BYTES, &mut header)?;
        let range = slice.range.as_flattened().iter().map(|&index| index as u32);
        if !header.into_iter().eq([24].into_iter().chain(range).chain([24])) {
            return Err(file.fault(NAMES_BYTES, "this is not the slice that the .smv file lists"));
        }
        Ok(file)
    }

    fn readable(&self) -> &Path {
        self.unpacked.as_deref().unwrap_or(&self.path)
    }

    fn fault(&self, byte: u64, problem: impl std::fmt::Display) -> Fault {
        Place::whole(self.path.display()).fault(format!("at byte {byte}, {problem}"), REMEDY)
    }

    fn values_bytes(&self) -> u64 {
        4 * (self.layer_values * self.layers) as u64
    }

    fn frame_start(&self, frame: u64) -> u64 {
        HEADER_BYTES + frame * (BEFORE_VALUES + self.values_bytes() + 4)
    }

    pub fn reader(&self) -> Result<Reader<'_>, Fault> {
        let unreadable = |cause| text::unreadable(&self.path, &Place::whole(self.path.display()), &cause);
        Ok(Reader { of: self, file: File::open(self.readable()).map_err(unreadable)? })
    }

    /// Checks every frame and notes its time. `look` gets the index among `layers`, the time in s and the values of each
    /// of those layers in each frame, and tells whether they are possible.
    pub fn scan(
        &mut self,
        layers: &[usize],
        mut look: impl FnMut(usize, f64, &mut [f32]) -> bool,
    ) -> Result<(), Fault> {
        let (mut reader, mut frames, mut hasher) =
            (self.reader()?, Vec::<(f64, u64)>::new(), rustc_hash::FxHasher::default());
        let size = reader.file.metadata().map_or(0, |about| about.len());
        if self.unpacked.is_some() && size > limits::SLICE_BYTES {
            let problem = format!("it unpacks to over {} MiB", limits::SLICE_BYTES >> 20);
            return Err(Place::whole(self.path.display()).fault(problem, "unpack it yourself"));
        }
        let count = size.saturating_sub(HEADER_BYTES) / (self.frame_start(1) - HEADER_BYTES);
        if count == 0 || self.frame_start(count) != size {
            return Err(self.fault(size, format!("the file is cut short, after {count} whole frames")));
        }
        let (mut values, marker) = (vec![0.0; self.layer_values], self.values_bytes() as u32);
        for frame in 0..count {
            let (start, mut before, mut after) = (self.frame_start(frame), [0u32; 4], [0u32; 1]);
            reader.read(start, &mut before)?;
            reader.read(self.frame_start(frame + 1) - 4, &mut after)?;
            let time_s = f64::from(f32::from_bits(before[1]));
            if [before[0], before[2], before[3], after[0]] != [4, 4, marker, marker]
                || !(..=limits::TIME).contains(&time_s.abs())
            {
                return Err(self.fault(start, format!("frame {frame} is corrupt")));
            }
            hasher.write_u32(before[1]);
            for (index, &layer) in layers.iter().enumerate() {
                reader.layer(frame, layer, &mut values)?;
                hasher.write(bytemuck::cast_slice(&values));
                if !(values.iter().all(|value| value.is_finite()) && look(index, time_s, &mut values)) {
                    return Err(self.fault(start, format!("frame {frame} has an impossible value")));
                }
            }
            frames.truncate(frames.partition_point(|earlier| earlier.0 < time_s));
            frames.push((time_s, frame));
        }
        (self.frames, self.fingerprint) = (frames, hasher.finish());
        Ok(())
    }

    pub fn end_s(&self) -> f64 {
        self.frames.last().map_or(0.0, |frame| frame.0)
    }
}

impl Reader<'_> {
    fn read<T: bytemuck::Pod>(&mut self, byte: u64, into: &mut [T]) -> Result<(), Fault> {
        let read =
            self.file.seek(SeekFrom::Start(byte)).and_then(|_| self.file.read_exact(bytemuck::cast_slice_mut(into)));
        read.map_err(|cause| self.of.fault(byte, format!("the file is cut short or cannot be read: {cause}")))
    }

    /// Reads one layer of the frame with this number in the file.
    pub fn layer(&mut self, frame: u64, layer: usize, values: &mut [f32]) -> Result<(), Fault> {
        self.read(self.of.frame_start(frame) + BEFORE_VALUES + 4 * (layer * self.of.layer_values) as u64, values)
    }
}
