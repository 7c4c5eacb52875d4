// How people wait for a train: on the platform they choose a door, stand beside it, and board once it has emptied.
// Points of a platform are given along its edge (x) and back from that edge (y), in m.

#import engine/bindings
#import engine/features/trains/state
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/moves
#import engine/step/questions
#import route/follow
#import site/doorways
#import site/surfaces

// People walk this much farther for a door at which one person less waits, in m.
const WALK_FOR_A_PLACE = 3.0;
// They also differ in their liking for each door, by up to this many metres.
const DOOR_WHIM = 8.0;
// The distance from one waiting person to the next, and from the edge to the first row of them, in m.
const WAITING_PITCH = 0.7;
const FROM_EDGE = 0.9;
// People keep this far to the side of a door, and its way clear to this depth, in m.
const BESIDE_DOOR = 0.3;
const DOOR_WAY_DEPTH = 2.5;
// People stand once they are this near their spot, in m.
const AT_WAITING_SPOT = 0.35;
// They also stand once they have been held up for the first of these times near it, or for the second anywhere, in s.
const GIVING_UP_S = vec2f(2.0, 20.0);
// Someone slower than this, in m/s, is held up.
const SHUFFLING = 0.2;
// Nobody settles within this distance of a door, in m, short of a spot that is farther from it.
const AT_DOOR = 2.0;
// Those who alight walk straight out between those who wait, for at most this long in s, if more than so many wait there.
const WALKING_OUT_S = 8.0;
const FEW_WAITING = 8u;
// The purpose of this file's random numbers. Each door adds its index.
const FOR_DOORS = 1000u;

fn of_passenger(me: Agent, word: u32) -> u32 {
    return atomicLoad(&state_buffer[passenger_word(me.person, word)]);
}

fn set_passenger(me: Agent, word: u32, value: u32) {
    atomicStore(&state_buffer[passenger_word(me.person, word)], value);
}

// The train that my route leads to, or NOWHERE.
fn train_wanted(me: Agent) -> u32 {
    return table_word(scene.trains_of_routes + route_of(me));
}

fn waits_on_platform(me: Agent) -> bool {
    return of_passenger(me, PASSENGER_TRAIN) != 0u && of_passenger(me, PASSENGER_TRAIN) - 1u == train_wanted(me);
}

fn on_platform(train: TrainRecord, point: vec2u) -> vec2f {
    return in_frame(train.along, between(train.start, point));
}

fn door_x(train: TrainRecord, door: u32) -> f32 {
    return (f32(door) + 0.5) * train.door_spacing_m;
}

fn door_nearest(train: TrainRecord, at: vec2f) -> u32 {
    return min(u32(max(at.x / train.door_spacing_m, 0.0)), train.doors - 1u);
}

fn door_chosen(me: Agent, train: TrainRecord, at: vec2f) -> u32 {
    var best = 0u;
    var least = FAR;
    for (var door = 0u; door < train.doors; door++) {
        let crowding = WALK_FOR_A_PLACE * f32(of_train_door(train, door, TRAIN_DOOR_WAITING));
        let cost = abs(door_x(train, door) - at.x) + crowding + DOOR_WHIM * personal_share(me.person, FOR_DOORS + door);
        best = select(best, door, cost < least);
        least = min(least, cost);
    }
    return best;
}

// The next free spot at a door. People fill rows on its two sides in turn, from the edge back.
fn waiting_spot(me: Agent, train: TrainRecord, door: u32) -> vec2f {
    let rank = of_train_door(train, door, TRAIN_DOOR_WAITING);
    let nearest = train.door_width_m / 2.0 + BESIDE_DOOR + AT_WAITING_SPOT;
    let columns = u32(clamp((train.door_spacing_m / 2.0 - nearest) / WAITING_PITCH + 1.0, 1.0, 4.0));
    let rows = u32(max((train.platform_depth_m - FROM_EDGE) / WAITING_PITCH, 1.0));
    let place = vec2f(vec2u(rank / 2u % columns, rank / 2u / columns % rows)) * WAITING_PITCH;
    let side = select(-1.0, 1.0, rank % 2u == 0u);
    return vec2f(door_x(train, door) + side * (nearest + place.x), FROM_EDGE + place.y) + 0.15 * bits_to_square(personal_bits(me.person, FOR_DOORS - 1u));
}

fn spot_of_passenger(me: Agent) -> vec2f {
    return bitcast<vec2f>(load_pair(passenger_word(me.person, PASSENGER_SPOT)));
}

fn is_door_boarding(train: TrainRecord, at: vec2f) -> bool {
    return of_train_door(train, door_nearest(train, at), TRAIN_DOOR_IS_BOARDING) != 0u;
}

fn is_in_waiting_strip(train: TrainRecord, at: vec2f) -> bool {
    return at.y > 0.0 && at.y < train.platform_depth_m && abs(at.x - door_x(train, door_nearest(train, at))) < train.door_spacing_m;
}

fn is_near_spot(me: Agent, train: TrainRecord, at: vec2f) -> bool {
    return abs(spot_of_passenger(me).x - at.x) < min(train.door_spacing_m / 2.0, 3.0);
}

fn has_settled(me: Agent, train: TrainRecord, at: vec2f) -> bool {
    // A crowd that has pressed towards a full train loosens from the outside in, so those at the door must keep trying.
    let door = vec2f(door_x(train, door_nearest(train, at)), 0.0);
    let is_at_door = distance(at, door) < min(AT_DOOR, distance(spot_of_passenger(me), door) - WAITING_PITCH);
    let is_near_enough = is_near_spot(me, train, at) && !is_at_door;
    return bitcast<f32>(of_passenger(me, PASSENGER_HELD_S)) >= select(GIVING_UP_S.y, GIVING_UP_S.x, is_near_enough);
}

// The way in which I walk to wait, along the edge and back from it. Zero if I stand.
fn way_to_wait(me: Agent, train: TrainRecord, at: vec2f) -> vec2f {
    let to_spot = spot_of_passenger(me) - at;
    if !has_settled(me, train, at) && length(to_spot) > AT_WAITING_SPOT {
        // People walk along the back of the platform, behind those who stand, and give walls and escalators a wide berth.
        let is_hemmed_in = (me.clearance < WAITING_PITCH || footing.flow_share >= BRISK_FLOW_SHARE) && at.y > FROM_EDGE;
        let to_back = select(clamp(train.platform_depth_m - WAITING_PITCH - at.y, -1.0, 1.0), max(FROM_EDGE - at.y, -2.0), is_hemmed_in);
        return select(vec2f(2.0 * sign(to_spot.x), to_back), to_spot, is_near_spot(me, train, at));
    }
    let off_door = at.x - door_x(train, door_nearest(train, at));
    let is_in_the_way = abs(off_door) < train.door_width_m / 2.0 + BESIDE_DOOR && at.y < DOOR_WAY_DEPTH;
    return select(vec2f(), vec2f(select(-1.0, 1.0, off_door > 0.0), 0.7), is_in_the_way);
}

fn wait_at_door(me: Agent, train: TrainRecord, door: u32) {
    set_passenger(me, PASSENGER_DOOR, door + 1u);
    set_passenger(me, PASSENGER_HELD_S, 0u);
    store_pair(passenger_word(me.person, PASSENGER_SPOT), bitcast<vec2u>(waiting_spot(me, train, door)));
}

// Keeps my place among those who wait. `is_level` tells whether I am on ground where one may stand.
fn keep_waiting(me: ptr<function, Agent>, train: TrainRecord, at: vec2f, is_level: bool) {
    let door = of_passenger(*me, PASSENGER_DOOR);
    let is_within = is_level && is_in_waiting_strip(train, at);
    if is_within && door == 0u {
        wait_at_door(*me, train, door_chosen(*me, train, at));
    } else if is_within && door == NOWHERE {
        wait_at_door(*me, train, door_nearest(train, at));
    } else if !is_level && door != 0u {
        // The way along the platform has led me onto stairs, so I wait where I come back.
        set_passenger(*me, PASSENGER_DOOR, NOWHERE);
    }
    let chosen = of_passenger(*me, PASSENGER_DOOR) - 1u;
    atomicAdd(&state_buffer[train_door_word(train, select(door_nearest(train, at), chosen, chosen < train.doors), TRAIN_DOOR_TALLY)], 1u);
    // Whoever has settled stays where they are pushed to, until a train draws them forward.
    let is_held = is_level && length(me.velocity) < SHUFFLING;
    let change_s = select(select(-scene.tick_s, 0.0, has_settled(*me, train, at)), scene.tick_s, is_held);
    let held_s = max(bitcast<f32>(of_passenger(*me, PASSENGER_HELD_S)) + change_s, 0.0);
    set_passenger(*me, PASSENGER_HELD_S, bitcast<u32>(select(held_s, 0.0, is_door_boarding(train, at))));
}

#extend ask_aboard_train
fn has_yet_to_alight(person: u32, answer: ptr<function, bool>) {
    *answer = atomicLoad(&state_buffer[passenger_word(person, PASSENGER_IS_ABOARD)]) != 0u;
}

#extend ask_at_stop
fn has_come_to_platform(me: Agent, answer: ptr<function, bool>) {
    *answer |= waits_on_platform(me);
}

#extend ask_resting
fn stands_on_platform(me: Agent, answer: ptr<function, bool>) {
    *answer |= waits_on_platform(me) && stands(me);
}

#extend on_move
fn wait_for_train(me: ptr<function, Agent>, start: vec2u) {
    let index = train_wanted(*me);
    if index == NOWHERE || now.tick < me.moves_at || has_own_goal(*me, now.tick) {
        return;
    }
    let train = load_train(index);
    let at = on_platform(train, me.position);
    let is_level = !(footing.has_steps || footing.is_landing || any(footing.one_way != vec2f()));
    // They go on waiting, since a passing crowd would sweep anyone who stood for good into its gates.
    if next_call_of(index) == train.calls {
        set_passenger(*me, PASSENGER_HAS_MISSED_LAST, 1u);
    }
    if !waits_on_platform(*me) {
        // A wall between me and the edge makes my route much longer than the straight way.
        let is_direct = at.y > 0.0 && at.y < train.crowd_depth_m && me.remaining < 1.5 * (at.y + train.door_spacing_m);
        let is_held = length(me.velocity) < SHUFFLING && f32(now.tick - me.moves_at) * scene.tick_s > GIVING_UP_S.x;
        let is_abreast = at.x > 0.0 && at.x < f32(train.doors) * train.door_spacing_m;
        if !(is_level && is_direct && is_abreast && (is_in_waiting_strip(train, at) || is_held)) {
            return;
        }
        set_passenger(*me, PASSENGER_TRAIN, index + 1u);
        set_passenger(*me, PASSENGER_SINCE, now.tick);
    }
    keep_waiting(me, train, at, is_level);
}

// A way that was chosen before the platform may lead to any door, and those who wait take the nearest.
#extend on_course
fn make_for_nearest_door(me: Agent, tick: u32, course: ptr<function, Course>) {
    if waits_on_platform(me) {
        *course = follow(me);
        if DOORWAYS {
            *course = through_doorway(me, *course);
        }
    }
}

#extend on_steer
fn stand_by_door(me: Agent, tick: u32, course: Course, direction: ptr<function, vec2f>) {
    if waits_on_platform(me) && !has_own_goal(me, tick) {
        let train = load_train(train_wanted(me));
        let at = on_platform(train, me.position);
        let has_spot = is_in_waiting_strip(train, at) && of_passenger(me, PASSENGER_DOOR) - 1u < train.doors;
        if has_spot && !is_door_boarding(train, at) {
            *direction = from_frame(train.along, unit_or(way_to_wait(me, train, at), vec2f()));
        }
    }
}

#extend on_steer
fn walk_out_from_door(me: Agent, tick: u32, course: Course, direction: ptr<function, vec2f>) {
    let came_by = of_passenger(me, PASSENGER_CAME_BY);
    if came_by == 0u || f32(tick - me.moves_at) * scene.tick_s > WALKING_OUT_S || waits_on_platform(me) {
        return;
    }
    let train = load_train(came_by - 1u);
    let at = on_platform(train, me.position);
    let is_crowded = of_train_door(train, door_nearest(train, at), TRAIN_DOOR_WAITING) > FEW_WAITING;
    let has_room = at.y < FROM_EDGE || me.clearance > WAITING_PITCH;
    if is_crowded && has_room && at.y < min(train.platform_depth_m - WAITING_PITCH, DOOR_WAY_DEPTH + WAITING_PITCH) {
        *direction = unit_or(perp(train.along) + 0.2 * *direction, *direction);
    }
}
