// What every kernel of the engine binds. `src/engine/kernels.rs` adds `Pack`, `Layout`, `Now` and the
// upper-case constants that no WGSL file defines. Bindings 3 and 4, the next bodies and the cell counts,
// are declared by their users. It also declares `scene`, the layout of a replica, and
//     fn enter_replica(replica: u32)
// which a thread calls before it reads `scene`. For a lone run that is a uniform at binding 8, and the call does nothing.

@group(0) @binding(0) var<uniform> pack: Pack;
@group(0) @binding(1) var<uniform> now: Now;
// The state at the start of this tick.
@group(0) @binding(2) var bodies: Quads;
@group(0) @binding(5) var tables: Quads;
// The first slot of each entry of the neighbour grid.
@group(0) @binding(6) var cell_starts: Quads;
@group(0) @binding(7) var<storage, read_write> ledger: array<atomic<u32>>;

// Stands for "no limit", since WGSL does not promise infinities.
const FAR = 1e30;

fn table_record(index: u32) -> vec4u {
    return fetch(tables, select(0u, scene.tables, PACKED) + index);
}

fn table_word(index: u32) -> u32 {
    return table_record(index / 4u)[index % 4u];
}
