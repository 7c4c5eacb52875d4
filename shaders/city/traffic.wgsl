// Counts the people on each link, and works out the speed that their density allows.
//
// A mark is a word that holds a count, a sum or the head of a neighbour list. Each tick reads the marks that the tick
// before it wrote, and writes its own beside them. A mark's top byte is the number of its tick within the round, so
// that old marks need no clearing.

#import city/forces
#import city/state
#import city/tables

// A lane is a set of counters. Each link has one for each of the three modes, and this further lane, which counts the
// people who wait at a building's door or with their vehicles to get onto the link.
const WAITING = 3u;
const LANES = 4u;
// The number of marks in each lane. They hold the number of people, the sum of their speeds, and the sum of how far
// along the link they are.
const SUMS = 3u;
// Fixed-point steps per m/s in a lane's sum of speeds.
const SPEED_STEPS = 16.0;
// The fixed-point scale of a lane's sum of how far along the link its people are: a whole link counts this much.
const SHARE_STEPS = 32.0;

// The factor in the exponent of Weidmann's curve, for densities as shares of the jam density.
const STEEPNESS = 1.913 / 5.4;
// The density at which the flow is greatest, as a share of the jam density.
const CRITICAL = 0.324;
// The greatest flow of Weidmann's curve, as a share of the free speed times the jam density.
const GREATEST_FLOW = 0.169;
// The share of the greatest flow that a full link still takes in, so that a loop of full links cannot deadlock.
const TRICKLE = 0.1;
// The speed at which a start or a stop travels back through a queue of vehicles, by mode, in m/s: their spacing in a jam
// over the time gap that they keep, 1 s on bicycles and 1.3 s in cars.
const WAVE_M_PER_S = vec3f(0.0, 1.5, 5.4);

fn stamp(step: u32) -> u32 {
    return step << ID_BITS;
}

fn read_mark(index: u32) -> u32 {
    let mark = atomicLoad(&marks[2u * index + dispatch.step % 2u]);
    return select(0u, mark & ID_MASK, mark >> ID_BITS == dispatch.step);
}

fn next_mark(index: u32) -> u32 {
    return 2u * index + (dispatch.step + 1u) % 2u;
}

fn add_to_mark(index: u32, amount: u32) {
    atomicMax(&marks[next_mark(index)], stamp(dispatch.step + 1u));
    atomicAdd(&marks[next_mark(index)], amount);
}

fn lane_at(link: u32, lane: u32) -> u32 {
    return params.grid_side * params.grid_side + SUMS * (LANES * link + lane);
}

fn mode_on(entry: u32, traits: Traits) -> u32 {
    return select(FOOT, traits.mode, entry >= RIDDEN);
}

// The number of people on a link who travel by `mode`. Walkers also count oncoming walkers, who share the width.
fn users_of(link: u32, mode: u32) -> f32 {
    var count = read_mark(lane_at(link, mode));
    if mode == FOOT {
        count += read_mark(lane_at(link ^ 1u, mode));
    }
    return f32(count);
}

// The length over which a link's density is taken. It has a minimum, or one person would jam a very short link.
fn cell_length_m(link: Link, mode: u32) -> f32 {
    return max(distance(link.start, link.end), select(3.0, 7.0, mode == CAR));
}

fn fullness(link: Link, mode: u32, users: f32) -> f32 {
    return users / (cell_length_m(link, mode) * link.holds_per_m[mode]);
}

fn weidmann(fullness: f32) -> f32 {
    return max(1.0 - exp(-STEEPNESS * (1.0 / max(fullness, 0.01) - 1.0)), 0.0);
}

// The flow of vehicles at the greatest, over their jam density, in m/s. Their flow rises with the density at their free
// speed, and falls at the speed of a wave: Newell's triangle.
fn vehicle_capacity(mode: u32, free_m_per_s: f32) -> f32 {
    return free_m_per_s * WAVE_M_PER_S[mode] / (free_m_per_s + WAVE_M_PER_S[mode]);
}

// The share of their free speed that a person keeps on a link, by Daganzo's cell transmission model: a jam empties at
// the greatest flow, unless the next link takes in less. Flows here are shares of the free speed times the jam density.
fn freedom(link: Link, entry: u32, next_entry: u32, traits: Traits, free_m_per_s: f32) -> f32 {
    let mode = mode_on(entry, traits);
    let users = max(users_of(entry & ~RIDDEN, mode), 1.0);
    let own = fullness(link, mode, users - 1.0);
    let greatest = select(vehicle_capacity(mode, free_m_per_s) / free_m_per_s, GREATEST_FLOW, mode == FOOT);
    var share = select(weidmann(own), GREATEST_FLOW / max(own, CRITICAL), own > CRITICAL);
    if mode != FOOT {
        share = select(1.0, greatest / fullness(link, mode, users), users > 1.0);
    }
    if next_entry < TRAPPED && mode_on(next_entry, traits) == mode {
        let next = link_at(next_entry & ~RIDDEN);
        // One car fills most of a link, and on average half of it has been driven already.
        let ahead = fullness(next, mode, users_of(next_entry & ~RIDDEN, mode) - select(0.5, 0.0, mode == FOOT));
        if ahead > select(greatest, CRITICAL, mode == FOOT) {
            let room = select(WAVE_M_PER_S[mode] * (1.0 - ahead) / free_m_per_s, ahead * weidmann(ahead), mode == FOOT);
            // A link holds so few vehicles that it is often full, and then takes in as many as it sends on.
            let speeds_m_per_s = f32(read_mark(lane_at(next_entry & ~RIDDEN, mode) + 1u)) / SPEED_STEPS;
            let sent = select(speeds_m_per_s / (free_m_per_s * cell_length_m(next, mode) * max(ahead, 1.0)), 0.0, mode == FOOT);
            let intake = max(next.holds_per_m[mode] * max(room, TRICKLE * greatest), sent);
            share = min(share, intake * cell_length_m(link, mode) / users);
        }
    }
    return share;
}

// Whether person `id`, who waits to leave a building by the link `door`, steps into the street in this tick.
fn gets_out(id: u32, door: u32, traits: Traits) -> bool {
    let link = link_at(door);
    let ahead = max(fullness(link, FOOT, users_of(door, FOOT)), CRITICAL);
    let flow_per_s = traits.walking_m_per_s * link.holds_per_m[FOOT] * ahead * weidmann(ahead);
    return chance(id, dispatch.tick) * f32(max(read_mark(lane_at(door, WAITING)), 1u)) < flow_per_s * params.tick_s;
}

// Whether person `id`, who has reached their vehicle, pulls out onto `link` in this tick. They go one at a time, as
// vehicles that started abreast would crawl on as a lump.
fn pulls_out(id: u32, link: u32, mode: u32, tick_s: f32) -> bool {
    let street = link_at(link);
    let users = users_of(link, mode);
    let flow_per_s = street.holds_per_m[mode] * WAVE_M_PER_S[mode] * max(1.0 - fullness(street, mode, users), TRICKLE);
    let waiting = f32(max(read_mark(lane_at(link, WAITING)), 1u));
    return chance(id, dispatch.tick) * waiting < select(flow_per_s * tick_s, 1.0, users == 0.0);
}

fn join_lane(person: Person, link: Link, mode: u32) {
    let lane = lane_at(person.entry & ~RIDDEN, mode);
    add_to_mark(lane, 1u);
    if person.activity == TRAVELLING {
        add_to_mark(lane + 1u, u32(SPEED_STEPS * max(person.velocity.x, 0.0) + 0.5));
        add_to_mark(lane + 2u, u32(SHARE_STEPS * share_done(link, person.position) + 0.5));
    }
}

fn share_done(link: Link, position: vec2f) -> f32 {
    let along = link.end - link.start;
    return saturate(dot(position - link.start, along) / max(dot(along, along), 1e-6));
}

// The forward force, in m/s2, of alignment and cohesion with the people who go the same way on the same link.
fn flocking(person: Person, link: Link, mode: u32) -> f32 {
    let lane = lane_at(person.entry & ~RIDDEN, mode);
    let count = f32(read_mark(lane));
    if count < 2.0 || person.activity != TRAVELLING {
        return 0.0;
    }
    let faster_m_per_s = f32(read_mark(lane + 1u)) / SPEED_STEPS - count * person.velocity.x;
    let further = f32(read_mark(lane + 2u)) / SHARE_STEPS - count * share_done(link, person.position);
    let further_m = further * distance(link.start, link.end) / (count - 1.0);
    return ALIGNMENT * faster_m_per_s / (count - 1.0) + COHESION * clamp(further_m / SIGHT_M, -1.0, 1.0);
}
