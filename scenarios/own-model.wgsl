// People stand about until a neighbour's alarm reaches them, and then make for the exit. state.x is 1 once alarmed.
override reach = 3.0;      // m: how far anyone looks
override hearing = 0.5;    // the chance per second of taking the alarm from one neighbour

// One in a hundred has seen the fire.
fn first_state(me: Person) -> vec4f {
    return vec4f(f32(lifelong_random(0) < 0.01), 0, 0, 0);
}

// Added up over the neighbours: a push away from each in xy, and the alarmed in z.
fn influence(me: Person, other: Other) -> vec4f {
    let gap = other.distance - me.radius - other.radius;
    return vec4f(-0.8 * exp(-gap / 0.15) * other.towards, other.state.x, 0);
}

fn next_state(me: Person, around: Around) -> vec4f {
    let hears = random(0) < (0.02 + hearing * around.sum.z) * step_seconds();
    return vec4f(max(me.state.x, f32(hears)), 0, 0, 0);
}

// The velocity for this step. It eases towards the wanted one within half a second.
fn movement(me: Person, around: Around) -> vec2f {
    let wanted = me.state.x * me.speed * me.route + around.sum.xy;
    return mix(me.velocity, wanted, step_seconds() / 0.5);
}
