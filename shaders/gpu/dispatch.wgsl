// The index of a thread in a dispatch that may be folded into rows of workgroups.
fn thread_index(thread: vec3u) -> u32 {
    return thread.y * (GROUPS_PER_ROW * WORKGROUP) + thread.x;
}
