// Helpers, and those whom they fetch, carry out the host's orders. `src/engine/features/helpers/` gives those.
// Safety: a thread reads and writes only its own person's `HelpState`.

#import engine/bindings
#import engine/features/refuges/shelter
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/moves
#import engine/step/questions
#import route/follow

// A helper turns to the next way-point within this distance of one, in m, and stops this far from the last.
const AT_FETCH_POINT = 0.3;
const BESIDE_CLIENT = 1.0;
// Each way-point that is left counts as this much of a helper's route, in m.
const FETCH_LEG = 3.0;
// A step that is longer than this has gone to another floor, in m.
const LEAST_LEAP = 3.0;
// A helper is put back this far before the goal of the person whom they have moved, in m.
const BEFORE_HANDING_OVER = 1.5;

fn help_index(me: Agent) -> u32 {
    return atomicLoad(&state_buffer[person_word(me.person, scene.help_index)]);
}

fn help_word(me: Agent, word: u32) -> u32 {
    return scene.help_states + (max(help_index(me), 1u) - 1u) * HELP_STATE_WORDS + word;
}

// A word of my state, or zero if I have none.
fn of_help(me: Agent, word: u32) -> u32 {
    var value = 0u;
    if help_index(me) != 0u {
        value = atomicLoad(&state_buffer[help_word(me, word)]);
    }
    return value;
}

fn set_help(me: Agent, word: u32, value: u32) {
    atomicStore(&state_buffer[help_word(me, word)], value);
}

fn conveyance_of(me: Agent) -> Conveyance {
    return read_conveyance(scene.conveyances, of_help(me, HELP_CROWD));
}

// Whether my own route does not apply: I wait for help or for orders, or am on my way to someone.
fn is_occupied_with_help(me: Agent) -> bool {
    let task = of_help(me, HELP_TASK);
    return select(task == PREPARING || (of_help(me, HELP_IS_BEDRIDDEN) != 0u && !is_carried(me)), task != GOING_OUT, of_help(me, HELP_IS_HELPER) != 0u);
}

fn way_to_fetch_point(me: Agent) -> vec2f {
    return between(me.position, load_pair(help_word(me, HELP_POINTS + 2u * min(of_help(me, HELP_CURSOR), FETCH_POINTS - 1u))));
}

// My body becomes that of the chair or the bed, with the helpers who move it.
fn be_taken_up(me: ptr<function, Agent>) {
    set_help(*me, HELP_IS_TAKEN, 1u);
    set_help(*me, HELP_TAKEN_AT, now.tick + 1u);
    if me.moves_at == NEVER {
        atomicAdd(&state_buffer[scene.counters + TO_LEAVE], 1u);
    }
    if REFUGES {
        go_with_helpers(*me, of_help(*me, HELP_CROWD));
    }
    me.moves_at = now.tick;
    me.radius = conveyance_of(*me).radius;
    me.speed = conveyance_of(*me).speed;
    me.best = FAR;
}

#extend on_tick
fn take_up_task(me: ptr<function, Agent>) {
    if help_index(*me) == 0u {
        return;
    }
    let task = of_help(*me, HELP_TASK);
    let is_helper = of_help(*me, HELP_IS_HELPER) != 0u;
    if is_helper && (task == CARRYING || task == HANDING_OVER) {
        me.replica_tag |= AWAY;
        me.position = load_pair(help_word(*me, HELP_DROP));
        me.velocity = vec2f();
    } else if is_helper && of_help(*me, HELP_IS_TAKEN) != 0u {
        // My intent is that of where I was taken out of the scene. I stand for one tick, which brings it up to date.
        me.replica_tag &= ~AWAY;
        me.direction = vec2f();
        me.clearance = 0.01;
    } else if task == CARRYING && of_help(*me, HELP_IS_TAKEN) == 0u {
        be_taken_up(me);
    }
    if is_helper {
        set_help(*me, HELP_IS_TAKEN, u32(task == CARRYING || task == HANDING_OVER));
    } else if task == CARRYING && me.remaining > BEFORE_HANDING_OVER && me.remaining < FAR {
        store_pair(help_word(*me, HELP_DROP), me.position);
    }
    if task == PREPARING || task == HANDING_OVER {
        stamp(scene.counters + PROGRESS_AT);
    }
    store_pair(help_word(*me, HELP_POSITION), me.position);
    set_help(*me, HELP_SEEN_AT, now.tick + 1u);
    set_help(*me, HELP_MOVES_AT, me.moves_at);
    set_help(*me, HELP_IS_STANDING, u32(stands(*me)));
    set_help(*me, HELP_HAS_FALLEN, u32(has_fallen(*me)));
}

#extend ask_carried
fn is_with_helpers(me: Agent, answer: ptr<function, bool>) {
    *answer = of_help(me, HELP_IS_TAKEN) != 0u && of_help(me, HELP_IS_HELPER) == 0u;
}

#extend ask_route
fn route_of_helpers(me: Agent, route: ptr<function, u32>) {
    *route = select(*route, conveyance_of(me).route, is_carried(me));
}

#extend ask_own_goal
fn is_busy_with_help(me: Agent, tick: u32, answer: ptr<function, bool>) {
    *answer |= is_occupied_with_help(me);
}

#extend on_wish
fn keep_pace_of_helpers(me: ptr<function, Agent>) {
    if is_carried(*me) && footing.has_steps {
        me.speed = conveyance_of(*me).stair_speed * footing.pitch_speed;
    }
}

#extend on_course
fn go_to_client(me: Agent, tick: u32, course: ptr<function, Course>) {
    if is_occupied_with_help(me) {
        let left = of_help(me, HELP_FILLED) - of_help(me, HELP_CURSOR);
        let way = way_to_fetch_point(me);
        let walks = of_help(me, HELP_TASK) == FETCHING && (left > 1u || (left == 1u && length(way) > BESIDE_CLIENT));
        *course = Course(select(vec2f(), unit_or(way, vec2f()), walks), select(FAR, length(way) + FETCH_LEG * f32(left), walks));
    }
}

#extend on_move
fn pass_fetch_point(me: ptr<function, Agent>, start: vec2u) {
    if of_help(*me, HELP_TASK) != FETCHING {
        return;
    }
    let cursor = of_help(*me, HELP_CURSOR);
    let portals = of_help(*me, HELP_PORTALS) >> cursor;
    var next = cursor;
    if length(between(start, me.position)) > LEAST_LEAP {
        // I may have crossed the portal before I came to the way-point in front of it.
        next = select(cursor + firstTrailingBit(portals) + 1u, of_help(*me, HELP_FILLED), (portals & 3u) == 0u);
    } else if (portals & 1u) == 0u && cursor + 1u < of_help(*me, HELP_FILLED) && length(way_to_fetch_point(*me)) < AT_FETCH_POINT {
        next++;
    }
    if next != cursor {
        set_help(*me, HELP_CURSOR, next);
        me.best = FAR;
    }
    // The host may have given me a longer way since I last made progress.
    me.best = select(me.best, FAR, me.remaining < FAR && me.remaining > me.best + FETCH_LEG);
}
