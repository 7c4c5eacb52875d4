// Doors, exits, services and lifts take people one at a time, in an order that no thread's timing can change.
// In a tick people bid. The kernel `keep` then grants the highest bid, and the winner acts on it in the next tick.
// A tick reads only words that `keep` or the host writes, and `keep` only those that the tick has written.

// The rest of a facility's words. `src/engine/facilities.rs` has those that the host uses. People count from 1 in them.
const BID = 4u;
const GRANT = 5u;
// That the grant was used, by so many cm2 of someone in a lift, or who stands ready at a service.
const USED = 6u;
const UNTIL = 7u;
// A gate's: how far it is ahead of its flow, in people.
const DEBT = 8u;
// A service's: tickets given out, people who have chosen it and have none yet, and all who are to be served.
const JOINED = 8u;
const COMING = 9u;
const LENGTH = 10u;
// The complement of the lowest ticket that anyone has shown in this tick, or zero.
const SHOWN = 11u;
// A lift's. Its floors count from 0 at AT and NEXT, and from 1 in the others.
const PHASE = 8u;
const AT = 9u;
const NEXT = 10u;
const BOUND = 11u;
const ONWARD = 12u;
const LOAD = 13u;
const ALIGHTED = 14u;
// The floor that its riders take up, in cm2.
const TAKEN = 15u;

const IDLE = 0u;
const MOVING = 1u;
const OPENING = 2u;
const UNLOADING = 3u;
const LOADING = 4u;

// A person's own words: their ticket plus one,
const TICKET = 0u;
// in the lowest bit whether they chose their service by its queue, and above that the ticks that they were held up short of it,
const CHOSE = 2u;
// and, each plus one, the cabin that they are in and the floor that they want.
const CABIN = 3u;
const WISH = 4u;

fn facility_word(facility: u32, word: u32) -> u32 {
    return scene.facility_states + facility * FACILITY_WORDS + word;
}

fn state_of(facility: u32, word: u32) -> u32 {
    return atomicLoad(&ledger[facility_word(facility, word)]);
}

fn own_word(person: u32, word: u32) -> u32 {
    return person_word(person, scene.person_state + word);
}

fn own(me: Body, word: u32) -> u32 {
    return atomicLoad(&ledger[own_word(me.person, word)]);
}

fn set_own(me: Body, word: u32, value: u32) {
    atomicStore(&ledger[own_word(me.person, word)], value);
}

// `urge` runs from 0 to 1. Of equal bids, the lowest number wins.
fn bid(me: Body, facility: u32, urge: f32) {
    atomicMax(&ledger[facility_word(facility, BID)], (u32(1.0 + 254.0 * saturate(urge)) << 24u) | (~me.person & 0xffffffu));
}

fn is_granted(me: Body, facility: u32) -> bool {
    return state_of(facility, GRANT) == me.person + 1u;
}

fn use_grant(facility: u32) {
    atomicStore(&ledger[facility_word(facility, USED)], 1u);
}

// A time in ticks from a facility's table of equally likely ones.
fn draw_ticks(person: u32, facility: u32) -> u32 {
    let rules = table_record(scene.facilities + 2u * facility);
    return table_word(rules.y + hash(hash(scene.seed ^ person) + facility) % DRAWS);
}
