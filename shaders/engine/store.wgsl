// Writes the next state. A kernel that does so writes every slot that is in use.

@group(0) @binding(3) var next_bodies: texture_storage_2d<rgba32uint, write>;

fn store_next(slot: u32, me: Body) {
    textureStore(next_bodies, plane(MOTION, slot), vec4u(me.position, bitcast<vec2u>(me.velocity)));
    textureStore(next_bodies, plane(IDENTITY, slot), vec4u(me.person, me.space, bitcast<u32>(me.radius), bitcast<u32>(me.clearance)));
    textureStore(next_bodies, plane(INTENT, slot), bitcast<vec4u>(vec4f(me.direction, me.remaining, me.speed)));
    textureStore(next_bodies, plane(MIND, slot), bitcast<vec4u>(vec4f(me.heading, me.memory, me.exit_distance)));
    textureStore(next_bodies, plane(JOURNEY, slot), vec4u(me.route | (me.profile << 16u), me.moves_at, bitcast<u32>(me.best), me.walked));
}
