// Adds up in each cell of the maps how many people are under way, how well they get on, and how many are coming.
// One thread per slot.
// Leaves: the bodies as they are.

// The length of a stride that is foreseen, in m. It shrinks for someone who is held to under this share of their speed,
// or a whole queue would be expected behind its door.
const STRIDE = 0.75;
const HELD_UP = 0.4;

fn heeds(me: Body, offset: vec2f, stage: u32) -> bool {
    return false;
}

fn meet(me: Body, other: Neighbour, stage: u32) {}

fn is_under_way(me: Body) -> bool {
    return !is_absent(me.space) && now.tick >= me.moves_at && me.remaining < FAR && !is_at_stop(me) && !is_on_errands(me, now.tick);
}

@compute @workgroup_size(WORKGROUP)
fn gauge(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= sorted_slots() {
        return;
    }
    let me = load_own_body(slot);
    if is_frozen() || !is_under_way(me) {
        return;
    }
    var speed = me.speed;
    if SURFACES {
        here = tile_under(me);
        speed = footing_under(me).speed;
    }
    let record = scene.jam_gauges + GAUGE_WORDS * map_cell(me.position);
    atomicAdd(&ledger[record], 1u);
    atomicAdd(&ledger[record + 1u], u32(round(f32(GAUGE_SCALE) * saturate(dot(me.velocity, me.direction) / speed))));
}

// Walks each person's route ahead of them, and counts each stride where it ends.
@compute @workgroup_size(WORKGROUP)
fn foresee(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= sorted_slots() {
        return;
    }
    var me = load_own_body(slot);
    if !is_under_way(me) || reason_for_call() == 0u {
        return;
    }
    let stride = STRIDE * saturate(dot(me.velocity, me.direction) / (HELD_UP * me.speed));
    for (var taken = 0u; taken < STRIDES; taken++) {
        here = tile_under(me);
        let course = follow(me);
        if course.remaining == FAR || course.remaining < STRIDE {
            break;
        }
        atomicAdd(&ledger[scene.jam_gauges + GAUGE_WORDS * map_cell(me.position) + 2u], 1u);
        let end = shifted(me.position, stride * course.direction);
        me.position = select(end, through_portals(me.position, end), STAIRS);
    }
}
