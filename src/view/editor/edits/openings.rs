//! Keeps the walls in step with a door or an exit that is moved or resized. Its line alone only counts who passes.

use std::collections::BTreeSet;

use toml::Value;

use super::reshape;
use crate::scenario::document::{Edit, as_number, number};
use crate::view::editor::plan::{Element, Form, Plan};

/// A wall that fills a gap reaches this far into each jamb, in m, so that a slanted jamb leaves no slit.
const KEYED_M: f64 = 0.02;

/// Like [`reshape`] for one element. A door or an exit that comes to reach into a wall cuts it, and a door that is
/// narrowed or moved into another wall has its old gap walled up.
pub fn refit(tree: &Value, plan: &Plan, old: &Element, new: &Element) -> Vec<Edit> {
    let mut edits = reshape(tree, old, new);
    let Some((was, line)) = old.opening().zip(new.opening()).filter(|_| !edits.is_empty()) else { return edits };
    let (address, mut wall_m) = (old.address.key("through_wall"), plan.wall_to_cut_m(new));

    let tables = BTreeSet::from_iter(old.floors.iter().filter_map(|&floor| Some(&plan.floors.get(floor)?.address)));
    // An obstacle lies on every storey of a repeated floor, and would shut the gap on those that lack the door.
    let is_on_all = plan.floors.iter().filter(|floor| tables.contains(&floor.address)).count() == old.floors.len();
    if let Some(gap) = plan.gap_of(old).filter(|_| is_on_all) {
        let (closed_m, [from_m, to_m]) = (gap.closed_m(line), gap.depth_m);
        let stays = closed_m > 0.0;
        if closed_m < gap.closed_m(was) - 0.005 && (stays || (gap.is_in_wall && wall_m.is_some())) {
            let wall = Form::of_area(vec![gap.span.stretched(KEYED_M).strip(from_m, to_m)]).value();
            edits.extend(tables.iter().map(|floor| Edit::Push(floor.key("obstacles"), wall.clone())));
            wall_m = wall_m.into_iter().chain(stays.then(|| gap.wall_to_cut_m(line))).reduce(f64::max);
        }
    }
    let cut_m = address.find(tree).and_then(as_number).unwrap_or(0.0);
    edits.extend(wall_m.filter(|&wall_m| wall_m > cut_m + 1e-3).map(|wall_m| Edit::Set(address, number(wall_m))));
    edits
}
