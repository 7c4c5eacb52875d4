//! The text of an imported scenario.

use geo::{Area, MapCoords, MultiPolygon};
use toml::Value;
use wkt::ToWkt;

use super::findings::describe;
use crate::error::rounded;
use crate::geometry::{Rectangle, coord, point};
use crate::import::layout::Part;
use crate::import::shapes::bounds;
use crate::import::storeys::DrawnStorey;

/// The height that is assumed from one storey to the next, in m, since a plan does not give it.
const STOREY_M: f64 = 3.0;

pub struct Draft {
    pub text: String,
}

pub fn rectangle(Rectangle { min, max }: Rectangle) -> Value {
    [min.x, min.y, max.x, max.y].map(rounded).to_vec().into()
}

pub fn area(area: &MultiPolygon) -> Value {
    match area.0.len() == 1 && area.unsigned_area() > 0.9999 * bounds(area).size().element_product() {
        true => rectangle(bounds(area)),
        false => area.map_coords(|vertex| coord(point(vertex).map(rounded))).wkt_string().into(),
    }
}

/// A value as TOML. A long list of lists, or one of long texts, gets a line for each.
fn laid_out(value: &Value) -> String {
    let is_sentence = |item: &Value| item.as_str().is_some_and(|text| text.len() > 60);
    match value
        .as_array()
        .filter(|items| items.len() > 4 && items.iter().all(Value::is_array) || items.iter().any(is_sentence))
    {
        Some(items) => format!("[\n{}]", String::from_iter(items.iter().map(|item| format!("    {item},\n")))),
        None => value.to_string(),
    }
}

/// The name of the floor which a storey becomes.
pub fn floor_name(storey: &DrawnStorey) -> String {
    storey.title.clone().unwrap_or(format!("floor {}", storey.level))
}

pub fn elevation_m(storey: &DrawnStorey) -> f64 {
    STOREY_M * f64::from(storey.level)
}

/// What stands in for the GUID of a drawing's storey, or of its only floor.
pub fn storey_guid(storey: Option<&DrawnStorey>) -> String {
    format!("storey {}", storey.map_or(0, |storey| storey.level))
}

impl Draft {
    pub fn new(name: &str, crs: Option<&str>) -> Self {
        let mut draft = Self { text: String::new() };
        draft.keys([("name", Some(name.into())), ("crs", crs.map(Value::from))]);
        draft
    }

    pub fn keys<'a>(&mut self, keys: impl IntoIterator<Item = (&'a str, Option<Value>)>) {
        self.text.extend(keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", laid_out(&value?)))));
    }

    /// Adds one line of comment to the table that is being written, unless `text` is empty.
    pub fn remark(&mut self, text: &str) {
        self.text.extend((!text.is_empty()).then(|| format!("# {}.\n", text.replace(char::is_control, " "))));
    }

    /// Adds the grave guesses as `warnings`. It must come before any table.
    pub fn warnings(&mut self, parts: &[Part], floors: &[String]) {
        let warnings = Vec::from_iter(parts.iter().filter(|part| part.is_grave).map(|part| describe(part, floors)));
        self.keys([("warnings", (!warnings.is_empty()).then(|| warnings.into()))]);
    }

    /// Adds the table of occupant loads, and the crowd that fills the rooms if there are any. It must come before any
    /// other table.
    pub fn occupants(&mut self, has_rooms: bool) {
        if has_rooms {
            self.comment("The floor area per person: \"ibc\", or \"adb\" for England's Approved Document B.");
            self.keys([("occupancy", Some("ibc".into()))]);
            self.comment("Everyone sets off at once. For a pre-movement time, add a `delay`, such as { median = 60, sigma = 0.5 }.");
            self.table("crowds", [("name", Some("occupants".into())), ("rooms", Some(true.into()))]);
        }
    }

    pub fn table<'a>(&mut self, list: &str, keys: impl IntoIterator<Item = (&'a str, Option<Value>)>) {
        self.text += &format!("\n[[{list}]]\n");
        self.keys(keys);
    }

    /// Adds a paragraph of TOML comments. `text` may hold names from the plan file, with any line ends.
    pub fn comment(&mut self, text: &str) {
        self.text.push('\n');
        self.text.extend(text.lines().map(|line| format!("# {}\n", line.replace(char::is_control, " "))));
    }

    /// Adds the `[city]` table, and returns the whole text. `files` has the street map, and then perhaps the buildings.
    pub fn city(mut self, files: &[toml::Table], people: u32) -> String {
        self.text += "\n[city]\n";
        let files = ["map", "buildings"].into_iter().zip(files).map(|(key, file)| (key, Some(file.clone().into())));
        self.keys([("people", Some(people.into()))].into_iter().chain(files));
        self.text
    }

    /// Adds a floor. Its ground is the rectangle `open`, or else the first of the files. The other files are obstacles.
    pub fn floor(&mut self, files: &[toml::Table], open: Option<Rectangle>) {
        let (ground, obstacles) = files.split_at(usize::from(open.is_none()));
        self.table("floors", [("area", open.map(rectangle)), ("units", open.map(|_| "m".into()))]);
        self.keys(ground.iter().flatten().map(|(key, value)| (key.as_str(), Some(value.clone()))));
        self.keys([("obstacles", (!obstacles.is_empty()).then(|| obstacles.to_vec().into()))]);
    }

    /// Adds a floor for each of the storeys that one file draws side by side.
    pub fn storeys(&mut self, file: &toml::Table, storeys: &[DrawnStorey]) {
        self.comment(&format!(
            "The drawing has {} storeys side by side. Check their order and their offsets, give their true elevations,\n\
             and see that [[stairs]] join them. If it is one floor, keep one table, with a `box` round all of it.",
            storeys.len()
        ));
        for storey in storeys {
            self.table(
                "floors",
                [("name", Some(floor_name(storey).into())), ("elevation", Some(elevation_m(storey).into()))],
            );
            self.keys(file.iter().map(|(key, value)| (key.as_str(), Some(value.clone()))));
            let offset = storey.offset.to_array().map(rounded).to_vec();
            self.keys([("box", Some(rectangle(storey.window))), ("offset", Some(offset.into()))]);
            self.keys([("guid", Some(storey_guid(Some(storey)).into()))]);
        }
    }
}
