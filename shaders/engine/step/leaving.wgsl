// How a journey ends: by touching an exit, or by passing one of the exit's doorways (see `site/doorways.wgsl`).

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/intent
#import engine/step/measure
#import engine/step/moves
#import engine/step/questions
#import site/doorways
#import site/tiles
#import site/walls

// The agent of someone who has left walks on beyond the doorway for at most this long, in s, wherever its model takes
// it.
const LONGEST_RUN_OUT_S = 30.0;

// Records that I leave by an exit. Counting lines in the exit or just before it count me even if I have not reached
// them: `way` is a vector from me to beyond those lines, in m.
fn leave(me: ptr<function, Agent>, exit: u32, way: vec2f) {
    if MEASURES {
        count_crossings(*me, shifted(me.position, way));
    }
    on_leave(exit);
    stamp(scene.counters + PROGRESS_AT);
    atomicStore(&state_buffer[person_word(me.person, LEFT_AT)], now.tick + 1u);
    atomicStore(&state_buffer[person_word(me.person, EXIT)], exit);
    atomicStore(&state_buffer[person_word(me.person, WALKED)], me.walked);
    atomicAdd(&state_buffer[scene.counters + LEFT], 1u);
    wait_for_one_less();
}

// The step `shift`, in m, shortened so that it ends in front of my doorway.
fn short_of_doorway(me: Agent, shift: vec2f) -> vec2f {
    let room = max(doorway.ahead - select(WAITING_AT_DOORWAY, ON_DOORWAY, is_my_turn(me, doorway.exit)), 0.0);
    let depth = dot(shift, doorway.outward);
    return select(shift, shift * room / max(depth, 1e-9), here.has_doorway && !has_left(me.replica_tag) && depth > room);
}

// Whether the step `shift`, which I have yet to take, leaves through my doorway.
fn passes_doorway(me: Agent, shift: vec2f) -> bool {
    let is_there = doorway.ahead - dot(shift, doorway.outward) <= AT_DOORWAY && is_abreast(doorway, shift);
    return here.has_doorway && !has_left(me.replica_tag) && is_there && is_my_turn(me, doorway.exit);
}

// Makes me leave, after the step that has passed my doorway. From here on `best` counts down the seconds for which my
// agent may still walk on.
fn step_outside(me: ptr<function, Agent>) {
    leave(me, doorway.exit, (AT_DOORWAY + doorway.depth + 0.02) * doorway.outward);
    atomicAdd(&state_buffer[WALKING_ON], 1u);
    me.replica_tag |= doorway.leavers;
    me.direction = doorway.outward;
    me.speed = select(me.speed, footing.speed, SURFACES);
    me.exit_distance = FAR;
    me.best = LONGEST_RUN_OUT_S;
}

// Updates my agent after a step beyond a doorway, and removes it once it has walked on far or long enough. `doorway` is
// relative to where the step began.
fn walk_on(me: ptr<function, Agent>, shift: vec2f) {
    me.remaining = doorway.ahead - dot(shift, doorway.outward);
    me.clearance = nearest_wall(me.position, vec2f(), scene.wall_range).distance;
    me.best -= scene.tick_s;
    if me.remaining < -RUN_OUT || me.remaining > me.radius || me.best < 0.0 {
        atomicSub(&state_buffer[WALKING_ON], 1u);
        me.replica_tag = NOWHERE;
    }
}

// After a step of `shift` metres by someone who was due to move: notes progress, and lets them leave or wait
// their turn.
fn arrive(me: ptr<function, Agent>, shift: vec2f, exit: NearExit) {
    // The exit is tested against the whole path of my step, not only its end, so that a runner cannot jump a thin exit.
    let touches = exit.distance < FAR && length(closest_on(-exit.offset, -exit.offset - shift)) <= me.radius;
    on_arrive(*me, exit, touches);
    if me.remaining < me.best - PROGRESS {
        me.best = me.remaining;
        stamp(scene.counters + PROGRESS_AT);
    }
    if touches && is_my_turn(*me, exit.index) {
        // A step that has jumped the exit has already crossed its counting lines.
        let has_jumped = dot(exit.offset, exit.offset + shift) < 0.0;
        leave(me, exit.index, select(exit.distance + exit.depth + 0.02, 0.0, has_jumped) * unit_or(exit.offset, me.heading));
        me.replica_tag = NOWHERE;
    }
}
