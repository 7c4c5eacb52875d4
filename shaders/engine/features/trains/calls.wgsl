// Runs the calls of each train: opens its doors, lets people off, lets as many on as it has room for, and closes them.
// One thread for each train of each replica.
// Needs:  `update_facilities` has counted this tick's boarders, and given the next grants.
// Safety: a thread writes only its own train's words, the grants of its doors, and the words of those who are in it.

#import engine/bindings
#import engine/features/facilities/state
#import engine/features/trains/state
#import engine/state/counters
#import gpu/indices

// Someone who may alight is seen on the platform within this many ticks, unless their way is blocked.
const TICKS_TO_STEP_OFF = 2.0;

var<private> train: TrainRecord;
// The index of the train's present or next call.
var<private> call: u32;

fn call_word(index: u32, word: u32) -> u32 {
    return scene.call_states + (train.first_call + index) * CALL_STATE_WORDS + word;
}

fn of_call(word: u32) -> u32 {
    return atomicLoad(&state_buffer[call_word(call, word)]);
}

fn set_door(door: u32, word: u32, value: u32) {
    atomicStore(&state_buffer[train_door_word(train, door, word)], value);
}

fn door_record(door: u32) -> TrainDoor {
    return read_train_door(scene.train_doors, train.first_door + door);
}

// Lets the next person off at a door when it is their turn. Returns how many have yet to alight there.
fn let_off(door: u32, open_ticks: f32) -> u32 {
    let record = door_record(door);
    let alighted = of_train_door(train, door, TRAIN_DOOR_ALIGHTED);
    let left = table_word(record.ends + call) - alighted;
    if left == 0u {
        return 0u;
    }
    let person = table_word(record.people + alighted);
    let free_after = bitcast<f32>(of_train_door(train, door, TRAIN_DOOR_FREE_AFTER));
    if atomicLoad(&state_buffer[person_word(person, ENTERED_AT)]) != 0u {
        set_door(door, TRAIN_DOOR_ALIGHTED, alighted + 1u);
        set_door(door, TRAIN_DOOR_FREE_AFTER, bitcast<u32>(max(free_after, open_ticks - TICKS_TO_STEP_OFF) + train.alighting_ticks));
        atomicAdd(&state_buffer[call_word(call, CALL_ALIGHTED)], 1u);
        stamp(scene.counters + PROGRESS_AT);
        return left - 1u;
    }
    if open_ticks >= free_after {
        atomicStore(&state_buffer[passenger_word(person, PASSENGER_IS_ABOARD)], 0u);
    }
    return left;
}

// Adds those who have boarded at a door since the last tick to the call.
fn count_boarders(door: u32) {
    let count = state_of(door_record(door).facility, SERVED);
    let before = atomicExchange(&state_buffer[train_door_word(train, door, TRAIN_DOOR_BOARDED)], count);
    atomicAdd(&state_buffer[call_word(call, CALL_BOARDED)], count - min(before, count));
}

// Opens the doors if the train is due, and the one before it is well clear.
fn arrive_if_due() {
    let planned = read_train_call(scene.train_calls, train.first_call + call);
    let last_closed = select(atomicLoad(&state_buffer[call_word(max(call, 1u) - 1u, CALL_CLOSED_AT)]), 0u, call == 0u);
    if now.tick >= max(planned.tick, last_closed + planned.least_gap) {
        atomicStore(&state_buffer[call_word(call, CALL_OPENED_AT)], now.tick + 1u);
        for (var door = 0u; door < train.doors; door++) {
            set_door(door, TRAIN_DOOR_FREE_AFTER, 0u);
        }
    }
}

// Runs an open train for a tick, and returns how many more may board it.
fn dwell(index: u32, open_ticks: u32) -> u32 {
    var yet_to_alight = 0u;
    for (var door = 0u; door < train.doors; door++) {
        count_boarders(door);
        yet_to_alight += let_off(door, f32(open_ticks));
    }
    if open_ticks >= train.dwell_ticks && yet_to_alight == 0u {
        atomicStore(&state_buffer[call_word(call, CALL_CLOSED_AT)], now.tick + 1u);
        atomicStore(&state_buffer[scene.next_calls + index], call + 1u);
        stamp(scene.counters + PROGRESS_AT);
        return 0u;
    }
    return train.capacity - read_train_call(scene.train_calls, train.first_call + call).load - of_call(CALL_BOARDED) - yet_to_alight;
}

// Keeps the grants of the doors at which everyone has alighted, for up to `room` people, and takes the others back.
fn admit_boarders(room: u32, open_ticks: u32) {
    var places = room;
    for (var turn = 0u; turn < train.doors; turn++) {
        // The doors take turns at the last places.
        let door = (turn + now.tick) % train.doors;
        let record = door_record(door);
        let has_emptied = of_train_door(train, door, TRAIN_DOOR_ALIGHTED) == table_word(record.ends + min(call, train.calls - 1u));
        let is_boarding = room > 0u && has_emptied && f32(open_ticks) >= bitcast<f32>(of_train_door(train, door, TRAIN_DOOR_FREE_AFTER));
        set_door(door, TRAIN_DOOR_IS_BOARDING, u32(is_boarding));
        for (var lane = 0u; lane <= rules_of(record.facility).further_lanes; lane++) {
            let grant = facility_word(record.facility, grant_word(lane));
            let is_kept = is_boarding && places > 0u && atomicLoad(&state_buffer[grant]) != 0u;
            atomicAnd(&state_buffer[grant], select(0u, NOWHERE, is_kept));
            places -= u32(is_kept);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn update_trains(thread: Thread) {
    let index = thread_index(thread) / batch.replicas;
    enter_replica(thread_index(thread) % batch.replicas);
    if index >= scene.train_count || is_frozen() {
        return;
    }
    train = load_train(index);
    call = next_call_of(index);
    var waiting = 0u;
    for (var door = 0u; door < train.doors; door++) {
        set_door(door, TRAIN_DOOR_WAITING, atomicExchange(&state_buffer[train_door_word(train, door, TRAIN_DOOR_TALLY)], 0u));
        waiting += of_train_door(train, door, TRAIN_DOOR_WAITING);
    }
    var room = 0u;
    var open_ticks = 0u;
    if call < train.calls {
        if of_call(CALL_OPENED_AT) == 0u {
            arrive_if_due();
        }
        if of_call(CALL_OPENED_AT) != 0u {
            open_ticks = now.tick + 1u - of_call(CALL_OPENED_AT);
            room = dwell(index, open_ticks);
        }
        // Waiting for the timetable is no stall, but a train that cannot empty is one.
        if waiting > 0u && open_ticks < train.dwell_ticks {
            stamp(scene.counters + PROGRESS_AT);
        }
    }
    admit_boarders(room, open_ticks);
}
