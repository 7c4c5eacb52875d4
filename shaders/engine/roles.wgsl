// What moves each person. `src/engine/roles.rs` has the tables.
// A role has two levels: the model, which takes the step, and a behaviour, which tells the model what to wish for.

const MODEL_LEVEL = 0u;
const BEHAVIOUR_LEVEL = 1u;

// In a staged scene, each level keeps its plan in these words of a person's record. The shift is that of one tick.
const VELOCITY = 0u;
const SHIFT = 2u;
const HEADING = 4u;
const MEMORY = 5u;
const MARKS = 7u;
const NEXT_STATE = 8u;
const STATE = 12u;
// The marks, beside AWAY: the number of a named state plus one, and a bit that is set from the first plan on.
const NAMED_STATE = 0xffu;
const BEGUN = 0x100u;
// From `scene.collision_state` on: the velocity after collisions, and the shifts of even and of odd rounds.
const BUMPED_VELOCITY = 0u;
const PARTED_SHIFTS = 2u;

struct Role {
    // The place of their [[crowds]] table in the scenario, from 0.
    crowd: u32,
    flags: u32,
    mass: f32,          // kg
    // The record of the exits that they may learn of, or zero if they know them all.
    knowledge: u32,
    time_step: f32,     // of their model, s
}

// What one level of a role runs.
struct Casting {
    program: u32,
    // Programs of one source have the same.
    family: u32,
    parameters: u32,
    data: u32,
    reach: f32,         // m
}

fn load_role(role: u32) -> Role {
    let record = table_record(scene.roles + 3u * role);
    return Role(record.x & 0xffffu, record.x >> 16u, bitcast<f32>(record.y), record.z, bitcast<f32>(record.w));
}

fn load_casting(role: u32, level: u32) -> Casting {
    let record = table_record(scene.roles + 3u * role + 1u + level);
    return Casting(record.x & 0xffffu, record.x >> 16u, record.y, record.z, bitcast<f32>(record.w));
}

fn has_flag(role: u32, flag: u32) -> bool {
    return (load_role(role).flags & flag) != 0u;
}

// Whether I have no goal, and so no route.
fn roams(me: Body) -> bool {
    return ROAMERS && has_flag(me.role, ROAMS);
}

fn plan_word(person: u32, word: u32) -> u32 {
    return person_word(person, scene.plan_state + word);
}

fn of_plan(person: u32, word: u32) -> u32 {
    return atomicLoad(&ledger[plan_word(person, word)]);
}

fn set_plan(person: u32, word: u32, value: u32) {
    atomicStore(&ledger[plan_word(person, word)], value);
}

fn plan_pair(person: u32, word: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(of_plan(person, word), of_plan(person, word + 1u)));
}

fn set_plan_pair(person: u32, word: u32, pair: vec2f) {
    set_plan(person, word, bitcast<u32>(pair.x));
    set_plan(person, word + 1u, bitcast<u32>(pair.y));
}

// The place of my state among the scene's named states, plus one, or zero. A behaviour's comes before a model's.
fn named_state(me: Body) -> u32 {
    var state = 0u;
    for (var level = 0u; STATES && level <= u32(BEHAVIOURS); level++) {
        let marked = of_plan(me.person, LEVEL_WORDS * level + MARKS) & NAMED_STATE;
        state = select(marked, state, marked == 0u);
    }
    return state;
}
