// `seek_refuge` has those with no way out choose a refuge, and ask to be let in once they are there. One thread per slot.
// `admit_to_refuges` then gives one of them a place. One thread for each refuge of each replica.
// Leaves: the agents as they are.
// Safety: a thread writes its own person's record, or its own refuge's words and the record of the one whom it admits.

#import engine/bindings
#import engine/features/refuges/shelter
#import engine/maths
#import engine/state/agent
#import engine/state/cells
#import engine/state/counters
#import gpu/indices
#import route/follow
#import site/atlas
#import site/tiles

// People ask to be let in once their centre is this near a refuge, in m.
const AT_REFUGE = 0.3;

fn refuge_word(refuge: u32, word: u32) -> u32 {
    return scene.refuge_states + refuge * REFUGE_STATE_WORDS + word;
}

// Takes the route to the nearest refuge that has room, unless I can get out.
fn choose_refuge(me: Agent) {
    set_shelter(me.person, SHELTER_ROUTE, 0u);
    var phase = NOT_SHELTERING;
    var nearest = FAR;
    var chosen = NOWHERE;
    let count = select(0u, scene.refuges_per_floor, follow(me).remaining == FAR);
    for (var rank = 0u; rank < count; rank++) {
        let route = table_word(of_shelter(me, SHELTER_ROUTES) + rank);
        // If my floor has no such refuge, the route leads to one on another floor.
        let refuge = table_word(scene.refuges_by_floor + floor_of(me.position) * scene.refuges_per_floor + rank);
        let remaining = follow_route(me, route).remaining;
        if remaining < FAR && refuge != NOWHERE && atomicLoad(&state_buffer[refuge_word(refuge, REFUGE_IS_FULL)]) != 0u {
            phase = select(phase, TURNED_AWAY, phase == NOT_SHELTERING);
        } else if remaining < nearest {
            phase = SEEKING_REFUGE;
            nearest = remaining;
            chosen = refuge;
            set_shelter(me.person, SHELTER_ROUTE, route + 1u);
        }
    }
    set_shelter(me.person, SHELTER_PHASE, phase);
    if chosen != NOWHERE && nearest <= AT_REFUGE {
        store_pair(shelter_word(me.person, SHELTER_ENTRANCE), me.position);
        atomicMax(&state_buffer[refuge_word(chosen, REFUGE_APPLICANT)], ~me.person);
    }
}

@compute @workgroup_size(WORKGROUP)
fn seek_refuge(thread: Thread) {
    if thread_index(thread) >= sorted_slots() {
        return;
    }
    let me = load_own_agent(thread_index(thread));
    if is_absent(me.replica_tag) || is_frozen() || now.tick < me.moves_at {
        return;
    }
    if of_shelter(me, SHELTER_ROUTES) != 0u && of_shelter(me, SHELTER_PHASE) < ADMITTED {
        here = tile_under(me);
        choose_refuge(me);
    }
}

// Whoever is admitted gets the free place that is farthest from them, and so leaves the way in clear.
@compute @workgroup_size(WORKGROUP)
fn admit_to_refuges(thread: Thread) {
    let refuge = thread_index(thread) / batch.replicas;
    enter_replica(thread_index(thread) % batch.replicas);
    if refuge >= scene.refuge_count || is_frozen() {
        return;
    }
    let rules = read_refuge_rules(scene.refuge_rules, refuge);
    let applicant = atomicExchange(&state_buffer[refuge_word(refuge, REFUGE_APPLICANT)], 0u);
    let person = select(~applicant, 0u, applicant == 0u);
    let entrance = load_pair(shelter_word(person, SHELTER_ENTRANCE));
    var free = 0u;
    var best = NOWHERE;
    var farthest = -1.0;
    for (var place = rules.first_place; place < rules.first_place + rules.capacity; place++) {
        let distance = length(between(entrance, read_spot(scene.refuge_places, place).position));
        if atomicLoad(&state_buffer[scene.places_taken + place]) == 0u {
            free++;
            best = select(best, place, distance > farthest);
            farthest = max(farthest, distance);
        }
    }
    if applicant != 0u && free > 0u {
        free--;
        atomicStore(&state_buffer[scene.places_taken + best], 1u);
        set_shelter(person, SHELTER_PHASE, ADMITTED);
        set_shelter(person, SHELTER_PLACE, best);
        set_shelter(person, SHELTER_REFUGE, refuge);
        set_shelter(person, SHELTER_ADMITTED_AT, now.tick);
    }
    atomicStore(&state_buffer[refuge_word(refuge, REFUGE_IS_FULL)], u32(free == 0u));
}
