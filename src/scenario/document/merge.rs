//! Joins two sets of changes to one scenario, value by value.
//!
//! A merge of lines would stumble over the commonest case, in which both have added a table at the end.

use rustc_hash::FxHashMap;
use toml::Value;

use super::{Address, Document, Edit, as_number};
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

/// The items of a list of tables or areas. A list of numbers is one value, such as a point, and so has none.
fn things(value: Option<&Value>) -> Option<&[Value]> {
    let items = value.map_or(Some(&[][..]), |value| value.as_array().map(Vec::as_slice))?;
    items.iter().all(|item| as_number(item).is_none()).then_some(items)
}

fn name(item: &Value) -> Option<String> {
    item.get("name").map(Value::to_string)
}

/// For each item of `base`, its index in `other`: that of an equal item, or else of one with its name, or else of the
/// item that now stands in its place.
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
    let mut next = 0;
    for (item, found) in base.iter().zip(&mut found) {
        let shares_a_value = |other: &Value| {
            let is_shared = |(key, value): (&String, &Value)| key != "floor" && other.get(key) == Some(value);
            name(item).is_none() || item.as_table().is_some_and(|table| table.iter().any(is_shared))
        };
        if found.is_none() && other.get(next).is_some_and(|other| !is_taken[next] && shares_a_value(other)) {
            (*found, is_taken[next]) = (Some(next), true);
        }
        next = found.map_or(next, |index| index + 1);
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
        } else if let [Some(base), Some(mine), Some(theirs)] = [base, mine, theirs].map(things) {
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
