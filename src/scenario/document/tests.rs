use super::*;
use crate::random::{Purpose, Random};
use crate::scenario::EXAMPLES;

/// Every way in which TOML lets one write a table or a list.
const ODD: &str = r#"# Heading é
fire.start = 1 # dotted
name = 'odd'
fire.height = 2
lines = [ { from = [0,0], to = [1,1] },{from=[2,2],to=[3,3], a.b = 1, c = 2, a.d = 3} ]
doors = [
  # before
  { name = "a" }, # after
  { name = "b" }
  , { name = "c" }
]
empty = []

[[floors]] # header
obstacles = [
    [0, 0, 1, 1], [2, 2, 3, 3], # two
    "POLYGON ((0 0, 1 0, 1 1, 0 0))"
]
[floors.layers]
walls = ["a", "b",]

# About the exit
[[exits]]
area = [0, 0, 1, 1]   # wide

[[floors]]
note = """
two
lines"""

[[air.vents]]
[model]
kind = "orca""#;

fn parse(text: &str) -> Document {
    Document::parse(text.into(), &Place::whole("test")).unwrap()
}

fn value(text: &str) -> Value {
    text.parse().unwrap()
}

fn at(path: &str) -> Address {
    Address(path.split('.').map(|step| step.parse().map_or(Step::Key(step.into()), Step::Index)).collect())
}

fn addresses(value: &Value, address: Address, all: &mut Vec<Address>) {
    match value {
        Value::Table(table) => table.iter().for_each(|(key, inner)| addresses(inner, address.key(key), all)),
        Value::Array(list) => (0..).zip(list).for_each(|(index, inner)| addresses(inner, address.index(index), all)),
        _ => {}
    }
    all.push(address);
}

/// A table with no header and a list of tables vanish with their last entry, so empty ones are not compared.
fn pruned(value: &Value) -> Value {
    let is_empty = |value: &Value| value.as_array().is_some_and(Vec::is_empty) || *value == table([]);
    match value {
        Value::Table(own) => {
            table(own.iter().map(|(key, inner)| (&**key, pruned(inner))).filter(|(_, inner)| !is_empty(inner)))
        }
        Value::Array(list) => Value::Array(list.iter().map(pruned).collect()),
        other => other.clone(),
    }
}

#[test]
fn random_edits_of_the_text_do_what_they_would_do_to_the_tree() {
    let texts = [ODD.into(), ODD.replace('\n', "\r\n"), String::new(), "# only\n".into(), EXAMPLES[0].text.to_owned()];
    let values = ["1.5", "'a\"b'", "[1, 2]", "{ x = [[1, 2]], 'y z' = {} }"].map(value);
    for seed in 0..400 {
        let mut random = Random::new(seed, 0, Purpose::Shader);
        let mut pick = |count: usize| (random.uniform() * count as f64) as usize;
        let mut document = parse(&texts[seed as usize % texts.len()]);
        let has_returns = document.text().contains('\r');
        for round in 0..8 {
            let (mut tree, mut all) = (document.tree().clone(), Vec::new());
            addresses(&tree, Address::default(), &mut all);
            let (address, new) = (all[pick(all.len())].clone(), values[pick(values.len())].clone());
            let edit = match (address.find_mut(&mut tree).unwrap(), address.split_last(), pick(3)) {
                (Value::Table(own), None, _) | (Value::Table(own), _, 0) => {
                    own.insert(
                        format!("new {round}"),
                        if round % 2 == 0 { vec![new.clone()].into() } else { new.clone() },
                    );
                    [Edit::Push, Edit::Set][round % 2](address.key(&format!("new {round}")), new)
                }
                (Value::Array(list), _, 0) => {
                    list.push(values[3].clone());
                    Edit::Push(address, values[3].clone())
                }
                (own, Some((_, step)), 1) if !own.is_table() || matches!(step, Step::Key(_)) => {
                    *own = new.clone();
                    Edit::Set(address, new)
                }
                (_, last, _) => {
                    let (parent, step) = last.unwrap();
                    match (parent.find_mut(&mut tree).unwrap(), step) {
                        (Value::Array(list), Step::Index(index)) => drop(list.remove(*index)),
                        (own, key) => drop(own.as_table_mut().unwrap().remove(&key.to_string())),
                    }
                    Edit::Remove(address)
                }
            };
            let edited = document
                .edited([edit.clone()])
                .unwrap_or_else(|error| panic!("{edit:?}: {error}\n{}", document.text()));
            assert_eq!(pruned(edited.tree()), pruned(&tree), "{edit:?}\n{}", document.text());
            assert!(
                !has_returns || !edited.text().replace("\r\n", "").contains('\n') || !document.text().contains('\r')
            );
            document = edited;
        }
    }
}

#[test]
fn edits_keep_comments_and_follow_the_layout() {
    let after = |text: &str, edits: &[Edit]| parse(text).edited(edits.to_vec()).unwrap().text().to_owned();
    let two = "# Top\n[[exits]]\na = 1 # one\n\n# Second\n[[exits]]\na = 2\n\n# People\n[[crowds]]\n";
    assert_eq!(after(two, &[Edit::Set(at("exits.0.a"), 3.into())]), two.replace("a = 1", "a = 3"));
    assert_eq!(after(two, &[Edit::Set(at("exits.0.b"), 3.into())]), two.replace("# one", "# one\nb = 3"));
    assert_eq!(
        after(two, &[Edit::Push(at("exits"), value("{a=3}"))]),
        two.replace("a = 2", "a = 2\n\n[[exits]]\na = 3")
    );
    assert_eq!(after(two, &[Edit::Remove(at("exits.1"))]), two.replace("\n# Second\n[[exits]]\na = 2\n", ""));
    let all = ["exits.0", "exits.1.a", "exits.1"].map(|path| Edit::Remove(at(path)));
    assert_eq!(after(two, &all), "# Top\n\n# People\n[[crowds]]\n");
    assert_eq!(after("a = [\n  [1], # c\n]\n", &[Edit::Push(at("a"), value("[2]"))]), "a = [\n  [1], # c\n  [2],\n]\n");
    let both = [Edit::Set(at("a.b"), 1.into()), Edit::Set(at("a.c"), 2.into())];
    assert_eq!(after("x = 0\n", &both), "x = 0\na = { b = 1, c = 2 }\n");
}

#[test]
fn a_merge_keeps_the_changes_of_both() {
    let base = "[[floors]]\nobstacles = [[0, 0], [1, 1]]\n\n[[exits]]\nname = 'a'\narea = [0, 1]\n\n[[exits]]\nname = 'b'\narea = [5, 6]\n";
    let mine = base.replace("[0, 1]", "[2, 3]").replace("[1, 1]", "[1, 2], [7, 7]") + "\n[[crowds]]\nname = 'mine'\n";
    let theirs = base.replace("'a'", "'west' # renamed").replace("[0, 0], ", "") + "\n[[crowds]]\nname = 'theirs'\n";
    let merged = merge(&parse(base), &parse(&mine), &parse(&theirs)).unwrap();
    let expected =
        theirs.replace("[0, 1]", "[2, 3]").replace("[1, 1]", "[1, 2], [7, 7]") + "\n[[crowds]]\nname = \"mine\"\n";
    assert_eq!((merged.document.text(), &merged.clashes[..]), (&*expected, &[][..]));
}

#[test]
fn where_both_have_changed_a_value_the_files_is_kept_and_the_other_is_named() {
    let base = "seed = 1\n[[exits]]\nname = 'a'\narea = [0, 1]\n[[exits]]\nname = 'b'\narea = [5, 6]\n";
    let mine = base.replace("[0, 1]", "[0, 2]").replace("[5, 6]", "[5, 7]").replace("= 1", "= 2");
    let theirs = "seed = 1\n[[exits]]\nname = 'a'\narea = [9, 1]\n";
    let merged = merge(&parse(base), &parse(&mine), &parse(theirs)).unwrap();
    assert_eq!(merged.document.text(), theirs.replace("= 1", "= 2"));
    assert_eq!(merged.clashes[0], "exits.a.area, which was [0, 2] here");
    assert!(merged.clashes[1].starts_with("exits \"b\", which was {") && merged.clashes.len() == 2);
}

#[test]
fn a_merge_keeps_the_order_of_a_journey_and_tells_unnamed_tables_apart() {
    let crowd = |count, x| format!("[[crowds]]\ncount = {count}\narea = [{x}, 0, 9, 9]\nvia = ['a', 'b']\n");
    let base = crowd(1, 0) + &crowd(2, 5);
    let mine = crowd(1, 0) + "delay = 3\n" + &crowd(2, 5).replace("'a', 'b'", "'b', 'a'");
    let merged = merge(&parse(&base), &parse(&mine), &parse(&crowd(7, 5))).unwrap();
    assert_eq!(merged.document.text(), crowd(7, 5).replace("'a', 'b'", "\"b\", \"a\""));
    assert_eq!(merged.clashes.len(), 1);
}

#[test]
fn many_items_are_added_to_a_list_and_removed_from_it_at_once() {
    let item = |index: usize| value(&format!("[{index}]"));
    for text in ["x = 0\n", "a = []\n", "a = [[9]]\n", "a = [\n  [9] # c\n]\n"] {
        let first = items(parse(text).tree().get("a")).len();
        let grown = parse(text).edited((0..6).map(|index| Edit::Push(at("a"), item(index)))).unwrap();
        let shrunk = grown.edited([0, 1, 3, 5].map(|index| Edit::Remove(at("a").index(first + index)))).unwrap();
        assert_eq!(items(shrunk.tree().get("a"))[first..], [item(2), item(4)], "{}", shrunk.text());
    }
}
