// Each group decides how its members go on: together, or waiting for those behind. One thread per group.
// Needs:  the grid is at most `now.drift` metres out of date.
// Leaves: the agents as they are, and each member's PACE, PULL, CHOICE and SOUGHT for the next ticks.
// Safety: a thread writes only the words of its own members.

#import engine/agent_types
#import engine/bindings
#import engine/features/errands/way_points
#import engine/features/facilities/state
#import engine/features/groups/companions
#import engine/features/groups/forces
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/neighbours
#import engine/step/questions
#import gpu/indices
#import site/tiles

// A group force, which is an acceleration, is multiplied by this time, in s, to give a change of velocity.
const RELAXATION_S = 0.5;
// No group force slows anyone below this share of the group's speed. Only waiting, which has its own conditions, stops
// a member.
const LEAST_PACE = 0.4;
// A group's leader starts to wait once the group has been apart for this long, in s.
const APART_S = 1.0;
// A group can count as apart once its last member lags this far behind the leader along the route, in m.
const LEAST_LAG = 2.0;
// A group counts as apart if a member is out of the leader's sight and farther away than this, in m, even if that
// member does not lag behind along the route.
const LOST_BEYOND = 4.0;
// A straggler on a personal route to the group turns to the next way-point within this distance of the leg that leads
// there, in m. They may have passed the leg's start while the host planned the route.
const AT_POINT = 0.35;
// A leader who is through a queue or a jam walks this far from the member who is still in it before waiting, in m.
const STEPPING_ASIDE = 2.5;
// A member who moves at less than this share of the group's speed counts as held up.
const HELD_UP = 0.3;
// Nobody waits for their group with more strangers than this within a metre.
const MOST_STRANGERS = 2u;
// Nobody waits for their group with less room than this between their body and a wall, in m.
const WAITING_ROOM = 0.35;
// As the gap between a body and the nearest wall grows from x to y, a group gains the room to walk abreast. In m.
const ROOM_ABREAST = vec2f(0.35, 0.65);
// Members in single file count as close together at a spacing of x, and no longer at a spacing of y, in m.
const CLOSE_FILE = vec2f(1.2, 1.8);
// With a model whose time step is longer than this, in s, members do not slow down to walk abreast, and react to a
// widening file sooner.
const LONGEST_AGILE_STEP_S = 0.15;

// A larger group does not try to walk abreast. Its slowest member walks freely, and the others keep this far ahead, in m.
const MOST_ABREAST = 4u;
const ESCORT_AHEAD = 1.5;
// They make up their distance from there in about this time, in s.
const ESCORT_S = 3.0;
// Within this distance of their goal they no longer hold back, which would block a door for long. In m.
const LAST_STRETCH = 2.0;

// How far members hang back between two companions, in m: x in an empty street, and y in a crowd.
const HANGING_BACK = vec2f(0.06, 0.2);
// A group is in a crowd when this many strangers are within LISTED_SIGHT of its leader, which is 0.4 per m2.
const CROWDING_STRANGERS = 5.0;
// A group's formation is measured while it is no longer and no wider than this for each member, in m.
const FORMATION_ROOM = 1.0;

var<private> strangers: u32;

fn heeds(me: Agent, offset: vec2f, stage: u32) -> bool {
    return true;
}

fn meet(me: Agent, other: Neighbour, stage: u32) {
    strangers += u32(!is_in(group, other.person));
}

fn strangers_within(me: Agent, reach: f32) -> u32 {
    here = tile_under(me);
    strangers = 0u;
    visit_neighbours(me, reach, 0u);
    return strangers;
}

fn put(index: u32, word: u32, value: u32) {
    atomicStore(&state_buffer[group_word(group.first + index, word)], value);
}

// A key by which members are ordered along their journey: the lower, the further on. It falls whenever I finish an
// errand, the pause at an errand's goal, or a stage.
fn progress_key(me: Agent) -> u32 {
    return ((2u * goals_to_do(me) + u32(is_pausing(me, now.tick))) << 16u) | me.route;
}

// Whether I am in no queue, place or lift.
fn is_free(me: Agent) -> bool {
    return !is_at_stop(me) && !(LIFTS && own(me, CABIN) != 0u);
}

// How far `second` is behind `first` along their route, in m. It is negative if `second` is ahead.
fn lag(first: Agent, second: Agent) -> f32 {
    let by_stage = select(-FAR, FAR, progress_key(second) > progress_key(first));
    return select(by_stage, second.remaining - first.remaining, progress_key(first) == progress_key(second));
}

// The indices in the group of the leader, in x, and of the last member, in y.
fn ends_of(members: u32) -> vec2u {
    var ends = vec2u(firstTrailingBit(members));
    for (var left = members & (members - 1u); left != 0u; left &= left - 1u) {
        let index = firstTrailingBit(left);
        let is_beyond = vec2(lag(member(ends.x), member(index)) < 0.0, lag(member(ends.y), member(index)) > 0.0);
        ends = select(ends, vec2u(index), is_beyond);
    }
    return ends;
}

fn at_stage_of(me: Agent, members: u32) -> u32 {
    var found = 0u;
    for (var left = members; left != 0u; left &= left - 1u) {
        found |= u32(progress_key(member(firstTrailingBit(left))) == progress_key(me)) << firstTrailingBit(left);
    }
    return found;
}

fn is_coherent(ends: vec2u) -> bool {
    return length(way_to(member(ends.y), member(ends.x))) - member(ends.x).radius <= rules.view_distance;
}

fn sample_coherence(ends: vec2u) {
    let counts = vec4u(vec4(true, is_coherent(ends), sociality()));
    for (var kind = 0u; kind < 4u; kind++) {
        put(0u, LIFE + kind, of_member(group.first, LIFE + kind) + counts[kind]);
    }
}

// Adds the group's width and length, and how far its inner members are behind its outer two, to the sums of its formation.
fn sample_formation() {
    let first = member(0u);
    var ahead = vec2f();
    var is_walking = true;
    for (var index = 0u; index < group.size; index++) {
        ahead += member(index).direction;
        is_walking &= !stands(member(index));
    }
    var leftmost = vec2f();
    var rightmost = vec2f();
    var along = vec2f();
    var sum = 0.0;
    for (var index = 1u; index < group.size; index++) {
        let place = in_frame(unit_or(ahead, first.heading), way_to(first, member(index)));
        leftmost = select(leftmost, place, place.y > leftmost.y);
        rightmost = select(rightmost, place, place.y <= rightmost.y);
        along = vec2f(min(along.x, place.x), max(along.y, place.x));
        sum += place.x;
    }
    let outer = leftmost.x + rightmost.x;
    let found = vec4f(1.0, leftmost.y - rightmost.y, along.y - along.x, outer / 2.0 - (sum - outer) / max(f32(group.size) - 2.0, 1.0));
    for (var kind = 0u; kind < 4u && is_walking && max(found.y, found.z) <= FORMATION_ROOM * f32(group.size); kind++) {
        put(1u, LIFE + kind, bitcast<u32>(bitcast<f32>(of_member(group.first + 1u, LIFE + kind)) + found[kind]));
    }
}

fn is_apart(members: u32, ends: vec2u) -> bool {
    let leader = member(ends.x);
    let behind = lag(leader, member(ends.y));
    let is_held = behind == FAR || length(member(ends.y).velocity) < HELD_UP * common_speed;
    let is_aside = is_held && length(way_to(leader, member(ends.y))) > STEPPING_ASIDE;
    var is_anyone_lost = false;
    for (var left = members & ~linked_from(unhidden, ends.x); REGROUPS && left != 0u; left &= left - 1u) {
        is_anyone_lost |= length(way_to(leader, member(firstTrailingBit(left)))) > LOST_BEYOND;
    }
    return is_anyone_lost || (behind > LEAST_LAG && (is_aside || !has(linked_from(unhidden, ends.x), ends.y)));
}

fn own_point(person: u32, later: u32) -> vec2u {
    return vec2u(of_member(person, OWN_WAY + 2u * later), of_member(person, OWN_WAY + 2u * later + 1u));
}

// Whether any of `members` is on a personal route to the waiting members, or is about to be given such a route.
fn is_anyone_coming(members: u32) -> bool {
    var is_coming = false;
    for (var left = members; REGROUPS && left != 0u; left &= left - 1u) {
        let person = group.first + firstTrailingBit(left);
        is_coming |= of_member(person, SOUGHT) != 0u && own_point(person, 0u).x != NOWHERE;
    }
    return is_coming;
}

// Whether I may wait for my group here. Someone who waited in a door or in a crowd would block it.
fn has_room_to_wait(me: Agent) -> bool {
    return strangers_within(me, 1.0) <= MOST_STRANGERS && me.clearance >= me.radius + WAITING_ROOM && is_free(me);
}

// The mask of the member `waiter`, and of the members who have come close to a waiting member.
fn gathered_at(waiter: u32, members: u32) -> u32 {
    let alike = at_stage_of(member(waiter), members);
    var gathered = 1u << waiter;
    for (var round = 1u; round < group.size; round++) {
        gathered |= alike & linked_to(close, gathered);
    }
    return gathered;
}

// Decides whether the group waits for its stragglers, and returns the mask of the members who wait. `ends` holds the
// indices of the leader and the last member.
fn decide_on_waiting(members: u32, ends: vec2u) -> u32 {
    let was_waiting = has(members << 1u, of_member(group.first, WAITER));
    let waiter = select(ends.x, of_member(group.first, WAITER) - 1u, was_waiting);
    let gathered = gathered_at(waiter, members);
    let last = member(ends.y);
    var since = of_member(group.first, APART_SINCE);
    // A straggler's time in a queue or a lift ends by itself, so it does not count against the group's patience.
    let is_held = was_waiting && (!is_free(last) || (stands(last) && last.remaining < FAR));
    since = select(since, now.tick + 1u, since == 0u || is_held);
    let apart_s = f32(now.tick + 1u - since) * scene.tick_s;

    let is_anyone_due = gathered != members && (lag(member(waiter), last) > 0.0 || is_anyone_coming(members & ~gathered));
    let is_needed = select(is_apart(members, ends), is_anyone_due, was_waiting);
    var waits = false;
    if is_needed && (was_waiting || apart_s >= APART_S) {
        waits = has_room_to_wait(member(waiter));
    }
    if waits && was_waiting && apart_s > rules.patience {
        put(0u, GIVEN_UP, of_member(group.first, GIVEN_UP) | (members & ~gathered));
        waits = false;
    }
    if waits && !is_held {
        stamp(scene.counters + PROGRESS_AT);
    }
    put(0u, WAITER, select(0u, waiter + 1u, waits));
    put(0u, APART_SINCE, select(0u, select(now.tick + 1u, since, waits == was_waiting), is_needed));
    return select(0u, gathered, waits);
}

// The change of velocity that keeps me ahead of the slowest member, in m/s. Zero if that is none of `mates`.
fn escorting(me: Agent, mates: u32, course: vec2f) -> vec2f {
    var change = vec2f();
    for (var left = mates; left != 0u && me.speed > common_speed; left &= left - 1u) {
        let mate = member(firstTrailingBit(left));
        change = select(change, (dot(way_to(me, mate), course) + ESCORT_AHEAD) / ESCORT_S * course, mate.speed <= common_speed);
    }
    return change;
}

// The velocity at which I keep with my companions, in m/s.
fn walk_together(me: Agent, mates: u32, leader: u32) -> vec2f {
    let ahead = member(leader);
    let way = way_to(me, ahead);
    // Where my route and the leader's part ways between us, I follow the leader.
    let is_parting = has(mates, leader) && !stands(ahead) && dot(me.direction, ahead.direction) < 0.7
        && dot(way, ahead.direction - me.direction) > 0.0;
    let course = select(me.direction, unit_or(way + 0.5 * ahead.direction, me.direction), is_parting);

    // In a narrow place, or with long time steps, slowing down brings nobody abreast, so members who walk close behind
    // each other do not slow down.
    let forces = group_forces(me, mates);
    let is_agile = load_agent_type(me.agent_type).time_step <= LONGEST_AGILE_STEP_S;
    let room = select(0.0, smoothstep(ROOM_ABREAST.x, ROOM_ABREAST.y, forces.clearance - me.radius), is_agile);
    let spacing = forces.farthest / max(f32(countOneBits(mates)), 1.0) / select(0.6, 1.0, is_agile);
    let turn = forces.turn * max(room, smoothstep(CLOSE_FILE.x, CLOSE_FILE.y, spacing));
    let slowed = select(common_speed * course, me.velocity, rules.is_moussaid);
    var wish = common_speed * course + RELAXATION_S * (forces.pull - rules.visual * turn * slowed);
    if group.size > MOST_ABREAST {
        wish = common_speed * course + escorting(me, mates, course) + RELAXATION_S * forces.pull * f32(me.speed > common_speed);
    }
    return wish + max(LEAST_PACE * common_speed - dot(wish, course), 0.0) * course;
}

// The direction of my personal route to the waiting members, or `fallback` if I have no such route.
fn follow_own_way(index: u32, me: Agent, fallback: vec2f) -> vec2f {
    var point = own_point(me.person, 0u);
    if point.x == 0u || point.x == NOWHERE {
        return fallback;
    }
    let to_leg = closest_on(between(me.position, point), between(me.position, own_point(me.person, 1u)));
    // A leg beyond a wall is farther away than that wall and half a body.
    if length(between(me.position, point)) < AT_POINT || length(to_leg) < min(AT_POINT, me.clearance + 0.5 * me.radius) {
        point = own_point(me.person, 1u);
        put(index, OWN_WAY, point.x);
        put(index, OWN_WAY + 1u, point.y);
    }
    return unit_or(between(me.position, point), fallback);
}

fn is_leaving(me: Agent) -> bool {
    return group.size > MOST_ABREAST && me.remaining < LAST_STRETCH;
}

fn steer(index: u32, members: u32, leader: u32, waiting: u32) {
    let me = member(index);
    let alike = at_stage_of(me, members);
    let mates = alike & linked_from(unhidden, index);
    let is_steered = has(members, index) && countOneBits(members) > 1u && is_free(me) && !is_leaving(me);
    let seeks = REGROUPS && is_steered && (alike & waiting) != 0u && !has(waiting, index);
    put(index, SOUGHT, select(0u, group.first + firstTrailingBit(waiting) + 1u, seeks));
    if !seeks {
        put(index, OWN_WAY, 0u);
    }

    var pace = min(common_speed / max(me.speed, 1e-6), 1.0);
    var wish = walk_together(me, mates, leader);
    if waiting != 0u {
        let to_awaited = unit_or(way_to(me, member(firstTrailingBit(mates & waiting) & 7u)), me.direction);
        pace = 1.0;
        wish = me.speed * follow_own_way(index, me, select(me.direction, to_awaited, (mates & waiting) != 0u));
    }
    put(index, PACE, select(0u, select(bitcast<u32>(pace), WAITS, has(waiting, index)), is_steered));
    put(index, PULL, pack2x16snorm((wish / max(me.speed, 1e-6) - pace * me.direction) / 2.0));
    put(index, CHOICE, member(leader).route + 1u);
}

@compute @workgroup_size(WORKGROUP)
fn update_groups(thread: Thread) {
    let replica = thread_index(thread) % batch.replicas;
    enter_replica(replica);
    if thread_index(thread) / batch.replicas >= scene.group_count || is_frozen() {
        return;
    }
    load_group(thread_index(thread) / batch.replicas, replica << 16u);
    if present == 0u {
        return;
    }
    relate_members();
    if countOneBits(present) == group.size {
        sample_coherence(ends_of(present));
        sample_formation();
    }
    let members = present & ~of_member(group.first, GIVEN_UP);
    let ends = ends_of(select(members, present, members == 0u));
    if flanked != 0u && !rules.is_moussaid {
        let crowding = f32(strangers_within(member(ends.x), LISTED_SIGHT)) / CROWDING_STRANGERS;
        hanging_back = mix(HANGING_BACK.x, HANGING_BACK.y, min(crowding, 1.0));
    }
    var waiting = 0u;
    if rules.waits && members != 0u {
        waiting = decide_on_waiting(members, ends);
    }
    for (var left = present; left != 0u; left &= left - 1u) {
        steer(firstTrailingBit(left), members, ends.x, waiting);
    }
    report_faults(member(ends.x));
}
