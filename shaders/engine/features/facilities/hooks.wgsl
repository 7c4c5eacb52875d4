// How doors, metered exits, escalators and lifts act on a person's step.

#import engine/agent_types
#import engine/bindings
#import engine/features/facilities/gates
#import engine/features/facilities/lifts
#import engine/features/facilities/state
#import engine/features/groups/companions
#import engine/maths
#import engine/state/agent
#import engine/step/hooks
#import engine/step/intent
#import engine/step/questions
#import route/follow
#import site/doorways
#import site/tiles

// A lift is about to take people from this long before it reaches their floor, in s.
const ARRIVING_S = 5.0;

// The facility that meters an exit, or NOWHERE if the exit is not metered.
fn facility_of_exit(exit: u32) -> u32 {
    return table_word(scene.exit_facilities + exit);
}

#extend on_shift
fn slide_along_shut_gates(me: Agent, shift: ptr<function, vec2f>) {
    if GATES {
        *shift = slide_along_gates(me, *shift);
    }
}

#extend on_step
fn stop_at_shut_gates(me: Agent, end: ptr<function, vec2u>) {
    if GATES {
        *end = pass_gates(me, *end);
    }
}

#extend on_land
fn ride_lift(me: ptr<function, Agent>) {
    if LIFTS {
        me.position = ride(*me);
    }
}

#extend on_steer
fn wait_for_lift(me: Agent, tick: u32, course: Course, direction: ptr<function, vec2f>) {
    if LIFTS && !roams(me) {
        *direction = steer_at_lifts(me, *direction);
    }
}

#extend on_arrive
fn bid_for_exit(me: Agent, exit: NearExit, touches: bool) {
    let is_at_doorway = DOORWAYS && here.has_doorway && doorway.ahead < BIDDING_RANGE && is_abreast(doorway, vec2f());
    if METERED && (touches || is_at_doorway) {
        let facility = facility_of_exit(select(doorway.exit, exit.index, touches));
        let urge = select(1.0 - doorway.ahead / BIDDING_RANGE, f32(random_bits(me.person, 0u) >> 24u) / 255.0, touches);
        if facility != NOWHERE && !(touches && is_granted(me, facility)) {
            bid(me, facility, urge);
        }
    }
}

#extend on_arrive
fn bid_for_gates(me: Agent, exit: NearExit, touches: bool) {
    if GATES {
        // Someone who stands at a lift has a zero `direction`, yet must still call the lift, so the route's direction
        // is used.
        if seeks_group(me) && !stands(me) {
            route_direction = with_group(me).direction;
        }
        approach_gates(me, route_direction);
    }
}

#extend ask_turn
fn has_grant_of_exit(me: Agent, exit: u32, answer: ptr<function, bool>) {
    *answer = !METERED || facility_of_exit(exit) == NOWHERE || is_granted(me, facility_of_exit(exit));
}

#extend ask_aboard
fn load_at_cabin(cabin: u32, riders: ptr<function, u32>) {
    if LIFTS && cabin != NOWHERE {
        let lift = cabin_record(cabin).facility;
        let phase = state_of(lift, PHASE);
        let is_far = phase == MOVING && state_of(lift, UNTIL) > now.tick + u32(ARRIVING_S / scene.tick_s);
        let is_here = state_of(lift, select(AT, NEXT, phase == MOVING)) == cabin_floor(cabin) && phase != IDLE && !is_far;
        *riders = select(NOWHERE, select(0u, state_of(lift, LOAD), phase == LOADING), is_here);
    }
}

#extend ask_shared_calls
fn is_in_bank(cabin: u32, answer: ptr<function, bool>) {
    if LIFTS && cabin != NOWHERE {
        *answer = rules_of(cabin_record(cabin).facility).bank_size > 1u;
    }
}

#extend on_leave
fn use_grant_of_exit(exit: u32) {
    if METERED && facility_of_exit(exit) != NOWHERE {
        use_grant(facility_of_exit(exit));
    }
}
