// One tick for everyone: move, keep off walls, measure, update the intent, and leave. One thread per slot.
// Needs:  the grid is at most `now.drift` metres out of date, and every agent's intent is current.
// Leaves: each agent in the same slot of `next_agents`, with its intent for the next tick.
// Safety: a thread reads only `agents` and writes only its own slot, so order cannot matter.
//
// `fused.wgsl` or `multi_pass.wgsl` defines `next_move` and `take_up_states`.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/cells
#import engine/state/counters
#import engine/state/store
#import engine/step/guard
#import engine/step/hooks
#import engine/step/intent
#import engine/step/leaving
#import engine/step/measure
#import engine/step/moves
#import gpu/indices
#import site/periodic
#import site/portals

fn advance(me: ptr<function, Agent>) {
    var wish = next_move(*me);
    on_decide(*me, &wish);
    if !is_finite(wish) {
        raise(NOT_FINITE);
        return;
    }

    let wanted = limit(wish.shift, top_speed(*me) * scene.tick_s);
    var shift = guarded(*me, wanted);
    if DOORWAYS {
        shift = short_of_doorway(*me, shift);
    }
    let start = me.position;
    var end = stepped(start, shift);
    let unhindered = end;
    on_step(*me, &end);
    shift = select(vec2f(), shift, all(end == unhindered));
    let was_outside = DOORWAYS && has_left(me.replica_tag);
    let is_leaving = DOORWAYS && passes_doorway(*me, shift);
    if MEASURES {
        measure(*me, end);
    }
    if MAPS && !was_outside {
        spend(scene.map_spent + SPENT_WORDS * map_cell(start), *me, end);
    }

    let stride = select(units_between(me.position, end), 0u, was_outside);
    if me.walked > ~stride {
        atomicAdd(&state_buffer[person_word(me.person, WALKED + 1u)], 1u);
    }
    me.walked += stride;
    me.position = wrapped(end);
    let comes_round = PERIODIC && me.position.x != end.x;
    if STAIRS {
        me.position = through_portals(start, end);
    }
    on_land(me);
    if CHANGES_FLOORS && any(me.position != end) {
        note_floor_left(start);
    }
    me.velocity = select(shift / scene.tick_s, wish.velocity, all(shift == wanted) || is_leaving);
    me.heading = wish.heading;
    me.memory = wish.memory;
    if is_leaving {
        step_outside(me);
    }
    if is_leaving || was_outside {
        walk_on(me, shift);
        return;
    }

    on_move(me, start);
    let remaining = me.remaining;
    let exit = intend(me, now.tick + 1u);
    if comes_round {
        me.best += me.remaining - remaining;
        // I have wrapped round the periodic floor, so the step is measured again at the end where I came in. A counting
        // line may lie just inside that end.
        var image = *me;
        image.position = start + me.position - end;
        measure(image, me.position);
    }
    if me.clearance < 0.01 * SKIN {
        raise(AT_WALL);
    }
    if now.tick >= me.moves_at {
        arrive(me, shift, exit);
    }
}

@compute @workgroup_size(WORKGROUP)
fn tick(thread: Thread) {
    let slot = thread_index(thread);
    if slot == 0u {
        atomicStore(&state_buffer[STAMP], now.tick + 1u);
    }
    if slot >= sorted_slots() {
        return;
    }
    var me = load_own_agent(slot);
    if me.replica_tag != NOWHERE && !is_frozen() {
        if !has_left(me.replica_tag) {
            take_up_states(&me);
            on_tick(&me);
        }
        if !(BEHAVIOURS || HELPERS) || !is_absent(me.replica_tag) || has_left(me.replica_tag) {
            advance(&me);
        }
        report_faults(me);
    }
    store_next(slot, me);
}
