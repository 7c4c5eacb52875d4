//! The run's books: where each counter lies in the ledger buffer, and what the flags mean.
//!
//! In order: a header, the counters of each replica, and then for each replica its counts of lines, zones, floors and crowds,
//! the zones' intervals, the maps, the gauges of jams, the facilities, the named states, the air, one record per person, and the queue of
//! requests for routes.

use super::scene::Scene;
use crate::error::{Error, Result};
use crate::limits;
use crate::models::own;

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

    /// The number of ticks run, which shows that a submit was carried out.
    STAMP = 0;
    SLOTS_USED = 1;
    #[expect(dead_code, reason = "only the sort uses it")]
    SLOTS_UNSORTED = 2;
    /// Bodies of people who have left, which still walk on beyond a doorway.
    WALKING_ON = 3;
    HEADER_WORDS = 4;

    // A replica's counters.
    FINISHED_AT = 0;
    PROGRESS_AT = 1;
    /// People who can move and have not left, whether or not they have entered.
    TO_LEAVE = 2;
    LEFT = 3;
    /// People who were let in on the GPU.
    ARRIVED = 4;
    /// The tick at which a door or an exit has shut itself, or zero.
    PAUSED_AT = 5;
    /// The first tick with a fault, plus one, and the highest `person << 3 | kind` in that tick.
    FAULT_AT = 6;
    FAULT = 7;
    /// The tick that this replica has reached, if the clock was set back for another.
    WAITS_UNTIL = 8;
    /// Why the host runs a kernel between two ticks, or zero if that is for other replicas.
    CALLED = 9;
    COUNTER_WORDS = 10;

    // A person's record. Each time is a tick plus one, so that zero means "not yet".
    ENTERED_AT = 0;
    LEFT_AT = 1;
    EXIT = 2;
    /// In lattice units, as a low word and a high word.
    WALKED = 3;
    /// One word per line: the complement of the tick, so that the greatest is the first.
    FIRST_CROSSINGS = 5;

    // What was spent in a zone during an interval, or in a cell of the maps. The first word sums
    // `lattice units walked << SPENT_TICK_BITS` plus ticks, which leaves room for steps of 40 m.
    SPENT_TICK_BITS = 10;
    /// How often that sum has carried out of the word, and out of the ticks' bits.
    WORD_CARRIES = 1;
    TICK_CARRIES = 2;
    /// Those of the ticks that were spent by people who had not set off, as a low word and a high word.
    TICKS_WAITED = 3;
    SPENT_WORDS = 5;

    // The surveys in a cell. Each sum is a low word and a high word.
    // Densities and velocities are in 1 / SURVEY_SCALE of their units.
    SURVEYED = 0;
    DENSITY_SUM = 2;
    /// Of x and then y, each with VELOCITY_BIAS added to keep it positive.
    VELOCITY_SUMS = 4;
    SQUARED_VELOCITY_SUM = 8;
    PEAK_DENSITY = 10;
    /// The number of surveys that found congestion, the complement of the first one's tick, and the last one's plus one.
    CONGESTED = 11;
    CONGESTED_FIRST = 12;
    CONGESTED_LAST = 13;
    SURVEY_WORDS = 14;
    SURVEY_SCALE = 1024;
    VELOCITY_BIAS = 32768;

    /// A gauge of jams adds up shares of the free speed in steps of one over this.
    GAUGE_SCALE = 256;
    /// People, those shares, and strides foreseen.
    GAUGE_WORDS = 3;
    // Why intents are worked out afresh.
    BY_EVENT = 1;
    BY_JAMS = 2;
    AS_PLACED = 3;

    // The kinds of fault.
    TOO_MANY_NEIGHBOURS = 1;
    LOOPS_CUT_SHORT = 2;
    NOT_FINITE = 3;
    AT_WALL = 4;
    UNNAMED_STATE = 5;
    TOO_MANY_TURNS = 6;
}

/// What the host reads after every batch.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counters {
    pub finished_at: u32,
    pub progress_at: u32,
    pub to_leave: u32,
    pub left: u32,
    pub arrived: u32,
    pub paused_at: u32,
}

impl Counters {
    /// Reads those of one replica, or turns the flag that a kernel raised into an error.
    pub fn read(words: &[u32], scene: &Scene) -> Result<Self> {
        if let Some(tick) = words[FAULT_AT as usize].checked_sub(1) {
            return Err(explain(words[FAULT as usize], scene.clock.seconds(tick), scene));
        }
        let replica = |word: u32| words[word as usize];
        Ok(Self {
            finished_at: replica(FINISHED_AT),
            progress_at: replica(PROGRESS_AT),
            to_leave: replica(TO_LEAVE),
            left: replica(LEFT),
            arrived: replica(ARRIVED),
            paused_at: replica(PAUSED_AT),
        })
    }
}

fn explain(fault: u32, time_s: f64, scene: &Scene) -> Error {
    let mut files =
        Vec::from_iter(scene.cast.programs.iter().filter(|program| program.is_own).map(|program| &*program.name));
    files.dedup();
    let (files, seed) = (files.join(" or "), scene.seed);
    let (of_turns, of_numbers, of_states) = (
        format!(
            "look for a loop without end in {files}; the limit is {} turns for one person in one step",
            own::MOST_TURNS
        ),
        format!("look in {files} for a division by zero, the root of a negative number, or a step that is too long"),
        format!("keep x of the state in {files} from 0 to one less than the number of `states`"),
    );
    let too_many = format!("has too many neighbours (the limit is {} people)", limits::NEIGHBOURS);
    let (problem, remedy) = match fault & 7 {
        TOO_MANY_NEIGHBOURS => (too_many.as_str(), "thin the crowd, or shorten the model's reach"),
        LOOPS_CUT_SHORT => (
            "has more walls and people around them than this device looks at in one step",
            "simplify the curved walls there, or use a real GPU",
        ),
        TOO_MANY_TURNS => ("has run a loop for too long", &*of_turns),
        UNNAMED_STATE => ("is in a state that has no name", &*of_states),
        NOT_FINITE if !files.is_empty() => ("got a number that is not finite", &*of_numbers),
        NOT_FINITE => {
            ("got a velocity that is not a finite number", "shorten model.time_step, or use the model's defaults")
        }
        kind => {
            debug_assert_eq!(kind, AT_WALL);
            (
                "touches a wall with their centre",
                "this is a fault in Throng or the driver; please report it with the scenario",
            )
        }
    };
    Error::Simulation {
        message: format!("stopped at {time_s} s: person {} {problem}, with seed {seed}\n  {remedy}", (fault >> 3) + 1),
    }
}
