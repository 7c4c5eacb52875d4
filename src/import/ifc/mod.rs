//! IFC models. A building's levels, doors, stairs and rooms are found from its geometry, since attributes are often wrong.

mod curved_ramps;
mod doors;
mod doorways;
mod file;
mod floors;
mod levels;
mod lifts;
mod model;
mod parsing;
mod railings;
mod reach;
mod rooms;
mod solid;
mod stairs;
mod surfaces;
mod treads;

use std::path::Path;

use rayon::prelude::*;

use self::doorways::Doorway;
pub use self::file::is_model;
use self::levels::Level;
use self::model::{Class, Model};
use self::stairs::Found;
use self::surfaces::Surfaces;
use super::layout::{Building, Part, name_all};
use super::{Fate, Inventory};
use crate::error::{Fault, Place};
use crate::limits;

pub fn read(path: &Path, takes_furniture: bool) -> Result<Building, Fault> {
    let place = Place::whole(path.display());
    let model = parsing::parse(&file::read(path)?, takes_furniture, &place)?;
    let surfaces = Surfaces::of(&model);
    let (chains, landings) = treads::find(&model, &surfaces);
    let of_slopes = surfaces.slopes.iter().filter_map(|(element, slope)| Found::of_slope(&model, element, slope));
    let mut found = Vec::from_par_iter(chains.par_iter().flat_map_iter(|chain| Found::of_chain(&model, chain)));
    found.extend(of_slopes);
    found.extend(surfaces.curved.iter().map(|(element, contours)| Found::of_contours(&model, element, contours)));
    let [visible, slabs] = [&surfaces.floors, &surfaces.slabs]
        .map(|all| [treads::without_treads(all, &chains), landings.clone()].concat());
    let mut levels = levels::find(&model, visible, &slabs, &Vec::from_iter(found.iter().flat_map(|one| one.ends_m)));
    if levels.len() > limits::FLOORS {
        return Err(
            place.fault(format!("the model has {} levels", levels.len()), format!("the limit is {}", limits::FLOORS))
        );
    }

    let (mut doorways, mut strays) = doorways::find(&model, &levels);
    let gaps = levels.par_iter_mut().enumerate().flat_map_iter(|(index, level)| {
        level.enclose(&model, &doors::shut(&doorways, index)).into_iter().map(move |span| Doorway::gap(index, span))
    });
    doorways.extend(Vec::from_par_iter(gaps));
    found.iter().for_each(|one| one.mark_porch(&mut levels));
    let sides = doors::sides(&doorways, &levels);
    let grade_m = doors::grade_m(&model, &doorways, &sides, &levels);
    let mut parts = lifts::find(&model, &doorways, &mut levels);
    parts.extend(doors::cut(&model, &doorways, &sides, &mut levels, &parts, grade_m));
    strays.extend(stairs::place_all(&model, found, &mut levels, &mut parts, grade_m));
    let (rooms, stray_rooms) = rooms::find(&model, &levels, &doorways, &parts);
    parts.extend(rooms);
    reach::prune(&mut levels, &mut parts);
    if levels.iter().all(|level| level.ground.0.is_empty()) {
        return Err(place.fault(
            "the model has no floor to walk on: it has no slab with a door on it, and no space",
            "export the architectural model, with its slabs or spaces, walls and doors",
        ));
    }

    let faulty = model.elements.iter().filter(|element| element.is_faulty);
    let faulty = faulty
        .map(|element| element.left_out("element", "Its shape could not be meshed", element.class != Class::Covering));
    for (elevation_m, part) in strays.into_iter().chain(stray_rooms).chain(faulty) {
        parts.push(Part { floor: nearest_floor(&levels, elevation_m), ..part });
    }
    for part in parts.iter_mut().filter(|part| {
        levels[part.floor].ground.0.is_empty() && (!part.is_grave || levels[part.floor].slabs.0.is_empty())
    }) {
        part.floor = nearest_floor(&levels, levels[part.floor].elevation_m);
    }
    name_all(&mut parts);
    Ok(Building { floors: floors::named(&model, &levels), parts, inventory: inventory(&model) })
}

/// The index of the level with ground that is nearest to an elevation.
fn nearest_floor(levels: &[Level], elevation_m: f64) -> usize {
    let off_m = |index: &usize| (levels[*index].elevation_m - elevation_m).abs();
    let walked = (0..levels.len()).filter(|&index| !levels[index].ground.0.is_empty());
    walked.min_by(|a, b| off_m(a).total_cmp(&off_m(b))).unwrap_or(0)
}

fn inventory(model: &Model) -> Inventory {
    let mut inventory = Inventory::default();
    for element in model.elements.iter().filter(|element| !element.solid.triangles.is_empty()) {
        let role = match element.class {
            Class::Wall | Class::Frame | Class::Railing | Class::Furniture => "obstacles",
            Class::Slab | Class::Covering => "floors",
            Class::Stairs => "stairs",
            Class::Door | Class::Opening => "doorways",
            Class::Space => "rooms",
            Class::Lift => "lifts",
            Class::Terrain => "terrain",
        };
        inventory.add(&element.entity, 1, Fate::Taken(role));
    }
    let furniture = Fate::Missed {
        why: "furniture and fittings count only on request",
        remedy: "add --furniture to make obstacles of them",
    };
    model.furniture.iter().for_each(|(entity, &count)| inventory.add(entity, count, furniture));
    model
        .others
        .iter()
        .for_each(|(entity, &count)| inventory.add(entity, count, Fate::LeftOut("services and small parts")));
    inventory
}
