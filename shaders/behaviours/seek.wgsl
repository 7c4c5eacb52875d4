// Those whom their group waits for ask the way to it. One thread per slot.
// Leaves: the bodies as they are.

@compute @workgroup_size(WORKGROUP)
fn seek(thread: Thread) {
    if thread_index(thread) >= sorted_slots() {
        return;
    }
    let me = load_own_body(thread_index(thread));
    if has_left(me.space) || reason_for_call() == 0u || !seeks_group(me) {
        return;
    }
    let slot = slot_of(of_member(me.person, SOUGHT) - 1u, me.space);
    if slot != NOWHERE {
        join_queue(me, AWAITED, load_body(slot).position, vec3u());
    }
}
