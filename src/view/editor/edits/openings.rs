//! Keeps the walls in step with a door or an exit that is moved or resized. Its line alone only counts who passes.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use super::Additions;
use crate::geometry::Segment;
use crate::scenario::document::{Address, Edit, as_number, number};
use crate::view::editor::plan::{DoorGap, Element, Form, Masonry, Plan, numbers_value};

/// A wall that fills a gap reaches this far into each jamb, in m, so that a slanted jamb leaves no slit.
const KEYED_M: f64 = 0.02;
/// Lengths that differ by less than this, in m, are the same.
const SAME_M: f64 = 0.005;

struct Refit<'a> {
    plan: &'a Plan,
    /// Each element that changes, as it will be.
    changed: BTreeMap<&'a Address, &'a Element>,
    additions: Additions<'a>,
    /// The `through_wall` that each door or exit needs, in m.
    cuts_m: BTreeMap<&'a Address, f64>,
}

/// The edits that must go with giving elements the forms of `changed`. A door or an exit that comes to reach into a wall
/// cuts it, and the gap that a door no longer fills is walled up.
pub fn refit(tree: &Value, plan: &Plan, changed: &[Element]) -> Vec<Edit> {
    let mut refit = Refit {
        plan,
        changed: changed.iter().map(|element| (&element.address, element)).collect(),
        additions: Additions::on(tree, plan, 0),
        cuts_m: BTreeMap::new(),
    };
    for new in changed {
        let lines = plan.element(&new.address).and_then(Element::opening).zip(new.opening());
        let Some(lines) = lines.filter(|(was, line)| was != line) else { continue };
        // The storeys of a repeated floor share their walls, so one of them stands for all.
        let tables = new.floors.iter().filter_map(|&floor| Some((&plan.floors.get(floor)?.address, floor)));
        BTreeMap::from_iter(tables).into_values().for_each(|floor| refit.opening(new, lines.into(), floor));
    }
    let cuts = refit.cuts_m.into_iter().map(|(address, wall_m)| (address.key("through_wall"), wall_m));
    let deeper = cuts.filter(|(key, wall_m)| *wall_m > key.find(tree).and_then(as_number).unwrap_or(0.0) + 1e-3);
    deeper.map(|(key, wall_m)| Edit::Set(key, number(wall_m))).chain(refit.additions.edits).collect()
}

/// Whether a door that goes from one line to another leaves some of its gap, or can no longer be told to stand in it.
fn leaves(masonry: &Masonry<'_>, gap: &DoorGap, [was, line]: [Segment; 2]) -> bool {
    let (closed_m, is_in_a_gap) = (gap.closed_m(line), masonry.gap_at(line).is_some());
    if closed_m == 0.0 {
        // A door that is put into another gap, or further along a corridor, only counts elsewhere.
        let has_left_whole = line.a != was.a && line.b != was.b;
        return gap.is_in_wall && !(has_left_whole && is_in_a_gap);
    }
    let is_short = closed_m < gap.span.along().length() - SAME_M && (closed_m - gap.closed_m(was)).abs() > SAME_M;
    is_short || !is_in_a_gap
}

impl<'a> Refit<'a> {
    fn opening(&mut self, new: &'a Element, [was, line]: [Segment; 2], floor: usize) {
        // Walls that move too take their gaps along, and get no new ones.
        let masonry = self.plan.masonry(floor).without(|element| self.changed.contains_key(&element.address));
        masonry.wall_to_cut_m(new).into_iter().for_each(|wall_m| self.cut(new, wall_m));
        let gap = (new.list == "doors").then(|| masonry.gap_at(was)).flatten();
        gap.filter(|gap| leaves(&masonry, gap, [was, line])).into_iter().for_each(|gap| self.wall_up(&gap, new, floor));
    }

    fn cut(&mut self, opening: &'a Element, wall_m: f64) {
        let cut_m = self.cuts_m.entry(&opening.address).or_default();
        *cut_m = cut_m.max(wall_m);
    }

    /// Fills the gap that `door` has stood in, and has every door that is to stand there cut its own.
    fn wall_up(&mut self, gap: &DoorGap, door: &Element, floor: usize) {
        let (plan, [from_m, to_m]) = (self.plan, gap.depth_m);
        let table = &plan.floors[floor].address;
        let wall = Form::of_area(vec![gap.span.stretched(KEYED_M).strip(from_m, to_m)]);
        self.additions.push(table.key("obstacles"), wall.value());

        let storeys = BTreeSet::from_iter((0..plan.floors.len()).filter(|&other| plan.floors[other].address == *table));
        let mut doorless = &storeys - &BTreeSet::from_iter(door.floors.iter().copied());
        let doors = plan.elements.iter().filter(|other| other.list == "doors");
        for old in doors.filter(|other| other.floors.iter().any(|floor| storeys.contains(floor))) {
            let new = self.changed.get(&old.address).copied().unwrap_or(old);
            let [was, line] = [old, new].map(|own| own.opening().filter(|&line| gap.closed_m(line) > 0.0));
            line.into_iter().for_each(|line| self.cut(new, gap.wall_to_cut_m(line)));
            doorless.retain(|floor| was.is_none() || !old.floors.contains(floor));
        }
        // An obstacle lies on every storey of a repeated floor, so those with no door here get one that keeps their gap.
        if !doorless.is_empty() {
            let names = Vec::from_iter(doorless.into_iter().map(|floor| plan.floors[floor].name.as_str()));
            let [from, to] = [gap.span.a, gap.span.b].map(|end| numbers_value(end.to_array()));
            let cut = number(gap.wall_to_cut_m(gap.span));
            let keys = [("floor", names.into()), ("from", from), ("to", to), ("through_wall", cut)];
            self.additions.table("doors", "gap", keys);
        }
    }
}
