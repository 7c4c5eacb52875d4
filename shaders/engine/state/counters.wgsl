// The state buffer: counters, measures, and a record for each person. `src/engine/state/` has its layout.

#import engine/bindings
#import engine/state/agent

fn person_word(person: u32, word: u32) -> u32 {
    return scene.people + person * scene.person_words + word;
}

// The side of every cell of the maps is a multiple of this, in lattice units.
const FINEST_CELL_UNITS = 50000u;

// The index of the map cell under a point, or of the nearest cell if the point is beyond the maps' edge.
fn map_cell(point: vec2u) -> u32 {
    let corner = vec2u(scene.map_west, scene.map_south);
    // On lavapipe, integer division runs one thread at a time unless by a constant. So only the division by
    // FINEST_CELL_UNITS is in integers, and that by the cell's size is in floats, which are exact here.
    let finest = vec2f((max(point, corner) - corner) / FINEST_CELL_UNITS) + 0.5;
    let cell = min(vec2u(finest * f32(FINEST_CELL_UNITS) / f32(scene.map_cell_units)), vec2u(scene.map_columns, scene.map_rows) - 1u);
    return cell.y * scene.map_columns + cell.x;
}

fn load_pair(word: u32) -> vec2u {
    return vec2u(atomicLoad(&state_buffer[word]), atomicLoad(&state_buffer[word + 1u]));
}

fn store_pair(word: u32, pair: vec2u) {
    atomicStore(&state_buffer[word], pair.x);
    atomicStore(&state_buffer[word + 1u], pair.y);
}

// Adds to a 64-bit count that is kept as a low word and a high word.
fn add_wide(low: u32, amount: u32) {
    if atomicAdd(&state_buffer[low], amount) > ~amount {
        atomicAdd(&state_buffer[low + 1u], 1u);
    }
}

// The kind of fault that this thread has met, or zero.
var<private> fault: u32;

fn raise(kind: u32) {
    fault = max(fault, kind);
}

// Whether the run is frozen. A run freezes at the tick where it completes, stalls or needs new routes, so its result
// does not depend on how far the host had submitted ahead. The counters read here change only in a tick that is not
// frozen, and only to values that leave that tick unfrozen, so all threads of a dispatch agree.
fn is_frozen() -> bool {
    let finished_at = atomicLoad(&state_buffer[scene.counters + FINISHED_AT]);
    let progress_at = atomicLoad(&state_buffer[scene.counters + PROGRESS_AT]);
    let is_paused = PAUSES && now.tick > atomicLoad(&state_buffer[scene.counters + PAUSED_AT]) - 1u;
    let is_ahead = REPLICATED && now.tick < atomicLoad(&state_buffer[scene.counters + WAITS_UNTIL]);
    return is_paused || is_ahead || (now.may_freeze != 0u && now.tick >= min(finished_at, progress_at + scene.stall_ticks));
}

// The reason for which the host has started this kernel for my replica, such as BY_EVENT, or zero if the kernel was
// started only for other replicas.
fn reason_for_call() -> u32 {
    return atomicLoad(&state_buffer[scene.counters + CALLED]);
}

// Records in a word of the state buffer that something happened in this tick, as the tick plus one. Zero means never.
fn stamp(word: u32) {
    // Many threads stamp the same word in a tick. Reading it first spares all but a few of them the slow atomic write.
    if atomicLoad(&state_buffer[word]) <= now.tick {
        atomicMax(&state_buffer[word], now.tick + 1u);
    }
}

// Notes that the run waits for one person less. It is complete if that was the last.
fn wait_for_one_less() {
    if atomicSub(&state_buffer[scene.counters + TO_LEAVE], 1u) == 1u {
        atomicStore(&state_buffer[scene.counters + FINISHED_AT], now.tick + 1u);
    }
}

// Makes someone who has yet to leave stay where they are for good.
fn stay_for_good(me: ptr<function, Agent>) {
    me.moves_at = NEVER;
    stamp(scene.counters + PROGRESS_AT);
    wait_for_one_less();
}

// Stops the run if this thread has met a fault. Every kernel that may meet a fault calls this function last.
fn report_faults(me: Agent) {
    // lavapipe ends every loop after one turn once a kernel has made 65,535 turns in all, and says
    // nothing. One more loop shows whether that has happened.
    var turns = 0u;
    while turns < batch.two {
        turns++;
    }
    if turns != 2u {
        raise(LOOPS_CUT_SHORT);
    }
    // Only the first tick with a fault counts, so the error is the same however many ticks a submit holds.
    if fault != 0u && atomicLoad(&state_buffer[scene.counters + FAULT_AT]) - 1u >= now.tick {
        atomicStore(&state_buffer[scene.counters + FAULT_AT], now.tick + 1u);
        atomicMax(&state_buffer[scene.counters + FAULT], (me.person << 3u) | fault);
    }
}
