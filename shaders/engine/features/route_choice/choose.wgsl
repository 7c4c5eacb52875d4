// One round of route choice: each person weighs the ways out of their area, may change to a quicker one, and is counted
// in the queue of the way that they then take. One thread per slot.
// Needs:  the forecasts of the round before.
// Leaves: the agents as they are.
// Safety: a thread writes its own person's record, and adds to the queues' counts. Of a companion's record it reads only
//         the queue of the round before, and whether they have left.

#import engine/agent_types
#import engine/bindings
#import engine/features/route_choice/fan_out
#import engine/features/route_choice/hooks
#import engine/features/route_choice/waits
#import engine/maths
#import engine/state/agent
#import engine/state/cells
#import engine/state/counters
#import engine/step/intent
#import engine/step/questions
#import gpu/indices
#import route/follow
#import route/ways
#import site/surfaces
#import site/tiles

// The least gain for which people change their way, in s. It lies between these two values, and differs by person.
const RELUCTANCE_S = vec2f(0.5, 2.5);
// The share of their time that people must gain besides: of the time that they expect, and of the time that they have
// already queued on their shortest route. It lies between these two values.
const RELUCTANCE_SHARE = vec2f(0.08, 0.15);
// Each change of way adds this share to a person's reluctance, until they have left the area.
const STUBBORNNESS = 1.0;
// To someone who has given up a way, it seems longer by this factor, and then by this many seconds.
const GOING_BACK = vec2f(1.15, 10.0);
// In one round, this share of the people changes way that would make two ways equally quick. With all of them at once,
// any error in the forecast would send too many.
const HASTE = 0.7;
// For this many rounds after setting off, nobody changes to a way that leads on through other areas. The news of the queues
// there travels back by one opening in each round, and until it has come such a way looks free.
const ROUNDS_FOR_NEWS = 2u;
// People expect to catch a lift that is boarding if it is within a walk of this many seconds.
const TO_CATCH_LIFT_S = 5.0;
// People are near an opening within this distance plus its width, in m. Nobody gets that far in one round.
const NEAR_OPENING = 2.5;
// Someone who progresses at less than this share of their free speed is held up.
const HELD_UP = 0.5;
// People keep their chosen way until they are this far past its opening, in m, in case they are jostled back.
const SAFELY_PAST = 1.0;
// People walk straight on within this distance of an opening, in m.
const AT_OPENING = 1.0;
// The share of their veer that people keep from one round to the next, which smooths their paths.
const VEER_KEPT = 0.45;
// The purposes of this kernel's random numbers.
const FOR_RELUCTANCE = 71u;
const FOR_CHANGING = 72u;

// What one way offers me.
struct Offer {
    // The way's number, or NOWHERE for no offer.
    way: u32,
    queue: u32,
    // The distance to my goal by this way, in m.
    length_m: f32,
    to_opening_m: f32,
    // The time to my goal by this way, with all waits, in s.
    time_s: f32,
    turn_s: f32,
    through_per_s: f32,
}

const NO_OFFER = Offer(0xffffffffu, 0xffffffffu, 1e30, 1e30, 1e30, 0.0, 1.0);

struct Offers {
    // The way that I am on.
    mine: Offer,
    quickest: Offer,
    // The way that the first of my companions took in the last round.
    leaders: Offer,
    // The area that I am in, or NOWHERE if no way reaches me.
    area: u32,
}

fn set_chooser(me: Agent, word: u32, value: u32) {
    atomicStore(&state_buffer[chooser_word(me.person, word)], value);
}

// The queue that someone was counted in during the last round, or NOWHERE.
fn last_queue_of(person: u32) -> u32 {
    return atomicLoad(&state_buffer[chooser_word(person, COUNTED_IN + 1u - round_parity())]) - 1u;
}

// Weighs each way that reaches me. `remaining_m` is the length of the route that I follow now.
fn gather_offers(me: Agent, remaining_m: f32) -> Offers {
    let tile = here;
    let reader = off_portal(me);
    let entries = entries_here(me);
    let my_queue = last_queue_of(me.person);
    let leaders_queue = last_queue_of(party_of(me).first);
    let has_given_up = of_chooser(me, ABANDONED) != 0u;
    let abandoned = load_way(of_chooser(me, ABANDONED) - 1u);
    // The forecast has everyone where they were a round ago, when I was this much farther back.
    let since_m = max(dot(me.velocity, me.direction), 0.0) * f32(scene.round_ticks) * scene.tick_s;
    var offers = Offers(NO_OFFER, NO_OFFER, NO_OFFER, NOWHERE);
    // Without a chosen way I am on the shortest one, if that is as short as my route, to within the fields' errors.
    var least_m = FAR;
    let shortest_m = 1.02 * remaining_m + 1.0 + 0.2 * f32(1u << here.level);
    for (var entry = entries.x; entry < entries.y; entry++) {
        let number = way_of_entry(entry);
        let way = load_way(number);
        let field_m = blend_nodes(reader, block_of_entry(entry), way.grain_m).remaining;
        let to_opening_m = clamp(field_m - way.at_opening_m, 0.0, 1e6);
        // At a lift one place decides between this load and the next, and too long a `since_m` would put me behind myself.
        let counted_at_m = to_opening_m + select(since_m, 0.0, way.lift_load > 0u);
        let ahead = outlook(number, way, counted_at_m, me.speed, way.queue == my_queue);
        let length_m = field_m + way.offset_m;
        var offer = Offer(number, way.queue, length_m, to_opening_m, length_m / me.speed + ahead.wait_s, ahead.turn_s, ahead.through_per_s);
        // On an opening's line, the ways before and after it are equally short. The one before counts.
        let rank_m = length_m + 0.25 * saturate(to_opening_m);
        if field_m < FAR {
            if number == way_followed || (way_followed == NOWHERE && rank_m < min(least_m, shortest_m)) {
                offers.mine = offer;
            }
            offers.area = select(offers.area, way.area, rank_m < least_m);
            least_m = min(least_m, rank_m);
            if way.queue == leaders_queue {
                offers.leaders = offer;
            }
            // Whoever changes to a lift reckons with a whole round trip, unless they can still step into its next load.
            let is_within_reach = forecast(number, IS_BOARDING) > 0.0 && to_opening_m < TO_CATCH_LIFT_S * me.speed;
            offer.time_s = max(offer.time_s, length_m / me.speed + select(f32(way.lift_load), 0.0, is_within_reach) / ahead.through_per_s);
            let leads_back = has_given_up && !is_within_reach && (way.queue == abandoned.queue || way.beyond == abandoned.area);
            offer.time_s = select(offer.time_s, GOING_BACK.x * offer.time_s + GOING_BACK.y, leads_back);
            if offer.time_s < offers.quickest.time_s {
                offers.quickest = offer;
            }
        }
    }
    here = tile;
    return offers;
}

// Whether I give up my way for the quickest one in this round.
fn will_change(me: Agent, mine: Offer, quickest: Offer) -> bool {
    let temper = personal_share(me.person, FOR_RELUCTANCE);
    let at_stake_s = mine.time_s + select(0.0, bitcast<f32>(of_chooser(me, QUEUED_S)), way_of(me) == NOWHERE);
    let reluctance_s = mix(RELUCTANCE_S.x, RELUCTANCE_S.y, temper) + mix(RELUCTANCE_SHARE.x, RELUCTANCE_SHARE.y, temper) * at_stake_s;
    let gain_s = mine.time_s - quickest.time_s;
    // If this many people changed, the last of them would gain nothing by it. All who are before me may think as I do.
    let balancing = 1.0 + gain_s / (1.0 / mine.through_per_s + 1.0 / quickest.through_per_s);
    let rivals = max(mine.turn_s * mine.through_per_s, 1.0);
    let is_informed = load_way(quickest.way).beyond == NOWHERE || now.tick >= me.moves_at + ROUNDS_FOR_NEWS * scene.round_ticks;
    return is_informed && gain_s > reluctance_s * (1.0 + STUBBORNNESS * f32(of_chooser(me, CHANGES)))
        && random_share(me.person, FOR_CHANGING) < HASTE * balancing / rivals;
}

// The way that I take from now on. Companions go where the first of them goes, until that one has left.
fn chosen_offer(me: Agent, offers: Offers) -> Offer {
    let leader = party_of(me).first;
    let is_led = leader != me.person && atomicLoad(&state_buffer[person_word(leader, LEFT_AT)]) == 0u;
    var other = offers.quickest;
    if is_led {
        other = offers.leaders;
    }
    let may_change = offers.mine.way != NOWHERE && other.way != NOWHERE && other.queue != offers.mine.queue && load_way(other.way).is_optional;
    if !may_change || !(is_led || will_change(me, offers.mine, other)) {
        return offers.mine;
    }
    set_chooser(me, CHOSEN_WAY, other.way + 1u);
    set_chooser(me, ABANDONED, offers.mine.way + 1u);
    // Stepping over to another lift of a bank makes nobody stubborn.
    let is_within_bank = load_way(offers.mine.way).lift_load > 0u && load_way(other.way).lift_load > 0u;
    set_chooser(me, CHANGES, of_chooser(me, CHANGES) + u32(!is_within_bank));
    set_chooser(me, MARK_M, bitcast<u32>(other.length_m));
    return other;
}

// Drops my chosen way for its successor once I am well past its opening, and notes my progress. The step measures progress
// against my shortest distance so far, which a detour may take long to beat.
fn keep_track(me: Agent, remaining_m: f32) {
    let way = load_way(way_of(me));
    if way_followed != way_of(me) && abs(remaining_m - way.at_opening_m - way.offset_m) > SAFELY_PAST {
        set_chooser(me, CHOSEN_WAY, way_followed + 1u);
        set_chooser(me, CHANGES, 0u);
    }
    if remaining_m < bitcast<f32>(of_chooser(me, MARK_M)) - PROGRESS {
        set_chooser(me, MARK_M, bitcast<u32>(remaining_m));
        stamp(scene.counters + PROGRESS_AT);
    }
}

fn count_in_queue(me: Agent, offer: Offer, free_speed: f32) {
    let is_held = dot(me.velocity, me.direction) < HELD_UP * free_speed;
    let queued_s = bitcast<f32>(of_chooser(me, QUEUED_S)) + f32(is_held) * f32(scene.round_ticks) * scene.tick_s;
    let has_stayed = offer.way != NOWHERE && offer.queue == last_queue_of(me.person);
    set_chooser(me, QUEUED_S, bitcast<u32>(select(0.0, queued_s, has_stayed)));
    set_chooser(me, COUNTED_IN + round_parity(), offer.queue + 1u);
    let way = load_way(offer.way);
    let is_near = offer.way != NOWHERE && offer.to_opening_m < NEAR_OPENING + way.width_m;
    set_chooser(me, NEAR_AREA, select(0u, way.area + 1u, is_near));
    if offer.way != NOWHERE {
        atomicAdd(&state_buffer[queue_word(offer.queue, QUEUE_IN_RINGS + u32(ring_at(offer.to_opening_m)))], 1u);
    }
    if is_near {
        atomicAdd(&state_buffer[queue_word(offer.queue, QUEUE_NEAR)], 1u);
        atomicAdd(&state_buffer[queue_word(offer.queue, QUEUE_HELD)], u32(is_held && offer.to_opening_m < NEAR_OPENING));
    }
}

// Whether I may veer from my route. Where a narrow opening sets the flow, fanning out before it gains nothing.
fn may_fan_out(me: Agent, offer: Offer) -> bool {
    let way = load_way(offer.way);
    let is_queuing = offer.to_opening_m < NEAR_OPENING || offer.turn_s * me.speed > offer.to_opening_m + NEAR_OPENING;
    return offer.way != NOWHERE && way.is_optional && offer.to_opening_m > AT_OPENING && !(way.width_m < WIDE_OPENING && is_queuing);
}

@compute @workgroup_size(WORKGROUP)
fn choose_ways(thread: Thread) {
    if thread_index(thread) >= sorted_slots() {
        return;
    }
    let me = load_own_agent(thread_index(thread));
    if is_absent(me.replica_tag) || is_frozen() || now.tick < me.moves_at || roams(me) {
        return;
    }
    here = tile_under(me);
    let course = follow_way(me, way_of(me));
    keep_track(me, course.remaining);
    var offers = gather_offers(me, course.remaining);
    let last_queue = last_queue_of(me.person);
    if last_queue != NOWHERE && offers.area != NOWHERE && of_chooser(me, NEAR_AREA) == offers.area + 1u {
        atomicAdd(&state_buffer[queue_word(last_queue, QUEUE_STAYED)], 1u);
    }
    if is_at_stop(me) || has_own_goal(me, now.tick) {
        offers.mine = NO_OFFER;
    }
    let offer = chosen_offer(me, offers);
    let ground = footing_under(me);
    count_in_queue(me, offer, ground.speed * pace_share(me));
    var veer = 0.0;
    // People keep their line on steps.
    if offer.way == offers.mine.way && !ground.has_steps && may_fan_out(me, offer) {
        veer = mix(wished_veer(me, course.direction), bitcast<f32>(of_chooser(me, VEER)), VEER_KEPT);
    }
    set_chooser(me, VEER, bitcast<u32>(veer));
    report_faults(me);
}
