// After each tick, one thread for each facility of each replica grants the highest bid and keeps its books.
// Safety: a thread writes only its own facility's words, and those of the one person whom it deals with.

// A door that has stood idle lets the next person through this share of a headway early, so that late ones cost no flow.
const CREDIT = 0.25;
// A lift's doors close after this long without anyone stepping in, in s.
const DWELL_S = 4.0;

var<private> facility: u32;

fn state(word: u32) -> u32 {
    return state_of(facility, word);
}

fn put(word: u32, value: u32) {
    atomicStore(&ledger[facility_word(facility, word)], value);
}

fn take(word: u32) -> u32 {
    return atomicExchange(&ledger[facility_word(facility, word)], 0u);
}

// Waiting for a facility that is at work is no stall.
fn note_work() {
    stamp(scene.counters + PROGRESS_AT);
}

// A door, an exit or a fork. `rules` holds the people per tick, and the number that it closes after.
fn keep_gate(rules: vec4u, bidder: u32) {
    let used = take(USED);
    let debt = max(bitcast<f32>(state(DEBT)) + f32(used) - bitcast<f32>(rules.y), -CREDIT);
    put(DEBT, bitcast<u32>(debt));
    put(SERVED, state(SERVED) + used);
    if rules.z != 0u && state(SERVED) >= rules.z {
        put(SERVED, 0u);
        put(SHUT, 1u);
        // The host must plan new routes before anyone takes another step.
        atomicStore(&ledger[scene.counters + PAUSED_AT], now.tick + 1u);
    }
    put(GRANT, select(0u, bidder, debt <= 0.0 && state(SHUT) == 0u));
    if debt > 0.0 {
        note_work();
    }
}

// `rules.z` is the word of a person's record for their wait here.
fn keep_service(rules: vec4u, bidder: u32) {
    // Tickets that nobody shows have been given up.
    let shown = take(SHOWN);
    let passed = select(~shown - 1u, state(JOINED), shown == 0u);
    if passed > state(SERVED) {
        put(FORFEITED, state(FORFEITED) + passed - state(SERVED));
        put(SERVED, passed);
        put(UNTIL, 0u);
    }
    if bidder != 0u {
        let choice = atomicExchange(&ledger[own_word(bidder - 1u, CHOSE)], 0u);
        put(JOINED, state(JOINED) + 1u);
        atomicStore(&ledger[own_word(bidder - 1u, TICKET)], state(JOINED));
        atomicStore(&ledger[own_word(bidder - 1u, SINCE)], now.tick + 1u - (choice >> 1u));
        put(COMING, state(COMING) - (choice & 1u));
    }
    let head = take(USED);
    if head != 0u && state(UNTIL) == 0u {
        put(UNTIL, now.tick + max(draw_ticks(head - 1u, facility), 1u));
        let wait = now.tick + 1u - atomicLoad(&ledger[own_word(head - 1u, SINCE)]);
        let earlier = max(atomicLoad(&ledger[person_word(head - 1u, rules.z)]), 1u);
        atomicStore(&ledger[person_word(head - 1u, rules.z)], earlier + wait);
    }
    if state(UNTIL) != 0u {
        note_work();
        if now.tick + 1u >= state(UNTIL) {
            put(UNTIL, 0u);
            put(SERVED, state(SERVED) + 1u);
        }
    }
    put(LENGTH, state(JOINED) - state(SERVED) + state(COMING));
}

fn enter_phase(phase: u32, ticks: u32) {
    put(PHASE, phase);
    put(UNTIL, now.tick + ticks);
}

// `cabins` holds the first of this lift's cabins, their number, and where the ticks from its lowest floor to each start.
fn set_off(cabins: vec4u, goal: u32, after_ticks: u32) {
    let heights = vec2u(table_word(cabins.z + state(AT)), table_word(cabins.z + goal));
    put(NEXT, goal);
    enter_phase(MOVING, after_ticks + max(heights.x, heights.y) - min(heights.x, heights.y));
}

// The floor that has called for longest, and of those the highest. NOWHERE if none has.
fn oldest_call(cabins: vec4u) -> u32 {
    var oldest = vec2u(1u, NOWHERE);
    for (var floor = 0u; floor < cabins.y; floor++) {
        let call = atomicLoad(&ledger[scene.lift_calls + cabins.x + floor]);
        oldest = select(oldest, vec2u(call, floor), call >= oldest.x);
    }
    return oldest.y;
}

// `rules` holds the capacity, the ticks that the doors take, and the cabin's floor in cm2.
fn keep_lift(rules: vec4u, cabins: vec4u, bidder: u32) {
    let dwell = u32(DWELL_S / scene.tick_s);
    let call = scene.lift_calls + cabins.x + state(AT);
    let boarded = take(USED);
    if boarded != 0u {
        put(TAKEN, state(TAKEN) + boarded);
        put(BOUND, atomicLoad(&ledger[own_word(state(GRANT) - 1u, WISH)]));
        put(LOAD, state(LOAD) + 1u);
        put(SERVED, state(SERVED) + 1u);
        put(FULLEST, max(state(FULLEST), state(LOAD)));
        enter_phase(LOADING, dwell);
    }
    let load = state(LOAD) - take(ALIGHTED);
    let onward = take(ONWARD);
    let is_time = now.tick >= state(UNTIL);
    put(LOAD, load);
    switch state(PHASE) {
        case IDLE: {
            let caller = oldest_call(cabins);
            if is_time && caller != NOWHERE && state(SHUT) == 0u {
                set_off(cabins, caller, 0u);
            }
        }
        case MOVING: {
            note_work();
            if is_time {
                put(AT, state(NEXT));
                enter_phase(OPENING, rules.z);
            }
        }
        case OPENING: {
            note_work();
            if is_time {
                enter_phase(UNLOADING, dwell);
            }
        }
        case UNLOADING: {
            if load == 0u {
                put(BOUND, 0u);
                put(TAKEN, 0u);
                enter_phase(LOADING, select(0u, dwell, atomicLoad(&ledger[call]) != 0u));
            } else if is_time && onward != 0u {
                set_off(cabins, onward - 1u, rules.z);
            }
        }
        default: {
            if is_time || load >= rules.y {
                atomicStore(&ledger[call], 0u);
                enter_phase(IDLE, rules.z);
                if load > 0u {
                    put(TRIPS, state(TRIPS) + 1u);
                    set_off(cabins, state(BOUND) - 1u, rules.z);
                }
            }
        }
    }
    // Someone who bid before the last rider stepped in may no longer fit, or be bound for another floor.
    put(GRANT, select(0u, bidder, state(PHASE) == LOADING && boarded == 0u));
}

@compute @workgroup_size(WORKGROUP)
fn keep(thread: Thread) {
    facility = thread_index(thread) / pack.replicas;
    enter_replica(thread_index(thread) % pack.replicas);
    if facility >= pack.facility_count || is_frozen() {
        return;
    }
    let rules = table_record(scene.facilities + 2u * facility);
    let highest = take(BID);
    // The person's number plus one, or zero.
    let bidder = select((~highest & 0xffffffu) + 1u, 0u, highest == 0u);
    switch rules.x {
        case GATE: { keep_gate(rules, bidder); }
        case SERVICE: { keep_service(rules, bidder); }
        case LIFT: { keep_lift(rules, table_record(scene.facilities + 2u * facility + 1u), bidder); }
        default: {}
    }
}
