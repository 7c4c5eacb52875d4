//! The run's books: where each counter lies in the ledger buffer, and what the flags mean.
//!
//! In order: a header, one block per replica, the jam map, and one record per person.

use crate::error::{Error, Result};
use crate::limits;

/// Declares `u32` constants, and the same for WGSL as the text `$text`.
macro_rules! shared_constants {
    ($text:ident: $($(#[$doc:meta])* $name:ident = $value:literal;)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*
        pub const $text: &str = concat!($("const ", stringify!($name), " = ", $value, "u;\n",)*);
    };
}
pub(super) use shared_constants;

shared_constants! { WGSL:
    // The header.
    FAULTS = 0;
    FAULT_PERSON = 1;
    /// The number of ticks run, which shows that a submit was carried out.
    STAMP = 2;
    SLOTS_USED = 3;
    HEADER_WORDS = 8;

    // A replica's block, before its line, zone and crowd counts.
    FINISHED_AT = 0;
    PROGRESS_AT = 1;
    /// People who can move and have not left, whether or not they have entered.
    TO_LEAVE = 2;
    LEFT = 3;
    /// People who were let in on the GPU.
    ARRIVED = 4;

    // A person's record. Each time is a tick plus one, so that zero means "not yet".
    ENTERED_AT = 0;
    LEFT_AT = 1;
    EXIT = 2;
    /// In lattice units, as a low word and a high word.
    WALKED = 3;
    /// One word per line.
    FIRST_CROSSINGS = 5;

    // The bits of FAULTS.
    TOO_MUCH_WORK = 1;
    NOT_FINITE = 2;
    AT_WALL = 4;
}

/// Words at the start of a replica's block that have the same meaning in every scene.
pub const REPLICA_HEADER_WORDS: u32 = 5;

/// What the host reads after every batch.
#[derive(Debug, Clone, Copy)]
pub struct Counters {
    pub stamp: u32,
    pub finished_at: u32,
    pub progress_at: u32,
    pub to_leave: u32,
    pub left: u32,
    pub arrived: u32,
}

impl Counters {
    pub const WORDS: usize = (HEADER_WORDS + REPLICA_HEADER_WORDS) as usize;

    /// Reads the ledger's first words, or turns the flag that a kernel raised into an error.
    pub fn read(words: &[u32]) -> Result<Self> {
        let (faults, person) = (words[FAULTS as usize], words[FAULT_PERSON as usize] + 1);
        if faults != 0 {
            return Err(Error::Simulation(explain(faults, person)));
        }
        let replica = |word: u32| words[(HEADER_WORDS + word) as usize];
        Ok(Self {
            stamp: words[STAMP as usize],
            finished_at: replica(FINISHED_AT),
            progress_at: replica(PROGRESS_AT),
            to_leave: replica(TO_LEAVE),
            left: replica(LEFT),
            arrived: replica(ARRIVED),
        })
    }
}

fn explain(faults: u32, person: u32) -> String {
    const REPORT: &str = "this is a fault in Throng or the driver; please report it with the scenario";
    let (problem, remedy) = if faults & TOO_MUCH_WORK != 0 {
        (
            format!("has more around them than one step can look at (the limit is {} people)", limits::NEIGHBOURS),
            "thin the crowd, shorten the model's reach, or simplify the walls there",
        )
    } else if faults & NOT_FINITE != 0 {
        (
            "was given a velocity that is not a finite number".into(),
            "shorten model.time_step, or use the model's defaults",
        )
    } else {
        debug_assert_eq!(faults, AT_WALL);
        ("came to touch a wall with their centre".into(), REPORT)
    };
    format!("the simulation was stopped: person {person} {problem}\n  {remedy}")
}
