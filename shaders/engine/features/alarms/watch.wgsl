// Triggers the alarms whose floors and zones were all empty in this tick, after someone had been in any of them.
// One thread for each alarm of each replica.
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
    var latest = 0u;
    for (var index = 0u; index < rules.watched_count; index++) {
        let stamps = select(scene.zones_occupied, scene.floors_occupied, index < rules.watched_floors);
        latest = max(latest, atomicLoad(&state_buffer[stamps + table_word(rules.watched + index)]));
    }
    if latest != 0u && latest <= now.tick && atomicLoad(&state_buffer[scene.alarms_cleared + alarm]) == 0u {
        atomicStore(&state_buffer[scene.alarms_cleared + alarm], now.tick + 1u);
        stamp(scene.counters + PROGRESS_AT);
    }
}
