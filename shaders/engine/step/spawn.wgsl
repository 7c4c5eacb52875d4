// Lets people in without overlap: `propose`, a sort, `admit`, and a sort that drops the refused.
// Whoever finds no room tries again in a later round. `reorient` finds the intent of people whom the host has placed.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/cells
#import engine/state/counters
#import engine/state/store
#import engine/step/hooks
#import engine/step/intent
#import engine/step/neighbours
#import engine/step/questions
#import gpu/indices
#import site/tiles

// The value of `clearance` that marks someone who has proposed a spot, but has not yet been admitted.
const PROPOSED = -1.0;
// The number of spots that an arrival tries in one round of spawning.
const ATTEMPTS = 8u;

var<private> blocked: bool;

fn heeds(me: Agent, offset: vec2f, stage: u32) -> bool {
    return true;
}

// Notes whether a neighbour blocks my spot. Of two proposals that overlap, the person with the lower number wins.
fn meet(me: Agent, other: Neighbour, stage: u32) {
    let has_priority = other.clearance != PROPOSED || other.person < me.person;
    blocked |= has_priority && other.distance < me.radius + other.radius;
}

fn has_room(agent: Agent) -> bool {
    // The newcomer's clearance is not known yet. Zero makes the search test every line of sight.
    var me = agent;
    me.clearance = 0.0;
    here = tile_under(me);
    blocked = false;
    visit_neighbours(me, me.radius + scene.largest_radius, 0u);
    return !blocked;
}

// Proposes spots for arrivals, and copies the existing agents unchanged. One thread per slot, or per arrival that is
// due in each replica, whichever are more.
@compute @workgroup_size(WORKGROUP)
fn propose(thread: Thread) {
    let index = thread_index(thread);
    if index < sorted_slots() {
        store_next(index, load_agent(index));
    }
    let arrival = now.first_arrival + index / batch.replicas;
    if arrival < now.due_arrivals {
        look_for_room(arrival, index % batch.replicas);
    }
}

// Looks for a free spot for one arrival. If there is one, appends their agent after the sorted slots as a proposal.
fn look_for_room(arrival: u32, replica: u32) {
    enter_replica(replica);
    let due = read_arrival_record(scene.arrivals, arrival);
    var me: Agent;
    me.person = due.person;
    me.replica_tag = replica << 16u;
    me.radius = due.radius;
    me.speed = due.speed;
    me.route = due.route_and_type & 0xffffu;
    me.agent_type = due.route_and_type >> 16u;
    me.moves_at = select(now.tick + due.delay_ticks, NEVER, due.delay_ticks == NEVER);
    me.clearance = PROPOSED;
    me.best = FAR;
    me.slot = NOWHERE;
    // Until `admit`, `walked` holds the person's crowd, so that `admit` can raise that crowd's count of entries.
    me.walked = due.crowd;

    // People who are overdue enter in order, and only the first few of a crowd compete for room.
    let entered_of_crowd = atomicLoad(&state_buffer[scene.crowd_counts + due.crowd]);
    let is_full = atomicLoad(&state_buffer[scene.counters + LEFT]) < due.after_left;
    if entered_of_crowd < due.after_entered || is_full || atomicLoad(&state_buffer[person_word(me.person, ENTERED_AT)]) != 0u || is_frozen() {
        return;
    }
    if is_aboard_train(me.person) {
        return;
    }
    // The first attempt is at the person's own spot, the others anywhere in the crowd's area.
    for (var attempt = 0u; attempt < select(ATTEMPTS, 1u, due.spot_count == 0u); attempt++) {
        let spot = read_spot(due.spots, random_bits(me.person, attempt) % max(due.spot_count, 1u)).position;
        me.position = select(spot, due.position, attempt == 0u);
        if has_room(me) {
            store_next(atomicAdd(&state_buffer[SLOTS_USED], 1u), me);
            break;
        }
    }
    report_faults(me);
}

// Admits or refuses each proposal, and copies all other agents unchanged. One thread per slot.
@compute @workgroup_size(WORKGROUP)
fn admit(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= sorted_slots() {
        return;
    }
    var me = load_own_agent(slot);
    if me.clearance == PROPOSED {
        if has_room(me) {
            atomicStore(&state_buffer[person_word(me.person, ENTERED_AT)], now.tick + 1u);
            atomicAdd(&state_buffer[scene.counters + ARRIVED], 1u);
            atomicAdd(&state_buffer[scene.crowd_counts + me.walked], 1u);
            me.walked = 0u;
            intend(&me, now.tick);
        } else {
            me.replica_tag = NOWHERE;
        }
        report_faults(me);
    }
    store_next(slot, me);
}

// Finds everyone's intent afresh: at the start, for newcomers, and when the routes change.
@compute @workgroup_size(WORKGROUP)
fn reorient(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= atomicLoad(&state_buffer[SLOTS_USED]) {
        return;
    }
    var me = load_own_agent(slot);
    let remaining = me.remaining;
    let reason = select(reason_for_call(), 0u, has_left(me.replica_tag));
    if reason != 0u {
        intend(&me, now.tick);
        report_faults(me);
    }
    on_reroute(me, reason);
    // `best`, my remaining distance at my last progress, was measured along the old route, so it is reset or adjusted.
    if reason == BY_EVENT || (reason == BY_WAY_POINTS && max(remaining, me.remaining) == FAR) {
        me.best = FAR;
    } else if reason == BY_WAY_POINTS {
        // `best`, my remaining distance at my last progress, changes with the route's length. A new route must not
        // count as progress, or a jam could hide a stall for ever.
        me.best += me.remaining - remaining;
    }
    store_next(slot, me);
}
