// People set off their pre-movement time after the first alarm that they can hear. Until it is known when that sounds,
// their `moves_at` is LAST_TICK.

#import engine/bindings
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/questions
#import site/atlas

// The tick at which an alarm sounds, as far as that is known, or LAST_TICK.
fn sounds_at(alarm: u32) -> u32 {
    let rules = read_alarm_rules(scene.alarm_rules, alarm);
    let cleared = atomicLoad(&state_buffer[scene.alarms_cleared + alarm]);
    return min(min(rules.latest, select(cleared, LAST_TICK, cleared == 0u)) + rules.lag, LAST_TICK);
}

fn hearing_word(me: Agent, word: u32) -> u32 {
    return person_word(me.person, scene.hearing_state + word);
}

#extend on_locate
fn wait_for_alarm(me: ptr<function, Agent>) {
    let list = atomicLoad(&state_buffer[hearing_word(*me, HEARING_ALARMS)]);
    if list == 0u {
        return;
    }
    var first = LAST_TICK;
    for (var index = 1u; index <= table_word(list); index++) {
        first = min(first, sounds_at(table_word(list + index)));
    }
    let needs_none = me.moves_at == NEVER || is_carried(*me);
    if !needs_none {
        let entered = atomicLoad(&state_buffer[person_word(me.person, ENTERED_AT)]) - 1u;
        me.moves_at = min(max(first, entered) + atomicLoad(&state_buffer[hearing_word(*me, HEARING_PRE_MOVEMENT)]), LAST_TICK);
    }
    if needs_none || first <= now.tick {
        atomicStore(&state_buffer[hearing_word(*me, HEARING_ALARMS)], 0u);
    }
}

#extend on_move
fn note_floor_occupied(me: ptr<function, Agent>, start: vec2u) {
    if me.moves_at != NEVER {
        stamp(scene.floors_occupied + floor_of(me.position));
    }
}

#extend on_zone
fn note_zone_occupied(me: Agent, zone: u32) {
    if me.moves_at != NEVER {
        stamp(scene.zones_occupied + zone);
    }
}
