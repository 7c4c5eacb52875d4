// Turns the counts of `choose_ways` into a forecast for each way, and measures each opening's flow.
// Needs:  `choose_ways`, `forecast_waits` and `measure_flows` run in that order in each round.
// Leaves: the counts at zero, for the next round.
// Safety: a thread writes only its own way's forecast of this round's parity, or its own queue's words.

#import engine/bindings
#import engine/features/route_choice/waits
#import engine/state/counters
#import engine/step/questions
#import gpu/indices
#import route/ways

// An opening's expected capacity weighs as much as this many people, or loads of a lift, who were seen to pass.
const PRIOR_PEOPLE = 5.0;
// An opening's expected capacity weighs at least as much as this time of measuring, in s.
const PRIOR_S = 4.0;
// A measured flow is an average over about this long, in s.
const MEMORY_S = 60.0;
// An opening is busy, so that its flow is its capacity, when this many people are held up near it.
const BUSY = 3u;
// Whoever comes into an area queues behind those who are up to this much farther from the next opening, in m. Otherwise a
// door that leads into the side of a queue would seem a way to jump it.
const JOINS_BEHIND = 4.0;

fn of_queue(queue: u32, word: u32) -> u32 {
    return atomicLoad(&state_buffer[queue_word(queue, word)]);
}

// The flow that a way's opening can pass, in people per second: the expected capacity, corrected by the measured flow.
fn capacity_of(way: Way) -> f32 {
    let busy_s = bitcast<f32>(of_queue(way.queue, QUEUE_BUSY_S));
    // An exit that has no width has a huge expected capacity, which would outweigh any measurement.
    let expected_per_s = select(way.capacity_per_s, min(way.capacity_per_s, 2.0 * way.width_m), busy_s > 1.0);
    let prior_s = max(PRIOR_PEOPLE * f32(max(way.lift_load, 1u)) / expected_per_s, PRIOR_S);
    return (expected_per_s * prior_s + bitcast<f32>(of_queue(way.queue, QUEUE_PASSED_WHEN_BUSY))) / (prior_s + busy_s);
}

// One way out of the area that another way leads into, as seen from that other way's opening.
struct NextWay {
    walk_s: f32,
    // The walk and all the waits, in s. FAR if the way does not lead on from there.
    time_s: f32,
    through_per_s: f32,
}

fn next_way(way: Way, entry: u32) -> NextWay {
    let number = way_of_entry(entry);
    let next = load_way(number);
    let word = table_word(block_of_entry(entry) + way.outlet_node);
    let field_m = f32(word >> DISTANCE_SHIFT) * next.grain_m;
    let ahead = outlook(number, next, max(field_m - next.at_opening_m, 0.0) + JOINS_BEHIND, USUAL_SPEED, false);
    let leads_on = word != UNREACHED && next.area == way.beyond && next.beyond != way.area;
    let walk_s = select(FAR, (field_m + next.offset_m) / USUAL_SPEED, leads_on);
    return NextWay(walk_s, walk_s + ahead.wait_s, ahead.through_per_s);
}

// The flow at which the next area's openings would pass the people who are bound for `way`, in people per second. An
// opening that takes longer than the quickest, which takes `least_s`, helps only once the queues have grown by as much.
fn onward_flow(way: Way, least_s: f32) -> f32 {
    var people = 1.0;
    for (var ring = 0u; ring < RINGS; ring++) {
        people += f32(of_queue(way.queue, QUEUE_IN_RINGS + ring));
    }
    // Each turn drops the openings that would be of no use within the time that the last turn found.
    var clearing_s = 1e6;
    for (var turn = 0u; turn < 3u; turn++) {
        var flow_per_s = 1e-6;
        var places = people;
        for (var entry = way.outlet_first; entry < way.outlet_end; entry++) {
            let next = next_way(way, entry);
            let later_s = min(next.time_s - least_s, clearing_s);
            let used_per_s = select(0.0, next.through_per_s, later_s < clearing_s);
            flow_per_s += used_per_s;
            places += used_per_s * later_s;
        }
        clearing_s = places / flow_per_s;
    }
    return people / clearing_s;
}

fn put_forecast(way: u32, word: u32, value: f32) {
    atomicStore(&state_buffer[forecast_word(way, round_parity(), word)], bitcast<u32>(value));
}

// One thread for each way of each replica. News of a queue travels back by one opening in each round.
@compute @workgroup_size(WORKGROUP)
fn forecast_waits(thread: Thread) {
    let number = thread_index(thread) / batch.replicas;
    enter_replica(thread_index(thread) % batch.replicas);
    if number >= scene.way_count || is_frozen() {
        return;
    }
    let way = load_way(number);
    var least_s = vec2f(FAR);
    for (var entry = way.outlet_first; entry < way.outlet_end; entry++) {
        let next = next_way(way, entry);
        least_s = min(least_s, vec2f(next.walk_s, next.time_s));
    }
    let capacity_per_s = capacity_of(way);
    let through_per_s = select(capacity_per_s, min(capacity_per_s, onward_flow(way, least_s.y)), least_s.x < FAR);
    put_forecast(number, THROUGH_PER_S, through_per_s);
    put_forecast(number, DELAY_S, least_s.y - least_s.x);

    // The opening must first recover from the last person or load, and serve those who come the other way.
    let passed_at = of_queue(way.queue, QUEUE_PASSED_AT);
    let since_s = select(f32(now.tick + 1u - passed_at) * scene.tick_s, FAR, passed_at == 0u);
    let recovery_s = max(f32(max(way.lift_load, 1u)) / capacity_per_s - since_s, 0.0);
    let boarded = riders_boarded(way.cabin);
    // Nobody counts on a lift that shares its calls, so that all step over to the one that comes.
    let due_s = select(recovery_s, f32(way.lift_load) / capacity_per_s, shares_calls(way.cabin));
    put_forecast(number, DUE_S, select(0.0, due_s, boarded == NOWHERE));
    put_forecast(number, IS_BOARDING, f32(boarded != NOWHERE));
    let before_all = f32(of_queue(way.queue ^ 1u, QUEUE_NEAR) + select(boarded, 0u, boarded == NOWHERE));
    var clear_s = select(recovery_s, 0.0, way.lift_load > 0u) + before_all / capacity_per_s;
    var edge = 1.0;
    for (var ring = 0u; ring < RINGS; ring++) {
        put_forecast(number, CLEAR_S + ring, clear_s);
        let people = f32(of_queue(way.queue, QUEUE_IN_RINGS + ring));
        clear_s = select(clear_s, max(clear_s, (edge - 1.0) / USUAL_SPEED) + people / through_per_s, people > 0.0);
        edge *= RING_GROWTH;
    }
    put_forecast(number, CLEAR_S + RINGS, clear_s);
}

fn take_count(queue: u32, word: u32) -> u32 {
    return atomicExchange(&state_buffer[queue_word(queue, word)], 0u);
}

// Adds to one of a queue's fading sums.
fn add_fading(queue: u32, word: u32, amount: f32) {
    let kept = 1.0 - f32(scene.round_ticks) * scene.tick_s / MEMORY_S;
    atomicStore(&state_buffer[queue_word(queue, word)], bitcast<u32>(kept * bitcast<f32>(of_queue(queue, word)) + amount));
}

// One thread for each queue of each replica. Whoever was near an opening and is no longer in its area has passed it.
@compute @workgroup_size(WORKGROUP)
fn measure_flows(thread: Thread) {
    let queue = thread_index(thread) / batch.replicas;
    enter_replica(thread_index(thread) % batch.replicas);
    if queue >= scene.queue_count || is_frozen() {
        return;
    }
    let near_before = atomicExchange(&state_buffer[queue_word(queue, QUEUE_NEAR_BEFORE)], take_count(queue, QUEUE_NEAR));
    let passed = near_before - min(take_count(queue, QUEUE_STAYED), near_before);
    let busy = f32(take_count(queue, QUEUE_HELD) >= BUSY);
    add_fading(queue, QUEUE_PASSED_WHEN_BUSY, busy * f32(passed));
    add_fading(queue, QUEUE_BUSY_S, busy * f32(scene.round_ticks) * scene.tick_s);
    if passed > 0u {
        stamp(queue_word(queue, QUEUE_PASSED_AT));
    }
    for (var ring = 0u; ring < RINGS; ring++) {
        take_count(queue, QUEUE_IN_RINGS + ring);
    }
}
