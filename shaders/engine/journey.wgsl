// What a person intends at their position, and how their journey ends.

// Bettering the least remaining distance by this much counts as progress, in m.
const PROGRESS = 0.5;

struct Triangle {
    a: vec2u,
    b: vec2u,
    c: vec2u,
    // The exit or zone that it is part of.
    owner: u32,
}

fn load_triangle(record: u32) -> Triangle {
    let first = table_record(record);
    let second = table_record(record + 1u);
    return Triangle(first.xy, first.zw, second.xy, second.z);
}

fn covers(triangle: Triangle, point: vec2u) -> bool {
    return is_left(triangle.a, triangle.b, point) && is_left(triangle.b, triangle.c, point) && is_left(triangle.c, triangle.a, point);
}

fn nearer(a: vec2f, b: vec2f) -> vec2f {
    return select(b, a, dot(a, a) <= dot(b, b));
}

struct NearExit {
    index: u32,
    offset: vec2f,  // from me to its nearest point, m
    distance: f32,  // m, or FAR if none is close and in sight
}

// The nearest of my open exits.
fn near_exit(me: Body) -> NearExit {
    let range = me.radius + EXIT_SIGHT;
    var found = NearExit(0u, vec2f(), FAR);
    for (var entry = here.exits; entry < here.measures; entry++) {
        let part = load_triangle(table_word(entry));
        let is_mine = (table_word(route_record(me).z + part.owner / 32u) & (1u << (part.owner % 32u))) != 0u;
        let a = between(me.position, part.a);
        let b = between(me.position, part.b);
        let c = between(me.position, part.c);
        let to_edge = nearer(nearer(closest_on(a, b), closest_on(b, c)), closest_on(c, a));
        let offset = select(to_edge, vec2f(), covers(part, me.position));
        if is_mine && length(offset) < min(found.distance, range) {
            found = NearExit(part.owner, offset, length(offset));
        }
    }
    // The exit's nearest point may lie on a wall, so the line of sight stops just short of it.
    let sight = limit(found.offset, max(found.distance - 5e-4, 0.0));
    if wall_hides(me.position, sight, select(0.0, found.distance, found.distance < range && found.distance >= me.clearance)) {
        found.distance = FAR;
    }
    return found;
}

// Where the route leads as of the last `intend`, also for someone who waits.
var<private> route_direction: vec2f;

// Brings everything that depends on the position up to date, ready for the step at `tick`.
fn intend(me: ptr<function, Body>, tick: u32) -> NearExit {
    here = tile_under(*me);
    if JOURNEYS && !roams(*me) {
        me.route = past_fork(*me);
    }
    let wall = nearest_wall(me.position, vec2f(), scene.wall_range);
    me.clearance = wall.distance;
    if STAIRS {
        me.clearance = min(wall.distance, max(distance_to_portals(me.position), 2e-3));
    }
    var exit = near_exit(*me);
    var course = follow(*me);
    // Pressed against a wall, someone may be off the field: they step back onto it.
    if course.remaining == FAR && wall.distance < 0.1 {
        course.direction = wall.normal;
    }
    let has_errands = is_on_errands(*me, tick);
    if ERRANDS && has_errands {
        exit.distance = FAR;
        course = errand_course(*me, tick);
    }
    if KNOWLEDGE && is_lost(*me) {
        course.direction = way_of_lost(*me);
    }
    if roams(*me) {
        // Others go by where they seem to be bound.
        course = Course(unit_or(select(vec2f(), me.velocity, length(me.velocity) > 0.05), vec2f()), FAR);
        exit.distance = FAR;
        me.heading = select(me.heading, normalize(bits_to_square(personal_bits(me.person, 0u))), all(me.heading == vec2f()));
    }
    let is_due = tick >= me.moves_at;
    route_direction = course.direction;
    var direction = course.direction;
    if JOURNEYS && !has_errands && !roams(*me) {
        direction = steer_at_stops(*me, course, direction);
    }
    if LIFTS && !roams(*me) {
        direction = steer_at_lifts(*me, direction);
    }
    me.direction = select(vec2f(), direction, is_due && !waits_for_group(*me));
    me.remaining = course.remaining;
    me.exit_distance = select(FAR, exit.distance, is_due);
    if all(me.heading == vec2f()) {
        me.heading = unit_or(course.direction, vec2f(1.0, 0.0));
    }
    return exit;
}

// After a step of `shift` metres by someone who was due to move: notes progress, and lets them leave.
fn arrive(me: ptr<function, Body>, shift: vec2f, exit: NearExit) {
    // The whole step counts, so that a runner cannot jump a thin exit.
    var touches = exit.distance < FAR && length(closest_on(-exit.offset, -exit.offset - shift)) <= me.radius;
    if KEPT && touches && table_word(scene.exit_facilities + exit.index) != NOWHERE {
        let facility = table_word(scene.exit_facilities + exit.index);
        touches = is_granted(*me, facility);
        if touches {
            use_grant(facility);
        } else {
            bid(*me, facility, f32(random_bits(me.person, 0u) >> 24u) / 255.0);
        }
    }
    if GATES {
        if seeks_group(*me) {
            route_direction = with_group(*me).direction;
        }
        approach_gates(*me, route_direction);
    }
    if touches || me.remaining < me.best - PROGRESS {
        me.best = me.remaining;
        stamp(scene.counters + PROGRESS_AT);
    }
    if touches {
        atomicStore(&ledger[person_word(me.person, LEFT_AT)], now.tick + 1u);
        atomicStore(&ledger[person_word(me.person, EXIT)], exit.index);
        atomicStore(&ledger[person_word(me.person, WALKED)], me.walked);
        atomicAdd(&ledger[scene.counters + LEFT], 1u);
        if atomicSub(&ledger[scene.counters + TO_LEAVE], 1u) == 1u {
            atomicStore(&ledger[scene.counters + FINISHED_AT], now.tick + 1u);
        }
        me.space = NOWHERE;
    }
}
