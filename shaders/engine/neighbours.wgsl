// The neighbour search. The module that includes this defines
//     fn meet(me: Body, other: Neighbour, stage: u32)
// which is called in no particular order, so it must use `ExactSum`, a minimum, or a sort by person.

@group(0) @binding(4) var<storage, read_write> grid: array<u32>;

struct Neighbour {
    offset: vec2f,      // from me to them, m
    distance: f32,      // m
    towards: vec2f,     // unit; for two on one spot, opposite directions drawn from their numbers
    velocity: vec2f,    // m/s
    radius: f32,        // m
    direction: vec2f,   // of their route; zero if they stand
    remaining: f32,     // m
    person: u32,
    space: u32,
    clearance: f32,
    slot: u32,
}

fn cell_start(entry: u32) -> u32 {
    return grid[scene.cell_count + entry];
}

// The slots that the last sort filled.
fn sorted_slots() -> u32 {
    return cell_start(scene.cell_count);
}

fn load_neighbour(me: Body, slot: u32) -> Neighbour {
    let other = load_body(slot);
    let offset = between(me.position, other.position);
    let pair = hash(me.person ^ other.person) + min(me.person, other.person);
    let drawn = bits_to_square(pair) * select(-1.0, 1.0, me.person < other.person);
    let towards = normalize(select(offset, drawn, all(me.position == other.position)));
    return Neighbour(
        offset, length(offset), towards, other.velocity, other.radius, other.direction, other.remaining,
        other.person, other.space, other.clearance, slot,
    );
}

// A range of slots may run off the end of the ring and go on at its start.
fn wrapped(slot: u32, slots: u32) -> u32 {
    return select(slot, slot - slots, slot >= slots);
}

// Calls `meet` for everyone in my space who is nearer than `reach` metres and not behind a wall.
// `stage` is passed through, for a model that searches more than once.
fn visit_neighbours(me: Body, reach: f32, stage: u32) {
    // Others were sorted by where they stood up to `now.drift` away.
    let span = u32((reach + now.drift) * UNITS_PER_METRE) + 100u;
    let low = cell_of(me.position - span);
    let high = cell_of(me.position + span);
    let slots = sorted_slots();
    var budget = MOST_NEIGHBOURS;
    for (var row = low.y; row <= high.y; row++) {
        let first_entry = cell_entry(vec2u(low.x, row), me.space);
        let end_entry = first_entry + high.x - low.x + 1u;
        let laps = select(0u, slots, end_entry >= scene.cell_count);
        let first = cell_start(first_entry);
        let end = cell_start(end_entry & (scene.cell_count - 1u)) + laps;
        if end - first > budget {
            budget = 0u;
            break;
        }
        budget -= end - first;
        for (var chunk = first; chunk < end; chunk += 32u) {
            visit_chunk(me, reach, stage, chunk, min(end - chunk, 32u), slots);
        }
    }
    if budget == 0u {
        raise(TOO_MUCH_WORK, me);
    }
}

// Three short loops instead of one long one: threads run in lockstep, so a cheap distance test
// first keeps the costly parts from running for candidates that only one thread wants.
fn visit_chunk(me: Body, reach: f32, stage: u32, first: u32, count: u32, slots: u32) {
    var near = 0u;
    var beyond_clearance = 0u;
    for (var index = 0u; index < count; index++) {
        let offset = between(me.position, bodies[plane(MOTION, wrapped(first + index, slots))].xy);
        let squared = dot(offset, offset);
        near |= u32(squared < reach * reach) << index;
        beyond_clearance |= u32(squared >= me.clearance * me.clearance) << index;
    }
    for (var left = near & beyond_clearance; left != 0u; left &= left - 1u) {
        let index = firstTrailingBit(left);
        let other = load_neighbour(me, wrapped(first + index, slots));
        // A wall between us would lie outside both our clearances.
        let range = other.distance - other.clearance + 1e-3;
        near ^= u32(wall_hides(me.position, other.offset, select(0.0, range, range > me.clearance))) << index;
    }
    for (; near != 0u; near &= near - 1u) {
        let other = load_neighbour(me, wrapped(first + firstTrailingBit(near), slots));
        if other.space == me.space && other.person != me.person {
            meet(me, other, stage);
        }
    }
}
