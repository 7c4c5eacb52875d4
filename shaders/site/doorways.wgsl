// The doorways of exits. `src/engine/tables/doorways.rs` lists the doorways near each tile, each with the tile's walls
// as they are while that doorway is open.
//
// Whoever reaches a doorway has left, and nothing counts or shows them any more. Their agent still walks on for RUN_OUT
// metres, with a `replica_tag` that names the doorway, so that the people behind have someone to follow.

#import engine/agent_types
#import engine/maths
#import engine/state/agent
#import engine/step/intent
#import engine/step/neighbours
#import engine/step/questions
#import route/follow
#import site/tiles
#import site/walls

// People have left once their centre is this near a doorway, in m. That keeps the people who are still inside about as
// far from the wall across the doorway.
const AT_DOORWAY = 0.05;
// People who must still wait for a metered exit to let them through may come this near to its doorway, in m.
const WAITING_AT_DOORWAY = 0.04;
// People whom the exit would let through now may come this near to its doorway, in m. Nobody steps nearer.
const ON_DOORWAY = 0.005;
// Within this distance of a doorway, in m, people aim at a point the same distance beyond it, since the route field
// cannot be read so near a wall.
const BEFORE_DOORWAY = 0.2;

struct Doorway {
    // The doorway's ends, relative to me, in m. People come to the doorway from the left of a..b.
    a: vec2f,
    b: vec2f,
    outward: vec2f,
    // How far I am in front of the doorway, in m.
    ahead: f32,
    exit: u32,
    // The low 16 bits of the `replica_tag` of the people who have left by this doorway, which name the doorway.
    leavers: u32,
    is_walled: bool,
    // How far the exit's area reaches behind the doorway, in m.
    depth: f32,
    // The start and the end of the tile's list of walls with this doorway open, as word offsets into the tables.
    walls: vec2u,
}

// The open doorway that this thread's person is bound for or has left by, if `here.has_doorway`.
var<private> doorway: Doorway;

fn load_doorway(origin: vec2u, stored: DoorwayRecord) -> Doorway {
    let a = between(origin, stored.ends.xy);
    let b = between(origin, stored.ends.zw);
    let outward = -perp(unit_or(between(stored.ends.xy, stored.ends.zw), vec2f()));
    return Doorway(a, b, outward, dot(a, outward), stored.exit, stored.leavers, stored.is_walled, stored.depth, stored.walls);
}

// Whether the point `shift` metres from me lies between a doorway's jambs.
fn is_abreast(way: Doorway, shift: vec2f) -> bool {
    return dot(way.a - shift, way.b - way.a) < 0.0 && dot(way.b - shift, way.b - way.a) > 0.0;
}

// Opens the nearest doorway in sight that I may leave by: `here` then has the walls that I would find at a real gap.
fn open_doorway(me: Agent, tick: u32) {
    let listed = read_tile_doorways(scene.tile_doorways, here.index);
    let is_bound = tick >= me.moves_at && !roams(me) && !has_own_goal(me, tick);
    var nearest = scene.wall_range;
    for (var index = 0u; index < listed.count; index++) {
        let way = load_doorway(me.position, read_doorway_record(listed.table, index));
        let sight = closest_on(way.a, way.b) - 0.02 * way.outward;
        let is_before = way.ahead > select(2.0 * ON_DOORWAY, 0.0, is_abreast(way, vec2f()));
        let is_mine = is_bound && is_my_exit(me, way.exit) && distance(way.a, way.b) > 2.0 * me.radius;
        let range = select(0.0, length(sight), is_before && is_mine && length(sight) < nearest);
        if has_left(me.replica_tag) || (range > 0.0 && !wall_hides(me.position, sight, range)) {
            doorway = way;
            nearest = range;
            here.has_doorway = true;
        }
    }
    here.walls = select(here.walls, doorway.walls.x, here.has_doorway);
    here.walls_end = select(here.walls_end, doorway.walls.y, here.has_doorway);
}

// Whether a neighbour exists for me. People who have left by a doorway and people who follow them see each other
// through that doorway.
fn can_meet(me: Agent, other: Neighbour) -> bool {
    if STANDS && edges_past(me, other.direction) {
        return false;
    }
    if !DOORWAYS || !here.has_doorway {
        return other.replica_tag == me.replica_tag;
    }
    let inside = me.replica_tag & 0xffff0000u;
    let is_behind = dot(other.offset, doorway.outward) > doorway.ahead;
    let is_hidden = is_behind && (doorway.is_walled || has_left(me.replica_tag));
    return other.replica_tag == (inside | doorway.leavers) || (other.replica_tag == inside && !is_hidden);
}

// How far I mean to walk before I stop, in m. A doorway is no place to slow down.
fn distance_to_stop(me: Agent) -> f32 {
    return me.remaining + select(0.0, RUN_OUT, DOORWAYS && here.has_doorway);
}

// My course, changed so that right in front of my doorway I make for a point beyond it that is clear of the jambs.
fn through_doorway(me: Agent, course: Course) -> Course {
    let along = doorway.b - doorway.a;
    let inset = min((me.radius + 0.1) / length(along), 0.5) * along;
    let aim = closest_on(doorway.a + inset, doorway.b - inset) + BEFORE_DOORWAY * doorway.outward;
    if here.has_doorway && doorway.ahead < BEFORE_DOORWAY && is_abreast(doorway, vec2f()) {
        return Course(unit_or(aim, doorway.outward), doorway.ahead);
    }
    return course;
}
