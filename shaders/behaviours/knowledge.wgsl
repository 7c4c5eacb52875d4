// What someone who must learn of exits has decided. `look.wgsl` makes those decisions.

fn knowledge_word(me: Body, word: u32) -> u32 {
    return person_word(me.person, scene.knowledge_state + word);
}

fn of_knowledge(me: Body, word: u32) -> u32 {
    return atomicLoad(&ledger[knowledge_word(me, word)]);
}

// Whether I know of no exit that I can reach.
fn is_lost(me: Body) -> bool {
    return load_role(me.role).knowledge != 0u && of_knowledge(me, CHOSEN_ROUTE) == 0u;
}

fn way_of_lost(me: Body) -> vec2f {
    return unit_or(unpack2x16snorm(of_knowledge(me, SEARCHING_WAY)), vec2f());
}

// Someone who is lost keeps the route to all their exits, so that they leave by any that they stumble on.
fn known_route(me: Body) -> u32 {
    let chosen = of_knowledge(me, CHOSEN_ROUTE);
    return select(chosen - 1u, me.route, chosen == 0u);
}
