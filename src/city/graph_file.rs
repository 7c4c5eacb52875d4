//! Friendships from a file: GML, or a list of edges.

use std::collections::BTreeSet;

use crate::error::{Fault, Place, excerpt};
use crate::text::Lines;

/// The first column's names by which a header is known, if the people's names are not numbers.
const HEADINGS: [&str; 12] =
    ["source", "from", "person", "person1", "user", "user1", "node", "node1", "id", "id1", "name", "name1"];

/// Numbers sort by their value, and before words.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Number(i64),
    Word(String),
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        text.parse()
            .map_or_else(|_| Self::Word(unicode_normalization::UnicodeNormalization::nfc(text).collect()), Self::Number)
    }
}

/// How many people it names, and the pairs of friends. People are numbered in the order of their names.
pub fn parse(text: &str, place: &Place) -> Result<(usize, Vec<[u32; 2]>), Fault> {
    let is_gml = Vec::from_iter(tokens(text).take(100)).array_windows().any(|&pair| pair == ["graph", "["]);
    let (loners, pairs) = if is_gml { gml(text, place)? } else { (Vec::new(), edge_list(text, place)?) };
    if pairs.is_empty() {
        return Err(place.fault("the file has no friendships", "give two people on each line, or GML with edges"));
    }
    let names = Vec::from_iter(BTreeSet::from_iter(loners.iter().chain(pairs.as_flattened())));
    let number = |name: &Name| names.partition_point(|&other| other < name) as u32;
    Ok((names.len(), pairs.iter().map(|pair| pair.each_ref().map(number)).collect()))
}

fn edge_list(text: &str, place: &Place) -> Result<Vec<[Name; 2]>, Fault> {
    let is_remark =
        |line: &str| line.trim_start().starts_with(['#', '%']) || line.trim().is_empty() || line.starts_with("sep=");
    let last = text.split(['\n', '\r']).rfind(|line| !is_remark(line)).unwrap_or_default().trim();
    let delimiter =
        [b'\t', b';', b','].into_iter().find(|delimiter| last.as_bytes().contains(delimiter)).unwrap_or(b' ');
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut pairs, lines) = (Vec::new(), Lines::of(text));
    // Text that is already decoded, in rows of any length, cannot fail to read.
    for record in builder.from_reader(text.as_bytes()).into_records().flatten() {
        let rest = text[record.position().map_or(0, |start| start.byte() as usize)..].trim_start_matches(['\r', '\n']);
        let fault = |problem: &str, remedy| place.at_line(lines.at(text.len() - rest.len())).fault(problem, remedy);
        match Vec::from_iter(record.iter().filter(|cell| !cell.is_empty()))[..] {
            [] => {}
            [first, ..] if is_remark(first) => {}
            ref cells if cells.iter().any(|cell| cell.contains('\n')) => {
                return Err(fault("a quote opens here, and takes in the rows after it", "close it, or remove it"));
            }
            [one] => {
                return Err(fault(
                    &format!("`{}` has no friend beside it", excerpt(one)),
                    "give two people on each line, parted as on the last",
                ));
            }
            [a, b, ..] => pairs.push([a, b].map(Name::from)),
        }
    }
    let is_number = |name: &Name| matches!(name, Name::Number(_));
    if let Some(([Name::Word(first), Name::Word(_)], rest)) = pairs.split_first()
        && (HEADINGS.contains(&&*first.to_lowercase().replace([' ', '_'], ""))
            || (!rest.is_empty() && rest.as_flattened().iter().all(is_number)))
    {
        pairs.remove(0);
    }
    Ok(pairs)
}

/// Brackets, quoted texts and words, without the remarks.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let any = std::iter::from_fn(move || {
        text = text.trim_start();
        let end = match text.chars().next()? {
            '[' | ']' => Some(1),
            '"' => text[1..].find('"').map(|end| end + 2),
            '#' => text.find(['\n', '\r']),
            _ => text.find(|letter: char| letter.is_whitespace() || "[]".contains(letter)),
        };
        let token;
        (token, text) = text.split_at(end.unwrap_or(text.len()));
        Some(token)
    });
    any.filter(|token| !token.starts_with('#'))
}

/// The nodes, and the edges.
fn gml(text: &str, place: &Place) -> Result<(Vec<Name>, Vec<[Name; 2]>), Fault> {
    let fault = |token: &str, problem: String| {
        let line = Lines::of(text).at(token.as_ptr().addr() - text.as_ptr().addr());
        place.at_line(line).fault(problem, "export the graph again as GML")
    };
    let (mut tokens, mut lists) = (tokens(text), Vec::new());
    let (mut nodes, mut edges, mut ends) = (Vec::new(), Vec::new(), [None, None]);
    while let Some(key) = tokens.next() {
        if key == "]" {
            let closed = lists.pop().ok_or_else(|| fault(key, "this ] closes nothing".into()))?;
            if closed == "edge" && lists == ["graph"] {
                let [source, target] = std::mem::take(&mut ends);
                edges.push(
                    source
                        .zip(target)
                        .ok_or_else(|| fault(closed, "this edge lacks its `source` or its `target`".into()))?
                        .into(),
                );
            }
            continue;
        }
        let value = tokens
            .next()
            .filter(|&value| value != "]")
            .ok_or_else(|| fault(key, format!("`{}` has no value", excerpt(key))))?;
        let name = || Name::from(value.trim_matches('"'));
        match (&lists[..], key) {
            _ if value == "[" => lists.push(key),
            (["graph", "node"], "id") => nodes.push(name()),
            (["graph", "edge"], "source" | "target") => ends[usize::from(key == "target")] = Some(name()),
            _ => {}
        }
    }
    lists.pop().map_or(Ok((nodes, edges)), |open| {
        Err(fault(open, format!("the file ends before this `{}` does", excerpt(open))))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_gives_the_same_graph() {
        let texts = [
            "2 10\n10 7\n",
            "# remark, with a comma\n 2   10  0.5\r\n10 7 1\r\n",
            "a;b;weight\n2;10;0,5\n10;7;1\n;;\n",
            "Source,Target\n\"Ann, B\",Zoe\nZoe,Bo\n",
            "Creator \"x ]\"\ngraph[ node [ id 2 graphics [ id 99 ] ] # edge [\n edge [ source 2 target 10 ] edge [ target 7 source 10]]",
        ];
        for text in texts {
            assert_eq!(parse(text, &Place::whole("f")), Ok((3, vec![[0, 2], [2, 1]])), "{text}");
        }
    }

    #[test]
    fn a_broken_file_is_blamed_by_line() {
        for (text, line) in
            [("1 2\n3\n4 5", 2), ("graph [\nedge [ source 1 ]\n]", 2), ("\ngraph [ edge [ source 1 target 2 ]", 2)]
        {
            assert_eq!(parse(text, &Place::whole("f")).unwrap_err().line, Some(line), "{text}");
        }
    }
}
