//! The records that a city's kernels and the host share. Positions are in m from the middle of the map, and times are
//! in ticks.

use glam::{Vec2, Vec3};

use crate::gpu::{Flag, Source, record, shared_constants};

shared_constants! {
    WHEREABOUTS:
    INDOORS = 0;
    IN_STREET = 2;
    IN_TRANSIT = 3;
}

// The records that never change during a run.
record! {
    struct Params {
        /// The free speed of those who are bound to a contact in sight, by mode.
        company_m_per_s: Vec3,
        people: u32,
        tick_s: f32,
        /// The first texel of the table of links. Each field down to `escapes` is likewise the first texel of its
        /// table.
        links: u32,
        onward: u32,
        buildings: u32,
        traits: u32,
        ties: u32,
        constitutions: u32,
        appointments: u32,
        spots: u32,
        routes: u32,
        escapes: u32,
        /// The tick of the alarm, or `NEVER` without one.
        alarm: u32,
        /// The number of cells along each side of the neighbour grid, which wraps round.
        grid_side: u32,
        cell_m: f32,
        /// How far a person's contacts extend: 1 for friends only, 2 for friends of friends too, and so on.
        most_hops: u32,
        binding_m_per_s2: f32,
        /// What spreads among the people: `NOTHING`, `EPIDEMIC` or `RUMOUR`.
        spreads: u32,
        /// The dose that a person gets in one tick from each infectious person within reach.
        rate_per_tick: f32,
        /// The most people in the same building who count as near enough to infect someone.
        company: f32,
        seed: u32,
    }

    struct Link {
        start: Vec2,
        end: Vec2,
        /// The distance from the street's centre line to the outer edge of its pavement, in m.
        half_width_m: f32,
        /// The distance from the street's centre line to the kerb, in m.
        carriageway_m: f32,
        limit_m_per_s: f32,
        /// The share of their free speed that walkers keep on this link, which is below 1 on steps.
        pace: f32,
        /// The jam density for each mode, in people per metre of the link's length.
        holds_per_m: Vec3,
        /// The low three bits of the street's level: 0 on the ground, positive on bridges and negative in tunnels.
        level: u32,
        /// Whether walkers use the street's whole width.
        is_shared: Flag,
        /// Whether the street's only pavement is on the left.
        is_left_only: Flag,
        is_two_way: Flag,
    }

    /// The node that a link leads to, and the link's timetable if it is a ride on transit.
    struct Onward {
        /// The tick of one departure, if the link is a ride on transit.
        leaves: u32,
        /// Ticks from one departure to the next. Zero for a street.
        headway: u32,
        /// Ticks that the ride takes.
        takes: u32,
        /// The node at which the link ends.
        node: u32,
    }

    struct BuildingSite {
        /// The link from the building's first door to the street. Links come in pairs, so door n has `first_door + 2
        /// n`.
        first_door: u32,
        doors: u32,
        is_safe: Flag,
    }

    struct Traits {
        walking_m_per_s: f32,
        riding_m_per_s: f32,
        mode: u32,
        is_aloof: Flag,
        /// The tick at which the person starts to flee after the alarm.
        flees: u32,
    }

    struct Ties {
        /// The first texel of the person's contacts. Each contact is a word with an id, and in its top byte how many
        /// friendships away they are.
        first: u32,
        contacts: u32,
        community: u32,
    }

    /// How an infection goes for one person. It is drawn once, which gives the same chances as a random draw in every
    /// tick, whatever the time step.
    struct Constitution {
        /// The dose that infects the person. It is negative for the first cases.
        resistance: f32,
        /// Ticks from being infected to becoming infectious.
        infectious_after: u32,
        /// Ticks from being infected to recovering.
        recovered_after: u32,
    }

    struct Appointment {
        due: u32,
        /// The index at which the route to this appointment begins, in the table that lists the links of all routes. It
        /// is `END` if the previous appointment is in the same building.
        route: u32,
        activity: u32,
        building: u32,
    }

    /// Where an appointment takes place.
    struct Spot {
        position: Vec2,
        /// The distance from the spot to the nearest wall.
        room_m: f32,
        /// The tick at which the person next goes out: that of the first appointment with a route, from this one on.
        outing: u32,
    }
}

// The records that change during a run. Checkpoints hold them word for word.
record! {
    /// What changes from one dispatch to the next.
    struct DispatchParams {
        tick: u32,
        /// The number of the dispatch within its round. Dispatch 0 begins the round, and each later one is a tick.
        step: u32,
        round_end: u32,
        /// How many people are outdoors at some time within the round.
        listed: u32,
    }

    struct Person {
        position: Vec2,
        /// The velocity in m/s: `x` towards the point that the person aims at, and `y` to the left of that direction.
        velocity: Vec2,
        /// The index of the appointment that the person is at, or is on their way to.
        appointment: u32,
        activity: u32,
        whereabouts: u32,
        /// The index of the link that the person is on or waits to enter. The bit `RIDDEN` is set if they take the link
        /// by bicycle or by car.
        entry: u32,
        /// Where the person is along their route: the index of `entry` in the table that lists the links of all routes.
        cursor: u32,
        /// The tick at which the person's ride on transit ends.
        alights: u32,
        /// The tick at which the person reached safety, or `NEVER` until then.
        safe_since: u32,
        /// The tick at which the person was infected, or `NEVER` until then.
        infected: u32,
        dose: f32,
        /// Infectious people met outdoors since the round began, added up over its ticks.
        met: u32,
    }

    /// How a person kept one appointment. Times are in ticks.
    struct Visit {
        left: u32,
        arrived: u32,
        /// The ticks that the person spent near a friend on the way.
        together: u32,
    }

    /// The counts of people at the start of a round. In the buffer, the ids of the listed people follow these counts.
    struct Tally {
        doing: [u32; 7],
        stages: [u32; 4],
        /// The number of people who are outdoors or will be within the round.
        listed: u32,
        /// The bitwise complement of the first tick at which anyone who stays indoors for this round goes out. So zero,
        /// which a cleared tally holds, means that none of them ever does.
        not_next_outing: u32,
        is_overcrowded: u32,
    }

    /// A person as pictures and callers see them.
    struct PersonSnapshot {
        position: Vec2,
        velocity: Vec2,
        activity: u32,
        stage: u32,
        community: u32,
        /// The low 16 bits say where the person is, such as `INDOORS` or `IN_STREET`. The high 16 bits hold the mode of
        /// someone in the street.
        whereabouts: u32,
    }
}

pub fn declarations() -> Source {
    let streets = Source::default().table::<Link>().table::<Onward>().table::<BuildingSite>();
    let people =
        streets.table::<Traits>().table::<Ties>().table::<Constitution>().table::<Appointment>().table::<Spot>();
    let state = people.shared::<Person>().shared::<Visit>().shared::<PersonSnapshot>().offsets_as::<Tally>("TALLY_", 0);
    state.shared::<Params>().shared::<DispatchParams>().text(WHEREABOUTS)
}
