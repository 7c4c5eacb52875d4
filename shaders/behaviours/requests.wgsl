// Asking the host for a route. `src/engine/requests.rs` has the reasons, and answers.
// Safety: the atomic hands out each place in the queue once.

// `errands` holds the two words of the goals that are met, and the goal that I walk to.
fn join_queue(me: Body, reason: u32, point: vec2u, errands: vec3u) {
    var words = array(me.person, reason, me.position.x, me.position.y, point.x, point.y, errands.x, errands.y, errands.z);
    let first = scene.requests + 1u + REQUEST_WORDS * atomicAdd(&ledger[scene.requests], 1u);
    for (var word = 0u; word < REQUEST_WORDS; word++) {
        atomicStore(&ledger[first + word], words[word]);
    }
}
