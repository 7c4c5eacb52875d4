//! Ground that changes how people walk. `shaders/site/surfaces.wgsl` reads these tables.

use crate::engine::state::TableLayout;
use crate::geometry::Heading;
use crate::gpu::TableWriter;
use crate::gpu::{Flag, Source, record, shared_constants};
use crate::measures::hydraulic;
use crate::scenario::{Conditions, STAIR_SHARES};
use crate::scene::{Pace, Surface, Walking, World};

/// The factors on people's time gap going up stairs, going down stairs and on an escalator. They are fitted to the
/// capacities in `docs/validation.md`.
const GAP_SHARES: [f64; 3] = [1.3, 1.15, 0.35];

shared_constants! {
    FLAGS:
    ONE_WAY = 1;
    STEPS = 2;
    BELT = 4;
    BRISK = 8;
    CLOSED = 16;
    LANDING = 32;
    SEATWAY = 64;
    /// On this belt, those who stand keep right and those who walk keep left.
    TWO_FILES = 128;
    PASSAGE = 256;
}

record! {
    struct SurfaceRecord {
        direction: Heading,
        flags: u32,
        /// The share of the free speed when walking along `direction`. On a belt, its speed in m/s.
        along: f32,
        /// The share of the free speed when walking against `direction`. On a belt, the share at which people walk on it.
        against: f32,
        /// On stairs, the speed as a multiple of that on stairs with a riser of 7 inches and a tread of 11.
        pitch_speed: f32,
        /// On stairs, the greatest flow as a multiple of that on stairs with a riser of 7 inches and a tread of 11. In a
        /// `PASSAGE`, as a multiple of that between walls.
        pitch_flow: f32,
        /// On a belt, the share of people who walk.
        walking_share: f32,
    }

    /// How fast the people of one agent type walk on stairs.
    struct StairPace {
        /// The horizontal speed on the way up, as a share of the free speed.
        up: f32,
        /// The horizontal speed on the way down, as a share of the free speed.
        down: f32,
        /// Whether the speed on the way up changes with the stairs' pitch.
        follows_pitch_up: Flag,
        follows_pitch_down: Flag,
    }
}

pub fn declare(source: Source) -> Source {
    let constants = source.text(FLAGS).constant("GAP_SHARES", GAP_SHARES).constant("STAIR_SHARES", STAIR_SHARES);
    constants.table::<SurfaceRecord>().table::<StairPace>()
}

/// How much more a way in a stand carries than one between walls, which has a boundary layer along each.
fn without_layers(width_m: f64) -> f64 {
    width_m / (width_m - hydraulic::LAYERS_M)
}

fn surface_record(world: &World, surface: Surface, conditions: &Conditions) -> SurfaceRecord {
    let Walking { is_open, direction, is_one_way, pace } = world.walking_on(surface, conditions);
    let (kind, [along, against], [pitch_speed, pitch_flow]) = match pace {
        Pace::Shares(shares) => (0, shares, [1.0; 2]),
        Pace::Steps(pitch) => (STEPS, [1.0; 2], [pitch.speed_share(), pitch.heeded_flow_share()]),
        Pace::Landing => (LANDING, [1.0; 2], [1.0; 2]),
        Pace::Brisk => (BRISK, [1.0; 2], [1.0; 2]),
        Pace::Belt { speed_m_per_s, walking_pace, has_two_files, .. } => {
            (BELT | (u32::from(has_two_files) * TWO_FILES), [speed_m_per_s, walking_pace], [1.0; 2])
        }
        // The Green Guide gives gentle steps no more flow than the usual ones.
        Pace::Aisle { pitch, width_m } => {
            (STEPS, [1.0; 2], [pitch.speed_share(), pitch.flow_share().min(1.0) * without_layers(width_m)])
        }
        Pace::Passage(width_m) => (PASSAGE, [1.0; 2], [1.0, without_layers(width_m)]),
        Pace::Edging(share) => (SEATWAY, [share; 2], [1.0; 2]),
    };
    SurfaceRecord {
        direction: direction.as_vec2().into(),
        flags: kind | (u32::from(is_one_way) * ONE_WAY) | (u32::from(!is_open) * CLOSED),
        along: along as f32,
        against: against as f32,
        pitch_speed: pitch_speed as f32,
        pitch_flow: pitch_flow as f32,
        walking_share: if let Pace::Belt { walking_share, .. } = pace { walking_share as f32 } else { 0.0 },
    }
}

/// The table of surfaces, which events may change.
pub fn surface_words(world: &World, conditions: &Conditions) -> Vec<u32> {
    let mut table = TableWriter::default();
    table.add(world.elements.surfaces.iter().map(|&(surface, _)| surface_record(world, surface, conditions)));
    table.words
}

pub fn add_surfaces(writer: &mut TableWriter, starts: &mut TableLayout, world: &World) {
    starts.surfaces = writer.next_texel();
    writer.add_words(surface_words(world, &Conditions::at_start(&world.spec)));
    starts.stair_paces = writer.add(world.model_table.agent_types.iter().map(|agent_type| {
        let profile = &world.spec.profiles[agent_type.profile];
        let [up, down] = profile.stair_shares.map(|share| share as f32);
        let [follows_pitch_up, follows_pitch_down] = profile.follows_pitch.map(Flag::from);
        StairPace { up, down, follows_pitch_up, follows_pitch_down }
    }));
}
