//! The largest inputs that Throng accepts. `docs/limits.md` lists these limits, and a test checks that it agrees.

/// Size of a scenario or plan file, in bytes.
pub const FILE_BYTES: u64 = 64 << 20;
/// Size of a recording, unpacked, in bytes.
pub const RECORDING_BYTES: u64 = 1 << 30;
/// Positions in one recording.
pub const RECORDED_POSITIONS: usize = 30_000_000;
/// Rows of a table of photos or check-ins.
pub const SIGHTINGS: usize = 10_000_000;
/// People in one run. A device's largest buffer may hold fewer.
pub const PEOPLE: u32 = 16_000_000;
/// Runs in an ensemble.
pub const RUNS: u32 = 100_000;
/// Width and height of a plan, in metres. Positions are 32 bits of 10 micrometres.
pub const SITE_SPAN: f64 = 40_000.0;
/// Size of any coordinate, in metres.
pub const COORDINATE: f64 = 1e8;
/// Length of a counting line within the plan, in metres. Differences of positions have 31 bits.
pub const LINE_LENGTH: f64 = 20_000.0;
/// Length of a periodic floor, in metres. A neighbour search may start up to half this far west of the site's
/// origin, and the shaders' `CELL_BIAS` must leave room for that.
pub const PERIOD: f64 = 2_000.0;
/// Vertices of one area or plan, and crossings of the outlines that make it up.
pub const VERTICES: usize = 1_000_000;
/// Tiles that cover the walkable ground. One route field over this many fills 128 MiB.
pub const TILES: usize = 400_000;
/// Entries in all the tiles' lists of nearby walls, exits, lines and zones.
pub const TILE_LIST_ENTRIES: usize = 100_000_000;
/// Entries in one tile's lists of nearby walls, exits, lines and zones. This bounds the kernels' loops over them.
pub const ONE_TILE_ENTRIES: usize = 4_000;
/// Memory of all route fields together, in bytes.
pub const FIELD_BYTES: usize = 1 << 30;
/// Floors in a scenario, counting each copy of a floor that repeats.
pub const FLOORS: usize = 250;
/// Steps that are drawn for one `[[stairs]]`.
pub const STEPS: usize = 200;
/// Seats of one stand, if all its rows were as long as the last.
pub const SEATS: usize = 500_000;
/// Size of an IFC model, unpacked, in bytes.
pub const MODEL_BYTES: u64 = 512 << 20;
/// Triangles of those elements of an IFC model that are read.
pub const MODEL_TRIANGLES: usize = 20_000_000;
/// Size of a gzipped slice file of FDS, unpacked, in bytes.
pub const SLICE_BYTES: u64 = 4 << 30;
/// Items of any one kind in a scenario, such as exits, crowds or stairs, counting each copy of one that repeats.
pub const ITEMS: usize = 10_000;
/// Faults that are listed for one input.
pub const FAULTS: usize = 200;
/// Goals of one person's errands. The kernels keep one bit for each goal.
pub const GOALS: u32 = 64;
/// Any time in a scenario, and the length of a recording, in seconds.
pub const TIME: f64 = 1e6;
/// Nodes of a street map within its bounding box, and also nodes of the street network that is made from the map.
pub const MAP_NODES: usize = 4_000_000;
/// The number of a city's people times the number of days simulated.
pub const PERSON_DAYS: u32 = 4_000_000;
/// Any time in a city, in seconds.
pub const CITY_TIME: f64 = 400.0 * 86_400.0;
/// Friendships that are generated for a city.
pub const FRIENDSHIPS: u32 = 10_000_000;
/// Links in all of a city's distinct routes.
pub const ROUTE_LINKS: usize = 250_000_000;
/// Joints of a motion clip.
pub const JOINTS: usize = 1_000;
/// Frames of a motion clip.
pub const CLIP_FRAMES: usize = 200_000;
/// People in an exported glTF file.
pub const ANIMATED_PEOPLE: usize = 2_000;
/// Poses in an exported glTF file: the number of people times the number of frames.
pub const ANIMATED_POSES: usize = 2_000_000;
/// People that one neighbour search looks at. The fixed-point sums are sized for it.
pub const NEIGHBOURS: u32 = 10_000;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_these_limits_in_this_order() {
        let rows = include_str!("../docs/limits.md").lines().filter(|line| line.starts_with("| ")).skip(1);
        let listed: Vec<_> = rows.map(|row| row.split('|').nth(2).unwrap().trim()).collect();
        let limits = format!(
            "{} MiB, {} MiB, {RECORDED_POSITIONS}, {SIGHTINGS}, {PEOPLE}, {RUNS}, {SITE_SPAN} m, {COORDINATE} m, {LINE_LENGTH} m, {PERIOD} m, {VERTICES}, {TILES}, {TILE_LIST_ENTRIES}, {ONE_TILE_ENTRIES}, \
             {} MiB, {FLOORS}, {STEPS}, {SEATS}, {} MiB, {MODEL_TRIANGLES}, {} MiB, {ITEMS}, {FAULTS}, {GOALS}, {TIME} s, {MAP_NODES}, {PERSON_DAYS}, {CITY_TIME} s, {FRIENDSHIPS}, {ROUTE_LINKS}, \
             {JOINTS}, {CLIP_FRAMES}, {ANIMATED_PEOPLE}, {ANIMATED_POSES}, {NEIGHBOURS}",
            FILE_BYTES >> 20,
            RECORDING_BYTES >> 20,
            FIELD_BYTES >> 20,
            MODEL_BYTES >> 20,
            SLICE_BYTES >> 20,
        );
        assert_eq!(listed.join(", "), limits);
    }
}
