// The kinetics of those who are under way, after MobiCrowd. Weights are in m/s2.

const SEPARATION = 2.0;
const ALIGNMENT = 0.2;
const COHESION = 0.1;
const RELAXATION_S = 1.0;
const MOST_ACCELERATION = 3.0;
const SIGHT_M = 10.0;
const PERSONAL_M = 1.0;
// Shares of the speed that a link allows. With the first, no force can keep anyone from arriving.
const SLOWEST = 0.3;
const FASTEST = 1.3;

fn direction_of(offset: vec2f) -> vec2f {
    return offset / max(length(offset), 1e-3);
}

fn capped(vector: vec2f, most: f32) -> vec2f {
    return vector * min(1.0, most / max(length(vector), 1e-6));
}

// From someone at `offset`.
fn separation(offset: vec2f) -> vec2f {
    return -direction_of(offset) * max(1.0 - length(offset) / PERSONAL_M, 0.0);
}

// What a contact at `offset` adds to the binding, with a count of one if they add anything.
fn pull(offset: vec2f, hops: u32, most_hops: u32) -> vec3f {
    let counts = hops <= most_hops && dot(offset, offset) < SIGHT_M * SIGHT_M;
    return select(vec3f(), vec3f(direction_of(offset) / f32(hops), 1.0), counts);
}

fn binding(pulls: vec3f) -> vec2f {
    return pulls.xy / max(pulls.z, 1.0);
}

// Both vectors are forwards and to the left. The crowd has its effect through `freedom`, the share of the free
// speed that it leaves, so the forces fade with that: at full strength they would choke the flow out of a jam.
fn accelerated(velocity: vec2f, force: vec2f, free_m_per_s: f32, freedom: f32, tick_s: f32) -> vec2f {
    let speed = free_m_per_s * freedom;
    let acceleration = (vec2f(speed, 0.0) - velocity) / RELAXATION_S + force * vec2f(freedom * freedom, freedom);
    let next = capped(velocity + capped(acceleration, MOST_ACCELERATION) * tick_s, FASTEST * free_m_per_s);
    return vec2f(clamp(next.x, SLOWEST * speed, FASTEST * speed), next.y);
}
