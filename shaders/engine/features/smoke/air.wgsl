// Reads the fire at a point. `src/fire/` lays out its cells, stencils and frames.

#import engine/bindings
#import engine/state/agent
#import engine/state/counters

// How much worse than clean air each hazard is, in its own unit.
struct Air {
    severities: array<f32, HAZARDS>,
}

fn fire_rules() -> FireRules {
    return read_fire_rules(scene.fire_rules, 0u);
}

// The index of the spot under a point, or NOWHERE off the ground. Each cell of the maps has four of the fire's.
fn fire_spot(point: vec2u) -> u32 {
    let corner = vec2u(scene.map_west, scene.map_south);
    let size = 2u * vec2u(scene.map_columns, scene.map_rows);
    let cell = min(vec2u(vec2f(max(point, corner) - corner) * 2.0 / f32(scene.map_cell_units)), size - 1u);
    return table_word(scene.fire_spots + cell.y * size.x + cell.x);
}

// The weighted mean of the values that a stencil reads, among those that start at the word `values`.
fn read_stencil(stencil: vec4u, values: u32) -> f32 {
    let at = (stencil >> vec4u(8u)) + values;
    let weights = vec4f(stencil & vec4u(255u));
    let read = bitcast<vec4f>(vec4u(table_word(at.x), table_word(at.y), table_word(at.z), table_word(at.w)));
    return dot(weights, read) / max(dot(weights, vec4f(1.0)), 1.0);
}

// A channel's severity at a spot now, between the two frames of the window that lie around this tick.
fn severity_now(rules: FireRules, channel: FireChannel, spot: u32) -> f32 {
    let frames = f32(now.tick % rules.window_ticks) * scene.tick_s / FIRE_FRAME_S;
    let stencil = table_texel(channel.stencils + spot);
    let values = rules.frames + u32(frames) * rules.frame_words + channel.values;
    return mix(read_stencil(stencil, values), read_stencil(stencil, values + rules.frame_words), fract(frames));
}

// The air at a point, with only its hazards up to `last`.
fn air_at(point: vec2u, last: u32) -> Air {
    let rules = fire_rules();
    let spot = fire_spot(point);
    var air: Air;
    for (var index = 0u; index < rules.channel_count && spot != NOWHERE; index++) {
        let channel = read_fire_channel(rules.channels, index);
        if channel.hazard <= last {
            air.severities[channel.hazard] = max(air.severities[channel.hazard], severity_now(rules, channel, spot));
        }
    }
    return air;
}

fn dose_word(me: Agent, word: u32) -> u32 {
    return person_word(me.person, scene.dose_state + word);
}

fn of_dose(me: Agent, word: u32) -> f32 {
    return bitcast<f32>(atomicLoad(&state_buffer[dose_word(me, word)]));
}
