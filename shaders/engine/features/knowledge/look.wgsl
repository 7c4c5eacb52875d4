// People with limited knowledge look for exits, and choose the one that seems nearest of those they know. Whoever knows none goes
// the same way as the people around them. One thread per slot.
// Safety: a thread writes only its own person's words.

#import engine/bindings
#import engine/features/knowledge/decisions
#import engine/maths
#import engine/state/agent
#import engine/state/cells
#import engine/state/counters
#import engine/step/neighbours
#import engine/step/questions
#import gpu/indices
#import route/follow
#import site/sight
#import site/tiles
#import site/walls

// The `stage` of the neighbour search that looks for bodies in the line of sight to an exit.
const BLOCKING = 0u;
// The `stage` of the neighbour search that sums the velocities of the people around me.
const HERDING = 1u;
// The standard deviation of a searching person's random turn from one look for exits to the next, in rad.
const STRAYING = 0.25;
// How strongly someone who knows no exit follows the crowd. My neighbours' mean velocity is divided by my free speed,
// multiplied by this, and added to my own unit direction.
const HERDING_WEIGHT = 2.0;
// People change to another exit only if it is nearer by this much, in m, or they would waver between two exits.
const WORTH_A_CHANGE = 1.0;
// The shares by which an exit seems nearer if it is familiar, and if the people around me head straight for it.
const FAMILIAR = 0.2;
const FOLLOWED = 0.25;
// Each person misjudges the distance to each exit by up to this share.
const MISJUDGED = 0.05;
// The purpose of the random number for the first exit. Those for the others follow.
const FOR_MISJUDGING = 200u;

// The vector from the middle to the end of the piece of the line of sight that is being tested, in m.
var<private> half_stretch: vec2f;
var<private> is_blocked: bool;
// The sum of my neighbours' velocities in xy, in m/s, and the number of neighbours in z.
var<private> herd: ExactSum;

fn heeds(me: Agent, offset: vec2f, stage: u32) -> bool {
    return stage == HERDING || abs(cross2(half_stretch, offset)) <= scene.largest_radius * length(half_stretch);
}

fn meet(me: Agent, other: Neighbour, stage: u32) {
    if stage == HERDING {
        herd = plus(herd, vec4f(other.velocity, 1.0, 0.0));
    } else {
        is_blocked |= length(closest_on(-half_stretch - other.offset, half_stretch - other.offset)) < other.radius;
    }
}

// Whether I see a point within `range` metres, past walls, bodies and smoke. A tile lists only the walls near it, so the line
// of sight is tested piece by piece.
fn sees_point(me: Agent, point: vec2u, range: f32) -> bool {
    let way = between(me.position, point);
    let stretches = ceil(length(way) / LISTED_SIGHT);
    half_stretch = 0.5 * way / max(stretches, 1.0);
    // Subtraction wraps beyond 21 km, so the distance between the halved positions is tested too.
    is_blocked = length(way) > range || length(between(me.position / 2u, point / 2u)) > range;
    let home = here;
    var eye = me;
    // A huge clearance turns off the neighbour search's own line-of-sight test.
    eye.clearance = 1e3;
    for (var taken = 0.0; taken < stretches && !is_blocked; taken += 1.0) {
        let start = shifted(me.position, 2.0 * taken * half_stretch);
        here = tile_at(start, me.replica_tag);
        is_blocked = wall_hides(start, 2.0 * half_stretch, LISTED_SIGHT);
        eye.position = shifted(start, half_stretch);
        let reach = select(length(half_stretch) + scene.largest_radius, 0.0, is_blocked);
        visit_around(eye.position, square_around_me(reach), eye, reach, BLOCKING);
    }
    here = home;
    return !is_blocked && !is_lost_in_smoke(me, way);
}

// The mean velocity of the people around me, as a share of my free speed.
fn drift_around(me: Agent, range: f32) -> vec2f {
    visit_neighbours(me, range, HERDING);
    return total(herd).xy / (max(total(herd).z, 1.0) * me.speed);
}

fn search(me: Agent, drift: vec2f) -> vec2f {
    let own = unit_or(way_of_lost(me), normalize(bits_to_square(personal_bits(me.person, 0u))));
    return open_way(me, unit_or(rotated(own, STRAYING * random_swing(me.person, 8u)) + HERDING_WEIGHT * drift, own));
}

fn take_stock(me: Agent) {
    let sight = sight_of(me);
    var known = of_knowledge(me, KNOWN_EXITS) | sight.known;
    var chosen = 0u;
    var nearest = FAR;
    let drift = drift_around(me, sight.following_range);
    for (var index = 0u; index < sight.exit_count; index++) {
        let exit = read_learnable_exit(sight.exits, index);
        let bit = 1u << index;
        known |= select(0u, bit, sees_point(me, exit.point, select(sight.range, -1.0, (known & bit) != 0u)));
        var bound = me;
        bound.route = exit.route;
        let course = follow(bound);
        let agreement = saturate(dot(unit_or(drift, vec2f()), course.direction));
        let appeal = select(0.0, FAMILIAR, (sight.known & bit) != 0u) + FOLLOWED * saturate(length(drift)) * agreement * agreement * agreement * agreement;
        let error = MISJUDGED * (2.0 * personal_share(me.person, FOR_MISJUDGING + index) - 1.0);
        let remaining = course.remaining * (1.0 + error - appeal) - select(0.0, WORTH_A_CHANGE, exit.route == me.route);
        if (known & bit) != 0u && course.remaining < FAR && remaining < nearest {
            chosen = exit.route + 1u;
            nearest = remaining;
        }
    }
    atomicStore(&state_buffer[knowledge_word(me, KNOWN_EXITS)], known);
    atomicStore(&state_buffer[knowledge_word(me, CHOSEN_ROUTE)], chosen);
    if chosen == 0u {
        atomicStore(&state_buffer[knowledge_word(me, SEARCHING_WAY)], pack2x16snorm(search(me, drift)));
        // Searching counts as progress, and so is no stall, as long as there is an unknown exit to find.
        if length(me.velocity) > 0.5 * me.speed && countOneBits(known) < sight.exit_count {
            stamp(scene.counters + PROGRESS_AT);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn look_for_exits(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= sorted_slots() {
        return;
    }
    let me = load_own_agent(slot);
    if is_absent(me.replica_tag) || !sight_of(me).is_limited || me.moves_at == NEVER || is_frozen() {
        return;
    }
    here = tile_under(me);
    take_stock(me);
    report_faults(me);
}
