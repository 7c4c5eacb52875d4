// What every kernel of the engine binds. `Layout`, `Now` and the upper-case constants that no WGSL
// file defines come from `src/engine/kernels.rs`. Binding 4, the grid, is declared by its users.

@group(0) @binding(0) var<uniform> scene: Layout;
@group(0) @binding(1) var<uniform> now: Now;
// The state at the start of this tick, and the buffer that the next state goes into.
@group(0) @binding(2) var<storage, read_write> bodies: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> next_bodies: array<vec4u>;
@group(0) @binding(5) var<storage, read> tables: array<vec4u>;
@group(0) @binding(6) var<storage, read> fields: array<u32>;
@group(0) @binding(7) var<storage, read_write> ledger: array<atomic<u32>>;

// Stands for "no limit", since WGSL does not promise infinities.
const FAR = 1e30;

fn table_word(index: u32) -> u32 {
    return tables[index >> 2u][index & 3u];
}
