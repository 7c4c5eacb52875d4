// Who walks with whom, and how a group's decisions reach the step. `groups.wgsl` makes those decisions.

// The rest of a person's words. `src/engine/groups.rs` has those that the host uses.
const SLOT = 5u;
// The share of their free speed to walk at along their route: zero for all of it, or WAITS. Then a velocity to add,
// in halves of that speed.
const PACE = 6u;
const PULL = 7u;
const WAITS = 0xffffffffu;
// The leg of a companion who is ahead, plus one.
const CHOICE = 8u;
// The companion who waits for them, plus one.
const SOUGHT = 12u;

fn group_word(person: u32, word: u32) -> u32 {
    return person_word(person, scene.group_state + word);
}

fn of_member(person: u32, word: u32) -> u32 {
    return atomicLoad(&ledger[group_word(person, word)]);
}

struct Party {
    first: u32,
    size: u32,
}

// Someone alone is a party of one.
fn party_of(me: Body) -> Party {
    if GROUPS {
        let word = of_member(me.person, PARTY);
        return Party(select(word >> 3u, me.person, word == 0u), max(word & 7u, 1u));
    }
    return Party(me.person, 1u);
}

fn is_in(party: Party, person: u32) -> bool {
    return person - party.first < party.size;
}

// The slot of a member of a group, or NOWHERE if they have left or have yet to enter.
fn slot_of(person: u32, space: u32) -> u32 {
    let slot = of_member(person, SLOT);
    return select(NOWHERE, slot, slot < sorted_slots() && all(load_plane(IDENTITY, slot).xy == vec2u(person, space)));
}

fn waits_for_group(me: Body) -> bool {
    return GROUPS && of_member(me.person, PACE) == WAITS;
}

fn seeks_group(me: Body) -> bool {
    return REGROUPS && of_member(me.person, SOUGHT) != 0u;
}

// Me with the direction and the speed that keep me with my group.
fn with_group(me: Body) -> Body {
    var steered = me;
    let pace = of_member(me.person, PACE);
    if pace != 0u && pace != WAITS && !stands(me) {
        let wish = bitcast<f32>(pace) * me.direction + 2.0 * unpack2x16snorm(of_member(me.person, PULL));
        steered.direction = unit_or(wish, me.direction);
        steered.speed = me.speed * min(length(wish), 1.0);
    }
    return steered;
}
