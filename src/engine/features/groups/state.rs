//! The records in which the kernels hold groups and their members.

use glam::UVec2;

use crate::gpu::{Flag, Source, record};

record! {
    struct GroupRules {
        /// How strongly members slow down to keep their companions in view, in 1/(s rad). Times a member's velocity and
        /// the angle by which they must turn their head, it gives their deceleration.
        visual: f32,
        /// The pull towards the group's middle, in m/s2.
        attraction: f32,
        /// The push away from a companion who is too near, in m/s2.
        repulsion: f32,
        /// Half the field of view, in rad.
        half_field: f32,
        /// How far members see each other, in m.
        view_distance: f32,
        /// The widest gap between two members' bodies at which they count as close together, in m.
        social_distance: f32,
        /// The longest that members wait for a straggler before they give up on them, in s.
        patience: f32,
        is_moussaid: Flag,
        waits: Flag,
    }

    struct GroupRecord {
        /// The person number of the group's first member. The other members have the next numbers.
        first: u32,
        size: u32,
        /// The texel of the group's `GroupRules`.
        rules: u32,
    }

    /// One person's state as a member of a group. The state of the whole group is in the record of its first member.
    struct MemberState {
        /// The number of the group's first member times 8, plus the group's size. Zero for someone alone.
        party: u32,
        /// Four counts of the runs of `update_groups`: those at which the whole group was present, and those of them at
        /// which it was coherent, partially social and totally social. `docs/groups.md` defines these terms.
        /// The second member has here the bits of four `f32`: the number of looks at the formation, and the sums of its
        /// width, length and depth in m.
        life: [u32; 4],
        /// The slot in which the last sort has put the member's agent.
        slot: u32,
        /// The bits of an `f32`: the share of their free speed at which the member walks along their route. Zero means
        /// that the group does not steer them, and `WAITS` that they stand and wait for companions.
        pace: f32,
        /// A velocity that is added to the member's walk along their route, to keep them with their group. Its x and y
        /// are divided by twice the member's free speed, and packed by `pack2x16snorm`.
        pull: u32,
        /// The number of the journey stage that the group's foremost member is on, plus one. The other members choose
        /// the same queue by it.
        choice: u32,
        /// The index within the group of the member who waits for the others, plus one. Zero if nobody waits.
        waiter: u32,
        /// The tick at which the group's current wait began, plus one, or before a wait, the tick at which the group
        /// came apart, plus one. Zero while the group is together.
        apart_since: u32,
        /// A bit for each member whom the others no longer wait for.
        given_up: u32,
        /// The person number of the companion who waits for this member, plus one. Zero if this member seeks nobody.
        sought: u32,
        /// The next two points of the member's way to the companion who waits for them. Zero until the host has
        /// answered, and `NOWHERE` if there is no way.
        own_way: [UVec2; 2],
    }
}

pub fn declare(source: Source) -> Source {
    source.table::<GroupRules>().table::<GroupRecord>().offsets::<MemberState>()
}
