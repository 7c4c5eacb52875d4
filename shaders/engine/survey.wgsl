// Looks at the crowd around each person, and adds what it finds to the maps. One thread per slot.
// Needs:  the grid is at most `now.drift` metres out of date.
// Leaves: the bodies as they are.

fn survey_record(point: vec2u) -> u32 {
    return scene.map_surveys + SURVEY_WORDS * map_cell(point);
}

// Marks the four nearest cells on my side of the walls, since even a dense crowd leaves single cells empty.
fn mark_congestion(me: Body) {
    for (var corner = 0u; corner < 4u; corner++) {
        let half = vec2u(scene.map_cell_units / 2u);
        let point = max(me.position + 2u * half * vec2u(corner & 1u, corner >> 1u), half) - half;
        let offset = between(me.position, point);
        let is_hidden = wall_hides(me.position, offset, min(length(offset), RANGE));
        let record = survey_record(select(point, me.position, is_hidden));
        if atomicMax(&ledger[record + CONGESTED_LAST], now.tick + 1u) <= now.tick {
            atomicAdd(&ledger[record + CONGESTED], 1u);
            atomicMax(&ledger[record + CONGESTED_FIRST], ~now.tick);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn survey(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= sorted_slots() {
        return;
    }
    let me = load_own_body(slot);
    if is_absent(me.space) || is_frozen() {
        return;
    }
    here = tile_under(me);
    let found = look_around(me);
    let density = found.density;
    let velocity = vec2i(round(f32(SURVEY_SCALE) * found.velocity));

    let record = survey_record(me.position);
    let scaled_density = u32(round(f32(SURVEY_SCALE) * density));
    add_wide(record + SURVEYED, 1u);
    add_wide(record + DENSITY_SUM, scaled_density);
    add_wide(record + VELOCITY_SUMS, bitcast<u32>(velocity.x) + VELOCITY_BIAS);
    add_wide(record + VELOCITY_SUMS + 2u, bitcast<u32>(velocity.y) + VELOCITY_BIAS);
    add_wide(record + SQUARED_VELOCITY_SUM, u32(dot(velocity, velocity)));
    atomicMax(&ledger[record + PEAK_DENSITY], scaled_density);

    // Someone who waits for an exit to open is under way too.
    let is_under_way = now.tick >= me.moves_at && f32(now.tick - me.moves_at) * scene.tick_s >= GETTING_GOING_S;
    let is_resting = (is_at_stop(me) && load_leg(me.route).kind == TO_PLACE) || is_pausing(me, now.tick);
    // Stairs, belts and smoke are slow without a jam.
    let slow = CONGESTED_SPEED * select(1.0, footing_under(me).speed / max(me.speed, 1e-6), SURFACES);
    if is_under_way && !is_resting && density > CONGESTED_DENSITY && length(me.velocity) < slow {
        mark_congestion(me);
    }
    report_faults(me);
}
