//! Plan files. Each format's module gives a drawing, which is then put in metres and repaired.

mod areas;
mod crs;
mod drawing;
pub mod drawn;
mod dxf;
mod geojson;
pub mod ifc;
mod inventory;
pub mod layout;
mod levels;
mod osm;
mod projection;
mod query;
mod repair;
mod rooms;
mod shapefile;
pub mod shapes;
pub mod storeys;
mod street_map;
mod units;
mod uses;
mod vadere;
mod window;
pub mod wkt;
mod words;

use std::path::Path;
use std::sync::Arc;

use geo::Polygon;
use glam::DVec2;
use rustc_hash::FxHashMap;

pub use self::areas::read_all;
pub use self::drawing::{Drawing, People, Role, Shape};
#[cfg(feature = "view")]
pub use self::dxf::{drawn_layers, layer_title};
pub use self::inventory::{Content, Fate, Inventory};
pub use self::projection::{EARTH_RADIUS_M, Globe, Projection, projection_file, utm_zone};
pub use self::repair::{Ground, Swing};
pub use self::shapefile::with_companions;
pub use self::street_map::read_map;
use crate::error::{Diagnostics, Fault, Place};
use crate::geometry::{Rectangle, point};
use crate::scenario::{Home, Label, PlanFile};
use crate::site::lattice::show;
use crate::site::map::Surroundings;
use crate::{limits, text};

/// A run warns of at most this many repairs to one file. `throng import` lists them all.
const MOST_NOTES: usize = 8;

/// A repair made to a plan or a fault found in it, with its position in the plan, in m, if it has one.
#[derive(Debug, Clone)]
pub struct Note {
    pub fault: Fault,
    pub spot: Option<DVec2>,
}

/// A plan file that has been read, with its coordinates converted to metres.
pub struct Plan {
    pub drawing: Drawing,
    pub repairs: Vec<Note>,
    /// The walkable ground, or why there is none.
    pub ground: Result<Ground, Note>,
    /// The storeys, if the plan seems to have several side by side and no `box` chooses one.
    pub storeys: Vec<storeys::DrawnStorey>,
    /// The attribution that the file's licence requires.
    pub credit: Option<String>,
    /// The buildings and water around the ground, if the plan is a street map.
    pub surroundings: Option<Arc<Surroundings>>,
}

impl From<Fault> for Note {
    fn from(fault: Fault) -> Self {
        Self { fault, spot: None }
    }
}

impl Note {
    fn at(spot: DVec2, place: &Place, what: &str, remedy: &str) -> Self {
        Self { fault: place.fault(format!("{what} at {}", show(spot)), remedy), spot: Some(spot) }
    }
}

impl Plan {
    pub fn read(file: &PlanFile, folder: &Home, named: &Label, projection: &mut Projection) -> Result<Self, Fault> {
        let mut repairs = Vec::new();
        if file.is_osm() {
            let (map, rest) = osm::read(file, &folder.join(&file.name), named, projection, &mut repairs)?;
            return Ok(street_map::plan_of(map, rest, file.level, named, repairs));
        }
        let (mut drawing, label) = read_drawing(file, folder, named, projection, &mut repairs)?;
        file.width_m.into_iter().for_each(|width_m| street_map::widen_lines(&mut drawing, width_m, &label));
        let ground = repair::ground(&mut drawing, file.tolerance_m, &label, &mut repairs);
        if let Ok(ground) = &ground {
            excuse_what_lies_off(&mut drawing, &ground.pieces);
        }
        let may_have_storeys = drawing.is_linework && file.is_ground && file.window.is_none();
        let storeys = if may_have_storeys { storeys::find(&drawing) } else { Vec::new() };
        Ok(Self { drawing, repairs, ground, storeys, credit: None, surroundings: None })
    }

    /// Warns of whatever could change a run's results: content that was missed, storeys side by side, and repairs.
    pub fn warn(&self, named: &Label, diagnostics: &Diagnostics) {
        self.drawing.inventory.warnings(named).into_iter().for_each(|warning| diagnostics.warn(warning));
        if !self.storeys.is_empty() {
            diagnostics.warn(named.fault(
                format!("seems to hold {} storeys side by side, which are taken for one floor", self.storeys.len()),
                "give each a floor with its `box` and `offset`, as `throng import` does; or a `box` round all, if it is one",
            ));
        }
        warn_of(self.repairs.clone(), named, diagnostics);
    }
}

/// Drops the warnings about unused shapes that lie off the ground, such as a frame or a legend, which cannot change the
/// results. If the plan has no outline, shapes that surround its walls keep their warning: they may be the outline.
fn excuse_what_lies_off(drawing: &mut Drawing, ground: &[Polygon]) {
    let bounds = Rectangle::around(ground.iter().flat_map(Polygon::exterior).copied().map(point)).grown(-1e-3);
    let mut kinds = FxHashMap::<&str, (bool, Rectangle)>::default();
    for shape in &drawing.left_out {
        let (is_off, extent) = kinds.entry(&shape.name).or_insert((true, shape.bounds()));
        *is_off &= shape.pieces().all(|piece| piece.within(bounds).is_none());
        *extent = extent.joined(shape.bounds());
    }
    let has_outline = drawing.with_role(Role::Walkable).next().is_some() || drawing.window.is_some();
    let surrounds = |extent: Rectangle| bounds.corners().iter().all(|&corner| extent.distance(corner) == 0.0);
    drawing.inventory.excuse("it lies off the ground", |name| {
        kinds.get(name).is_some_and(|&(is_off, extent)| is_off && (has_outline || !surrounds(extent)))
    });
}

/// Refuses coordinates so large that they would overflow in the geometry.
fn check_coordinates(mut points: impl Iterator<Item = DVec2>, label: &Label) -> Result<(), Fault> {
    points.find(|point| !point.abs().cmple(DVec2::splat(1e3 * limits::COORDINATE)).all()).map_or(Ok(()), |wild| {
        let problem = format!("has a coordinate of {:e}", wild.abs().max_element());
        Err(label.fault(problem, format!("keep them within {} m", limits::COORDINATE)))
    })
}

/// Reads a plan file as a drawing in metres, with its lines joined. Also returns the label that names the file in
/// faults.
fn read_drawing(
    file: &PlanFile,
    folder: &Home,
    named: &Label,
    projection: &mut Projection,
    notes: &mut Vec<Note>,
) -> Result<(Drawing, Label), Fault> {
    let path = folder.join(&file.name);
    let label = Label { place: Place::whole(path.display()), subject: "the plan".into() };
    let mut drawing = parse(file, &path, folder.allows_sql, named, &label)?;
    let vertices = drawing.shapes.iter().flat_map(Shape::points).count();
    if vertices > limits::VERTICES {
        return Err(
            label.fault(format!("has {vertices} vertices"), format!("simplify it to {} or fewer", limits::VERTICES))
        );
    }
    check_coordinates(drawing.shapes.iter().flat_map(Shape::points), &label)?;
    for shapes in [&mut drawing.left_out, &mut drawing.labels] {
        shapes.retain(|shape| check_coordinates(shape.points(), &label).is_ok());
    }
    if !drawing.shapes.iter().any(|shape| shape.role == Role::Walkable || shape.role.is_wall()) {
        let remedy = "give at least one, such as POLYGON ((0 0, 20 0, 20 10, 0 10, 0 0))";
        let empty = (vertices == 0).then(|| label.fault("holds no polygon", remedy));
        drawing.inventory.warnings(&label).into_iter().next().or(empty).map_or(Ok(()), Err)?;
    }
    projection.put_in_metres(&mut drawing, file, named, notes)?;
    check_coordinates(drawing.shapes.iter().flat_map(Shape::points), &label)?;
    drawing.move_points(|point| point + file.offset);
    if file.is_ground {
        let unit_m = file.unit_m.or(drawing.unit_m).unwrap_or(1.0);
        levels::check_heights(&mut drawing, unit_m);
    }
    if drawing.is_linework {
        repair::join_lines(&mut drawing, file.tolerance_m, notes);
    }
    window::crop(&mut drawing, named, notes)?;
    let (bounds, window) = (drawing.bounds(), drawing.window.iter().flat_map(Polygon::exterior).copied().map(point));
    let taken = drawing
        .window
        .as_ref()
        .map_or(bounds, |_| Rectangle::around(window.map(|corner| corner.clamp(bounds.min, bounds.max))));
    crate::site::check_scale(&[], taken, Some(1.0), named)?;
    Ok((drawing, label))
}

fn parse(file: &PlanFile, path: &Path, allows_sql: bool, named: &Label, label: &Label) -> Result<Drawing, Fault> {
    let (extension, is_packed) = (&*file.extension(), file.name.to_lowercase().ends_with(".gz"));
    let with_text = |parse: &dyn Fn(&str) -> Result<Drawing, Fault>| {
        let text = text::read_unpacked(path, &named.place, limits::FILE_BYTES)?;
        parse(&text).map(|drawing| Drawing { fingerprint: text, ..drawing })
    };
    if ifc::is_model(path) {
        return Err(named.fault("is an IFC model, which has many floors", "make a scenario of it with `throng import`"));
    }
    if extension == "dwg" {
        return Err(named.fault("is a DWG file, which Throng does not read", dxf::FROM_DWG));
    }
    if file.layers.is_some() && extension != "dxf" {
        return Err(named.fault("has no layers", "`layers` is for DXF; choose features with `where`"));
    }
    if !file.filter.is_empty() && ["wkt", "txt", "scenario", "sql"].contains(&extension) {
        return Err(named.fault("has no properties", "`where` is for GeoJSON, shapefiles and DXF"));
    }
    if file.level != 0 {
        return Err(named.fault("is not OpenStreetMap", "remove `level`"));
    }
    if file.width_m.is_some() && ["wkt", "txt", "scenario", "dxf"].contains(&extension) {
        return Err(
            named.fault("is not a format for centre lines", "give them as a shapefile, as GeoJSON or by a query")
        );
    }
    match extension {
        "sql" if !allows_sql => Err(named.fault(
            "is a query, which would run in your database with your rights",
            "read it, and if you trust it add --allow-sql, or allow_sql=True in Python, or call Scenario::allow_sql",
        )),
        "sql" => query::run(&text::read(path, &named.place)?, file, label),
        "wkt" | "txt" => with_text(&|text| wkt::parse_file(text, label)),
        "geojson" | "json" => with_text(&|text| geojson::parse(text, file, label)),
        "scenario" => with_text(&|text| vadere::parse(text, label)),
        "dxf" => dxf::parse(
            &text::read_bytes(text::open_unpacked(path), path, &named.place, limits::FILE_BYTES)?,
            file,
            label,
        ),
        "shp" | "zip" if !is_packed => shapefile::read(path, extension == "zip", file, named, label),
        _ => Err(named.fault(
            "is not a plan format that Throng reads",
            "give a .wkt, .geojson, .dxf, .shp, .zip, .osm, .pbf, .sql or .scenario file",
        )),
    }
}

fn fingerprint(bytes: &[u8]) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}

pub fn warn_of(repairs: Vec<Note>, named: &Label, diagnostics: &Diagnostics) {
    if repairs.len() > MOST_NOTES {
        let problem = format!("needs {} repairs, of which {MOST_NOTES} are listed", repairs.len());
        diagnostics.warn(named.fault(problem, "`throng import` lists them all, and marks them in a picture"));
    }
    repairs.into_iter().take(MOST_NOTES).for_each(|note| diagnostics.warn(note.fault));
}
