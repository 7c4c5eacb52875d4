// Holds the head of each queue back until the services or the gates that it serves have room. One thread for each such
// queue of each replica.
// Needs:  `update_facilities` has given this tick's grants.
// Safety: a thread writes only its own queue's words and the grant of that queue's head.

#import engine/bindings
#import engine/features/facilities/state
#import engine/state/counters
#import gpu/indices

// For each desk or lane, one person is being served and one comes up, so that none stands idle for the walk.
const CALLED_TO_EACH = 2u;
// After this long with nothing happening, in s, those who were called are taken to have gone elsewhere.
const CALL_LAPSES_S = 20.0;
// While a lane stands idle, one more is called this often, in s, since those before them may have all taken other lanes.
const CALLING_AGAIN_S = 3.0;

// Stores a count in a word, and returns by how much it has grown. A door's count starts anew when it is shut.
fn growth(word: u32, count: u32) -> u32 {
    return count - min(atomicExchange(&state_buffer[word], count), count);
}

@compute @workgroup_size(WORKGROUP)
fn call_from_queues(thread: Thread) {
    let queue = thread_index(thread) / batch.replicas;
    enter_replica(thread_index(thread) % batch.replicas);
    if queue >= scene.calling_count || is_frozen() {
        return;
    }
    let rules = read_calling_rules(scene.calling_rules, queue);
    let words = scene.calling_states + queue * CALLING_STATE_WORDS;
    var served = 0u;
    var places = 0u;
    var is_at_work = false;
    var has_idle_lane = false;
    for (var index = 0u; index < rules.served_count; index++) {
        let facility = table_word(rules.served + index);
        let is_gate = rules_of(facility).kind == GATE;
        served += state_of(facility, SERVED);
        places += select(CALLED_TO_EACH, 0u, state_of(facility, SHUT) != 0u);
        let is_busy = select(state_of(facility, UNTIL) != 0u, bitcast<f32>(state_of(facility, DEBT)) > 0.0, is_gate);
        is_at_work |= is_busy;
        has_idle_lane |= is_gate && !is_busy && state_of(facility, SHUT) == 0u;
    }
    let come = growth(words + CALLING_HEAD_COUNT, state_of(rules.head, SERVED));
    let gone = growth(words + CALLING_SERVED_COUNT, served);
    if is_at_work || come + gone > 0u {
        atomicStore(&state_buffer[words + CALLING_BUSY_AT], now.tick);
    }
    let has_lapsed = f32(now.tick - atomicLoad(&state_buffer[words + CALLING_BUSY_AT])) * scene.tick_s > CALL_LAPSES_S;
    let called = select(max(atomicLoad(&state_buffer[words + CALLING_CALLED]) + come, gone) - gone, 0u, has_lapsed);
    atomicStore(&state_buffer[words + CALLING_CALLED], called);
    atomicMax(&state_buffer[words + CALLING_CAME_AT], select(0u, now.tick, come > 0u));
    let since_s = f32(now.tick - atomicLoad(&state_buffer[words + CALLING_CAME_AT])) * scene.tick_s;
    let is_calling = called < places || (has_idle_lane && since_s > CALLING_AGAIN_S && called < 2u * places);
    for (var lane = 0u; lane <= rules_of(rules.head).further_lanes && !is_calling; lane++) {
        atomicStore(&state_buffer[facility_word(rules.head, grant_word(lane))], 0u);
    }
}
