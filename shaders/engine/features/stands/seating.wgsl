// Where someone is in a stand, and which way their seat lies from there. The way depends only on their position, so
// whoever is jostled off it finds back. `src/engine/features/stands/tables.rs` writes the tables.

#import engine/maths
#import engine/state/agent
#import route/follow
#import site/regions
#import site/tiles

// People turn into their row when they are this near to its middle, in m.
const AT_OWN_ROW = 0.25;
// People turn from a gangway into their aisle when they are this far inside its width, in m.
const INSIDE_AISLE = 0.25;
// How far people aim towards the middle of an aisle or a gangway for each metre that they are off it.
const CENTRING = 0.3;
// What a block on the way to a seat counts for in the remaining distance, in m. It is more than any block is long.
const BLOCK_LENGTH = 120.0;

fn stand_piece_under(me: Agent) -> StandPieceRecord {
    var found = StandPieceRecord();
    for (var entry = here.surfaces; entry < here.fixtures_end; entry++) {
        let part = listed_triangle(entry);
        if part.owner >= scene.first_stand_surface && covers(part, me.position) {
            found = read_stand_piece_record(scene.stand_pieces, part.owner - scene.first_stand_surface);
        }
    }
    return found;
}

// A point as seen from one block.
struct InBlock {
    // The direction of the block's rows. The way up is on its left.
    along: vec2f,
    // The point's depth from the front of the stand, in m.
    depth: f32,
    // The nearer of the block's two ribs, how far along the rows the point lies from it in m, and half its aisle's width.
    rib: u32,
    off_rib: f32,
    half_aisle: f32,
    // The way up that rib.
    upwards: vec2f,
}

fn in_block(point: vec2u, block: u32) -> InBlock {
    let first = read_rib_record(scene.rib_records, block);
    let second = read_rib_record(scene.rib_records, block + 1u);
    let along = normalize(between(first.front, second.front));
    let depth = cross2(along, between(first.front, point));
    let offsets = vec2f(dot(along, between(first.front, point) - depth * first.mitre), dot(along, between(second.front, point) - depth * second.mitre));
    // A rib without an aisle is of no use to anyone.
    let is_second = first.half_aisle_m == 0.0 || (-offsets.y < offsets.x && second.half_aisle_m > 0.0);
    return InBlock(
        along, depth, block + u32(is_second), select(offsets.x, offsets.y, is_second),
        select(first.half_aisle_m, second.half_aisle_m, is_second), normalize(select(first.mitre, second.mitre, is_second)),
    );
}

// The depth at which the row begins that lies at `depth` in a piece of rows, in m.
fn row_at(piece: StandPieceRecord, depth: f32) -> f32 {
    let row_depth = read_stand_record(scene.stand_records, piece.stand).row_depth_m;
    return piece.front_m + row_depth * max(floor((depth - piece.front_m) / row_depth), 0.0);
}

// The signed number of steps from one of `count` things to another, which is the shorter way round if they form a ring.
fn steps_between(start: u32, end: u32, count: u32, is_ring: bool) -> i32 {
    let steps = i32(end) - i32(start);
    return steps - select(0, sign(steps) * i32(count), is_ring && 2 * abs(steps) > i32(count));
}

fn is_in_row_of(me: Agent, piece: StandPieceRecord, seat: SeatRecord) -> bool {
    let row = row_at(piece, in_block(me.position, piece.block).depth);
    return piece.kind == IN_ROWS && piece.block == seat.block && abs(row - seat.row_m) < SEAT_BACK;
}

// My course to a seat from a piece of its stand: along the gangway of the entrances, up or down its aisle, and along its row.
fn course_in_stand(me: Agent, piece: StandPieceRecord, seat: SeatRecord) -> Course {
    let stand = read_stand_record(scene.stand_records, seat.stand);
    let at = in_block(me.position, piece.block);
    let blocks_off = steps_between(at.rib, seat.aisle, stand.blocks, stand.is_bowl);
    let to_seat = between(me.position, seat.position);
    let row_along = in_block(me.position, seat.block).along;
    let to_row = seat.row_m + (stand.row_depth_m - SEAT_BACK) / 2.0 - in_block(me.position, seat.block).depth;
    let to_hub = (stand.hub_m.x + stand.hub_m.y) / 2.0 - at.depth;
    let is_at_aisle = piece.kind == IN_AISLE || abs(at.off_rib) < at.half_aisle - INSIDE_AISLE;
    var way = -sign(at.off_rib) * at.along;
    if piece.kind == IN_ROWS {
        way = select(way, sign(dot(to_seat, at.along)) * at.along, is_in_row_of(me, piece, seat));
    } else if blocks_off == 0 && is_at_aisle {
        let climbing = sign(to_row) * at.upwards - CENTRING * at.off_rib * at.along;
        way = select(climbing, select(-0.5, 0.5, seat.aisle == seat.block) * row_along + to_row * perp(row_along), abs(to_row) < AT_OWN_ROW);
    } else if blocks_off != 0 && at.depth > stand.hub_m.x + INSIDE_AISLE && at.depth < stand.hub_m.y - INSIDE_AISLE {
        way = f32(sign(blocks_off)) * at.along + CENTRING * to_hub * perp(at.along);
    } else if blocks_off != 0 && piece.kind == ON_GANGWAY && abs(to_hub) < stand.hub_m.y - stand.hub_m.x {
        way = f32(sign(blocks_off)) * at.along + to_hub * perp(at.along);
    } else if is_at_aisle {
        way = sign(to_hub) * at.upwards - CENTRING * at.off_rib * at.along;
    }
    let across_blocks = BLOCK_LENGTH * f32(abs(blocks_off)) - f32(sign(blocks_off)) * at.off_rib;
    let in_own_block = select(abs(at.off_rib) + BLOCK_LENGTH / 2.0, abs(dot(to_seat, row_along)), is_in_row_of(me, piece, seat));
    return Course(unit_or(way, at.upwards), 1.0 + abs(to_row) + select(across_blocks + BLOCK_LENGTH / 2.0, in_own_block, blocks_off == 0 || piece.kind == IN_ROWS));
}
