// Finds the tile under a person. Host twin: `site::tiles::Tiles`.

struct Tile {
    index: u32,
    level: u32,
    // Three lists, back to back, as word offsets into the tables. Walls come nearest first.
    walls: u32,
    exits: u32,
    measures: u32,
    end: u32,
    // Three more, which are empty unless the scene is FITTED with such things.
    portals: u32,
    gates: u32,
    surfaces: u32,
    fittings_end: u32,
    // The record of the nearest portal that the person stands in front of, or zero.
    threshold: u32,
    // Where the walls end. With a doorway open they are another list, which the exits do not follow.
    walls_end: u32,
    has_doorway: bool,
}

// The tile under this thread's person. Everything that asks about walls uses its lists.
var<private> here: Tile;

// Lattice units along the finest cell: 0.1 m.
const STEP_UNITS = 10000u;

fn tile_at(position: vec2u, space: u32) -> Tile {
    // A layer's record holds where its directory starts, and its size in blocks. The first layer is the site, and each
    // of the others is one tile that lies beyond a doorway.
    let layer = table_record(scene.layers + (space & (AWAY - 1u)));
    let smallest = position / (8u * STEP_UNITS);
    let block = min(smallest >> vec2u(5u), layer.yz - 1u);
    let within = smallest & vec2u(31u);
    var entry = table_word(layer.x + block.y * layer.y + block.x);
    if (entry & 7u) == DIVIDED {
        entry = table_word(layer.x + (entry >> 3u) + within.y * 32u + within.x);
    }
    let lists = table_record(scene.tiles + (entry >> 3u));
    var more = vec4u();
    if FITTED {
        more = table_record(scene.tile_fittings + (entry >> 3u));
    }
    return Tile(entry >> 3u, entry & 7u, lists.x, lists.y, lists.z, lists.w, more.x, more.y, more.z, more.w, 0u, lists.y, false);
}

fn tile_under(me: Body) -> Tile {
    var tile = tile_at(me.position, me.space);
    if STAIRS {
        tile.threshold = find_threshold(tile, me.position);
    }
    return tile;
}
