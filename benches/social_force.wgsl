// Social force as a user would write it, with the built-in model's defaults.
override time_step = 0.01;
override reach = 1.1;
override mass = 80.0;
override relaxation_time = 0.5;
override strength = 2000.0;
override range = 0.08;
override compression = 120000.0;
override friction = 240000.0;

fn push(normal: vec2f, overlap: f32, slip: vec2f) -> vec2f {
    let depth = max(overlap, 0);
    let repulsion = select(0, strength * exp(min(overlap / range, 20)), overlap > -10 * range);
    let drag = min(friction * depth, mass / (6 * step_seconds()));
    return ((repulsion + compression * depth) * normal + drag * dot(slip, perp(normal)) * perp(normal)) / mass;
}

fn influence(me: Person, other: Other) -> vec4f {
    return vec4f(push(-other.towards, me.radius + other.radius - other.distance, other.velocity - me.velocity), 0, 0);
}

fn wall_influence(me: Person, wall: Wall) -> vec2f {
    return push(wall.normal, me.radius - wall.distance, -me.velocity);
}

fn movement(me: Person, around: Around) -> vec2f {
    let drive = (me.speed * me.route - me.velocity) / relaxation_time;
    return me.velocity + step_seconds() * (drive + around.sum.xy + around.walls);
}
