//! The table from which `shaders/view/bodies/site_table.wgsl` learns of floors, stairs, walls and physiques.
//!
//! Pieces of stairs and walls are listed in hashed cells, so open ground takes no room.

use glam::{DVec2, IVec2, UVec2};

use super::physique::Physique;
use crate::error::Result;
use crate::geometry::{Rectangle, Segment};
use crate::gpu::{Gpu, Source, UniformTable, record};
use crate::report::fixtures;
use crate::scenario::Climb;
use crate::site::{Run, Stairs, Stand};
use crate::view::figure::to_grains;
use crate::view::subject::Subject;

/// Stairs and walls are listed by the cells of a square grid. A cell is two to this power grains wide, which is 1.6 m.
const CELL_BITS: u32 = 14;
const CELL_PRIMES: UVec2 = UVec2::new(73_856_093, 19_349_663);
/// A wall is listed in every grid cell within this distance of it, in m, so that drawn feet there are kept out of it.
const WALL_REACH: f64 = 0.8;
/// The most walls that one bucket of hashed cells lists.
const MOST_WALLS: usize = 64;
/// How far the lower floor is extended in front of the bottom of stairs, in m, so that those who step off them have
/// ground to put a foot on.
const APRON: f64 = 2.0;

record! {
    struct Contents {
        /// The middle of floor 0's part of the atlas, in grains.
        middle_x: f32,
        middle_y: f32,
        /// The distance from one floor's part of the atlas to the next, along x and y, in grains.
        pitch_x: f32,
        pitch_y: f32,
        columns: u32,
        floor_count: u32,
        /// Where the hash buckets begin in the site table, in four-word records. Each bucket lists the stairs and walls
        /// in the grid cells that hash to it.
        buckets: u32,
        bucket_mask: u32,
        /// Where the physiques begin in the site table, in words.
        physiques: u32,
        has_pieces: u32,
        is_city: u32,
    }
}

pub struct SiteTable {
    contents: UniformTable<Contents>,
    records: wgpu::Buffer,
}

/// A convex piece of ground, such as a flight of stairs, that is not at the elevation of its floor in the atlas.
#[derive(Clone, Copy)]
struct Piece {
    /// The piece's corners in local coordinates, anticlockwise, starting with the two of its lower edge. A triangle
    /// repeats its last corner.
    corners: [DVec2; 4],
    elevations_m: [f64; 2],
    treads: u32,
    /// Whether the piece sets the elevation of a person whose position lies on it. If not, it only sets that of a foot
    /// that is put down there, such as on stairs that lead up, or on the floor below.
    bears_bodies: bool,
    /// Whether it is a row of a stand, in whose back half those who are at rest sit.
    has_seats: bool,
}

#[derive(Default)]
struct Listing {
    records: Vec<[u32; 4]>,
    /// For each wall or piece of ground in each grid cell: the cell's hash, whether it is a wall, and its first index
    /// in `records`.
    entries: Vec<(u32, bool, u32)>,
}

impl SiteTable {
    pub fn new(gpu: &Gpu, subject: &Subject, physiques: &[Physique]) -> Result<Self> {
        let (site, mut listing) = (subject.site(), Listing::default());
        for (floor, storey) in site.floors.iter().enumerate() {
            let offset = to_grains(site.atlas.offset(floor)).as_uvec2();
            listing.records.push([offset.x, offset.y, (storey.elevation_m as f32).to_bits(), 0]);
        }
        site.stairs.iter().for_each(|stairs| listing.add_stairs(&stairs.shape));
        site.stands.iter().for_each(|stand| listing.add_stand(&stand.shape));
        for (axis, belt) in site.lanes.iter().filter_map(|lane| Some((lane.axis, lane.belt?))) {
            listing.add_walkway(axis, belt, site.elevation_m(axis.a));
        }
        let has_pieces = !listing.entries.is_empty();
        if subject.has_walls() && subject.cityscape().is_none() {
            fixtures::walls(site).for_each(|wall| listing.add_wall(wall));
        }
        let buckets = (listing.entries.len() / 2).next_power_of_two();
        let first_bucket = listing.records.len() as u32;
        let mut words = listing.into_words(buckets);
        let [middle, pitch] =
            [site.atlas.floor_rectangle(0).centre(), site.atlas.pitch()].map(|metres| to_grains(metres).as_vec2());
        let contents = Contents {
            middle_x: middle.x,
            middle_y: middle.y,
            pitch_x: pitch.x,
            pitch_y: pitch.y,
            columns: site.atlas.columns(),
            floor_count: site.floors.len() as u32,
            buckets: first_bucket,
            bucket_mask: buckets as u32 - 1,
            physiques: words.len() as u32,
            has_pieces: has_pieces.into(),
            is_city: subject.cityscape().is_some().into(),
        };
        words.extend(physiques.iter().map(|&physique| bytemuck::cast::<_, u32>(physique)));
        let records = gpu.storage_for(&subject.place(), "walls and bodies in 3-D", words.len())?;
        let site_table = Self { contents: UniformTable::new(gpu, 1), records };
        gpu.write(&site_table.records, 0, &words);
        site_table.contents.write(gpu, &[contents]);
        Ok(site_table)
    }

    pub fn bindings(&self) -> [(u32, wgpu::BindingResource<'_>); 2] {
        [(8, self.contents.resource()), (9, self.records.as_entire_binding())]
    }

    pub fn declarations() -> Source {
        let [x, y] = CELL_PRIMES.to_array();
        let constants = format!("const CELL_BITS = {CELL_BITS}u; const CELL_PRIMES = vec2u({x}, {y});");
        Source::default().shared::<Contents>().text(constants)
    }
}

impl Listing {
    fn add_stairs(&mut self, stairs: &Stairs) {
        let flat = |corners, elevation_m| Piece {
            corners,
            elevations_m: [elevation_m; 2],
            treads: 0,
            bears_bodies: true,
            has_seats: false,
        };
        for (index, &Run { flight, ref landing, elevations_m, treads, .. }) in stairs.runs.iter().enumerate() {
            let corners = [flight.foot.a, flight.foot.b, flight.head.b, flight.head.a];
            let treads = if stairs.climb == Climb::Steps { treads } else { 0 };
            let triangles = landing.iter().flat_map(|landing| &landing.triangles);
            let level = triangles.map(|triangle| flat([0, 1, 2, 2].map(|corner| triangle.0[corner]), elevations_m[1]));
            for piece in
                [Piece { corners, elevations_m, treads, bears_bodies: true, has_seats: false }].into_iter().chain(level)
            {
                for end in [1, 0] {
                    let corners = piece.corners.map(|corner| corner + stairs.offset_of(end));
                    self.add_piece(stairs, Piece { corners, bears_bodies: stairs.part(end).contains(&index), ..piece });
                }
            }
        }
        if let Some(last) = stairs.part(0).last() {
            // The notch of the portal, which reaches past the last piece of the lower part.
            let face = stairs.portals[0].face;
            let behind = face.moved(0.06 * face.normal());
            self.add_piece(stairs, flat([face.a, face.b, behind.b, behind.a], stairs.runs[last].elevations_m[1]));
        }
        let sill = stairs.runs[0].flight.foot.stretched(APRON / 2.0);
        let far = sill.moved(-APRON * sill.normal());
        self.add_piece(
            stairs,
            Piece { bears_bodies: false, ..flat([far.a, far.b, sill.b, sill.a], stairs.elevations_m[0]) },
        );
    }

    fn add_piece(&mut self, stairs: &Stairs, piece: Piece) {
        let belt = if piece.elevations_m[0] == piece.elevations_m[1] { 0.0 } else { stairs.belt_speed() };
        self.add_ground(piece, stairs.elevations_m[0], belt);
    }

    /// `base_m` is the elevation of the floor with which the piece is cut away, and `belt` its speed in m/s.
    fn add_ground(
        &mut self,
        Piece { corners, elevations_m: [low, high], treads, bears_bodies, has_seats }: Piece,
        base_m: f64,
        belt: f64,
    ) {
        self.list(Rectangle::around(corners).grown(0.02), false);
        self.records.extend(bytemuck::cast::<_, [[u32; 4]; 2]>(corners.map(to_grains)));
        self.records.push([low, high, base_m, belt].map(|number| (number as f32).to_bits()));
        self.records.push([treads, bears_bodies.into(), has_seats.into(), 0]);
    }

    fn add_stand(&mut self, stand: &Stand) {
        let (seating, base_m) = (&stand.seating, stand.elevation_m);
        let mut add = |[near, far]: [Segment; 2], heights_m: [f64; 2], treads: u32, has_seats: bool| {
            let (corners, elevations_m) = ([near.a, near.b, far.b, far.a], heights_m.map(|height_m| base_m + height_m));
            self.add_ground(Piece { corners, elevations_m, treads, bears_bodies: true, has_seats }, base_m, 0.0);
        };
        stand.rows.iter().for_each(|row| add([row.front, row.back], [row.height_m; 2], 0, true));
        for (&tier, rib) in seating.tiers.iter().flat_map(|tier| seating.aisles().map(move |rib| (tier, rib))) {
            let (rise_m, edges) = (
                f64::from(tier.rows) * seating.row.rise_m,
                seating.depths_of(tier).map(|depth_m| seating.across_aisle(rib, depth_m)),
            );
            add(
                edges,
                [tier.height_m, tier.height_m + rise_m],
                if rise_m > 0.0 { tier.rows * seating.row.steps() } else { 0 },
                false,
            );
        }
        for gangway in &seating.gangways {
            // An aisle's ends are straight where the gangway bends, so the gangway reaches a little further.
            let [near, far] =
                [gangway.depths_m[0] - 0.2, gangway.depths_m[1] + 0.2].map(|depth_m| seating.contour(depth_m, 0.0));
            let edge = |points: &[DVec2], block: usize| Segment { a: points[block], b: points[block + 1] };
            (0..seating.blocks())
                .for_each(|block| add([edge(&near, block), edge(&far, block)], [gangway.height_m; 2], 0, false));
        }
        for all in seating.vomitories.iter().filter(|_| stand.concourse.is_none()) {
            seating.mouths().for_each(|(_, mouth)| {
                add([mouth, mouth.moved(all.length_m * mouth.normal())], [all.gangway.height_m; 2], 0, false)
            });
        }
    }

    fn add_walkway(&mut self, axis: Segment, [width_m, speed_m_per_s]: [f64; 2], elevation_m: f64) {
        let [left, right] = [0.5, -0.5].map(|side| axis.moved(side * width_m * axis.normal()));
        let corners = [left.a, right.a, right.b, left.b];
        self.add_ground(
            Piece { corners, elevations_m: [elevation_m; 2], treads: 0, bears_bodies: true, has_seats: false },
            elevation_m,
            speed_m_per_s,
        );
    }

    fn add_wall(&mut self, wall: Segment) {
        let parts = (wall.along().length() / (4.0 * WALL_REACH)).ceil();
        for part in (0..parts as u32).map(f64::from) {
            let ends = [part, part + 1.0].map(|done| wall.a.lerp(wall.b, done / parts));
            self.list(Rectangle::around(ends).grown(WALL_REACH), true);
        }
        self.records.push(bytemuck::cast([wall.a, wall.b].map(to_grains)));
    }

    /// Lists the wall or piece of ground that is pushed onto `records` next in every grid cell that `bounds` touches.
    fn list(&mut self, bounds: Rectangle, is_wall: bool) {
        let [low, high] = [bounds.min, bounds.max].map(|corner| to_grains(corner) >> CELL_BITS);
        for cell in (low.y..=high.y).flat_map(|row| (low.x..=high.x).map(move |column| IVec2::new(column, row))) {
            let hashes = cell.as_uvec2().wrapping_mul(CELL_PRIMES);
            self.entries.push((hashes.x ^ hashes.y, is_wall, self.records.len() as u32));
        }
    }

    /// The site table's words: the four-word records of floors, pieces and walls, then one for each hash bucket, and
    /// then the buckets' lists.
    fn into_words(mut self, buckets: usize) -> Vec<u32> {
        self.entries.iter_mut().for_each(|entry| entry.0 &= buckets as u32 - 1);
        self.entries.sort_unstable();
        self.entries.dedup();
        let first_bucket = self.records.len();
        self.records.resize(first_bucket + buckets, [0; 4]);
        let mut words = self.records.into_flattened();
        for bucket in self.entries.chunk_by(|a, b| a.0 == b.0) {
            let pieces = bucket.partition_point(|&(_, is_wall, _)| !is_wall);
            let bounds = [0, pieces, bucket.len().min(pieces + MOST_WALLS)];
            let (record, start) = (4 * (first_bucket + bucket[0].0 as usize), words.len());
            words[record..record + 3].copy_from_slice(&bounds.map(|bound| (start + bound) as u32));
            words.extend(bucket[..bounds[2]].iter().map(|&(.., record)| record));
        }
        words
    }
}
