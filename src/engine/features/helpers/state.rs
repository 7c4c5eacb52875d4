//! What the host and the kernels tell each other of helpers, and of those who may need them.

use glam::UVec2;

use crate::gpu::{Source, record, shared_constants};

shared_constants! {
    TASKS:
    /// A helper who waits for the host's word, or someone whom no helper has come to.
    NO_TASK = 0;
    /// A helper with nobody to fetch, who goes out.
    GOING_OUT = 1;
    FETCHING = 2;
    /// A helper and the person whom they make ready.
    PREPARING = 3;
    /// Someone who is moved, and the helper who moves them. Only the former has a body, which stands for both.
    CARRYING = 4;
    /// A helper who has handed someone over, and is about to be put back on the ground.
    HANDING_OVER = 5;

    /// The most way-points that a helper is given at once.
    FETCH_POINTS = 24;
}

record! {
    struct HelpState {
        task: u32,
        /// The index of the other one's state, for a helper and for the person whom they deal with. Plus one.
        partner: u32,
        /// Whether the person needs help to move at all.
        is_bedridden: u32,
        is_helper: u32,

        // What the kernels report.
        position: UVec2,
        /// The last tick in which the person was inside, plus one.
        seen_at: u32,
        moves_at: u32,
        is_standing: u32,
        has_fallen: u32,
        /// The tick at which the person was last taken up, plus one.
        taken_at: u32,
        /// For someone who is moved, whether their body has become that of the device.
        is_taken: u32,
        /// For someone who is moved, the last spot before their goal. For their helper, where they are put back.
        drop: UVec2,

        // The orders of the host.
        /// The tick at which a helper has made someone ready.
        ready_at: u32,
        /// For someone who is moved, the index of their helper's crowd.
        crowd: u32,
        /// The number of events that had happened when the way-points were planned.
        planned_after: u32,
        /// Where the person to fetch was then.
        target: UVec2,
        cursor: u32,
        filled: u32,
        /// A bit for each way-point that lies beyond a portal, and so is passed by changing floor.
        portals: u32,
        points: [UVec2; FETCH_POINTS as usize],
    }

    /// How the helpers of one crowd move people.
    struct Conveyance {
        route: u32,
        radius: f32,
        speed: f32,
        /// The speed on steps in plan, in m/s.
        stair_speed: f32,
    }
}

pub fn declare(source: Source) -> Source {
    source.text(TASKS).table::<Conveyance>().offsets_as::<HelpState>("HELP_", 0)
}
