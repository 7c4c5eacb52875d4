// What the step and the features ask about a person or a lift, without knowing which feature answers.
// Each `ask_` function is a hook, as in `hooks.wgsl`, whose extensions change the usual answer.

#import engine/state/agent

fn ask_route(me: Agent, route: ptr<function, u32>) {}
fn ask_way(me: Agent, way: ptr<function, u32>) {}
fn ask_party(me: Agent, party: ptr<function, Party>) {}
fn ask_own_goal(me: Agent, tick: u32, answer: ptr<function, bool>) {}
fn ask_at_stop(me: Agent, answer: ptr<function, bool>) {}
fn ask_resting(me: Agent, answer: ptr<function, bool>) {}
fn ask_turn(me: Agent, exit: u32, answer: ptr<function, bool>) {}
fn ask_aboard(cabin: u32, riders: ptr<function, u32>) {}
fn ask_shared_calls(cabin: u32, answer: ptr<function, bool>) {}
fn ask_pace(me: Agent, share: ptr<function, f32>) {}
fn ask_haze(me: Agent, way: vec2f, share: ptr<function, f32>) {}
fn ask_carried(me: Agent, answer: ptr<function, bool>) {}
fn ask_fallen(me: Agent, answer: ptr<function, bool>) {}
fn ask_seated(me: Agent, answer: ptr<function, bool>) {}
fn ask_edging_past(me: Agent, direction: vec2f, answer: ptr<function, bool>) {}
fn ask_aboard_train(person: u32, answer: ptr<function, bool>) {}
fn ask_before_gates(me: Agent, answer: ptr<function, bool>) {}

// The number of the route field that I follow.
fn route_of(me: Agent) -> u32 {
    var route = me.route;
    ask_route(me, &route);
    return route;
}

// The way out of my area that I have chosen, or NOWHERE if I follow my route's own field.
fn way_of(me: Agent) -> u32 {
    var way = NOWHERE;
    ask_way(me, &way);
    return way;
}

// People who walk together. Their numbers are consecutive.
struct Party {
    first: u32,
    size: u32,
}

// My group, as a range of people's numbers. For someone who walks alone, the range holds only them.
fn party_of(me: Agent) -> Party {
    var party = Party(me.person, 1u);
    ask_party(me, &party);
    return party;
}

fn is_in(party: Party, person: u32) -> bool {
    return person - party.first < party.size;
}

// Whether I am bound for something other than my route's goal at `tick`, and so take no exit.
fn has_own_goal(me: Agent, tick: u32) -> bool {
    var answer = false;
    ask_own_goal(me, tick, &answer);
    return answer;
}

// Whether I stand in a queue, or wait in a place.
fn is_at_stop(me: Agent) -> bool {
    var answer = false;
    ask_at_stop(me, &answer);
    return answer;
}

// Whether I stand by choice, so that standing in a dense crowd is no jam.
fn is_resting(me: Agent) -> bool {
    var answer = false;
    ask_resting(me, &answer);
    return answer;
}

// Whether an exit would let me through now.
fn is_my_turn(me: Agent, exit: u32) -> bool {
    var answer = true;
    ask_turn(me, exit, &answer);
    return answer;
}

// How many have stepped into a lift that is taking people at this cabin or is about to. NOWHERE if the lift is away.
fn riders_boarded(cabin: u32) -> u32 {
    var riders = NOWHERE;
    ask_aboard(cabin, &riders);
    return riders;
}

// Whether a call at this cabin may bring another lift of its bank instead.
fn shares_calls(cabin: u32) -> bool {
    var answer = false;
    ask_shared_calls(cabin, &answer);
    return answer;
}

// The share of my speed that smoke leaves me.
fn pace_share(me: Agent) -> f32 {
    var share = 1.0;
    ask_pace(me, &share);
    return share;
}

// Whether smoke hides a sign at the end of `way`, which is a vector from me in m.
fn is_lost_in_smoke(me: Agent, way: vec2f) -> bool {
    var share = 0.0;
    ask_haze(me, way, &share);
    return share > 1.0;
}

// Whether helpers are moving me.
fn is_carried(me: Agent) -> bool {
    var answer = false;
    ask_carried(me, &answer);
    return answer;
}

// Whether a fire has made me fall.
fn has_fallen(me: Agent) -> bool {
    var answer = false;
    ask_fallen(me, &answer);
    return answer;
}

// Whether I sit in a seat of a stand.
fn is_seated(me: Agent) -> bool {
    var answer = false;
    ask_seated(me, &answer);
    return answer;
}

// Whether I edge past someone in my row of seats who goes in `direction`, and so need not avoid them.
fn edges_past(me: Agent, direction: vec2f) -> bool {
    var answer = false;
    ask_edging_past(me, direction, &answer);
    return answer;
}

// Whether someone is still in the train that brings them, and so may not enter yet.
fn is_aboard_train(person: u32) -> bool {
    var answer = false;
    ask_aboard_train(person, &answer);
    return answer;
}

// Whether the site has a gate line, and I have yet to pass one.
fn is_before_gates(me: Agent) -> bool {
    var answer = false;
    ask_before_gates(me, &answer);
    return answer;
}
