// One tick for the people who are outdoors, or who go out within the round.

#import city/company
#import city/forces
#import city/state
#import city/tables
#import city/traffic
#import gpu/indices

// A person has reached the point that they aim at once they are within this distance of it, in m.
const NEAR_M = 0.5;
// Half a body's width, which walkers keep from the edge of a street or a pavement, in m.
const SHOULDER_M = 0.25;
// The most links that a person may pass in one tick. After so many, the rest of their step is lost.
const MOST_LINKS = 8u;

@compute @workgroup_size(WORKGROUP)
fn tick(thread: Thread) {
    if thread_index(thread) >= dispatch.listed {
        return;
    }
    let id = atomicLoad(&tally[TALLY_WORDS + thread_index(thread)]);
    let traits = traits_of(id);
    var person = people[id];
    // `dispatch.step` counts a round's dispatches. The first moves nobody, and only writes the neighbour lists and the
    // counts on the links that the second reads.
    let now = dispatch.tick + u32(dispatch.step > 0u);
    if dispatch.step > 0u {
        act(id, &person, traits);
        people[id] = person;
    }
    if person.whereabouts == AT_DOOR {
        add_to_mark(lane_at(person.entry, WAITING), 1u);
    } else if person.whereabouts == IN_STREET {
        let link = link_at(person.entry & ~RIDDEN);
        let mode = mode_on(person.entry, traits);
        join_lane(person, link, mode);
        if person.velocity.x == 0.0 && is_to_mount(id, person) {
            add_to_mark(lane_at(entry_after(id, person) & ~RIDDEN, WAITING), 1u);
        }
        let is_infectious = mode != CAR && stage_of(id, person.infected, now) == INFECTIOUS;
        let flags = select(0u, IS_INFECTIOUS, is_infectious) | select(0u, IS_ALOOF, traits.is_aloof);
        show(id, person.position, stream_of(mode, link) | flags, now);
    }
}

fn act(id: u32, person: ptr<function, Person>, traits: Traits) {
    keep_appointments(person, dispatch.tick, true);
    if dispatch.tick >= flees_at(*person, traits) && person.activity < FLEEING && person.whereabouts != IN_TRANSIT {
        flee(id, person);
    }
    if person.whereabouts == INDOORS {
        set_off(person);
    } else if person.whereabouts == AT_DOOR {
        if gets_out(id, person.entry, traits) {
            let door = link_at(person.entry);
            person.position = door.start + aim_point(id, door, FOOT) - door.end;
            person.velocity = vec2f(traits.walking_m_per_s, 0.0);
            enter(person, person.entry, traits);
        }
    } else if person.whereabouts == IN_STREET {
        travel(id, person, traits);
    } else if person.whereabouts == IN_TRANSIT && dispatch.tick >= person.alights {
        person.position = aim_point(id, link_at(person.entry), FOOT);
        go_on(id, person, traits);
    }
}

fn set_off(person: ptr<function, Person>) {
    let next = appointment_at(person.appointment + 1u);
    if next.due <= dispatch.tick {
        person.position = spot_at(person.appointment).position;
        person.appointment += 1u;
        person.activity = TRAVELLING;
        person.whereabouts = AT_DOOR;
        person.cursor = next.route;
        person.entry = route_entry(next.route);
        visits[person.appointment].left = dispatch.tick;
    }
}

// Starts a person's flight to safety. Everyone flees on foot, and leaves a building by a door drawn at random.
fn flee(id: u32, person: ptr<function, Person>) {
    person.activity = FLEEING;
    person.entry &= ~RIDDEN;
    if person.whereabouts == INDOORS {
        let building = building_at(appointment_at(person.appointment).building);
        person.position = spot_at(person.appointment).position;
        person.whereabouts = AT_DOOR;
        person.entry = building.first_door + 2u * u32(chance(id, NEVER) * f32(building.doors));
        if building.is_safe {
            arrive(person);
        }
    }
}

fn entry_after(id: u32, person: Person) -> u32 {
    if person.activity == FLEEING {
        return escape_after(person.entry, id);
    }
    return route_entry(person.cursor + 1u);
}

// Whether a person walks this link and rides the next.
fn is_to_mount(id: u32, person: Person) -> bool {
    let next = entry_after(id, person);
    return person.entry < RIDDEN && next >= RIDDEN && next < TRAPPED;
}

// Takes a person from the end of a link onto the next link, or lets them arrive if their route ends there.
fn go_on(id: u32, person: ptr<function, Person>, traits: Traits) {
    let entry = entry_after(id, *person);
    if entry == END {
        arrive(person);
    } else if entry != TRAPPED {
        person.cursor += 1u;
        enter(person, entry, traits);
    }
}

fn enter(person: ptr<function, Person>, entry: u32, traits: Traits) {
    person.entry = entry;
    person.whereabouts = IN_STREET;
    atomicAdd(&passes[3u * (entry & ~RIDDEN) + mode_on(entry, traits)], 1u);
    let ride = onward_at(entry & ~RIDDEN);
    if ride.headway > 0u {
        let wait = (ride.leaves + ride.headway - dispatch.tick % ride.headway) % ride.headway;
        person.whereabouts = IN_TRANSIT;
        person.alights = dispatch.tick + wait + ride.takes;
    }
}

fn arrive(person: ptr<function, Person>) {
    person.velocity = vec2f();
    if person.activity == FLEEING {
        person.activity = SAFE;
        person.whereabouts = GONE;
        person.safe_since = dispatch.tick + 1u;
    } else {
        person.activity = appointment_at(person.appointment).activity;
        person.whereabouts = INDOORS;
        visits[person.appointment].arrived = dispatch.tick + 1u;
    }
}

// The point that a person heads for: at the end of the link, and as far to one side as is their habit. Everyone keeps
// to the right where they can.
fn aim_point(id: u32, link: Link, mode: u32) -> vec2f {
    let habit = chance(id, 0u);
    let edge_m = link.half_width_m - SHOULDER_M;
    var right_m: f32;
    if mode == CAR {
        right_m = select(0.0, 0.5 * link.carriageway_m, link.is_two_way);
    } else if mode != FOOT {
        right_m = mix(0.6, 0.9, habit) * link.carriageway_m;
    } else if link.is_shared {
        right_m = mix(-0.6, 1.0, habit) * edge_m;
    } else {
        right_m = mix(min(link.carriageway_m + SHOULDER_M, edge_m), edge_m, habit) * select(1.0, -1.0, link.is_left_only);
    }
    return link.end - left_of(direction_of(link.end - link.start)) * right_m;
}

fn left_of(direction: vec2f) -> vec2f {
    return vec2f(-direction.y, direction.x);
}

fn travel(id: u32, person: ptr<function, Person>, traits: Traits) {
    var link = link_at(person.entry & ~RIDDEN);
    let mode = mode_on(person.entry, traits);
    var aim = aim_point(id, link, mode);
    let heading = direction_of(aim - person.position);

    let stream = stream_of(mode, link);
    var company = meet_strangers(id, person.position, stream);
    if person.activity == TRAVELLING {
        let known = meet_contacts(id, person.position, stream, mode, traits.is_aloof);
        company = Company(company.force + known.force, company.infectious + known.infectious, known.has_friend, known.is_bound);
    }
    if company.has_friend {
        visits[person.appointment].together += 1u;
    }
    person.met += select(company.infectious, 0u, mode == CAR);

    // Friends who travel together settle on one pace. The pull alone would not hold the slowest and the fastest.
    let own_m_per_s = select(traits.riding_m_per_s, traits.walking_m_per_s, mode == FOOT);
    let wanted_m_per_s = select(own_m_per_s, params.company_m_per_s[mode], company.is_bound);
    let free_m_per_s = select(min(wanted_m_per_s, link.limit_m_per_s), wanted_m_per_s * link.pace, mode == FOOT);
    // The crowd limits only the speed along the link. Someone who heads across the link at a slant may go that much
    // faster.
    let slant = dot(heading, direction_of(link.end - link.start));
    let share = min(freedom(link, person.entry, entry_after(id, *person), traits, free_m_per_s) / max(slant, 0.2), 1.0);
    let force = vec2f(dot(company.force, heading) + flocking(*person, link, mode), dot(company.force, left_of(heading)));
    person.velocity = accelerated(person.velocity, force, free_m_per_s, share, params.tick_s);

    let across = left_of(direction_of(link.end - link.start));
    let aside = person.position + left_of(heading) * person.velocity.y * params.tick_s;
    if abs(dot(aside - link.start, across)) <= max(link.half_width_m - SHOULDER_M, abs(dot(person.position - link.start, across))) {
        person.position = aside;
    }
    var stride_m = person.velocity.x * params.tick_s;
    for (var passed = 0u; passed < MOST_LINKS && person.whereabouts == IN_STREET; passed++) {
        let gap_m = distance(aim, person.position);
        person.position += (aim - person.position) * min(stride_m / max(gap_m, 1e-6), 1.0);
        if gap_m > stride_m + NEAR_M {
            break;
        }
        if is_to_mount(id, *person) && !pulls_out(id, entry_after(id, *person) & ~RIDDEN, traits.mode, params.tick_s) {
            person.velocity = vec2f();
            break;
        }
        stride_m = max(stride_m - gap_m, 0.0);
        go_on(id, person, traits);
        link = link_at(person.entry & ~RIDDEN);
        aim = aim_point(id, link, mode_on(person.entry, traits));
    }
}
