// Reads the table of floors, stairs, walls and physiques that walking figures need. `src/view/bodies/site_table.rs`
// writes the table.
// Positions are in grains on the atlas, where floors lie side by side. Heights are elevations in m.

#import view/figure

@group(0) @binding(8) var<uniform> contents: Contents;
@group(0) @binding(9) var<storage, read> site_table: array<vec4u>;

// A foot lands only on ground within this height of the ground under its body, in m. Flights of stairs that lie above
// one another are farther apart.
const WITHIN_STRIDE = 1.2;
// Pieces of ground overlap by this much, in m, so that no crack is left between them.
const SEAM = 0.012;
// A body this near to the lower edge of the bottom flight of stairs, in m, counts as being on the floor, not the
// stairs.
const SILL = 0.007;

// Someone who is this near to the back of their row, in m, is in a seat.
const SEAT_REACH = 0.3;

fn site_word(index: u32) -> u32 {
    return site_table[index / 4u][index % 4u];
}

fn metres_between(start: vec2i, end: vec2i) -> vec2f {
    return vec2f(end - start) / GRAINS_PER_METRE;
}

fn moved_by(start: vec2i, metres: vec2f) -> vec2i {
    return start + vec2i(round(metres * GRAINS_PER_METRE));
}

fn left_of(a: vec2f) -> vec2f {
    return vec2f(-a.y, a.x);
}

struct Physique {
    // The person's height divided by that of the 1.75 m reference figure.
    scale: f32,
    // How much longer the person's steps are than average, in m.
    step_bias: f32,
    // How the person gets about: ON_FOOT, BICYCLE and so on, from `src/view/bodies/physique.rs`.
    carriage: u32,
    // The person's index within their group, whose members have consecutive numbers.
    rank: u32,
    // The size of the person's group, or 0 if they have none.
    party: u32,
}

fn physique_of(person: u32, figure: Figure) -> Physique {
    let word = site_word(contents.physiques + person);
    let scale = f32(word & 0xffu) / (100.0 * BUILT_HEIGHT);
    let carriage = select(extractBits(word, 16u, 8u), figure.kinds & 0xffffu, contents.is_city != 0u);
    return Physique(scale, f32(extractBits(bitcast<i32>(word), 8u, 8u)) / 1e3, carriage, extractBits(word, 24u, 4u), word >> 28u);
}

struct AtlasFloor {
    // The floor offset, in grains. Subtracting it from positions in the atlas puts the floors above one another.
    offset: vec2i,
    elevation: f32,
}

fn floor_under(position: vec2i) -> AtlasFloor {
    let cell = (vec2f(position) - vec2f(contents.middle_x, contents.middle_y)) / vec2f(contents.pitch_x, contents.pitch_y);
    let nearest = vec2u(max(round(cell), vec2f()));
    let record = site_table[min(nearest.y * contents.columns + min(nearest.x, contents.columns - 1u), contents.floor_count - 1u)];
    return AtlasFloor(bitcast<vec2i>(record.xy), bitcast<f32>(record.z));
}

// The lists of stairs and walls near a point, as word indices into the table: pieces of stairs are listed from x to y,
// and walls from y to z.
fn lists_at(position: vec2i) -> vec3u {
    let cell = bitcast<vec2u>(position >> vec2u(CELL_BITS)) * CELL_PRIMES;
    return site_table[contents.buckets + ((cell.x ^ cell.y) & contents.bucket_mask)].xyz;
}

struct Footing {
    // The elevation of the surface, in m. On steps this is the top of the tread.
    height: f32,
    // The elevation of the even slope that the treads follow, in m.
    level: f32,
    // The elevation of the floor that this ground belongs to, or of the bottom floor for stairs, in m. It decides
    // whether the ground is hidden when upper floors are cut away.
    base: f32,
    // The depth of a tread in m, or zero on smooth ground.
    tread: f32,
    gradient: vec2f,
    // The horizontal offset to the middle of the tread, in m.
    to_middle: vec2f,
    // The horizontal velocity of an escalator here, in m/s.
    belt: vec2f,
    // Whether a seat of a stand is here.
    has_seat: bool,
}

fn flat_footing(height: f32) -> Footing {
    return Footing(height, height, height, 0.0, vec2f(), vec2f(), vec2f(), false);
}

// How far the origin lies to the left of the line from `a` to `b`.
fn inset(a: vec2f, b: vec2f) -> f32 {
    return dot(left_of(a - b), a) / max(distance(a, b), 1e-6);
}

// The ground at `position`, or flat ground at the elevation `otherwise` where there are no stairs. A body stands only
// on stairs that lead down from its floor. A foot may be on any stairs near its body's elevation, `level`.
fn find_footing(position: vec2i, level: f32, is_body: bool, otherwise: f32) -> Footing {
    if contents.has_pieces == 0u {
        return flat_footing(otherwise);
    }
    let lists = lists_at(position);
    for (var entry = lists.x; entry < lists.y; entry++) {
        let record = site_word(entry);
        // The piece's corners run anticlockwise, starting with the two of its lower edge.
        let lower = vec4f(bitcast<vec4i>(site_table[record]) - position.xyxy) / GRAINS_PER_METRE;
        let upper = vec4f(bitcast<vec4i>(site_table[record + 1u]) - position.xyxy) / GRAINS_PER_METRE;
        let behind = inset(lower.xy, lower.zw);
        let ahead = inset(upper.xy, upper.zw);
        if min(min(behind, ahead), min(inset(lower.zw, upper.xy), inset(upper.zw, lower.xy))) < -SEAM {
            continue;
        }
        // The elevations of the lower edge, the upper edge and the stairs' bottom floor. Then an escalator's horizontal
        // speed, which is positive upwards.
        let numbers = bitcast<vec4f>(site_table[record + 2u]);
        let kind = site_table[record + 3u];
        let run = max(behind + ahead, 1e-3);
        let share = saturate(behind / run);
        let found = mix(numbers.x, numbers.y, share);
        let is_own = kind.y != 0u && (behind > SILL || numbers.x != numbers.z);
        if select(abs(found - level) < WITHIN_STRIDE, is_own, is_body) {
            let up = normalize(left_of(lower.zw - lower.xy));
            var footing = Footing(found, found, numbers.z, 0.0, up * (numbers.y - numbers.x) / run, vec2f(), up * numbers.w, kind.z != 0u && ahead < SEAT_REACH);
            if kind.x > 0u {
                let treads = f32(kind.x);
                let tread = min(floor(share * treads), treads - 1.0);
                footing.height = mix(numbers.x, numbers.y, (tread + 1.0) / (treads + 1.0));
                footing.tread = run / treads;
                footing.to_middle = up * ((tread + 0.5) * footing.tread - behind);
            }
            return footing;
        }
    }
    return flat_footing(otherwise);
}

fn footing_of_body(position: vec2i, atlas_floor: AtlasFloor) -> Footing {
    return find_footing(position, 0.0, true, atlas_floor.elevation);
}

fn footing_of_foot(position: vec2i, atlas_floor: AtlasFloor, level: f32) -> Footing {
    return find_footing(position, level, false, select(level, atlas_floor.elevation, abs(atlas_floor.elevation - level) < WITHIN_STRIDE));
}

// The offset that moves `point` to lie `margin` in front of the walls between it and `body`. `body` is in grains on the
// atlas. The result, `margin` and `point`, which is relative to `body`, are in m.
fn out_of_walls(body: vec2i, point: vec2f, margin: f32) -> vec2f {
    let lists = lists_at(moved_by(body, point));
    var moved = point;
    for (var entry = lists.y; entry < lists.z; entry++) {
        let ends = vec4f(bitcast<vec4i>(site_table[site_word(entry)]) - body.xyxy) / GRAINS_PER_METRE;
        let along = normalize(ends.zw - ends.xy);
        let room = -dot(ends.xy, left_of(along));
        let depth = -dot(moved, left_of(along));
        if room > 0.0 && depth > room - margin {
            let crossing = moved * room / max(depth, room);
            let is_abreast = dot(crossing - ends.xy, along) >= 0.0 && dot(crossing - ends.zw, along) <= 0.0;
            moved += left_of(along) * select(0.0, depth - room + margin, is_abreast);
        }
    }
    return moved - point;
}
