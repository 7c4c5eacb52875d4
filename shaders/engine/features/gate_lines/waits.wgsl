// Measures the wait before a gate as the time that someone has lost since they last walked freely. So it covers the whole
// queue, whatever its shape.

#import engine/agent_types
#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/moves
#import engine/step/questions
#import site/tiles

// Someone who progresses at less than this share of their free speed is in a queue.
const QUEUING_SHARE = 0.5;
// Whoever has not been in one for this long, in s, has left any earlier queue behind.
const QUEUE_FORGOTTEN_S = 6.0;
// People take this long to get up to speed after they set off, in s, which is no wait.
const SPEEDING_UP_S = 1.0;

fn hold_up_word(me: Agent, word: u32) -> u32 {
    return person_word(me.person, scene.hold_up + word);
}

fn of_hold_up(me: Agent, word: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&state_buffer[hold_up_word(me, word)]));
}

// The index of the laid-out queue that my journey leads through next, or NOWHERE.
fn queue_ahead(me: Agent) -> u32 {
    if !JOURNEYS || roams(me) {
        return NOWHERE;
    }
    let stage = read_stage(scene.stages, me.route);
    let queue = stage.facility - scene.first_queue_head;
    return select(NOWHERE, queue, stage.kind == TO_PLACE && queue < scene.queue_heads);
}

// Whether I am between the barriers of a queue, where people may walk freely after a crush at its tail.
fn is_within_queue(me: Agent) -> bool {
    return queue_ahead(me) != NOWHERE && me.remaining < bitcast<f32>(table_word(scene.queue_lengths + queue_ahead(me)));
}

// The gate line that my step from `start` has passed, or NOWHERE.
fn gate_line_passed(me: Agent, start: vec2u) -> u32 {
    var line = NOWHERE;
    for (var entry = here.gates; entry < here.surfaces; entry++) {
        let gate = read_gate_record(table_word(entry), 0u);
        if gate.facility < scene.door_count && crosses(start, me.position, gate.ends) {
            line = min(line, table_word(scene.lines_of_doors + gate.facility));
        }
    }
    return line;
}

#extend on_move
fn note_gate_wait(me: ptr<function, Agent>, start: vec2u) {
    if now.tick < me.moves_at {
        return;
    }
    let is_under_way = f32(now.tick - me.moves_at) * scene.tick_s >= SPEEDING_UP_S;
    let share = saturate(dot(me.velocity, me.direction) / max(footing.speed * pace_share(*me), 1e-6));
    let free_s = select(of_hold_up(*me, HOLD_UP_FREE_S) + scene.tick_s, 0.0, share < QUEUING_SHARE || is_within_queue(*me));
    let has_queued = share < QUEUING_SHARE || of_hold_up(*me, HOLD_UP_LOST_S) > 0.0;
    var lost_s = of_hold_up(*me, HOLD_UP_LOST_S) + (1.0 - share) * scene.tick_s;
    lost_s = select(0.0, lost_s, is_under_way && has_queued && free_s < QUEUE_FORGOTTEN_S && !is_at_stop(*me) && !footing.carries);
    let line = gate_line_passed(*me, start);
    if line != NOWHERE {
        let passage = person_word(me.person, scene.gate_passages + line * GATE_PASSAGE_WORDS);
        if atomicLoad(&state_buffer[passage + GATE_PASSAGE_AT]) == 0u {
            store_pair(passage, vec2u(now.tick + 1u, bitcast<u32>(lost_s)));
        }
        atomicMax(&state_buffer[hold_up_word(*me, HOLD_UP_HAS_PASSED_LANES)], u32(line < scene.lane_lines));
        lost_s = 0.0;
    }
    store_pair(hold_up_word(*me, HOLD_UP_LOST_S), bitcast<vec2u>(vec2f(lost_s, free_s)));
}

// Someone who has been pushed into a lane on their way to its queue cannot turn back, and so goes on without queuing.
#extend on_move
fn skip_queue_from_lane(me: ptr<function, Agent>, start: vec2u) {
    if me.remaining == FAR && any(footing.one_way != vec2f()) && queue_ahead(*me) != NOWHERE {
        me.route = read_stage(scene.stages, me.route).next;
    }
}

#extend ask_before_gates
fn has_gates_ahead(me: Agent, answer: ptr<function, bool>) {
    *answer = scene.lane_lines > 0u && atomicLoad(&state_buffer[hold_up_word(me, HOLD_UP_HAS_PASSED_LANES)]) == 0u;
}
