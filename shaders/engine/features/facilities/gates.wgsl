// Lines that not everyone may step over: doors, and the sides of a lift's cabin.

#import engine/bindings
#import engine/features/facilities/lifts
#import engine/features/facilities/state
#import engine/maths
#import engine/state/agent
#import route/ways
#import site/tiles
#import site/walls

// People bid for a door or a metered exit from this distance, in m.
const BIDDING_RANGE = 0.4;
// People wait for a lift once its gate is within this distance of their body's edge, in m.
const LIFT_LOBBY = 0.9;
// How near someone may come to a gate that is about to let them pass, in m.
const AT_GATE = 1e-3;
// A gate that shuts on someone moves them out of its way at this speed, in m/s.
const CLEARING_SPEED = 0.5;

struct Gate {
    ends: vec4u,
    // From me to the gate's nearest point, in m.
    foot: vec2f,
    facility: u32,
    // The lift cabin that the gate belongs to, which lies to the left of the line `ends`. NOWHERE for a door.
    cabin: u32,
    is_metered: bool,
}

fn load_gate(me: Agent, record: u32) -> Gate {
    let stored = read_gate_record(record, 0u);
    let foot = closest_on(between(me.position, stored.ends.xy), between(me.position, stored.ends.zw));
    return Gate(stored.ends, foot, stored.facility, stored.cabin, stored.is_metered);
}

// Whether a gate is open to at least someone: it is not shut, and a lift's cabin is loading at this floor.
fn is_serving(gate: Gate) -> bool {
    let is_loading = state_of(gate.facility, PHASE) == LOADING && state_of(gate.facility, AT) == cabin_floor(gate.cabin);
    return state_of(gate.facility, SHUT) == 0u && (gate.cabin == NOWHERE || is_loading);
}

fn lets_pass(me: Agent, gate: Gate) -> bool {
    if LIFTS && gate.cabin != NOWHERE && own(me, CABIN) == gate.cabin + 1u {
        return state_of(gate.facility, PHASE) == UNLOADING;
    }
    return is_serving(gate) && (!gate.is_metered || is_granted(me, gate.facility));
}

// Slides a step along the gates that I may not pass. As with a wall, I stay behind the line through a gate's nearest
// point.
fn slide_along_gates(me: Agent, wanted: vec2f) -> vec2f {
    var shift = wanted;
    for (var entry = here.gates; entry < here.surfaces; entry++) {
        let gate = load_gate(me, table_word(entry));
        let is_mine = is_serving(gate) && (gate.cabin == NOWHERE || (own(me, CABIN) == 0u && ride_from(me, gate.cabin) != NOWHERE));
        let room = max(length(gate.foot) - select(me.radius, AT_GATE, is_mine), select(-CLEARING_SPEED * scene.tick_s, 0.0, is_mine));
        let towards = unit_or(gate.foot, vec2f());
        shift -= towards * select(max(dot(shift, towards) - room, 0.0), 0.0, lets_pass(me, gate));
    }
    return shift;
}

// Returns `end`, or my present position if the step crosses a gate that I may not pass, as it can after sliding along a
// wall. Also records my passage through metered gates.
fn pass_gates(me: Agent, end: vec2u) -> vec2u {
    var is_stopped = false;
    // A step that cuts across a cabin's corner crosses two of its sills, and ends on the side where it began.
    var changes_side = false;
    for (var entry = here.gates; entry < here.surfaces; entry++) {
        let gate = load_gate(me, table_word(entry));
        let is_crossed = crosses(me.position, end, gate.ends);
        is_stopped |= is_crossed && !lets_pass(me, gate);
        changes_side = changes_side != (is_crossed && gate.cabin != NOWHERE);
    }
    for (var entry = here.gates; entry < here.surfaces && !is_stopped; entry++) {
        let gate = load_gate(me, table_word(entry));
        if gate.is_metered && crosses(me.position, end, gate.ends) {
            if gate.cabin == NOWHERE {
                use_grant(gate.facility);
            } else if changes_side {
                step_over_sill(me, gate);
            }
        }
    }
    return select(end, me.position, is_stopped);
}

// Whether I am near a gate, and my route, which runs along `direction`, leads through that gate.
fn is_ahead(me: Agent, gate: Gate, direction: vec2f) -> bool {
    let along = between(gate.ends.xy, gate.ends.zw);
    let is_inside = is_left(gate.ends.xy, gate.ends.zw, me.position);
    let is_facing = cross2(along, direction) * select(1.0, -1.0, is_inside) > 0.0;
    let distance = length(gate.foot);
    if gate.cabin == NOWHERE {
        return is_facing && distance < BIDDING_RANGE;
    }
    let is_near = distance < me.radius + LIFT_LOBBY && dot(direction, gate.foot) >= 0.5 * distance;
    // On the way to one lift, nobody stops at the shut doors of another.
    let is_wanted = !is_bound_past_lifts && (cabin_chosen == NOWHERE || cabin_chosen == gate.cabin || is_serving(gate));
    return is_facing && is_near && !is_inside && ride_from(me, gate.cabin) != NOWHERE && is_wanted
        && !wall_hides(me.position, gate.foot * 1.001, distance + 1e-3);
}

// Bids for the metered gates ahead. The nearest bidder wins, since they can pass the gate soonest.
fn approach_gates(me: Agent, direction: vec2f) {
    for (var entry = here.gates; entry < here.surfaces; entry++) {
        let gate = load_gate(me, table_word(entry));
        if gate.is_metered && is_ahead(me, gate, direction) && (gate.cabin == NOWHERE || call_lift(me, gate)) {
            bid(me, gate.facility, 1.0 - sqrt(length(gate.foot) / (me.radius + LIFT_LOBBY)));
        }
    }
}
