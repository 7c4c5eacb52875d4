//! The shapes of the stands, as `shaders/engine/features/stands/` reads them. Depths count from a stand's front, in m.

use glam::{DVec2, UVec2, Vec2};

use crate::engine::features::facilities::Numbering;
use crate::engine::state::NOWHERE;
use crate::engine::tables::signed_units;
use crate::gpu::{Flag, Source, record, shared_constants};
use crate::scenario::{CLASS_SPACING, MOST_CLASSES, SEAT_BACK_M};
use crate::scene::{Surface, World};
use crate::site::{Stand, StandPiece};

shared_constants! {
    KINDS:
    /// The kinds of piece. Zero is any ground outside the stands.
    IN_ROWS = 1;
    IN_AISLE = 2;
    ON_GANGWAY = 3;
}

record! {
    struct StandRecord {
        blocks: u32,
        is_bowl: Flag,
        row_depth_m: f32,
        seatway_m: f32,
        /// The depths between which the gangway lies that people come in by. They are negative if they come by the front.
        hub_m: Vec2,
        /// The depth at which the aisles open onto the floor behind the last row, in m. Negative if they do not.
        open_back_m: f32,
        first_entrance: u32,
        entrances: u32,
        /// How many entrances ahead people may aim, without being drawn to another of the same class.
        lookahead: u32,
        /// The facility of the stop that its seats are, or `NOWHERE`.
        facility: u32,
        release_tick: u32,
    }

    /// A block lies between the record of its first rib and the next.
    struct RibRecord {
        front: UVec2,
        mitre: Vec2,
        half_aisle_m: f32,
    }

    struct EntranceRecord {
        inside: UVec2,
        /// Where people come to it, as on the first floor of the atlas.
        outside: UVec2,
        kind: u32,
    }

    struct SeatRecord {
        position: UVec2,
        stand: u32,
        /// The first rib of its block, and the rib of its aisle.
        block: u32,
        aisle: u32,
        /// The depth at which its row begins.
        row_m: f32,
        /// The index of its entrance within its stand.
        entrance: u32,
    }

    struct StandPieceRecord {
        kind: u32,
        stand: u32,
        /// The first rib of the block that it lies in or beside.
        block: u32,
        /// For rows, the depth at which the first begins.
        front_m: f32,
    }
}

pub fn declare(source: Source) -> Source {
    let source = source.text(KINDS).constant("SEAT_BACK", SEAT_BACK_M).table::<StandRecord>().table::<RibRecord>();
    source.table::<EntranceRecord>().table::<SeatRecord>().table::<StandPieceRecord>()
}

#[derive(Default)]
pub struct StandTables {
    pub stands: Vec<StandRecord>,
    pub ribs: Vec<RibRecord>,
    pub entrances: Vec<EntranceRecord>,
    pub seats: Vec<SeatRecord>,
    pub pieces: Vec<StandPieceRecord>,
    /// The index of each stand's first seat.
    pub first_seats: Vec<u32>,
}

impl StandTables {
    pub fn of(world: &World) -> Self {
        let mut all = Self::default();
        world.site.stands.iter().enumerate().for_each(|(index, stand)| all.add(world, index, &stand.shape));
        all
    }

    fn add(&mut self, world: &World, index: usize, stand: &Stand) {
        let (given, seating, entrances) = (&world.spec.building.stands[index], &stand.seating, stand.entrances());
        let hub = seating.vomitories.as_ref().filter(|_| stand.concourse.is_some());
        let stop = world.spec.stops.iter().position(|stop| stop.stand() == Some(index));
        self.stands.push(StandRecord {
            blocks: seating.blocks() as u32,
            is_bowl: seating.is_bowl.into(),
            row_depth_m: seating.row.depth_m as f32,
            seatway_m: seating.row.seatway_m as f32,
            hub_m: DVec2::from(hub.map_or([-2.0, -1.0], |all| all.gangway.depths_m)).as_vec2(),
            open_back_m: if stand.is_open_behind() { seating.depth_m as f32 } else { -1.0 },
            first_entrance: self.entrances.len() as u32,
            entrances: entrances.len() as u32,
            lookahead: if entrances.len() <= MOST_CLASSES { entrances.len() } else { CLASS_SPACING / 2 - 1 } as u32,
            facility: stop.map_or(NOWHERE, |stop| (Numbering::of(world).stops.start + stop) as u32),
            release_tick: world.clock.ticks(given.release_s.unwrap_or(0.0)),
        });
        let (stand_index, first_rib) = (index as u32, self.ribs.len() as u32);
        self.ribs.extend(seating.ribs.iter().map(|rib| RibRecord {
            front: signed_units(rib.front),
            mitre: rib.mitre.as_vec2(),
            half_aisle_m: rib.half_aisle_m as f32,
        }));
        self.entrances.extend(entrances.iter().zip(given.entrance_classes()).map(|(entrance, class)| EntranceRecord {
            inside: signed_units(entrance.inside),
            outside: signed_units(entrance.outside - world.site.atlas.offset(stand.floor)),
            kind: class as u32,
        }));
        // A seat's entrance is the nearest to its aisle, and of two that are as near, the one on the side of its block.
        let nearest = |block: usize, aisle: usize| {
            let point = seating.ribs[aisle].at(hub.map_or(0.0, |all| all.gangway.depths_m[1]));
            let point = point + seating.along(block) * if aisle == block { 0.5 } else { -0.5 };
            (0..entrances.len()).min_by_key(|&own| entrances[own].inside.distance(point).to_bits()).unwrap_or(0) as u32
        };
        let of_blocks =
            Vec::from_iter((0..seating.blocks()).map(|block| [block, block + 1].map(|aisle| nearest(block, aisle))));
        self.first_seats.push(self.seats.len() as u32);
        self.seats.extend(stand.seats.iter().map(|seat| SeatRecord {
            position: signed_units(seat.position),
            stand: stand_index,
            block: first_rib + seat.block as u32,
            aisle: first_rib + seat.aisle as u32,
            row_m: seat.row_m as f32,
            entrance: of_blocks[seat.block][seat.aisle - seat.block],
        }));
        self.pieces.extend(world.elements.surfaces.iter().filter_map(|(surface, _)| {
            let (kind, block, front_m) = match *surface {
                Surface::Stand { stand, .. } if stand != index => return None,
                Surface::Stand { piece: StandPiece::Rows { block, front_m }, .. } => (IN_ROWS, block, front_m),
                Surface::Stand { piece: StandPiece::Aisle { rib }, .. } => {
                    (IN_AISLE, rib.min(seating.blocks() - 1), 0.0)
                }
                Surface::Stand { piece: StandPiece::Gangway { block }, .. } => (ON_GANGWAY, block, 0.0),
                _ => return None,
            };
            Some(StandPieceRecord {
                kind,
                stand: stand_index,
                block: first_rib + block as u32,
                front_m: front_m as f32,
            })
        }));
    }
}
