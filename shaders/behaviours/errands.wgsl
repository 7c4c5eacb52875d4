// Walking through a window of way-points, which the host fills. `review.wgsl` asks it for more.

// The rest of a person's words. `src/engine/errands.rs` has those that the host uses.
const PAUSE_ENDS = 6u;
// The least way that was left at a review, and where the way-point was last in sight.
const LEAST_LEFT = 7u;
const SEEN_FROM = 8u;
// The tick before which no jam makes them look for another route.
const CALM_UNTIL = 10u;

// A goal is met from twice the body's radius, but from this far at least, and from this much more for each
// companion. One that is only passed is met from that far. In m.
const LEAST_REACH = 0.4;
const COMPANIONS_REACH = 0.4;
const PASSING_REACH = 1.0;
// Within this distance of a corner's way-point, someone turns to the next as soon as that way is clear, and within
// that one anyway. In m.
const ROUNDING_FROM = 1.2;
const AT_CORNER = 0.1;

struct WayPoint {
    position: vec2u,
    // From it to its goal, in m.
    remaining: f32,
    tag: u32,
}

fn errand_word(me: Body, word: u32) -> u32 {
    return person_word(me.person, scene.errand_state + word);
}

fn of_errand(me: Body, word: u32) -> u32 {
    return atomicLoad(&ledger[errand_word(me, word)]);
}

fn set_errand(me: Body, word: u32, value: u32) {
    atomicStore(&ledger[errand_word(me, word)], value);
}

fn goals_to_do(me: Body) -> u32 {
    if ERRANDS {
        return of_errand(me, TO_DO);
    }
    return 0u;
}

fn is_pausing(me: Body, tick: u32) -> bool {
    return ERRANDS && tick < of_errand(me, PAUSE_ENDS);
}

fn is_on_errands(me: Body, tick: u32) -> bool {
    return goals_to_do(me) > 0u || is_pausing(me, tick);
}

fn way_points_left(me: Body) -> u32 {
    return of_errand(me, FILLED) - of_errand(me, CURSOR);
}

fn way_point(me: Body, later: u32) -> WayPoint {
    let first = WINDOW + 4u * min(of_errand(me, CURSOR) + later, WINDOW_POINTS - 1u);
    let position = vec2u(of_errand(me, first), of_errand(me, first + 1u));
    return WayPoint(position, bitcast<f32>(of_errand(me, first + 2u)), of_errand(me, first + 3u));
}

fn errand_course(me: Body, tick: u32) -> Course {
    let next = way_point(me, 0u);
    let way = between(me.position, next.position);
    if is_pausing(me, tick) || way_points_left(me) == 0u {
        return Course(vec2f(), select(FAR, 0.0, is_pausing(me, tick)));
    }
    return Course(unit_or(way, vec2f()), length(way) + next.remaining);
}

fn reach_of(me: Body, goal: WayPoint) -> f32 {
    let own_reach = max(2.0 * me.radius, select(LEAST_REACH, PASSING_REACH, (goal.tag & IS_PASSED) != 0u));
    return own_reach + COMPANIONS_REACH * f32(party_of(me).size - 1u);
}

// Whether a body `width` to either side could go straight along `way` without coming nearer to any wall than that.
fn is_way_clear(me: Body, way: vec2f, width: f32) -> bool {
    let range = length(way) + width;
    var wall: ListedWall;
    var is_clear = !wall_hides(me.position, way, range);
    for (var entry = here.walls; is_clear && wall_within(me.position, entry, range, &wall); entry++) {
        let from_corners = min(length(closest_on(-wall.a, way - wall.a)), length(closest_on(-wall.b, way - wall.b)));
        is_clear = min(from_corners, length(closest_on(wall.a - way, wall.b - way))) >= min(width, me.clearance - 1e-3);
    }
    return is_clear;
}

// After a step from `start`, goes on to the next way-point if this one is behind me. Returns whether I am at a goal.
fn run_errands(me: Body, start: vec2u) -> bool {
    if is_pausing(me, now.tick) || way_points_left(me) == 0u {
        return is_pausing(me, now.tick);
    }
    let next = way_point(me, 0u);
    let way = between(me.position, next.position);
    // The whole step counts, so that a long one cannot jump a way-point.
    let missed_by = length(closest_on(way, between(start, next.position)));
    let is_goal = (next.tag & IS_GOAL) != 0u;
    let may_round = length(way) < ROUNDING_FROM && way_points_left(me) > 1u;
    var is_done = !is_goal && missed_by < AT_CORNER;
    if select(may_round && !is_done, missed_by <= reach_of(me, next), is_goal) {
        here = tile_under(me);
        let onward = limit(between(me.position, way_point(me, 1u).position), ROUNDING_FROM + 1.0);
        is_done = is_way_clear(me, select(onward, way, is_goal), select(me.radius + 0.05, 0.0, is_goal));
    }
    if is_done {
        set_errand(me, CURSOR, of_errand(me, CURSOR) + 1u);
    }
    if is_done && is_goal {
        let goal = next.tag % IS_GOAL;
        atomicOr(&ledger[errand_word(me, MET + goal / 32u)], 1u << (goal % 32u));
        set_errand(me, TO_DO, goals_to_do(me) - 1u);
        set_errand(me, VISITS, of_errand(me, VISITS) + 1u);
        set_errand(me, PAUSE_ENDS, now.tick + 1u + (next.tag >> PAUSE_SHIFT));
        set_errand(me, LEAST_LEFT, 0u);
    }
    return is_done && is_goal;
}
