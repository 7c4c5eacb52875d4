// Sums up the present slice of the window: how many people are on their feet, and their densities and speeds by cell.

#import engine/bindings
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks

#extend on_move
fn count_on_feet(me: ptr<function, Agent>, start: vec2u) {
    if now.tick >= me.moves_at && now.tick % scene.census_ticks == 0u {
        atomicAdd(&state_buffer[scene.on_their_feet], 1u);
    }
}

#extend on_density
fn add_to_window(me: Agent, density: f32) {
    let cell = scene.window_cells + WINDOW_CELL_WORDS * map_cell(me.position);
    let scaled = vec2u(round(WINDOW_SCALE * vec2f(density, length(me.velocity))));
    atomicAdd(&state_buffer[cell + WINDOW_SAMPLES], 1u);
    atomicAdd(&state_buffer[cell + WINDOW_DENSITY], scaled.x);
    atomicAdd(&state_buffer[cell + WINDOW_SPEED], scaled.y);
    atomicMax(&state_buffer[cell + WINDOW_PEAK_DENSITY], scaled.x);
}
