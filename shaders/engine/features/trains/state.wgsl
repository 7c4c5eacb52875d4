// The tables and the state of trains. `src/engine/features/trains/mod.rs` declares them.

#import engine/bindings
#import engine/state/counters

fn load_train(train: u32) -> TrainRecord {
    return read_train_record(scene.train_records, train);
}

// `door` counts from the train's first.
fn train_door_word(train: TrainRecord, door: u32, word: u32) -> u32 {
    return scene.train_door_states + (train.first_door + door) * TRAIN_DOOR_STATE_WORDS + word;
}

fn of_train_door(train: TrainRecord, door: u32, word: u32) -> u32 {
    return atomicLoad(&state_buffer[train_door_word(train, door, word)]);
}

fn passenger_word(person: u32, word: u32) -> u32 {
    return person_word(person, scene.passenger_state + word);
}

// The index of a train's present or next call. After its last, this is the number of its calls.
fn next_call_of(train: u32) -> u32 {
    return atomicLoad(&state_buffer[scene.next_calls + train]);
}
