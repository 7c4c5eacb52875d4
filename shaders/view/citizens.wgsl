// Makes a figure from the present state of each person in a city. `src/view/feed/city.rs` gives the tables of colours.

#import gpu/indices
#import view/figure

@group(0) @binding(0) var<uniform> figure_params: FigureParams;
@group(0) @binding(1) var<storage, read> snapshots: array<PersonSnapshot>;
@group(0) @binding(2) var<storage, read_write> figures: array<Figure>;
// The kind of outlier that each person is made on the day that is shown, or NO_GOAL.
@group(0) @binding(3) var<storage, read> outliers: array<u32>;

const RADIUS_M = 0.3;

@compute @workgroup_size(WORKGROUP)
fn cast_figures(thread: Thread) {
    let id = thread_index(thread);
    if id >= figure_params.people {
        return;
    }
    let seen = snapshots[id];
    // A city has no crowds, so the low 16 bits of `Figure.kinds` hold the mode of travel in place of a crowd's number.
    let whereabouts = seen.whereabouts & 0xffffu;
    let carriage = select(seen.whereabouts >> 16u, ABOARD, whereabouts == IN_TRANSIT);
    var kind = ACTIVITY_KINDS[seen.activity];
    if figure_params.colouring == BY_HEALTH {
        kind = STAGE_KINDS[seen.stage];
    } else if figure_params.colouring == BY_COMMUNITY {
        kind = min(seen.community, NO_GOAL);
    } else if figure_params.colouring == BY_MODE {
        kind = select(NO_GOAL, carriage, whereabouts == IN_STREET || whereabouts == IN_TRANSIT);
    } else if figure_params.colouring == BY_OUTLIER {
        kind = outliers[id];
    }
    let speed = length(seen.velocity);
    let heading = select(vec2f(0.0, 1.0), seen.velocity / max(speed, 1e-3), speed > 1e-3);
    let position = vec2i(figure_params.middle_x, figure_params.middle_y) + vec2i((seen.position - figure_params.lag_s * seen.velocity) * GRAINS_PER_METRE);
    let radius = select(RADIUS_M, 0.0, seen.activity == SAFE);
    // Only those in the street have room around them, by which the map tells travellers from others.
    let clearance = select(0.0, RADIUS_M, whereabouts == IN_STREET);
    figures[id] = Figure(position, pack2x16snorm(heading), radius, speed, 0.0, clearance, carriage | (kind << 16u));
}
