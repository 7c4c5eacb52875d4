//! What can go wrong, and the list that collects every fault of an input before any is shown.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The result of any call into Throng.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is wrong. Holds every fault that was found.
    #[error("{}", list(.0))]
    Input(Vec<Fault>),
    /// No adapter could be opened, or the one in use failed.
    #[error("{message}")]
    #[non_exhaustive]
    Device {
        /// The cause and a remedy.
        message: String,
    },
    /// A safety check on the GPU stopped the simulation, whose state must not be used.
    #[error("{message}")]
    #[non_exhaustive]
    Simulation {
        /// The person and the time at which the check failed, the cause and a remedy.
        message: String,
    },
    /// Something outside Throng is missing or has failed: the display, or ffmpeg.
    #[error("{message}")]
    #[non_exhaustive]
    System {
        /// The cause and a remedy.
        message: String,
    },
    /// A result could not be written.
    #[error("cannot write {}: {source}\n  {}", path.display(), remedy(source))]
    #[non_exhaustive]
    Output {
        /// The file or folder.
        path: PathBuf,
        /// What the system reported.
        source: std::io::Error,
    },
}

impl Error {
    /// The error for a file that could not be written.
    pub fn output(path: impl Into<PathBuf>, source: std::io::Error) -> Self {
        Self::Output { path: path.into(), source }
    }
}

fn remedy(cause: &std::io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "free some space there, or choose another folder",
        _ => "choose another folder, or make this one writable",
    }
}

fn list(faults: &[Fault]) -> String {
    faults.iter().map(Fault::to_string).collect::<Vec<_>>().join("\n")
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Input(vec![fault])
    }
}

/// Names the file that a failed write was meant for.
pub(crate) trait Writing<T> {
    fn writing(self, path: &Path) -> Result<T>;
}

impl<T, E: Into<Box<dyn std::error::Error + Send + Sync>>> Writing<T> for Result<T, E> {
    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            Error::output(path, cause.into().downcast().map_or_else(std::io::Error::other, |cause| *cause))
        })
    }
}

/// One thing wrong with an input, or worth a warning.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The file, or the option or call that gave the value.
    pub source: String,
    /// The line in that file, counted from 1.
    pub line: Option<u32>,
    /// What is wrong, in words that include the faulty value.
    pub problem: String,
    /// What the user can do about the problem.
    pub remedy: String,
}

impl Fault {
    /// The fault worded as a warning in a report.
    pub(crate) fn as_caution(&self) -> String {
        format!("Warning: {} ({}).", self.problem, self.remedy)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}\n  {}", self.source, self.problem, self.remedy)
    }
}

/// Where an input value came from: a file and perhaps a line, or an option or a call.
#[derive(Debug, Clone)]
pub(crate) struct Place {
    pub source: Arc<str>,
    pub line: Option<u32>,
}

impl Place {
    pub fn whole(source: impl fmt::Display) -> Self {
        Self { source: source.to_string().into(), line: None }
    }

    pub fn at_line(&self, line: usize) -> Self {
        Self { source: self.source.clone(), line: u32::try_from(line).ok() }
    }

    pub fn fault(&self, problem: impl Into<String>, remedy: impl Into<String>) -> Fault {
        Fault { source: self.source.to_string(), line: self.line, problem: problem.into(), remedy: remedy.into() }
    }
}

/// The faults and warnings found so far. Code that reads input adds to them, and carries on with what is still usable.
#[derive(Debug, Default)]
pub(crate) struct Diagnostics {
    faults: RefCell<Vec<Fault>>,
    warnings: RefCell<Vec<Fault>>,
    has_stopped: Cell<bool>,
    /// The names of tables that were refused. A reference to one is no fault of its own.
    pub refused_names: RefCell<HashSet<String>>,
}

impl Diagnostics {
    pub fn refuse(&self, fault: Fault) {
        let mut faults = self.faults.borrow_mut();
        if self.has_stopped() {
            return;
        } else if faults.len() + 1 == crate::limits::FAULTS {
            let remedy = format!("{}; reading stops here, after {} faults", fault.remedy, crate::limits::FAULTS);
            self.stop();
            return faults.push(Fault { remedy, ..fault });
        }
        faults.push(fault);
    }

    /// Stops collecting faults, after an input has exceeded a limit. Reading on would be slow, and would find only
    /// faults that follow from that one.
    pub fn stop(&self) {
        self.has_stopped.set(true);
    }

    pub fn has_stopped(&self) -> bool {
        self.has_stopped.get()
    }

    pub fn has_faults(&self) -> bool {
        !self.faults.borrow().is_empty()
    }

    pub fn warn(&self, warning: Fault) {
        self.warnings.borrow_mut().push(warning);
    }

    /// Returns the result's value, or records its fault and returns `None`.
    pub fn keep<T>(&self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|fault| self.refuse(fault)).ok()
    }

    /// Returns `made` with the warnings or, if there were faults, all the faults in the order of their lines.
    pub fn conclude<T>(self, made: Option<T>) -> Result<(T, Vec<Fault>)> {
        let mut faults = self.faults.into_inner();
        faults.sort_by(|a, b| (&a.source, a.line).cmp(&(&b.source, b.line)));
        faults.dedup();
        match made {
            Some(made) if faults.is_empty() => Ok((made, self.warnings.into_inner())),
            _ => Err(Error::Input(faults)),
        }
    }
}

/// The remedy for a name that is not in `known`: the most similar known name, and the list of choices.
pub(crate) fn suggest(name: &str, known: &[impl AsRef<str>]) -> String {
    const LISTED: usize = 24;
    const COMPARED: usize = 48;
    let start: String = name.to_lowercase().chars().take(100).collect();
    // From a long list, only the names whose start or end is most like that of `name` are compared.
    let shared = |other: &str| {
        let from_front = start.bytes().zip(other.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        from_front + start.bytes().rev().zip(other.bytes().rev()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
    };
    let mut likely = Vec::from_iter(known.iter().map(AsRef::as_ref));
    if likely.len() > COMPARED {
        let mut ranked = Vec::from_iter(likely.iter().map(|&other| (std::cmp::Reverse(shared(other)), other)));
        likely = ranked.select_nth_unstable(COMPARED).0.iter().map(|&(_, other)| other).collect();
    }
    let likenesses = likely.into_iter().map(|other| (strsim::jaro_winkler(&start, &other.to_lowercase()), other));
    let Some((likeness, nearest)) = likenesses.max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return "none is defined; add one first".into();
    };
    let more = if known.len() > LISTED { ", ..." } else { "" };
    let choices = Vec::from_iter(known.iter().take(LISTED).map(AsRef::as_ref)).join(", ");
    if known.len() > 1 && likeness > 0.6 {
        format!("did you mean `{nearest}`? The choices are: {choices}{more}")
    } else {
        format!("the choices are: {choices}{more}")
    }
}

/// The start of a text that may be too long to quote whole.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

/// A length or coordinate for a message: three decimals at most, with no trailing zeros.
pub(crate) fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3 + 0.0
}

/// The phrase ` on the floor "NAME"`, to follow a position in a message. Empty for `None`, as when there is only one
/// floor.
pub(crate) fn on_floor(name: Option<&str>) -> String {
    name.map_or(String::new(), |name| format!(" on the floor \"{}\"", excerpt(name)))
}
