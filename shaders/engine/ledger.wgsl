// The run's books: counters that the host reads back. `src/engine/ledger.rs` has the layout.

fn replica_word(me: Body, word: u32) -> u32 {
    return HEADER_WORDS + (me.space >> 16u) * scene.replica_words + word;
}

fn person_word(person: u32, word: u32) -> u32 {
    return scene.people + person * scene.person_words + word;
}

// The side of every cell of the maps is a multiple of this, in lattice units.
const FINEST_CELL_UNITS = 50000u;

// The maps' cell under a point. Beyond their edge it is the nearest one.
fn map_cell(point: vec2u) -> u32 {
    let corner = vec2u(scene.map_west, scene.map_south);
    // Processors divide integers one thread at a time, unless by a constant. Floats are exact for the rest.
    let finest = vec2f((max(point, corner) - corner) / FINEST_CELL_UNITS) + 0.5;
    let cell = min(vec2u(finest * f32(FINEST_CELL_UNITS) / f32(scene.map_cell_units)), vec2u(scene.map_columns, scene.map_rows) - 1u);
    return cell.y * scene.map_columns + cell.x;
}

// Adds to a 64-bit count that is kept as a low word and a high word.
fn add_wide(low: u32, amount: u32) {
    if atomicAdd(&ledger[low], amount) > ~amount {
        atomicAdd(&ledger[low + 1u], 1u);
    }
}

// Stops the run. Only the first tick with a fault counts, so the error is the same for any batch size.
fn raise(kind: u32, me: Body) {
    let first = atomicLoad(&ledger[FAULT_AT]);
    if first == 0u || first == now.tick + 1u {
        atomicStore(&ledger[FAULT_AT], now.tick + 1u);
        atomicMax(&ledger[FAULT], (me.person << 3u) | kind);
    }
}

// A run freezes at the tick where it completes, stalls or needs new routes, so its result does not depend on how
// far the host had submitted ahead. These words change only in a tick that is not frozen, and only to
// values that leave that tick unfrozen, so all threads of a dispatch agree.
fn is_frozen(me: Body) -> bool {
    let finished_at = atomicLoad(&ledger[replica_word(me, FINISHED_AT)]);
    let progress_at = atomicLoad(&ledger[replica_word(me, PROGRESS_AT)]);
    let is_paused = KEPT && now.tick > atomicLoad(&ledger[replica_word(me, PAUSED_AT)]) - 1u;
    return is_paused || (now.may_freeze != 0u && now.tick >= min(finished_at, progress_at + scene.stall_ticks));
}

// Sets a word to this tick plus one.
fn stamp(word: u32) {
    // Reading first spares all but a few threads the contended write.
    if atomicLoad(&ledger[word]) <= now.tick {
        atomicMax(&ledger[word], now.tick + 1u);
    }
}

// lavapipe ends every loop after one turn once a kernel has made 65,535 turns in all, and says
// nothing. One more loop at the end shows whether that has happened.
fn check_loops(me: Body) {
    var turns = 0u;
    while turns < scene.two {
        turns++;
    }
    if turns != 2u {
        raise(LOOPS_CUT_SHORT, me);
    }
}
