// Finds the people near someone in the street: strangers through a grid, and contacts by their ids.
//
// A sighting is the texel that a person shows to their neighbours: their position (`xy`), their flags with the id plus
// one of the next person in the same grid cell (`z`), and the tick for which it is valid (`w`).

#import city/forces
#import city/state
#import city/tables
#import city/traffic

// An infection or a rumour passes between people who are nearer than this, in m.
const CONTAGIOUS_M = 2.0;
// Friends who are nearer than this count as travelling together, by mode, in m. Riders go in file, and theirs is the
// distance to the next but one.
const TOGETHER_M = vec3f(3.0, 20.0, 80.0);
// Fixed-point steps per unit of force. The order of the people in a cell varies from run to run, so forces are added up
// as integers.
const FORCE_STEPS = 65536.0;

// The lowest bit of the travel mode in a sighting's flags. The mode and the street's level make up a person's stream,
// and only people of the same stream push each other.
const MODE_SHIFT = 24u;
const LEVEL_SHIFT = 26u;
const LEVEL_MASK = 7u << LEVEL_SHIFT;
const STREAM_MASK = 31u << MODE_SHIFT;
const IS_INFECTIOUS = 1u << 29u;
const IS_ALOOF = 1u << 30u;

struct Company {
    // The sum of the forces from neighbours, in m/s2.
    force: vec2f,
    // The number of people within reach who could pass the infection or the rumour on to me.
    infectious: u32,
    has_friend: bool,
    // Whether binding pulls me towards anyone.
    is_bound: bool,
}

fn stream_of(mode: u32, link: Link) -> u32 {
    return mode << MODE_SHIFT | link.level << LEVEL_SHIFT;
}

fn bucket_of(cell: vec2i) -> u32 {
    let wrapped = bitcast<vec2u>(cell) & vec2u(params.grid_side - 1u);
    return wrapped.y * params.grid_side + wrapped.x;
}

// Writes a person's sighting for the next tick, and puts them at the head of their grid cell's linked list. The lists
// hold ids plus one, and end in 0.
fn show(id: u32, position: vec2f, flags: u32, tick: u32) {
    let head = next_mark(bucket_of(vec2i(floor(position / params.cell_m))));
    let before = atomicExchange(&marks[head], stamp(dispatch.step + 1u) | (id + 1u));
    let next = select(0u, before & ID_MASK, before >> ID_BITS == dispatch.step + 1u);
    store_next_sightings(id, vec4u(bitcast<vec2u>(position), flags | next, tick));
}

fn meet_strangers(id: u32, position: vec2f, stream: u32) -> Company {
    // A cell is twice as wide as the longest reach between strangers, so the nearest four cells hold all who matter.
    let corner = vec2i(floor(position / params.cell_m - 0.5));
    var push = vec2i();
    var infectious = 0u;
    var seen = 0u;
    for (var cell = 0; cell < 4; cell++) {
        var next = read_mark(bucket_of(corner + vec2i(cell & 1, cell >> 1u)));
        for (; next != 0u && seen < MOST_NEIGHBOURS; seen++) {
            let other = fetch_sightings(next - 1u);
            let offset = bitcast<vec2f>(other.xy) - position;
            let differences = select(other.z ^ stream, STREAM_MASK, next - 1u == id);
            push += vec2i(FORCE_STEPS * separation(offset)) * i32((differences & STREAM_MASK) == 0u);
            let is_in_reach = dot(offset, offset) < CONTAGIOUS_M * CONTAGIOUS_M && (differences & LEVEL_MASK) == 0u;
            infectious += u32(is_in_reach && (other.z & IS_INFECTIOUS) != 0u);
            next = other.z & ID_MASK;
        }
    }
    if seen == MOST_NEIGHBOURS {
        atomicStore(&tally[TALLY_IS_OVERCROWDED], 1u);
    }
    return Company(SEPARATION * vec2f(push) / FORCE_STEPS, select(0u, infectious, params.spreads == EPIDEMIC), false, false);
}

fn meet_contacts(id: u32, position: vec2f, stream: u32, mode: u32, is_aloof: bool) -> Company {
    let ties = ties_of(id);
    var company = Company();
    var pulls = vec3f();
    var four = vec4u();
    for (var rank = 0u; rank < ties.contacts; rank++) {
        if rank % 4u == 0u {
            four = fetch_tables(ties.first + rank / 4u);
        }
        let hops = four.x >> ID_BITS;
        let other = fetch_sightings(four.x & ID_MASK);
        four = four.yzwx;
        let offset = bitcast<vec2f>(other.xy) - position;
        let is_here = other.w == dispatch.tick && ((other.z ^ stream) & LEVEL_MASK) == 0u;
        let is_known = is_here && (other.z & IS_ALOOF) == 0u;
        let travels_alike = ((other.z ^ stream) & STREAM_MASK) == 0u;
        let most_hops = select(0u, params.most_hops, is_known && travels_alike && !is_aloof);
        pulls += pull(offset, hops, most_hops, max(SIGHT_M, TOGETHER_M[mode]));
        let squared = dot(offset, offset);
        let together_m = TOGETHER_M[select(FOOT, mode, travels_alike)];
        company.has_friend |= is_here && hops == 1u && squared < together_m * together_m;
        let tells = is_known && hops <= params.most_hops && (other.z & IS_INFECTIOUS) != 0u;
        company.infectious += u32(params.spreads == RUMOUR && tells && squared < CONTAGIOUS_M * CONTAGIOUS_M);
    }
    // Riders keep their places in the file. If they closed up, even on the walk to their vehicles, they would make a jam.
    company.force = select(0.0, params.binding_m_per_s2, traits_of(id).mode == FOOT) * binding(pulls);
    company.is_bound = params.binding_m_per_s2 > 0.0 && pulls.z > 0.0;
    return company;
}
