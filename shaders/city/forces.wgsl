// The forces on people who are travelling, after the MobiCrowd model. The forces' weights are in m/s2.

const SEPARATION = 2.0;
const ALIGNMENT = 0.2;
const COHESION = 0.1;
// The relaxation time with which a velocity approaches the speed that the link allows, in s.
const RELAXATION_S = 1.0;
// The greatest acceleration, in m/s2.
const MOST_ACCELERATION = 3.0;
// Contacts on foot pull on each other within this distance, and cohesion is strongest from it on, in m.
const SIGHT_M = 10.0;
// People push each other away within this distance, in m.
const PERSONAL_M = 1.0;
// The lowest forward speed, as a share of the speed that the link allows. So no force can keep anyone from arriving.
const SLOWEST = 0.3;
// The highest forward speed, as a share of the speed that the link allows.
const FASTEST = 1.3;

fn direction_of(offset: vec2f) -> vec2f {
    return offset / max(length(offset), 1e-3);
}

fn capped(vector: vec2f, most: f32) -> vec2f {
    return vector * min(1.0, most / max(length(vector), 1e-6));
}

// The push away from a person at `offset`, with a strength from 0 to 1.
fn separation(offset: vec2f) -> vec2f {
    return -direction_of(offset) * max(1.0 - length(offset) / PERSONAL_M, 0.0);
}

// Returns in `xy` the pull towards a contact who is `offset` metres away, and in `z` a count of 1. All are 0 for a
// contact who is out of sight or too many friendships away.
fn pull(offset: vec2f, hops: u32, most_hops: u32, sight_m: f32) -> vec3f {
    let counts = hops <= most_hops && dot(offset, offset) < sight_m * sight_m;
    return select(vec3f(), vec3f(direction_of(offset) / f32(hops), 1.0), counts);
}

fn binding(pulls: vec3f) -> vec2f {
    return pulls.xy / max(pulls.z, 1.0);
}

// The velocity after one tick. `velocity` and `force` have their components forwards and to the left. `freedom` is the
// share of the free speed that the crowd allows. The forces fade with `freedom`, since at full strength they would
// choke the flow out of a jam.
fn accelerated(velocity: vec2f, force: vec2f, free_m_per_s: f32, freedom: f32, tick_s: f32) -> vec2f {
    let speed = free_m_per_s * freedom;
    let acceleration = (vec2f(speed, 0.0) - velocity) / RELAXATION_S + force * vec2f(freedom * freedom, freedom);
    let next = capped(velocity + capped(acceleration, MOST_ACCELERATION) * tick_s, FASTEST * free_m_per_s);
    return vec2f(clamp(next.x, SLOWEST * speed, FASTEST * speed), next.y);
}
