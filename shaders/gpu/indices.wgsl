// The index of a thread in a dispatch that may be folded into rows of workgroups.
fn thread_index(thread: vec3u) -> u32 {
    return thread.y * (GROUPS_PER_ROW * WORKGROUP) + thread.x;
}

// A texture that serves as an array of four-word records. Host twin: `gpu::Quads`.
alias Quads = texture_storage_2d<rgba32uint, read>;

fn texel(record: u32) -> vec2u {
    return vec2u(record % QUADS_PER_ROW, record / QUADS_PER_ROW);
}
