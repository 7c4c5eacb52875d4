// People as discs with an arrowhead, and the trails behind them.

#import view/figure
#import view/lens
#import view/marks

@group(0) @binding(2) var<storage, read> figures: array<Figure>;
@group(0) @binding(3) var<storage, read> footprints: array<Footprint>;

// The smallest radius of a person's disc, in screen points.
const LEAST_RADIUS = 1.25;
// The disc radii at which the arrowhead starts to fade in (x) and is fully shown (y), in screen points.
const ARROWHEAD_RADII = vec2f(2.5, 4.0);

fn colour_of(figure: Figure, person: u32) -> vec3f {
    let goal = figure.kinds >> 16u;
    switch lens.colouring {
        case BY_SPEED: { return speed_colour(figure.speed); }
        case BY_DENSITY: { return density_colour(figure.density); }
        case BY_GOAL, BY_STATE, BY_GROUP, BY_MODE, BY_OUTLIER, BY_HEALTH, BY_COMMUNITY: {
            return select(kind_colour(goal), NEUTRAL, goal == NO_GOAL);
        }
        case BY_CLOTHES: { return own_shirt(person); }
        default: { return kind_colour(figure.kinds & 0xffffu); }
    }
}

struct Disc {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) colour_and_radius: vec4f,
    // The offset from the disc's centre, in pixels ahead and to the left.
    @location(1) within: vec2f,
    // Whether it is a traveller in a city who is too small for an arrowhead to show, and so is drawn as one.
    @location(2) @interpolate(flat) is_dart: u32,
}

// One triangle around each disc: on a software adapter, triangles cost more than pixels.
@vertex
fn disc_corner(@builtin(vertex_index) vertex: u32) -> Disc {
    let figure = figures[vertex / 3u];
    let body = max(figure.radius * lens.body_share * lens.pixels_per_metre, LEAST_RADIUS * lens.pixels_per_point);
    let dart = select(0.0, lens.dart_points * lens.pixels_per_point, figure.clearance > 0.0);
    let radius = max(body, dart);
    let corner = select(vec2f(-1.0, sqrt(3.0) * (2.0 * f32(vertex % 3u) - 3.0)), vec2f(2.0, 0.0), vertex % 3u == 0u);
    let within = corner * (radius + 0.5);
    let ahead = unpack2x16snorm(figure.heading);
    let clip = to_clip(to_pixels(figure.position) + ahead * within.x + vec2f(-ahead.y, ahead.x) * within.y);
    return Disc(select(HIDDEN, clip, figure.radius > 0.0), vec4f(colour_of(figure, vertex / 3u), radius), within, u32(dart > body));
}

@fragment
fn disc(in: Disc) -> @location(0) vec4f {
    let body = in.colour_and_radius.rgb;
    let radius = in.colour_and_radius.a;
    let folded = vec2f(in.within.x, abs(in.within.y));
    let in_dart = min(0.55 * radius - dot(folded, vec2f(0.38, 0.92)), dot(folded, vec2f(0.9, 0.43)) + 0.4 * radius);
    let depth = select(radius - length(in.within), min(in_dart, radius + in.within.x), in.is_dart != 0u);
    let points = radius / lens.pixels_per_point;

    // The darker rim separates neighbouring discs, and sets pale colours off from the ground.
    let rim = coverage(min(0.16 * radius, 1.5 * lens.pixels_per_point) - depth) * smoothstep(1.0, 3.0, points);
    let in_arrowhead = min(0.33 * radius - dot(folded, vec2f(0.47, 0.88)), dot(folded, vec2f(0.88, 0.47)) + 0.14 * radius);
    let arrowhead = coverage(in_arrowhead) * smoothstep(ARROWHEAD_RADII.x, ARROWHEAD_RADII.y, points) * f32(in.is_dart == 0u);
    let contrast = select(vec3f(1.0), INK, dot(body, vec3f(0.3, 0.6, 0.1)) > 0.7);
    return translucent(mix(mix(body, 0.6 * body, rim), contrast, 0.9 * arrowhead), coverage(depth) * lens.people_opacity);
}

struct TrailPiece {
    start: vec2i,
    end: vec2i,
    colour: vec4f,
    is_shown: bool,
}

// One segment of the trail behind a person. It joins two of their sampled positions, and is fainter the older it is.
fn trail_piece(index: u32) -> TrailPiece {
    let trail = index / TRAIL_SAMPLES;
    let age = index % TRAIL_SAMPLES;
    let person = trail * lens.trail_stride;
    let figure = figures[person];
    let sample = lens.newest_sample - min(age, lens.newest_sample);
    let older = footprints[footprint_index(trail, sample)];
    let newer = footprints[footprint_index(trail, sample + 1u)];
    let start = select(newer.position, figure.position, age == 0u);
    let is_known = older.stamp + age == lens.newest_sample + 1u && older.stamp > 0u && (age == 0u || newer.stamp == sample + 2u);
    let is_jump = distance(to_metres(start), to_metres(older.position)) > lens.longest_stride_m;
    let colour = translucent(colour_of(figure, person), 0.75 * (1.0 - f32(age) / f32(TRAIL_SAMPLES)) * lens.people_opacity);
    return TrailPiece(start, older.position, colour, figure.radius > 0.0 && is_known && !is_jump);
}

@vertex
fn trail_corner(@builtin(vertex_index) vertex: u32) -> Stroke {
    let piece = trail_piece(vertex / 3u);
    var out = around_stroke(vertex, to_pixels(piece.start), to_pixels(piece.end), 1.3 * lens.pixels_per_point, piece.colour);
    out.clip = select(HIDDEN, out.clip, piece.is_shown);
    return out;
}
