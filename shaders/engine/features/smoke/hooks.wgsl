// How a fire acts on a person's step, and how the step notes where people have been.

#import engine/agent_types
#import engine/bindings
#import engine/features/smoke/air
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/questions

// The distance between the points at which the smoke along a line of sight is read, in m.
const HAZE_STEP = 0.5;

#extend ask_pace
fn slow_in_smoke(me: Agent, share: ptr<function, f32>) {
    *share *= 1.0 - of_dose(me, DOSE_SLOWING);
}

#extend ask_fallen
fn has_succumbed(me: Agent, answer: ptr<function, bool>) {
    *answer = atomicLoad(&state_buffer[dose_word(me, DOSE_FELL_AT)]) != 0u;
}

// A sign can be seen while the extinction, summed along the line to it, is no more than its factor.
#extend ask_haze
fn sum_smoke_along(me: Agent, way: vec2f, share: ptr<function, f32>) {
    let steps = ceil(length(way) / HAZE_STEP);
    var sum = 0.0;
    for (var taken = 0.5; taken < steps; taken += 1.0) {
        sum += air_at(shifted(me.position, way * taken / steps), HAZARD_EXTINCTION).severities[HAZARD_EXTINCTION];
    }
    *share = sum * length(way) / max(steps, 1.0) / fire_rules().sign_factor;
}

#extend on_move
fn note_presence_in_fire(me: ptr<function, Agent>, start: vec2u) {
    let spot = fire_spot(me.position);
    if spot != NOWHERE {
        stamp(scene.patches_visited + table_word(scene.fire_patches + spot));
    }
    if has_fallen(*me) && me.moves_at != NEVER {
        // The run does not wait for those who roam in any case.
        if !roams(*me) {
            stay_for_good(me);
        }
        me.moves_at = NEVER;
    }
}
