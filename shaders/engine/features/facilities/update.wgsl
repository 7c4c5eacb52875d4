// After each tick, one thread for each facility of each replica grants the highest bid and updates its state.
// Safety: a thread writes only its own facility's words or its bank's, and those of the one person whom it deals with.

#import engine/bindings
#import engine/features/facilities/state
#import engine/state/counters
#import gpu/indices

// A metered door that stands idle saves up this share of one person's passage, or the flow of one tick if that is more.
// So neither a person who reaches it a little late nor the rounding to whole ticks lowers its flow.
const CREDIT = 0.25;
// A lift's doors close after this long without anyone stepping in, in s.
const DWELL_S = 4.0;

var<private> facility: u32;

fn state(word: u32) -> u32 {
    return state_of(facility, word);
}

fn put(word: u32, value: u32) {
    atomicStore(&state_buffer[facility_word(facility, word)], value);
}

fn take(word: u32) -> u32 {
    return atomicExchange(&state_buffer[facility_word(facility, word)], 0u);
}

// Clears a lane's bids, and returns the number of its highest bidder plus one, or zero if nobody has bid.
fn take_bidder(lane: u32) -> u32 {
    let highest = take(bid_word(lane));
    return select((~highest & 0xffffffu) + 1u, 0u, highest == 0u);
}

// Records progress in the run, since waiting for a facility that is at work is no stall.
fn note_work() {
    stamp(scene.counters + PROGRESS_AT);
}

// Updates a facility that only meters a flow: a door, an exit, an escalator's entrance, or a fork among queues.
fn update_gate(rules: FacilityRules) {
    let used = take(USED);
    let debt = max(bitcast<f32>(state(DEBT)) + f32(used) - rules.people_per_tick, -max(CREDIT, rules.people_per_tick));
    put(DEBT, bitcast<u32>(debt));
    put(SERVED, state(SERVED) + used);
    if rules.closes_after != 0u && state(SERVED) >= rules.closes_after {
        put(SERVED, 0u);
        put(SHUT, 1u);
        // The run pauses, so that the host learns of it at this very tick.
        atomicStore(&state_buffer[scene.counters + PAUSED_AT], now.tick + 1u);
    }
    let until_shut = select(rules.closes_after - state(SERVED), NOWHERE, rules.closes_after == 0u);
    var places = select(0u, min(u32(max(1.0 - debt, 0.0)), until_shut), state(SHUT) == 0u);
    // The lanes take turns to come first.
    for (var turn = 0u; turn <= rules.further_lanes; turn++) {
        let lane = (state(SERVED) + turn) % (rules.further_lanes + 1u);
        let winner = select(0u, take_bidder(lane), places > 0u);
        put(grant_word(lane), winner);
        places -= u32(winner != 0u);
    }
    if debt > 0.0 {
        note_work();
    }
}

fn update_service(rules: FacilityRules, bidder: u32) {
    // Each person who joins the queue gets the next ticket number, and those still in it report theirs in each tick.
    // Tickets below the lowest one reported belong to people who have gone, and are skipped.
    let shown = take(SHOWN);
    let passed = select(~shown - 1u, state(JOINED), shown == 0u);
    if passed > state(SERVED) {
        put(FORFEITED, state(FORFEITED) + passed - state(SERVED));
        put(SERVED, passed);
        put(UNTIL, 0u);
    }
    if bidder != 0u {
        let choice = atomicExchange(&state_buffer[own_word(bidder - 1u, CHOSE)], 0u);
        put(JOINED, state(JOINED) + 1u);
        atomicStore(&state_buffer[own_word(bidder - 1u, TICKET)], state(JOINED));
        atomicStore(&state_buffer[own_word(bidder - 1u, SINCE)], now.tick + 1u - (choice >> 1u));
        put(COMING, state(COMING) - (choice & 1u));
    }
    let head = take(USED);
    if head != 0u && state(UNTIL) == 0u {
        put(UNTIL, now.tick + max(draw_ticks(head - 1u, facility), 1u));
        let wait = now.tick + 1u - atomicLoad(&state_buffer[own_word(head - 1u, SINCE)]);
        let earlier = max(atomicLoad(&state_buffer[person_word(head - 1u, scene.service_waits + rules.service)]), 1u);
        atomicStore(&state_buffer[person_word(head - 1u, scene.service_waits + rules.service)], earlier + wait);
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

// The ticks that a lift takes from its last stop to a floor. They are negative for a floor below.
fn ticks_up_to(rules: FacilityRules, floor: u32) -> i32 {
    return i32(table_word(rules.heights + floor)) - i32(table_word(rules.heights + state(AT)));
}

fn set_off(rules: FacilityRules, goal: u32, after_ticks: u32) {
    put(NEXT, goal);
    enter_phase(MOVING, after_ticks + u32(abs(ticks_up_to(rules, goal))));
}

// The floor whose call for this lift is the oldest, or NOWHERE if no floor has called. The highest floor wins a tie.
fn oldest_call(rules: FacilityRules) -> u32 {
    var oldest = vec2u(1u, NOWHERE);
    for (var floor = 0u; floor < rules.floors; floor++) {
        let call = atomicLoad(&state_buffer[scene.lift_calls + rules.first_cabin + floor]);
        oldest = select(oldest, vec2u(call, floor), call >= oldest.x);
    }
    return oldest.y;
}

// Whether any lift of a lift's bank is called at a floor. Only evacuation lifts have others in their bank.
fn is_bank_called(rules: FacilityRules, floor: u32) -> bool {
    var is_called = false;
    for (var member = 0u; member < rules.bank_size; member++) {
        is_called |= atomicLoad(&state_buffer[scene.lift_calls + rules_of(table_word(rules.bank + member)).first_cabin + floor]) != 0u;
    }
    return is_called;
}

// Whether a lift of a lift's bank is due at a floor, and can be expected to take all who wait there. Once it has gone
// full, it is not.
fn is_answered(rules: FacilityRules, floor: u32) -> bool {
    var is_due = false;
    for (var member = 0u; member < rules.bank_size; member++) {
        let lift = table_word(rules.bank + member);
        is_due |= state_of(lift, PHASE) != IDLE && state_of(lift, NEXT) == floor && state_of(lift, FULLEST) < rules_of(lift).capacity;
    }
    return is_due;
}

// The first floor in an evacuation lift's order with a call to its bank that is not answered, or NOWHERE. Only floors
// that come before the floor `end` count.
fn first_call(rules: FacilityRules, end: u32) -> u32 {
    for (var rank = 0u; rank < rules.floors && table_word(rules.order + rank) != end; rank++) {
        let floor = table_word(rules.order + rank);
        if is_bank_called(rules, floor) && !is_answered(rules, floor) {
            return floor;
        }
    }
    return NOWHERE;
}

// Sends an empty evacuation lift that is under way to a floor that comes earlier in its order, if that is called and
// still lies ahead. Otherwise the first call by a moment would overrule the order.
fn heed_order(rules: FacilityRules) {
    let floor = first_call(rules, state(NEXT));
    if floor == NOWHERE {
        return;
    }
    let old_way = ticks_up_to(rules, state(NEXT));
    let ticks_left = i32(state(UNTIL) - now.tick) + sign(old_way) * (ticks_up_to(rules, floor) - old_way);
    if ticks_left > 0 {
        put(NEXT, floor);
        put(UNTIL, now.tick + u32(ticks_left));
    }
}

// Ends the calls of a lift's bank at its floor. Whoever still waits there calls again.
fn end_calls(rules: FacilityRules) {
    for (var member = 0u; member < rules.bank_size; member++) {
        atomicStore(&state_buffer[scene.lift_calls + rules_of(table_word(rules.bank + member)).first_cabin + state(AT)], 0u);
    }
}

fn update_lift(rules: FacilityRules, bidder: u32) {
    let dwell = u32(DWELL_S / scene.tick_s);
    let boarded = take(USED);
    if boarded != 0u {
        put(TAKEN, state(TAKEN) + boarded);
        put(BOUND, atomicLoad(&state_buffer[own_word(state(GRANT) - 1u, WISH)]));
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
            var caller = oldest_call(rules);
            if rules.order != NOWHERE {
                caller = first_call(rules, NOWHERE);
            }
            if is_time && caller != NOWHERE && state(SHUT) == 0u {
                set_off(rules, caller, 0u);
            }
        }
        case MOVING: {
            note_work();
            if is_time {
                put(AT, state(NEXT));
                enter_phase(OPENING, rules.door_ticks);
            } else if rules.order != NOWHERE && load == 0u {
                heed_order(rules);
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
                enter_phase(LOADING, select(0u, dwell, is_bank_called(rules, state(AT))));
            } else if is_time && onward != 0u {
                set_off(rules, onward - 1u, rules.door_ticks);
            }
        }
        default: {
            if is_time || load >= rules.capacity {
                end_calls(rules);
                enter_phase(IDLE, rules.door_ticks);
                if load > 0u {
                    put(TRIPS, state(TRIPS) + 1u);
                    set_off(rules, state(BOUND) - 1u, rules.door_ticks);
                }
            }
        }
    }
    // No bid is granted in a tick in which someone boarded, since the bidder may no longer fit, or may be bound for
    // another floor than that rider.
    put(GRANT, select(0u, bidder, state(PHASE) == LOADING && boarded == 0u));
}

// The lifts of a bank read each other's state, so the thread of the first updates them all, one after another.
fn update_bank(first: FacilityRules) {
    let count = select(0u, first.bank_size, table_word(first.bank) == facility);
    for (var member = 0u; member < count; member++) {
        facility = table_word(first.bank + member);
        update_lift(rules_of(facility), take_bidder(0u));
    }
}

@compute @workgroup_size(WORKGROUP)
fn update_facilities(thread: Thread) {
    facility = thread_index(thread) / batch.replicas;
    enter_replica(thread_index(thread) % batch.replicas);
    if facility >= scene.facility_count || is_frozen() {
        return;
    }
    let rules = rules_of(facility);
    switch rules.kind {
        case GATE: { update_gate(rules); }
        case SERVICE: { update_service(rules, take_bidder(0u)); }
        case LIFT: { update_bank(rules); }
        default: {}
    }
}
