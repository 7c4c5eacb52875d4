// What every model and behaviour can rely on. A model's file defines `heeds` and `meet` for `neighbours.wgsl`, and
//     fn decide(me: Agent) -> Move
// Of a behaviour's move only the velocity counts: the person's model takes it as their wish.
// `src/models/model_table.rs` declares `Parameters`, and the constants of the program.

#import engine/agent_types
#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/moves
#import engine/step/neighbours
#import engine/step/questions
#import site/periodic

// How far people on a belt with two files aim towards their side for each metre ahead, in m.
const KEEPING_ASIDE = 0.25;

var<private> model: Parameters;

// My model's state: four numbers that last from one step to the next, and that neighbours can read. They start at zero.
// If the model names its states, x is the number of my named state.
var<private> own_state: vec4f;
var<private> is_first_step: bool;
// While a behaviour sets this, the person is out of the scene, as in jail: they meet nobody, and nothing counts them.
var<private> stays_away: bool;

// The model's time step: the time from one of its decisions to the next, in s.
fn time_step() -> f32 {
    return f32(PERIOD) * scene.tick_s;
}

// The number of the model's current step, counted from the start of the run.
fn step_number() -> u32 {
    return now.tick / PERIOD;
}

// The simulated time since the start of the run, in s.
fn elapsed() -> f32 {
    return f32(now.tick) * scene.tick_s;
}

// The farthest that my model looks, as the model table declares it, in m.
fn model_reach(me: Agent) -> f32 {
    return load_assigned_program(me.agent_type, LEVEL).reach;
}

// One four-word record of the data that my model has read from the scenario, other than its parameters.
fn data_record(me: Agent, index: u32) -> vec4u {
    return table_texel(load_assigned_program(me.agent_type, LEVEL).data + index);
}

// The vector from me to the point that is stored in my model's data record `index`, in m.
fn way_to_point(me: Agent, index: u32) -> vec2f {
    return shortest_way(me.position, data_record(me, index).xy);
}

fn agent_type_of(other: Neighbour) -> u32 {
    return load_plane(JOURNEY, other.slot).x >> 16u;
}

// Whether a neighbour has the same model as I have. Only then do their memory, parameters and state mean what mine do.
fn shares_model(other: Neighbour) -> bool {
    return !MULTI_PASS || load_assigned_program(agent_type_of(other), LEVEL).family == FAMILY;
}

// The four numbers of a person's model state, as they were at the start of the tick.
fn state_of_person(person: u32) -> vec4f {
    if MULTI_PASS {
        return vec4f(plan_pair(person, PLAN_WORDS * LEVEL + STATE), plan_pair(person, PLAN_WORDS * LEVEL + STATE + 2u));
    }
    return vec4f();
}

// Whether I am meant to stand. Someone who has no goal, and so roams, has no direction either, yet is free to move.
fn waits(me: Agent) -> bool {
    return stands(me) && !(roams(me) && now.tick >= me.moves_at && !is_led(me));
}

// Whether a behaviour says where I want to go.
fn is_led(me: Agent) -> bool {
    return BEHAVIOURS && LEVEL == MODEL_LEVEL && has_flag(me.agent_type, LED) && !has_left(me.replica_tag);
}

// A heading along `velocity`, for models that have no heading of their own. It stays as it was at very low speeds.
fn facing(me: Agent, velocity: vec2f) -> vec2f {
    return unit_or(select(vec2f(), velocity, length(velocity) > 0.05), me.heading);
}

// One time step at `velocity`, for a model that does not use the agent's `memory`.
fn moving_at(me: Agent, velocity: vec2f) -> Move {
    return Move(velocity, time_step() * velocity, facing(me, velocity), vec2f());
}

// Loads what a model needs, and returns me with the speed and the direction that I want here and now.
fn ready(me: Agent) -> Agent {
    find_ground(me);
    model = load_parameters(me.agent_type);
    var walking = me;
    walking.direction = select(me.direction, vec2f(), roams(me));
    // A behaviour chooses its velocity as if on level ground. Only the model applies the speed of the ground under me.
    if SURFACES && LEVEL == MODEL_LEVEL {
        walking.speed = footing.speed;
    }
    if BELT_WALKERS {
        walking.direction = unit_or(walking.direction + KEEPING_ASIDE * footing.side * perp(walking.direction), vec2f());
    }
    on_wish(&walking);
    walking.speed *= select(pace_share(me), 1.0, footing.carries);
    if BEHAVIOURS && is_led(me) && !footing.carries {
        let wish = plan_pair(me.person, PLAN_WORDS + VELOCITY);
        walking.direction = unit_or(wish, vec2f());
        walking.speed = select(length(wish) * select(1.0, footing.speed / max(me.speed, 1e-6), SURFACES), walking.speed, stands(walking));
    }
    return walking;
}

fn is_mine_to_move(me: Agent) -> bool {
    // A behaviour also runs for people whom it keeps out of the scene, and a model for people who walk on beyond a
    // doorway.
    let is_there = select(LEVEL == BEHAVIOUR_LEVEL || !is_absent(me.replica_tag), LEVEL == MODEL_LEVEL && me.replica_tag != NOWHERE, has_left(me.replica_tag));
    return is_there && load_assigned_program(me.agent_type, LEVEL).program == PROGRAM && !is_frozen();
}
