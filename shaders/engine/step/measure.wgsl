// Counts line crossings and time in zones, in integers, for one person's step to `end`.

#import engine/bindings
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import site/atlas
#import site/regions
#import site/tiles

fn measure(me: Agent, end: vec2u) {
    // The loop tests at its end, since lavapipe runs a loop's whole body even in an iteration that no thread takes.
    var entry = here.measures;
    loop {
        if entry < here.end {
            let record = table_word(entry);
            // A counting line's record is read as a triangle too: the line's ends are the first two corners.
            let shape = read_triangle(record, 0u);
            if record < scene.zones {
                count_crossing(me, end, record - scene.lines, vec4u(shape.a, shape.b));
            } else {
                count_presence(me, end, shape);
            }
        }
        entry++;
        if entry >= here.end { break; }
    }
}

// Counts only the line crossings on a way from me to `end`, and no time in zones, since the way takes no time.
fn count_crossings(me: Agent, end: vec2u) {
    for (var entry = here.measures; entry < here.end && table_word(entry) < scene.zones; entry++) {
        count_crossing(me, end, table_word(entry) - scene.lines, read_counting_line(table_word(entry), 0u).ends);
    }
}

fn count_crossing(me: Agent, end: vec2u, line: u32, ends: vec4u) {
    let was_left = is_left(ends.xy, ends.zw, me.position);
    if crosses(me.position, end, ends) {
        atomicAdd(&state_buffer[scene.line_counts + 2u * line + u32(!was_left)], 1u);
        atomicMax(&state_buffer[person_word(me.person, scene.first_crossings + line)], ~now.tick);
    }
}

fn count_presence(me: Agent, end: vec2u, part: Triangle) {
    if covers(part, me.position) {
        let interval = min(now.tick / scene.interval_ticks, scene.last_interval);
        let copy = (me.slot / WORKGROUP) & (scene.zone_copies - 1u);
        spend(scene.zone_intervals + SPENT_WORDS * ((copy * (scene.last_interval + 1u) + interval) * scene.zone_count + part.owner), me, end);
        stamp(scene.zones_visited + part.owner);
        on_zone(me, part.owner);
    }
}

// Adds one tick and the length of this step to the record of a zone or of a cell of the maps. Both go into one word
// with one atomic, and only the rare carries out of that word go into further words.
fn spend(record: u32, me: Agent, end: vec2u) {
    const MOST_TICKS = (1u << SPENT_TICK_BITS) - 1u;
    let has_set_off = now.tick >= me.moves_at;
    let amount = (select(0u, units_between(me.position, end), has_set_off) << SPENT_TICK_BITS) + 1u;
    let before = atomicAdd(&state_buffer[record], amount);
    var carries = (u32((before & MOST_TICKS) == MOST_TICKS) << TICK_CARRIES) | (u32(before > ~amount) << WORD_CARRIES);
    carries |= u32(!has_set_off) << TICKS_WAITED;
    loop {
        let word = firstTrailingBit(carries);
        if carries != 0u && atomicAdd(&state_buffer[record + word], 1u) == 0xffffffffu && word == TICKS_WAITED {
            carries |= 2u << TICKS_WAITED;
        }
        carries &= carries - 1u;
        if carries == 0u { break; }
    }
}

// Notes that someone has just left, by stairs or in a lift, the floor whose part of the atlas holds this point.
fn note_floor_left(point: vec2u) {
    stamp(scene.floors_left + floor_of(point));
}

fn units_between(start: vec2u, end: vec2u) -> u32 {
    return u32(round(length(vec2f(bitcast<vec2i>(end - start)))));
}
