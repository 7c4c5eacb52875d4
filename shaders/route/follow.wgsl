// Reads the travel-time field under a person. `src/route/field.rs` packs it.

struct Course {
    direction: vec2f,  // unit, or zero where there is no route
    remaining: f32,    // m, or FAR
}

// A route's record: where its field starts, metres per unit of distance, and where its set of open
// exits starts.
fn route_record(me: Body) -> vec4u {
    return table_record(scene.routes + me.route);
}

// Blends the four nodes around me, leaving out those that no route reaches.
fn follow(me: Body) -> Course {
    let route = route_record(me);
    let cell_units = STEP_UNITS << here.level;
    let cell = (me.position / STEP_UNITS) >> vec2u(here.level);
    let within = vec2f(me.position - cell * cell_units) / f32(cell_units);
    let first = route.x + here.index * 81u + (cell.y & 7u) * 9u + (cell.x & 7u);
    let words = vec4u(table_word(first), table_word(first + 1u), table_word(first + 9u), table_word(first + 10u));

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
    let remaining = dot(weights, distances) / weight * bitcast<f32>(route.y);

    // A direction is stored as the way round the diamond |x| + |y| = 1. Nodes in an exit have none.
    let quarters = vec4f(words & vec4u(1023u)) / 256.0;
    let xs = abs(quarters - 2.0) - 1.0;
    let ys = (1.0 - abs(xs)) * select(vec4f(-1.0), vec4f(1.0), quarters < vec4f(2.0));
    let pulls = select(vec4f(), weights * inverseSqrt(xs * xs + ys * ys), distances > vec4f());
    let blend = vec2f(dot(pulls, xs), dot(pulls, ys));

    // On the ridge between two equally good ways the nodes cancel, and the nearest must decide.
    let ranked = pulls * vec4f(1.0003, 1.0002, 1.0001, 1.0);
    let nearest = select(vec4f(), pulls, ranked == vec4f(max(max(ranked.x, ranked.y), max(ranked.z, ranked.w))));
    let decided = select(blend, vec2f(dot(nearest, xs), dot(nearest, ys)), length(blend) < 0.3 * weight);
    return Course(unit_or(decided / weight, vec2f()), remaining);
}
