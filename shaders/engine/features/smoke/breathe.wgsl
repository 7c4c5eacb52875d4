// Each person takes in the air where they are: it adds to their doses, and sets their speed. One thread per slot.
// Leaves: the agents as they are.
// Safety: a thread writes only its own person's record.

#import engine/bindings
#import engine/features/smoke/air
#import engine/features/smoke/laws
#import engine/state/agent
#import engine/state/cells
#import engine/state/counters
#import engine/step/questions
#import gpu/indices

fn set_dose(me: Agent, word: u32, value: f32) {
    atomicStore(&state_buffer[dose_word(me, word)], bitcast<u32>(value));
}

// Adds to my toxic (x) and my heat dose (y) by the trapezoid rule, for these rates per s now. Returns the new doses.
fn gather_doses(me: Agent, rates: vec2f) -> vec2f {
    let breathed_at = atomicExchange(&state_buffer[dose_word(me, DOSE_BREATHED_AT)], now.tick + 1u);
    let since = select(breathed_at, atomicLoad(&state_buffer[person_word(me.person, ENTERED_AT)]), breathed_at == 0u);
    let span_s = f32(now.tick + 1u - since) * scene.tick_s;
    let mean_rates = select(0.5 * (rates + vec2f(of_dose(me, DOSE_TOXIC_RATE), of_dose(me, DOSE_HEAT_RATE))), rates, breathed_at == 0u);
    let doses = vec2f(of_dose(me, DOSE_TOXIC), of_dose(me, DOSE_HEAT)) + span_s * mean_rates;
    if max(doses.x, doses.y) >= 1.0 && of_dose(me, DOSE_INCAPACITATED_S) == 0.0 {
        let ago_s = (doses - 1.0) / max(mean_rates, vec2f(1e-12));
        set_dose(me, DOSE_INCAPACITATED_S, max(f32(now.tick) * scene.tick_s - max(ago_s.x, ago_s.y), 1e-3));
    }
    set_dose(me, DOSE_TOXIC, doses.x);
    set_dose(me, DOSE_HEAT, doses.y);
    set_dose(me, DOSE_TOXIC_RATE, rates.x);
    set_dose(me, DOSE_HEAT_RATE, rates.y);
    return doses;
}

@compute @workgroup_size(WORKGROUP)
fn breathe(thread: Thread) {
    if thread_index(thread) >= sorted_slots() {
        return;
    }
    let me = load_own_agent(thread_index(thread));
    if has_left(me.replica_tag) || is_frozen() {
        return;
    }
    let rules = fire_rules();
    let air = air_at(me.position, HAZARDS);
    let doses = gather_doses(me, vec2f(toxic_dose_per_minute(rules, air), heat_dose_per_minute(rules, air)) / 60.0);
    let extinction = air.severities[HAZARD_EXTINCTION];
    let irritants = irritation(rules, air);
    set_dose(me, DOSE_SLOWING, select(0.0, 1.0 - speed_in_smoke(rules, me.speed, extinction) / max(me.speed, 1e-6), extinction > 0.0));
    set_dose(me, DOSE_MOST_IRRITANTS, max(of_dose(me, DOSE_MOST_IRRITANTS), irritants));
    set_dose(me, DOSE_MOST_EXTINCTION, max(of_dose(me, DOSE_MOST_EXTINCTION), extinction));

    let threshold = of_dose(me, DOSE_THRESHOLD);
    let is_overcome = threshold > 0.0 && max(max(doses.x, doses.y), irritants) >= threshold;
    if is_overcome && !has_fallen(me) && !is_absent(me.replica_tag) && !is_carried(me) {
        atomicStore(&state_buffer[dose_word(me, DOSE_FELL_AT)], now.tick + 1u);
    }
}
