// How a stand acts on a person's step: they sit, they keep to the seatway of their row, and they find their seat.

#import engine/bindings
#import engine/features/facilities/state
#import engine/features/stands/seating
#import engine/maths
#import engine/state/agent
#import engine/state/counters
#import engine/step/hooks
#import engine/step/moves
#import engine/step/questions
#import route/follow
#import site/atlas

// The speed at which people get up from their seat and sit down in it, in m/s.
const RISING_SPEED = 0.5;
// People sit down from this far along the row from their seat, in m.
const BEFORE_SEAT = 0.3;
// People leave their route for the inside of the stand when it has this much left, in m.
const AT_ENTRANCE = 0.8;
// People who have passed no gate make for their own entrance from this near to any, in m.
const NEAR_ENTRANCE = 5.0;
// People slow to this speed, in m/s, within this distance of their row, in m.
const TURNING_SPEED = 0.7;
const NEAR_OWN_ROW = 1.2;
// Whoever is pushed out of the back of their aisle turns back from up to this far, in m.
const BEHIND_AISLE = 2.0;
// What each entrance on the way, and the way through the stand, count for in the remaining distance, in m.
const ENTRANCE_SPACING = 200.0;
const THROUGH_STAND = 2000.0;

// The piece of a stand that I was in when my model decided.
var<private> deciding_in: StandPieceRecord;

fn of_spectator(me: Agent, word: u32) -> u32 {
    return atomicLoad(&state_buffer[person_word(me.person, scene.spectator_state + word)]);
}

fn set_spectator(me: Agent, word: u32, value: u32) {
    atomicStore(&state_buffer[person_word(me.person, scene.spectator_state + word)], value);
}

fn own_seat(me: Agent) -> SeatRecord {
    return read_seat_record(scene.seat_records, max(of_spectator(me, SPECTATOR_SEAT), 1u) - 1u);
}

fn own_stand(me: Agent) -> StandRecord {
    return read_stand_record(scene.stand_records, own_seat(me).stand);
}

fn entrance_of(stand: StandRecord, index: u32) -> EntranceRecord {
    return read_entrance_record(scene.entrance_records, stand.first_entrance + index % stand.entrances);
}

// Whether the stage of my journey leads to my seat.
fn seeks_seat(me: Agent) -> bool {
    if !JOURNEYS || of_spectator(me, SPECTATOR_SEAT) == 0u {
        return false;
    }
    let stage = read_stage(scene.stages, me.route);
    return stage.kind == TO_PLACE && stage.facility == own_stand(me).facility;
}

// The signed number of entrances from the one that I am nearest to, to my own.
fn entrances_to_go(me: Agent) -> i32 {
    let stand = own_stand(me);
    return steps_between(of_spectator(me, SPECTATOR_ENTRANCE), own_seat(me).entrance, stand.entrances, stand.is_bowl);
}

// How many of those I aim ahead.
fn entrances_ahead(me: Agent) -> i32 {
    return clamp(entrances_to_go(me), -i32(own_stand(me).lookahead), i32(own_stand(me).lookahead));
}

// Takes the route to an entrance a few ahead on the way to my own. My nearest entrance moves on by one in a tick at most.
fn aim_at_entrance(me: Agent) {
    let stand = own_stand(me);
    let here_below = on_first_floor(me.position);
    let last = select(of_spectator(me, SPECTATOR_ENTRANCE), own_seat(me).entrance, of_spectator(me, SPECTATOR_ROUTE) == 0u);
    let indices = (vec3u(last) + vec3u(0u, 1u, stand.entrances - 1u)) % stand.entrances;
    let distances = vec3f(
        length(between(here_below, entrance_of(stand, indices.x).outside)),
        length(between(here_below, entrance_of(stand, indices.y).outside)),
        length(between(here_below, entrance_of(stand, indices.z).outside)),
    );
    let nearest = select(indices.x, select(indices.y, indices.z, distances.z < distances.y), min(distances.y, distances.z) < distances.x);
    set_spectator(me, SPECTATOR_ENTRANCE, nearest);
    let aim = entrance_of(stand, u32(i32(nearest + stand.entrances) + entrances_ahead(me)));
    set_spectator(me, SPECTATOR_ROUTE, table_word(of_spectator(me, SPECTATOR_ROUTES) + aim.kind) + 1u);
}

// Whether I am on the floor just behind the open end of the aisle that leads to my seat.
fn is_behind_own_aisle(me: Agent) -> bool {
    let back_m = own_stand(me).open_back_m;
    let at = in_block(me.position, own_seat(me).block);
    return back_m > 0.0 && at.rib == own_seat(me).aisle && at.depth > back_m - SEAT_BACK && length(vec2f(at.off_rib, at.depth - back_m)) < BEHIND_AISLE;
}

fn sit_down(me: ptr<function, Agent>) {
    let stand = own_stand(*me);
    set_spectator(*me, SPECTATOR_IS_IN_SEAT, 1u);
    set_spectator(*me, SPECTATOR_ROUTE, 0u);
    set_spectator(*me, SPECTATOR_SAT_AT, now.tick + 1u);
    atomicAdd(&state_buffer[facility_word(stand.facility, SERVED)], 1u);
    me.route = read_stage(scene.stages, me.route).next;
    me.moves_at = max(stand.release_tick, now.tick + 1u);
    me.best = FAR;
    me.velocity = vec2f();
    face_the_front(me);
    stamp(scene.counters + PROGRESS_AT);
    if of_spectator(*me, SPECTATOR_STAYS) != 0u && read_stage(scene.stages, me.route).kind == TO_EXIT {
        stay_for_good(me);
    }
}

#extend ask_seated
fn sits_in_stand(me: Agent, answer: ptr<function, bool>) {
    *answer = now.tick < me.moves_at && of_spectator(me, SPECTATOR_IS_IN_SEAT) != 0u;
}

// Those who sit tuck their legs in, and two who meet in a row pass each other over the seats.
#extend ask_edging_past
fn passes_in_row(me: Agent, direction: vec2f, answer: ptr<function, bool>) {
    *answer = deciding_in.kind == IN_ROWS && (all(direction == vec2f()) || dot(direction, me.direction) < -0.9);
}

#extend ask_route
fn route_to_entrance(me: Agent, route: ptr<function, u32>) {
    *route = select(of_spectator(me, SPECTATOR_ROUTE) - 1u, *route, of_spectator(me, SPECTATOR_ROUTE) == 0u);
}

#extend on_locate
fn face_the_front(me: ptr<function, Agent>) {
    if is_seated(*me) {
        me.heading = -perp(in_block(me.position, own_seat(*me).block).along);
    }
}

#extend on_wish
fn slow_for_own_row(me: ptr<function, Agent>) {
    deciding_in = stand_piece_under(*me);
    if deciding_in.kind == IN_AISLE && seeks_seat(*me) {
        let to_row = own_seat(*me).row_m - in_block(me.position, own_seat(*me).block).depth;
        me.speed = select(me.speed, min(me.speed, TURNING_SPEED), abs(to_row) < NEAR_OWN_ROW);
    }
}

#extend on_decide
fn stay_in_seat(me: Agent, wish: ptr<function, Move>) {
    if is_seated(me) {
        *wish = Move(vec2f(), vec2f(), me.heading, vec2f());
    }
}

#extend on_shift
fn keep_to_seatway(me: Agent, shift: ptr<function, vec2f>) {
    let piece = stand_piece_under(me);
    if piece.kind != IN_ROWS || now.tick < me.moves_at {
        return;
    }
    let at = in_block(me.position, piece.block);
    let seatway = row_at(piece, at.depth) + max(read_stand_record(scene.stand_records, piece.stand).seatway_m / 2.0, me.radius + 0.01);
    let step = RISING_SPEED * scene.tick_s;
    *shift = from_frame(at.along, vec2f(dot(*shift, at.along), clamp(seatway - at.depth, -step, step)));
    let to_seat = between(me.position, own_seat(me).position);
    if seeks_seat(me) && is_in_row_of(me, piece, own_seat(me)) && abs(dot(to_seat, at.along)) < BEFORE_SEAT {
        *shift = limit(to_seat, step);
    }
}

#extend on_move
fn come_and_go(me: ptr<function, Agent>, start: vec2u) {
    if now.tick < me.moves_at {
        return;
    }
    set_spectator(*me, SPECTATOR_IS_IN_SEAT, 0u);
    let piece = stand_piece_under(*me);
    if piece.kind != 0u {
        stamp(scene.stands_walked + piece.stand);
    }
    if !seeks_seat(*me) {
        set_spectator(*me, SPECTATOR_ROUTE, 0u);
    } else if length(between(me.position, own_seat(*me).position)) < 0.01 {
        sit_down(me);
    } else if of_spectator(*me, SPECTATOR_ROUTE) != 0u {
        aim_at_entrance(*me);
    } else if !is_before_gates(*me) || me.remaining < NEAR_ENTRANCE {
        // Up to here the route to any entrance has let me choose among the gates.
        aim_at_entrance(*me);
        me.best = FAR;
    }
}

#extend on_course
fn find_way_in_stand(me: Agent, tick: u32, course: ptr<function, Course>) {
    if tick < me.moves_at {
        return;
    }
    let piece = stand_piece_under(me);
    let is_seeking = seeks_seat(me) && !has_own_goal(me, tick);
    if is_seeking && piece.kind != 0u && piece.stand == own_seat(me).stand {
        *course = course_in_stand(me, piece, own_seat(me));
    } else if is_seeking && piece.kind == 0u && is_behind_own_aisle(me) {
        let at = in_block(me.position, own_seat(me).block);
        *course = Course(normalize(-at.upwards - 2.0 * at.off_rib * at.along), BLOCK_LENGTH + at.depth);
    } else if piece.kind == IN_ROWS {
        let along = in_block(me.position, piece.block).along;
        course.direction = sign(dot(course.direction, along)) * along;
    } else if is_seeking && of_spectator(me, SPECTATOR_ROUTE) != 0u && course.remaining < FAR {
        let inside = between(me.position, entrance_of(own_stand(me), of_spectator(me, SPECTATOR_ENTRANCE)).inside);
        course.direction = select(course.direction, unit_or(inside, course.direction), course.remaining < AT_ENTRANCE);
        course.remaining += THROUGH_STAND + ENTRANCE_SPACING * f32(abs(entrances_to_go(me) - entrances_ahead(me)));
    } else if is_seeking {
        // A journey must not take the entrance for the seat.
        course.remaining += 1.0;
    }
}
