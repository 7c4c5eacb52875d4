// Measures the local density and velocity around each person, and adds both to the maps. One thread per slot.
// Needs:  the grid is at most `now.drift` metres out of date.
// Leaves: the agents as they are.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/cells
#import engine/state/counters
#import engine/step/hooks
#import engine/step/local_density
#import engine/step/questions
#import gpu/indices
#import site/surfaces
#import site/tiles
#import site/walls

fn density_sums(point: vec2u) -> u32 {
    return scene.map_densities + DENSITY_SUMS_WORDS * map_cell(point);
}

// Marks as congested the four nearest map cells on my side of the walls, since even a dense crowd leaves single cells
// empty.
fn mark_congestion(me: Agent) {
    for (var corner = 0u; corner < 4u; corner++) {
        let half = vec2u(scene.map_cell_units / 2u);
        let point = max(me.position + 2u * half * vec2u(corner & 1u, corner >> 1u), half) - half;
        let offset = between(me.position, point);
        let is_hidden = wall_hides(me.position, offset, min(length(offset), DENSITY_RANGE));
        let record = density_sums(select(point, me.position, is_hidden));
        if atomicMax(&state_buffer[record + CONGESTED_LAST], now.tick + 1u) <= now.tick {
            atomicAdd(&state_buffer[record + CONGESTED], 1u);
            atomicMax(&state_buffer[record + CONGESTED_FIRST], ~now.tick);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn map_density(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= sorted_slots() {
        return;
    }
    let me = load_own_agent(slot);
    if is_absent(me.replica_tag) || is_frozen() || is_seated(me) {
        return;
    }
    here = tile_under(me);
    let found = look_around(me);
    let density = found.density;
    let velocity = vec2i(round(f32(DENSITY_SCALE) * found.velocity));

    let record = density_sums(me.position);
    let scaled_density = u32(round(f32(DENSITY_SCALE) * density));
    add_wide(record + SAMPLES, 1u);
    add_wide(record + DENSITY_SUM, scaled_density);
    add_wide(record + VELOCITY_SUMS, bitcast<u32>(velocity.x) + VELOCITY_BIAS);
    add_wide(record + VELOCITY_SUMS + 2u, bitcast<u32>(velocity.y) + VELOCITY_BIAS);
    add_wide(record + SQUARED_VELOCITY_SUM, u32(dot(velocity, velocity)));
    atomicMax(&state_buffer[record + PEAK_DENSITY], scaled_density);
    on_density(me, density);

    // Anyone who set off at least GETTING_GOING_S ago is under way, even if they now wait for an exit to open.
    let is_under_way = now.tick >= me.moves_at && f32(now.tick - me.moves_at) * scene.tick_s >= GETTING_GOING_S;
    // Stairs, escalators and smoke slow people without a jam, so the threshold follows the free speed on this ground.
    let slow = CONGESTED_SPEED * pace_share(me) * select(1.0, footing_under(me).speed / max(me.speed, 1e-6), SURFACES);
    if is_under_way && !is_resting(me) && density > CONGESTED_DENSITY && length(me.velocity) < slow {
        mark_congestion(me);
    }
    report_faults(me);
}
