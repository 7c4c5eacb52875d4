//! Keeps the walls in step with a door or an exit that is moved or resized. Its line alone only counts who passes.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use super::Additions;
use crate::geometry::Segment;
use crate::scenario::THICKEST_WALL_M;
use crate::scenario::document::{Address, Edit, as_number, number};
use crate::view::editor::plan::{DoorGap, Element, Form, Masonry, Plan, numbers_value, overlap};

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
    /// The gaps that have been walled up, each after the table of its floor.
    filled: Vec<(&'a Address, Segment)>,
}

/// The elements of `changed`, with each door that is changed on the face of a very thick wall put in its middle.
pub fn centred(plan: &Plan, changed: &[Element]) -> Vec<Element> {
    let (addresses, mut masonries) = (BTreeSet::from_iter(changed.iter().map(|new| &new.address)), BTreeMap::new());
    let mut step = |new: &Element| {
        let old = plan.element(&new.address).filter(|old| old.list == "doors")?;
        let (was, floor) = (old.opening()?, *old.floors.first()?);
        let line = new.opening().filter(|&line| line != was)?;
        let masonry = masonries
            .entry(floor)
            .or_insert_with(|| plan.masonry(floor).without(|wall| addresses.contains(&wall.address)));
        masonry.shared_gap_at(was, plan.bank_of_doors(floor, was))?.step_to_middle(line)
    };
    changed.iter().map(|new| step(new).map_or_else(|| new.clone(), |step| new.moved(step))).collect()
}

/// The edits that must go with giving elements the forms of `changed`. A door or an exit that comes to reach into a wall
/// cuts it, and the gap that a door no longer fills is walled up.
pub fn refit(tree: &Value, plan: &Plan, changed: &[Element]) -> Vec<Edit> {
    let mut refit = Refit {
        plan,
        changed: changed.iter().map(|element| (&element.address, element)).collect(),
        additions: Additions::on(tree, plan, 0),
        cuts_m: BTreeMap::new(),
        filled: Vec::new(),
    };
    // The storeys of a repeated floor share their walls, so one of them stands for all.
    let mut masonries = BTreeMap::new();
    for (old, new) in changed.iter().filter_map(|new| Some((plan.element(&new.address)?, new))) {
        let (was, line) = (old.opening(), new.opening());
        let tables = new.floors.iter().filter_map(|&floor| Some((&plan.floors.get(floor)?.address, floor)));
        for (table, floor) in BTreeMap::from_iter(tables.filter(|_| was != line || old.floors != new.floors)) {
            // Walls that move too take their gaps along, and get no new ones.
            let masonry = (masonries.entry(table))
                .or_insert_with(|| plan.masonry(floor).without(|wall| refit.changed.contains_key(&wall.address)));
            masonry.wall_to_cut_m(old, new).into_iter().for_each(|wall_m| refit.cut(new, wall_m));
            let Some(was) = was.filter(|&was| new.list == "doors" && Some(was) != line) else { continue };
            let gap = masonry.shared_gap_at(was, plan.bank_of_doors(floor, was));
            gap.filter(|gap| is_vacated(masonry, gap, was, line))
                .into_iter()
                .for_each(|gap| refit.wall_up(&gap, table));
        }
    }
    let cuts = refit.cuts_m.into_iter().map(|(address, wall_m)| (address.key("through_wall"), wall_m));
    let deeper = cuts.filter(|(key, wall_m)| *wall_m > key.find(tree).and_then(as_number).unwrap_or(0.0) + 1e-3);
    deeper.map(|(key, wall_m)| Edit::Set(key, number(wall_m))).chain(refit.additions.edits).collect()
}

/// Whether its gap must be walled up when a door goes from the line `was` to another. It has no line while its ends are
/// equal, or one is missing.
fn is_vacated(masonry: &Masonry<'_>, gap: &DoorGap, was: Segment, line: Option<Segment>) -> bool {
    let Some(line) = line else { return gap.is_in_wall };
    let (covered_m, is_in_a_gap) = (gap.covered_m(line), masonry.gap_at(line).is_some());
    let is_short = covered_m < gap.span.along().length() - SAME_M && (covered_m - gap.covered_m(was)).abs() > SAME_M;
    if covered_m > 0.0 {
        // A door whose gap can no longer be found would leave it open at its next move.
        is_short || (gap.is_in_wall && !is_in_a_gap)
    } else {
        // To put a door into another gap, or further along a corridor, changes where people are counted, and no wall.
        gap.is_in_wall && !(is_in_a_gap && line.a != was.a && line.b != was.b)
    }
}

impl<'a> Refit<'a> {
    fn cut(&mut self, opening: &'a Element, wall_m: f64) {
        let cut_m = self.cuts_m.entry(&opening.address).or_default();
        *cut_m = cut_m.max(wall_m);
    }

    /// Fills a gap in the floor at `table`, and has every door or exit that is to stand there cut its own.
    fn wall_up(&mut self, gap: &DoorGap, table: &'a Address) {
        if self.filled.iter().any(|&(other, span)| other == table && gap.covered_m(span) > SAME_M) {
            return;
        }
        self.filled.push((table, gap.span));
        let (plan, [from_m, to_m]) = (self.plan, gap.depth_m);
        let wall = Form::of_area(vec![gap.span.stretched(KEYED_M).strip(from_m, to_m)]);
        self.additions.push(table.key("obstacles"), wall.value());

        let storeys = BTreeSet::from_iter((0..plan.floors.len()).filter(|&other| plan.floors[other].address == *table));
        let (mut doorless, near) = (storeys.clone(), gap.span.bounds().grown(THICKEST_WALL_M));
        let openings = plan.elements.iter().filter(|other| matches!(other.list, "doors" | "exits"));
        for old in openings.filter(|other| other.floors.iter().any(|floor| storeys.contains(floor))) {
            let changed = self.changed.get(&old.address).copied();
            let new = changed.unwrap_or(old);
            let [was, line] = [old, new].map(|own| {
                let line = overlap(own.bounds(), near).then(|| own.opening())??;
                Some((line, gap.covered_m(line))).filter(|(_, covered_m)| *covered_m > 0.0)
            });
            line.into_iter().for_each(|(line, _)| self.cut(new, gap.fill_to_cut_m(line)));
            if was.is_some_and(|(_, covered_m)| changed.is_some() || covered_m > gap.span.along().length() - SAME_M) {
                doorless.retain(|floor| !old.floors.contains(floor));
            }
        }
        // An obstacle lies on every storey of a repeated floor, so those with no door here get one that keeps their gap.
        if !doorless.is_empty() {
            let names = Vec::from_iter(doorless.into_iter().map(|floor| plan.floors[floor].name.as_str()));
            let [from, to] = [gap.span.a, gap.span.b].map(|end| numbers_value(end.to_array()));
            let cut = number(gap.fill_to_cut_m(gap.span));
            let keys = [("floor", names.into()), ("from", from), ("to", to), ("through_wall", cut)];
            self.additions.table("doors", "gap", keys);
        }
    }
}
