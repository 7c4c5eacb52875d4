// Reads the route field under a person. `src/route/field/packed.rs` packs the field.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/step/questions
#import site/portals
#import site/tiles

struct Course {
    direction: vec2f,  // unit, or zero where there is no route
    remaining: f32,    // m of route left, or FAR where there is no route
}

fn route_record(me: Agent) -> RouteRecord {
    return read_route_record(scene.routes, route_of(me));
}

const NODES_PER_ROW = 9u;

fn cell_under(me: Agent) -> vec2u {
    return (me.position / STEP_UNITS) >> vec2u(here.level);
}

// The node at the lower left corner of the route field's cell under me, counted from the start of my tile.
fn node_in_tile(me: Agent) -> u32 {
    let in_tile = cell_under(me) & vec2u(7u);
    return in_tile.y * NODES_PER_ROW + in_tile.x;
}

// A copy of me at the spot where fields are read, which is set back from a portal. `here` becomes that spot's tile.
fn off_portal(me: Agent) -> Agent {
    var reader = me;
    if STAIRS {
        let portal = portal_from(me.position, here.threshold_record);
        reader.position = shifted(me.position, select(vec2f(), max(BEFORE_PORTAL - portal.ahead, 0.0) * portal.normal, here.threshold != 0u));
        here = tile_at(reader.position, me.replica_tag);
    }
    return reader;
}

// A course that was read at `reader`'s position, as it is from mine.
fn from_my_position(me: Agent, reader: Agent, course: Course) -> Course {
    return Course(course.direction, course.remaining + dot(between(me.position, reader.position), course.direction));
}

fn follow(me: Agent) -> Course {
    return follow_route(me, route_of(me));
}

// My course on the route with this number.
fn follow_route(me: Agent, number: u32) -> Course {
    let tile = here;
    let reader = off_portal(me);
    let route = read_route_record(scene.routes, number);
    let course = blend_nodes(reader, route.field + here.index * NODES_PER_TILE, route.grain_m);
    here = tile;
    return from_my_position(me, reader, course);
}

// Blends a field's four nodes around me, leaving out the nodes that no route reaches. The field's nodes for my tile start
// at the word `block`, and hold their distances in units of `grain_m`.
fn blend_nodes(me: Agent, block: u32, grain_m: f32) -> Course {
    let cell_units = STEP_UNITS << here.level;
    let within = vec2f(me.position - cell_under(me) * cell_units) / f32(cell_units);
    let low = block + node_in_tile(me);
    let high = low + NODES_PER_ROW;
    let words = vec4u(table_word(low), table_word(low + 1u), table_word(high), table_word(high + 1u));

    // Only someone who is already jammed into a gap may follow a route that squeezes through it.
    let squeezes = (words & vec4u(SQUEEZED)) != vec4u();
    let usable = (words != vec4u(UNREACHED)) & (!squeezes | vec4<bool>(me.clearance < 0.9 * me.radius));
    let shares = vec4f(1.0 - within.x, within.x, 1.0 - within.x, within.x) * vec2f(1.0 - within.y, within.y).xxyy;
    let weights = select(vec4f(), shares + 1e-6, usable);
    let weight = dot(weights, vec4f(1.0));
    if weight == 0.0 {
        return Course(vec2f(), FAR);
    }
    let distances = vec4f(words >> vec4u(DISTANCE_SHIFT));
    let remaining = dot(weights, distances) / weight * grain_m;

    // A node's direction is stored in 10 bits, as how far round the diamond |x| + |y| = 1 it points, anticlockwise from
    // +x. Nodes in an exit have no direction.
    let quarters = vec4f(words & vec4u(1023u)) / 256.0;
    let xs = abs(quarters - 2.0) - 1.0;
    let ys = (1.0 - abs(xs)) * select(vec4f(-1.0), vec4f(1.0), quarters < vec4f(2.0));
    let pulls = select(vec4f(), weights * inverseSqrt(xs * xs + ys * ys), distances > vec4f());
    let blend = vec2f(dot(pulls, xs), dot(pulls, ys));

    // On the ridge between two equally good ways the nodes' directions cancel, so the nearest node decides.
    let ranked = pulls * vec4f(1.0003, 1.0002, 1.0001, 1.0);
    let nearest = select(vec4f(), pulls, ranked == vec4f(max(max(ranked.x, ranked.y), max(ranked.z, ranked.w))));
    let decided = select(blend, vec2f(dot(nearest, xs), dot(nearest, ys)), length(blend) < 0.3 * weight);
    return Course(unit_or(decided / weight, vec2f()), remaining);
}
