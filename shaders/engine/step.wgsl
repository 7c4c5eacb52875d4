// One tick for everyone: move, keep inside, measure, intend, leave. One thread per slot.
// Needs:  the grid is at most `now.drift` metres out of date, and every body's intent is current.
// Leaves: each body in the same slot of `next_bodies`, with its intent for the next tick.
// Safety: a thread reads only `bodies` and writes only its own slot, so order cannot matter.
//
// The model's file defines `heeds`, `meet` and
//     fn decide(me: Body) -> Move
// and finds its parameters in `model`.

struct Move {
    velocity: vec2f,  // m/s
    shift: vec2f,     // the step to take, m
    heading: vec2f,   // unit
    memory: vec2f,
}

var<private> model: Parameters;
var<private> footing = Footing(0.0, vec2f(), 1.0, false);

// Nobody is moved faster than this, in m/s, which bounds how stale the grid can be.
fn top_speed(me: Body) -> f32 {
    return max(scene.least_top_speed, scene.top_speed_factor * me.speed);
}

// A heading for models that have none of their own. It holds still when the person nearly does.
fn facing(me: Body, velocity: vec2f) -> vec2f {
    return unit_or(select(vec2f(), velocity, length(velocity) > 0.05), me.heading);
}

// Loads what a model needs, and returns me with the speed and the direction that I want here and now.
fn ready(me: Body) -> Body {
    here = tile_under(me);
    model = load_parameters(me.profile);
    var walking = me;
    if SURFACES {
        footing = footing_under(me);
        walking.speed = footing.speed;
    }
    if GROUPS && !footing.carries {
        walking = with_group(walking);
    }
    return walking;
}

// What is left of a move after one-way ground, gates and walls.
fn guarded(me: Body, wanted: vec2f) -> vec2f {
    var shift = wanted - footing.one_way * min(dot(wanted, footing.one_way), 0.0);
    if GATES {
        shift = slide_along_gates(me, shift);
    }
    return keep_inside(me, shift);
}

fn advance(me: ptr<function, Body>) {
    let wish = decide(ready(*me));
    if !(all_finite(vec4f(wish.velocity, wish.shift)) && all_finite(vec4f(wish.heading, wish.memory))) {
        raise(NOT_FINITE);
        return;
    }

    let wanted = limit(wish.shift, top_speed(*me) * scene.tick_s);
    var shift = guarded(*me, wanted);
    let start = me.position;
    var end = stepped(start, shift);
    if GATES {
        let allowed = pass_gates(*me, end);
        shift = select(vec2f(), shift, all(allowed == end));
        end = allowed;
    }
    if MEASURES {
        measure(*me, end);
    }
    if MAPS {
        spend(scene.map_spent + SPENT_WORDS * map_cell(start), *me, end);
    }

    let stride = units_between(me.position, end);
    if me.walked > ~stride {
        atomicAdd(&ledger[person_word(me.person, WALKED + 1u)], 1u);
    }
    me.walked += stride;
    me.position = wrapped(end);
    let comes_round = PERIODIC && me.position.x != end.x;
    if STAIRS {
        me.position = through_portals(start, end);
    }
    if LIFTS {
        me.position = ride(*me);
    }
    me.velocity = select(shift / scene.tick_s, wish.velocity, all(shift == wanted));
    me.heading = wish.heading;
    me.memory = wish.memory;

    let has_errands = is_on_errands(*me, now.tick);
    if ERRANDS && has_errands && now.tick >= me.moves_at {
        me.best = select(me.best, FAR, run_errands(*me, start));
    }
    if JOURNEYS && !has_errands && now.tick >= me.moves_at {
        let leg = pursue(*me);
        me.best = select(FAR, me.best, leg == me.route);
        me.route = leg;
    }
    let remaining = me.remaining;
    let exit = intend(me, now.tick + 1u);
    if comes_round {
        me.best += me.remaining - remaining;
        // The same step as seen from this end, for a line that lies just inside it.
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
        atomicStore(&ledger[STAMP], now.tick + 1u);
    }
    if slot >= sorted_slots() {
        return;
    }
    var me = load_own_body(slot);
    if me.space != NOWHERE && !is_frozen() {
        advance(&me);
        report_faults(me);
    }
    store_next(slot, me);
}
