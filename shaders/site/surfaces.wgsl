// Ground that changes how people walk: flights of stairs, ramps, belts, stands, and slow, one-way or closed zones.

#import engine/maths
#import engine/state/agent
#import site/regions
#import site/tiles

struct Footing {
    // The person's free speed on this ground, in m/s.
    speed: f32,
    // The person's free speed on level ground, in m/s.
    level_speed: f32,
    // The direction of one-way ground: a unit vector that people must not move against. Zero on other ground.
    one_way: vec2f,
    // For a model that keeps a time gap: the share of the usual time gap that people keep on this ground.
    gap_share: f32,
    // The greatest flow per metre of width on this ground, as a share of that flow on level ground.
    flow_share: f32,
    // On steps, the horizontal speed as a multiple of that on the usual stairs.
    pitch_speed: f32,
    has_steps: bool,
    is_landing: bool,
    // Whether the ground carries everyone at one speed, as an escalator does.
    carries: bool,
    is_closed: bool,
    // On a belt with two files: 1 for someone who walks and keeps left, and -1 for someone who stands. Else zero.
    side: f32,
}

const LEVEL_GROUND = Footing(0.0, 0.0, vec2f(), 1.0, 1.0, 1.0, false, false, false, false, 0.0);
// The greatest flow up (x) and down (y) the usual stairs, as shares of the greatest flow on level ground. Both are
// fitted to come near the hydraulic method's ratio, 1.01 on stairs to 1.3 on the level in people per m and s, and so
// that the flow down is no less than the flow up.
const STAIR_FLOW_SHARES = vec2f(0.77, 0.8);
// A `flow_share` so high that it sets no limit. On an escalator and at its ends people use the whole width, so the fire
// codes' flow per metre of effective width does not apply.
const BRISK_FLOW_SHARE = 1e3;
// The purpose of the random number that tells whether someone walks on belts.
const FOR_WALKING_ON_BELTS = 81u;

fn footing_under(me: Agent) -> Footing {
    var footing = LEVEL_GROUND;
    footing.speed = me.speed;
    footing.level_speed = me.speed;
    var last = NOWHERE;
    for (var entry = here.surfaces; entry < here.fixtures_end; entry++) {
        let part = listed_triangle(entry);
        if covers(part, me.position) && part.owner != last {
            last = part.owner;
            let surface = read_surface_record(scene.surfaces, part.owner);
            let direction = surface.direction;
            let is_along = dot(me.direction, direction) >= 0.0;
            var share = select(surface.against, surface.along, is_along);
            var flow_share = share;
            if (surface.flags & STEPS) != 0u {
                let own = read_stair_pace(scene.stair_paces, me.agent_type);
                let follows_pitch = select(own.follows_pitch_down, own.follows_pitch_up, is_along);
                share = select(own.down, own.up, is_along) * select(1.0, surface.pitch_speed, follows_pitch);
                // People who are slower on stairs than most still stay the usual number of treads behind the next
                // person, so their time gap is longer.
                let haste = min(share / (select(STAIR_SHARES.y, STAIR_SHARES.x, is_along) * surface.pitch_speed), 1.0);
                footing.gap_share = select(GAP_SHARES.y, GAP_SHARES.x, is_along) / (surface.pitch_flow * haste);
                footing.has_steps = true;
                footing.pitch_speed = surface.pitch_speed;
                flow_share = select(STAIR_FLOW_SHARES.y, STAIR_FLOW_SHARES.x, is_along) * surface.pitch_flow;
            }
            footing.speed *= share;
            footing.flow_share *= flow_share;
            if (surface.flags & BELT) != 0u {
                footing.speed = surface.along;
                footing.carries = true;
                if BELT_WALKERS {
                    let walks = personal_share(me.person, FOR_WALKING_ON_BELTS) < surface.walking_share;
                    footing.speed += select(0.0, surface.against * me.speed, walks);
                    footing.side = select(0.0, select(-1.0, 1.0, walks), (surface.flags & TWO_FILES) != 0u);
                }
            }
            if STANDS {
                let gain = select(1.0, surface.pitch_flow, (surface.flags & PASSAGE) != 0u);
                footing.flow_share *= gain;
                footing.gap_share /= gain;
                footing.flow_share = select(footing.flow_share, BRISK_FLOW_SHARE, (surface.flags & SEATWAY) != 0u);
            }
            if (surface.flags & BELT) != 0u || ((surface.flags & BRISK) != 0u && dot(me.direction, direction) > -0.5) {
                footing.gap_share = GAP_SHARES.z;
                footing.flow_share = BRISK_FLOW_SHARE;
                footing.has_steps = false;
            }
            footing.is_landing |= (surface.flags & LANDING) != 0u;
            footing.is_closed |= (surface.flags & (CLOSED | STEPS | BELT)) == CLOSED;
            footing.one_way = select(footing.one_way, direction, (surface.flags & ONE_WAY) != 0u);
        }
    }
    return footing;
}
