// Triggers the alarms whose floors and zones were all empty in this tick. One thread for each alarm of each replica.
// Safety: a thread writes only its own alarm's word.

#import engine/bindings
#import engine/state/counters
#import gpu/indices

@compute @workgroup_size(WORKGROUP)
fn watch_for_clearing(thread: Thread) {
    let alarm = thread_index(thread) / batch.replicas;
    enter_replica(thread_index(thread) % batch.replicas);
    if alarm >= scene.alarm_count || is_frozen() {
        return;
    }
    let rules = read_alarm_rules(scene.alarm_rules, alarm);
    var is_clear = rules.watched_count > 0u && atomicLoad(&state_buffer[scene.alarms_cleared + alarm]) == 0u;
    for (var index = 0u; index < rules.watched_count && is_clear; index++) {
        let stamps = select(scene.zones_visited, scene.floors_occupied, index < rules.watched_floors);
        is_clear = atomicLoad(&state_buffer[stamps + table_word(rules.watched + index)]) <= now.tick;
    }
    if is_clear {
        atomicStore(&state_buffer[scene.alarms_cleared + alarm], now.tick + 1u);
        stamp(scene.counters + PROGRESS_AT);
    }
}
