// How the search for a refuge acts on a person's step. `seek.wgsl` chooses the refuge, and gives out its places.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/measure
#import engine/step/questions
#import route/follow

// The phases of a person, with `TURNED_AWAY` and `SHELTERED`. The first is for those with a way out, or no way to any refuge.
const NOT_SHELTERING = 0u;
const SEEKING_REFUGE = 1u;
// They have a place in a refuge, and are on their way to it.
const ADMITTED = 3u;

// People stay once they are this near their place, in m.
const AT_PLACE = 0.1;
// That distance grows at this speed from when they are admitted, in m/s, since someone else may be in the way.
const PLACE_GROWTH = 0.04;

fn shelter_word(person: u32, word: u32) -> u32 {
    return person_word(person, scene.shelter_state + word);
}

fn of_shelter(me: Agent, word: u32) -> u32 {
    return atomicLoad(&state_buffer[shelter_word(me.person, word)]);
}

fn set_shelter(person: u32, word: u32, value: u32) {
    atomicStore(&state_buffer[shelter_word(person, word)], value);
}

fn way_to_place(me: Agent) -> vec2f {
    return between(me.position, read_spot(scene.refuge_places, of_shelter(me, SHELTER_PLACE)).position);
}

// Gives up my place, if I have one, and takes the routes to the refuges on which the helpers of this crowd move people.
fn go_with_helpers(me: Agent, crowd: u32) {
    if of_shelter(me, SHELTER_PHASE) >= ADMITTED {
        atomicStore(&state_buffer[scene.places_taken + of_shelter(me, SHELTER_PLACE)], 0u);
    }
    set_shelter(me.person, SHELTER_PHASE, NOT_SHELTERING);
    set_shelter(me.person, SHELTER_ROUTE, 0u);
    set_shelter(me.person, SHELTER_ROUTES, scene.carried_refuge_routes + crowd * scene.refuges_per_floor);
}

#extend ask_route
fn route_to_refuge(me: Agent, route: ptr<function, u32>) {
    *route = select(of_shelter(me, SHELTER_ROUTE) - 1u, *route, of_shelter(me, SHELTER_ROUTE) == 0u);
}

#extend ask_own_goal
fn is_bound_for_refuge(me: Agent, tick: u32, answer: ptr<function, bool>) {
    *answer |= of_shelter(me, SHELTER_ROUTE) != 0u;
}

#extend on_course
fn make_for_place(me: Agent, tick: u32, course: ptr<function, Course>) {
    if of_shelter(me, SHELTER_PHASE) == ADMITTED {
        *course = Course(unit_or(way_to_place(me), vec2f()), length(way_to_place(me)));
    }
}

#extend on_move
fn settle_in_refuge(me: ptr<function, Agent>, start: vec2u) {
    let phase = of_shelter(*me, SHELTER_PHASE);
    if phase == ADMITTED && me.moves_at != NEVER {
        stamp(scene.counters + PROGRESS_AT);
        let waited_s = f32(now.tick - of_shelter(*me, SHELTER_ADMITTED_AT)) * scene.tick_s;
        if length(way_to_place(*me)) < AT_PLACE + PLACE_GROWTH * waited_s {
            set_shelter(me.person, SHELTER_PHASE, SHELTERED);
            set_shelter(me.person, SHELTER_SHELTERED_AT, now.tick + 1u);
            note_floor_left(me.position);
            stay_for_good(me);
        }
    }
    // My distance at my last progress may be that of another route.
    me.best = select(me.best, FAR, phase == SEEKING_REFUGE && me.remaining > me.best + 2.0);
}
