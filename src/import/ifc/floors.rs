//! Names the walking levels after the model's storeys.

use geo::Area;

use super::levels::Level;
use super::model::{Model, Storey};
use crate::error::rounded;
use crate::import::layout::Floor;
use crate::import::shapes::in_millimetres;

/// A storey names the levels from this far under its own elevation up, in m.
const UNDER_STOREY_M: f64 = 0.5;

/// The levels as floors. The largest level of each storey has that storey's name, and the others add their height.
pub fn named(model: &Model, levels: &[Level]) -> Vec<Floor> {
    let storey_of = |level: &Level| {
        let order = |a: &&Storey, b: &&Storey| a.elevation_m.total_cmp(&b.elevation_m);
        let below = model.storeys.iter().filter(|storey| storey.elevation_m <= level.elevation_m + UNDER_STOREY_M);
        below.max_by(order).or(model.storeys.iter().min_by(order))
    };
    let mut floors = Vec::<Floor>::new();
    for level in levels {
        let storey = storey_of(level);
        let (name, guid) = storey.map_or(("", ""), |storey| (storey.name.trim(), &storey.guid));
        let name = String::from_iter(name.replace(char::is_control, " ").chars().take(60));
        let is_main = levels.iter().all(|other| {
            storey_of(other).map(|storey| &storey.guid) != storey.map(|storey| &storey.guid)
                || (other.ground.unsigned_area(), level.elevation_m)
                    <= (level.ground.unsigned_area(), other.elevation_m)
        });
        let is_plain =
            is_main && !name.is_empty() && floors.iter().all(|floor| floor.name != name || floor.ground.0.is_empty());
        let height = if is_plain { String::new() } else { format!(" at {:.2} m", level.elevation_m) };
        floors.push(Floor {
            name: format!("{}{height}", if name.is_empty() { "floor" } else { &name }),
            guid: format!("{guid}{}", if is_main { "" } else { &height }),
            elevation_m: rounded(level.elevation_m),
            ground: in_millimetres(&level.ground),
            voids: in_millimetres(&level.voids()),
            slabs: level.slabs.clone(),
            obstacles: level.obstacles.clone(),
        });
    }
    floors
}
