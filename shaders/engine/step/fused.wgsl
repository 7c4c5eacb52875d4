// Defines `next_move` for a scene in which one model without a state moves everyone: the tick calls the model directly.

#import engine/state/agent
#import engine/step/model
#import engine/step/moves
#import engine/step/questions

fn next_move(me: Agent) -> Move {
    let walking = ready(me);
    // Most of a stadium sits for most of the time, and has nothing to decide.
    if STANDS && is_seated(me) {
        return Move(vec2f(), vec2f(), me.heading, vec2f());
    }
    return decide(walking);
}

fn take_up_states(me: ptr<function, Agent>) {}
