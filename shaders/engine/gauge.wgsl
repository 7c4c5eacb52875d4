// Adds up in each cell of the maps how many people are under way and how well they get on. One thread per slot.
// Leaves: the bodies as they are.

fn heeds(me: Body, offset: vec2f, stage: u32) -> bool {
    return false;
}

fn meet(me: Body, other: Neighbour, stage: u32) {}

@compute @workgroup_size(WORKGROUP)
fn gauge(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread_index(thread);
    if slot >= sorted_slots() {
        return;
    }
    let me = load_body(slot);
    if me.space == NOWHERE || is_frozen(me) || now.tick < me.moves_at || me.remaining == FAR || is_at_stop(me) {
        return;
    }
    var speed = me.speed;
    if SURFACES {
        here = tile_under(me);
        speed = footing_under(me).speed;
    }
    let record = scene.jam_gauges + 2u * map_cell(me.position);
    atomicAdd(&ledger[record], 1u);
    atomicAdd(&ledger[record + 1u], u32(round(f32(GAUGE_SCALE) * saturate(dot(me.velocity, me.direction) / speed))));
}
