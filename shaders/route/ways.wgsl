// Reads the fields of the ways out of a person's area. `src/route/ways/` solves them.

#import engine/bindings
#import engine/state/agent
#import engine/step/questions
#import route/follow
#import site/tiles

// The most successors that are tried in turn for someone who has passed the opening of their way.
const MOST_SUCCESSORS = 2u;

// The way that the last call of `follow_way` found me on, or NOWHERE for my route's own field.
var<private> way_followed = 0xffffffffu;
// Whether that way leads to something other than a lift.
var<private> is_bound_past_lifts: bool;
// The lift's cabin that it leads to, or NOWHERE.
var<private> cabin_chosen = 0xffffffffu;

fn load_way(way: u32) -> Way {
    return read_way(scene.ways, select(way, 0u, way == NOWHERE));
}

// The start and the end of the entries that `here` lists for my route.
fn entries_here(me: Agent) -> vec2u {
    let word = scene.way_lists + route_of(me) * scene.tile_count + here.index;
    return vec2u(table_word(word), table_word(word + 1u));
}

fn way_of_entry(entry: u32) -> u32 {
    return table_word(scene.way_entries + entry);
}

// The word at which an entry's nodes start.
fn block_of_entry(entry: u32) -> u32 {
    return 4u * scene.way_blocks + entry * BLOCK_WORDS;
}

// My course by the way `chosen`, or by its successor once I am past its opening. With NOWHERE, or where neither reaches,
// it is the course by my route's own field.
fn follow_way(me: Agent, chosen: u32) -> Course {
    let tile = here;
    let reader = off_portal(me);
    let route = route_record(me);
    let entries = entries_here(me);
    var course: Course;
    way_followed = chosen;
    for (var tried = 0u; ; tried++) {
        var entry = select(entries.x, entries.y, way_followed == NOWHERE);
        while entry < entries.y && way_of_entry(entry) != way_followed {
            entry++;
        }
        let way = load_way(way_followed);
        let is_listed = entry < entries.y;
        let block = select(route.field + here.index * NODES_PER_TILE, block_of_entry(entry), is_listed);
        course = blend_nodes(reader, block, select(route.grain_m, way.grain_m, is_listed));
        let is_on_way = is_listed && course.remaining < FAR;
        course.remaining += select(0.0, way.offset_m, is_on_way);
        is_bound_past_lifts = is_on_way && way.lift_load == 0u;
        cabin_chosen = select(NOWHERE, way.cabin, is_on_way);
        if is_on_way || way_followed == NOWHERE { break; }
        way_followed = select(NOWHERE, way.successor, tried < MOST_SUCCESSORS);
    }
    here = tile;
    return from_my_position(me, reader, course);
}
