//! Joins two sets of changes to one scenario, value by value.
//!
//! A merge of lines would stumble over the commonest case, in which both have added a table at the end.

use rustc_hash::FxHashMap;
use toml::Value;

use super::{Address, Document, Edit};
use crate::error::{Result, excerpt};

pub struct Merged {
    pub document: Document,
    /// In words, each value that both have changed, and of which `theirs` was kept.
    pub clashes: Vec<String>,
}

/// Makes the changes that lead from `base` to `mine` in `theirs`, whose text is otherwise kept.
pub fn merge(base: &Document, mine: &Document, theirs: &Document) -> Result<Merged> {
    if theirs.text() == base.text() {
        return Ok(Merged { document: mine.clone(), clashes: Vec::new() });
    }
    let mut merger = Merger { theirs: theirs.tree(), edits: Vec::new(), clashes: Vec::new() };
    merger.carry(&Address::default(), [base, mine, theirs].map(|document| Some(document.tree())));
    Ok(Merged { document: theirs.edited(merger.edits)?, clashes: merger.clashes })
}

struct Merger<'a> {
    theirs: &'a Value,
    edits: Vec<Edit>,
    clashes: Vec<String>,
}

/// The keys of lists whose items are things of their own, though they are no tables.
const COLLECTIONS: [&str; 3] = ["obstacles", "voids", "warnings"];
/// Of longer runs of changed items, none is taken for another's new form, since comparing them all would be slow.
const MOST_COMPARED: usize = 100;

/// The items of a list that is merged item by item. Any other list, such as a point or a journey, is one value.
fn things<'a>(address: &Address, value: Option<&'a Value>) -> Option<&'a [Value]> {
    let (items, key) =
        (value.map_or(Some(&[][..]), |value| value.as_array().map(Vec::as_slice))?, address.0.last()?.to_string());
    (COLLECTIONS.contains(&&*key) || (key != "via" && items.iter().all(Value::is_table))).then_some(items)
}

/// How many keys two tables have with the same value, other than their floor.
fn likeness(a: &Value, b: &Value) -> usize {
    a.as_table().into_iter().flatten().filter(|(key, value)| *key != "floor" && b.get(key) == Some(value)).count()
}

fn name(item: &Value) -> Option<String> {
    item.get("name").map(Value::to_string)
}

/// For each item of `base`, its index in `other`: that of an equal item, or else of one with its name, or else of the
/// likest among those that now stand about its place.
fn counterparts(base: &[Value], other: &[Value]) -> Vec<Option<usize>> {
    let (mut found, mut is_taken) = (vec![None; base.len()], vec![false; other.len()]);
    for identity in [|item: &Value| Some(item.to_string()), name] {
        let mut free = FxHashMap::<_, Vec<_>>::default();
        for index in (0..other.len()).rev().filter(|&index| !is_taken[index]) {
            identity(&other[index]).into_iter().for_each(|identity| free.entry(identity).or_default().push(index));
        }
        for (item, found) in base.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
            *found = identity(item).and_then(|identity| free.get_mut(&identity)?.pop());
            found.iter().for_each(|&index| is_taken[index] = true);
        }
    }
    let (mut first, mut next) = (0, 0);
    for run in found.chunk_by_mut(|a, b| a.is_none() && b.is_none()) {
        let (lost, free) = (&base[first..first + run.len()], (next..other.len()).take_while(|&index| !is_taken[index]));
        let free = Vec::from_iter(free.take(if run[0].is_none() { MOST_COMPARED.max(lost.len() + 1) } else { 0 }));
        let mut pairs = Vec::new();
        for (at, item) in lost.iter().enumerate().filter(|_| lost.len() <= MOST_COMPARED) {
            let is_in_place = |index: usize| lost.len() == free.len() && index == next + at && name(item).is_none();
            pairs.extend(free.iter().map(|&index| (likeness(item, &other[index]), is_in_place(index), at, index)));
        }
        pairs.sort_by_key(|&(likeness, is_in_place, ..)| std::cmp::Reverse((likeness, is_in_place)));
        for (_, _, at, index) in pairs.into_iter().filter(|&(likeness, is_in_place, ..)| likeness > 0 || is_in_place) {
            if run[at].is_none() && !std::mem::replace(&mut is_taken[index], true) {
                run[at] = Some(index);
            }
        }
        (first, next) = (first + run.len(), run.iter().flatten().max().map_or(next, |index| index + 1));
    }
    found
}

impl Merger<'_> {
    /// `address` is where the value stands in `theirs`.
    fn carry(&mut self, address: &Address, [base, mine, theirs]: [Option<&Value>; 3]) {
        if mine == base || mine == theirs {
            return;
        }
        if let (Some(Value::Table(own)), Some(Value::Table(_)), None | Some(Value::Table(_))) = (mine, theirs, base) {
            let gone = base.and_then(Value::as_table).into_iter().flatten().filter(|(key, _)| !own.contains_key(*key));
            for (key, _) in own.iter().chain(gone) {
                self.carry(&address.key(key), [base, mine, theirs].map(|table| table?.get(key)));
            }
        } else if let [Some(base), Some(mine), Some(theirs)] = [base, mine, theirs].map(|value| things(address, value))
        {
            self.carry_items(address, [base, mine, theirs]);
        } else if theirs == base {
            self.edits
                .push(mine.map_or(Edit::Remove(address.clone()), |mine| Edit::Set(address.clone(), mine.clone())));
        } else {
            self.clash(address.spelled(self.theirs), mine);
        }
    }

    fn carry_items(&mut self, list: &Address, [base, mine, theirs]: [&[Value]; 3]) {
        let (in_mine, in_theirs) = (counterparts(base, mine), counterparts(base, theirs));
        for (item, (own, other)) in base.iter().zip(in_mine.iter().zip(&in_theirs)) {
            let own = own.map(|index| &mine[index]);
            match *other {
                Some(index) => self.carry(&list.index(index), [Some(item), own, Some(&theirs[index])]),
                None if own.is_some_and(|own| own != item) => {
                    self.clash(format!("{} {}", list.spelled(self.theirs), name(item).unwrap_or_default()), own);
                }
                None => {}
            }
        }
        let added = |items: &[Value], known: Vec<Option<usize>>| {
            let mut is_new = vec![true; items.len()];
            known.into_iter().flatten().for_each(|index| is_new[index] = false);
            Vec::from_iter(items.iter().zip(is_new).filter(|(_, is_new)| *is_new).map(|(item, _)| item.clone()))
        };
        let also_added = added(theirs, in_theirs);
        let new = added(mine, in_mine).into_iter().filter(|item| !also_added.contains(item));
        self.edits.extend(new.map(|item| Edit::Push(list.clone(), item)));
    }

    fn clash(&mut self, what: String, mine: Option<&Value>) {
        let mine = mine.map_or("deleted".into(), |value| excerpt(&value.to_string()));
        self.clashes.push(format!("{what}, which was {mine} here"));
    }
}
