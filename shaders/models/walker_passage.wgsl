// How the width of a passage affects the walker. People resist being pushed through a narrow passage, a squeeze. With a
// `specific_flow`, as in the fire codes, they keep the flow within what the effective width carries. `walker.wgsl` has
// the rest of the model.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/step/intent
#import engine/step/model
#import engine/step/moves
#import engine/step/neighbours
#import site/tiles
#import site/walls

// Walls and people count up to this share of `sight` ahead.
const PASSAGE_SIGHT = 0.8;
// My stream, the strip of people whose flow I add up, reaches this far to either side of me, in m.
const STREAM_SIDE = 1.35;
// The width over which people's weight in my stream's flow fades out at each side, in m.
const STREAM_EDGE = 0.6;
// For oncoming people, my stream ends this far beyond a wall, in m, so that someone who brushes the wall still counts.
const WALL_EDGE = 0.1;
// A bottleneck limits my stream to its own width for this distance before and after it, in m.
const NECK_LENGTH = 1.3;
// Beyond NECK_LENGTH from a bottleneck, each side of my stream widens by this many metres per metre.
const FANNING = 1.5;
// The far face of a pier counts if the cosine between its normal and the line across my passage is above this.
const PIER_COSINE = 0.9;
// Someone ahead begins to count as turning off my course at the first of these sines of the angle between our routes,
// and does so in full at the second.
const TURNING_SINES = vec2f(0.55, 0.85);
// The weight of those who turn off, for the others who are out of sight round the corner. It is fitted so that a door
// onto a corridor passes as many as one into the open.
const TURNING_WEIGHT = 2.4;
// Between these widths of a passage, in m, those who turn off stop counting. A crowd sees round a wide corner.
const TURNING_WIDTHS = vec2f(2.5, 3.5);
// The least effective width, in m, so that even the narrowest gap that a body fits carries some flow.
const LEAST_EFFECTIVE_WIDTH = 0.25;
// The speed that I may still walk at when the flow ahead already fills the passage, in m/s.
const JOINING_SPEED = 0.03;
// The lowest and the highest free speed at which the fire codes' flows hold, in m/s. The lowest is the speed of the
// hydraulic method.
const CODE_SPEEDS = vec2f(1.19, 1.7);
// A passage counts fully as a squeeze when it is this much narrower than `squeeze_width`, in m.
const SQUEEZE_RAMP = 0.5;
// Between these widths of a passage, in m, shoulders come to touch both walls, and the resistance grows by TIGHT_GAIN.
const TIGHT_WIDTHS = vec2f(0.75, 0.4);
const TIGHT_GAIN = 0.65;
// Between these widths of a passage, in m, people who are in no haste fall into single file.
const FILE_WIDTHS = vec2f(1.1, 0.85);

// The offsets from me to the nearest wall on each side of my route, in m. A side without a wall has 100 m.
struct Passage {
    left: vec2f,
    right: vec2f,
}

var<private> passage: Passage;
// How far to my left and to my right, across my passage, the stream of a neighbouring passage begins, in m.
var<private> piers: vec2f;

fn passage_around(me: Agent) -> Passage {
    let range = repelling_range(me, select(min(model.squeeze_width, model.sight), PASSAGE_SIGHT * model.sight, has_capacity()));
    var found = Passage(1e2 * perp(me.direction), -1e2 * perp(me.direction));
    var wall: ListedWall;
    for (var entry = here.walls; wall_within(me.position, entry, range, &wall); entry++) {
        let foot = closest_on(wall.a, wall.b);
        let side = select(0.0, cross2(me.direction, foot), length(foot) < range);
        found.left = select(found.left, nearer(found.left, foot), side > 0.0);
        found.right = select(found.right, nearer(found.right, foot), side < 0.0);
    }
    return found;
}

// How much my passage is a squeeze: 0 in the open, up to 1 in a narrow door.
fn squeeze_here() -> f32 {
    return saturate((model.squeeze_width - length(passage.left) - length(passage.right)) / SQUEEZE_RAMP);
}

// How squarely I am between the walls of my passage: 1 if they lie opposite each other, and 0 in a corner.
fn enclosure_here() -> f32 {
    return saturate(-2.0 * dot(normalize(passage.left), normalize(passage.right)) - 0.2);
}

// How much my passage invites single file, from 0 to 1.
fn narrowness_here() -> f32 {
    return squeeze_here() * enclosure_here() * saturate((FILE_WIDTHS.x - length(passage.left) - length(passage.right)) / (FILE_WIDTHS.x - FILE_WIDTHS.y));
}

// The share of the press from behind that I resist in a squeeze.
fn resistance_here() -> f32 {
    let tightness = saturate((TIGHT_WIDTHS.x - length(passage.left) - length(passage.right)) / (TIGHT_WIDTHS.x - TIGHT_WIDTHS.y));
    return min(model.squeeze_resistance * (1.0 + TIGHT_GAIN * tightness * enclosure_here()), 1.0);
}

// The unit vector across my passage, from its right wall to its left.
fn across_passage() -> vec2f {
    return unit_or(passage.left - passage.right, vec2f());
}

// How far each side of my stream lies from me, in m: at the passage's walls, or wider where those are still far ahead.
fn stream_sides() -> vec2f {
    let across = across_passage();
    let fanned = FANNING * max(abs(cross2(across, passage.left)) - NECK_LENGTH, 0.0);
    return vec2f(dot(across, passage.left), -dot(across, passage.right)) + fanned;
}

// The width of my stream less a boundary layer along each wall, in m.
fn effective_width() -> f32 {
    let sides = min(stream_sides() - model.boundary_layer, vec2f(STREAM_SIDE));
    return max(sides.x + sides.y, LEAST_EFFECTIVE_WIDTH);
}

// A wall of my passage is a pier if it has a far face, as between two turnstiles. My stream then ends in its middle, or
// the people of the next passage would use up the capacity of mine.
fn piers_beside(me: Agent, is_wanted: bool) -> vec2f {
    let across = across_passage();
    let near_faces = vec2f(dot(across, passage.left), -dot(across, passage.right));
    let range = select(0.0, PASSAGE_SIGHT * model.sight, is_wanted);
    var thickness = vec2f(1e2);
    var wall: ListedWall;
    for (var entry = here.walls; wall_within(me.position, entry, range, &wall); entry++) {
        let foot = closest_on(wall.a, wall.b);
        let depths = vec2f(1.0, -1.0) * dot(across, foot) - near_faces;
        let faces_away = vec2f(1.0, -1.0) * dot(across, perp(wall.b - wall.a)) > vec2f(PIER_COSINE * distance(wall.a, wall.b));
        thickness = select(thickness, min(thickness, depths), faces_away & (depths > vec2f()) & vec2(length(foot) < range));
    }
    return stream_sides() + thickness / 2.0;
}

fn has_capacity() -> bool {
    return model.specific_flow > 0.0;
}

// The factor on a person's flow, by their free speed on level ground. Slower people use up more of a passage's
// capacity, and runners less.
fn slowness_weight(level_speed: f32) -> f32 {
    return clamp(level_speed, CODE_SPEEDS.x, CODE_SPEEDS.y) / max(level_speed, 0.05);
}

fn my_level_speed(me: Agent) -> f32 {
    return select(me.speed, footing.level_speed, SURFACES);
}

// What someone ahead adds to the flow of my stream, whichever way they go, in people per s.
// The weight falls evenly with the distance, so that the flow does not jump as people come into sight.
fn flow_of(me: Agent, other: Neighbour) -> f32 {
    let ahead = PASSAGE_SIGHT * model.sight;
    let there = in_frame(me.direction, other.offset);
    let alignment = dot(other.direction, me.direction);
    // Oncoming people beyond my passage's wall do not count: they are my own stream, after it has turned round the end
    // of that wall.
    let to_wall = length(select(passage.right, passage.left, there.y > 0.0));
    let side = select(STREAM_SIDE, min(STREAM_SIDE, to_wall + WALL_EDGE), alignment < 0.0);
    let from_piers = piers - vec2f(1.0, -1.0) * dot(across_passage(), other.offset);
    let inside = min(side - abs(there.y), min(from_piers.x, from_piers.y));
    let weight = select(0.0, saturate(1.0 - there.x / ahead), there.x > 0.0) * saturate(inside / STREAM_EDGE + 0.5);
    // People who have left by an exit keep the speed of the ground there, which `flow_share` already allows for. So the
    // `slowness_weight` of their flow is taken from my free speed on level ground, and not from theirs.
    let level_speed = select(other.speed, my_level_speed(me), DOORWAYS && has_left(other.replica_tag));
    // Everyone who heads for the same bottleneck adds to the flow, from whichever side they come. People who cross my
    // way add nothing.
    let progress_speed = abs(dot(other.velocity, other.direction)) * saturate(2.0 * abs(alignment));
    return 2.0 / ahead * weight * progress_speed * slowness_weight(level_speed);
}

// What someone who turns off my course just ahead adds to the flow through my passage, in people per s. `flow_of` loses
// them as they turn, as they do behind a door onto a corridor.
fn turning_flow_of(me: Agent, other: Neighbour) -> f32 {
    let ahead = PASSAGE_SIGHT * model.sight;
    let there = in_frame(me.direction, other.offset);
    let sine = sign(there.y) * cross2(me.direction, other.direction);
    let turning = saturate((sine - TURNING_SINES.x) / (TURNING_SINES.y - TURNING_SINES.x));
    let weight = select(0.0, turning * saturate(1.0 - other.distance / ahead), there.x > 0.0);
    return TURNING_WEIGHT * 2.0 / ahead * weight * abs(dot(other.velocity, other.direction));
}

// The speed at which my own flow would use up the passage's remaining capacity, in m/s. I count with half a person's
// weight, since half of me is ahead of my centre.
fn speed_left(me: Agent, flow_ahead: f32, turning_flow: f32) -> f32 {
    let capacity = model.specific_flow * footing.flow_share * effective_width();
    let narrowness = saturate((TURNING_WIDTHS.y - length(passage.left) - length(passage.right)) / (TURNING_WIDTHS.y - TURNING_WIDTHS.x));
    // The capacity of stairs allows for their own turns.
    let turned_off = select(turning_flow * narrowness * enclosure_here(), 0.0, footing.has_steps || footing.is_landing);
    let speed = (capacity - flow_ahead - turned_off) * PASSAGE_SIGHT * model.sight / slowness_weight(my_level_speed(me));
    return select(FAR, max(speed, JOINING_SPEED), has_capacity());
}
