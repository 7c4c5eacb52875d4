//! JuPedSim's SQLite format, version 2.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec2;
use rusqlite::Connection;

use crate::error::{Result, Writing, rounded};
use crate::site::Site;
use crate::site::lattice::{to_metres, to_units};
use crate::trajectories::{FrameWriter, Row};

/// The SQLite application id, which marks a database as written by Throng.
pub const MARK: [u8; 4] = *b"Thng";
/// Where SQLite keeps the application id in the file's header, in bytes.
pub const MARK_OFFSET: usize = 68;

/// Creates the tables. The file gets its final name only when it is complete, so it needs no rollback journal.
const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    BEGIN;
    CREATE TABLE trajectory_data (
        frame INTEGER NOT NULL, id INTEGER NOT NULL,
        pos_x REAL NOT NULL, pos_y REAL NOT NULL, ori_x REAL NOT NULL, ori_y REAL NOT NULL
    );
    CREATE TABLE metadata (key TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE geometry (hash INTEGER NOT NULL, wkt TEXT NOT NULL);
    CREATE TABLE frame_data (frame INTEGER NOT NULL, geometry_hash INTEGER NOT NULL);
    CREATE INDEX frame_id_idx ON trajectory_data (frame, id);
    CREATE UNIQUE INDEX geometry_hash ON geometry (hash);";

/// The extra columns for a site with several floors. JuPedSim and PedPy ignore extra columns.
const FLOOR_COLUMNS: &str = "
    ALTER TABLE trajectory_data ADD COLUMN pos_z REAL;
    ALTER TABLE trajectory_data ADD COLUMN floor TEXT;
    ALTER TABLE geometry ADD COLUMN floor TEXT;
    ALTER TABLE geometry ADD COLUMN elevation REAL;";

pub struct Writer {
    database: Connection,
    path: PathBuf,
    site: Arc<Site>,
}

impl Writer {
    pub fn create(path: &Path, site: &Arc<Site>, fps: f64) -> Result<Self> {
        // SQLite would read a relative name that starts with `file:` as a URI.
        let database = Connection::open(std::path::absolute(path).writing(path)?).writing(path)?;
        let writer = Self { database, path: path.into(), site: site.clone() };
        writer.describe(site, fps).writing(path)?;
        Ok(writer)
    }

    fn describe(&self, site: &Site, fps: f64) -> rusqlite::Result<()> {
        self.database.pragma_update(None, "application_id", i32::from_be_bytes(MARK))?;
        self.database.execute_batch(SCHEMA)?;
        if site.has_several_floors() {
            self.database.execute_batch(FLOOR_COLUMNS)?;
        }
        let in_plan = |local| site.origin_at(local).to_plan(to_units(local));
        for (hash, floor) in (1..).zip(&site.floors) {
            let wkt = site.wkt_of(floor);
            match site.has_several_floors() {
                true => self
                    .database
                    .execute("INSERT INTO geometry VALUES (?, ?, ?, ?)", (hash, wkt, &floor.name, floor.elevation_m)),
                false => self.database.execute("INSERT INTO geometry VALUES (?, ?)", (hash, wkt)),
            }?;
        }
        let (min, max) = (in_plan(site.floor_bounds(0).min), in_plan(site.floor_bounds(0).max));
        self.database.execute("INSERT INTO metadata VALUES ('version', '2')", [])?;
        for (key, value) in [("fps", fps), ("xmin", min.x), ("xmax", max.x), ("ymin", min.y), ("ymax", max.y)] {
            self.database.execute("INSERT INTO metadata VALUES (?, ?)", (key, format!("{value:?}")))?;
        }
        Ok(())
    }

    fn insert(&self, frame: i64, rows: &[Row]) -> rusqlite::Result<()> {
        self.database.execute("INSERT INTO frame_data VALUES (?, 1)", [frame])?;
        let site = &self.site;
        let more = if site.has_several_floors() { ", ?, ?" } else { "" };
        let mut insert =
            self.database.prepare(&format!("INSERT INTO trajectory_data VALUES (?, ?, ?, ?, ?, ?{more})"))?;
        for row in rows {
            let (local, heading) = (to_metres(row.position), Vec2::from(row.heading).as_dvec2().normalize_or_zero());
            let [x, y] = site.origin_at(local).to_plan(row.position).into();
            match site.floor_name(local) {
                Some(floor) => insert.execute((
                    frame,
                    row.id,
                    x,
                    y,
                    heading.x,
                    heading.y,
                    rounded(site.elevation_m(local)),
                    floor,
                ))?,
                None => insert.execute((frame, row.id, x, y, heading.x, heading.y))?,
            };
        }
        Ok(())
    }
}

impl FrameWriter for Writer {
    fn write(&mut self, frame: u64, rows: &[Row]) -> Result<()> {
        self.insert(frame as i64, rows).writing(&self.path)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.database.execute_batch("COMMIT").writing(&self.path)
    }
}
