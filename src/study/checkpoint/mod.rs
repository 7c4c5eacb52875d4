//! Checkpoints: the state of a run on disk, from which it goes on to the same bytes.
//!
//! The file is a line of text that gives its format, and then one gzip member, whose CRC-32 is the checksum. That holds
//! a [`Heading`] and a [`State`] in postcard's encoding.

mod frames;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};

pub use self::frames::{FrameLog, Logged};
use crate::engine::Snapshot;
use crate::error::{Fault, Place, Result, Writing};
use crate::output::{Replay, Trails};
use crate::text;

const MARK: &str = "Throng checkpoint, format ";
const FORMAT: u32 = 1;
const AFRESH: &str = "delete it to start afresh";

/// Which run it is of.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub inputs_sha256: String,
    /// Of the trajectories, if there are any.
    pub fps: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct State {
    pub every_s: f64,
    pub frames: Logged,
    pub trails: Trails,
    pub replay: Replay,
    pub snapshot: Snapshot,
}

/// The checkpoint in a results folder, which need not exist yet.
pub struct Checkpoint {
    path: PathBuf,
    heading: Heading,
}

impl Checkpoint {
    pub const FILE_NAME: &str = "checkpoint.throng";

    pub fn new(folder: &Path, heading: Heading) -> Self {
        Self { path: folder.join(Self::FILE_NAME), heading }
    }

    pub fn frames_path(&self) -> PathBuf {
        self.path.with_extension("frames")
    }

    pub fn fault(&self, problem: &str, remedy: &str) -> Fault {
        Place::whole(self.path.display()).fault(problem, remedy)
    }

    pub fn damaged(&self) -> Fault {
        self.fault("this checkpoint is damaged", AFRESH)
    }

    /// The last one stays until this one is whole and on the disk.
    pub fn save(&self, state: &State) -> Result<()> {
        let partial = self.path.with_extension("partial");
        let write = || {
            let mut file = File::create(&partial)?;
            writeln!(file, "{MARK}{FORMAT}")?;
            let mut packer = GzEncoder::new(file, Compression::fast());
            packer.write_all(&postcard::to_stdvec(&(&self.heading, state)).map_err(std::io::Error::other)?)?;
            packer.finish()?.sync_all()?;
            fs::rename(&partial, &self.path)
        };
        // The error that matters is the first.
        write().inspect_err(|_| drop(fs::remove_file(&partial))).writing(&self.path)
    }

    pub fn load(&self) -> Result<State, Fault> {
        let file = File::open(&self.path)
            .map_err(|cause| text::unreadable(&self.path, &Place::whole(self.path.display()), &cause))?;
        let (mut file, mut line, mut bytes) = (BufReader::new(file), String::new(), Vec::new());
        file.by_ref().take(64).read_line(&mut line).map_err(|_| self.damaged())?;
        let format: u32 =
            line.trim_end().strip_prefix(MARK).and_then(|format| format.parse().ok()).ok_or_else(|| self.damaged())?;
        if format != FORMAT {
            let problem = format!("this checkpoint has format {format}, and this Throng reads format {FORMAT}");
            return Err(self.fault(&problem, "resume it with the Throng that wrote it, or a later one"));
        }
        GzDecoder::new(file)
            .read_to_end(&mut bytes)
            .map_err(|_| self.fault("this checkpoint is cut short, or fails its checksum", AFRESH))?;
        let (heading, rest) = postcard::take_from_bytes::<Heading>(&bytes).map_err(|_| self.damaged())?;
        if heading.inputs_sha256 != self.heading.inputs_sha256 {
            let problem = "this checkpoint is of another scenario, or of other overrides";
            return Err(
                self.fault(problem, &format!("give the files and the flags that the run began with, or {AFRESH}"))
            );
        }
        if heading.fps != self.heading.fps {
            let made = heading
                .fps
                .map_or("without --trajectories".into(), |fps| format!("with --trajectories and --fps {fps}"));
            return Err(self.fault(
                &format!("this checkpoint was made {made}"),
                &format!("resume it in the same way, or {AFRESH}"),
            ));
        }
        postcard::from_bytes(rest).map_err(|_| self.damaged())
    }

    /// The files to remove once the run is over.
    pub fn file_names() -> [String; 3] {
        ["throng", "frames", "partial"].map(|extension| format!("checkpoint.{extension}"))
    }
}
