// Ground that changes how people walk: flights, ramps, escalators, and zones that are slow or one-way.

struct Footing {
    // Their free speed there, in m/s.
    speed: f32,
    // A unit vector that they must not move against, or zero.
    one_way: vec2f,
    // For a model that keeps a time gap: the share of it that they keep there.
    gap_share: f32,
    // Whether it sets the speed for all.
    carries: bool,
}

fn footing_under(me: Body) -> Footing {
    var footing = Footing(me.speed, vec2f(), 1.0, false);
    var last = NOWHERE;
    for (var entry = here.surfaces; entry < here.fittings_end; entry++) {
        let part = load_triangle(table_word(entry));
        if covers(part, me.position) && part.owner != last {
            last = part.owner;
            // Its direction, the shares of the speed along and against it, and its kind.
            let surface = table_record(scene.surfaces + part.owner);
            let direction = unpack2x16snorm(surface.x);
            var shares = bitcast<vec2f>(surface.yz);
            if (surface.w & STEPS) != 0u {
                shares = bitcast<vec2f>(table_record(scene.stair_shares + me.role).xy);
                footing.gap_share = select(GAP_SHARES.y, GAP_SHARES.x, dot(me.direction, direction) >= 0.0);
            }
            footing.speed *= select(shares.y, shares.x, dot(me.direction, direction) >= 0.0);
            if (surface.w & BELT) != 0u {
                footing.speed = shares.x;
                footing.gap_share = GAP_SHARES.z;
                footing.carries = true;
            }
            footing.one_way = select(footing.one_way, direction, (surface.w & ONE_WAY) != 0u);
        }
    }
    return footing;
}
