// The walker's survey of everyone in sight, a few times a second. It chooses the least risky heading of a fan, and notes
// how routes merge and how much flow the passage has left. The steps between two surveys go by its `Findings`, and so
// need to look only at the few people who are near or in the way.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/step/model
#import engine/step/neighbours
#import models/walker_passage
#import site/walls

// The fixed-point scale of the sums of risk. One neighbour's risk is at most 6, so the sum over MOST_NEIGHBOURS fits 31
// bits.
const RISK_SCALE = 32768.0;
// Within this distance of a wall, in m, a route that bends only follows the wall and does not count as merging. From
// there to 0.5 m it counts more and more.
const BESIDE_WALL = 0.3;
// The angles of the fan's headings from my route. As constants, their sines do not depend on the driver.
const FAN_INNER = radians(vec4f(0.0, -12.0, 12.0, -25.0));
const FAN_MIDDLE = radians(vec4f(25.0, -45.0, 45.0, -70.0));
const FAN_OUTER = radians(vec4f(70.0, -100.0, 100.0, 0.0));
// I begin to pass someone who goes my way as if they stood when their free speed is below the first of these shares of
// mine, and do so in full at the second.
const OVERTAKEN = vec2f(0.55, 0.35);
// I begin to pass them as far back as if I gained on them at this speed, in m/s. Otherwise I would fall in behind them first.
const OVERTAKING_SPEED = 1.0;
// The time over which I adapt to the flow that a passage has left, in s. Acting in full on each survey, which is stale by
// the next, would set off waves of stopping and going.
const HOLDING_S = 0.5;
// In a passage that invites single file, I stay closed up for this many times as long as in the open.
const LASTING_HASTE = 10.0;
// The findings are four numbers, and `memory` two. So each of the two holds a small number, plus a whole number times this.
const MEMORY_UNITS = vec2f(64.0, 2.0);
// `Findings.holding_back` is kept in this many steps.
const HOLDING_STEPS = 255.0;

// What I know from my last survey. All is zero before the first.
struct Findings {
    // How far my recent progress falls short of my free speed, in m/s.
    shortfall: f32,
    // How much I shorten my time gap where routes merge, from 0 to 1.
    closeness: f32,
    // The index in the fan of the heading that I have chosen. The fan turns with my route.
    choice: f32,
    // The share of my free speed that I give up to keep the flow within the passage's capacity, or for oncoming people.
    holding_back: f32,
}

fn findings_of(me: Agent) -> Findings {
    let whole = round((me.memory - vec2f(0.0, 0.5)) / MEMORY_UNITS);
    let small = me.memory - whole * MEMORY_UNITS;
    return Findings(small.x, small.y, whole.x, whole.y / HOLDING_STEPS);
}

fn memory_of(findings: Findings, last: Findings) -> vec2f {
    // Rounding to the nearest step would lose small changes, and so leave people holding back for good.
    let steps = HOLDING_STEPS * findings.holding_back;
    let changed = select(floor(steps), ceil(steps), findings.holding_back > last.holding_back);
    let whole = vec2f(findings.choice, select(round(steps), changed, surveyed_s > 0.0));
    return vec2f(findings.shortfall, findings.closeness) + whole * MEMORY_UNITS;
}

// Four unit headings, one in each component of the vectors.
struct Headings {
    x: vec4f,
    y: vec4f,
}

// The time that this step's survey stands for, in s, or zero if the step has none.
var<private> surveyed_s: f32;
var<private> fan: array<Headings, 3>;
var<private> risks: array<vec4i, 3>;
// Sums over the people ahead: in x their `convergence`, which says how much their routes merge with mine, and in y
// their flow, in people per s. In z those who come towards me, each weighted by how near they are. In w the flow
// of those who turn off my course.
var<private> stream: ExactSum;
// How much I care to dodge others: 1 while I make progress, down to 0 when I have been stuck.
var<private> care: f32;
// How slowly I move along my route: 0 at my free speed, up to 1 at half of that speed.
var<private> slowness: f32;
// How far my heading strays from my route: 0 within 37 degrees, up to 1 at 62 degrees.
var<private> straying: f32;

// `direction` turned by four angles, which are given by their cosines and sines.
fn turned(direction: vec2f, cosines: vec4f, sines: vec4f) -> Headings {
    return Headings(direction.x * cosines - direction.y * sines, direction.x * sines + direction.y * cosines);
}

fn along(headings: Headings, vector: vec2f) -> vec4f {
    return headings.x * vector.x + headings.y * vector.y;
}

fn prepare_survey(me: Agent, last: Findings) {
    // Everyone surveys in the same steps. Threads run in lockstep, so taking turns would save nothing.
    let period = max(u32(model.survey_interval / time_step() + 0.5), 1u);
    surveyed_s = select(0.0, f32(period) * time_step(), step_number() % period == 0u);
    care = saturate((me.speed - last.shortfall) / model.patience_speed - 1.0);
    slowness = saturate(2.0 - 2.0 * dot(me.velocity, me.direction) / max(me.speed, 1e-6));
    straying = saturate(3.0 * (0.8 - dot(me.heading, me.direction)));
    fan[0] = turned(me.direction, cos(FAN_INNER), sin(FAN_INNER));
    fan[1] = turned(me.direction, cos(FAN_MIDDLE), sin(FAN_MIDDLE));
    fan[2] = turned(me.direction, cos(FAN_OUTER), sin(FAN_OUTER));
    fan[2].x[3] = me.heading.x;
    fan[2].y[3] = me.heading.y;
}

// The collision risk of each heading, in fixed point: higher the nearer and the sooner I would pass `other`, whom I
// take to be at the offset `seen`.
fn risk(headings: Headings, me: Agent, other: Neighbour, seen: vec2f, weight: f32, passing: f32, horizon: f32) -> vec4i {
    let closing = Headings(me.speed * headings.x - other.velocity.x, me.speed * headings.y - other.velocity.y);
    let approach = max(along(closing, seen), vec4f());
    let time = approach / (closing.x * closing.x + closing.y * closing.y + 1e-4);
    let squared = dot(seen, seen);
    let nearness = saturate(1.0 - (squared - time * approach) / max(min(squared, passing * passing), 1e-4));
    return vec4i(round(weight * RISK_SCALE * nearness * max(1.0 - time / horizon, vec4f())));
}

// How much a neighbour's route merges with mine: positive if they go roughly my way and head for my line of walk.
// `alignment` is the cosine between our routes, and `bulk` is how much our two radii exceed the fitted ones, in m.
fn convergence(me: Agent, other: Neighbour, alignment: f32, bulk: f32) -> f32 {
    let inwards = -cross2(me.direction, other.direction) * cross2(me.direction, other.towards);
    let in_the_open = saturate(5.0 * (min(me.clearance, other.clearance) - BESIDE_WALL));
    return inwards * in_the_open * saturate(4.0 * alignment - 2.0) * (1.0 - other.distance / (model.sight + bulk));
}

// Adds someone ahead to the survey, whom I take to be at the offset `seen`.
fn survey(me: Agent, other: Neighbour, seen: vec2f, bulk: f32) {
    let alignment = dot(me.direction, other.direction);
    let sight = model.sight + bulk;
    // Two dodges are futile. If I am slow, dodging people who cross would only carry me along with them. If I am already
    // turned aside, dodging people who go my way would make me pace along the back of their queue.
    let futile = max(saturate(2.0 - 4.0 * abs(alignment)) * slowness, saturate(4.0 * alignment - 1.0) * straying);
    let of_walker = mix(model.dodge_others, 1.0, max(-alignment, 0.0)) * (1.0 - model.hold_course * futile);
    let dawdling = saturate((OVERTAKEN.x - other.speed / max(me.speed, 1e-6)) / (OVERTAKEN.x - OVERTAKEN.y)) * saturate(2.0 * alignment - 1.0);
    let urge = select(mix(of_walker, model.dodge_standing, dawdling), model.dodge_standing, all(other.direction == vec2f()));
    let horizon = model.horizon * mix(1.0, max(OVERTAKING_SPEED / max(me.speed - other.speed, 0.1), 1.0), dawdling);
    let weight = urge * min(1.0, 2.0 * (1.0 - other.distance * other.distance / (sight * sight)));
    let passing = model.passing_distance + bulk;
    risks[0] += risk(fan[0], me, other, seen, weight, passing, horizon);
    risks[1] += risk(fan[1], me, other, seen, weight, passing, horizon);
    risks[2] += risk(fan[2], me, other, seen, weight, passing, horizon);
    let merging = select(0.0, convergence(me, other, alignment, bulk), dot(other.offset, me.direction) > 0.0);
    let meeting = select(0.0, max(-alignment, 0.0) * (1.0 - other.distance / sight), dot(other.offset, me.direction) > 0.0);
    stream = plus(stream, vec4f(merging, flow_of(me, other), meeting, turning_flow_of(me, other)));
}

struct Choice {
    index: f32,
    cost: f32,
}

// The heading with this index if its cost is clearly below that of `best`, or else `best`. The margin keeps rounding
// from deciding between equals.
fn better(best: Choice, index: f32, cost: f32) -> Choice {
    let wins = cost < best.cost - 1e-4;
    return Choice(select(best.index, index, wins), select(best.cost, cost, wins));
}

// The best of `so_far` and four headings, whose indices begin with `first`.
fn consider(so_far: Choice, first: f32, headings: Headings, risk: vec4i, me: Agent, wall: WallContact) -> Choice {
    let wall_cost = model.wall_cost * saturate(1.0 - (wall.distance - me.radius) / model.wall_cost_range);
    let costs = (1.0 - along(headings, me.direction))
        + model.persistence * (1.0 - along(headings, me.heading))
        + care * vec4f(risk) / RISK_SCALE
        + wall_cost * max(-along(headings, wall.normal), vec4f());
    let best = better(better(so_far, first, costs[0]), first + 1.0, costs[1]);
    return better(better(best, first + 2.0, costs[2]), first + 3.0, costs[3]);
}

fn best_of_fan(me: Agent, wall: WallContact) -> Choice {
    var best = consider(Choice(0.0, FAR), 0.0, fan[0], risks[0], me, wall);
    best = consider(best, 4.0, fan[1], risks[1], me, wall);
    return consider(best, 8.0, fan[2], risks[2], me, wall);
}

// My findings after this step's neighbours have been met. They are `last` if the step has no survey.
fn findings_now(me: Agent, last: Findings, wall: WallContact) -> Findings {
    let lag = me.speed - dot(me.velocity, me.direction) - last.shortfall;
    let closing = saturate(model.merge_gain * total(stream).x) - last.closeness;
    let wariness = model.oncoming_slowing * saturate(total(stream).z);
    let excess = max(saturate(1.0 - speed_left(me, total(stream).y, total(stream).w) / max(me.speed, 1e-6)), wariness) - last.holding_back;
    return Findings(
        last.shortfall + lag * min(surveyed_s / model.memory_time, 1.0),
        last.closeness + closing * min(surveyed_s / select(model.opening_time * mix(1.0, LASTING_HASTE, narrowness_here()), model.closing_time, closing > 0.0), 1.0),
        select(last.choice, best_of_fan(me, wall).index, surveyed_s > 0.0),
        last.holding_back + excess * min(surveyed_s / HOLDING_S, 1.0),
    );
}

fn heading_of_fan(index: f32) -> vec2f {
    let xs = select(select(fan[0].x, fan[1].x, index >= 4.0), fan[2].x, index >= 8.0);
    let ys = select(select(fan[0].y, fan[1].y, index >= 4.0), fan[2].y, index >= 8.0);
    return vec2f(xs[u32(index) % 4u], ys[u32(index) % 4u]);
}
