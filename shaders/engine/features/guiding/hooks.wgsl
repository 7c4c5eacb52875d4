// Someone whom the host has sent to a point follows the way-points that it gives them, and waits at the last.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/questions
#import route/follow

// Within this distance of a corner's way-point, someone turns to the next, in m.
const GUIDED_TURN = 0.3;
// Within this distance of their point, someone stands, in m.
const GUIDED_REACH = 0.15;
// They walk no faster than would take them to their point in this time, so as not to overshoot it, in s.
const GUIDED_BRAKING_S = 0.8;

fn guide_word(me: Agent, word: u32) -> u32 {
    return person_word(me.person, scene.guide_state + word);
}

fn of_guide(me: Agent, word: u32) -> u32 {
    return atomicLoad(&state_buffer[guide_word(me, word)]);
}

fn is_guided(me: Agent) -> bool {
    return of_guide(me, GUIDE_FILLED) > 0u;
}

fn guide_point(me: Agent, index: u32) -> vec2u {
    return load_pair(guide_word(me, GUIDE_WAY + 2u * index));
}

#extend ask_own_goal
fn is_sent_to_point(me: Agent, tick: u32, answer: ptr<function, bool>) {
    *answer |= is_guided(me);
}

#extend on_course
fn make_for_point(me: Agent, tick: u32, course: ptr<function, Course>) {
    if is_guided(me) {
        let cursor = of_guide(me, GUIDE_CURSOR);
        let way = between(me.position, guide_point(me, cursor));
        let remaining = length(way) + bitcast<f32>(of_guide(me, GUIDE_BEYOND_M + cursor));
        *course = Course(select(unit_or(way, vec2f()), vec2f(), remaining < GUIDED_REACH), remaining);
    }
}

#extend on_wish
fn brake_for_point(me: ptr<function, Agent>) {
    if is_guided(*me) {
        me.speed = min(me.speed, max(me.remaining, GUIDED_REACH) / GUIDED_BRAKING_S);
    }
}

#extend on_move
fn follow_guide(me: ptr<function, Agent>, start: vec2u) {
    if is_guided(*me) {
        atomicStore(&state_buffer[guide_word(*me, GUIDE_SEEN_AT)], me.position.x);
        atomicStore(&state_buffer[guide_word(*me, GUIDE_SEEN_AT + 1u)], me.position.y);
        let cursor = of_guide(*me, GUIDE_CURSOR);
        let is_there = length(between(me.position, guide_point(*me, cursor))) < GUIDED_TURN;
        if is_there && cursor + 1u < of_guide(*me, GUIDE_FILLED) {
            atomicStore(&state_buffer[guide_word(*me, GUIDE_CURSOR)], cursor + 1u);
        }
    }
}
