// Counts line crossings and time in zones, in integers, for one person's step to `end`.

fn measure(me: Body, end: vec2u) {
    // The loop tests at its end: lavapipe runs the whole body of a turn that no thread takes.
    var entry = here.measures;
    loop {
        if entry < here.end {
            let record = table_word(entry);
            // A line's ends read as the first two corners.
            let shape = load_triangle(record);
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

fn count_crossing(me: Body, end: vec2u, line: u32, ends: vec4u) {
    let was_left = is_left(ends.xy, ends.zw, me.position);
    if crosses(me.position, end, ends) {
        atomicAdd(&ledger[scene.line_counts + 2u * line + u32(!was_left)], 1u);
        atomicMax(&ledger[person_word(me.person, FIRST_CROSSINGS + line)], ~now.tick);
    }
}

fn count_presence(me: Body, end: vec2u, part: Triangle) {
    if covers(part, me.position) {
        let interval = min(now.tick / scene.interval_ticks, scene.last_interval);
        let copy = (me.slot / WORKGROUP) & (scene.zone_copies - 1u);
        spend(scene.zone_intervals + SPENT_WORDS * ((copy * (scene.last_interval + 1u) + interval) * scene.zone_count + part.owner), me, end);
        stamp(scene.zone_counts + part.owner);
    }
}

// Adds this tick and this step to the record of a zone or of a cell of the maps.
// Both go into one word with one atomic, and only its rare carries into others.
fn spend(record: u32, me: Body, end: vec2u) {
    const MOST_TICKS = (1u << SPENT_TICK_BITS) - 1u;
    let amount = (units_between(me.position, end) << SPENT_TICK_BITS) + 1u;
    let before = atomicAdd(&ledger[record], amount);
    var carries = (u32((before & MOST_TICKS) == MOST_TICKS) << TICK_CARRIES) | (u32(before > ~amount) << WORD_CARRIES);
    loop {
        if carries != 0u {
            atomicAdd(&ledger[record + firstTrailingBit(carries)], 1u);
        }
        carries &= carries - 1u;
        if carries == 0u { break; }
    }
}

fn units_between(start: vec2u, end: vec2u) -> u32 {
    return u32(round(length(vec2f(bitcast<vec2i>(end - start)))));
}
