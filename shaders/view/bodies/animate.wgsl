// Brings each chosen person's gait up to the frame's time, and writes their pose. One thread per chosen person.
// Needs:  nobody is chosen twice, and everyone chosen is present.
// Leaves: the figures as they are.

#import gpu/angles
#import gpu/indices
#import view/bodies/gait
#import view/bodies/kinematics
#import view/bodies/site_table
#import view/bodies/skeleton
#import view/figure

@group(0) @binding(0) var<uniform> animation: AnimationParams;
@group(0) @binding(2) var<storage, read> figures: array<Figure>;
@group(0) @binding(4) var<storage, read_write> gaits: array<Gait>;
// The people whose gaits are animated in this frame. The first entry holds their count, which may exceed the limit
// `animation.room`. Each later entry holds a person's number and a shirt colour, which is zero for their own colour.
@group(0) @binding(5) var<storage, read> chosen: array<vec2u>;

// The longest slice of time by which a gait is advanced at once, in s.
const SLICE = 0.04;
// Someone who was not posed in the last frame starts their gait as if they had walked straight here for this long, in
// s.
const RUN_UP = 1.2;
// The fastest that hips come back up after a leg has pulled them down, in m/s. Up stairs a foot leaves its tread so quickly
// that hips which followed it would jump.
const FASTEST_RISE = 1.0;
// How long one glance at a companion lasts, in s.
const GLANCE = 2.0;
// People glance only at companions nearer than this, in m.
const CHATTING_DISTANCE = 3.0;
// The farthest that the head turns to either side, in rad.
const FARTHEST_GAZE = radians(65.0);
// The time constant with which the head turns, in s.
const GAZE_LAG = 0.22;

// How far a person wants to turn their head to the left, in rad. People look at one companion or another for half of
// the time.
fn wanted_gaze(person: u32) -> f32 {
    let glance = u32(animation.clock_s / GLANCE + 100.0 * chance(person, 1u));
    let choice = 2.0 * chance(person, 100u + glance);
    if physique.party < 2u || choice >= 1.0 {
        return 0.0;
    }
    let rank = (physique.rank + 1u + u32(choice * f32(physique.party - 1u))) % physique.party;
    let companion = figures[person - physique.rank + rank];
    let way = metres_between(body, companion.position);
    let ahead = facing(gait.yaw);
    let angle = angle_of(vec2f(dot(way, ahead), dot(way, left_of(ahead))));
    let is_in_sight = companion.radius > 0.0 && length(way) < CHATTING_DISTANCE && abs(angle) < 2.0 * FARTHEST_GAZE;
    return select(0.0, clamp(angle, -FARTHEST_GAZE, FARTHEST_GAZE), is_in_sight);
}

fn keep_up(person: u32, figure: Figure, footing: Footing) {
    let position = figure.position - atlas_floor.offset;
    let ahead = unpack2x16snorm(figure.heading);
    let heading = angle_of(ahead);
    var span = animation.elapsed_s;
    var way = metres_between(gait.position, position);
    // A lift, the end of a periodic floor and a seek in a recording all make a person's position jump.
    let has_jumped = length(way) > 0.6 + (1.5 * max(figure.speed, length(gait.velocity)) + 0.5) * span
        || abs(footing.level - gait.level) > 0.5 + length(way);
    if has_jumped || gait.until + 1u != animation.frame {
        span = RUN_UP;
        way = ahead * figure.speed * span;
        gait = Gait();
        gait.velocity = ahead * figure.speed - footing.belt;
        gait.phase = fract(chance(person, 0u) + 0.9 * animation.clock_s);
        gait.yaw = heading;
        gait.level = footing.level - dot(footing.gradient, way);
        gait.climbing = f32(footing.tread > 0.0);
        gait.tread = 0.3;
        gait.since = animation.frame;
        body = moved_by(figure.position, -way);
        plant_feet();
    }
    let slices = ceil(span / SLICE - 1e-3);
    let rise = footing.level - gait.level;
    for (var left = slices - 1.0; left >= 0.0; left -= 1.0) {
        body = moved_by(figure.position, -way * left / slices);
        gait.level = footing.level - rise * left / slices;
        stride_on(way / slices, span / slices, heading, footing);
    }
    // If too little time has passed for a slice, keep the old position, so that a later frame walks the distance.
    gait.position = select(gait.position, position, slices > 0.0);
    body = figure.position;
    gait.gaze = mix(gait.gaze, wanted_gaze(person), 1.0 - exp(-span / GAZE_LAG));
    gait.sunk = max(gait.sunk - FASTEST_RISE * span, 0.0);
    gait.until = animation.frame;
}

@compute @workgroup_size(WORKGROUP)
fn animate(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= min(chosen[0].x, animation.room) {
        return;
    }
    let person = chosen[1u + slot].x;
    let figure = figures[person];
    physique = physique_of(person, figure);
    atlas_floor = floor_under(figure.position);
    gait = gaits[person];
    let footing = footing_of_body(figure.position, atlas_floor);
    keep_up(person, figure, footing);

    first_record = slot * POSE_RECORDS;
    origin = metres_between(vec2i(animation.centre_x, animation.centre_y), gait.position);
    let root = keep(ROOT, Frame(about(UP, gait.yaw), UP * gait.level));
    if physique.carriage == ON_FOOT && !(footing.has_seat && figure.speed < 0.01) {
        pose_on_foot(root);
    } else {
        pose_seated(root);
    }
    gaits[person] = gait;
    let shirt = chosen[1u + slot].y;
    dress(person, select(shirt, pack4x8unorm(vec4f(own_shirt(person), 1.0)), shirt == 0u));
}
