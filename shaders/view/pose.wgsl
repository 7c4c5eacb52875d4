// Turns the simulation's agents into figures and trail samples, on the device. One thread per slot.
// Needs:  `figures` is zero, and the grid is at most `now.drift` metres out of date.
// Leaves: the simulation as it is.

#import engine/agent_types
#import engine/maths
#import engine/state/agent
#import engine/state/cells
#import engine/step/local_density
#import engine/step/questions
#import gpu/indices
#import route/follow
#import route/ways
#import site/periodic
#import site/portals
#import site/tiles
#import view/figure

@group(1) @binding(0) var<uniform> posing: Posing;
@group(1) @binding(1) var<storage, read_write> figures: array<Figure>;
@group(1) @binding(2) var<storage, read_write> footprints: array<Footprint>;
// Each person's crowd in the low 16 bits, and the colour of their group or NO_GOAL in the high ones.
@group(1) @binding(3) var<storage, read> crowds: array<u32>;
// The exit that each node of each route field leads to, in 16 bits per node.
@group(1) @binding(4) var<storage, read> goals: array<u32>;

fn half_of(word: u32, index: u32) -> u32 {
    return extractBits(word, 16u * (index & 1u), 16u);
}

fn in_grains(position: vec2u) -> vec2i {
    return vec2i(position / UNITS_PER_GRAIN);
}

fn is_present(slot: u32) -> bool {
    return slot < sorted_slots() && !is_absent(load_plane(IDENTITY, slot).y);
}

// The exit that I am bound for, or NO_GOAL. It is read from the first of the four route nodes around me that has one.
fn goal_of(me: Agent) -> u32 {
    let first = route_of(me) * posing.nodes_per_route + here.index * NODES_PER_TILE + node_in_tile(me);
    var goal = NO_GOAL;
    for (var corner = 0u; corner < 4u && goal == NO_GOAL; corner++) {
        let node = first + (corner & 1u) + (corner >> 1u) * NODES_PER_ROW;
        goal = half_of(goals[node / 2u], node);
    }
    if WAYS && way_of(me) != NOWHERE {
        goal = load_way(way_of(me)).goal;
    }
    return select(goal, NO_GOAL, me.moves_at == NEVER || roams(me));
}

fn figure_of(me: Agent, density: f32) -> Figure {
    var goal = NO_GOAL;
    if posing.nodes_per_route > 0u {
        goal = goal_of(me);
    }
    if posing.shows_states != 0u {
        goal = (named_state(me) - 1u) & NO_GOAL;
    }
    if posing.shows_groups != 0u {
        goal = half_of(crowds[me.person], 1u);
    }
    var position = wrapped(shifted(me.position, -posing.lag_s * me.velocity));
    if STAIRS {
        position = through_portals(me.position, position);
    }
    let kinds = half_of(crowds[me.person], 0u) | (goal << 16u);
    return Figure(in_grains(position), pack2x16snorm(me.heading), me.radius, length(me.velocity), density, me.clearance, kinds);
}

@compute @workgroup_size(WORKGROUP)
fn pose(thread: Thread) {
    if is_present(thread_index(thread)) {
        let me = load_agent(thread_index(thread));
        here = tile_under(me);
        figures[me.person] = figure_of(me, 0.0);
    }
}

// Like `pose`, but also measures each person's local density, which costs a neighbour search.
@compute @workgroup_size(WORKGROUP)
fn pose_with_density(thread: Thread) {
    if is_present(thread_index(thread)) {
        let me = load_agent(thread_index(thread));
        here = tile_under(me);
        figures[me.person] = figure_of(me, look_around(me).density);
    }
}

@compute @workgroup_size(WORKGROUP)
fn tread(thread: Thread) {
    if is_present(thread_index(thread)) {
        let me = load_agent(thread_index(thread));
        if me.person % posing.trail_stride == 0u {
            let index = footprint_index(me.person / posing.trail_stride, posing.sample);
            footprints[index] = Footprint(in_grains(me.position), posing.sample + 1u, 0u);
        }
    }
}
